//! Forging in a scene: a billet passes between the forge, which moves its steel, and its body, on
//! which heat treatment is solved.
//!
//! A forging step is solved whole as it begins, in the shop's air, and the clock then plays through
//! the glimpses that it left. When no more forging follows, the new shape becomes the billet's body.
//! Meanwhile the forge follows the body's temperature, so that the steel scales and recovers.

mod aim;
pub(crate) mod anvil;
mod bursts;
mod glimpse;
mod handover;
mod results;

use std::sync::Arc;

use hotwork_forge::{Done, Job, Operation, Work};
use hotwork_record::{Finding, ForgingStep, Severity, Tick};

use self::bursts::Bursts;
use self::glimpse::Album;
use crate::model::{Action, Billet, Leg};
use crate::state::{BilletState, Role};
use crate::{Diverged, Model, State};

pub(crate) use glimpse::Glimpse;
pub(crate) use results::{SHAPE_ENDINGS, files, result};

/// What the forge keeps of a billet.
#[derive(Clone, Debug)]
pub(crate) struct Forge {
    pub work: Work,
    /// The work has the steel's heat and shape, and the body is out of date.
    pub in_hand: bool,
    /// Of the step that is running, in order of time.
    glimpses: Vec<Arc<Glimpse>>,
    /// The heats in which it has been worked, and whether the present one is among them.
    heats: usize,
    heat_counted: bool,
    /// When the work last followed the body, the body's count of steps, and its temperature and austenite.
    followed: (Tick, u64, [f64; 2]),
}

fn remarks(name: &str, work: &mut Work) -> Vec<Finding> {
    let of = |remark: hotwork_forge::Remark| {
        Finding::new(remark.kind, Severity::Fault, format!("{name}: {}", remark.message))
    };
    work.take_remarks().into_iter().map(of).collect()
}

fn readings(billet: &Billet, steel: &hotwork_billet::State) -> [f64; 2] {
    [steel.temperatures(&billet.body).mean.0, steel.phases(&billet.body).retained_austenite]
}

impl Forge {
    /// `None` for a billet that no step forges.
    pub fn new(billet: &Billet, steel: &hotwork_billet::State) -> Option<Self> {
        Some(Self {
            work: billet.work.get()?.as_ref().ok()?.clone(),
            in_hand: false,
            glimpses: Vec::new(),
            heats: 0,
            heat_counted: false,
            followed: (Tick::ZERO, steel.step_count(), readings(billet, steel)),
        })
    }

    /// The latest glimpse by `now`, while a step is running or has just ended.
    pub fn glimpse(&self, now: Tick) -> Option<&Arc<Glimpse>> {
        self.glimpses[..self.glimpses.partition_point(|glimpse| glimpse.at <= now)].last()
    }

    /// The billet goes into a furnace.
    pub fn begin_heat(&mut self) {
        self.work.descale();
        self.heat_counted = false;
    }

    /// Lets the work scale and recover over the time that the body has solved since it last did.
    pub fn follow(
        &mut self,
        billet: &Billet,
        steel: &hotwork_billet::State,
        now: Tick,
        oxidising: bool,
    ) {
        let (then, steps, before) = self.followed;
        if steps != steel.step_count() && now > then {
            let after = readings(billet, steel);
            let kelvin = hotwork_core::Kelvin(0.5 * (before[0] + after[0]));
            self.work.follow((now - then).seconds(), kelvin, [before[1], after[1]], oxidising);
            self.followed = (now, steel.step_count(), after);
        }
    }
}

/// Whether a job leaves the shape and the heat as they are.
fn is_finishing(job: &Job) -> bool {
    matches!(job.operation, Operation::Polish(_) | Operation::Etch)
}

/// Solves the forging steps that have just begun. `go_on` is asked after each blow.
pub(crate) fn perform(model: &Model, state: &mut State, go_on: &mut dyn FnMut() -> bool) {
    for lane in 0..state.lanes.len() {
        let cursor = &state.lanes[lane].cursor;
        if cursor.begun && cursor.forging.is_none() && state.role != Role::Lead {
            perform_in(model, state, lane, go_on);
        }
    }
}

