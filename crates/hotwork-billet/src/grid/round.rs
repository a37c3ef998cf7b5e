//! Cells that fill a cylinder or a tube: rings, cut into sectors and slices.
//!
//! They follow the round surface, so its skin is resolved all the way round by few cells.

use std::f64::consts::TAU;

use glam::DVec3;
use hotwork_core::Mistake;

use super::spacing::{check_cell_count, edges_of};
use super::{Cell, Frame, Lattice, Patch, Resolution};

/// Enough for a round that lies half in a tank, since the wet share of each patch is counted.
const SECTORS: f64 = 12.0;

/// More sectors would only make slivers at the axis.
const MOST_SECTORS: f64 = 64.0;

pub(super) fn lattice(
    [inner_m, outer_m]: [f64; 2],
    length_m: f64,
    resolution: Resolution,
) -> Result<Lattice, Mistake> {
    let solid = inner_m == 0.0;
    let across_m = if solid { 2.0 * outer_m } else { outer_m - inner_m };
    let thinnest_m = across_m.min(length_m);
    // Rings are cheap, and the depth to which a round hardens is what its user most wants to know.
    let finer = if resolution.cell_m.is_none() { 1.5 } else { 1.0 };
    let radial = Resolution { refinement: finer * resolution.refinement, ..resolution }
        .across(across_m, thinnest_m);
    let axial = resolution.across(length_m, thinnest_m);
    let sectors = match resolution.cell_m {
        Some(cell_m) => (TAU * outer_m / cell_m).max(SECTORS),
        // Heat cannot cut across a thin disc or tube, so one side may differ more from the other.
        None if outer_m > 3.0 * thinnest_m => 2.0 * SECTORS,
        None => SECTORS,
    };
    let sectors = 4.0 * ((sectors * resolution.refinement).min(MOST_SECTORS) / 4.0).ceil();
    let rings = if solid { (0.5 * radial.count()).ceil() } else { radial.count() };
    check_cell_count(rings * sectors * axial.count(), resolution)?;

    let edges = [
        if solid { radial.edges_from_middle(outer_m) } else { radial.edges(inner_m, outer_m) },
        edges_of(&vec![1.0; sectors as usize], 0.0, TAU),
        axial.edges(-0.5 * length_m, 0.5 * length_m),
    ];
    Ok(Lattice::new(Frame::Polar, edges))
}

pub(super) fn cell(lattice: &Lattice, site: [usize; 3]) -> Cell {
    let [width_m, angle, height_m] = lattice.widths(site).to_array();
    let middle = lattice.middle(site);
    let (inner_m, outer_m) = (lattice.edges[0][site[0]], lattice.edges[0][site[0] + 1]);
    let base_m2 = middle.x * angle * width_m;
    let outward = DVec3::new(middle.y.cos(), middle.y.sin(), 0.0);
    let around = DVec3::Z.cross(outward);

    let mut surface = Vec::new();
    for (end, sign, radius_m) in [(0, -1.0, inner_m), (lattice.count(0) - 1, 1.0, outer_m)] {
        if site[0] == end && radius_m > 0.0 {
            let patch = Patch {
                centre_m: lattice.point_m(middle.with_x(radius_m)),
                normal: sign * outward,
                area_m2: radius_m * angle * height_m,
                spans_m: [around * radius_m * angle, DVec3::Z * height_m],
            };
            surface.push((patch, 0.5 * width_m));
        }
    }
    for (end, sign) in [(0, -1.0), (lattice.count(2) - 1, 1.0)] {
        if site[2] == end {
            let patch = Patch {
                centre_m: lattice.centre_m(site) + 0.5 * sign * height_m * DVec3::Z,
                normal: sign * DVec3::Z,
                area_m2: base_m2,
                spans_m: [outward * width_m, around * middle.x * angle],
            };
            surface.push((patch, 0.5 * height_m));
        }
    }
    let links_m = [
        outer_m * angle * height_m / lattice.gap(site, 0),
        width_m * height_m / (middle.x * angle),
        base_m2 / lattice.gap(site, 2),
    ];
    Cell { volume_m3: base_m2 * height_m, links_m, surface }
}
