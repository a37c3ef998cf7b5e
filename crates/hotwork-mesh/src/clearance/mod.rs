//! Exact distance, swept distance and depth between two sets of meshes that move rigidly.
//!
//! Each has a tree of oriented boxes in its own frame. Pairs of boxes are opened nearest first, and
//! left shut once they lie further apart than the nearest pair of triangles so far.

mod depth;
mod nearest;
mod probe;
mod sweep;
mod triangle;

use glam::{DAffine3, DMat3, DVec3, Vec3};

pub use self::depth::Overlap;
pub use self::nearest::{Gap, Hint};
pub use self::sweep::Approach;
use self::triangle::Triangle;
use crate::normals::weld;
use crate::{Bounds, Sets, TriMesh};

/// The most triangles in a leaf.
const LEAF: usize = 2;
/// A vertex is single precision, so it may be off by this share of its distance from the origin.
const ROUNDING: f64 = 1.2e-7;

/// A box in any direction.
#[derive(Clone, Copy, Debug)]
struct Node {
    centre: DVec3,
    /// Its sides' directions, as columns.
    axes: DMat3,
    half: DVec3,
    /// A leaf's triangles. Otherwise `count` is 0, and `first` is the first of two children.
    first: u32,
    count: u32,
}

impl Node {
    /// The box around some triangles: along the mesh's axes or along the surface, whichever is less.
    fn around(faces: &[Face], first: usize) -> Self {
        let (mut normal, mut longest) = (Vec3::ZERO, Vec3::ZERO);
        for Face { corners: [a, b, c], .. } in faces {
            let own = (b - a).cross(c - a);
            normal += if own.dot(normal) < 0.0 { -own } else { own };
            // The middle edge of half a rectangle is its long side.
            let longer = |a: Vec3, b: Vec3| {
                if a.length_squared() > b.length_squared() { (a, b) } else { (b, a) }
            };
            let (long, short) = longer(b - a, c - b);
            longest = longer(longest, longer(short, longer(long, a - c).1).0).0;
        }
        let z = normal.as_dvec3().try_normalize().unwrap_or(DVec3::Z);
        let y = z.cross(longest.as_dvec3().normalize_or_zero());
        let y = if y.length_squared() > 1e-6 { y.normalize() } else { z.any_orthonormal_vector() };
        let axes = DMat3::from_cols(y.cross(z), y, z);
        let (back, mut plain, mut turned) =
            (axes.transpose(), (Vec3::MAX, Vec3::MIN), (DVec3::MAX, DVec3::MIN));
        for face in faces {
            for &corner in &face.corners {
                let at = back * corner.as_dvec3();
                (plain, turned) = (
                    (plain.0.min(corner), plain.1.max(corner)),
                    (turned.0.min(at), turned.1.max(at)),
                );
            }
        }
        let (first, count) = (first as u32, faces.len() as u32);
        let between = |axes: DMat3, min: DVec3, max: DVec3| Self {
            centre: axes * (0.5 * (min + max)),
            axes,
            half: 0.5 * (max - min),
            first,
            count,
        };
        let (plain, turned) = (
            between(DMat3::IDENTITY, plain.0.as_dvec3(), plain.1.as_dvec3()),
            between(axes, turned.0, turned.1),
        );
        let bulk = |Self { half, .. }: &Self| (*half + 0.02 * half.max_element()).element_product();
        if bulk(&turned) < bulk(&plain) { turned } else { plain }
    }

    #[inline]
    fn moved(&self, target_from_source: &DAffine3) -> Self {
        Self {
            centre: target_from_source.transform_point3(self.centre),
            axes: target_from_source.matrix3 * self.axes,
            ..*self
        }
    }

    /// A vector in the box's own axes.
    #[inline]
    fn own(&self, vector: DVec3) -> DVec3 {
        let DMat3 { x_axis, y_axis, z_axis } = self.axes;
        DVec3::new(x_axis.dot(vector), y_axis.dot(vector), z_axis.dot(vector))
    }

    /// How far it reaches from its centre along a direction.
    #[inline]
    fn reach(&self, direction: DVec3) -> f64 {
        self.own(direction).abs().dot(self.half)
    }

    /// Its nearest point to another.
    #[inline]
    fn nearest(&self, point: DVec3) -> DVec3 {
        self.centre + self.axes * self.own(point - self.centre).max(-self.half).min(self.half)
    }

    /// Nearly the shortest way to another box, by going to and fro between their nearest points.
    #[inline]
    fn way_to(&self, other: &Self) -> DVec3 {
        let ours = self.nearest(other.nearest(self.centre));
        other.nearest(ours) - ours
    }

    /// The furthest that a point of it goes, to another pose of the same box.
    fn shift_to(&self, other: &Self) -> f64 {
        let turns = [0, 1, 2].map(|side| self.axes.col(side).distance(other.axes.col(side)));
        self.centre.distance(other.centre) + DVec3::from(turns).dot(self.half)
    }

    fn is_opened_before(&self, other: &Self) -> bool {
        other.count > 0
            || (self.count == 0 && self.half.length_squared() > other.half.length_squared())
    }

