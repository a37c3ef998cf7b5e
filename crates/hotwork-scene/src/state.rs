//! All that moves. Each field says which stage of [`crate::step`] writes it.

use std::sync::Arc;

use glam::DAffine3;
use hotwork_plc::Values;
use hotwork_record::{Finding, StepRecord, Tick};

use crate::control::{self, Signals};
use crate::cracks::Told;
use crate::findings::{self, History};
use crate::forge::{Forge, Underway};
use crate::model::{Billet, End, Leg, LinkId, Purpose, Rounds, Step};
use crate::{Model, plant};

/// A model at one moment. A copy can be stepped on from there, with the same result.
#[derive(Clone, Debug)]
pub struct State {
    /// By `advance_clock`.
    pub(crate) now: Tick,
    pub(crate) role: Role,
    /// It goes cycle by cycle, and no solver has a say in how a cycle is divided.
    pub(crate) paced: bool,
    /// It is under a controller, and goes on after its last step.
    pub(crate) endless: bool,
    /// Its stations all wait for what will never come. By `stall::watch`.
    pub(crate) stalled: bool,
    /// It was stopped short of the end that it should have reached.
    pub(crate) abandoned: bool,
    /// One for each station. By `begin_legs` and `end_legs`.
    pub(crate) lanes: Vec<Lane>,
    /// How often each step has ended, and how many legs that are not mere signals. By `end_legs`.
    pub(crate) ended: Vec<u64>,
    pub(crate) legs_ended: u64,
    /// When a station that has an end last did more than wait, and when a step of one last ended.
    pub(crate) progressed: Tick,
    pub(crate) finished_at: Tick,
    /// When something last moved. By `advance_clock`.
    pub(crate) stirred: Tick,
    /// Commands are written by `set` steps and the controller, and readings by their devices.
    pub(crate) tags: Values,
    pub(crate) signals: Signals,
    pub(crate) machines: Vec<MachineState>,
    /// By `plant::advance`.
    pub(crate) plant: plant::PlantState,
    pub(crate) billets: Vec<BilletState>,
    /// The steps that have ended, until the recorder takes them. By `end_legs`.
    pub(crate) steps: Vec<StepRecord>,
    /// Strokes on hot steel, by billet, until the recorder takes them. By `forge::perform`.
    pub(crate) bursts: Vec<(usize, Tick, hotwork_record::Burst)>,
    /// Any stage may add one, and the recorder takes them.
    pub(crate) findings: Vec<(Tick, Finding)>,
}

/// Which of the stages a state goes through. See [`crate::cycles`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// All.
    Whole,
    /// Only those that are quick: no steel, and nothing that merely looks for findings.
    Lead,
    /// All, but its solvers' readings reach its tags by way of the lead.
    Follow,
}

/// How far a station has got.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lane {
    pub cursor: Cursor,
    /// It is in a round.
    pub active: bool,
    /// It has done all that it was asked to.
    pub finished: bool,
    /// How many rounds have ended.
    pub round: u64,
    pub round_start: Tick,
    /// Its round may not begin before this.
    pub not_before: Tick,
    /// How many of its legs a solver has ended.
    pub solved: u64,
}

impl Lane {
    /// Begins a round, unless it is in one.
    pub fn start(&mut self, now: Tick) {
        if !self.active {
            (self.active, self.finished) = (true, false);
            (self.cursor, self.round_start) = (Cursor::at(0, now), now.max(self.not_before));
        }
    }
}

/// How far a station's step has got.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    /// The step's place among its station's.
    pub place: usize,
    pub leg: usize,
    pub step_start: Tick,
    /// It moves on with the clock while the leg is paused.
    pub leg_start: Tick,
    pub begun: bool,
    /// The leg's time, if that was only known as it began.
    pub length: Option<Tick>,
    /// For a move, its way. By `begin_move`.
    pub stretches: Arc<Vec<hotwork_machine::Stretch>>,
    /// How far a move has braked along its way, from 0, not at all, to 1, a standstill.
    pub braked: f64,
    /// Something has moved during the step.
    pub saw_motion: bool,
    /// What the step last had to wait for.
    pub held_by: Option<String>,
    /// When the solver found the leg to be over.
    pub solved_at: Option<Tick>,
    /// For a leg that waits for a temperature: when the gap was last measured, and what was left of it.
    pub last_gap_k: Option<(Tick, f64)>,
    /// How long that gap will take to close at its last rate.
    pub time_to_close: Option<Tick>,
    /// For a leg of forging, what it does. By `forge::perform`.
    pub forging: Option<Underway>,
}

