//! Reading a user's file within a size limit, and saying why that fails.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::{decode_text, nearest};

/// Why a file could not be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` {cause}; {mend}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The rest of a sentence that starts with the file's name: "does not exist".
    pub cause: String,
    /// What to do about it.
    pub mend: String,
}

impl FileError {
    /// `cause` is the rest of a sentence that starts with the file's name.
    pub fn new(path: &Path, cause: impl Into<String>, mend: impl Into<String>) -> Self {
        Self { path: path.to_owned(), cause: cause.into(), mend: mend.into() }
    }

    /// The file's name and the cause, without the mend.
    pub fn message(&self) -> String {
        format!("`{}` {}", self.path.display(), self.cause)
    }

    /// The error for a file that is not there, which suggests a neighbour with a like name.
    pub fn missing(path: &Path) -> Self {
        const NEIGHBOURS_COMPARED: usize = 2000;
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let mend = match folder.read_dir() {
            Err(_) => format!("check the path: there is no folder `{}`", folder.display()),
            Ok(entries) => {
                let names =
                    entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
                let mut names: Vec<String> = names.take(NEIGHBOURS_COMPARED).collect();
                names.sort();
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                match nearest(&name, names.iter().map(String::as_str)) {
                    Some(near) if near == name => "it is a link to a file that is gone".to_owned(),
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "check the path, or put the file there".to_owned(),
                }
            }
        };
        Self::new(path, "does not exist", mend)
    }

    /// Succeeds if `path` is a plain file, and gives its size in bytes.
    pub fn check(path: &Path) -> Result<u64, Self> {
        let facts = path.metadata().map_err(|error| Self::from_io(path, &error))?;
        if facts.is_file() {
            Ok(facts.len())
        } else {
            let cause = if facts.is_dir() { "is a folder" } else { "is not a plain file" };
            Err(Self::new(path, cause, "give the path of a file"))
        }
    }

    fn from_io(path: &Path, error: &std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::missing(path),
            _ => Self::new(
                path,
                format!("cannot be read: {error}"),
                "check the path and its permissions",
            ),
        }
    }
}

/// The bytes of a plain file of at most `limit_bytes`.
pub fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    let too_large = || {
        let limit = match limit_bytes >> 20 {
            0 => format!("{limit_bytes} bytes"),
            mebibytes => format!("{mebibytes} MiB"),
        };
        FileError::new(
            path,
            format!("is larger than {limit}, the limit for its kind"),
            "check that it is the right file, or make it smaller",
        )
    };
    let size = FileError::check(path)?;
    if size > limit_bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(usize::try_from(size).map_err(|_| too_large())?);
    File::open(path)
        .and_then(|file| file.take(limit_bytes.saturating_add(1)).read_to_end(&mut bytes))
        .map_err(|error| FileError::from_io(path, &error))?;
    if bytes.len() as u64 > limit_bytes { Err(too_large()) } else { Ok(bytes) }
}

/// The text of a plain file of at most `limit_bytes`, decoded by [`decode_text`].
pub fn read_text(path: &Path, limit_bytes: u64) -> Result<String, FileError> {
    decode_text(&read_bytes(path, limit_bytes)?).ok_or_else(|| {
        FileError::new(
            path,
            "is not a text file",
            "check that it is the right file, and save it as plain UTF-8 text",
        )
    })
}

/// Enough of a file's start to tell what kind of file it is.
pub fn first_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut start)?;
    Ok(start)
}
