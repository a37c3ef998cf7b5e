//! Curves, after ISO 10303-42.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3, DVec4};
use hotwork_mesh::segment_distance;

use super::divide::{arc_steps, divide, evenly, within};
use super::nurbs::Basis;

#[derive(Clone)]
pub(super) enum Curve {
    /// A point and a unit direction.
    Line(DVec3, DVec3),
    /// A frame and the two semi-axes.
    Ellipse(DAffine3, [f64; 2]),
    Hyperbola(DAffine3, [f64; 2]),
    /// A frame and the focal distance.
    Parabola(DAffine3, f64),
    Spline {
        basis: Basis,
        points: Vec<DVec4>,
        is_closed: bool,
    },
}

impl Curve {
    pub fn spline(basis: Basis, points: Vec<DVec4>) -> Self {
        let along: Vec<_> =
            evenly(basis.range(), 8).iter().map(|&t| basis.curve(&points, t)[0]).collect();
        let length: f64 = along.array_windows().map(|[a, b]| a.distance(*b)).sum();
        Self::Spline { basis, points, is_closed: along[0].distance(along[8]) < 1e-5 * length }
    }

    /// The point and the tangent.
    pub fn at(&self, t: f64) -> [DVec3; 2] {
        let place = |frame: &DAffine3, point: [f64; 2], slope: [f64; 2]| {
            let [point, slope] = [point, slope].map(|[x, y]| frame.x_axis * x + frame.y_axis * y);
            [frame.translation + point, slope]
        };
        match self {
            Self::Line(origin, direction) => [origin + direction * t, *direction],
            Self::Ellipse(frame, [a, b]) => {
                let (sin, cos) = t.sin_cos();
                place(frame, [a * cos, b * sin], [-a * sin, b * cos])
            }
            Self::Hyperbola(frame, [a, b]) => {
                place(frame, [a * t.cosh(), b * t.sinh()], [a * t.sinh(), b * t.cosh()])
            }
            Self::Parabola(frame, f) => {
                place(frame, [f * t * t, 2.0 * f * t], [2.0 * f * t, 2.0 * f])
            }
            Self::Spline { basis, points, is_closed } => {
                basis.curve(points, if *is_closed { wrapped(t, basis.range()) } else { t })
            }
        }
    }

    /// Its parameters, unless it is endless.
    pub fn range(&self) -> Option<[f64; 2]> {
        match self {
            Self::Ellipse(..) => Some([0.0, TAU]),
            Self::Spline { basis, .. } => Some(basis.range()),
            _ => None,
        }
    }

    pub fn period(&self) -> Option<f64> {
        let is_closed = matches!(self, Self::Ellipse(..) | Self::Spline { is_closed: true, .. });
        self.range().filter(|_| is_closed).map(|[low, high]| high - low)
    }

    pub fn stations(&self, range: [f64; 2]) -> Vec<f64> {
        if let Self::Spline { basis, .. } = self { basis.stations() } else { evenly(range, 16) }
    }

    /// The parameter of the point on it that is nearest to this one.
    pub fn nearest(&self, point: DVec3) -> f64 {
        let local = |frame: &DAffine3| frame.matrix3.transpose() * (point - frame.translation);
        match self {
            Self::Line(origin, direction) => (point - origin).dot(*direction),
            Self::Ellipse(frame, [a, b]) => (local(frame).y / b).atan2(local(frame).x / a),
            Self::Hyperbola(frame, [_, b]) => (local(frame).y / b).asinh(),
            Self::Parabola(frame, f) => local(frame).y / (2.0 * f),
            Self::Spline { basis, .. } => {
                let miss = |t: f64| self.at(t)[0].distance_squared(point);
                let mut seeds = basis.stations();
                seeds.extend(evenly(basis.range(), 24));
                let mut seeds: Vec<_> = seeds.into_iter().map(|t| (miss(t), t)).collect();
                seeds.sort_by(|a, b| a.0.total_cmp(&b.0));
                let [low, high] = basis.range();
                let polish = |&(mut best, mut t): &(f64, f64)| {
                    for _ in 0..40 {
                        let [here, slope] = self.at(t);
                        let step = (point - here).dot(slope) / slope.length_squared();
                        let tries = [1.0, 0.5, 0.1, 0.01].into_iter().map(|share| t + step * share);
                        let mut tries = tries.map(|t| t.max(low).min(high)).map(|t| (miss(t), t));
                        let Some(better) = tries.find(|(miss, _)| *miss < best) else { break };
                        (best, t) = better;
                    }
                    (best, t)
                };
                seeds
                    .iter()
                    .take(6)
                    .map(polish)
                    .min_by(|a, b| a.0.total_cmp(&b.0))
                    .map_or(low, |it| it.1)
            }
        }
    }

    /// The parameters at which an edge between these points starts and ends.
    pub fn span(&self, [start, end]: [DVec3; 2], is_forwards: bool) -> [f64; 2] {
        let [start, end] = if is_forwards { [start, end] } else { [end, start] };
        let [mut from, mut to] = [start, end].map(|point| self.nearest(point));
        match (self.period(), self.range()) {
            (Some(period), _) => {
                let turn = (to - from).rem_euclid(period);
                let is_whole = turn < 1e-8 * period || start.distance(end) < 1e-10;
                to = from + if is_whole { period } else { turn };
            }
            // A spline whose ends almost meet: each vertex may have found the wrong one.
            (None, Some([low, high])) if to <= from => {
                let (first, last) = (self.at(low)[0], self.at(high)[0]);
                if first.distance(last) < 0.01 * first.distance(self.at(low.midpoint(high))[0]) {
                    if high - from < 0.01 * (high - low) || from == to {
                        from = low;
                    }
                    if to - low < 0.01 * (high - low) || start == end {
                        to = high;
                    }
                }
            }
            _ => {}
        }
        if is_forwards { [from, to] } else { [to, from] }
    }

    /// The parameters of the chords along a span, in its order.
    pub fn cuts(&self, [from, to]: [f64; 2], chord_m: f64) -> Vec<f64> {
        match self {
            Self::Line(..) => vec![from, to],
            // With two chords or more, two arcs between the same vertices stay apart.
            Self::Ellipse(_, [a, b]) if a == b => {
                evenly([from, to], arc_steps(*a, to - from, chord_m).max(2))
            }
            _ => {
                let span = [from.min(to), from.max(to)];
                let stations = self.stations(self.range().unwrap_or(span));
                let mut cuts =
                    divide(|t| [self.at(t)[0]], &within(&stations, self.period(), span), chord_m);
                let [a, middle, b] = [from, from.midpoint(to), to].map(|t| self.at(t)[0]);
                let least = if a.distance(b) < a.distance(middle) { 4 } else { 2 };
                if cuts.len() <= least && segment_distance(middle, a, b) > 1e-3 * chord_m {
                    cuts = evenly(span, 2 * least - 2);
                }
                if from > to {
                    cuts.reverse();
                }
                cuts
            }
        }
    }
}

/// The same place on a closed curve, within its range.
pub(super) fn wrapped(t: f64, [low, high]: [f64; 2]) -> f64 {
    if (low..=high).contains(&t) { t } else { low + (t - low).rem_euclid(high - low) }
}
