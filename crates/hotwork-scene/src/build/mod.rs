//! From a scene's keys to its model: reads the files, resolves the names, and checks what no one key
//! can.
//!
//! A builder gives `None` only when an error has been noted, here or earlier. It goes on as far as it
//! can first, so that every error is found, and it says nothing of what merely follows from one.

mod air;
mod bath;
mod billet;
mod cad;
mod control;
mod forge;
mod gas;
mod gas_source;
mod machine;
mod material;
mod medium;
mod mesh;
mod moves;
mod pieces;
mod plant;
mod roster;
mod scenery;
mod solid;
mod steps;
mod view;
mod volume;
mod weather;
mod zone;

use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3};
use hotwork_billet::{Medium, Surroundings};
use hotwork_core::{Kelvin, path_from};
use hotwork_mesh::TriMesh;
use hotwork_record::{Cell, Frame, Part, Tick};

use self::roster::{Names, Roster};
use crate::Model;
use crate::checker::{Checker, Spot};
use crate::format::Field;
use crate::keys::SceneKeys;
use crate::model::Rounds;

pub use control::{MAP_NOTES, map_columns};

const USUAL_GRAVITY_M_S2: f64 = 9.81;
const USUAL_CYCLE: Tick = Tick(10_000);
/// Most triangles of all the scene's meshes together, at about 50 bytes each.
const MAX_TRIANGLES: usize = 40_000_000;

/// What the builders share.
struct Builder<'a, 'c> {
    checker: &'a mut Checker<'c>,
    folder: &'a Path,
    ambient: Kelvin,
    cycle: Tick,
    names: Names,
    tags: control::TagList,
    plant: crate::plant::Plant,
    /// The scene has something that can run into something else.
    has_movers: bool,
    cell: Cell,
    meshes: Vec<TriMesh>,
    scenery: crate::scenery::Scenery,
    formulas: material::Formulas,
    triangles: usize,
    /// A limit on what is drawn has been passed, and no more files are read.
    full: bool,
}

pub(crate) fn model(
    keys: &SceneKeys,
    path: &Path,
    folder: &Path,
    checker: &mut Checker,
) -> Option<Model> {
    let text =
        |name: Option<&std::ffi::OsStr>| name.unwrap_or_default().to_string_lossy().into_owned();
    let cell = Cell {
        title: keys.title.value.clone().unwrap_or_else(|| text(path.file_stem())),
        scene_name: text(path.file_name()),
        hotwork_version: env!("CARGO_PKG_VERSION").to_owned(),
        view: view::view(keys, checker),
        script: view::script(keys, checker),
        film: keys.film.get().map(|film| view::film(film, checker)).unwrap_or_default(),
        ..Cell::default()
    };
    let plc_cycle = keys.plc.get().and_then(|plc| plc.cycle.value);
    if plc_cycle.zip(keys.cycle.value).is_some_and(|(plc, own)| plc != own) {
        checker.error(&keys.cycle.at, "`cycle` and `plc.cycle` differ", "keep one of them");
    }
    let cycle = plc_cycle.unwrap_or(keys.cycle.or(USUAL_CYCLE));
    let ambient = keys.ambient.or(Kelvin::ROOM);
    let mut builder = Builder {
        checker,
        folder,
        ambient,
        cycle,
        names: Names::default(),
        tags: Default::default(),
        plant: crate::plant::Plant {
            gravity_m_s2: -keys.gravity.or(USUAL_GRAVITY_M_S2) * DVec3::Z,
            ..Default::default()
        },
        has_movers: keys.machine.given || keys.conveyor.given || keys.sensor.given,
        cell,
        meshes: Vec::new(),
        scenery: Default::default(),
        formulas: Default::default(),
        triangles: 0,
        full: false,
    };

    builder.learn_parameters(&keys.parameters);
    let mut machines = builder.machines(&keys.machine);
    builder.loose_meshes(&keys.mesh, &mut machines);
    let billets = builder.billets(&keys.billet, &machines);
    let operators = builder.floor(keys, &machines, &billets);
    let zones = builder.zones(&keys.zone, &machines);
    builder.scenery(keys, &machines, &billets);
    let densities = builder.volumes(&keys.volume);
    let environment_map =
        keys.environment.get().and_then(|keys| builder.environment_map(&keys.file));
    let offered =
        builder.offer_tags(keys, &machines, &billets, zones.as_deref().unwrap_or_default());
    let steps = builder.steps(&keys.step, [&machines, &operators], &billets, offered.is_one_pass());
    builder.gases(&keys.gas);
    let wiring = builder.wiring(keys, offered);
    let machines = builder.finish_machines(keys, [machines, operators]);
    builder.check_formulas_tags();
    for (info, placed) in builder.cell.machines.iter_mut().zip(machines.iter().flatten()) {
        let joints = info.joints.iter_mut().zip(&placed.riggings);
        joints.for_each(|(joint, rigging)| joint.has_motor = rigging.motor.is_some());
    }
    view::face_an_empty_sky(&mut builder.cell);
    let (wiring, stations) = wiring?;

    let (densities, steps) = (densities?, steps?);
    // With nothing else to end it, a run lasts as long as its volumes, its gases and its motions.
    let motions = builder.cell.volumes.iter().filter_map(|volume| volume.motion);
    let ends_s =
        motions.map(|motion| motion.start_s + motion.over_s).chain(builder.cell.script.end_s());
    let ends_s = ends_s.chain(gas::end_s(&builder.cell.gases));
    let ends_s = ends_s.chain(builder.scenery.end_s);
    let frames = densities.iter().filter_map(|density| Some(density.later.last()?.0));
    let last_frame = frames.chain(ends_s.map(Tick::from_seconds)).max();
    let takes = |station: &crate::model::Station| {
        let legs = station.steps.iter().flat_map(|&step| &steps[step].legs);
        let round = legs.fold(Tick::ZERO, |sum, leg| sum + leg.end.least());
        if let Rounds::Times(times) = station.rounds {
            Tick(round.0.saturating_mul(times))
        } else {
            Tick::ZERO
        }
    };
    let model = Model {
        cell: builder.cell,
        meshes: builder.meshes,
        scenery: builder.scenery,
        duration: keys
            .duration
            .value
            .or(last_frame.filter(|_| steps.is_empty() && !wiring.link.is_some())),
        densities,
        environment_map,
        machines: machines?,
        plant: builder.plant,
        billets: billets.into_things()?,
        zones: zones?,
        steps_take: stations.iter().map(takes).max().unwrap_or_default(),
        stations,
        wiring,
        steps,
        cycle,
        air: Surroundings::new(Medium::Air, ambient),
    };
    if let Some(duration) = keys.duration.value.filter(|duration| *duration < model.steps_take) {
        let message = format!(
            "`duration` is {}, but the steps take at least {}",
            crate::words::time(duration),
            crate::words::time(model.steps_take)
        );
        checker.warn(
            &keys.duration.at,
            message,
            "the run stops part way; leave `duration` out to finish the steps",
        );
    }
    gas::check_lengths(&keys.gas, model.planned_end(), checker);
    Some(model)
}

