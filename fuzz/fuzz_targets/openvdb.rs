//! OpenVDB files and streams.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| hotwork_fuzz::exercise_as(
    b" BDV\0\0\0\0",
    data,
    &Default::default()
));
