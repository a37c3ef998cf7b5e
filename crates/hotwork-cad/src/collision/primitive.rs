//! The box, cylinder or sphere that encloses a body most tightly.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DMat3, DVec2, DVec3};
use hotwork_mesh::{Bounds, TriMesh, outer};

use super::hull::hull;
use crate::Body;
use crate::algebra::eigen;
use crate::body::area_vector;
use crate::hash::Map;

/// A simple shape about its own middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    /// A box with these sides, in metres.
    Box(DVec3),
    /// A cylinder along Z.
    Cylinder {
        /// Its radius.
        radius_m: f64,
        /// Its length.
        length_m: f64,
    },
    /// A sphere of this radius in metres.
    Sphere(f64),
}

impl Primitive {
    fn volume_m3(self) -> f64 {
        match self {
            Self::Box(size_m) => size_m.element_product(),
            Self::Cylinder { radius_m, length_m } => PI * radius_m * radius_m * length_m,
            Self::Sphere(radius_m) => 4.0 / 3.0 * PI * radius_m.powi(3),
        }
    }

    /// Triangles that enclose it.
    pub(super) fn body(self) -> Body {
        const SIDES: u32 = 96;
        let turn = |step: u32| DVec2::from_angle(TAU * f64::from(step) / f64::from(SIDES));
        let wider = (PI / f64::from(SIDES)).cos().recip();
        let points: Vec<DVec3> = match self {
            Self::Box(size_m) => return Body::of_mesh(&TriMesh::cuboid(size_m)),
            Self::Cylinder { radius_m, length_m } => (0..SIDES)
                .flat_map(|step| {
                    [-0.5, 0.5].map(|end| (turn(step) * radius_m * wider).extend(end * length_m))
                })
                .collect(),
            Self::Sphere(radius_m) => {
                let places = (0..SIDES)
                    .flat_map(|step| (0..=SIDES / 2).map(move |ring| (turn(step), turn(ring))));
                places
                    .map(|(round, down)| (round * down.y).extend(down.x) * radius_m * wider * wider)
                    .collect()
            }
        };
        hull(&points, 1e-12).unwrap_or_default()
    }
}

/// Frames that the body may have been drawn in: those of its widest flats and of its normals' spread.
fn frames(hull: &Body) -> Vec<DMat3> {
    let (mut flats, mut spread) = (Map::<[i32; 3], DVec3>::default(), DMat3::ZERO);
    for area in hull.all_corners().map(area_vector) {
        *flats
            .entry((area.normalize_or_zero() * 1e3).round().as_ivec3().to_array())
            .or_default() += area;
        spread += outer(area, area.normalize_or_zero());
    }
    let mut normals: Vec<DVec3> = flats.into_values().collect();
    normals.sort_by(|a, b| b.length().total_cmp(&a.length()));
    normals.truncate(10);
    normals.extend(eigen(spread).map(|(_, direction)| direction));
    let pairs = normals
        .iter()
        .flat_map(|z| normals.iter().map(|x| (z.normalize_or(DVec3::Z), x.normalize_or(DVec3::X))));
    let frames = pairs.filter(|(z, x)| z.dot(*x).abs() < 0.95).map(|(z, x)| {
        let x = x.reject_from_normalized(z).normalize();
        DMat3::from_cols(x, z.cross(x), z)
    });
    [DMat3::IDENTITY].into_iter().chain(frames).collect()
}

/// The shapes that enclose a hull in each likely frame, each with its place.
fn candidates(hull: &Body) -> impl Iterator<Item = (Primitive, DAffine3)> + '_ {
    frames(hull).into_iter().flat_map(|frame| {
        let local = || hull.points.iter().map(|&point| frame.transpose() * point);
        let bounds = Bounds::around(local()).unwrap_or(hull.bounds());
        let (centre, size_m) = (bounds.centre(), bounds.size().max(DVec3::splat(1e-9)));
        let reach = |mask: DVec3| {
            local().map(|point| ((point - centre) * mask).length()).fold(1e-9, f64::max)
        };
        let place = DAffine3::from_mat3_translation(frame, frame * centre);
        let cylinder =
            Primitive::Cylinder { radius_m: reach(DVec3::new(1.0, 1.0, 0.0)), length_m: size_m.z };
        [Primitive::Box(size_m), cylinder, Primitive::Sphere(reach(DVec3::ONE))]
            .map(|shape| (shape, place))
    })
}

/// The one of least volume, of those that are `allowed`.
pub(super) fn tightest(body: &Body, allowed: impl Fn(Primitive) -> bool) -> (Primitive, DAffine3) {
    let hull = hull(&body.points, 1e-12);
    let mut shapes = candidates(hull.as_ref().unwrap_or(body)).filter(|shape| allowed(shape.0));
    let first = shapes.next().unwrap_or((Primitive::Box(DVec3::ZERO), DAffine3::IDENTITY));
    shapes.fold(
        first,
        |best, other| if other.0.volume_m3() < 0.9999 * best.0.volume_m3() { other } else { best },
    )
}
