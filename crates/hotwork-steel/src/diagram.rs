//! The lines of a steel's transformation diagrams, after a soak at its usual hardening temperature.

use hotwork_core::Kelvin;

use crate::cooling::{self, USUAL_SOAK_S};
use crate::{Point, Product, Steel};

/// A product counts as started at this share, and as finished this far from the end.
const TRACE: f64 = 0.01;

/// Time constants of the cooling curves: from 0.1 s, eight to a decade, to a day and more.
const CURVES: std::ops::RangeInclusive<i32> = -8..=44;

/// Where a product starts or ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The product.
    pub product: Product,
    /// Seconds and temperature.
    pub points: Vec<(f64, Kelvin)>,
}

/// The continuous-cooling (CCT) diagram. Time counts from the fall through Ae3.
#[derive(Clone, Debug, PartialEq)]
pub struct ContinuousCooling {
    /// Where 1 % of each product has formed, for those that ever do.
    pub starts: Vec<Line>,
    /// The time constant of each exponential cooling that was tried, and what it left.
    pub outcomes: Vec<(f64, Point)>,
}

/// The isothermal (TTT) diagram.
#[derive(Clone, Debug, PartialEq)]
pub struct Isothermal {
    /// Where each product has gone 1 % of its way.
    pub starts: Vec<Line>,
    /// Where pearlite and bainite have gone 99 % of theirs.
    pub ends: Vec<Line>,
}

/// Cools the steel at many rates, and marks where each product starts.
pub fn continuous_cooling(steel: &Steel) -> ContinuousCooling {
    let soaked = cooling::soaked(steel, steel.grade().hardening, USUAL_SOAK_S);
    let shares = |point: &Point| {
        let phases = point.phases();
        [point.ferrite(), phases.ferrite_pearlite - point.ferrite(), phases.bainite]
    };
    let mut starts = Product::ALL.map(|product| Line { product, points: Vec::new() });
    let outcomes = CURVES.map(|curve| {
        let time_constant_s = 10_f64.powf(f64::from(curve) / 8.0);
        let mut last = (0.0, steel.ae3(), shares(&soaked));
        let end =
            cooling::cool(steel, soaked, steel.ae3(), time_constant_s, |seconds, at, point| {
                let now = shares(point);
                for (i, line) in starts.iter_mut().enumerate() {
                    if last.2[i] < TRACE && now[i] >= TRACE {
                        let way = (TRACE - last.2[i]) / (now[i] - last.2[i]);
                        let at = Kelvin(last.1.0 + way * (at.0 - last.1.0));
                        line.points.push((last.0 + way * (seconds - last.0), at));
                    }
                }
                last = (seconds, at, now);
            });
        (time_constant_s, end)
    });
    let outcomes = outcomes.collect();
    ContinuousCooling {
        starts: starts.into_iter().filter(|line| line.points.len() > 1).collect(),
        outcomes,
    }
}

/// Holds the steel at every other kelvin from Ms to Ae3.
pub fn isothermal(steel: &Steel) -> Isothermal {
    let lines = |products: &[Product], extent: f64| {
        let line = |&product: &Product| {
            let temperatures =
                (steel.ms().0 as i32..steel.ae3().0 as i32).step_by(2).map(|k| Kelvin(k.into()));
            let points = temperatures
                .filter_map(|at| Some((steel.isothermal_time_s(product, extent, at)?, at)));
            Line { product, points: points.collect() }
        };
        products.iter().map(line).filter(|line| line.points.len() > 1).collect()
    };
    Isothermal { starts: lines(&Product::ALL, TRACE), ends: lines(&Product::ALL[1..], 1.0 - TRACE) }
}
