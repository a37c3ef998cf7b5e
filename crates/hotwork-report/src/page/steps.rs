//! The timeline of the steps.

use crate::run::Run;
use crate::words::{Text, clock, duration, put};

/// More steps than this are left to `report.json`.
const MOST_STEPS: usize = 200;

pub(super) fn section(run: &Run) -> String {
    if run.steps.is_empty() {
        return String::new();
    }
    let mut out = format!(
        "<section><h2>Steps</h2><p class=\"sub\">{} from the first to the end of the last.</p>\n\
         <table><tr><th></th><th>Step</th><th class=\"number\">Starts</th><th class=\"number\">Takes</th><th class=\"when\"></th></tr>\n",
        duration(run.cycle_time_s()),
    );
    for (i, step) in run.steps.iter().enumerate().take(MOST_STEPS) {
        let (start_s, length_s) = (step.start.seconds(), (step.end - step.start).seconds());
        let [left, width] =
            [start_s, length_s].map(|seconds| 100.0 * seconds / run.end_s.max(1e-6));
        let colour = match step.action.as_str() {
            "heat" => "c0",
            "temper" => "c4",
            "quench" => "c1",
            _ if step.moving => "c2",
            _ => "c7",
        };
        // The middle of the first frame that lies inside the step.
        let nearest = run.timeline.frame_of_tick(step.start);
        let frame = nearest + usize::from(run.timeline.tick_of_frame(nearest) < step.start);
        let film_s = (frame as f64 + 0.5) / f64::from(run.timeline.fps());
        let name =
            step.name.as_ref().map(|name| format!("<b>{}</b> ", Text(name))).unwrap_or_default();
        put!(
            out,
            "<tr data-film=\"{film_s:.3}\"><td class=\"number\">{}</td><td>{name}{}</td><td class=\"number\">{}</td>\
             <td class=\"number\">{}</td><td class=\"when\"><div><i class=\"{colour}\" style=\"left:{left:.2}%;width:{width:.2}%\"></i></div></td></tr>\n",
            i + 1,
            Text(&step.description),
            clock(start_s, run.end_s),
            duration(length_s),
        );
    }
    out += "</table>";
    if run.steps.len() > MOST_STEPS {
        put!(out, "<p class=\"sub\">report.json has {} more.</p>", run.steps.len() - MOST_STEPS);
    }
    out + "</section>\n"
}
