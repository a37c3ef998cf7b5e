//! Tags, and their values at one moment.

use hotwork_core::Mistake;
use serde::{Deserialize, Serialize};

use crate::Measure;

/// A tag's place in its scene's list.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct TagId(pub u32);

impl TagId {
    /// As an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Who writes a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// A controller or a `set` step.
    Command,
    /// The cell.
    Reading,
}

/// What kind of value a tag has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// 0 or 1.
    Switch,
    /// A whole number, which wraps round in a type that is too small for it.
    Count,
    /// Any number.
    Real(Measure),
}

impl Form {
    /// Its name in lists.
    pub fn word(self) -> &'static str {
        match self {
            Self::Switch => "bool",
            Self::Count => "int",
            Self::Real(_) => "real",
        }
    }

    /// What it measures.
    pub fn measure(self) -> Measure {
        match self {
            Self::Real(measure) => measure,
            Self::Switch | Self::Count => Measure::Plain,
        }
    }

    /// The SI value of text such as `true`, `3` or `90 deg`.
    pub fn parse(self, text: &str) -> Result<f64, Mistake> {
        let shown = hotwork_core::printable(text);
        match (self, text.trim().to_ascii_lowercase().as_str()) {
            (Self::Switch, "true" | "on" | "1") => Ok(1.0),
            (Self::Switch, "false" | "off" | "0") => Ok(0.0),
            (Self::Switch, _) => Err(Mistake::new(
                format!("`{shown}` is not a switch's state"),
                "write true or false",
            )),
            (Self::Count, _) => match Measure::Plain.parse(text)? {
                whole if whole.fract() == 0.0 => Ok(whole),
                _ => Err(Mistake::new(format!("`{shown}` is not a whole number"), "round it")),
            },
            (Self::Real(measure), _) => measure.parse(text),
        }
    }
}

/// One named value of a cell, in SI units.
#[derive(Clone, Debug)]
pub struct Tag {
    /// Such as `arm.J1.target`.
    pub name: String,
    /// Who writes it.
    pub flow: Flow,
    /// Its kind of value.
    pub form: Form,
    /// The least and the most that a command may be.
    pub range: [f64; 2],
    /// Its value before the first cycle.
    pub start: f64,
    /// What a command becomes when the link to its controller is lost. With none, it stays.
    pub safe: Option<f64>,
    /// What it means, in a sentence.
    pub about: &'static str,
}

impl Tag {
    /// A command that starts at zero and takes any value of its form.
    pub fn command(name: impl Into<String>, form: Form, about: &'static str) -> Self {
        let range = match form {
            Form::Switch => [0.0, 1.0],
            Form::Count => [i32::MIN.into(), u32::MAX.into()],
            Form::Real(_) => [f64::NEG_INFINITY, f64::INFINITY],
        };
        Self { name: name.into(), flow: Flow::Command, form, range, start: 0.0, safe: None, about }
    }

    /// A reading that starts at zero.
    pub fn reading(name: impl Into<String>, form: Form, about: &'static str) -> Self {
        Self { flow: Flow::Reading, ..Self::command(name, form, about) }
    }

    /// The same, starting at this value or state.
    pub fn starting_at(self, start: impl Into<f64>) -> Self {
        Self { start: start.into(), ..self }
    }

    /// The same, refusing commands outside this range.
    pub fn within(self, least: f64, most: f64) -> Self {
        Self { range: [least, most], ..self }
    }

    /// The value that a command of `value` gives the tag, or `None` if it is refused.
    pub fn accept(&self, value: f64) -> Option<f64> {
        let [least, most] = self.range;
        // A limit that has passed through a 32-bit real is off by this much.
        let slack = 2e-7 * value.abs();
        let whole = matches!(self.form, Form::Real(_)) || value.fract() == 0.0;
        (value.is_finite()
            && !Self::is_dust(value)
            && whole
            && value >= least - slack
            && value <= most + slack)
            .then(|| value.max(least).min(most) + 0.0)
    }

    /// Whether a number is so near to zero that only bytes in the wrong order would give it.
    pub fn is_dust(value: f64) -> bool {
        value != 0.0 && value.abs() < 1e-36
    }

    /// A value of it in words, with its unit.
    pub fn shown(&self, value: f64) -> String {
        match self.form {
            Form::Switch if value == 0.0 || value == 1.0 => (value == 1.0).to_string(),
            _ if value.is_finite() && value.abs() >= 1e12 => format!("{value:.3e}"),
            form => {
                let rounded = (value * 1e6).round() / 1e6 + 0.0;
                format!("{rounded} {}", form.measure().unit()).trim_end().to_owned()
            }
        }
    }
}

/// The value of every tag.
#[derive(Clone, Debug, Default)]
pub struct Values {
    values: Vec<f64>,
    /// The tags that a fault holds, each with the value that it would otherwise have.
    stuck: Vec<(TagId, f64)>,
}

impl Values {
    /// Each at its start.
    pub fn new(tags: &[Tag]) -> Self {
        Self { values: tags.iter().map(|tag| tag.start).collect(), stuck: Vec::new() }
    }

    /// All of them, in the order of the tags.
    pub fn all(&self) -> &[f64] {
        &self.values
    }

    /// One value.
    pub fn get(&self, id: TagId) -> f64 {
        self.values[id.index()]
    }

    /// Whether a switch is on.
    pub fn is_on(&self, id: TagId) -> bool {
        self.get(id) != 0.0
    }

    /// Sets a number or a switch. A tag that is stuck shows it once it is freed.
    pub fn set(&mut self, id: TagId, value: impl Into<f64>) {
        let hidden = self.stuck.iter_mut().find(|(stuck, _)| *stuck == id);
        *hidden.map_or(&mut self.values[id.index()], |(_, hidden)| hidden) = value.into() + 0.0;
    }

    /// What a tag would be if it were not stuck.
    pub fn unstuck(&self, id: TagId) -> f64 {
        self.stuck.iter().find(|(stuck, _)| *stuck == id).map_or(self.get(id), |(_, value)| *value)
    }

    /// Holds a tag at a value until it is freed.
    pub fn stick(&mut self, id: TagId, value: f64) {
        if self.stuck.iter().all(|(stuck, _)| *stuck != id) {
            self.stuck.push((id, self.get(id)));
        }
        self.values[id.index()] = value;
    }

    /// Lets a tag follow what is written again.
    pub fn free(&mut self, id: TagId) {
        for (_, hidden) in self.stuck.extract_if(.., |(stuck, _)| *stuck == id) {
            self.values[id.index()] = hidden;
        }
    }
}
