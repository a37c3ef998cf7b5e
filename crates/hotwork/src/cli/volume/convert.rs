//! `hotwork convert`: a volume, a sequence or a mesh to a volume.
//!
//! Every output is written under a temporary name, and none gets its own until all are complete.

use std::path::{Path, PathBuf};

use hotwork::Monitor;
use hotwork_core::printable;
use hotwork_vdb::{Format, Grid, Sequence, Volume};
use serde_json::{Value, json};

use super::edits::EditArgs;
use super::input::{self, InputArgs};
use super::output::OutputArgs;
use crate::cli::info::length_unit;
use crate::cli::{Failure, Reply, Terminal};

/// Convert or edit a volume, or turn a mesh into one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ConvertArgs {
    /// A volume, a sequence such as smoke_####.vdb, or a mesh
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A name that ends in .vdb, .nvdb, .dds, .npy or .raw; for a sequence, with #### for the frame
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// The unit of an STL or OBJ file [default: m]
    #[arg(long, value_parser = length_unit)]
    unit: Option<f64>,
    /// For a mesh: the voxels of signed distance on each side of its surface [default: 3]
    #[arg(long, value_name = "VOXELS")]
    half_width: Option<f64>,
    #[command(flatten)]
    reading: InputArgs,
    #[command(flatten)]
    edits: EditArgs,
    #[command(flatten)]
    writing: OutputArgs,
}

const EXAMPLES: &str = "\
Examples:
  hotwork convert smoke.vdb smoke.nvdb
  hotwork convert fire_####.vdb small_####.nvdb --grid density --encoding fp8
  hotwork convert skull_256x256x256_uint8.raw skull.vdb --sparse 10
  hotwork convert part.stl part.vdb --unit mm --voxel-size 0.5mm --fog
  hotwork convert smoke.vdb carved.vdb --strokes carve.toml

A file of strokes, with points in metres:
  [[stroke]]
  mode = \"erase\"        # or set or add, with a `value`; or smooth
  radius = \"0.2 m\"
  points = [[0, 0, 0], [1, 0, 0.5]]

Every grid is kept unless you choose. Whatever the new format cannot hold is listed.";

/// What a conversion loses, without repeating for every frame what each one loses.
#[derive(Default)]
struct Losses {
    json: Vec<Value>,
    /// For each grid, kind and first words: the message of the worst case, and its error.
    lines: Vec<(String, String, f64)>,
}

impl Losses {
    fn add(
        &mut self,
        frame: Option<i64>,
        grid: Option<&str>,
        kind: &str,
        message: &str,
        largest_error: Option<f64>,
    ) {
        self.json.push(json!({ "frame": frame, "grid": grid, "kind": kind, "message": message, "largest_error": largest_error }));
        let key = format!(
            "{grid:?} {kind} {}",
            message.split(|letter: char| letter.is_ascii_digit()).next().unwrap_or_default()
        );
        let frame = frame.map(|frame| format!("frame {frame}, ")).unwrap_or_default();
        let grid = grid.map(|name| format!("grid `{}`: ", printable(name))).unwrap_or_default();
        let line = (key, format!("{frame}{grid}{message}"), largest_error.unwrap_or(0.0));
        match self.lines.iter_mut().find(|known| known.0 == line.0 && !frame.is_empty()) {
            Some(known) if line.2 > known.2 => *known = line,
            Some(_) => {}
            None => self.lines.push(line),
        }
    }
}

pub fn convert(args: ConvertArgs, terminal: &mut Terminal) -> Result<Reply, Failure> {
    let format = Format::from_extension(&args.output).ok_or_else(|| {
        Failure::new(format_args!(
            "{}: the name must end in .vdb, .nvdb, .dds, .npy or .raw, which chooses the format",
            args.output.display()
        ))
    })?;
    let is_mesh = hotwork_mesh::is_mesh_path(&args.input);
    if !is_mesh && args.unit.or(args.half_width).is_some() {
        return Err(Failure::new(
            "`--unit` and `--half-width` apply only to a mesh; leave them out",
        ));
    }
    let jobs = jobs(&args, is_mesh)?;
    let (edits, mut options) = (args.edits.load()?, args.writing.options());
    let is_dense = !matches!(format, Format::OpenVdb | Format::NanoVdb);
    options.dense_box = args.edits.dense_box().filter(|_| is_dense);

    terminal.catch_interrupts();
    let (mut staged, mut files, mut lines, mut losses) =
        (Vec::new(), Vec::new(), Vec::new(), Losses::default());
    for (done, (frame, input, output)) in jobs.iter().enumerate() {
        terminal.progress("Converting", done as f64 / jobs.len() as f64);
        let mut volume = if is_mesh {
            from_mesh(input, &args, terminal)?
        } else {
            read(input, *frame, &args, &mut losses)?
        };
        edits.apply(&mut volume, !is_mesh)?;
        if is_dense && frame.is_some() && volume.grids.is_empty() {
            volume.grids.push(Grid::new(0.0_f32).into());
        }
        let (file, lost) = volume.stage(output, &options)?;
        staged.push(file);
        if terminal.is_cancelled() {
            return Err(Failure::new("stopped, and nothing was written"));
        }
        let dropped = |name: &str| {
            lost.iter().any(|loss| {
                loss.kind == hotwork_vdb::LossKind::Grid && loss.grid.as_deref() == Some(name)
            })
        };
        let mut names: Vec<_> = volume.grids.iter().map(|grid| grid.name()).collect();
        if is_dense && names.len() > 1 {
            names = vec![names.iter().copied().find(|name| !dropped(name)).unwrap_or(names[0])];
        }
        for loss in &lost {
            losses.add(
                *frame,
                loss.grid.as_deref(),
                loss.kind.name(),
                &loss.message,
                loss.largest_error,
            );
        }
        let listed = names
            .iter()
            .map(|name| format!("`{}`", printable(name)))
            .reduce(|list, name| format!("{list}, {name}"));
        lines.push(format!("wrote {}: {}", output.display(), listed.unwrap_or("no grids".into())));
        files.push(json!({ "file": output.to_string_lossy(), "frame": frame, "grids": names }));
    }
    staged.into_iter().try_for_each(|file| file.commit())?;

    losses.lines.iter().for_each(|(_, line, _)| terminal.warning(line));
    if lines.len() > 3 {
        lines = vec![format!("wrote {} frames as {}", lines.len(), args.output.display())];
    }
    Ok(Reply::new(
        json!({ "format": format.name(), "files": files, "losses": losses.json }),
        lines.join("\n"),
    ))
}

