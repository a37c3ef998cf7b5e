//! Volumes on the GPU: sparse bricks in one filtered 3-D texture, under an index of majorants.

mod atlas;
mod bounds;
mod brick;
mod changes;
mod fire;
mod index;
pub(crate) mod live;
mod patch;
mod staging;
mod velocity;
mod warp;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use hotwork_gpu::{Commands, Gpu, GpuError, Kernel};
use hotwork_record::{Frame, Handle, VolumeInstance};
use hotwork_vdb::{Filter, Grid, Value};

use crate::RenderError;
use crate::shaders::binding;
use crate::target::Kept;
use atlas::Atlas;
pub(crate) use bounds::body_bounds;
use brick::{Density, Texels};
use index::{Cell, Index};
use live::LiveField;
pub use staging::level_and_extinction;
pub(crate) use staging::{Shape, StagedVolume};
use velocity::Velocities;
use warp::Swept;

/// A grid's own transform, which must be linear.
pub(crate) fn local_from_index<T: Value>(grid: &Grid<T>) -> DAffine3 {
    let at = |index: DVec3| DVec3::from(grid.transform().world_from_index(index.into()));
    let origin = at(DVec3::ZERO);
    let [x, y, z] = DVec3::AXES.map(|axis| at(axis) - origin);
    DAffine3::from_cols(x, y, z, origin)
}

/// In the order of a live volume's recipes.
fn scalar_grids(volume: &VolumeInstance) -> [Option<&Handle<Grid<f32>>>; 3] {
    [Some(&volume.grid), volume.fields.emission.as_ref(), volume.fields.temperature.as_ref()]
}

struct HeldGrid {
    /// It is coarser than the frame's if that did not fit.
    grid: Grid<f32>,
    density: Density,
    /// None if there is nothing to draw.
    index: Option<Index>,
    first_cell: u32,
    /// How many of the frame's voxels lie along one of its own.
    coarser: u32,
    /// Its index no longer lists its bricks, so it cannot be sent again.
    is_patched: bool,
}

impl HeldGrid {
    fn new(grid: Grid<f32>, coarser: u32) -> Self {
        let density = Density::of(&grid);
        let index = (density.peak > 0.0).then(|| Index::build(&grid, density.scale)).flatten();
        Self { grid, density, index, first_cell: 0, coarser, is_patched: false }
    }

    fn bricks(&self) -> usize {
        self.index.as_ref().map_or(0, |index| index.bricks.len())
    }

    /// With voxels twice as wide, each the mean of those that it replaces.
    fn halved(&self) -> hotwork_vdb::Result<Self> {
        let mut grid = Grid::new(0.0).with_transform(*self.grid.transform());
        grid.combine(&self.grid, hotwork_vdb::Combine::Max)?;
        let voxel = grid.transform().voxel_size().map(|size| 2.0 * size);
        let coarse = grid.resample(&grid.transform().with_voxel_size(voxel)?, Filter::Average)?;
        Ok(Self::new(coarse, 2 * self.coarser))
    }
}

/// The grids of the current frame, by their handles' revisions.
pub(crate) struct VolumeStore {
    gpu: Gpu,
    grids: BTreeMap<u64, HeldGrid>,
    /// What is drawn in place of some of those.
    live: BTreeMap<u64, LiveField>,
    live_kernel: Kernel,
    atlas: Atlas,
    most_bricks: usize,
    /// The cells of all the grids.
    grid_cells: Vec<Cell>,
    /// The bounds of warped volumes, whose cells follow those of the grids.
    swept: Kept<(u64, u32), Arc<Swept>>,
    swept_in_use: Vec<Arc<Swept>>,
    /// The buffer, and the bounds that are in it.
    cells: Option<(wgpu::Buffer, Vec<Arc<Swept>>)>,
    velocities: Velocities,
    fires: Kept<fire::Key, Option<Arc<fire::Fire>>>,
    noise: wgpu::TextureView,
}

