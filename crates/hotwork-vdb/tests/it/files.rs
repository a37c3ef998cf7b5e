//! Finding grids and frames, and writing whole or not at all.

use hotwork_vdb::{Compression, ErrorKind, Format, Grid, IndexBox, Sequence, Volume, VolumeFile};

use crate::options;

fn dot(name: &str, x: i32) -> Grid<f32> {
    let mut grid = Grid::new(0.0).with_name(name);
    grid.set([x, 0, 0], 1.0);
    grid
}

fn bytes(grids: &[Grid<f32>]) -> Vec<u8> {
    Volume::new(grids.to_vec()).to_bytes(Format::OpenVdb, &Default::default()).unwrap().0
}

#[test]
fn grids_are_found_by_name_by_number_or_by_default() {
    let file =
        VolumeFile::from_bytes(bytes(&[dot("heat", 0), dot("density", 1), dot("density", 2)]))
            .unwrap();
    assert_eq!(
        [None, Some("heat"), Some("density"), Some("density[1]")]
            .map(|name| file.find(name).unwrap()),
        [1, 0, 1, 2]
    );
    let error = file.read(Some("densty")).unwrap_err();
    assert_eq!(
        error.to_string(),
        "there is no grid named `densty`; the file has `heat`, `density`, `density`"
    );
    assert_eq!(file.read_index(3).unwrap_err().kind(), ErrorKind::NotFound);
    assert!(
        VolumeFile::from_bytes(bytes(&[]))
            .unwrap()
            .read(None)
            .unwrap_err()
            .to_string()
            .contains("no grids at all")
    );
}