/// Each conversion: the frame, the input and the output.
fn jobs(
    args: &ConvertArgs,
    is_mesh: bool,
) -> Result<Vec<(Option<i64>, PathBuf, PathBuf)>, Failure> {
    let Some(frames) = input::frames(&args.input)? else {
        if Sequence::is_pattern(&args.output) && !Sequence::is_pattern(&args.input) {
            return Err(Failure::new(
                "OUT has # for a frame number, but IN is one file; mark the number in IN too, as in smoke_####.vdb",
            ));
        }
        return Ok(vec![(None, args.input.clone(), args.output.clone())]);
    };
    if !Sequence::is_pattern(&args.output) {
        return Err(Failure::new(
            "IN is a sequence, so OUT needs # for the frame number, as in smoke_####.nvdb",
        ));
    }
    if !is_mesh {
        args.reading.check_names(&frames)?;
    }
    Ok(frames
        .into_iter()
        .map(|(frame, path)| (Some(frame), path, Sequence::frame_path(&args.output, frame)))
        .collect())
}

fn read(
    path: &Path,
    frame: Option<i64>,
    args: &ConvertArgs,
    losses: &mut Losses,
) -> Result<Volume, Failure> {
    let file = args.reading.open(path)?;
    let chosen = args.reading.chosen(&file, frame.is_some())?;
    let mut volume = match &chosen {
        Some(indices) => Volume::new(
            indices.iter().map(|&index| file.read_index(index)).collect::<Result<Vec<_>, _>>()?,
        ),
        None => file.read_all()?,
    };
    if chosen.is_none() && volume.grids.is_empty() && !file.grids().is_empty() {
        // The error says which grids there are, and why none will do.
        file.find(None)?;
    }
    volume.metadata = file.metadata().clone();
    for index in chosen.unwrap_or_else(|| (0..file.grids().len()).collect()) {
        let info = &file.grids()[index];
        if info.value_type.is_none() {
            let message = format!(
                "it is skipped, because a grid of type {} cannot be read",
                printable(&info.type_name)
            );
            losses.add(frame, Some(&info.name), "grid", &message, None);
        }
        info.unread.iter().for_each(|part| {
            losses.add(frame, Some(&info.name), "values", &format!("reading drops {part}"), None)
        });
    }
    Ok(volume)
}

/// The level set of a mesh, in metres and in the file's own axes.
fn from_mesh(path: &Path, args: &ConvertArgs, terminal: &mut Terminal) -> Result<Volume, Failure> {
    args.reading.refuse_for("a mesh")?;
    if args.edits.filter.is_some() {
        return Err(Failure::new(
            "`--filter` applies only to a volume, and this is a mesh; leave it out",
        ));
    }
    let voxel_size_m = args.edits.voxel_size.ok_or_else(|| {
        Failure::new("a mesh needs the size of its voxels, as in `--voxel-size 2mm`")
    })?;
    let file = hotwork_mesh::load(path, args.unit.unwrap_or(1.0))?;
    if file.has_unit && args.unit.is_some() {
        return Err(Failure::new(format_args!(
            "{} states its own unit; leave `--unit` out",
            path.display()
        )));
    }
    let mesh = file.merged();
    if !mesh.is_closed() {
        terminal.warning(&format!(
            "{} is not closed, so its inside may be wrong near the holes",
            path.display()
        ));
    }
    let vertices: Vec<_> =
        mesh.positions.iter().map(|position| position.as_dvec3().to_array()).collect();
    let grid = Grid::level_set_from_mesh(
        &vertices,
        &mesh.triangles,
        voxel_size_m,
        args.half_width.unwrap_or(3.0),
    )
    .map_err(|error| Failure::new(format_args!("{}: {error}", path.display())))?;
    Ok(Volume::new([grid.with_name(if args.edits.fog { "density" } else { "surface" })]))
}
