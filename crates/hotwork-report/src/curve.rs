//! A value against time, straight between its samples.

use std::ops::RangeInclusive;

use hotwork_record::Tick;

/// Seconds and values, in order of time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Curve(pub Vec<[f64; 2]>);

impl Curve {
    /// One curve for each of `count` columns. A missing or broken value is skipped.
    pub fn columns(samples: &[(Tick, Vec<f64>)], count: usize) -> Vec<Self> {
        let column = |i: usize| {
            let points =
                samples.iter().filter_map(|(tick, row)| Some([tick.seconds(), *row.get(i)?]));
            Self(points.filter(|point| point[1].is_finite()).collect())
        };
        (0..count).map(column).collect()
    }

    /// The value at a time, held beyond the ends.
    pub fn at(&self, seconds: f64) -> Option<f64> {
        let next = self.0.partition_point(|point| point[0] <= seconds);
        match (next.checked_sub(1).map(|i| self.0[i]), self.0.get(next)) {
            (Some([t0, y0]), Some([t1, y1])) => Some(y0 + (y1 - y0) * (seconds - t0) / (t1 - t0)),
            (before, after) => before.or(after.copied()).map(|point| point[1]),
        }
    }

    /// The points within a span of time, with one at each of its ends.
    pub fn within(&self, span: &RangeInclusive<f64>) -> impl Iterator<Item = [f64; 2]> + use<'_> {
        let (start, end) = (*span.start(), *span.end());
        let edge = |seconds: f64| self.at(seconds).map(|value| [seconds, value]);
        let inner = self.0.iter().copied().filter(move |point| start < point[0] && point[0] < end);
        edge(start).into_iter().chain(inner).chain(edge(end))
    }

    /// Each straight piece, as its two ends.
    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = [[f64; 2]; 2]> {
        self.0.windows(2).map(|pair| [pair[0], pair[1]]).filter(|[a, b]| b[0] > a[0])
    }

    /// Each time at which the value falls through `level`.
    pub fn falls_through(&self, level: f64) -> impl DoubleEndedIterator<Item = f64> {
        let crossing = self.pieces().filter(move |[a, b]| a[1] >= level && b[1] < level);
        crossing.map(move |[a, b]| a[0] + (b[0] - a[0]) * (a[1] - level) / (a[1] - b[1]))
    }

    /// The least and the most, if there is any value.
    pub fn range(&self) -> Option<[f64; 2]> {
        range(self.0.iter().map(|point| point[1]))
    }
}

/// The least and the most of the finite values, if there are any.
pub(crate) fn range(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}
