//! Seeded random grids through our own writers and readers.

use hotwork_vdb::{
    AnyGrid, Compression, Encoding, Format, Grid, Half, IndexBox, LossKind, NanoVersion,
    ScalarType, ValueType, Volume, VolumeFile,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::generate::{CODECS, TYPES, config, grid, linear, noise, volume};
use crate::{options, round_trip};

/// The largest difference between the values of two float grids with the same leaves.
fn largest_difference(a: &Grid<f32>, b: &Grid<f32>) -> f64 {
    let pairs = a.leaves().zip(b.leaves()).flat_map(|(a, b)| a.values().iter().zip(b.values()));
    pairs.map(|(a, b)| (f64::from(*a) - f64::from(*b)).abs()).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn openvdb_keeps_everything(volume in volume(&TYPES), codec in select(&CODECS[..]), as_stream in any::<bool>()) {
        let options = options(|options| options.compression = Some(codec));
        let (mut bytes, losses) = volume.to_bytes(Format::OpenVdb, &options).unwrap();
        prop_assert_eq!(losses, []);
        // Without this flag a reader must find each grid by walking over the one before.
        bytes[20] = u8::from(!as_stream);
        let again = VolumeFile::from_bytes(bytes).unwrap().read_all().unwrap();
        prop_assert_eq!(&again, &volume);
        for (grid, original) in again.grids.iter().zip(&volume.grids) {
            prop_assert_eq!(grid.shares_voxels_with(&again.grids[0]), original.shares_voxels_with(&volume.grids[0]));
        }
    }

    #[test]
    fn saving_as_half_rounds_each_value_once(
        grid in grid(select(&[ValueType::Float, ValueType::Double, ValueType::Vec3f, ValueType::Vec3d][..]), linear()),
        codec in select(&CODECS[..]),
    ) {
        let options = options(|options| (options.compression, options.encoding) = (Some(codec), Some(Encoding::Scalar(ScalarType::Float16))));
        let mut rounded = grid.clone();
        rounded.update(|value, active| (value.map(|c| Half::from_f32(c as f32).to_f32().into()), active));
        rounded.set_saved_as_half(true);
        prop_assert_eq!(round_trip(&Volume::new([grid]), Format::OpenVdb, &options), Volume::new([rounded]));
    }

    #[test]
    fn nanovdb_keeps_values_states_and_transforms(
        grids in prop::collection::vec(grid(select(&TYPES[..]), linear()), 1..3),
        codec in select(&CODECS[..]),
        version in select(&[NanoVersion::V32_4, NanoVersion::V32_9][..]),
        bare in any::<bool>(),
    ) {
        let options = options(|options| {
            (options.compression, options.nanovdb_version) = (Some(codec), Some(version));
            options.bare_buffer = bare && codec == Compression::None;
        });
        let again = round_trip(&Volume::new(grids.clone()), Format::NanoVdb, &options).grids;
        prop_assert_eq!(again.len(), grids.len());
        for (again, grid) in again.iter().zip(&grids) {
            prop_assert_eq!(again, &grid.to_type(again.value_type()));
            prop_assert_eq!(again.value_type() != grid.value_type(), matches!(grid.value_type(), ValueType::Half | ValueType::Vec3i));
        }
    }

    #[test]
    fn quantising_keeps_its_bound_and_reports_the_true_error(
        grid in grid(Just(ValueType::Float), linear()),
        choice in 0..4_usize,
        tolerance in 0.01..60.0,
    ) {
        // Values span under 600 within a leaf, and round to the nearest step. 1e-4 covers single precision at that size.
        let (encoding, bound) = [
            (Encoding::Fp4, 300.0 / 15.0), (Encoding::Fp8, 300.0 / 255.0), (Encoding::Fp16, 300.0 / 65_535.0), (Encoding::FpN { tolerance }, tolerance),
        ][choice];
        let (bytes, losses) = Volume::new([grid.clone()]).to_bytes(Format::NanoVdb, &options(|options| options.encoding = Some(encoding))).unwrap();
        let (again, grid) = (VolumeFile::from_bytes(bytes).unwrap().read(None).unwrap().to_grid::<f32>(), grid.to_grid::<f32>());
        prop_assert_eq!(again.active_mask(), grid.active_mask());
        let error = largest_difference(&again, &grid);
        prop_assert!(error <= bound + 1e-4);
        prop_assert_eq!(losses.iter().find_map(|loss| loss.largest_error).unwrap_or(0.0), error);
    }

    #[test]
    fn numpy_keeps_the_values_of_a_box(grid in grid(select(&TYPES[..]), linear()), corner in [1..20, 1..20, 1..20]) {
        let bounds = IndexBox::new([-3, -9, 0], corner);
        let again = round_trip(&Volume::new([grid.clone()]), Format::Npy, &options(|options| options.dense_box = Some(bounds))).grids.remove(0);
        let own_box = again.active_bbox().unwrap();
        prop_assert_eq!(own_box.size(), bounds.size());
        prop_assert_eq!(again.to_grid::<[f64; 3]>().to_dense(&own_box).unwrap(), grid.to_grid::<[f64; 3]>().to_dense(&bounds).unwrap());
    }
}

#[test]
fn odd_numbers_and_the_ends_of_index_space_survive() {
    let mut grid = Grid::new(-0.0_f32);
    for (n, value) in
        [f32::NAN, f32::INFINITY, 0.0, f32::MIN_POSITIVE / 4.0].into_iter().enumerate()
    {
        grid.set([i32::MAX, i32::MIN, n as i32], value);
        grid.accessor_mut().set_state([i32::MIN, 0, i32::MAX - n as i32], value, false);
    }
    let mut integers = Grid::new(i64::MIN);
    integers.set([0; 3], i64::MAX - 1);
    let volume = Volume::new([AnyGrid::from(grid), integers.into()]);
    for format in [Format::OpenVdb, Format::NanoVdb] {
        assert_eq!(round_trip(&volume, format, &Default::default()), volume);
    }
}

/// Several batches of every reader and writer.
fn large() -> Volume {
    let values: Vec<_> =
        (0..136 * 120 * 112).map(|n| if n % 7 == 0 { 0.0 } else { noise(n / 3) as f32 }).collect();
    Volume::new([Grid::from_dense([136, 120, 112], &values, 0.0).unwrap()])
}

#[test]
fn a_grid_of_many_batches_survives_on_disk() {
    let (volume, folder) = (large(), tempfile::tempdir().unwrap());
    for name in ["a.vdb", "a.nvdb"] {
        for codec in CODECS {
            let path = folder.path().join(name);
            volume.save_with(&path, &options(|options| options.compression = Some(codec))).unwrap();
            assert_eq!(
                VolumeFile::open(path).unwrap().read_all().unwrap(),
                volume,
                "{name} {codec:?}"
            );
        }
    }
}

#[test]
#[cfg(feature = "parallel")]
fn the_bytes_do_not_depend_on_the_thread_count() {
    let volume = large();
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let blosc = options(|options| options.compression = Some(Compression::Blosc));
            (
                [Format::OpenVdb, Format::NanoVdb]
                    .map(|format| volume.to_bytes(format, &blosc).unwrap()),
                volume.grids[0].stats(),
            )
        })
    };
    assert!(on(1) == on(5));
}

