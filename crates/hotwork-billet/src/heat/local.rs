//! What happens inside one cell over a step: its temperature and phases agree with its enthalpy.

use hotwork_core::Kelvin;
use hotwork_steel::thermal::{capacity_j_m3_k, enthalpy_j_m3};
use hotwork_steel::{Point, Steel};

use crate::state::Heat;

/// The phases may be those of a temperature this far from the cell's own.
const AGREEMENT_K: f64 = 0.05;

/// Bisection alone would by then have narrowed any latent heat to less than that.
const MOST_ROUNDS: usize = 16;

/// A cell at the end of a step if its temperature went on as before.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    pub kelvin: f64,
    pub enthalpy_j_m3: f64,
    /// The slope of the enthalpy there, latent heat included.
    pub capacity_j_m3_k: f32,
    pub conductivity_w_m_k: f32,
}

impl Trial {
    #[inline]
    pub fn new(
        steel: &Steel,
        before: &Point,
        heat: &Heat,
        step_s: f64,
        range_k: (f64, f64),
    ) -> Self {
        let end_k = heat.kelvin + heat.rate_k_s * step_s;
        // Unlike `clamp`, this lets NaN through to be reported.
        let end = Kelvin(if end_k < range_k.0 {
            range_k.0
        } else if end_k > range_k.1 {
            range_k.1
        } else {
            end_k
        });
        let mut point = *before;
        point.advance(steel, Kelvin(heat.kelvin), end, step_s);
        let phases = point.phases();
        let capacity = capacity_j_m3_k(&phases, end)
            + point.latent_capacity_j_m3_k(steel, before, end, step_s);
        Self {
            kelvin: end.0,
            enthalpy_j_m3: enthalpy_j_m3(&phases, end),
            capacity_j_m3_k: capacity as f32,
            conductivity_w_m_k: steel.conductivity_w_m_k(&phases, end) as f32,
        }
    }

    /// Gives the cell the enthalpy that the linear balance found, and seeks the temperature whose
    /// path leaves phases that hold just that: by secants, kept inside a bracket.
    #[inline]
    pub fn commit(
        &self,
        steel: &Steel,
        point: &mut Point,
        heat: &mut Heat,
        correction_k: f64,
        step_s: f64,
    ) {
        let mut slope = f64::from(self.capacity_j_m3_k);
        let wanted = self.enthalpy_j_m3 + slope * correction_k;
        let before = *point;
        let mut end_k = self.kelvin + correction_k;
        let (mut low_k, mut high_k) = (f64::NEG_INFINITY, f64::INFINITY);
        let mut last: Option<(f64, f64)> = None;
        for round in 1..=MOST_ROUNDS {
            *point = before;
            point.advance(steel, Kelvin(heat.kelvin), Kelvin(end_k), step_s);
            let phases = point.phases();
            let excess = enthalpy_j_m3(&phases, Kelvin(end_k)) - wanted;
            let sensible = capacity_j_m3_k(&phases, Kelvin(end_k));
            if excess.abs() <= AGREEMENT_K * sensible || round == MOST_ROUNDS {
                end_k -= excess / sensible;
                break;
            }
            if excess > 0.0 {
                high_k = end_k;
            } else {
                low_k = end_k;
            }
            if let Some((last_k, last_excess)) = last {
                slope = ((excess - last_excess) / (end_k - last_k)).max(0.5 * sensible);
            }
            last = Some((end_k, excess));
            end_k -= excess / slope;
            if (end_k <= low_k || end_k >= high_k) && (high_k - low_k).is_finite() {
                end_k = 0.5 * (low_k + high_k);
            }
        }
        *heat = Heat {
            enthalpy_j_m3: wanted,
            kelvin: end_k,
            enthalpy_w_m3: (wanted - heat.enthalpy_j_m3) / step_s,
            rate_k_s: (end_k - heat.kelvin) / step_s,
        };
    }
}
