//! NumPy files, with either order of axes.
#![no_main]

use hotwork_vdb::AxisOrder;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut options = hotwork_vdb::ReadOptions::default();
    options.axes = if data.first().is_some_and(|byte| byte % 2 == 0) {
        AxisOrder::Zyx
    } else {
        AxisOrder::Xyz
    };
    hotwork_fuzz::exercise_as(b"\x93NUMPY", data, &options);
});
