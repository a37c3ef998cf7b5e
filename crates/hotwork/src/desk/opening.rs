//! From a file or an example to a document and the start of its run.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use hotwork_core::{Dimension, parse_unit};
use hotwork_record::{Cell, Ending, Medium, Tick, VolumePart, Writer, channels};
use hotwork_scene::{MAX_SCENE_BYTES, Model};
use hotwork_vdb::ReadOptions;
use hotwork_viewer::paint;
use hotwork_viewer::talk::Example;

use super::document::Document;
use super::tape::Tape;
use super::{Canvas, words};
use crate::RenderOptions;
use crate::source::Kind;

/// The name, a line about it and the text of each scene to start from.
pub const TEMPLATES: [(&str, &str, &str); 5] = [
    ("knife", "A blade that is hardened and tempered", include_str!("../../templates/knife.toml")),
    (
        "damascus",
        "A billet of two steels, forged to a pattern",
        include_str!("../../templates/damascus.toml"),
    ),
    (
        "gripper",
        "A gantry with an air gripper between two belts",
        include_str!("../../templates/gripper.toml"),
    ),
    ("cloud", "A sky of cumulus", include_str!("../../templates/cloud.toml")),
    ("fire", "A simulated fire", include_str!("../../templates/fire.toml")),
];

const BLANK_VOLUME: &str = "blank-volume";

/// How to open a file.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    /// `KEY=VALUE` overrides for a scene.
    pub overrides: Vec<String>,
    /// Which grid of a volume to show.
    pub grid: Option<String>,
    /// The length of one unit of a mesh whose format states none.
    pub unit_m: Option<f64>,
    /// How to read a volume whose file does not say.
    pub volume: ReadOptions,
    /// Runs a scene against the wall clock, with its links open.
    pub live: bool,
}

impl Opening {
    /// The same choices, for drawing the file.
    pub fn render_options(&self) -> RenderOptions {
        let Self { overrides, grid, unit_m, volume, .. } = self.clone();
        RenderOptions { overrides, grid, unit_m, volume, ..RenderOptions::default() }
    }
}

/// What a document's run is made from.
pub(super) enum Start {
    Model(Box<Model>),
    Tape(Arc<Tape>),
}

pub(super) fn examples() -> Vec<Example> {
    let scenes = TEMPLATES.iter().map(|(name, about, _)| (*name, *about));
    let all = scenes.chain([(BLANK_VOLUME, "An empty volume to paint")]);
    all.map(|(name, about)| Example { name: name.to_owned(), about: about.to_owned() }).collect()
}

pub(super) fn example(name: &str) -> Result<(Document, Start), String> {
    if name == BLANK_VOLUME {
        return volume(Path::new("painted.vdb"), Canvas::blank(), false);
    }
    let Some((_, _, text)) = TEMPLATES.iter().find(|own| own.0 == name) else {
        let mend = hotwork_core::did_you_mean(name, TEMPLATES.map(|own| own.0));
        return Err(format!("there is no such example; {mend}"));
    };
    let file = format!("{name}.toml");
    Document::of_text(
        Path::new(&file),
        text.replace("scene.toml", &file),
        None,
        &Opening::default(),
    )
}

pub(super) fn file(path: &Path, opening: &Opening) -> Result<(Document, Start), String> {
    let (options, &Opening { unit_m, live, .. }) = (opening.render_options(), opening);
    let kind = Kind::of(path, &options).map_err(words)?;
    if live && matches!(kind, Kind::Recording | Kind::Volume) {
        return Err(format!(
            "{}: only a scene or a machine can run live; leave `--live` out",
            path.display()
        ));
    }
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let quoted = |text: &str| toml_edit::Value::from(text).to_string();
    // A file that is no scene gets a scene of its own, which can be saved beside it.
    let alone = |table: &str, more: Option<String>| {
        let text = format!(
            "format = 1\n\n[[{table}]]\nfile = {}\n{}",
            quoted(name),
            more.unwrap_or_default()
        );
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace('#', "");
        let (mut document, start) =
            Document::of_text(&path.with_file_name(format!("{stem}.toml")), text, None, opening)?;
        name.clone_into(&mut document.title);
        Ok((document, start))
    };
    match kind {
        Kind::Scene => {
            let text = hotwork_core::read_text(path, MAX_SCENE_BYTES).map_err(words)?;
            Document::of_text(path, text.clone(), Some(text), opening)
        }
        Kind::Model if hotwork_machine::is_urdf_path(path) => match unit_m {
            Some(_) => {
                Err(format!("{}: a machine takes no `--unit`; leave it out", path.display()))
            }
            None => alone("machine", None),
        },
        Kind::Model => {
            let is_it = |name: &&str| parse_unit(name, Dimension::Length).ok() == unit_m;
            let unit = Dimension::Length.unit_names().find(is_it);
            alone("mesh", unit.map(|unit| format!("unit = \"{unit}\"\n")))
        }
        Kind::Sequence if options.volume != ReadOptions::default() => Err(format!(
            "{}: a sequence is played as a scene, which takes no flags for reading volumes; give them to `hotwork convert`, and open the .vdb files",
            path.display()
        )),
        Kind::Sequence => {
            alone("volume", options.grid.map(|grid| format!("grid = {}\n", quoted(&grid))))
        }
        Kind::Volume => {
            let mut canvas = Canvas::open_with(path, &options.volume)?;
            if let Some(grid) = &options.grid {
                let grids = canvas.state().grids;
                let Some(number) = grids.iter().position(|own| own == grid) else {
                    let mend = hotwork_core::did_you_mean(grid, grids.iter().map(String::as_str));
                    return Err(format!("{}: has no such grid; {mend}", path.display()));
                };
                canvas.apply(&paint::Order::Grid(number))?;
            }
            let (mut document, start) = volume(path, canvas, true)?;
            document.opening = opening.clone();
            Ok((document, start))
        }
        Kind::Recording => {
            let failed = |error: String| format!("{}: {error}", path.display());
            let tape = Tape::of(File::open(path).map_err(|error| failed(words(error)))?);
            let cell = tape.recording().map_err(|error| failed(words(error)))?.cell().clone();
            Ok((Document::of_cell(path, cell, None, true), Start::Tape(tape)))
        }
    }
}

/// Its recording holds only its cell, since its voxels go straight to the renderer.
pub(super) fn volume(
    path: &Path,
    canvas: Canvas,
    is_there: bool,
) -> Result<(Document, Start), String> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let medium = Medium { extinction_per_m: Some(canvas.extinction_per_m()), ..Medium::default() };
    let part = VolumePart { name: name.clone(), medium, ..VolumePart::default() };
    let cell = Cell { title: name, view: canvas.view(), volumes: vec![part], ..Cell::default() };
    let tape = Tape::blank().map_err(words)?;
    let mut writer = Writer::new(tape.head()).map_err(words)?;
    writer.write(&channels::cell(), Tick::ZERO, &cell).map_err(words)?;
    writer.finish(Ending::Complete).map_err(words)?;
    Ok((Document::of_cell(path, cell, Some(canvas), is_there), Start::Tape(tape)))
}
