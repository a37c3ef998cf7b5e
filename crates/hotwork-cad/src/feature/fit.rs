//! Cylinders, cones, spheres, tori and screws, fitted to pieces of a mesh.
//!
//! Facet normals give a first guess, and Levenberg-Marquardt steps then fit the vertices, which in a
//! mesh made from CAD lie on the true surface.

use std::f64::consts::TAU;

use glam::{DMat3, DVec2, DVec3};
use hotwork_mesh::outer;

use crate::algebra::{eigen, least_squares};
use crate::{Axis, Shape};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Cylinder,
    Cone,
    Sphere,
    Torus,
}

/// A line or a circle, turned about an axis.
#[derive(Clone, Copy)]
pub(super) struct Model {
    pub form: Form,
    axis: Axis,
    /// A line's slant and its distance from the origin; or a circle's centre and radius.
    profile: [f64; 3],
}

/// Points of a surface, and points with their normals and weights.
pub(super) struct Samples {
    pub points: Vec<DVec3>,
    pub facets: Vec<(DVec3, DVec3, f64)>,
}

/// The screw motion that best slides a surface along itself, after Pottmann and Randrup (1998).
struct Screw {
    /// The misfit per unit weight and the direction of the best three, best first.
    axes: [(f64, DVec3); 3],
    /// Gives the velocity at the samples' centre from a direction.
    velocity: DMat3,
}

impl Samples {
    fn centre(&self) -> DVec3 {
        self.facets.iter().map(|facet| facet.0).sum::<DVec3>() / self.facets.len() as f64
    }

    fn sum(&self, term: impl Fn(DVec3, DVec3) -> DMat3) -> DMat3 {
        let (centre, weight) =
            (self.centre(), self.facets.iter().map(|facet| facet.2).sum::<f64>());
        self.facets
            .iter()
            .map(|&(at, normal, share)| term(at - centre, normal) * (share / weight))
            .sum()
    }

    fn screw(&self) -> Screw {
        let normals = self.sum(|_, normal| outer(normal, normal)) + DMat3::IDENTITY * 1e-12;
        let mixed = self.sum(|at, normal| outer(normal, at.cross(normal)));
        let moments = self.sum(|at, normal| outer(at.cross(normal), at.cross(normal)));
        let velocity = -(normals.inverse() * mixed);
        Screw { axes: eigen(moments + mixed.transpose() * velocity), velocity }
    }

    /// The axis and the lead, if the samples are the flank of a thread of a whole turn or more.
    pub fn thread(&self) -> Option<(Axis, f64)> {
        let Screw { axes: [(misfit, direction), (second, _), _], velocity } = self.screw();
        let velocity = velocity * direction;
        let axis = Axis { origin: self.centre() + direction.cross(velocity), direction };
        let lead_m = (TAU * direction.dot(velocity)).abs();
        let weight: f64 = self.facets.iter().map(|facet| facet.2).sum();
        let mean = |term: &dyn Fn(DVec3, DVec3) -> DVec3| {
            self.facets.iter().map(|&(at, normal, share)| term(at, normal) * share).sum::<DVec3>()
                / weight
        };
        let DVec3 { x: radius_m, y: slant, z: spread_m2 } = mean(&|at, normal| {
            DVec3::new(
                axis.meridian(at).x,
                normal.dot(direction).abs(),
                axis.meridian(at).y.powi(2),
            )
        });
        let is_thread = (0.02..1.5).contains(&(lead_m / radius_m))
            && misfit < (0.15 * radius_m).powi(2)
            && second > 4.0 * misfit
            && slant > 0.2
            && (12.0 * spread_m2).sqrt() > 0.8 * lead_m
            && mean(&|at, _| axis.outwards(at)).length() < 0.3;
        is_thread.then_some((axis, lead_m))
    }

    /// The axis along a direction that the normals come nearest to meeting.
    fn axis_along(&self, direction: DVec3) -> Axis {
        let ((x, y), centre) = (direction.any_orthonormal_pair(), self.centre());
        let rows = self.facets.iter().map(|&(at, normal, weight)| {
            let across = direction.cross(normal) * weight.sqrt();
            ([across.dot(x), across.dot(y)], across.dot(at - centre))
        });
        let [a, b] = least_squares(rows, 0.0);
        Axis { origin: centre + x * a + y * b, direction }
    }

    fn guess(&self, form: Form, axis: Axis) -> Model {
        let meridians: Vec<DVec2> = self.points.iter().map(|point| axis.meridian(*point)).collect();
        let mean = meridians.iter().sum::<DVec2>() / meridians.len() as f64;
        let arms = || meridians.iter().map(|at| at - mean);
        let profile = match form {
            Form::Cylinder => [0.0, mean.x, 0.0],
            Form::Cone => {
                let doubled: DVec2 = arms().map(|arm| arm.rotate(arm)).sum();
                let slant = (-doubled).to_angle() / 2.0;
                [slant, mean.dot(DVec2::from_angle(slant)), 0.0]
            }
            Form::Sphere => [
                0.0,
                0.0,
                meridians.iter().map(|at| at.length()).sum::<f64>() / meridians.len() as f64,
            ],
            Form::Torus => {
                let size = arms().map(DVec2::length).fold(0.0, f64::max);
                let [x, y, rest] = least_squares(
                    arms().map(|arm| ([2.0 * arm.x, 2.0 * arm.y, size], arm.length_squared())),
                    0.0,
                );
                [mean.x + x, mean.y + y, (rest * size + x * x + y * y).abs().sqrt()]
            }
        };
        Model { form, axis, profile }
    }

