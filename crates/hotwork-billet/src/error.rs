//! Why a billet cannot be advanced.

use glam::DVec3;

/// The heat solver met a value that is not a number. The state is left as it was before that step.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the temperature at {:.1} mm in the billet's own axes is not a number", *.place_m * 1e3)]
pub struct Diverged {
    /// The centre of the first cell at fault, in the body's own axes.
    pub place_m: DVec3,
}
