//! `hotwork cloud`.

use std::path::PathBuf;

use hotwork_core::{Dimension, parse_quantity};
use hotwork_gas::{Cloud, CloudKind};
use hotwork_vdb::{Format, Volume};
use serde_json::json;

use super::{Failure, Reply};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A heap, flat below and billowing above
    Cumulus,
    /// A lumpy sheet
    Stratus,
    /// Thin streaks
    Cirrus,
}

/// Bake one procedural cloud to a volume file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hotwork cloud cumulus -o cloud.vdb
  hotwork cloud cirrus -o wisp.nvdb --width 6km --height 8km --seed 7

Its grid `density` is from 0 to 1, and its base is centred over the origin.")]
pub struct Args {
    /// The kind of cloud
    kind: Kind,
    /// The .vdb or .nvdb file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Its size along X and Y
    #[arg(long, value_name = "LENGTH", value_parser = size_m, default_value = "2km")]
    width: f64,
    /// From its base to its top [default: 0.6 of the width for cumulus, else 0.12]
    #[arg(long, value_name = "LENGTH", value_parser = size_m)]
    thickness: Option<f64>,
    /// The height of its base
    #[arg(long, value_name = "LENGTH", value_parser = height_m, default_value = "0m")]
    height: f64,
    /// How much of its box it fills, from 0, when it has dissolved, to 1
    #[arg(long, value_parser = share, default_value = "0.8")]
    cover: f64,
    /// Chooses the pattern
    #[arg(long, default_value = "0")]
    seed: u32,
    /// Its billows change with this, by about their own size in three minutes
    #[arg(long, value_name = "TIME", value_parser = age_s, default_value = "0s")]
    age: f64,
    /// Voxels along its longest side
    #[arg(long, default_value = "192", value_parser = clap::value_parser!(u32).range(8..=i64::from(Cloud::MAX_VOXELS)))]
    voxels: u32,
}

fn within(
    text: &str,
    dimension: Dimension,
    range: std::ops::RangeInclusive<f64>,
    words: &str,
) -> Result<f64, String> {
    let value = parse_quantity(text, dimension).map_err(|error| error.to_string())?;
    range.contains(&value).then_some(value).ok_or_else(|| format!("give {words}"))
}

fn size_m(text: &str) -> Result<f64, String> {
    within(text, Dimension::Length, 0.01..=1e5, "from 10 mm to 100 km")
}

fn height_m(text: &str) -> Result<f64, String> {
    within(text, Dimension::Length, 0.0..=1e5, "from 0 m to 100 km")
}

fn age_s(text: &str) -> Result<f64, String> {
    within(text, Dimension::Time, 0.0..=864e3, "from 0 s to 10 d")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("give a number from 0 to 1")
}

pub fn run(args: Args) -> Result<Reply, Failure> {
    let Args { output, width, height, cover, seed, age, voxels, .. } = args;
    if !matches!(Format::from_extension(&output), Some(Format::OpenVdb | Format::NanoVdb)) {
        let message = format!(
            "{} is not a kind of file that a cloud is written to; end it in .vdb or .nvdb",
            output.display()
        );
        return Err(Failure::new(message));
    }
    let (kind, usual) = match args.kind {
        Kind::Cumulus => (CloudKind::Cumulus, 0.6),
        Kind::Stratus => (CloudKind::Stratus, 0.12),
        Kind::Cirrus => (CloudKind::Cirrus, 0.12),
    };
    let thickness_m = args.thickness.unwrap_or(usual * width);
    let cloud = Cloud {
        kind,
        width_m: width,
        thickness_m,
        height_m: height,
        cover,
        seed,
        age_s: age,
        voxels,
    };
    let grid = cloud
        .bake()
        .map_err(|error| Failure::new(format!("{}; give fewer `--voxels`", error.message)))?;
    let (active, voxel_m) = (grid.active_voxel_count(), grid.transform().voxel_size()[0]);
    Volume::new([grid]).save(&output)?;
    Ok(Reply::new(
        json!({ "files": [output.to_string_lossy()], "active_voxels": active, "voxel_size_m": voxel_m }),
        format!("Wrote {}: {active} voxels of {voxel_m:.3} m.", output.display()),
    ))
}
