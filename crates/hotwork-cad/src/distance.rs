//! The greatest distance from one surface to another, over all of its points and not a sample.
//!
//! Distance to one triangle is convex, so over a polygon it is greatest at a corner. Each source
//! triangle is cut along the edges of the triangles opposite until every piece is, by that bound, no
//! farther away than the farthest point found. The result is never too low, and in all but
//! tangled meshes at most 0.5 % too high.

use glam::DVec3;
use hotwork_mesh::triangle_distance_squared;
use rayon::prelude::*;

use crate::Body;
use crate::body::{area_vector, centroid};
use crate::bvh::Bvh;
use crate::topology::{NONE, twins};

const SLACK: f64 = 1.005;
/// A triangle that tangled geometry makes us halve this often is given a looser bound instead.
const MOST_HALVINGS: usize = 5000;
const MAX_CORNERS: usize = 12;
/// The work is shared out in runs of this many triangles, whatever the number of threads.
const RUN: usize = 8192;

#[derive(Clone, Copy)]
pub(crate) struct Polygon {
    corners: [DVec3; MAX_CORNERS],
    count: usize,
}

impl Polygon {
    pub fn of(triangle: [DVec3; 3]) -> Self {
        let mut corners = [DVec3::ZERO; MAX_CORNERS];
        corners[..3].copy_from_slice(&triangle);
        Self { corners, count: 3 }
    }

    pub fn corners(&self) -> &[DVec3] {
        &self.corners[..self.count]
    }

    fn push(&mut self, corner: DVec3) {
        if self.count < MAX_CORNERS {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    /// The parts where a linear function is at most zero, and at least zero.
    pub fn split(&self, height: impl Fn(DVec3) -> f64) -> [Self; 2] {
        let mut parts = [Self { count: 0, ..*self }; 2];
        let Some(&last) = self.corners().last() else { return parts };
        let mut from = (last, height(last));
        for to in self.corners().iter().map(|&corner| (corner, height(corner))) {
            if from.1 * to.1 < 0.0 {
                let cut = from.0 + (to.0 - from.0) * (from.1 / (from.1 - to.1));
                parts.iter_mut().for_each(|part| part.push(cut));
            }
            if to.1 <= 0.0 {
                parts[0].push(to.0);
            }
            if to.1 >= 0.0 {
                parts[1].push(to.0);
            }
            from = to;
        }
        parts
    }
}

/// The farthest point that was found, and a distance that no point exceeds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Farthest {
    pub found_m: f64,
    pub at: DVec3,
    pub bound_m: f64,
}

impl Farthest {
    pub fn max(self, other: Self) -> Self {
        let bound_m = self.bound_m.max(other.bound_m);
        Self { bound_m, ..if other.found_m > self.found_m { other } else { self } }
    }

    fn note(&mut self, at: DVec3, found_m: f64) {
        *self = self.max(Self { found_m, at, bound_m: found_m });
    }
}

/// A surface to measure to.
pub(crate) struct Target<'a> {
    pub bvh: Bvh<'a>,
    twins: Vec<u32>,
    /// For each half-edge, the unit normal, pointing away, of the plane that bisects the dihedral.
    fences: Vec<glam::Vec3>,
    /// Whether points inside it count as on it.
    is_filled: bool,
}

impl<'a> Target<'a> {
    pub fn new(body: &'a Body, is_filled: bool) -> Self {
        let (bvh, twins) = rayon::join(|| Bvh::new(body), || twins(&body.triangles));
        let normals: Vec<_> =
            body.all_corners().map(|corners| area_vector(corners).normalize_or_zero()).collect();
        let fence = |edge: usize| {
            let (corners, own) = (body.corners(edge / 3), normals[edge / 3]);
            let mean = own + normals.get(twins[edge] as usize / 3).unwrap_or(&own);
            // Two triangles that are folded back to back have no such plane.
            let mean = if mean.length() < 0.2 { own } else { mean };
            (corners[(edge + 1) % 3] - corners[edge % 3]).cross(mean).normalize_or_zero().as_vec3()
        };
        let fences = (0..twins.len()).into_par_iter().map(fence).collect();
        Self { bvh, twins, fences, is_filled }
    }

    fn distance(&self, point: DVec3, triangle: u32) -> f64 {
        triangle_distance_squared(point, self.bvh.body.corners(triangle as usize)).sqrt()
    }

    /// How far beyond a half-edge's fence points are.
    fn beyond(&self, edge: u32) -> impl Fn(DVec3) -> f64 + use<> {
        let body = self.bvh.body;
        let start = body.points[body.triangles.as_flattened()[edge as usize] as usize];
        let fence = self.fences[edge as usize].as_dvec3();
        move |point| (point - start).dot(fence)
    }

