//! The finite elements: trilinear cells of a grid, each weighted by the steel that it holds.
//!
//! A cell has one strain and one pressure, taken at the centroid of its steel, so it does not lock.
//! The modes that this leaves free are resisted by the strain that they would cause in bending
//! (Flanagan and Belytschko 1981; Belytschko and Bindeman 1993). In round work the grid is one cell
//! deep in Y, X is the radius, and the hoop strain stands in Y.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use hotwork_mesh::outer;

use super::Increment;
use super::linear::Slabs;
use crate::grid::is_high;
use crate::surface::NONE;

/// A cell with less steel than this share is empty.
const LEAST_FILL: f64 = 2e-3;

/// The share of their full stiffness that the bending modes get. With all of it a coarse grid is
/// too stiff where shear gathers in bands; the result on a fine grid does not depend on it.
const BENDING_SHARE: f64 = 0.25;

/// The axes along which each bending mode changes sign.
const MODES: [[bool; 3]; 4] =
    [[true, true, false], [true, false, true], [false, true, true], [true, true, true]];

fn mode_sign(mode: usize, corner: usize) -> f64 {
    let flips = (0..3).filter(|&axis| MODES[mode][axis] && !is_high(corner, axis)).count();
    if flips % 2 == 0 { 0.125 } else { -0.125 }
}

/// What lies beyond an end of the grid along X.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// No steel.
    Open,
    /// The rest of the bar, which moves as one.
    Free,
    /// The same, kept from turning by tongs or guides.
    Guided,
}

pub(super) struct Cell {
    pub index: usize,
    pub nodes: [usize; 8],
    pub volume_m3: f64,
    /// The share of it that is steel.
    pub fill: f64,
    pub centroid_m: DVec3,
    /// It joins the window to a free end, and so may not deform.
    pub rigid: bool,
    gradients: [DVec3; 8],
    /// The hoop strain for each metre that a corner moves outwards.
    hoops: [f64; 8],
    /// The squared strain for a unit of each bending mode in each direction.
    bending: [DVec3; 4],
}

/// Stiffness between the corners of one cell.
pub(super) type Block = [[DMat3; 8]; 8];

pub(crate) fn trace(m: DMat3) -> f64 {
    m.x_axis.x + m.y_axis.y + m.z_axis.z
}

/// The symmetric part with no trace.
pub(crate) fn deviator(m: DMat3) -> DMat3 {
    0.5 * (m + m.transpose()) - DMat3::IDENTITY * (trace(m) / 3.0)
}

pub(crate) fn norm_squared(m: DMat3) -> f64 {
    m.x_axis.length_squared() + m.y_axis.length_squared() + m.z_axis.length_squared()
}

impl Cell {
    /// The gradient of a displacement.
    pub fn gradient(&self, moves: &[DVec3]) -> DMat3 {
        let mut sum = DMat3::ZERO;
        for corner in 0..8 {
            let moved = moves[self.nodes[corner]];
            sum += outer(moved, self.gradients[corner]);
            sum.y_axis.y += self.hoops[corner] * moved.x;
        }
        sum
    }

    /// The squared equivalent strain of the bending modes.
    pub fn bending_squared(&self, moves: &[DVec3]) -> f64 {
        let energy = |mode: usize| {
            let size: DVec3 = (0..8).map(|c| mode_sign(mode, c) * moves[self.nodes[c]]).sum();
            self.bending[mode].dot(size * size)
        };
        (0..4).map(energy).sum()
    }

    /// How much a corner's movement swells the cell.
    pub fn swelling(&self, corner: usize) -> DVec3 {
        self.gradients[corner] + self.hoops[corner] * DVec3::X
    }

