//! Findings, the Gantt chart, the badge, and a hand on a live run.

use eframe::egui::{PointerButton, pos2, vec2};
use egui_kittest::kittest::Queryable;
use hotwork_record::{Recording, Tick, channels};
use hotwork_viewer::talk::{Desk, Moment, Order, Reply, Request};

use super::{Window, bench_with, rect};

/// A table that slides along X and Y, with a block on it that is 100 mm wide.
pub const TABLE: &str = r#"format = 1

[camera]
position = [0.2, 0.0, 2.0]
target = [0.2, 0.0, 0.0]

[[machine]]
name = "table"
joint = [
  { name = "x", kind = "prismatic", axis = [1, 0, 0], lower = "0 mm", upper = "500 mm", speed = "1 m/s" },
  { name = "y", kind = "prismatic", axis = [0, 1, 0], lower = "-300 mm", upper = "300 mm", speed = "1 m/s" },
]
link = [{ name = "x", mass = "4 kg" }, { name = "y", mass = "1 kg" }]
drive = [{ kind = "servo", joint = "x", lead = "100 mm", peak_torque = "9 N m", rated_torque = "3 N m", max_speed = "3000 rpm" }]

[[mesh]]
name = "block"
shape = { kind = "box", size = [0.1, 0.1, 0.1] }
attach = "table.y"
material = { color = [0.1, 0.2, 0.8] }
"#;

/// The block's face ends at 350 mm, which is 7 mm into the wall, and later than planned.
const CRASH: &str = r#"
[[mesh]]
name = "wall"
shape = { kind = "box", size = [0.1, 0.4, 0.3] }
position = [0.393, 0.0, 0.0]

[[station]]
name = "main"

[[step]]
name = "Feed"
do = "move"
to = { x = "300 mm" }
over = "1 s"
planned = "0.6 s"
"#;

fn now(window: &Window) -> Moment {
    let Ok(Reply::Moment(moment)) = window.workshop.answer(Request::Moment(f64::MAX)) else {
        panic!()
    };
    moment
}

fn tag(window: &Window, name: &str) -> f64 {
    now(window).tags[window.app().digest().tags.iter().position(|tag| tag.name == name).unwrap()]
}

