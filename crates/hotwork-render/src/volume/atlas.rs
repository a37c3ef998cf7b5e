//! The 3-D texture that holds the bricks of all volumes.

use std::collections::{HashMap, HashSet};

use glam::UVec3;
use hotwork_gpu::{Gpu, GpuError};
use hotwork_vdb::Grid;
use rayon::prelude::*;

use super::brick::{Brick, BrickKey, SIDE, Texels};
use super::index::{Cell, bounded_cell};

/// 160³ bricks take 5.6 GiB, and hold two thousand million voxels.
const CARD_MOST_SIDE: u32 = 160;
/// Lavapipe's textures end at 2 GiB.
const SOFTWARE_MOST_SIDE: u32 = 96;
/// Bricks that are made and sent at a time, which bounds the memory in flight.
const BATCH: usize = 1 << 15;

#[derive(Clone, Copy)]
struct Held {
    /// A brick of one value needs none.
    slot: Option<u32>,
    cell: Cell,
}

pub(super) struct Atlas {
    pub texture: wgpu::TextureView,
    /// How many bricks were ever sent.
    pub sent: usize,
    /// In bricks.
    side: u32,
    bricks: HashMap<BrickKey, Held>,
}

fn texture(gpu: &Gpu, side: u32) -> wgpu::TextureView {
    gpu.texture_3d(
        [side * SIDE as u32; 3],
        wgpu::TextureFormat::R16Float,
        wgpu::TextureUsages::COPY_DST,
    )
}

impl Atlas {
    pub fn new(gpu: &Gpu) -> Self {
        Self { texture: texture(gpu, 1), sent: 0, side: 1, bricks: HashMap::new() }
    }

    pub fn held(&self) -> usize {
        self.bricks.values().filter(|held| held.slot.is_some()).count()
    }

    /// The index's cell for a brick that is held.
    pub fn cell(&self, brick: &Brick) -> Cell {
        self.bricks[&brick.key].cell
    }

    /// Drops all other bricks, and sends those of these that are new.
    pub fn hold(&mut self, gpu: &Gpu, wanted: &[(&Grid<f32>, &Brick)]) -> Result<(), GpuError> {
        let mut missing: HashSet<BrickKey> = wanted.iter().map(|(_, brick)| brick.key).collect();
        self.bricks.retain(|key, _| missing.contains(key));
        if self.held() + missing.len() - self.bricks.len() > self.side.pow(3) as usize {
            self.grow(gpu, missing.len())?;
        }
        let new: Vec<_> = wanted
            .iter()
            .filter(|(_, brick)| {
                missing.remove(&brick.key) && !self.bricks.contains_key(&brick.key)
            })
            .collect();

        let taken: HashSet<u32> = self.bricks.values().filter_map(|held| held.slot).collect();
        let mut free = (0..).filter(|slot| !taken.contains(slot));
        for batch in new.chunks(BATCH) {
            let filled: Vec<Texels> =
                batch.par_iter().map(|(grid, brick)| brick.texels(grid)).collect();
            let mut placed = Vec::new();
            for ((_, brick), texels) in batch.iter().zip(&filled) {
                // The bits of halves that are not negative are in the order of their values.
                let bits = texels.iter().map(|texel| texel.to_bits());
                let (most, least) = bits
                    .fold((0, u16::MAX), |(most, least), bits| (most.max(bits), least.min(bits)));
                let slot = if most > least { free.next() } else { None };
                let payload =
                    slot.map_or(0, |slot| self.place(slot).dot(UVec3::new(1, 1 << 10, 1 << 20)));
                self.bricks
                    .insert(brick.key, Held { slot, cell: bounded_cell(payload, most, least) });
                placed.extend(slot.map(|slot| (slot, texels)));
            }
            self.sent += placed.len();
            for row in placed.chunk_by(|a, b| b.0 == a.0 + 1 && b.0 % self.side != 0) {
                self.send_row(gpu, row);
            }
            gpu.queue.submit([]);
            gpu.wait()?;
        }
        Ok(())
    }

    /// Starts again with an empty texture that has a tenth to spare.
    fn grow(&mut self, gpu: &Gpu, bricks: usize) -> Result<(), GpuError> {
        let most_side = if gpu.is_software() { SOFTWARE_MOST_SIDE } else { CARD_MOST_SIDE };
        if bricks > most_side.pow(3) as usize {
            let [needed, allowed] = [bricks as u64, most_side.pow(3).into()]
                .map(|count| count * size_of::<Texels>() as u64);
            return Err(GpuError::TooLarge { what: "the volumes", needed, allowed });
        }
        self.side = ((1.1 * bricks as f64).cbrt().ceil() as u32).min(most_side);
        self.texture = texture(gpu, self.side);
        self.bricks.clear();
        gpu.check()
    }

    fn place(&self, slot: u32) -> UVec3 {
        UVec3::new(slot % self.side, slot / self.side % self.side, slot / (self.side * self.side))
    }

    /// Sends bricks whose slots lie side by side along X, in one copy.
    fn send_row(&self, gpu: &Gpu, row: &[(u32, &Texels)]) {
        let mut lines = Vec::with_capacity(row.len() * SIDE.pow(3));
        for line in 0..SIDE * SIDE {
            for (_, texels) in row {
                lines.extend_from_slice(&texels[line * SIDE..][..SIDE]);
            }
        }
        let (side, width) = (SIDE as u32, (row.len() * SIDE) as u32);
        let UVec3 { x, y, z } = self.place(row[0].0) * side;
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z },
                ..self.texture.texture().as_image_copy()
            },
            bytemuck::cast_slice(&lines),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(2 * width),
                rows_per_image: Some(side),
            },
            wgpu::Extent3d { width, height: side, depth_or_array_layers: side },
        );
    }
}
