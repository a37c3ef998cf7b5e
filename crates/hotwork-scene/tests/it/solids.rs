use crate::shop::{Shop, result};

/// A corner of a cube of side 30, whose volume is 4500.
const CORNER: &str = "v 0 0 0\nv 30 0 0\nv 0 30 0\nv 0 0 30\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn scene(shape: &str) -> String {
    format!(
        "duration = \"1 s\"\n[[billet]]\nsteel = \"1084\"\nrefinement = 0.4\nshape = {{ {shape} }}\n"
    )
}

#[test]
fn blades_and_meshes_have_the_volume_of_their_drawing() {
    let shop = Shop::new();
    shop.write("corner.obj", CORNER);
    let wedge = r#"kind = "blade", outline = [[0, 0, 0.03], [0.1, 0, 0.03]], thickness = "5 mm", edge = "1 mm""#;
    for (shape, volume_mm3) in [
        (r#"kind = "mesh", file = "corner.obj", unit = "mm""#, 4500.0),
        (wedge, 9000.0),
        (&format!(r#"{wedge}, bevel = "10 mm""#), 13_000.0),
        (&format!(r#"{wedge}, tip_thickness = "3 mm""#), 7500.0),
    ] {
        let found_mm3 = result(&shop.run(&scene(shape)), "billet").volume_m3 * 1e9;
        // A tapered bevel is twisted, and drawn with flat faces.
        assert!((found_mm3 / volume_mm3 - 1.0).abs() < 0.005, "{shape}: {found_mm3}");
    }
    let drop_point =
        r#"kind = "blade", length = "8 in", width = "30 mm", thickness = "4 mm", edge = "1 mm""#;
    let size_m = result(&shop.run(&scene(drop_point)), "billet").size_m;
    assert!(
        size_m.iter().zip([0.2032, 0.03, 0.004]).all(|(a, b)| (a - b).abs() < 1e-6),
        "{size_m:?}"
    );
}

#[test]
fn a_shape_that_makes_no_solid_is_an_error_with_its_line() {
    let shop = Shop::new();
    shop.write("corner.obj", CORNER);
    shop.write("open.obj", CORNER.replace("f 2 3 4\n", ""));
    for (shape, cause) in [
        (r#"kind = "mesh", file = "corner.obj""#, "states no unit"),
        (r#"kind = "mesh", file = "open.obj", unit = "mm""#, "not closed"),
        (
            r#"kind = "blade", length = "8 in", thickness = "4 mm", edge = "1 mm""#,
            "`length` and `width`",
        ),
        (
            r#"kind = "blade", length = "8 in", width = "1 in", thickness = "1 mm", edge = "2 mm""#,
            "thicker than its spine",
        ),
    ] {
        let errors = shop.load(&scene(shape), &[]).err().unwrap().to_string();
        assert!(errors.contains(cause) && errors.contains("scene.toml:5"), "{errors}");
    }
}