    /// The lower triangle of its stiffness, for those moduli of shear and of bulk.
    pub fn stiffness(&self, shear_pa: f64, bulk_pa: f64, block: &mut Block) {
        let (shear, bulk) = (shear_pa * self.volume_m3, bulk_pa * self.volume_m3);
        // The product of two corners' signs depends only on the axes along which they differ.
        let bending: [DVec3; 8] = std::array::from_fn(|differing| {
            let product = |mode: usize| mode_sign(mode, 7) * mode_sign(mode, 7 ^ differing);
            (0..4).map(|mode| 3.0 * shear * product(mode) * self.bending[mode]).sum()
        });
        for (a, row) in block.iter_mut().enumerate() {
            let swelling = (bulk - shear * 2.0 / 3.0) * self.swelling(a);
            for (b, entry) in row.iter_mut().enumerate().take(a + 1) {
                let (from, to) = (self.gradients[a], self.gradients[b]);
                let mut diagonal = bending[a ^ b] + shear * from.dot(to);
                diagonal.x += 2.0 * shear * self.hoops[a] * self.hoops[b];
                *entry = outer(shear * to, from)
                    + outer(swelling, self.swelling(b))
                    + DMat3::from_diagonal(diagonal);
            }
        }
    }
}

/// The cells that hold steel, and the equations between their nodes.
pub(super) struct System {
    pub cells: Vec<Cell>,
    /// For each cell of the grid, its place in `cells`.
    pub slots: Vec<u32>,
    /// Whether each node belongs to a cell with steel.
    pub used: Vec<bool>,
    /// For each node and direction, its unknown, or none if it cannot move that way.
    unknowns: Vec<[u32; 3]>,
    /// Each is -1 where the node moves opposite to its unknown, as a mirror image does.
    signs: Vec<DVec3>,
    matrix: Slabs,
    right: Vec<f64>,
}

impl System {
    pub fn new(step: &Increment) -> Self {
        let Increment { grid, cut, ends, round, .. } = *step;
        let (mut cells, mut slots) = (Vec::new(), vec![NONE; grid.cell_count()]);
        let mut used = vec![false; grid.node_count()];
        let last = grid.cells()[0];
        for (index, slot) in slots.iter_mut().enumerate() {
            let (at, centroid_m) = (grid.cell_at(index), cut.centroids_m[index]);
            let size = grid.size(at);
            let fill = cut.volumes_m3[index] / size.element_product();
            if fill < LEAST_FILL {
                continue;
            }
            let place = grid.place_in(at, centroid_m);
            let inverse = 4.0 / 3.0 * BENDING_SHARE / (size * size);
            let bending = MODES.map(|axes| {
                let sheared: f64 = (0..3).filter(|&a| axes[a]).map(|a| inverse[a] / 3.0).sum();
                let share = if axes == [true; 3] { 1.0 / 3.0 } else { 1.0 };
                DVec3::from([0, 1, 2].map(|a| if axes[a] { share * inverse[a] } else { sheared }))
            });
            *slot = cells.len() as u32;
            grid.corners(at).into_iter().for_each(|node| used[node] = true);
            cells.push(Cell {
                index,
                nodes: grid.corners(at),
                volume_m3: cut.volumes_m3[index] * if round { TAU * centroid_m.x } else { 1.0 },
                fill,
                centroid_m,
                rigid: (at[0] == 0 && ends[0] == End::Free)
                    || (at[0] + 1 == last && ends[1] == End::Free),
                gradients: place.gradients(size),
                hoops: place.weights().map(|w| if round { w / centroid_m.x } else { 0.0 }),
                bending,
            });
        }
        let (unknowns, signs, starts) = number(step, &used);
        let matrix = Slabs::new(starts);
        Self { cells, slots, used, unknowns, signs, right: vec![0.0; matrix.len()], matrix }
    }

    /// Starts the equations afresh, with springs of `hold_n_m` in all that keep the work from drifting.
    pub fn begin(&mut self, hold_n_m: f64) {
        self.matrix.clear();
        self.right.fill(0.0);
        let each = 3.0 * hold_n_m / self.right.len() as f64;
        (0..self.right.len()).for_each(|unknown| self.matrix.add(unknown, unknown, each));
    }

