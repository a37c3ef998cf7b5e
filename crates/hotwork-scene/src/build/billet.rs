//! Billets: their steel, their shape and their probes.

use glam::{DVec3, Vec3};
use hotwork_billet::{Body, MOST_CELLS, Options, Shape};
use hotwork_core::{Mistake, printable};
use hotwork_mesh::{Bounds, TriMesh};
use hotwork_record::{Heat, Material, Part};

use super::machine::Machines;
use super::roster::Roster;
use super::{Builder, build_all, placement};
use crate::checker::Spot;
use crate::forge::anvil;
use crate::format::Field;
use crate::keys::{BilletKeys, BilletShapeKeys, ClayKeys};
use crate::step::BOUNDARY_SLACK_M;

use crate::model::{Billet, Clay};
use crate::recorder::VTU_ENDINGS;
use crate::words::number;

/// The probes that every billet has.
const USUAL_PROBES: [&str; 2] = ["core", "surface"];
/// Most cells of all the billets together.
const MAX_CELLS: usize = 2 * MOST_CELLS;

/// Above this many cells, a billet's fields are written only on request: a cell takes 190 bytes.
const USUAL_VTU_CELLS: usize = 500_000;
/// A crack is drawn in the red of the dye that finds real ones.
const DYE: Vec3 = Vec3::new(0.9, 0.02, 0.02);

pub(super) type Billets = Roster<Billet>;

impl Builder<'_, '_> {
    pub(super) fn billets(
        &mut self,
        list: &Field<Vec<Field<BilletKeys>>>,
        machines: &Machines,
    ) -> Billets {
        let mut cells = 0;
        self.roster(
            "billet",
            list,
            |keys| &keys.name,
            |builder, keys, name, at| {
                let billet = builder.billet(keys, name, at, machines, cells <= MAX_CELLS)?;
                cells += billet.body.cell_count();
                if cells > MAX_CELLS {
                    let message = format!("with {at} the billets have more than {MAX_CELLS} cells");
                    return builder.checker.fail(
                        at,
                        message,
                        "use a larger `cell`, or fewer billets",
                    );
                }
                Some(billet)
            },
        )
    }

    /// With no `room` for more cells, it only checks the keys.
    fn billet(
        &mut self,
        keys: &BilletKeys,
        name: &str,
        at: &Spot,
        machines: &Machines,
        room: bool,
    ) -> Option<Billet> {
        let holder = self.attachment(&keys.attach, machines);
        let is_link = |index| {
            machines.get(index).is_some_and(|placed| {
                (0..placed.machine.links.len()).any(|link| placed.body_name(link) == name)
            })
        };
        if name.contains('.') && (0..machines.len()).any(is_link) {
            self.checker.error(
                &keys.name.at,
                format!("{} is also the name of a machine's link", keys.name.at),
                "rename the billet",
            );
        }
        let shape = keys.shape.get().and_then(|shape| self.shape(shape, &keys.shape.at));
        let (steel, stock) = self.stock(keys, shape.as_ref()).unzip();
        let shape = shape?;
        let probes = self.probes(keys, &shape);

        let stressed = keys.stress.or(true);
        if keys.stress_refinement.given && !stressed {
            let at = &keys.stress_refinement.at;
            self.checker.error(
                at,
                format!("{at} has no effect with `stress = false`"),
                "remove one of them",
            );
        }
        let usual = Options::default();
        let options = Options {
            cell_m: keys.cell.value,
            refinement: keys.refinement.or(usual.refinement),
            emissivity: keys.emissivity.or(usual.emissivity),
            stress_refinement: stressed.then(|| keys.stress_refinement.or(1.0)),
            ..usual
        };
        let at_fault = [&keys.cell, &keys.refinement]
            .into_iter()
            .find(|field| field.given)
            .map_or(&keys.shape.at, |field| &field.at);
        let mut refuse = |error: Mistake| {
            self.checker.error(at_fault, format!("{at_fault}: {}", error.message), error.mend)
        };
        Body::check(&shape, &options).map_err(&mut refuse).ok()?;
        let body = Body::new(shape, steel.filter(|_| room)?, options).map_err(refuse).ok()?;
        let (probe_names, probes_m): (Vec<String>, _) = probes?.into_iter().unzip();

        let mut info = body.info(name);
        info.probes.extend(probe_names);
        let vtu = keys.vtu.or(body.cell_count() <= USUAL_VTU_CELLS);
        info.exports.extend(VTU_ENDINGS.into_iter().filter(|_| vtu).map(str::to_owned));
        self.cell.billets.push(info);
        let heat = Heat::Billet { name: name.to_owned(), emissivity: options.emissivity as f32 };
        let part = Part {
            name: name.to_owned(),
            body: Some(name.to_owned()),
            material: finish(options.emissivity),
            heat,
            ..Part::default()
        };
        let mark = Part {
            material: Material { color: DYE, ..Material::default() },
            heat: Heat::Cold,
            ..part.clone()
        };
        let mesh = self.meshes.len();
        self.draw(body.surface().clone(), part, at);
        let crack_mesh = stressed.then_some(self.meshes.len());
        if stressed {
            self.draw(TriMesh::default(), mark, at);
        }

        let anvil = keys.anvil.or(false);
        if anvil {
            let (name, color) = (anvil::name(name), Vec3::new(0.2, 0.205, 0.22));
            let material = Material { color, roughness: 0.5, metallic: 0.8, ..Material::default() };
            let part = Part { body: Some(name.clone()), name, material, ..Part::default() };
            self.draw(anvil::mesh(body.size_m()), part, at);
        }

        let holder_from_billet = placement(&keys.position, &keys.rotation);
        let clay = self.clay(&keys.clay, &body);
        let billet = Billet {
            name: name.to_owned(),
            clay_m: clay.map(|clay| clay.on(&body)),
            clay,
            stock: stock?,
            work: std::sync::OnceLock::new(),
            dies_mesh: std::sync::OnceLock::new(),
            body,
            temperature: keys.temperature.or(self.ambient),
            holder,
            holder_from_billet,
            probes_m,
            mesh,
            crack_mesh,
            vtu,
            anvil,
        };
        (holder.is_some() == keys.attach.given).then_some(billet)
    }

