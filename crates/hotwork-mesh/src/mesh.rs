//! The indexed triangle mesh that every other crate passes around.

use glam::{DAffine3, Vec3};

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

impl TriMesh {
    /// The three corners of each triangle.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + '_ {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.positions[index as usize]))
    }

    /// This mesh in another frame. A mirror image is wound again, so that it still faces outwards.
    #[must_use]
    pub fn transformed(mut self, target_from_source: DAffine3) -> Self {
        let linear = target_from_source.matrix3;
        let mirrored = linear.determinant() < 0.0;
        // The cofactors are the inverse transpose up to a factor, and exist for a flattened mesh too.
        let (x, y, z) = (linear.x_axis, linear.y_axis, linear.z_axis);
        let cofactors = glam::DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * if mirrored { -1.0 } else { 1.0 };
        for position in &mut self.positions {
            *position = target_from_source.transform_point3(position.as_dvec3()).as_vec3();
        }
        for normal in &mut self.normals {
            *normal = (cofactors * normal.as_dvec3())
                .try_normalize()
                .map_or(*normal, |unit| unit.as_vec3());
        }
        if mirrored {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        self
    }

    /// Adds the triangles of `other`.
    pub fn append(&mut self, other: &Self) {
        let first = self.positions.len() as u32;
        self.positions.extend(&other.positions);
        self.normals.extend(&other.normals);
        self.triangles
            .extend(other.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    }
}