/// Builds every entry, even after one has failed.
fn build_all<K, T>(
    list: &Field<Vec<Field<K>>>,
    mut build: impl FnMut(&K, &Spot) -> Option<T>,
) -> Option<Vec<T>> {
    let built: Vec<Option<T>> =
        list.entries().iter().map(|entry| build(entry.get()?, &entry.at)).collect();
    built.into_iter().collect()
}

fn placement(position: &Field<DVec3>, rotation: &Field<DQuat>) -> DAffine3 {
    DAffine3::from_rotation_translation(rotation.or(DQuat::IDENTITY), position.or(DVec3::ZERO))
}

impl Builder<'_, '_> {
    /// A path of the scene's, which may have been written on another system.
    fn path(&self, written: &Field<String>) -> Option<PathBuf> {
        let written = written.get().filter(|_| !self.full)?;
        Some(path_from(self.folder, written))
    }

    /// Adds something to draw. The part's mesh number is filled in.
    fn draw(&mut self, mesh: TriMesh, part: Part, at: &Spot) {
        self.triangles += mesh.triangles.len();
        if self.triangles <= MAX_TRIANGLES && self.cell.parts.len() < Frame::MAX_MESHES {
            self.cell.parts.push(Part { mesh: self.meshes.len(), ..part });
            self.meshes.push(mesh);
        } else if !std::mem::replace(&mut self.full, true) {
            let mend = format!(
                "the limits are {MAX_TRIANGLES} triangles and {} parts; use lighter meshes",
                Frame::MAX_MESHES
            );
            self.checker.error(at, format!("with {at} the scene has too much to draw"), mend);
        }
    }

    /// Builds a list of things that others refer to by name.
    fn roster<K, T>(
        &mut self,
        kind: &'static str,
        list: &Field<Vec<Field<K>>>,
        name_of: impl Fn(&K) -> &Field<String>,
        mut build: impl FnMut(&mut Self, &K, &str, &Spot) -> Option<T>,
    ) -> Roster<T> {
        self.roster_in_turn(kind, list, name_of, |builder, keys, name, at, _| {
            build(builder, keys, name, at)
        })
    }

    /// The same, where a thing may refer to those before it.
    fn roster_in_turn<K, T>(
        &mut self,
        kind: &'static str,
        list: &Field<Vec<Field<K>>>,
        name_of: impl Fn(&K) -> &Field<String>,
        mut build: impl FnMut(&mut Self, &K, &str, &Spot, &Roster<T>) -> Option<T>,
    ) -> Roster<T> {
        let mut roster = Roster::new(kind, !list.is_bad());
        for entry in list.entries() {
            let named =
                entry.get().map(|keys| (keys, self.names.claim(kind, name_of(keys), self.checker)));
            match named {
                Some((keys, Some(name))) => {
                    let thing = build(self, keys, &name, &entry.at, &roster);
                    roster.push(Some(name), thing);
                }
                Some((keys, None)) => {
                    roster.push(None, build(self, keys, kind, &entry.at, &roster))
                }
                None => roster.push(None, None),
            }
        }
        roster
    }
}
