//! The heat that leaves through each patch.
//!
//! A boiling curve depends on the temperature of the surface, not of the cell behind it. So each
//! patch finds the temperature at which conduction through half its cell, and through any
//! coat, meets the loss outside.

use hotwork_core::Kelvin;
use hotwork_steel::thermal::capacity_j_m3_k;
use rayon::prelude::*;

use super::local::Trial;
use super::{BATCH, TOLERANCE_K};
use crate::{Body, Exposure, State};

/// The step of the difference that gives a flux's slope, and the accuracy of the surface.
const NUDGE_K: f64 = 0.02;

/// Bisection alone would by then have narrowed any bracket to less than that.
const MOST_ROUNDS: usize = 24;

/// A patch's loss as a straight line about its cell's trial temperature.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loss {
    pub power_w: f64,
    /// Never negative: where the vapour blanket makes the loss fall as the steel gets hotter, the
    /// trial's value stands, which keeps the system positive definite.
    pub slope_w_k: f64,
    /// Of the half cell.
    resistance_k_w: f64,
}

impl Loss {
    /// How much colder the surface is than its cell, once that is `correction_k` from its trial.
    pub fn drop_k(&self, correction_k: f64) -> f64 {
        (self.power_w + self.slope_w_k * correction_k) * self.resistance_k_w
    }
}

pub(super) fn linearise(
    body: &Body,
    state: &State,
    exposure: &Exposure,
    trials: &[Trial],
    losses: &mut Vec<Loss>,
) {
    let (coldest_k, hottest_k) = exposure.range_k();
    (body.grid.contacts.par_iter().enumerate().with_min_len(BATCH))
        .map(|(patch, contact)| {
            let trial = &trials[contact.cell as usize];
            let steel_m2_k_w = contact.depth_m / f64::from(trial.conductivity_w_m_k);
            let inner_w_m2_k = 1.0 / (steel_m2_k_w + exposure.coat_m2_k_w(patch));
            let flux_at = |surface_k| exposure.flux_w_m2(patch, surface_k, body.skin);

            // Newton's method inside a bracket. Starting from the last surface temperature keeps a
            // patch on its branch of the boiling curve, should a coarse cell allow several.
            let (mut low_k, mut high_k) =
                (coldest_k.min(trial.kelvin), hottest_k.max(trial.kelvin));
            let moved_k = trial.kelvin - state.heat[contact.cell as usize].kelvin;
            let mut surface_k = (state.surface_k[patch] + moved_k).max(low_k).min(high_k);
            let mut outer_w_m2_k = 0.0;
            for _ in 0..MOST_ROUNDS {
                let flux = flux_at(surface_k);
                outer_w_m2_k = (flux_at(surface_k + NUDGE_K) - flux) / NUDGE_K;
                let excess = flux - inner_w_m2_k * (trial.kelvin - surface_k);
                if excess > 0.0 {
                    high_k = surface_k;
                } else {
                    low_k = surface_k;
                }
                let change_k = -excess / (inner_w_m2_k + outer_w_m2_k.max(-0.8 * inner_w_m2_k));
                surface_k += change_k;
                if change_k.abs() < NUDGE_K {
                    break;
                }
                if surface_k < low_k || surface_k > high_k {
                    surface_k = 0.5 * (low_k + high_k);
                }
            }
            let inner_w_k = inner_w_m2_k * body.grid.patches[patch].area_m2;
            let outer_w_m2_k = outer_w_m2_k.max(0.0);
            Loss {
                power_w: inner_w_k * (trial.kelvin - surface_k),
                slope_w_k: inner_w_k * outer_w_m2_k / (inner_w_m2_k + outer_w_m2_k),
                resistance_k_w: steel_m2_k_w / body.grid.patches[patch].area_m2,
            }
        })
        .collect_into_vec(losses);
}

/// How soon the change from one exposure to another moves a cell by as much as a step may err.
pub(crate) fn time_to_feel_s(
    body: &Body,
    state: &State,
    old: Option<&Exposure>,
    new: &Exposure,
) -> f64 {
    let rates = body.grid.contacts.iter().enumerate().map(|(patch, contact)| {
        let (cell, surface_k) = (contact.cell as usize, state.surface_k[patch]);
        let flux = |exposure: &Exposure| {
            // A coat is in series with the loss, at about the coefficient that bare steel would have.
            let bare = exposure.flux_w_m2(patch, surface_k, body.skin);
            let excess_k = (surface_k - exposure.range_k().0).abs().max(1.0);
            bare / (1.0 + exposure.coat_m2_k_w(patch) * bare.abs() / excess_k)
        };
        let change_w_m2 = (flux(new) - old.map_or(0.0, flux)).abs();
        let capacity = capacity_j_m3_k(&state.points[cell].phases(), Kelvin(surface_k));
        change_w_m2 / (2.0 * contact.depth_m * capacity)
    });
    0.25 * TOLERANCE_K.1 * body.options.step_refinement.powi(-2) / rates.fold(0.0, f64::max)
}
