//! The elements of the stress solve: blocks of whole cells.
//!
//! Cells of one block that heat cannot pass between become separate elements, and elements share
//! nodes only across faces that heat can cross. So a slot narrower than a block stays open.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use hotwork_mesh::Sets;
use hotwork_stress::{Element, Mesh, shape_functions};

use crate::Shape;
use crate::grid::{Frame, Grid, Resolution};

/// The volume of a blade or a mesh in whole elements, by default.
const WHOLE_ELEMENTS: f64 = 1000.0;

/// The most elements by default, however many the surface cuts.
const MOST_ELEMENTS: f64 = 3000.0;

/// Elements around a round, by default.
const SECTORS: f64 = 12.0;

/// One element, in the lattice's coordinates.
#[derive(Debug)]
pub(crate) struct Block {
    pub bounds: [DVec3; 2],
    /// The share of it that is steel.
    pub fill: f64,
    /// The middle of that steel, from -1 to 1 along each axis.
    pub centroid: DVec3,
    pub volume_m3: f64,
    pub cells: Vec<u32>,
}

#[derive(Debug)]
pub(crate) struct Blocks {
    pub mesh: Mesh,
    pub blocks: Vec<Block>,
    pub block_of_cell: Vec<u32>,
}

impl Blocks {
    pub fn new(shape: &Shape, grid: &Grid, refinement: f64) -> Self {
        let sites = grid.sites();
        let mut tried = refinement;
        loop {
            let kept = std::array::from_fn(|axis| kept_edges(shape, grid, axis, tried));
            let blocks = Self::between(grid, &sites, &kept);
            // A body of many separate pieces never gets under the limit.
            if blocks.blocks.len() as f64 <= MOST_ELEMENTS * refinement.powi(3) || tried < 0.1 {
                return blocks;
            }
            tried *= 0.85;
        }
    }

    /// The blocks between those edges of the lattice whose numbers are `kept`.
    fn between(grid: &Grid, sites: &[[usize; 3]], kept: &[Vec<usize>; 3]) -> Self {
        let lattice = &grid.lattice;
        let place = |cell: usize, axis: usize| {
            kept[axis].partition_point(|&edge| edge <= sites[cell][axis]) - 1
        };
        let links = || {
            let sides = (0..grid.len()).flat_map(|cell| (0..3).map(move |axis| (cell, axis)));
            sides
                .map(|(cell, axis)| (cell, axis, grid.neighbours[cell].next[axis] as usize))
                .filter(|&(cell, _, next)| next != cell)
        };
        let mut pieces = Sets::new(grid.len());
        for (cell, _, next) in
            links().filter(|&(cell, axis, next)| place(cell, axis) == place(next, axis))
        {
            pieces.join(cell, next);
        }
        let (block_of_cell, count) = pieces.numbered();
        let mut members = vec![Vec::new(); count];
        for (cell, &block) in block_of_cell.iter().enumerate() {
            members[block as usize].push(cell as u32);
        }

        let mut corners = Sets::new(8 * count);
        for (cell, axis, next) in links() {
            let [here, there] = [cell, next].map(|cell| 8 * block_of_cell[cell] as usize);
            for corner in (0..8).filter(|corner| here != there && corner >> axis & 1 == 0) {
                corners.join(here + corner + (1 << axis), there + corner);
            }
        }
        let polar = lattice.frame == Frame::Polar;
        let blocks: Vec<Block> = (members.into_iter().enumerate())
            .map(|(number, cells)| {
                let bounds = [0, 1].map(|side| {
                    let edge = |axis: usize| kept[axis][place(cells[0] as usize, axis) + side];
                    DVec3::from([0, 1, 2].map(|axis| lattice.edges[axis][edge(axis)]))
                });
                if polar && bounds[0].x == 0.0 {
                    [0, 4]
                        .into_iter()
                        .for_each(|low| corners.join(8 * number + low, 8 * number + low + 2));
                }
                let (mut volume_m3, mut moment) = (0.0, DVec3::ZERO);
                for cell in cells.iter().map(|&cell| cell as usize) {
                    volume_m3 += grid.volumes_m3[cell];
                    moment += grid.volumes_m3[cell] * lattice.middle(sites[cell]);
                }
                let size = bounds[1] - bounds[0];
                let (fill, centroid) = match polar {
                    true => (1.0, DVec3::ZERO),
                    false => (
                        volume_m3 / size.element_product(),
                        2.0 * (moment / volume_m3 - bounds[0]) / size - 1.0,
                    ),
                };
                Block { bounds, fill, centroid, volume_m3, cells }
            })
            .collect();

        let (node_of_corner, node_count) = corners.numbered();
        let mut nodes_m = vec![DVec3::ZERO; node_count];
        for (corner, &node) in node_of_corner.iter().enumerate() {
            let bounds = blocks[corner / 8].bounds;
            nodes_m[node as usize] = lattice
                .point_m(DVec3::from([0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis])));
        }
        let elements: Vec<Element> = (node_of_corner.as_chunks().0.iter().zip(&blocks))
            .map(|(&nodes, block)| Element { nodes, fill: block.fill, centroid: block.centroid })
            .collect();
        Self { mesh: Mesh::new(nodes_m, &elements), blocks, block_of_cell }
    }

    /// The nodes around a point, with their weights.
    pub fn around(&self, grid: &Grid, point_m: DVec3) -> impl Iterator<Item = (usize, f64)> {
        let at = grid.lattice.coordinates(point_m);
        let block = self.block_of_cell[grid.cell_near(at)] as usize;
        let [low, high] = self.blocks[block].bounds;
        // A sliver that has joined the next cell lies a little outside its block.
        let local =
            (2.0 * (at - low) / (high - low) - 1.0).clamp(DVec3::splat(-1.5), DVec3::splat(1.5));
        self.mesh.corners(block).map(|node| node as usize).into_iter().zip(shape_functions(local))
    }
}

