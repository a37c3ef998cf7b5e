//! Writes the first inputs of each target into `corpus/`: small files of every type, codec and encoding.

use std::path::Path;

use hotwork_vdb::{
    AnyGrid, Compression, Encoding, Format, Frustum, Grid, IndexBox, Leaf, NanoVersion, ScalarType,
    Transform, ValueType, Volume, WriteOptions,
};

fn keep(target: &str, bytes: &[u8]) -> std::io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    std::fs::create_dir_all(&folder)?;
    let name = bytes
        .iter()
        .fold(0_u64, |hash, &byte| hash.wrapping_mul(1_000_003).wrapping_add(byte.into()));
    std::fs::write(folder.join(format!("seed-{name:016x}")), bytes)
}

fn variants() -> Vec<WriteOptions> {
    use {Encoding::*, ScalarType::*};
    let mut all = Vec::new();
    let scalars = [Uint8, Int16, Uint16, Uint64, Float16].map(Scalar);
    for encoding in [Fp4, Fp8, Fp16, FpN { tolerance: 0.05 }, Bc1, Bc4]
        .into_iter()
        .chain(scalars)
        .map(Some)
        .chain([None])
    {
        for choice in 0..7 {
            let mut options = WriteOptions::default();
            options.encoding = encoding;
            options.compression =
                [Compression::None, Compression::Zip, Compression::Blosc].get(choice).copied();
            options.nanovdb_version = (choice == 3).then_some(NanoVersion::V32_9);
            (options.bare_buffer, options.mips, options.legacy_header) =
                (choice == 3, choice == 4, choice == 5);
            all.push(options);
        }
    }
    all
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let values: Vec<f32> = (0..9 * 6 * 5).map(|n| (n % 23) as f32 / 22.0).collect();
    let small = Grid::from_dense([9, 6, 5], &values, 0.0)?.with_name("density");
    let mut tiled = small.clone().with_transform(
        Transform::default().with_frustum(Frustum::new([0.0; 3], [9.0; 3], 0.5, 2.0))?,
    );
    tiled.fill(&IndexBox::new([16; 3], [23; 3]), 2.0, false)?;
    let mut volumes = vec![
        Volume::new([small.clone(), small.clone()]),
        Volume::new([tiled]),
        Volume::new([Grid::new(1.0_f32)]),
    ];
    let types = [
        ValueType::Vec3f,
        ValueType::Double,
        ValueType::Int64,
        ValueType::Bool,
        ValueType::Mask,
        ValueType::Half,
    ];
    volumes.extend(
        types.map(|value_type| Volume::new([AnyGrid::from(small.clone()).to_type(value_type)])),
    );
    for (number, volume) in volumes.iter().enumerate() {
        for options in variants()
            .iter()
            .filter(|options| options.encoding.is_none() || number == 0 || number == 3)
        {
            for (target, format) in [
                ("openvdb", Format::OpenVdb),
                ("nanovdb", Format::NanoVdb),
                ("dds", Format::Dds),
                ("npy", Format::Npy),
            ] {
                // Most options belong to other formats, and are refused.
                if let Ok((mut bytes, _)) = volume.to_bytes(format, options) {
                    keep(target, &bytes)?;
                    if format == Format::OpenVdb {
                        // The same as a stream.
                        bytes[20] = 0;
                        keep(target, &bytes)?;
                    }
                }
            }
        }
    }
    for name in ["a_2x2x2_uint16_be.raw", "b2x4x2.raw", "c_##_1x1x1x3_f32", "d_2x1x1_uint64le.raw"]
    {
        keep(
            "raw",
            &[name.as_bytes(), b"\n", &[7; 16][..if name.contains("x3") { 12 } else { 16 }]]
                .concat(),
        )?;
    }
    let mut leaf = Leaf::filled([0; 3], 0.0_f32, true);
    leaf.parts_mut()
        .0
        .iter_mut()
        .zip(values.iter().cycle())
        .for_each(|(place, value)| *place = *value);
    let mut grid = Grid::new(0.0);
    grid.insert_leaf(leaf);
    let file = grid.to_vdb_bytes()?;
    let mut frame = file
        [file.windows(64).rposition(|mask| mask == [0xff; 64]).ok_or("no leaf")? + 73..]
        .to_vec();
    keep("blosc", &frame)?;
    // The same header over one BloscLZ stream: a literal, and a match of 2047 bytes.
    frame.truncate(20);
    frame[2] = 0x11;
    frame.extend([12, 0, 0, 0, 0, 1, 0xe0, 255, 255, 255, 255, 255, 255, 255, 253, 0]);
    frame[12..16].copy_from_slice(&36_u32.to_le_bytes());
    Ok(keep("blosc", &frame)?)
}
