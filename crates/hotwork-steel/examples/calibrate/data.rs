//! The published measurements, and the scores of the models against them.
//!
//! The tables are other people's, so they are read from the folder that `HOTWORK_TEST_DATA` names.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hotwork_core::Kelvin;
use hotwork_steel::cooling::{self, SPECIMEN_SOAK_S};
use hotwork_steel::jominy::EndQuench;
use hotwork_steel::{Coefficients, Composition, Grade, Steel, nominal_hrc};

/// One row of a table, by column name.
pub struct Row(BTreeMap<String, String>);

impl Row {
    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    /// The cell's number, or the middle of its `low:high`.
    pub fn number(&self, column: &str) -> Option<f64> {
        let ends: Vec<f64> = self.text(column).split(':').filter_map(|x| x.parse().ok()).collect();
        (!ends.is_empty()).then(|| ends.iter().sum::<f64>() / ends.len() as f64)
    }
}

pub fn table(name: &str) -> Vec<Row> {
    let folder = std::env::var_os("HOTWORK_TEST_DATA").expect("HOTWORK_TEST_DATA is not set");
    let path = PathBuf::from(folder).join("steel").join(name);
    let mut reader = csv::Reader::from_path(&path).unwrap_or_else(|e| panic!("{path:?}: {e}"));
    reader.deserialize().map(|row| Row(row.expect("a row of text"))).collect()
}

/// A steel of the tables, and the grade under which it is left out of a fit.
#[derive(Clone)]
pub struct Heat {
    pub family: String,
    pub grade: Grade,
}

fn heats() -> BTreeMap<String, Heat> {
    let heat = |row: Row| {
        let amounts =
            Composition::default().elements().map(|(symbol, _)| row.number(symbol).unwrap_or(0.0));
        let mut grade = Grade::of(Composition::from_amounts(amounts));
        grade.name = row.text("steel_id").to_owned();
        grade.grain_number = row.number("astm_grain").unwrap_or(7.0);
        let family = if row.text("near").is_empty() { row.text("grade") } else { row.text("near") };
        (grade.name.clone(), Heat { family: family.trim_end_matches('H').to_owned(), grade })
    };
    table("compositions.csv").into_iter().map(heat).collect()
}

/// One end-quench reading.
#[derive(Clone)]
pub struct Reading {
    pub distance_m: f64,
    /// The measured value, or the middle of a band that has both limits. It may be under 20.
    pub hrc: Option<f64>,
    /// The limits of a band.
    pub limits: [Option<f64>; 2],
}

#[derive(Clone)]
pub struct Curve {
    pub heat: Heat,
    pub sae_band: bool,
    pub readings: Vec<Reading>,
}

impl Curve {
    /// The model's HRC at each reading.
    pub fn predict(&self, coefficients: Coefficients) -> Vec<f64> {
        let grade = &self.heat.grade;
        let bar =
            EndQuench::run(&Steel::with_coefficients(grade.clone(), coefficients), grade.hardening);
        self.readings.iter().map(|reading| nominal_hrc(bar.hv_at(reading.distance_m))).collect()
    }
}

/// A continuously cooled specimen.
#[derive(Clone)]
pub struct Specimen {
    pub heat: Heat,
    from: Kelvin,
    t500_s: f64,
    /// Martensite with its retained austenite, bainite, and HRC continued below 20.
    pub measured: [f64; 3],
}

impl Specimen {
    pub fn predict(&self, coefficients: Coefficients) -> [f64; 3] {
        let steel = Steel::with_coefficients(self.heat.grade.clone(), coefficients);
        let point = cooling::cooled(&steel, self.from, SPECIMEN_SOAK_S, self.t500_s);
        let phases = point.phases();
        [
            phases.martensite + phases.retained_austenite,
            phases.bainite,
            nominal_hrc(point.hv(&steel)),
        ]
    }
}

#[derive(Clone)]
pub struct Measurements {
    pub curves: Vec<Curve>,
    pub specimens: Vec<Specimen>,
}

/// Mean absolute errors.
#[derive(Debug)]
pub struct Scores {
    /// Over the points of 20 HRC and more of each curve, then over the curves.
    pub jominy_hrc: f64,
    /// The share of points within the limits of the SAE bands.
    pub inside_sae_bands: f64,
    pub martensite: f64,
    pub bainite: f64,
}

impl Measurements {
    pub fn load() -> Self {
        let heats = heats();
        let mut curves: BTreeMap<String, Curve> = BTreeMap::new();
        for row in table("jominy.csv") {
            let id = row.text("steel_id");
            let limits = [row.number("hrc_min"), row.number("hrc_max")];
            let middle = limits[0].zip(limits[1]).map(|(low, high)| 0.5 * (low + high));
            let hrc = row.number("hrc").or(middle).or(row.number("hv").map(nominal_hrc));
            let new = || Curve {
                heat: heats[id].clone(),
                sae_band: row.text("source") == "sae-h",
                readings: Vec::new(),
            };
            let distance_m = 1e-3 * row.number("distance_mm").expect("a distance");
            curves.entry(id.to_owned()).or_insert_with(new).readings.push(Reading {
                distance_m,
                hrc,
                limits,
            });
        }
        let specimen = |row: Row| {
            let number = |column| row.number(column).expect("a full row");
            Specimen {
                heat: heats[row.text("steel_id")].clone(),
                from: Kelvin::from_celsius(number("austenitise_c")),
                t500_s: number("t500_s"),
                measured: [number("martensite"), number("bainite"), nominal_hrc(number("hv"))],
            }
        };
        Self {
            curves: curves.into_values().collect(),
            specimens: table("phases.csv").into_iter().map(specimen).collect(),
        }
    }

    /// Scores each heat with the coefficients that `choose` gives for it.
    pub fn score(&self, choose: impl Fn(&Heat) -> Coefficients) -> Scores {
        let (mut errors, mut inside) = (Vec::new(), Vec::new());
        for curve in &self.curves {
            let predicted = curve.predict(choose(&curve.heat));
            let pairs = || curve.readings.iter().zip(&predicted);
            errors.push(mean(pairs().filter_map(|(reading, hrc)| {
                Some((reading.hrc.filter(|&x| x >= 20.0)? - hrc).abs())
            })));
            inside.extend(pairs().filter(|_| curve.sae_band).map(
                |(Reading { limits: [low, high], .. }, &hrc)| {
                    f64::from(
                        low.is_none_or(|low| hrc >= low) && high.is_none_or(|high| hrc <= high),
                    )
                },
            ));
        }
        let phases: Vec<_> =
            self.specimens.iter().map(|s| (s.predict(choose(&s.heat)), s.measured)).collect();
        let phase_error =
            |i: usize| mean(phases.iter().map(|(found, measured)| (found[i] - measured[i]).abs()));
        Scores {
            jominy_hrc: mean(errors),
            inside_sae_bands: mean(inside),
            martensite: phase_error(0),
            bainite: phase_error(1),
        }
    }
}

/// Measured and predicted HRC of each tempered specimen whose time is known.
pub fn tempering() -> Vec<[f64; 2]> {
    let heats = heats();
    let pair = |row: Row| {
        let steel = Steel::new(heats[row.text("steel_id")].grade.clone());
        let seconds = row.number("time_s").filter(|&seconds| seconds > 0.0)?;
        let quenched = cooling::quenched(&steel, steel.grade().hardening);
        let point =
            cooling::held(&steel, quenched, Kelvin::from_celsius(row.number("temper_c")?), seconds);
        Some([row.number("hrc")?, nominal_hrc(point.hv(&steel))])
    };
    table("tempering.csv").into_iter().filter_map(pair).collect()
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}
