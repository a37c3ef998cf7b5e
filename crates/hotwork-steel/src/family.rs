//! The steels that are refused by name or by composition.

use hotwork_core::Mistake;

/// Kinds of steel that the models do not describe.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Family {
    Stainless,
    HighSpeed,
    HighAlloyTool,
}

impl Family {
    /// Refuses `subject` because it belongs to this family.
    pub(crate) fn refuse(self, subject: &str) -> Mistake {
        let reason = match self {
            Self::Stainless => {
                "a stainless steel: its chromium carbides and slow transformations are beyond \
                 the models"
            }
            Self::HighSpeed => {
                "a high-speed steel: it hardens by alloy carbides, which the models leave out"
            }
            Self::HighAlloyTool => {
                "a high-alloy tool steel: it hardens by alloy carbides, which the models leave out"
            }
        };
        Mistake::new(
            format!("{subject} is {reason}"),
            "use a carbon or low-alloy steel, such as 1084, O1, 52100 or 4140",
        )
    }
}
