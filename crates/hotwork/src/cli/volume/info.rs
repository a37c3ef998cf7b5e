//! What a volume or a sequence holds.

use std::path::Path;

use hotwork::Monitor;
use hotwork_core::printable;
use hotwork_vdb::{AnyGrid, GridInfo, MetaValue, Metadata, Stats, ValueType, VolumeFile};
use serde_json::{Value, json};

use super::input::{self, InputArgs};
use crate::cli::{Failure, Reply, Terminal};

pub fn info(path: &Path, args: &InputArgs, terminal: &mut Terminal) -> Result<Reply, Failure> {
    let Some(frames) = input::frames(path)? else {
        let (json, text) = describe_file(path, args, false, terminal)?;
        return Ok(Reply::new(json, text));
    };
    args.check_names(&frames)?;
    let (first, last) = (frames[0].0, frames[frames.len() - 1].0);
    let gaps = frames.windows(2).filter(|pair| pair[0].0 + 1 < pair[1].0);
    let gaps: Vec<_> = gaps.map(|pair| [pair[0].0 + 1, pair[1].0 - 1]).collect();
    let mut lines = vec![format!("{} frames, from {first} to {last}", frames.len())];
    lines.extend(gaps.iter().map(|[from, to]| {
        if from == to { format!("missing: {from}") } else { format!("missing: {from} to {to}") }
    }));
    let mut described = Vec::new();
    for (done, (frame, path)) in frames.iter().enumerate() {
        terminal.progress("Reading", done as f64 / frames.len() as f64);
        let (mut json, _) = describe_file(path, args, true, terminal)?;
        let grids = json["grids"].as_array().into_iter().flatten().map(|grid| {
            format!(
                "{} {} voxels",
                printable(grid["name"].as_str().unwrap_or_default()),
                grid["active_voxels"]
            )
        });
        let grids =
            grids.reduce(|list, grid| format!("{list}, {grid}")).unwrap_or("no grids".into());
        lines.push(format!("{frame:>6}  {grids}"));
        json["frame"] = json!(frame);
        described.push(json);
    }
    Ok(Reply::new(
        json!({ "grids": described[0]["grids"], "missing_frames": gaps, "frames": described }),
        lines.join("\n"),
    ))
}

fn describe_file(
    path: &Path,
    args: &InputArgs,
    in_sequence: bool,
    terminal: &mut Terminal,
) -> Result<(Value, String), Failure> {
    let file = args.open(path)?;
    let indices =
        args.chosen(&file, in_sequence)?.unwrap_or_else(|| (0..file.grids().len()).collect());
    let format = format!("{} {}", file.format().name(), file.version());
    let count = match file.grids().len() {
        1 => "1 grid".into(),
        count => format!("{count} grids"),
    };
    let mut text = format!(
        "{}: {}, {count}\n{}",
        printable(&path.display().to_string()),
        format.trim_end(),
        metadata_lines(file.metadata())
    );
    let mut grids = Vec::new();
    for index in indices {
        let grid = Described::read(&file, index)?;
        if grid.values.is_none() {
            let (name, type_name) = (printable(&grid.info.name), printable(&grid.info.type_name));
            terminal.warning(&format!("grid `{name}` is of type {type_name}, which is no volume that can be read, so its values are skipped"));
        }
        grids.push(grid.json());
        text += &grid.text();
    }
    let json = json!({
        "file": path.to_string_lossy(),
        "format": file.format().name(),
        "version": file.version(),
        "metadata": metadata_json(file.metadata()),
        "grids": grids,
    });
    Ok((json, text))
}

struct Described<'a> {
    info: &'a GridInfo,
    /// `None` if not even the topology can be read.
    stats: Option<Stats>,
    /// The type and the background, if the values can be read.
    values: Option<(ValueType, [f64; 3])>,
    saved_as_half: bool,
}

/// A whole number is written as one, and JSON has only `null` for one that is not finite.
fn number(x: f64) -> Value {
    if x.fract() == 0.0 && x.abs() < 9e15 { json!(x as i64) } else { json!(x) }
}

