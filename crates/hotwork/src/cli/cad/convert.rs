//! `hotwork convert`: a mesh or CAD file to a mesh.
//!
//! Every output is written under a temporary name, and none gets its own until all are complete.

use std::path::{Path, PathBuf};

use hotwork::Monitor;
use hotwork_cad::{Assembly, Cache, Material, Recipe, Report, Selector};
use hotwork_core::{FileError, Staged, extension};
use serde_json::{Value, json};

use super::collision::{self, FitArg};
use super::{ReadArgs, length_m, millimetres, prepare, selector};
use crate::cli::{Failure, Reply, Terminal};

/// Each level of detail has this many times the tolerance of the one before.
const LEVEL_RATIO: f64 = 4.0;

/// How to change a mesh.
#[derive(clap::Args)]
#[command(next_help_heading = "Writing a mesh", next_display_order = 100)]
#[group(id = "MeshConvertArgs")]
pub struct ConvertArgs {
    /// Lighten it, moving no point farther than this
    #[arg(long, value_name = "LENGTH", value_parser = length_m)]
    tolerance: Option<f64>,
    /// Hold these surfaces to the fine tolerance, or to a `tolerance=LENGTH` of their own
    #[arg(long, value_name = "SURFACES", value_parser = selector::keep, requires = "tolerance")]
    keep: Vec<(Selector, Option<f64>)>,
    /// The fine tolerance [default: a twentieth of --tolerance]
    #[arg(long, value_name = "LENGTH", value_parser = length_m, requires = "keep")]
    fine: Option<f64>,
    /// Give these surfaces a `material=NAME`, `color=R:G:B` or `friction=NUMBER`
    #[arg(long, value_name = "SURFACES", value_parser = selector::surface)]
    surface: Vec<(Selector, Material)>,
    /// Cut these surfaces until no edge is longer than `edge=LENGTH`
    #[arg(long, value_name = "SURFACES", value_parser = selector::refine)]
    refine: Vec<(Selector, f64)>,
    /// Drop the solids that cannot be seen from outside
    #[arg(long)]
    drop_hidden: bool,
    /// Fill slots, holes and the gaps between ribs up to this width
    #[arg(long, value_name = "WIDTH", value_parser = length_m)]
    fill: Option<f64>,
    /// Also write this many coarser levels of detail, as OUT_lod1 and so on
    #[arg(long, value_name = "N", requires = "tolerance", value_parser = clap::value_parser!(u8).range(1..=6))]
    lods: Option<u8>,
    /// Write shapes for collision in place of the parts, aiming at --tolerance
    #[arg(long, value_name = "SHAPES", conflicts_with_all = ["keep", "lods", "refine", "deviation"])]
    collision: Option<FitArg>,
    /// Draw how far lightening moved each point
    #[arg(long, value_name = "FILE.png", requires = "tolerance")]
    deviation: Option<PathBuf>,
    /// Leave the coordinates as they are, though glTF has Y up and STL and OBJ are taken to have Z
    #[arg(long)]
    keep_axes: bool,
}

fn deviations(report: &Report) -> (Vec<Value>, f64) {
    let listed = report.deviations.iter().map(|own| {
        json!({
            "tolerance_mm": own.tolerance_m * 1e3,
            "from_original_mm": own.from_original_m * 1e3,
            "to_original_mm": own.to_original_m * 1e3,
        })
    });
    (listed.collect(), report.deviations.iter().map(|own| own.largest_m()).fold(0.0, f64::max))
}

/// What a format cannot hold of an assembly.
fn losses(assembly: &Assembly, output: &Path) -> Vec<&'static str> {
    let is = |ending: &str| extension(output) == ending;
    let has = |what: fn(&Material) -> bool| assembly.materials.iter().any(what);
    let has_tints = assembly.bodies.iter().any(|body| !body.colors.is_empty());
    let kinds = [
        ("the names of its parts", is("stl") && assembly.nodes.len() > 1),
        ("colours", is("stl") && (has_tints || has(|material| material.color.is_some()))),
        ("textures", is("stl") && has(|material| material.texture.is_some())),
        ("friction", (is("stl") || is("obj")) && has(|material| material.friction.is_some())),
    ];
    kinds.into_iter().filter(|(_, is_lost)| *is_lost).map(|(what, _)| what).collect()
}

impl ConvertArgs {
    fn recipe(&self, base: Recipe) -> Result<Recipe, Failure> {
        let coarse_m = self.tolerance.unwrap_or_default();
        let fine = |own_m: &Option<f64>| own_m.or(self.fine).unwrap_or(coarse_m / 20.0);
        let keep: Vec<_> =
            self.keep.iter().map(|(selector, own_m)| (selector.clone(), fine(own_m))).collect();
        if keep.iter().any(|keep| keep.1 >= coarse_m) {
            return Err(Failure::new("a fine tolerance must be less than `--tolerance`"));
        }
        if self.deviation.as_ref().is_some_and(|path| extension(path) != "png") {
            return Err(Failure::new(
                "the picture of `--deviation` is PNG, so end its name in .png",
            ));
        }
        Ok(Recipe {
            drop_hidden: self.drop_hidden,
            fill_m: self.fill,
            surfaces: self.surface.clone(),
            tolerance_m: self.tolerance,
            keep,
            refine: self.refine.clone(),
            ..base
        })
    }
}

