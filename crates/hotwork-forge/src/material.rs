//! What one point of steel does as it is worked: its flow stress, its damage, and its recovery.
//!
//! Figures that are called typical are our own choice from the range that the trade quotes, and were
//! not checked against tests.

use glam::{DMat3, Mat3};
use hotwork_core::Kelvin;
use hotwork_steel::thermal::GAS_CONSTANT_J_MOL_K;
use hotwork_steel::{Point, Steel, thermal};

use crate::flow::{Straining, deviator, norm_squared, trace};

/// The share of plastic work that becomes heat (Taylor and Quinney).
const HEATING: f64 = 0.9;

/// Carbon, and Hensel and Spittel's A, m1, m2, m4, m5, m7 and m8 for C20, C45 and 100Cr6, as PyRolL
/// lists them. A steel between two takes the geometric mean of their stresses, by its carbon.
const HOT: [(f64, [f64; 7]); 3] = [
    (0.20, [3304.39, -0.00281, 0.34766, 0.00002, -0.00130, 0.07632, 0.000148]),
    (0.45, [3268.49, -0.00267855, 0.34446, 0.000551814, -0.00132042, 0.0166334, 0.000149907]),
    (1.00, [8422.43, -0.00361, 0.36013, 0.00367, -0.00160, 0.32298, 0.000152]),
];

/// The hot law is held outside these strains: it falls to nothing at none, and steel that
/// recrystallises as it flows reaches a steady stress.
const HOT_STRAINS: (f64, f64) = (0.03, 1.0);

/// Johnson and Cook's A and B in pascals, n and C for 1045, and the hardness that goes with them.
const COLD: [f64; 4] = [553e6, 601e6, 0.234, 0.0134];
const COLD_HV: f64 = 210.0;

/// Warm ferrite and pearlite against the hot law carried down to their temperature. Typical.
const WARM: f64 = 1.2;

/// The share of damage that is undone when austenite recrystallises, for each unit of strain. Typical.
const HEALING: f64 = 1.0;

/// The tensile strain that sound austenite bears at forging heat. Typical.
const HOT_DUCTILITY: f64 = 4.0;

/// Where flow stress comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FlowStress {
    /// From the steel's strain, strain rate, temperature and phases.
    #[default]
    OfSteel,
    /// A straight line in strain, whatever the heat. Such steel is rigid, never recovers and never cracks.
    Linear {
        /// With no strain.
        yield_pa: f64,
        /// For each unit of strain.
        hardening_pa: f64,
    },
}

/// Flow stress as a power of the strain rate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strength {
    /// At 1/s.
    pub pa: f64,
    pub exponent: f64,
}

impl Strength {
    #[inline]
    pub fn at(&self, rate_per_s: f64) -> f64 {
        self.pa * rate_per_s.clamp(0.01, 1000.0).powf(self.exponent)
    }
}

/// The history of one point of the work.
#[derive(Clone, Copy, Debug)]
pub struct Matter {
    /// Its temperature.
    pub kelvin: f64,
    /// Its phases and grain.
    pub point: Point,
    /// All the equivalent plastic strain that it has had.
    pub strain: f32,
    /// The part of that which still hardens it.
    pub stored: f32,
    /// The share of its ductility that tension has used up. It cracks at 1.
    pub damage: f32,
    /// Its residual stress, in the work's axes.
    pub stress_pa: Mat3,
    /// Its grain boundaries have melted, and it will never take tension again.
    pub burnt: bool,
    /// The stored strain, the strain rate and the grain in micrometres when it last flowed, which
    /// set how it recrystallises.
    last_flow: [f32; 3],
}

/// A steel and its law of flow.
#[derive(Clone, Debug)]
pub(crate) struct Material {
    pub steel: Steel,
    pub flow: FlowStress,
    /// The hot law's constants for this carbon, the first as its logarithm.
    hot: [f64; 7],
}