fn perform_in(model: &Model, state: &mut State, lane: usize, go_on: &mut dyn FnMut() -> bool) {
    let (Some(index), Some(Leg { action: Action::Forge { billet, job, dies_m, rest }, .. })) =
        (state.step_index(model, lane), state.leg(model, lane))
    else {
        return;
    };
    let (now, number, moving) = (state.now, *billet, &mut state.billets[*billet]);
    let (reshaped, stock) = (moving.reshaped.clone(), &model.billets[*billet]);
    let (billet, Some(forge)) = (reshaped.as_deref().unwrap_or(stock), &mut moving.forge) else {
        return;
    };
    if !forge.in_hand && !is_finishing(job) {
        // At the very start the work is the stock, as the body is.
        if moving.steel.step_count() > 0 {
            handover::take(&mut forge.work, billet, &moving.steel);
        }
        forge.in_hand = true;
    }
    let (mut album, mut found) =
        (Album::new(now, &stock.probes_m, model.scenery.inside.as_ref()), Vec::new());
    let was_hot = forge.work.mean_kelvin() > stock.body.steel().ae1().0 && !is_finishing(job);
    let mut worked_before_reheat = false;
    let mut bursts = Bursts::new(&forge.work, now, moving.world_from_billet);
    let mut watch = |work: &mut Work, seconds: f64| {
        let at = now + Tick::from_seconds(seconds);
        worked_before_reheat |= album.is_empty() && seconds < 30.0;
        found.extend(remarks(&stock.name, work).into_iter().map(|finding| (at, finding)));
        album.look(work, at);
        bursts.look(work, at);
        go_on()
    };
    let aimed =
        dies_m.map(|dies_m| aim::aimed(job, forge.work.bounds(), moving.world_from_billet, dies_m));
    let done = match aimed.transpose() {
        Ok(aimed) => forge.work.perform(aimed.as_ref().unwrap_or(job), &mut watch),
        Err(error) => Done { error: Some(error), ..Done::default() },
    };
    let stopped = done.error.as_ref().is_some_and(|error| error.kind == "stopped");
    let mut length = Tick::from_seconds(done.seconds);
    if *rest > Tick::ZERO && !stopped {
        album.lift(now + length);
        forge.work.rest(rest.seconds());
        length = length + *rest;
    }
    let end = now + length;
    let first_heat = was_hot
        && !forge.heat_counted
        && (worked_before_reheat || done.heats == 0)
        && done.seconds > 0.0;
    forge.heats += done.heats + usize::from(first_heat);
    forge.heat_counted |= first_heat || done.heats > 0;
    found.extend(remarks(&stock.name, &mut forge.work).into_iter().map(|finding| (end, finding)));
    if let Some(error) = done.error.as_ref().filter(|_| !stopped) {
        let step = &model.steps[index];
        let message =
            format!("Step {} ({}) could not be done: {error}.", index + 1, step.description);
        found.push((end, Finding::new(error.kind, Severity::Fault, message)));
    }
    forge.glimpses = if forge.in_hand { album.close(&forge.work, end) } else { Vec::new() };
    state.bursts.extend(bursts.all.into_iter().map(|(at, burst)| (number, at, burst)));
    state.lanes[lane].cursor.forging =
        Some(Underway { length, record: record(&stock.name, done), findings: found, stopped });
}

fn underway(state: &State) -> impl Iterator<Item = &Underway> {
    state.lanes.iter().filter_map(|lane| lane.cursor.forging.as_ref())
}

/// Whether the clock is playing through a step that has been solved to its end.
pub(crate) fn is_playing(state: &State) -> bool {
    underway(state).any(|own| !own.stopped)
}

/// Whether a step that is running was stopped before its last blow.
pub(crate) fn was_stopped(state: &State) -> bool {
    underway(state).any(|own| own.stopped)
}

/// Takes the last glimpse of each billet that is in hand again, for another view of the inside.
pub(crate) fn look_again(model: &Model, state: &mut State) {
    for (stock, moving) in model.billets.iter().zip(&mut state.billets) {
        if let Some(forge) = moving.forge.as_mut().filter(|forge| forge.in_hand) {
            let album = Album::new(state.now, &stock.probes_m, model.scenery.inside.as_ref());
            forge.glimpses = album.close(&forge.work, state.now);
        }
    }
}

