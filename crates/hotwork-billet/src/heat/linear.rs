//! The linear system of one step, and its solution by conjugate gradients.
//!
//! The preconditioner is a relaxed, modified incomplete Cholesky factorisation (Gustafsson 1978),
//! which copes with thin cells and long steps alike. Each fixed block of cells is factorised alone,
//! so that threads can share the work and agree to the bit. The unknown is a correction of a few
//! kelvin, for which single precision is ample.

use rayon::prelude::*;

use crate::grid::Neighbours;

/// Cells to a block.
pub(super) const BLOCK: usize = 16_384;

/// How much of the dropped fill-in goes back on the diagonal. All of it can leave a zero pivot.
const RELAXATION: f32 = 0.97;

/// Far more than any system needs. What is left after that shows as the next step's error.
const MOST_ITERATIONS: usize = 1000;

/// One cell's balance: `own x + Σ conductance (x − neighbour's x) = gain`.
pub(super) struct Equation {
    pub own_w_k: f64,
    pub previous: [f32; 3],
    pub next: [f32; 3],
    pub gain_w: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Row {
    own_w_k: f32,
    previous: [f32; 3],
    next: [f32; 3],
    inverse_pivot: f32,
}

#[derive(Debug, Default)]
pub(super) struct System {
    rows: Vec<Row>,
    solution: Vec<f32>,
    residual: Vec<f32>,
    direction: Vec<f32>,
    /// The preconditioned residual, and then the matrix times the direction.
    work: Vec<f32>,
}

/// Adds up one number from each block, in order.
fn total(blocks: impl IndexedParallelIterator<Item = f64>) -> f64 {
    blocks.collect::<Vec<_>>().iter().sum()
}

impl System {
    /// Takes one equation for each cell, and returns the sum of their gains.
    pub fn fill(&mut self, cells: usize, equation_of: impl Fn(usize) -> Equation + Sync) -> f64 {
        self.rows.resize(cells, Row::default());
        for vector in [&mut self.solution, &mut self.residual, &mut self.direction, &mut self.work]
        {
            vector.resize(cells, 0.0);
        }
        let blocks = self.rows.par_chunks_mut(BLOCK).zip(self.residual.par_chunks_mut(BLOCK));
        total(blocks.enumerate().map(|(block, (rows, residual))| {
            let mut sum_w = 0.0;
            for (i, (row, residual)) in rows.iter_mut().zip(residual).enumerate() {
                let Equation { own_w_k, previous, next, gain_w } = equation_of(block * BLOCK + i);
                *row = Row { own_w_k: own_w_k as f32, previous, next, inverse_pivot: 0.0 };
                *residual = gain_w as f32;
                sum_w += gain_w;
            }
            sum_w
        }))
    }

    pub fn solution(&self) -> &[f32] {
        &self.solution
    }

    /// Solves until the error's root mean square, weighted by heat capacity, is about `tolerance_k`.
    /// Then shifts the solution so that the equations' sum, `gain_w`, holds exactly.
    pub fn solve(&mut self, neighbours: &[Neighbours], gain_w: f64, tolerance_k: f64) {
        let blocks = self.rows.par_chunks_mut(BLOCK).zip(neighbours.par_chunks(BLOCK));
        let own_w_k = total(
            blocks
                .enumerate()
                .map(|(block, (rows, around))| factorise(rows, around, block * BLOCK)),
        );
        self.solution.fill(0.0);
        self.direction.fill(0.0);

        let (mut length, mut last_energy) = (0.0, f64::INFINITY);
        for iteration in 0..MOST_ITERATIONS {
            let energy = self.descend_and_precondition(neighbours, length);
            // One iteration is always worth taking: slow changes lie wholly below the tolerance.
            let close = iteration > 0
                && energy <= tolerance_k * tolerance_k * own_w_k
                && self.is_close_everywhere(tolerance_k);
            if energy.is_nan() {
                return self.solution.fill(f32::NAN);
            }
            if close || energy < 1e-24 * own_w_k {
                break;
            }
            let kept = (energy / last_energy) as f32;
            (self.direction.par_chunks_mut(BLOCK).zip(self.work.par_chunks(BLOCK))).for_each(
                |(direction, work)| {
                    direction.iter_mut().zip(work).for_each(|(d, w)| *d = w + kept * *d);
                },
            );
            length = (energy / self.multiply(neighbours)) as f32;
            last_energy = energy;
        }

        let blocks = self.rows.par_chunks(BLOCK).zip(self.solution.par_chunks(BLOCK));
        let taken_w = total(blocks.map(|(rows, solution)| {
            rows.iter().zip(solution).map(|(row, &x)| f64::from(row.own_w_k) * f64::from(x)).sum()
        }));
        let shift_k = ((gain_w - taken_w) / own_w_k) as f32;
        self.solution.iter_mut().for_each(|x| *x += shift_k);
    }

