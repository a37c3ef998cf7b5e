//! Any grid as fog.

use crate::value::Stored;
use crate::{AnyGrid, Filter, Grid, GridClass, Result, Transform};

/// The most voxels in the box that a frustum is resampled into.
const FRUSTUM_VOXELS: f64 = (1 << 27) as f64;

impl Grid<f32> {
    /// Takes the grid as a level set and gives the fog that fills it, as OpenVDB's `sdfToFogVolume` does.
    ///
    /// The density rises from 0 at the surface to 1 at the inner edge of the narrow band, whose width is the
    /// background. It is 1 and active further in, and 0 and inactive outside.
    #[must_use]
    pub fn level_set_to_fog(&self) -> Self {
        let band = self.background().abs();
        let mut fog = self.clone().with_class(GridClass::FogVolume);
        fog.update(|distance, active| {
            if distance < 0.0 && (active || !distance.same(self.background())) {
                ((-distance / band).min(1.0), true)
            } else {
                (0.0, false)
            }
        });
        fog.prune();
        fog
    }
}

impl AnyGrid {
    /// The grid as single-precision values under a linear transform, fit for drawing.
    ///
    /// Numbers and truth values are taken as they are, a vector by its length, and a level set
    /// [as the fog that fills it](Grid::level_set_to_fog). A frustum is resampled, as finely as its near face where
    /// that takes at most 2²⁷ voxels. Values that are not finite become 0, and inactive voxels get the background.
    /// Leaves that need no change keep their revisions. The result is not [saved as half](Grid::saved_as_half).
    pub fn to_fog(&self) -> Result<Grid<f32>> {
        let mut fog = self.to_grid::<f32>();
        if self.class() == GridClass::LevelSet && self.value_type().components() == 1 {
            fog = fog.level_set_to_fog();
        } else if self.class() != GridClass::Unknown {
            fog.set_class(GridClass::FogVolume);
        }
        if fog.saved_as_half() {
            fog.set_saved_as_half(false);
        }
        let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
        let background = finite(fog.background());
        fog.update(|value, active| (if active { finite(value) } else { background }, active));
        match self.transform().frustum() {
            Some(_) => fog.resample(&self.linear_transform()?, Filter::Linear),
            None => Ok(fog),
        }
    }

    /// The grid's own transform if it is linear. For a frustum, a linear one along its axes to resample it into.
    pub(crate) fn linear_transform(&self) -> Result<Transform> {
        let transform = self.transform();
        let Some((frustum, _)) = transform.frustum() else { return Ok(*transform) };
        let centre = [0, 1, 2].map(|i| 0.5 * (frustum.index_min[i] + frustum.index_max[i]));
        let (near, far) = (
            transform.voxel_size(),
            transform.voxel_size_at([centre[0], centre[1], frustum.index_max[2]]),
        );
        let size = [0, 1, 2].map(|i| near[i].min(far[i]));
        let finest = transform.with_voxel_size(size)?;
        let Some(bounds) = self.active_bbox() else { return Ok(finest) };
        let corners = bounds
            .corners(1.0)
            .map(|corner| finest.index_from_world(transform.world_from_index(corner)));
        let extent = |i: usize| {
            corners.iter().map(|c| c[i]).fold(f64::MIN, f64::max)
                - corners.iter().map(|c| c[i]).fold(f64::MAX, f64::min)
        };
        // Only the two axes across the view widen with depth, so only they are made coarser.
        let coarser = (extent(0) * extent(1) * extent(2) / FRUSTUM_VOXELS).sqrt().max(1.0);
        transform.with_voxel_size([size[0] * coarser, size[1] * coarser, size[2]])
    }
}
