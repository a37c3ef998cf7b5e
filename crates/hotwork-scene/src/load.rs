//! From a file to a model.

use std::path::Path;

use hotwork_core::{Diagnostic, Diagnostics, FileError, Source, read_text};
use hotwork_vdb::Sequence;

use crate::checker::{Checker, Spot};
use crate::document::{self, Entry, Item, Origin, Value};
use crate::format::{Format, Table};
use crate::keys::{FORMAT, SceneKeys};
use crate::step::rehearse_motion;
use crate::{Model, build};

/// The longest scene file.
pub const MAX_SCENE_BYTES: u64 = 4 << 20;

/// A scene with no errors.
#[derive(Debug)]
pub struct Loaded {
    /// The scene, ready to run.
    pub model: Model,
    /// What may not be as the user meant.
    pub warnings: Diagnostics,
}

/// Reads and checks a scene, with `KEY=VALUE` overrides applied in order.
///
/// The error lists everything that is wrong, and the warnings too.
pub fn load(path: &Path, overrides: &[String]) -> Result<Loaded, Diagnostics> {
    load_without(path, overrides, &[])
}

/// The same, but without all that names tags, so that a wrong name does not hide the right ones.
pub fn load_devices(path: &Path, overrides: &[String]) -> Result<Loaded, Diagnostics> {
    load_without(path, overrides, &["plc", "tag", "step", "station", "fault", "mes"])
}

/// As [`load`], of a text that stands for the file.
pub fn load_text(path: &Path, text: &str, overrides: &[String]) -> Result<Loaded, Diagnostics> {
    load_text_without(path, text.to_owned(), overrides, &[])
}

fn load_without(path: &Path, overrides: &[String], keys: &[&str]) -> Result<Loaded, Diagnostics> {
    let text = read_text(path, MAX_SCENE_BYTES).map_err(Diagnostic::from)?;
    load_text_without(path, text, overrides, keys)
}

fn load_text_without(
    path: &Path,
    text: String,
    overrides: &[String],
    keys: &[&str],
) -> Result<Loaded, Diagnostics> {
    let source = Source::new(path.display().to_string(), text);
    let mut checker = Checker::new(&source);
    let model = document::parse(&source, &mut checker).and_then(|mut root| {
        document::apply_overrides(&mut root, overrides, &mut checker);
        if let Value::Table(entries) = &mut root.value {
            if entries.is_empty() {
                let at = Spot { key: String::new(), origin: root.origin.clone() };
                checker.warn(&at, "the scene is empty", "`hotwork new` writes one to start from");
            }
            entries.retain(|entry| !keys.contains(&entry.key.as_str()));
        }
        let mut model = check(&root, path, path.parent().unwrap_or(path), &mut checker)?;
        model.cell.scene_text = source.text().to_owned();
        model.cell.overrides = overrides.to_vec();
        Some(model)
    });
    conclude(model, checker.finish())
}

/// One machine of a scene, with the masses of the meshes on it. `as_drawn` leaves its calibration out.
pub fn load_machine(
    path: &Path,
    name: Option<&str>,
    as_drawn: bool,
) -> Result<hotwork_machine::Machine, Diagnostics> {
    let source = Source::new(
        path.display().to_string(),
        read_text(path, MAX_SCENE_BYTES).map_err(Diagnostic::from)?,
    );
    let mut checker = Checker::new(&source);
    let model = document::parse(&source, &mut checker).and_then(|mut root| {
        let Value::Table(entries) = &mut root.value else { return None };
        entries.retain(|entry| ["format", "machine", "mesh"].contains(&entry.key.as_str()));
        for entry in entries {
            let Value::List(items) = &mut entry.item.value else { continue };
            items.retain(|item| entry.key == "machine" || item.get("mass").is_some());
            for item in items.iter_mut().filter(|_| as_drawn) {
                if let Value::Table(keys) = &mut item.value {
                    keys.retain(|key| key.key != "calibration");
                }
            }
        }
        check(&root, path, path.parent().unwrap_or(path), &mut checker)
    });
    let Model { mut machines, plant, .. } = conclude(model, checker.finish())?.model;
    let names: Vec<_> = machines.iter().map(|placed| placed.name.as_str()).collect();
    let found = name
        .map_or((names.len() == 1).then_some(0), |name| names.iter().position(|own| *own == name));
    let Some(number) = found else {
        let (cause, mend) = match name {
            _ if names.is_empty() => {
                ("has no machine".to_owned(), "add a `[[machine]]`".to_owned())
            }
            Some(name) => {
                ("has no such machine".to_owned(), hotwork_core::did_you_mean(name, names))
            }
            None => (
                format!("has {} machines", names.len()),
                format!("say which, as in `--machine {}`", hotwork_core::printable(names[0])),
            ),
        };
        return Err(Diagnostic::from(FileError::new(path, cause, mend)).into());
    };
    let mut machine = machines.swap_remove(number).machine;
    // At one moment no finger lags.
    for actuator in plant.actuators.iter().rev().filter(|actuator| actuator.machine == number) {
        actuator.fingers[1..]
            .iter()
            .rev()
            .for_each(|&(axis, _)| machine.gear(axis, actuator.fingers[0].0, 1.0, 0.0));
    }
    Ok(machine)
}

