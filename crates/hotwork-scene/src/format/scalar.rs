//! Text, words, flags and numbers.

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
