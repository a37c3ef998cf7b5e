//! Heat content and conductivity of a mixture of phases, per cubic metre of cold steel.
//!
//! Enthalpy is a function of temperature and phases alone, so latent heat is whatever separates
//! the curves of two phases, and a cycle that ends where it began gains nothing. Ferrite, pearlite,
//! bainite and martensite share the specific heat of EN 1993-1-2, clause 3.4.1.2, held outside 20
//! to 600 °C because that clause's peak is the latent heat. The values for austenite and the latent
//! heats are typical ones, the same for every grade.

use hotwork_core::Kelvin;

use crate::Phases;

/// The density of cold steel (EN 1993-1-2). Volumes are those of the cold body throughout.
pub const DENSITY_KG_M3: f64 = 7850.0;

/// For the laws of Arrhenius.
pub const GAS_CONSTANT_J_MOL_K: f64 = 8.314;

/// CODATA 2018.
pub const STEFAN_BOLTZMANN_W_M2_K4: f64 = 5.670_374_419e-8;

const fn ferritic_specific_heat(celsius: f64) -> f64 {
    let t = celsius.clamp(20.0, 600.0);
    425.0 + t * (0.773 + t * (-1.69e-3 + t * 2.22e-6))
}

/// The integral of [`ferritic_specific_heat`] from 20 °C, in J/kg.
const fn ferritic_heat(celsius: f64) -> f64 {
    const fn integral(t: f64) -> f64 {
        t * (425.0 + t * (0.773 / 2.0 + t * (-1.69e-3 / 3.0 + t * (2.22e-6 / 4.0))))
    }
    let t = celsius.clamp(20.0, 600.0);
    integral(t) - integral(20.0) + ferritic_specific_heat(t) * (celsius - t)
}

const fn austenitic_specific_heat(celsius: f64) -> f64 {
    530.0 + 0.11 * celsius
}

/// In J/kg above cold ferrite. Austenite lies 590 MJ/m³ above pearlite at the eutectoid, 727 °C.
const fn austenitic_heat(celsius: f64) -> f64 {
    const fn integral(t: f64) -> f64 {
        t * (530.0 + 0.055 * t)
    }
    integral(celsius) + const { ferritic_heat(727.0) + 590e6 / DENSITY_KG_M3 - integral(727.0) }
}

/// What martensite holds more than ferrite, such that forming it at 300 °C releases 640 MJ/m³.
const MARTENSITE_STORED_J_KG: f64 =
    austenitic_heat(300.0) - ferritic_heat(300.0) - 640e6 / DENSITY_KG_M3;

/// Enthalpy above that of ferrite and pearlite at 20 °C.
#[inline]
pub fn enthalpy_j_m3(phases: &Phases, temperature: Kelvin) -> f64 {
    let (t, austenite) = (temperature.to_celsius(), phases.retained_austenite);
    DENSITY_KG_M3
        * (austenite * austenitic_heat(t)
            + (1.0 - austenite) * ferritic_heat(t)
            + phases.martensite * MARTENSITE_STORED_J_KG)
}

/// The slope of [`enthalpy_j_m3`] while the phases stay as they are.
#[inline]
pub fn capacity_j_m3_k(phases: &Phases, temperature: Kelvin) -> f64 {
    let (t, austenite) = (temperature.to_celsius(), phases.retained_austenite);
    DENSITY_KG_M3
        * (austenite * austenitic_specific_heat(t) + (1.0 - austenite) * ferritic_specific_heat(t))
}

/// The heat that austenite gives up on turning wholly to pearlite or bainite.
#[inline]
pub(crate) fn latent_j_m3(celsius: f64) -> f64 {
    DENSITY_KG_M3 * (austenitic_heat(celsius) - ferritic_heat(celsius))
}

/// The same on turning to martensite.
#[inline]
pub(crate) fn martensite_latent_j_m3(celsius: f64) -> f64 {
    latent_j_m3(celsius) - DENSITY_KG_M3 * MARTENSITE_STORED_J_KG
}

/// Conductivity, mixed by volume. `alloy_factor` scales that of cold ferrite (EN 1993-1-2, clause
/// 3.4.1.3) and fades towards 800 °C, where all steels conduct alike.
#[inline]
pub(crate) fn conductivity_w_m_k(phases: &Phases, celsius: f64, alloy_factor: f64) -> f64 {
    let ferritic = 27.3 + alloy_factor * (26.7 - 0.0333 * celsius.max(20.0)).max(0.0);
    (phases.ferrite_pearlite + phases.bainite) * ferritic
        + phases.martensite * 30.0
        + phases.retained_austenite * (18.0 + 0.0116 * celsius.clamp(20.0, 1300.0))
}