impl VolumeStore {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            grids: BTreeMap::new(),
            live: BTreeMap::new(),
            live_kernel: Kernel::new(gpu, &live::SHADER),
            atlas: Atlas::new(gpu),
            most_bricks: Atlas::capacity(gpu),
            grid_cells: Vec::new(),
            swept: Kept::default(),
            swept_in_use: Vec::new(),
            cells: None,
            velocities: Velocities::new(gpu),
            fires: Kept::default(),
            noise: warp::noise_texture(gpu),
        }
    }

    /// Keeps the bricks within this much memory from now on.
    pub fn limit_bytes(&mut self, bytes: u64) {
        let bricks = bytes / size_of::<Texels>() as u64 * 4 / 5;
        self.most_bricks = Atlas::capacity(&self.gpu).min(bricks.try_into().unwrap_or(usize::MAX));
        self.grids.clear();
    }

    /// Makes a frame's grids those on the GPU. Only bricks that are not there yet are sent.
    pub fn hold(&mut self, frame: &Frame, warnings: &mut Vec<String>) -> Result<(), RenderError> {
        self.swept.sweep();
        self.fires.sweep();
        self.swept_in_use.clear();
        self.velocities.hold(&self.gpu, frame.volumes.iter().flat_map(|v| &v.fields.velocity));
        let handles = frame.volumes.iter().flat_map(scalar_grids);
        let wanted: BTreeMap<u64, &Handle<Grid<f32>>> =
            handles.flatten().map(|grid| (grid.revision(), grid)).collect();
        if wanted.keys().eq(self.grids.keys()) {
            return Ok(());
        }
        // If this fails, nothing is taken as held.
        let mut grids = std::mem::take(&mut self.grids);
        let is_live = !self.live.is_empty()
            || frame.volumes.iter().any(|volume| volume.fields.live.is_some());
        if (wanted.len(), grids.len(), is_live) == (1, 1, false)
            && let Some(((_, held), (revision, grid))) = grids.pop_first().zip(wanted.iter().next())
            && let Some(patched) = self.patch(held, grid)?
        {
            (self.grids, self.cells) = (BTreeMap::from([(*revision, patched)]), None);
            return Ok(());
        }
        grids.retain(|revision, held| wanted.contains_key(revision) && !held.is_patched);
        for (revision, grid) in wanted {
            grids.entry(revision).or_insert_with(|| HeldGrid::new(Grid::clone(grid), 1));
        }
        let live = frame.volumes.iter().flat_map(|volume| {
            scalar_grids(volume).into_iter().enumerate().filter_map(|(which, grid)| {
                Some((grid?.revision(), LiveField::new(volume.fields.live.as_ref()?, which)?))
            })
        });
        self.live = live.collect();
        self.send(&mut grids)?;
        if let Some(coarser) = grids.values().map(|held| held.coarser).max().filter(|by| *by > 1) {
            warnings.push(format!(
                "a volume does not fit in the graphics memory, so it is drawn with voxels {coarser} times as wide"
            ));
        }

        self.grid_cells.clear();
        for (_, held) in grids.iter_mut().filter(|(own, _)| !self.live.contains_key(own)) {
            held.first_cell = self.grid_cells.len() as u32;
            let cells =
                held.index.iter().flat_map(|index| index.cells(|brick| self.atlas.cell(brick)));
            self.grid_cells.extend(cells);
        }
        let mut slot = 0;
        for field in self.live.values_mut() {
            field.settle(slot, self.grid_cells.len() as u32);
            let bricks = field.bricks().element_product();
            self.grid_cells.extend(std::iter::repeat_n([0; 2], bricks as usize));
            slot += bricks;
        }
        (self.grids, self.cells) = (grids, None);
        Ok(())
    }

    /// Makes the largest grid coarser for as long as the bricks do not fit.
    fn send(&mut self, grids: &mut BTreeMap<u64, HeldGrid>) -> Result<(), RenderError> {
        /// A grid of so few bricks gains nothing from being coarser.
        const FEWEST_BRICKS: usize = 27;
        let live: u32 = self.live.values().map(|field| field.bricks().element_product()).sum();
        loop {
            // The grid of a live field is only for the CPU to meter.
            let drawn = grids.iter().filter(|(own, _)| !self.live.contains_key(own));
            let drawn = drawn.map(|(_, held)| held);
            let count = drawn.clone().map(HeldGrid::bricks).sum::<usize>() + live as usize;
            if count <= self.most_bricks {
                let bricks = drawn.flat_map(|held| {
                    let bricks = held.index.iter().flat_map(|index| &index.bricks);
                    bricks.map(|brick| (&held.grid, brick))
                });
                match self.atlas.hold(&self.gpu, &bricks.collect::<Vec<_>>(), live) {
                    Err(GpuError::TooLarge { .. }) => self.most_bricks = count / 2,
                    sent => return Ok(sent?),
                }
            }
            let unfit = |why: &dyn std::fmt::Display| {
                RenderError::Unfit(format!("the volumes do not fit in the graphics memory: {why}"))
            };
            let largest = grids.values_mut().max_by_key(|held| held.bricks());
            let largest = largest.filter(|held| held.bricks() > FEWEST_BRICKS);
            let largest = largest.ok_or_else(|| unfit(&"allow them more, or use fewer"))?;
            *largest = largest.halved().map_err(|error| unfit(&error))?;
        }
    }

    /// Binds the resources of `volume.wgsl`, once all the frame's volumes are staged.
    pub fn bind(&mut self, commands: &mut Commands) -> Result<(), GpuError> {
        let wanted = &self.swept_in_use;
        let current = self
            .cells
            .take()
            .filter(|(_, swept)| swept.iter().map(Arc::as_ptr).eq(wanted.iter().map(Arc::as_ptr)));
        let buffer = match current {
            Some((buffer, _)) => buffer,
            None => {
                let swept = wanted.iter().flat_map(|swept| &swept.cells);
                let cells: Vec<Cell> = self.grid_cells.iter().chain(swept).copied().collect();
                let buffer = self.gpu.storage("the volumes' index", &cells)?;
                live::fill(
                    commands,
                    &mut self.live_kernel,
                    self.live.values(),
                    &self.atlas,
                    &buffer,
                )?;
                buffer
            }
        };
        commands.bind(binding::CELLS, &buffer).bind(binding::BRICKS, &self.atlas.texture);
        commands
            .bind(binding::NOISE, &self.noise)
            .bind(binding::VELOCITIES, &self.velocities.texture);
        self.cells = Some((buffer, wanted.clone()));
        Ok(())
    }

    pub fn brick_counts(&self) -> (usize, usize) {
        (self.atlas.held(), self.atlas.sent)
    }

    /// Of the bricks and their index.
    pub fn bytes(&self) -> u64 {
        self.atlas.bytes() + size_of_val(&self.grid_cells[..]) as u64
    }
}
