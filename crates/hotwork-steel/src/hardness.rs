//! The Vickers hardness of each structure as it forms, and its conversion to Rockwell C.
//!
//! `log_rate` is the base-10 logarithm of the cooling rate at 700 °C in K/h.

use crate::{Coefficients, Composition};

/// Retained austenite.
pub(crate) const AUSTENITE_HV: f64 = 250.0;

/// The cooling of annealed stock: 100 K/h.
pub(crate) const STOCK_LOG_RATE: f64 = 2.0;

/// HRC and HV, after ASTM E140.
const SCALE: [(f64, f64); 11] = [
    (20.0, 238.0),
    (25.0, 266.0),
    (30.0, 302.0),
    (35.0, 345.0),
    (40.0, 392.0),
    (45.0, 446.0),
    (50.0, 513.0),
    (55.0, 595.0),
    (60.0, 697.0),
    (65.0, 832.0),
    (68.0, 940.0),
];

/// Reads the scale from one of its columns to the other, continuing its end segments.
fn convert(value: f64, columns: impl Fn((f64, f64)) -> (f64, f64)) -> f64 {
    let upper = SCALE.partition_point(|&row| columns(row).0 < value).clamp(1, SCALE.len() - 1);
    let ((x0, y0), (x1, y1)) = (columns(SCALE[upper - 1]), columns(SCALE[upper]));
    y0 + (y1 - y0) * (value - x0) / (x1 - x0)
}

/// Rockwell C, or `None` below 20 HRC (238 HV), where that scale ends.
pub fn hrc_from_hv(hv: f64) -> Option<f64> {
    (hv >= SCALE[0].1).then(|| nominal_hrc(hv))
}

/// Rockwell C with the scale continued below 20, for differences and fits; never for display.
pub fn nominal_hrc(hv: f64) -> f64 {
    convert(hv, |(hrc, hv)| (hv, hrc))
}

/// Vickers hardness. Below 20 HRC the scale is continued in a straight line.
pub fn hv_from_hrc(hrc: f64) -> f64 {
    convert(hrc, |row| row)
}

/// Fresh martensite, fitted to as-quenched steels of 0.17 to 1.15 % C. Maynier's formula leaves
/// the scale above 0.6 % C. The parabola is held at its peak.
pub(crate) fn martensite_hv(dissolved_carbon: f64) -> f64 {
    let c = dissolved_carbon.min(1.46);
    240.0 + 1140.0 * c - 390.0 * c * c
}

/// Bainite (Maynier et al. 1978), with silicon held to the 1 % that they covered.
pub(crate) fn bainite_hv(x: &Composition, fit: &Coefficients, carbon: f64, log_rate: f64) -> f64 {
    let si = x.si.min(1.0);
    let slope =
        89.0 + 53.0 * carbon - 55.0 * si - 22.0 * x.mn - 10.0 * x.ni - 20.0 * x.cr - 33.0 * x.mo;
    -323.0
        + 185.0 * carbon
        + 330.0 * si
        + 153.0 * x.mn
        + 65.0 * x.ni
        + 144.0 * x.cr
        + 191.0 * x.mo
        + slope * log_rate
        + fit.bainite_hv[0]
        + fit.bainite_hv[1] * carbon
}

/// Ferrite with pearlite (Maynier et al. 1978), and a fitted term for the finer pearlite of quick
/// cooling. Carbon beyond 0.8 % lies in coarse carbide, which adds little. Silicon and vanadium
/// are held to 1 and 0.1 % where they multiply the rate, as the formula runs away beyond.
pub(crate) fn ferrite_pearlite_hv(x: &Composition, fit: &Coefficients, log_rate: f64) -> f64 {
    let c = x.c.min(0.8);
    let slope = 10.0 - 19.0 * x.si.min(1.0) + 4.0 * x.ni + 8.0 * x.cr + 130.0 * x.v.min(0.1);
    42.0 + 223.0 * c
        + 53.0 * x.si
        + 30.0 * x.mn
        + 12.6 * x.ni
        + 7.0 * x.cr
        + 19.0 * x.mo
        + slope * log_rate
        + fit.pearlite_hv[0]
        + fit.pearlite_hv[1] * c * (log_rate - 3.0).max(0.0)
}
