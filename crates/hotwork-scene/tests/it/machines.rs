use glam::{DMat3, DVec3};
use hotwork_record::{Tick, channels};

use crate::shop::{MACHINE, PIN, Shop, data, findings, kinds, step_records, steps};

#[test]
fn a_move_with_no_time_just_reaches_the_speed_limit() {
    let recording = Shop::new().run(&format!(
        "{MACHINE}{}",
        steps(&[r#"do = "move"; to = { slew = "180 deg", drop = "0.1 m" }"#])
    ));
    let samples = recording.samples(&channels::joints("arm")).unwrap();
    let speeds: Vec<f64> = samples
        .array_windows()
        .map(|[(t0, q0), (t1, q1)]| (q1[0] - q0[0]) / (*t1 - *t0).seconds())
        .collect();
    // The limit is 2 rad/s. Rounding the move's 2.9 s up to whole cycles costs under 0.5 %.
    let peak = speeds.iter().copied().fold(0.0, f64::max);
    assert!((1.99..=2.0).contains(&peak), "{peak}");
    assert!(speeds[0] < 0.001 && speeds[speeds.len() - 1] < 0.001);
    assert_eq!(samples.last().unwrap().1, [std::f64::consts::PI, 0.1, 0.0]);
    assert!(kinds(&recording).is_empty());
}

#[test]
fn too_fast_a_move_is_a_finding_that_gives_the_least_time() {
    let recording = Shop::new().run(&format!(
        "{MACHINE}{}",
        steps(&[r#"do = "move"; to = { drop = "0.8 m" }; over = "0.5 s""#])
    ));
    let [found] = &findings(&recording)[..] else { panic!("{:?}", kinds(&recording)) };
    assert!(
        found.message.contains("3000 mm/s, over its limit of 1500 mm/s")
            && found.message.contains("at least 1 s"),
        "{}",
        found.message
    );
}

#[test]
fn a_billet_rides_with_the_link_from_grip_to_release() {
    let steps = steps(&[
        r#"do = "move"; to = { drop = "0.5 m" }"#,
        r#"do = "grip""#,
        r#"do = "move"; to = { slew = "90 deg", drop = "0.2 m" }"#,
        r#"do = "release""#,
        r#"do = "move"; to = { slew = "0 deg" }"#,
    ]);
    let recording = Shop::new()
        .run(&format!("{MACHINE}position = [2, 0, 0]\n{PIN}position = [3.02, 0, 0.45]\n{steps}"));
    let pose_after = |step: usize| {
        recording.at(&channels::pose("pin"), step_records(&recording)[step].end).unwrap().unwrap()
    };
    assert_eq!(pose_after(0).position_m, DVec3::new(3.02, 0.0, 0.45));
    for step in [2, 4] {
        assert!(pose_after(step).position_m.distance(DVec3::new(2.0, 1.02, 0.75)) < 1e-12);
        assert!((pose_after(step).rotation * DVec3::X).distance(DVec3::Y) < 1e-12);
    }
    assert!(kinds(&recording).is_empty());
}

#[test]
fn a_grip_from_far_away_is_a_finding_unless_tongs_reach() {
    let shop = Shop::new();
    let scene = format!("{MACHINE}{PIN}position = [1, 0, 0.5]\n{}", steps(&[r#"do = "grip""#]));
    assert!(findings(&shop.run(&scene))[0].message.contains("490 mm away"));
    let tongs = "[[mesh]]\nshape = { kind = \"box\", size = [0.02, 0.02, 0.5] }\nattach = \"arm.hook\"\nposition = [0, 0, -0.25]";
    assert!(kinds(&shop.run(&format!("{scene}{tongs}"))).is_empty());
}

#[test]
fn rotations_turn_about_x_then_y_then_z_and_joints_can_start_anywhere() {
    let scene = format!(
        "{MACHINE}rotation = [\"90 deg\", \"0 deg\", \"90 deg\"]\njoints = {{ drop = \"250 mm\" }}"
    );
    let hook =
        Shop::new().run(&scene).at(&channels::pose("arm.hook"), Tick::ZERO).unwrap().unwrap();
    // (1, 0, 0.75) about X is (1, -0.75, 0), and that about Z is (0.75, 1, 0).
    assert!(hook.position_m.distance(DVec3::new(0.75, 1.0, 0.0)) < 1e-12, "{hook:?}");
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn the_fanuc_flange_passes_through_pinocchios_poses() {
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(data("machines/expected.json")).unwrap()).unwrap();
    let cases = expected["arm"]["cases"].as_array().unwrap();
    let urdf = data("machines").join(expected["arm"]["urdf"].as_str().unwrap());
    let mut scene = format!(
        "[[machine]]\nname = \"arm\"\nfile = '{}'\n{PIN}attach = \"arm\"\nposition = [0.05, 0, 0]\n",
        urdf.display()
    );
    for case in cases {
        let joints: Vec<String> =
            (0..6).map(|joint| format!("J{} = \"{} rad\"", joint + 1, case["q"][joint])).collect();
        scene += &format!("[[step]]\ndo = \"move\"\nto = {{ {} }}\n", joints.join(", "));
    }
    let recording = Shop::new().run(&scene);
    let steps = step_records(&recording);
    assert_eq!(steps.len(), 5);
    for (case, step) in cases.iter().zip(steps) {
        let pose = |body: &str| {
            recording.at(&channels::pose(body), step.end).unwrap().unwrap().world_from_body()
        };
        for link in ["flange", "fanuc_flange"] {
            let frame = &case["frames"][link];
            let position: DVec3 = serde_json::from_value(frame["position_m"].clone()).unwrap();
            let rows: [[f64; 3]; 3] =
                serde_json::from_value(frame["rotation_rows"].clone()).unwrap();
            let found = pose(&format!("arm.{link}"));
            // The reference is printed to 12 decimals.
            assert!(found.translation.abs_diff_eq(position, 1e-9));
            assert!(found.matrix3.abs_diff_eq(DMat3::from_cols_array_2d(&rows).transpose(), 1e-9));
        }
        assert!(
            pose("pin")
                .translation
                .abs_diff_eq(pose("arm.flange").transform_point3(DVec3::X * 0.05), 1e-12)
        );
    }
}
