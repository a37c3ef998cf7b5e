//! Takes points out of a mesh, one at a time, while the mesh stays within tolerance of the original.
//!
//! A point is merged into a neighbour, so every point that remains is where the CAD put it. Each
//! triangle carries the removed points that are nearest to it. Errors are squares of shares of the
//! tolerance. The error allowed rises in stages, so the cheapest points go first.

use glam::DVec3;
use hotwork_mesh::triangle_distance_squared;

use super::original::{HARD, Links, Original, SHARP};
use crate::body::area_vector;
use crate::feature::planes::Flats;
use crate::topology::{NONE, next, previous};

/// The shares of the tolerance that the stages allow.
const STAGES: [f64; 7] = [0.004, 0.03, 0.12, 0.3, 0.55, 0.8, 1.0];
/// A point with more neighbours waits until some of them have gone.
const MOST_NEIGHBOURS: usize = 40;
/// Nothing is merged into a point with more neighbours than this, which would take long to check.
pub(super) const HUB_NEIGHBOURS: usize = 400;
/// The least cosine between a triangle's normals before and after a change.
const LEAST_COSINE: f64 = 0.2;
/// Two triangles whose normals have a lower cosine are folded onto each other.
const FOLDED_COSINE: f64 = -0.9;

/// A triangle that a change would make.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub triangle: u32,
    pub corners: [DVec3; 3],
    /// Zero for a ghost.
    pub normal: DVec3,
    pub flat: u32,
}

pub(super) struct Mesh<'a> {
    pub original: &'a Original<'a>,
    pub links: Links,
    pub flats: &'a Flats,
    /// For each triangle, the flat of the original that it lies in, if any.
    pub flat_of: Vec<u32>,
    pub noise_m: f64,
    pub is_locked: Vec<bool>,
    /// The first removed point that each triangle carries, and the next after each point.
    first_carried: Vec<u32>,
    next_carried: Vec<u32>,
    /// What removing each point would cost at least, as last seen. Zero once its neighbours change.
    pub costs: Vec<f32>,
    pub trials: Vec<Trial>,
    /// Carried points, each with the triangle that would carry it next.
    moves: Vec<(u32, u32)>,
}

impl<'a> Mesh<'a> {
    pub fn new(
        original: &'a Original,
        flats: &'a Flats,
        noise_m: f64,
        is_locked: Vec<bool>,
    ) -> Self {
        let links = original.links.clone();
        let mut flat_of = flats.of_triangle.clone();
        flat_of.resize(links.triangles.len(), NONE);
        Self {
            first_carried: vec![NONE; links.triangles.len()],
            next_carried: vec![NONE; links.leaving.len()],
            costs: vec![0.0; links.leaving.len()],
            trials: Vec::new(),
            moves: Vec::new(),
            original,
            links,
            flats,
            flat_of,
            noise_m,
            is_locked,
        }
    }

    pub fn lighten(&mut self) {
        let mut live: Vec<u32> = (0..self.original.body.points.len() as u32).collect();
        live.retain(|&point| !self.is_locked[point as usize]);
        let (mut touched, mut pass, mut fan) = (vec![0_u32; self.costs.len()], 0, Vec::new());
        for share in STAGES {
            let (limit, is_last) = (share * share, share == 1.0);
            let mut flips_left = if is_last { 4 } else { 1 };
            loop {
                pass += 1;
                let before = live.len();
                for &point in &live {
                    // Neighbours of a change wait for the next pass, which keeps the mesh even.
                    if touched[point as usize] != pass
                        && f64::from(self.costs[point as usize]) <= limit
                    {
                        fan.clear();
                        fan.extend(self.links.fan(point).take(MOST_NEIGHBOURS + 1));
                        for neighbour in
                            self.remove(point, &mut fan, limit, if is_last { 12 } else { 3 })
                        {
                            (touched[neighbour as usize], self.costs[neighbour as usize]) =
                                (pass, 0.0);
                        }
                    }
                }
                live.retain(|&point| self.links.leaving[point as usize] != NONE);
                if before - live.len() <= before / if is_last { 1000 } else { 40 } {
                    if flips_left == 0 || self.flip_edges(limit) == 0 {
                        break;
                    }
                    flips_left -= 1;
                }
            }
        }
    }

    pub fn normal(&self, triangle: u32) -> DVec3 {
        let points = self.links.triangles[triangle as usize];
        if triangle as usize >= self.original.body.triangles.len() {
            return DVec3::ZERO;
        }
        self.sound_normal(points.map(|point| self.original.point(point)))
    }

    /// The unit normal, or zero for a triangle so thin that rounding could turn it over.
    pub fn sound_normal(&self, corners: [DVec3; 3]) -> DVec3 {
        let ([a, b, c], area) = (corners, area_vector(corners));
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        let squared = area.length_squared();
        if squared > longest * self.noise_m * self.noise_m {
            area / squared.sqrt()
        } else {
            DVec3::ZERO
        }
    }

