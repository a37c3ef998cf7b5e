//! Other people's files, against the values that OpenVDB, NanoVDB and Pillow find in them.

use hotwork_vdb::{AnyGrid, Stats, VolumeFile};
use serde_json::{Value, json};

use crate::data;

/// The entries of `expected.json` whose file names end so.
pub fn entries(ending: &str) -> Vec<(String, Value)> {
    let all: serde_json::Map<_, _> =
        serde_json::from_slice(&std::fs::read(data("expected.json")).unwrap()).unwrap();
    let entries: Vec<_> = all.into_iter().filter(|(name, _)| name.ends_with(ending)).collect();
    assert!(!entries.is_empty());
    entries
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap()],
    }
}

fn index(sample: &Value) -> [i32; 3] {
    serde_json::from_value(sample["index"].clone()).unwrap()
}

#[track_caller]
fn assert_near(actual: [f64; 3], expected: &Value, tolerance: f64, what: &str) {
    for (actual, expected) in actual.into_iter().zip(numbers(expected)) {
        assert!(
            (actual - expected).abs() <= tolerance * expected.abs().max(1.0),
            "{what}: {actual} is not {expected}"
        );
    }
}

fn check_topology(stats: &Stats, expected: &Value, place: &str) {
    assert_eq!(stats.active_voxels, expected["active_voxels"], "{place}");
    assert_eq!(stats.active_tiles, expected["active_tiles"], "{place}");
    assert_eq!(stats.leaves, expected["leaves"], "{place}");
    assert_eq!(
        json!(stats.index_bbox.map(|bounds| [bounds.min, bounds.max])),
        expected["index_bbox"],
        "{place}"
    );
}

/// Values must be exact. Sums and positions may differ by the order of additions in double precision.
fn check_values(grid: &AnyGrid, expected: &Value, place: &str) {
    let stats = grid.stats();
    check_topology(&stats, expected, place);
    assert_near(grid.background(), &expected["background"], 0.0, place);
    assert_near(stats.sum, &expected["sum"], 1e-12, place);
    for (actual, expected) in [(stats.min, &expected["min"]), (stats.max, &expected["max"])] {
        assert_eq!(actual.is_none(), expected.is_null(), "{place}");
        actual.into_iter().for_each(|actual| assert_near(actual, expected, 0.0, place));
    }
    for sample in expected["samples"].as_array().unwrap() {
        let (value, active) = grid.probe(index(sample));
        assert_near(value, &sample["value"], 0.0, place);
        assert_eq!(active, sample["active"], "{place}");
        let world = grid.transform().world_from_index(index(sample).map(f64::from));
        assert_near(world, &sample["world"], 1e-13, place);
        assert_near(grid.transform().index_from_world(world), &sample["index"], 1e-12, place);
    }
}

fn check_file(name: &str, entry: &Value) {
    let file = VolumeFile::open(data(name)).unwrap();
    let version =
        entry["version"].as_str().map_or_else(|| entry["file_version"].to_string(), String::from);
    assert_eq!(file.version(), version, "{name}");
    let mut order: Vec<_> = (0..file.grids().len()).collect();
    order.sort_by_key(|&index| &file.grids()[index].name);
    let expected_grids = entry["grids"].as_array().unwrap();
    assert_eq!(order.len(), expected_grids.len(), "{name}");
    for (index, expected) in order.into_iter().zip(expected_grids) {
        let info = &file.grids()[index];
        let place = format!("{name}: {}", info.name);
        assert_eq!(info.name, expected["name"], "{place}");
        // OpenVDB reports the values of a mask as `bool`.
        assert_eq!(info.type_name.replace("mask", "bool"), expected["value_type"], "{place}");
        assert_eq!(info.class.name(), expected["class"], "{place}");
        assert_near(info.transform.voxel_size(), &expected["voxel_size"], 1e-15, &place);
        check_topology(&file.read_active_mask(index).unwrap().stats(), expected, &place);
        if expected.get("samples").is_none() {
            assert!(file.read_index(index).unwrap_err().to_string().contains(&info.type_name));
            continue;
        }
        let grid = file.read_index(index).unwrap();
        if expected.get("map").is_some() {
            assert_eq!(grid.transform().map_name(), expected["map"], "{place}");
            assert_eq!(grid.saved_as_half(), expected["saved_as_half"], "{place}");
        }
        check_values(&grid, expected, &place);
    }
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn openvdb_files_hold_what_openvdb_finds() {
    entries(".vdb").iter().for_each(|(name, entry)| check_file(name, entry));
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn every_grid_can_be_drawn_and_stored_as_fog() {
    for (name, _) in entries(".vdb") {
        for grid in VolumeFile::open(data(&name)).unwrap().read_all().unwrap().grids {
            let fog = grid.to_fog().unwrap();
            assert!(fog.transform().rows().is_some(), "{name}");
            assert_eq!(fog.active_bbox().is_some(), grid.active_bbox().is_some(), "{name}");
            let again =
                VolumeFile::from_bytes(fog.to_vdb_bytes().unwrap()).unwrap().read(None).unwrap();
            assert_eq!(again, fog.into(), "{name}");
        }
    }
}
