//! Conveyors, moves and clearance in whole runs, against closed forms.

mod drives;

use std::f64::consts::PI;

use glam::DVec3;
use hotwork_record::machines::{self, Contact, Machinery};
use hotwork_record::{Recording, Tick, channels};

use crate::shop::{Shop, findings, kinds, step_records, steps};

/// A slide along X that carries 4 kg and a finger 10 mm long.
const SLIDE: &str = r#"
[[machine]]
name = "axis"
link = [{ name = "x", mass = "4 kg" }]
[[machine.joint]]
name = "x"
kind = "prismatic"
axis = [1, 0, 0]
speed = "2 m/s"
"#;
const FINGER: &str = r#"
[[mesh]]
name = "finger"
attach = "axis.x"
shape = { kind = "box", size = [0.01, 0.02, 0.02] }
"#;

fn block(name: &str, size: [f64; 3], position: [f64; 3]) -> String {
    format!(
        "[[mesh]]\nname = \"{name}\"\nshape = {{ kind = \"box\", size = {size:?} }}\nposition = {position:?}\n"
    )
}

fn machinery(recording: &Recording) -> Machinery {
    recording.last(&machines::result()).unwrap().unwrap()
}

fn only_contact(recording: &Recording) -> (Contact, f64) {
    let [found] = &findings(recording)[..] else { panic!("{:#?}", findings(recording)) };
    (found.contact.clone().unwrap(), found.since.unwrap().seconds())
}

fn place(recording: &Recording, body: &str, time: Tick) -> DVec3 {
    recording.at(&channels::pose(body), time).unwrap().unwrap().position_m
}

#[track_caller]
fn assert_within(found: f64, wanted: f64, share: f64) {
    println!("{found} for {wanted}");
    assert!((found / wanted - 1.0).abs() < share, "{found} is not {wanted}");
}

