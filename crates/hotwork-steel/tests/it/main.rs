//! Grades and the point model, against published figures and measurements.

#[path = "../../examples/calibrate/data.rs"]
mod data;
mod grades;
mod measurements;
mod point;

use hotwork_core::Kelvin;
use hotwork_steel::Steel;

/// Asserts that two numbers agree within a tolerance.
#[macro_export]
macro_rules! assert_near {
    ($found:expr, $wanted:expr, $tolerance:expr) => {{
        let (found, wanted, tolerance): (f64, f64, f64) = ($found, $wanted, $tolerance);
        assert!((found - wanted).abs() <= tolerance, "{found} is not {wanted} ± {tolerance}");
    }};
}

fn celsius(degrees: f64) -> Kelvin {
    Kelvin::from_celsius(degrees)
}

fn steel(text: &str) -> Steel {
    Steel::parse(text).unwrap()
}
