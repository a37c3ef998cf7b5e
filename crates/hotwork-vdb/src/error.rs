//! The one error type of the crate.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system could not read or write a file.
    Io,
    /// The content is in none of the formats that this crate reads.
    UnknownFormat,
    /// The file ends before the data that it promises.
    Truncated,
    /// The file breaks the rules of its format.
    Corrupt,
    /// The file or the request is valid, but uses something that this crate cannot handle.
    Unsupported,
    /// There is no such grid or frame.
    NotFound,
    /// The work would pass one of the stated limits.
    TooLarge,
    /// An argument makes no sense, such as a voxel size of zero.
    InvalidArgument,
}

/// What went wrong, and where. Its text names the file, the grid and the byte, as far as they are known.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    path: Option<PathBuf>,
    grid: Option<String>,
    offset: Option<u64>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            path: None,
            grid: None,
            offset: None,
        }))
    }

    pub(crate) fn corrupt(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Corrupt, format!("the file is corrupt: {message}"))
    }

    pub(crate) fn truncated(message: impl fmt::Display) -> Self {
        Self::new(
            ErrorKind::Truncated,
            format!("the file is cut short: {message}; copy or export it again"),
        )
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn at(mut self, offset: u64) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub(crate) fn in_grid(mut self, name: &str) -> Self {
        self.0.grid.get_or_insert_with(|| name.to_owned());
        self
    }

    pub(crate) fn in_file(mut self, path: Option<&Path>) -> Self {
        if self.0.path.is_none() {
            self.0.path = path.map(Path::to_owned);
        }
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file, if the data came from one.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The name of the grid that was being read or written.
    pub fn grid(&self) -> Option<&str> {
        self.0.grid.as_deref()
    }

    /// The position in the file, in bytes, at or just before the damage.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }
}

/// A name from a file, made safe and short enough for a message.
pub(crate) fn quoted(name: &str) -> String {
    let mut text = String::from("`");
    for (count, letter) in name.chars().enumerate() {
        if count == 80 {
            text.push('…');
            break;
        } else if letter.is_control() {
            text.extend(letter.escape_default());
        } else {
            text.push(letter);
        }
    }
    text + "`"
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{}: ", path.display())?;
        }
        match (self.grid(), self.offset()) {
            (Some(grid), Some(offset)) => write!(f, "grid {}, byte {offset}: ", quoted(grid))?,
            (Some(grid), None) => write!(f, "grid {}: ", quoted(grid))?,
            (None, Some(offset)) => write!(f, "byte {offset}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let mend = if error.kind() == std::io::ErrorKind::NotFound {
            "; check the folder and the name"
        } else {
            ""
        };
        Self::new(ErrorKind::Io, format!("{error}{mend}"))
    }
}
