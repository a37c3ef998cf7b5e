//! The end-quench test (ASTM A255, ISO 642): a hot bar is cooled by a jet of water on one end.
//!
//! Heat flows along the bar only, with the same properties and latent heat as in a billet, by
//! backward Euler steps that lengthen as the quench slows.

use hotwork_core::Kelvin;

use crate::cooling::{self, USUAL_SOAK_S};
use crate::thermal::{capacity_j_m3_k, enthalpy_j_m3};
use crate::{Grade, Point, Steel, nominal_hrc};

/// The length of the bar.
pub const LENGTH_M: f64 = 0.1016;

/// Its diameter.
pub const DIAMETER_M: f64 = 0.0254;

/// The jet's coefficient of heat transfer, chosen to match the thermocouples of Li et al. (1998).
pub const JET_W_M2_K: f64 = 20_000.0;

/// Convection from the side, and its emissivity.
const SIDE: (f64, f64) = (10.0, 0.8);

const CELLS: usize = 48;

/// The first step, the growth from each to the next, and the longest.
const STEPS: (f64, f64, f64) = (0.004, 1.02, 3.0);

/// By then the far end is below any bainite that could still form in quantity.
const QUENCH_S: f64 = 900.0;

/// An end-quenched bar.
#[derive(Clone, Debug)]
pub struct EndQuench {
    /// From the quenched end to the middle of each cell.
    distances_m: [f64; CELLS],
    hv: [f64; CELLS],
    /// The time after each step, and every cell's kelvin then.
    history: Vec<(f64, [f64; CELLS])>,
}

impl EndQuench {
    /// Soaks a bar at `from`, quenches it and lets it go cold.
    pub fn run(steel: &Steel, from: Kelvin) -> Self {
        // Cells grow from 0.3 mm at the jet to 7 mm at the far end.
        let edge_m =
            |i: usize| LENGTH_M * (0.067 * i as f64).exp_m1() / (0.067 * CELLS as f64).exp_m1();
        let widths_m: [f64; CELLS] = std::array::from_fn(|i| edge_m(i + 1) - edge_m(i));
        let mut points = [cooling::soaked(steel, from, USUAL_SOAK_S); CELLS];
        let mut before = points;
        let mut kelvins = [from.0; CELLS];
        let mut enthalpies = [enthalpy_j_m3(&points[0].phases(), from); CELLS];
        let mut history = vec![(0.0, kelvins)];
        let (mut seconds, mut step_s) = (0.0, STEPS.0);
        while seconds < QUENCH_S {
            let mut rows = [Row::default(); CELLS];
            let mut held = [(0.0, 0.0); CELLS];
            let mut half_resistances = [0.0; CELLS];
            for i in 0..CELLS {
                let (phases, at) = (points[i].phases(), Kelvin(kelvins[i]));
                let capacity = capacity_j_m3_k(&phases, at)
                    + points[i].latent_capacity_j_m3_k(steel, &before[i], at, step_s);
                held[i] = (enthalpy_j_m3(&phases, at), capacity);
                half_resistances[i] = 0.5 * widths_m[i] / steel.conductivity_w_m_k(&phases, at);
                let jet = if i == 0 { 1.0 / (1.0 / JET_W_M2_K + half_resistances[0]) } else { 0.0 };
                let outward = jet + side_w_m2_k(at) * 4.0 * widths_m[i] / DIAMETER_M;
                // Latent heat that the last step released shows here, as enthalpy not yet held.
                let per_second = widths_m[i] / step_s;
                rows[i].diagonal = per_second * capacity + outward;
                rows[i].right = per_second * (capacity * at.0 + enthalpies[i] - held[i].0)
                    + outward * Kelvin::ROOM.0;
                if i > 0 {
                    let link = 1.0 / (half_resistances[i - 1] + half_resistances[i]);
                    rows[i].link_back = link;
                    rows[i].diagonal += link;
                    rows[i - 1].diagonal += link;
                }
            }
            before = points;
            for (i, kelvin) in solve(rows).into_iter().enumerate() {
                enthalpies[i] = held[i].0 + held[i].1 * (kelvin - kelvins[i]);
                points[i].advance(steel, Kelvin(kelvins[i]), Kelvin(kelvin), step_s);
                kelvins[i] = kelvin;
            }
            seconds += step_s;
            step_s = (step_s * STEPS.1).min(STEPS.2);
            history.push((seconds, kelvins));
        }
        let cold_hv = |i: usize| {
            let mut point: Point = points[i];
            point.advance(steel, Kelvin(kelvins[i]), Kelvin::ROOM, 600.0);
            point.hv(steel)
        };
        Self {
            distances_m: std::array::from_fn(|i| edge_m(i) + 0.5 * widths_m[i]),
            hv: std::array::from_fn(cold_hv),
            history,
        }
    }

