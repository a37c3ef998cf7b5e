//! TOML text to a tree.
//!
//! A syntax error inside one `key = value` line does not hide the errors of other lines: that value
//! is blanked and marked as broken, and the text is parsed again. Any other syntax error ends the
//! reading, because what follows it could only be guessed at.

use std::ops::Range;

use hotwork_core::{Diagnostic, Source, printable};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Entry, Item, Origin, Value};
use crate::checker::Checker;

/// Each costs a parse of the whole text.
const MAX_REPAIRS: usize = 50;

/// The tree of a scene file, unless its syntax is beyond repair.
pub(crate) fn parse(source: &Source, checker: &mut Checker) -> Option<Item> {
    let mut text = source.text().to_owned();
    let mut broken = Vec::new();
    for _ in 0..MAX_REPAIRS {
        let (root, errors) = DeTable::parse_recoverable(&text);
        let first =
            errors.iter().min_by_key(|error| error.span().map_or(usize::MAX, |span| span.start));
        let Some(error) = first else {
            let origin = |span| Origin::File(span);
            let value = table(root.get_ref(), &origin, &broken);
            return Some(Item { value, origin: Origin::File(0..0) });
        };
        let (span, cause) = (error.span().unwrap_or(0..0), error.message().to_owned());
        drop(root);
        let line = Line::around(&text, span.start);
        let repeated = cause.starts_with("duplicate key");
        // Text pasted from a web page brings these along, and they look like any other space.
        let odd_space = line.text.contains(|c: char| c.is_whitespace() && !c.is_ascii());
        let (diagnostic, blank) = match line.assignment() {
            Some((key, value)) if repeated => {
                let message = format!("`{}` is given twice", printable(key));
                let twice = Diagnostic::error(source.place(span), message).with_key(key);
                let whole = is_whole(&text[value]).then_some((line.range.clone(), "#"));
                (
                    twice
                        .with_mend("keep one of the two; or is a `[[...]]` line missing above it?"),
                    whole,
                )
            }
            Some((key, value))
                if span.start >= value.start
                    && !broken.contains(&value.start)
                    && is_whole(&text[value.clone()]) =>
            {
                let message =
                    format!("the value of `{}` is not valid TOML: {cause}", printable(key));
                let bad = Diagnostic::error(source.place(value.clone()), message).with_key(key);
                (bad.with_mend(value_mend(&text[value.clone()])), Some((value, "0")))
            }
            _ => {
                let mend = if repeated {
                    "a table that may come more than once has double brackets, as in `[[step]]`"
                } else if odd_space {
                    "this line has a no-break space: type its spaces again"
                } else {
                    "a line is `key = value`, `[table]` or `[[table]]`; look for a missing quote, comma or bracket"
                };
                (
                    Diagnostic::error(
                        source.place(span),
                        format!("this is not valid TOML: {cause}"),
                    )
                    .with_mend(mend),
                    None,
                )
            }
        };
        checker.push(diagnostic);
        let (range, filler) = blank.filter(|(range, _)| !range.is_empty())?;
        broken.push(range.start);
        text.replace_range(range.clone(), &(filler.to_owned() + &" ".repeat(range.len() - 1)));
    }
    None
}

/// A value given on the command line.
pub(super) fn parse_value(text: &str, origin: &Origin) -> Result<Item, String> {
    match DeValue::parse(text) {
        Ok(value) => Ok(item(&value, &|_| origin.clone(), &[])),
        Err(error) => Err(error.message().to_owned()),
    }
}

struct Line<'a> {
    text: &'a str,
    range: Range<usize>,
}

impl<'a> Line<'a> {
    fn around(text: &'a str, offset: usize) -> Self {
        let offset = text.floor_char_boundary(offset);
        let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
        let end = text[offset..].find('\n').map_or(text.len(), |at| offset + at);
        Self { text: &text[start..end], range: start..end }
    }

    /// The key, and the place of all that follows the equals sign.
    fn assignment(&self) -> Option<(&'a str, Range<usize>)> {
        let (key, value) = self.text.split_once('=')?;
        let key = key.trim();
        let plain =
            !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        let value = Some(value.trim_start()).filter(|value| !value.is_empty()).unwrap_or(value);
        plain.then_some((key, self.range.end - value.len()..self.range.end))
    }
}

/// Whether a value ends on its own line.
fn is_whole(value: &str) -> bool {
    value.matches(['[', '{']).count() == value.matches([']', '}']).count()
        && !value.contains("\"\"\"")
        && !value.contains("'''")
}

pub(super) fn value_mend(value: &str) -> String {
    let value = value.split(" #").next().unwrap_or_default().trim();
    let decimal_comma = value
        .split_once(',')
        .is_some_and(|(whole, part)| whole.parse::<i64>().is_ok() && part.parse::<u64>().is_ok());
    if value.is_empty() {
        "give it a value, or take the line out".to_owned()
    } else if value.contains(['“', '”', '„', '‘', '’']) {
        "use straight quotes (\"), not a word processor's curly ones".to_owned()
    } else if value.contains('\\') {
        "write a path with forward slashes, or put it in single quotes".to_owned()
    } else if decimal_comma {
        format!("use a decimal point: {}", printable(&value.replace(',', ".")))
    } else if value.starts_with(['[', '{']) {
        "put commas between the entries, quotes around each value that has a unit, and a digit on both sides of a decimal point".to_owned()
    } else if value.contains(['"', '\'']) {
        "text needs one quote at each end and none inside; write inches as `in`".to_owned()
    } else if let Ok(number) = value.parse::<f64>() {
        format!("write {number:?}")
    } else if value.to_lowercase().parse::<bool>().is_ok() {
        format!("write {}", value.to_lowercase())
    } else {
        format!("put it in quotes: \"{}\"", printable(value))
    }
}

type Locate<'a> = &'a dyn Fn(Range<usize>) -> Origin;

fn table(table: &DeTable, origin: Locate, broken: &[usize]) -> Value {
    let entry = |(key, value): (&Spanned<std::borrow::Cow<str>>, _)| Entry {
        key: key.get_ref().to_string(),
        key_origin: origin(key.span()),
        item: item(value, origin, broken),
    };
    Value::Table(table.iter().map(entry).collect())
}

fn item(spanned: &Spanned<DeValue>, origin: Locate, broken: &[usize]) -> Item {
    let value = match spanned.get_ref() {
        DeValue::Integer(_) if broken.contains(&spanned.span().start) => Value::Broken,
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(integer) => {
            let value = i128::from_str_radix(integer.as_str(), integer.radix());
            Value::Number(value.map_or(f64::INFINITY, |value| value as f64), integer.to_string())
        }
        DeValue::Float(float) => {
            Value::Number(float.as_str().parse().unwrap_or(f64::NAN), float.to_string())
        }
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Datetime(date) => Value::Date(date.to_string()),
        DeValue::Array(items) => {
            Value::List(items.iter().map(|value| item(value, origin, broken)).collect())
        }
        DeValue::Table(entries) => table(entries, origin, broken),
    };
    Item { value, origin: origin(spanned.span()) }
}
