//! DDS, NumPy and raw files, built here byte by byte from their specifications.

use hotwork_vdb::{
    AnyGrid, AxisOrder, ByteOrder, Encoding, ErrorKind, Format, Grid, LossKind, RawLayout,
    ReadOptions, ScalarType, Transform, Volume, VolumeFile,
};

use crate::{options, round_trip};

fn read(bytes: &[u8]) -> AnyGrid {
    VolumeFile::from_bytes(bytes).unwrap().read(None).unwrap()
}

/// A DDS file from its pixel format's flags, code, bit count and masks.
fn dds([width, height, depth]: [u32; 3], pixel_format: [u32; 7], rest: &[u8]) -> Vec<u8> {
    let words = [
        &[124, 0x80_1007, height, width, 0, depth][..],
        &[0; 12],
        &[32],
        &pixel_format,
        &[0x1008, 0x20_0000, 0, 0, 0],
    ]
    .concat();
    b"DDS "
        .iter()
        .copied()
        .chain(words.into_iter().flat_map(u32::to_le_bytes))
        .chain(rest.iter().copied())
        .collect()
}

fn four_cc(code: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
}

fn dx10(size: [u32; 3], format: u32, data: &[u8]) -> Vec<u8> {
    dds(
        size,
        four_cc(b"DX10"),
        &[[format, 4, 0, 1, 0].map(u32::to_le_bytes).as_flattened(), data].concat(),
    )
}

#[track_caller]
fn assert_value(grid: &AnyGrid, index: [i32; 3], expected: [f64; 3]) {
    let value = grid.probe(index).0;
    // Grids hold single precision.
    assert!(
        (0..3).all(|i| (value[i] - expected[i]).abs() < 1e-6),
        "{value:?} at {index:?} is not {expected:?}"
    );
}

#[test]
fn plain_dds_formats_are_read_under_both_headers() {
    let bytes: Vec<u8> = (0..24).map(|n| 10 * n).collect();
    for file in [
        dds([4, 3, 2], [0x2_0000, 0, 8, 0xff, 0, 0, 0], &bytes),
        dds([4, 3, 2], [2, 0, 8, 0, 0, 0, 0xff], &bytes),
        dx10([4, 3, 2], 61, &bytes),
    ] {
        assert_value(&read(&file), [1, 2, 1], [210.0 / 255.0, 0.0, 0.0]);
    }
    // 0x3800 is one half, and 0xc000 minus two.
    for file in [
        dds([1, 1, 2], four_cc(&[111, 0, 0, 0]), &[0, 0x38, 0, 0xc0]),
        dx10([1, 1, 2], 54, &[0, 0x38, 0, 0xc0]),
    ] {
        assert_eq!(read(&file).stats().sum[0], -1.5);
    }
    assert_value(
        &read(&dx10([1; 3], 2, [0.25, 7.0, 0.5, 1.0].map(f32::to_le_bytes).as_flattened())),
        [0; 3],
        [0.25, 7.0, 0.5],
    );
    assert_value(
        &read(&dds([1; 3], [0x40, 0, 16, 0xf800, 0x7e0, 0x1f, 0], &[0x20, 0xf8])),
        [0; 3],
        [1.0, 1.0 / 63.0, 0.0],
    );
    assert_value(&read(&dx10([1; 3], 28, &[255, 51, 0, 9])), [0; 3], [1.0, 0.2, 0.0]);
    assert!(
        VolumeFile::from_bytes(dx10([4; 3], 98, &[0; 64]))
            .unwrap_err()
            .to_string()
            .contains("DXGI format 98")
    );
}

#[test]
fn block_formats_follow_the_specification_in_both_of_their_modes() {
    // The eight texels of the first two rows have the numbers 0 to 7.
    let bc4 = |a: u8, b: u8| [a, b, 0x88, 0xc6, 0xfa, 0, 0, 0];
    let grid = read(&dds([4, 2, 2], four_cc(b"ATI1"), &[bc4(240, 100), bc4(100, 200)].concat()));
    for (z, levels) in
        [[240, 100, 220, 200, 180, 160, 140, 120], [100, 200, 120, 140, 160, 180, 0, 255]]
            .into_iter()
            .enumerate()
    {
        (0..8).for_each(|n| {
            assert_value(
                &grid,
                [n % 4, n / 4, z as i32],
                [f64::from(levels[n as usize]) / 255.0, 0.0, 0.0],
            )
        });
    }
    assert_value(&read(&dx10([4, 2, 1], 81, &bc4(0x80, 127))), [2, 0, 0], [-0.6, 0.0, 0.0]);
    // Red and blue, and then blue and red, with the numbers 0 to 3 in the first row.
    let grid = read(&dx10(
        [4, 1, 2],
        71,
        &[[0, 0xf8, 0x1f, 0, 0xe4, 0, 0, 0], [0x1f, 0, 0, 0xf8, 0xe4, 0, 0, 0]].concat(),
    ));
    assert_value(&grid, [2, 0, 0], [2.0 / 3.0, 0.0, 1.0 / 3.0]);
    assert_value(&grid, [2, 0, 1], [0.5, 0.0, 0.5]);
    assert_value(&grid, [3, 0, 1], [0.0; 3]);
}