    /// Adds the lower triangle of a cell's stiffness, and the forces on its corners.
    pub fn add(&mut self, slot: usize, block: &Block, forces_n: &[DVec3; 8]) {
        let unknowns = self.cells[slot].nodes.map(|node| self.unknowns[node]);
        let signs = self.cells[slot].nodes.map(|node| self.signs[node]);
        for (a, rows) in unknowns.iter().enumerate() {
            for (b, columns) in unknowns.iter().enumerate().take(a + 1) {
                for (j, &column) in columns.iter().enumerate().filter(|(_, c)| **c != NONE) {
                    let entries = (block[a][b].col(j) * signs[a] * signs[b][j]).to_array();
                    for i in (if a == b { j } else { 0 }..3).filter(|&i| rows[i] != NONE) {
                        // Two corners that share an unknown meet on the diagonal from both sides.
                        let times = if a != b && rows[i] == column { 2.0 } else { 1.0 };
                        let (row, column) = (rows[i].max(column), rows[i].min(column));
                        self.matrix.add(row as usize, column as usize, times * entries[i]);
                    }
                }
            }
            for (&row, force_n) in rows.iter().zip((forces_n[a] * signs[a]).to_array()) {
                if row != NONE {
                    self.right[row as usize] += force_n;
                }
            }
        }
    }

    /// The displacement of each node, or `None` if the equations have no answer.
    pub fn solve(&mut self) -> Option<Vec<DVec3>> {
        self.matrix.solve(&mut self.right)?;
        let value = |unknown: u32| self.right.get(unknown as usize).copied().unwrap_or(0.0);
        Some(
            self.unknowns
                .iter()
                .zip(&self.signs)
                .map(|(node, sign)| sign * DVec3::from(node.map(value)))
                .collect(),
        )
    }
}

/// Numbers the unknowns slab by slab, across the axis that makes slabs smallest. Gives each node's
/// unknowns and signs, and the first unknown of each slab.
fn number(step: &Increment, used: &[bool]) -> (Vec<[u32; 3]>, Vec<DVec3>, Vec<usize>) {
    let Increment { grid, ends, round, mirrors, .. } = *step;
    let all = [0, 1, 2].map(|axis| grid.lines[axis].len());
    // The node whose unknowns a node shares.
    let original = |node: usize| {
        let mut at = grid.node_at(node);
        (0..3).filter(|&a| mirrors[a]).for_each(|a| at[a] = at[a].min(all[a] - 1 - at[a]));
        grid.node_index(if round { [at[0], 0, at[2]] } else { at })
    };
    let mut needed = vec![false; used.len()];
    (0..used.len()).filter(|&node| used[node]).for_each(|node| needed[original(node)] = true);
    let counts = [0, 1, 2].map(|a| if mirrors[a] { all[a].div_ceil(2) } else { all[a] });
    let longest = (0..3).rev().max_by_key(|&axis| counts[axis]).unwrap_or(0);
    let axis = if ends.contains(&End::Guided) { 0 } else { longest };
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let (mut unknowns, mut starts, mut count) = (vec![[NONE; 3]; used.len()], vec![0], 0);
    for slab in 0..counts[axis] {
        let guided = (slab == 0 && ends[0] == End::Guided)
            || (slab + 1 == all[axis] && ends[1] == End::Guided);
        let mut shared = None;
        for (i, j) in (0..counts[u]).flat_map(|i| (0..counts[v]).map(move |j| (i, j))) {
            let mut at = [0; 3];
            (at[axis], at[u], at[v]) = (slab, i, j);
            if !needed[grid.node_index(at)] {
                continue;
            }
            let mut fresh = |moves: bool| {
                count += u32::from(moves);
                if moves { count - 1 } else { NONE }
            };
            let mut free = [0, 1, 2].map(|a| !(mirrors[a] && (guided || 2 * at[a] + 1 == all[a])));
            if round {
                (free[0], free[1]) = (grid.lines[0][at[0]] > 0.0, false);
            }
            unknowns[grid.node_index(at)] = match guided {
                true => *shared.get_or_insert_with(|| free.map(&mut fresh)),
                false => free.map(fresh),
            };
        }
        starts.push(count as usize);
    }
    let sign = |node: usize| {
        let at = grid.node_at(node);
        DVec3::from([0, 1, 2].map(|a| if at[a] >= counts[a] { -1.0 } else { 1.0 }))
    };
    let nodes = || 0..used.len();
    (nodes().map(|node| unknowns[original(node)]).collect(), nodes().map(sign).collect(), starts)
}
