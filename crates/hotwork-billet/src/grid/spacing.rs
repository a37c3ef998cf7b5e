//! How wide the cells are along one axis.
//!
//! A quench is decided in the first millimetre, so cells are thin at a surface and grow inwards.
//! The thinnest also keeps the boiling curve single-valued across half a cell.

use hotwork_core::Mistake;

/// How finely a body is divided.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resolution {
    /// The size of every cell, or `None` for graded cells.
    pub cell_m: Option<f64>,
    /// Divides every width.
    pub refinement: f64,
    pub most_cells: usize,
}

/// The widths of the cells from a surface to the middle of an axis.
#[derive(Clone, Debug)]
pub(crate) enum Spacing {
    /// So many equal cells from one surface to the other. Nothing is allocated until it is checked.
    Even(f64),
    /// Relative widths, from the surface to the middle.
    Graded(Vec<f64>),
}

impl Resolution {
    /// The cells across `size_m`, in a body whose thinnest dimension is `thinnest_m`.
    pub fn across(&self, size_m: f64, thinnest_m: f64) -> Spacing {
        if let Some(cell_m) = self.cell_m {
            // 10 mm is 20 cells of 0.5 mm, even if rounding makes the quotient a little more.
            return Spacing::Even((size_m * self.refinement / cell_m - 1e-6).ceil().max(2.0));
        }
        // 0.3 mm in a 3 mm strip, 0.6 mm in a 25 mm bar, 1.2 mm in a 300 mm round.
        let skin_m = (0.6e-3 * (thinnest_m / 0.025).powf(0.28)).min(thinnest_m / 8.0);
        // Little heat flows along a long axis, except near its ends or a tank's surface, which may
        // be anywhere: so it grades more steeply, but to a smaller share of its length.
        let long = ((size_m / thinnest_m).ln() / 10_f64.ln()).clamp(0.0, 1.0);
        let first_m = skin_m * (1.0 + long);
        let growth = 1.18 + 0.42 * long;
        let thick = (thinnest_m / 0.1).min(1.0);
        let shares = (12.0 + 4.0 * thick).max(24.0 * long * (size_m / 0.2).clamp(0.5, 1.0));
        let widest_m = size_m / shares;

        let (mut widths, mut sum_m) = (Vec::new(), 0.0);
        let mut width_m = first_m / self.refinement;
        while sum_m + 0.5 * width_m < 0.5 * size_m || widths.is_empty() {
            widths.push(width_m);
            sum_m += width_m;
            width_m = (width_m * growth.powf(1.0 / self.refinement))
                .min(widest_m.max(first_m) / self.refinement);
        }
        Spacing::Graded(widths)
    }
}

impl Spacing {
    /// How many cells there are from one surface to the other.
    pub fn count(&self) -> f64 {
        match self {
            Self::Even(count) => *count,
            Self::Graded(widths) => 2.0 * widths.len() as f64,
        }
    }

    /// The edges of the cells between two surfaces.
    pub fn edges(&self, low: f64, high: f64) -> Vec<f64> {
        match self {
            Self::Even(count) => edges_of(&vec![1.0; *count as usize], low, high),
            Self::Graded(half) => {
                let widths: Vec<_> = half.iter().chain(half.iter().rev()).copied().collect();
                edges_of(&widths, low, high)
            }
        }
    }

    /// The edges of the cells from the middle, at 0, to a surface.
    pub fn edges_from_middle(&self, surface: f64) -> Vec<f64> {
        let widths = match self {
            Self::Even(count) => vec![1.0; (0.5 * count).ceil() as usize],
            Self::Graded(half) => half.iter().rev().copied().collect(),
        };
        edges_of(&widths, 0.0, surface)
    }
}

/// The edges of cells with these relative widths.
pub(crate) fn edges_of(widths: &[f64], low: f64, high: f64) -> Vec<f64> {
    let scale = (high - low) / widths.iter().sum::<f64>();
    let mut edges = vec![low];
    for (i, width) in widths.iter().enumerate() {
        edges.push(edges[i] + width * scale);
    }
    edges[widths.len()] = high;
    edges
}

/// Refuses a grid of too many cells.
pub(crate) fn check_cell_count(count: f64, resolution: Resolution) -> Result<(), Mistake> {
    let most = resolution.most_cells;
    let excess = count / most as f64;
    if excess <= 1.0 {
        return Ok(());
    }
    let mend = match resolution.cell_m {
        Some(cell_m) => format!(
            "use cells of about {:.2} mm or more, or give no cell size and let them be graded",
            1.1 * cell_m * 1e3 * excess.cbrt()
        ),
        None => "refine the cells less".to_owned(),
    };
    let message = format!("the billet would have {count:.0} cells, and the limit is {most}");
    Err(Mistake::new(message, mend))
}
