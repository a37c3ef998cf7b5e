//! The flags that say how to open anything that can be drawn, for `render`, `view` and `serve`.

use std::path::Path;

use hotwork::desk::Opening;

use super::Failure;
use super::info::length_unit;
use super::volume::FormatArgs;

/// The command that takes them calls its input `file`.
#[derive(clap::Args)]
#[command(mut_group("FormatArgs", |group| group.requires("file")))]
pub struct OpeningArgs {
    /// Override a key of a scene; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "file")]
    set: Vec<String>,
    /// The grid of a bare volume [default: density, or else the first]
    #[arg(long, value_name = "NAME", requires = "file")]
    grid: Option<String>,
    /// The unit of a bare STL or OBJ file, such as mm [default: m]
    #[arg(long, value_parser = length_unit, requires = "file")]
    unit: Option<f64>,
    #[command(flatten)]
    volume: FormatArgs,
}

impl OpeningArgs {
    pub fn of(&self, file: &Path) -> Result<Opening, Failure> {
        Ok(Opening {
            overrides: self.set.clone(),
            grid: self.grid.clone(),
            unit_m: self.unit,
            volume: self.volume.options_for(file)?,
            live: false,
        })
    }
}
