//! A recording as the viewer asks about it: a shot's frame, a moment, what a ray meets.

mod history;
mod pick;
mod rounds;
mod tags;

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec3};
use hotwork_mesh::Bounds;
use hotwork_record::{
    Form, Frame, Heat, Holdings, Kind, MeshInstance, Part, Playback, Property, RecordError,
    Recording, Tick, channels, machines,
};
use hotwork_render::world_from_mesh;

use crate::talk::{History, Hit, JointNow, Moment, Probe, Ray, Shot};
pub use history::history;
pub use rounds::Rounds;

/// The paint of a part that is at fault, and the darkest and lightest grey of all others.
const ALARM: Vec3 = Vec3::new(0.9, 0.13, 0.02);
const GREYS: [f32; 2] = [0.1, 0.32];

/// A recording, with what has been read of it.
pub struct Reel {
    /// It may be followed as it grows, and be given another cell with the same parts.
    pub recording: Recording,
    held: Holdings,
    tags: tags::Log,
    /// For each mesh, its revision and its box.
    boxes: HashMap<usize, (u64, Option<Bounds>)>,
}

/// Whether a finding's name for something means this part.
pub fn is_named(part: &Part, name: &str) -> bool {
    part.name == name || part.body.as_deref() == Some(name)
}

impl Reel {
    /// Reads nothing yet.
    pub fn new(recording: Recording) -> Self {
        let (held, tags, boxes) = Default::default();
        Self { recording, held, tags, boxes }
    }

    fn tick(&self, time_s: f64) -> Tick {
        Tick::from_seconds(time_s).min(self.recording.end())
    }

    fn play<T>(&mut self, read: impl FnOnce(&mut Playback, &Recording) -> T) -> T {
        let mut playback = Playback::resume(&self.recording, std::mem::take(&mut self.held));
        let result = read(&mut playback, &self.recording);
        self.held = playback.pause();
        result
    }

    /// The parts that can be pointed at: not sparks, rain or trails.
    fn solids(&mut self, tick: Tick) -> Result<Vec<MeshInstance>, RecordError> {
        self.play(|playback, recording| {
            let mut solids = Vec::new();
            for (number, part) in recording.cell().parts.iter().enumerate() {
                if matches!(part.kind, Kind::Whole | Kind::Copies(_) | Kind::Terrain) {
                    let mesh = playback.mesh(part, tick)?;
                    solids.extend(mesh.map(|mesh| MeshInstance { part: number, ..mesh }));
                }
            }
            Ok(solids)
        })
    }

    fn own_box(&mut self, mesh: &MeshInstance) -> Option<Bounds> {
        let held = self.boxes.entry(mesh.part).or_default();
        if held.0 != mesh.mesh.revision() {
            *held = (mesh.mesh.revision(), mesh.mesh.bounds());
        }
        held.1
    }

    /// What a shot shows, but for gas and a volume that is being painted.
    pub fn frame(&mut self, shot: &Shot) -> Result<Frame, RecordError> {
        let tick = self.tick(shot.time_s);
        let mut frame = self.play(|playback, _| playback.frame(tick))?;
        let parts = &self.recording.cell().parts;
        frame.meshes.retain(|mesh| {
            parts.get(mesh.part).is_none_or(|part| !shot.hidden.contains(&part.name))
        });
        if let Some(names) = &shot.standing_out {
            for mesh in &mut frame.meshes {
                let is_paint = |part: &&Part| part.heat == Heat::Cold && part.kind == Kind::Whole;
                if let Some(part) = parts.get(mesh.part).filter(is_paint) {
                    repaint(mesh, names.iter().any(|name| is_named(part, name)));
                }
            }
        }
        frame.view.camera = shot.camera.unwrap_or(frame.view.camera);
        if shot.detail < 1.0 {
            let (quality, detail) = (&mut frame.view.quality, shot.detail.max(0.1));
            quality.step = (quality.step / detail).min(16.0);
            quality.paths = quality.paths.map(|paths| ((paths as f32 * detail) as u32).max(1));
        }
        Ok(frame)
    }

