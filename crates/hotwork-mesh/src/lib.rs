//! Internal to hotwork, with no stable API: triangle meshes and their file formats.

mod algebra;
mod box_tree;
mod clearance;
mod distance;
mod format;
mod measure;
mod mesh;
mod normals;
mod primitive;
mod sets;

pub use algebra::outer;
pub use box_tree::BoxTree;
pub use clearance::{Approach, Gap, Hint, Hull, Overlap};
pub use distance::{segment_distance, segment_distance_squared, triangle_distance_squared};
pub use format::{
    EXTENSIONS, MAX_FILE_BYTES, MAX_TRIANGLES, MeshFile, Object, Part, StlSolid, Texture, UpAxis,
    load, parse, parse_stl, write_stl,
};
pub use measure::Bounds;
pub use mesh::TriMesh;
pub use normals::CREASE_RAD;
pub use sets::Sets;