impl Matter {
    /// Unworked steel in equilibrium.
    pub fn new(steel: &Steel, temperature: Kelvin) -> Self {
        Self {
            kelvin: temperature.0,
            point: Point::new(steel, temperature),
            strain: 0.0,
            stored: 0.0,
            damage: 0.0,
            stress_pa: Mat3::ZERO,
            burnt: false,
            last_flow: [0.0; 3],
        }
    }

    pub(crate) fn capacity_j_m3_k(&self) -> f64 {
        thermal::capacity_j_m3_k(&self.point.phases(), Kelvin(self.kelvin))
    }

    /// The von Mises measure of its residual stress.
    pub fn equivalent_stress_pa(&self) -> f64 {
        (1.5 * norm_squared(deviator(self.stress_pa.as_dmat3()))).sqrt()
    }

    /// Its equivalent strain rate when it last flowed.
    pub fn strain_rate_per_s(&self) -> f64 {
        self.last_flow[1].into()
    }

    /// How many times harder its stored strain makes it. Hardness follows the flow stress at a strain
    /// of 0.08 more (Tabor 1951).
    pub fn hardening(&self) -> f64 {
        let [a, b, n, _] = COLD;
        (a + b * (f64::from(self.stored) + 0.08).powf(n)) / (a + b * 0.08_f64.powf(n))
    }

    pub(crate) fn turn(&mut self, rotation: Mat3) {
        self.stress_pa = rotation * self.stress_pa * rotation.transpose();
    }
}

/// Gives how fit a point of this steel is to be forged, from 0 to 1.
pub fn forgeability(steel: &Steel) -> impl Fn(&Matter) -> f64 + Sync + use<> {
    let material = Material::new(steel.clone(), FlowStress::OfSteel);
    move |matter| material.forgeability(matter)
}

/// The largest eigenvalue of a symmetric tensor, by the trigonometric solution of its cubic.
fn largest_principal(stress: DMat3) -> f64 {
    let shape = deviator(stress);
    let size = (norm_squared(shape) / 6.0).sqrt();
    let cosine = if size > 0.0 { 0.5 * shape.determinant() / size.powi(3) } else { 0.0 };
    trace(stress) / 3.0 + 2.0 * size * (cosine.clamp(-1.0, 1.0).acos() / 3.0).cos()
}

/// Cockcroft and Latham's measure of an increment: its strain, weighted by its largest tension.
pub(crate) fn tensile_strain(straining: &Straining) -> f64 {
    straining.strain * (largest_principal(straining.stress_pa) / straining.flow_pa).clamp(0.0, 3.0)
}

impl Material {
    pub fn new(steel: Steel, flow: FlowStress) -> Self {
        let carbon = steel.composition().c;
        let [(low, from), (high, to)] =
            if carbon < HOT[1].0 { [HOT[0], HOT[1]] } else { [HOT[1], HOT[2]] };
        let share = ((carbon - low) / (high - low)).clamp(0.0, 1.0);
        let hot = std::array::from_fn(|i| {
            let [from, to] = [from[i], to[i]].map(|c| if i == 0 { (1e6 * c).ln() } else { c });
            from + (to - from) * share
        });
        Self { steel, flow, hot }
    }

