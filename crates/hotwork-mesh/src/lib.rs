//! Internal to hotwork, with no stable API: triangle meshes and their file formats.

mod mesh;

pub use mesh::TriMesh;
