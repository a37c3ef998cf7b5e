//! Values with a dimension, which are text with a unit.

use std::ops::RangeInclusive;

use glam::{DQuat, EulerRot};
use hotwork_core::{Dimension, Kelvin, add_a_unit, parse_quantity, parse_unit};
use hotwork_record::Tick;
use serde_json::{Value as Json, json};

use super::Format;
use super::triple::{as_three, three, three_schema};
use crate::checker::{Checker, Spot};
use crate::document::{Item, Origin, Value};

/// A quantity in SI units, from the least to the most. The ends are written as a user would.
pub(crate) struct Quantity(pub Dimension, pub &'static str, pub &'static str);

impl Format for Quantity {
    type Value = f64;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<f64> {
        let Self(dimension, least, most) = *self;
        let (Value::Text(text) | Value::Number(_, text)) = &item.value else {
            return self.refuse(item, at, checker);
        };
        let [low, high] = [least, most]
            .map(|end| parse_quantity(end, dimension).expect("the ends of a range are valid"));
        let value = match parse_quantity(text, dimension) {
            Ok(value) => value,
            Err(error) => {
                let message = match item.value {
                    Value::Number(number, _) if number.is_finite() => {
                        format!("{at} is the bare number {}, with no unit", item.shown())
                    }
                    _ => format!("{at}: {}", error.message),
                };
                let mend = fitting_units(text.trim(), dimension, low..=high);
                return checker.fail(at, message, mend.unwrap_or(error.mend));
            }
        };
        if !(low..=high).contains(&value) {
            return checker.fail(
                at,
                format!("{at} is {}, but must be from {least} to {most}", item.shown()),
                "check the number and its unit",
            );
        }
        Some(value)
    }

    fn schema(&self) -> Json {
        let Self(dimension, least, most) = *self;
        let units = dimension.unit_names().collect::<Vec<_>>().join(", ");
        json!({
            "type": "string",
            "description": format!("From {least} to {most}. Units: {units}."),
            // Something other than a number must follow it.
            "pattern": "[^-+0-9.\\s]",
            "examples": [dimension.example()],
        })
    }

    fn expected(&self) -> String {
        format!("{} with its unit, in quotes, such as \"{}\"", self.0.noun(), self.0.example())
    }
}

/// For a bare number, a mend that offers the units with which it would be in range.
fn fitting_units(text: &str, dimension: Dimension, range: RangeInclusive<f64>) -> Option<String> {
    /// A key that takes no more time than this is a machine's, and is thought of in milliseconds.
    const BRIEF_S: f64 = 60.0;
    text.parse::<f64>().ok()?;
    let fits = |unit: &&str| {
        parse_quantity(&format!("{text} {unit}"), dimension)
            .is_ok_and(|value| range.contains(&value))
    };
    let mut units: Vec<_> = dimension.unit_names().filter(fits).collect();
    units.sort_by_key(|&unit| unit != "ms" || *range.end() > BRIEF_S);
    (!units.is_empty()).then(|| add_a_unit(text, dimension, units))
}

/// Gives a format the schema and the wording of the quantity that it wraps.
macro_rules! described_by_quantity {
    () => {
        fn schema(&self) -> Json {
            self.quantity().schema()
        }

        fn expected(&self) -> String {
            self.quantity().expected()
        }
    };
}

/// A temperature, from the least to the most.
pub(crate) struct Temperature(pub &'static str, pub &'static str);

impl Temperature {
    fn quantity(&self) -> Quantity {
        Quantity(Dimension::Temperature, self.0, self.1)
    }
}

impl Format for Temperature {
    type Value = Kelvin;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Kelvin> {
        self.quantity().read(item, at, checker).map(Kelvin)
    }

    described_by_quantity!();
}

/// A time in whole ticks, from the least to the most.
pub(crate) struct Duration(pub &'static str, pub &'static str);

impl Duration {
    fn quantity(&self) -> Quantity {
        Quantity(Dimension::Time, self.0, self.1)
    }
}

impl Format for Duration {
    type Value = Tick;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Tick> {
        let seconds = self.quantity().read(item, at, checker)?;
        let ticks = Tick::from_seconds(seconds);
        // A nanosecond is more than the rounding of any time in range, and far less than a tick.
        if (ticks.seconds() - seconds).abs() > 1e-9 {
            let message =
                format!("{at} is {}, but the clock counts whole microseconds", item.shown());
            checker.warn(at, message, format!("it is taken as \"{} s\"", ticks.seconds()));
        }
        Some(ticks)
    }

    described_by_quantity!();
}

/// Three angles, turned about the fixed X, Y and Z in that order.
pub(crate) struct Rotation;

impl Rotation {
    const EACH: Quantity = Quantity(Dimension::Angle, "-3600 deg", "3600 deg");
}

impl Format for Rotation {
    type Value = DQuat;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<DQuat> {
        let Some(items) = as_three(item) else {
            return self.refuse(item, at, checker);
        };
        if items.iter().all(|item| matches!(item.value, Value::Number(..))) {
            let [x, y, z] = items.each_ref().map(Item::shown);
            let mend =
                format!("write each angle with its unit: [\"{x} deg\", \"{y} deg\", \"{z} deg\"]");
            return checker.fail(at, format!("{at} holds bare numbers, with no unit"), mend);
        }
        let [x, y, z] = three(&Self::EACH, items, at, checker)?;
        Some(DQuat::from_euler(EulerRot::ZYX, z, y, x))
    }

    fn schema(&self) -> Json {
        three_schema(&Self::EACH)
    }

    fn expected(&self) -> String {
        "three angles, such as [\"0 deg\", \"0 deg\", \"90 deg\"]".to_owned()
    }
}

/// The name of a unit of length, as its size in metres.
pub(crate) struct LengthUnit;

impl Format for LengthUnit {
    type Value = f64;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<f64> {
        let text = match (&item.value, &item.origin) {
            (Value::Text(text), _) => text,
            (Value::Number(unit_m, _), Origin::Bare) => return Some(*unit_m),
            _ => return self.refuse(item, at, checker),
        };
        parse_unit(text, Dimension::Length).map_or_else(
            |error| checker.fail(at, format!("{at}: {}", error.message), error.mend),
            Some,
        )
    }

    fn schema(&self) -> Json {
        json!({ "type": "string", "examples": Dimension::Length.unit_names().collect::<Vec<_>>() })
    }

    fn expected(&self) -> String {
        "a unit of length in quotes, such as \"mm\"".to_owned()
    }
}