    /// The laws of austenite and of the other phases, mixed by their shares.
    pub fn strength(&self, matter: &Matter) -> Strength {
        if let FlowStress::Linear { yield_pa, hardening_pa } = self.flow {
            return Strength {
                pa: yield_pa + hardening_pa * f64::from(matter.strain),
                exponent: 0.0,
            };
        }
        let (t, stored) = (Kelvin(matter.kelvin).to_celsius(), f64::from(matter.stored));
        let [ln_a, m1, m2, m4, m5, m7, m8] = self.hot;
        let e = stored.clamp(HOT_STRAINS.0, HOT_STRAINS.1);
        let hot_pa = (ln_a + m1 * t + m2 * e.ln() + m4 / e + m5 * t * e.ln_1p() + m7 * e).exp();
        let hot = Strength { pa: hot_pa, exponent: m8 * t.max(0.0) };
        let austenite = matter.point.austenite();
        let (pa, exponent) = if austenite > 0.999 {
            (hot.pa, hot.exponent)
        } else {
            let [a, b, n, c] = COLD;
            let cold_pa =
                (a + b * stored.powf(n)) * (1.0 - (matter.kelvin - 298.0) / 1495.0).max(0.01);
            // Hardness counts in full when cold, and for nothing by the time that austenite forms.
            let harder = (matter.point.hv(&self.steel) / COLD_HV - 1.0)
                * ((750.0 - t) / 350.0).clamp(0.0, 1.0);
            let warmth = ((t - 300.0) / 400.0).clamp(0.0, 1.0);
            let other_pa = (1.0 + harder) * (cold_pa + warmth * (WARM * hot.pa - cold_pa).min(0.0));
            let other_exponent = c + warmth * (hot.exponent - c);
            (
                other_pa + austenite * (hot.pa.min(other_pa) - other_pa),
                other_exponent + austenite * (hot.exponent - other_exponent),
            )
        };
        // A crack carries little, so the flow gathers in it.
        Strength { pa: pa * if matter.damage >= 1.0 { 0.7 } else { 1.0 }, exponent }
    }

    /// Young's modulus, falling with heat. Typical.
    pub fn young_pa(kelvin: f64) -> f64 {
        210e9 - 100e6 * (kelvin - 293.0).clamp(0.0, 1300.0)
    }

    /// Where grain boundaries start to melt: some way under the solidus of the iron-carbon diagram.
    pub fn burning_k(&self) -> f64 {
        Kelvin::from_celsius(1470.0 - 170.0 * self.steel.composition().c).0
    }

    /// The least heat at which clean faces weld under a hammer. Typical of smiths' practice.
    pub fn welding_k(&self) -> f64 {
        Kelvin::from_celsius(1200.0 - 150.0 * self.steel.composition().c.min(1.0)).0
    }

    /// The tensile strain that is left to the steel, as a share of what sound steel bears at forging heat.
    pub fn forgeability(&self, matter: &Matter) -> f64 {
        let left = self.ductility(matter) * (1.0 - f64::from(matter.damage));
        (left / HOT_DUCTILITY).clamp(0.0, 1.0) * f64::from(matter.kelvin < self.burning_k())
    }

    /// The tensile strain that the steel bears before it cracks. Typical values: much at forging
    /// heat, a trough at a dull red, less the harder it is when cold, and none once burnt.
    fn ductility(&self, matter: &Matter) -> f64 {
        let (t, austenite) = (Kelvin(matter.kelvin).to_celsius(), matter.point.austenite());
        let hot = 0.5 + (HOT_DUCTILITY - 0.5) * ((t - 750.0) / 250.0).clamp(0.0, 1.0);
        match (matter.burnt, austenite > 0.999) {
            (true, _) => 0.02,
            (false, true) => hot,
            (false, false) => {
                let cold = (0.55 * (COLD_HV / matter.point.hv(&self.steel)).powi(3)).min(0.9);
                cold + austenite.powi(2) * (hot - cold)
            }
        }
    }

    /// Gives a point `strain` at `flow_pa` over `seconds`, of which `tensile` counts towards a crack.
    pub fn work(&self, matter: &mut Matter, strain: f64, tensile: f64, flow_pa: f64, seconds: f64) {
        if self.flow == FlowStress::OfSteel && tensile > 0.0 {
            matter.damage += (tensile / self.ductility(matter)) as f32;
        }
        matter.kelvin += HEATING * flow_pa * strain / matter.capacity_j_m3_k();
        matter.strain += strain as f32;
        matter.stored += strain as f32;
        // What creeps in the rigid zones does not start recrystallisation afresh.
        if strain > 5e-4 {
            let grain_um = 1e6 * matter.point.grain_size_m();
            matter.last_flow = [matter.stored, (strain / seconds) as f32, grain_um as f32];
        }
    }

