//! OpenVDB and NanoVDB themselves read what we write. `docs/volumes.md` says how to install them.

use std::path::Path;
use std::process::Command;

use hotwork_vdb::{AnyGrid, Encoding, NanoVersion, ScalarType, ValueType, Volume, VolumeFile};
use proptest::prelude::*;

use crate::compile::{openvdb, output, prefixes, program};
use crate::generate::{CODECS, TYPES, examples, grid, linear, noise, volume};
use crate::options;

fn read(path: &Path) -> Volume {
    VolumeFile::open(path).unwrap().read_all().unwrap()
}

/// OpenVDB sorts grids by name, and writes out the flag for half that we may leave unset.
fn in_order(mut volume: Volume) -> Volume {
    volume.grids.sort_by(|a, b| a.name().cmp(b.name()));
    for grid in &mut volume.grids {
        grid.set_saved_as_half(grid.saved_as_half());
        grid.metadata_mut().entry("name".into()).or_insert("".into());
    }
    volume
}

/// OpenVDB reads our file and writes its own, which our reader, itself checked against OpenVDB's figures, compares.
#[test]
#[ignore = "needs HOTWORK_OPENVDB"]
fn openvdb_finds_equal_values_states_transforms_and_metadata() {
    let folder = tempfile::tempdir().unwrap();
    let (ours, theirs) = (folder.path().join("ours.vdb"), folder.path().join("theirs.vdb"));
    for prefix in prefixes("HOTWORK_OPENVDB") {
        let (peer, version) = openvdb(&prefix);
        let knows_half = version.split('.').next().unwrap().parse::<u32>().unwrap() >= 13;
        for (case, mut volume) in examples(volume(&TYPES), 72).into_iter().enumerate() {
            volume.grids.retain(|grid| knows_half || grid.value_type() != ValueType::Half);
            let as_half = case % 4 == 3;
            let options = options(|options| {
                options.compression = Some(CODECS[case % 3]);
                options.encoding = as_half.then_some(Encoding::Scalar(ScalarType::Float16));
            });
            volume.save_with(&ours, &options).unwrap();
            let expected = in_order(if as_half { read(&ours) } else { volume });
            let way = ["file", "lazy", "stream"][case / 3 % 3];
            let printed = output(Command::new(&peer).arg("copy").args([&ours, &theirs]).arg(way));
            let counted: u64 = printed.lines().map(|line| line.parse::<u64>().unwrap()).sum();
            assert_eq!(
                counted,
                expected.grids.iter().map(|grid| grid.stats().active_voxels).sum::<u64>()
            );
            // OpenVDB takes -0 for 0 among inactive values, and so may lose the sign.
            let unsigned = |mut volume: Volume| {
                volume.grids = volume.grids.iter().map(without_negative_zero).collect();
                volume
            };
            assert_eq!(
                unsigned(in_order(read(&theirs))),
                unsigned(expected),
                "OpenVDB {version}, case {case}, {way}"
            );
        }
    }
}

fn without_negative_zero(grid: &AnyGrid) -> AnyGrid {
    let mut plain = AnyGrid::from(grid.to_grid::<[f64; 3]>().map(|value| value.map(|c| c + 0.0)));
    plain.metadata_mut().insert("type".into(), grid.value_type().name().into());
    plain
}

/// Voxels of every leaf and tile, and of the space beside them.
fn probes(grids: &[AnyGrid]) -> Vec<[i32; 3]> {
    let nodes = grids.iter().flat_map(|grid| {
        let grid = grid.to_grid::<f32>();
        grid.leaves()
            .map(|leaf| leaf.origin())
            .chain(grid.tiles().step_by(97).map(|tile| tile.origin))
            .collect::<Vec<_>>()
    });
    nodes
        .flat_map(|origin| {
            (0..40).map(move |n| {
                [0, 1, 2].map(|i| origin[i] + (9.0 * noise(3 * n + i as u64 + 1)) as i32)
            })
        })
        .collect()
}

#[test]
#[ignore = "needs HOTWORK_NANOVDB"]
fn nanovdb_validates_our_files_and_finds_equal_values_and_statistics() {
    let folder = tempfile::tempdir().unwrap();
    let (path, indices) = (folder.path().join("ours.nvdb"), folder.path().join("indices"));
    let encodings =
        [Encoding::Fp4, Encoding::Fp8, Encoding::Fp16, Encoding::FpN { tolerance: 2.0 }];
    let mixed =
        examples(prop::collection::vec(grid(prop::sample::select(&TYPES[..]), linear()), 1..3), 48);
    let floats = examples(prop::collection::vec(grid(Just(ValueType::Float), linear()), 1..2), 24);
    let cases: Vec<_> = mixed
        .into_iter()
        .map(|grids| (grids, None))
        .chain(floats.into_iter().zip(encodings.map(Some).into_iter().cycle()))
        .collect();
    for prefix in prefixes("HOTWORK_NANOVDB") {
        let peer = program("nanovdb", &prefix, &["-DNDEBUG", "-pthread", "-lz", "-lblosc"]);
        let is_new = output(Command::new(&peer).arg("version")).trim().parse::<u32>().unwrap() >= 7;
        for (case, (grids, encoding)) in cases.iter().enumerate() {
            let options = options(|options| {
                (options.compression, options.encoding) = (Some(CODECS[case % 3]), *encoding);
                options.nanovdb_version =
                    (is_new && case / 4 % 2 == 0).then_some(NanoVersion::V32_9);
            });
            Volume::new(grids.clone()).save_with(&path, &options).unwrap();
            let probes = probes(grids);
            std::fs::write(
                &indices,
                probes.iter().map(|[x, y, z]| format!("{x} {y} {z}\n")).collect::<String>(),
            )
            .unwrap();
            println!("{}: case {case}", prefix.display());
            let printed = output(
                Command::new(&peer).arg(&path).stdin(std::fs::File::open(&indices).unwrap()),
            );
            assert_eq!(printed.lines().count(), grids.len() * probes.len());
            let expected = if encoding.is_some() { read(&path).grids } else { grids.clone() };
            for (line, (grid, index)) in printed
                .lines()
                .zip(expected.iter().flat_map(|grid| probes.iter().map(move |index| (grid, index))))
            {
                let numbers: Vec<f64> = line.split(' ').map(|word| word.parse().unwrap()).collect();
                let (value, active) = grid.probe(*index);
                assert_eq!(
                    numbers[..4],
                    [active.into(), value[0], value[1], value[2]],
                    "{index:?}"
                );
                let world = grid.transform().world_from_index(index.map(f64::from));
                // NanoVDB fuses its multiplications and additions, and indices reach 1e9.
                assert!((0..3).all(|i| (numbers[4 + i] - world[i]).abs() < 1e-5), "{index:?}");
            }
        }
    }
}
