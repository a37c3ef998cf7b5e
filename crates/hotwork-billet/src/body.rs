//! The part of a billet that never changes.

use std::sync::Arc;

use glam::DVec3;
use hotwork_core::Mistake;
use hotwork_mesh::TriMesh;
use hotwork_steel::Steel;
use hotwork_steel::thermal::DENSITY_KG_M3;

use crate::grid::{Grid, Lattice, Resolution};
use crate::shape::check_size;
use crate::stress::Blocks;
use crate::surroundings::Skin;
use crate::{Patch, Shape, drawing, probes};

/// The most cells that a body may have by default; for a [`crate::Solid`], the empty ones in its bounding box
/// count too. With its state, a cell takes about 400 bytes.
pub const MOST_CELLS: usize = 4_000_000;

/// Settings of a body that have good defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The size of every cell. By default cells are graded: thin at the surface and wider inside.
    pub cell_m: Option<f64>,
    /// Divides the size of every cell, from 0.25 to 16. Use 2 to see whether a result has converged.
    pub refinement: f64,
    /// Divides the length of the solver's steps, from 0.25 to 16.
    pub step_refinement: f64,
    /// From 0 to 1: 0.8 for scaled steel, the default, and 0.3 for bright.
    pub emissivity: f64,
    /// Solves stress, warp and cracks too, with the size of their elements divided by this, from 0.5
    /// to 3. An element is never smaller than a cell.
    pub stress_refinement: Option<f64>,
    /// The most cells that it may have.
    pub most_cells: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cell_m: None,
            refinement: 1.0,
            step_refinement: 1.0,
            emissivity: 0.8,
            stress_refinement: None,
            most_cells: MOST_CELLS,
        }
    }
}

impl Options {
    fn check(&self) -> Result<(), Mistake> {
        let ranges = [
            ("refinement", self.refinement, 0.25, 16.0),
            ("step refinement", self.step_refinement, 0.25, 16.0),
            ("emissivity", self.emissivity, 0.0, 1.0),
            ("stress refinement", self.stress_refinement.unwrap_or(1.0), 0.5, 3.0),
        ];
        for (name, value, least, most) in ranges {
            if !(least..=most).contains(&value) {
                let message = format!("the billet's {name} is {value}");
                return Err(Mistake::new(message, format!("make it from {least} to {most}")));
            }
        }
        self.cell_m.map_or(Ok(()), |cell_m| check_size("cell size", cell_m))
    }
}

/// A shape of one steel, divided into cells.
#[derive(Clone, Debug)]
pub struct Body {
    shape: Shape,
    steel: Steel,
    pub(crate) options: Options,
    pub(crate) grid: Grid,
    pub(crate) blocks: Option<Arc<Blocks>>,
    pub(crate) skin: Skin,
    volume_m3: f64,
    area_m2: f64,
    core_m: DVec3,
    surface_point_m: DVec3,
    surface: TriMesh,
}

impl Body {
    /// Finds whatever [`Self::new`] would refuse without dividing the shape: all but a mesh that
    /// overlaps itself.
    pub fn check(shape: &Shape, options: &Options) -> Result<(), Mistake> {
        lattice_for(shape, options).map(drop)
    }

    /// Checks the shape and the number of cells, and only then divides it.
    pub fn new(shape: Shape, steel: Steel, options: Options) -> Result<Self, Mistake> {
        let grid = Grid::new(&shape, lattice_for(&shape, &options)?)?;
        let volume_m3: f64 = grid.volumes_m3.iter().sum();
        let area_m2: f64 = grid.patches.iter().map(|patch| patch.area_m2).sum();
        let [core_m, surface_point_m] = probes::core_and_surface_m(&shape, &grid);
        Ok(Self {
            blocks: (options.stress_refinement)
                .map(|refinement| Arc::new(Blocks::new(&shape, &grid, refinement))),
            skin: Skin { emissivity: options.emissivity, diameter_m: 4.0 * volume_m3 / area_m2 },
            surface: match &shape {
                Shape::Solid(solid) => solid.drawing(),
                _ => drawing::surface(&grid.lattice),
            },
            shape,
            steel,
            options,
            grid,
            volume_m3,
            area_m2,
            core_m,
            surface_point_m,
        })
    }

    /// Its shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Its steel.
    pub fn steel(&self) -> &Steel {
        &self.steel
    }

    /// Its settings.
    pub fn options(&self) -> Options {
        self.options
    }

    /// How smooth its stock is: 0 for scaled steel, and 0.5 for bright, as its emissivity says.
    pub fn polish(&self) -> f64 {
        (0.8 - self.options.emissivity).max(0.0)
    }

    /// How many elements its stress is solved on, if it is.
    pub fn element_count(&self) -> Option<usize> {
        self.blocks.as_ref().map(|blocks| blocks.blocks.len())
    }

    /// How many cells it has.
    pub fn cell_count(&self) -> usize {
        self.grid.len()
    }

    /// The middle of each of those.
    pub fn cell_centres_m(&self) -> Vec<DVec3> {
        self.grid.centres_m()
    }

    /// The pieces of its surface, each of which takes its own surroundings.
    pub fn patches(&self) -> &[Patch] {
        &self.grid.patches
    }

    /// Its volume when cold.
    pub fn volume_m3(&self) -> f64 {
        self.volume_m3
    }

    /// The area of its surface.
    pub fn area_m2(&self) -> f64 {
        self.area_m2
    }

    /// Its mass.
    pub fn mass_kg(&self) -> f64 {
        self.volume_m3 * DENSITY_KG_M3
    }

    /// The size of its bounding box, in its own axes.
    pub fn size_m(&self) -> DVec3 {
        let [low, high] = self.shape.bounds_m();
        high - low
    }

    /// The number of the axis along which it is longest.
    pub fn long_axis(&self) -> usize {
        self.size_m().max_position()
    }

    /// Whether it is a [`crate::Blade`], with an edge and a spine.
    pub fn is_blade(&self) -> bool {
        matches!(&self.shape, Shape::Solid(solid) if solid.noun() == "blade")
    }

    /// The point that lies deepest under the surface.
    pub fn core_m(&self) -> DVec3 {
        self.core_m
    }

    /// The point of the surface that is nearest to the core.
    pub fn surface_point_m(&self) -> DVec3 {
        self.surface_point_m
    }

    /// A closed surface to draw it with.
    pub fn surface(&self) -> &TriMesh {
        &self.surface
    }
}

fn lattice_for(shape: &Shape, options: &Options) -> Result<Lattice, Mistake> {
    shape.check()?;
    options.check()?;
    Grid::lattice_for(
        shape,
        Resolution {
            cell_m: options.cell_m,
            refinement: options.refinement,
            most_cells: options.most_cells,
        },
    )
}
