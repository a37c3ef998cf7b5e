//! Fits the kinetics to the measurements in `HOTWORK_TEST_DATA`, and scores them.
//!
//! `cargo run --release -p hotwork-steel --example calibrate` prints the coefficients to put in
//! `Coefficients::FITTED`. With `-- --leave-out` it also fits once without each grade, which takes
//! a few minutes, and prints the error to put in `UNCERTAINTY_HRC`.

mod data;
mod fit;

use std::collections::{BTreeMap, BTreeSet};

use data::{Measurements, Scores, mean};
use hotwork_steel::Coefficients;

/// Prints the scores for which there were measurements.
fn print(label: &str, scores: &Scores) {
    let terms = [
        ("end quench", scores.jominy_hrc, 2, " HRC"),
        ("inside the SAE bands", 100.0 * scores.inside_sae_bands, 0, " %"),
        ("martensite", scores.martensite, 3, ""),
        ("bainite", scores.bainite, 3, ""),
    ];
    let measured = terms.into_iter().filter(|term| term.1.is_finite());
    let terms: Vec<_> = measured
        .map(|(name, value, decimals, unit)| format!("{name} {value:.decimals$}{unit}"))
        .collect();
    println!("{label:<14}{}", terms.join(", "));
}

/// The measurements of the grades that `keep` accepts.
fn subset(data: &Measurements, keep: impl Fn(&str) -> bool) -> Measurements {
    let mut kept = data.clone();
    kept.curves.retain(|curve| keep(&curve.heat.family));
    kept.specimens.retain(|specimen| keep(&specimen.heat.family));
    kept
}

fn main() {
    let data = Measurements::load();
    let tempered = data::tempering();
    let tempering_hrc = mean(tempered.iter().map(|[measured, found]| (measured - found).abs()));
    println!("tempering     {tempering_hrc:.2} HRC over {} readings", tempered.len());
    print("published", &data.score(|_| Coefficients::PUBLISHED));
    print("in use", &data.score(|_| Coefficients::FITTED));
    // The cost has several shallow valleys, so go on from the set in use as well.
    let starts =
        [Coefficients::PUBLISHED, Coefficients::FITTED].map(|start| fit::fit(&data, start));
    let fitted = starts[usize::from(fit::cost(&data, starts[1]) < fit::cost(&data, starts[0]))];
    print("fitted", &data.score(|_| fitted));
    println!("{fitted:.3?}");
    for curve in &data.curves {
        let errors = curve.readings.iter().zip(curve.predict(fitted));
        let errors: String = errors
            .filter_map(|(reading, hrc)| Some(format!("{:+4.0}", hrc - reading.hrc?)))
            .collect();
        println!("{:<18}{errors}", curve.heat.grade.name);
    }

    if std::env::args().any(|argument| argument == "--leave-out") {
        let heats =
            (data.curves.iter().map(|c| &c.heat)).chain(data.specimens.iter().map(|s| &s.heat));
        let families: BTreeSet<&str> = heats.map(|heat| heat.family.as_str()).collect();
        let mut without = BTreeMap::new();
        for family in families {
            // Each fit starts from the published set, so it inherits nothing from the grade left out.
            let blind = fit::fit(&subset(&data, |other| other != family), Coefficients::PUBLISHED);
            print(family, &subset(&data, |other| other == family).score(|_| blind));
            without.insert(family, blind);
        }
        print("left out", &data.score(|heat| without[heat.family.as_str()]));
    }
}
