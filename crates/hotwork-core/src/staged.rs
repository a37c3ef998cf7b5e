//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::FileError;

impl FileError {
    /// A file that could not be written.
    pub fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::new(
            path,
            format!("cannot be written: {cause}"),
            "check that the disk has room and that you may write there",
        )
    }
}

/// An empty file under a temporary name beside its final one. Dropping it removes it.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    /// Makes the target's folder if need be.
    pub fn new(target: &Path) -> Result<Self, FileError> {
        let folder = target
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        // Made by hand, because a temporary file would be readable by its owner alone.
        let file = fs::create_dir_all(folder).and_then(|()| {
            tempfile::Builder::new()
                .prefix(".hotwork-")
                .suffix(".part")
                .make_in(folder, |path| File::create_new(path))
        });
        let temporary =
            file.map_err(|error| FileError::unwritable(target, error))?.into_temp_path();
        Ok(Self { temporary, target: target.to_owned() })
    }

    /// A staged file that holds these bytes.
    pub fn with_bytes(target: &Path, bytes: &[u8]) -> Result<Self, FileError> {
        let staged = Self::new(target)?;
        fs::write(staged.path(), bytes).map_err(|error| FileError::unwritable(target, error))?;
        Ok(staged)
    }

    /// Where to write.
    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// The final name.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Gives the file its name, in place of any that has it.
    pub fn replace(self) -> Result<(), FileError> {
        self.temporary
            .persist(&self.target)
            .map_err(|error| FileError::unwritable(&self.target, error.error))
    }

    /// Gives the file its name, unless another has it.
    pub fn create(self) -> Result<(), FileError> {
        self.temporary
            .persist_noclobber(&self.target)
            .map_err(|error| FileError::unwritable(&self.target, error.error))
    }
}
