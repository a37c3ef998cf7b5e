//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

/// Where a writer puts its bytes.
pub(crate) trait Sink: Write + Seek {}

impl<S: Write + Seek> Sink for S {}

/// A complete file that waits under a temporary name beside its final one. Dropping it removes it.
///
/// Stage several, and commit them only once all are written, to make a sequence whole or not at all.
#[derive(Debug)]
#[must_use = "a staged file is removed unless it is committed"]
pub struct StagedFile {
    temporary: Option<PathBuf>,
    target: PathBuf,
}

impl StagedFile {
    pub(crate) fn write(
        path: &Path,
        write: &mut dyn FnMut(&mut dyn Sink) -> Result<()>,
    ) -> Result<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        // A link is written through, and not replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) || target.file_name().is_none() {
            return Err(Error::invalid(
                "this is not a plain file, so it cannot be replaced; give the name of a file",
            ));
        }
        // There is no process number on WebAssembly, where asking for one panics.
        let process = if cfg!(target_family = "wasm") { 0 } else { std::process::id() };
        let (file, temporary) = loop {
            let temporary = target
                .with_file_name(format!(".hotwork-{process}-{}.part", COUNT.fetch_add(1, Relaxed)));
            match File::create_new(&temporary) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                file => break (file?, temporary),
            }
        };
        let staged = Self { temporary: Some(temporary), target };
        let mut file = BufWriter::with_capacity(1 << 16, file);
        write(&mut file)?;
        file.flush()?;
        if let Some(old) = old {
            file.get_ref().set_permissions(old.permissions())?;
        }
        Ok(staged)
    }

    /// Gives the file its final name in one step, replacing any file that has it.
    pub fn commit(mut self) -> Result<()> {
        if let Some(temporary) = &self.temporary {
            fs::rename(temporary, &self.target)
                .map_err(|error| Error::from(error).in_file(Some(&self.target)))?;
        }
        self.temporary = None;
        Ok(())
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            // The caller is already reporting the error that led here.
            let _ = fs::remove_file(temporary);
        }
    }
}
