//! Solids, mass properties and thin walls.

use glam::{DAffine3, DMat3, DVec3};
use hotwork_mesh::outer;
use rayon::prelude::*;

use crate::algebra::in_triangle;
use crate::body::{Builder, area_vector};
use crate::bvh::Bvh;
use crate::shape::stretch;
use crate::topology::shells;
use crate::{Assembly, Body};

/// A wall thinner than this is flagged.
pub const THIN_WALL_M: f64 = 1e-3;

/// The integrals of 1, x and x xᵀ over a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moments {
    /// The volume.
    pub volume_m3: f64,
    /// Its centroid.
    pub centre_m: DVec3,
    /// The integral of x xᵀ about the centroid.
    spread_m5: DMat3,
}

impl Moments {
    /// Of nothing.
    pub const ZERO: Self = Self { volume_m3: 0.0, centre_m: DVec3::ZERO, spread_m5: DMat3::ZERO };

    /// Of a closed body, summed over the tetrahedra from its middle to each triangle.
    pub fn of(body: &Body) -> Self {
        let (origin, mut volume_m3, mut first, mut second) =
            (body.bounds().centre(), 0.0, DVec3::ZERO, DMat3::ZERO);
        for [a, b, c] in body.all_corners().map(|corners| corners.map(|corner| corner - origin)) {
            let (own_m3, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume_m3 += own_m3;
            first += sum * own_m3 / 4.0;
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (own_m3 / 20.0);
        }
        let arm = if volume_m3 == 0.0 { DVec3::ZERO } else { first / volume_m3 };
        Self { volume_m3, centre_m: origin + arm, spread_m5: second - outer(arm, arm) * volume_m3 }
    }

    /// In another frame.
    #[must_use]
    pub fn transformed(self, target_from_source: DAffine3) -> Self {
        let (linear, scale) =
            (target_from_source.matrix3, target_from_source.matrix3.determinant().abs());
        Self {
            volume_m3: self.volume_m3 * scale,
            centre_m: target_from_source.transform_point3(self.centre_m),
            spread_m5: linear * self.spread_m5 * linear.transpose() * scale,
        }
    }

    /// Of both together, by the parallel axis theorem.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        let (volume_m3, apart) = (self.volume_m3 + other.volume_m3, other.centre_m - self.centre_m);
        let share = if volume_m3 == 0.0 { 0.0 } else { other.volume_m3 / volume_m3 };
        let spread_m5 =
            self.spread_m5 + other.spread_m5 + outer(apart, apart) * (self.volume_m3 * share);
        Self { volume_m3, centre_m: self.centre_m + apart * share, spread_m5 }
    }

    /// The inertia tensor about the centroid, in kg m².
    pub fn inertia_kg_m2(self, density_kg_m3: f64) -> DMat3 {
        let spread = self.spread_m5;
        (DMat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) - spread)
            * density_kg_m3
    }
}

/// Where a body's walls are thinner than [`THIN_WALL_M`].
#[derive(Clone, Copy, Debug)]
pub struct ThinWall {
    /// The thinnest that was found.
    pub thickness_m: f64,
    /// Where that is.
    pub at_m: DVec3,
    /// The area of wall that is thin, counting one side.
    pub area_m2: f64,
}

/// Looks inwards from all over a closed body for a surface that faces the other way, to within 20°.
/// So the tip of a wedge or a thread is not a wall.
fn thin_wall(body: &Body, limit_m: f64) -> Option<ThinWall> {
    let bvh = Bvh::new(body);
    let (step_m2, stride) = (body.area_m2() / 20_000.0, body.triangles.len() / 100_000 + 1);
    let normal = |triangle: usize| area_vector(body.corners(triangle)).normalize_and_length();
    let mut thinnest: Option<ThinWall> = None;
    let mut area_m2 = 0.0;
    for triangle in 0..body.triangles.len() {
        let (out, twice_m2) = normal(triangle);
        // Small triangles of a very large mesh take turns.
        let rays = twice_m2 / 2.0 / step_m2;
        let (rays, stands_for) =
            if rays * (stride as f64) < 1.0 { (1.0, stride) } else { (rays.ceil(), 1) };
        for ray in (0..rays as usize).filter(|_| triangle % stands_for == 0) {
            let at_m = in_triangle(body.corners(triangle), 1 + ray + triangle);
            let is_exit = |other: u32| normal(other as usize).0.dot(out) < 0.0;
            let met = bvh.cast(at_m - out * 1e-3 * limit_m, -out, 0.979 * limit_m, is_exit);
            if let Some((_, depth_m)) =
                met.filter(|(other, _)| normal(*other as usize).0.dot(out) < -0.94)
            {
                area_m2 += twice_m2 / 4.0 / rays * stands_for as f64;
                let thickness_m = depth_m + 1e-3 * limit_m;
                if thinnest.is_none_or(|known| thickness_m < known.thickness_m) {
                    thinnest = Some(ThinWall { thickness_m, at_m, area_m2 });
                }
            }
        }
    }
    thinnest.map(|wall| ThinWall { area_m2, ..wall })
}

