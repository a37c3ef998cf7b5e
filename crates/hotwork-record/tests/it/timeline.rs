use hotwork_record::{StepRecord, Tick, Timeline};

fn step(start_s: f64, end_s: f64, moving: bool) -> StepRecord {
    StepRecord {
        start: Tick::from_seconds(start_s),
        end: Tick::from_seconds(end_s),
        moving,
        ..Default::default()
    }
}

fn moments(timeline: &Timeline) -> Vec<f64> {
    (0..timeline.frames()).map(|frame| timeline.tick_of_frame(frame).seconds()).collect()
}

#[test]
fn motion_plays_at_true_speed_and_a_soak_takes_seconds() {
    let steps = [step(0.0, 2.0, true), step(2.0, 7202.0, false), step(7202.0, 7203.0, true)];
    let timeline = Timeline::new(&steps, Tick::from_seconds(7203.0), 24, 60.0);
    let moments = moments(&timeline);
    assert!((7 * 24..9 * 24).contains(&moments.len()));
    assert_eq!((moments[0], moments[moments.len() - 1]), (0.0, 7203.0));
    assert!(moments.is_sorted_by(|a, b| a < b));
    assert!((moments[24] - 1.0).abs() < 0.01);
    for frame in 0..timeline.frames() {
        assert_eq!(timeline.frame_of_tick(timeline.tick_of_frame(frame)), frame);
    }
}

#[test]
fn a_long_run_is_sped_up_to_the_length_and_an_empty_one_is_one_frame() {
    let timeline = Timeline::new(&[], Tick::from_seconds(100.0), 10, 2.0);
    assert_eq!(
        moments(&timeline),
        (0..=20).map(|frame| 5.0 * f64::from(frame)).collect::<Vec<_>>()
    );
    assert_eq!(moments(&Timeline::new(&[], Tick::ZERO, 24, 20.0)), [0.0]);
}
