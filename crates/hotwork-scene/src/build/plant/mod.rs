//! Machines' joints and drives, and what stands around them.

mod calibration;
mod drives;
mod floor;
mod joints;
mod motors;
mod pairs;

use glam::{DAffine3, DVec3};
use hotwork_machine::Round;
use hotwork_mesh::TriMesh;
use hotwork_record::machines::{Input, Row};

use super::Builder;
use super::cad::Wanted;
use super::machine::Machines;
use crate::checker::Spot;
use crate::document::Origin;
use crate::format::Field;
use crate::keys::{MeshKeys, MeshShapeKeys};
use crate::model::{LinkId, PlacedMachine};
use crate::plant::{Body, Carrier, Shape};

/// Whether nothing can move a link.
fn is_fixed(placed: &PlacedMachine, link: usize, machines: &Machines) -> bool {
    let stands =
        |id: LinkId| machines.get(id.machine).is_none_or(|own| is_fixed(own, id.link, machines));
    placed.machine.chain(link).all(|joint| placed.machine.joints[joint].drive.is_none())
        && placed.carrier.is_none_or(stands)
}

/// How far the triangles of a file may be from its part.
pub(super) fn file_error_m(
    file: &Field<String>,
    chord: Option<&Field<f64>>,
    lighten: &Field<crate::keys::LightenKeys>,
) -> f64 {
    let is_step = file.get().is_some_and(|file| hotwork_cad::is_step_path(file.as_ref()));
    let recipe = hotwork_cad::Recipe {
        chord_m: chord.and_then(|chord| chord.value),
        tolerance_m: lighten.get().and_then(|keys| keys.tolerance.value),
        ..Default::default()
    };
    f64::from(is_step) * recipe.step_chord_m() + recipe.tolerance_m.unwrap_or(0.0)
}

/// The same for a loose mesh at its scale, unless it states its own.
pub(super) fn mesh_error_m(keys: &MeshKeys) -> f64 {
    let scale = keys.scale.or(DVec3::ONE).abs().max_element();
    keys.error.or(scale * file_error_m(&keys.file, Some(&keys.chord), &keys.lighten))
}

impl Builder<'_, '_> {
    pub(in crate::build) fn input(&self, at: &Spot) -> Input {
        let row = match &at.origin {
            Origin::Elsewhere(place) => Some(Row {
                file: place.file.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
                line: place.line.unwrap_or(1),
                text: place.excerpt.iter().map(|own| own.text()).collect(),
            }),
            _ => None,
        };
        Input { key: at.key.clone(), line: self.checker.line(at), row }
    }

    /// Refuses the first of some keys that is given, since it would do nothing.
    pub(super) fn refuse_given(&mut self, keys: &[(bool, &Spot)], unless: &str) -> Option<()> {
        keys.iter().find(|(given, _)| *given).map_or(Some(()), |(_, at)| {
            self.checker.fail(at, format!("{at} has no effect {unless}"), "take it out")
        })
    }

    /// Lets the links of a machine collide. `errors_m` are those of each link's meshes.
    pub(super) fn link_bodies(
        &mut self,
        placed: &PlacedMachine,
        number: usize,
        by_looks: bool,
        errors_m: &[f64],
        machines: &Machines,
    ) {
        for (link, own) in placed.machine.links.iter().enumerate() {
            let parts = if by_looks { own.drawn() } else { own.solid() };
            let Some(shape) = Shape::new(parts.iter().map(|part| &part.mesh)) else { continue };
            let carrier = Carrier::Link(LinkId { machine: number, link });
            let looks = (parts != own.drawn())
                .then(|| Shape::new(own.drawn().iter().map(|part| &part.mesh)));
            let is_visual = own.collisions.is_empty() || by_looks && !own.visuals.is_empty();
            let rounds = own.rounds.iter().filter(|round| round.is_visual == is_visual);
            self.plant.bodies.push(Body {
                facets_m: rounds.map(Round::facets_m).fold(0.0, f64::max),
                looks: looks.flatten(),
                error_m: errors_m.get(link).copied().unwrap_or(0.0),
                friction: parts.iter().find_map(|part| part.friction),
                is_fixed: is_fixed(placed, link, machines),
                ..Body::new(&placed.body_name(link), carrier, shape, placed.input.clone())
            });
        }
    }