/// What a part, or all that is under it, amounts to.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    /// How many separate pieces, not counting cavities or a STEP file's sheets.
    pub solids: usize,
    /// How many triangles.
    pub triangles: usize,
    /// Whether all of it is closed.
    pub is_closed: bool,
    /// The area.
    pub area_m2: f64,
    /// Of all that is closed.
    pub moments: Moments,
    /// The volume of the solids alone, without any closed sheets.
    pub solids_m3: f64,
}

impl Totals {
    const NONE: Self = Self {
        solids: 0,
        triangles: 0,
        is_closed: true,
        area_m2: 0.0,
        moments: Moments::ZERO,
        solids_m3: 0.0,
    };

    fn of(body: &Body) -> Self {
        let is_closed = body.is_closed();
        let moments = if is_closed { Moments::of(body) } else { Moments::ZERO };
        let solids = if body.is_solid == Some(false) { 0 } else { pieces(body, moments.volume_m3) };
        let solids_m3 = if solids > 0 { moments.volume_m3 } else { 0.0 };
        Self {
            solids,
            triangles: body.triangles.len(),
            is_closed,
            area_m2: body.area_m2(),
            moments,
            solids_m3,
        }
    }

    fn add(&mut self, other: Self) {
        self.solids += other.solids;
        self.triangles += other.triangles;
        self.is_closed &= other.is_closed;
        self.area_m2 += other.area_m2;
        self.moments = self.moments.with(other.moments);
        self.solids_m3 += other.solids_m3;
    }
}

fn pieces(body: &Body, volume_m3: f64) -> usize {
    // A closed piece with no volume to speak of is a stray film.
    let least_m6 = 1e-12 * volume_m3 * volume_m3;
    let is_cavity = |shell: &&Vec<u32>| {
        let origin = body.corners(shell[0] as usize)[0];
        let corners = shell.iter().map(|&triangle| body.corners(triangle as usize));
        corners.map(|corners| area_vector(corners).dot(corners[0] - origin)).sum::<f64>()
            * volume_m3
            < least_m6
    };
    shells(&body.triangles).iter().filter(|shell| !is_cavity(shell)).count()
}

impl Assembly {
    /// The totals of each node with all that is under it, and those of the whole, in the file's axes.
    pub fn totals(&self) -> (Vec<Totals>, Totals) {
        let own: Vec<Totals> = self.bodies.par_iter().map(Totals::of).collect();
        let (mut nodes, mut whole) = (vec![Totals::NONE; self.nodes.len()], Totals::NONE);
        for (node, body) in self.placed() {
            let (place, mut totals) = (self.nodes[node].file_from_node, own[body]);
            let (scale, volume) = (stretch(place), place.matrix3.determinant().abs());
            let is_even = (volume / scale.powi(3) - 1.0).abs() < 1e-6;
            totals.area_m2 = if is_even {
                totals.area_m2 * scale * scale
            } else {
                self.bodies[body].transformed(place).area_m2()
            };
            (totals.moments, totals.solids_m3) =
                (totals.moments.transformed(place), totals.solids_m3 * volume);
            nodes[node].add(totals);
        }
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let totals = nodes[at];
            node.parent.map_or(&mut whole, |parent| &mut nodes[parent]).add(totals);
        }
        // Mesh files often make an object of each face, and only together are those closed.
        if !whole.is_closed && self.chord_m.is_none() && self.placed().count() > 1 {
            whole = Totals::of(&self.welded(|_| true));
        }
        (nodes, whole)
    }

    /// The places of some bodies as one body, joined where their points are equal.
    pub(crate) fn welded(&self, is_wanted: impl Fn(usize) -> bool) -> Body {
        let mut builder = Builder::default();
        for (node, body) in self.placed().filter(|(_, body)| is_wanted(*body)) {
            builder.add_body(&self.bodies[body], self.nodes[node].file_from_node);
        }
        builder.finish()
    }

    /// The bare triangles of every placed body, in order.
    pub fn flattened(&self) -> Body {
        let mut whole = Body { surfaces: vec![Default::default()], ..Body::default() };
        for (node, body) in self.placed() {
            let (place, body, first) =
                (self.nodes[node].file_from_node, &self.bodies[body], whole.points.len() as u32);
            let is_mirrored = place.matrix3.determinant() < 0.0;
            let wound = body
                .triangles
                .iter()
                .map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
            whole.points.extend(body.points.iter().map(|&point| place.transform_point3(point)));
            whole.triangles.extend(wound.map(|triangle| triangle.map(|point| first + point)));
        }
        whole.surface_of = vec![0; whole.triangles.len()];
        whole
    }

    /// The first node that places each body.
    pub fn first_places(&self) -> Vec<usize> {
        let mut firsts = vec![usize::MAX; self.bodies.len()];
        self.placed().for_each(|(node, body)| firsts[body] = firsts[body].min(node));
        firsts
    }

    /// Each closed body that has a thin wall, by the first node that places it, in the file's axes.
    pub fn thin_walls(&self) -> Vec<(usize, ThinWall)> {
        let bodies =
            self.bodies.par_iter().zip(self.first_places()).filter(|(body, _)| body.is_closed());
        let walls = bodies.filter_map(|(body, node)| {
            Some((
                node,
                thin_wall(&body.transformed(self.nodes[node].file_from_node), THIN_WALL_M)?,
            ))
        });
        walls.collect()
    }
}
