//! A person's hand on a live run, beside that of its PLC if it has one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hotwork_plc::{Change, Controller, Flow, Tag, TagId, Timing};

use super::lock;

/// How often a held run in lockstep looks whether it may go on.
const PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Asked {
    /// For the next border.
    inputs: Vec<Change>,
    pub is_held: bool,
    /// The cycles that it may do although it is held.
    cycles: u32,
    pub forced: Vec<(String, f64)>,
    pub timing: Option<Timing>,
    /// The cycles that it has done.
    pub done: u64,
}

pub(super) struct Steering {
    tags: Vec<Tag>,
    pub asked: Mutex<Asked>,
}

impl Steering {
    /// `first` goes with the first cycle.
    pub fn new(tags: Vec<Tag>, first: Vec<Change>) -> Self {
        Self { tags, asked: Mutex::new(Asked { inputs: first, ..Asked::default() }) }
    }

    /// A tag that can take this value.
    fn find(&self, name: &str, value: Option<f64>) -> Result<(TagId, &Tag), String> {
        let Some((id, tag)) = (0..).map(TagId).zip(&self.tags).find(|(_, tag)| tag.name == name)
        else {
            let mend =
                hotwork_core::did_you_mean(name, self.tags.iter().map(|tag| tag.name.as_str()));
            return Err(format!("there is no tag `{}`; {mend}", hotwork_core::printable(name)));
        };
        match value.filter(|value| tag.accept(*value).is_none()) {
            None => Ok((id, tag)),
            Some(value) => {
                let [least, most] = tag.range.map(|end| tag.shown(end));
                Err(format!(
                    "`{name}` cannot be {}; give a value of its type from {least} to {most}",
                    tag.shown(value)
                ))
            }
        }
    }

    /// All of them, for one border, or none.
    pub fn write(&self, values: &[(String, f64)]) -> Result<(), String> {
        let input = |(name, value): &(String, f64)| match self.find(name, Some(*value))? {
            (id, tag) if tag.flow == Flow::Command => Ok((id, *value)),
            _ => Err(format!("`{name}` is a reading, which the cell writes; force it instead")),
        };
        let inputs: Vec<_> = values.iter().map(input).collect::<Result<_, _>>()?;
        self.add(inputs);
        Ok(())
    }

    /// A newer input takes the place of an older one, so that a held run does not pile them up.
    fn add(&self, inputs: Vec<Change>) {
        let mut asked = lock(&self.asked);
        asked.inputs.retain(|(id, _)| inputs.iter().all(|(new, _)| new != id));
        asked.inputs.extend(inputs);
    }

    pub fn force(&self, name: &str, value: Option<f64>) -> Result<(), String> {
        let (id, _) = self.find(name, value)?;
        self.add(vec![hotwork_scene::force(id, value)]);
        let mut asked = lock(&self.asked);
        asked.forced.retain(|(own, _)| own != name);
        asked.forced.extend(value.map(|value| (name.to_owned(), value)));
        Ok(())
    }

    /// It does one more cycle first, which brings all before it onto the tape.
    pub fn hold(&self, is_held: bool) {
        let mut asked = lock(&self.asked);
        asked.cycles = u32::from(is_held && !asked.is_held);
        asked.is_held = is_held;
    }

    pub fn cycle(&self) {
        let mut asked = lock(&self.asked);
        (asked.is_held, asked.cycles) = (true, asked.cycles.saturating_add(1));
    }

    fn may_go_on(&self) -> bool {
        let mut asked = lock(&self.asked);
        let may = !asked.is_held || asked.cycles > 0;
        asked.cycles = asked.cycles.saturating_sub(1);
        may
    }
}

/// A clock, with a person's inputs added to what it brings.
pub(super) struct Steered<'a> {
    pub clock: Box<dyn Controller>,
    pub steering: &'a Steering,
    pub cancel: &'a AtomicBool,
    /// The wall clock's cycles that passed while the run was held.
    pub skipped: u64,
}

impl Controller for Steered<'_> {
    fn is_real_time(&self) -> bool {
        self.clock.is_real_time()
    }

    fn exchange(&mut self, cycles: u64, outputs: &[f64], inputs: &mut Vec<Change>) -> bool {
        while !self.steering.may_go_on() {
            if self.cancel.load(Ordering::Relaxed) {
                return false;
            } else if !self.is_real_time() {
                std::thread::sleep(PAUSE);
            } else if self.clock.exchange(cycles + self.skipped, outputs, inputs) {
                self.skipped += 1;
            } else {
                return false;
            }
        }
        let goes_on = self.clock.exchange(cycles + self.skipped, outputs, inputs);
        let mut asked = lock(&self.steering.asked);
        inputs.append(&mut asked.inputs);
        (asked.timing, asked.done) = (self.clock.timing(), cycles);
        goes_on
    }

    fn finish(&mut self, cycles: u64, outputs: &[f64]) {
        self.clock.finish(cycles + self.skipped, outputs);
    }

    fn cut(&mut self, cut: bool) {
        self.clock.cut(cut);
    }

    fn complaints(&mut self) -> Vec<(&'static str, String)> {
        self.clock.complaints()
    }

    fn timing(&self) -> Option<Timing> {
        self.clock.timing()
    }
}
