//! What the panels show of a run. Its numbers are taken from the run's `report.json`, but for
//! the steps and the overloads of a live run that are not recorded yet.

use glam::DVec3;
use hotwork_mesh::Bounds;
use hotwork_record::machines::Input;
use hotwork_record::{Cell, Finding, Playback, RecordError, Recording, Timeline, channels};
use hotwork_report::Report;
use hotwork_viewer::talk::{Digest, Doubt, Flag};
use hotwork_viewer::words::number;
use serde_json::Value;
use toml_edit::{Document, Table};

use super::board::Wanted;
use super::{gantt, lock, words};

/// The moments of a run that its outline holds, and the most points of that.
const OUTLINE_MOMENTS: u32 = 8;
const OUTLINE_POINTS: usize = 512;
/// A run of more steps than this plays at one pace.
const MOST_BEATS: usize = 10_000;

pub(super) fn list(value: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Without its cell.
pub(super) fn of(
    recording: &Recording,
    wanted: &Wanted,
    outline_m: Option<Vec<DVec3>>,
    is_over: bool,
) -> Result<Digest, String> {
    let json = Report::read(recording).map_err(words)?.json(&Default::default());
    let report: Value = serde_json::from_str(&json).map_err(words)?;
    let cell = recording.cell();
    let scene = Document::parse(cell.scene_text.as_str()).ok();
    let steps = recording.samples(&channels::steps()).map_err(words)?;
    let beats =
        steps.iter().map(|(_, step)| (step.start.seconds(), step.end.seconds(), step.moving));
    let (control, live) = (recording.control().map_err(words)?, wanted.run.live.as_ref());
    let underway = live.map(|live| live.underway(recording.end())).filter(|_| !is_over);
    let (stations, bars) = gantt::chart(&report, &control, underway.as_deref(), MOST_BEATS);
    let flag = |entry: &Value| {
        let mut finding: Finding = serde_json::from_value(entry.clone()).map_err(words)?;
        let time_s = entry["time_s"].as_f64().unwrap_or_default();
        if let Some(scene) = scene.as_ref().filter(|_| finding.inputs.is_empty()) {
            finding.inputs = inputs(scene, &report, &finding, time_s);
        }
        Ok(Flag { time_s, finding })
    };
    let mut findings: Vec<_> =
        list(&report["findings"]).map(flag).collect::<Result<_, String>>()?;
    // The tape has them a moment before the run is known to be over.
    let are_recorded = is_over || findings.iter().any(|flag| flag.finding.kind == "overload");
    if let Some(live) = live.filter(|_| !are_recorded) {
        findings.extend(lock(&live.overloads).iter().cloned().map(|mut finding| {
            let since = finding.since.take().unwrap_or_default();
            Flag { time_s: since.min(recording.end()).seconds(), finding }
        }));
        findings.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    }
    let mut doubts = doubts(cell, scene.as_ref(), &findings);
    doubts.extend(lateness(&report, wanted));
    if is_over && report["complete"] == false {
        let (what, confirm) = (
            "The run did not reach its end".into(),
            "Run it to its end with `hotwork run`.".into(),
        );
        doubts.push(Doubt { what, points: 20.0, confirm });
    }
    Ok(Digest {
        run: wanted.run.id,
        cell: Cell::default(),
        is_scene: wanted.is_scene,
        needs_desk: wanted.canvas.is_some() || !cell.gases.is_empty(),
        outline_m: match (&wanted.canvas, outline_m) {
            (Some(canvas), _) => canvas.outline_m(),
            (_, Some(known)) => known,
            _ => outline(recording).map_err(words)?,
        },
        beats: beats.filter(|_| steps.len() <= MOST_BEATS).collect(),
        stations,
        bars,
        findings,
        tags: control.tags,
        doubts,
        report,
    })
}

fn outline(recording: &Recording) -> Result<Vec<DVec3>, RecordError> {
    let (timeline, mut playback) = (Timeline::of(recording)?, Playback::new(recording));
    let (mut points, mut before) = (Vec::new(), Vec::new());
    for moment in 0..=if timeline.natural_s() > 0.0 { OUTLINE_MOMENTS } else { 0 } {
        let tick = timeline
            .tick_after(timeline.natural_s() * f64::from(moment) / f64::from(OUTLINE_MOMENTS));
        let frame = crate::gas::outlined(playback.frame(tick)?, recording.cell());
        let now = hotwork_render::outline_points(&frame);
        let moved = now.iter().enumerate().filter(|(at, point)| before.get(*at) != Some(*point));
        points.extend(moved.map(|(_, point)| *point));
        before = now;
    }
    points.retain(|point| point.is_finite());
    if let Some(bounds) =
        Bounds::around(points.iter().copied()).filter(|_| points.len() > OUTLINE_POINTS)
    {
        points = hotwork_render::box_corners(bounds, glam::DAffine3::IDENTITY).into();
    }
    Ok(points)
}

fn tables<'a>(scene: &'a Document<&str>, key: &str) -> Vec<&'a Table> {
    scene.get(key).and_then(|item| item.as_array_of_tables()).into_iter().flatten().collect()
}

