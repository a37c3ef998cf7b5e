//! Meshes in one buffer, so that one dispatch can draw them all.

use std::collections::{BTreeMap, HashMap};

use hotwork_gpu::{Gpu, GpuError};
use hotwork_mesh::TriMesh;

/// Where a mesh's vertices and its indices start.
#[derive(Clone, Copy)]
pub(super) struct Pooled {
    pub vertices: u32,
    pub indices: u32,
}

#[derive(Default)]
pub(super) struct Pool {
    buffer: Option<wgpu::Buffer>,
    used_words: u64,
    meshes: HashMap<u64, Pooled>,
}

fn words_of(mesh: &TriMesh) -> u64 {
    (6 * mesh.positions.len() + 3 * mesh.triangles.len()) as u64
}

impl Pool {
    /// Adds those that it lacks, by their revisions. When it is full, it starts again with these alone.
    pub fn hold(
        &mut self,
        gpu: &Gpu,
        wanted: &BTreeMap<u64, &TriMesh>,
    ) -> Result<wgpu::Buffer, GpuError> {
        let new = wanted.iter().filter(|(revision, _)| !self.meshes.contains_key(revision));
        let end = self.used_words + new.map(|(_, mesh)| words_of(mesh)).sum::<u64>();
        let buffer = match self.buffer.take().filter(|buffer| 4 * end <= buffer.size()) {
            Some(buffer) => buffer,
            None => {
                *self = Self::default();
                let words: u64 = wanted.values().map(|mesh| words_of(mesh)).sum();
                gpu.zeroed::<u32>("the meshes", words + words / 2)?
            }
        };
        for (&revision, mesh) in wanted {
            self.meshes.entry(revision).or_insert_with(|| {
                let pairs = mesh.positions.iter().zip(&mesh.normals);
                let vectors = pairs.flat_map(|(position, normal)| [position, normal]);
                let mut words: Vec<u32> =
                    vectors.flat_map(|vector| vector.to_array().map(f32::to_bits)).collect();
                let vertices = self.used_words as u32;
                let pooled = Pooled { vertices, indices: vertices + words.len() as u32 };
                words.extend(mesh.triangles.as_flattened());
                gpu.queue.write_buffer(&buffer, 4 * self.used_words, bytemuck::cast_slice(&words));
                self.used_words += words.len() as u64;
                pooled
            });
        }
        Ok(self.buffer.insert(buffer).clone())
    }

    /// Of a mesh that it holds.
    pub fn find(&self, revision: u64) -> Pooled {
        self.meshes[&revision]
    }
}