#[test]
fn a_finding_leads_to_its_time_its_place_and_its_line() {
    let bench = bench_with("cell.toml", &format!("{TABLE}{CRASH}"));
    let mut window = Window::open(&bench, "cell.toml");
    let said = bench.run(&["run", "cell.toml", "-o", "out", "--no-film", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&said.stdout).unwrap();
    let counts = |window: &mut Window| {
        let pixels = window.picture().rgba;
        let count = |more: usize, less: usize| {
            pixels.chunks(4).filter(|own| own[more] > own[less].saturating_add(60)).count()
        };
        (count(0, 2), count(2, 0))
    };
    // What is normal is grey, although the block is blue.
    assert_eq!(counts(&mut window), (0, 0));

    let (number, words, place) = window.seen().findings[0].clone();
    let finding = &report["findings"][number];
    assert_eq!(finding["kind"], "interference");
    assert!(words.ends_with(finding["message"].as_str().unwrap()));
    window.tap(rect(place).center());
    window.settle();
    assert_eq!(window.seen().time_s, finding["worst_s"].as_f64().unwrap());
    assert!((window.app().lens().target_m.x - 0.3465).abs() < 0.004);
    assert!(window.shows("cell.toml:22") && window.shows("23 name = \"wall\""));
    assert!(counts(&mut window).0 > 500);
    assert!(
        window.seen().marks.iter().any(|mark| mark.starts_with("7 mm deep")),
        "{:?}",
        window.seen().marks
    );
    // Nothing is known of that motor's heat, so no temperature is claimed for it.
    assert!(window.seen().marks.iter().all(|mark| !mark.ends_with("°C")));

    let bar = rect(window.seen().time_bar.unwrap());
    window.harness.hover_at(pos2(bar.center().x, bar.bottom() + 16.0));
    window.until("the cause shows", |window| {
        window.shows("400 ms late: it needs 400 ms more than is planned")
    });
}

#[test]
fn a_ring_gives_the_temperature_of_a_winding_that_has_warmed() {
    let winding = r#"torque_constant = "0.01 N m/A", resistance = "0.2 ohm", thermal_resistance = "5 K/W", thermal_time = "10 s""#;
    let table = TABLE.replace("lead =", &format!("{winding}, lead ="));
    let step = "[[step]]\ndo = \"move\"\nto = { x = \"300 mm\" }\n";
    let bench = bench_with("cell.toml", &format!("{table}{step}"));
    let mut window = Window::open(&bench, "cell.toml");
    window.click("Machines");
    window.picture();
    assert_eq!(window.seen().marks, ["x 20 °C"]);

    // Another tab has only the rings of joints that are warm.
    window.click("Scene");
    window.picture();
    assert!(window.seen().marks.is_empty());
    window.click("To the end");
    window.picture();
    let marks = &window.seen().marks;
    let shown_c: f64 = marks[0].split(' ').nth(1).unwrap().parse().unwrap();
    let drive = &window.app().digest().report["machines"]["table"]["joints"]["x"]["drive"]["motor"];
    assert!((shown_c - drive["winding_c"].as_f64().unwrap()).abs() < 1.0, "{marks:?} {drive}");
}

#[test]
fn the_badge_lists_what_was_measured_and_says_what_to_confirm() {
    let bench = bench_with("cell.toml", TABLE);
    let mut window = Window::open(&bench, "cell.toml");
    window.picture();
    assert_eq!(window.seen().trust, 100);
    // Pointing at it must not resize the picture, which would be drawn coarsely again and cost points.
    let (before, badge) = (window.seen().picture, window.harness.get_by_label("Trust 100").rect());
    window.harness.hover_at(badge.center());
    window.harness.run_steps(4);
    assert_eq!(window.seen().picture, before);
    bench.write("cell.toml", format!("{TABLE}error = \"1.8 mm\"\n"));
    window.until("the mesh counts", |window| window.seen().trust == 82 && window.seen().is_sharp);
    window.click("Trust 82");
    assert!(
        window.shows("Meshes are up to 1.8 mm from their parts") && window.shows("What to confirm")
    );
}

#[test]
fn a_live_run_is_jogged_dragged_forced_and_held_and_its_replay_is_the_same() {
    let bench = bench_with("cell.toml", TABLE);
    let mut window = Window::open(&bench, "cell.toml");
    let order = |window: &Window, order| window.workshop.answer(Request::Order(order)).map(drop);
    assert!(order(&window, Order::Hold(true)).unwrap_err().contains("not live"));
    window.click("Machines");
    window.click("Run live");
    window.until("it is live", |window| window.status().live && window.seen().time_s > 0.0);
    let stands_at = |window: &Window, [x, y]: [f64; 2]| {
        let joints = now(window).joints;
        (joints[0].position - x).abs() + (joints[1].position - y).abs() < 2e-4
            && tag(window, "table.busy") == 0.0
    };
    window.slide("table.x", 200.0);
    window.until("it has been jogged", |window| stands_at(window, [0.2, 0.0]));
    let end_s = window.status().end_s;
    window.until("the window has caught up", |window| window.seen().time_s > end_s + 0.5);

    let (from, to) = (window.place_of([0.2, 0.0, 0.05]), window.place_of([0.35, 0.1, 0.05]));
    window.button(PointerButton::Primary, from, true);
    let nudge = std::cell::Cell::new(0.01);
    while !stands_at(&window, [0.35, 0.1]) {
        window.harness.hover_at(to + vec2(nudge.replace(-nudge.get()), 0.0));
        window.until("a frame", |_| true);
        assert!(window.status().end_s < end_s + 200.0, "{:?}", now(&window).joints);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    window.button(PointerButton::Primary, to, false);

    // Forced, a target stays whatever is written to it, and takes that up once it is let go.
    window.click("Force table.x.target");
    window.until("it is forced", |window| window.status().forced.len() == 1);
    order(&window, Order::Write("table.x.target".into(), 0.05)).unwrap();
    let end_s = window.status().end_s;
    window.until("time has passed", |window| window.status().end_s > end_s + 1.0);
    assert!(stands_at(&window, [0.35, 0.1]));
    window.click("Force table.x.target");
    window.until("it is free", |window| stands_at(window, [0.05, 0.1]));
    for (name, value, words) in [
        ("table.x.target", 9.0, "from 0 m to 0.5 m"),
        ("table.x.position", 0.1, "force it"),
        ("table.x.targt", 0.1, "table.x.target"),
    ] {
        assert!(order(&window, Order::Write(name.into(), value)).unwrap_err().contains(words));
    }

    // A change to the file must not end the run.
    let (run, titled) = (window.app().digest().run, format!("title = \"Changed\"\n{TABLE}"));
    bench.write("cell.toml", titled);
    window.until("the change is seen", |window| window.shows("The live run is kept"));
    assert_eq!((window.app().digest().run, window.status().live), (run, true));

    window.click("Pause");
    window.until("it is held", |window| window.status().held);
    window.click("Step on");
    window.click("End the live run");
    window.settle();
    window.click("File");
    window.click("Save the recording…");
    window.name_file(&bench.path("live.hotwork"));
    window.until("it is written", |window| window.shows("Wrote "));
    let report = bench
        .run(&["run", "cell.toml", "-o", "out", "--no-film", "--replay", "live.hotwork", "--json"])
        .json();
    assert_eq!(
        report["findings"].as_array().unwrap().iter().filter(|own| own["kind"] == "forced").count(),
        2
    );
    let [live, again] = ["live.hotwork", "out/recording.hotwork"]
        .map(|name| Recording::open(&bench.path(name)).unwrap());
    assert_eq!(live.end(), again.end());
    for tick in (0..live.end().0).step_by(10_000).map(Tick) {
        let [live, again] =
            [&live, &again].map(|own| own.at(&channels::joints("table"), tick).unwrap());
        assert_eq!(live, again, "{tick:?}");
    }
    order(&window, Order::Run { live: false }).unwrap();
    window.until("the next run has it", |window| window.app().digest().cell.title == "Changed");
}

#[test]
fn an_overload_leads_to_the_rows_of_its_curve() {
    // 300 mm in a second, at 100 mm a turn, is at most 360 rpm.
    let motor = TABLE
        .replace("peak_torque = \"9 N m\", ", "")
        .replace("max_speed = \"3000 rpm\"", "curve = \"motor.csv\"");
    let bench = bench_with("cell.toml", &format!("{motor}{}", CRASH.replace("0.393", "0.6")));
    bench.write(
        "motor.csv",
        "# Far too weak.\nSpeed (rpm),Torque (N m)\n\n0,0.002\n1000,0.001\n2000,0.0005\n",
    );
    let mut window = Window::open(&bench, "cell.toml");
    window.tap(rect(window.seen().findings[0].2).center());
    window.settle();
    assert!(
        window.shows("motor.csv:4") && window.shows("5 1000,0.001") && !window.shows("motor.csv:6")
    );
}