    /// The simplest model that has every point within `noise_m`.
    pub fn fit(&self, noise_m: f64) -> Option<Model> {
        let weight: f64 = self.facets.iter().map(|facet| facet.2).sum();
        let mean = self.facets.iter().map(|facet| facet.1 * facet.2).sum::<DVec3>() / weight;
        let attempt = |form: Form, least: usize, axis: &dyn Fn() -> Axis| {
            (self.points.len() >= least)
                .then(|| self.guess(form, axis()).polished(&self.points, noise_m))?
        };
        let steadiest = |from: DVec3| {
            self.axis_along(eigen(self.sum(|_, normal| outer(normal - from, normal - from)))[0].1)
        };
        let ball = || {
            let centre = self.centre();
            let size = self.points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max);
            let arms = self.points.iter().map(|point| point - centre);
            let [x, y, z, _] = least_squares(
                arms.map(|arm| ((arm * 2.0).extend(size).into(), arm.length_squared())),
                0.0,
            );
            Axis { origin: centre + DVec3::new(x, y, z), direction: DVec3::Z }
        };
        attempt(Form::Cylinder, 8, &|| steadiest(DVec3::ZERO))
            .or_else(|| attempt(Form::Cone, 9, &|| steadiest(mean)))
            .or_else(|| attempt(Form::Sphere, 9, &ball))
            .or_else(|| {
                self.screw().axes[..2]
                    .iter()
                    .find_map(|best| attempt(Form::Torus, 14, &|| self.axis_along(best.1)))
            })
    }
}

impl Model {
    /// How far a point is in front of it.
    pub fn height(&self, point: DVec3) -> f64 {
        let (at, [a, b, c]) = (self.axis.meridian(point), self.profile);
        match self.form {
            Form::Cylinder => at.x - b,
            Form::Cone => at.dot(DVec2::from_angle(a)) - b,
            Form::Sphere | Form::Torus => at.distance(DVec2::new(a, b)) - c,
        }
    }

    /// A unit normal, of either sign.
    pub fn normal(&self, point: DVec3) -> DVec3 {
        let flat = match self.form {
            Form::Cylinder | Form::Cone => DVec2::from_angle(self.profile[0]),
            _ => (self.axis.meridian(point) - DVec2::from_slice(&self.profile)).normalize_or_zero(),
        };
        self.axis.outwards(point) * flat.x + self.axis.direction * flat.y
    }

    /// Moved by lengths. One that stands for a turn is measured at the end of an arm of `size_m`.
    fn nudged(&self, [tilt_x, tilt_y, x, y, a, b, c]: [f64; 7], size_m: f64) -> Self {
        let (Axis { origin, direction }, mut profile) = (self.axis, self.profile);
        let (first, second) = direction.any_orthonormal_pair();
        let tilt =
            if self.form == Form::Sphere { DVec3::ZERO } else { first * tilt_x + second * tilt_y };
        let change = match self.form {
            Form::Cylinder => [0.0, b, 0.0],
            Form::Cone => [a / size_m, b, 0.0],
            Form::Sphere => [0.0, b, c],
            Form::Torus => [a, b, c],
        };
        profile.iter_mut().zip(change).for_each(|(value, change)| *value += change);
        let axis = Axis {
            origin: origin + first * x + second * y,
            direction: (direction + tilt / size_m).normalize(),
        };
        Self { form: self.form, axis, profile }
    }

    /// The best fit near this one, if that has every point within `noise_m`.
    pub fn polished(mut self, points: &[DVec3], noise_m: f64) -> Option<Self> {
        let size_m = points.iter().map(|point| point.distance(points[0])).fold(0.0, f64::max);
        let misfit =
            |model: &Self| points.iter().map(|point| model.height(*point).powi(2)).sum::<f64>();
        let (mut now, step_m) = (misfit(&self), 1e-7 * size_m);
        for _ in 0..30 {
            let near: [Self; 7] = std::array::from_fn(|at| {
                self.nudged(
                    std::array::from_fn(|other| if other == at { step_m } else { 0.0 }),
                    size_m,
                )
            });
            let row = |point: &DVec3| {
                let height = self.height(*point);
                (near.each_ref().map(|near| (near.height(*point) - height) / step_m), -height)
            };
            let rows: Vec<_> = points.iter().map(row).collect();
            let tries = [1e-12, 1e-7, 1e-4, 1e-1]
                .into_iter()
                .map(|damping| self.nudged(least_squares(rows.iter().copied(), damping), size_m));
            let Some((better, model)) =
                tries.map(|model| (misfit(&model), model)).find(|(misfit, _)| *misfit < now)
            else {
                break;
            };
            let is_settled = better > 0.9 * now;
            (self, now) = (model, better);
            if is_settled {
                break;
            }
        }
        points.iter().all(|point| self.height(*point).abs() <= noise_m).then_some(self)
    }

    pub fn shape(&self) -> Shape {
        match self.form {
            Form::Cylinder => Shape::Cylinder(self.axis, self.profile[1]),
            Form::Cone => Shape::Cone(self.axis),
            Form::Sphere => Shape::Sphere(self.profile[2]),
            Form::Torus => Shape::Torus(self.profile[2]),
        }
    }
}
