//! What an engineer or a heat treater would point out in a run.

use glam::DAffine3;
use hotwork_billet::State as Steel;
use hotwork_core::Kelvin;
use hotwork_machine::PEAK_OVER_MEAN_SPEED;
use hotwork_record::{Finding, Severity, Tick};

use crate::model::{Bath, Billet, PlacedMachine, Purpose};
use crate::words::{self, percent};
use crate::{Model, State, cracks};

/// A gripper that is drawn open, or not drawn at all, may stand this far off what it holds.
pub(crate) const GRIP_REACH_M: f64 = 0.1;
/// With less austenite than this, a quench leaves soft spots.
const AUSTENITIC: f64 = 0.95;
/// A core this far below the furnace has not been heated through.
const HEATED_GAP_K: f64 = 25.0;
/// Above this a billet is too hot to handle, and may not have finished changing.
const STILL_HOT: Kelvin = Kelvin::from_celsius(100.0);
/// Above this, a billet with this much austenite left will gain martensite as it cools.
const STILL_WARM: (Kelvin, f64) = (Kelvin::from_celsius(35.0), 0.05);
/// Grain that is this many ASTM numbers coarser than the steel's own makes martensite brittle.
const COARSENED: f64 = 2.5;

/// Where steel starts to melt: the solidus of the iron-carbon diagram, as straight lines through
/// the melting point of iron, the peritectic and the limit of carbon in austenite.
fn solidus(carbon_percent: f64) -> Kelvin {
    let delta = 1538.0 - 480.0 * carbon_percent;
    let austenite = 1495.0 - 348.0 * (carbon_percent - 0.17) / (2.11 - 0.17);
    Kelvin::from_celsius(delta.max(austenite.min(1495.0)))
}

pub(crate) fn at_start(billet: &Billet) -> impl Iterator<Item = Finding> {
    let notes = billet.body.steel().notes().into_iter();
    notes.map(|note| {
        Finding::new("outside_data", Severity::Note, format!("{}: {note}", billet.name))
    })
}

/// For a move that is about to begin, the joint that is furthest over its speed limit.
pub(crate) fn overspeed(
    placed: &PlacedMachine,
    positions: &[f64],
    targets: &[(usize, f64)],
    over: Tick,
) -> Option<Finding> {
    let needs = targets.iter().filter_map(|&(index, target)| {
        let axis = &placed.machine.axes[index];
        Some((
            axis,
            axis.limits.speed?,
            PEAK_OVER_MEAN_SPEED * (target - positions[index]).abs() / axis.limits.speed?,
        ))
    });
    let (axis, limit, least_s) = needs.max_by(|a, b| a.2.total_cmp(&b.2))?;
    (least_s > over.seconds() * (1.0 + 1e-9)).then(|| {
        let [peak, limit] = [limit * least_s / over.seconds(), limit].map(|speed| words::joint(axis.motion, speed));
        let message = format!(
            "{} of {} reaches {peak}/s, over its limit of {limit}/s. Give the move at least {} s, or leave `over` out.",
            axis.name,
            placed.name,
            words::number((least_s * 100.0).ceil() / 100.0, 2),
        );
        Finding::new("overspeed", Severity::Warning, message)
    })
}

/// How far a billet is from the nearest part of a tool, judged by bounding boxes.
pub(crate) fn grip_gap_m(
    placed: &PlacedMachine,
    link: usize,
    world_from_links: &[DAffine3],
    billet: &Billet,
    world_from_billet: DAffine3,
) -> f64 {
    let in_tool = placed.machine.tool_links(link);
    let gaps_m = (0..in_tool.len()).filter(|&other| in_tool[other]).map(|other| {
        let link_from_billet = world_from_links[other].inverse() * world_from_billet;
        placed.link_bounds[other].distance(billet.bounds().transformed(link_from_billet))
    });
    gaps_m.fold(f64::INFINITY, f64::min)
}

/// A grip from further than any part of the tool reaches.
pub(crate) fn far_grip(
    placed: &PlacedMachine,
    link: usize,
    world_from_links: &[DAffine3],
    billet: &Billet,
    world_from_billet: DAffine3,
) -> Option<Finding> {
    let gap_m = grip_gap_m(placed, link, world_from_links, billet, world_from_billet);
    (gap_m > GRIP_REACH_M).then(|| {
        let at_m = world_from_links[link].translation.to_array().map(|along| words::number(along, 3)).join(", ");
        let message = format!(
            "{} grips {} from at least {:.0} mm away, and carries it at that distance. The link is at [{at_m}]: move closer first, or attach a mesh for the tongs.",
            placed.body_name(link),
            billet.name,
            gap_m * 1e3,
        );
        Finding::new("far_grip", Severity::Warning, message)
    })
}

