//! What a surface meets, and the heat that it loses there.
//!
//! A liquid is a boiling curve: the coefficient of heat transfer against the surface's temperature,
//! through the vapour blanket, nucleate boiling and convection. The oil's peak and ends are from
//! Buczek and Telejko, Int. J. Heat Fluid Flow 44 (2013); the other points are typical values whose
//! means lie in Grossmann's ranges. Real baths differ by tens of per cent, so a measured [`Curve`]
//! is better. The bath does not warm up, and the surface does not see itself or other parts.

use std::sync::Arc;

use hotwork_core::Kelvin;

use crate::BilletError;

const STEFAN_BOLTZMANN_W_M2_K4: f64 = 5.670_374_419e-8;

/// The surface temperatures of the boiling curves, in °C.
const BOILING_AT_C: [f64; 7] = [100.0, 150.0, 300.0, 400.0, 535.0, 650.0, 800.0];
const OIL_W_M2_K: [f64; 7] = [300.0, 500.0, 700.0, 2000.0, 5300.0, 1500.0, 500.0];
const WATER_W_M2_K: [f64; 7] = [2500.0, 6000.0, 13000.0, 11000.0, 6000.0, 2500.0, 1000.0];
const BRINE_W_M2_K: [f64; 7] = [3000.0, 7000.0, 15000.0, 18000.0, 18000.0, 14000.0, 8000.0];

/// What carries heat to or from a surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Medium {
    /// Still air: natural convection, and radiation to walls at the air's temperature.
    Air,
    /// A closed furnace, which is still air between hot walls.
    Furnace,
    /// Mineral quenching oil.
    Oil,
    /// Still water.
    Water,
    /// Water with 10 % salt.
    Brine,
    /// Radiation alone, as in a vacuum.
    Vacuum,
    /// One coefficient of heat transfer in W/(m² K), with no radiation. 0 insulates.
    Coefficient(f64),
    /// A user's boiling curve, with no radiation added.
    Curve(Curve),
}

/// The coefficient of heat transfer against the temperature of the surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    at_c: Arc<[f64]>,
    coefficients_w_m2_k: Arc<[f64]>,
}

impl Curve {
    /// Beyond any jet or die.
    const MOST_W_M2_K: f64 = 1e6;

    /// A curve through these coefficients in W/(m² K), in any order. It is straight between them and
    /// level beyond them.
    pub fn new(mut points: Vec<(Kelvin, f64)>) -> Result<Self, BilletError> {
        if points.is_empty() {
            return Err(BilletError::new("the curve has no points", "give at least one"));
        }
        for &(at, coefficient) in &points {
            if !(at.0.is_finite() && (0.0..=Self::MOST_W_M2_K).contains(&coefficient)) {
                return Err(BilletError::new(
                    format!("the curve's coefficient at {at} is {coefficient} W/(m² K)"),
                    format!("give one from 0 to {}", Self::MOST_W_M2_K),
                ));
            }
        }
        points.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        if let Some(pair) = points.windows(2).find(|pair| pair[1].0.0 - pair[0].0.0 < 1e-6) {
            let message = format!("the curve has two points at {}", pair[0].0);
            return Err(BilletError::new(message, "keep one of them"));
        }
        Ok(Self {
            at_c: points.iter().map(|point| point.0.to_celsius()).collect(),
            coefficients_w_m2_k: points.iter().map(|point| point.1).collect(),
        })
    }
}

/// A medium at a temperature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surroundings {
    /// What carries the heat.
    pub medium: Medium,
    /// Its temperature, far from the steel.
    pub temperature: Kelvin,
}

/// What the flux depends on in the body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skin {
    pub emissivity: f64,
    /// The diameter of the long round that has the same volume for its area.
    pub diameter_m: f64,
}

impl Surroundings {
    /// That medium at that temperature.
    pub const fn new(medium: Medium, temperature: Kelvin) -> Self {
        Self { medium, temperature }
    }

    /// Still air at 20 °C.
    pub const fn room() -> Self {
        Self::new(Medium::Air, Kelvin::ROOM)
    }

    /// The heat that leaves a surface at `surface_k`.
    #[inline]
    pub(crate) fn flux_w_m2(&self, surface_k: f64, skin: Skin) -> f64 {
        let excess_k = surface_k - self.temperature.0;
        let celsius = Kelvin(surface_k).to_celsius();
        let radiation = || {
            skin.emissivity
                * STEFAN_BOLTZMANN_W_M2_K4
                * (surface_k.powi(4) - self.temperature.0.powi(4))
        };
        let boiling = |curve: &[f64]| interpolate(&BOILING_AT_C, curve, celsius) * excess_k;
        match &self.medium {
            // Laminar convection from a level cylinder in air: h = 1.32 (ΔT / D)^¼.
            Medium::Air | Medium::Furnace => {
                1.32 * (excess_k.abs() / skin.diameter_m).sqrt().sqrt() * excess_k + radiation()
            }
            Medium::Oil => boiling(&OIL_W_M2_K),
            Medium::Water => boiling(&WATER_W_M2_K),
            Medium::Brine => boiling(&BRINE_W_M2_K),
            Medium::Vacuum => radiation(),
            Medium::Coefficient(coefficient) => coefficient * excess_k,
            Medium::Curve(curve) => {
                interpolate(&curve.at_c, &curve.coefficients_w_m2_k, celsius) * excess_k
            }
        }
    }
}

/// Straight between points, and level beyond them.
#[inline]
fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    match xs.partition_point(|&at| at <= x) {
        0 => ys[0],
        i if i == xs.len() => ys[i - 1],
        i => ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1]),
    }
}
