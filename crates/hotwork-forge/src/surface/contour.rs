//! A fresh closed surface around whatever a function says is inside, for cuts and welds.
//!
//! Marching cubes with sharp features, after Kobbelt et al. (2001): the surface crosses each cell in
//! loops, and each loop is a fan about the point that best fits its tangent planes.

use std::collections::HashMap;

use glam::{DMat3, DVec3};
use hotwork_mesh::{Bounds, outer};
use rayon::prelude::*;

use super::{Surface, Vertex};
use crate::grid::Grid;

/// The corners of each face of a cell, anticlockwise from outside.
const FACES: [[usize; 4]; 6] =
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];

/// Normals that part by more than about 25° mark an edge or a corner.
const SHARP: f64 = 0.9;

/// The surface where `level` is zero. It is negative inside, and about a distance near the surface.
pub(crate) fn contour(
    level: &(dyn Fn(DVec3) -> f64 + Sync),
    bounds: Bounds,
    cell_m: DVec3,
) -> Surface {
    // Uneven margins keep flat faces off the grid's planes.
    let grid = Grid::even(bounds.min - 0.53 * cell_m, bounds.max + 0.61 * cell_m, cell_m);
    let position = |node: usize| grid.position(grid.node_at(node));
    let inside: Vec<bool> = (0..grid.node_count())
        .into_par_iter()
        .map(|node| bounds.contains(position(node)) && level(position(node)) < 0.0)
        .collect();

    let (mut edges, mut names) = (Vec::new(), HashMap::new());
    let mut loops: Vec<(usize, Vec<u32>)> = Vec::new();
    for cell in 0..grid.cell_count() {
        let nodes = grid.corners(grid.cell_at(cell));
        if nodes.iter().all(|&node| inside[node] == inside[nodes[0]]) {
            continue;
        }
        let mut name = |edge: (usize, usize)| {
            *names.entry(edge).or_insert_with(|| {
                edges.push(edge);
                edges.len() as u32 - 1
            })
        };
        // On each face a segment cuts off each run of inner corners, as the next cell will find too.
        let mut segments = Vec::new();
        for face in FACES.map(|face| face.map(|corner| nodes[corner])) {
            for i in (0..4).filter(|&i| !inside[face[i]] && inside[face[(i + 1) % 4]]) {
                let out = (i + 2..i + 5).find(|j| !inside[face[j % 4]]).unwrap_or(i + 4);
                let entry = name((face[(i + 1) % 4], face[i]));
                segments.push((entry, name((face[(out - 1) % 4], face[out % 4]))));
            }
        }
        while let Some((first, mut next)) = segments.pop() {
            let mut ring = vec![first];
            while let Some(found) = segments.iter().position(|segment| segment.0 == next) {
                ring.push(next);
                next = segments.swap_remove(found).1;
            }
            loops.push((cell, ring));
        }
    }

    let crossings: Vec<(DVec3, DVec3)> = (edges.par_iter())
        .map(|&(inner, outer)| crossing(level, position(inner), position(outer)))
        .collect();
    let vertices = crossings.iter().map(|&(at, _)| Vertex::new(at)).collect();
    let mut surface = Surface { vertices, triangles: Vec::new() };
    let mut sharp = vec![false; crossings.len()];
    for (cell, ring) in loops {
        let planes: Vec<_> = ring.iter().map(|&vertex| crossings[vertex as usize]).collect();
        let (cell, centre) = (grid.cell_at(cell), surface.vertices.len() as u32);
        let (low, size) = (grid.position(cell), grid.size(cell));
        let at = best_fit(&planes).clamp(low + 0.01 * size, low + 0.99 * size);
        surface.vertices.push(Vertex::new(at));
        sharp.push(planes.iter().any(|a| planes.iter().any(|b| a.1.dot(b.1) < SHARP)));
        let sides = ring.iter().zip(ring.iter().cycle().skip(1));
        surface.triangles.extend(sides.map(|(&from, &to)| [centre, from, to]));
    }
    surface.wind_outwards();
    surface.join(&sharp);
    surface
}

/// The point and the normal of the surface between an inner and an outer point.
fn crossing(level: &dyn Fn(DVec3) -> f64, inner: DVec3, outer: DVec3) -> (DVec3, DVec3) {
    let (mut ends, mut values) = ([0.0, 1.0], [level(inner), level(outer).max(0.0)]);
    let mut share = 0.5;
    let length_m = inner.distance(outer);
    for round in 0..14 {
        // False position is exact on a flat face, and halving is sure at a step.
        let guess = if round % 2 == 0 { values[0] / (values[0] - values[1]) } else { 0.5 };
        share = ends[0] + (ends[1] - ends[0]) * guess;
        let value = level(inner.lerp(outer, share));
        if value.abs() < 1e-5 * length_m {
            break;
        }
        let side = usize::from(value >= 0.0);
        (ends[side], values[side]) = (share, value);
    }
    let at = inner.lerp(outer, share.clamp(0.002, 0.998));
    let here = level(at);
    let slope = DVec3::from(DVec3::AXES.map(|axis| level(at + 0.01 * length_m * axis) - here));
    (at, slope.normalize_or((outer - inner) / length_m))
}

/// The point nearest to some planes that strays least from the middle of their points.
fn best_fit(planes: &[(DVec3, DVec3)]) -> DVec3 {
    let mut at = planes.iter().map(|plane| plane.0).sum::<DVec3>() / planes.len() as f64;
    let damped =
        planes.iter().fold(0.1 * DMat3::IDENTITY, |sum, plane| sum + outer(plane.1, plane.1));
    let inverse = damped.inverse();
    for _ in 0..4 {
        at += inverse * planes.iter().map(|&(p, n)| n * n.dot(p - at)).sum::<DVec3>();
    }
    at
}
