//! Calibration from measurements that formulas of their own simulate, with 0.01 mm of noise.

use std::fmt::Write;

use glam::{DAffine3, DVec3};
use hotwork_machine::calibrate::{Calibration, Kind, Values, calibrate};
use hotwork_machine::{Dice, Machine, Motion};

use crate::sheet;

fn noise_mm(dice: &mut Dice) -> f64 {
    0.01 * (0..12).map(|_| dice.between(-0.5, 0.5)).sum::<f64>()
}

fn fitted(found: &Calibration, joint: &str, kind: Kind) -> [f64; 2] {
    let parameter = found.parameters.iter().find(|own| own.joint == joint && own.kind == kind);
    match parameter.unwrap_or_else(|| panic!("no {kind:?} of {joint}: {:?}", found.unfixed)).values
    {
        Values::Length { fitted_mm, uncertainty_mm, .. } => [fitted_mm, uncertainty_mm],
        Values::Angle { fitted_deg, uncertainty_deg, .. } => [fitted_deg, uncertainty_deg],
    }
}

#[test]
fn a_link_drawn_as_85_mm_is_found_to_be_84_92_and_two_offsets_in_line_cannot_be_told_apart() {
    let (mut arm, turn) = (Machine::bare("arm", "base"), Some((Motion::Turn, DVec3::Z)));
    let offset = |x, z| DAffine3::from_translation(DVec3::new(x, 0.0, z));
    let post = arm.add_link(["post"; 2], 0, offset(0.0, 0.03), None);
    let upper = arm.add_link(["J1"; 2], post, offset(0.0, 0.02), turn);
    let fore = arm.add_link(["J2"; 2], upper, offset(0.085, 0.0), turn);
    let tip = arm.add_link(["tip"; 2], fore, offset(0.06, 0.0), None);
    let (mut dice, mut text, mut last) =
        (Dice(1), "J1 (deg),J2 (deg),x (mm),y (mm),z (mm)\n".to_owned(), None);
    for _ in 0..200 {
        let [a, b] = [0; 2].map(|_| dice.between(-120.0, 120.0));
        let lost = last.replace(b).map_or(0.0, |last: f64| 0.04 * (b - last).signum());
        let (first, second) = ((a + 0.1).to_radians(), (a + 0.1 + b - lost).to_radians());
        let at = [
            84.92 * first.cos() + 60.0 * second.cos(),
            84.92 * first.sin() + 60.0 * second.sin(),
            50.0,
        ];
        let [x, y, z] = at.map(|along| along + noise_mm(&mut dice));
        writeln!(text, "{a},{b},{x:.4},{y:.4},{z:.4}").unwrap();
    }
    let found = calibrate(&arm, &[sheet(&text)], tip, DVec3::ZERO).unwrap();
    let [length_mm, uncertainty_mm] = fitted(&found, "J2", Kind::Length);
    println!("{length_mm} ± {uncertainty_mm} mm");
    assert!(
        (length_mm - 84.92).abs() < 0.01_f64.min(4.0 * uncertainty_mm) && uncertainty_mm < 0.003
    );
    assert!((fitted(&found, "J1", Kind::Zero)[0] - 0.1).abs() < 0.005);
    assert!((fitted(&found, "J2", Kind::Backlash)[0] - 0.08).abs() < 0.005);
    assert!(
        found.unfixed.iter().any(|own| own.joint == "J1" && own.reason.contains("length of post"))
    );
    assert!((found.residuals[0].rms - 0.01).abs() < 0.001);

    let stored: Calibration =
        serde_json::from_str(&serde_json::to_string(&found).unwrap()).unwrap();
    stored.apply(&mut arm).unwrap();
    assert!((arm.joints[2].parent_from_rest.translation.length() - 0.08492).abs() < 1e-5);
    assert!(stored.apply(&mut arm).unwrap_err().contains("another length"));
}

