//! Rigid meshes, which stand or ride on a link.

use glam::{DAffine3, DVec3};
use hotwork_mesh::TriMesh;
use hotwork_record::Kind;

use super::cad::Wanted;
use super::machine::Machines;
use super::pieces::{is_gltf, plain_pieces};
use super::{Builder, placement};
use crate::checker::Spot;
use crate::document::Origin;
use crate::format::Field;
use crate::gltf::{Piece, Pieces};
use crate::keys::{MeshKeys, MeshShapeKeys};
use crate::words;

/// A file with no unit that comes out larger than this was more likely drawn in millimetres.
const LIKELY_LARGEST_M: f64 = 50.0;

impl Builder<'_, '_> {
    pub(super) fn loose_meshes(
        &mut self,
        list: &Field<Vec<Field<MeshKeys>>>,
        machines: &mut Machines,
    ) {
        self.roster(
            "mesh",
            list,
            |keys| &keys.name,
            |builder, keys, name, at| builder.loose_mesh(keys, name, at, machines),
        );
    }

    fn loose_mesh(
        &mut self,
        keys: &MeshKeys,
        name: &str,
        at: &Spot,
        machines: &mut Machines,
    ) -> Option<()> {
        self.cell.meshes.push(name.to_owned());
        self.cell.mesh_error_m = self.cell.mesh_error_m.max(super::plant::mesh_error_m(keys));
        let holder = self.attachment(&keys.attach, machines);
        self.needs(
            &keys.animation,
            is_whole_gltf(keys),
            "a glTF `file` that is read whole, with no `part`, `lighten` or `surface`",
        );
        let shapes = match (keys.file.given, keys.shape.given) {
            (true, false) => self.mesh_file(keys)?,
            (false, true) if let Some(key) = key_for_files(keys) => {
                let message = format!("{key} is for a file, and this mesh is a shape");
                return self.checker.fail(key, message, "take it out");
            }
            (false, true) => Pieces::of(primitive(keys.shape.get()?)?),
            (true, true) => {
                return self.checker.fail(
                    &keys.shape.at,
                    format!("{at} has both a `file` and a `shape`"),
                    "keep one of the two",
                );
            }
            (false, false) => {
                let mend = "add `file = \"part.stl\"` or `shape = { kind = \"box\", size = [1.0, 1.0, 1.0] }`";
                return self.checker.fail(
                    at,
                    format!("{at} has neither a `file` nor a `shape`"),
                    mend,
                );
            }
        };
        let kind = self.instances(&keys.instances, &shapes)?;
        let mut solid: Vec<_> = shapes.pieces.iter().map(|piece| &piece.mesh).collect();
        let copied: Vec<_>;
        if let (Kind::Copies(number), true) = (&kind, self.has_movers) {
            let places = self.scenery.copies[*number]
                .iter()
                .map(|own| DAffine3::from_mat4(own.local_from_copy.as_dmat4()));
            copied = places
                .flat_map(|place| solid.iter().map(move |mesh| (*mesh).clone().transformed(place)))
                .collect();
            solid = copied.iter().collect();
        }
        self.mesh_body(keys, (name, at), &solid, holder, machines)?;
        let body_from_mesh = placement(&keys.position, &keys.rotation)
            * DAffine3::from_scale(keys.scale.or(DVec3::ONE));
        let mut names: Vec<_> =
            shapes.pieces.iter().flat_map(|piece| &piece.names).map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        let all = self.finish(keys.material.get(), &shapes.fields);
        let named = self.named_finishes(&keys.materials, &names, &shapes.fields);
        let has_uvs = shapes.pieces.iter().any(|piece| !piece.details.uvs.is_empty());
        named
            .iter()
            .map(|own| &own.1)
            .chain([&all])
            .for_each(|finish| self.check_texture(finish, has_uvs));
        for Piece { mesh, details, mut part, names } in self.adopt(shapes) {
            let mut body = None;
            if let Some(holder) = holder {
                let placed = machines.get_mut(holder.machine)?;
                let bounds = &mut placed.link_bounds[holder.link];
                *bounds = mesh
                    .bounds()
                    .map_or(*bounds, |own| own.transformed(body_from_mesh).union(*bounds));
                body = Some(placed.body_name(holder.link));
            }
            all.apply(&mut part);
            named
                .iter()
                .filter(|own| names.contains(&own.0))
                .for_each(|own| own.1.apply(&mut part));
            (part.name, part.body, part.body_from_mesh, part.kind) =
                (name.to_owned(), body, body_from_mesh, kind.clone());
            self.draw_detailed(mesh, details, part, at);
        }
        Some(())
    }

    fn mesh_file(&mut self, keys: &MeshKeys) -> Option<Pieces> {
        if is_whole_gltf(keys) {
            return self.gltf_file(&keys.file, Some(&keys.animation));
        }
        let MeshKeys { file, unit, part, origin, lighten, chord, surface, .. } = keys;
        let (chord, surface) = (Some(chord), Some(surface));
        let file =
            self.model_file(&Wanted { file, unit, part, origin, lighten, chord, surface })?;
        let bounds =
            file.parts.iter().filter_map(|part| part.mesh.bounds()).reduce(|a, b| a.union(b));
        let size_m = bounds.map_or(0.0, |bounds| bounds.size().max_element());
        let sized = file.has_unit
            || keys.unit.given
            || keys.scale.given
            || matches!(keys.file.at.origin, Origin::Bare);
        if !sized && size_m > LIKELY_LARGEST_M {
            let message = format!(
                "{} is read in metres, which makes it {} across",
                keys.file.at,
                words::length(size_m)
            );
            self.checker.warn(&keys.file.at, message, "add `unit = \"mm\"` if it was drawn in millimetres, or `unit = \"m\"` if this is right");
        }
        Some(plain_pieces(file))
    }
}

/// Otherwise the file is read as CAD, and has only its colours.
fn is_whole_gltf(keys: &MeshKeys) -> bool {
    is_gltf(&keys.file) && key_for_files(keys).is_none()
}

/// A key that is given, and that only a file has a use for.
fn key_for_files(keys: &MeshKeys) -> Option<&Spot> {
    fn given<T>(field: &Field<T>) -> Option<&Spot> {
        field.given.then_some(&field.at)
    }
    let of_any = given(&keys.unit).or(given(&keys.part)).or(given(&keys.origin));
    of_any.or(given(&keys.lighten)).or(given(&keys.chord)).or(given(&keys.surface))
}

pub(super) fn primitive(shape: &MeshShapeKeys) -> Option<TriMesh> {
    Some(match shape {
        MeshShapeKeys::Box(keys) => match keys.fillet.value {
            Some(radius_m) => TriMesh::rounded_cuboid(keys.size.value?, radius_m),
            None => TriMesh::cuboid(keys.size.value?),
        },
        MeshShapeKeys::Cylinder(keys) => {
            TriMesh::cylinder(keys.diameter.value? / 2.0, keys.length.value?)
        }
        MeshShapeKeys::Sphere(keys) => TriMesh::sphere(keys.diameter.value? / 2.0),
    })
}
