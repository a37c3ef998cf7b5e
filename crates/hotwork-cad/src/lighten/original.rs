//! The mesh as it was, and how far a new edge strays from it.
//!
//! A new edge joins two of the old points. It is judged by a path between them on the old surface:
//! along old edges if it stands for a crease or a border, and otherwise where a plane through it
//! cuts the surface. The paths of a new triangle's edges fence in a piece of the old surface. If
//! they, and the old points inside, are near the triangle, then so is all of the piece, and every
//! point of the triangle is near the piece.

use glam::DVec3;
use hotwork_mesh::segment_distance_squared;

use crate::Body;
use crate::body::area_vector;
use crate::feature::SHARP_COSINE;
use crate::topology::{NONE, ends, next, previous};

/// A half-edge at a crease.
pub(super) const SHARP: u8 = 1;
/// A half-edge that must stay a line of edges: the rim of a sheet, of a material or of a tolerance.
pub(super) const HARD: u8 = 2;

/// Triangles that close up. Each rim is closed by ghost triangles, about a ghost point of its own.
#[derive(Clone)]
pub(super) struct Links {
    pub triangles: Vec<[u32; 3]>,
    pub twins: Vec<u32>,
    /// A half-edge that leaves each point, or `NONE` if it is gone.
    pub leaving: Vec<u32>,
    pub flags: Vec<u8>,
}

impl Links {
    pub fn from(&self, edge: u32) -> u32 {
        self.triangles.as_flattened()[edge as usize]
    }

    pub fn to(&self, edge: u32) -> u32 {
        self.from(next(edge))
    }

    pub fn join(&mut self, a: u32, b: u32, flags: u8) {
        (self.twins[a as usize], self.twins[b as usize]) = (b, a);
        (self.flags[a as usize], self.flags[b as usize]) = (flags, flags);
    }

    /// The half-edges that leave a point, counter-clockwise.
    pub fn fan(&self, point: u32) -> impl Iterator<Item = u32> + '_ {
        let first = self.leaving[point as usize];
        let turn = move |&edge: &u32| {
            Some(self.twins[previous(edge) as usize]).filter(|&edge| edge != first)
        };
        std::iter::successors((first != NONE).then_some(first), turn)
    }
}

pub(super) struct Original<'a> {
    pub body: &'a Body,
    pub links: Links,
    /// One over the square of the tolerance, for each triangle and each point.
    of_triangle: Vec<f32>,
    pub of_point: Vec<f32>,
    valences: Vec<u32>,
    /// The flags of the edges at each point.
    point_flags: Vec<u8>,
    /// Points where pieces of the surface only touch.
    pub is_pinched: Vec<bool>,
}

impl<'a> Original<'a> {
    /// `kept` are half-edges with tolerances of their own.
    pub fn new(body: &'a Body, twins: Vec<u32>, tolerances_m: &[f64], kept: &[(u32, f64)]) -> Self {
        let normals: Vec<_> = body
            .all_corners()
            .map(|corners| area_vector(corners).normalize_or_zero().as_vec3())
            .collect();
        let flag = |(edge, &twin): (usize, &u32)| {
            if twin == NONE {
                return HARD;
            }
            let (own, other) = (edge / 3, twin as usize / 3);
            let pairs = [(edge, next(twin) as usize), (next(edge as u32) as usize, twin as usize)];
            let (uvs, colors) = (body.uvs.as_flattened(), body.colors.as_flattened());
            let is_hard = tolerances_m[own] != tolerances_m[other]
                || body.material(own) != body.material(other)
                || pairs
                    .iter()
                    .any(|&(a, b)| uvs.get(a) != uvs.get(b) || colors.get(a) != colors.get(b));
            u8::from(is_hard) * HARD
                + u8::from(f64::from(normals[own].dot(normals[other])) < SHARP_COSINE) * SHARP
        };
        let flags = twins.iter().enumerate().map(flag).collect();
        let mut links = Links {
            triangles: body.triangles.clone(),
            twins,
            leaving: vec![NONE; body.points.len()],
            flags,
        };
        close_rims(&mut links);

        let weight = |tolerance_m: &f64| tolerance_m.powi(-2) as f32;
        let of_triangle: Vec<f32> = tolerances_m.iter().map(weight).collect();
        let count = links.leaving.len();
        let (mut of_point, mut valences, mut point_flags) =
            (vec![0.0_f32; count], vec![0; count], vec![0; count]);
        for (edge, tolerance_m) in kept {
            links.join(*edge, links.twins[*edge as usize], HARD);
            for point in ends(&links.triangles, *edge) {
                of_point[point as usize] = of_point[point as usize].max(weight(tolerance_m));
            }
        }
        for edge in 0..links.twins.len() {
            let point = links.from(edge as u32) as usize;
            links.leaving[point] = edge as u32;
            valences[point] += 1;
            point_flags[point] |= links.flags[edge];
            of_point[point] =
                of_point[point].max(of_triangle.get(edge / 3).copied().unwrap_or(0.0));
        }
        let is_pinched = (0..count)
            .map(|point| links.fan(point as u32).count() != valences[point] as usize)
            .collect();
        Self { body, links, of_triangle, of_point, valences, point_flags, is_pinched }
    }

