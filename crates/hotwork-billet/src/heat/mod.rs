//! One step of conduction, with the transformations that go with it.
//!
//! Finite volumes balance enthalpy by the two-step backward differentiation formula, which is of
//! second order and stable at any step; after a sudden change of surroundings one backward Euler
//! step restarts it. The balance is linearised about temperatures extrapolated from the last step,
//! so each step is one linear solve. How far the solution lands from the extrapolation measures the
//! step's error, and a step that errs too much is not taken.
//!
//! Heat is conserved to rounding however roughly the linear system is solved. Every sum is taken
//! over fixed blocks of cells in a fixed order, so the thread count changes no bit.

mod boundary;
mod linear;
mod local;

use rayon::prelude::*;

pub(crate) use boundary::time_to_feel_s;

use self::boundary::Loss;
use self::linear::{BLOCK, System};
use self::local::Trial;
use crate::{Body, Diverged, Exposure, State};

/// How far a step may land from its extrapolation: as the root mean square over the volume, and in
/// any one cell. The error that is left in the solution is several times smaller.
const TOLERANCE_K: (f64, f64) = (1.0, 10.0);

/// Cells or patches that one thread takes at a time, where no sum depends on it.
const BATCH: usize = 2048;

/// Working memory, kept between steps and never copied.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    trials: Vec<Trial>,
    losses: Vec<Loss>,
    system: System,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What became of a step.
pub(crate) struct Outcome {
    /// The error over what is tolerated.
    pub error: f64,
    /// Whether the state was advanced.
    pub accepted: bool,
}

/// The formula, as `change = carried_s × the last step's rate + implicit_s × the rate at the end`.
#[derive(Clone, Copy)]
struct Formula {
    step_s: f64,
    carried_s: f64,
    implicit_s: f64,
}

impl Formula {
    fn new(step_s: f64, last_step_s: Option<f64>) -> Self {
        let carried_s = last_step_s.map_or(0.0, |last_s| step_s * step_s / (last_s + 2.0 * step_s));
        Self { step_s, carried_s, implicit_s: step_s - carried_s }
    }
}

/// Tries one step. It is taken if its error is tolerable, or if `forced`.
pub(crate) fn step(
    body: &Body,
    state: &mut State,
    exposure: &Exposure,
    step_s: f64,
    forced: bool,
) -> Result<Outcome, Diverged> {
    let formula = Formula::new(step_s, state.last_step_s);
    let scale = body.options.step_refinement.powi(-2);
    let mut scratch = std::mem::take(&mut state.scratch);

    extrapolate(body, state, exposure, step_s, &mut scratch.trials);
    boundary::linearise(body, state, exposure, &scratch.trials, &mut scratch.losses);
    let imbalance_w = assemble(body, state, formula, &mut scratch);
    scratch.system.solve(&body.grid.neighbours, imbalance_w, 0.02 * scale * TOLERANCE_K.0);
    let outcome = error_of(body, &scratch)
        .map(|error| Outcome { error: error / scale, accepted: forced || error <= 1.3 * scale });
    if outcome.as_ref().is_ok_and(|outcome| outcome.accepted) {
        commit(body, state, formula, &scratch);
    }
    state.scratch = scratch;
    outcome
}

fn extrapolate(
    body: &Body,
    state: &State,
    exposure: &Exposure,
    step_s: f64,
    trials: &mut Vec<Trial>,
) {
    // Conduction makes no new extremes. A trial beyond them would set off a transformation that cannot
    // be undone, and long steps would then swing about it. Only below Ae1 can latent heat do more.
    let (coldest_k, hottest_k) = exposure.range_k();
    let range_k =
        (coldest_k.min(state.range_k.0), hottest_k.max(state.range_k.1).max(body.steel().ae1().0));
    (state.points.par_iter().zip(&state.heat).with_min_len(BATCH))
        .map(|(point, heat)| Trial::new(body.steel(), point, heat, step_s, range_k))
        .collect_into_vec(trials);
}

