//! What the last picture showed, and so how much of it the next may use.
//!
//! The CPU knows what has changed, which is surer than guessing it from noisy pixels. If nothing has,
//! pictures are averaged without limit, and so come to rest. Otherwise the past counts for as many frames
//! as it takes the light to change by a set share. A light that is switched ends it at once.

use glam::{DAffine3, DVec3, Mat4, Vec3};
use hotwork_gpu::{Commands, GpuError, Shader, shader, shared_struct};
use hotwork_record::{Fog, Medium, Quality};

use super::{LAYERS, SAMPLES};
use crate::camera::Viewpoint;
use crate::lights::luminance;
use crate::shaders::{FOG, LIGHT_GLOW, LIGHT_POINT, Light, Sky, Surface, VOLUME, binding};
use crate::stage::{Stage, to_shader};
use crate::surfaces::{Poses, is_rigid, world_from_mesh};
use crate::tables::Table;
use crate::volume::Shape;

pub(super) static MOTION: Shader = shader!("motion.wgsl", LAYERS, SAMPLES, VOLUME);

/// The most frames that the past counts for once anything moves: in the probes, and in the picture.
const PROBE_FRAMES: f32 = 24.0;
const PICTURE_FRAMES: f32 = 4.0;
/// Once all has been still for this many pictures, the past counts for only this share of the time since.
/// A mean of all of it would never lose the light of what has gone.
const SETTLING: (u32, f32) = (4, 0.25);
/// The share by which the light, or an angle in radians, may change within that time.
const TOLERANCE: f32 = 0.06;
/// A volume whose shape changes is taken to change its light by this share in a frame.
const CHURN: f32 = 0.02;

shared_struct! {
    pub(crate) struct History {
        most_pictures: f32,
        blend: f32,
        changed: u32,
        interval: f32,
        focus_ratio: f32,
    }
}

/// What must be the same for the past to be of any use.
#[derive(PartialEq)]
struct Fixed {
    size: [u32; 2],
    transparent: u32,
    quality: Quality,
    fog: Option<Fog>,
    /// Its revision and its turn.
    map: (Option<u64>, f32),
    media: Vec<Medium>,
    has_meshes: bool,
}

/// A picture's frame, as far as it bears on the next. Places are in the frame's own world.
#[derive(PartialEq)]
pub(super) struct Seen {
    pub viewpoint: Viewpoint,
    fixed: Fixed,
    environment: Vec3,
    sky: Sky,
    /// With its place, and its illuminance at the camera's target.
    lights: Vec<(Light, DVec3, f32)>,
    volumes: Vec<(Shape, DAffine3)>,
    /// Each one's revision, and its place if it is rigid.
    meshes: Vec<(u64, Option<DAffine3>)>,
    pub poses: Poses,
    looks: (Vec<Surface>, Vec<f32>, Option<Table>, Vec<Option<u64>>),
}

impl Seen {
    pub fn of(stage: &Stage) -> Self {
        let (frame, scene, viewpoint) = (stage.frame, &stage.scene, stage.viewpoint);
        let target = (viewpoint.target_m - viewpoint.position_m).as_vec3();
        let light = |light: &Light| {
            let near = Light {
                radius_squared: (0.25 * viewpoint.focus_radius_m() as f32).powi(2),
                ..*light
            };
            let place = if light.kind >= LIGHT_POINT {
                light.position.as_dvec3() + viewpoint.position_m
            } else {
                DVec3::ZERO
            };
            (*light, place, near.illuminance_near_lx(target, 0.0))
        };
        let map = frame.environment_map.as_ref().map(|map| map.revision());
        let meshes = &stage.cast.meshes;
        let details = meshes.iter().map(|mesh| mesh.details.as_ref().map(|own| own.revision()));
        let media = stage.volumes.iter().map(|volume| volume.medium).collect();
        Self {
            viewpoint,
            fixed: Fixed {
                size: stage.size(),
                transparent: scene.transparent,
                quality: frame.view.quality,
                fog: frame.view.fog,
                map: (map, scene.map_turn),
                media,
                has_meshes: !frame.meshes.is_empty(),
            },
            environment: scene.ambient,
            sky: scene.sky,
            lights: stage.lights().iter().map(light).collect(),
            volumes: stage
                .volumes
                .iter()
                .map(|volume| (volume.shape, volume.world_from_local))
                .collect(),
            meshes: (meshes.iter())
                .map(|mesh| (mesh.mesh.revision(), is_rigid(mesh).then(|| world_from_mesh(mesh))))
                .collect(),
            poses: stage.cast.poses.clone(),
            looks: (
                stage.surfaces.clone(),
                stage.temperatures_k.clone(),
                stage.cast.looks.clone(),
                details.collect(),
            ),
        }
    }

