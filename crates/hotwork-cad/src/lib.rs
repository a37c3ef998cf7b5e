//! Internal to hotwork, with no stable API: CAD assemblies, their file formats, and lightening
//! within a measured tolerance.

mod algebra;
mod assembly;
mod body;
mod bvh;
mod cache;
mod collision;
mod color;
mod distance;
mod draw;
mod edit;
mod feature;
mod hash;
mod lighten;
mod measure;
mod picture;
mod prepare;
mod read;
mod select;
mod shape;
mod step;
mod topology;
mod write;

pub use assembly::{Assembly, MAX_DEPTH, MAX_NODES, MAX_PLACED_TRIANGLES, Material, Node};
pub use body::{Body, Surface};
pub use cache::Cache;
pub use collision::{Collider, Fit, MAX_PIECES, Primitive, collider};
pub use color::linear_from_srgb;
pub use distance::deviation_m;
pub use draw::load;
pub use feature::{Feature, Kind, features};
pub use lighten::Deviation;
pub use measure::{Moments, THIN_WALL_M, ThinWall, Totals};
pub use picture::deviation_picture;
pub use prepare::{Prepared, Recipe, Report, apply, prepare};
pub use read::{EXTENSIONS, gltf_file, has_unit, is_model_path};
pub use select::Selector;
pub use shape::{Axis, Shape};
pub use step::{USUAL_CHORD_M, is_step_path, opencascade};
pub use write::{Attribute, export_mesh, mesh_files, stage, written_up};

/// What is wrong with a file, as the rest of a sentence that starts with its name.
pub type Cause = String;
