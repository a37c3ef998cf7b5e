//! What the two twins are given for one step, and what they give back.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, UVec4, Vec4};
use hotwork_record::{Gas, Wall};

use crate::emitter::Emitter;
use crate::lattice::{Lattice, Placing};
use crate::solids::Solids;
use crate::{Fields, GasError};

/// The multigrid's smoother is Jacobi's with these weights in turn. They are one over the roots of
/// Chebyshev's cubic on 0.3 to 2, where the modes lie that a coarser level cannot hold.
pub(crate) const SMOOTHING: [f32; 3] = [0.530_2, 0.869_6, 2.416_2];
/// A projection that has not met its residual by then is reported.
pub(crate) const MOST_ITERATIONS: u32 = 100;

/// As `Step` in `common.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Step {
    pub cells: UVec4,
    pub strides: UVec4,
    pub per_cell: Vec4,
    pub wind: Vec4,
    pub gust: Vec4,
    pub walls: [Vec4; 6],
    pub dt: f32,
    pub viscosity: f32,
    pub swirl: f32,
    pub buoyancy: f32,
    pub weight: f32,
    pub ambient: f32,
    pub smoke_kept: f32,
    pub heat_kept: f32,
    pub ignition: f32,
    pub flame_heat: f32,
    pub burn_rate: f32,
    pub soot: f32,
    pub expansion: f32,
    pub warm_start: f32,
    pub residual_squared: f32,
    pub floor_squared: f32,
}

impl Step {
    /// A step of `dt_s` in still air, from a pressure of zero.
    pub fn new(gas: &Gas, dt_s: f64) -> Self {
        let (lattice, cell_m) = (Lattice::of(gas), Placing::of(gas).cell_m);
        let (flow, fire) = (gas.flow, gas.fire);
        let wall = |wall: Wall| match wall {
            Wall::Open | Wall::Slip => Vec4::ZERO,
            Wall::Closed => Vec4::W,
            Wall::Sliding(velocity) => velocity.as_vec3().extend(1.0),
        };
        let walls = gas.walls.as_flattened();
        // A fuel of 1 whose rate is `burn_rate * sqrt(fuel)` lasts for twice one over that.
        let burn_rate = 2.0 / fire.burn_s;
        Self {
            cells: lattice.counts().extend(0),
            strides: UVec3::from(lattice.strides.map(|stride| stride as u32)).extend(0),
            per_cell: DVec3::recip(cell_m).as_vec3().extend(0.0),
            wind: Vec4::ZERO,
            gust: Vec4::ZERO,
            walls: std::array::from_fn(|side| wall(walls[side])),
            dt: dt_s as f32,
            viscosity: flow.viscosity_m2_s as f32,
            swirl: (flow.swirl_per_s * cell_m.min_element()) as f32,
            buoyancy: flow.buoyancy_m_s2 as f32,
            weight: flow.weight_m_s2 as f32,
            ambient: flow.ambient_k as f32,
            smoke_kept: (-flow.fade_per_s * dt_s).exp() as f32,
            heat_kept: (-flow.cooling_per_s * dt_s).exp() as f32,
            ignition: (fire.ignition_k - flow.ambient_k) as f32,
            flame_heat: (fire.flame_k - flow.ambient_k) as f32,
            burn_rate: burn_rate as f32,
            soot: fire.soot as f32,
            expansion: (fire.expansion * burn_rate) as f32,
            warm_start: 0.0,
            residual_squared: flow.residual.powi(2) as f32,
            floor_squared: 0.0,
        }
    }
}

/// The factor on the sum of a coarse face's four finer weights, if the face is on a wall. The pressure
/// beyond an open wall is zero half a finest cell outside it, whatever the level.
pub(crate) fn wall_factors(levels: &[Lattice], coarse: usize) -> Vec4 {
    let factor = |axis: usize| {
        let width = |level: usize| (1_usize << level).min(levels[0].cells[axis]) as f32;
        (width(coarse - 1) + 1.0) / (width(coarse) + 1.0)
    };
    Vec4::new(factor(0), factor(1), factor(2), 0.0)
}

/// How a projection went. The sums are of squared divergence, less what the fire adds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Projection {
    pub before: f32,
    pub after: f32,
    pub iterations: u32,
    /// The most cells that anything crosses in a second.
    pub rate: f32,
}

/// One of the twins.
pub(crate) trait Twin: Send {
    fn set_solids(&mut self, solids: &Solids) -> Result<(), GasError>;

    /// Advects, burns, emits and applies the forces, with the axes in this order, and then projects.
    fn step(
        &mut self,
        step: &Step,
        axes: [usize; 3],
        emitters: &[Emitter],
    ) -> Result<Projection, GasError>;

    /// Only projects.
    fn project(&mut self, step: &Step) -> Result<Projection, GasError>;

    fn read(&mut self) -> Result<Fields, GasError>;

    fn write(&mut self, fields: Fields) -> Result<(), GasError>;

    /// The fields for the renderer, if they are on its device.
    fn live(&mut self, _is_copy: bool) -> Result<Option<crate::fields::Live>, GasError> {
        Ok(None)
    }
}
