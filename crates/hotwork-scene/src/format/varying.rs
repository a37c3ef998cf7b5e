//! A material's value, which is a constant, keyframes or a formula.

use glam::{DVec3, Vec3};
use hotwork_core::{Dimension, parse_quantity};
use hotwork_record::{Ease, Keyframes, Material};
use serde_json::{Value as Json, json};

use super::triple::{as_three, three, three_schema};
use super::{Color, Duration, Field, Flag, Format, List, Number, OneOf, Quantity, Table, keys};
use crate::checker::{Checker, Spot};
use crate::document::{Item, Value};

const LUMINANCE: Quantity = Quantity(Dimension::Luminance, "0 cd/m2", "1e12 cd/m2");

/// What a constant is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Constant {
    Color,
    Fraction,
    Luminance,
    /// Zero flattens, and a negative one mirrors.
    Factor,
}

impl Constant {
    const FACTOR: Number = Number(-Material::LARGEST_SCALE as f64, Material::LARGEST_SCALE as f64);
}

impl Format for Constant {
    type Value = Vec3;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Vec3> {
        let one = match (self, as_three(item), &item.value) {
            (Self::Color, ..) => return Color.read(item, at, checker),
            (Self::Fraction, ..) => Number::FRACTION.read(item, at, checker),
            (Self::Luminance, ..) => LUMINANCE.read(item, at, checker),
            (Self::Factor, Some(items), _) => {
                return three(&Self::FACTOR, items, at, checker)
                    .map(|all| DVec3::from(all).as_vec3());
            }
            (Self::Factor, _, Value::Number(..)) => Self::FACTOR.read(item, at, checker),
            (Self::Factor, ..) => return self.refuse(item, at, checker),
        };
        one.map(|value| Vec3::splat(value as f32))
    }

    fn schema(&self) -> Json {
        match self {
            Self::Color => Color.schema(),
            Self::Fraction => Number::FRACTION.schema(),
            Self::Luminance => LUMINANCE.schema(),
            Self::Factor => {
                json!({ "anyOf": [Self::FACTOR.schema(), three_schema(&Self::FACTOR)] })
            }
        }
    }

    fn expected(&self) -> String {
        match self {
            Self::Color => Color.expected(),
            Self::Fraction => Number::FRACTION.expected(),
            Self::Luminance => LUMINANCE.expected(),
            Self::Factor => {
                "one factor, or three for X, Y and Z, such as [2.0, 1.0, 1.0]".to_owned()
            }
        }
    }
}

/// A time and a value, whose kind is known only to the key that holds the keyframes.
struct Keyframe;

