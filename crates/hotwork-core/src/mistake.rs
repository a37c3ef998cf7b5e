//! The error of a crate that does not know where its input came from.

/// What is wrong with something that the user gave. The caller puts the file, key or flag in front.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}; {mend}")]
pub struct Mistake {
    /// The cause, which quotes the user's text: `"20" has no unit`.
    pub message: String,
    /// What to do about it.
    pub mend: String,
}

impl Mistake {
    /// From the cause and the mend.
    pub fn new(message: impl Into<String>, mend: impl Into<String>) -> Self {
        Self { message: message.into(), mend: mend.into() }
    }
}
