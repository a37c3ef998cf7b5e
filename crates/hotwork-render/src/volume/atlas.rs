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
    size: UVec3,
    /// The first so many places are for live fields.
    live: u32,
    bricks: HashMap<BrickKey, Held>,
    /// The slots that hold nothing, the lowest last.
    free: Vec<u32>,
}

fn texture(gpu: &Gpu, size: UVec3) -> wgpu::TextureView {
    gpu.texture_3d(
        (size * SIDE as u32).into(),
        wgpu::TextureFormat::R16Float,
        wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
    )
}

fn texture_if_it_fits(gpu: &Gpu, size: UVec3) -> Option<wgpu::TextureView> {
    // A browser cannot wait for the answer. There the device reports it with the picture.
    if cfg!(target_arch = "wasm32") {
        return Some(texture(gpu, size));
    }
    let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let texture = texture(gpu, size);
    pollster::block_on(scope.pop()).is_none().then_some(texture)
}

impl Atlas {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            texture: texture(gpu, UVec3::ONE),
            sent: 0,
            size: UVec3::ONE,
            live: 0,
            bricks: HashMap::new(),
            free: Vec::new(),
        }
    }

    pub fn held(&self) -> usize {
        self.bricks.values().filter(|held| held.slot.is_some()).count()
    }

    /// The index's cell for a brick that is held.
    pub fn cell(&self, brick: &Brick) -> Cell {
        self.bricks[&brick.key].cell
    }

    /// The whole layers that hold the places for live fields, in bricks.
    pub fn reserved(&self) -> UVec3 {
        self.size.with_z(self.live.div_ceil(self.size.x * self.size.y))
    }

    fn size_for(gpu: &Gpu, bricks: usize, live: u32) -> UVec3 {
        let bricks = bricks + live as usize;
        let room = (bricks + bricks / 10).clamp(1, Self::capacity(gpu)) as u32;
        let side = (1..).find(|side: &u32| side.pow(3) >= room).unwrap_or(1);
        let rows = room.div_ceil(side).isqrt().max(1);
        let size = UVec3::new(side, rows, room.div_ceil(side * rows));
        let size =
            if size.z > side { size.with_y(side).with_z(room.div_ceil(side * side)) } else { size };
        size + UVec3::Z * u32::from(live > 0)
    }

    /// Drops all other bricks, sends those of these that are new, and keeps `live` places free.
    pub fn hold(
        &mut self,
        gpu: &Gpu,
        wanted: &[(&Grid<f32>, &Brick)],
        live: u32,
    ) -> Result<(), GpuError> {
        let mut missing: HashSet<BrickKey> = wanted.iter().map(|(_, brick)| brick.key).collect();
        self.bricks.retain(|key, _| missing.contains(key));
        let needed = self.held() + missing.len() - self.bricks.len();
        let room = (self.size.element_product() - self.reserved().element_product()) as usize;
        // Memory follows the bricks down as well as up.
        let is_roomy = 4 * room > 5 * missing.len() + 64 + live as usize
            && Self::size_for(gpu, missing.len(), live) != self.size;
        if needed > room || is_roomy || live != self.live {
            self.resize(gpu, missing.len(), live)?;
        }
        let new: Vec<_> = wanted
            .iter()
            .filter(|(_, brick)| {
                missing.remove(&brick.key) && !self.bricks.contains_key(&brick.key)
            })
            .collect();

        let taken: HashSet<u32> = self.bricks.values().filter_map(|held| held.slot).collect();
        let slots = self.reserved().element_product()..self.size.element_product();
        self.free = slots.rev().filter(|slot| !taken.contains(slot)).collect();
        self.send(gpu, &new)
    }

    /// Drops some bricks and sends those of others that are new, without a look at the rest.
    /// Returns whether they fit among `most`.
    pub fn exchange(
        &mut self,
        gpu: &Gpu,
        gone: impl Iterator<Item = BrickKey>,
        wanted: &[(&Grid<f32>, &Brick)],
        most: usize,
    ) -> Result<bool, GpuError> {
        self.free.extend(gone.filter_map(|key| self.bricks.remove(&key)?.slot));
        let mut seen = HashSet::new();
        let new: Vec<_> = wanted
            .iter()
            .filter(|(_, brick)| !self.bricks.contains_key(&brick.key) && seen.insert(brick.key))
            .collect();
        if self.used() + new.len() > most
            || new.len() > self.free.len() && !self.grow(gpu, new.len())
        {
            return Ok(false);
        }
        self.free.sort_by(|a, b| b.cmp(a));
        self.send(gpu, &new).map(|()| true)
    }

    /// The slots that are not free. Unlike [`held`](Self::held), this takes no time.
    pub fn used(&self) -> usize {
        self.size.element_product() as usize - self.free.len()
    }

    /// Adds layers for more bricks and a tenth to spare, if the adapter has room, and keeps those that are held.
    fn grow(&mut self, gpu: &Gpu, bricks: usize) -> bool {
        let slots = self.size.element_product();
        let layers = (bricks as u32 + slots / 10).div_ceil(self.size.x * self.size.y);
        let size = self.size + UVec3::Z * layers;
        let fits = (size.z as usize).pow(3) <= Self::capacity(gpu);
        let Some(larger) = fits.then(|| texture_if_it_fits(gpu, size)).flatten() else {
            return false;
        };
        let (old, mut encoder) =
            (self.texture.texture(), gpu.device.create_command_encoder(&Default::default()));
        encoder.copy_texture_to_texture(
            old.as_image_copy(),
            larger.texture().as_image_copy(),
            old.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        self.free.extend(slots..size.element_product());
        (self.texture, self.size) = (larger, size);
        true
    }

    /// Puts bricks into free slots, of which there must be enough.
    fn send(&mut self, gpu: &Gpu, new: &[&(&Grid<f32>, &Brick)]) -> Result<(), GpuError> {
        for batch in new.chunks(BATCH) {
            let filled: Vec<Texels> =
                batch.par_iter().map(|(grid, brick)| brick.texels(grid)).collect();
            let mut placed = Vec::new();
            for ((_, brick), texels) in batch.iter().zip(&filled) {
                // The bits of halves that are not negative are in the order of their values.
                let bits = texels.iter().map(|texel| texel.to_bits());
                let (most, least) = bits
                    .fold((0, u16::MAX), |(most, least), bits| (most.max(bits), least.min(bits)));
                let slot = if most > least { self.free.pop() } else { None };
                let payload =
                    slot.map_or(0, |slot| self.place(slot).dot(UVec3::new(1, 1 << 10, 1 << 20)));
                self.bricks
                    .insert(brick.key, Held { slot, cell: bounded_cell(payload, most, least) });
                placed.extend(slot.map(|slot| (slot, texels)));
            }
            self.sent += placed.len();
            for row in placed.chunk_by(|a, b| b.0 == a.0 + 1 && b.0 % self.size.x != 0) {
                self.send_row(gpu, row);
            }
            gpu.queue.submit([]);
            gpu.wait()?;
        }
        Ok(())
    }

    /// The most bricks that an adapter is asked to hold.
    pub fn capacity(gpu: &Gpu) -> usize {
        let most_side = if gpu.is_software() { SOFTWARE_MOST_SIDE } else { CARD_MOST_SIDE };
        most_side.min(gpu.device.limits().max_texture_dimension_3d / SIDE as u32).pow(3) as usize
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.size.element_product()) * size_of::<Texels>() as u64
    }

    /// Starts again with an empty texture that has a tenth to spare.
    fn resize(&mut self, gpu: &Gpu, bricks: usize, live: u32) -> Result<(), GpuError> {
        let size = Self::size_for(gpu, bricks, live);
        // The old texture goes first, to make room.
        *self = Self { sent: self.sent, ..Self::new(gpu) };
        let Some(larger) = texture_if_it_fits(gpu, size) else {
            let needed = u64::from(size.element_product()) * size_of::<Texels>() as u64;
            return Err(GpuError::TooLarge { what: "the volumes", needed, allowed: needed / 2 });
        };
        (self.texture, self.size, self.live) = (larger, size, live);
        gpu.check()
    }

    fn place(&self, slot: u32) -> UVec3 {
        let UVec3 { x, y, .. } = self.size;
        UVec3::new(slot % x, slot / x % y, slot / (x * y))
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
