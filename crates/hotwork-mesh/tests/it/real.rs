use std::path::PathBuf;

use glam::DVec3;
use hotwork_mesh::load;

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn the_fanuc_meshes_measure_as_in_trimesh() {
    let folder = PathBuf::from(std::env::var_os("HOTWORK_TEST_DATA").unwrap()).join("machines");
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let meshes = expected["arm"]["meshes"].as_object().unwrap();
    assert_eq!(meshes.len(), 14);
    for (path, facts) in meshes {
        let mesh = load(&folder.join(path), 1.0).unwrap().merged();
        let corner = |key: &str| serde_json::from_value::<DVec3>(facts[key].clone()).unwrap();
        let bounds = mesh.bounds().unwrap();
        // The reference has six decimals, and nine for volumes.
        assert_eq!(mesh.triangles.len(), facts["triangles"], "{path}");
        assert!((mesh.area_m2() - facts["area_m2"].as_f64().unwrap()).abs() < 1e-6, "{path}");
        assert!(
            bounds.min.abs_diff_eq(corner("bbox_min_m"), 1e-6)
                && bounds.max.abs_diff_eq(corner("bbox_max_m"), 1e-6),
            "{path}"
        );
        if let Some(volume_m3) = facts["volume_m3"].as_f64() {
            assert_eq!(mesh.is_closed(), facts["closed"], "{path}");
            assert!((mesh.volume_m3() - volume_m3).abs() < 1e-9, "{path}");
        }
    }
    let forearm =
        load(&folder.join("fanuc_m710_description/meshes/m710ic_50/visual/j4.dae"), 1.0).unwrap();
    assert_eq!(forearm.parts.len(), 3);
    assert_eq!(forearm.parts[2].color, Some([1.0, 1.0, 0.0]));
}
