//! What can go wrong with a recording.

use crate::FORMAT_VERSION;

/// Why a recording could not be written or read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    /// The disk refused.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The file is something else.
    #[error("it is not a hotwork recording; `hotwork run` makes one")]
    NotARecording,
    /// A later release wrote the file.
    #[error(
        "it has recording format {0}, and this hotwork reads up to {FORMAT_VERSION}; install a newer hotwork"
    )]
    TooNew(u32),
    /// The file ends before its first complete moment.
    #[error("it is cut off before its first moment; run the scene again")]
    Empty,
    /// The bytes contradict the format.
    #[error("it is damaged: {0}; copy it again, or run the scene again")]
    Damaged(String),
    /// One sample is more than a block can hold.
    #[error(
        "`{channel}` needs {bytes} bytes, and a recording holds under 4 GiB in one sample; use a smaller file"
    )]
    TooLarge {
        /// The channel's name.
        channel: String,
        /// The size of the sample.
        bytes: usize,
    },
}

impl RecordError {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