impl Format for Keyframe {
    type Value = (f64, Item);

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Self::Value> {
        match &item.value {
            Value::List(pair) if pair.len() == 2 => {
                let time = Duration("0 s", "365 d").read(
                    &pair[0],
                    &at.inner("0", &pair[0].origin),
                    checker,
                )?;
                Some((time.seconds(), pair[1].clone()))
            }
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": "array", "minItems": 2, "maxItems": 2 })
    }

    fn expected(&self) -> String {
        "a time and a value, such as [\"1 s\", 0.5]".to_owned()
    }
}

keys! {
    /// Keyframes
    struct KeyframeKeys {
        /// Each is a time and the value then.
        keyframes: Vec<Field<(f64, Item)>> = required(List(Keyframe)),
        /// How it gets from one to the next. By default `linear`.
        ease: Ease = optional(OneOf(vec![("linear", Ease::Linear), ("step", Ease::Step), ("smooth", Ease::Smooth)])),
        /// Whether they start again after the last.
        repeat: bool = optional(Flag),
    }
}

/// What a [`Varying`] was given as.
pub(crate) enum Given {
    Constant(Vec3),
    Keyframes(Keyframes),
    /// It is parsed once its names are known.
    Formula(String),
}

/// A constant, keyframes of such constants, or a formula.
pub(crate) struct Varying(pub Constant);

impl Varying {
    fn keyframes(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Keyframes> {
        let table = Table::<KeyframeKeys>::OF_KEYS.read(item, at, checker)?;
        let mut keys: Vec<(f64, Vec3)> = Vec::new();
        for entry in table.keyframes.get()? {
            let (time_s, value) = entry.get()?;
            if keys.last().is_some_and(|last| last.0 >= *time_s) {
                let message = format!("{} is no later than the one before it", entry.at);
                return checker.fail(&entry.at, message, "list keyframes in order of time");
            }
            keys.push((*time_s, self.0.read(value, &entry.at.inner("1", &value.origin), checker)?));
        }
        if keys.is_empty() {
            let at = &table.keyframes.at;
            return checker.fail(
                at,
                format!("{at} is empty"),
                format!("list {}", Keyframe.expected()),
            );
        }
        Some(Keyframes { keys, ease: table.ease.or(Ease::Linear), repeats: table.repeat.or(false) })
    }
}

impl Format for Varying {
    type Value = Given;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Given> {
        // A number and one word is meant as a quantity, whatever is wrong with it.
        let is_quantity = |text: &str| {
            let words: Vec<_> = text.split_whitespace().collect();
            parse_quantity(text, Dimension::Luminance).is_ok()
                || (matches!(words.len(), 1 | 2) && words[0].parse::<f64>().is_ok())
        };
        match &item.value {
            Value::Text(text) if !(self.0 == Constant::Luminance && is_quantity(text)) => {
                Some(Given::Formula(text.clone()))
            }
            Value::Table(_) => self.keyframes(item, at, checker).map(Given::Keyframes),
            Value::List(items)
                if self.0 != Constant::Luminance
                    && items.iter().any(|own| matches!(own.value, Value::Text(_))) =>
            {
                let mend = "write a formula as one text, such as \"[1 + time, 1, 1]\"";
                checker.fail(at, format!("{at} is a list that holds text"), mend)
            }
            _ => self.0.read(item, at, checker).map(Given::Constant),
        }
    }

    fn schema(&self) -> Json {
        json!({ "anyOf": [self.0.schema(), Script.schema(), Table::<KeyframeKeys>::OF_KEYS.schema()] })
    }

    fn expected(&self) -> String {
        format!("{}; or keyframes, or a formula", self.0.expected())
    }
}

/// The text of a formula, which may run over several lines.
pub(crate) struct Script;

impl Format for Script {
    type Value = String;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<String> {
        item.text().map(str::to_owned).or_else(|| self.refuse(item, at, checker))
    }

    fn schema(&self) -> Json {
        json!({ "type": "string", "maxLength": hotwork_formula::MAX_LENGTH })
    }

    fn expected(&self) -> String {
        "a formula in quotes, such as \"2 * sin(position.x)\"".to_owned()
    }
}

/// X, Y and Z, each with its unit.
pub(crate) struct Components(pub Quantity);

impl Format for Components {
    type Value = Vec3;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Vec3> {
        let Some(items) = as_three(item) else { return self.refuse(item, at, checker) };
        three(&self.0, items, at, checker).map(|all| DVec3::from(all).as_vec3())
    }

    fn schema(&self) -> Json {
        three_schema(&self.0)
    }

    fn expected(&self) -> String {
        format!("a list of X, Y and Z, each {}", self.0.expected())
    }
}

/// A parameter of formulas: a number, or three.
pub(crate) struct Parameter;

impl Format for Parameter {
    type Value = hotwork_formula::Meaning;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Self::Value> {
        let each = Number(-1e12, 1e12);
        match (as_three(item), &item.value) {
            (Some(items), _) => three(&each, items, at, checker).map(Self::Value::Vector),
            (_, Value::Number(..)) => each.read(item, at, checker).map(Self::Value::Number),
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": ["number", "array"] })
    }

    fn expected(&self) -> String {
        "a bare number in SI units, or three".to_owned()
    }
}
