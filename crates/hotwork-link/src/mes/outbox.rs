//! The folder where results wait: one JSON file for each, named for its key.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use hotwork_core::Mistake;
use serde_json::Value;

const PREFIX: &str = "hotwork-";
/// The folder within for results that the server will not have.
const REJECTED: &str = "rejected";

/// Results on disk.
pub struct Outbox {
    folder: PathBuf,
    /// What all keys of this run start with. They sort by time.
    run: String,
}

impl Outbox {
    /// Opens the folder, with whatever earlier runs have left in it.
    pub fn open(folder: &Path) -> Result<Self, Mistake> {
        fs::create_dir_all(folder).map_err(|error| {
            let message = format!("results cannot be kept in {}: {error}", folder.display());
            Mistake::new(message, "name a folder that can be written in `mes.outbox`")
        })?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let run = format!(
            "{PREFIX}{:013}-{:016x}",
            now.as_millis(),
            RandomState::new().hash_one(std::process::id())
        );
        let outbox = Self { folder: folder.to_owned(), run };
        // A run may have been killed between writing a result and naming it.
        for file in outbox.files("new") {
            if fs::read(&file).is_ok_and(|bytes| serde_json::from_slice::<Value>(&bytes).is_ok()) {
                let _ = fs::rename(&file, file.with_extension("json"));
            }
        }
        Ok(outbox)
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Stores a result so that it outlasts a power cut. `part` tells it from the others of this run.
    pub fn put(&self, part: &str, mut result: Value) -> io::Result<()> {
        let key = format!("{}-{part}", self.run);
        let new = self.folder.join(format!("{key}.new"));
        result["key"] = key.into();
        let mut file = File::create_new(&new)?;
        file.write_all(result.to_string().as_bytes())?;
        file.sync_all()?;
        drop(file);
        match fs::rename(&new, new.with_extension("json")) {
            // Another run has opened the outbox, and done it.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            renamed => renamed,
        }
    }

    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let ours = entries.map(|entry| entry.path()).filter(|file| {
            let is_key = |key: &str| {
                key.starts_with(PREFIX)
                    && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            };
            file.extension().is_some_and(|its| its == extension)
                && file.file_stem().and_then(|stem| stem.to_str()).is_some_and(is_key)
        });
        let mut files: Vec<_> = ours.collect();
        files.sort();
        files
    }

    /// The results that wait, oldest first.
    pub fn waiting(&self) -> Vec<PathBuf> {
        self.files("json")
    }

    /// Sets a result aside, so that it holds up no others.
    pub(super) fn reject(&self, file: &Path) -> io::Result<PathBuf> {
        let aside = self.folder.join(REJECTED).join(file.file_name().unwrap_or_default());
        fs::create_dir_all(self.folder.join(REJECTED))?;
        fs::rename(file, &aside).map(|()| aside)
    }
}
