//! The edits that `convert` offers. They apply in the order in which they are listed here.

use std::path::PathBuf;

use hotwork_core::printable;
use hotwork_vdb::{AnyGrid, Combine, Filter, GridClass, IndexBox, ValueType, Volume, VolumeFile};

use super::strokes::{self, Stroke};
use super::{finite, length_m, not_negative, one_of};
use crate::cli::Failure;

const FILTERS: &[(&str, Filter)] =
    &[("nearest", Filter::Nearest), ("linear", Filter::Linear), ("average", Filter::Average)];

const OPERATIONS: &[(&str, Combine)] = &[
    ("add", Combine::Add),
    ("subtract", Combine::Subtract),
    ("multiply", Combine::Multiply),
    ("min", Combine::Min),
    ("max", Combine::Max),
    ("replace", Combine::Replace),
    ("union", Combine::Union),
    ("intersection", Combine::Intersection),
    ("difference", Combine::Difference),
];

const CLASSES: &[(&str, GridClass)] = &[
    ("fog", GridClass::FogVolume),
    ("level-set", GridClass::LevelSet),
    ("staggered", GridClass::Staggered),
    ("unknown", GridClass::Unknown),
];

#[derive(clap::Args)]
#[command(next_help_heading = "Edits, which apply to every grid in this order")]
pub struct EditArgs {
    /// Convert the values: float, double, half, int32, int64, bool, mask, vec3s, vec3d or vec3i
    #[arg(long, value_name = "TYPE", value_parser = value_type)]
    value_type: Option<ValueType>,
    /// Keep the voxels between two indices, both included
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", value_parser = index_box, allow_hyphen_values = true)]
    crop: Option<IndexBox>,
    /// Resample to cubic voxels of this size, such as "5 mm"; for a mesh, the voxels to make
    #[arg(long, value_name = "LENGTH", value_parser = length_m)]
    pub voxel_size: Option<f64>,
    /// How to resample [default: average, but nearest for integers and masks]
    #[arg(long, value_parser = one_of(FILTERS), requires = "voxel_size")]
    pub filter: Option<Filter>,
    /// Combine with the grid of the same name in this file, or with its only grid
    #[arg(long, value_name = "FILE", requires = "operation")]
    combine: Option<PathBuf>,
    /// How to combine; union, intersection and difference are for level sets
    #[arg(long, value_parser = one_of(OPERATIONS), requires = "combine")]
    operation: Option<Combine>,
    /// Turn each level set into the fog that fills it
    #[arg(long)]
    pub fog: bool,
    /// Apply the brush strokes and voxel edits of a TOML file
    #[arg(long, value_name = "FILE")]
    strokes: Option<PathBuf>,
    /// Multiply every value
    #[arg(long, value_name = "FACTOR", value_parser = finite, allow_hyphen_values = true)]
    multiply: Option<f64>,
    /// Erase the voxels that are within a tolerance of the background, as a dense file's empty space is
    #[arg(long, value_name = "TOLERANCE", value_parser = not_negative, num_args = 0..=1, default_missing_value = "0")]
    sparse: Option<f64>,
    /// Replace bricks with tiles where no value moves by more than a tolerance
    #[arg(long, value_name = "TOLERANCE", value_parser = not_negative, num_args = 0..=1, default_missing_value = "0")]
    prune: Option<f64>,
    /// Say what the values mean
    #[arg(long, value_parser = one_of(CLASSES))]
    class: Option<GridClass>,
    /// Rename the grid
    #[arg(long)]
    name: Option<String>,
}

fn value_type(text: &str) -> Result<ValueType, String> {
    ValueType::from_name(text).ok_or_else(|| {
        "give float, double, half, int32, int64, bool, mask, vec3s, vec3d or vec3i".into()
    })
}

fn index_box(text: &str) -> Result<IndexBox, String> {
    let numbers: Result<Vec<i32>, _> =
        text.split([',', ':']).map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[a, b, c, x, y, z]) => Ok(IndexBox::new([a, b, c], [x, y, z])),
        _ => Err("give two corners as whole numbers, as in 0,0,0:63,63,31".into()),
    }
}

