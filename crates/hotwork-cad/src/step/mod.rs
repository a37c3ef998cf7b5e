//! STEP: AP203, AP214 and AP242.
//!
//! `parse` indexes the entities and `product` builds the tree. Each solid is read by `brep` and
//! tessellated by `solid`, face by face. One that fails is given to OpenCASCADE, if that is
//! installed, and is otherwise an error that names it.

mod brep;
mod chart;
mod curve;
mod divide;
mod face;
mod faceted;
mod fill;
mod geometry;
mod nurbs;
mod occt;
mod parse;
mod patch;
mod product;
mod solid;
mod style;
mod surface;

pub use occt::opencascade;
use std::path::Path;

use hotwork_core::{FileError, decode_text, printable};
use hotwork_mesh::UpAxis;
use rayon::prelude::*;

use self::brep::Brep;
use self::parse::File;
use self::product::{FACETED, Item, SHEETS, SOLIDS, Structure};
use crate::read::{Files, damaged};
use crate::{Assembly, Body, Cause, Material};

/// How far triangles may be from the exact surfaces, unless the user says otherwise.
pub const USUAL_CHORD_M: f64 = 2e-5;
/// How deeply files may refer to other files.
const MAX_FILE_DEPTH: usize = 16;

/// Whether the name ends in `.step`, `.stp` or `.p21`, in any letter case.
pub fn is_step_path(path: &Path) -> bool {
    ["step", "stp", "p21"].contains(&hotwork_core::extension(path).as_str())
}

/// A body, and for each of its surfaces the entities that may give it a colour, nearest first.
type Styled = (Body, Vec<[u64; 2]>);

fn body(file: &File, item: &Item, chord_m: f64) -> Result<Styled, Cause> {
    let entity = file.entity(item.id)?;
    let is_any = |kinds: &[&str]| kinds.iter().any(|kind| entity.is(kind));
    let is_solid = is_any(&SOLIDS);
    if is_any(&FACETED) {
        let (body, faces) = faceted::read(&entity, item.units)?;
        return Ok((body, faces.into_iter().map(|face| [face; 2]).collect()));
    }
    let shells = if is_solid {
        let entity =
            entity.flattened(&["REPRESENTATION_ITEM", "MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS"]);
        [entity.entities(1)?, entity.entities(2)?].concat()
    } else if is_any(&SHEETS[..2]) {
        entity.entities(1)?
    } else if is_any(&SHEETS) {
        vec![entity]
    } else {
        return Err(entity.unknown("shape"));
    };
    let brep = Brep::read(shells, item.units)?;
    if is_solid && brep.faces.is_empty() {
        return Err("it has no faces".to_owned());
    }
    let styled =
        brep.faces.iter().zip(&brep.shell_of).map(|(face, shell)| [face.id, *shell]).collect();
    Ok((solid::tessellate(&brep, chord_m, is_solid)?, styled))
}

/// `above` are the contents of the files that refer to this one.
pub(crate) fn read(
    path: &Path,
    bytes: &[u8],
    chord_m: f64,
    files: &mut Files,
    above: &[&[u8]],
) -> Result<Assembly, FileError> {
    let fail = |cause: Cause| {
        damaged(path, if cause.starts_with('#') { format!("is damaged: {cause}") } else { cause })
    };
    if above.contains(&bytes) || above.len() > MAX_FILE_DEPTH {
        return Err(fail("has an assembly that contains itself, by way of other files".to_owned()));
    }
    let text = decode_text(bytes)
        .ok_or_else(|| fail("is not STEP, which is text; unpack it if it is zipped".to_owned()))?;
    let file = File::index(&text).map_err(fail)?;
    drop(text);
    let mut assembly = Assembly { chord_m: Some(chord_m), ..Assembly::new(UpAxis::Z, true) };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let Structure { items, outside, .. } =
        Structure::read(&file, &mut assembly, &stem).map_err(fail)?;
    let colors = style::colors(&file).unwrap_or_default();
    let bodies: Vec<_> = items.par_iter().map(|item| body(&file, item, chord_m)).collect();
    for (item, read) in items.iter().zip(bodies) {
        let (mut body, styled) = read.or_else(|cause| {
            let lost =
                format!("the shape #{} of `{}`, in which {cause}", item.id, printable(&item.part));
            let body = occt::tessellate(&file, item, chord_m).map_err(|mend| {
                FileError::new(path, format!("cannot be tessellated at {lost}"), mend)
            })?;
            assembly.warn(format!("needed OpenCASCADE for {lost}"));
            Ok((body, vec![[item.id; 2]]))
        })?;
        for (surface, [face, shell]) in body.surfaces.iter_mut().zip(styled) {
            let color =
                [face, shell, item.id, item.representation].iter().find_map(|id| colors.get(id));
            surface.material = color.map(|&color| {
                assembly.material(Material { color: Some(color), ..Material::default() })
            });
        }
        assembly.bodies.push(body);
    }
    let mut grafts = crate::hash::Map::default();
    for (node, name) in outside {
        if !grafts.contains_key(&name) {
            let (other, contents) = files.beside(path, &name).map_err(|error| {
                FileError::new(
                    path,
                    format!("keeps a part in another file, and {}", error.message()),
                    error.mend,
                )
            })?;
            let mut part = read(&other, &contents, chord_m, files, &[above, &[bytes]].concat())?;
            let first = assembly.bodies.len();
            for mut body in std::mem::take(&mut part.bodies) {
                for material in
                    body.surfaces.iter_mut().filter_map(|surface| surface.material.as_mut())
                {
                    *material = assembly.material(part.materials[*material].clone());
                }
                assembly.bodies.push(body);
            }
            part.warnings.drain(..).for_each(|warning| {
                assembly.warn(format!("refers to `{}`, which {warning}", printable(&name)))
            });
            grafts.insert(name.clone(), (part, first));
        }
        let (part, first) = &grafts[&name];
        graft(&mut assembly, node, part, *first).map_err(fail)?;
    }
    Ok(assembly)
}

/// Puts another file's tree at a node. Its bodies are in the assembly already, from `first` on.
fn graft(assembly: &mut Assembly, at: usize, part: &Assembly, first: usize) -> Result<(), Cause> {
    let mut places = Vec::new();
    for node in &part.nodes {
        let place = match node.parent {
            None => at,
            Some(parent) => {
                let parent_from_node =
                    part.nodes[parent].file_from_node.inverse() * node.file_from_node;
                assembly.add_node(&node.name, Some(places[parent]), parent_from_node)?
            }
        };
        assembly.nodes[place].bodies.extend(node.bodies.iter().map(|body| first + body));
        places.push(place);
    }
    Ok(())
}
