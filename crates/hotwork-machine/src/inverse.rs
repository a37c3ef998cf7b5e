//! Inverse kinematics within the axes' limits.
//!
//! A pose is sought by damped least squares, with the damping that Sugihara takes from the error itself
//! (IEEE Trans. Robotics 27, 2011). A point is sought by FABRIK (Aristidou and Lasenby, Graphical
//! Models 73, 2011), whose ball joints are fitted to the machine's own after each round; where hinges
//! and limits stall it, least squares finish. If the search from the present position fails, it starts
//! again from seeded others, and keeps the answer that is nearest.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec3};

use crate::algebra::{Dice, dot, eigenvalues, gram, least_squares};
use crate::{CLOSED_M, Machine, Motion};

/// A goal is met within these.
const MET_M: f64 = 1e-6;
const MET_RAD: f64 = 1e-5;
const MAX_ROUNDS: usize = 120;
const MAX_STARTS: usize = 150;
const POLISHES: usize = 30;
/// After this many answers from other starts, the nearest is taken.
const ENOUGH_ANSWERS: usize = 6;

/// Where a point of a link should be, in the root's frame.
#[derive(Clone, Debug)]
pub struct Goal {
    /// The link.
    pub link: usize,
    /// The point, in the link's frame.
    pub tip_m: DVec3,
    /// Where it should be.
    pub position_m: DVec3,
    /// How the link should be turned, if that matters.
    pub rotation: Option<DQuat>,
    /// The axes that may move.
    pub axes: Vec<usize>,
}

/// The best that was found.
#[derive(Clone, Debug)]
pub struct Solution {
    /// Of every axis.
    pub positions: Vec<f64>,
    /// How far the point is from its goal.
    pub miss_m: f64,
    /// How far the link is turned from its goal.
    pub miss_rad: f64,
}

impl Solution {
    /// Whether the goal is met.
    pub fn is_met(&self) -> bool {
        self.miss_m < MET_M && self.miss_rad < MET_RAD
    }
}

/// One round of FABRIK on a chain of ball joints whose first point stays.
fn fabrik(points_m: &mut [DVec3], target_m: DVec3) {
    let (lengths_m, base_m): (Vec<f64>, _) =
        (points_m.windows(2).map(|ends| ends[0].distance(ends[1])).collect(), points_m[0]);
    let drag = |held: DVec3, free: DVec3, length_m: f64| {
        held + (free - held).normalize_or_zero() * length_m
    };
    points_m[lengths_m.len()] = target_m;
    for (i, &length_m) in lengths_m.iter().enumerate().rev() {
        points_m[i] = drag(points_m[i + 1], points_m[i], length_m);
    }
    points_m[0] = base_m;
    for (i, &length_m) in lengths_m.iter().enumerate() {
        points_m[i + 1] = drag(points_m[i], points_m[i + 1], length_m);
    }
}

impl Machine {
    /// The axes that can be commanded and that move a link.
    pub fn axes_of(&self, link: usize) -> Vec<usize> {
        let drives = self.chain(link).filter_map(|joint| self.joints[joint].drive);
        let mut axes: Vec<usize> =
            drives.flat_map(|drive| drive.axes()).map(|(axis, _)| axis).collect();
        if axes.iter().any(|&axis| self.axes[axis].is_loose) {
            let ends =
                self.loops.iter().flat_map(|own| own.ends).flat_map(|(end, _)| self.chain(end));
            axes.extend(ends.filter_map(|joint| Some(self.joints[joint].drive?.axis)));
        }
        axes.retain(|&axis| !self.axes[axis].passive);
        axes.sort_unstable();
        axes.dedup();
        axes
    }

    /// The goal that a point of a link meets at these positions.
    pub fn goal_at(&self, link: usize, tip_m: DVec3, positions: &[f64]) -> Goal {
        let pose = self.link_pose(link, positions);
        let rotation = Some(DQuat::from_mat3(&pose.matrix3));
        Goal {
            link,
            tip_m,
            position_m: pose.transform_point3(tip_m),
            rotation,
            axes: self.axes_of(link),
        }
    }

