//! The WGSL that both modes share, and the Rust twins of its structs. The WGSL explains the fields.

#[cfg(test)]
mod tests;

use glam::{Mat4, UVec2, UVec3, Vec2, Vec3, Vec4};
use hotwork_gpu::{Shader, shader, shared_struct};

pub(crate) static MATH: Shader = shader!("math.wgsl");
pub(crate) static SCENE: Shader = shader!("scene.wgsl", MATH);
pub(crate) static SURFACE: Shader = shader!("surface.wgsl", SCENE);
pub(crate) static VOLUME: Shader = shader!("volume.wgsl", SCENE);
static MEDIUM: Shader = shader!("medium.wgsl", SCENE);
static CLOUD_COVER: Shader = shader!("cloud_cover.wgsl", SCENE);
pub(crate) static ATMOSPHERE: Shader = shader!("atmosphere.wgsl", MEDIUM, CLOUD_COVER);
pub(crate) static LIGHTS: Shader = shader!("lights.wgsl", ATMOSPHERE);

/// The bindings that several passes share. Those under 10 are each pass's own.
pub(crate) mod binding {
    pub const SCENE: u32 = 10;
    pub const SURFACES: u32 = 11;
    pub const CELLS: u32 = 12;
    pub const BRICKS: u32 = 13;
    pub const TRILINEAR: u32 = 14;
    pub const REPEATING: u32 = 15;
    pub const NOISE: u32 = 16;
    pub const VELOCITIES: u32 = 17;
    pub const TABLES: u32 = 18;
    pub const ENVIRONMENT_MAP: u32 = 19;
    pub const REALTIME: u32 = 20;
    pub const SHADOW_ATLAS: u32 = 21;
    pub const VOLUME_SHADOWS: u32 = 23;
    pub const VOLUME_MAPS: u32 = 24;
    pub const AIR_DEPTHS: u32 = 25;
    pub const AIR_GLOW: u32 = 26;
    pub const SKY_VIEWS: u32 = 27;
    pub const AERIAL_LIGHT: u32 = 28;
    pub const AERIAL_TRANSMITTANCE: u32 = 29;
    pub const DEPTHS: u32 = 30;
    pub const GBUFFER: u32 = 31;
    /// The first of the shading pass's four.
    pub const LAYERS: u32 = 32;
    /// The first of the march's three textures.
    pub const MARCHED: u32 = 36;
    /// The first of its three buffers.
    pub const MEANS: u32 = 39;
    pub const OCCLUSION: u32 = 42;
    pub const HISTORY: u32 = 43;
    pub const MOTIONS: u32 = 44;
    pub const BUDGET: u32 = 45;
    pub const POSES: u32 = 60;
    pub const DETAILS: u32 = 61;
    pub const TEXELS: u32 = 62;
    pub const TEMPERATURES: u32 = 63;
    /// The G-buffer's second target and its third.
    pub const LOOKS: u32 = 64;
    pub const SHIFTS: u32 = 65;
    pub const COMPUTED_DEPTHS: u32 = 66;
    pub const COMPUTED_SAMPLES: u32 = 67;
    pub const CLOUDS: u32 = 70;
}

pub(crate) const NONE: u32 = u32::MAX;
/// The listed lights, and room for those of the sky, fires and glowing meshes.
pub(crate) const MAX_LIGHTS: usize = hotwork_record::View::MAX_LIGHTS + 16;
pub(crate) const MAX_VOLUMES: usize = hotwork_record::Frame::MAX_VOLUMES;
/// The fog's place among the media.
pub(crate) const FOG: usize = MAX_VOLUMES;
pub(crate) const BLACK_BODY_ROWS: usize = 96;
pub(crate) const RAYLEIGH: u32 = NONE - 1;

pub(crate) const LIGHT_DIRECTIONAL: u32 = 0;
pub(crate) const LIGHT_SUN: u32 = 1;
pub(crate) const LIGHT_MAP: u32 = 2;
/// This kind and those after it have a position.
pub(crate) const LIGHT_POINT: u32 = 3;
pub(crate) const LIGHT_GLOW: u32 = 4;
pub(crate) const LIGHT_FIRE: u32 = 5;

shared_struct! {
    pub(crate) struct Light {
        position: Vec3,
        kind: u32,
        direction: Vec3,
        cos_outer: f32,
        strength: Vec3,
        cos_inner: f32,
        radius_squared: f32,
        surface: u32,
        first_emitter: u32,
        emitter_count: u32,
    }
}

shared_struct! {
    pub(crate) struct Field {
        index_from_world: Mat4,
        lower: Vec3,
        first_cell: u32,
        upper: Vec3,
        top_shift: u32,
        top_cells: UVec3,
        scale: f32,
    }
}

shared_struct! {
    pub(crate) struct Volume {
        walked: Field,
        density: Field,
        heat: Field,
        noise_from_world: Mat4,
        velocity_from_world: Mat4,
        world_from_velocity: Mat4,
        world_from_fire: Mat4,
        fire_from_world: Mat4,
        velocity_lower: Vec3,
        first_chance: u32,
        velocity_upper: Vec3,
        light: u32,
        glow: Vec3,
        peak: f32,
        kelvin: f32,
        black_body: f32,
        distort: f32,
        erode: f32,
        churn: Vec3,
        longest_step: f32,
    }
}

shared_struct! {
    pub(crate) struct Medium {
        tint: Vec3,
        table: u32,
        albedo: Vec3,
        cut: f32,
        lobes: Vec3,
        peak: f32,
        diffuse: f32,
        absorbing: f32,
        _padding: [u32; 2],
    }
}

shared_struct! {
    pub(crate) struct Sky {
        to_sun: Vec3,
        altitude: f32,
        ground_color: Vec3,
        haze: f32,
        ozone: f32,
        illuminance: f32,
        cloud_altitude: f32,
        sun: u32,
        night: Vec3,
        _padding: u32,
        clouds: Clouds,
    }
}

shared_struct! {
    pub(crate) struct Clouds {
        layers: [Vec4; 3],
        over: [Vec4; 4],
        seeds: glam::UVec4,
        offset: Vec2,
        view_size: Vec2,
        age: f32,
        top: f32,
        _padding: [u32; 2],
    }
}

shared_struct! {
    pub(crate) struct Scene {
        right: Vec3,
        light_count: u32,
        up: Vec3,
        volume_count: u32,
        forward: Vec3,
        near: f32,
        environment: Vec3,
        occlusion_radius: f32,
        ambient: Vec3,
        map_turn: f32,
        ambient_slope: Vec3,
        map_ceiling: f32,
        fog: Vec3,
        first_map_chance: u32,
        size: UVec2,
        black_body_row: Vec2,
        shutter: f32,
        most_scatterings: u32,
        transparent: u32,
        focus: f32,
        softness: f32,
        _softness_padding: [u32; 3],
        sky: Sky,
        lights: [Light; MAX_LIGHTS],
        volumes: [Volume; MAX_VOLUMES],
        media: [Medium; MAX_VOLUMES + 1],
        black_body: [Vec4; BLACK_BODY_ROWS],
    }
}

shared_struct! {
    pub(crate) struct Surface {
        world_from_local: Mat4,
        color: Vec3,
        roughness: f32,
        metallic: f32,
        specular: f32,
        emissivity: f32,
        first_temperature: u32,
        temperature_stride: u32,
        light: u32,
        pose: u32,
        look: u32,
        emission: Vec3,
        holes: u32,
    }
}
