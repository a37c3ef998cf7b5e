//! What the library offers and no other test calls. It keeps working, so these only ever grow.

use std::io::Cursor;

use hotwork_vdb::{
    AnyGrid, AxisOrder, Brush, BrushMode, ByteOrder, Filter, Format, Frustum, Grid, GridClass,
    Half, IndexBox, MetaValue, RawLayout, ScalarType, Sequence, ValueType, Volume, VolumeFile,
    WriteOptions,
};

use crate::round_trip;

#[test]
fn types_and_formats_are_known_by_name_and_by_content() {
    use ScalarType::*;
    let scalars =
        [Bool, Uint8, Int8, Uint16, Int16, Uint32, Int32, Uint64, Int64, Float16, Float32, Float64];
    assert_eq!(scalars.map(ScalarType::bytes), [1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8]);
    assert_eq!(scalars.map(|each| ScalarType::from_name(each.name())), scalars.map(Some));
    for label in [ValueType::Int32, ValueType::Int64, ValueType::Bool, ValueType::Mask] {
        assert_eq!(ValueType::from_name(label.name()), Some(label));
        assert_eq!(Filter::default_for(label), Filter::Nearest);
    }
    let layout = RawLayout::from_name("skull_4x5x6_uint16le.raw");
    assert_eq!(
        (layout.size, layout.scalar, layout.byte_order),
        (Some([4, 5, 6]), Some(Uint16), Some(ByteOrder::Little))
    );
    assert_eq!(AxisOrder::default(), AxisOrder::Xyz);
    assert_eq!(Format::from_extension("skull.raw"), Some(Format::Raw));
    assert_eq!(Format::from_content(b"\x93NUMPY\x01\x00"), Some(Format::Npy));
    assert!(Sequence::is_pattern("smoke_##.vdb") && !Sequence::is_pattern("take #2/smoke.vdb"));
    // IEEE 754's binary16.
    assert_eq!((Half::from_f32(1.0).to_bits(), Half::from_bits(0xC000).to_f32()), (0x3C00, -2.0));
    let frustum = Frustum::new([0.0; 3], [8.0; 3], 0.5, 2.0);
    assert_eq!((frustum.index_min, frustum.index_max), ([0.0; 3], [8.0; 3]));
}

#[test]
fn voxels_leaves_and_tiles_can_be_reached() {
    let mut any = AnyGrid::from(Grid::new(0.0_f32));
    assert!(matches!(any, AnyGrid::Float(_)) && any.as_grid_mut::<f64>().is_none());
    let ramp = any.as_grid_mut::<f32>().unwrap();
    (0..5).for_each(|x| ramp.set([x, 0, 0], 3.0 * x as f32));
    assert_eq!(
        (ramp.leaf_at([7; 3]).unwrap().active_count(), ramp.class()),
        (5, GridClass::Unknown)
    );
    assert_eq!(ramp.accessor().gradient_index([2.0, 0.0, 0.0]), [3.0, 0.0, 0.0]);

    let mut squared = ramp.clone().with_name("squared");
    assert!(squared.same_voxels(ramp));
    squared.combine_with(ramp, |(a, active), (b, _)| (a * b, active)).unwrap();
    assert!(squared.get([4, 0, 0]) == 144.0 && !squared.same_voxels(ramp));

    let (mut full, cube) = (Grid::new(0_i32), IndexBox::new([0; 3], [127; 3]));
    full.fill(&cube, 1, true).unwrap();
    assert_eq!(full.active_tiles().map(|tile| tile.bbox()).reduce(|a, b| a.union(&b)), Some(cube));
    let corner = cube.intersection(&IndexBox::new([120; 3], [200; 3]));
    assert_eq!(corner, Some(IndexBox::new([120; 3], [127; 3])));

    let mut brush = Brush::new(BrushMode::Set([1.0; 3]), 2.0);
    (brush.hardness, brush.strength) = (0.0, 1.0);
    assert_eq!([0.0, 1.0, 2.0].map(|distance| brush.weight(distance)), [1.0, 0.5, 0.0]);
}

#[test]
fn every_kind_of_metadata_survives_a_file() {
    use MetaValue::*;
    let values = [
        Bool(true),
        Int32(-2),
        Int64(1 << 40),
        Float(0.5),
        Double(0.1),
        String("é".into()),
        Vec2i([1, 2]),
        Vec2f([1.0, 2.0]),
        Vec2d([1.0, 2.0]),
        Vec3i([1, 2, 3]),
        Vec3f([3.0; 3]),
        Vec3d([3.0; 3]),
        Vec4i([4; 4]),
        Vec4f([4.0; 4]),
        Vec4d([4.0; 4]),
        Mat4f(Default::default()),
        Mat4d(Default::default()),
    ];
    let mut volume = Volume::new([Grid::new(0.0_f32)]);
    volume.metadata.extend((0..).map(|number| format!("item {number}")).zip(values));
    assert_eq!(
        round_trip(&volume, Format::OpenVdb, &WriteOptions::default()).metadata,
        volume.metadata
    );
}

#[test]
fn a_volume_goes_to_any_sink_and_a_staged_file_appears_only_when_committed() {
    let mut grid = Grid::new(0.0_f32).with_name("density");
    grid.set([1, 2, 3], 4.0);
    let (volume, options, mut sink) =
        (Volume::new([grid]), WriteOptions::default(), Cursor::new(Vec::new()));
    volume.write_to(&mut sink, Format::OpenVdb, &options).unwrap();
    let file = VolumeFile::from_bytes(sink.into_inner()).unwrap();
    assert!(file.grids()[0].instance_of.is_none() && file.grids()[0].unread.is_empty());
    assert_eq!(file.read(None).unwrap().probe([1, 2, 3]), ([4.0, 0.0, 0.0], true));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("smoke.vdb");
    drop(volume.stage(&path, &options).unwrap());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    let (staged, _) = volume.stage(&path, &options).unwrap();
    assert!(!path.exists());
    staged.commit().unwrap();
    assert_eq!(VolumeFile::open(&path).unwrap().grids()[0].name, "density");
}
