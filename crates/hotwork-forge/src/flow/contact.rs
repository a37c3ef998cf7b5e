//! Contact and friction, as springs at the pieces of the surface that a die may reach.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use hotwork_mesh::outer;

use super::Increment;
use super::cells::{Block, System};
use crate::Friction;
use crate::surface::NONE;

/// A die's spring is squeezed by this share of its travel when it bears the cell's pressure, and
/// reaches as far out of the die, so that the steel is held at the die's face.
const SINKING: f64 = 1.0 / 300.0;

/// Slip below this share of the travel counts as none.
const LEAST_SLIP: f64 = 3e-3;

/// A die that sticks holds this many times the shear that the steel can bear, so the steel shears first.
const STICKING: f64 = 3.0;

pub(super) struct Contact {
    pub slot: usize,
    pub die: usize,
    pub weights: [f64; 8],
    pub area_m2: f64,
    /// Out of the die.
    normal: DVec3,
    /// The gap at the end of the increment if the steel stayed where it is.
    gap_m: f64,
    /// How far the die's surface moves.
    carried_m: DVec3,
    /// The share of the increment for which it touches.
    share: f64,
    pub touching: bool,
    /// The stiffness for each square metre, across the surface and along it.
    springs_pa_m: [f64; 2],
    most_shear_pa: f64,
}

/// The pieces that could touch a die within the increment, in the order of their cells.
pub(super) fn find(step: &Increment, system: &System) -> Vec<Contact> {
    let (grid, mut contacts) = (step.grid, Vec::new());
    for piece in &step.cut.pieces {
        let centre = if step.round { piece.centre_m.with_y(0.0) } else { piece.centre_m };
        for (number, die) in step.dies.iter().enumerate() {
            let Some(near) = die.approach(centre, 2.0 * step.travel_m, step.flush_m) else {
                continue;
            };
            // A face that lies on a plane of the grid belongs to the cell on its inner side.
            let inwards = -0.01 * grid.size(piece.cell) * piece.area_m2.normalize_or_zero();
            let cells = [piece.cell, grid.locate(centre + inwards).cell];
            let Some(cell) = cells.into_iter().find(|&c| system.slots[grid.cell_index(c)] != NONE)
            else {
                continue;
            };
            let closing_m = (near.gap_m - near.end_gap_m).max(0.5 * step.travel_m);
            contacts.push(Contact {
                slot: system.slots[grid.cell_index(cell)] as usize,
                die: number,
                weights: grid.place_in(cell, centre).weights(),
                area_m2: piece.area_m2.length() * if step.round { TAU * centre.x } else { 1.0 },
                normal: near.normal,
                gap_m: near.end_gap_m - SINKING * step.travel_m,
                carried_m: near.carried_m,
                share: (1.0 - near.gap_m / closing_m).clamp(0.1, 1.0),
                touching: false,
                springs_pa_m: [0.0; 2],
                most_shear_pa: 0.0,
            });
        }
    }
    let is_near = |contact: &Contact| contact.gap_m < 0.0;
    contacts.sort_by_key(|contact| (contact.slot, contact.die, is_near(contact)));
    // A hollow meets a cell from many sides, and a spring for each would hold it fast. So the cell
    // meets such a die once where it is near, and once where it is not.
    contacts.dedup_by(|next, kept| {
        let alike = (next.slot, next.die, is_near(next)) == (kept.slot, kept.die, is_near(kept));
        let merges = alike && step.dies[kept.die].face.is_hollow();
        if merges {
            kept.absorb(next);
        }
        merges
    });
    for contact in &mut contacts {
        let length = contact.normal.length().max(1e-3);
        contact.area_m2 *= length;
        contact.gap_m /= length;
        contact.normal = contact.normal.normalize_or(DVec3::Z);
    }
    contacts
}

impl Contact {
    /// Becomes the mean of itself and another, by area. Its normal is then short of unit length.
    fn absorb(&mut self, other: &Self) {
        self.area_m2 += other.area_m2;
        let share = other.area_m2 / self.area_m2.max(f64::MIN_POSITIVE);
        for (weight, others) in self.weights.iter_mut().zip(other.weights) {
            *weight += share * (others - *weight);
        }
        self.normal = self.normal.lerp(other.normal, share);
        self.gap_m += share * (other.gap_m - self.gap_m);
        self.share += share * (other.share - self.share);
    }

    pub fn moved_m(&self, nodes: &[usize; 8], moves: &[DVec3]) -> DVec3 {
        nodes.iter().zip(self.weights).map(|(&node, weight)| weight * moves[node]).sum()
    }

    /// Negative where the steel would end up inside the die.
    pub fn gap_after_m(&self, moved_m: DVec3) -> f64 {
        self.gap_m + self.normal.dot(moved_m)
    }

    pub fn slip_m(&self, moved_m: DVec3) -> DVec3 {
        (moved_m - self.carried_m).reject_from_normalized(self.normal)
    }

    /// Sets the springs so that a slip of `slip_m` meets the whole friction.
    pub fn stiffen(&mut self, step: &Increment, flow_pa: f64, stress_pa: DMat3, slip_m: f64) {
        let shear_pa = flow_pa / 3_f64.sqrt();
        let pressure_pa = -self.normal.dot(stress_pa * self.normal);
        self.most_shear_pa = self.share
            * match step.friction {
                Friction::Sticking => STICKING * shear_pa,
                Friction::Shear(factor) => factor * shear_pa,
                Friction::Coulomb(coefficient) => (coefficient * pressure_pa).clamp(0.0, shear_pa),
            };
        self.springs_pa_m = [
            pressure_pa.clamp(flow_pa, 100.0 * flow_pa) / (SINKING * step.travel_m),
            self.most_shear_pa / slip_m.hypot(LEAST_SLIP * step.travel_m),
        ];
    }

    /// The force of the die on the steel.
    pub fn force_n(&self, moved_m: DVec3) -> DVec3 {
        let [across, along] = self.springs_pa_m;
        -self.area_m2
            * (across * self.gap_after_m(moved_m) * self.normal + along * self.slip_m(moved_m))
    }

    /// The work of friction: by its law, and by the spring that stands for it.
    pub fn rubbing_j(&self, moved_m: DVec3) -> [f64; 2] {
        let slip_m = self.slip_m(moved_m).length();
        let by_spring = self.springs_pa_m[1] * slip_m;
        [by_spring.min(self.most_shear_pa), by_spring].map(|pa| pa * slip_m * self.area_m2)
    }

    pub fn add_to(&self, block: &mut Block, forces_n: &mut [DVec3; 8]) {
        let [across, along] = self.springs_pa_m.map(|spring| spring * self.area_m2);
        let spring = outer((across - along) * self.normal, self.normal) + along * DMat3::IDENTITY;
        let at_rest_n = self.force_n(DVec3::ZERO);
        for (a, row) in block.iter_mut().enumerate().filter(|(a, _)| self.weights[*a] > 1e-9) {
            forces_n[a] += self.weights[a] * at_rest_n;
            for (entry, weight) in row.iter_mut().zip(self.weights).take(a + 1) {
                *entry += spring * (self.weights[a] * weight);
            }
        }
    }
}
