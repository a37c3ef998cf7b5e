//! `hotwork info`: what a volume, a mesh or a recording holds.

use std::path::{Path, PathBuf};

use hotwork_core::{Dimension, first_bytes, parse_unit, printable};
use hotwork_record::{Ending, Recording, channels};
use serde_json::json;

use super::{Failure, Reply, Terminal, volume};

/// Say what a volume, a mesh or a recording holds
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotwork info smoke.vdb\n  hotwork info guard.stl --unit mm --json"
)]
pub struct Args {
    /// The file
    file: PathBuf,
    /// The unit of an STL or OBJ file [default: m]
    #[arg(long, value_parser = length_unit)]
    unit: Option<f64>,
    #[command(flatten)]
    volume: volume::InputArgs,
}

pub fn length_unit(text: &str) -> Result<f64, String> {
    parse_unit(text, Dimension::Length).map_err(|error| error.to_string())
}

pub fn run(args: Args, terminal: &mut Terminal) -> Result<Reply, Failure> {
    // A file that cannot be read is reported by the reader that its name chooses.
    let start = first_bytes(&args.file).unwrap_or_default();
    let is_recording = hotwork_record::is_recording(&start);
    let is_mesh = !is_recording && hotwork_mesh::is_mesh_path(&args.file);
    if args.unit.is_some() && !is_mesh {
        return Err(Failure::new("`--unit` applies only to a mesh; leave it out"));
    }
    if is_recording {
        args.volume.refuse_for("a recording")?;
        recording(&args.file)
            .map_err(|error| Failure::new(format_args!("{}: {error}", args.file.display())))
    } else if is_mesh {
        args.volume.refuse_for("a mesh")?;
        mesh(&args.file, args.unit)
    } else {
        volume::info(&args.file, &args.volume, terminal)
    }
}

fn mesh(path: &Path, unit_m: Option<f64>) -> Result<Reply, Failure> {
    let file = hotwork_mesh::load(path, unit_m.unwrap_or(1.0))?;
    if file.has_unit && unit_m.is_some() {
        return Err(Failure::new(format_args!(
            "{} states its own unit; leave `--unit` out",
            path.display()
        )));
    }
    let mesh = file.merged();
    let (min, max) =
        mesh.bounds().map(|bounds| (bounds.min * 1e3, bounds.max * 1e3)).unwrap_or_default();
    let (solids, closed) = (mesh.piece_count(), mesh.is_closed());
    let (volume_mm3, area_mm2) = (mesh.volume_m3() * 1e9, mesh.area_m2() * 1e6);
    let json = json!({
        "solids": solids,
        "triangles": mesh.triangles.len(),
        "closed": closed,
        "volume_mm3": closed.then_some(volume_mm3),
        "area_mm2": area_mm2,
        "bbox_min_mm": min,
        "bbox_max_mm": max,
    });
    let mut lines = vec![
        format!("triangles  {}", mesh.triangles.len()),
        format!("solids     {solids}"),
        format!("bounds     {min:.3} to {max:.3} mm"),
        format!("area       {area_mm2:.1} mm²"),
        if closed {
            format!("volume     {volume_mm3:.1} mm³")
        } else {
            "volume     none, since it is not closed".into()
        },
    ];
    if !file.has_unit && unit_m.is_none() {
        lines.push(
            "The file states no unit, so it was read in metres; `--unit` gives another.".into(),
        );
    }
    Ok(Reply::new(json, lines.join("\n")))
}

fn recording(path: &Path) -> Result<Reply, hotwork_record::RecordError> {
    let recording = Recording::open(path)?;
    let cell = recording.cell();
    let (end_s, steps) = (recording.end().seconds(), recording.samples(&channels::steps())?.len());
    let ending = match recording.ending() {
        Ending::Complete => "the whole run",
        Ending::Stopped => "a run that was stopped",
        Ending::CutOff => "a run that breaks off",
    };
    let json = json!({
        "title": cell.title,
        "scene": cell.scene_name,
        "hotwork_version": cell.hotwork_version,
        "ending": recording.ending(),
        "end_s": end_s,
        "steps": steps,
    });
    let text = format!("{}: {ending}, to {end_s} s. Steps: {steps}", printable(&cell.title));
    Ok(Reply::new(json, text))
}