#[test]
fn a_grid_of_an_unknown_type_is_named_and_skipped() {
    let mut bytes = bytes(&[dot("density", 0), dot("heat", 1)]);
    let at = bytes.windows(10).position(|window| window == b"Tree_float").unwrap();
    bytes[at..at + 10].copy_from_slice(b"Tree_mat3s");
    let file = VolumeFile::from_bytes(bytes).unwrap();
    assert_eq!((file.grids()[0].type_name.as_str(), file.grids()[0].value_type), ("mat3s", None));
    assert_eq!(file.read(None).unwrap().name(), "heat");
    assert_eq!(file.read_all().unwrap().grids, [dot("heat", 1).into()]);
    assert_eq!(file.read_index(0).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_file_is_known_by_its_content_and_not_its_name() {
    let folder = tempfile::tempdir().unwrap();
    for format in [Format::OpenVdb, Format::NanoVdb, Format::Dds, Format::Npy] {
        let path = folder.path().join("wrong_4x4x4_uint8.raw");
        std::fs::write(
            &path,
            Volume::new([dot("density", 0)]).to_bytes(format, &Default::default()).unwrap().0,
        )
        .unwrap();
        let file = VolumeFile::open(path).unwrap();
        assert_eq!((file.format(), file.read(None).unwrap().stats().sum[0]), (format, 1.0));
    }
}

#[test]
fn a_sequence_spans_missing_and_empty_frames_and_moving_bounds() {
    let folder = tempfile::tempdir().unwrap();
    let pattern = folder.path().join("take2_####.vdb");
    for (frame, grids) in [
        (-1, vec![dot("density", -1)]),
        (2, vec![]),
        (3, vec![dot("density", 3)]),
        (10_000, vec![dot("density", 9)]),
    ] {
        Volume::new(grids).save(Sequence::frame_path(&pattern, frame)).unwrap();
    }
    std::fs::write(folder.path().join("take2_final.vdb"), "").unwrap();
    let sequence = Sequence::find(&pattern).unwrap();
    assert_eq!(
        sequence.frames().iter().map(|(frame, _)| *frame).collect::<Vec<_>>(),
        [-1, 2, 3, 10_000]
    );
    assert_eq!(Sequence::find(folder.path().join("take2_0003.vdb")).unwrap(), sequence);
    let place =
        |frame| sequence.read(frame, None).unwrap().map(|grid| grid.active_bbox().unwrap().min[0]);
    assert_eq!(
        [-5, 1, 2, 3, 500, 20_000].map(place),
        [Some(-1), Some(-1), None, Some(3), Some(3), Some(9)]
    );
    assert_eq!(
        Sequence::find(folder.path().join("other_#.vdb")).unwrap_err().kind(),
        ErrorKind::NotFound
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.vdb");
    std::fs::write(&path, "old").unwrap();
    // The second grid fails only after the first has been written.
    let mut bad = dot("heat", 1);
    bad.metadata_mut().insert(String::new(), "no name".into());
    assert!(
        Volume::new([dot("density", 0), bad])
            .save(&path)
            .unwrap_err()
            .to_string()
            .contains("out.vdb: grid `heat`")
    );
    drop(Volume::new([dot("density", 0)]).stage(&path, &Default::default()).unwrap());
    assert_eq!(std::fs::read(&path).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_option_that_the_format_lacks_is_an_error() {
    let zip = options(|options| options.compression = Some(Compression::Zip));
    let error = Volume::new([dot("density", 0)]).to_bytes(Format::Dds, &zip).unwrap_err();
    assert_eq!(
        error.to_string(),
        "a choice of compression is for OpenVDB or NanoVDB files, and this one is DDS"
    );
}

#[test]
fn a_tile_of_4096_cubed_costs_almost_nothing() {
    let mut grid = Grid::new(0.0_f32);
    grid.fill(&IndexBox::new([0; 3], [4095; 3]), 0.5, true).unwrap();
    let volume = Volume::new([grid]);
    for format in [Format::OpenVdb, Format::NanoVdb] {
        let bytes = volume.to_bytes(format, &Default::default()).unwrap().0;
        assert!(bytes.len() < 2000);
        let fog = VolumeFile::from_bytes(bytes).unwrap().read(None).unwrap().to_fog().unwrap();
        assert_eq!((fog.active_voxel_count(), fog.stats().sum[0]), (1 << 36, (1_u64 << 35) as f64));
        assert!(fog.memory_bytes() < 200);
    }
    assert_eq!(
        volume.to_bytes(Format::Npy, &Default::default()).unwrap_err().kind(),
        ErrorKind::TooLarge
    );
}

#[test]
fn translation_and_unitary_maps_are_read_and_written_back() {
    let quarter_turn =
        [0.0, 1.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    for (name, numbers, world) in [
        ("TranslationMap", &[1.0_f64, 2.0, 3.0][..], [2.0, 2.0, 3.0]),
        ("UnitaryMap", &quarter_turn, [0.0, 1.0, 0.0]),
    ] {
        // As a stream the file has no offsets, so its map of five vectors can give way to one of another length.
        let mut stream = bytes(&[dot("density", 1)]);
        stream[20] = 0;
        let at = stream.windows(15).position(|window| window == b"UniformScaleMap").unwrap();
        let map = (name.len() as u32)
            .to_le_bytes()
            .into_iter()
            .chain(name.bytes())
            .chain(numbers.iter().flat_map(|x| x.to_le_bytes()));
        stream.splice(at - 4..at + 15 + 5 * 24, map);
        let volume = VolumeFile::from_bytes(stream).unwrap().read_all().unwrap();
        let again = crate::round_trip(&volume, Format::OpenVdb, &Default::default());
        let transform = again.grids[0].transform();
        assert_eq!(
            (transform.map_name(), transform.world_from_index([1.0, 0.0, 0.0])),
            (name, world)
        );
    }
}

#[test]
fn unsigned_nanovdb_values_are_widened_and_other_types_are_skipped() {
    let grid = Grid::from_dense([2, 1, 1], &[-1_i32, 7], 0).unwrap();
    let mut buffer = Volume::new([grid])
        .to_bytes(Format::NanoVdb, &options(|options| options.bare_buffer = true))
        .unwrap()
        .0;
    // With no checksum, and the type's number changed to that of `uint32` and then of `RGBA8`.
    buffer[8..16].fill(0xff);
    buffer[636] = 10;
    assert_eq!(
        VolumeFile::from_bytes(&buffer)
            .unwrap()
            .read(None)
            .unwrap()
            .as_grid::<i64>()
            .unwrap()
            .get([0; 3]),
        4_294_967_295
    );
    buffer[636] = 12;
    assert!(
        VolumeFile::from_bytes(&buffer)
            .unwrap()
            .read(None)
            .unwrap_err()
            .to_string()
            .contains("RGBA8")
    );
}
