//! Why a steel cannot be used.

/// A steel that is unknown, badly written, or of a kind that the models do not describe.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}; {mend}")]
pub struct SteelError {
    /// The cause, which quotes the user's text.
    pub message: String,
    /// What to write instead.
    pub mend: String,
}

impl SteelError {
    pub(crate) fn new(message: impl Into<String>, mend: impl Into<String>) -> Self {
        Self { message: message.into(), mend: mend.into() }
    }

    /// Refuses `subject` because it belongs to `family`.
    pub(crate) fn refused(subject: &str, family: Family) -> Self {
        let reason = match family {
            Family::Stainless => {
                "a stainless steel: its chromium carbides and slow transformations are beyond \
                 the models"
            }
            Family::HighSpeed => {
                "a high-speed steel: it hardens by alloy carbides, which the models leave out"
            }
            Family::HighAlloyTool => {
                "a high-alloy tool steel: it hardens by alloy carbides, which the models leave out"
            }
        };
        Self::new(
            format!("{subject} is {reason}"),
            "use a carbon or low-alloy steel, such as 1084, O1, 52100 or 4140",
        )
    }
}

/// Kinds of steel that the models do not describe.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Family {
    Stainless,
    HighSpeed,
    HighAlloyTool,
}
