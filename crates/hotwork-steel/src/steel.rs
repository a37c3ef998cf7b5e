//! A grade together with the constants that follow from it.

use std::f64::consts::LN_2;

use hotwork_core::{Kelvin, Mistake};

use crate::kinetics::{self, ACTIVATION_K, GRAIN_EXPONENT};
use crate::{Catalogue, Coefficients, Composition, Grade, Phases, Product};
use crate::{critical, thermal};

/// The carbon that ferrite holds, in per cent.
pub(crate) const FERRITE_CARBON: f64 = 0.02;

/// Pearlite turns to austenite over this range above Ae1. Manganese and chromium spread the
/// eutectoid about so much, and it keeps the heat capacity finite.
const EUTECTOID_RANGE_K: f64 = 10.0;

/// The step of the table of carbon's solubility.
const SOLUBILITY_STEP_K: f64 = 5.0;

/// A steel, ready to be simulated.
#[derive(Clone, Debug, PartialEq)]
pub struct Steel {
    grade: Grade,
    pub(crate) coefficients: Coefficients,
    pub(crate) ae1_c: f64,
    pub(crate) ae3_c: f64,
    pub(crate) eutectoid_carbon: f64,
    /// The share of ferrite that slow cooling leaves.
    pub(crate) stock_ferrite: f64,
    carbon_free_ln_k: [f64; 3],
    /// The carbon that austenite can hold, from Ae1 up to where it holds all of it.
    solubility: Vec<f64>,
    conductivity_factor: f64,
}