fn ramp() -> Grid<f32> {
    let values: Vec<_> = (0..10 * 6 * 4).map(|n| (n + 1) as f32 / 240.0).collect();
    Grid::from_dense([10, 6, 4], &values, 0.0).unwrap()
}

#[test]
fn every_dds_encoding_stays_within_its_step_and_reports_its_error() {
    use ScalarType::*;
    // A block spans 33/240. BC4 has 7 steps in it and BC1 has 3, and their ends are rounded to 8 and 5 bits.
    let span = 33.0 / 240.0;
    let bounds =
        [(Float32, 0.0), (Float16, 0.5 / 2048.0), (Uint8, 0.5 / 255.0), (Uint16, 0.5 / 65_535.0)]
            .map(|(scalar, bound)| (Encoding::Scalar(scalar), bound));
    for (encoding, bound) in bounds.into_iter().chain([
        (Encoding::Bc4, span / 14.0 + 0.5 / 255.0),
        (Encoding::Bc1, span / 6.0 + 0.5 / 31.0),
    ]) {
        for (legacy, vector) in [(false, false), (true, false), (false, true), (true, true)] {
            let grid = if vector && encoding != Encoding::Bc4 {
                AnyGrid::from(ramp().map(|v| [v, 1.0 - v, 0.0]))
            } else {
                ramp().into()
            };
            let options = options(|options| {
                (options.encoding, options.legacy_header, options.mips) =
                    (Some(encoding), legacy, true)
            });
            let (bytes, losses) =
                Volume::new([grid.clone()]).to_bytes(Format::Dds, &options).unwrap();
            let (again, original) =
                (read(&bytes).to_grid::<[f64; 3]>(), grid.to_grid::<[f64; 3]>());
            let error = original
                .active_voxels()
                .flat_map(|(index, value)| {
                    [0, 1, 2].map(|i| (again.get(index)[i] - value[i]).abs())
                })
                .fold(0.0, f64::max);
            assert!(error <= bound + 1e-7, "{encoding:?}: {error}");
            assert_eq!(
                losses.iter().find_map(|loss| loss.largest_error).unwrap_or(0.0),
                error,
                "{encoding:?}"
            );
        }
    }
}

#[test]
fn a_mip_level_holds_means_and_covers_the_same_space() {
    let bytes = Volume::new([ramp()])
        .to_bytes(Format::Dds, &options(|options| options.mips = true))
        .unwrap()
        .0;
    assert_eq!(bytes.len(), 148 + 4 * (240 + 5 * 3 * 2 + 2 + 1));
    let mut options = ReadOptions::default();
    options.mip_level = 1;
    let half = VolumeFile::from_bytes_with(&bytes, &options).unwrap().read(None).unwrap();
    assert_value(&half, [0; 3], [(1.0 + 0.5 + 5.0 + 30.0) / 240.0, 0.0, 0.0]);
    assert_eq!(half.to_grid::<f32>().world_bbox(), ramp().world_bbox());
    options.mip_level = 4;
    assert_eq!(
        VolumeFile::from_bytes_with(&bytes, &options).unwrap_err().kind(),
        ErrorKind::NotFound
    );
}

fn npy(dictionary: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x02\0", &(dictionary.len() as u32).to_le_bytes()[..], dictionary.as_bytes(), data]
        .concat()
}

