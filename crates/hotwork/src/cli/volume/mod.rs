//! `hotwork info` and `hotwork convert` for volumes.

mod convert;
mod edits;
mod info;
mod input;
mod notes;
mod output;
mod rounding;
mod strokes;

pub use convert::{ConvertArgs, convert};
pub use info::info;
pub use input::{FormatArgs, InputArgs};

use hotwork_core::{Dimension, parse_quantity};

/// A length with its unit, in metres, which is taken to be the unit of a grid's world.
fn length_m(text: &str) -> Result<f64, String> {
    match parse_quantity(text, Dimension::Length) {
        Ok(length_m) if length_m > 0.0 => Ok(length_m),
        Ok(_) => Err("the length must be above zero".into()),
        Err(error) => Err(error.to_string()),
    }
}

fn finite(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| "give a finite number".into())
}

fn not_negative(text: &str) -> Result<f64, String> {
    finite(text)
        .ok()
        .filter(|number| *number >= 0.0)
        .ok_or_else(|| "give a number that is zero or more".into())
}

/// A parser of one word from a table, which `--help` lists.
fn one_of<T: Copy + Send + Sync + 'static>(
    table: &'static [(&'static str, T)],
) -> impl clap::builder::TypedValueParser<Value = T> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(table.iter().map(|(word, _)| *word)).try_map(|given| {
        table
            .iter()
            .find(|(word, _)| *word == given)
            .map(|(_, value)| *value)
            .ok_or("not one of the choices")
    })
}