    /// The Vickers hardness at a distance from the quenched end.
    pub fn hv_at(&self, distance_m: f64) -> f64 {
        self.between_cells(&self.hv, distance_m)
    }

    /// The temperature there, so long after the jet began.
    pub fn temperature_at(&self, distance_m: f64, seconds: f64) -> Kelvin {
        let i =
            self.history.partition_point(|step| step.0 < seconds).clamp(1, self.history.len() - 1);
        let [(t0, k0), (t1, k1)] = [i - 1, i]
            .map(|i| (self.history[i].0, self.between_cells(&self.history[i].1, distance_m)));
        Kelvin(k0 + (k1 - k0) * ((seconds - t0) / (t1 - t0)).clamp(0.0, 1.0))
    }

    fn between_cells(&self, values: &[f64; CELLS], distance_m: f64) -> f64 {
        let at = &self.distances_m;
        let i = at.partition_point(|&middle| middle < distance_m).clamp(1, CELLS - 1);
        let way = ((distance_m - at[i - 1]) / (at[i] - at[i - 1])).clamp(0.0, 1.0);
        values[i - 1] + (values[i] - values[i - 1]) * way
    }
}

fn side_w_m2_k(at: Kelvin) -> f64 {
    let room = Kelvin::ROOM.0;
    SIDE.0 + SIDE.1 * 5.670e-8 * (at.0 * at.0 + room * room) * (at.0 + room)
}

/// One row of a symmetric tridiagonal system whose off-diagonal terms are the links, negated.
#[derive(Clone, Copy, Default)]
struct Row {
    link_back: f64,
    diagonal: f64,
    right: f64,
}

/// The Thomas algorithm.
fn solve(mut rows: [Row; CELLS]) -> [f64; CELLS] {
    for i in 1..CELLS {
        let factor = rows[i].link_back / rows[i - 1].diagonal;
        rows[i].diagonal -= factor * rows[i].link_back;
        rows[i].right += factor * rows[i - 1].right;
    }
    let (mut solution, mut from_next) = ([0.0; CELLS], 0.0);
    for i in (0..CELLS).rev() {
        solution[i] = (rows[i].right + from_next) / rows[i].diagonal;
        from_next = rows[i].link_back * solution[i];
    }
    solution
}

/// The range over which [`adjust`] may move a grade's hardenability, and its martensite in HV.
pub const ADJUSTMENT: (f64, f64) = (20.0, 80.0);

/// The mean absolute error in HRC against readings of distance in metres and HRC.
pub fn mean_error_hrc(grade: &Grade, from: Kelvin, readings: &[(f64, f64)]) -> f64 {
    errors_hrc(grade, from, readings).iter().map(|error| error.abs()).sum::<f64>()
        / readings.len() as f64
}

fn errors_hrc(grade: &Grade, from: Kelvin, readings: &[(f64, f64)]) -> Vec<f64> {
    let bar = EndQuench::run(&Steel::new(grade.clone()), from);
    readings.iter().map(|&(distance_m, hrc)| nominal_hrc(bar.hv_at(distance_m)) - hrc).collect()
}

/// The grade with its hardenability and its martensite's hardness fitted to one heat's readings of
/// distance in metres and HRC, by least squares. What the readings cannot tell stays as it was.
pub fn adjust(grade: &Grade, from: Kelvin, readings: &[(f64, f64)]) -> Grade {
    // Each unknown runs from -1 to 1 over its range.
    let with = |[depth, height]: [f64; 2]| Grade {
        hardenability: ADJUSTMENT.0.powf(depth),
        martensite_offset_hv: ADJUSTMENT.1 * height,
        ..grade.clone()
    };
    let cost = |x: [f64; 2]| {
        let errors = errors_hrc(&with(x), from, readings);
        errors.iter().chain(&x).map(|error| error * error).sum::<f64>()
    };
    // A coarse scan finds the valley, and a compass search its floor.
    let scan = (-8..=8).map(|i| [f64::from(i) / 8.0, 0.0]).map(|x| (cost(x), x));
    let mut best = scan.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, [0.0; 2]));
    let mut stride = 0.125;
    while stride > 0.002 {
        let before = best.0;
        for (unknown, sign) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
            let mut x = best.1;
            x[unknown] = (x[unknown] + sign * stride).clamp(-1.0, 1.0);
            let found = cost(x);
            if found < best.0 {
                best = (found, x);
            }
        }
        if best.0 >= before {
            stride *= 0.5;
        }
    }
    with(best.1)
}