    /// Lets a point recover, recrystallise and relax for `seconds`, with that share of austenite. `fresh` is the share
    /// of it that changed phase meanwhile, and so has no hardening. Gives the ASTM number that
    /// recrystallisation leaves its grain with.
    pub fn rest(
        &self,
        matter: &mut Matter,
        (kelvin, austenite): (f64, f64),
        seconds: f64,
        fresh: f64,
    ) -> f64 {
        let grain_number = matter.point.grain_number();
        if self.flow != FlowStress::OfSteel {
            return grain_number;
        }
        matter.burnt |= kelvin > self.burning_k();
        let per_heat = (GAS_CONSTANT_J_MOL_K * kelvin).recip();
        let slower_than_at = |celsius: f64| {
            (250e3 * (per_heat - (GAS_CONSTANT_J_MOL_K * Kelvin::from_celsius(celsius).0).recip()))
                .exp()
        };
        if matter.stress_pa != Mat3::ZERO {
            // Stress relief: half goes in an hour at 500 °C. Typical.
            let kept = (1.0 - fresh) * 0.5_f64.powf(seconds / (3600.0 * slower_than_at(500.0)));
            matter.stress_pa *= if kept < 1e-3 { 0.0 } else { kept as f32 };
        }
        let [strain, rate, old_um] = matter.last_flow.map(f64::from);
        if matter.stored < 1e-4 {
            return grain_number;
        }
        // Recovery needs no new grains, so it softens even lightly worked ferrite: by half in two
        // hours at 600 °C. Typical.
        let recovered =
            0.5_f64.powf((1.0 - austenite) * seconds / (7200.0 * slower_than_at(600.0)));
        let old_um = if old_um > 0.0 { old_um } else { 1e6 * matter.point.grain_size_m() };
        let strain = strain.max(HOT_STRAINS.0);
        let (half_s, new_um) = if austenite > 0.5 {
            recrystallisation(strain, rate, old_um, per_heat)
        } else {
            // Ferrite strained by 0.3 half recrystallises in 20 minutes at 600 °C. Typical.
            (1200.0 * slower_than_at(600.0) * (0.3 / strain).powi(2), old_um)
        };
        let kept = 0.5_f64.powf(seconds / half_s);
        // The grain moves towards its new size by the share of the whole that has just changed.
        let unchanged = (f64::from(matter.stored) / strain).min(1.0);
        matter.stored *= (kept * recovered * (1.0 - fresh)) as f32;
        if austenite > 0.5 && matter.damage < 1.0 {
            // New grains leave the voids of the old boundaries behind, where they do less harm.
            matter.damage *= 1.0 - (HEALING * strain * unchanged * (1.0 - kept)).min(0.5) as f32;
        }
        let finer = 2.0 * (old_um / new_um.max(8.0)).log2().max(0.0);
        grain_number + finer * unchanged * (1.0 - kept)
    }
}

/// The time in which half of strained austenite recrystallises, and its new grain in micrometres,
/// after Hodgson and Gibbs (1992). Their second law takes over once it has begun during the flow.
fn recrystallisation(strain: f64, rate_per_s: f64, grain_um: f64, per_heat: f64) -> (f64, f64) {
    let zener = rate_per_s.clamp(0.01, 100.0) * (300e3 * per_heat).exp();
    let slowness = (230e3 * per_heat).exp();
    if strain > 5.6e-4 * grain_um.powf(0.3) * zener.powf(0.17) {
        return (1.1 * zener.powf(-0.8) * slowness, 2.6e4 * zener.powf(-0.23));
    }
    (
        2.3e-15 * strain.powf(-2.5) * grain_um.powi(2) * slowness,
        343.0 / strain.sqrt() * grain_um.powf(0.4) * (-45e3 * per_heat).exp(),
    )
}

/// How fast the square of the depth of steel lost to scale grows in air. The law is parabolic, with
/// 169 kJ/mol and 0.1 mm in five minutes at 1150 °C. Typical.
pub(crate) fn scaling_m2_s(kelvin: f64) -> f64 {
    let colder = kelvin.recip() - Kelvin::from_celsius(1150.0).0.recip();
    1e-8 / 300.0 * (-169e3 / GAS_CONSTANT_J_MOL_K * colder).exp()
}
