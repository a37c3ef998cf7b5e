//! The machines as they really go, and all that stands around them.
//!
//! Steps and tags command positions. From those, each cycle gives where the joints are, what cylinders
//! and conveyors do to the parts, what sensors see, what each drive must give, and how near things come.

mod alarms;
mod bodies;
mod conveyors;
mod cylinders;
mod fingers;
mod joints;
mod loads;
mod record;
mod results;
mod sensors;
mod travel;
mod watch;

use std::collections::BTreeSet;

use glam::DVec3;
use hotwork_plc::TagId;
use hotwork_record::machines::Input;
use hotwork_record::{Finding, Severity, Tick};

pub(crate) use self::bodies::{Body, Carrier, SKIN_M, Shape};
pub(crate) use self::conveyors::{BeltEnd, Conveyor, ConveyorTags, Feed, let_go, take_part, wake};
pub(crate) use self::cylinders::{Actuator, ActuatorTags, Source, Timings};
pub(crate) use self::joints::{Rigging, drive_joints};
pub(crate) use self::loads::Motor;
pub(crate) use self::record::PlantRecorder;
pub(crate) use self::results::{at_end, overloads};
pub(crate) use self::sensors::{Sensor, Sight};
pub(crate) use self::travel::{Snapshot, Travel};
pub(crate) use self::watch::{Chart, Pair};
use crate::state::Role;
use crate::{Model, State};

/// What a scene holds besides its machines' links.
#[derive(Debug, Default)]
pub(crate) struct Plant {
    pub gravity_m_s2: DVec3,
    /// All that can collide.
    pub bodies: Vec<Body>,
    /// For each billet and then each conveyor's part, its body. It is empty if nothing can move them.
    pub work: Vec<usize>,
    pub pairs: Vec<Pair>,
    /// A run checks those pairs. A clear path minds them either way.
    pub is_watched: bool,
    pub charts: Vec<Chart>,
    pub actuators: Vec<Actuator>,
    /// The shop's air, if anything uses it.
    pub air: Option<TagId>,
    pub conveyors: Vec<Conveyor>,
    pub sensors: Vec<Sensor>,
}

impl Plant {
    /// Does now what would otherwise hold up the cycle that first needs it.
    pub fn prepare(&self) {
        if !(self.actuators.is_empty() && self.conveyors.is_empty() && self.sensors.is_empty()) {
            self.bodies.iter().for_each(|body| _ = body.shape.hull());
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PlantState {
    /// For each machine. By `drive_joints` and `loads::weigh`.
    axes: Vec<Vec<joints::AxisState>>,
    loads: loads::Loads,
    /// By `cylinders::stroke`.
    actuators: Vec<cylinders::ActuatorState>,
    /// By `conveyors::carry`.
    belts: Vec<conveyors::BeltState>,
    /// The conveyors' parts, each in a place that is used again.
    parts: Vec<conveyors::PartState>,
    /// All that machines move, as the conveyors last saw it.
    driven: Vec<conveyors::Placed>,
    /// By `watch::look`.
    watch: watch::Watch,
    /// For each machine that is an operator, the way and the time that it has walked.
    pub walked: std::collections::BTreeMap<usize, [f64; 2]>,
    /// The kind and the inputs of each finding so far, so that a shift does not repeat them.
    told: BTreeSet<(String, Vec<String>)>,
}

/// Fills in a new state.
pub(crate) fn start(model: &Model, state: &mut State) {
    joints::start(model, state);
    conveyors::start(model, state);
    cylinders::start(model, state);
    loads::start(model, state);
    state.plant.watch = watch::Watch::new(model, state);
    sensors::read(model, state);
}

/// Takes everything on to `state.now`, once the axes have their commands.
pub(crate) fn advance(model: &Model, state: &mut State, interval: Tick) {
    drive_joints(model, state, Some(interval));
    cylinders::stroke(model, state, interval);
    conveyors::carry(model, state, interval);
    sensors::read(model, state);
    if interval > Tick::ZERO {
        loads::weigh(model, state, interval);
        if state.role != Role::Lead {
            watch::look(model, state, interval);
        }
    }
}

/// Whether anything would change with no new command.
pub(crate) fn is_busy(model: &Model, state: &State) -> bool {
    joints::is_busy(state) || cylinders::is_busy(model, state) || conveyors::is_busy(model, state)
}

pub(crate) fn finding(
    kind: &str,
    severity: Severity,
    message: String,
    inputs: &[&Input],
) -> Finding {
    let inputs = inputs.iter().map(|&input| input.clone()).collect();
    Finding { inputs, ..Finding::new(kind, severity, message) }
}

impl State {
    /// Notes a finding, unless there has been one of its kind from the same inputs.
    pub(crate) fn note_once(&mut self, finding: Finding) {
        let keys = finding.inputs.iter().map(|input| format!("{} {:?}", input.key, input.line));
        if self.plant.told.insert((finding.kind.clone(), keys.collect())) {
            self.note([finding]);
        }
    }
}
