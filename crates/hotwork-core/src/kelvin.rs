//! Absolute temperature, as a type, so that it is never taken for Celsius.

use serde::{Deserialize, Serialize};

/// An absolute temperature.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Kelvin(pub f64);

impl Kelvin {
    /// 0 °C.
    pub const ZERO_CELSIUS: Self = Self(273.15);
    /// 20 °C.
    pub const ROOM: Self = Self::from_celsius(20.0);

    /// The temperature of that many degrees Celsius.
    pub const fn from_celsius(celsius: f64) -> Self {
        Self(celsius + Self::ZERO_CELSIUS.0)
    }

    /// This temperature in degrees Celsius.
    pub const fn to_celsius(self) -> f64 {
        self.0 - Self::ZERO_CELSIUS.0
    }
}

/// Whole degrees Celsius, as a shop says them, unless the format gives a precision.
impl std::fmt::Display for Kelvin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.*} °C", f.precision().unwrap_or(0), self.to_celsius())
    }
}
