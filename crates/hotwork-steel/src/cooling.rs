//! One point of steel taken through the usual tests: a steady cooling, and a quench and temper.

use hotwork_core::Kelvin;

use crate::{Point, Steel};

/// How long a specimen is held at heat when nobody says: that of the end-quench test (ASTM A255).
pub const USUAL_SOAK_S: f64 = 1800.0;

/// The same for a small specimen on a cooling curve, as in the transformation atlases.
pub const SPECIMEN_SOAK_S: f64 = 600.0;

/// An exponential is followed in steps over which it falls by this share.
const FALL: f64 = 0.005;

/// The hottest temper that is offered, as a margin under Ae1.
const UNDER_AE1_K: f64 = 5.0;

/// Stock that has been held at `from` for `seconds`.
pub fn soaked(steel: &Steel, from: Kelvin, seconds: f64) -> Point {
    let mut point = Point::new(steel, from);
    point.advance(steel, from, from, seconds);
    point
}

/// The time constant of the cooling towards 20 °C that takes `t500_s` from `from` to 500 °C.
pub fn time_constant_s(from: Kelvin, t500_s: f64) -> f64 {
    t500_s / ((from.0 - Kelvin::ROOM.0) / 480.0).ln()
}

/// Cools exponentially from `from` to 20 °C, showing the time, temperature and point after each
/// step to `watch`. The curve is imposed, so latent heat does not bend it.
pub fn cool(
    steel: &Steel,
    mut point: Point,
    from: Kelvin,
    time_constant_s: f64,
    mut watch: impl FnMut(f64, Kelvin, &Point),
) -> Point {
    let step_s = -time_constant_s * (1.0 - FALL).ln();
    let (mut now, mut seconds) = (from, 0.0);
    // Nothing but martensite forms below Ms, and that takes no account of time.
    while now.0 > point.ms().0.max(Kelvin::ROOM.0 + 30.0) {
        let next = Kelvin(now.0 - FALL * (now.0 - Kelvin::ROOM.0));
        point.advance(steel, now, next, step_s);
        (now, seconds) = (next, seconds + step_s);
        watch(seconds, now, &point);
    }
    point.advance(steel, now, Kelvin::ROOM, time_constant_s);
    point
}

/// Soaked at `from`, and brought to 20 °C too fast for anything but martensite to form.
pub fn quenched(steel: &Steel, from: Kelvin) -> Point {
    let mut point = soaked(steel, from, USUAL_SOAK_S);
    point.advance(steel, from, Kelvin::ROOM, 1e-6);
    point
}

/// A cold point after `seconds` at `at` and a return to 20 °C, with no time spent on the way.
/// Below 20 °C this is a sub-zero treatment.
pub fn held(steel: &Steel, mut point: Point, at: Kelvin, seconds: f64) -> Point {
    point.advance(steel, Kelvin::ROOM, at, 0.0);
    point.advance(steel, at, at, seconds);
    point.advance(steel, at, Kelvin::ROOM, 0.0);
    point
}

/// The hottest temper that forms no austenite.
pub fn hottest_temper(steel: &Steel) -> Kelvin {
    Kelvin(steel.ae1().0 - UNDER_AE1_K)
}

/// The coolest temper of `seconds` that softens a cold point to `hv`. `None` if it is already
/// softer, or if no temper below Ae1 makes it so soft.
pub fn temper_for(steel: &Steel, point: Point, hv: f64, seconds: f64) -> Option<Kelvin> {
    let too_hard = |kelvin: f64| held(steel, point, Kelvin(kelvin), seconds).hv(steel) > hv;
    if point.hv(steel) < hv {
        return None;
    }
    // Hardness can rise a little as retained austenite goes, so walk up before bisecting.
    let hottest_k = hottest_temper(steel).0;
    let (mut low_k, mut high_k) = (Kelvin::ROOM.0, Kelvin::ROOM.0);
    while too_hard(high_k) {
        if high_k >= hottest_k {
            return None;
        }
        (low_k, high_k) = (high_k, (high_k + 10.0).min(hottest_k));
    }
    for _ in 0..20 {
        let middle_k = 0.5 * (low_k + high_k);
        *(if too_hard(middle_k) { &mut low_k } else { &mut high_k }) = middle_k;
    }
    Some(Kelvin(high_k))
}

/// Soaks stock at `from` for `soak_s`, then cools it so that it passes 500 °C after `t500_s`.
pub fn cooled(steel: &Steel, from: Kelvin, soak_s: f64, t500_s: f64) -> Point {
    cool(steel, soaked(steel, from, soak_s), from, time_constant_s(from, t500_s), |_, _, _| {})
}
