//! Fits the coefficients by Levenberg and Marquardt's method, inside bounds.
//!
//! Hardness and phases count together, because hardness alone lets bainite stand in for pearlite.
//! A prior holds each term near its published value, and no alloying element may speed a product up.

use hotwork_core::Kelvin;
use hotwork_steel::{Catalogue, Coefficients, Product, Steel};

use crate::data::Measurements;

const UNKNOWNS: usize = 25;
type Vector = [f64; UNKNOWNS];

/// A typical steel's C, Mn, Si, Ni, Cr and Mo. The constant of ln K is fitted as its value for this
/// steel, so that the prior on it does not fight those on the factors.
const TYPICAL: [f64; 6] = [0.4, 0.8, 0.25, 0.3, 0.6, 0.15];

/// How far the prior expects the constant and each factor to move.
const PRIOR: [f64; 7] = [3.0, 3.0, 1.0, 0.6, 0.4, 0.8, 2.0];

/// The same for the terms of hardness.
const PRIOR_HV: [f64; 4] = [50.0, 120.0, 40.0, 80.0];

/// No measurement here has more than 0.65 % C, and only one is of mild steel, so typical times hold
/// the extrapolation: grade, product, °C, and roughly when it starts, in seconds. They are our
/// choice, not measurements.
const ANCHORS: [(&str, Product, f64, f64); 5] = [
    ("1018", Product::Ferrite, 650.0, 0.15),
    ("1084", Product::Pearlite, 570.0, 0.6),
    ("1095", Product::Pearlite, 570.0, 0.15),
    ("1080", Product::Bainite, 400.0, 3.0),
    ("52100", Product::Bainite, 400.0, 20.0),
];

fn to_vector(c: Coefficients) -> Vector {
    std::array::from_fn(|i| match i {
        21 | 22 => c.bainite_hv[i - 21],
        23 | 24 => c.pearlite_hv[i - 23],
        _ if i % 7 == 0 => c.ln_k[i / 7][0] + typical_sum(&c.ln_k[i / 7][1..]),
        _ => c.ln_k[i / 7][i % 7],
    })
}

fn from_vector(x: &Vector) -> Coefficients {
    let row = |first: usize| {
        std::array::from_fn(|i| {
            x[first + i] - if i == 0 { typical_sum(&x[first + 1..first + 7]) } else { 0.0 }
        })
    };
    Coefficients {
        ln_k: [0, 7, 14].map(row),
        bainite_hv: [x[21], x[22]],
        pearlite_hv: [x[23], x[24]],
    }
}

fn typical_sum(factors: &[f64]) -> f64 {
    factors.iter().zip(TYPICAL).map(|(factor, amount)| factor * amount).sum()
}

fn prior(i: usize) -> f64 {
    if i < 21 { PRIOR[i % 7] } else { PRIOR_HV[i - 21] }
}

fn lower_bound(i: usize) -> f64 {
    if i < 21 && !i.is_multiple_of(7) { 0.0 } else { f64::NEG_INFINITY }
}

/// A residual whose square grows as the error's size, beyond `scale`: the scores are mean absolute
/// errors, and some readings are far off.
fn robust(error: f64, scale: f64) -> f64 {
    let x = error / scale;
    x / (0.5 + 0.5 * x.hypot(1.0)).sqrt()
}

