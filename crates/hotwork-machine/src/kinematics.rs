//! Forward kinematics, in `f64`: one pass down the tree.

use glam::DAffine3;

use crate::{Joint, Machine, Motion};

impl Joint {
    /// This joint's value in radians or metres, given the position of every axis.
    pub fn value(&self, positions: &[f64]) -> f64 {
        self.drive.map_or(0.0, |drive| drive.gain * positions[drive.axis] + drive.offset)
    }

    fn parent_from_child(&self, positions: &[f64]) -> DAffine3 {
        let Some(drive) = self.drive else {
            return self.parent_from_rest;
        };
        let rest_from_child = match drive.motion {
            Motion::Turn => DAffine3::from_axis_angle(drive.direction, self.value(positions)),
            Motion::Slide => DAffine3::from_translation(drive.direction * self.value(positions)),
        };
        self.parent_from_rest * rest_from_child
    }
}

impl Machine {
    /// `world_from_link` for every link, given the position of every axis.
    pub fn link_poses(&self, world_from_root: DAffine3, positions: &[f64]) -> Vec<DAffine3> {
        let mut poses = Vec::with_capacity(self.links.len());
        poses.push(world_from_root);
        for joint in &self.joints {
            poses.push(poses[joint.parent] * joint.parent_from_child(positions));
        }
        poses
    }
}
