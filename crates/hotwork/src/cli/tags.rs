//! `hotwork tags`.

use std::path::{Path, PathBuf};

use hotwork_core::{Staged, read_text};
use hotwork_plc::{Binding, Flow, Form, Plc, Tag};
use hotwork_scene::{MAP_NOTES, map_columns};
use serde_json::{Value, json};

use super::check::SceneArgs;
use super::reply::tell;
use super::{Failure, Reply};

/// List a scene's tags with their types, units and addresses, or write them as a map to fill in
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hotwork tags cell.toml
  hotwork tags cell.toml --like gripper
  hotwork tags cell.toml --csv map.csv      then add `map = \"map.csv\"` to [plc]")]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// Only the tags whose names hold this text
    #[arg(long, value_name = "TEXT")]
    like: Option<String>,
    /// Only the tags that the scene maps
    #[arg(long)]
    mapped: bool,
    /// Write the list as a CSV file, which `plc.map` reads
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

/// The columns of [`MAP_NOTES`].
fn notes(tag: &Tag) -> [String; 5] {
    let is_bounded =
        tag.flow == Flow::Command && matches!(tag.form, Form::Real(_)) && tag.range[1].is_finite();
    let [least, most] = tag.range.map(|end| (end * 1e6).round() / 1e6);
    [
        tag.form.word().to_owned(),
        if tag.flow == Flow::Command { "command" } else { "reading" }.to_owned(),
        tag.form.measure().unit(),
        if is_bounded { format!("from {least} to {most}") } else { String::new() },
        tag.about.to_owned(),
    ]
}

fn cell(row: Option<&Binding>, key: &str) -> Option<String> {
    row?.written.iter().find(|(its, _)| *its == key).map(|(_, text)| text.clone())
}

fn csv_bytes(listed: &[(&Tag, Option<&Binding>)]) -> Result<Vec<u8>, csv::Error> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(map_columns().chain(MAP_NOTES))?;
    for (tag, row) in listed {
        let keys = map_columns().map(|key| {
            if key == "name" { tag.name.clone() } else { cell(*row, key).unwrap_or_default() }
        });
        let safe = |text: String| match text.parse::<f64>() {
            Ok(_) => text,
            _ if text.starts_with('\'') => format!("'{text}"),
            _ => hotwork_report::inert(text),
        };
        writer.write_record(keys.chain(notes(tag)).map(safe))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

fn write_map(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if path.exists() && read_text(path, 1 << 30).is_ok_and(|text| text.as_bytes() == bytes) {
        return Ok(());
    } else if path.exists() {
        let message = format!(
            "{} is there already, and may hold addresses that would be lost; name a new file",
            path.display()
        );
        return Err(Failure::new(message));
    }
    Ok(Staged::with_bytes(path, bytes)?.create()?)
}

fn table(listed: &[(&Tag, Option<&Binding>)]) -> String {
    let line = |(tag, row): &(&Tag, Option<&Binding>)| {
        let [kind, access, unit, _, about] = notes(tag);
        let mut places: Vec<_> =
            ["modbus", "s7", "opcua"].into_iter().filter_map(|key| cell(*row, key)).collect();
        if let Some(row) = row.filter(|_| !places.is_empty()) {
            places.push(row.wire.kind.word().to_owned());
            places.extend(cell(Some(row), "scale").map(|scale| format!("× {scale}")));
        }
        [
            tag.name.clone(),
            access,
            kind,
            cell(*row, "unit").unwrap_or(unit),
            places.join(" "),
            about,
        ]
    };
    let head = ["Tag", "Access", "Kind", "Unit", "Address", "Meaning"].map(String::from);
    let lines: Vec<_> = std::iter::once(head).chain(listed.iter().map(line)).collect();
    let width =
        |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; 6] = std::array::from_fn(width);
    let padded = |line: &[String; 6]| {
        let cells = line.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        cells.collect::<String>().replace(char::is_control, " ").trim_end().to_owned() + "\n"
    };
    lines.iter().map(padded).collect()
}

pub fn run(args: Args) -> Result<Reply, Failure> {
    let (path, set) = (&args.scene.scene, &args.scene.set);
    let (loaded, errors) = match hotwork_scene::load(path, set) {
        Ok(loaded) => (loaded, None),
        Err(errors) if args.mapped => return Err(Failure::of_diagnostics(errors)),
        Err(errors) => match hotwork_scene::load_devices(path, set) {
            Ok(loaded) => (loaded, Some(errors)),
            Err(_) => return Err(Failure::of_diagnostics(errors)),
        },
    };
    if let Some(errors) = &errors {
        tell(format_args!(
            "{errors}\n\nwarning: the scene has errors, so these are the tags of its devices alone, without their addresses\n"
        ));
    }
    let Plc { tags, bindings, .. } = loaded.model.plc();
    let mut listed: Vec<_> = tags.iter().map(|tag| (tag, None)).collect();
    bindings.iter().for_each(|row| listed[row.tag.index()].1 = Some(row));
    let like = args.like.unwrap_or_default().to_lowercase();
    listed.retain(|(tag, row)| {
        tag.name.to_lowercase().contains(&like) && (row.is_some() || !args.mapped)
    });
    let entry = |(tag, row): &(&Tag, Option<&Binding>)| {
        let [kind, access, unit, _, about] = notes(tag);
        let map = row.map(|row| {
            let keys = row.written.iter().skip(1).map(|(key, text)| (key.to_string(), json!(text)));
            Value::Object(keys.chain([("type".to_owned(), json!(row.wire.kind.word()))]).collect())
        });
        json!({ "name": tag.name, "kind": kind, "access": access, "unit": unit, "start": tag.start, "min": tag.range[0], "max": tag.range[1], "description": about, "map": map })
    };
    let text = match &args.csv {
        Some(file) => {
            write_map(file, &csv_bytes(&listed).map_err(Failure::new)?)?;
            format!("Wrote {} tags to {}.", listed.len(), file.display())
        }
        None => table(&listed),
    };
    let mut reply =
        Reply::new(json!({ "tags": listed.iter().map(entry).collect::<Vec<_>>() }), text);
    reply.has_fault = errors.is_some();
    Ok(reply)
}
