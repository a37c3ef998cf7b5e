//! How steel swells, yields, creeps and breaks. The values are typical ones, the same for every grade
//! but for its carbon, hardness and grain; none was fitted to tests of the grades here.

use hotwork_core::Kelvin;

use crate::grade::USUAL_GRAIN_NUMBER;
use crate::hardness::AUSTENITE_HV;
use crate::thermal::GAS_CONSTANT_J_MOL_K;
use crate::{Point, Steel};

/// Linear expansion of austenite, of ferrite, pearlite and bainite, and of martensite.
const EXPANSION_PER_K: [f64; 3] = [23e-6, 14e-6, 11e-6];

/// How much longer fresh martensite is than annealed steel, for each per cent of carbon (Lement 1959).
const MARTENSITE_SWELLING: f64 = 0.0168 / 3.0;

/// The same for bainite, between Lement's upper and lower kinds.
const BAINITE_SWELLING: f64 = 0.004 / 3.0;

/// The yield of all but austenite, relative to cold, against °C (EN 1993-1-2, table 3.1).
const HOT_YIELD: [(f64, f64); 7] = [
    (400.0, 1.0),
    (500.0, 0.78),
    (600.0, 0.47),
    (700.0, 0.23),
    (800.0, 0.11),
    (900.0, 0.06),
    (1100.0, 0.02),
];

/// The yield of austenite in MPa, against °C.
const AUSTENITE_YIELD: [(f64, f64); 6] =
    [(20.0, 300.0), (300.0, 200.0), (600.0, 120.0), (850.0, 55.0), (1100.0, 22.0), (1400.0, 5.0)];

/// The slope of the flow curve over the first per cent, as a share of Young's modulus.
const HARDENING: f64 = 0.01;

/// Greenwood and Johnson's constant of transformation plasticity. Measurements lie from 5 to 10e-11.
const TRANSFORMATION_PLASTICITY_PER_PA: f64 = 5e-11;

/// The same for the whole of tempering, such that 2 h at 200 °C relieve about a third of a stress.
const TEMPERING_PLASTICITY_PER_PA: f64 = 7e-12;

/// The tension in MPa at which fresh martensite of the usual grain breaks, against its carbon.
const FRACTURE: [(f64, f64); 5] =
    [(0.25, 2400.0), (0.45, 1800.0), (0.6, 1500.0), (0.8, 1100.0), (1.0, 650.0)];

/// Plates of high-carbon martensite crack each other where they meet, the more the longer a coarse
/// grain lets them grow (Marder, Benscoter and Krauss 1970). This is the share of strength that they then
/// take, from the first to the second carbon and grain number. The figures are set so that an
/// overheated blade cracks in brine, as smiths find.
const MICROCRACKS: (f64, [f64; 2], [f64; 2]) = (0.8, [0.6, 0.9], [7.0, 4.5]);

/// The true tension at which tough steel breaks. Only a pull along all three axes can reach it.
const TOUGH_FRACTURE_PA: f64 = 3e9;

/// One point of steel as a solid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mechanics {
    /// How much longer it is, when free, than annealed steel at 20 °C.
    pub free_strain: f64,
    /// Young's modulus.
    pub young_pa: f64,
    /// The stress at which it starts to flow.
    pub yield_pa: f64,
    /// The rise of that stress with plastic strain.
    pub hardening_pa: f64,
    /// The tension at which it cracks.
    pub fracture_pa: f64,
    /// The share of austenite.
    pub austenite: f64,
    /// The share of martensite times how far that is tempered, from 0 to 1.
    pub tempered: f64,
}

