//! The integration tests of `hotwork-vdb`.

#[path = "../../peers/compile.rs"]
mod compile;
mod damage;
mod dense;
mod edits;
mod expected;
mod files;
mod generate;
mod mesh;
mod offered;
mod peers;
mod round_trips;
mod sampling;

use std::path::PathBuf;

use hotwork_vdb::{Format, Volume, VolumeFile, WriteOptions};

/// A path under the folder of other people's volume files.
fn data(name: &str) -> PathBuf {
    let folder = std::env::var_os("HOTWORK_TEST_DATA").expect("HOTWORK_TEST_DATA is set");
    PathBuf::from(folder).join("volumes").join(name)
}

/// The default options, with changes.
fn options(change: impl FnOnce(&mut WriteOptions)) -> WriteOptions {
    let mut options = WriteOptions::default();
    change(&mut options);
    options
}

/// What reading a written file gives.
fn round_trip(volume: &Volume, format: Format, options: &WriteOptions) -> Volume {
    VolumeFile::from_bytes(volume.to_bytes(format, options).unwrap().0).unwrap().read_all().unwrap()
}