/// Seven figures, which is what single precision holds.
fn short(x: f64) -> String {
    let rounded = format!("{x:.6e}").parse::<f64>().unwrap_or(x);
    if rounded == 0.0 || (1e-5..1e12).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

fn triple(values: [f64; 3]) -> String {
    format!("({})", values.map(short).join(", "))
}

impl<'a> Described<'a> {
    fn read(file: &'a VolumeFile<'_>, index: usize) -> Result<Self, Failure> {
        let info = &file.grids()[index];
        let grid = info.value_type.map(|_| file.read_index(index)).transpose()?;
        let stats = match &grid {
            Some(grid) => Some(grid.stats()),
            None => match file.read_active_mask(index) {
                Err(error) if error.kind() == hotwork_vdb::ErrorKind::Unsupported => None,
                mask => Some(mask?.stats()),
            },
        };
        let values = grid.as_ref().map(|grid| (grid.value_type(), grid.background()));
        Ok(Self {
            info,
            stats,
            values,
            saved_as_half: grid.as_ref().is_some_and(AnyGrid::saved_as_half),
        })
    }

    fn json(&self) -> Value {
        let (info, stats) = (self.info, self.stats);
        let value = |components: Option<[f64; 3]>| match (self.values, components) {
            (Some((value_type, _)), Some(all)) if value_type.components() == 3 => {
                json!(all.map(number))
            }
            (Some(_), Some([first, ..])) => number(first),
            _ => Value::Null,
        };
        json!({
            "name": info.name,
            // OpenVDB gives the values of a mask as `bool`.
            "value_type": if info.type_name == "mask" { "bool" } else { &info.type_name },
            "class": info.class.name(),
            "readable": self.values.is_some(),
            "is_mask": info.value_type == Some(ValueType::Mask),
            "saved_as_half": self.saved_as_half,
            "instance_of": info.instance_of,
            "active_voxels": stats.map(|stats| stats.active_voxels),
            "active_tiles": stats.map(|stats| stats.active_tiles),
            "leaves": stats.map(|stats| stats.leaves),
            "index_bbox": stats.and_then(|stats| stats.index_bbox).map(|bounds| [bounds.min, bounds.max]),
            "map": info.transform.map_name(),
            "world_from_index": info.transform.rows(),
            "voxel_size": info.transform.voxel_size(),
            "background": value(self.values.map(|(_, background)| background)),
            "min": value(stats.and_then(|stats| stats.min)),
            "max": value(stats.and_then(|stats| stats.max)),
            "sum": value(stats.map(|stats| stats.sum)),
            "unread": info.unread,
            "metadata": metadata_json(&info.metadata),
        })
    }

    fn text(&self) -> String {
        let info = self.info;
        let name = if info.name.is_empty() { "(no name)".into() } else { printable(&info.name) };
        let half = if self.saved_as_half { " saved as half" } else { "" };
        let mut text = format!(
            "\n{name}: {}{half}, class {}\n",
            printable(&info.type_name),
            info.class.name()
        );
        let mut line = |label: &str, value: String| text += &format!("  {label:<12}{value}\n");
        if let Some(stats) = self.stats {
            line(
                "active",
                format!(
                    "{} voxels, in {} leaves and {} tiles",
                    stats.active_voxels, stats.leaves, stats.active_tiles
                ),
            );
            if let Some(bounds) = stats.index_bbox {
                let [x, y, z] = bounds.size();
                line(
                    "bounds",
                    format!("{:?} to {:?}, which is {x} x {y} x {z}", bounds.min, bounds.max),
                );
            }
        }
        line(
            "voxel size",
            format!("{}, {}", triple(info.transform.voxel_size()), info.transform.map_name()),
        );
        line("origin", triple(info.transform.world_from_index([0.0; 3])));
        if let Some(((value_type, background), stats)) = self.values.zip(self.stats) {
            let value = |all: [f64; 3]| {
                if value_type.components() == 3 { triple(all) } else { short(all[0]) }
            };
            line("background", value(background));
            if let Some((min, max)) = stats.min.zip(stats.max) {
                line(
                    "values",
                    format!("{} to {}, sum {}", value(min), value(max), value(stats.sum)),
                );
            }
        }
        info.unread.iter().for_each(|part| line("not read", part.clone()));
        let mut others = info.metadata.clone();
        others
            .retain(|key, _| !["name", "class", "is_saved_as_half_float"].contains(&key.as_str()));
        text + &metadata_lines(&others)
    }
}

fn metadata_value(value: &MetaValue) -> Value {
    use MetaValue::*;
    match value {
        Bool(x) => json!(x),
        Int32(x) => json!(x),
        Int64(x) => json!(x),
        Float(x) => json!(x),
        Double(x) => json!(x),
        String(x) => json!(x),
        Vec2i(x) => json!(x),
        Vec2f(x) => json!(x),
        Vec2d(x) => json!(x),
        Vec3i(x) => json!(x),
        Vec3f(x) => json!(x),
        Vec3d(x) => json!(x),
        Vec4i(x) => json!(x),
        Vec4f(x) => json!(x),
        Vec4d(x) => json!(x),
        Mat4f(x) => json!(x),
        Mat4d(x) => json!(x),
        Other { type_name, bytes } => json!({ "type": type_name, "bytes": bytes.len() }),
        _ => Value::Null,
    }
}

fn metadata_json(metadata: &Metadata) -> Value {
    metadata.iter().map(|(key, value)| (key.clone(), metadata_value(value))).collect()
}

fn metadata_lines(metadata: &Metadata) -> String {
    let line = |(key, value)| {
        format!(
            "  {:<12}{}\n",
            "metadata",
            printable(&format!("{key} = {}", metadata_value(value)))
        )
    };
    metadata.iter().map(line).collect()
}
