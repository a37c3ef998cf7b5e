//! One point of steel along paths of temperature.

use hotwork_core::Kelvin;
use hotwork_steel::cooling::{cool, cooled, held, quenched, soaked, temper_for};
use hotwork_steel::jominy::{self, EndQuench};
use hotwork_steel::strength::GrainEffect;
use hotwork_steel::{Catalogue, Coefficients, Grade, Point, Product, Steel, diagram};
use hotwork_steel::{hrc_from_hv, hv_from_hrc, nominal_hrc};

use crate::{assert_near, celsius, steel};

fn hrc(steel: &Steel, point: Point) -> f64 {
    nominal_hrc(point.hv(steel))
}

/// Heats a cold point in a minute, holds it, and cools it with that time constant.
fn cycle(steel: &Steel, mut point: Point, degrees: f64, hold_s: f64, cooling_s: f64) -> Point {
    point.advance(steel, Kelvin::ROOM, celsius(degrees), 60.0);
    point.advance(steel, celsius(degrees), celsius(degrees), hold_s);
    cool(steel, point, celsius(degrees), cooling_s, |_, _, _| {})
}

#[test]
fn rockwell_follows_astm_e140_and_ends_at_20() {
    assert_eq!(hrc_from_hv(697.0), Some(60.0));
    assert_eq!(hrc_from_hv(237.0), None);
    assert_near!(hv_from_hrc(42.5), 419.0, 1e-9);
}

#[test]
fn isothermal_pearlite_takes_the_time_of_the_published_formula() {
    let grade = Catalogue::built_in().find("C=0.8,Mn=0.7,G=6").unwrap();
    let steel = Steel::with_coefficients(grade, Coefficients::PUBLISHED);
    let start = soaked(&steel, celsius(740.0), 0.0);
    // Li et al., with S(0.5) = 1.026 and carbon counted up to 0.65 %.
    let (ae1_c, carbon) = (723.0 - 10.7 * 0.7, 0.65_f64);
    let speed = 2_f64.powf(0.32 * 6.0)
        * (ae1_c - 620.0_f64).powi(3)
        * (-27_500.0 / (1.987 * 893.15_f64)).exp();
    let half_s = (-4.25 + 4.12 * carbon + 4.36 * 0.7).exp() * 1.026 / speed;
    for steps in [1, 1000] {
        let mut point = start;
        for _ in 0..steps {
            point.advance(&steel, celsius(620.0), celsius(620.0), half_s / f64::from(steps));
        }
        assert_near!(point.phases().ferrite_pearlite, 0.5, 0.002);
    }
    assert_near!(
        steel.isothermal_time_s(Product::Pearlite, 0.5, celsius(620.0)).unwrap() / half_s,
        1.0,
        0.002
    );
}

#[test]
fn hot_stock_starts_in_equilibrium_by_the_lever_rule() {
    let steel = steel("1045");
    let austenite = |degrees| Point::new(&steel, celsius(degrees)).austenite();
    assert_near!(austenite(700.0), 0.0, 1e-12);
    assert_eq!(austenite(800.0), 1.0);
    // Ae3 is 761 °C, and austenite beside ferrite holds 0.612 % C at 740 °C.
    assert_near!(austenite(740.0), (0.46 - 0.02) / (0.612 - 0.02), 0.002);
}

#[test]
fn martensite_needs_cold_not_speed_and_rewarming_does_not_undo_it() {
    let steel = steel("4340");
    let mut point = soaked(&steel, celsius(850.0), 0.0);
    let (above, below) = (Kelvin(steel.ms().0 + 5.0), Kelvin(steel.ms().0 - 50.0));
    point.advance(&steel, celsius(850.0), above, 0.01);
    assert_eq!(point.phases().martensite, 0.0);
    point.advance(&steel, above, below, 0.01);
    // van Bohemen's rate for this steel is 0.0176 per kelvin.
    let formed = point.phases().martensite;
    assert_near!(formed, 1.0 - (-0.0176 * 50.0_f64).exp(), 0.003);
    point.advance(&steel, below, above, 1.0);
    point.advance(&steel, above, below, 1.0);
    assert_near!(point.phases().martensite, formed, 1e-3);
}

#[test]
fn hardness_peaks_near_one_per_cent_of_dissolved_carbon() {
    let as_quenched = |carbon: f64| {
        let steel = steel(&format!("C={carbon},Mn=0.5,Si=0.2"));
        hrc(&steel, quenched(&steel, celsius(1000.0)))
    };
    // Handbook values for full martensite; then retained austenite takes its toll.
    for (carbon, wanted) in [(0.2, 45.0), (0.4, 57.0), (0.6, 63.0), (0.9, 66.0)] {
        assert_near!(as_quenched(carbon), wanted, 1.0);
    }
    assert!(as_quenched(1.5) < as_quenched(0.9) - 5.0);
}

