//! Volumes on the GPU: sparse bricks in one filtered 3-D texture, under an index of majorants.

mod atlas;
mod bounds;
mod brick;
mod index;

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec3};
use hotwork_gpu::{Bindings, Gpu, GpuError};
use hotwork_record::VolumeInstance;
use hotwork_vdb::Grid;

use crate::shaders::{BRICKS_BINDING, CELLS_BINDING, TRILINEAR_BINDING, Volume};
use crate::stage::{StagedVolume, to_shader};
use atlas::Atlas;
pub(crate) use bounds::body_bounds;
use brick::Density;
use index::Index;

/// The optical depth across the body of a volume that is given no extinction. It shows both the
/// wisps and the shading of a solid shape.
const DEFAULT_OPTICAL_DEPTH: f64 = 6.0;

pub(crate) fn world_from_index(instance: &VolumeInstance) -> DAffine3 {
    let at = |index: DVec3| DVec3::from(instance.grid.transform().world_from_index(index.into()));
    let origin = at(DVec3::ZERO);
    let [x, y, z] = DVec3::AXES.map(|axis| at(axis) - origin);
    instance.world_from_local * DAffine3::from_cols(x, y, z, origin)
}

struct HeldGrid {
    grid: Grid<f32>,
    density: Density,
    /// None if there is nothing to draw.
    index: Option<Index>,
    first_cell: u32,
}

/// The grids of the current frame, by their handles' revisions.
pub(crate) struct VolumeStore {
    gpu: Gpu,
    grids: BTreeMap<u64, HeldGrid>,
    atlas: Atlas,
    cells: wgpu::Buffer,
    trilinear: wgpu::Sampler,
}

impl VolumeStore {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            grids: BTreeMap::new(),
            atlas: Atlas::new(gpu),
            cells: gpu
                .storage::<index::Cell>("the volumes' index", &[])
                .expect("one cell fits any adapter"),
            trilinear: gpu.linear_sampler(None),
        }
    }

    /// Makes these the volumes on the GPU. Only bricks that are not there yet are sent.
    pub fn hold(&mut self, volumes: &[VolumeInstance]) -> Result<(), GpuError> {
        let wanted: BTreeMap<_, _> =
            volumes.iter().map(|volume| (volume.grid.revision(), &*volume.grid)).collect();
        if wanted.keys().eq(self.grids.keys()) {
            return Ok(());
        }
        // If this fails, nothing is taken as held.
        let mut grids = std::mem::take(&mut self.grids);
        grids.retain(|revision, _| wanted.contains_key(revision));
        for (revision, grid) in wanted {
            grids.entry(revision).or_insert_with(|| {
                let density = Density::of(grid);
                let index =
                    (density.peak > 0.0).then(|| Index::build(grid, density.scale)).flatten();
                HeldGrid { grid: grid.clone(), density, index, first_cell: 0 }
            });
        }

        let bricks = grids.values().flat_map(|held| {
            held.index.iter().flat_map(|index| &index.bricks).map(|brick| (&held.grid, brick))
        });
        self.atlas.hold(&self.gpu, &bricks.collect::<Vec<_>>())?;
        let mut cells = Vec::new();
        for held in grids.values_mut() {
            held.first_cell = cells.len() as u32;
            cells.extend(
                held.index.iter().flat_map(|index| index.cells(|brick| self.atlas.cell(brick))),
            );
        }
        self.cells = self.gpu.storage("the volumes' index", &cells)?;
        self.grids = grids;
        Ok(())
    }

    /// A held volume as the shaders see it from `origin_m`, unless it is empty, flat or clear.
    pub fn stage(&self, instance: &VolumeInstance, origin_m: DVec3) -> Option<StagedVolume> {
        let grid_revision = instance.grid.revision();
        let held = self.grids.get(&grid_revision)?;
        let index = held.index.as_ref()?;
        let world_from_index =
            world_from_index(instance) * DAffine3::from_translation(index.origin.as_dvec3());
        let voxel_m = world_from_index.matrix3.determinant().abs().cbrt();
        let extinction_per_m = match instance.medium.extinction_per_m {
            Some(extinction) => f64::from(extinction),
            None => DEFAULT_OPTICAL_DEPTH / (held.density.column() * voxel_m),
        };
        let index_from_world =
            to_shader(world_from_index.inverse() * DAffine3::from_translation(origin_m));
        let shader = Volume {
            index_from_world,
            lower: index.lower,
            upper: index.upper,
            first_cell: held.first_cell,
            top_shift: index.top_shift,
            top_cells: index.top_cells,
            extinction_scale: (extinction_per_m / f64::from(held.density.scale)) as f32,
            albedo: instance.medium.albedo.clamp(Vec3::ZERO, Vec3::ONE),
            anisotropy: instance.medium.anisotropy.clamp(-0.999, 0.999),
        };
        let voxel_depth = (extinction_per_m * voxel_m) as f32 * held.density.peak;
        let visible = voxel_depth > 0.0 && index_from_world.is_finite();
        visible.then_some(StagedVolume {
            shader,
            body: index.body,
            world_from_index,
            grid_revision,
            voxel_depth,
        })
    }

    /// All the resources of `volume.wgsl`.
    pub fn bindings(&self) -> Bindings<'_> {
        self.sampler()
            .buffer(CELLS_BINDING, &self.cells)
            .texture(BRICKS_BINDING, &self.atlas.texture)
    }

    pub fn sampler(&self) -> Bindings<'_> {
        Bindings::default().sampler(TRILINEAR_BINDING, &self.trilinear)
    }

    pub fn brick_counts(&self) -> (usize, usize) {
        (self.atlas.held(), self.atlas.sent)
    }
}
