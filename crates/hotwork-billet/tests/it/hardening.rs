//! Whole heat treatments, against measurements and what smiths know.

use glam::DVec3;
use hotwork_billet::{Body, Exposure, Medium, State, Surroundings};
use hotwork_steel::jominy::{self, EndQuench};
use hotwork_steel::nominal_hrc;

use crate::{all, assert_near, bar_mm, body, celsius, quenched, round_mm};

fn hrc_at(state: &State, body: &Body, point_m: DVec3) -> f64 {
    nominal_hrc(state.sample(body, point_m).unwrap().hv)
}

fn core_hrc(body: &Body, from_c: f64, bath: &str) -> f64 {
    hrc_at(&quenched(body, from_c, bath), body, body.core_m())
}

#[test]
fn a_bar_dipped_half_way_hardens_at_that_end_only() {
    let body = body(round_mm(12.0, 200.0), "1045");
    let mut exposure = all(Medium::Air, 20.0);
    let water = Surroundings::named("water").unwrap();
    exposure.cover(&body, &water, |patch| f64::from(patch.centre_m.z < 0.0));
    let mut state = State::new(&body, celsius(850.0));
    state.advance(&body, &exposure, 3600.0).unwrap();
    let [wet, dry] = [-0.06, 0.06].map(|z| state.sample(&body, DVec3::Z * z).unwrap());
    assert!(wet.phases.martensite > 0.8 && wet.hv > 550.0, "{wet:?}");
    assert!(dry.phases.martensite < 0.01 && dry.hv < 280.0, "{dry:?}");
}

#[test]
fn a_1084_blade_hardens_in_oil_and_tempers_to_a_working_edge() {
    let body = body(bar_mm(120.0, 30.0, 4.0), "1084");
    let mut state = State::new(&body, celsius(20.0));
    let mut hrc_after = |stages: &[(Medium, f64, f64)]| {
        for (medium, degrees, seconds) in
            stages.iter().cloned().chain([(Medium::Air, 20.0, 3600.0)])
        {
            state.advance(&body, &all(medium, degrees), seconds).unwrap();
        }
        let hv = state.summary(&body).hv;
        [hv.min, hv.max].map(nominal_hrc)
    };
    let hardened = hrc_after(&[(Medium::Furnace, 815.0, 600.0), (Medium::Oil, 50.0, 120.0)]);
    assert!(hardened[0] >= 63.0 && hardened[1] <= 66.0, "{hardened:?}");
    let tempered = hrc_after(&[(Medium::Furnace, 200.0, 7200.0)]);
    assert!(tempered[0] >= 60.0 && tempered[1] <= 62.0, "{tempered:?}");
}

#[test]
fn a_1084_blade_stays_soft_if_too_cool_or_left_in_air() {
    let body = body(bar_mm(120.0, 30.0, 4.0), "1084");
    assert!(quenched(&body, 700.0, "oil").summary(&body).hv.max < 350.0);
    let normalised = quenched(&body, 815.0, "air").summary(&body);
    assert!(normalised.phases.martensite < 0.01 && normalised.hv.max < 400.0, "{normalised:?}");
}

#[test]
fn six_millimetres_of_o1_hardens_through_in_oil_but_1095_needs_water() {
    let [o1, plain] = ["O1", "1095"].map(|steel| body(bar_mm(120.0, 30.0, 6.0), steel));
    assert!(core_hrc(&o1, 800.0, "oil") > 63.0);
    let [oil, water] = ["oil", "water"].map(|bath| core_hrc(&plain, 800.0, bath));
    assert!(water > 63.0 && oil <= water - 2.0, "{oil} in oil, {water} in water");
}

#[test]
fn a_60_mm_round_of_1045_hardens_only_at_its_skin() {
    let body = body(round_mm(60.0, 180.0), "1045");
    let state = quenched(&body, 850.0, "water");
    let [skin, halfway, core] = [0.03, 0.015, 0.0].map(|x| hrc_at(&state, &body, DVec3::X * x));
    assert!(skin > 45.0 && halfway < 35.0 && core < 32.0, "{skin}, {halfway}, {core}");
}

