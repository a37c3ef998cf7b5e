//! How fast austenite turns to ferrite, pearlite and bainite.
//!
//! The form is that of Li, Niebuhr, Meekisho and Atteridge, Metall. Mater. Trans. B 29 (1998) 661.
//! At a constant temperature a product reaches the extent X after
//!
//! ```text
//! t = K S(X) / (2^(g G) (Ts - T)^n exp(-Q / R T)),   S(X) = ∫₀ˣ dx / (x^(0.4 (1-x)) (1-x)^(0.4 x))
//! ```
//!
//! Under a changing temperature each product sums its progress in S (Scheil's additivity), which
//! needs no starting fraction and is stable at any step.

use std::sync::LazyLock;

use crate::Composition;

/// What austenite can turn to by diffusion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// Forms from Ae3 down to Bs.
    Ferrite,
    /// Forms from Ae1 down to Bs.
    Pearlite,
    /// Forms from Bs down to Ms.
    Bainite,
}

impl Product {
    /// All three, in the order in which cooling meets them.
    pub const ALL: [Self; 3] = [Self::Ferrite, Self::Pearlite, Self::Bainite];

    /// Its name, with a capital.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ferrite => "Ferrite",
            Self::Pearlite => "Pearlite",
            Self::Bainite => "Bainite",
        }
    }
}

/// The mean error of an end-quench curve for a grade that was left out of the fit, to the nearest
/// half HRC.
pub const UNCERTAINTY_HRC: f64 = 4.5;

/// Q / R: 27,500 cal/mol over 1.987 cal/(mol K).
pub(crate) const ACTIVATION_K: f64 = 27_500.0 / 1.987;

/// The exponent g of each product.
pub(crate) const GRAIN_EXPONENT: [f64; 3] = [0.41, 0.32, 0.29];

/// The constants that are fitted to measurements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficients {
    /// For each [`Product`], the terms of ln K: a constant, then the factors of C, Mn, Si, Ni, Cr
    /// and Mo (of its root, for pearlite).
    pub ln_k: [[f64; 7]; 3],
    /// Added to Maynier's hardness of bainite: a constant, and a factor of carbon.
    pub bainite_hv: [f64; 2],
    /// Added to his hardness of ferrite with pearlite: a constant, and a factor of carbon for each
    /// decade of cooling faster than 1000 K/h, which makes the pearlite finer.
    pub pearlite_hv: [f64; 2],
}

impl Coefficients {
    /// As Li et al. and Maynier et al. published them.
    pub const PUBLISHED: Self = Self {
        ln_k: [
            [1.00, 6.31, 1.78, 0.31, 1.12, 2.70, 4.06],
            [-4.25, 4.12, 4.36, 0.44, 1.71, 3.33, 5.19],
            [-10.23, 10.18, 0.85, 0.0, 0.55, 0.90, 0.36],
        ],
        bainite_hv: [0.0; 2],
        pearlite_hv: [0.0; 2],
    };

    /// The set that hotwork uses, as the `calibrate` example prints it.
    pub const FITTED: Self = Self {
        ln_k: [
            [0.350, 2.356, 0.963, 0.475, 0.000, 3.254, 4.952],
            [-4.235, 5.105, 2.712, 1.476, 1.550, 3.520, 5.881],
            [-9.783, 5.430, 0.832, 0.515, 0.232, 0.833, 3.727],
        ],
        bainite_hv: [4.121, 3.822],
        pearlite_hv: [12.447, 74.408],
    };

    /// ln K of each product, less its carbon term.
    pub(crate) fn carbon_free_ln_k(&self, x: &Composition) -> [f64; 3] {
        Product::ALL.map(|product| {
            let mo = if product == Product::Pearlite { x.mo.sqrt() } else { x.mo };
            let amounts = [1.0, 0.0, x.mn, x.si, x.ni, x.cr, mo];
            (self.ln_k[product as usize].iter().zip(amounts)).map(|(a, b)| a * b).sum()
        })
    }
}

/// X at equal steps of S, from 0 to S(1).
struct Sigmoid {
    steps_per_unit: f64,
    extents: Vec<f64>,
}

static SIGMOID: LazyLock<Sigmoid> = LazyLock::new(|| {
    // x = sin²(πu/2) takes the singularities out of both ends of the integral.
    const SLICES: usize = 8192;
    const STEPS: usize = 1024;
    let x_at = |u: f64| (u / SLICES as f64 * std::f64::consts::FRAC_PI_2).sin().powi(2);
    let mut sums = vec![0.0];
    for slice in 0..SLICES {
        let u = slice as f64;
        let x = x_at(u + 0.5);
        let speed = x.powf(0.4 * (1.0 - x)) * (1.0 - x).powf(0.4 * x);
        sums.push(sums[slice] + (x_at(u + 1.0) - x_at(u)) / speed);
    }
    let steps_per_unit = STEPS as f64 / sums[SLICES];
    let extents = (0..=STEPS).map(|step| {
        let sum = step as f64 / steps_per_unit;
        let slice = sums.partition_point(|&s| s <= sum).clamp(1, SLICES) - 1;
        x_at(slice as f64 + (sum - sums[slice]) / (sums[slice + 1] - sums[slice]))
    });
    Sigmoid { steps_per_unit, extents: extents.collect() }
});

/// The extent X that a progress S has reached.
pub(crate) fn extent(progress: f64) -> f64 {
    let table = &*SIGMOID;
    let place = progress * table.steps_per_unit;
    let step = place as usize;
    match table.extents.get(step..step.saturating_add(2)) {
        Some(&[low, high]) => low + (high - low) * (place - step as f64),
        _ => 1.0,
    }
}

/// The progress S at which the extent is `wanted`.
pub(crate) fn progress_at(wanted: f64) -> f64 {
    let Sigmoid { steps_per_unit, extents } = &*SIGMOID;
    let step = extents.partition_point(|&x| x <= wanted).clamp(1, extents.len() - 1) - 1;
    (step as f64 + (wanted - extents[step]) / (extents[step + 1] - extents[step])) / steps_per_unit
}
