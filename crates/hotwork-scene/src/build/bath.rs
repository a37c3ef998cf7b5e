//! A quenchant as a tank or a step sets it up.

use hotwork_billet::{Curve, Medium, Surroundings};
use hotwork_core::{Column, Dimension, FileError, Kelvin, read_columns};

use super::Builder;
use crate::format::Field;
use crate::media::{Liquid, Quenchant};

/// The keys that a tank and a quench share.
pub(super) struct BathKeys<'k> {
    pub quenchant: &'k Field<&'static Quenchant>,
    pub temperature: &'k Field<Kelvin>,
    pub agitation: &'k Field<f64>,
    pub curve: &'k Field<String>,
}

impl Builder<'_, '_> {
    /// What is left out is as usual for the quenchant, and air is the shop's.
    pub(super) fn bath(&mut self, keys: &BathKeys) -> Option<Surroundings> {
        let BathKeys { temperature, agitation, .. } = keys;
        let curve = self.curve(keys.curve);
        let Quenchant { word, liquid } = keys.quenchant.value?;
        let mut bath = Surroundings::named(word).expect("every quenchant is a named medium");
        let usual = if bath.medium == Medium::Air { self.ambient } else { bath.temperature };
        bath.temperature = temperature.or(usual);
        bath.agitation = agitation.or(bath.agitation);
        bath.medium = curve.map_or(bath.medium, Medium::Curve);

        if agitation.get().is_some() && !bath.can_be_agitated() {
            let what = if keys.curve.given { "a measured `curve`" } else { word };
            self.checker.error(
                &agitation.at,
                format!("{} has no effect on {what}", agitation.at),
                "take it out",
            );
        }
        // The slack admits an end of the range that was written in Fahrenheit.
        if let Some(Liquid { range_c: [least_c, most_c], .. }) = liquid
            && !(least_c - 1e-6..=most_c + 1e-6).contains(&bath.temperature.to_celsius())
        {
            let message = format!(
                "{} is {}, but a bath of {word} must be from {least_c} to {most_c} °C",
                temperature.at, bath.temperature
            );
            let mend = format!(
                "it is the temperature of the {word}, not of the steel; leave it out for {usual}"
            );
            self.checker.error(&temperature.at, message, mend);
        }
        Some(bath)
    }

    fn curve(&mut self, field: &Field<String>) -> Option<Curve> {
        let path = self.path(field)?;
        self.checker.file(&field.at, FileError::check(&path))?;
        let columns = [Dimension::Temperature, Dimension::HeatTransfer].map(Column::Quantity);
        let rows = read_columns(&path, columns)
            .map_err(|error| self.checker.inside_file(&field.at, error))
            .ok()?;
        let points = rows.into_iter().map(|[kelvin, coefficient]| (Kelvin(kelvin), coefficient));
        Curve::new(points.collect()).map_or_else(
            |error| self.checker.file_error(&field.at, &error.message, error.mend),
            Some,
        )
    }
}
