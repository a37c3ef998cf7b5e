//! Tags at work: what commands do to the cell, and what the cell shows in its readings.
//!
//! Every tag's value is in [`State::tags`]. A device keeps the ids of its tags in the model, reads its
//! commands there, and writes its readings. Every stage also runs over an interval of zero, after a
//! `set` step, and must then bring its readings up to date.

mod axes;
mod faults;
mod forcing;
mod furnaces;
mod grippers;
mod link;
mod profile;
mod safety;
mod solved;

use hotwork_plc::{Binding, Change, Condition, Link, Mes, Part, Tag, TagId};
use hotwork_record::{ControlInfo, Finding, Severity, Tick};

use crate::{Model, State};

pub(crate) use axes::{AxisState, AxisTags, MachineTags, follow_targets, may_move, stopping_s};
pub(crate) use faults::{Effect, Fault, is_cut};
pub use forcing::force;
pub(crate) use forcing::rename;
pub(crate) use furnaces::{ZoneTags, heat_furnaces, surroundings};
pub(crate) use link::{LinkTags, apply_inputs};
pub(crate) use safety::Safety;
pub(crate) use solved::{BilletTags, tell};

/// A scene's tags, and all that hangs on them.
#[derive(Debug)]
pub(crate) struct Wiring {
    pub tags: Vec<Tag>,
    pub machines: Vec<MachineTags>,
    pub zones: Vec<ZoneTags>,
    pub billets: Vec<BilletTags>,
    pub safety: Option<Safety>,
    pub faults: Vec<Fault>,
    pub link_tags: LinkTags,
    pub link: Link,
    pub bindings: Vec<Binding>,
    /// The `[[tag]]` or the row that maps a tag.
    pub rows: std::collections::BTreeMap<TagId, hotwork_record::machines::Input>,
    pub mes: Option<Mes>,
    /// What marks a finished part, and the tags that go with its result.
    pub part: Option<(Condition, Vec<TagId>)>,
    pub info: ControlInfo,
}

impl Wiring {
    /// Whether a tag follows heat, so that it changes while nothing moves.
    pub fn is_slow(&self, id: TagId) -> bool {
        self.billets.iter().any(|tags| tags.has(id)) || self.zones.iter().any(|tags| tags.has(id))
    }
}

/// What the tags' stages remember.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signals {
    /// Every tag as `read_commands` last saw it.
    before: Vec<f64>,
    /// For each axis of each machine.
    pub axes: Vec<Vec<AxisState>>,
    /// Which faults are acting.
    faulty: Vec<bool>,
    /// The last refused command of each tag that has had one, and how many it has had.
    refused: std::collections::BTreeMap<TagId, (u64, u32)>,
    /// How often the link has been lost, and how often the safety circuit has tripped.
    losses: u32,
    trips: u32,
    /// The solver's count of steps when each billet's tags were last written.
    told: Vec<Option<u64>>,
    /// Readings on their way from the solver to the cycle. The run takes them.
    pub solved: Vec<Change>,
    part_done: bool,
    part_count: u64,
    /// Parts that have just been finished. The run takes them.
    pub parts: Vec<Part>,
}

impl Signals {
    pub fn new(model: &Model) -> Self {
        let wiring = &model.wiring;
        let axes = wiring.machines.iter().map(|tags| vec![AxisState::default(); tags.axes.len()]);
        Self {
            before: wiring.tags.iter().map(|tag| tag.start).collect(),
            axes: axes.collect(),
            faulty: vec![false; wiring.faults.len()],
            told: vec![None; wiring.billets.len()],
            // A condition that holds from the start marks no part.
            part_done: true,
            ..Self::default()
        }
    }

    /// Takes the tags to have been as they are all along.
    pub fn forget_edges(&mut self, tags: &hotwork_plc::Values) {
        self.before.copy_from_slice(tags.all());
    }
}

impl State {
    /// Whether a switch has come on since the last step.
    fn rose(&self, id: TagId) -> bool {
        self.tags.is_on(id) && self.signals.before[id.index()] == 0.0
    }

    /// Whether a switch has gone off since the last step.
    fn fell(&self, id: TagId) -> bool {
        !self.tags.is_on(id) && self.signals.before[id.index()] != 0.0
    }

    /// Whether the safety circuit has stopped the cell.
    pub(crate) fn is_halted(&self, model: &Model) -> bool {
        model.wiring.safety.as_ref().is_some_and(|safety| !self.tags.is_on(safety.ok))
    }

    pub(crate) fn remark(&mut self, kind: &str, severity: Severity, message: String) {
        self.note([Finding::new(kind, severity, message)]);
    }
}

/// Acts on all that has been commanded since the last step. Says whether that has changed a tag.
pub(crate) fn read_commands(model: &Model, state: &mut State) -> bool {
    let found = state.tags.all().to_vec();
    faults::inject(model, state);
    link::watch(model, state);
    safety::watch(model, state);
    axes::read_commands(model, state);
    grippers::read_commands(model, state);
    for (lane, station) in model.stations.iter().enumerate() {
        if station.tags.and_then(|tags| tags.start).is_some_and(|start| state.rose(start)) {
            state.lanes[lane].start(state.now);
        }
    }
    state.signals.forget_edges(&state.tags);
    found != state.tags.all()
}

/// Brings the readings of the axes, the steel and the clock up to date.
pub(crate) fn write_readings(model: &Model, state: &mut State, interval: Tick) {
    axes::write_readings(model, state, interval);
    grippers::write_readings(model, state);
    solved::write_readings(model, state);
    link::write_readings(model, state);
}

/// Notes a part that has just been finished.
pub(crate) fn count_parts(model: &Model, state: &mut State) {
    let Some((done, tags)) = &model.wiring.part else { return };
    let (signals, holds) = (&mut state.signals, done.holds(state.tags.all()));
    if !std::mem::replace(&mut signals.part_done, holds) && holds {
        signals.part_count += 1;
        signals.parts.push(Part {
            number: signals.part_count,
            time_s: state.now.seconds(),
            values: tags.iter().map(|&id| (id, state.tags.get(id))).collect(),
        });
    }
}

/// Whether an axis is on its way to its target.
pub(crate) fn is_stirring(model: &Model, state: &State) -> bool {
    axes::is_stirring(model, state)
}

/// Whether a command or a reading has changed since `read_commands`, which must see it at once.
pub(crate) fn has_news(model: &Model, state: &State) -> bool {
    let starts = model.stations.iter().filter_map(|station| station.tags?.start);
    starts.into_iter().any(|start| state.rose(start)) || faults::is_due(model, state)
}

/// The next moment that the clock must not pass.
pub(crate) fn next_event(model: &Model, state: &State) -> Option<Tick> {
    let furnace = furnaces::longest_jump(model, state).filter(|_| !state.paced);
    [faults::next_event(model, state), furnace.map(|jump| state.now + jump)]
        .into_iter()
        .flatten()
        .min()
}

/// Whether a fault has yet to begin or to end.
pub(crate) fn has_faults_ahead(model: &Model, state: &State) -> bool {
    faults::next_event(model, state).is_some()
}