impl Cursor {
    /// Before a step.
    pub fn at(place: usize, now: Tick) -> Self {
        Self { place, step_start: now, leg_start: now, ..Self::default() }
    }

    /// Whether its step has begun.
    pub fn has_step(&self) -> bool {
        self.begun || self.leg > 0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct MachineState {
    /// Where each axis is commanded to be. By `follow_steps` and `follow_targets`.
    pub positions: Vec<f64>,
    /// One of those has changed, and `drive_joints` has yet to see it.
    pub moved: bool,
    /// Where each axis is, with its lag, play and give. By `drive_joints`.
    pub actual: Vec<f64>,
    /// By `drive_joints`.
    pub world_from_links: Vec<DAffine3>,
}

#[derive(Clone, Debug)]
pub(crate) struct BilletState {
    /// The link that holds it, and its pose on that link. By `begin_leg`.
    pub hold: Option<(LinkId, DAffine3)>,
    /// By `plant::advance`.
    pub world_from_billet: DAffine3,
    /// What the uppermost bath that touches it is for. By `exchange_heat`.
    pub bath: Option<Purpose>,
    /// By `exchange_heat`.
    pub steel: hotwork_billet::State,
    /// By `exchange_heat`.
    pub history: History,
    /// By `exchange_heat` and `end_leg`.
    pub told: Told,
    /// What the forge keeps of it, if any step forges it. By `forge::perform` and `exchange_heat`.
    pub forge: Option<Forge>,
    /// What forging has made of the model's billet, which `steel` then belongs to. By `end_leg`.
    pub reshaped: Option<Arc<Billet>>,
}

impl BilletState {
    /// The billet as it is now, given the model's.
    pub fn billet<'a>(&'a self, stock: &'a Billet) -> &'a Billet {
        self.reshaped.as_deref().unwrap_or(stock)
    }

    /// Whether the forge has it, so that `steel` is out of date.
    pub fn is_in_hand(&self) -> bool {
        self.forge.as_ref().is_some_and(|forge| forge.in_hand)
    }
}

impl State {
    /// The model at tick 0.
    pub fn new(model: &Model) -> Self {
        let machines: Vec<MachineState> = (model.machines.iter())
            .map(|placed| MachineState {
                positions: placed.start.clone(),
                moved: false,
                actual: placed.start.clone(),
                world_from_links: Vec::new(),
            })
            .collect();
        let billets = model.billets.iter().map(|billet| {
            let steel = hotwork_billet::State::new(&billet.body, billet.temperature);
            BilletState {
                hold: billet.holder.map(|holder| (holder, billet.holder_from_billet)),
                world_from_billet: billet.holder_from_billet,
                bath: None,
                told: Told::default(),
                forge: Forge::new(billet, &steel),
                reshaped: None,
                history: History::new(billet, &steel),
                steel,
            }
        });
        let findings =
            model.billets.iter().flat_map(findings::at_start).map(|finding| (Tick::ZERO, finding));
        let lanes = model.stations.iter().map(|station| Lane {
            active: !station.steps.is_empty() && station.rounds != Rounds::OnDemand,
            ..Lane::default()
        });
        let mut state = Self {
            now: Tick::ZERO,
            role: Role::Whole,
            paced: false,
            endless: false,
            stalled: false,
            abandoned: false,
            lanes: lanes.collect(),
            ended: vec![0; model.steps.len()],
            legs_ended: 0,
            progressed: Tick::ZERO,
            finished_at: Tick::ZERO,
            stirred: Tick::ZERO,
            tags: Values::new(&model.wiring.tags),
            signals: Signals::new(model),
            billets: billets.collect(),
            machines,
            steps: Vec::new(),
            bursts: Vec::new(),
            findings: findings.collect(),
            plant: plant::PlantState::default(),
        };
        plant::start(model, &mut state);
        state.signals.forget_edges(&state.tags);
        state
    }

    /// The same for a run that goes cycle by cycle. `linked` says that it has a controller.
    pub(crate) fn paced(model: &Model, role: Role, linked: bool) -> Self {
        model.plant.prepare();
        let mut state = Self { role, paced: true, endless: linked, ..Self::new(model) };
        state.tags.set(model.wiring.link_tags.handshake.link, !linked);
        state.signals.forget_edges(&state.tags);
        state
    }

    /// The moment.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// Whether [`crate::step`] has anything to do by `until`, or by the scene's own end if that is sooner.
    pub fn can_step(&self, model: &Model, until: Tick) -> bool {
        let is_over = match model.duration {
            Some(_) => false,
            None => self.stalled || !self.endless && self.has_finished(model),
        };
        let until = model.duration.map_or(until, |duration| duration.min(until));
        !is_over
            && (self.now < until || (0..self.lanes.len()).any(|lane| self.is_instant(model, lane)))
    }

    /// Whether every station with a number of rounds has done them.
    pub(crate) fn has_finished(&self, model: &Model) -> bool {
        let mut lanes = model.stations.iter().zip(&self.lanes);
        !lanes.any(|(station, lane)| lane.active && matches!(station.rounds, Rounds::Times(_)))
    }

    /// The step of a lane that is running or is next, by its place in the scene.
    pub(crate) fn step_index(&self, model: &Model, lane: usize) -> Option<usize> {
        let its = Some(&self.lanes[lane]).filter(|its| its.active)?;
        model.stations[lane].steps.get(its.cursor.place).copied()
    }

    pub(crate) fn step<'m>(&self, model: &'m Model, lane: usize) -> Option<&'m Step> {
        model.steps.get(self.step_index(model, lane)?)
    }

