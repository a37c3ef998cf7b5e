//! The kinds of value that a key can have. Each both reads a value and describes it in JSON Schema,
//! so the schema cannot drift from the parser.

mod joint;
mod quantity;
mod scalar;
mod shared;
mod table;
mod triple;
mod varying;

use serde_json::Value as Json;

pub(crate) use joint::OfJoint;
pub(crate) use quantity::{Duration, LengthUnit, Quantity, Rotation, Temperature};
pub(crate) use scalar::{Flag, Integer, Number, OneOf, Text, TextOrInteger};
pub(crate) use shared::{Sharing, TagValue};
pub(crate) use table::{Key, Keys, List, Map, Table, TableReader, Tagged, Variant, choice, keys};
pub(crate) use triple::{Color, Scale, Vector};
pub(crate) use varying::{Components, Constant, Given, Parameter, Script, Varying};

use crate::checker::{Checker, Spot};
use crate::document::{Item, Value};

/// A kind of value.
pub(crate) trait Format {
    type Value;

    /// The value, or `None` with the reason noted.
    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Self::Value>;

    /// Its JSON Schema.
    fn schema(&self) -> Json;

    /// What such a value is, to follow "must be" in a message: `text, in quotes`.
    fn expected(&self) -> String;

    /// Notes that `item` is not such a value.
    fn refuse(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Self::Value> {
        let mend = match &item.value {
            Value::Text(text)
                if text.trim().parse::<f64>().is_ok() && self.schema()["type"] != "string" =>
            {
                "write the number without quotes".to_owned()
            }
            _ => format!("write {}", self.expected()),
        };
        checker.fail(at, format!("{at} is {}, but must be {}", item.shown(), self.expected()), mend)
    }

    /// Reads `item` into a field. A value with broken syntax is passed over in silence.
    fn field(&self, item: &Item, at: Spot, checker: &mut Checker) -> Field<Self::Value> {
        let value =
            if matches!(item.value, Value::Broken) { None } else { self.read(item, &at, checker) };
        Field { at, value, given: true }
    }
}

/// One key of a table, as it was read.
pub(crate) struct Field<T> {
    /// The value's place, or the table's if the key is not there.
    pub at: Spot,
    /// There is none if the key was left out, or if its error has been noted.
    pub value: Option<T>,
    /// Whether the user gave the key, even wrongly. Errors that follow from a wrong one are not noted.
    pub given: bool,
}

impl<T> Field<T> {
    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()
    }

    /// Whether the key was given, and its error has been noted.
    pub fn is_bad(&self) -> bool {
        self.given && self.value.is_none()
    }
}

impl<T: Copy> Field<T> {
    pub fn or(&self, default: T) -> T {
        self.value.unwrap_or(default)
    }
}

impl<T> Field<Vec<T>> {
    /// The entries of a list, which are none if it is not there.
    pub fn entries(&self) -> &[T] {
        self.value.as_deref().unwrap_or_default()
    }
}
