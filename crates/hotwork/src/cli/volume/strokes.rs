//! The file of `--strokes`: a list of `[[stroke]]` tables, applied in order.

use std::path::Path;

use hotwork_core::{Diagnostic, Place, Source, did_you_mean, read_text};
use hotwork_vdb::{AnyGrid, Brush, BrushMode, IndexBox};
use serde::Deserialize;
use toml::Spanned;

use super::length_m;
use super::notes::Notes;
use crate::cli::Failure;

const MAX_BYTES: u64 = 64 << 20;
const KEYS: [&str; 9] =
    ["stroke", "mode", "value", "points", "radius", "hardness", "strength", "voxels", "box"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    stroke: Vec<Spanned<Table>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    mode: Mode,
    value: Option<Amount>,
    points: Option<Vec<[f64; 3]>>,
    radius: Option<toml::Value>,
    hardness: Option<f64>,
    strength: Option<f64>,
    voxels: Option<Vec<[i32; 3]>>,
    #[serde(rename = "box")]
    corners: Option<[[i32; 3]; 2]>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Set,
    Add,
    Erase,
    Smooth,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "give a number, or three for a grid of vectors")]
enum Amount {
    Scalar(f64),
    Vector([f64; 3]),
}

enum Target {
    Line(Brush, Vec<[f64; 3]>),
    Voxels(Vec<[i32; 3]>),
    Box(IndexBox),
}

pub struct Stroke {
    /// The file and line, for errors that show only on a grid.
    place: String,
    mode: BrushMode,
    value: Option<Amount>,
    target: Target,
}

pub fn read(path: &Path) -> Result<Vec<Stroke>, Failure> {
    let source = Source::new(path.display().to_string(), read_text(path, MAX_BYTES)?);
    let failure = |place: Place, message: &str| {
        let text = Diagnostic::error(place, message).to_string();
        Failure::new(text.strip_prefix("error: ").unwrap_or(&text))
    };
    let file: File = toml::from_str(source.text()).map_err(|error| {
        let unknown =
            error.message().strip_prefix("unknown field `").and_then(|rest| rest.split('`').next());
        let message = unknown.map_or_else(
            || error.message().to_owned(),
            |key| format!("there is no key `{key}`; {}", did_you_mean(key, KEYS)),
        );
        failure(source.place(error.span().unwrap_or(0..0)), &message)
    })?;
    let check = |table: Spanned<Table>| {
        let span = table.span();
        let name = format!("{}:{}", source.name(), source.place(span.clone()).line.unwrap_or(1));
        table.into_inner().check(name).map_err(|message| {
            // A message that opens with a key points at that key, where the table has it.
            let key = message.strip_prefix('`').and_then(|rest| rest.split('`').next());
            let text = source.text()[span.start..].split("\n[[stroke").next().unwrap_or_default();
            let at = key.and_then(|key| {
                text.find(&format!("\n{key}"))
                    .map(|at| span.start + at + 1..span.start + at + 1 + key.len())
            });
            failure(source.place(at.unwrap_or(span)), &message)
        })
    };
    file.stroke.into_iter().map(check).collect()
}

impl Table {
    fn check(self, place: String) -> Result<Stroke, String> {
        let components = self.value.map(|value| match value {
            Amount::Scalar(number) => [number, 0.0, 0.0],
            Amount::Vector(vector) => vector,
        });
        let mode = match (self.mode, components) {
            (_, Some(value)) if !value.iter().all(|number| number.is_finite()) => {
                return Err("`value` must be finite".into());
            }
            (Mode::Set, Some(value)) => BrushMode::Set(value),
            (Mode::Add, Some(amount)) => BrushMode::Add(amount),
            (Mode::Erase, None) => BrushMode::Erase,
            (Mode::Smooth, None) => BrushMode::Smooth,
            (_, None) => return Err("this mode needs a `value`, as in `value = 1.0`".into()),
            (_, Some(_)) => return Err("this mode takes no `value`; leave it out".into()),
        };
        if self.points.is_none()
            && (self.radius.is_some() || self.hardness.or(self.strength).is_some())
        {
            return Err("`radius`, `hardness` and `strength` need `points`".into());
        }
        let target = match (self.points, self.voxels, self.corners, mode) {
            (Some(points), None, None, _) => {
                let radius = self.radius.ok_or("`points` need a `radius`, as in `radius = \"20 mm\"`")?;
                let radius = length_m(&radius.as_str().map_or_else(|| radius.to_string(), String::from));
                let mut brush = Brush::new(mode, radius.map_err(|cause| format!("`radius`: {cause}"))?);
                brush.hardness = self.hardness.unwrap_or(brush.hardness);
                brush.strength = self.strength.unwrap_or(brush.strength);
                for (key, share) in [("hardness", brush.hardness), ("strength", brush.strength)] {
                    if !(0.0..=1.0).contains(&share) {
                        return Err(format!("`{key}` is {share}, but must be from 0 to 1"));
                    }
                }
                Target::Line(brush, points)
            }
            (None, Some(voxels), None, BrushMode::Set(_) | BrushMode::Add(_) | BrushMode::Erase) => Target::Voxels(voxels),
            (None, None, Some([a, b]), BrushMode::Set(_) | BrushMode::Erase) => Target::Box(IndexBox::new(a, b)),
            _ => return Err("give just one of `points`, `voxels` (to set, add or erase) and `box` (to set or erase)".into()),
        };
        Ok(Stroke { place, mode, value: self.value, target })
    }
}

impl Stroke {
    pub fn apply(&self, grid: &mut AnyGrid, notes: &mut Notes) -> Result<(), String> {
        let has_vectors = grid.value_type().components() == 3;
        if self.value.is_some_and(|value| matches!(value, Amount::Vector(_)) != has_vectors) {
            let needed = if has_vectors { "three numbers" } else { "one number" };
            return Err(format!(
                "{}: this grid needs a `value` of {needed}; give that, or choose another grid with `--grid`",
                self.place
            ));
        }
        let before = grid.clone();
        let done = match (&self.target, self.mode) {
            (Target::Line(brush, points), _) => grid.stroke(brush, points),
            (Target::Box(bounds), BrushMode::Set(value)) => grid.fill(bounds, value, true),
            (Target::Box(bounds), _) => grid.fill(bounds, grid.background(), false),
            (Target::Voxels(voxels), mode) => {
                voxels.iter().for_each(|&index| match mode {
                    BrushMode::Set(value) => grid.set(index, value),
                    BrushMode::Add(amount) => grid.add(index, amount),
                    _ => grid.erase(index),
                });
                Ok(())
            }
        };
        if done.is_ok() && grid.shares_voxels_with(&before) {
            let message = format!(
                "the stroke at {} changes no voxel; check its place, and that its radius spans a voxel",
                self.place
            );
            notes.warn(Some(grid.name()), &message);
        }
        done.map_err(|error| format!("{}: {error}", self.place))
    }
}