    pub fn point(&self, point: u32) -> DVec3 {
        self.body.points[point as usize]
    }

    pub fn is_ghost(&self, point: u32) -> bool {
        point as usize >= self.body.points.len()
    }

    /// The error of a path of flagged edges from `a` to `b`. Errors are squares of shares of the
    /// tolerance, and a search stops once its error passes `limit`.
    pub fn along_edges(&self, a: u32, b: u32, flag: u8, limit: f64) -> f64 {
        let (from, to) = (self.point(a), self.point(b));
        let (mut here, mut worst) = (a, 0.0_f64);
        if self.point_flags[a as usize] & self.point_flags[b as usize] & flag == 0 {
            return f64::INFINITY;
        }
        while worst <= limit {
            let (left, mut best) = (self.point(here).distance_squared(to), (f64::INFINITY, NONE));
            for edge in
                self.links.fan(here).filter(|&edge| self.links.flags[edge as usize] & flag != 0)
            {
                let there = self.links.to(edge);
                if there == b {
                    return worst;
                }
                let point = self.point(there);
                let error = segment_distance_squared(point, from, to)
                    * f64::from(self.of_point[there as usize]);
                if point.distance_squared(to) < left && error < best.0 {
                    best = (error, there);
                }
            }
            (worst, here) = (worst.max(best.0), best.1);
        }
        worst
    }

    /// The error of the path from `a` to `b` in the plane that holds them and `up`.
    pub fn across_faces(&self, a: u32, b: u32, up: DVec3, limit: f64) -> f64 {
        let (a, b) =
            if self.valences[a as usize] <= self.valences[b as usize] { (a, b) } else { (b, a) };
        let (links, from, to) = (&self.links, self.point(a), self.point(b));
        let left = up.cross(to - from);
        let placed = |point: u32| (self.point(point), (self.point(point) - from).dot(left));
        let cut = |right: (DVec3, f64), left: (DVec3, f64)| {
            right.0.lerp(left.0, right.1 / (right.1 - left.1))
        };
        let mut start = None;
        for edge in links.fan(a) {
            let [p, q] = ends(&links.triangles, next(edge));
            if p == b {
                return 0.0;
            } else if !self.is_ghost(p) && !self.is_ghost(q) {
                let (p, q) = (placed(p), placed(q));
                if p.1 < 0.0 && q.1 >= 0.0 && (cut(p, q) - from).dot(to - from) >= 0.0 {
                    start = Some((next(edge), p, q));
                }
            }
        }
        let Some((mut edge, mut right, mut left)) = start else { return f64::INFINITY };
        let mut worst = 0.0_f64;
        while worst <= limit {
            let twin = links.twins[edge as usize];
            let apex = links.from(previous(twin));
            if apex == a || self.is_ghost(apex) {
                return f64::INFINITY;
            }
            let weight =
                self.of_triangle[edge as usize / 3].max(self.of_triangle[twin as usize / 3]);
            worst =
                worst.max(segment_distance_squared(cut(right, left), from, to) * f64::from(weight));
            if apex == b {
                break;
            }
            let apex = placed(apex);
            if apex.1 < 0.0 {
                (edge, right) = (previous(twin), apex);
            } else {
                (edge, left) = (next(twin), apex);
            }
        }
        worst
    }
}

fn close_rims(links: &mut Links) {
    let real = links.twins.len() as u32;
    for first in 0..real {
        let (ghost, mut edge, start) =
            (links.leaving.len() as u32, first, links.twins.len() as u32);
        while links.twins[edge as usize] == NONE {
            let new = links.twins.len() as u32;
            links.triangles.push([links.to(edge), links.from(edge), ghost]);
            links.twins.extend([NONE; 3]);
            links.flags.extend([0; 3]);
            links.join(edge, new, HARD);
            if new > start {
                links.join(new + 1, new - 1, 0);
            }
            edge = next(edge);
            while links.twins[edge as usize] < real {
                edge = next(links.twins[edge as usize]);
            }
        }
        if links.twins.len() as u32 > start {
            links.join(start + 1, links.twins.len() as u32 - 1, 0);
            links.leaving.push(NONE);
        }
    }
}