    /// Positions that meet a goal, near `start`; or else those that come nearest.
    pub fn solve(&self, goal: &Goal, start: &[f64]) -> Solution {
        let search = Search::new(self, goal);
        let mut best = search.descend(search.guess(start.to_vec()), start);
        let (mut dice, mut answers) = (Dice(0), 0);
        let way = |found: &Solution| -> f64 {
            found.positions.iter().zip(start).map(|(to, from)| (to - from).powi(2)).sum()
        };
        for _ in 0..if best.is_met() { 0 } else { MAX_STARTS } {
            let mut from = self.scattered(&goal.axes, start, &mut dice);
            self.lead_loops(start, &mut from);
            let found = search.descend(from, start);
            let is_better = match (found.is_met(), best.is_met()) {
                (true, true) => way(&found) < way(&best),
                (false, false) => search.miss_m(&found) < 0.999 * search.miss_m(&best),
                (is_met, _) => is_met,
            };
            answers += usize::from(found.is_met());
            if is_better {
                best = found;
            }
            if answers == ENOUGH_ANSWERS {
                break;
            }
        }
        // Far from its goal the damping is heavy, and the last of the way is slow.
        for _ in 0..if best.is_met() { 0 } else { POLISHES } {
            best = search.descend(best.positions, start);
        }
        best
    }

    /// As [`Self::solve`], with no other start, so that the arm does not flip on a path.
    pub fn track(&self, goal: &Goal, start: &[f64]) -> Solution {
        Search::new(self, goal).descend(start.to_vec(), start)
    }

    /// Some axes anywhere in their ranges. One with no limit stays within half a turn, or a metre.
    pub fn scattered(&self, axes: &[usize], around: &[f64], dice: &mut Dice) -> Vec<f64> {
        let mut positions = around.to_vec();
        for &axis in axes {
            let (own, at) = (&self.axes[axis], around[axis]);
            let reach = if own.motion == Motion::Turn { PI } else { 1.0 };
            let end = |limit: f64, or: f64| if (limit - at).abs() < 1e3 { limit } else { or };
            positions[axis] =
                dice.between(end(own.limits.lower, at - reach), end(own.limits.upper, at + reach));
        }
        self.clamp(&mut positions);
        positions
    }

    /// How freely the goal's link can move in its worst direction, over how freely in its best. It is 0
    /// at a singularity. Directions in which it can never move do not count.
    pub fn dexterity(&self, goal: &Goal, path: &[Vec<f64>]) -> Vec<f64> {
        let (search, mut dice) = (Search::new(self, goal), Dice(1));
        let gains = |positions: &[f64]| {
            let poses = self.link_poses(DAffine3::IDENTITY, positions);
            eigenvalues(gram(&search.columns(&poses)))
        };
        let rank = |_| {
            let gains = gains(&self.scattered(&goal.axes, &path[0], &mut dice));
            gains.iter().filter(|&&gain| gain > 1e-9 * gains[0]).count()
        };
        let Some(worst) = (0..4).map(rank).max().and_then(|rank| rank.checked_sub(1)) else {
            return vec![1.0; path.len()];
        };
        let ratio = |gains: Vec<f64>| (gains[worst] / gains[0]).max(0.0).sqrt();
        path.iter().map(|positions| ratio(gains(positions))).collect()
    }
}

struct Search<'a> {
    machine: &'a Machine,
    goal: &'a Goal,
    /// A radian counts as this length, which is a share of the machine's reach.
    lever_m: f64,
    /// What a step of 1 is for each of the goal's axes, so that slides and turns weigh alike.
    units: Vec<f64>,
    /// Whether a whole turn of each brings the machine back to where it was.
    wraps: Vec<bool>,
}

