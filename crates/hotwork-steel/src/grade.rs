//! A steel as a user names it, and how far the measurements behind the models cover it.

use hotwork_core::{Kelvin, Mistake};

use crate::{Composition, composition, critical};

/// The ASTM grain number of a steel that states none.
pub(crate) const USUAL_GRAIN_NUMBER: f64 = 7.0;

/// The most of each element in the end-quench and cooling measurements that the kinetics were
/// fitted to. Carbon has a note of its own.
const MEASURED_UP_TO: [(&str, f64); 8] = [
    ("Mn", 1.5),
    ("Si", 2.0),
    ("Cr", 1.7),
    ("Ni", 1.75),
    ("Mo", 0.45),
    ("V", 0.05),
    ("W", 0.05),
    ("Cu", 0.3),
];

/// A named steel, or a composition.
#[derive(Clone, Debug, PartialEq)]
pub struct Grade {
    /// The grade's first name, or the composition as text.
    pub name: String,
    /// Its other names.
    pub aliases: Vec<String>,
    /// What it is made of.
    pub composition: Composition,
    /// The ASTM number of its austenite grain when it has not been overheated.
    pub grain_number: f64,
    /// The temperature from which it is usually quenched.
    pub hardening: Kelvin,
    /// How many times longer than the model says its austenite survives. 1 unless the grade was
    /// adjusted to a user's end-quench readings.
    pub hardenability: f64,
    /// Added to the hardness of its fresh martensite. 0 unless adjusted likewise.
    pub martensite_offset_hv: f64,
    /// Residual elements that the user gave and no model uses.
    pub residues: Vec<&'static str>,
}

impl Grade {
    /// A grade with the usual grain, hardened from 850 °C or from 30 K above Ae3 if that is more.
    pub fn of(composition: Composition) -> Self {
        let above_ae3_c = ((critical::ae3_c(&composition) + 30.0) / 5.0).ceil() * 5.0;
        Self {
            name: composition.to_string(),
            aliases: Vec::new(),
            composition,
            grain_number: USUAL_GRAIN_NUMBER,
            hardening: Kelvin::from_celsius(above_ae3_c.max(850.0)),
            hardenability: 1.0,
            martensite_offset_hv: 0.0,
            residues: Vec::new(),
        }
    }

    /// Reads a composition in weight per cent, such as `C=0.41,Mn=0.63,G=7`.
    pub fn from_composition(text: &str) -> Result<Self, Mistake> {
        let written = composition::parse(text)?;
        let mut grade = Self::of(written.composition);
        grade.residues = written.residues;
        if let Some(number) = written.grain_number {
            grade.grain_number = number;
            grade.name += &format!(",G={number}");
        }
        Ok(grade)
    }

    /// One sentence for each way in which this grade lies outside the measurements.
    pub fn notes(&self) -> Vec<String> {
        let (name, carbon) = (&self.name, self.composition.c);
        let mut notes = Vec::new();
        if !(0.15..=0.65).contains(&carbon) {
            notes.push(format!(
                "How deeply {name} hardens is extrapolated: it has {carbon} % C, and the \
                 measurements cover 0.15 to 0.65 %."
            ));
        }
        if carbon > 1.15 {
            notes.push(format!(
                "The hardness of {name} is extrapolated: no quenched or tempered steel with more \
                 than 1.15 % C was measured."
            ));
        }
        let beyond: Vec<_> = (self.composition.elements()[1..].iter().zip(MEASURED_UP_TO))
            .filter(|((_, amount), (_, most))| amount > most)
            .map(|((symbol, amount), (_, most))| {
                format!("{amount} % {symbol} (measured up to {most} %)")
            })
            .collect();
        if !beyond.is_empty() {
            notes.push(format!(
                "{name} has more alloy than the steels whose depth of hardening was measured: {}.",
                beyond.join(", ")
            ));
        }
        if !self.residues.is_empty() {
            notes.push(format!(
                "The models take no account of {} at residual levels.",
                self.residues.join(", ")
            ));
        }
        notes
    }
}
