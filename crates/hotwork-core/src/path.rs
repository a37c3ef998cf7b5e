//! Paths as users write them.

use std::path::{Path, PathBuf};

/// A path that starts from `folder`, and may have been written on Windows.
pub fn path_from(folder: &Path, written: &str) -> PathBuf {
    let exact = folder.join(written);
    if exact.exists() { exact } else { folder.join(written.replace('\\', "/")) }
}

/// What follows the last full stop of a file's name, in lower case. It is empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