    /// Small cells hardly count in a weighted mean, so look at each preconditioned residual too.
    fn is_close_everywhere(&self, tolerance_k: f64) -> bool {
        let most_k = 5.0 * tolerance_k as f32;
        self.work
            .par_chunks(BLOCK)
            .all(|block| block.iter().fold(true, |close, k| close & (k.abs() <= most_k)))
    }

    /// Moves `length` along the direction, preconditions the new residual into `work`, and returns
    /// the product of the two.
    fn descend_and_precondition(&mut self, neighbours: &[Neighbours], length: f32) -> f64 {
        let (rows, direction) = (&self.rows, &self.direction);
        let blocks = (self.solution.par_chunks_mut(BLOCK))
            .zip(self.residual.par_chunks_mut(BLOCK).zip(self.work.par_chunks_mut(BLOCK)));
        total(blocks.enumerate().map(|(block, (solution, (residual, work)))| {
            let cells = block * BLOCK..block * BLOCK + solution.len();
            if length != 0.0 {
                solution
                    .iter_mut()
                    .zip(&direction[cells.clone()])
                    .for_each(|(x, d)| *x += length * d);
                residual.iter_mut().zip(&*work).for_each(|(r, w)| *r -= length * w);
            }
            precondition(
                &rows[cells.clone()],
                &neighbours[cells.clone()],
                cells.start,
                residual,
                work,
            )
        }))
    }

    /// Puts the matrix times the direction into `work`, and returns its product with the direction.
    fn multiply(&mut self, neighbours: &[Neighbours]) -> f64 {
        let direction = &self.direction;
        let blocks = (self.work.par_chunks_mut(BLOCK).zip(direction.par_chunks(BLOCK)))
            .zip(self.rows.par_chunks(BLOCK).zip(neighbours.par_chunks(BLOCK)));
        total(blocks.map(|((work, own), (rows, neighbours))| {
            let mut product = 0.0;
            for ((out, &x), (row, around)) in
                work.iter_mut().zip(own).zip(rows.iter().zip(neighbours))
            {
                // Differences keep the small own term from being lost beside large conductances.
                let mut sum = row.own_w_k * x;
                for axis in 0..3 {
                    sum += row.previous[axis] * (x - direction[around.previous[axis] as usize])
                        + row.next[axis] * (x - direction[around.next[axis] as usize]);
                }
                *out = sum;
                product += f64::from(sum * x);
            }
            product
        }))
    }
}

// Within a block, the factorisation keeps the links from a cell to `previous` neighbours with lower
// numbers. That leaves out links to other blocks, and the one that closes a ring.

/// Fills in the pivots of the block that starts at cell `first`, and returns the sum of its own terms.
fn factorise(rows: &mut [Row], neighbours: &[Neighbours], first: usize) -> f64 {
    let mut own_w_k = 0.0;
    for (i, around) in neighbours.iter().enumerate() {
        let row = rows[i];
        own_w_k += f64::from(row.own_w_k);
        let diagonal = row.own_w_k + row.previous.iter().chain(&row.next).sum::<f32>();
        let mut pivot = diagonal;
        for axis in 0..3 {
            let j = (around.previous[axis] as usize).wrapping_sub(first);
            if j < i {
                let (earlier, link) = (&rows[j], row.previous[axis]);
                let kept = |a: &usize| {
                    (j + 1..rows.len())
                        .contains(&(neighbours[j].next[*a] as usize).wrapping_sub(first))
                };
                let others: f32 =
                    (0..3).filter(|&a| a != axis).filter(kept).map(|a| earlier.next[a]).sum();
                pivot -= link * earlier.inverse_pivot * (link + RELAXATION * others);
            }
        }
        rows[i].inverse_pivot = 1.0 / pivot.max(1e-4 * diagonal);
    }
    own_w_k
}

/// Solves the factorised block for `residual` into `out`, and returns the product of the two.
fn precondition(
    rows: &[Row],
    neighbours: &[Neighbours],
    first: usize,
    residual: &[f32],
    out: &mut [f32],
) -> f64 {
    for (i, ((row, around), &residual)) in rows.iter().zip(neighbours).zip(residual).enumerate() {
        let done = &out[..i];
        let term = |axis: usize| {
            let value = done.get((around.previous[axis] as usize).wrapping_sub(first));
            value.map_or(0.0, |value| row.previous[axis] * row.inverse_pivot * value)
        };
        out[i] = (residual * row.inverse_pivot + term(0)) + (term(1) + term(2));
    }
    let mut product = 0.0;
    for (i, ((row, around), &residual)) in
        rows.iter().zip(neighbours).zip(residual).enumerate().rev()
    {
        let done = &out[i + 1..];
        let term = |axis: usize| {
            let value = done.get((around.next[axis] as usize).wrapping_sub(first + i + 1));
            value.map_or(0.0, |value| row.next[axis] * row.inverse_pivot * value)
        };
        out[i] = (out[i] + term(0)) + (term(1) + term(2));
        product += f64::from(out[i] * residual);
    }
    product
}