    /// Joints, tags and the places of parts.
    pub fn moment(&mut self, time_s: f64) -> Result<Moment, RecordError> {
        let tick = self.tick(time_s);
        let mut bounds_m = vec![None; self.recording.cell().parts.len()];
        let mut billets = Vec::new();
        for mesh in self.solids(tick)? {
            let part = mesh.part;
            if matches!(self.recording.cell().parts[part].heat, Heat::Billet { .. }) {
                let own = self.own_box(&mesh);
                billets.extend(own.map(|own| (world_from_mesh(&mesh), [own.min, own.max], part)));
            }
            let bounds = match mesh.form {
                Form::Whole => {
                    self.own_box(&mesh).map(|own| own.transformed(world_from_mesh(&mesh)))
                }
                _ => {
                    let alone = Frame { meshes: vec![mesh], ..Frame::default() };
                    Bounds::around(hotwork_render::outline_points(&alone))
                }
            };
            bounds_m[part] = bounds.map(|bounds| [bounds.min, bounds.max]);
        }
        let (recording, cell) = (&self.recording, self.recording.cell());
        let mut view =
            Frame { view: cell.view.clone(), time_s: tick.seconds(), ..Frame::default() };
        cell.script.play(&mut view);
        let probes = cell.billets.iter().map(|billet| {
            Ok(recording.at(&channels::temperatures(&billet.name), tick)?.unwrap_or_default())
        });
        Ok(Moment {
            time_s,
            camera: view.view.camera,
            bounds_m,
            billets,
            tags: self.tags.at(recording, tick)?,
            joints: joints(recording, tick, &self.tags.wound)?,
            probes_k: probes.collect::<Result<_, RecordError>>()?,
        })
    }

    /// What a ray meets first. It passes through parts with these names.
    pub fn pick(
        &mut self,
        time_s: f64,
        ray: Ray,
        hidden: &[String],
    ) -> Result<Option<Hit>, RecordError> {
        let mut nearest: Option<(f64, Hit)> = None;
        for mesh in self.solids(self.tick(time_s))? {
            let bounds = self.own_box(&mesh);
            let part = &self.recording.cell().parts[mesh.part];
            let Some(bounds) = bounds.filter(|_| !hidden.contains(&part.name)) else { continue };
            let within_m = nearest.as_ref().map_or(f64::INFINITY, |(far_m, _)| *far_m);
            if let Some((far_m, mut hit)) = pick::meet(&mesh, bounds, ray, within_m) {
                if let Heat::Billet { name, .. } = &part.heat {
                    hit.billet = Some(name.clone());
                }
                nearest = Some((far_m, hit));
            }
        }
        Ok(nearest.map(|(_, hit)| hit))
    }

    /// What a point of steel went through.
    pub fn history(&self, probe: &Probe) -> Result<History, RecordError> {
        history(&self.recording, probe)
    }
}

fn repaint(mesh: &mut MeshInstance, is_at_fault: bool) {
    let material = &mut mesh.material;
    let grey = GREYS[0] + (GREYS[1] - GREYS[0]) * material.color.element_sum() / 3.0;
    material.color = if is_at_fault { ALARM } else { Vec3::splat(grey) };
    (material.metallic, material.roughness, material.mapped) = (0.0, 0.7, [false; 3]);
    mesh.shading.steel = None;
    mesh.shading.formulas.retain(|(property, _)| *property == Property::LocalScale);
}

fn joints(
    recording: &Recording,
    tick: Tick,
    wound: &HashSet<String>,
) -> Result<Vec<JointNow>, RecordError> {
    let mut all = Vec::new();
    for machine in &recording.cell().machines {
        let positions = recording.at(&channels::joints(&machine.name), tick)?.unwrap_or_default();
        for (joint, position) in machine.joints.iter().zip(positions) {
            let mut axis = None;
            if let Some((body, direction)) = &joint.axis {
                axis = recording.at(&channels::pose(body), tick)?.map(|pose| {
                    let pose = pose.world_from_body();
                    let direction = pose.transform_vector3(*direction).normalize_or(DVec3::Z);
                    Ray { origin_m: pose.translation, direction }
                });
            }
            let drive = recording.at(&machines::drive(&machine.name, &joint.name), tick)?;
            let name = format!("{}.{}", machine.name, joint.name);
            let winding_k = drive
                .and_then(|drive| drive.get(2).copied())
                .filter(|_| joint.has_motor && wound.contains(&name));
            all.push(JointNow {
                name,
                prismatic: joint.prismatic,
                position,
                range: joint.range,
                axis,
                temperature_c: winding_k.map(crate::words::celsius),
            });
        }
    }
    Ok(all)
}
