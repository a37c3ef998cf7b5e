//! Internal to hotwork, with no stable API: triangle meshes and their file formats.

mod format;
mod measure;
mod mesh;
mod normals;
mod primitive;

pub use format::{
    EXTENSIONS, MAX_TRIANGLES, MeshFile, Part, UpAxis, is_mesh_path, load, write_stl,
};
pub use measure::Bounds;
pub use mesh::TriMesh;
pub use normals::CREASE_RAD;
