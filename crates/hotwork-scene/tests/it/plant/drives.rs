//! Servos and grippers in whole runs, against closed forms.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use hotwork_record::{Tick, channels};

use super::{SLIDE, assert_within, block, machinery, place};
use crate::shop::{Shop, findings, kinds, steps};

#[test]
fn a_belt_axis_rings_as_a_step_of_acceleration_makes_it() {
    // Speeding up and braking at a for T each leaves 4 a sin²(ω T / 2) / ω², here with ω = 50 rad/s.
    let belt = "acceleration = \"2 m/s2\"\nrise = \"0 s\"\nstiffness = \"10 N/mm\"\ndamping = 0\n";
    let go = steps(&[r#"do = "move"; to = { x = "180 mm" }"#, r#"do = "wait"; for = "1 s""#]);
    let recording = Shop::new().run(&format!("{SLIDE}{belt}{go}"));
    let wanted_m = 4.0 * 2.0 * (50.0_f64 * 0.3 / 2.0).sin().powi(2) / 2500.0;
    let vibration = machinery(&recording).axes[0].vibration.clone().unwrap();
    assert_within(vibration.ringing, wanted_m, 0.02);
    assert_within(vibration.frequency_hz, 50.0 / TAU, 1e-9);
    let places = recording.samples(&channels::joints("axis")).unwrap();
    let late = places.iter().filter(|(time, _)| time.seconds() > 0.8);
    assert_within(late.fold(0.0, |most, (_, x)| (x[0] - 0.18).abs().max(most)), wanted_m, 0.02);
}

const MOTOR: &str = r#"
[[machine.drive]]
kind = "servo"
joint = "x"
lead = "100 mm"
gear = 2
peak_torque = "1 N m"
max_speed = "3000 rpm"
rotor_inertia = "0.5 kg cm2"
torque_constant = "0.1 N m/A"
resistance = "2 ohm"
thermal_resistance = "3 K/W"
thermal_time = "60 s"
"#;

#[test]
fn a_motor_takes_the_torque_and_the_energy_of_a_quintic_move() {
    let go = |over: &str| {
        steps(&[
            &format!(r#"do = "move"; to = {{ x = "0.5 m" }}; over = "{over}""#),
            r#"do = "wait"; for = "1 s""#,
        ])
    };
    let recording = Shop::new().run(&format!("{SLIDE}{MOTOR}{}", go("0.6 s")));
    let drive = machinery(&recording).axes[0].drive.clone().unwrap();
    // Its peak acceleration is 10 / √3 of D / T², and the integral of its square 120 / 7 of D² / T³.
    let ratio = 2.0 * TAU / 0.1;
    let mass_kg = 4.0 + 0.5e-4 * ratio * ratio;
    let peak_n_m = mass_kg * 10.0 / 3_f64.sqrt() * 0.5 / 0.36 / ratio;
    assert_within(drive.motor.unwrap().peak_torque_nm, peak_n_m, 0.02);
    let heat_j = 2.0 * (mass_kg / ratio / 0.1).powi(2) * 120.0 / 7.0 * 0.25 / 0.216;
    let giving_back =
        Shop::new().run(&format!("{SLIDE}{MOTOR}regenerates = true\n{}", go("0.6 s")));
    assert_within(
        machinery(&giving_back).axes[0].drive.as_ref().unwrap().energy_j.unwrap(),
        heat_j,
        0.02,
    );
    let bare = &MOTOR[..MOTOR.find("torque_constant").unwrap()];
    let burning = machinery(&Shop::new().run(&format!("{SLIDE}{bare}{}", go("0.6 s"))));
    assert_within(
        burning.axes[0].drive.as_ref().unwrap().energy_j.unwrap(),
        0.5 * mass_kg * (1.875_f64 * 0.5 / 0.6).powi(2),
        0.02,
    );
    assert!(kinds(&recording).is_empty());
    let weak = Shop::new().run(&format!(
        "{SLIDE}{}{}",
        MOTOR.replace("\"1 N m", "\"0.25 N m"),
        go("0.6 s")
    ));
    assert_eq!(kinds(&weak), ["overload"]);
    assert_within(
        machinery(&weak).axes[0].drive.as_ref().unwrap().margin_percent.unwrap(),
        100.0 * (1.0 - peak_n_m / 0.25),
        0.02,
    );
}

#[test]
fn a_motor_that_holds_a_rider_and_its_payload_warms_as_one_lump() {
    let rider = "[[machine]]\nattach = \"axis.x\"\nfree = \"1 m\"\n\
                 [[mesh]]\nattach = \"machine.part\"\nmass = \"2 kg\"\nshape = { kind = \"sphere\", diameter = \"50 mm\" }\n";
    let upright = SLIDE.replace("[1, 0, 0]", "[0, 0, 1]");
    let recording = Shop::new().run(&format!("duration = \"90 s\"\n{upright}{MOTOR}{rider}"));
    let loss_w = 2.0 * (6.0 * 9.81 * 0.1 / (2.0 * TAU) / 0.1_f64).powi(2);
    let motor = machinery(&recording).axes[0].drive.clone().unwrap().motor.unwrap();
    assert_within(motor.winding_c.unwrap() - 20.0, 3.0 * loss_w * (1.0 - (-1.5_f64).exp()), 1e-6);
    assert_within(motor.steady_winding_c.unwrap() - 20.0, 3.0 * loss_w, 1e-6);
}

#[test]
fn a_servo_trails_a_cruise_by_its_lag() {
    let go = steps(&[r#"do = "move"; to = { x = "2 m" }"#]);
    let recording = Shop::new()
        .run(&format!("{SLIDE}acceleration = \"20 m/s2\"\n{MOTOR}lag = \"20 ms\"\n{go}"));
    assert_within(1.0 - place(&recording, "axis.x", Tick(600_000)).x, 2.0 * 0.02, 1e-6);
}

/// Two fingers about a slug that lies 2 mm off their middle.
fn gripper(drive: &str) -> String {
    let finger = |side: &str, y: f64| {
        block(&format!("{side} pad"), [0.02, 0.004, 0.02], [0.0, y, 0.0])
            + &format!("attach = \"hand.{side}\"\n")
    };
    let machine = r#"
[[billet]]
name = "slug"
steel = "1045"
shape = { kind = "bar", length = "100 mm", width = "20 mm", thickness = "30 mm" }
position = [0, 0.002, 0]
[[machine]]
name = "hand"
joint = [
  { name = "lift", kind = "prismatic", speed = "0.2 m/s" },
  { name = "left", kind = "prismatic", axis = [0, -1, 0], lower = "0 mm", upper = "15 mm" },
  { name = "right", kind = "prismatic", parent = "lift", axis = [0, 1, 0], follows = "left" },
]
"#;
    let work = steps(&[
        r#"do = "set"; to = { "hand.left.on" = true }"#,
        r#"do = "wait"; until = "hand.left.gripped"; timeout = "2 s""#,
        r#"do = "move"; to = { lift = "100 mm" }"#,
        r#"do = "set"; to = { "hand.left.on" = false }"#,
        r#"do = "wait"; until = "hand.left.at_off"; timeout = "2 s""#,
    ]);
    format!("{machine}{drive}\n{}{}{work}", finger("left", 0.022), finger("right", -0.022))
}

#[test]
fn an_air_gripper_centres_and_lifts_what_its_friction_bears() {
    let run = |bore: &str| {
        Shop::new().run(&gripper(&format!(
            "drive = [{{ kind = \"pneumatic\", joint = \"left\", bore = \"{bore}\" }}]"
        )))
    };
    let firm = run("16 mm");
    assert!(kinds(&firm).is_empty(), "{:?}", findings(&firm));
    assert!(place(&firm, "slug", firm.end()).distance(DVec3::Z * 0.1) < 2e-5);
    let cylinder = machinery(&firm).axes[1].drive.clone().unwrap().cylinder.unwrap();
    assert_within(cylinder.grip_force_n.unwrap(), 0.9 * 6e5 * PI / 4.0 * 0.016 * 0.016 / 2.0, 0.01);
    assert!(kinds(&run("6 mm")).contains(&"dropped".to_owned()));
}

#[test]
fn a_gripper_goes_by_its_table_or_its_calibration_and_says_when_it_leaves_them() {
    let shop = Shop::new();
    shop.write("gripper.csv", "pressure (bar),time (ms),force (N)\n4,400,40\n6,200,60\n");
    let table = |bar: u8| {
        gripper(&format!(
            "drive = [{{ kind = \"table\", joint = \"left\", table = \"gripper.csv\", pressure = \"{bar} bar\" }}]"
        ))
    };
    let recording = shop.run(&table(5));
    assert!(kinds(&recording).is_empty(), "{:?}", findings(&recording));
    assert_within(
        recording.at(&channels::joints("hand"), Tick(150_000)).unwrap().unwrap()[1],
        0.0075,
        1e-9,
    );
    assert_eq!(
        machinery(&recording).axes[1]
            .drive
            .as_ref()
            .unwrap()
            .cylinder
            .as_ref()
            .unwrap()
            .grip_force_n,
        Some(50.0)
    );
    assert_eq!(kinds(&shop.run(&table(7))), ["outside_data"]);

    let stroke = r#""joint": "left", "rising": true, "pressure_bar": 6, "delay_s": 0.05, "time_s": 0.2,
        "delay_uncertainty_s": 0, "time_uncertainty_s": 0, "ramps": [0.3, 0.3], "rounding": 0.2"#;
    let lag = r#""joint": "right", "behind": "left", "lag_s": 0.148, "uncertainty_s": 0"#;
    shop.write(
        "hand.json",
        format!(r#"{{"format": 1, "strokes": [{{{stroke}}}], "lags": [{{{lag}}}]}}"#),
    );
    let recording = shop.run(&gripper("calibration = \"hand.json\"\ndrive = [{ kind = \"pneumatic\", joint = \"left\", bore = \"16 mm\" }]"));
    assert!(kinds(&recording).is_empty(), "{:?}", findings(&recording));
    assert_within(-place(&recording, "hand.left", Tick(150_000)).y, 0.0075, 1e-6);
    assert_within(
        place(&recording, "hand.right", Tick(150_000 + 148_000 - 30_000)).y,
        0.0075 - 0.03 * 0.015 / 0.14,
        0.01,
    );
    // The first finger has gone all its way before the second comes, so the slug is off centre.
    assert!((place(&recording, "slug", recording.end()).y + 0.005).abs() < 3e-5);
}