fn residuals(data: &Measurements, x: &Vector) -> Vec<f64> {
    let coefficients = from_vector(x);
    let mut all = Vec::new();
    for curve in &data.curves {
        let weight = (8.0 / curve.readings.len() as f64).sqrt();
        for (reading, hrc) in curve.readings.iter().zip(curve.predict(coefficients)) {
            // Under 20 HRC the scale is only nominal, so such readings count for less.
            let trust = |measured: f64| if measured < 20.0 { 0.4 } else { 1.0 };
            all.extend(
                reading.hrc.map(|measured| weight * trust(measured) * robust(hrc - measured, 1.0)),
            );
            let [low, high] = reading.limits;
            let outside = low
                .map_or(0.0, |low| low + 1.0 - hrc)
                .max(high.map_or(0.0, |high| hrc + 1.0 - high));
            all.push(0.5 * weight * robust(outside.max(0.0), 1.0));
        }
    }
    for specimen in &data.specimens {
        let found = specimen.predict(coefficients);
        let terms = [(0.8, 0.05), (0.8, 0.05), (0.3, 3.0)].into_iter().enumerate();
        all.extend(
            terms.map(|(i, (weight, scale))| {
                weight * robust(found[i] - specimen.measured[i], scale)
            }),
        );
    }
    for (name, product, celsius, seconds) in ANCHORS {
        let steel = Steel::with_coefficients(
            Catalogue::built_in().find(name).expect("a grade"),
            coefficients,
        );
        let found_s = steel.isothermal_time_s(product, 0.01, Kelvin::from_celsius(celsius));
        all.push(3.0 * (found_s.expect("an anchor within its product's range") / seconds).ln());
    }
    let published = to_vector(Coefficients::PUBLISHED);
    all.extend((0..UNKNOWNS).map(|i| (x[i] - published[i]) / prior(i)));
    all
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The sum of squares that [`fit`] makes least.
pub fn cost(data: &Measurements, coefficients: Coefficients) -> f64 {
    let errors = residuals(data, &to_vector(coefficients));
    dot(&errors, &errors)
}

/// The coefficients that fit `data` best, sought from `start`.
pub fn fit(data: &Measurements, start: Coefficients) -> Coefficients {
    let mut x = to_vector(start);
    let mut errors = residuals(data, &x);
    let mut damping = 1.0;
    for _ in 0..40 {
        // Columns are scaled by the prior. One that presses against its bound is held there.
        let column = |i: usize| {
            const NUDGE: f64 = 0.01;
            let mut nudged = x;
            nudged[i] += NUDGE * prior(i);
            let slopes: Vec<f64> = residuals(data, &nudged)
                .iter()
                .zip(&errors)
                .map(|(a, b)| (a - b) / NUDGE)
                .collect();
            let held = x[i] <= lower_bound(i) && dot(&slopes, &errors) > 0.0;
            if held { vec![0.0; slopes.len()] } else { slopes }
        };
        let columns: Vec<_> = (0..UNKNOWNS).map(column).collect();
        let cost = dot(&errors, &errors);
        for _ in 0..8 {
            let matrix = std::array::from_fn(|i| {
                std::array::from_fn(|j| {
                    dot(&columns[i], &columns[j]) + if i == j { damping } else { 0.0 }
                })
            });
            let step = solve(matrix, std::array::from_fn(|i| -dot(&columns[i], &errors)));
            let tried: Vector =
                std::array::from_fn(|i| (x[i] + step[i] * prior(i)).max(lower_bound(i)));
            let tried_errors = residuals(data, &tried);
            if dot(&tried_errors, &tried_errors) < cost {
                (x, errors, damping) = (tried, tried_errors, damping / 4.0);
                break;
            }
            damping = 5.0 * damping + 0.1;
        }
        if dot(&errors, &errors) > cost * (1.0 - 5e-4) {
            break;
        }
    }
    from_vector(&x)
}

/// Gaussian elimination, which needs no pivoting for a positive definite matrix.
fn solve(mut matrix: [Vector; UNKNOWNS], mut right: Vector) -> Vector {
    for pivot in 0..UNKNOWNS {
        let pivot_row = matrix[pivot];
        for row in (0..UNKNOWNS).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            matrix[row].iter_mut().zip(pivot_row).for_each(|(x, p)| *x -= factor * p);
            right[row] -= factor * right[pivot];
        }
    }
    std::array::from_fn(|i| right[i] / matrix[i][i])
}
