//! Inverse dynamics of rigid links, by the recursive method of Newton and Euler, in the world's axes.

use glam::{DAffine3, DMat3, DVec3};
use hotwork_mesh::{TriMesh, outer};

use crate::{Machine, Motion};

/// How a link's mass is spread, in its own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inertia {
    /// Its mass.
    pub mass_kg: f64,
    /// Its centre of mass.
    pub centre_m: DVec3,
    /// About that centre.
    pub tensor_kg_m2: DMat3,
}

fn square(a: DVec3) -> DMat3 {
    outer(a, a)
}

/// The inertia that goes with a sum of mass times position times position.
fn from_spread(spread: DMat3) -> DMat3 {
    DMat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) - spread
}

impl Inertia {
    /// All of a mass at one point.
    pub fn point(mass_kg: f64, centre_m: DVec3) -> Self {
        Self { mass_kg, centre_m, tensor_kg_m2: DMat3::ZERO }
    }

    /// Of what closed meshes enclose, at 1 kg/m³. `None` if they enclose nothing.
    pub fn of_solid<'a>(meshes: impl IntoIterator<Item = &'a TriMesh>) -> Option<Self> {
        let (mut volume_m3, mut moment_m4, mut spread_m5) = (0.0, DVec3::ZERO, DMat3::ZERO);
        let mut origin_m = None;
        for corners in meshes.into_iter().flat_map(TriMesh::corners) {
            let origin_m = *origin_m.get_or_insert(corners[0].as_dvec3());
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin_m);
            let own_m3 = a.dot(b.cross(c)) / 6.0;
            volume_m3 += own_m3;
            moment_m4 += own_m3 * (a + b + c) / 4.0;
            spread_m5 += (square(a) + square(b) + square(c) + square(a + b + c)) * (own_m3 / 20.0);
        }
        let centre_m = moment_m4 / volume_m3;
        let tensor_kg_m2 =
            from_spread(spread_m5 - square(centre_m) * volume_m3) * volume_m3.signum();
        let centre_m = origin_m? + centre_m;
        (volume_m3.abs() > 1e-18).then_some(Self {
            mass_kg: volume_m3.abs(),
            centre_m,
            tensor_kg_m2,
        })
    }

    /// The same shape with another mass.
    #[must_use]
    pub fn weighing(self, mass_kg: f64) -> Self {
        let share = if self.mass_kg > 0.0 { mass_kg / self.mass_kg } else { 0.0 };
        Self { mass_kg, tensor_kg_m2: self.tensor_kg_m2 * share, ..self }
    }

    /// In another frame.
    #[must_use]
    pub fn moved(self, target_from_own: DAffine3) -> Self {
        let turn = target_from_own.matrix3;
        Self {
            centre_m: target_from_own.transform_point3(self.centre_m),
            tensor_kg_m2: turn * self.tensor_kg_m2 * turn.transpose(),
            ..self
        }
    }

    /// Two bodies as one.
    #[must_use]
    pub fn with(self, other: Option<Self>) -> Self {
        let Some(other) = other.filter(|other| other.mass_kg > 0.0) else { return self };
        let mass_kg = self.mass_kg + other.mass_kg;
        let centre_m = self.centre_m.lerp(other.centre_m, other.mass_kg / mass_kg);
        let about = |own: Self| {
            own.tensor_kg_m2 + from_spread(square(own.centre_m - centre_m)) * own.mass_kg
        };
        Self { mass_kg, centre_m, tensor_kg_m2: about(self) + about(other) }
    }

    /// What it takes to move it so, with the frame that it is given in at this pose.
    #[inline]
    pub fn reaction(&self, pose: &DAffine3, moving: &Moving) -> Reaction {
        let (turn, arm_m) = (pose.matrix3, pose.matrix3 * self.centre_m);
        let (spin, spin_rate) =
            (turn.transpose() * moving.spin, turn.transpose() * moving.spin_rate);
        let force_n = self.mass_kg * moving.acceleration_at(arm_m);
        let own_n_m = self.tensor_kg_m2 * spin_rate + spin.cross(self.tensor_kg_m2 * spin);
        Reaction { force_n, moment_n_m: turn * own_n_m + arm_m.cross(force_n) }
    }
}

/// What a link's joint carries: a force, and a moment about the link's origin, in the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reaction {
    /// The force on the link.
    pub force_n: DVec3,
    /// The moment on the link.
    pub moment_n_m: DVec3,
}

