//! What to draw at one moment. It knows nothing of steel or machines.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, DVec3, Vec3};
use hotwork_mesh::TriMesh;
use hotwork_vdb::Grid;
use serde::{Deserialize, Serialize};

/// Shared, immutable data with a revision number, so that a renderer uploads it once.
#[derive(Debug)]
pub struct Handle<T> {
    revision: u64,
    data: Arc<T>,
}

impl<T> Handle<T> {
    /// Wraps data under a revision that no other handle has had.
    pub fn new(data: T) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { revision: NEXT.fetch_add(1, Ordering::Relaxed), data: Arc::new(data) }
    }

    /// Equal revisions mean equal data.
    pub fn revision(&self) -> u64 {
        self.revision
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self { revision: self.revision, data: Arc::clone(&self.data) }
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

/// Everything in one picture.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Camera and lights.
    pub view: View,
    /// Opaque surfaces.
    pub meshes: Vec<MeshInstance>,
    /// Smoke and clouds.
    pub volumes: Vec<VolumeInstance>,
}

impl Frame {
    /// The most meshes in one frame.
    pub const MAX_MESHES: usize = 65_535;
    /// The most volumes in one frame.
    pub const MAX_VOLUMES: usize = 32;
}

/// Camera and lights, as the scene gave them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// The camera.
    pub camera: Camera,
    /// Light from all around. With neither this nor a light, the renderer lights the picture itself.
    pub environment: Option<Environment>,
    /// At most [`View::MAX_LIGHTS`].
    pub lights: Vec<Light>,
}

impl View {
    /// The most lights that a scene may list.
    pub const MAX_LIGHTS: usize = 16;
}

/// A pinhole camera. The renderer chooses what is left out, so that everything is in view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Camera {
    /// Where it stands.
    pub position_m: Option<DVec3>,
    /// What it looks at.
    pub target_m: Option<DVec3>,
    /// The direction that is up in the picture.
    pub up: DVec3,
    /// The angle from the bottom of the picture to its top.
    pub fov_y_rad: f64,
    /// Brightens tone-mapped pictures by this many doublings over the metered exposure.
    pub exposure_stops: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            position_m: None,
            target_m: None,
            up: DVec3::Z,
            fov_y_rad: 35.0_f64.to_radians(),
            exposure_stops: 0.0,
        }
    }
}

/// Light that is the same from every direction, and is the background.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    /// Its luminance, whatever its colour.
    pub luminance_cd_m2: f32,
    /// Its tint in linear Rec. 709.
    pub color: Vec3,
}

/// A light of no size, never seen directly. `color` is a linear tint that leaves its strength alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Light {
    /// Parallel light, as from the sun.
    Directional {
        /// The way that the light travels; any length but zero.
        direction: DVec3,
        /// On a plane that faces it.
        illuminance_lx: f32,
        /// Its tint.
        color: Vec3,
    },
    /// Light from a point, the same in all directions.
    Point {
        /// Where it is.
        position_m: DVec3,
        /// Its strength.
        intensity_cd: f32,
        /// Its tint.
        color: Vec3,
    },
    /// A cone of light from a point.
    Spot {
        /// Where it is.
        position_m: DVec3,
        /// The cone's axis; any length but zero.
        direction: DVec3,
        /// Its strength on the axis.
        intensity_cd: f32,
        /// Full strength out to this angle from the axis.
        inner_angle_rad: f64,
        /// Dark beyond this angle from the axis, which is at most a right angle.
        outer_angle_rad: f64,
        /// Its tint.
        color: Vec3,
    },
}

/// An opaque surface in the metallic-roughness model. Both sides look the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Material {
    /// Reflectance in linear Rec. 709, from 0 to 1.
    pub color: Vec3,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// From 0, paint or stone, to 1, bare metal.
    pub metallic: f32,
    /// Scales the gloss of a non-metal: 0 is perfectly matt, 1 reflects 4 % head on.
    pub specular: f32,
    /// Multiplies positions about the mesh's own origin, before the instance's transform.
    pub local_scale: Vec3,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec3::splat(0.6),
            roughness: 0.6,
            metallic: 0.0,
            specular: 1.0,
            local_scale: Vec3::ONE,
        }
    }
}

/// Light that a surface gives off by its heat, after Planck's law.
#[derive(Clone, Debug)]
pub struct Glow {
    /// The share of a black body's radiance, from 0 to 1.
    pub emissivity: f32,
    /// One temperature for each vertex, or a single one for the whole mesh.
    pub temperatures_k: Vec<f32>,
}

/// A mesh at a place.
#[derive(Clone, Debug)]
pub struct MeshInstance {
    /// The triangles.
    pub mesh: Handle<TriMesh>,
    /// Where they stand.
    pub world_from_local: DAffine3,
    /// How they reflect.
    pub material: Material,
    /// How they glow.
    pub glow: Option<Glow>,
}

/// How a volume's density absorbs and scatters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Medium {
    /// Extinction per metre of the world at density 1. With none, the renderer picks one that shows the shape.
    pub extinction_per_m: Option<f32>,
    /// The share of extinction that is scattering, in linear Rec. 709.
    pub albedo: Vec3,
    /// The Henyey-Greenstein mean cosine, above -1 and below 1. Zero is isotropic.
    pub anisotropy: f32,
}

impl Default for Medium {
    fn default() -> Self {
        Self { extinction_per_m: None, albedo: Vec3::splat(0.9), anisotropy: 0.0 }
    }
}

/// A density grid at a place. Density is trilinear between voxel centres, and zero where
/// a voxel is inactive or negative.
#[derive(Clone, Debug)]
pub struct VolumeInstance {
    /// The density, with a linear transform.
    pub grid: Handle<Grid<f32>>,
    /// Applied after the grid's own transform.
    pub world_from_local: DAffine3,
    /// What the density is made of.
    pub medium: Medium,
}