    /// Tries the likeliest neighbours to merge a point into. Gives its neighbours if it went.
    fn remove(&mut self, point: u32, fan: &mut [u32], limit: f64, tries: usize) -> Vec<u32> {
        let count = fan.len();
        let hard = fan.iter().filter(|&&edge| self.links.flags[edge as usize] & HARD != 0).count();
        self.costs[point as usize] = f32::INFINITY;
        if !(3..=MOST_NEIGHBOURS).contains(&count) || hard == 1 || hard > 2 {
            return Vec::new();
        }
        let (here, mut normals) = (self.original.point(point), [DVec3::ZERO; MOST_NEIGHBOURS]);
        let normals = &mut normals[..count];
        fan.iter().zip(&mut *normals).for_each(|(edge, normal)| *normal = self.normal(edge / 3));
        let mut ranked = [(f64::INFINITY, 0); MOST_NEIGHBOURS];
        for (at, &edge) in fan.iter().enumerate() {
            if hard == 0 || self.links.flags[edge as usize] & HARD != 0 {
                let way = self.original.point(self.links.to(edge)) - here;
                let rise = normals.iter().map(|normal| way.dot(*normal).abs()).fold(0.0, f64::max);
                ranked[at] = (rise.max(self.noise_m) + 1e-5 * way.length(), at);
            }
        }
        ranked[..count].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut turned, mut cost) = (0, f64::INFINITY);
        for &(_, at) in ranked[..count].iter().take_while(|rank| rank.0.is_finite()).take(tries) {
            fan.rotate_left((at + count - turned) % count);
            normals.rotate_left((at + count - turned) % count);
            turned = at;
            let error = self.merge_error(point, fan, normals, limit);
            if error <= limit {
                let neighbours = fan.iter().map(|&edge| self.links.to(edge)).collect();
                self.merge(point, fan);
                return neighbours;
            }
            cost = cost.min(error);
        }
        // The last stage tries more neighbours, so it must look again.
        self.costs[point as usize] =
            if limit < 1.0 { cost.min(0.999) as f32 } else { f32::INFINITY };
        Vec::new()
    }

    /// The error of merging a point into the neighbour that the fan's first half-edge leads to.
    fn merge_error(&mut self, point: u32, fan: &[u32], normals: &[DVec3], limit: f64) -> f64 {
        let (original, count, target) = (self.original, fan.len(), self.links.to(fan[0]));
        let there = original.point(target);
        self.trials.clear();
        for (&edge, old) in fan[1..count - 1].iter().zip(&normals[1..]) {
            let (triangle, [p, q]) =
                (edge / 3, [self.links.to(edge), self.links.from(previous(edge))]);
            let mut trial =
                Trial { triangle, corners: [there; 3], normal: DVec3::ZERO, flat: NONE };
            if !original.is_ghost(p) && !original.is_ghost(q) {
                trial.corners = [there, original.point(p), original.point(q)];
                trial.normal = self.sound_normal(trial.corners);
                if trial.normal.dot(*old) < LEAST_COSINE && *old != DVec3::ZERO {
                    return f64::INFINITY;
                }
                let flat = self.flats.list.get(self.flat_of[triangle as usize] as usize);
                if flat.is_some_and(|flat| {
                    (there - flat.origin).dot(flat.normal).abs() <= self.noise_m
                }) {
                    trial.flat = self.flat_of[triangle as usize];
                }
            }
            self.trials.push(trial);
        }
        self.moves.clear();
        let mut worst = self.carry(point, NONE, limit);
        if worst > limit {
            return worst;
        }

        let is_hard = |at: usize| self.links.flags[fan[at] as usize] & HARD != 0;
        for at in 1..count {
            let (other, is_wing) = (self.links.to(fan[at]), at == 1 || at == count - 1);
            if is_wing {
                // Two edges become one, and the triangles beyond them become neighbours.
                let (outer, trial) = if at == 1 {
                    (next(fan[0]), self.trials[0])
                } else {
                    (next(fan[at]), self.trials[at - 2])
                };
                let beyond = self.normal(self.links.twins[outer as usize] / 3);
                if is_hard(at) && self.links.flags[outer as usize] & HARD != 0
                    || beyond.dot(trial.normal) < FOLDED_COSINE
                {
                    return f64::INFINITY;
                }
            }
            if is_hard(at) && !original.is_ghost(other) {
                worst = worst.max(original.along_edges(target, other, HARD, limit));
            } else if !is_wing && !original.is_ghost(other) {
                worst = worst.max(self.edge_error(
                    target,
                    other,
                    [self.trials[at - 2], self.trials[at - 1]],
                    limit,
                ));
            }
            if worst > limit {
                return worst;
            }
        }

        // The two may share no neighbour but the wings, or the surface would be pinched.
        let inner = &fan[2..count - 1];
        let mut around = 0;
        for neighbour in self.links.fan(target).map(|edge| self.links.to(edge)) {
            around += 1;
            if around > HUB_NEIGHBOURS || inner.iter().any(|&edge| self.links.to(edge) == neighbour)
            {
                return f64::INFINITY;
            }
        }
        let wings = [fan[1], fan[count - 1]].map(|edge| self.links.to(edge));
        if around + count < 7 || wings[0] == wings[1] || wings.contains(&target) {
            return f64::INFINITY;
        }
        worst.max(self.carry_all(fan.iter().map(|edge| edge / 3), limit))
    }

    /// The error of an edge between two triangles.
    pub fn edge_error(&self, a: u32, b: u32, [one, other]: [Trial; 2], limit: f64) -> f64 {
        let cosine = one.normal.dot(other.normal);
        if cosine < FOLDED_COSINE {
            return f64::INFINITY;
        } else if one.flat != NONE && one.flat == other.flat {
            return 0.0;
        }
        let along = if cosine < 0.9 {
            self.original.along_edges(a, b, SHARP, limit)
        } else {
            f64::INFINITY
        };
        if along <= limit {
            along
        } else {
            along.min(self.original.across_faces(a, b, one.normal + other.normal, limit))
        }
    }

    /// Finds the trial that is nearest to a point, and gives the error of that.
    fn carry(&mut self, point: u32, was: u32, limit: f64) -> f64 {
        let (at, weight) =
            (self.original.point(point), f64::from(self.original.of_point[point as usize]));
        let first = self.trials.iter().position(|trial| trial.triangle == was).unwrap_or(0);
        let trials = || {
            self.trials[first..]
                .iter()
                .chain(&self.trials[..first])
                .filter(|trial| trial.normal != DVec3::ZERO)
        };
        let over = |trial: &Trial| {
            let [a, b, c] = trial.corners;
            let error = (at - a).dot(trial.normal).powi(2) * weight;
            let is_within =
                |(from, to): (DVec3, DVec3)| (to - from).cross(at - from).dot(trial.normal) >= 0.0;
            (error <= limit && [(a, b), (b, c), (c, a)].into_iter().all(is_within))
                .then_some((error, trial.triangle))
        };
        let beside =
            |trial: &Trial| (triangle_distance_squared(at, trial.corners) * weight, trial.triangle);
        let best = trials()
            .find_map(over)
            .or_else(|| trials().map(beside).min_by(|a, b| a.0.total_cmp(&b.0)));
        let (error, triangle) = best.unwrap_or((f64::INFINITY, NONE));
        self.moves.push((point, triangle));
        error
    }

    /// The error of handing the points that some triangles carry to the trials.
    pub fn carry_all(&mut self, triangles: impl Iterator<Item = u32>, limit: f64) -> f64 {
        let mut worst = 0.0_f64;
        for triangle in triangles {
            let mut point = self.first_carried[triangle as usize];
            while point != NONE && worst <= limit {
                worst = worst.max(self.carry(point, triangle, limit));
                point = self.next_carried[point as usize];
            }
        }
        worst
    }

    pub fn begin_trials(&mut self, trials: impl IntoIterator<Item = Trial>) {
        self.moves.clear();
        self.trials.clear();
        self.trials.extend(trials);
    }

    /// Makes the trials' flats and carried points the real ones.
    pub fn accept_trials(&mut self) {
        for trial in &self.trials {
            self.first_carried[trial.triangle as usize] = NONE;
            self.flat_of[trial.triangle as usize] = trial.flat;
        }
        for &(point, triangle) in &self.moves {
            self.next_carried[point as usize] =
                std::mem::replace(&mut self.first_carried[triangle as usize], point);
        }
    }

    fn merge(&mut self, point: u32, fan: &[u32]) {
        self.accept_trials();
        let (links, last) = (&mut self.links, fan[fan.len() - 1]);
        let target = links.to(fan[0]);
        for &edge in &fan[1..fan.len() - 1] {
            links.triangles.as_flattened_mut()[edge as usize] = target;
        }
        for sides in [[next(fan[0]), previous(fan[0])], [last, next(last)]] {
            let [a, b] = sides.map(|side| links.twins[side as usize]);
            links.join(a, b, links.flags[a as usize] | links.flags[b as usize]);
            for edge in [a, b] {
                let from = links.from(edge);
                links.leaving[from as usize] = edge;
            }
            links.triangles[sides[0] as usize / 3] = [NONE; 3];
        }
        links.leaving[point as usize] = NONE;
    }
}
