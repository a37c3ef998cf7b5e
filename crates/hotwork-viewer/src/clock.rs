//! The moment that is shown, and how it moves on.

use hotwork_record::{StepRecord, Tick, Timeline};

use crate::talk::{Digest, Status};

/// A step by hand is one cycle of the machines, in the time of the film.
const STEP_S: f64 = 0.01;
/// So much of a live run is in the chart until that is zoomed, which keeps its bars wide enough to read.
const LIVE_SPAN_S: f64 = 8.0;

pub struct Clock {
    pub time_s: f64,
    pub end_s: f64,
    pub is_playing: bool,
    /// It stays at the end of a run that grows.
    pub follows: bool,
    pub speed: f64,
    /// Waits are sped through, as in the film, and take as little of the chart.
    pub skips_waits: bool,
    /// The part of the whole that the chart shows.
    pub window: [f64; 2],
    /// In a live run that part keeps this length, while the whole grows.
    live_span_s: Option<f64>,
    /// The moment that the chart was last brought to.
    charted_s: f64,
    timeline: Timeline,
    /// What that was made from.
    made_of: (u64, f64, bool),
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            time_s: 0.0,
            end_s: 0.0,
            is_playing: false,
            follows: false,
            speed: 1.0,
            skips_waits: true,
            window: [0.0, 1.0],
            live_span_s: None,
            charted_s: 0.0,
            timeline: Timeline::new(&[], Tick::ZERO, 1, 0.0),
            made_of: (0, 0.0, true),
        }
    }
}

impl Clock {
    /// Brings it up to date with the desk, `passed_s` after the last time.
    pub fn advance(&mut self, status: &Status, digest: &Digest, passed_s: f64) {
        let before_s = std::mem::replace(&mut self.end_s, status.end_s);
        let made_of = (status.revision, status.end_s, self.skips_waits && !status.live);
        if std::mem::replace(&mut self.made_of, made_of) != made_of {
            let step = |&(start_s, end_s, moving): &(f64, f64, bool)| {
                let [start, end] = [start_s, end_s].map(Tick::from_seconds);
                StepRecord { start, end, moving, ..StepRecord::default() }
            };
            let steps: Vec<_> = digest.beats.iter().filter(|_| made_of.2).map(step).collect();
            self.timeline = Timeline::new(&steps, Tick::from_seconds(self.end_s), 1, 0.0);
        }
        if self.follows {
            self.time_s = self.end_s;
        } else if self.is_playing && self.time_s < self.end_s {
            self.shift(self.speed * passed_s);
        }
        self.move_window(status.live, before_s);
    }

    /// Keeps the chart on the same seconds of a live run that had ended at `before_s`, or on its newest.
    /// In any run, it turns the page when the moment that is shown leaves it.
    fn move_window(&mut self, is_live: bool, before_s: f64) {
        if is_live && self.end_s > 0.0 {
            let width = (*self.live_span_s.get_or_insert(LIVE_SPAN_S) / self.end_s).min(1.0);
            let to = if self.follows { 1.0 } else { self.window[1] * before_s / self.end_s };
            let to = to.clamp(width, 1.0);
            self.window = [to - width, to];
        } else if self.live_span_s.take().is_some() {
            self.window = [0.0, 1.0];
        }
        let (shown_s, share) = (self.shown_s(), self.share(self.shown_s()));
        let has_moved = std::mem::replace(&mut self.charted_s, shown_s) != shown_s;
        // Scrubbing to an edge may round to just beyond it.
        if has_moved && !(-0.01..=1.01).contains(&share) {
            self.zoom(1.0, 0.0, 0.2 - share);
        }
    }

    /// Stops at the end, once the run is known to end there.
    pub fn settle(&mut self) {
        if self.time_s >= self.end_s {
            (self.time_s, self.is_playing, self.follows) = (self.end_s, false, false);
        }
    }

    /// The moment to show. While a run is done again, `time_s` may be ahead of it.
    pub fn shown_s(&self) -> f64 {
        self.time_s.min(self.end_s)
    }

    fn shift(&mut self, played_s: f64) {
        let played_s = self.timeline.played_s(Tick::from_seconds(self.shown_s())) + played_s;
        self.time_s = self.timeline.tick_after(played_s).seconds();
    }

    pub fn go_to(&mut self, time_s: f64) {
        (self.time_s, self.is_playing, self.follows) =
            (time_s.clamp(0.0, self.end_s), false, false);
    }

    pub fn step(&mut self, steps: f64) {
        self.shift(steps * STEP_S);
        self.go_to(self.time_s);
    }

    /// From a moment to the end. From beyond the end, it follows the end.
    pub fn play_from(&mut self, time_s: f64) {
        self.follows = time_s > self.end_s;
        (self.time_s, self.is_playing) = (time_s.min(self.end_s), true);
    }

    pub fn toggle(&mut self, is_growing: bool) {
        if self.is_playing || self.follows {
            self.go_to(self.time_s);
        } else {
            self.play_from(if self.time_s >= self.end_s && !is_growing {
                0.0
            } else {
                self.shown_s()
            });
        }
    }

    /// Where a moment is across the chart, from 0 to 1 if it is in view.
    pub fn share(&self, time_s: f64) -> f64 {
        let played_s = self.timeline.played_s(Tick::from_seconds(time_s));
        let [from, to] = self.window;
        (played_s / self.timeline.natural_s().max(1e-9) - from) / (to - from)
    }

    /// The moment at a share across the chart.
    pub fn time_at(&self, share: f64) -> f64 {
        let [from, to] = self.window;
        let played_s = (from + share * (to - from)) * self.timeline.natural_s();
        self.timeline.tick_after(played_s).seconds()
    }

    /// Widens the chart so many times about a share across it, and shifts it by another.
    pub fn zoom(&mut self, times: f64, about: f64, shift: f64) {
        let [from, to] = self.window;
        let width = ((to - from) / times).clamp(1e-5, 1.0);
        let from = (from + about * (to - from) - (about + shift) * width).clamp(0.0, 1.0 - width);
        self.window = [from, from + width];
        if let Some(span_s) = self.live_span_s.as_mut().filter(|_| times != 1.0) {
            *span_s = if width < 1.0 { width * self.end_s } else { f64::INFINITY };
        }
    }
}