/// The lattice's own directions at a point, as columns. Stresses vary least in these.
pub(crate) fn directions(grid: &Grid, point_m: DVec3) -> DMat3 {
    match grid.lattice.frame {
        Frame::Straight => DMat3::IDENTITY,
        Frame::Polar => DMat3::from_rotation_z(point_m.y.atan2(point_m.x)),
    }
}

/// The numbers of the lattice's edges that bound blocks along an axis. They mirror about the middle,
/// or an even quench would bend the piece.
fn kept_edges(shape: &Shape, grid: &Grid, axis: usize, refinement: f64) -> Vec<usize> {
    let (edges, count) = (&grid.lattice.edges[axis], grid.lattice.count(axis));
    let polar = grid.lattice.frame == Frame::Polar;
    if polar && axis == 1 {
        let enough = |step: &usize| (count / step) as f64 >= (SECTORS * refinement).max(8.0);
        let step =
            (1..count).rev().filter(|&step| count.is_multiple_of(step)).find(enough).unwrap_or(1);
        return (0..=count).step_by(step).collect();
    }
    let from_axis = polar && edges[0] == 0.0 && axis == 0;
    let wanted = wanted_edges(shape, grid, axis, refinement);
    let nearest = |at: f64| {
        let above = edges.partition_point(|&edge| edge < at).clamp(1, count);
        above - usize::from(at - edges[above - 1] < edges[above] - at)
    };
    let mut kept: Vec<usize> = match from_axis {
        true => wanted.into_iter().map(nearest).collect(),
        false => {
            let half =
                wanted.len().div_ceil(2) - usize::from(count % 2 == 1 && wanted.len() % 2 == 1);
            wanted[..half].iter().flat_map(|&at| [nearest(at), count - nearest(at)]).collect()
        }
    };
    kept.extend([0, count]);
    kept.sort_unstable();
    kept.dedup();
    kept
}

fn wanted_edges(shape: &Shape, grid: &Grid, axis: usize, refinement: f64) -> Vec<f64> {
    let ends = |axis: usize| {
        (grid.lattice.edges[axis][0], grid.lattice.edges[axis][grid.lattice.count(axis)])
    };
    let (low, high) = ends(axis);
    let graded = |share: f64, size_m: f64, thinnest_m: f64| {
        Resolution { cell_m: None, refinement: share * refinement, most_cells: usize::MAX }
            .across(size_m, thinnest_m)
    };
    let round = |across_m: f64, length_m: f64| match axis {
        0 if low == 0.0 => graded(1.2, across_m, across_m.min(length_m)).edges_from_middle(high),
        0 => graded(0.8, across_m, across_m.min(length_m)).edges(low, high),
        _ => graded(0.45, length_m, across_m.min(length_m)).edges(low, high),
    };
    match *shape {
        Shape::Cylinder { diameter_m, length_m } => round(diameter_m, length_m),
        Shape::Tube { diameter_m, bore_m, length_m } => {
            round(0.5 * (diameter_m - bore_m), length_m)
        }
        Shape::Bar { length_m, width_m, thickness_m } => {
            let thinnest_m = length_m.min(width_m).min(thickness_m);
            // Bending across a thin strip needs all of its few cells.
            let share = match (high - low) / thinnest_m {
                ..1.01 if grid.lattice.count(axis) <= 10 => 1.0,
                ..3.0 => 0.8,
                _ => 0.45,
            };
            graded(share, high - low, thinnest_m).edges(low, high)
        }
        Shape::Solid(ref solid) => {
            // Less drawn out than the cells, since stress varies along a piece more than heat does.
            let proportions = solid.chords_m().powf(0.75);
            let scale = (solid.volume_m3() / WHOLE_ELEMENTS / proportions.element_product()).cbrt();
            let count = ((high - low) * refinement / (scale * proportions[axis])).round().max(2.0);
            // Those at the ends are half as wide as the mean.
            let share = |i: usize| i as f64 / count - 0.5 * (TAU * i as f64 / count).sin() / TAU;
            (0..=count as usize).map(|i| low + (high - low) * share(i)).collect()
        }
    }
}