    /// About the share by which the light has changed since `past`. It is infinite if that is of no use.
    fn change_since(&self, past: &Self) -> f32 {
        // Glows come and go as steel cools, and are too faint by then to matter.
        let listed =
            |seen: &Self| seen.lights.iter().filter(|light| light.0.kind != LIGHT_GLOW).count();
        if self.fixed != past.fixed || listed(self) != listed(past) {
            return f32::INFINITY;
        }
        let around = std::f32::consts::PI * luminance(self.environment);
        let total =
            self.lights.iter().map(|light| light.2).sum::<f32>() + around + f32::MIN_POSITIVE;
        let relative = |a: Vec3, b: Vec3| {
            (a - b).abs().max_element() / a.max(b).max_element().max(f32::MIN_POSITIVE)
        };
        let radius_m = self.viewpoint.focus_radius_m();
        let mut change = relative(self.environment, past.environment) * around / total;
        for ((now, place, lux), (then, old_place, old_lux)) in self.lights.iter().zip(&past.lights)
        {
            let dimmed = relative(now.strength, then.strength);
            if now.kind <= LIGHT_POINT && (dimmed > 0.5 || now.kind != then.kind) {
                return f32::INFINITY;
            }
            let moved = (place.distance(*old_place) / radius_m) as f32
                + now.direction.distance(then.direction);
            // A lamp is the strongest light somewhere, however weak it is at the target.
            let least = if now.kind == LIGHT_POINT { 0.5 } else { 0.0 };
            change += (dimmed + moved) * (lux.max(*old_lux) / total).clamp(least, 1.0);
        }
        let turned = |a: DVec3, b: DVec3| a.normalize().distance(b.normalize()) as f32;
        let volumes = self.volumes.iter().zip(&past.volumes).map(|(now, then)| {
            let axes = (0..3).map(|axis| turned(now.1.matrix3.col(axis), then.1.matrix3.col(axis)));
            axes.fold(if now.0 == then.0 { 0.0 } else { CHURN }, f32::max)
        });
        // Light that has scattered many times changes slowly with the direction that it is seen from.
        let view = 0.5 * turned(self.viewpoint.axes.z_axis, past.viewpoint.axes.z_axis);
        change + volumes.fold(view, f32::max)
    }

    /// About how many pixels the edge of a lamp's beam or shadow may have moved.
    fn lamps_moved_px(&self, past: &Self) -> f32 {
        let radius_m = self.viewpoint.focus_radius_m();
        let lamps =
            self.lights.iter().zip(&past.lights).filter(|(now, _)| now.0.kind == LIGHT_POINT);
        let moved = lamps.map(|(now, then)| {
            (now.1.distance(then.1) / radius_m) as f32 + now.0.direction.distance(then.0.direction)
        });
        moved.fold(0.0, f32::max) * self.fixed.size[1] as f32
    }

