//! Where a body's core is, and the point of its surface that is nearest to that.

use glam::DVec3;

use crate::Shape;
use crate::grid::Grid;

/// Of cells nearly as deep as the deepest, the one nearest the middle is the core.
const NEARLY: f64 = 0.97;

/// The core, and the point of the surface nearest to it.
pub(crate) fn core_and_surface_m(shape: &Shape, grid: &Grid) -> [DVec3; 2] {
    let half = shape.bounds_m()[1];
    let (core, reach) = match *shape {
        Shape::Solid(_) => return by_search(shape, grid),
        Shape::Tube { bore_m, .. } => {
            let half_wall_m = 0.5 * (half.x - 0.5 * bore_m);
            (DVec3::X * (half.x - half_wall_m), half.with_x(half_wall_m))
        }
        // A bar lies on its face, so where width and thickness are equal the top is the one to watch.
        Shape::Bar { .. } => (DVec3::ZERO, half.with_z(half.z * (1.0 - f64::EPSILON))),
        Shape::Cylinder { .. } => (DVec3::ZERO, half),
    };
    let axis = reach.min_position();
    [core, core + DVec3::AXES[axis] * reach[axis]]
}

/// Each cell learns its nearest patch from its neighbours, in sweeps forwards and back.
fn by_search(shape: &Shape, grid: &Grid) -> [DVec3; 2] {
    let centres_m = grid.centres_m();
    let mut nearest: Vec<Option<(f64, usize)>> = vec![None; grid.len()];
    for cell in (0..2).flat_map(|_| (0..grid.len()).chain((0..grid.len()).rev())) {
        let around = grid.neighbours[cell];
        let heard = around
            .previous
            .into_iter()
            .chain(around.next)
            .filter_map(|other| nearest[other as usize]);
        let candidates = heard.map(|(_, patch)| patch).chain(grid.patches_of(cell));
        let distances =
            candidates.map(|patch| (grid.patches[patch].centre_m.distance(centres_m[cell]), patch));
        nearest[cell] = distances.min_by(|a, b| a.0.total_cmp(&b.0));
    }
    // The middle of a cut cell's box may lie outside the steel.
    let mut cells: Vec<_> = nearest
        .into_iter()
        .zip(centres_m)
        .filter_map(|(found, centre_m)| Some((found?, centre_m)))
        .collect();
    cells.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
    let mut inside = cells.into_iter().filter(|(_, centre_m)| shape.contains(*centre_m)).peekable();
    let deepest_m = inside.peek().map_or(0.0, |cell| cell.0.0);
    let deep = inside.take_while(|cell| cell.0.0 >= NEARLY * deepest_m);
    match deep.min_by(|a, b| a.1.length().total_cmp(&b.1.length())) {
        Some(((_, patch), core_m)) => {
            let outward = grid.patches[patch].normal;
            [
                core_m,
                core_m
                    + outward * (shape.reach_m(core_m, outward) - crate::shape::SLACK_M).max(0.0),
            ]
        }
        None => [grid.patches[0].centre_m; 2],
    }
}
