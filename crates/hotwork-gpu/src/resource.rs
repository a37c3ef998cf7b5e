//! Buffers and textures, and reading results back.

use std::sync::PoisonError;

use bytemuck::Pod;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

use crate::{Gpu, GpuError};

/// So many buffers for read-backs are kept, of up to the bytes of a picture of 4K.
const SPARES: usize = 4;
const MOST_SPARE_BYTES: u64 = 32 << 20;

impl Gpu {
    /// A uniform buffer that holds `value` and can be written again.
    pub fn uniform<T: Pod>(&self, value: &T) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some(std::any::type_name::<T>()),
            contents: bytemuck::bytes_of(value),
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        })
    }

    /// A storage buffer that holds `items`, or one zeroed item, since an empty binding is not allowed.
    pub fn storage<T: Pod>(
        &self,
        what: &'static str,
        items: &[T],
    ) -> Result<wgpu::Buffer, GpuError> {
        self.buffer_of(what, items, BufferUsages::STORAGE)
    }

    /// As [`Gpu::storage`], for any use.
    pub fn buffer_of<T: Pod>(
        &self,
        what: &'static str,
        items: &[T],
        usage: BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        self.check_size(what, size_of_val(items) as u64)?;
        let filler = [T::zeroed()];
        let contents = bytemuck::cast_slice(if items.is_empty() { &filler } else { items });
        let descriptor = wgpu::util::BufferInitDescriptor { label: Some(what), contents, usage };
        Ok(self.device.create_buffer_init(&descriptor))
    }

    /// A storage buffer of `count` zeroed items that can be cleared and read back.
    pub fn zeroed<T: Pod>(&self, what: &'static str, count: u64) -> Result<wgpu::Buffer, GpuError> {
        let size = count.max(1) * size_of::<T>() as u64;
        self.check_size(what, size)?;
        Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(what),
            size,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }

    fn check_size(&self, what: &'static str, needed: u64) -> Result<(), GpuError> {
        let limits = self.device.limits();
        let allowed = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if needed > allowed { Err(GpuError::TooLarge { what, needed, allowed }) } else { Ok(()) }
    }

    /// A 2-D texture that shaders can read.
    pub fn texture_2d(
        &self,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        self.texture(wgpu::TextureDimension::D2, [width, height, 1], format, sample_count, usage)
    }

    /// A 3-D texture that shaders can read.
    pub fn texture_3d(
        &self,
        size: [u32; 3],
        format: wgpu::TextureFormat,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        self.texture(wgpu::TextureDimension::D3, size, format, 1, usage)
    }

    fn texture(
        &self,
        dimension: wgpu::TextureDimension,
        [width, height, depth_or_array_layers]: [u32; 3],
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count,
            dimension,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// A sampler that filters linearly.
    pub fn linear_sampler(&self) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        })
    }

    /// Waits for all submitted work, and returns what `buffer` then holds.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        let size = buffer.size();
        let spares = || self.spares.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = spares().extract_if(.., |spare| spare.size() == size).next();
        let staging = spare.unwrap_or_else(|| {
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("read-back"),
                size,
                usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size));
        self.check()?;
        // Another thread's poll may be the one that runs the callback, so wait for the callback itself.
        let (sender, mapped) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        mapped.recv().map_err(GpuError::failed)?.map_err(GpuError::failed)?;
        let bytes = staging.get_mapped_range(..).map_err(GpuError::failed)?;
        let items = bytemuck::try_cast_slice(&bytes)
            .map_or_else(|_| bytemuck::pod_collect_to_vec(&bytes), <[T]>::to_vec);
        drop(bytes);
        if size <= MOST_SPARE_BYTES {
            staging.unmap();
            let mut spares = spares();
            spares.truncate(SPARES - 1);
            spares.insert(0, staging);
        }
        Ok(items)
    }
}
