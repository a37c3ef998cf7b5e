//! The edits that `convert` offers. They apply in the order in which they are listed here.

use std::path::PathBuf;

use hotwork_core::printable;
use hotwork_vdb::{
    AnyGrid, Combine, Filter, GridClass, IndexBox, LossKind, ValueType, Volume, VolumeFile,
};

use super::notes::Notes;
use super::strokes::{self, Stroke};
use super::{finite, length_m, not_negative, one_of};
use super::{input, rounding};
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
    /// Combine with the grid of the same name in this file, or with its only grid; a sequence goes frame by frame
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
    #[arg(long, value_name = "TOLERANCE", value_parser = not_negative, num_args = 0..=1, require_equals = true, default_missing_value = "0")]
    sparse: Option<f64>,
    /// Replace bricks with tiles where no value moves by more than a tolerance
    #[arg(long, value_name = "TOLERANCE", value_parser = not_negative, num_args = 0..=1, require_equals = true, default_missing_value = "0")]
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

type Edited = Result<(), Box<dyn std::error::Error>>;

/// The edits, with the files that they name read once.
pub struct Edits<'a> {
    args: &'a EditArgs,
    /// The grids of `--combine`, or the frames from which to take them.
    others: Vec<AnyGrid>,
    other_frames: Option<Vec<(i64, PathBuf)>>,
    strokes: Vec<Stroke>,
}

impl EditArgs {
    pub fn load(&self) -> Result<Edits<'_>, Failure> {
        let other_frames = self.combine.as_deref().map(input::frames).transpose()?.flatten();
        let others = self.combine.as_ref().filter(|_| other_frames.is_none());
        let others = others.map(|path| VolumeFile::open(path)?.read_all()).transpose()?;
        let strokes = self.strokes.as_deref().map(strokes::read).transpose()?;
        Ok(Edits {
            args: self,
            others: others.unwrap_or_default().grids,
            other_frames,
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
    pub fn apply(
        &mut self,
        volume: &mut Volume,
        resample: bool,
        notes: &mut Notes,
    ) -> Result<(), Failure> {
        if let Some(frames) = &self.other_frames {
            let frame = notes.frame.ok_or_else(|| {
                Failure::new(
                    "`--combine` names a sequence, but IN is one file; name one of its frames",
                )
            })?;
            // A missing frame shows the one before it.
            let (_, path) =
                frames.iter().rfind(|(number, _)| *number <= frame).unwrap_or(&frames[0]);
            self.others = VolumeFile::open(path)?.read_all()?.grids;
        }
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
            self.edit(grid, resample, notes)
                .map_err(|cause| Failure::new(format_args!("grid `{name}`: {cause}")))?;
        }
        Ok(())
    }

    /// Says that an edit has spoilt a level set, unless it is about to become fog.
    fn spoil(&self, grid: &AnyGrid, how: &str, notes: &mut Notes) {
        if grid.class() == GridClass::LevelSet && !self.args.fog {
            let message = format!(
                "{how}, so it is no longer a true level set; add `--fog`, or make it again from its mesh"
            );
            notes.lose(Some(grid.name()), LossKind::Values, &message, None);
        }
    }

    fn crop(&self, grid: &mut AnyGrid, bounds: &IndexBox, notes: &mut Notes) -> Edited {
        let before = grid.active_bbox();
        grid.crop(bounds)?;
        match (before, grid.active_bbox()) {
            (Some(IndexBox { min, max, .. }), None) => {
                notes.warn(
                    Some(grid.name()),
                    &format!("`--crop` leaves nothing: the voxels lie from {min:?} to {max:?}"),
                );
            }
            (before, after) if before != after => {
                self.spoil(grid, "`--crop` cuts its surface open", notes)
            }
            _ => {}
        }
        Ok(())
    }

    fn resample(&self, grid: &mut AnyGrid, size: f64, notes: &mut Notes) -> Edited {
        let filter = self.args.filter.unwrap_or(Filter::default_for(grid.value_type()));
        let (transform, old_size) =
            (grid.transform().with_voxel_size([size; 3])?, grid.transform().voxel_size()[0]);
        let resample = |grid: &mut AnyGrid, _: &mut Notes| {
            grid.resample(&transform, filter).map(|new| *grid = new)
        };
        if filter == Filter::Nearest {
            resample(grid, notes)?
        } else {
            rounding::calculate(grid, notes, resample)?
        }
        // A gradient at the surface needs two voxels of distance on each side.
        let band = grid.background()[0] / size;
        if band < 2.0 && size > old_size {
            self.spoil(
                grid,
                &format!("`--voxel-size` leaves its band {band:.2} voxels wide"),
                notes,
            );
        }
        Ok(())
    }

    fn combine(&self, grid: &mut AnyGrid, how: Combine, notes: &mut Notes) -> Edited {
        let only = self.others.first().filter(|_| self.others.len() == 1);
        let other = match self.others.iter().find(|other| other.name() == grid.name()).or(only) {
            Some(other) => other.clone(),
            None if self.others.is_empty() => {
                let mut empty = grid.clone();
                empty.fill(&IndexBox::new([i32::MIN; 3], [i32::MAX; 3]), grid.background(), false)?;
                empty
            }
            None => return Err("the file of `--combine` has several grids and none of this name; choose with `--grid`".into()),
        };
        if !matches!(how, Combine::Union | Combine::Intersection | Combine::Difference) {
            self.spoil(grid, "`--operation` changes its distances", notes);
        } else if [grid.class(), other.class()] != [GridClass::LevelSet; 2] {
            let message =
                "this `--operation` is for two level sets; for fog use max, min or subtract";
            notes.warn(Some(grid.name()), message);
        }
        Ok(rounding::calculate(grid, notes, |grid, _| grid.combine(&other, how))?)
    }

    fn edit(&self, grid: &mut AnyGrid, resample: bool, notes: &mut Notes) -> Edited {
        let args = self.args;
        if let Some(value_type) = args.value_type {
            rounding::convert(grid, value_type, notes);
            // The type that was asked for is the type to store.
            if grid.saved_as_half() {
                grid.set_saved_as_half(false);
            }
        }
        if let Some(bounds) = &args.crop {
            self.crop(grid, bounds, notes)?;
        }
        if let Some(size) = args.voxel_size.filter(|_| resample) {
            self.resample(grid, size, notes)?;
        }
        if let Some(how) = args.operation {
            self.combine(grid, how, notes)?;
        }
        if args.fog && grid.class() == GridClass::LevelSet {
            *grid = grid.to_grid::<f32>().level_set_to_fog().into();
        }
        if !self.strokes.is_empty() {
            rounding::calculate(grid, notes, |grid, notes| {
                self.strokes.iter().try_for_each(|stroke| stroke.apply(grid, notes))
            })?;
            self.spoil(grid, "`--strokes` change its distances and do not move its band", notes);
        }
        if let Some(factor) = args.multiply.filter(|factor| *factor != 1.0) {
            rounding::calculate(grid, notes, |grid, _| {
                grid.update(|value, active| (value.map(|component| component * factor), active));
                Edited::Ok(())
            })?;
            self.spoil(grid, "`--multiply` changes its distances and its background", notes);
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