#[test]
fn carbide_takes_minutes_to_dissolve_and_then_retains_austenite() {
    let steel = steel("52100");
    let after =
        |degrees, hold_s| cycle(&steel, Point::new(&steel, Kelvin::ROOM), degrees, hold_s, 1.0);
    assert!(hrc(&steel, after(843.0, 10.0)) < hrc(&steel, after(843.0, 1800.0)) - 2.0);
    // Measured: 8, 15 and 18 %. X-ray readings of it scatter by a few per cent.
    for (degrees, retained) in [(816.0, 0.08), (843.0, 0.15), (871.0, 0.18)] {
        assert_near!(after(degrees, 1800.0).austenite(), retained, 0.05);
    }
}

#[test]
fn cold_treatment_turns_retained_austenite_to_martensite() {
    let steel = steel("O1");
    let quenched = quenched(&steel, celsius(830.0));
    let frozen = held(&steel, quenched, celsius(-196.0), 3600.0);
    assert!(quenched.austenite() > 0.1 && frozen.austenite() < 0.02);
    assert!(hrc(&steel, frozen) > hrc(&steel, quenched) + 1.0);
}

#[test]
fn tempers_add_up_and_a_cooler_one_changes_nothing() {
    let steel = steel("1084");
    let quenched = quenched(&steel, celsius(815.0));
    let temper = |point, degrees, hours: f64| held(&steel, point, celsius(degrees), 3600.0 * hours);
    let twice = temper(temper(quenched, 400.0, 1.0), 400.0, 1.0);
    assert_near!(hrc(&steel, twice), hrc(&steel, temper(quenched, 400.0, 2.0)), 1e-6);
    assert_near!(hrc(&steel, temper(twice, 200.0, 2.0)), hrc(&steel, twice), 1e-3);
    assert!(temper(quenched, 150.0, 2.0).austenite() > 0.05 && twice.austenite() < 1e-9);
    assert_eq!(hrc(&steel, temper(quenched, 20.0, 48.0)), hrc(&steel, quenched));
}

#[test]
fn a_hotter_temper_never_hardens_and_the_wanted_one_is_found() {
    for grade in Catalogue::built_in().grades() {
        let steel = Steel::new(grade.clone());
        let quenched = quenched(&steel, grade.hardening);
        let curve: Vec<_> = (2..68)
            .map(|i| hrc(&steel, held(&steel, quenched, celsius(10.0 * f64::from(i)), 7200.0)))
            .collect();
        assert!(curve.is_sorted_by(|a, b| a + 1e-9 >= *b), "{}: {curve:.1?}", grade.name);
        let at = temper_for(&steel, quenched, hv_from_hrc(38.0), 7200.0).unwrap();
        assert_near!(hrc(&steel, held(&steel, quenched, at, 7200.0)), 38.0, 0.01);
        assert_eq!(temper_for(&steel, quenched, 1000.0, 7200.0), None);
        assert_eq!(temper_for(&steel, quenched, 60.0, 7200.0), None);
    }
}

#[test]
fn annealing_softens_hardened_steel_more_than_normalising() {
    let steel = steel("1084");
    let hard = held(&steel, quenched(&steel, celsius(815.0)), celsius(400.0), 3600.0);
    let [annealed, normalised, again] =
        [50_000.0, 200.0, 0.5].map(|tau| cycle(&steel, hard, 815.0, 900.0, tau));
    assert!(
        annealed.phases().ferrite_pearlite > 0.999 && normalised.phases().ferrite_pearlite > 0.999
    );
    assert!(annealed.hv(&steel) + 50.0 < normalised.hv(&steel));
    // The old temper is forgotten.
    assert!(hrc(&steel, again) > 64.0);
}

#[test]
fn overheating_coarsens_the_grain_and_three_normalising_cycles_repair_it() {
    let steel = steel("1095");
    let mut point = cycle(&steel, Point::new(&steel, Kelvin::ROOM), 1200.0, 600.0, 100.0);
    assert!(point.grain_number() < 3.0, "{}", point.grain_number());
    // ASTM 7 is 32 µm and ASTM 3 is 127 µm, which are 2.8 apart in 1/√mm.
    let effect = GrainEffect::between(7.0, 3.0);
    assert_near!(effect.yield_change_pa, -2.8 * 17.4e6, 0.2e6);
    assert_near!(effect.brittle_shift_k, 2.8 * 11.5, 0.2);
    for degrees in [870.0, 815.0, 780.0] {
        let before = point.grain_number();
        point = cycle(&steel, point, degrees, 300.0, 100.0);
        assert!(point.grain_number() > before);
    }
    assert_near!(point.grain_number(), 7.0, 0.5);
}

