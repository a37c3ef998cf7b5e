//! The film, and the line under it that says where the run is.

use hotwork_core::Kelvin;
use serde_json::json;

use super::data_url;
use crate::run::Run;
use crate::words::{Text, clock};
use crate::{Extras, Film, Units};

/// The line is told of no more frames than this, evenly spread.
const MOST_FRAMES: usize = 3000;

/// Cores shown on the line.
const MOST_BILLETS: usize = 3;

pub(super) fn figure(run: &Run, extras: &Extras<'_>) -> String {
    let poster = extras.poster_png.map(|png| data_url("image/png", png));
    let image =
        |class: &str, url: &str| format!("<img class=\"{class}\" alt=\"The cell\" src=\"{url}\">");
    let still = poster.as_deref().map(|url| image("still", url)).unwrap_or_default();
    let inside = match (extras.film, &poster) {
        (Some(Film::Mp4(bytes)), _) => format!(
            "<video class=\"moving\" controls autoplay loop muted playsinline src=\"{}\"></video>{still}\
             <div class=\"readout\" data-frames=\"{}\"><b></b><span></span><span></span></div>",
            data_url("video/mp4", bytes),
            Text(&frames(run, extras.units)),
        ),
        (Some(Film::AnimatedPng(bytes)), _) => {
            image("moving", &data_url("image/png", bytes)) + &still
        }
        (None, Some(url)) => image("", url),
        (None, None) => return String::new(),
    };
    let played_s = run.timeline.frames() as f64 / f64::from(run.timeline.fps());
    let caption = match extras.film {
        Some(_) if run.end_s > 1.1 * played_s => {
            "<figcaption class=\"moving\">The film speeds through the waits.</figcaption>"
        }
        _ => "",
    };
    format!("<figure class=\"film\">{inside}{caption}</figure>\n")
}

/// Only a video can say which frame it shows.
pub(super) fn script(extras: &Extras<'_>) -> &'static str {
    match extras.film {
        Some(Film::Mp4(_)) => concat!("<script>\n", include_str!("film.js"), "</script>\n"),
        _ => "",
    }
}

/// For each frame: the time, the number of the step, and the temperature of the cores.
fn frames(run: &Run, units: Units) -> String {
    let timeline = &run.timeline;
    let stride = timeline.frames().div_ceil(MOST_FRAMES).max(1);
    let frame = |frame: usize| {
        let tick = timeline.tick_of_frame(frame);
        let begun = run.steps.partition_point(|step| step.start <= tick).checked_sub(1);
        let cores = run.billets.iter().take(MOST_BILLETS).filter_map(|billet| {
            let core = units.temperature(Kelvin(billet.core()?.at(tick.seconds())?));
            Some(format!(
                "{} {core}",
                if run.billets.len() == 1 { "Core" } else { &billet.info.name }
            ))
        });
        json!([
            clock(tick.seconds(), run.end_s),
            begun.filter(|&i| tick <= run.steps[i].end),
            cores.collect::<Vec<_>>().join(" · ")
        ])
    };
    let frames: Vec<_> = (0..timeline.frames()).step_by(stride).map(frame).collect();
    let steps: Vec<_> =
        run.steps.iter().map(|step| step.name.as_ref().unwrap_or(&step.description)).collect();
    json!({ "perSecond": f64::from(timeline.fps()) / stride as f64, "frames": frames, "steps": steps }).to_string()
}
