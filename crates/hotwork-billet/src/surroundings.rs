//! What a surface meets, and the heat that it loses there.
//!
//! A liquid is a boiling curve: the coefficient of heat transfer against the surface's temperature,
//! through the vapour blanket, nucleate boiling and convection. The oil's peak and ends are from
//! Buczek and Telejko, Int. J. Heat Fluid Flow 44 (2013); the other points are typical values whose
//! means lie in Grossmann's ranges. Real baths differ by tens of per cent, so a measured [`Curve`]
//! is better. The bath does not warm up, and the surface does not see itself or other parts.

use std::sync::Arc;

use hotwork_core::{Kelvin, Mistake};
use hotwork_steel::thermal::STEFAN_BOLTZMANN_W_M2_K4;

/// The surface temperatures of the boiling curves, in °C.
const BOILING_AT_C: [f64; 7] = [100.0, 150.0, 300.0, 400.0, 535.0, 650.0, 800.0];
const OIL_W_M2_K: [f64; 7] = [300.0, 500.0, 700.0, 2000.0, 5300.0, 1500.0, 500.0];
const FAST_OIL_W_M2_K: [f64; 7] = [350.0, 550.0, 900.0, 2600.0, 6000.0, 3800.0, 1100.0];
const SLOW_OIL_W_M2_K: [f64; 7] = [250.0, 400.0, 550.0, 1200.0, 3300.0, 1200.0, 450.0];
const WATER_W_M2_K: [f64; 7] = [2500.0, 6000.0, 13000.0, 11000.0, 6000.0, 2500.0, 1000.0];
const BRINE_W_M2_K: [f64; 7] = [3000.0, 7000.0, 15000.0, 18000.0, 18000.0, 14000.0, 8000.0];

/// The speed of air or flue gas at full agitation.
const GALE_M_S: f64 = 20.0;

/// What carries heat to or from a surface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Medium {
    /// Still air: natural convection, and radiation to walls at the air's temperature.
    Air,
    /// A closed furnace, which is still air between hot walls.
    Furnace,
    /// Mineral quenching oil of medium speed.
    Oil,
    /// Oil whose additives break the vapour blanket early, for steels that harden shallowly.
    FastOil,
    /// Thick oil.
    SlowOil,
    /// Still water.
    Water,
    /// Water with 10 % salt.
    Brine,
    /// Molten salt, which does not boil.
    Salt,
    /// Metal plates that rest on the steel and stay at their temperature.
    Plates,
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
    pub fn new(mut points: Vec<(Kelvin, f64)>) -> Result<Self, Mistake> {
        if points.is_empty() {
            return Err(Mistake::new("the curve has no points", "give at least one"));
        }
        for &(at, coefficient) in &points {
            if !(at.0.is_finite() && (0.0..=Self::MOST_W_M2_K).contains(&coefficient)) {
                return Err(Mistake::new(
                    format!("the curve's coefficient at {at} is {coefficient} W/(m² K)"),
                    format!("give one from 0 to {}", Self::MOST_W_M2_K),
                ));
            }
        }
        points.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        if let Some(pair) = points.windows(2).find(|pair| pair[1].0.0 - pair[0].0.0 < 1e-6) {
            let message = format!("the curve has two points at {}", pair[0].0);
            return Err(Mistake::new(message, "keep one of them"));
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
    /// From 0 for still to 1 for violent, which in a gas is 20 m/s. It is of no account where
    /// [`Self::can_be_agitated`] is false.
    pub agitation: f64,
}

/// What the flux depends on in the body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Skin {
    pub emissivity: f64,
    /// The diameter of the long round that has the same volume for its area.
    pub diameter_m: f64,
}

/// Each name, with its medium, its usual temperature in °C and its agitation.
const NAMED: [(&str, Medium, f64, f64); 12] = [
    ("air", Medium::Air, 20.0, 0.0),
    ("blown air", Medium::Air, 20.0, 0.5),
    ("oil", Medium::Oil, 50.0, 0.0),
    ("fast oil", Medium::FastOil, 50.0, 0.0),
    ("slow oil", Medium::SlowOil, 50.0, 0.0),
    ("water", Medium::Water, 20.0, 0.0),
    ("brine", Medium::Brine, 20.0, 0.0),
    ("salt", Medium::Salt, 230.0, 0.0),
    ("plates", Medium::Plates, 20.0, 0.0),
    ("furnace", Medium::Furnace, 850.0, 0.0),
    ("forge", Medium::Furnace, 1100.0, 0.5),
    ("vacuum", Medium::Vacuum, 20.0, 0.0),
];

