//! The lists of three numbers that are vectors, colours and scales.

use glam::{DVec3, Vec3};
use serde_json::{Value as Json, json};

use super::{Format, Number};
use crate::checker::{Checker, Spot};
use crate::document::{Item, Value};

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