/// The edits, with the files that they name read once.
pub struct Edits<'a> {
    args: &'a EditArgs,
    others: Vec<AnyGrid>,
    strokes: Vec<Stroke>,
}

impl EditArgs {
    pub fn load(&self) -> Result<Edits<'_>, Failure> {
        let others =
            self.combine.as_ref().map(|path| VolumeFile::open(path)?.read_all()).transpose()?;
        let strokes = self.strokes.as_deref().map(strokes::read).transpose()?;
        Ok(Edits {
            args: self,
            others: others.unwrap_or_default().grids,
            strokes: strokes.unwrap_or_default(),
        })
    }

    /// The box that a dense file should hold: that of `--crop`, so that every frame of a sequence has one size.
    pub fn dense_box(&self) -> Option<IndexBox> {
        self.crop.filter(|_| self.voxel_size.is_none())
    }
}

impl Edits<'_> {
    /// `resample` is false for a grid that was made with the right voxels.
    pub fn apply(&self, volume: &mut Volume, resample: bool) -> Result<(), Failure> {
        let (args, grids) = (self.args, &mut volume.grids);
        if args.name.is_some() && grids.len() > 1 {
            return Err(Failure::new(
                "`--name` would give several grids one name; choose one with `--grid`",
            ));
        }
        if args.fog
            && !grids.is_empty()
            && grids.iter().all(|grid| grid.class() != GridClass::LevelSet)
        {
            return Err(Failure::new(
                "`--fog` needs a grid of the class `level set`, and there is none; leave it out",
            ));
        }
        for grid in grids {
            let name = printable(grid.name());
            self.edit(grid, resample)
                .map_err(|cause| Failure::new(format_args!("grid `{name}`: {cause}")))?;
        }
        Ok(())
    }

    fn edit(&self, grid: &mut AnyGrid, resample: bool) -> Result<(), Box<dyn std::error::Error>> {
        let args = self.args;
        if let Some(value_type) = args.value_type {
            *grid = grid.to_type(value_type);
            // The type that was asked for is the type to store.
            if grid.saved_as_half() {
                grid.set_saved_as_half(false);
            }
        }
        if let Some(bounds) = &args.crop {
            grid.crop(bounds)?;
        }
        if let Some(size) = args.voxel_size.filter(|_| resample) {
            let filter = args.filter.unwrap_or(Filter::default_for(grid.value_type()));
            *grid = grid.resample(&grid.transform().with_voxel_size([size; 3])?, filter)?;
        }
        if let Some(how) = args.operation {
            let only = self.others.first().filter(|_| self.others.len() == 1);
            let other = self.others.iter().find(|other| other.name() == grid.name()).or(only);
            grid.combine(other.ok_or("the file of `--combine` has no grid of this name, and not just one grid; choose with `--grid`")?, how)?;
        }
        if args.fog && grid.class() == GridClass::LevelSet {
            *grid = grid.to_grid::<f32>().level_set_to_fog().into();
        }
        self.strokes.iter().try_for_each(|stroke| stroke.apply(grid))?;
        if let Some(factor) = args.multiply {
            grid.update(|value, active| (value.map(|component| component * factor), active));
        }
        if let Some(tolerance) = args.sparse {
            let background = grid.background();
            let is_empty =
                |value: [f64; 3]| (0..3).all(|i| (value[i] - background[i]).abs() <= tolerance);
            grid.update(
                |value, active| if is_empty(value) { (background, false) } else { (value, active) },
            );
            grid.prune_within(0.0);
        }
        if let Some(tolerance) = args.prune {
            grid.prune_within(tolerance);
        }
        if let Some(class) = args.class {
            grid.set_class(class);
        }
        if let Some(name) = &args.name {
            grid.set_name(name);
        }
        Ok(())
    }
}