#[test]
fn numpy_arrays_are_read_in_every_order() {
    let data: Vec<u8> = (0..72_i16).flat_map(|n| (-n).to_be_bytes()).collect();
    let file = |fortran: &str, shape: &str| {
        npy(&format!("{{'shape': {shape}, \"descr\": '>i2', 'fortran_order': {fortran}}}"), &data)
    };
    assert_value(&read(&file("False", "(6, 3, 4)")), [1, 2, 3], [-23.0, 0.0, 0.0]);
    assert_value(&read(&file("True", "(6L, 3L, 4L, 1L,)")), [1, 2, 3], [-67.0, 0.0, 0.0]);
    assert_value(&read(&file("False", "(2, 3, 4, 3)")), [1, 0, 2], [-42.0, -43.0, -44.0]);
    assert_value(&read(&file("True", "(2, 3, 4, 3)")), [1, 0, 2], [-13.0, -37.0, -61.0]);
    let mut stack = ReadOptions::default();
    stack.axes = AxisOrder::Zyx;
    assert_value(
        &VolumeFile::from_bytes_with(file("False", "(6, 3, 4)"), &stack)
            .unwrap()
            .read(None)
            .unwrap(),
        [3, 2, 1],
        [-23.0, 0.0, 0.0],
    );
    let written = round_trip(
        &Volume::new([ramp()]),
        Format::Npy,
        &options(|options| options.axes = Some(AxisOrder::Zyx)),
    );
    assert_eq!(written.grids[0].probe([3, 2, 1]).0[0], f64::from(ramp().get([1, 2, 3])));

    let kind = |bytes: Vec<u8>| VolumeFile::from_bytes(bytes).unwrap_err().kind();
    assert_eq!(kind(file("False", "(8, 9)")), ErrorKind::Unsupported);
    assert_eq!(kind(file("False", "(4000000000, 4000000000, 4000000000)")), ErrorKind::Truncated);
    assert_eq!(
        kind(npy("{'descr': '|O', 'fortran_order': False, 'shape': (1, 1, 1)}", &[0; 8])),
        ErrorKind::Unsupported
    );
}

#[test]
fn raw_voxels_are_described_by_their_name_or_by_the_caller() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str, raw: RawLayout| {
        std::fs::write(folder.path().join(name), (0..24).collect::<Vec<u8>>()).unwrap();
        let mut options = ReadOptions::default();
        options.raw = raw;
        VolumeFile::open_with(folder.path().join(name), &options)?.read(None)
    };
    let named = |name: &str| open(name, RawLayout::default());
    assert_value(&named("half_box_4x3x2_uint8.raw").unwrap(), [1, 2, 1], [21.0, 0.0, 0.0]);
    assert_value(&named("box4x3x2.RAW").unwrap(), [1, 2, 1], [21.0, 0.0, 0.0]);
    assert_value(&named("a_2x3x2_uint16.raw").unwrap(), [1, 0, 0], [770.0, 0.0, 0.0]);
    assert_value(&named("a_2x3x2_uint16_be.bin").unwrap(), [1, 0, 0], [515.0, 0.0, 0.0]);
    assert_value(&named("a_2x2x2x3_u8.raw").unwrap(), [1, 0, 0], [3.0, 4.0, 5.0]);
    let mut given = RawLayout::default();
    (given.size, given.scalar, given.byte_order) =
        (Some([1, 1, 12]), Some(ScalarType::Int16), Some(ByteOrder::Big));
    assert_value(&open("b_4x3x2_uint8.dat", given).unwrap(), [0, 0, 1], [515.0, 0.0, 0.0]);
    assert!(
        named("a_4x3x3_uint8.raw")
            .unwrap_err()
            .to_string()
            .contains("need 36 bytes, but the file has 24")
    );
    assert_eq!(named("a_2x3x2_uint8.raw").unwrap_err().kind(), ErrorKind::Corrupt);
    assert_eq!(named("a.raw").unwrap_err().kind(), ErrorKind::UnknownFormat);
}

#[test]
fn a_raw_file_is_written_as_its_name_says() {
    let folder = tempfile::tempdir().unwrap();
    let volume = Volume::new([Grid::from_dense([2, 1, 1], &[258.0_f32, 70_000.0], 0.0).unwrap()]);
    let path = folder.path().join("a_2x1x1_uint16_be.raw");
    let losses = volume.save(&path).unwrap();
    assert_eq!(std::fs::read(path).unwrap(), [1, 2, 255, 255]);
    assert_eq!(losses.iter().find_map(|loss| loss.largest_error), Some(4465.0));
    assert!(
        volume
            .save(folder.path().join("a_1x1x2_uint16.raw"))
            .unwrap_err()
            .to_string()
            .contains("2x1x1")
    );
}

#[test]
fn a_dense_file_says_what_it_loses() {
    let mut sparse = ramp().with_name("density").with_transform(Transform::uniform(0.5).unwrap());
    sparse.erase([3; 3]);
    let kinds = |volume: Volume| {
        volume
            .to_bytes(Format::Npy, &Default::default())
            .unwrap()
            .1
            .iter()
            .map(|loss| loss.kind)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        kinds(Volume::new([ramp().with_name("heat"), sparse])),
        [LossKind::Grid, LossKind::Transform, LossKind::States]
    );
    assert_eq!(kinds(Volume::new([ramp()])), []);
}
