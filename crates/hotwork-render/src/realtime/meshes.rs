//! Meshes on the GPU, and the drawing that all raster passes share.

use std::collections::HashMap;

use glam::{DVec3, Mat4, Vec3, Vec4};
use hotwork_gpu::{Commands, Gpu, GpuError};
use hotwork_mesh::TriMesh;
use hotwork_record::{Details, Frame};

use super::computed::Computed;
use super::raster::{BINDINGS, Pass, Pipelines};
use crate::shaders::binding;
use crate::stage::Stage;
use crate::surfaces::{copy_count, is_sprites};

/// Vertices and indices.
fn upload_mesh(gpu: &Gpu, mesh: &TriMesh) -> Result<[wgpu::Buffer; 2], GpuError> {
    let vertices: Vec<[Vec3; 2]> =
        mesh.positions.iter().zip(&mesh.normals).map(|(p, n)| [*p, *n]).collect();
    Ok([
        gpu.buffer_of("a mesh's vertices", &vertices, wgpu::BufferUsages::VERTEX)?,
        gpu.buffer_of("a mesh's triangles", &mesh.triangles, wgpu::BufferUsages::INDEX)?,
    ])
}

/// As `details` in `deform.wgsl`.
fn upload_details(gpu: &Gpu, details: &Details, vertices: usize) -> Result<wgpu::Buffer, GpuError> {
    let widened =
        |vectors: &[Vec3]| vectors.iter().map(|vector| vector.extend(0.0)).collect::<Vec<_>>();
    let Details { uvs, colors, tangents, rest_m, fields, joints, morphs } = details;
    let lists: [&[Vec4]; 7] = [
        uvs,
        colors,
        tangents,
        &widened(rest_m),
        fields,
        joints.as_flattened(),
        &widened(morphs.as_flattened()),
    ];
    let mut rows = vec![[0; 4], [0, 0, 0, vertices as u32]];
    for (number, list) in lists.into_iter().enumerate().filter(|(_, list)| !list.is_empty()) {
        rows[number / 4][number % 4] = rows.len() as u32;
        rows.extend(list.iter().map(|row| row.to_array().map(f32::to_bits)));
    }
    gpu.storage("a mesh's attributes", &rows)
}

/// One surface, ready for one pass.
pub(super) struct Draw {
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    buffers: [wgpu::Buffer; 2],
    indices: u32,
    copies: u32,
    pub surface: u32,
    /// With none, it is never culled.
    corners: Option<[DVec3; 8]>,
}

pub(super) struct MeshStore {
    pub pipelines: Pipelines,
    pub computed: Computed,
    meshes: HashMap<u64, [wgpu::Buffer; 2]>,
    details: HashMap<u64, wgpu::Buffer>,
    pub no_details: wgpu::Buffer,
    /// Holds 0, 1, 2 and so on. A draw reads its surface's number and its view's from it.
    numbers: wgpu::Buffer,
}

/// Whether a box lies wholly to one side of a view.
pub(super) fn is_outside(corners: &[DVec3; 8], clip_from_world: Mat4) -> bool {
    let clip = corners.map(|corner| clip_from_world * corner.as_vec3().extend(1.0));
    let beyond = |axis: usize, side: f32| clip.iter().all(|corner| side * corner[axis] > corner.w);
    (0..2).any(|axis| beyond(axis, 1.0) || beyond(axis, -1.0))
}

impl MeshStore {
    pub fn new(gpu: &Gpu) -> Self {
        let numbers: Vec<u32> = (0..=Frame::MAX_MESHES as u32).collect();
        Self {
            pipelines: Pipelines::new(gpu),
            computed: Computed::new(gpu),
            meshes: HashMap::new(),
            details: HashMap::new(),
            no_details: upload_details(gpu, &Details::default(), 0)
                .expect("two rows fit any adapter"),
            numbers: gpu
                .buffer_of("numbers", &numbers, wgpu::BufferUsages::VERTEX)
                .expect("256 KiB fit any adapter"),
        }
    }