impl<'a> Search<'a> {
    fn new(machine: &'a Machine, goal: &'a Goal) -> Self {
        let offsets_m = machine
            .chain(goal.link)
            .map(|joint| machine.joints[joint].parent_from_rest.translation);
        let lever_m =
            (0.25 * offsets_m.chain([goal.tip_m]).map(DVec3::length).sum::<f64>()).max(0.02);
        let turns = |axis: usize| machine.axes[axis].motion == Motion::Turn;
        let wraps = |axis: usize| {
            let mut drives = machine.joints.iter().filter_map(|joint| joint.drive);
            let repeats = |drive: crate::Drive| {
                drive.axes().all(|(own, gain)| {
                    own != axis || drive.motion == Motion::Turn && gain.fract() == 0.0
                })
            };
            machine.loops.is_empty() && drives.all(repeats)
        };
        let units = goal.axes.iter().map(|&axis| if turns(axis) { 1.0 } else { lever_m }).collect();
        Self {
            machine,
            goal,
            lever_m,
            units,
            wraps: goal.axes.iter().map(|&axis| wraps(axis)).collect(),
        }
    }

    fn miss_m(&self, found: &Solution) -> f64 {
        found.miss_m.hypot(self.lever_m * found.miss_rad)
    }

    fn scaled(&self, [way_m, turn_rad]: [DVec3; 2]) -> [f64; 6] {
        let (way, turn) =
            (way_m / self.lever_m, self.goal.rotation.map_or(DVec3::ZERO, |_| turn_rad));
        [way.x, way.y, way.z, turn.x, turn.y, turn.z]
    }

    fn error(&self, pose: &DAffine3) -> [DVec3; 2] {
        let turn = self
            .goal
            .rotation
            .map_or(DVec3::ZERO, |wanted| turn_between(DQuat::from_mat3(&pose.matrix3), wanted));
        [self.goal.position_m - pose.transform_point3(self.goal.tip_m), turn]
    }

    fn columns(&self, poses: &[DAffine3]) -> Vec<[f64; 6]> {
        let Goal { link, tip_m, ref axes, .. } = *self.goal;
        let all = self.machine.jacobian(poses, link, poses[link].transform_point3(tip_m));
        let loose = self.machine.loose_rates(poses);
        let column = |(&axis, &unit): (&usize, &f64)| {
            let led = |part: usize| {
                loose.iter().map(|(own, rates)| all[*own][part] * rates[axis]).sum::<DVec3>()
            };
            self.scaled([0, 1].map(|part| (all[axis][part] + led(part)) * unit))
        };
        axes.iter().zip(&self.units).map(column).collect()
    }

    /// Damped least squares from `positions`. Axes end as near to `home` as whole turns allow.
    fn descend(&self, mut positions: Vec<f64>, home: &[f64]) -> Solution {
        let (machine, goal) = (self.machine, self.goal);
        let (mut poses, mut best, mut idle) = (Vec::new(), (f64::INFINITY, positions.clone()), 0);
        let mut caution = 0.25;
        for _ in 0..MAX_ROUNDS {
            machine.place_links(DAffine3::IDENTITY, &positions, &mut poses);
            let error = self.scaled(self.error(&poses[goal.link]));
            let size = dot(&error, &error);
            idle = if size < 0.995 * best.0 { 0 } else { idle + 1 };
            if size < best.0 {
                best = (size, positions.clone());
            } else {
                caution *= 4.0;
            }
            if size < 1e-22 || idle > 12 {
                break;
            }
            let (mut columns, damping) = (self.columns(&poses), caution * size + 1e-13);
            let mut steps = least_squares(&columns, &error, damping);
            // An axis that leans on its limit drops out, so that the others make up for it.
            let mut is_held = false;
            for (place, &axis) in goal.axes.iter().enumerate() {
                let [lower, upper] = machine.range(axis, &positions);
                let leans = if steps[place] > 0.0 {
                    positions[axis] >= upper
                } else {
                    positions[axis] <= lower
                };
                if leans && !(self.wraps[place] && upper - lower >= TAU) {
                    (columns[place], is_held) = ([0.0; 6], true);
                }
            }
            if is_held {
                steps = least_squares(&columns, &error, damping);
            }
            let before = positions.clone();
            for ((&axis, unit), step) in goal.axes.iter().zip(&self.units).zip(steps) {
                positions[axis] += unit * step;
            }
            self.unwind(&mut positions, home);
            if machine.lead_loops(&before, &mut positions) > CLOSED_M {
                (positions, caution) = (before, 4.0 * caution);
            }
        }
        let [way_m, turn_rad] = self.error(&machine.link_pose(goal.link, &best.1));
        Solution { positions: best.1, miss_m: way_m.length(), miss_rad: turn_rad.length() }
    }