/// How to read a file that is shown by itself.
#[derive(Clone, Debug, Default)]
pub struct Bare {
    /// The grid of a volume. By default `density`, or else the first.
    pub grid: Option<String>,
    /// The length of one unit of an STL or OBJ file. By default a metre.
    pub unit_m: Option<f64>,
}

/// The scene that holds only this mesh, URDF machine, volume or sequence of volumes.
pub fn load_bare(path: &Path, options: &Bare) -> Result<Loaded, Diagnostics> {
    if !Sequence::is_pattern(path) {
        FileError::check(path).map_err(Diagnostic::from)?;
    }
    let unusable = |cause: &str, mend: &str| Diagnostic::from(FileError::new(path, cause, mend));
    let file =
        path.to_str().ok_or_else(|| unusable("has a name that is not Unicode", "rename it"))?;
    let (kind, noun) = match path {
        _ if hotwork_cad::is_model_path(path) => ("mesh", "a mesh"),
        _ if hotwork_machine::is_urdf_path(path) => ("machine", "a machine"),
        _ => ("volume", "a volume"),
    };
    let misplaced = [
        ("--grid", "volume", options.grid.is_some()),
        ("--unit", "mesh", options.unit_m.is_some()),
    ];
    if let Some((flag, ..)) = misplaced.iter().find(|(_, owner, given)| *given && *owner != kind) {
        return Err(unusable(
            &format!("is {noun}, which takes no `{flag}`"),
            "leave that option out",
        )
        .into());
    }

    let item = |value| Item { value, origin: Origin::Bare };
    let entry = |key: &str, value| Entry {
        key: key.to_owned(),
        key_origin: Origin::Bare,
        item: item(value),
    };
    let mut keys = vec![entry("file", Value::Text(file.to_owned()))];
    keys.extend(options.grid.clone().map(|grid| entry("grid", Value::Text(grid))));
    keys.extend(
        options.unit_m.map(|unit_m| entry("unit", Value::Number(unit_m, unit_m.to_string()))),
    );
    let root = item(Value::Table(vec![entry(kind, Value::List(vec![item(Value::Table(keys))]))]));

    let source = Source::new(file, "");
    let mut checker = Checker::new(&source);
    let model = check(&root, path, Path::new(""), &mut checker);
    conclude(model, checker.finish())
}

/// `folder` is where the scene's own paths start from.
fn check(root: &Item, path: &Path, folder: &Path, checker: &mut Checker) -> Option<Model> {
    let at = Spot { key: String::new(), origin: root.origin.clone() };
    let keys = Table::<SceneKeys>::OF_KEYS.read(root, &at, checker)?;
    if let Some(format) = keys.format.value.filter(|format| *format > FORMAT) {
        // The keys of a later format have only given false errors.
        checker.forget();
        let message =
            format!("`format` is {format}, and this hotwork reads scenes of format {FORMAT}");
        return checker.fail(&keys.format.at, message, "install a newer hotwork");
    }
    let model = build::model(&keys, path, folder, checker)?;
    // After an error, things may not stand where they were meant to.
    let foretold = if checker.has_errors() { Vec::new() } else { rehearse_motion(&model) };
    for (step, finding) in foretold {
        // A finding's first sentence is its cause, and the rest its mend.
        let (cause, mend) = finding.message.split_once(". ").unwrap_or((&finding.message, ""));
        checker.warn(&keys.step.entries()[step].at, cause, mend);
    }
    Some(model)
}

fn conclude(model: Option<Model>, found: Diagnostics) -> Result<Loaded, Diagnostics> {
    if found.error_count() > 0 {
        return Err(found);
    }
    Ok(Loaded { model: model.expect("a scene with no error has a model"), warnings: found })
}
