//! What work starts from.

use glam::DVec3;
use hotwork_mesh::{Bounds, TriMesh};

use crate::ForgeError;
use crate::error::mm;

/// The range of any dimension of stock.
pub(crate) const SIZES_M: [f64; 2] = [2e-4, 20.0];

/// The shape that work starts from, centred on its origin.
#[derive(Clone, Debug)]
pub enum Stock {
    /// A box with these sides.
    Bar(DVec3),
    /// A cylinder, or a tube if it has a bore, with its axis along Z.
    Round {
        /// Across the outside.
        diameter_m: f64,
        /// Across the hole.
        bore_m: f64,
        /// Along Z.
        length_m: f64,
    },
    /// Whatever a closed mesh encloses, where the mesh has it.
    Mesh(TriMesh),
}

impl Stock {
    pub(crate) fn check(&self) -> Result<(), ForgeError> {
        let sizes_m = match *self {
            Self::Bar(size_m) => size_m,
            Self::Round { diameter_m, bore_m, length_m } => {
                ForgeError::unless_within("bore", bore_m, [0.0, diameter_m], mm)?;
                DVec3::new(diameter_m, 0.5 * (diameter_m - bore_m), length_m)
            }
            Self::Mesh(ref mesh) => {
                let sound = mesh.positions.iter().all(|p| p.is_finite()) && mesh.is_closed();
                mesh.bounds().filter(|_| sound).map(Bounds::size).ok_or_else(|| {
                    ForgeError::new("stock", "the stock's mesh is not closed", "fill its holes")
                })?
            }
        };
        let check = |size_m| ForgeError::unless_within("size of the stock", size_m, SIZES_M, mm);
        sizes_m.to_array().into_iter().try_for_each(check)
    }
}
