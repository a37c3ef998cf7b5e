use glam::DVec3;
use hotwork_mesh::{TriMesh, write_stl};

use crate::{assert_damage_is_survived, load_one};

fn block() -> TriMesh {
    TriMesh::cuboid(DVec3::new(1.0, 2.0, 3.0))
}

fn binary() -> Vec<u8> {
    let mut bytes = Vec::new();
    write_stl(&block(), 1.0, &mut bytes).unwrap();
    bytes
}

fn text() -> String {
    let facet = |corners: [glam::Vec3; 3]| {
        let vertices =
            corners.map(|at| format!("  vertex {:e} {:+} {}\n", at.x, at.y, at.z)).concat();
        format!("facet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
    };
    format!(
        "solid die block\n{}endsolid die block\n",
        block().corners().map(facet).collect::<String>()
    )
}

#[test]
fn every_way_of_writing_stl_gives_the_same_mesh() {
    let forms: [Vec<u8>; 8] = [
        binary(),
        [b"solid", &binary()[5..]].concat(),
        [&b"solid"[..], &binary()[5..], &[0; 70]].concat(),
        [&binary()[..80], &[0; 4], &binary()[84..]].concat(),
        text().into(),
        text().to_uppercase().replace('\n', "\r\n").into(),
        format!("\u{FEFF}\n{}", text().replace("0 0 0", "nan -1.#IND nan").replace("\n ", "\t"))
            .into(),
        format!("solid\nendsolid\n{}", text()).into(),
    ];
    for (index, bytes) in forms.iter().enumerate() {
        assert_eq!(load_one("die.STL", bytes).unwrap().merged(), block(), "form {index}");
    }
    assert_eq!(load_one("die.stl", text()).unwrap().parts[0].name, "die block");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let (binary, text) = (binary(), text());
    assert!((0..binary.len()).all(|length| load_one("a.stl", &binary[..length]).is_err()));
    assert!(
        (0..text.rfind("endsolid").unwrap() + 7)
            .all(|length| load_one("a.stl", &text[..length]).is_err())
    );
    assert!(
        load_one("a.stl", &binary[..300])
            .unwrap_err()
            .contains("promises 12 triangles, and it holds 4")
    );
}

#[test]
fn absurd_contents_are_named() {
    let patched =
        |at: usize, bytes: [u8; 4]| [&binary()[..at], &bytes, &binary()[at + 4..]].concat();
    for (bytes, cause) in [
        (patched(80, [0xFF; 4]), "promises 4294967295 triangles"),
        (patched(80, [5, 0, 0, 0]), "is damaged"),
        (patched(146, f32::NAN.to_le_bytes()), "not a finite number in triangle 2"),
        (patched(146, 1e30_f32.to_le_bytes()), "which no real part has"),
        (text().replacen("1.5", "1,5", 1).into(), "with a decimal point on line 4"),
        ("solid a\nendsolid a".into(), "holds no triangles"),
        ("<!DOCTYPE html>".into(), "is not STL"),
        ("version https://git-lfs.github.com/spec/v1".into(), "Git LFS pointer"),
    ] {
        let error = load_one("a.stl", bytes).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_damage_is_survived("a.stl", &binary());
}
