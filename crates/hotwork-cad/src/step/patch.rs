//! A surface as one face sees it: its range, where it closes on itself, and its poles.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::sync::OnceLock;

use glam::{DAffine3, DVec2, DVec3, Vec2Swizzles};
use hotwork_mesh::{Bounds, segment_distance};

use super::curve::{Curve, wrapped};
use super::divide::{arc_steps, divide, evenly, within};
use super::surface::Surface;
use crate::Axis;

/// A side of the parameter range that is one point in space.
#[derive(Clone, Copy)]
pub(super) struct Pole {
    /// The parameter that is constant along it, and its value.
    pub axis: usize,
    pub value: f64,
    pub is_high: bool,
    pub point: DVec3,
}

pub(super) struct Patch {
    pub surface: Surface,
    /// For each parameter, rising values from one end of its range to the other.
    stations: [Vec<f64>; 2],
    pub periods: [Option<f64>; 2],
    pub poles: Vec<Pole>,
    /// Whether the two parameters have changed places, which turns the normal over.
    pub is_swapped: bool,
    /// The size of the face.
    pub size_m: f64,
    seeds: OnceLock<Vec<(DVec2, DVec3)>>,
}

fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let [low, high] =
        values.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)]);
    if low > high {
        [0.0, 1.0]
    } else {
        [low - 0.05 * (high - low) - 1e-6, high + 0.05 * (high - low) + 1e-6]
    }
}

/// The frame of a sphere whose poles are as far as may be from a face's edges.
fn clear_frame(frame: DAffine3, rim: &[DVec3]) -> DAffine3 {
    let rays: Vec<_> =
        rim.iter().map(|point| (point - frame.translation).normalize_or_zero()).collect();
    let spiral = (0..48).map(|at| {
        let (z, turn) = ((f64::from(at) + 0.5) / 48.0, f64::from(at) * PI * (3.0 - 5.0_f64.sqrt()));
        (DVec2::from_angle(turn) * (1.0 - z * z).sqrt()).extend(z)
    });
    let nearness = |axis: DVec3| rays.iter().map(|ray| ray.dot(axis).abs()).fold(0.0, f64::max);
    let axes = std::iter::once(frame.z_axis).chain(spiral).map(|axis| (nearness(axis), axis));
    let z = axes.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(frame.z_axis, |best| best.1);
    let x =
        frame.x_axis.reject_from_normalized(z).try_normalize().filter(|x| x.dot(z).abs() < 1e-9);
    let x = x.unwrap_or(z.any_orthonormal_vector());
    DAffine3::from_cols(x, z.cross(x), z, frame.translation)
}

/// The stretch of a revolved curve, between places where it meets the axis, that a face lies on.
fn profile(curve: &Curve, axis: Axis, rim: &[DVec3]) -> (Vec<f64>, Option<f64>) {
    let range = curve.range().unwrap_or_else(|| {
        // The curve's own meridian is unknown, so every point is tried at several turns.
        let turned = rim.iter().flat_map(|point| {
            (0..8).map(move |eighth| {
                let turn =
                    glam::DQuat::from_axis_angle(axis.direction, f64::from(eighth) * TAU / 8.0);
                curve.nearest(axis.origin + turn * (point - axis.origin))
            })
        });
        let [low, high] = extent(turned);
        [low - (high - low), high + (high - low)]
    });
    let meridian = |t: f64| axis.meridian(curve.at(t)[0]);
    let fine = evenly(range, 256);
    let widest = fine.iter().map(|&t| meridian(t).x).fold(0.0, f64::max);
    let mut cuts = Vec::new();
    let step = fine[1] - fine[0];
    for &t in &fine[usize::from(curve.period().is_none())..256] {
        let (mut low, mut high) = (t - step, t + step);
        if meridian(t).x <= meridian(low).x && meridian(t).x < meridian(high).x {
            for _ in 0..80 {
                let (a, b) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
                if meridian(a).x < meridian(b).x { high = b } else { low = a }
            }
            cuts.extend((meridian(low).x < 1e-6 * widest).then_some(low));
        }
    }
    match (cuts.first(), curve.period()) {
        (None, period) => return (curve.stations(range), period),
        (Some(first), Some(period)) => cuts.push(first + period),
        (Some(_), None) => cuts = [&[range[0]], &cuts[..], &[range[1]]].concat(),
    }
    let miss = |span: &[f64; 2]| -> f64 {
        let along: Vec<_> = evenly(*span, 64).iter().map(|&t| meridian(t).extend(0.0)).collect();
        let to_span = |point: DVec3| {
            let gaps = along.array_windows().map(|[a, b]| segment_distance(point, *a, *b));
            gaps.fold(f64::MAX, f64::min)
        };
        rim.iter().map(|point| to_span(axis.meridian(*point).extend(0.0))).sum()
    };
    let span = cuts.array_windows().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(&range);
    (within(&curve.stations(range), curve.period(), *span), None)
}

