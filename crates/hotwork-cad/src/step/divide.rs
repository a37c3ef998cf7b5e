//! Where to cut a curve so that its chords stay close to it.

use glam::DVec3;
use hotwork_mesh::segment_distance;

/// The most that one chord may turn through, so that small round things stay round.
const MOST_TURN_RAD: f64 = 22.5_f64.to_radians();
/// Most chords of one arc, and most points tried on one curve.
const MAX_STEPS: usize = 200_000;

/// How many equal chords an arc needs. A chord over the angle θ lies r θ²/8 inside it, at most.
pub(super) fn arc_steps(radius_m: f64, span_rad: f64, chord_m: f64) -> usize {
    let step = (8.0 * chord_m / radius_m.abs()).sqrt().min(MOST_TURN_RAD);
    ((span_rad.abs() / step - 1e-6).ceil() as usize).clamp(1, MAX_STEPS)
}

pub(super) fn evenly([from, to]: [f64; 2], steps: usize) -> Vec<f64> {
    (0..=steps).map(|step| from + (to - from) * step as f64 / steps as f64).collect()
}

/// How far a chord of this length may stray.
fn allowance(length_m: f64, chord_m: f64) -> f64 {
    (length_m * MOST_TURN_RAD / 8.0).clamp(chord_m / 16.0, chord_m)
}

/// Parameters, from the first station to the last, that suit all of `N` curves at once.
///
/// The curves are first sampled several times more finely than is needed. Then each chord in turn
/// is made as long as those samples allow.
pub(super) fn divide<const N: usize>(
    curves: impl Fn(f64) -> [DVec3; N],
    stations: &[f64],
    chord_m: f64,
) -> Vec<f64> {
    type Sample<const N: usize> = (f64, [DVec3; N]);
    let is_near = |from: &Sample<N>, to: &Sample<N>, between: &Sample<N>, share: f64| {
        (0..N).all(|at| {
            let (a, b) = (from.1[at], to.1[at]);
            segment_distance(between.1[at], a, b) <= share * allowance(a.distance(b), chord_m)
        })
    };
    let sample = |t: f64| (t, curves(t));
    let mut samples = vec![sample(stations[0])];
    let mut ahead: Vec<_> = stations[1..].iter().rev().map(|&t| (sample(t), 0)).collect();
    while let Some((to, depth)) = ahead.pop() {
        let from = samples[samples.len() - 1];
        let middle = sample(from.0.midpoint(to.0));
        if depth >= 14 || samples.len() > MAX_STEPS || is_near(&from, &to, &middle, 0.12) {
            samples.extend([middle, to]);
        } else {
            ahead.extend([(to, depth + 1), (middle, depth + 1)]);
        }
    }
    let (mut cuts, mut from, last) = (vec![samples[0].0], 0, samples.len() - 1);
    while from < last {
        let reaches = |to: usize| {
            to <= last
                && samples[from + 1..to]
                    .iter()
                    .all(|at| is_near(&samples[from], &samples[to], at, 0.97))
        };
        let mut stride = 1;
        while reaches(from + 2 * stride) {
            stride *= 2;
        }
        let mut to = from + stride;
        while stride > 1 {
            stride /= 2;
            to += if reaches(to + stride) { stride } else { 0 };
        }
        cuts.push(samples[to].0);
        from = to;
    }
    cuts
}

/// Those of a curve's stations that lie in a span, with its ends. They repeat if there is a period.
pub(super) fn within(stations: &[f64], period: Option<f64>, [from, to]: [f64; 2]) -> Vec<f64> {
    let mut inside = evenly([from, to], 3);
    let turn = |t: f64| period.map_or(0, |period| ((t - stations[0]) / period).floor() as i64);
    for turn in (turn(from)..=turn(to)).take(10_000) {
        let shifted = stations.iter().map(|station| station + turn as f64 * period.unwrap_or(0.0));
        inside.extend(shifted.filter(|&station| from < station && station < to));
    }
    inside.sort_by(f64::total_cmp);
    inside.dedup_by(|a, b| *a - *b < 1e-9 * (to - from));
    inside.resize(inside.len().max(2), to);
    inside
}
