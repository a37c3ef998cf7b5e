//! A frame made ready for the shaders: framed, lit, and shifted so that the camera is at the origin.
//!
//! The shift is done in double precision, so a cell far from the world's origin draws as well as any.

use glam::{DAffine3, DMat4, DVec3, Mat4, UVec2, Vec3};
use hotwork_mesh::Bounds;
use hotwork_record::{Frame, MeshInstance};

use crate::camera::{Viewpoint, outline_points};
use crate::lights::{self, luminance};
use crate::shaders::{Light, MAX_LIGHTS, NONE, Scene, Surface, Volume};
use crate::volume::VolumeStore;
use crate::{RenderError, black_body};

/// A mesh's own scale, then its place.
pub(crate) fn world_from_mesh(instance: &MeshInstance) -> DAffine3 {
    instance.world_from_local * DAffine3::from_scale(instance.material.local_scale.as_dvec3())
}

pub(crate) fn to_shader(transform: DAffine3) -> Mat4 {
    DMat4::from(transform).as_mat4()
}

/// What the CPU knows of a volume besides what its shaders do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StagedVolume {
    pub shader: Volume,
    /// Its bounds in its index space, without stray voxels.
    pub body: Bounds,
    /// From its index space to the frame's own world, which is not shifted.
    pub world_from_index: DAffine3,
    pub grid_revision: u64,
    /// The optical depth of its densest voxel.
    pub voxel_depth: f32,
}

pub(crate) struct Stage<'a> {
    pub frame: &'a Frame,
    pub viewpoint: Viewpoint,
    pub scene: Scene,
    /// One for each mesh of the frame.
    pub surfaces: Vec<Surface>,
    /// What the surfaces' vertices index. The first is for all that do not glow.
    pub temperatures_k: Vec<f32>,
    /// The frame's volumes, less those with nothing in them.
    pub volumes: Vec<StagedVolume>,
    /// The luminance that a tone-mapped picture shows as white paper.
    pub white_cd_m2: f32,
}

impl<'a> Stage<'a> {
    pub fn new(frame: &'a Frame, store: &VolumeStore, size: [u32; 2]) -> Result<Self, RenderError> {
        let camera = frame.view.camera;
        let needs_framing = camera.position_m.is_none() || camera.target_m.is_none();
        let outline = if needs_framing { outline_points(frame) } else { Vec::new() };
        let viewpoint = Viewpoint::new(camera, &outline, size)?;
        let origin_m = viewpoint.position_m;

        let (environment, mut lights) = lights::listed(&frame.view, &viewpoint);
        let metered = lights::metered_white_cd_m2(environment, &lights, &viewpoint);
        lights.extend(glow_lights(frame, origin_m, MAX_LIGHTS - lights.len()));
        let (surfaces, temperatures_k) = surfaces(frame, &lights, origin_m);
        let volumes: Vec<_> =
            frame.volumes.iter().filter_map(|volume| store.stage(volume, origin_m)).collect();

        let mut scene = Scene {
            right: (viewpoint.axes.x_axis * viewpoint.half_view.x).as_vec3(),
            up: (viewpoint.axes.y_axis * viewpoint.half_view.y).as_vec3(),
            forward: viewpoint.axes.z_axis.as_vec3(),
            near: 1e-3 * viewpoint.distance_m().min(10.0) as f32,
            environment,
            occlusion_radius: 0.2 * viewpoint.focus_radius_m() as f32,
            light_count: lights.len() as u32,
            volume_count: volumes.len() as u32,
            size: UVec2::from(size),
            black_body_row: black_body::ROW_OF_TEMPERATURE,
            black_body: *black_body::TABLE,
            ..Default::default()
        };
        scene.lights[..lights.len()].copy_from_slice(&lights);
        for (slot, volume) in scene.volumes.iter_mut().zip(&volumes) {
            *slot = volume.shader;
        }
        let white_cd_m2 = metered * (-camera.exposure_stops).exp2() as f32;
        Ok(Self { frame, viewpoint, scene, surfaces, temperatures_k, volumes, white_cd_m2 })
    }

    pub fn lights(&self) -> &[Light] {
        &self.scene.lights[..self.scene.light_count as usize]
    }

    /// The transform into the shaders' world.
    pub fn shifted(&self, world_from_local: DAffine3) -> DAffine3 {
        DAffine3::from_translation(-self.viewpoint.position_m) * world_from_local
    }

    /// The `override` constants of `volume.wgsl`.
    pub fn volume_constants(&self) -> [(&'static str, f64); 2] {
        let deep = self.volumes.iter().any(|volume| volume.shader.top_shift > 3);
        [("ONE_VOLUME", f64::from(self.volumes.len() == 1)), ("DEEP_INDEX", f64::from(deep))]
    }
}

/// The strongest glows, in the order of their meshes. Any others are still seen to glow.
fn glow_lights(frame: &Frame, origin_m: DVec3, most: usize) -> Vec<Light> {
    let meshes = frame.meshes.iter().enumerate();
    let mut glows: Vec<_> =
        meshes.filter_map(|(surface, mesh)| lights::of_glow(mesh, surface, origin_m)).collect();
    glows.sort_by(|a, b| luminance(b.strength).total_cmp(&luminance(a.strength)));
    glows.truncate(most);
    glows.sort_by_key(|glow| glow.surface);
    glows
}

fn surfaces(frame: &Frame, lights: &[Light], origin_m: DVec3) -> (Vec<Surface>, Vec<f32>) {
    let mut temperatures_k = vec![0.0];
    let surfaces = frame.meshes.iter().zip(0..).map(|(instance, number)| {
        let material = instance.material;
        let light = lights.iter().position(|light| light.surface == number);
        let mut surface = Surface {
            world_from_local: to_shader(
                DAffine3::from_translation(-origin_m) * world_from_mesh(instance),
            ),
            color: material.color.clamp(Vec3::ZERO, Vec3::ONE),
            roughness: material.roughness,
            metallic: material.metallic,
            specular: material.specular,
            light: light.map_or(NONE, |light| light as u32),
            ..Default::default()
        };
        if let Some(glow) = &instance.glow {
            let vertices =
                if glow.temperatures_k.len() > 1 { instance.mesh.positions.len() } else { 1 };
            surface.emissivity = glow.emissivity;
            surface.first_temperature = temperatures_k.len() as u32;
            surface.temperature_stride = u32::from(vertices > 1);
            temperatures_k
                .extend((0..vertices as u32).map(|vertex| lights::kelvin_at(glow, vertex)));
        }
        surface
    });
    (surfaces.collect(), temperatures_k)
}
