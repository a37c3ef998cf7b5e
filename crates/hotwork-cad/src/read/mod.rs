//! Any CAD or mesh file as an [`Assembly`].

mod fbx;
mod gltf;
pub mod gltf_file;
mod plain;

use std::path::{Path, PathBuf};

use hotwork_core::{FileError, extension, printable, read_bytes};
use hotwork_mesh::MAX_FILE_BYTES;

use crate::{Assembly, Cause, MAX_PLACED_TRIANGLES, step};

/// The endings of the files that are read, in any letter case.
pub const EXTENSIONS: [&str; 9] = ["step", "stp", "p21", "fbx", "glb", "gltf", "dae", "obj", "stl"];
/// A coordinate beyond a million kilometres is a damaged number, not a part.
const MAX_COORDINATE_M: f64 = 1e9;

/// Whether the name ends in one of [`EXTENSIONS`].
pub fn is_model_path(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

/// Whether files of this name's format state their own unit.
pub fn has_unit(path: &Path) -> bool {
    !["stl", "obj"].contains(&extension(path).as_str())
}

pub(crate) fn damaged(path: &Path, cause: Cause) -> FileError {
    FileError::new(path, cause, "copy or export the file again")
}

/// The other files that one file's reading depends on.
#[derive(Default)]
pub(crate) struct Files {
    /// Every path that was looked for, found or not.
    pub sought: Vec<PathBuf>,
}

/// An address with its `%20` and the like undone.
fn unescaped(address: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), address.as_bytes());
    while let [first, after @ ..] = rest {
        let code = after.get(..2).filter(|_| *first == b'%');
        let code = code.and_then(|hex| u8::from_str_radix(str::from_utf8(hex).ok()?, 16).ok());
        bytes.push(code.unwrap_or(*first));
        rest = &after[if code.is_some() { 2 } else { 0 }..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Files {
    /// A file that another names. Names are often paths on the author's machine, so the last part
    /// of one is looked for too.
    pub fn beside(&mut self, path: &Path, name: &str) -> Result<(PathBuf, Vec<u8>), FileError> {
        let name = name.trim_start_matches("file://").replace('\\', "/");
        let names = [unescaped(&name), name];
        let lasts = names.iter().filter_map(|name| name.rsplit('/').next());
        let folder = path.parent().unwrap_or(path);
        for candidate in names.iter().map(String::as_str).chain(lasts).map(|name| folder.join(name))
        {
            if !self.sought.contains(&candidate) {
                self.sought.push(candidate.clone());
            }
            if candidate.is_file() {
                return read_bytes(&candidate, MAX_FILE_BYTES).map(|bytes| (candidate, bytes));
            }
        }
        Err(FileError::missing(&folder.join(&names[0])))
    }
}

/// Adds a picture to the textures. One that cannot be used costs only a warning.
fn texture(assembly: &mut Assembly, name: &str, bytes: Option<Vec<u8>>) -> Option<usize> {
    let fault = match bytes {
        Some(bytes) if bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8") => {
            return Some(
                assembly.textures.iter().position(|known| *known == bytes).unwrap_or_else(|| {
                    assembly.textures.push(bytes);
                    assembly.textures.len() - 1
                }),
            );
        }
        Some(_) => "is neither PNG nor JPEG",
        None => "cannot be found",
    };
    assembly.warn(format!("is read without its texture `{}`, which {fault}", printable(name)));
    None
}

/// The bytes of a file that [`parse`] may be given.
pub(crate) fn contents(path: &Path) -> Result<Vec<u8>, FileError> {
    FileError::check(path)?;
    if !is_model_path(path) {
        let mend = "export it as STEP, FBX, glTF, COLLADA (.dae), OBJ or STL";
        return Err(FileError::new(path, "is not in a mesh format that this version reads", mend));
    }
    let bytes = read_bytes(path, MAX_FILE_BYTES)?;
    if bytes.starts_with(b"version https://git-lfs") {
        let cause = "is a Git LFS pointer, not the mesh itself";
        return Err(FileError::new(path, cause, "run `git lfs pull` in its repository"));
    }
    if bytes.is_empty() { Err(damaged(path, "is empty".to_owned())) } else { Ok(bytes) }
}

/// `unit_m` is for a format that states none, and `chord_m` for STEP.
pub(crate) fn parse(
    path: &Path,
    bytes: &[u8],
    unit_m: f64,
    chord_m: f64,
    files: &mut Files,
) -> Result<Assembly, FileError> {
    let fail = |cause| damaged(path, cause);
    let mut assembly = match extension(path).as_str() {
        "fbx" => fbx::read(path, bytes, files).map_err(fail)?,
        "glb" | "gltf" => gltf::read(path, bytes, files).map_err(fail)?,
        "stl" => plain::stl(path, bytes, unit_m).map_err(fail)?,
        "obj" | "dae" => plain::read(path, hotwork_mesh::parse(path, bytes, 1.0)?, unit_m, files)
            .map_err(fail)?,
        _ => step::read(path, bytes, chord_m, files, &[])?,
    };
    assembly.prune();
    check(&assembly).map_err(fail)?;
    Ok(assembly)
}

fn check(assembly: &Assembly) -> Result<(), Cause> {
    match assembly.triangle_count() {
        0 if assembly.chord_m.is_some() => return Err("holds no solids or surfaces".to_owned()),
        0 => return Err("holds no triangles".to_owned()),
        1..=MAX_PLACED_TRIANGLES => {}
        _ => {
            return Err(format!(
                "places more than {MAX_PLACED_TRIANGLES} triangles, which is the limit"
            ));
        }
    }
    for (node, body) in assembly.placed() {
        let node = &assembly.nodes[node];
        let mut points =
            assembly.bodies[body].points.iter().map(|&at| node.file_from_node.transform_point3(at));
        if let Some(at) =
            points.find(|at| !at.is_finite() || at.abs().max_element() > MAX_COORDINATE_M)
        {
            let name = printable(&node.name);
            return Err(match at.is_finite() {
                true => format!(
                    "has a vertex at ({:e}, {:e}, {:e}) m, which no real part has",
                    at.x, at.y, at.z
                ),
                false => format!("has a vertex that is not a finite number in `{name}`"),
            });
        }
    }
    Ok(())
}
