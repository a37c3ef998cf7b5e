//! Critical temperatures in °C, from weight per cent.
//!
//! Functions that take `carbon` apart from the composition want the carbon that is dissolved in
//! the austenite, which undissolved carbide lowers and undissolved ferrite raises.

use crate::Composition;

/// Where austenite starts to form (Andrews 1965, fitted below 0.6 % C).
pub(crate) fn ae1_c(x: &Composition) -> f64 {
    723.0 - 10.7 * x.mn - 16.9 * x.ni + 29.1 * x.si + 16.9 * x.cr + 6.38 * x.w
}

/// How far Ae3 falls with the root of carbon.
const AE3_PER_ROOT_CARBON: f64 = 203.0;

/// Ae3 of the same alloy with no carbon (Andrews 1965).
fn carbon_free_ae3_c(x: &Composition) -> f64 {
    910.0 - 15.2 * x.ni + 44.7 * x.si + 104.0 * x.v + 31.5 * x.mo + 13.1 * x.w
        - 30.0 * x.mn
        - 11.0 * x.cr
        - 20.0 * x.cu
}

/// Where the last ferrite dissolves; Ae1 in a steel that has none.
pub(crate) fn ae3_c(x: &Composition) -> f64 {
    (carbon_free_ae3_c(x) - AE3_PER_ROOT_CARBON * x.c.sqrt()).max(ae1_c(x))
}

/// The carbon of pearlite: where Ae3 meets Ae1. The bounds only bind for odd alloys.
pub(crate) fn eutectoid_carbon(x: &Composition) -> f64 {
    let root = (carbon_free_ae3_c(x) - ae1_c(x)).max(0.0) / AE3_PER_ROOT_CARBON;
    (root * root).clamp(0.2, 1.0)
}

/// The carbon of austenite that is in equilibrium with ferrite, `below_ae3_k` under the Ae3 of a
/// steel with `carbon`.
pub(crate) fn carbon_beside_ferrite(carbon: f64, below_ae3_k: f64) -> f64 {
    (carbon.sqrt() + below_ae3_k / AE3_PER_ROOT_CARBON).powi(2)
}

/// Where the last carbide dissolves. The regression (from the BTP project) is too low above
/// 0.9 % C, where the line of the iron-carbon diagram takes over.
pub(crate) fn acm_c(x: &Composition, carbon: f64) -> f64 {
    let c = carbon.min(1.0);
    let fit = 224.4 + 992.4 * c - 465.1 * c * c + 46.7 * x.cr + 19.0 * c * x.cr - 6.1 * x.cr * x.cr
        + 7.6 * x.mn
        + 10.0 * x.mo
        - 6.8 * x.cr * x.mo
        - 6.9 * x.ni
        + 3.7 * c * x.ni
        - 2.7 * x.cr * x.ni
        + 0.8 * x.ni * x.ni
        + 16.7 * x.si;
    fit.max(727.0 + 304.0 * (carbon - 0.76))
}

/// Where bainite starts (Li et al. 1998).
pub(crate) fn bs_c(x: &Composition, carbon: f64) -> f64 {
    637.0 - 58.0 * carbon - 35.0 * x.mn - 15.0 * x.ni - 34.0 * x.cr - 41.0 * x.mo
}

/// Where martensite starts (van Bohemen 2012), which unlike the linear rules holds to 1.6 % C.
pub(crate) fn ms_c(x: &Composition, carbon: f64) -> f64 {
    565.0
        - 31.0 * x.mn
        - 13.0 * x.si
        - 10.0 * x.cr
        - 18.0 * x.ni
        - 12.0 * x.mo
        - 600.0 * (1.0 - (-0.96 * carbon).exp())
}

/// The rate of the Koistinen-Marburger law that goes with [`ms_c`] (van Bohemen 2012).
pub(crate) fn martensite_rate_per_k(x: &Composition, carbon: f64) -> f64 {
    0.001
        * (27.2
            - 0.14 * x.mn
            - 0.21 * x.si
            - 0.11 * x.cr
            - 0.08 * x.ni
            - 0.05 * x.mo
            - 19.8 * (1.0 - (-1.56 * carbon).exp()))
}
