//! The range and the ticks of one axis.

use crate::words::{figures, number};

/// Seconds that read well as the step of a time axis.
const TIME_STEPS_S: [f64; 16] = [
    15.0, 20.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1200.0, 1800.0, 3600.0, 7200.0, 14_400.0,
    21_600.0, 43_200.0, 86_400.0,
];

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub title: String,
    pub range: [f64; 2],
    pub logarithmic: bool,
    pub ticks: Vec<(f64, String)>,
}

/// The smallest of 1, 2 and 5 times a power of ten that divides `span` into at most `most` steps.
fn round_step(span: f64, most: f64) -> f64 {
    let power = 10_f64.powf((span / most).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|step| span / step <= most)
        .unwrap_or(10.0 * power)
}

fn multiples([low, high]: [f64; 2], step: f64) -> impl Iterator<Item = f64> {
    let first = (low / step - 1e-9).ceil();
    (0..20)
        .map(move |i| (first + f64::from(i)) * step)
        .take_while(move |&at| at <= high + 1e-9 * step)
}

impl Axis {
    /// An axis over exactly this range, with round ticks inside it.
    pub fn over(title: impl Into<String>, [low, high]: [f64; 2]) -> Self {
        let range = [low, if high > low { high } else { low + 1.0 }];
        let ticks = multiples(range, round_step(range[1] - low, 7.0)).map(|at| (at, number(at, 6)));
        Self { title: title.into(), range, logarithmic: false, ticks: ticks.collect() }
    }

    /// An axis that holds this range, is at least `least_span` long, and ends on round values.
    pub fn around(title: impl Into<String>, [low, high]: [f64; 2], least_span: f64) -> Self {
        let pad = 0.5 * (least_span - (high - low)).max(0.0);
        let step = round_step(high - low + 2.0 * pad, 6.0);
        let range = [
            ((low - pad) / step + 1e-9).floor() * step,
            ((high + pad) / step - 1e-9).ceil() * step,
        ];
        let ticks = multiples(range, step).map(|at| (at, number(at, 6)));
        Self { title: title.into(), range, logarithmic: false, ticks: ticks.collect() }
    }

    /// An axis of seconds, labelled in the unit that suits it.
    pub fn time(title: &str, range_s: [f64; 2]) -> Self {
        let span_s = range_s[1] - range_s[0];
        let (unit, unit_s) = match span_s {
            ..=200.0 => ("s", 1.0),
            ..=14_400.0 => ("min", 60.0),
            _ => ("h", 3600.0),
        };
        let mut axis = Self::over(format!("{title}, {unit}"), range_s);
        if span_s > 200.0 {
            let listed =
                TIME_STEPS_S.into_iter().find(|step| span_s / step <= 7.0 && *step >= unit_s);
            let step_s = listed.unwrap_or_else(|| 3600.0 * round_step(span_s / 3600.0, 7.0));
            axis.ticks =
                multiples(range_s, step_s).map(|at| (at, number(at / unit_s, 2))).collect();
        }
        axis
    }

    /// A logarithmic axis of seconds between two powers of ten.
    pub fn decades(title: &str, [first, last]: [i32; 2]) -> Self {
        let label = |power: i32| match power {
            ..=3 => figures(10_f64.powi(power), 1),
            _ => format!("10{}", ['⁴', '⁵', '⁶', '⁷', '⁸', '⁹'][(power as usize - 4).min(5)]),
        };
        Self {
            title: format!("{title}, s"),
            range: [first, last].map(|power| 10_f64.powi(power)),
            logarithmic: true,
            ticks: (first..=last).map(|power| (10_f64.powi(power), label(power))).collect(),
        }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let scale = |x: f64| if self.logarithmic { x.max(1e-12).ln() } else { x };
        (scale(value) - scale(self.range[0])) / (scale(self.range[1]) - scale(self.range[0]))
    }
}
