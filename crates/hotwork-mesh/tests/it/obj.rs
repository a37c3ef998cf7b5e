use glam::Vec3;

use crate::{assert_damage_is_survived, load_files, load_one};

/// An L of area 3, listed from a corner where a fan would cover the notch, and a triangle.
const BRACKET: &str = "mtllib shop colours.mtl
v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0 # last
vn 0 0.6 0.8\nvt 0 0
o bracket
usemtl red
f 1 2 3 \\\n4 5 6
usemtl bare
f -2/1/1 -1//1 1/1/-1
";

#[test]
fn concave_faces_materials_and_normals_are_kept() {
    let colours = b"newmtl red\nKd 0.8 0 0\nnewmtl bare\n";
    let file = load_files(&[("a.obj", BRACKET.as_bytes()), ("shop colours.mtl", colours)]).unwrap();
    let [red, bare] = &file.parts[..] else { panic!() };
    assert_eq!(
        (red.name.as_str(), red.color, red.mesh.area_m2()),
        ("bracket", Some([0.8, 0.0, 0.0]), 3.0)
    );
    assert!(red.mesh.normals.iter().all(|normal| *normal == Vec3::Z));
    assert_eq!((bare.color, bare.mesh.area_m2()), (None, 1.0));
    assert!(bare.mesh.normals[0].abs_diff_eq(Vec3::new(0.0, 0.6, 0.8), 1e-6));
}

#[test]
fn a_bad_line_is_named() {
    for (line, cause) in [
        ("f 1 2 4", "uses vertex `4`, having listed 3, on line 4"),
        ("f 0 1 2", "uses vertex `0`"),
        ("f 1 2", "a face with 2 corners"),
        ("v 1 inf 0", "`inf` in place of a finite number"),
        ("v 1 2", "lacks a number"),
    ] {
        let error = load_one("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{line}")).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_damage_is_survived("a.obj", BRACKET.as_bytes());
}
