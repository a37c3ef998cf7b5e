//! Simulated time as a whole number, so that it never drifts and compares exactly.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// Microseconds of simulated time: a moment since the start of the run, or a duration.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Tick(pub u64);

impl Tick {
    /// The start of the run.
    pub const ZERO: Self = Self(0);
    /// Ticks in one second.
    pub const PER_SECOND: u64 = 1_000_000;

    /// The nearest tick. Negative times give zero.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * Self::PER_SECOND as f64).round() as u64)
    }

    /// This time in seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / Self::PER_SECOND as f64
    }
}

impl Add for Tick {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Tick {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