    fn faces(&self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

#[derive(Clone, Copy, Debug)]
struct Face {
    /// Counter-clockwise from outside, if it is part of a closed surface.
    corners: [Vec3; 3],
    is_closed: bool,
}

/// Meshes that move as one, made ready for questions of distance.
#[derive(Clone, Debug)]
pub struct Hull {
    faces: Vec<Face>,
    nodes: Vec<Node>,
    /// A corner of each connected piece.
    pieces: Vec<DVec3>,
    has_inside: bool,
    /// Lengths under this are lost in the rounding of its vertices.
    grain_m: f64,
}

impl Hull {
    /// `None` if the meshes have no triangle.
    pub fn new<'a>(meshes: impl IntoIterator<Item = &'a TriMesh>) -> Option<Self> {
        let (mut faces, mut pieces, mut open) = (Vec::new(), Vec::new(), Vec::new());
        for mesh in meshes {
            let corners: Vec<_> = mesh.corners().collect();
            let (own, own_pieces) = sort_out(&corners);
            if own.iter().all(|face| face.is_closed) {
                faces.extend(own);
                pieces.extend(own_pieces);
            } else {
                open.extend(corners);
            }
        }
        // A solid of several colours comes as several meshes, which are closed only together.
        let (own, own_pieces) = sort_out(&open);
        faces.extend(own);
        pieces.extend(own_pieces);
        let corners = faces.iter().flat_map(|face| face.corners).map(|at| at.as_dvec3());
        let bounds = Bounds::around(corners)?;

        let mut nodes = vec![Node::around(&faces, 0)];
        let mut number = 0;
        while let Some(&node) = nodes.get(number) {
            let (own, first) = (&mut faces[node.faces()], node.first as usize);
            // Two triangles at an angle make a fat box, which keeps nothing out.
            let facing =
                |Face { corners: [a, b, c], .. }: &Face| (b - a).cross(c - a).normalize_or_zero();
            let is_flat = own.len() == LEAF && facing(&own[0]).dot(facing(&own[1])) > 0.9;
            if own.len() > 1 && !is_flat {
                let sum = |face: &Face| face.corners.iter().sum::<Vec3>();
                let spread = Bounds::around(own.iter().map(|face| node.own(sum(face).as_dvec3())))?;
                let side = spread.size().max_position();
                let (along, halfway) =
                    (node.axes.col(side).as_vec3(), spread.centre()[side] as f32);
                // Halving the space gives tighter boxes than halving the count. The limit bounds the depth.
                let (below, fewest) = (
                    own.iter().filter(|face| sum(face).dot(along) < halfway),
                    own.len().div_ceil(8),
                );
                let middle = below.count().clamp(fewest, own.len() - fewest);
                own.select_nth_unstable_by(middle, |a, b| {
                    sum(a).dot(along).total_cmp(&sum(b).dot(along))
                });
                (nodes[number].first, nodes[number].count) = (nodes.len() as u32, 0);
                let (lower, upper) = own.split_at(middle);
                nodes.extend([Node::around(lower, first), Node::around(upper, first + middle)]);
            }
            number += 1;
        }
        Some(Self {
            has_inside: faces.iter().any(|face| face.is_closed),
            grain_m: 1e-10 + ROUNDING * bounds.min.abs().max(bounds.max.abs()).max_element(),
            faces,
            nodes,
            pieces,
        })
    }

    /// Gaps and depths under this are only the rounding of the two hulls' vertices.
    pub fn grain_m(&self, other: &Self) -> f64 {
        self.grain_m + other.grain_m
    }

    #[inline]
    fn triangle(&self, face: usize) -> Triangle {
        let [a, b, c] = self.faces[face].corners;
        [a.as_dvec3(), b.as_dvec3(), c.as_dvec3()]
    }

    #[inline]
    fn moved_triangle(&self, face: usize, target_from_self: &DAffine3) -> Triangle {
        let ([a, b, c], moved) = (self.triangle(face), |at| target_from_self.transform_point3(at));
        [moved(a), moved(b), moved(c)]
    }
}

/// Finds which triangles belong to closed pieces, turns them outwards, and gives a corner of each piece.
fn sort_out(corners: &[[Vec3; 3]]) -> (Vec<Face>, Vec<DVec3>) {
    let (triangles, count) = weld(corners.iter().copied());
    let mut joined = Sets::new(count);
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        joined.join(from as usize, to as usize);
        edges.push((from.min(to), from.max(to), to.cmp(&from) as i8));
    }
    edges.sort_unstable();
    let mut is_open = vec![false; count];
    for shared in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        if shared.iter().map(|edge| i64::from(edge.2)).sum::<i64>() != 0 {
            is_open[joined.first_of(shared[0].0 as usize)] = true;
        }
    }
    let (mut is_seen, mut pieces, mut sixfold_m3) = (vec![false; count], Vec::new(), 0.0);
    let mut faces = Vec::with_capacity(corners.len());
    for (&corners, triangle) in corners.iter().zip(&triangles) {
        let (piece, [a, b, c]) =
            (joined.first_of(triangle[0] as usize), corners.map(|at| at.as_dvec3()));
        if !std::mem::replace(&mut is_seen[piece], true) {
            pieces.push(a);
        }
        sixfold_m3 += if is_open[piece] { 0.0 } else { a.dot(b.cross(c)) };
        faces.push(Face { corners, is_closed: !is_open[piece] });
    }
    if sixfold_m3 < 0.0 {
        faces.iter_mut().for_each(|face| face.corners.swap(1, 2));
    }
    (faces, pieces)
}
