//! Mesh files: STL, OBJ and COLLADA in, and binary STL out.
//!
//! Only what shows the shape and its colours is read: no skins or animation. The
//! readers are the project's own because a damaged file must give an error, and a COLLADA geometry
//! must keep each of its materials and each of its instances.

mod collada;
mod obj;
mod soup;
mod stl;

use std::f64::consts::FRAC_PI_2;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine3, Vec2, Vec3};
use hotwork_core::{FileError, decode_text, extension, read_bytes};

pub use stl::{StlSolid, parse_stl, write_stl};

use crate::TriMesh;

/// The endings of the files that [`load`] reads, in any letter case.
pub const EXTENSIONS: [&str; 3] = ["stl", "obj", "dae"];
/// Most triangles in one file, counting each instance.
pub const MAX_TRIANGLES: usize = 10_000_000;
/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// A coordinate beyond a million kilometres is a damaged number, not a part.
const MAX_COORDINATE_M: f32 = 1e9;

/// The triangles of one material of one object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// The name that the file gives it. It may be empty, or the same as another's.
    pub name: String,
    /// Its diffuse colour as linear RGB, if the file has one.
    pub color: Option<[f32; 3]>,
    /// Its triangles, in metres and in the file's own axes.
    pub mesh: TriMesh,
    /// Its place among the file's objects, in a format that nests them.
    pub object: Option<usize>,
    /// The name of its material. It may be empty.
    pub material: String,
    /// Coulomb's coefficient, if the file has one.
    pub friction: Option<f64>,
    /// The picture that colours it.
    pub texture: Option<Texture>,
    /// None, or texture coordinates for the corners of each triangle, from the picture's bottom left.
    pub uvs: Vec<[Vec2; 3]>,
    /// None, or sRGB for the corners of each triangle.
    pub tints: Vec<[Vec3; 3]>,
}

/// Where a picture is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Texture {
    /// In a file, by the name that the mesh file gives it.
    File(String),
    /// In the mesh file itself.
    Embedded(Arc<[u8]>),
}

/// A named group of parts and of other objects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// It may be empty.
    pub name: String,
    /// The object that holds it, which comes earlier.
    pub parent: Option<usize>,
}

/// The axis that a file says is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpAxis {
    /// X is up, and Y points left.
    X,
    /// Y is up, and X points right.
    Y,
    /// Z is up, or the format does not say.
    Z,
}

impl UpAxis {
    /// The turn that stands such a file up in a world where Z is up and X points right.
    pub fn z_up_from_file(self) -> DAffine3 {
        match self {
            Self::X => DAffine3::from_rotation_x(FRAC_PI_2) * DAffine3::from_rotation_z(FRAC_PI_2),
            Self::Y => DAffine3::from_rotation_x(FRAC_PI_2),
            Self::Z => DAffine3::IDENTITY,
        }
    }
}

/// What a mesh file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshFile {
    /// At least one part, each with at least one triangle.
    pub parts: Vec<Part>,
    /// Which of the file's axes is up. The parts are not turned.
    pub up: UpAxis,
    /// Whether the format states its own unit, so that the one given to [`load`] played no part.
    pub has_unit: bool,
    /// The tree of objects, in a format that nests them.
    pub objects: Vec<Object>,
    /// The other files that were looked for, such as an OBJ file's materials.
    pub sidecars: Vec<PathBuf>,
}

impl MeshFile {
    /// A file of these parts alone.
    pub fn new(parts: Vec<Part>, up: UpAxis, has_unit: bool) -> Self {
        Self { parts, up, has_unit, objects: Vec::new(), sidecars: Vec::new() }
    }

    /// All the parts as one mesh.
    pub fn merged(&self) -> TriMesh {
        let mut all = TriMesh::default();
        self.parts.iter().for_each(|part| all.append(&part.mesh));
        all
    }
}

/// What is wrong with a file, as the rest of a sentence that starts with its name.
type Cause = String;

/// Whether the name ends in one of [`EXTENSIONS`].
fn is_mesh_path(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads a mesh file. `unit_m` is the length of one unit of a format that states none (STL and OBJ).
pub fn load(path: &Path, unit_m: f64) -> Result<MeshFile, FileError> {
    FileError::check(path)?;
    if !is_mesh_path(path) {
        let mend = "export it as STL (.stl), OBJ (.obj) or COLLADA (.dae)";
        return Err(FileError::new(path, "is not in a mesh format that this version reads", mend));
    }
    parse(path, &read_bytes(path, MAX_FILE_BYTES)?, unit_m)
}

/// As [`load`], for a file whose bytes have been read.
pub fn parse(path: &Path, bytes: &[u8], unit_m: f64) -> Result<MeshFile, FileError> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(FileError::new(
            path,
            "is a Git LFS pointer, not the mesh itself",
            "run `git lfs pull` in its repository",
        ));
    }
    let text = || decode_text(bytes).ok_or("is not a text file, as its format must be");
    let unitless = |mut file: MeshFile| {
        let positions = file.parts.iter_mut().flat_map(|part| &mut part.mesh.positions);
        positions.for_each(|position| *position = (position.as_dvec3() * unit_m).as_vec3());
        file
    };
    let read = || match extension(path).as_str() {
        _ if bytes.is_empty() => Err("is empty".to_owned()),
        "stl" => stl::read(bytes).map(unitless),
        "obj" => obj::read(&text()?, path).map(unitless),
        _ => collada::read(&text()?),
    };
    read()
        .and_then(check)
        .map_err(|cause| FileError::new(path, cause, "copy or export the file again"))
}

fn check(mut file: MeshFile) -> Result<MeshFile, Cause> {
    file.parts.retain(|part| !part.mesh.triangles.is_empty());
    let mut positions = file.parts.iter().flat_map(|part| &part.mesh.positions);
    match positions
        .find(|position| !position.is_finite() || position.abs().max_element() > MAX_COORDINATE_M)
    {
        Some(at) => Err(format!(
            "has a vertex at ({:e}, {:e}, {:e}) m, which no real part has",
            at.x, at.y, at.z
        )),
        None if file.parts.is_empty() => Err("holds no triangles".to_owned()),
        None => Ok(file),
    }
}

/// Refuses a count of triangles beyond [`MAX_TRIANGLES`].
fn within_limit(triangles: usize) -> Result<(), Cause> {
    if triangles > MAX_TRIANGLES {
        return Err(format!("has more than {MAX_TRIANGLES} triangles, which is the limit"));
    }
    Ok(())
}

/// A finite number, or what stands in its place.
fn number(word: Option<&str>) -> Result<f32, Cause> {
    let word = word.ok_or("lacks a number")?;
    word.parse().ok().filter(|value: &f32| value.is_finite()).ok_or_else(|| {
        let hint = if word.contains(',') { " with a decimal point" } else { "" };
        format!("has `{}` in place of a finite number{hint}", hotwork_core::printable(word))
    })
}

/// The next three words as a vector.
fn vector<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<Vec3, Cause> {
    Ok(Vec3::new(number(words.next())?, number(words.next())?, number(words.next())?))
}
