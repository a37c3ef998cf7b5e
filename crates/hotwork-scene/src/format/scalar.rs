//! Text, numbers, and the short lists of numbers that are vectors and colours.

use glam::{DVec3, Vec3};
use hotwork_core::did_you_mean;
use serde_json::{Value as Json, json};

use super::Format;
use crate::checker::{Checker, Spot};
use crate::document::{Item, Value};

/// One line of text that is not empty.
pub(crate) struct Text;

impl Text {
    const LONGEST: usize = 1000;
}

impl Format for Text {
    type Value = String;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<String> {
        let Some(text) = item.text() else {
            return self.refuse(item, at, checker);
        };
        if text.trim().is_empty() {
            checker.fail(at, format!("{at} is empty"), "fill it in, or take the key out")
        } else if text.contains(char::is_control) {
            let mend = "in double quotes a backslash starts an escape: use forward slashes, or single quotes";
            checker.fail(
                at,
                format!("{at} holds a tab, a line break or another control character"),
                mend,
            )
        } else if text.chars().count() > Self::LONGEST {
            checker.fail(
                at,
                format!("{at} is longer than {} characters", Self::LONGEST),
                "shorten it",
            )
        } else {
            Some(text.trim().to_owned())
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": "string", "minLength": 1, "maxLength": Self::LONGEST })
    }

    fn expected(&self) -> String {
        "text in quotes".to_owned()
    }
}

/// A name that may be all digits, as a steel's is, and then needs no quotes.
pub(crate) struct TextOrInteger;

impl Format for TextOrInteger {
    type Value = String;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<String> {
        match &item.value {
            Value::Number(_, text) if text.bytes().all(|byte| byte.is_ascii_digit()) => {
                Some(text.clone())
            }
            _ => Text.read(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": ["string", "integer"] })
    }

    fn expected(&self) -> String {
        Text.expected()
    }
}

/// `true` or `false`.
pub(crate) struct Flag;

impl Format for Flag {
    type Value = bool;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<bool> {
        match item.value {
            Value::Bool(flag) => Some(flag),
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": "boolean" })
    }

    fn expected(&self) -> String {
        "true or false, without quotes".to_owned()
    }
}

/// A number with no dimension, from the least to the most.
pub(crate) struct Number(pub f64, pub f64);

impl Number {
    pub const FRACTION: Self = Self(0.0, 1.0);
}

impl Format for Number {
    type Value = f64;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<f64> {
        match item.value {
            Value::Number(value, _) if (self.0..=self.1).contains(&value) => Some(value),
            Value::Number(value @ 2.0..=100.0, _) if (self.0, self.1) == (0.0, 1.0) => {
                let mend = format!("it is a fraction, so write {} for {value} %", value / 100.0);
                checker.fail(at, format!("{at} is {value}, but must be from 0 to 1"), mend)
            }
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": "number", "minimum": self.0, "maximum": self.1 })
    }

    fn expected(&self) -> String {
        format!("a number from {} to {}", self.0, self.1)
    }
}

/// A whole number, from the least to the most.
pub(crate) struct Integer(pub u32, pub u32);

impl Format for Integer {
    type Value = u32;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<u32> {
        match item.value {
            Value::Number(value, _)
                if value.fract() == 0.0 && (self.0.into()..=self.1.into()).contains(&value) =>
            {
                Some(value as u32)
            }
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": "integer", "minimum": self.0, "maximum": self.1 })
    }

    fn expected(&self) -> String {
        format!("a whole number from {} to {}", self.0, self.1)
    }
}

/// One of some words, in any letter case.
pub(crate) struct OneOf<T>(pub Vec<(&'static str, T)>);

impl<T: Copy> Format for OneOf<T> {
    type Value = T;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<T> {
        let Some(text) = item.text() else {
            return self.refuse(item, at, checker);
        };
        let found = self.0.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        found.map(|(_, value)| *value).or_else(|| {
            let mend = did_you_mean(text, self.0.iter().map(|(word, _)| *word));
            checker.fail(at, format!("{at} is {}, which is unknown", item.shown()), mend)
        })
    }

    fn schema(&self) -> Json {
        json!({ "type": "string", "enum": self.0.iter().map(|(word, _)| *word).collect::<Vec<_>>() })
    }

    fn expected(&self) -> String {
        format!(
            "one of {}",
            self.0.iter().map(|(word, _)| format!("\"{word}\"")).collect::<Vec<_>>().join(", ")
        )
    }
}

/// Reads a list of exactly three.
pub(super) fn three<F: Format>(
    each: &F,
    items: &[Item; 3],
    at: &Spot,
    checker: &mut Checker,
) -> Option<[F::Value; 3]> {
    let [x, y, z] = [0, 1, 2].map(|index| {
        each.read(&items[index], &at.inner(&index.to_string(), &items[index].origin), checker)
    });
    Some([x?, y?, z?])
}

pub(super) fn as_three(item: &Item) -> Option<&[Item; 3]> {
    match &item.value {
        Value::List(items) => items.as_slice().try_into().ok(),
        _ => None,
    }
}

pub(super) fn three_schema(each: &impl Format) -> Json {
    json!({ "type": "array", "items": each.schema(), "minItems": 3, "maxItems": 3 })
}

/// X, Y and Z as bare numbers.
#[derive(PartialEq)]
pub(crate) enum Vector {
    /// In metres.
    Position,
    /// In metres, each at least 0.01 mm.
    Size,
    /// Of any length but zero.
    Direction,
}

impl Vector {
    /// Far enough for the sky, and near enough for an `f32` to square.
    const FARTHEST_M: f64 = 1e7;

    fn each(&self) -> Number {
        Number(if *self == Self::Size { 1e-5 } else { -Self::FARTHEST_M }, Self::FARTHEST_M)
    }
}

impl Format for Vector {
    type Value = DVec3;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<DVec3> {
        let Some(items) = as_three(item) else {
            return self.refuse(item, at, checker);
        };
        if items.iter().any(|item| matches!(item.value, Value::Text(_))) {
            return checker.fail(
                at,
                format!("{at} holds text"),
                format!("write {}", self.expected()),
            );
        }
        let vector = DVec3::from(three(&self.each(), items, at, checker)?);
        if *self == Self::Direction && vector.length() < 1e-12 {
            return checker.fail(
                at,
                format!("{at} is zero, so it points nowhere"),
                format!("write {}", self.expected()),
            );
        }
        Some(vector)
    }

    fn schema(&self) -> Json {
        three_schema(&self.each())
    }

    fn expected(&self) -> String {
        match self {
            Self::Position | Self::Size => "three bare numbers in metres, such as [1.0, 0.2, 0.5]",
            Self::Direction => "three bare numbers, such as [0.0, 0.0, 1.0]",
        }
        .to_owned()
    }
}

/// Reads one number for all three, or three.
fn one_or_three(
    whole: &impl Format,
    each: &Number,
    item: &Item,
    at: &Spot,
    checker: &mut Checker,
) -> Option<DVec3> {
    match (&item.value, as_three(item)) {
        (Value::Number(..), _) => each.read(item, at, checker).map(DVec3::splat),
        (_, Some(items)) => three(each, items, at, checker).map(DVec3::from),
        _ => whole.refuse(item, at, checker).and(None),
    }
}

fn one_or_three_schema(each: &Number) -> Json {
    json!({ "anyOf": [each.schema(), three_schema(each)] })
}

/// A grey, or linear red, green and blue, each from 0 to 1.
pub(crate) struct Color;

impl Format for Color {
    type Value = Vec3;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Vec3> {
        let too_bright = |item: &Item| matches!(item.value, Value::Number(value, _) if value > 1.0);
        if as_three(item).is_some_and(|items| items.iter().any(too_bright)) {
            return checker.fail(
                at,
                format!("{at} has a part above 1"),
                "each runs from 0 to 1; for a screen colour up to 255, use (value / 255) ^ 2.2",
            );
        }
        one_or_three(self, &Number::FRACTION, item, at, checker).map(|color| color.as_vec3())
    }

    fn schema(&self) -> Json {
        one_or_three_schema(&Number::FRACTION)
    }

    fn expected(&self) -> String {
        "a number from 0 to 1, or three for red, green and blue, such as [0.8, 0.3, 0.1]".to_owned()
    }
}

/// A factor for all axes or one for each. A negative one mirrors.
pub(crate) struct Scale;

impl Scale {
    const LARGEST: f64 = 1e6;
    const EACH: Number = Number(-Self::LARGEST, Self::LARGEST);
}

impl Format for Scale {
    type Value = DVec3;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<DVec3> {
        let scale = one_or_three(self, &Self::EACH, item, at, checker)?;
        if scale.abs().min_element() < Self::LARGEST.recip() {
            return checker.fail(
                at,
                format!("{at} has a factor of zero, or nearly"),
                "write 1 to leave an axis as it is",
            );
        }
        Some(scale)
    }

    fn schema(&self) -> Json {
        one_or_three_schema(&Self::EACH)
    }

    fn expected(&self) -> String {
        "one factor, or three for X, Y and Z, such as [2.0, 1.0, 1.0]".to_owned()
    }
}