impl Reaction {
    /// Adds one that is taken about a point `arm_m` away.
    #[inline]
    pub fn add(&mut self, other: Self, arm_m: DVec3) {
        self.force_n += other.force_n;
        self.moment_n_m += other.moment_n_m + arm_m.cross(other.force_n);
    }
}

/// A link's spin, and the rates of that and of its origin's velocity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moving {
    spin: DVec3,
    spin_rate: DVec3,
    acceleration: DVec3,
}

impl Moving {
    /// The ground. Gravity acts as if it rose.
    pub fn ground(gravity_m_s2: DVec3) -> Self {
        Self { acceleration: -gravity_m_s2, ..Self::default() }
    }

    /// Of a point that is fixed to the link, `arm_m` from its origin.
    #[inline]
    pub fn acceleration_at(&self, arm_m: DVec3) -> DVec3 {
        self.acceleration + self.spin_rate.cross(arm_m) + self.spin.cross(self.spin.cross(arm_m))
    }

    /// Of a frame that is fixed to the link, `arm_m` from its origin.
    #[inline]
    #[must_use]
    pub fn at(&self, arm_m: DVec3) -> Self {
        Self { acceleration: self.acceleration_at(arm_m), ..*self }
    }
}

impl Machine {
    /// What each link takes from its parent, and the root from the ground, at these [`Self::link_poses`]
    /// with these speeds and accelerations of the axes. There is no friction, and no rotor.
    pub fn reactions(
        &self,
        poses: &[DAffine3],
        speeds: &[f64],
        accelerations: &[f64],
        gravity_m_s2: DVec3,
    ) -> Vec<Reaction> {
        let movings = self.movings(poses, Moving::ground(gravity_m_s2), speeds, accelerations);
        let mut reactions = self.own_reactions(poses, &movings);
        self.pass_down(poses, &mut reactions);
        reactions
    }

    /// How each link moves, given how the root does.
    pub fn movings(
        &self,
        poses: &[DAffine3],
        root: Moving,
        speeds: &[f64],
        accelerations: &[f64],
    ) -> Vec<Moving> {
        let mut movings = Vec::with_capacity(self.links.len());
        movings.push(root);
        for (joint, pose) in self.joints.iter().zip(&poses[1..]) {
            let mut own =
                movings[joint.parent].at(pose.translation - poses[joint.parent].translation);
            if let Some(drive) = &joint.drive {
                let along = pose.matrix3 * drive.direction;
                let (speed, rate) = (along * drive.rate(speeds), along * drive.rate(accelerations));
                match drive.motion {
                    Motion::Turn => {
                        own.spin_rate += rate + own.spin.cross(speed);
                        own.spin += speed;
                    }
                    Motion::Slide => own.acceleration += rate + 2.0 * own.spin.cross(speed),
                }
            }
            movings.push(own);
        }
        movings
    }

    /// What each link needs for its own mass. Payloads may be added before [`Self::pass_down`].
    pub fn own_reactions(&self, poses: &[DAffine3], movings: &[Moving]) -> Vec<Reaction> {
        (self.links.iter().zip(poses).zip(movings))
            .map(|((link, pose), moving)| {
                link.inertia
                    .as_ref()
                    .map_or_else(Reaction::default, |own| own.reaction(pose, moving))
            })
            .collect()
    }

    /// Adds to each link's reaction those of the links that it carries.
    pub fn pass_down(&self, poses: &[DAffine3], reactions: &mut [Reaction]) {
        for (index, joint) in self.joints.iter().enumerate().rev() {
            let own = reactions[index + 1];
            reactions[joint.parent]
                .add(own, poses[index + 1].translation - poses[joint.parent].translation);
        }
    }

    /// The torque, or for a slide the force, that each axis needs for those reactions. It drives the
    /// joints that follow it too, and an axis that a closed loop moves needs none.
    pub fn efforts(&self, poses: &[DAffine3], reactions: &[Reaction]) -> Vec<f64> {
        let mut efforts = vec![0.0; self.axes.len()];
        for ((joint, pose), reaction) in self.joints.iter().zip(&poses[1..]).zip(&reactions[1..]) {
            let Some(drive) = &joint.drive else { continue };
            let load =
                if drive.motion == Motion::Turn { reaction.moment_n_m } else { reaction.force_n };
            let effort = load.dot(pose.matrix3 * drive.direction);
            drive.axes().for_each(|(axis, gain)| efforts[axis] += gain * effort);
        }
        for (loose, rates) in self.loose_rates(poses) {
            let effort = std::mem::take(&mut efforts[loose]);
            efforts.iter_mut().zip(rates).for_each(|(own, rate)| *own += rate * effort);
        }
        efforts
    }
}
