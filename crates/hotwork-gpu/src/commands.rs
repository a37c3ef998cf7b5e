//! Many passes in one submission, each bound to just the resources that it uses, and timed on request.

use std::collections::BTreeMap;

use crate::{Gpu, GpuError, Kernel};

/// Two for each pass. When they run out, they are read and used again.
const QUERIES: u32 = 512;

/// Something that a shader can be bound to.
#[derive(Clone, Debug)]
pub enum Resource {
    /// A whole buffer.
    Buffer(wgpu::Buffer),
    /// A texture.
    Texture(wgpu::TextureView),
    /// A sampler.
    Sampler(wgpu::Sampler),
}

impl From<&wgpu::Buffer> for Resource {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::Buffer(buffer.clone())
    }
}

impl From<&wgpu::TextureView> for Resource {
    fn from(view: &wgpu::TextureView) -> Self {
        Self::Texture(view.clone())
    }
}

impl From<&wgpu::Sampler> for Resource {
    fn from(sampler: &wgpu::Sampler) -> Self {
        Self::Sampler(sampler.clone())
    }
}

/// Records passes. Resources and `override` constants stay set until they are set again, and each
/// pass takes those that its shader names.
#[derive(Debug)]
pub struct Commands {
    gpu: Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    resources: BTreeMap<u32, Resource>,
    constants: BTreeMap<&'static str, f64>,
    is_timed: bool,
    queries: Option<wgpu::QuerySet>,
    /// The passes whose times are still on the GPU.
    unread: Vec<&'static str>,
    seconds: Vec<(&'static str, f64)>,
}

impl Commands {
    /// Passes are timed if that is asked for and the device can do it.
    pub fn new(gpu: &Gpu, timed: bool) -> Self {
        let mut commands = Self {
            gpu: gpu.clone(),
            encoder: None,
            resources: BTreeMap::new(),
            constants: BTreeMap::new(),
            is_timed: false,
            queries: None,
            unread: Vec::new(),
            seconds: Vec::new(),
        };
        commands.set_timed(timed);
        commands
    }

    /// Says whether the passes that follow are timed.
    pub fn set_timed(&mut self, timed: bool) {
        let device = &self.gpu.device;
        self.is_timed = timed && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        if self.is_timed && self.queries.is_none() {
            self.queries = Some(device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: QUERIES,
            }));
        }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Sets the resource at a binding of group 0.
    pub fn bind(&mut self, binding: u32, resource: impl Into<Resource>) -> &mut Self {
        self.resources.insert(binding, resource.into());
        self
    }

    /// Sets an `override` constant.
    pub fn set(&mut self, name: &'static str, value: impl Into<f64>) -> &mut Self {
        self.constants.insert(name, value.into());
        self
    }

    /// For copies and clears.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        let device = &self.gpu.device;
        self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }

    /// The group of the resources at these bindings.
    pub fn group(&self, layout: &wgpu::BindGroupLayout, bindings: &[u32]) -> wgpu::BindGroup {
        let entry = |&binding: &u32| {
            let resource = match self.resources.get(&binding)? {
                Resource::Buffer(buffer) => buffer.as_entire_binding(),
                Resource::Texture(view) => wgpu::BindingResource::TextureView(view),
                Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            };
            Some(wgpu::BindGroupEntry { binding, resource })
        };
        let entries: Vec<_> = bindings.iter().filter_map(entry).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        self.gpu.device.create_bind_group(&descriptor)
    }

    /// Records one dispatch, whose time counts under `name`.
    pub fn dispatch(&mut self, name: &'static str, kernel: &mut Kernel, [x, y, z]: [u32; 3]) {
        let interface = kernel.interface();
        let declared = |name: &&str| interface.overrides.iter().any(|own| own == name);
        let constants: Vec<_> =
            self.constants.iter().map(|(n, v)| (*n, *v)).filter(|(n, _)| declared(n)).collect();
        let pipeline = kernel.pipeline(&constants);
        let group = self.group(&pipeline.get_bind_group_layout(0), &interface.bindings);
        let stamps = self.stamps(name);
        let timestamp_writes =
            stamps.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(*first),
                end_of_pass_write_index: Some(first + 1),
            });
        let descriptor = wgpu::ComputePassDescriptor { label: Some(name), timestamp_writes };
        let mut pass = self.encoder().begin_compute_pass(&descriptor);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(x, y, z);
    }

    /// Starts a render pass, whose time counts under `name`.
    pub fn render_pass(
        &mut self,
        name: &'static str,
        descriptor: wgpu::RenderPassDescriptor,
    ) -> wgpu::RenderPass<'_> {
        let stamps = self.stamps(name);
        let timestamp_writes =
            stamps.as_ref().map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(*first),
                end_of_pass_write_index: Some(first + 1),
            });
        let label = Some(name);
        self.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            label,
            timestamp_writes,
            ..descriptor
        })
    }

    fn stamps(&mut self, name: &'static str) -> Option<(wgpu::QuerySet, u32)> {
        let queries = self.queries.clone().filter(|_| self.is_timed)?;
        if 2 * self.unread.len() as u32 == QUERIES {
            self.read_times().unwrap_or_else(|error| self.gpu.keep(&error));
        }
        self.unread.push(name);
        Some((queries, 2 * (self.unread.len() as u32 - 1)))
    }

    /// Submits what has been recorded.
    pub fn submit(&mut self) {
        self.gpu.queue.submit(self.encoder.take().map(wgpu::CommandEncoder::finish));
    }

    /// Submits, waits, and returns what `buffer` then holds.
    pub fn read<T: bytemuck::Pod>(&mut self, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        self.submit();
        self.gpu.read(buffer)
    }

    fn read_times(&mut self) -> Result<(), GpuError> {
        let names = std::mem::take(&mut self.unread);
        let Some(queries) = self.queries.clone().filter(|_| !names.is_empty()) else {
            return Ok(());
        };
        let resolved = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("times"),
            size: 16 * names.len() as u64,
            usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        self.submit();
        self.gpu.wait()?;
        self.encoder().resolve_query_set(&queries, 0..2 * names.len() as u32, &resolved, 0);
        let tick_s = 1e-9 * f64::from(self.gpu.queue.get_timestamp_period());
        for (name, [start, end]) in names.into_iter().zip(self.read::<[u64; 2]>(&resolved)?) {
            let seconds = end.saturating_sub(start) as f64 * tick_s;
            match self.seconds.iter_mut().find(|(known, _)| *known == name) {
                Some((_, sum)) => *sum += seconds,
                None => self.seconds.push((name, seconds)),
            }
        }
        Ok(())
    }

    /// The GPU's time under each name since the last call, in the order of first use.
    pub fn take_seconds(&mut self) -> Result<Vec<(&'static str, f64)>, GpuError> {
        self.read_times()?;
        Ok(std::mem::take(&mut self.seconds))
    }
}