    fn shape(&mut self, keys: &BilletShapeKeys, at: &Spot) -> Option<Shape> {
        Some(match keys {
            BilletShapeKeys::Blade(keys) => Shape::Solid(self.blade(keys, at)?),
            BilletShapeKeys::Mesh(keys) => Shape::Solid(self.solid(keys)?),
            BilletShapeKeys::Bar(keys) => Shape::Bar {
                length_m: keys.length.value?,
                width_m: keys.width.value?,
                thickness_m: keys.thickness.value?,
            },
            BilletShapeKeys::Cylinder(keys) => {
                Shape::Cylinder { diameter_m: keys.diameter.value?, length_m: keys.length.value? }
            }
            BilletShapeKeys::Tube(keys) => {
                let (diameter_m, bore_m) = (keys.diameter.value?, keys.bore.value?);
                if bore_m >= diameter_m {
                    return self.checker.fail(
                        &keys.bore.at,
                        format!("{} is not less than the diameter", keys.bore.at),
                        "`diameter` is the outside, and `bore` the hole",
                    );
                }
                Shape::Tube { diameter_m, bore_m, length_m: keys.length.value? }
            }
        })
    }

    fn clay(&mut self, field: &Field<ClayKeys>, body: &Body) -> Option<Clay> {
        let keys = field.get()?;
        let (thickness_m, min) = (keys.thickness.value?, keys.position.value?);
        let coated = Bounds { min, max: min + keys.size.value? }.widened(BOUNDARY_SLACK_M);
        let clay = Clay { thickness_m, coated };
        if clay.on(body).iter().all(|thickness_m| *thickness_m == 0.0) {
            return self.checker.fail(
                &field.at,
                format!("{} covers none of the surface", field.at),
                where_the_steel_is(body.shape()),
            );
        }
        Some(clay)
    }

    fn probes(&mut self, keys: &BilletKeys, shape: &Shape) -> Option<Vec<(String, DVec3)>> {
        let mut names = std::collections::HashSet::from(USUAL_PROBES.map(str::to_owned));
        build_all(&keys.probe, |probe, _| {
            let name = probe.name.get().and_then(|name| match names.insert(name.clone()) {
                true => Some(name.clone()),
                false => self.checker.fail(
                    &probe.name.at,
                    format!("there is already a probe named `{}`", printable(name)),
                    "rename it; every billet has a `core` and a `surface`",
                ),
            });
            let (at, point_m) = (&probe.position.at, probe.position.value?);
            if !shape.contains(point_m) {
                return self.checker.fail(
                    at,
                    format!("{at} is outside the steel"),
                    where_the_steel_is(shape),
                );
            }
            Some((name?, point_m))
        })
    }
}

fn where_the_steel_is(shape: &Shape) -> String {
    let [low, high] =
        shape.bounds_m().map(|corner| corner.to_array().map(|along| number(along, 6)).join(", "));
    format!(
        "it is in metres in the billet's own axes, where the steel lies within [{low}] to [{high}]"
    )
}

/// Black scale where the emissivity is high, and bright metal where it is low.
fn finish(emissivity: f64) -> Material {
    let bright = ((0.8 - emissivity) / 0.5).clamp(0.0, 1.0) as f32;
    let color = Vec3::new(0.11, 0.115, 0.125).lerp(Vec3::splat(0.56), bright);
    Material {
        color,
        roughness: 0.55 - 0.25 * bright,
        metallic: 0.5 + 0.5 * bright,
        ..Material::default()
    }
}
