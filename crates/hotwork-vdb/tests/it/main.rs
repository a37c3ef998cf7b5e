//! The integration tests of `hotwork-vdb`.

mod expected;

use std::path::PathBuf;

/// A path under the folder of other people's volume files.
fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("HOTWORK_TEST_DATA").expect("HOTWORK_TEST_DATA is set"))
        .join("volumes")
        .join(name)
}
