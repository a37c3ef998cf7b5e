//! A frame made ready for the shaders: framed, lit, and shifted so that the camera is at the origin.
//!
//! The shift is done in double precision, so a cell far from the world's origin draws as well as any.

use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, Mat3, Mat4, UVec2, Vec3};
use hotwork_gpu::{Commands, Gpu, GpuError};
use hotwork_record::{Cover, Form, Frame, MeshInstance, RenderMode, Scattering};

use crate::camera::{Viewpoint, outline_points};
use crate::environment::HeldMap;
use crate::lights::{self, luminance};
use crate::phase::Phases;
use crate::shaders::{
    FOG, LIGHT_DIRECTIONAL, LIGHT_FIRE, LIGHT_MAP, LIGHT_POINT, LIGHT_SUN, Light, MAX_LIGHTS,
    MAX_VOLUMES, NONE, Scene, Surface, binding,
};
use crate::surfaces::{CUT_OUT, Cast, ONE_SIDED, Wardrobe, world_from_mesh};
use crate::tables::{TableList, Tables};
use crate::target::Kept;
use crate::volume::{StagedVolume, VolumeStore};
use crate::{RenderError, black_body, sky};

/// The most meshes whose glow lights other things, if there is room among the lights.
const MOST_GLOWS: usize = 24;
/// That of scaled steel.
const PARTICLE_EMISSIVITY: f32 = 0.8;
/// A fire is exposed as this many times white paper.
const FIRE_OVER_WHITE: f32 = 2.5;

pub(crate) fn to_shader(transform: DAffine3) -> Mat4 {
    DMat4::from(transform).as_mat4()
}

/// What the frames have in common, on the GPU.
pub(crate) struct Props {
    gpu: Gpu,
    pub volumes: VolumeStore,
    phases: Phases,
    wardrobe: Wardrobe,
    maps: Kept<u64, Arc<HeldMap>>,
    no_map: wgpu::TextureView,
    tables: Tables,
    samplers: [wgpu::Sampler; 2],
    pub warnings: Vec<String>,
}

/// How a frame is seen.
#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub mode: RenderMode,
    pub size: [u32; 2],
    pub transparent: bool,
    /// How many frames or paths its pixels are the mean of.
    pub samples: u32,
    /// Takes the place of the frame's camera.
    pub viewpoint: Option<Viewpoint>,
}

pub(crate) struct Stage<'a> {
    pub frame: &'a Frame,
    pub viewpoint: Viewpoint,
    pub scene: Box<Scene>,
    pub cast: Cast,
    /// One for each mesh of the cast.
    pub surfaces: Vec<Surface>,
    /// What the surfaces' vertices index. The first is for all that do not glow.
    pub temperatures_k: Vec<f32>,
    pub volumes: Vec<StagedVolume>,
    map: Option<Arc<HeldMap>>,
    tables: TableList,
    /// The luminance of white paper by the lights, and as a fire would have it, before the camera's stops.
    pub metered_cd_m2: [f32; 2],
    /// For each texel of the clouds.
    pub cloud_rays: u32,
}

impl Props {
    pub fn new(gpu: &Gpu) -> Self {
        let repeating = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            address_mode_w: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self {
            gpu: gpu.clone(),
            volumes: VolumeStore::new(gpu),
            phases: Phases::default(),
            wardrobe: Wardrobe::new(gpu),
            maps: Kept::default(),
            no_map: gpu.texture_2d(
                [1; 2],
                wgpu::TextureFormat::Rgba16Float,
                1,
                wgpu::TextureUsages::empty(),
            ),
            tables: Tables::new(gpu),
            samplers: [gpu.linear_sampler(), repeating],
            warnings: Vec::new(),
        }
    }

