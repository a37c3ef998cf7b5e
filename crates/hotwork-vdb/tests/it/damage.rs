//! Files that are cut short, corrupt, or claim more than they hold.

use hotwork_vdb::{
    Compression, ErrorKind, Format, Grid, NanoVersion, ReadOptions, Result, Volume, VolumeFile,
};

use crate::generate::{CODECS, noise};
use crate::options;

fn sample() -> Volume {
    let values: Vec<_> = (0..20 * 9 * 9).map(|n| (noise(n / 5) * 8.0).floor() as f32).collect();
    let grid = Grid::from_dense([20, 9, 9], &values, 0.0).unwrap();
    Volume::new([
        grid.clone().with_name("density"),
        grid.map(|value| value + 1.0).with_name("heat"),
    ])
}

fn read(bytes: &[u8]) -> Result<Volume> {
    VolumeFile::from_bytes(bytes)?.read_all()
}

fn written(format: Format, change: impl FnOnce(&mut hotwork_vdb::WriteOptions)) -> Vec<u8> {
    sample().to_bytes(format, &options(change)).unwrap().0
}

fn every_kind_of_file() -> Vec<Vec<u8>> {
    let mut files =
        vec![written(Format::Npy, |_| {}), written(Format::Dds, |options| options.mips = true)];
    files.push(written(Format::NanoVdb, |options| options.bare_buffer = true));
    for codec in CODECS {
        let mut stream = written(Format::OpenVdb, |options| options.compression = Some(codec));
        files.push(stream.clone());
        stream[20] = 0;
        files.extend([
            stream,
            written(Format::NanoVdb, |options| options.compression = Some(codec)),
        ]);
    }
    files
}

/// Every position near the ends, and a few hundred between them.
fn positions(length: usize) -> impl Iterator<Item = usize> {
    (0..300).chain((300..length - 40).step_by(length / 300 + 1)).chain(length - 40..length)
}

#[test]
fn a_file_cut_anywhere_is_refused_with_the_place() {
    for file in every_kind_of_file() {
        for length in positions(file.len()) {
            let error = read(&file[..length]).expect_err("a part must not pass for the whole");
            assert_eq!(error.kind(), ErrorKind::Truncated, "{error}");
            assert!(
                error.offset().unwrap() <= length as u64 && error.to_string().contains("cut short"),
                "{error}"
            );
        }
    }
}

#[test]
fn a_nanovdb_file_cut_between_its_grids_is_refused() {
    let file = written(Format::NanoVdb, |_| {});
    let one_grid = Volume::new(sample().grids.into_iter().take(1))
        .to_bytes(Format::NanoVdb, &Default::default())
        .unwrap()
        .0;
    assert_eq!(read(&file[..one_grid.len()]).unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn huge_numbers_anywhere_give_an_error_or_a_grid_of_modest_size() {
    for mut file in every_kind_of_file() {
        for at in positions(file.len() - 4).step_by(3) {
            let old: [u8; 4] = file[at..at + 4].try_into().unwrap();
            file[at..at + 4].copy_from_slice(&[0xf0, 0xff, 0xff, 0x7f]);
            match read(&file) {
                Ok(volume) => {
                    assert!(volume.grids.iter().all(|grid| grid.memory_bytes() < 1 << 20))
                }
                Err(error) => assert!(error.kind() != ErrorKind::Io, "{error}"),
            }
            file[at..at + 4].copy_from_slice(&old);
        }
    }
}

#[test]
fn one_changed_voxel_fails_nanovdbs_checksum_unless_that_is_ignored() {
    for version in [NanoVersion::V32_4, NanoVersion::V32_9] {
        let mut file = written(Format::NanoVdb, |options| options.nanovdb_version = Some(version));
        *file.last_mut().unwrap() ^= 1;
        let error = read(&file).unwrap_err();
        assert_eq!((error.kind(), error.grid()), (ErrorKind::Corrupt, Some("heat")));
        assert!(error.to_string().contains("checksum"), "{error}");
        let mut options = ReadOptions::default();
        options.ignore_checksums = true;
        assert_eq!(
            VolumeFile::from_bytes_with(file, &options).unwrap().read_all().unwrap().grids.len(),
            2
        );
    }
}

#[test]
fn damage_to_one_grid_does_not_stop_another_from_being_read() {
    let mut bytes =
        written(Format::OpenVdb, |options| options.compression = Some(Compression::Zip));
    let length = bytes.len();
    bytes[length - 30..].fill(0xaa);
    let file = VolumeFile::from_bytes(bytes).unwrap();
    assert_eq!(file.read(Some("density")).unwrap(), sample().grids[0]);
    let error = file.read(Some("heat")).unwrap_err();
    assert!(error.to_string().starts_with("grid `heat`, byte "), "{error}");
    assert!(error.offset().unwrap() > length as u64 - 2100, "{error}");
}

#[test]
fn other_versions_and_other_files_are_named() {
    let mut bytes = written(Format::OpenVdb, |_| {});
    bytes[8] = 221;
    assert!(read(&bytes).unwrap_err().to_string().contains("version 221"));
    assert_eq!(read(b"solid cube\nfacet normal").unwrap_err().kind(), ErrorKind::UnknownFormat);
}