#[test]
fn grain_grows_as_the_data_sheet_of_100cr6_says() {
    // Within one ASTM number, which is how closely a grain is rated.
    let steel = steel("C=1.0,Mn=0.35,Si=0.25,Cr=1.45");
    for (degrees, number) in [(850.0, 7.5), (950.0, 6.0), (1050.0, 4.0)] {
        assert_near!(soaked(&steel, celsius(degrees), 1800.0).grain_number(), number, 1.0);
    }
}

#[test]
fn decarburisation_deepens_with_the_root_of_time() {
    // Tibbetts gives 2.3e-10 m²/s at 1200 °C and 0.6 % C, the mean across this steel's skin.
    let steel = steel("C=1.2");
    let depth_m = |seconds| soaked(&steel, celsius(1200.0), seconds).decarburised_depth_m();
    assert_near!(depth_m(900.0) / (2.326 * (2.3e-10_f64 * 900.0).sqrt()), 1.0, 0.02);
    assert_near!(depth_m(3600.0) / depth_m(900.0), 2.0, 1e-9);
}

#[test]
fn phases_stay_fractions_for_any_steel_on_any_path() {
    let extremes = [
        "C=0.03",
        "C=2",
        "C=0.03,Si=2.5,Mo=1.2,V=0.6,W=2.5",
        "C=2,Mn=2.5,Ni=5,Cr=3.5,Mo=1.2,Cu=1.5,G=1",
        "C=0.4,Si=2.5,Cr=3.5,G=14",
    ];
    let mut seed = 1_u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 11) as f64 / (1_u64 << 53) as f64
    };
    for text in extremes.into_iter().chain(["1045", "52100", "4340"]) {
        let steel = steel(text);
        let (mut point, mut now) = (Point::new(&steel, Kelvin::ROOM), Kelvin::ROOM);
        for _ in 0..500 {
            let next = celsius(-200.0 + 1500.0 * random());
            point.advance(&steel, now, next, 10_f64.powf(9.0 * random() - 3.0));
            now = next;
            let shares = point.phases().to_array();
            assert!(
                shares.iter().all(|share| (0.0..=1.0 + 1e-12).contains(share)),
                "{text}: {point:?}"
            );
            assert_near!(shares.iter().sum(), 1.0, 1e-9);
            assert!((40.0..1100.0).contains(&point.hv(&steel)), "{text}: {point:?}");
        }
    }
}

#[test]
fn continuous_cooling_starts_later_than_isothermal_and_slower_is_softer() {
    let steel = steel("5160");
    let nose_s = |lines: &[diagram::Line]| {
        let pearlite = lines.iter().find(|line| line.product == Product::Pearlite).unwrap();
        pearlite.points.iter().map(|point| point.0).fold(f64::INFINITY, f64::min)
    };
    let cooling = diagram::continuous_cooling(&steel);
    assert!(nose_s(&cooling.starts) > nose_s(&diagram::isothermal(&steel).starts));
    let hvs: Vec<_> = cooling.outcomes.iter().map(|outcome| outcome.1.hv(&steel)).collect();
    assert!(hvs.is_sorted_by(|a, b| a + 1e-6 >= *b), "{hvs:.2?}");
    assert!(cooled(&steel, celsius(850.0), 600.0, 1.0).phases().martensite > 0.9);
}

#[test]
fn a_grade_adjusted_to_a_heat_reproduces_that_heat() {
    let grade = Catalogue::built_in().find("4140").unwrap();
    let heat = Grade { hardenability: 0.55, martensite_offset_hv: -25.0, ..grade.clone() };
    let bar = EndQuench::run(&Steel::new(heat), grade.hardening);
    let readings =
        [0.002, 0.005, 0.01, 0.015, 0.02, 0.03, 0.05].map(|at| (at, nominal_hrc(bar.hv_at(at))));
    assert!(jominy::mean_error_hrc(&grade, grade.hardening, &readings) > 2.0);
    let adjusted = jominy::adjust(&grade, grade.hardening, &readings);
    // The pull towards the unadjusted grade holds it back a little.
    assert_near!(adjusted.hardenability, 0.55, 0.02);
    assert_near!(adjusted.martensite_offset_hv, -25.0, 3.0);
}
