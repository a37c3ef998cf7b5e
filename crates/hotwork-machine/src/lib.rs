//! Internal to hotwork, with no stable API: links, joints, paths, drives and calibration.

mod algebra;
mod assemble;
pub mod calibrate;
pub mod drive;
mod dynamics;
mod figure;
mod inverse;
mod kinematics;
mod loops;
mod machine;
mod passing;
mod path;
mod planner;
mod profile;
mod round;
mod urdf;
mod xacro;

pub use algebra::Dice;
pub use assemble::DhRow;
pub use dynamics::{Inertia, Moving, Reaction};
pub use figure::Figure;
pub use inverse::{Goal, Solution, turn_between};
pub use kinematics::{LIMIT_SLACK, between};
pub use loops::{CLOSED_M, Loop};
pub use machine::{Axis, Coupling, Drive, Joint, Limits, Link, Machine, Motion, Play};
pub use passing::{Judgement, Passing, Rule};
pub use path::{Course, Pace, Stop, Stretch};
pub use planner::{MAX_TRIES, Planner};
pub use profile::{PEAK_OVER_MEAN_SPEED, Profile};
pub use round::{Outline, Round};
pub use urdf::{is_urdf_path, load_urdf};
