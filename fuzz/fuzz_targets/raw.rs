//! Raw voxels and the names that describe them. The input is a file name, a newline, and the voxels.
#![no_main]

use hotwork_vdb::{RawLayout, ReadOptions, Sequence, VolumeFile};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (name, voxels) = data.split_at(data.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let name = String::from_utf8_lossy(name).into_owned();
    assert!(
        Sequence::is_pattern(&name)
            || Sequence::frame_path(&name, -7) == std::path::Path::new(&name)
    );
    Sequence::frame_path(&name, voxels.len() as i64);
    let mut options = ReadOptions::default();
    options.raw = RawLayout::from_name(&name);
    hotwork_fuzz::exercise(VolumeFile::from_bytes_with(
        voxels.get(1..).unwrap_or_default(),
        &options,
    ));
});
