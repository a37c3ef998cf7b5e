//! A live run's bars that grow, its end, and its recording.

use eframe::egui::{Event, pos2};
use hotwork_record::{Ending, Recording, channels};
use hotwork_viewer::talk::{Desk, Order, Request};

use super::diagnosis::TABLE;
use super::{Window, bench_with, rect};

const WAIT: &str = r#"
[[station]]
name = "main"

[[step]]
name = "Wait for the table"
do = "wait"
until = "table.x.position > 100 mm"
planned = "0.2 s"
"#;

/// Hundreds of bites, which would take many minutes to solve.
const LONG_FORGING: &str = r#"format = 1

[[billet]]
name = "bar"
steel = "1084"
shape = { kind = "bar", length = "400 mm", width = "20 mm", thickness = "20 mm" }
temperature = "1150 C"
stress = false

[[step]]
do = "draw_out"
thickness = "10 mm"
reduction = 0.05
quality = "interactive"
reheat = { below = "900 C", to = "1150 C" }
"#;

fn go_live(window: &mut Window) {
    window.workshop.answer(Request::Order(Order::Run { live: true })).unwrap();
    window.until("it is live", |window| window.status().live);
}

#[test]
fn a_bar_grows_turns_late_and_is_replaced_by_the_reports() {
    let bench = bench_with("cell.toml", &format!("{TABLE}{WAIT}"));
    let mut window = Window::open(&bench, "cell.toml");
    go_live(&mut window);
    let bars = |window: &Window| window.app().digest().bars.clone();
    window.until("it is late", |window| {
        bars(window).first().is_some_and(|bar| bar.is_going && bar.late_s.is_some())
    });
    let [bar] = &bars(&window)[..] else { panic!("{:?}", bars(&window)) };
    assert_eq!((&*bar.name, bar.start_s), ("Wait for the table", 0.0));
    assert!((bar.end_s - 0.2 - bar.late_s.unwrap()).abs() < 1e-9);
    let scale = rect(window.seen().time_bar.unwrap());
    window.harness.hover_at(pos2(scale.center().x, scale.bottom() + 16.0));
    window.until("it tells of itself", |window| window.shows("so far") && window.shows(" late: "));

    window.workshop.answer(Request::Order(Order::Write("table.x.target".into(), 0.2))).unwrap();
    window.until("it has ended", |window| bars(window).iter().all(|bar| !bar.is_going));
    let [bar] = &bars(&window)[..] else { panic!("{:?}", bars(&window)) };
    assert_eq!(window.app().digest().report["gantt"][0]["end_s"], bar.end_s);
}

#[test]
fn an_overload_is_found_while_the_run_goes_on_and_is_reported_once() {
    let weak = TABLE.replace("9 N m", "0.002 N m").replace("3 N m", "0.001 N m");
    let bench = bench_with("cell.toml", &weak);
    let mut window = Window::open(&bench, "cell.toml");
    go_live(&mut window);
    let overloads = |window: &Window| {
        let flags = window.app().digest().findings.clone().into_iter();
        let flags = flags.filter(|flag| flag.finding.kind == "overload");
        flags.map(|flag| (flag.time_s, flag.finding.message)).collect::<Vec<_>>()
    };
    window.until("it has a length", |window| window.status().end_s > 0.1);
    assert_eq!(overloads(&window), []);
    window.workshop.answer(Request::Order(Order::Write("table.x.target".into(), 0.2))).unwrap();
    window.until("it is found", |window| !overloads(window).is_empty());
    let found_s = window.status().end_s;
    window.until("the move is long over", |window| {
        window.app().digest().report["duration_s"].as_f64().unwrap() > found_s + 1.5
    });
    let live = overloads(&window);
    assert!(window.status().live && live.len() == 1 && live[0].1.contains("where it can give"));

    window.click("End the run");
    window.settle();
    // Only the whole run shows what the motor gives on average.
    let [peak, rated] = &overloads(&window)[..] else { panic!("{:?}", overloads(&window)) };
    assert!(*peak == live[0] && rated.1.contains("RMS"), "{peak:?} {live:?} {rated:?}");
    let reported = window.app().digest().report["findings"].as_array().unwrap().clone();
    assert_eq!(reported.iter().filter(|finding| finding["kind"] == "overload").count(), 2);
}