    fn unwind(&self, positions: &mut [f64], home: &[f64]) {
        for (&axis, _) in self.goal.axes.iter().zip(&self.wraps).filter(|(_, wraps)| **wraps) {
            let [lower, upper] = self.machine.range(axis, positions);
            let nearest = positions[axis] - TAU * ((positions[axis] - home[axis]) / TAU).round();
            let turns = [nearest, nearest - TAU, nearest + TAU].into_iter();
            let admitted = turns.filter(|at| (lower..=upper).contains(at));
            let nearer =
                |a: &f64, b: &f64| (a - home[axis]).abs().total_cmp(&(b - home[axis]).abs());
            positions[axis] = admitted.min_by(nearer).unwrap_or(positions[axis]);
        }
        let before = positions.to_vec();
        self.machine.clamp(positions);
        // An axis that is not the goal's stays put, even outside its range.
        for axis in (0..before.len()).filter(|axis| !self.goal.axes.contains(axis)) {
            positions[axis] = before[axis];
        }
    }

    /// For a point: rounds of FABRIK, for as long as they bring it nearer.
    fn guess(&self, mut positions: Vec<f64>) -> Vec<f64> {
        let (machine, goal) = (self.machine, self.goal);
        let is_own = |&joint: &usize| {
            machine.joints[joint].drive.is_some_and(|drive| goal.axes.contains(&drive.axis))
        };
        let mut joints: Vec<usize> = machine.chain(goal.link).filter(is_own).collect();
        joints.reverse();
        let points_at = |poses: &[DAffine3]| -> Vec<DVec3> {
            let origins = joints.iter().map(|joint| poses[joint + 1].translation);
            origins.chain([poses[goal.link].transform_point3(goal.tip_m)]).collect()
        };
        let miss_m =
            |positions: &[f64]| self.error(&machine.link_pose(goal.link, positions))[0].length();
        while goal.rotation.is_none() && machine.loops.is_empty() && miss_m(&positions) > MET_M {
            let mut fitted = positions.clone();
            let mut wanted = points_at(&machine.link_poses(DAffine3::IDENTITY, &fitted));
            fabrik(&mut wanted, goal.position_m);
            wanted[joints.len()] = goal.position_m;
            for (place, &joint) in joints.iter().enumerate() {
                let Some(drive) = machine.joints[joint].drive else { continue };
                let poses = machine.link_poses(DAffine3::IDENTITY, &fitted);
                let (points, along) =
                    (points_at(&poses), poses[joint + 1].matrix3 * drive.direction);
                let step = match drive.motion {
                    Motion::Slide => (goal.position_m - points[joints.len()]).dot(along),
                    Motion::Turn => {
                        let arm = |at: &DVec3| (at - points[place]).reject_from_normalized(along);
                        let arms = points
                            .iter()
                            .zip(&wanted)
                            .skip(place + 1)
                            .map(|(is, to)| (arm(is), arm(to)));
                        let (sin, cos) = arms.fold((0.0, 1e-18), |(sin, cos), (is, to)| {
                            (sin + is.cross(to).dot(along), cos + is.dot(to))
                        });
                        f64::atan2(sin, cos)
                    }
                };
                let [lower, upper] = machine.range(drive.axis, &fitted);
                fitted[drive.axis] = (fitted[drive.axis] + step / drive.gain).clamp(lower, upper);
            }
            let (now_m, before_m) = (miss_m(&fitted), miss_m(&positions));
            if now_m.is_nan() || now_m > 0.95 * before_m {
                break;
            }
            positions = fitted;
        }
        positions
    }
}

/// The shortest turn from one rotation to another, as its axis times its angle.
pub fn turn_between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.inverse();
    let (axis, sine) = turn.xyz().normalize_and_length();
    axis * (2.0 * sine.atan2(turn.w.abs())).copysign(turn.w)
}
