//! What a format could not keep.

use crate::error::quoted;
use crate::metadata::{CLASS, NAME, SAVED_AS_HALF};
use crate::{AnyGrid, Volume};

/// The broad kind of a [`Loss`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LossKind {
    /// A whole grid is left out.
    Grid,
    /// Values are rounded, held within a range, or left out.
    Values,
    /// Values are stored in another type.
    ValueType,
    /// Which voxels are active.
    States,
    /// Where the voxels are in the world.
    Transform,
    /// A name, a class or other metadata.
    Metadata,
}

impl LossKind {
    /// A name for scripts, such as `value_type`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grid => "grid",
            Self::Values => "values",
            Self::ValueType => "value_type",
            Self::States => "states",
            Self::Transform => "transform",
            Self::Metadata => "metadata",
        }
    }
}

/// Something that a written file does not hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    /// The name of the grid, or `None` for the file as a whole.
    pub grid: Option<String>,
    /// The broad kind.
    pub kind: LossKind,
    /// What is lost, in words.
    pub message: String,
    /// Where values are rounded, the largest change of any, as measured.
    pub largest_error: Option<f64>,
}

impl std::fmt::Display for Loss {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.grid {
            Some(grid) => write!(f, "grid {}: {}", quoted(grid), self.message),
            None => f.write_str(&self.message),
        }
    }
}

#[derive(Default)]
pub(crate) struct Losses(pub Vec<Loss>);

fn list<'a>(keys: impl Iterator<Item = &'a String>) -> Option<String> {
    let keys: Vec<_> = keys.map(|key| quoted(key)).collect();
    (!keys.is_empty()).then(|| keys.join(", "))
}

impl Losses {
    pub fn add(&mut self, grid: &AnyGrid, kind: LossKind, message: impl Into<String>) {
        self.0.push(Loss {
            grid: Some(grid.name().to_owned()),
            kind,
            message: message.into(),
            largest_error: None,
        });
    }

    pub fn rounding(&mut self, grid: &AnyGrid, stored_as: &str, error: f64) {
        if error > 0.0 {
            let message = if error.is_finite() {
                format!(
                    "storing values as {stored_as} loses precision or range: they change by up to {error:.3e}"
                )
            } else {
                format!("some values are beyond what {stored_as} can hold, and are lost")
            };
            self.0.push(Loss {
                grid: Some(grid.name().to_owned()),
                kind: LossKind::Values,
                message,
                largest_error: Some(error),
            });
        }
    }

    /// For a format that holds no metadata of a grid beyond its name and class.
    pub fn metadata(&mut self, grid: &AnyGrid) {
        if let Some(keys) = list(
            grid.metadata()
                .keys()
                .filter(|key| ![NAME, CLASS, SAVED_AS_HALF].contains(&key.as_str())),
        ) {
            self.add(grid, LossKind::Metadata, format!("the metadata {keys} is dropped"));
        }
    }

    /// For a format that holds no metadata of the file.
    pub fn file_metadata(&mut self, volume: &Volume) {
        if let Some(keys) = list(volume.metadata.keys()) {
            let message = format!("the file's metadata {keys} is dropped");
            self.0.push(Loss {
                grid: None,
                kind: LossKind::Metadata,
                message,
                largest_error: None,
            });
        }
    }
}

/// How far a stored number is from the true one. A NaN or an infinity that is kept has no error, and one that is lost or made an infinite one.
#[inline]
pub(crate) fn error_between(exact: f64, stored: f64) -> f64 {
    match (exact - stored).abs() {
        _ if exact == stored || (exact.is_nan() && stored.is_nan()) => 0.0,
        error if error.is_nan() => f64::INFINITY,
        error => error,
    }
}