/// Writes the system for the correction to the trial temperatures, in watts and kelvin, and returns
/// the sum of its right side.
fn assemble(body: &Body, state: &State, formula: Formula, scratch: &mut Scratch) -> f64 {
    let (grid, trials, losses) = (&body.grid, &scratch.trials, &scratch.losses);
    scratch.system.fill(grid.len(), |cell| {
        let (trial, heat) = (&trials[cell], &state.heat[cell]);
        let per_second = grid.volumes_m3[cell] / formula.implicit_s;
        let unexplained =
            heat.enthalpy_j_m3 + formula.carried_s * heat.enthalpy_w_m3 - trial.enthalpy_j_m3;
        let mut own_w_k = per_second * f64::from(trial.capacity_j_m3_k);
        let mut gain_w = per_second * unexplained;
        for loss in &losses[grid.patches_of(cell)] {
            own_w_k += loss.slope_w_k;
            gain_w -= loss.power_w;
        }
        // Both ends of a link work out the same bits, so what one gains the other loses.
        let mut link = |other: u32, link_m: f32| {
            let other = &trials[other as usize];
            let conductance = 0.5 * (trial.conductivity_w_m_k + other.conductivity_w_m_k) * link_m;
            gain_w += f64::from(conductance) * (other.kelvin - trial.kelvin);
            conductance
        };
        let around = &grid.neighbours[cell];
        let next = std::array::from_fn(|axis| link(around.next[axis], grid.links_m[cell][axis]));
        let previous = std::array::from_fn(|axis| match around.previous[axis] {
            other if other as usize == cell => 0.0,
            other => link(other, grid.links_m[other as usize][axis]),
        });
        linear::Equation { own_w_k, previous, next, gain_w }
    })
}

fn error_of(body: &Body, scratch: &Scratch) -> Result<f64, Diverged> {
    let corrections = scratch.system.solution();
    let blocks = corrections.par_chunks(BLOCK).zip(body.grid.volumes_m3.par_chunks(BLOCK));
    let sums: Vec<(f64, f64)> = blocks
        .map(|(corrections, volumes)| {
            (corrections.iter().zip(volumes)).fold((0.0, 0.0), |(squares, most), (&k, volume)| {
                (squares + volume * f64::from(k * k), f64::from(k.abs()).max(most))
            })
        })
        .collect();
    let rms_k = (sums.iter().map(|sum| sum.0).sum::<f64>() / body.volume_m3()).sqrt();
    if !rms_k.is_finite() {
        // A solve spreads NaN everywhere, so look for where it came from.
        let at_surface = scratch.losses.iter().position(|loss| !loss.power_w.is_finite());
        let cell = (scratch.trials.iter().position(|trial| !trial.enthalpy_j_m3.is_finite()))
            .or(at_surface.map(|patch| body.grid.contacts[patch].cell as usize));
        return Err(Diverged { place_m: body.grid.centres_m()[cell.unwrap_or(0)] });
    }
    let most_k = sums.iter().map(|sum| sum.1).fold(0.0, f64::max);
    Ok((rms_k / TOLERANCE_K.0).max(most_k / TOLERANCE_K.1))
}

fn commit(body: &Body, state: &mut State, formula: Formula, scratch: &Scratch) {
    let corrections = scratch.system.solution();
    let widest = |a: [f64; 3], b: [f64; 3]| std::array::from_fn(|i| a[i].max(b[i]));
    let [fastest_k_s, coldness_k, hottest_k] = (state.points.par_iter_mut().zip(&mut state.heat))
        .zip(scratch.trials.par_iter().zip(corrections))
        .with_min_len(BATCH)
        .map(|((point, heat), (trial, &correction_k))| {
            trial.commit(body.steel(), point, heat, f64::from(correction_k), formula.step_s);
            [heat.rate_k_s.abs(), -heat.kelvin, heat.kelvin]
        })
        .reduce(|| [f64::MIN; 3], widest);
    (state.fastest_k_s, state.range_k) = (fastest_k_s, (-coldness_k, hottest_k));

    let mut power_w = 0.0;
    for (patch, (loss, contact)) in scratch.losses.iter().zip(&body.grid.contacts).enumerate() {
        let cell = contact.cell as usize;
        let correction_k = f64::from(corrections[cell]);
        power_w += loss.power_w + loss.slope_w_k * correction_k;
        state.surface_k[patch] = state.heat[cell].kelvin - loss.drop_k(correction_k);
    }
    let lost_j = formula.carried_s * state.loss_w + formula.implicit_s * power_w;
    state.heat_lost_j += lost_j;
    state.loss_w = lost_j / formula.step_s;
    state.last_step_s = Some(formula.step_s);
}