    pub fn stage<'a>(&mut self, frame: &'a Frame, shot: &Shot) -> Result<Stage<'a>, RenderError> {
        self.phases.sweep();
        self.maps.sweep();
        self.volumes.hold(frame, &mut self.warnings)?;
        let camera = frame.view.camera;
        let needs_framing = camera.position_m.is_none() || camera.target_m.is_none();
        let outline = || if needs_framing { outline_points(frame) } else { Vec::new() };
        let viewpoint =
            shot.viewpoint.map_or_else(|| Viewpoint::new(camera, &outline(), shot.size), Ok)?;
        let volumes = self.volumes.stage(frame, viewpoint.position_m);
        if volumes.len() > MAX_VOLUMES {
            return Err(RenderError::Unfit(format!(
                "there are {} volumes, since one with an `emission` counts twice; use up to {MAX_VOLUMES}",
                volumes.len()
            )));
        }

        let [right, up, forward] = viewpoint.rays().map(|ray| ray.as_vec3());
        let scene = Box::new(Scene {
            right,
            up,
            forward,
            near: 1e-3 * viewpoint.distance_m().min(10.0) as f32,
            occlusion_radius: 0.2 * viewpoint.focus_radius_m() as f32,
            volume_count: volumes.len() as u32,
            size: UVec2::from(shot.size),
            black_body_row: black_body::ROW_OF_TEMPERATURE,
            black_body: *black_body::TABLE,
            shutter: camera.shutter_s as f32,
            most_scatterings: match frame.view.quality.scattering {
                Scattering::Single => 1,
                Scattering::Double => 2,
                Scattering::Multiple => NONE,
            },
            transparent: shot.transparent.into(),
            focus: viewpoint.distance_m() as f32,
            softness: (0.5 * frame.view.quality.softness_rad).tan(),
            ..Default::default()
        });
        let map = frame.environment_map.as_ref().filter(|_| frame.view.sky.is_none());
        let map =
            map.map(|map| self.maps.get(map.revision(), || Arc::new(HeldMap::new(&self.gpu, map))));
        let mut stage = Stage {
            frame,
            viewpoint,
            scene,
            cast: self.wardrobe.cast(frame, &viewpoint, shot.size)?,
            surfaces: Vec::new(),
            temperatures_k: Vec::new(),
            volumes,
            map,
            tables: TableList::default(),
            metered_cd_m2: [0.0; 2],
            cloud_rays: 0,
        };
        stage.light(shot.mode);
        (stage.scene.sky.clouds.view_size, stage.cloud_rays) =
            sky::clouds::sampling(&self.gpu, shot.size, shot.samples);
        stage.fill(&mut self.phases);
        (stage.surfaces, stage.temperatures_k) =
            surfaces(&stage.cast.meshes, stage.lights(), viewpoint.position_m);
        let white_cd_m2 = stage.white_cd_m2();
        let tables = (&mut stage.tables, white_cd_m2);
        self.wardrobe.dress(&mut stage.cast, &mut stage.surfaces, tables, &mut self.warnings);
        Ok(stage)
    }

    /// Sets the resources and the `override` constants of `shaders/`.
    pub fn bind(&mut self, commands: &mut Commands, stage: &Stage) -> Result<(), GpuError> {
        self.volumes.bind(commands)?;
        self.tables.bind(commands, &stage.tables);
        self.wardrobe.bind(commands, &stage.cast);
        let map = stage.map.as_ref().map_or(&self.no_map, |map| &map.texture);
        let volumes = &stage.volumes;
        let fields =
            || volumes.iter().flat_map(|volume| [volume.shader.density, volume.shader.heat]);
        commands
            .bind(binding::SCENE, &self.gpu.uniform(&*stage.scene))
            .bind(binding::SURFACES, &self.gpu.storage("the materials", &stage.surfaces)?)
            .bind(binding::TRILINEAR, &self.samplers[0])
            .bind(binding::REPEATING, &self.samplers[1])
            .bind(binding::ENVIRONMENT_MAP, map)
            .set("HAS_MESHES", !stage.surfaces.is_empty())
            .set("HAS_VOLUMES", !volumes.is_empty())
            .set("ONE_VOLUME", volumes.len() == 1)
            .set("DEEP_INDEX", fields().any(|field| field.top_shift > 3))
            .set("WARPED", volumes.iter().any(StagedVolume::is_warped))
            .set("HAS_FIRE", volumes.iter().any(|v| v.only_shines() || v.shader.black_body > 0.0))
            .set("HAS_TABLES", stage.media().any(|medium| medium.table != NONE))
            .set("CHROMATIC", stage.is_chromatic(RenderMode::Reference))
            .set("HAS_FOG", stage.has_fog())
            .set("HAS_SKY", stage.frame.view.sky.is_some())
            .set("HAS_CLOUDS", stage.scene.sky.has_clouds())
            .set("HAS_MAP", stage.map.is_some())
            .set("HAS_LAMPS", stage.lights().iter().any(|light| light.kind >= LIGHT_POINT))
            .set("ONE_LIGHT", stage.lights().len() == 1);
        Ok(())
    }
}

