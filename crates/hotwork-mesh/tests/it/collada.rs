use glam::DVec3;
use hotwork_mesh::UpAxis;

use crate::{assert_damage_is_survived, load_one};

/// A square of 100 cm in red and half of it in no colour, placed twice.
const PLATES: &str = r##"<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">
<asset><unit meter="0.01"/><up_axis>Y_UP</up_axis></asset>
<library_effects><effect id="red"><phong><diffuse><color>0.8 0 0 1</color></diffuse></phong></effect></library_effects>
<library_materials><material id="red"><instance_effect url="#red"/></material></library_materials>
<library_geometries><geometry id="plate"><mesh>
<source id="p"><float_array>0 0 0 100 0 0 100 100 0 0 100 0</float_array></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist material="a"><input semantic="VERTEX" source="#v" offset="1"/><input semantic="TEXCOORD" offset="0"/><vcount>4</vcount><p>9 0 9 1 9 2 9 3</p></polylist>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_nodes><node id="part"><instance_geometry url="#plate"><instance_material symbol="a" target="#red"/></instance_geometry></node></library_nodes>
<library_visual_scenes><visual_scene id="s">
<node><translate>500 0 0</translate><rotate>0 0 1 90</rotate><node><scale>2 1 1</scale><instance_node url="#part"/></node></node>
<node><matrix>1 0 0 0 0 1 0 0 0 0 1 300 0 0 0 1</matrix><instance_node url="#part"/></node>
</visual_scene></library_visual_scenes></COLLADA>"##;

#[test]
fn unit_nodes_instances_and_materials_are_applied() {
    let file = load_one("a.dae", PLATES).unwrap();
    let colors: Vec<_> = file.parts.iter().map(|part| part.color).collect();
    assert_eq!(colors, [Some([0.8, 0.0, 0.0]), None, Some([0.8, 0.0, 0.0]), None]);
    for (part, min, max) in
        [(0, [4.0, 0.0, 0.0], [5.0, 2.0, 0.0]), (2, [0.0, 0.0, 3.0], [1.0, 1.0, 3.0])]
    {
        let bounds = file.parts[part].mesh.bounds().unwrap();
        assert!(
            bounds.min.abs_diff_eq(min.into(), 1e-6) && bounds.max.abs_diff_eq(max.into(), 1e-6),
            "{bounds:?}"
        );
    }
    assert!((file.merged().area_m2() - 4.5).abs() < 1e-6);
    assert!(file.up == UpAxis::Y && file.has_unit);
}

#[test]
fn each_up_axis_stands_up_with_its_right_along_x() {
    for (axis, right, up) in [
        (UpAxis::X, -DVec3::Y, DVec3::X),
        (UpAxis::Y, DVec3::X, DVec3::Y),
        (UpAxis::Z, DVec3::X, DVec3::Z),
    ] {
        let turn = axis.z_up_from_file().matrix3;
        assert!(
            (turn * right).abs_diff_eq(DVec3::X, 1e-15) && (turn * up).abs_diff_eq(DVec3::Z, 1e-15)
        );
    }
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (kind, indices) in
        [("tristrips", "0 1 3 2"), ("trifans", "0 1 2 3"), ("polygons", "0 1 2 3")]
    {
        let file = load_one(
            "a.dae",
            PLATES.replace("triangles", kind).replace("<p>0 1 2", &format!("<p>{indices}")),
        )
        .unwrap();
        let mesh = &file.parts[3].mesh;
        assert!(
            mesh.area_m2() == 1.0 && mesh.normals.iter().all(|normal| normal.z == 1.0),
            "{kind}"
        );
    }
}

#[test]
fn damage_is_named_and_nothing_multiplies_without_end() {
    let doubling: String = (0..40).map(|level| format!(r##"<node id="n{level}"><instance_node url="#n{0}"/><instance_node url="#n{0}"/></node>"##, level + 1)).collect();
    let bomb = PLATES
        .replace("<library_nodes>", &format!("<library_nodes>{doubling}<node id=\"n40\"/>"))
        .replace("#part", "#n0");
    for (text, cause) in [
        (PLATES[..700].to_owned(), "is cut off"),
        (PLATES.replace("<p>0 1 2", "<p>0 1 7"), "uses vertex 7 of 4 in the <p> on line 9"),
        (PLATES.replace("count=\"1\"", "count=\"4000000000\""), "too few indices"),
        (PLATES.replace("<vcount>4", "<vcount>5"), "too few indices"),
        (PLATES.replace("100 100", "100 NaN"), "`NaN` in place of a finite number"),
        (PLATES.replace("0.01", "0"), "gives its unit as `0`"),
        (PLATES.replace("<scale>2", "<scale>1e30"), "which no real part has"),
        (PLATES.replace("url=\"#plate\"", "url=\"b.dae#plate\""), "does not hold"),
        (
            PLATES.replace("id=\"part\">", "id=\"part\"><instance_node url=\"#part\"/>"),
            "holds itself",
        ),
        (bomb, "more than 200000 nodes"),
        ("<node>".repeat(100_000), "nests more than 128"),
    ] {
        let error = load_one("a.dae", text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_damage_is_survived("a.dae", PLATES.as_bytes());
}