/// Settles which sheet of the surface a face with this rim is on, and gives its stations and periods.
fn settle(surface: &mut Surface, rim: &[DVec3]) -> ([Vec<f64>; 2], [Option<f64>; 2]) {
    let (round, turn) = (evenly([-PI, PI], 16), Some(TAU));
    let meridians = |frame: &DAffine3| {
        let axis = Axis { origin: frame.translation, direction: frame.z_axis };
        rim.iter().map(move |point| axis.meridian(*point))
    };
    match surface {
        Surface::Plane(_) => ([vec![0.0, 1.0], vec![0.0, 1.0]], [None; 2]),
        Surface::Cone(frame, radius, slope) => {
            if meridians(frame).map(|at| *radius + *slope * at.y).sum::<f64>() < 0.0 {
                (*radius, *slope) = (-*radius, -*slope);
            }
            let [low, high] = extent(meridians(frame).map(|at| at.y));
            let apex = -*radius / *slope;
            let range = match *slope {
                ..-1e-9 => vec![low.min(apex - 1e-9), apex],
                1e-9.. => vec![apex, high.max(apex + 1e-9)],
                _ => vec![low, high],
            };
            ([round, range], [turn, None])
        }
        Surface::Torus(frame, 0.0, _) => {
            *frame = clear_frame(*frame, rim);
            ([round, evenly([-FRAC_PI_2, FRAC_PI_2], 8)], [turn, None])
        }
        Surface::Torus(frame, major, minor) => {
            // A torus with no hole has an outer sheet, like an apple, and an inner, like a lemon.
            let miss = |major: f64| -> f64 {
                meridians(frame).map(|at| ((at - DVec2::X * major).length() - *minor).abs()).sum()
            };
            if miss(-*major) < miss(*major) {
                *major = -*major;
            }
            if major.abs() > *minor * (1.0 + 1e-6) {
                *major = major.abs();
                return ([round.clone(), round], [turn; 2]);
            }
            let pole = (-*major / *minor).clamp(-1.0, 1.0).acos();
            ([round, evenly([-pole, pole], 16)], [turn, None])
        }
        Surface::Extrusion(curve, direction) => {
            let range = curve.range().unwrap_or_else(|| {
                let [low, high] = extent(rim.iter().map(|point| curve.nearest(*point)));
                [low - 2.0 * (high - low), high + 2.0 * (high - low)]
            });
            let along = curve.stations(range);
            let [first, last] = extent(along.iter().map(|&t| curve.at(t)[0].dot(*direction)));
            let [low, high] = extent(rim.iter().map(|point| point.dot(*direction)));
            ([along, evenly([low - last, high - first], 4)], [curve.period(), None])
        }
        Surface::Revolution(curve, axis) => {
            let (along, period) = profile(curve, *axis, rim);
            ([round, along], [turn, period])
        }
        Surface::Spline(bases, _) => {
            let (ranges, stations) =
                (bases.each_ref().map(|it| it.range()), bases.each_ref().map(|it| it.stations()));
            let period = |axis: usize| {
                let (mut gap, mut girth) = (0.0_f64, 0.0_f64);
                for other in evenly(ranges[1 - axis], 6) {
                    let at = |t: f64| {
                        surface.at(if axis == 0 { [t, other] } else { [other, t] }.into())[0]
                    };
                    let [low, high] = ranges[axis];
                    gap = gap.max(at(low).distance(at(high)));
                    girth = girth.max(at(low).distance(at(low.midpoint(high))));
                }
                (gap < 2e-3 * girth && gap < 2e-5).then_some(ranges[axis][1] - ranges[axis][0])
            };
            (stations, [period(0), period(1)])
        }
        Surface::Offset(basis, _) => settle(basis, rim),
    }
}