pub fn convert(
    [input, output]: [&Path; 2],
    reading: &ReadArgs,
    args: &ConvertArgs,
    terminal: &mut Terminal,
) -> Result<Reply, Failure> {
    let (up, unit_m) = (hotwork_cad::written_up(output)?, reading.unit.unwrap_or(1.0));
    let recipe = args.recipe(reading.recipe(input, !hotwork_cad::has_unit(output))?)?;
    let first = if args.collision.is_some() { recipe.before_lightening() } else { recipe.clone() };
    let prepared = prepare(input, &first, terminal)?;
    let (mut assembly, report, is_cached) =
        (prepared.assembly, prepared.report, prepared.is_cached);
    let (measured, mut deviation_m) = deviations(&report);
    let mut json =
        json!({ "file": output.to_string_lossy(), "triangles_in": report.triangles_read });
    let (mut lines, mut staged, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for own in &report.deviations {
        let [allowed, from, to] =
            [own.tolerance_m, own.from_original_m, own.to_original_m].map(millimetres);
        lines.push(format!(
            "within {allowed}: measured {from} from the original, and {to} back to it"
        ));
    }
    if let Some(chord_m) = assembly.chord_m {
        json["chord_mm"] = (chord_m * 1e3).into();
        lines.push(format!("tessellated to a chord of {}", millimetres(chord_m)));
    }
    if args.drop_hidden {
        json["dropped"] = json!(report.dropped);
        lines.push(format!("hidden solids dropped: {}", report.dropped.len()));
    }
    if args.fill.is_some() {
        json["filled"] = report.filled.into();
        lines.push(format!("gaps filled: {}", report.filled));
    }
    if let Some(fit) = args.collision {
        let tolerance_m = args.tolerance.map(|whole_m| whole_m - assembly.chord_m.unwrap_or(0.0));
        let (listed, words, error_m) = collision::replace(&mut assembly, fit, tolerance_m);
        (json["collision"], deviation_m) = (listed.into(), error_m);
        lines.extend(words);
        if tolerance_m.is_some_and(|tolerance_m| error_m > tolerance_m) {
            warnings.push(format!("shapes of that kind come no closer than {}; `--collision auto` meets the tolerance", millimetres(error_m)));
        }
    }
    if let Some(path) = &args.deviation {
        let original =
            hotwork_cad::prepare(input, &recipe.before_lightening(), &Cache::usual())?.assembly;
        let picture = hotwork_cad::deviation_picture(
            &original,
            &assembly,
            args.tolerance.unwrap_or(deviation_m),
        );
        staged.push(Staged::with_bytes(
            path,
            &picture.map_err(|cause| FileError::unwritable(path, cause))?,
        )?);
        lines.push(format!("wrote {}", path.display()));
    }

    let bounds = assembly.bounds();
    let rounding_m = f64::from(f32::EPSILON) * bounds.min.abs().max(bounds.max.abs()).max_element();
    if report.deviations.iter().any(|own| {
        own.largest_m() + rounding_m > own.tolerance_m && rounding_m > 0.02 * own.tolerance_m
    }) {
        warnings.push(format!(
            "so far from its origin, the file's single precision may move points up to {} more",
            millimetres(rounding_m)
        ));
    }
    let lost = losses(&assembly, output);
    lines.extend(
        (!lost.is_empty())
            .then(|| format!("the format cannot hold {}; .glb can", lost.join(", or "))),
    );
    if assembly.up != up && !args.keep_axes {
        lines.push(format!(
            "turned from {:?} up to {up:?} up; `--keep-axes` leaves it as it was",
            assembly.up
        ));
    }
    if !hotwork_cad::has_unit(output) && reading.unit.is_none() {
        lines.push("written in metres; `--unit` gives another unit".into());
    }
    let mut write = |assembly: &mut Assembly, path: &Path| {
        assembly.turn_up(if args.keep_axes { assembly.up } else { up });
        hotwork_cad::stage(assembly, path, unit_m).map(|files| staged.extend(files))
    };
    write(&mut assembly, output)?;
    let (triangles, read) = (assembly.triangle_count(), report.triangles_read);
    let change = if triangles < read {
        format!(", {:.1} % fewer than {read}", (1000 * (read - triangles) / read) as f64 / 10.0)
    } else {
        String::new()
    };
    lines.insert(0, format!("wrote {}: {triangles} triangles{change}", output.display()));

    let mut levels = Vec::new();
    for level in 1..=args.lods.unwrap_or(0) {
        let ratio = LEVEL_RATIO.powi(level.into());
        let keep = recipe
            .keep
            .iter()
            .map(|(selector, fine_m)| (selector.clone(), fine_m * ratio))
            .collect();
        let tolerance_m = args.tolerance.map(|tolerance_m| tolerance_m * ratio);
        let mut coarser = hotwork_cad::prepare(
            input,
            &Recipe { tolerance_m, keep, ..recipe.before_lightening() },
            &Cache::usual(),
        )?;
        let (stem, ending) =
            (output.file_stem().unwrap_or_default(), output.extension().unwrap_or_default());
        let path =
            output.with_file_name(format!("{}_lod{level}.{}", stem.display(), ending.display()));
        write(&mut coarser.assembly, &path)?;
        let (count, moved_m) = (coarser.assembly.triangle_count(), deviations(&coarser.report).1);
        lines.push(format!(
            "wrote {}: {count} triangles, measured within {}",
            path.display(),
            millimetres(moved_m)
        ));
        levels.push(json!({ "file": path.to_string_lossy(), "triangles": count, "deviation_mm": moved_m * 1e3 }));
    }
    staged.into_iter().try_for_each(Staged::replace)?;

    warnings.iter().for_each(|warning| terminal.warning(warning));
    json["triangles"] = triangles.into();
    json["deviation_mm"] = (deviation_m * 1e3).into();
    json["deviations"] = measured.into();
    json["lods"] = levels.into();
    json["cached"] = is_cached.into();
    json["losses"] = json!(lost);
    json["warnings"] = json!([assembly.warnings, warnings].concat());
    Ok(Reply::new(json, lines.join("\n")))
}