/// A forging step that the clock is playing through.
#[derive(Clone, Debug)]
pub(crate) struct Underway {
    pub length: Tick,
    pub record: ForgingStep,
    /// Those whose time has yet to come.
    findings: Vec<(Tick, Finding)>,
    /// The run was stopped before its last blow.
    stopped: bool,
}

fn record(billet: &str, done: Done) -> ForgingStep {
    ForgingStep {
        billet: billet.to_owned(),
        blows: done.blows,
        heats: done.heats,
        energy_j: done.energy_j,
        loads_n: done.loads_n,
        springback_m: Some(done.heaviest.springback_m).filter(|&metres| metres > 0.0),
        curve: done.heaviest.curve,
        moment_n_m: done.moment_n_m,
        springback_rad: done.springback_rad,
    }
}

/// When the next glimpse of any billet is due.
pub(crate) fn next_glimpse(state: &State) -> Option<Tick> {
    let forges = state.billets.iter().filter_map(|billet| billet.forge.as_ref());
    forges
        .flat_map(|forge| &forge.glimpses)
        .map(|glimpse| glimpse.at)
        .filter(|&at| at > state.now)
        .min()
}

/// Notes the findings of the running step whose time has come.
pub(crate) fn note_findings(state: &mut State) {
    for underway in state.lanes.iter_mut().filter_map(|lane| lane.cursor.forging.as_mut()) {
        state.findings.extend(underway.findings.extract_if(.., |(at, _)| *at <= state.now));
    }
}

/// Gives a body to each billet that is in hand, unless `going_on` and the next step forges it too.
pub(crate) fn put_down(model: &Model, state: &mut State, going_on: bool) -> Result<(), Diverged> {
    let free =
        (0..state.lanes.len()).filter(|&lane| going_on && state.hindrance(model, lane).is_none());
    let next: Vec<_> = free.filter_map(|lane| Some(&state.leg(model, lane)?.action)).collect();
    for (index, (stock, moving)) in model.billets.iter().zip(&mut state.billets).enumerate() {
        let stays = next
            .iter()
            .any(|next| matches!(next, Action::Forge { billet, .. } if *billet == index));
        let BilletState { forge: Some(forge), reshaped, steel, .. } = moving else { continue };
        if !forge.in_hand || stays {
            continue;
        }
        let (billet, state_after) =
            handover::give(&forge.work, stock, reshaped.as_deref().unwrap_or(stock), steel)
                .map_err(|cause| Diverged::new(stock, state.now, cause))?;
        forge.followed = (state.now, state_after.step_count(), readings(&billet, &state_after));
        (*reshaped, *steel, forge.in_hand) = (Some(Arc::new(billet)), state_after, false);
        // A run that stops within a step still shows the moment that it reached.
        let mut underway = state.lanes.iter().filter_map(|lane| lane.cursor.forging.as_ref());
        if underway.all(|underway| underway.record.billet != stock.name) {
            forge.glimpses.clear();
        }
    }
    Ok(())
}

/// For a run that has reached its own end.
pub(crate) fn at_end(billet: &Billet, moving: &BilletState) -> Vec<Finding> {
    let Some(forge) = &moving.forge else { return Vec::new() };
    let open = forge.work.has_open_seams().then(|| {
        let message = format!("The layers of {} were never welded, and would fall apart. Add a `weld` step at welding heat.", billet.name);
        Finding::new("open_seam", Severity::Warning, message)
    });
    let outside = billet.probes_m.iter().filter(|&&at| !billet.body.shape().contains(at)).map(|at| {
        let message = format!(
            "The probe of {} at {:?} m is outside its forged shape, so it reads the nearest steel. A probe keeps its place from the billet's middle, and does not follow the metal.",
            billet.name,
            at.to_array(),
        );
        Finding::new("probe_outside", Severity::Warning, message)
    });
    open.into_iter().chain(outside).collect()
}

/// Whether the forge has already said that the billet is burnt.
pub(crate) fn is_burnt(moving: &BilletState) -> bool {
    moving.forge.as_ref().is_some_and(|forge| forge.work.points().any(|point| point.2.burnt))
}
