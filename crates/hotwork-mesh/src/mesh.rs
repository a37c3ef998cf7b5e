//! The indexed triangle mesh that every other crate passes around.

use glam::Vec3;

/// An indexed triangle mesh in metres, wound counter-clockwise as seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TriMesh {
    /// Vertex positions.
    pub positions: Vec<Vec3>,
    /// One unit normal for each vertex. A sharp edge has a vertex for each side.
    pub normals: Vec<Vec3>,
    /// Three vertex indices for each triangle.
    pub triangles: Vec<[u32; 3]>,
}
