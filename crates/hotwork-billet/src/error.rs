//! Why a billet cannot be made or advanced.

use glam::DVec3;

/// A shape, a setting or a curve that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}; {mend}")]
pub struct BilletError {
    /// The cause.
    pub message: String,
    /// What to do instead.
    pub mend: String,
}

impl BilletError {
    pub(crate) fn new(message: impl Into<String>, mend: impl Into<String>) -> Self {
        Self { message: message.into(), mend: mend.into() }
    }
}

/// The heat solver met a value that is not a number. The state is left as it was before that step.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the temperature at {:.1} mm in the billet's own axes is not a number", *.place_m * 1e3)]
pub struct Diverged {
    /// The centre of the first cell at fault, in the body's own axes.
    pub place_m: DVec3,
}
