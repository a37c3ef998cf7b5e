//! The bars of the Gantt chart: those of the report, and in a live run those that are still growing.

use hotwork_record::{ControlInfo, StepRecord};
use hotwork_viewer::talk::Bar;
use serde_json::Value;

use super::digest::list;

fn timed(entry: &Value, name: &Value) -> Bar {
    let [start_s, end_s] = ["start_s", "end_s"].map(|key| entry[key].as_f64().unwrap_or_default());
    Bar { name: name.as_str().unwrap_or_default().to_owned(), start_s, end_s, ..Bar::default() }
}

fn growing(step: &StepRecord) -> Bar {
    Bar {
        name: step.name.clone().unwrap_or_else(|| step.description.clone()),
        start_s: step.start.seconds(),
        end_s: step.end.seconds(),
        is_going: true,
        ..Bar::default()
    }
}

/// The rows and their bars. `underway` has the steps that go on, if the run is live.
/// With no stations, the first `most` steps lie in as many rows as run side by side.
pub(super) fn chart(
    report: &Value,
    control: &ControlInfo,
    underway: Option<&[StepRecord]>,
    most: usize,
) -> (Vec<String>, Vec<Bar>) {
    let going = underway.unwrap_or_default().iter();
    let rows: Vec<_> = control.stations.iter().map(|station| station.name.clone()).collect();
    if rows.is_empty() {
        let ended = list(&report["steps"]).take(most).map(|entry| {
            timed(entry, &entry[if entry["name"].is_string() { "name" } else { "description" }])
        });
        return side_by_side(ended.chain(going.map(growing)));
    }
    let reported = |entry: &Value| {
        let delays = ["late_s", "over_s"].map(|key| entry[key].as_f64().unwrap_or_default());
        // The report ends an operation that goes on where the recording does.
        let is_going =
            underway.is_some() && entry["ended"] == false && entry["end_s"] == report["duration_s"];
        let tense = if is_going { "has yet to come" } else { "never came" };
        Some(Bar {
            station: rows.iter().position(|name| entry["station"] == *name)?,
            late_s: (entry["status"] != "on_time").then(|| delays.iter().sum()),
            cause: entry["cause"].as_str().map(|cause| cause.replace("never came", tense)),
            is_going,
            ..timed(entry, &entry["name"])
        })
    };
    let going = going.filter_map(|step| {
        let has_steps =
            |station: &usize| control.operations.iter().all(|its| its.station != *station);
        let station = step.station.filter(has_steps)?;
        let tolerance = control.stations.get(station)?.tolerance;
        let over = step.planned.map(|planned| step.end - step.start - planned);
        let over = over.filter(|by| *by > tolerance);
        let cause = over.map(|_| match &step.cause {
            Some(cause) => format!("it has had to wait for {cause}"),
            None => "it takes longer than is planned".to_owned(),
        });
        Some(Bar { station, late_s: over.map(|by| by.seconds()), cause, ..growing(step) })
    });
    let bars = list(&report["gantt"]).filter_map(reported).chain(going).collect();
    (rows, bars)
}

fn side_by_side(steps: impl Iterator<Item = Bar>) -> (Vec<String>, Vec<Bar>) {
    let (mut free_s, mut bars) = (Vec::new(), Vec::new());
    for bar in steps.filter(|bar| bar.end_s > bar.start_s) {
        let station =
            free_s.iter().position(|free_s| *free_s <= bar.start_s).unwrap_or(free_s.len());
        free_s.resize(free_s.len().max(station + 1), 0.0);
        free_s[station] = bar.end_s;
        bars.push(Bar { station, ..bar });
    }
    ((0..free_s.len()).map(|row| if row == 0 { "steps" } else { "" }.to_owned()).collect(), bars)
}
