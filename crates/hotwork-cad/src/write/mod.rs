//! Mesh files out: glTF, GLB, OBJ and binary STL.

mod gltf;
mod obj;

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};
use hotwork_core::{FileError, Staged, extension};
use hotwork_mesh::{TriMesh, UpAxis};

use crate::body::{Builder, Facet, area_vector};
use crate::{Assembly, Surface};

/// A name, and a value for each vertex.
pub type Attribute<'a> = (&'a str, &'a [f32]);

/// The axis that is up in a file of this name, or an error if no such file can be written.
pub fn written_up(path: &Path) -> Result<UpAxis, FileError> {
    match extension(path).as_str() {
        "glb" | "gltf" => Ok(UpAxis::Y),
        "obj" | "stl" => Ok(UpAxis::Z),
        _ => Err(FileError::new(
            path,
            "is not in a mesh format that this version writes",
            "end its name in .glb, .gltf, .obj or .stl",
        )),
    }
}

/// Writes an assembly, in its own axes, under temporary names. `unit_m` is the unit of STL and OBJ;
/// glTF is in metres. An OBJ file has its materials and textures in files beside it.
pub fn stage(assembly: &Assembly, path: &Path, unit_m: f64) -> Result<Vec<Staged>, FileError> {
    stage_with(assembly, path, unit_m, &[])
}

/// `attributes` have a value for each point of the first body.
fn stage_with(
    assembly: &Assembly,
    path: &Path,
    unit_m: f64,
    attributes: &[Attribute],
) -> Result<Vec<Staged>, FileError> {
    let files = files(assembly, path, unit_m, attributes)?;
    files.iter().map(|(path, bytes)| Staged::with_bytes(path, bytes)).collect()
}

/// The name and the bytes of each file.
type Files = Vec<(PathBuf, Vec<u8>)>;

fn files(
    assembly: &Assembly,
    path: &Path,
    unit_m: f64,
    attributes: &[Attribute],
) -> Result<Files, FileError> {
    written_up(path)?;
    Ok(match extension(path).as_str() {
        "obj" => obj::files(assembly, path, unit_m),
        "stl" => vec![(path.to_owned(), stl(assembly, unit_m))],
        ending => {
            let bytes = gltf::file(assembly, attributes, ending == "glb");
            vec![(
                path.to_owned(),
                bytes.map_err(|cause| FileError::new(path, cause, "lighten it"))?,
            )]
        }
    })
}

/// Writes one mesh, in metres with Z up, in the format that the name ends in.
///
/// `colors` is empty or linear RGB for each vertex; STL cannot hold it. Only glTF holds
/// `attributes`, each as `_NAME`, and it is turned so that Y is up. `unit_m` is for STL and OBJ.
pub fn export_mesh(
    path: &Path,
    mesh: &TriMesh,
    unit_m: f64,
    colors: &[Vec3],
    attributes: &[Attribute],
) -> Result<(), FileError> {
    let files = mesh_files(path, mesh, unit_m, colors, attributes)?;
    let staged: Result<Vec<_>, _> =
        files.iter().map(|(path, bytes)| Staged::with_bytes(path, bytes)).collect();
    staged?.into_iter().try_for_each(Staged::replace)
}

/// The name and the bytes of each file that [`export_mesh`] would write.
pub fn mesh_files(
    path: &Path,
    mesh: &TriMesh,
    unit_m: f64,
    colors: &[Vec3],
    attributes: &[Attribute],
) -> Result<Files, FileError> {
    let mut counts = attributes.iter().map(|(_, values)| values.len());
    let vertices = mesh.positions.len();
    if counts.any(|count| count != vertices) || ![0, vertices].contains(&colors.len()) {
        return Err(FileError::unwritable(path, "its values are not one for each vertex"));
    }
    let mut builder = Builder::default();
    let surface = builder.surface(Surface::default());
    for (triangle, corners) in mesh.triangles.iter().zip(mesh.corners()) {
        let pick =
            |list: &[Vec3]| (list.len() == vertices).then(|| triangle.map(|at| list[at as usize]));
        let corners = corners.map(|corner| corner.as_dvec3());
        builder.add(
            surface,
            Facet { corners, normals: pick(&mesh.normals), colors: pick(colors), uvs: None },
        );
    }
    let body = builder.finish();
    let mut vertex_of = vec![0; body.points.len()];
    for (&point, &vertex) in body.triangles.as_flattened().iter().zip(mesh.triangles.as_flattened())
    {
        vertex_of[point as usize] = vertex as usize;
    }
    let at_points = |values: &[f32]| vertex_of.iter().map(|&vertex| values[vertex]).collect();
    let values: Vec<Vec<f32>> = attributes.iter().map(|(_, values)| at_points(values)).collect();
    let attributes: Vec<_> =
        attributes.iter().zip(&values).map(|((name, _), values)| (*name, &values[..])).collect();
    let mut assembly =
        Assembly::of_body(&path.file_stem().unwrap_or_default().to_string_lossy(), body);
    assembly.turn_up(written_up(path)?);
    files(&assembly, path, unit_m, &attributes)
}

fn stl(assembly: &Assembly, unit_m: f64) -> Vec<u8> {
    let mut bytes = format!("{:84}", "Binary STL from hotwork").into_bytes();
    let mut count = 0_u32;
    for (node, body) in assembly.placed() {
        let (file_from_node, body) = (assembly.nodes[node].file_from_node, &assembly.bodies[body]);
        let place = |&point: &DVec3| (file_from_node.transform_point3(point) / unit_m).as_vec3();
        let points: Vec<Vec3> = body.points.iter().map(place).collect();
        let is_mirrored = file_from_node.matrix3.determinant() < 0.0;
        for &[a, b, c] in &body.triangles {
            let corners =
                if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|at| points[at as usize]);
            let normal = area_vector(corners.map(|corner| corner.as_dvec3())).normalize_or_zero();
            for vector in [normal.as_vec3(), corners[0], corners[1], corners[2]] {
                bytes.extend(vector.to_array().map(f32::to_le_bytes).as_flattened());
            }
            bytes.extend([0, 0]);
            count += 1;
        }
    }
    bytes[80..84].copy_from_slice(&count.to_le_bytes());
    bytes
}

/// The ending and the media type of a texture.
fn picture_kind(bytes: &[u8]) -> (&'static str, &'static str) {
    if bytes.starts_with(b"\x89PNG") { ("png", "image/png") } else { ("jpg", "image/jpeg") }
}