impl Mechanics {
    /// Of a point at a temperature.
    pub fn of(point: &Point, steel: &Steel, at: Kelvin) -> Self {
        let (phases, celsius) = (point.phases(), at.to_celsius());
        let (austenite, carbon) = (phases.retained_austenite, point.dissolved_carbon());
        let (warm_k, tempering) = (celsius - 20.0, point.tempering());

        // The volumes of an atom in the two lattices at 20 °C, in Å³ (ASM Handbook 4A).
        let denser = ((11.789 + 0.370 * carbon) / (11.401 + 0.329 * carbon) - 1.0) / 3.0;
        let swollen = MARTENSITE_SWELLING * carbon;
        let ferritic = EXPANSION_PER_K[1] * warm_k;
        let fresh = swollen + EXPANSION_PER_K[2] * warm_k;
        let free_strain = austenite * (swollen - denser + EXPANSION_PER_K[0] * warm_k)
            + phases.ferrite_pearlite * ferritic
            + phases.bainite * (ferritic + BAINITE_SWELLING * carbon)
            + phases.martensite * (fresh + (ferritic - fresh) * tempering);

        // Yield is 2.876 HV - 90.7 MPa (Pavlina and Van Tyne 2008), here summed over all but austenite.
        let cold_mpa = match austenite < 1.0 {
            true => 2.876 * (point.hv(steel) - austenite * AUSTENITE_HV) - 90.7 * (1.0 - austenite),
            false => 0.0,
        };
        let yield_mpa = cold_mpa.max(0.0) * along(&HOT_YIELD, celsius)
            + austenite * along(&AUSTENITE_YIELD, celsius);
        let young_pa = 210e9 * (1.0 - warm_k * (3e-4 + 2e-7 * warm_k)).max(0.1);

        // A crack needs a connected path of martensite. Its stress goes with the inverse root of the
        // grain's diameter (Petch), which is 2^(G/4), and the first stage of tempering doubles it.
        let ramp = |[from, to]: [f64; 2], at: f64| ((at - from) / (to - from)).clamp(0.0, 1.0);
        let brittle = ramp([0.2, 0.6], phases.martensite);
        let grain = (0.25 * (point.grain_number() - USUAL_GRAIN_NUMBER)).exp2().min(1.25);
        let cracked =
            MICROCRACKS.0 * ramp(MICROCRACKS.1, carbon) * ramp(MICROCRACKS.2, point.grain_number());
        let brittle_pa =
            1e6 * along(&FRACTURE, carbon) * grain * (1.0 - cracked) * (1.0 + 2.5 * tempering);
        let weakness =
            brittle / brittle_pa.min(TOUGH_FRACTURE_PA) + (1.0 - brittle) / TOUGH_FRACTURE_PA;
        Self {
            free_strain,
            young_pa,
            yield_pa: 1e6 * yield_mpa,
            hardening_pa: HARDENING * young_pa,
            fracture_pa: weakness.recip(),
            austenite,
            tempered: phases.martensite * tempering,
        }
    }

    /// The strain that each pascal of the stress deviator leaves while the structure changes from
    /// `before` to this: `dε = 3 K (1 - f) df s`, with f the share of what is forming.
    pub fn drift_per_pa(&self, before: &Self) -> f64 {
        let [was, is] = match self.austenite < before.austenite {
            true => [before.austenite, self.austenite],
            false => [1.0 - before.austenite, 1.0 - self.austenite],
        };
        1.5 * TRANSFORMATION_PLASTICITY_PER_PA * (was * was - is * is)
            + TEMPERING_PLASTICITY_PER_PA * (self.tempered - before.tempered).max(0.0)
    }
}

/// A in Norton's law of creep, `dε/dt = A (σ / 1 MPa)^5`. An hour at 600 °C leaves about 70 MPa of any
/// stress, as stress relieving does; the activation energy is that of iron's own diffusion, which is
/// fifty times slower in austenite.
pub fn creep_per_s(austenite: f64, at: Kelvin) -> f64 {
    let warmer = 1.0 / Kelvin::from_celsius(600.0).0 - 1.0 / at.0;
    1.6e-17 * (300e3 / GAS_CONSTANT_J_MOL_K * warmer).exp() * (1.0 - 0.98 * austenite)
}

/// Straight between the points of a table, and level beyond them.
fn along(table: &[(f64, f64)], x: f64) -> f64 {
    let upper = table.partition_point(|row| row.0 < x).clamp(1, table.len() - 1);
    let ((x0, y0), (x1, y1)) = (table[upper - 1], table[upper]);
    y0 + (y1 - y0) * ((x - x0) / (x1 - x0)).clamp(0.0, 1.0)
}
