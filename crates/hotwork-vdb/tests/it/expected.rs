//! Other people's files, against the values that OpenVDB, NanoVDB and Pillow find in them.

use hotwork_vdb::{AnyGrid, Format, ReadOptions, Stats, VolumeFile};
use serde_json::{Value, json};

use crate::data;

/// The entries of `expected.json` whose file names end so.
fn entries(ending: &str) -> Vec<(String, Value)> {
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

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn nanovdb_files_hold_what_nanovdb_finds() {
    entries(".nvdb").iter().for_each(|(name, entry)| check_file(name, entry));
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn dds_files_hold_what_pillow_finds() {
    for (name, entry) in entries(".dds") {
        let file = VolumeFile::open(data(&name)).unwrap();
        assert_eq!(file.grids()[0].type_name, entry["format"]);
        let (grid, top) = (file.read(None).unwrap(), &entry["top_level"]);
        let stats = grid.stats();
        assert_eq!(
            json!(stats.index_bbox.unwrap().size()),
            json!([entry["width"], entry["height"], entry["depth"]])
        );
        // BC1 decoders may differ by a step. Otherwise only single precision is allowed for.
        let step = if entry["format"] == "BC1" { 1.0 } else { 1e-4 };
        let check = |actual: [f64; 3], expected: &Value, tolerance: f64| {
            for (actual, expected) in actual.into_iter().zip(numbers(expected)) {
                assert!(
                    (255.0 * actual - expected).abs() <= tolerance,
                    "{name}: {} is not {expected}",
                    255.0 * actual
                );
            }
        };
        check(stats.min.unwrap(), &top["min"], step);
        check(stats.max.unwrap(), &top["max"], step);
        check(stats.sum, &top["sum"], 0.5 * step * stats.active_voxels as f64);
        for sample in top["samples"].as_array().unwrap() {
            check(grid.probe(index(sample)).0, &sample["value"], step);
        }
        let mut options = ReadOptions::default();
        options.mip_level = entry["mip_levels"].as_u64().unwrap() as u32 - 1;
        assert_eq!(
            VolumeFile::open_with(data(&name), &options)
                .unwrap()
                .read(None)
                .unwrap()
                .stats()
                .active_voxels,
            1
        );
    }
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn the_plume_is_written_as_the_very_file_that_numpy_wrote() {
    let plume =
        VolumeFile::open(data("third_party/usd_smoke_plume.vdb")).unwrap().read_all().unwrap();
    let theirs = std::fs::read(data("reference/cloud_density.npy")).unwrap();
    assert!(plume.to_bytes(Format::Npy, &Default::default()).unwrap().0 == theirs);
    let grid = VolumeFile::from_bytes(theirs).unwrap().read(None).unwrap();
    assert_eq!(grid.probe([20, 25, 60]).0, plume.grids[0].probe([21, 26, 63]).0);
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn every_openvdb_file_converts_without_loss() {
    for (name, _) in entries(".vdb") {
        let volume = VolumeFile::open(data(&name)).unwrap().read_all().unwrap();
        let (bytes, losses) = volume.to_bytes(Format::OpenVdb, &Default::default()).unwrap();
        assert_eq!(losses, [], "{name}");
        assert_eq!(VolumeFile::from_bytes(bytes).unwrap().read_all().unwrap(), volume, "{name}");
    }
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn points_are_skipped_in_a_stream_while_their_neighbours_load() {
    // The header, the metadata and the count of grids are followed by one grid in each of these files.
    let grid_of = |name: &str, tree: &[u8]| {
        let bytes = std::fs::read(data(name)).unwrap();
        let name_bytes = VolumeFile::from_bytes(&bytes).unwrap().grids()[0].name.len();
        bytes[bytes.windows(tree.len()).position(|window| window == tree).unwrap()
            - 8
            - name_bytes..]
            .to_vec()
    };
    let (puff, points) = (
        grid_of("openvdb/v10_puff_stream.vdb", b"Tree_float"),
        grid_of("third_party/houdini16_points.vdb", b"Tree_pt"),
    );
    let header = std::fs::read(data("openvdb/v10_puff_stream.vdb")).unwrap();
    let stream =
        [&header[..57], &0_u32.to_le_bytes(), &3_u32.to_le_bytes(), &puff, &points, &puff].concat();
    let file = VolumeFile::from_bytes(stream).unwrap();
    assert_eq!(
        file.grids().iter().map(|grid| &grid.type_name).collect::<Vec<_>>(),
        ["float", "ptdataidx32", "float"]
    );
    assert_eq!(
        file.read_all()
            .unwrap()
            .grids
            .iter()
            .map(|grid| grid.stats().active_voxels)
            .collect::<Vec<_>>(),
        [4065, 4065]
    );
}