#[test]
fn baths_rank_as_heat_treaters_rank_them() {
    let body = body(round_mm(20.0, 60.0), "4340");
    let seconds_to_500_c = |exposure: &Exposure| {
        let (mut state, mut seconds) = (State::new(&body, celsius(850.0)), 0.0);
        while state.temperatures(&body).core > celsius(500.0) {
            let step_s = 0.2 + 0.02 * seconds;
            state.advance(&body, exposure, step_s).unwrap();
            seconds += step_s;
        }
        seconds
    };
    let named = |name| Surroundings::named(name).unwrap();
    let time = |surroundings| seconds_to_500_c(&Exposure::all(surroundings));
    let ranked =
        ["brine", "water", "fast oil", "oil", "slow oil", "salt", "blown air", "air", "vacuum"];
    let times = ranked.map(|name| time(named(name)));
    assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");

    let (mut stirred, mut hot) = (named("oil"), named("water"));
    (stirred.agitation, hot.temperature) = (1.0, celsius(90.0));
    assert!(time(stirred) < 0.8 * times[3] && time(hot) > 2.0 * times[1]);
    assert!(seconds_to_500_c(&Exposure::between_plates(&body, &named("plates"))) < 0.5 * times[7]);
}

#[test]
fn clay_on_the_spine_leaves_it_soft_behind_a_hard_edge() {
    let body = body(bar_mm(100.0, 32.0, 5.0), "1095");
    let mut water = all(Medium::Water, 20.0);
    water.coat_with_clay(&body, |patch| if patch.centre_m.y > -0.004 { 0.002 } else { 0.0 });
    let mut state = State::new(&body, celsius(800.0));
    state.advance(&body, &water, 600.0).unwrap();
    let [edge, spine] = [-0.014, 0.014].map(|y| hrc_at(&state, &body, DVec3::Y * y));
    assert!(edge > 63.0 && spine < 46.0, "{edge} at the edge, {spine} at the spine");
}

/// The standard bar, with the jet on its lower end.
fn end_quench(steel: &str) -> (Body, Exposure) {
    let body = body(round_mm(1e3 * jominy::DIAMETER_M, 1e3 * jominy::LENGTH_M), steel);
    let mut exposure = all(Medium::Air, 20.0);
    let jet = Surroundings::new(Medium::Coefficient(jominy::JET_W_M2_K), celsius(20.0));
    exposure.cover(&body, &jet, |patch| f64::from(patch.normal.z < -0.5));
    (body, exposure)
}

#[test]
fn the_end_quench_in_three_dimensions_agrees_with_the_one_that_was_calibrated() {
    let (body, exposure) = end_quench("4140");
    let mut state = State::new(&body, celsius(850.0));
    state.advance(&body, &exposure, 3600.0).unwrap();
    let calibrated = EndQuench::run(body.steel(), celsius(850.0));
    for distance_m in [0.0016, 0.006, 0.013, 0.02, 0.03, 0.05] {
        let found =
            hrc_at(&state, &body, DVec3::new(0.0123, 0.0, distance_m - 0.5 * jominy::LENGTH_M));
        // The two share their steel, but neither cells nor solver; 1 HRC is a tester's scatter.
        assert_near!(found, nominal_hrc(calibrated.hv_at(distance_m)), 1.0, "at {distance_m} m");
    }
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn the_end_quench_cools_as_thermocouples_measured() {
    let folder = std::path::PathBuf::from(std::env::var_os("HOTWORK_TEST_DATA").unwrap());
    let table = std::fs::read_to_string(folder.join("steel/jominy_cooling.csv")).unwrap();
    let numbers =
        |line: &str| line.split(',').filter_map(|cell| cell.parse().ok()).collect::<Vec<f64>>();
    let mut rows: Vec<_> = table.lines().skip(1).map(numbers).collect();
    rows.sort_by(|a, b| a[1].total_cmp(&b[1]));

    let (body, exposure) = end_quench("4140");
    let (mut state, mut now_s, mut squares) = (State::new(&body, celsius(810.0)), 0.0, 0.0);
    for row in &rows {
        state.advance(&body, &exposure, row[1] - now_s).unwrap();
        state.catch_up(&body).unwrap();
        now_s = row[1];
        let found = state.temperature_at(&body, DVec3::Z * (row[0] / 1e3 - 0.5 * jominy::LENGTH_M));
        println!("{} mm, {now_s} s: {:+.0} K", row[0], found.to_celsius() - row[2]);
        squares += (found.to_celsius() - row[2]).powi(2);
    }
    let rms_k = (squares / rows.len() as f64).sqrt();
    println!("{rms_k:.1} K rms over {} readings", rows.len());
    // The readings were taken from a printed figure, to about 5 K and 3 % in time, and the jet is
    // one coefficient. 4 % of the span; halving that coefficient gives twice as much.
    assert!(rows.len() > 30 && rms_k < 32.0);
}