/// What the findings need to know of a billet's past.
#[derive(Clone, Debug)]
pub(crate) struct History {
    /// The hottest that its core has been since it last went into a furnace.
    peak_core: Kelvin,
    /// The hottest that its core has ever been.
    hottest_core: Kelvin,
    /// The most austenite that its core has held since then.
    peak_austenite: f64,
    /// It has been in a quenchant since then, so a second dip is part of the same quench.
    quenched: bool,
    /// It has been in a furnace or a tempering step since it was last austenite.
    reheated: bool,
}

fn core_austenite(billet: &Billet, steel: &Steel) -> f64 {
    steel
        .sample(&billet.body, billet.body.core_m())
        .map_or(0.0, |core| core.phases.retained_austenite)
}

impl History {
    pub fn new(billet: &Billet, steel: &Steel) -> Self {
        Self {
            peak_core: billet.temperature,
            hottest_core: billet.temperature,
            peak_austenite: core_austenite(billet, steel),
            quenched: false,
            reheated: false,
        }
    }

    pub fn watch(&mut self, billet: &Billet, steel: &Steel) {
        let core = steel.temperature_at(&billet.body, billet.body.core_m());
        self.peak_core = Kelvin(self.peak_core.0.max(core.0));
        self.hottest_core = Kelvin(self.hottest_core.0.max(core.0));
        self.peak_austenite = self.peak_austenite.max(core_austenite(billet, steel));
        self.reheated &= core < billet.body.steel().ae1();
    }

    /// The billet is about to meet a bath of another purpose than the last.
    pub fn enter(&mut self, purpose: Purpose, billet: &Billet, steel: &Steel) -> Option<Finding> {
        match purpose {
            Purpose::Cool => None,
            Purpose::Quench if std::mem::replace(&mut self.quenched, true) => None,
            Purpose::Quench => self.not_austenitic(billet, steel),
            Purpose::Heat | Purpose::Temper => {
                let core = steel.temperature_at(&billet.body, billet.body.core_m());
                let early = (purpose == Purpose::Temper)
                    .then(|| tempered_too_soon(billet, steel, core))
                    .flatten();
                // A quench after tempering only cools the piece.
                let quenched = purpose == Purpose::Temper;
                *self = Self {
                    peak_core: core,
                    hottest_core: self.hottest_core,
                    peak_austenite: core_austenite(billet, steel),
                    quenched,
                    reheated: true,
                };
                early
            }
        }
    }

    fn not_austenitic(&self, billet: &Billet, steel: &Steel) -> Option<Finding> {
        let (name, grade) = (&billet.name, billet.body.steel());
        let least = steel.least_austenite();
        let message = if self.peak_austenite < AUSTENITIC {
            format!(
                "The core of {name} never became fully austenite before the quench: it reached {} and {} austenite, so it cannot harden fully. {} is usually soaked at {}.",
                self.peak_core,
                percent(self.peak_austenite),
                grade.name(),
                grade.grade().hardening,
            )
        } else if least < AUSTENITIC {
            format!(
                "Part of {name} is only {} austenite as the quench begins, and cannot harden fully. Heat all of it, and get it to the quench sooner.",
                percent(least),
            )
        } else {
            return None;
        };
        Some(Finding::new("not_austenitic", Severity::Warning, message))
    }
}

fn tempered_too_soon(billet: &Billet, steel: &Steel, core: Kelvin) -> Option<Finding> {
    let austenite = core_austenite(billet, steel);
    (austenite > 0.5).then(|| {
        let message = format!(
            "{} goes into the temper with its core at {core} and {} austenite. Martensite that forms afterwards is not tempered: quench it until it is hand-warm first.",
            billet.name,
            percent(austenite),
        );
        Finding::new("tempered_too_soon", Severity::Warning, message)
    })
}