    /// As `motions` in the shader.
    fn motions(&self, past: &Self) -> Vec<Mat4> {
        let pixel_from_world = past.viewpoint.pixel_from_world(past.fixed.size);
        let unshifted = DAffine3::from_translation(self.viewpoint.position_m);
        let moved = |then: DAffine3, now: DAffine3| {
            to_shader(pixel_from_world * then * now.inverse() * unshifted)
        };
        let still = moved(DAffine3::IDENTITY, DAffine3::IDENTITY);
        let mut motions = vec![still; FOG + 2 + self.meshes.len()];
        let volumes =
            self.volumes.iter().zip(&past.volumes).map(|(now, then)| (then.1, now.1)).zip(1..);
        let earlier =
            self.poses.numbers_in(&past.poses).into_iter().zip(&self.meshes).zip(FOG + 2..);
        let meshes = earlier
            .filter_map(|((then, now), number)| Some(((past.meshes[then?].1?, now.1?), number)));
        for ((then, now), number) in volumes.chain(meshes) {
            motions[number] = Some(moved(then, now)).filter(Mat4::is_finite).unwrap_or(still);
        }
        for (motion, _) in
            motions[FOG + 2..].iter_mut().zip(&self.meshes).filter(|(_, mesh)| mesh.1.is_none())
        {
            motion.w_axis.w = 0.0;
        }
        motions
    }
}

/// The last picture.
pub(super) struct Past {
    pub seen: Seen,
    pub time_s: f64,
    /// How many frames its pixels are the mean of.
    pub frames: f32,
    /// The pictures since the last change, if it holds anything from before that.
    pub still: Option<u32>,
}

/// What a picture may take from the last.
pub(super) struct Reuse {
    /// In frames.
    probes: f32,
    pub picture: f32,
    pub still: Option<u32>,
    changed: bool,
}

impl Reuse {
    /// `restless` says that something may have changed which the frame does not show.
    pub fn of(seen: &Seen, past: Option<&Past>, restless: bool) -> Self {
        let Some(past) = past else {
            return Self { probes: 0.0, picture: 0.0, still: None, changed: true };
        };
        if past.seen == *seen && !restless {
            let still = past.still.map(|count| count.saturating_add(1));
            let probes = still.filter(|count| *count >= SETTLING.0);
            let probes =
                probes.map_or(1e6, |count| (SETTLING.1 * count as f32).max(PICTURE_FRAMES));
            return Self { probes, picture: past.frames.min(probes), still, changed: false };
        }
        let frames = TOLERANCE / seen.change_since(&past.seen).max(1e-9);
        let probes = if frames < 0.25 { 0.0 } else { frames.min(PROBE_FRAMES) };
        // No motion vector follows a beam, so the picture lags behind one by at most half a pixel.
        let keeping_up = 0.5 / seen.lamps_moved_px(&past.seen);
        let picture = probes.min(PICTURE_FRAMES).min(past.frames).min(keeping_up);
        Self { probes, picture, still: (probes > 0.0).then_some(0), changed: true }
    }

    pub fn has_past(&self) -> bool {
        self.probes > 0.0
    }

    /// Tells the shaders, for a picture of `frames` frames.
    pub fn bind(
        &self,
        commands: &mut Commands,
        (seen, time_s): (&Seen, f64),
        past: Option<&Past>,
        frames: u32,
    ) -> Result<(), GpuError> {
        let then = past.map_or(seen, |past| &past.seen);
        let history = History {
            most_pictures: self.probes,
            blend: frames as f32 / (self.picture + frames as f32),
            changed: self.changed.into(),
            // The matter of a grid that has not changed has not moved, whatever its velocity.
            interval: past
                .filter(|_| seen.volumes != then.volumes)
                .map_or(0.0, |past| (time_s - past.time_s) as f32),
            focus_ratio: (then.viewpoint.distance_m() / seen.viewpoint.distance_m()) as f32,
        };
        let gpu = commands.gpu().clone();
        commands.bind(binding::HISTORY, &gpu.uniform(&history));
        commands.bind(binding::MOTIONS, &gpu.storage("the motions", &seen.motions(then))?);
        Ok(())
    }
}
