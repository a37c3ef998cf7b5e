//! The shape in time of a move from rest to rest.
//!
//! Where only speed is limited it is the quintic of least jerk (Flash and Hogan, J. Neurosci. 5, 1985).
//! Where acceleration is limited too it is the S-curve of seven stretches, each of constant jerk.

/// The speed half way through a move, over its mean speed.
pub const PEAK_OVER_MEAN_SPEED: f64 = 15.0 / 8.0;

/// The part of the way that is covered after `part_of_time`. Both run from 0 to 1.
fn smooth_progress(part_of_time: f64) -> f64 {
    let t = part_of_time.clamp(0.0, 1.0);
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

/// The shape of a move, whatever its length and time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Profile {
    /// The quintic.
    Smooth,
    /// It speeds up, cruises and slows down.
    SCurve {
        /// The shares of the time spent speeding up and slowing down. Together they are at most 1.
        ramps: [f64; 2],
        /// The share of each ramp in which the acceleration builds, and again fades: at most a half.
        rounding: f64,
    },
}

impl Profile {
    /// The quickest S-curve over a way of 1, and its time. `rise_s` is the time to full acceleration.
    pub fn quickest(speed: f64, acceleration: f64, rise_s: f64) -> (Self, f64) {
        // A move too short to reach full acceleration spends all of each ramp on building and fading.
        let rise_at = |top: f64| rise_s.min((top * rise_s / acceleration).sqrt());
        let ramp_at = |top: f64| (top / acceleration).max(rise_at(top)) + rise_at(top);
        let (mut low, mut high) = (0.0, speed.min(acceleration.sqrt()));
        for _ in 0..if high * ramp_at(high) > 1.0 { 100 } else { 0 } {
            let middle = 0.5 * (low + high);
            *(if middle * ramp_at(middle) > 1.0 { &mut high } else { &mut low }) = middle;
        }
        let (ramp_s, time_s) = (ramp_at(high), 1.0 / high + ramp_at(high));
        (Self::SCurve { ramps: [ramp_s / time_s; 2], rounding: rise_at(high) / ramp_s }, time_s)
    }

    /// The part of the way that is covered after `part_of_time`. Both run from 0 to 1.
    pub fn progress(self, part_of_time: f64) -> f64 {
        let Self::SCurve { ramps: [up, down], rounding } = self else {
            return smooth_progress(part_of_time);
        };
        // The way covered on a ramp of unit time to unit speed. Its speed is odd about its middle.
        let ramp = |t: f64| {
            let (early, peak) = (t.min(1.0 - t), 1.0 / (1.0 - rounding));
            let way = match early < rounding {
                true => early.powi(3) / (6.0 * rounding),
                false => 0.5 * (early - 0.5 * rounding).powi(2) + rounding * rounding / 24.0,
            };
            peak * way + (t - 0.5).max(0.0)
        };
        let (t, top) = (part_of_time.clamp(0.0, 1.0), 1.0 / (1.0 - 0.5 * (up + down)));
        if t < up {
            top * up * ramp(t / up)
        } else if 1.0 - t < down {
            1.0 - top * down * ramp((1.0 - t) / down)
        } else {
            top * (t - 0.5 * up)
        }
    }
}