fn ungeared_fingers() -> Machine {
    let mut gripper = Machine::bare("gripper", "body");
    for name in ["left", "right"] {
        gripper.add_link([name; 2], 0, DAffine3::IDENTITY, Some((Motion::Slide, DVec3::X)));
    }
    gripper
}

fn fingers() -> Machine {
    let mut gripper = ungeared_fingers();
    (gripper.axes[0].limits.lower, gripper.axes[0].limits.upper) = (-0.04, 0.04);
    gripper.gear(1, 0, -1.0, 0.0);
    gripper
}

#[test]
fn a_rod_shows_its_backlash_its_dead_zone_and_its_run_out() {
    let (mut dice, mut text, mut last) = (Dice(2), "left_mm\tx_mm\ty_mm\n".to_owned(), None);
    for _ in 0..300 {
        let command = dice.between(-40.0, 40.0);
        let lost = last.replace(command).map_or(0.0, |last: f64| 0.06 * (command - last).signum());
        let x = command.signum() * (command.abs() - 0.3).max(0.0) - lost;
        let [x, y] = [x, 0.05 * (x / 40.0).powi(2)].map(|along| along + noise_mm(&mut dice));
        writeln!(text, "{command}\t{x:.4}\t{y:.4}").unwrap();
    }
    let found = calibrate(&fingers(), &[sheet(&text)], 1, DVec3::ZERO).unwrap();
    for (kind, wanted_mm) in [(Kind::Backlash, 0.12), (Kind::DeadZone, 0.3), (Kind::RunOutY, 0.05)]
    {
        assert!((fitted(&found, "left", kind)[0] - wanted_mm).abs() < 0.007, "{kind:?}");
    }
}

#[test]
fn a_joint_whose_column_is_empty_is_not_taken_to_be_at_zero() {
    let poses = sheet("left (mm),right (mm),x (mm)\n1,,1\n2,,2");
    let error = calibrate(&ungeared_fingers(), &[poses], 1, DVec3::ZERO).unwrap_err();
    assert!(error.message.contains("`right` is empty"), "{error}");
}

#[test]
fn strokes_give_a_delay_for_each_pressure_and_a_lag_of_148_ms() {
    // A cycloid, which is not the shape that is fitted.
    let way = |share: f64| {
        let turn = std::f64::consts::TAU * share.clamp(0.0, 1.0);
        (turn - turn.sin()) / std::f64::consts::TAU
    };
    let (mut dice, mut text) =
        (Dice(3), "pressure (bar),time (s),right (mm),left (mm)\n".to_owned());
    let runs = [(3.0, 0.08, 0.4), (6.0, 0.045, 0.25)];
    for (bar, delay_s, time_s) in runs {
        for at_s in (0..160).map(|sample| 0.005 * f64::from(sample)) {
            let [left, right] = [0.0, 0.148]
                .map(|lag_s| 20.0 * way((at_s - delay_s - lag_s) / time_s) + noise_mm(&mut dice));
            writeln!(text, "{bar},{at_s:.3},{:.4},{left:.4}", -right).unwrap();
        }
    }
    let found = calibrate(&fingers(), &[sheet(&text)], 1, DVec3::ZERO).unwrap();
    println!("{:?} {:?}", found.lags, found.strokes);
    assert!(found.lags[0].joint == "right" && (found.lags[0].lag_s - 0.148).abs() < 0.0005);
    for (stroke, (bar, delay_s, time_s)) in found.strokes.iter().zip(runs) {
        // The two shapes leave their rest a little differently.
        assert!(
            stroke.pressure_bar == Some(bar) && (stroke.delay_s - delay_s).abs() < 0.04 * time_s
        );
        assert!((stroke.delay_s + 0.5 * stroke.time_s - delay_s - 0.5 * time_s).abs() < 0.002);
    }
    let misspelt =
        calibrate(&fingers(), &[sheet(&text.replace("left (", "lefft ("))], 1, DVec3::ZERO);
    assert!(misspelt.unwrap_err().mend.unwrap().contains("`left`"));
}
