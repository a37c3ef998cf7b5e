//! Tests of meshes and their files.

mod box_tree;
mod clearance;
mod collada;
mod obj;
mod real;
mod shapes;
mod stl;

use hotwork_mesh::{MeshFile, load};

/// Loads the first of these files from a folder that holds them all.
fn load_files(files: &[(&str, &[u8])]) -> Result<MeshFile, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    load(&folder.path().join(files[0].0), 1.0).map_err(|error| error.cause)
}

fn load_one(name: &str, bytes: impl AsRef<[u8]>) -> Result<MeshFile, String> {
    load_files(&[(name, bytes.as_ref())])
}

/// Changes each byte in turn to each of a few others. Whatever still loads must be sound.
fn assert_damage_is_survived(name: &str, bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    for at in 0..bytes.len() {
        for byte in [b'9', b' ', 0xFF] {
            std::fs::write(&path, [&bytes[..at], &[byte], &bytes[at + 1..]].concat()).unwrap();
            if let Ok(mesh) = load(&path, 1.0).map(|file| file.merged()) {
                assert!(mesh.area_m2().is_finite(), "byte {at}");
                assert!(mesh.normals.iter().all(|normal| normal.is_normalized()), "byte {at}");
            }
        }
    }
}