#[test]
fn the_uuid_follows_the_content() {
    let uuid = |value: f32| {
        Grid::from_dense([2, 1, 1], &[1.0, value], 0.0).unwrap().to_vdb_bytes().unwrap()[21..57]
            .to_vec()
    };
    assert_eq!(uuid(2.0), uuid(2.0));
    assert_ne!(uuid(2.0), uuid(3.0));
}

#[test]
fn the_chosen_nanovdb_version_sets_the_magic_numbers() {
    let volume = Volume::new([Grid::new(0.0_f32)]);
    let new = Some(NanoVersion::V32_9);
    for (version, bare, magic) in [
        (None, false, b"NanoVDB0"),
        (None, true, b"NanoVDB0"),
        (new, false, b"NanoVDB2"),
        (new, true, b"NanoVDB1"),
    ] {
        let options =
            options(|options| (options.nanovdb_version, options.bare_buffer) = (version, bare));
        assert!(volume.to_bytes(Format::NanoVdb, &options).unwrap().0.starts_with(magic));
    }
}

#[test]
fn nanovdb_says_what_it_cannot_hold() {
    let frustum = hotwork_vdb::Frustum::new([0.0; 3], [8.0; 3], 0.5, 1.0);
    let mut grid = Grid::from_dense([8; 3], &[[1, 2, 3]; 512], [0; 3])
        .unwrap()
        .with_class(hotwork_vdb::GridClass::FogVolume);
    grid.set_transform(grid.transform().with_frustum(frustum).unwrap());
    grid.metadata_mut().insert("creator".into(), "a test".into());
    let losses = Volume::new([grid]).to_bytes(Format::NanoVdb, &Default::default()).unwrap().1;
    let kinds: Vec<_> = losses.iter().map(|loss| loss.kind).collect();
    assert_eq!(
        kinds,
        [LossKind::Metadata, LossKind::Transform, LossKind::ValueType, LossKind::Metadata]
    );
    assert!(losses[0].to_string().contains("`creator`"));
}