    pub(crate) fn leg<'m>(&self, model: &'m Model, lane: usize) -> Option<&'m Leg> {
        self.step(model, lane)?.legs.get(self.lanes[lane].cursor.leg)
    }

    /// Each leg that has begun, with its lane.
    pub(crate) fn running<'m>(&self, model: &'m Model) -> impl Iterator<Item = (usize, &'m Leg)> {
        let begun = (0..self.lanes.len()).filter(|lane| self.lanes[*lane].cursor.begun);
        begun.filter_map(move |lane| Some((lane, self.leg(model, lane)?)))
    }

    /// When a lane's running leg ends, unless it waits for a temperature or for a tag.
    pub(crate) fn leg_end(&self, model: &Model, lane: usize) -> Option<Tick> {
        let cursor = &self.lanes[lane].cursor;
        let length = match self.leg(model, lane)?.end {
            End::After(planned) => cursor.length.unwrap_or(planned),
            End::Forged => cursor.forging.as_ref().map_or(Tick::ZERO, |leg| leg.length),
            End::Signal { timeout } => timeout?,
            End::Within { .. } => return None,
        };
        Some(cursor.leg_start + length)
    }

    /// Whether the clock has to go by the cycle.
    pub(crate) fn is_moving(&self, model: &Model) -> bool {
        let moves = |(lane, leg): (usize, &Leg)| {
            leg.action.machine().is_some() && !self.is_paused(model, lane)
        };
        self.running(model).any(moves)
            || control::is_stirring(model, self)
            || plant::is_busy(model, self)
    }

    /// Where a machine's axes really are, as its encoders would read.
    pub(crate) fn measured(&self, machine: usize) -> &[f64] {
        &self.machines[machine].actual
    }

    /// The record of a lane's current step, as far as it has got.
    pub(crate) fn step_record(&self, model: &Model, lane: usize) -> Option<StepRecord> {
        let (step, its) = (self.step(model, lane)?, &self.lanes[lane]);
        let has_stations = !model.wiring.info.stations.is_empty();
        Some(StepRecord {
            action: step.word.to_owned(),
            name: step.name.clone(),
            description: step.description.clone(),
            start: its.cursor.step_start,
            end: self.now,
            moving: its.cursor.saw_motion || step.legs[its.cursor.leg].action.machine().is_some(),
            forging: its.cursor.forging.as_ref().map(|underway| underway.record.clone()),
            station: has_stations.then_some(lane),
            round: has_stations.then_some(its.round),
            planned: step.planned,
            cause: its.cursor.held_by.clone(),
        })
    }

    /// Those of the steps that have taken some time, and have not ended.
    pub(crate) fn steps_underway(&self, model: &Model) -> impl Iterator<Item = StepRecord> {
        let lanes = self.lanes.iter().enumerate();
        let begun =
            lanes.filter(|(_, its)| its.cursor.has_step() && self.now > its.cursor.step_start);
        begun.filter_map(move |(lane, _)| self.step_record(model, lane))
    }

    pub(crate) fn note(&mut self, found: impl IntoIterator<Item = Finding>) {
        self.findings.extend(found.into_iter().map(|finding| (self.now, finding)));
    }
}
