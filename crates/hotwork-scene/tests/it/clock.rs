use hotwork_record::{Ending, Tick, channels};
use hotwork_scene::{Control, Model, State, step};

use crate::shop::{MACHINE, PIN, Shop, kinds, open, record, step_records, steps};

const NEVER: Tick = Tick(u64::MAX);

/// Every moment at which the clock stops.
fn moments(model: &Model, mut state: State) -> (Vec<Tick>, State) {
    let mut moments = Vec::new();
    while state.can_step(model, NEVER) {
        step(model, &mut state, NEVER).unwrap();
        moments.push(state.now());
    }
    (moments, state)
}

#[test]
fn machines_advance_by_the_cycle_and_steps_last_exactly_as_written() {
    let steps = steps(&[
        r#"do = "move"; to = { slew = "1 deg" }; over = "25 ms""#,
        r#"do = "wait"; for = "1 h 0.0003 s""#,
        r#"do = "move"; to = { slew = "0 deg" }; over = "20 ms""#,
    ]);
    let model = Shop::new().model(&format!("{MACHINE}{steps}"));
    let expected = [10_000, 20_000, 25_000, 3_600_025_300, 3_600_035_300, 3_600_045_300];
    assert_eq!(moments(&model, State::new(&model)).0, expected.map(Tick));
}

#[test]
fn a_two_hour_temper_is_a_few_hundred_steps() {
    let model = Shop::new()
        .model(&format!("{PIN}{}", steps(&[r#"do = "temper"; at = "200 C"; for = "2 h""#])));
    let (moments, _) = moments(&model, State::new(&model));
    assert!(moments.len() < 400, "{}", moments.len());
    assert!(moments.contains(&Tick::from_seconds(7200.0)));
}

#[test]
fn a_copy_of_a_state_goes_on_to_the_same_end() {
    let model = Shop::new().model(&format!(
        "{PIN}temperature = \"850 C\"\n{}",
        steps(&[r#"do = "quench"; in = "oil"; for = "20 s""#])
    ));
    let mut state = State::new(&model);
    (0..20).for_each(|_| step(&model, &mut state, NEVER).unwrap());
    let (copy, original) = (moments(&model, state.clone()), moments(&model, state));
    assert!(!copy.0.is_empty() && format!("{copy:?}") == format!("{original:?}"));
}

#[test]
fn duration_lengthens_a_run_or_cuts_it_short() {
    let shop = Shop::new();
    let scene = format!(
        "{MACHINE}{}",
        steps(&[r#"do = "wait"; for = "2 s""#, r#"do = "wait"; for = "2 s""#])
    );
    let longer = shop.run(&format!("duration = \"5 s\"\n{scene}"));
    assert_eq!(
        (longer.end(), longer.ending(), kinds(&longer).len()),
        (Tick(5_000_000), Ending::Complete, 0)
    );

    let cut = shop.load(&scene, &["duration=3 s"]).unwrap();
    assert!(cut.warnings.to_string().contains("the steps take at least 4 s"));
    let cut = open(record(&cut.model, Control::default()).0);
    assert_eq!(
        step_records(&cut).iter().map(|step| step.end).collect::<Vec<_>>(),
        [Tick(2_000_000), Tick(3_000_000)]
    );
    assert_eq!(kinds(&cut), ["unfinished"]);
}

#[test]
fn a_stop_time_is_met_exactly_even_within_a_cycle() {
    let model = Shop::new().model(&format!(
        "{MACHINE}{}",
        steps(&[r#"do = "move"; to = { drop = "0.4 m" }; over = "1.01 s""#])
    ));
    for (stop, drop_m) in [(Tick::ZERO, 0.0), (Tick(505_000), 0.2)] {
        let (bytes, outcome) =
            record(&model, Control { stop_at: Some(stop), ..Control::default() });
        assert_eq!((outcome.end, outcome.ending), (stop, Ending::Stopped));
        let joints = open(bytes).last(&channels::joints("arm")).unwrap().unwrap();
        // The profile is symmetric, so half the time is half the way.
        assert!((joints[1] - drop_m).abs() < 1e-15, "{joints:?}");
    }
}