/// For a finding that names no input: the step during which it came, and the billet that it names.
fn inputs(scene: &Document<&str>, report: &Value, finding: &Finding, time_s: f64) -> Vec<Input> {
    let input = |key: &str, table: &Table| {
        let line = scene.raw().get(..table.span()?.start)?.matches('\n').count() + 1;
        Some(Input { key: key.to_owned(), line: Some(line), row: None })
    };
    let (steps, done) = (tables(scene, "step"), list(&report["steps"]));
    // Steps that ran once each and in order are the scene's own, one for one.
    let is_same = |(table, step): &(&&Table, &Value)| {
        table.get("do").and_then(|own| own.as_str()) == step["do"].as_str()
    };
    let mut pairs =
        steps.iter().zip(done).take_while(is_same).filter(|_| scene.get("station").is_none());
    let step = pairs.find(|(_, step)| {
        step["end_s"].as_f64().is_some_and(|end_s| time_s > 0.0 && time_s <= end_s)
    });
    let billets = tables(scene, "billet");
    let billet = billets.iter().find(|table| {
        let name = table.get("name").and_then(|name| name.as_str()).unwrap_or("billet");
        finding.billet.as_deref() == Some(name) || finding.message.contains(name)
    });
    let step = step.and_then(|(table, _)| input("step", table));
    step.into_iter().chain(billet.and_then(|table| input("billet", table))).collect()
}

fn lateness(report: &Value, wanted: &Wanted) -> Option<Doubt> {
    let live = wanted.run.steering().and_then(|steering| lock(&steering.asked).timing);
    let recorded = || report["plc"]["late_cycles"].as_u64().zip(report["plc"]["cycles"].as_u64());
    let (late, all) = live.map(|timing| (timing.late, timing.cycles)).or_else(recorded)?;
    (late > 0).then(|| Doubt {
        what: format!("{late} of {all} cycles were late"),
        points: (1.0 + 1500.0 * late as f32 / all.max(1) as f32).min(40.0),
        confirm: "Run it with a core of its own, or in lockstep.".into(),
    })
}

fn doubts(cell: &Cell, scene: Option<&Document<&str>>, findings: &[Flag]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut add = |points: f64, what: String, confirm: &str| {
        if points > 0.0 {
            doubts.push(Doubt { what, points: points as f32, confirm: confirm.to_owned() });
        }
    };
    let (error_mm, finer) =
        (1e3 * cell.mesh_error_m, "Run it with a finer `chord` or `lighten` tolerance.");
    add(
        (10.0 * error_mm).min(20.0),
        format!("Meshes are up to {} mm from their parts", number(error_mm, 2)),
        finer,
    );
    let contacts = findings.iter().filter_map(|flag| flag.finding.contact.as_ref());
    let unsure = contacts.filter(|own| own.depth_mm.max(own.gap_mm) < own.mesh_error_mm).count();
    add(
        16.0 * f64::from(unsure > 0),
        format!("{unsure} findings of clearance are smaller than their meshes' error"),
        finer,
    );
    for flag in findings.iter().filter(|flag| flag.finding.kind == "outside_data").take(3) {
        add(8.0, flag.finding.message.clone(), "Measure at these conditions, or test a sample.");
    }
    let steps = scene.map(|scene| tables(scene, "step")).unwrap_or_default();
    let quick = steps
        .iter()
        .filter(|step| step.get("quality").and_then(|own| own.as_str()) == Some("interactive"));
    let (quick, exact) =
        (quick.count(), "Take `quality` out of those steps, and use `hotwork run`.");
    add(
        16.0 * f64::from(quick > 0),
        format!("{quick} of {} steps are solved at interactive quality", steps.len()),
        exact,
    );
    doubts
}