impl Steel {
    /// The built-in grade of that name (`4140`, `42CrMo4`), or a composition (`C=0.41,Mn=0.63,G=7`).
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        Catalogue::built_in().find(text).map(Self::new)
    }

    /// The steel of that grade.
    pub fn new(grade: Grade) -> Self {
        Self::with_coefficients(grade, Coefficients::FITTED)
    }

    /// The same with other constants, for fitting them.
    pub fn with_coefficients(grade: Grade, coefficients: Coefficients) -> Self {
        let x = grade.composition;
        let (ae1_c, eutectoid_carbon) = (critical::ae1_c(&x), critical::eutectoid_carbon(&x));
        // About a fifth less when cold for each per cent of carbon or chromium.
        let solutes = (x.c - 0.2).max(0.0) + x.cr + x.si.max(0.3) - 0.3 + 0.5 * x.ni;
        Self {
            coefficients,
            ae1_c,
            ae3_c: critical::ae3_c(&x),
            eutectoid_carbon,
            stock_ferrite: ferrite_by_lever(x.c, eutectoid_carbon),
            carbon_free_ln_k: (coefficients.carbon_free_ln_k(&x))
                .map(|ln_k| ln_k + grade.hardenability.ln()),
            solubility: solubility_table(&x, ae1_c, eutectoid_carbon),
            conductivity_factor: (-0.5 * solutes).exp(),
            grade,
        }
    }

    /// The grade's first name, or the composition as text.
    pub fn name(&self) -> &str {
        &self.grade.name
    }

    /// The grade.
    pub fn grade(&self) -> &Grade {
        &self.grade
    }

    /// What it is made of.
    pub fn composition(&self) -> &Composition {
        &self.grade.composition
    }

    /// One sentence for each way in which this steel lies outside the measurements.
    pub fn notes(&self) -> Vec<String> {
        self.grade.notes()
    }

    /// Where austenite starts to form on heating.
    pub fn ae1(&self) -> Kelvin {
        Kelvin::from_celsius(self.ae1_c)
    }

    /// Where the last ferrite dissolves; Ae1 in a steel that has none.
    pub fn ae3(&self) -> Kelvin {
        Kelvin::from_celsius(self.ae3_c)
    }

    /// Where the last carbide dissolves, in a steel with more carbon than its pearlite holds.
    pub fn acm(&self) -> Option<Kelvin> {
        let x = self.composition();
        let acm_c = critical::acm_c(x, x.c);
        (x.c > self.eutectoid_carbon && acm_c > self.ae1_c).then(|| Kelvin::from_celsius(acm_c))
    }

    /// Where bainite starts, after a soak at the usual hardening temperature.
    pub fn bs(&self) -> Kelvin {
        Kelvin::from_celsius(critical::bs_c(self.composition(), self.usual_carbon()))
    }

    /// Where martensite starts, after a soak at the usual hardening temperature.
    pub fn ms(&self) -> Kelvin {
        Kelvin::from_celsius(critical::ms_c(self.composition(), self.usual_carbon()))
    }

    /// The conductivity of these phases of this steel.
    #[inline]
    pub fn conductivity_w_m_k(&self, phases: &Phases, temperature: Kelvin) -> f64 {
        thermal::conductivity_w_m_k(phases, temperature.to_celsius(), self.conductivity_factor)
    }

    /// How long `product` takes to reach `extent` (0 to 1) at a constant temperature, after a soak
    /// at the usual hardening temperature: a curve of the TTT diagram. `None` where it never forms.
    pub fn isothermal_time_s(&self, product: Product, extent: f64, at: Kelvin) -> Option<f64> {
        let speeds = self.speeds(self.usual_carbon(), self.grade.grain_number);
        let limits_c = (self.bs().to_celsius(), self.ms().to_celsius());
        let rate = self.rates_per_s(&speeds, limits_c, at.to_celsius())[product as usize];
        (rate > 0.0).then(|| kinetics::progress_at(extent) / rate)
    }

    fn usual_carbon(&self) -> f64 {
        self.soluble_carbon(self.grade.hardening.to_celsius())
    }

    /// 2^(g G) / K of each product.
    pub(crate) fn speeds(&self, carbon: f64, grain_number: f64) -> [f64; 3] {
        // The measurements end here, and towards the eutectoid carbon stops delaying pearlite.
        let carbon = carbon.min(0.65);
        std::array::from_fn(|i| {
            let ln_k = self.carbon_free_ln_k[i] + self.coefficients.ln_k[i][1] * carbon;
            (GRAIN_EXPONENT[i] * grain_number * LN_2 - ln_k).exp()
        })
    }

    /// The rate of each product's progress.
    #[inline]
    pub(crate) fn rates_per_s(
        &self,
        speeds: &[f64; 3],
        (bs_c, ms_c): (f64, f64),
        celsius: f64,
    ) -> [f64; 3] {
        if celsius >= self.ae3_c || celsius <= ms_c {
            return [0.0; 3];
        }
        let mobility = (-ACTIVATION_K / Kelvin::from_celsius(celsius).0).exp();
        if celsius < bs_c {
            return [0.0, 0.0, speeds[2] * mobility * (bs_c - celsius).powi(2)];
        }
        let ferrite = if self.stock_ferrite > 0.0 { (self.ae3_c - celsius).powi(3) } else { 0.0 };
        let pearlite = (self.ae1_c - celsius).max(0.0).powi(3);
        [speeds[0] * mobility * ferrite, speeds[1] * mobility * pearlite, 0.0]
    }

    /// The share of ferrite in equilibrium, by the lever rule.
    pub(crate) fn equilibrium_ferrite(&self, celsius: f64) -> f64 {
        if celsius >= self.ae3_c {
            return 0.0;
        }
        let carbon = self.composition().c;
        let beside = critical::carbon_beside_ferrite(carbon, self.ae3_c - celsius);
        ferrite_by_lever(carbon, beside.min(self.eutectoid_carbon))
    }

    /// The share of austenite in equilibrium.
    pub(crate) fn equilibrium_austenite(&self, celsius: f64) -> f64 {
        let begun = ((celsius - self.ae1_c) / EUTECTOID_RANGE_K).clamp(0.0, 1.0);
        begun * (1.0 - self.equilibrium_ferrite(celsius))
    }

    /// The carbon that austenite takes up from carbide, given time.
    pub(crate) fn soluble_carbon(&self, celsius: f64) -> f64 {
        let place = (celsius - self.ae1_c).max(0.0) / SOLUBILITY_STEP_K;
        let step = place as usize;
        match self.solubility.get(step..step.saturating_add(2)) {
            Some(&[low, high]) => low + (high - low) * (place - step as f64),
            _ => self.composition().c,
        }
    }
}

fn ferrite_by_lever(carbon: f64, austenite_carbon: f64) -> f64 {
    ((austenite_carbon - carbon) / (austenite_carbon - FERRITE_CARBON)).max(0.0)
}

/// Inverts Acm by bisection. Empty if all the carbon is in pearlite.
fn solubility_table(x: &Composition, ae1_c: f64, eutectoid_carbon: f64) -> Vec<f64> {
    if x.c <= eutectoid_carbon {
        return Vec::new();
    }
    let steps = ((critical::acm_c(x, x.c) - ae1_c) / SOLUBILITY_STEP_K).max(0.0).ceil() as usize;
    let solve = |step: usize| {
        let (mut low, mut high) = (eutectoid_carbon, x.c);
        for _ in 0..40 {
            let middle = 0.5 * (low + high);
            if critical::acm_c(x, middle) < ae1_c + step as f64 * SOLUBILITY_STEP_K {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    };
    (0..=steps).map(solve).collect()
}