impl Stage<'_> {
    /// Lists the lights, with the environment's first, and meters them.
    fn light(&mut self, mode: RenderMode) {
        let (frame, scene, origin_m) = (self.frame, &mut *self.scene, self.viewpoint.position_m);
        let (environment, listed) = lights::listed(&frame.view, &self.viewpoint);
        let mut lights = Vec::new();
        let mut all_around = environment;
        (scene.environment, scene.ambient) = (environment, environment);
        if let Some(map) = &self.map {
            scene.map_turn = frame.view.environment.map_or(0.0, |own| own.turn_rad as f32);
            let turn = Mat3::from_rotation_z(scene.map_turn);
            scene.environment *= map.scale;
            scene.map_ceiling = luminance(environment) * map.ceiling;
            (scene.ambient, scene.ambient_slope) =
                (environment * map.ambient.0, turn * map.ambient.1);
            all_around *= map.mean;
            if mode == RenderMode::Reference {
                scene.first_map_chance = self.tables.add(&map.chances);
                lights.push(lights::distant(
                    LIGHT_MAP,
                    Vec3::Z,
                    all_around * std::f32::consts::TAU,
                ));
            } else {
                let peak = |(towards, light): &(Vec3, Vec3)| {
                    lights::distant(LIGHT_DIRECTIONAL, turn * towards, environment * light)
                };
                lights.extend(map.peaks.iter().map(peak));
            }
        }
        if let Some(own) = &frame.view.sky {
            let middle = |volume: &StagedVolume| {
                volume.world_from_index.transform_point3(volume.body.centre()).z
            };
            let cloud_m =
                self.volumes.iter().map(middle).sum::<f64>() / self.volumes.len().max(1) as f64;
            scene.sky = sky::stage(
                own,
                origin_m.z,
                if self.volumes.is_empty() { origin_m.z } else { cloud_m },
            );
            let camera_m = origin_m.with_z(scene.sky.altitude.into());
            scene.sky.clouds = sky::clouds::stage(frame.weather.as_ref(), camera_m);
            let (sun, ambient) = sky::rough_light(&scene.sky);
            (scene.ambient, scene.ambient_slope) = (ambient, Vec3::ZERO);
            all_around = ambient + sun / std::f32::consts::PI;
            // Paths choose the sun by this weight, since its true strength takes a look-up.
            let weight = luminance(all_around) * std::f32::consts::PI;
            let light =
                lights::distant(LIGHT_SUN, scene.sky.to_sun, Vec3::splat(own.illuminance_lx));
            lights.push(Light { position: Vec3::splat(weight), ..light });
        }
        let metered_cd_m2 = lights::metered_white_cd_m2(all_around, &listed, &self.viewpoint);
        self.metered_cd_m2[0] = sky::adapted_cd_m2(&scene.sky, metered_cd_m2);
        let on =
            listed.into_iter().zip(0..).filter(|(_, number)| !frame.switched_off.contains(number));
        lights.extend(on.map(|(light, _)| light));

        for (volume, number) in self.volumes.iter_mut().zip(0..) {
            let Some(fire) = volume.fire.as_ref().filter(|_| lights.len() < MAX_LIGHTS) else {
                continue;
            };
            self.metered_cd_m2[1] =
                self.metered_cd_m2[1].max(fire.luminance_cd_m2 / FIRE_OVER_WHITE);
            volume.shader.light = lights.len() as u32;
            volume.shader.first_chance = self.tables.add(&fire.chances);
            let centre = volume.shader.world_from_fire.transform_point3(fire.centre.as_vec3());
            lights.push(Light {
                kind: LIGHT_FIRE,
                radius_squared: fire.radius_m * fire.radius_m,
                first_emitter: number,
                ..lights::point(centre, fire.intensity_cd)
            });
        }
        lights.extend(glow_lights(
            &self.cast.meshes,
            origin_m,
            MOST_GLOWS.min(MAX_LIGHTS - lights.len()),
        ));
        scene.light_count = lights.len() as u32;
        scene.lights[..lights.len()].copy_from_slice(&lights);
    }

    /// Lists the volumes and the media.
    fn fill(&mut self, phases: &mut Phases) {
        for (number, volume) in self.volumes.iter().enumerate() {
            self.scene.volumes[number] = volume.shader;
            let medium = &mut self.scene.media[number];
            *medium = phases.stage(&volume.medium, &mut self.tables);
            if volume.only_shines() {
                (medium.tint, medium.diffuse, medium.absorbing) = (Vec3::ZERO, 0.0, 0.0);
            }
        }
        if let Some(fog) = self.frame.view.fog {
            let extinction = fog.medium.extinction_per_m.unwrap_or(0.0)
                * fog.medium.extinction_color.max_element();
            let base = fog.base_m - self.viewpoint.position_m.z;
            self.scene.fog = Vec3::new(extinction, base as f32, fog.height_m.recip() as f32);
            self.scene.media[FOG] = phases.stage(&fog.medium, &mut self.tables);
        }
    }

    /// The luminance that this frame by itself would be exposed for, as that of white paper.
    pub fn white_cd_m2(&self) -> f32 {
        self.exposed_cd_m2(self.metered_cd_m2[1])
    }

    /// The same, once fires have asked for a white of `fire_cd_m2`.
    pub fn exposed_cd_m2(&self, fire_cd_m2: f32) -> f32 {
        let white = Some(self.metered_cd_m2[0].max(fire_cd_m2)).filter(|white| *white > 0.0);
        white.unwrap_or(lights::UNLIT_WHITE_CD_M2)
            * (-self.frame.view.camera.exposure_stops).exp2() as f32
    }

    pub fn size(&self) -> [u32; 2] {
        self.scene.size.into()
    }

    pub fn lights(&self) -> &[Light] {
        &self.scene.lights[..self.scene.light_count as usize]
    }

    pub fn has_fog(&self) -> bool {
        self.scene.fog.x > 0.0
    }

    pub fn has_map(&self) -> bool {
        self.map.is_some()
    }

    fn media(&self) -> impl Iterator<Item = &crate::shaders::Medium> {
        let fog = self.has_fog().then_some(&self.scene.media[FOG]);
        self.scene.media[..self.volumes.len()].iter().chain(fog)
    }

    /// Whether the colours are stopped at different rates. `realtime` moves scattering out of extinction,
    /// so there a coloured albedo does that too. Only `reference` tracks the air.
    pub fn is_chromatic(&self, mode: RenderMode) -> bool {
        let uneven = |color: Vec3| color.min_element() < color.max_element();
        match mode {
            RenderMode::Realtime => {
                self.media().any(|medium| uneven(medium.tint) || uneven(medium.albedo))
            }
            RenderMode::Reference => {
                self.frame.view.sky.is_some() || self.media().any(|medium| uneven(medium.tint))
            }
        }
    }

    /// The transform into the shaders' world.
    pub fn shifted(&self, world_from_local: DAffine3) -> DAffine3 {
        DAffine3::from_translation(-self.viewpoint.position_m) * world_from_local
    }
}

/// The strongest glows, in the order of their meshes. Any others are still seen to glow.
fn glow_lights(meshes: &[MeshInstance], origin_m: DVec3, most: usize) -> Vec<Light> {
    let meshes = meshes.iter().enumerate();
    let mut glows: Vec<_> =
        meshes.filter_map(|(surface, mesh)| lights::of_glow(mesh, surface, origin_m)).collect();
    glows.sort_by(|a, b| luminance(b.strength).total_cmp(&luminance(a.strength)));
    glows.truncate(most);
    glows.sort_by_key(|glow| glow.surface);
    glows
}

fn surfaces(
    meshes: &[MeshInstance],
    lights: &[Light],
    origin_m: DVec3,
) -> (Vec<Surface>, Vec<f32>) {
    let mut temperatures_k = vec![0.0];
    let surfaces = meshes.iter().zip(0..).map(|(instance, number)| {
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
            // Particles have their own temperatures.
            emissivity: if matches!(instance.form, Form::Whole) {
                0.0
            } else {
                PARTICLE_EMISSIVITY
            },
            look: NONE,
            emission: material.emission_cd_m2,
            holes: (ONE_SIDED * u32::from(material.one_sided))
                | (CUT_OUT * u32::from(material.cover != Cover::Opaque)),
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