impl Patch {
    pub fn new(mut surface: Surface, rim: &[DVec3]) -> Self {
        let (stations, periods) = settle(&mut surface, rim);
        let size_m =
            Bounds::around(rim.iter().copied()).map_or(0.0, |bounds| bounds.size().length());
        let (poles, seeds) = Default::default();
        let mut patch =
            Self { surface, stations, periods, poles, is_swapped: false, size_m, seeds };
        for (axis, is_high) in [(0, false), (0, true), (1, false), (1, true)] {
            let value = patch.range(axis)[usize::from(is_high)];
            let side = |value: f64| {
                let uvs = evenly(patch.range(1 - axis), 5)
                    .into_iter()
                    .map(|other| pair(axis, value, other));
                Bounds::around(uvs.map(|uv| patch.at(uv)[0]))
                    .map(|it| (it.size().length(), it.centre()))
            };
            let middle = patch.range(axis)[0].midpoint(patch.range(axis)[1]);
            if let (None, Some((length, point)), Some((widest, _))) =
                (periods[axis], side(value), side(middle))
                && length < (1e-4 * widest).min(2e-6)
            {
                patch.poles.push(Pole { axis, value, is_high, point });
            }
        }
        if periods[0].is_none() && periods[1].is_some() {
            patch.swap();
        }
        patch
    }

    pub fn swap(&mut self) {
        self.is_swapped ^= true;
        self.stations.swap(0, 1);
        self.periods.swap(0, 1);
        self.poles.iter_mut().for_each(|pole| pole.axis = 1 - pole.axis);
        self.seeds = OnceLock::new();
    }

    pub fn range(&self, axis: usize) -> [f64; 2] {
        let stations = &self.stations[axis];
        [stations[0], stations[stations.len() - 1]]
    }

    /// The point, and the tangents along each parameter.
    pub fn at(&self, mut uv: DVec2) -> [DVec3; 3] {
        for axis in (0..2).filter(|&axis| self.periods[axis].is_some()) {
            uv[axis] = wrapped(uv[axis], self.range(axis));
        }
        let [point, first, second] = self.surface.at(if self.is_swapped { uv.yx() } else { uv });
        if self.is_swapped { [point, second, first] } else { [point, first, second] }
    }

    /// The pole that a point of the rim is at, given how far away its neighbours are.
    pub fn pole_at(&self, point: DVec3, spacing_m: f64) -> Option<Pole> {
        let reach = (0.02 * spacing_m).clamp(1e-9, 5e-6);
        self.poles.iter().copied().find(|pole| pole.point.distance(point) <= reach)
    }

    /// Gauss-Newton steps towards a point, which give the parameters and the distance left.
    fn descend(&self, point: DVec3, mut uv: DVec2) -> (DVec2, f64) {
        let mut here = self.at(uv);
        let held = |mut uv: DVec2| {
            for axis in (0..2).filter(|&axis| self.periods[axis].is_none()) {
                uv[axis] = uv[axis].max(self.range(axis)[0]).min(self.range(axis)[1]);
            }
            uv
        };
        for _ in 0..40 {
            let [at, du, dv] = here;
            let (miss, uu, vv, uv_dot) = (point - at, du.dot(du), dv.dot(dv), du.dot(dv));
            let pull = DVec2::new(miss.dot(du), miss.dot(dv));
            let newton = DVec2::new(vv * pull.x - uv_dot * pull.y, uu * pull.y - uv_dot * pull.x)
                / (uu * vv - uv_dot * uv_dot);
            if (du * newton.x + dv * newton.y).length() < 1e-12 {
                break;
            }
            let alone = pull / DVec2::new(uu, vv);
            let steps = [
                newton,
                newton * 0.3,
                alone * DVec2::X,
                alone * DVec2::Y,
                newton * 0.05,
                newton * 0.005,
            ];
            let is_short = |step: &DVec2| {
                step.is_finite()
                    && (0..2).all(|axis| {
                        self.periods[axis].is_none_or(|period| step[axis].abs() < period / 4.0)
                    })
            };
            let mut tries = steps
                .into_iter()
                .filter(is_short)
                .map(|step| held(uv + step))
                .map(|uv| (uv, self.at(uv)));
            let is_better =
                |there: &(DVec2, [DVec3; 3])| there.1[0].distance(point) < miss.length() - 1e-13;
            let Some(better) = tries.find(is_better) else { break };
            (uv, here) = better;
        }
        (uv, here[0].distance(point))
    }