impl Surroundings {
    /// That medium at that temperature, and still.
    pub const fn new(medium: Medium, temperature: Kelvin) -> Self {
        Self { medium, temperature, agitation: 0.0 }
    }

    /// Still air at 20 °C.
    pub const fn room() -> Self {
        Self::new(Medium::Air, Kelvin::ROOM)
    }

    /// The same outdoors: air blows at least as hard as the wind, and nothing else feels it.
    #[must_use]
    pub fn in_wind(mut self, speed_m_s: f64) -> Self {
        if self.medium == Medium::Air {
            self.agitation = self.agitation.max(speed_m_s / GALE_M_S);
        }
        self
    }

    /// The names that [`Self::named`] knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.into_iter().map(|row| row.0)
    }

    /// The surroundings of that name, such as `oil`, at their usual temperature and agitation.
    pub fn named(name: &str) -> Option<Self> {
        let (_, medium, celsius, agitation) = NAMED.into_iter().find(|row| row.0 == name)?;
        Some(Self { medium, temperature: Kelvin::from_celsius(celsius), agitation })
    }

    /// Whether the medium is a gas or a liquid of ours, so that agitation means something.
    pub fn can_be_agitated(&self) -> bool {
        !matches!(
            self.medium,
            Medium::Plates | Medium::Vacuum | Medium::Coefficient(_) | Medium::Curve(_)
        )
    }

    /// The coefficient of heat transfer of a liquid, which depends on no body's size or skin.
    pub fn liquid_coefficient_w_m2_k(&self, surface: Kelvin) -> f64 {
        let surface_k = surface.0.max(self.temperature.0 + 1.0);
        let skin = Skin { emissivity: 0.0, diameter_m: 1.0 };
        self.flux_w_m2(surface_k, skin) / (surface_k - self.temperature.0)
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
        let boiling = |curve: &[f64]| interpolate(&BOILING_AT_C, curve, celsius);
        // Agitation adds forced convection, which matters most where boiling carries least.
        let stirred = |violent_w_m2_k: f64| self.agitation * violent_w_m2_k;
        let coefficient = match &self.medium {
            Medium::Air | Medium::Furnace => {
                return self.convection_w_m2_k(excess_k, skin.diameter_m) * excess_k + radiation();
            }
            Medium::Vacuum => return radiation(),
            Medium::Oil => boiling(&OIL_W_M2_K) + stirred(800.0),
            Medium::FastOil => boiling(&FAST_OIL_W_M2_K) + stirred(800.0),
            Medium::SlowOil => boiling(&SLOW_OIL_W_M2_K) + stirred(800.0),
            Medium::Water => boiling(&WATER_W_M2_K) * self.subcooling(celsius) + stirred(2500.0),
            Medium::Brine => {
                boiling(&BRINE_W_M2_K) * self.subcooling(celsius).sqrt() + stirred(2500.0)
            }
            Medium::Salt => 700.0 + stirred(900.0),
            Medium::Plates => 2000.0,
            Medium::Coefficient(coefficient) => *coefficient,
            Medium::Curve(curve) => interpolate(&curve.at_c, &curve.coefficients_w_m2_k, celsius),
        };
        coefficient * excess_k
    }

    /// A level cylinder in air. Still: h = 1.32 (ΔT / D)^¼. Blown: Hilpert's Nu = 0.193 Re^0.618
    /// Pr^⅓ with air at 400 °C, which is h = 3.9 v^0.618 / D^0.382. The stronger one rules.
    fn convection_w_m2_k(&self, excess_k: f64, diameter_m: f64) -> f64 {
        let still = 1.32 * (excess_k.abs() / diameter_m).sqrt().sqrt();
        if self.agitation > 0.0 {
            still.max(3.9 * (self.agitation * GALE_M_S * diameter_m).powf(0.618) / diameter_m)
        } else {
            still
        }
    }

    /// Warm water condenses the vapour less, so boiling weakens with the bath's distance from
    /// 100 °C: to a fifth in boiling water. The curves are for 20 °C.
    fn subcooling(&self, surface_c: f64) -> f64 {
        let weakened = 0.8 * ((self.temperature.to_celsius() - 20.0) / 80.0).clamp(0.0, 1.0);
        1.0 - weakened * ((surface_c - 100.0) / 200.0).clamp(0.0, 1.0)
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
