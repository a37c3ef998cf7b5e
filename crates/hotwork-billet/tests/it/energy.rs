//! No heat is made or lost.

use hotwork_billet::{Curve, Medium, State};
use hotwork_steel::Phases;

use crate::{all, assert_near, bar_mm, body, celsius, round_mm};

/// The heat that a kilogram gives up from austenite at `from_c` to `phases` at 20 °C, by Hess's
/// law: each product cools as austenite to where its latent heat is stated, and on as itself.
fn released_j_kg(from_c: f64, phases: Phases) -> f64 {
    let integral = |cp: &dyn Fn(f64) -> f64, low: f64, high: f64| {
        (0..1000).map(|i| cp(low + (high - low) * (f64::from(i) + 0.5) / 1e3)).sum::<f64>()
            * (high - low)
            / 1e3
    };
    let austenite = |t: f64| 530.0 + 0.11 * t;
    let ferrite = |t: f64| {
        let t = t.min(600.0);
        425.0 + 0.773 * t - 1.69e-3 * t * t + 2.22e-6 * t * t * t
    };
    let by_way_of = |at_c, latent_j_m3: f64| {
        integral(&austenite, at_c, from_c) + latent_j_m3 / 7850.0 + integral(&ferrite, 20.0, at_c)
    };
    (phases.ferrite_pearlite + phases.bainite) * by_way_of(727.0, 590e6)
        + phases.martensite * by_way_of(300.0, 640e6)
        + phases.retained_austenite * integral(&austenite, 20.0, from_c)
}

#[test]
fn heat_through_the_surface_of_a_quench_equals_the_fall_in_enthalpy() {
    // The test integrates its own boiling curve over the patches, and never asks the solver.
    let coefficient = |celsius: f64| 9000.0 - 20.0 * (celsius - 400.0).abs().min(400.0);
    let curve =
        Curve::new([0.0, 400.0, 800.0].map(|t| (celsius(t), coefficient(t))).to_vec()).unwrap();
    let bath = all(Medium::Curve(curve), 20.0);
    for shape in [round_mm(40.0, 80.0), bar_mm(40.0, 25.0, 15.0)] {
        let body = body(shape, "1045");
        let mut state = State::new(&body, celsius(850.0));
        let power_w = |state: &State| -> f64 {
            let patches =
                body.patches().iter().zip(state.patch_temperatures().map(|t| t.to_celsius()));
            patches.map(|(patch, t)| patch.area_m2 * coefficient(t) * (t - 20.0)).sum()
        };
        let (mut seconds, mut through_surface_j) = (0.0, 0.0);
        while seconds < 1000.0 {
            let (before_w, step_s) =
                (power_w(&state), state.suggested_step_s().min(0.01 + 0.1 * seconds));
            state.advance(&body, &bath, step_s).unwrap();
            state.catch_up(&body).unwrap();
            through_surface_j += 0.5 * (before_w + power_w(&state)) * step_s;
            seconds += step_s;
        }
        let phases = state.phases(&body);
        assert!(
            phases.martensite > 0.1 && phases.ferrite_pearlite + phases.bainite > 0.02,
            "{phases:?}"
        );
        assert_near!(state.temperatures(&body).most.to_celsius(), 20.0, 0.05);
        let released_j = body.mass_kg() * released_j_kg(850.0, phases);
        println!("surface over enthalpy: {:.4}", through_surface_j / released_j);
        assert_near!(through_surface_j / released_j, 1.0, 0.005);
        // The solver's own count is exact but for rounding and the 0.05 K above.
        assert_near!(state.heat_lost_j() / released_j, 1.0, 1e-4);
    }
}

#[test]
fn the_books_balance_through_heating_quenching_and_tempering() {
    let body = body(round_mm(20.0, 40.0), "52100");
    let mut state = State::new(&body, celsius(20.0));
    let first_j = state.enthalpy_j(&body);
    for (medium, degrees, seconds) in [
        (Medium::Furnace, 850.0, 1500.0),
        (Medium::Oil, 50.0, 200.0),
        (Medium::Furnace, 280.0, 7200.0),
    ] {
        state.advance(&body, &all(medium, degrees), seconds).unwrap();
        // A millionth of what the steel holds when hot: single precision in the linear solve.
        assert_near!(first_j - state.enthalpy_j(&body), state.heat_lost_j(), 0.6 * body.mass_kg());
    }
}

#[test]
fn an_insulated_body_evens_out_and_keeps_its_heat() {
    let body = body(bar_mm(60.0, 30.0, 30.0), "4340");
    let mut state = State::new(&body, celsius(1100.0));
    state.advance(&body, &all(Medium::Water, 20.0), 6.0).unwrap();
    let (held_j, before) = (state.enthalpy_j(&body), state.temperatures(&body));
    assert!(before.most.0 - before.least.0 > 100.0);
    state.advance(&body, &all(Medium::Coefficient(0.0), 20.0), 1000.0).unwrap();
    let after = state.temperatures(&body);
    assert_near!(after.most.0, after.least.0, 0.05);
    assert_near!(state.enthalpy_j(&body) / held_j, 1.0, 1e-6);
}

#[test]
fn pearlite_reheats_a_rod_that_cools_in_air() {
    // Smiths know this as recalescence: the steel brightens again as it transforms.
    let body = body(round_mm(10.0, 100.0), "1084");
    let mut state = State::new(&body, celsius(815.0));
    let (mut coldest_k, mut rise_k) = (f64::INFINITY, 0.0_f64);
    for _ in 0..150 {
        state.advance(&body, &all(Medium::Air, 20.0), 1.0).unwrap();
        let core_k = state.temperatures(&body).core.0;
        coldest_k = coldest_k.min(core_k);
        rise_k = rise_k.max(core_k - coldest_k);
    }
    assert!((3.0..60.0).contains(&rise_k), "{rise_k}");
}
