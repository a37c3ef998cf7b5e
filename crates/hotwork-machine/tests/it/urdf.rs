use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3};

use crate::{TRIANGLE_STL, joint, load_abc, load_files};

#[test]
fn a_turn_and_a_slide_that_mimics_it_follow_the_closed_form() {
    let slide = joint(
        "slide",
        "prismatic",
        ["b", "c"],
        "<origin xyz=' .5 0 0'/><axis xyz='2 0 0'/><mimic joint='turn' multiplier='0.1' offset='0.2'/>",
    );
    let turn = joint("turn", "continuous", ["a", "b"], "<origin xyz='0 0 1'/><axis xyz='0 0 -1'/>");
    let machine = load_abc(&(slide + &turn)).unwrap();
    assert_eq!((machine.axes.len(), machine.links[machine.hand()].name.as_str()), (1, "c"));
    let tip = machine.link_poses(DAffine3::IDENTITY, &[0.7])[machine.hand()].translation;
    assert!(tip.abs_diff_eq(DVec3::new(0.77 * 0.7_f64.cos(), -0.77 * 0.7_f64.sin(), 1.0), 1e-15));
}

#[test]
fn roll_pitch_and_yaw_turn_about_fixed_axes() {
    for origin in [format!("rpy='{FRAC_PI_2} 0 {FRAC_PI_2}'"), "quat_xyzw='1 1 1 1'".to_owned()] {
        let joints = joint("j", "fixed", ["a", "b"], &format!("<origin {origin}/>"))
            + &joint("k", "fixed", ["b", "c"], "<origin xyz='1 2 3'/>");
        let tip = load_abc(&joints).unwrap().link_poses(DAffine3::IDENTITY, &[])[2].translation;
        assert!(tip.abs_diff_eq(DVec3::new(3.0, 1.0, 2.0), 1e-14), "{tip}");
    }
}

#[test]
fn shapes_and_colours_load_from_a_file_that_only_ros_would_accept() {
    let text = r#"
<!-- made by hand -- so beware -->
<?xml version="1.0"?>
<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="a">
    <visual><origin xyz="0 0 1"/><geometry><box size="1 2 3"/></geometry><material name="grey"/></visual>
    <visual><geometry><mesh filename="meshes\t.STL" scale="2 -3 1"/></geometry></visual>
    <visual><geometry><sphere radius="0"/></geometry></visual>
    <collision><geometry><cylinder radius="1" length="4"/></geometry></collision>
  </link>
  <material name="grey"><color rgba="0.5 0.5 0.5 1"/></material>
  <gazebo><sensor:camera name="eye"/></gazebo>
  <transmission><joint name="none"/></transmission>
</robot>"#;
    let machine =
        load_files(&[("robot.urdf", text), ("meshes/t.STL", TRIANGLE_STL)], None).unwrap();
    let [block, plate] = &machine.links[0].visuals[..] else { panic!() };
    assert_eq!(block.mesh.bounds().unwrap().max, DVec3::new(0.5, 1.0, 2.5));
    // Mid grey on a screen is 21.4 % of white.
    assert!((block.color.unwrap()[0] - 0.214).abs() < 1e-3);
    assert_eq!((plate.mesh.area_m2(), plate.color), (3.0, None));
    assert_eq!(machine.links[0].collisions[0].mesh.bounds().unwrap().max.z, 2.0);
}

#[test]
fn a_package_is_found_above_the_file_or_under_a_given_root() {
    let urdf = "<robot><link name='a'><visual><geometry><mesh filename='package://arm/meshes/t.stl'/></geometry></visual></link></robot>";
    let find = |urdf_at, mesh_at, root| {
        load_files(
            &[
                (urdf_at, urdf),
                (mesh_at, TRIANGLE_STL),
                ("arm-main/package.xml", "<package><name>arm</name></package>"),
            ],
            root,
        )
    };
    assert!(find("arm/urdf/r.urdf", "arm/meshes/t.stl", None).is_ok());
    assert!(find("src/cell/urdf/r.urdf", "src/arm/meshes/t.stl", None).is_ok());
    assert!(find("renamed/urdf/r.urdf", "renamed/meshes/t.stl", None).is_ok());
    assert!(find("cell/r.urdf", "vendor/arm/meshes/t.stl", Some("vendor")).is_ok());
    assert!(find("cell/r.urdf", "arm-main/meshes/t.stl", Some("arm-main")).is_ok());
    let error = find("cell/r.urdf", "vendor/arm/meshes/t.stl", None).unwrap_err();
    assert!(
        error.contains("the package `arm` was not found") && error.contains("package_root"),
        "{error}"
    );
    let error = find("arm/urdf/r.urdf", "arm/meshes/T.stl2", None).unwrap_err();
    assert!(error.contains("r.urdf:1:") && error.contains("t.stl` does not exist"), "{error}");
}
