//! NanoVDB files and bare buffers. Half of the inputs skip the checksums, which would stop most changes.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut options = hotwork_vdb::ReadOptions::default();
    options.ignore_checksums = data.first().is_some_and(|byte| byte % 2 == 0);
    hotwork_fuzz::exercise_as(b"NanoVDB", data, &options);
});