#[test]
fn a_finger_at_two_metres_a_second_is_caught_in_half_a_millimetre_of_sheet() {
    // It cruises at 20 mm a cycle, and is clear of the sheet at both ends of the one in which it crosses.
    let sheet = block("sheet", [0.0005, 0.3, 0.3], [0.51, 0.0, 0.0]);
    let go = steps(&[r#"do = "move"; to = { x = "1 m" }"#]);
    let recording =
        Shop::new().run(&format!("{SLIDE}acceleration = \"20 m/s2\"\n{FINGER}{sheet}{go}"));
    let places = recording.samples(&channels::joints("axis")).unwrap();
    assert!(places.iter().all(|(_, x)| (x[0] - 0.51).abs() > 0.006));
    let (contact, time_s) = only_contact(&recording);
    assert_eq!(
        [&*contact.a, &*contact.b, &*kinds(&recording)[0]],
        ["finger", "sheet", "interference"]
    );
    assert!((time_s - (0.35 + 0.00475 / 2.0)).abs() < 2e-4, "{time_s}");
    assert!((contact.depth_mm - 5.25).abs() < 0.05, "{contact:?}");
}

#[test]
fn a_rail_is_judged_by_its_gap_whatever_the_finger_looks_like() {
    let run = |gap_mm: f64, more: &str| {
        let rail = block("rail", [0.3, 0.01, 0.05], [0.5, 0.015 + gap_mm / 1e3, 0.0]);
        let go =
            steps(&[r#"do = "move"; to = { x = "1 m" }"#, r#"do = "move"; to = { x = "0 m" }"#]);
        Shop::new().run(&format!("{SLIDE}{FINGER}{more}\n{rail}{go}"))
    };
    let (hit, larger) = (run(-0.42, ""), "material = { local_scale = [3.0, 3.0, 3.0] }");
    let contact = only_contact(&hit).0;
    assert!((contact.depth_mm - 0.42).abs() < 1e-4 && contact.normal[1] < -0.999, "{contact:?}");
    assert!((contact.point_m[1] - 0.00979).abs() < 1e-5, "{contact:?}");
    assert_eq!(machinery(&hit).pairs[0].alarms, 2);
    assert_eq!(only_contact(&run(-0.42, larger)).0, contact);

    let designed = "[[clearance.pair]]\na = \"axis\"\nb = \"rail\"\ngap = \"1.5 mm\"";
    for (gap_mm, more) in [(1.5, designed), (1.5, larger), (0.01, ""), (0.0, "")] {
        let recording = run(gap_mm, more);
        assert!(kinds(&recording).is_empty(), "{gap_mm}: {:?}", findings(&recording));
        assert!((machinery(&recording).pairs[0].least_mm - gap_mm).abs() < 1e-4);
    }
    assert!((only_contact(&run(1.4, designed)).0.gap_mm - 1.4).abs() < 1e-4);
    assert!(kinds(&run(-0.42, &designed.replace("gap = \"1.5 mm\"", "touch = true"))).is_empty());
}

#[test]
fn a_part_wholly_inside_another_is_seen_and_a_grip_is_no_alarm() {
    let nudge = steps(&[r#"do = "move"; to = { x = "10 mm" }"#]);
    let inside =
        Shop::new().run(&format!("{SLIDE}{FINGER}{}{nudge}", block("block", [0.2; 3], [0.0; 3])));
    assert!((only_contact(&inside).0.depth_mm - 105.0).abs() < 0.01);

    let slug = "[[billet]]\nname = \"slug\"\nsteel = \"1045\"\nposition = [0.114, 0, 0]\n\
                shape = { kind = \"bar\", length = \"20 mm\", width = \"30 mm\", thickness = \"30 mm\" }\n";
    let [reach, back] =
        [r#"do = "move"; to = { x = "100 mm" }"#, r#"do = "move"; to = { x = "0 mm" }"#];
    let run = |lines: &[&str]| Shop::new().run(&format!("{SLIDE}{FINGER}{slug}{}", steps(lines)));
    assert_eq!(kinds(&run(&[reach, back])), ["interference"]);
    assert!(
        kinds(&run(&[reach, r#"do = "grip""#, back, reach, r#"do = "release""#, back])).is_empty()
    );
}

const ARM: &str = r#"
[[machine]]
name = "arm"
dh = "standard"
joints = { J1 = "-60 deg", J2 = "40 deg" }
joint = [
  { name = "J1", a = "400 mm", speed = "90 deg/s", lower = "-100 deg", upper = "100 deg" },
  { name = "J2", a = "300 mm", speed = "90 deg/s", lower = "-160 deg", upper = "160 deg", link = "tcp" },
]
[[mesh]]
name = "tool"
attach = "arm.tcp"
shape = { kind = "box", size = [0.1, 0.03, 0.03] }
"#;

#[test]
fn a_tool_goes_to_points_by_lines_and_arcs_and_says_by_how_much_it_misses() {
    let moves = steps(&[
        r#"do = "move"; point = [0.5, -0.2, 0]"#,
        r#"do = "move"; by = [0, 0.4, 0]; path = "line"; speed = "0.2 m/s"; acceleration = "1 m/s2""#,
        r#"do = "move"; point = [0.5, 0, 0]; via = [0.4, 0.1, 0]; path = "arc"; over = "2 s""#,
        r#"do = "move"; point = [0.6, 0.8, 0]"#,
    ]);
    let shop = Shop::new();
    let loaded = shop.load(&format!("{ARM}{moves}"), &[]).unwrap();
    assert!(loaded.warnings.to_string().contains("misses it by 300 mm"), "{}", loaded.warnings);
    let recording = crate::shop::open(crate::shop::record(&loaded.model, Default::default()).0);
    let records = step_records(&recording);
    assert_eq!((records[1].end - records[1].start).seconds(), 2.3);
    for (time, pose) in recording.samples(&channels::pose("arm.tcp")).unwrap() {
        let off_m = match records.iter().position(|step| step.start <= time && time <= step.end) {
            Some(1) => pose.position_m.x - 0.5,
            Some(2) => pose.position_m.distance(DVec3::new(0.5, 0.1, 0.0)) - 0.1,
            _ => 0.0,
        };
        assert!(off_m.abs() < 1e-6, "{off_m} at {time:?}");
    }
    assert_eq!(kinds(&recording), ["out_of_reach"]);
    let straight = steps(&[r#"do = "move"; point = [0.69995, 0, 0]"#]);
    assert!(
        shop.load(&format!("{ARM}{straight}"), &[])
            .unwrap()
            .warnings
            .to_string()
            .contains("singularity")
    );
}

#[test]
fn the_planner_takes_an_arm_round_a_post_and_a_key_into_its_slot() {
    let post = block("post", [0.3, 0.1, 0.5], [0.7, 0.0, 0.0]);
    let run = |path: &str| {
        let go = steps(&[&format!(r#"do = "move"; to = {{ J1 = "30 deg" }}; path = "{path}""#)]);
        Shop::new().run(&format!("{ARM}{post}{go}"))
    };
    assert_eq!(kinds(&run("joint")), ["interference"]);
    let planned = run("clear");
    assert!(
        kinds(&planned).is_empty() && machinery(&planned).pairs[0].least_mm > 4.9,
        "{:?}",
        machinery(&planned)
    );
    assert!((planned.last(&channels::joints("arm")).unwrap().unwrap()[0] - PI / 6.0).abs() < 1e-12);

    // A pocket with 0.2 mm to spare on every side, and the key beside it and turned.
    let walls = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(|[x, y]: [f64; 2]| {
        block(
            &format!("wall {x} {y}"),
            [0.06 - 0.05 * x.abs(), 0.06 - 0.05 * y.abs(), 0.05],
            [0.0252 * x, 0.0152 * y, 0.0],
        )
    });
    let key = "[[machine]]\nname = \"key\"\nfree = \"150 mm\"\njoints = { x = \"100 mm\", rz = \"50 deg\" }\n\
               [[mesh]]\nattach = \"key.part\"\nshape = { kind = \"box\", size = [0.04, 0.02, 0.05] }\n";
    let fit = steps(&[
        r#"do = "move"; point = [0, 0, 0]; rotation = ["0 deg", "0 deg", "0 deg"]; path = "clear""#,
    ]);
    let fitted = Shop::new().run(&format!("{key}{}{fit}", walls.concat()));
    assert!(kinds(&fitted).is_empty(), "{:?}", findings(&fitted));
    assert!(place(&fitted, "key.part", fitted.end()).length() < 1e-6);
}

#[test]
fn a_four_bar_and_a_belt_follow_one_crank() {
    let linkage = r#"
[[machine]]
name = "bars"
joint = [
  { name = "crank", kind = "continuous" },
  { name = "coupler", kind = "continuous", position = [0, 0.02, 0] },
  { name = "rocker", kind = "continuous", parent = "base", position = [0.06, 0, 0] },
  { name = "slide", kind = "prismatic", parent = "base", axis = [1, 0, 0], follows = "crank", lead = "40 mm" },
]
loop = [{ links = ["coupler", "rocker"], position = [0.06, 0.05, 0], loose = ["coupler", "rocker"] }]
"#;
    let turn = steps(&[r#"do = "move"; to = { crank = "2 turn" }; over = "1 s""#]);
    let recording = Shop::new().run(&format!("{linkage}{turn}"));
    for (time, coupler) in recording.samples(&channels::pose("bars.coupler")).unwrap() {
        let rocker = recording.at(&channels::pose("bars.rocker"), time).unwrap().unwrap();
        let pins_m = [(coupler, DVec3::new(0.06, 0.03, 0.0)), (rocker, DVec3::new(0.0, 0.05, 0.0))];
        let [a, b] = pins_m.map(|(pose, pin_m)| pose.world_from_body().transform_point3(pin_m));
        assert!(a.distance(b) < 1e-9);
    }
    assert!(
        (place(&recording, "bars.slide", recording.end()).x - 0.08).abs() < 1e-12
            && kinds(&recording).is_empty()
    );
    let long_crank = linkage.replace("[0, 0.02, 0]", "[0, 0.07, 0]");
    assert!(
        Shop::new()
            .load(&format!("{long_crank}{turn}"), &[])
            .unwrap()
            .warnings
            .to_string()
            .contains("cannot go this far")
    );
}

const BELT: &str = r#"
[[conveyor]]
name = "belt"
position = [0, 0, 0.5]
length = "1 m"
width = "100 mm"
speed = "0.5 m/s"
part = { shape = { kind = "box", size = [0.05, 0.04, 0.02] }, every = "0.5 s", count = 4 }
"#;

#[test]
fn parts_enter_queue_drop_and_leave_and_a_sensor_sees_them_come() {
    let part = |recording: &Recording, number: usize| {
        place(recording, &format!("conveyed part {number}"), recording.end())
    };
    let eye = "[[sensor]]\nname = \"eye\"\nposition = [0.598, -0.1, 0.51]\ndirection = [0, 1, 0]\nrange = \"0.2 m\"\n";
    let wait = steps(&[r#"do = "wait"; until = "eye.sees""#, r#"do = "wait"; for = "5 s""#]);
    let queued = Shop::new().run(&format!("{BELT}{eye}{wait}"));
    assert_eq!(step_records(&queued)[0].end.seconds(), 1.1);
    assert!(
        (0..4)
            .all(|number| (part(&queued, number).x - (0.975 - 0.05 * number as f64)).abs() < 1e-4)
    );
    let gated = Shop::new()
        .run(&format!("{BELT}{eye}{}{wait}", block("gate", [0.02, 0.04, 0.02], [0.81, 0.0, 0.51])));
    assert!(
        (part(&gated, 0).x - 0.775).abs() < 1e-4 && kinds(&gated).is_empty(),
        "{}",
        part(&gated, 0)
    );

    // It falls 0.5 m from where its tail clears the belt, and the rest pile up on it.
    let floor = block("floor", [4.0, 4.0, 0.1], [0.0, 0.0, -0.05]);
    let dropped = Shop::new().run(&format!("{BELT}end = \"drop\"\n{eye}{floor}{wait}"));
    let landing_m = DVec3::new(1.025 + 0.5 * (1.0 / 9.81_f64).sqrt(), 0.0, 0.01);
    assert!(part(&dropped, 0).distance(landing_m) < 0.015, "{}", part(&dropped, 0));
    assert!((part(&dropped, 3).z - 0.07).abs() < 1e-4, "{}", part(&dropped, 3));
    let gone = Shop::new().run(&format!("{BELT}end = \"leave\"\n{eye}{wait}"));
    let counts =
        [&queued, &dropped, &gone].map(|recording| machinery(recording).conveyors.remove(0));
    assert_eq!(
        counts.map(|own| [own.entered, own.longest_queue, own.dropped, own.left]),
        [[4, 4, 0, 0], [4, 0, 4, 0], [4, 0, 0, 4]]
    );
}

#[test]
fn an_operator_walks_a_route_past_a_machine_and_reaches_what_can_be_reached() {
    let person = "[[operator]]\nname = \"smith\"\nposition = [-3, 1, -1.2]\n";
    let work = steps(&[
        r#"do = "walk"; route = [[3, 1, 0], [3, 5, 0]]; speed = "1 m/s""#,
        r#"do = "reach"; point = [3.2, 5.5, 0]"#,
        r#"do = "reach"; point = [3, 7, 0]"#,
    ]);
    let loaded = Shop::new().load(&format!("{SLIDE}{FINGER}{person}{work}"), &[]).unwrap();
    let recording = crate::shop::open(crate::shop::record(&loaded.model, Default::default()).0);
    let [operator] = &machinery(&recording).operators[..] else { panic!() };
    assert_within(operator.route_m, 10.0, 1e-4);
    // Each leg of the route takes 0.4 s more to get going and to stop, and so does the turn.
    assert_within(operator.walking_s, 11.2, 1e-9);
    // The right shoulder is 0.1295 of the height from the middle, and the arm 0.055 of it thick.
    assert_within(
        operator.nearest.as_ref().unwrap().least_mm,
        990.0 - 1750.0 * (0.1295 + 0.0275),
        0.001,
    );
    assert!(
        place(&recording, "smith.hand", step_records(&recording)[1].end)
            .distance(DVec3::new(3.2, 5.5, 0.0))
            < 1e-5
    );
    assert_eq!(kinds(&recording), ["out_of_reach"]);
}

#[test]
fn mistakes_in_machines_are_named() {
    let shop = Shop::new();
    shop.write("holes.csv", "pressure (bar),load (kg),time (s)\n4,0,0.3\n4,1,0.4\n6,0,0.2\n");
    let range = "lower = \"0 mm\"\nupper = \"10 mm\"\n[[machine.drive]]\njoint = \"x\"\n";
    for (more, words) in [
        ("friction = \"2 N m\"".to_owned(), "in the units of a joint that turns"),
        ("follows = \"x\"".to_owned(), "drive itself"),
        ("damping = 0.1".to_owned(), "no effect without `stiffness`"),
        ("[[machine.joint]]\nname = \"y\"".to_owned(), "a new joint needs a `kind`"),
        (
            format!("{range}kind = \"table\"\ntable = \"holes.csv\""),
            "no row for pressure 6 bar, load 1 kg",
        ),
        (format!("{range}kind = \"servo\"\nlead = \"5 mm\""), "does not say one curve"),
        (format!("{range}kind = \"hydraulic\"\nbore = \"40 mm\""), "the oil's pressure"),
        (
            format!(
                "{range}kind = \"pneumatic\"\nbore = \"40 mm\"\n{}",
                steps(&[r#"do = "move"; to = { x = "5 mm" }"#])
            ),
            "switch its valve",
        ),
        (
            format!("{FINGER}[[clearance.pair]]\na = \"fingr\"\nb = \"axis\""),
            "did you mean `finger`",
        ),
    ] {
        let errors = shop.load(&format!("{SLIDE}{more}"), &[]).unwrap_err().to_string();
        assert!(errors.contains(words), "{errors}");
    }
}