    /// A triangle within `enough_m` of a point, found by walking from `start`, or else the nearest.
    fn locate(&self, point: DVec3, start: u32, enough_m: f64) -> (u32, f64) {
        let (mut here, mut before) = (start, NONE);
        for _ in 0..48 {
            let edges = (3 * here..3 * here + 3)
                .map(|edge| (self.beyond(edge)(point), self.twins[edge as usize]));
            match edges
                .filter(|&(by, twin)| by > 0.0 && twin != NONE && twin / 3 != before)
                .max_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some((_, twin)) => (here, before) = (twin / 3, here),
                None => break,
            }
        }
        let walked = (here, self.distance(point, here));
        if walked.1 <= enough_m {
            walked
        } else {
            self.bvh.nearest(point, walked.1).unwrap_or(walked)
        }
    }

    /// Raises `farthest` to cover a triangle. Distances under `floor_m` are only bounded by it.
    fn cover(
        &self,
        triangle: [DVec3; 3],
        hint: &mut u32,
        floor_m: f64,
        farthest: &mut Farthest,
        ahead: &mut Vec<(Polygon, u32)>,
    ) {
        let (mut floor_m, mut halvings) = (floor_m, 0);
        ahead.push((Polygon::of(triangle), *hint));
        while let Some((polygon, start)) = ahead.pop() {
            let corners = polygon.corners();
            let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
            let (near, middle_m) = self.locate(middle, start, farthest.found_m.max(floor_m));
            *hint = near;
            let counts = |point: DVec3| !self.is_filled || !self.bvh.contains(point);
            if middle_m > farthest.found_m.max(floor_m) && counts(middle) {
                farthest.note(middle, middle_m);
            }
            let gaps = corners.iter().map(|&corner| (self.distance(corner, near), corner));
            let (mut bound_m, worst) =
                gaps.fold((0.0, middle), |a, b| if b.0 > a.0 { b } else { a });
            let enough_m = |farthest: &Farthest| (farthest.found_m * SLACK).max(floor_m);
            let radius_m =
                || corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f64::max);
            if self.is_filled && bound_m > enough_m(farthest) && !counts(middle) {
                bound_m = bound_m.min(radius_m() - middle_m);
            }
            if bound_m <= enough_m(farthest) || radius_m() < 0.004 * floor_m {
                farthest.bound_m = farthest.bound_m.max(bound_m);
                continue;
            }
            // A fence that only grazes the piece would leave it as it is.
            let margin_m = 0.02 * enough_m(farthest);
            let straddles = |&edge: &u32| {
                let heights = corners.iter().copied().map(self.beyond(edge));
                let (low, high) =
                    heights.fold((0.0_f64, 0.0_f64), |(low, high), at| (low.min(at), high.max(at)));
                low < -margin_m && high > margin_m && self.beyond(edge)(worst) > 0.0
            };
            if corners.len() >= MAX_CORNERS - 1 {
                ahead.extend(
                    corners[1..]
                        .array_windows()
                        .map(|&[b, c]| (Polygon::of([corners[0], b, c]), near)),
                );
            } else if let Some(edge) = (3 * near..3 * near + 3).find(straddles) {
                let ([own, other], twin) =
                    (polygon.split(self.beyond(edge)), self.twins[edge as usize]);
                ahead.extend([(other, if twin == NONE { near } else { twin / 3 }), (own, near)]);
            } else {
                let worst_m = self.locate(worst, near, farthest.found_m).1;
                if worst_m > farthest.found_m && counts(worst) {
                    farthest.note(worst, worst_m);
                }
                if bound_m <= enough_m(farthest) {
                    farthest.bound_m = farthest.bound_m.max(bound_m);
                    continue;
                }
                halvings += 1;
                if halvings % MOST_HALVINGS == 0 {
                    floor_m *= 1.5;
                }
                let arms = corners.iter().map(|corner| corner - middle);
                let longest = arms.fold(DVec3::ZERO, |a, b| {
                    if b.length_squared() > a.length_squared() { b } else { a }
                });
                ahead.extend(
                    polygon.split(|point| (point - middle).dot(longest)).map(|half| (half, near)),
                );
            }
        }
    }

    /// The farthest of some triangles' points from this surface. One below `floor_m` is only bounded.
    pub fn farthest(&self, triangles: &[[DVec3; 3]], floor_m: f64) -> Farthest {
        if self.twins.is_empty() {
            return Farthest { bound_m: f64::INFINITY, ..Farthest::default() };
        }
        // A first look lets most pieces be passed at once.
        let (mut first, mut hint) = (Farthest::default(), 0);
        for &[a, b, c] in triangles.iter().step_by(triangles.len() / 3000 + 1) {
            for point in [centroid([a, b, c]), a, a.midpoint(b)] {
                let found_m;
                (hint, found_m) = self.locate(point, hint, first.found_m.max(floor_m));
                if found_m > first.found_m.max(floor_m)
                    && !(self.is_filled && self.bvh.contains(point))
                {
                    first.note(point, found_m);
                }
            }
        }
        let runs = triangles.par_chunks(RUN).map(|run| {
            let (mut farthest, mut hint, mut ahead) = (first, 0, Vec::new());
            run.iter().for_each(|&triangle| {
                self.cover(triangle, &mut hint, floor_m, &mut farthest, &mut ahead)
            });
            farthest
        });
        runs.collect::<Vec<_>>().into_iter().fold(first, Farthest::max)
    }

    /// For each triangle that has a point more than `limit_m` away, its farthest point.
    pub fn beyond_limit(&self, triangles: &[[DVec3; 3]], limit_m: f64) -> Vec<DVec3> {
        let runs = triangles.par_chunks(RUN).flat_map_iter(|run| {
            let (mut hint, mut ahead) = (0, Vec::new());
            run.iter().filter_map(move |&triangle| {
                let mut farthest = Farthest::default();
                self.cover(triangle, &mut hint, limit_m, &mut farthest, &mut ahead);
                (farthest.found_m > limit_m).then_some(farthest.at)
            })
        });
        runs.collect()
    }
}

/// The largest distance from any point of either body to the other: the Hausdorff distance, at most
/// 0.5 % too high. A distance under `floor_m` may be given as anything up to that.
pub fn deviation_m(one: &Body, other: &Body, floor_m: f64) -> f64 {
    let directed = |from: &Body, to: &Body| {
        Target::new(to, false).farthest(&from.all_corners().collect::<Vec<_>>(), floor_m).bound_m
    };
    directed(one, other).max(directed(other, one))
}
