//! The answer does not depend on threads, cells, steps, or how the caller divides time.

use hotwork_billet::{Medium, Options, State};
use hotwork_steel::nominal_hrc;

use crate::{all, assert_near, bar_mm, body, body_with, celsius, quenched, round_mm};

#[test]
fn one_thread_and_four_give_the_same_bits() {
    // Enough cells for three blocks of the linear solver.
    let body = body_with(
        bar_mm(60.0, 12.0, 6.0),
        "1045",
        Options { cell_m: Some(5e-4), ..Options::default() },
    );
    assert_eq!(body.cell_count(), 34_560);
    let [one, four] = [1, 4].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut state = State::new(&body, celsius(850.0));
            state.advance(&body, &all(Medium::Water, 20.0), 6.0).unwrap();
            (
                state.summary(&body),
                state.temperatures(&body),
                state.heat_lost_j(),
                state.surface_temperatures_k(&body),
            )
        })
    });
    assert!(one.0.phases.martensite > 0.3);
    assert!(one == four);
}

#[test]
fn halving_the_cell_or_the_step_moves_hardness_by_under_one_hrc() {
    // Each only partly hardens, which is where hardness is most sensitive.
    for (shape, steel, bath) in
        [(round_mm(60.0, 120.0), "1045", "water"), (bar_mm(40.0, 20.0, 10.0), "1095", "oil")]
    {
        let usual = Options::default();
        let [base, cells, steps] = [
            usual,
            Options { refinement: 2.0, ..usual },
            Options { step_refinement: 2.0, ..usual },
        ]
        .map(|options| {
            let body = body_with(shape.clone(), steel, options);
            let hv = quenched(&body, 830.0, bath).summary(&body).hv;
            println!("{steel}: {} cells, {hv:.1?}", body.cell_count());
            [hv.min, hv.mean, hv.max].map(nominal_hrc)
        });
        assert!(base[2] - base[0] > 5.0, "{base:?}");
        for finer in [cells, steps] {
            assert_near!(finer[0], base[0], 1.0);
            assert_near!(finer[1], base[1], 1.0);
        }
    }
}

#[test]
fn machine_cycles_give_what_one_long_interval_gives_and_cost_few_steps() {
    let body = body(round_mm(25.0, 60.0), "4140");
    let [mut whole, mut cycled] = [(); 2].map(|()| State::new(&body, celsius(850.0)));
    for (exposure, most_steps) in [(all(Medium::Air, 20.0), 200), (all(Medium::Oil, 50.0), 1200)] {
        whole.advance(&body, &exposure, 10.0).unwrap();
        for _ in 0..1000 {
            cycled.advance(&body, &exposure, 0.01).unwrap();
        }
        assert!(cycled.step_count() < most_steps, "{}", cycled.step_count());
        // The promised lag, and as much again for the long steps' own error.
        assert_near!(cycled.temperatures(&body).mean.0, whole.temperatures(&body).mean.0, 1.0);
    }
}

#[test]
fn a_year_in_one_call_ends_at_the_furnace_temperature() {
    let body = body(bar_mm(30.0, 10.0, 1.0), "1084");
    let mut state = State::new(&body, celsius(20.0));
    state.advance(&body, &all(Medium::Furnace, 728.0), 3e7).unwrap();
    assert_near!(state.temperatures(&body).least.to_celsius(), 728.0, 0.05);
    assert!(state.step_count() < 500, "{}", state.step_count());
}

#[test]
fn a_copy_goes_on_exactly_as_its_original() {
    let body = body(round_mm(15.0, 30.0), "1045");
    let water = all(Medium::Water, 20.0);
    let mut original = State::new(&body, celsius(850.0));
    original.advance(&body, &water, 3.0).unwrap();
    let mut copy = original.clone();
    for state in [&mut original, &mut copy] {
        state.advance(&body, &water, 10.0).unwrap();
    }
    assert_eq!(original.summary(&body), copy.summary(&body));
}

#[test]
fn a_value_that_is_not_a_number_is_an_error_with_a_place() {
    let body = body(bar_mm(20.0, 10.0, 10.0), "1045");
    let mut state = State::new(&body, celsius(850.0));
    let error = state.advance(&body, &all(Medium::Coefficient(f64::NAN), 20.0), 1.0).unwrap_err();
    assert!(body.shape().contains(error.place_m));
    state.check_finite(&body).unwrap();
    assert!(State::new(&body, celsius(f64::NAN)).check_finite(&body).is_err());
}
