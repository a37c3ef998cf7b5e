//! The shape in time of a move from rest to rest.
//!
//! It is the quintic of least jerk (Flash and Hogan, J. Neurosci. 5, 1985): speed and acceleration
//! are zero at both ends. Only speed is limited, not acceleration or torque.

/// The speed half way through a move, over its mean speed.
pub const PEAK_OVER_MEAN_SPEED: f64 = 15.0 / 8.0;

/// The part of the way that is covered after `part_of_time`. Both run from 0 to 1.
pub fn smooth_progress(part_of_time: f64) -> f64 {
    let t = part_of_time.clamp(0.0, 1.0);
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}
