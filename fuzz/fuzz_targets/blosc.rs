//! Blosc frames and BloscLZ streams. The input is the frame of the one leaf of an OpenVDB stream.
#![no_main]

use std::sync::LazyLock;

use hotwork_vdb::{Grid, Leaf, VolumeFile};

/// A file of one leaf, up to the size of that leaf's frame.
static OPENING: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut grid = Grid::new(0.0_f32);
    grid.insert_leaf(Leaf::filled([0; 3], 1.0, true));
    let mut bytes = grid.to_vdb_bytes().unwrap();
    // The leaf's record opens with its full mask. As a stream, the file does not say where it ends.
    let frame_size_at = bytes.windows(64).rposition(|mask| mask == [0xff; 64]).unwrap() + 65;
    bytes.truncate(frame_size_at);
    bytes[20] = 0;
    bytes
});

libfuzzer_sys::fuzz_target!(|frame: &[u8]| {
    hotwork_fuzz::exercise(VolumeFile::from_bytes(
        [&OPENING[..], &(frame.len() as u64).to_le_bytes(), frame].concat(),
    ));
});