    /// The parameters nearest to a point, and how far away it is. `last` is its neighbour's answer.
    pub fn nearest(&self, point: DVec3, last: Option<(DVec2, f64)>) -> (DVec2, f64) {
        if let Some(uv) = self.surface.inverse(point) {
            let uv = if self.is_swapped { uv.yx() } else { uv };
            return (uv, self.at(uv)[0].distance(point));
        }
        let followed = last.map(|(uv, _)| self.descend(point, uv));
        let usual_m = last.map_or(0.0, |(_, gap_m)| 2.0 * gap_m).clamp(1e-6, 2e-5);
        if let Some(found) = followed.filter(|(_, gap_m)| *gap_m < usual_m) {
            return found;
        }
        let seeds = self.seeds.get_or_init(|| {
            let [us, vs] = [0, 1].map(|axis| {
                let stations = &self.stations[axis];
                let most = (6000 / self.stations[1 - axis].len().min(75)).max(80);
                let mut picked: Vec<f64> =
                    stations.iter().copied().step_by(stations.len().div_ceil(most)).collect();
                picked.extend(evenly(self.range(axis), 23));
                picked.sort_by(f64::total_cmp);
                picked.dedup();
                picked.array_windows().map(|[a, b]| a.midpoint(*b)).collect::<Vec<_>>()
            });
            let grid = us.iter().flat_map(|&u| vs.iter().map(move |&v| DVec2::new(u, v)));
            grid.map(|uv| (uv, self.at(uv)[0])).collect()
        });
        let mut near: Vec<_> =
            seeds.iter().map(|(uv, at)| (at.distance_squared(point), *uv)).collect();
        let count = near.len().min(32);
        near.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0));
        near[..count].sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best = followed.unwrap_or((near[0].1, f64::MAX));
        for &(_, seed) in &near[..count] {
            let found = self.descend(point, seed);
            if found.1 < 0.7 * best.1 {
                best = found;
            }
            if best.1 < 1e-6 {
                break;
            }
        }
        best
    }

    /// The values of each parameter at which to lay grid lines over a box of them.
    pub fn grid(&self, low: DVec2, high: DVec2, chord_m: f64) -> [Vec<f64>; 2] {
        let span = |axis: usize| [low[axis], high[axis]];
        let arc = |axis: usize, radius_m: f64, share: f64| {
            evenly(span(axis), arc_steps(radius_m, high[axis] - low[axis], share * chord_m))
        };
        match self.surface {
            Surface::Plane(_) => [span(0).to_vec(), span(1).to_vec()],
            Surface::Cone(_, radius, slope) => {
                [arc(0, radius + (slope * low.y).max(slope * high.y), 0.75), span(1).to_vec()]
            }
            Surface::Torus(_, major, minor) => {
                let round = usize::from(self.is_swapped);
                let girths =
                    evenly(span(1 - round), 8).into_iter().map(|v| major + minor * v.cos());
                let mut lines =
                    [arc(round, girths.fold(0.0, f64::max), 0.45), arc(1 - round, minor, 0.45)];
                lines.swap(0, round);
                lines
            }
            _ => [0, 1].map(|axis| {
                let others = evenly(span(1 - axis), 4);
                let curves = |t: f64| -> [DVec3; 5] {
                    std::array::from_fn(|at| self.at(pair(axis, t, others[at]))[0])
                };
                divide(
                    curves,
                    &within(&self.stations[axis], self.periods[axis], span(axis)),
                    0.55 * chord_m,
                )
            }),
        }
    }
}

/// The parameters with `value` along `axis`, and `other` along the other.
pub(super) fn pair(axis: usize, value: f64, other: f64) -> DVec2 {
    if axis == 0 { DVec2::new(value, other) } else { DVec2::new(other, value) }
}