/// For a billet that is leaving a step's furnace.
pub(crate) fn not_heated_through(billet: &Billet, steel: &Steel, bath: &Bath) -> Option<Finding> {
    let (coldest, furnace) =
        (steel.temperatures(&billet.body).least, bath.surroundings.temperature);
    (matches!(bath.purpose, Purpose::Heat | Purpose::Temper) && coldest.0 < furnace.0 - HEATED_GAP_K).then(|| {
        let message = format!(
            "{} leaves the furnace at {furnace} with its coldest point at {coldest}. Give it longer, or use `soak` in place of `for`.",
            billet.name,
        );
        Finding::new("not_heated_through", Severity::Note, message)
    })
}

/// For a billet that is leaving a step's furnace.
pub(crate) fn tempered_too_hot(billet: &Billet, steel: &Steel, bath: &Bath) -> Option<Finding> {
    let (hottest, ae1) = (steel.temperatures(&billet.body).most, billet.body.steel().ae1());
    (bath.purpose == Purpose::Temper && hottest > ae1).then(|| {
        let message = format!(
            "{} reaches {hottest} in its temper, and turns to austenite from {ae1}. That undoes the hardening: temper below it.",
            billet.name,
        );
        Finding::new("tempered_too_hot", Severity::Warning, message)
    })
}

/// Harm by too much heat, which the hardness does not show.
fn overheated(billet: &Billet, steel: &Steel, history: &History) -> Option<Finding> {
    let (name, grade) = (&billet.name, billet.body.steel());
    let melts = solidus(grade.composition().c);
    if history.hottest_core > melts {
        let message = format!(
            "{name} reaches {}, and {} starts to melt at about {melts}. It would be burnt, whatever its hardness: use less heat.",
            history.hottest_core,
            grade.name(),
        );
        return Some(Finding::new("burnt", Severity::Warning, message));
    }
    let summary = steel.summary(&billet.body);
    let (fine, coarsest) = (grade.grade().grain_number, summary.grain_number.min);
    (summary.phases.martensite > 0.5 && coarsest < fine - COARSENED).then(|| {
        let [fine, coarsest] = [fine, coarsest].map(|number| words::number(number, 1));
        let message = format!(
            "{name} is hardened with its grain coarsened from ASTM {fine} to {coarsest}, which makes it brittle. Use less heat or time, or normalise it first.",
        );
        Finding::new("coarse_grain", Severity::Warning, message)
    })
}

/// For a run that has reached its own end.
pub(crate) fn at_end(model: &Model, state: &State) -> Vec<Finding> {
    let mut found = Vec::new();
    if !state.has_finished(model) && model.duration == Some(state.now) {
        let message = format!(
            "The run reached its `duration` with {} of its {} steps done. Lengthen it, or leave it out.",
            state.ended.iter().filter(|times| **times > 0).count(),
            model.steps.len(),
        );
        found.push(Finding::new("unfinished", Severity::Warning, message));
    }
    for (billet, moving) in model.billets.iter().zip(&state.billets) {
        let billet = moving.billet(billet);
        found.extend(crate::forge::at_end(billet, moving));
        let (name, hottest) = (&billet.name, moving.steel.temperatures(&billet.body).most);
        let phases = moving.steel.phases(&billet.body);
        let is_news = |found: &Finding| found.kind != "burnt" || !crate::forge::is_burnt(moving);
        found.extend(overheated(billet, &moving.steel, &moving.history).filter(is_news));
        found.extend(cracks::near_miss(name, &billet.body, &moving.steel));
        if (STILL_WARM.0..=STILL_HOT).contains(&hottest) && phases.retained_austenite > STILL_WARM.1
        {
            let message = format!(
                "{name} is still at up to {hottest} and {} austenite at the end, so it will harden a little more as it cools. Add a `wait` to see it at room temperature.",
                percent(phases.retained_austenite),
            );
            found.push(Finding::new("still_warm", Severity::Note, message));
        }
        if hottest > STILL_HOT {
            let message = format!(
                "{name} is still at up to {hottest} and {} austenite at the end. Its hardness is that of its present phases, and may change as it cools.",
                percent(phases.retained_austenite),
            );
            found.push(Finding::new("still_hot", Severity::Note, message));
        } else if phases.martensite > 0.5 && !moving.history.reheated {
            let message = format!(
                "{name} is {} martensite and has not been tempered. It is brittle as it is: temper it soon.",
                percent(phases.martensite)
            );
            found.push(Finding::new("untempered", Severity::Note, message));
        }
    }
    found
}