#[test]
fn the_chart_of_a_live_run_keeps_its_scale_and_shows_all_of_it_once_that_has_ended() {
    let bench = bench_with("cell.toml", TABLE);
    let mut window = Window::open(&bench, "cell.toml");
    go_live(&mut window);
    window.until("it has a length", |window| window.status().end_s > 0.5);
    let scale = rect(window.seen().time_bar.unwrap());
    window.harness.hover_at(scale.center());
    window.harness.event(Event::Zoom(4.0));
    window.harness.run_steps(3);
    let span_s = window.status().end_s / 4.0;
    window.until("it has grown", |window| window.status().end_s > 16.0 * span_s);

    // The middle of the scale is a moment ago, and stays that moment.
    window.tap(scale.center());
    let (tapped_s, end_s) = (window.seen().time_s, window.status().end_s);
    assert!(tapped_s > 0.75 * end_s, "{tapped_s} of {end_s}");
    window.until("it has doubled", |window| window.status().end_s > 2.0 * end_s);
    window.tap(scale.center());
    assert!((window.seen().time_s - tapped_s).abs() < 1e-3);

    // The chart goes where the moment does.
    window.click("To the start");
    window.tap(scale.center());
    assert!(window.seen().time_s < span_s);

    window.click("End the run");
    window.settle();
    window.tap(scale.center());
    assert!((window.seen().time_s / window.status().end_s - 0.5).abs() < 0.01);
}

#[test]
fn closing_the_window_ends_a_live_run_and_saves_it_whole() {
    let bench = bench_with("cell.toml", TABLE);
    let mut window = Window::open(&bench, "cell.toml");
    assert!(!window.status().unsaved_run);
    go_live(&mut window);
    window.until("it has a length", |window| window.status().end_s > 0.2);
    assert!(!window.harness.state_mut().may_close());
    window.click("Cancel");
    assert!(window.status().live);

    // A file that cannot be written must not cost the run.
    assert!(!window.harness.state_mut().may_close());
    window.click("Save it");
    window.name_file(&bench.path("cell.toml/live.hotwork"));
    window.until("it is refused", |window| window.shows("Dismiss"));
    window.settle();
    assert!(!window.harness.state_mut().may_close());
    window.click("Cancel");

    go_live(&mut window);
    window.until("it has a length", |window| window.status().unsaved_run);
    assert!(!window.harness.state_mut().may_close());
    window.click("Save it");
    window.name_file(&bench.path("live.hotwork"));
    window.until("it is saved", |window| !window.status().unsaved_run);
    window.settle();
    assert!(window.harness.state_mut().may_close());
    let saved = Recording::open(&bench.path("live.hotwork")).unwrap();
    assert_eq!((saved.ending(), saved.end().seconds()), (Ending::Complete, window.status().end_s));
}

#[test]
fn a_live_run_that_lags_in_a_forging_step_says_so_and_stops_within_it() {
    let bench = bench_with("bar.toml", LONG_FORGING);
    let mut window = Window::new(&bench);
    let opening = hotwork::desk::Opening { live: true, ..Default::default() };
    window.workshop.open(&bench.path("bar.toml"), &opening).unwrap();
    window.until("it says so", |window| window.shows(" s behind"));
    assert!(!window.harness.state_mut().may_close());
    window.click("Save it");
    window.name_file(&bench.path("live.hotwork"));
    window.until("it is saved", |window| !window.status().unsaved_run);

    let saved = Recording::open(&bench.path("live.hotwork")).unwrap();
    assert_eq!(saved.ending(), Ending::Stopped);
    let steps = saved.samples(&channels::steps()).unwrap();
    // To halve the bar at 5 % a pass takes 14 passes, of twenty bites or more.
    assert!((1..280).contains(&steps[0].1.forging.as_ref().unwrap().blows));
}
