//! The pieces into which a lattice cuts a closed surface, summed for each site.

use std::collections::BTreeMap;

use glam::DVec3;

use super::Lattice;
use crate::Solid;

/// The surface within one site. Positions count from the site's lowest corner.
#[derive(Default)]
pub(super) struct Cut {
    /// The integrals over the surface of n, x n and x² n / 2, axis by axis. By the divergence
    /// theorem they give the site's open faces, its volume and its centroid.
    pub moments: [DVec3; 3],
    pub facets: Vec<Facet>,
}

/// The pieces in one site that face most nearly along the same direction of an axis, so that the two
/// sides of a thin edge stay apart.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    pub axis: usize,
    pub area_m2: f64,
    /// The sum of area times normal.
    pub facing_m2: DVec3,
    /// The sum of area times position, in the body's axes.
    pub moment_m3: DVec3,
    pub bounds_m: [DVec3; 2],
}

/// The cut of every site that the surface passes through, by the site's number.
pub(super) fn cuts(solid: &Solid, lattice: &Lattice) -> BTreeMap<usize, Cut> {
    let mut cuts = BTreeMap::new();
    for corners @ [a, b, c] in solid.triangles() {
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            slice(lattice, corners.to_vec(), normal, 0, [0; 3], &mut |site, piece| {
                let cut: &mut Cut = cuts.entry(lattice.number(site)).or_default();
                cut.add(piece, normal, lattice.middle(site) - 0.5 * lattice.widths(site));
            });
        }
    }
    cuts
}

/// Slices a convex polygon along `axis` and each later one, and hands over every piece.
fn slice(
    lattice: &Lattice,
    mut rest: Vec<DVec3>,
    normal: DVec3,
    axis: usize,
    mut site: [usize; 3],
    take: &mut impl FnMut([usize; 3], &[DVec3]),
) {
    if axis == 3 {
        return take(site, &rest);
    }
    let inner = &lattice.edges[axis][1..lattice.count(axis)];
    let (low, high) = rest.iter().fold((f64::MAX, f64::MIN), |(low, high), corner| {
        (low.min(corner[axis]), high.max(corner[axis]))
    });
    // A piece that lies in a plane of the lattice belongs to the side where the steel is.
    let below_its_plane = low == high && normal[axis] > 0.0;
    site[axis] = inner.partition_point(|&edge| edge < low || edge == low && !below_its_plane);
    while let Some(&edge) = inner.get(site[axis]).filter(|&&edge| edge < high) {
        let [below, above] = split(&rest, axis, edge);
        slice(lattice, below, normal, axis + 1, site, take);
        (rest, site[axis]) = (above, site[axis] + 1);
    }
    slice(lattice, rest, normal, axis + 1, site, take);
}

/// The parts of a convex polygon below and above a plane.
fn split(polygon: &[DVec3], axis: usize, level: f64) -> [Vec<DVec3>; 2] {
    let mut parts = [Vec::new(), Vec::new()];
    for (i, &from) in polygon.iter().enumerate() {
        let to = polygon[(i + 1) % polygon.len()];
        parts[usize::from(from[axis] > level)].push(from);
        if (from[axis] > level) != (to[axis] > level) {
            let mut crossing = from.lerp(to, (level - from[axis]) / (to[axis] - from[axis]));
            crossing[axis] = level;
            parts.iter_mut().for_each(|part| part.push(crossing));
        }
    }
    parts
}

impl Cut {
    fn add(&mut self, piece: &[DVec3], normal: DVec3, corner_m: DVec3) {
        let (mut area_m2, mut first, mut second) = (0.0, DVec3::ZERO, DVec3::ZERO);
        for i in 2..piece.len() {
            let [a, b, c] = [0, i - 1, i].map(|i| piece[i] - corner_m);
            let fan_m2 = 0.5 * (b - a).cross(c - a).length();
            area_m2 += fan_m2;
            first += fan_m2 * (a + b + c) / 3.0;
            second += fan_m2 * (a * a + b * b + c * c + a * b + b * c + c * a) / 12.0;
        }
        if area_m2 == 0.0 {
            return;
        }
        for (sum, integral) in self.moments.iter_mut().zip([DVec3::splat(area_m2), first, second]) {
            *sum += integral * normal;
        }
        let bounds_m = piece
            .iter()
            .fold([DVec3::MAX, DVec3::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
        let axis = normal.abs().max_position();
        self.join(Facet {
            axis,
            area_m2,
            facing_m2: area_m2 * normal,
            moment_m3: first + area_m2 * corner_m,
            bounds_m,
        });
    }

    /// Adds a facet to the one that faces the same way, if there is one.
    pub fn join(&mut self, new: Facet) {
        let alike = |old: &&mut Facet| {
            old.axis == new.axis && old.facing_m2[new.axis] * new.facing_m2[new.axis] > 0.0
        };
        let Some(old) = self.facets.iter_mut().find(alike) else { return self.facets.push(new) };
        old.area_m2 += new.area_m2;
        old.facing_m2 += new.facing_m2;
        old.moment_m3 += new.moment_m3;
        old.bounds_m = [old.bounds_m[0].min(new.bounds_m[0]), old.bounds_m[1].max(new.bounds_m[1])];
    }
}