    /// Lets a `[[mesh]]` collide, and weigh on the link that it rides on. Its `local_scale` plays no part.
    pub(super) fn mesh_body(
        &mut self,
        keys: &MeshKeys,
        (name, at): (&str, &Spot),
        meshes: &[&TriMesh],
        holder: Option<LinkId>,
        machines: &mut Machines,
    ) -> Option<()> {
        self.refuse_given(
            &[(keys.mass.given && !keys.attach.given, &keys.mass.at)],
            "without `attach`",
        )?;
        let collides = keys.collide.or(true);
        self.refuse_given(
            &[(keys.collision.given && !collides, &keys.collision.at)],
            "with `collide = false`",
        )?;
        self.refuse_given(
            &[(keys.error.given && !collides, &keys.error.at)],
            "with `collide = false`",
        )?;
        let (mut stand_in, mut friction) = (Vec::new(), None);
        if keys.collision.given {
            let at = &keys.collision.at;
            let has_unit =
                keys.collision.get().is_some_and(|file| hotwork_cad::has_unit(file.as_ref()));
            let none = Field::absent(at);
            let file = self.model_file(&Wanted::whole(
                &keys.collision,
                if has_unit { &none } else { &keys.unit },
                &Absent::new(at),
            ))?;
            friction = file.parts.iter().find_map(|part| part.friction);
            stand_in = vec![file.merged().transformed(file.up.z_up_from_file())];
        }
        if !self.has_movers {
            return Some(());
        }
        let scale = keys.scale.or(DVec3::ONE);
        let mut meshes =
            if keys.collision.given { stand_in.iter().collect() } else { meshes.to_vec() };
        let scaled: Vec<TriMesh>;
        if scale != DVec3::ONE {
            scaled = meshes
                .iter()
                .map(|&mesh| mesh.clone().transformed(DAffine3::from_scale(scale)))
                .collect();
            meshes = scaled.iter().collect();
        }
        let Some(shape) = Shape::new(meshes) else { return Some(()) };
        let carrier_from_shape = super::placement(&keys.position, &keys.rotation);
        if let Some((holder, mass_kg)) = holder.zip(keys.mass.value) {
            let placed = machines.get_mut(holder.machine)?;
            let own = &mut placed.machine.links[holder.link].inertia;
            *own = Some(shape.inertia().weighing(mass_kg).moved(carrier_from_shape).with(*own));
        }
        let facets_m = match keys.shape.get() {
            Some(MeshShapeKeys::Cylinder(rod)) => Round::FACETS[0] * rod.diameter.or(0.0) / 2.0,
            Some(MeshShapeKeys::Sphere(ball)) => Round::FACETS[1] * ball.diameter.or(0.0) / 2.0,
            _ => 0.0,
        };
        let body = Body {
            carrier_from_shape,
            error_m: mesh_error_m(keys),
            facets_m: facets_m * scale.abs().max_element(),
            friction,
            is_fixed: holder.is_none_or(|id| {
                machines.get(id.machine).is_none_or(|placed| is_fixed(placed, id.link, machines))
            }),
            ..Body::new(name, holder.map_or(Carrier::World, Carrier::Link), shape, self.input(at))
        };
        self.plant.bodies.extend(collides.then_some(body));
        Some(())
    }
}

/// The keys of a [`Wanted`] that a table does not have.
pub(super) struct Absent {
    part: Field<String>,
    origin: Field<bool>,
    lighten: Field<crate::keys::LightenKeys>,
}

impl Absent {
    fn new(at: &Spot) -> Self {
        Self { part: Field::absent(at), origin: Field::absent(at), lighten: Field::absent(at) }
    }
}

impl<T> Field<T> {
    fn absent(at: &Spot) -> Self {
        Self { at: at.clone(), value: None, given: false }
    }

    /// For [`Builder::refuse_given`].
    pub(in crate::build) fn presence(&self) -> (bool, &Spot) {
        (self.given, &self.at)
    }
}

impl<'k> Wanted<'k> {
    fn whole(file: &'k Field<String>, unit: &'k Field<f64>, absent: &'k Absent) -> Self {
        let Absent { part, origin, lighten } = absent;
        Self { file, unit, part, origin, lighten, chord: None, surface: None }
    }
}
