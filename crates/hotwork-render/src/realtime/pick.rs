//! What lies at the middle of each pixel, how far ahead, and how it has moved.

use glam::Vec2;
use hotwork_gpu::{Commands, GpuError};

use super::meshes::begin_pass;
use super::raster::{DEPTH_FORMAT, PICK_FORMATS, Pass};
use super::{Realtime, RealtimeMode, clip_from_world};
use crate::camera::Viewpoint;
use crate::shaders::binding;
use crate::stage::Stage;
use crate::surfaces::Poses;

/// What one pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    /// The mesh's [`hotwork_record::MeshInstance::part`].
    pub part: usize,
    /// The number of the instance or the particle.
    pub copy: u32,
    /// How far ahead of the camera it lies.
    pub depth_m: f32,
    /// From the pixel to where that point of the surface was in the earlier frame, with Y down.
    pub motion_px: Vec2,
}

impl RealtimeMode {
    pub fn pick(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        earlier: Option<(&Poses, Viewpoint)>,
    ) -> Result<Vec<Option<Picked>>, GpuError> {
        let (gpu, [width, height]) = (commands.gpu().clone(), stage.size());
        let clip_from_world = clip_from_world(stage, Vec2::ZERO);
        let mut realtime = Box::new(Realtime { clip_from_world, ..Default::default() });
        self.place(commands, stage, earlier, &mut realtime)?;
        commands.bind(binding::REALTIME, &gpu.uniform(&*realtime));
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let [what, place] = PICK_FORMATS.map(|format| {
            gpu.texture_2d(stage.size(), format, 1, usage | wgpu::TextureUsages::COPY_SRC)
        });
        let depths = gpu.texture_2d(stage.size(), DEPTH_FORMAT, 1, usage);
        let draws = self.meshes.list(commands, stage, Pass::Pick);
        self.meshes.draw(
            &mut begin_pass(commands, "pick", (&[&what, &place], &depths), (0, false)),
            &draws,
            clip_from_world,
            0,
        );

        let row = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 16);
        let mut read = |view: &wgpu::TextureView| {
            let buffer = &gpu.zeroed::<[u32; 4]>("the picture", u64::from(row * height))?;
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(16 * row),
                rows_per_image: None,
            };
            let (texture, to) = (view.texture(), wgpu::TexelCopyBufferInfo { buffer, layout });
            commands.encoder().copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
            commands.read::<[u32; 4]>(buffer)
        };
        let (what, place) = (read(&what)?, read(&place)?);
        let picked = |at: u32| {
            let ([surface, copy, ..], [x, y, depth_m, _]) =
                (what[at as usize], place[at as usize].map(f32::from_bits));
            let part = stage.cast.meshes.get(surface.checked_sub(1)? as usize)?.part;
            Some(Picked { part, copy, depth_m, motion_px: Vec2::new(x, y) })
        };
        Ok((0..height).flat_map(|y| y * row..y * row + width).map(picked).collect())
    }
}
