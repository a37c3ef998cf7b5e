//! One set of coefficients against all the published measurements. The limits are the accuracy
//! that the project promises; two heats of one grade can differ by more.

use hotwork_steel::Coefficients;

use crate::data::{self, Measurements, mean};

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn end_quench_curves_and_phases_match_the_measurements() {
    let data = Measurements::load();
    assert_eq!((data.curves.len(), data.specimens.len()), (20, 52));
    assert!(data.curves.iter().filter(|curve| curve.heat.family == "4140").count() > 1);
    let scores = data.score(|_| Coefficients::FITTED);
    assert!(scores.jominy_hrc <= 3.0 && scores.inside_sae_bands >= 0.9, "{scores:?}");
    assert!(scores.martensite <= 0.085 && scores.bainite <= 0.08, "{scores:?}");
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn tempered_hardness_is_within_two_hrc() {
    let pairs = data::tempering();
    let error_hrc = mean(pairs.iter().map(|[measured, found]| (measured - found).abs()));
    assert!(pairs.len() > 500 && error_hrc <= 2.0, "{error_hrc}");
}
