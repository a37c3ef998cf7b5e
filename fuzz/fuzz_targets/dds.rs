//! DDS files, at any of the first mip levels.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut options = hotwork_vdb::ReadOptions::default();
    options.mip_level = data.first().map_or(0, |byte| u32::from(byte % 4));
    hotwork_fuzz::exercise_as(b"DDS ", data, &options);
});