    /// Uploads the meshes that are new in this frame, and drops those that have left it.
    pub fn hold(&mut self, gpu: &Gpu, stage: &Stage) -> Result<(), GpuError> {
        let (meshes, details) =
            (std::mem::take(&mut self.meshes), std::mem::take(&mut self.details));
        for instance in &stage.cast.meshes {
            let revision = instance.mesh.revision();
            let known = self.meshes.get(&revision).or(meshes.get(&revision)).cloned();
            self.meshes
                .insert(revision, known.map_or_else(|| upload_mesh(gpu, &instance.mesh), Ok)?);
            if let Some(own) = &instance.details {
                let known =
                    self.details.get(&own.revision()).or(details.get(&own.revision())).cloned();
                let buffer = known
                    .map_or_else(|| upload_details(gpu, own, instance.mesh.positions.len()), Ok)?;
                self.details.insert(own.revision(), buffer);
            }
        }
        Ok(())
    }

    /// The surfaces that a pass draws, but for those that the compute rasteriser has taken.
    pub fn list(&mut self, commands: &mut Commands, stage: &Stage, pass: Pass) -> Vec<Draw> {
        let left_out = |surface: usize| match pass {
            Pass::Shadow => self.computed.casts_shadow_of(surface),
            Pass::Plain | Pass::Full => self.computed.shows(stage, surface),
            Pass::Pick => false,
        };
        let mut groups = HashMap::new();
        let surfaces = stage.cast.meshes.iter().zip(&stage.cast.corners).enumerate();
        let drawn = surfaces.filter(|(number, (mesh, _))| pass.draws(mesh) && !left_out(*number));
        let draws = drawn.map(|(surface, (mesh, corners))| {
            let revision = mesh.details.as_ref().map(|details| details.revision());
            let group = groups.entry(revision).or_insert_with(|| {
                commands.bind(
                    binding::DETAILS,
                    revision.map_or(&self.no_details, |own| &self.details[&own]),
                );
                commands.group(&self.pipelines.layout, &BINDINGS)
            });
            Draw {
                group: group.clone(),
                pipeline: self.pipelines.get(commands.gpu(), pass, mesh),
                buffers: self.meshes[&mesh.mesh.revision()].clone(),
                indices: 3 * mesh.mesh.triangles.len() as u32,
                copies: copy_count(mesh),
                surface: surface as u32,
                corners: corners.filter(|_| !is_sprites(mesh)),
            }
        });
        draws.collect()
    }

    /// Draws each surface that a view can see.
    pub fn draw<'a>(
        &self,
        pass: &mut wgpu::RenderPass,
        draws: impl IntoIterator<Item = &'a Draw>,
        clip_from_world: Mat4,
        view: u32,
    ) {
        pass.set_vertex_buffer(2, self.numbers.slice(4 * u64::from(view)..));
        for draw in draws {
            if draw.corners.is_none_or(|corners| !is_outside(&corners, clip_from_world)) {
                pass.set_pipeline(&draw.pipeline);
                pass.set_bind_group(0, &draw.group, &[]);
                pass.set_vertex_buffer(0, draw.buffers[0].slice(..));
                pass.set_vertex_buffer(1, self.numbers.slice(4 * u64::from(draw.surface)..));
                pass.set_index_buffer(draw.buffers[1].slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..draw.indices, 0, 0..draw.copies);
            }
        }
    }
}

/// Starts a pass. Its targets are cleared to zero, but for so many of the colours, and the depths if they are kept.
pub(super) fn begin_pass<'a>(
    commands: &'a mut Commands,
    name: &'static str,
    (colors, depth): (&[&wgpu::TextureView], &wgpu::TextureView),
    (kept_colors, keeps_depths): (usize, bool),
) -> wgpu::RenderPass<'a> {
    fn operations<T: Default>(keeps: bool) -> wgpu::Operations<T> {
        let load = if keeps { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(T::default()) };
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }
    let attachment = |(number, view): (usize, &&'_ wgpu::TextureView)| {
        (operations(number < kept_colors), (*view).clone())
    };
    let colors: Vec<_> = colors.iter().enumerate().map(attachment).collect();
    let colors: Vec<_> = (colors.iter())
        .map(|(ops, view)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: *ops,
            })
        })
        .collect();
    let depths = wgpu::RenderPassDepthStencilAttachment {
        view: depth,
        depth_ops: Some(operations(keeps_depths)),
        stencil_ops: None,
    };
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &colors,
        depth_stencil_attachment: Some(depths),
        ..Default::default()
    };
    commands.render_pass(name, descriptor)
}
