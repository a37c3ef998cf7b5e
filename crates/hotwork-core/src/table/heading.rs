//! What a column holds, and in which unit: by its heading, by a row of units under that, or by its cells.

use super::Column;
use super::cell::{starts_with_number, unit_in_cell};
use super::row::Row;
use crate::{Dimension, Mistake, printable};

/// A longer field is no heading, and trying each of its endings as a unit costs quadratic time.
const MAX_HEADING_BYTES: usize = 200;

/// A column that is read.
pub(super) struct Heading {
    pub index: usize,
    pub column: Column,
    /// The unit of its bare numbers. With none, each cell must have its own.
    pub unit: String,
}

pub(super) fn is_name(field: &str) -> bool {
    (1..=MAX_HEADING_BYTES).contains(&field.len())
        && !field.starts_with(|c: char| c.is_ascii_digit())
}

/// A heading as its name, its unit and what that measures. The longest unit counts.
pub(super) fn split_unit(field: &str) -> Option<(&str, &str, Dimension)> {
    let field = is_name(field).then(|| field.trim_end_matches(']'))?;
    // A stroke in a unit that is not known must not leave `s` of `furlong/s` to be read as seconds.
    let marks: &[char] = if field.contains(['(', '[']) { &['(', '['] } else { &[' ', '_'] };
    field.match_indices(marks).find_map(|(at, _)| {
        let unit = field[at + 1..].trim_end_matches(')');
        Some((field[..at].trim(), unit, Dimension::of_unit(unit)?))
    })
}

/// Where each wanted column is, if this row has exactly one heading for each. The cells of the `first`
/// row under it may give the units that it lacks.
pub(super) fn find(header: &Row, first: Option<&Row>, wanted: &[Column]) -> Option<Vec<Heading>> {
    let mut found: Vec<_> = wanted.iter().map(|_| None).collect();
    let mut rest = Vec::new();
    for (index, field) in header.fields.iter().enumerate().filter(|(_, text)| is_name(text)) {
        let Some((place, unit)) = headed(field, wanted) else {
            rest.push(index);
            continue;
        };
        if found[place].replace((index, unit)).is_some() {
            return None;
        }
    }
    let heading = |(found, &column): (Option<(usize, &str)>, &Column)| {
        let by_cells = || {
            let (Column::Quantity(dimension), Some(first)) = (column, first) else { return None };
            let fits = |index: &&usize| unit_in_cell(first.field(**index)) == Some(dimension);
            let mut fitting = rest.iter().filter(fits);
            fitting.next().filter(|_| fitting.next().is_none()).map(|&index| (index, ""))
        };
        found.or_else(by_cells).map(|(index, unit)| Heading {
            index,
            column,
            unit: unit.to_owned(),
        })
    };
    found.into_iter().zip(wanted).map(heading).collect()
}

/// The wanted column that a field is the heading of, and its unit. The longest unit counts, since
/// `W/m2 K` also ends in a unit of temperature.
fn headed<'a>(field: &'a str, wanted: &[Column]) -> Option<(usize, &'a str)> {
    let field = field.trim_end_matches(']');
    let has_word = |word: &str| {
        field.split(|c: char| !c.is_alphanumeric()).any(|part| part.eq_ignore_ascii_case(word))
    };
    if let Some(place) =
        wanted.iter().position(|column| matches!(column, Column::Number(word) if has_word(word)))
    {
        return Some((place, ""));
    }
    let starts = std::iter::once(0)
        .chain(field.match_indices([' ', '(', '[', '_', '/', ',']).map(|(at, _)| at + 1));
    starts.map(|start| &field[start..]).find_map(|unit| {
        let fits = |column: &Column| matches!(column, Column::Quantity(dimension) if dimension.unit(unit).is_some());
        Some((wanted.iter().position(fits)?, unit))
    })
}

/// The unit in a cell of a row of units, which is empty for a column with none.
fn bare_unit(field: &str) -> &str {
    let bracketed = |(open, close)| field.strip_prefix(open)?.strip_suffix(close);
    let unit = [('(', ')'), ('[', ']')].into_iter().find_map(bracketed).unwrap_or(field).trim();
    if ["-", "–", "—"].contains(&unit) { "" } else { unit }
}

/// Whether a row holds only the units of the headings over it.
pub(super) fn holds_units(row: &Row, header: &Row) -> bool {
    let units = || row.fields.iter().map(|field| bare_unit(field));
    let is_known = |unit: &str| Dimension::of_unit(unit).is_some();
    // A unit that is not known may stand among them, but no number and no heading such as `x (mm)`.
    let is_other = |text: &str| {
        starts_with_number(text) || text.contains(['(', '[']) && split_unit(text).is_some()
    };
    let fits = |(index, unit): (usize, &str)| {
        unit.is_empty() || !header.field(index).is_empty() && (is_known(unit) || !is_other(unit))
    };
    units().enumerate().all(fits) && (units().any(is_known) || units().all(str::is_empty))
}

/// The headings, each ending in its unit from the row under them.
pub(super) fn with_units(header: &Row, units: &Row) -> Result<Row, Mistake> {
    let join = |(index, field): (usize, &String)| {
        let unit = bare_unit(units.field(index));
        if unit.is_empty() || !is_name(field) {
            return Ok(field.clone());
        }
        let dimension = Dimension::of_unit(unit);
        let alike = dimension.and_then(|dimension| headed(field, &[Column::Quantity(dimension)]));
        // A heading such as `h` is a name, though it could be a unit.
        let alike = alike.map(|(_, own)| own).filter(|own| own.len() < field.len());
        let Some(own) = alike.or(split_unit(field).map(|(_, own, _)| own)) else {
            return Ok(format!("{field} ({unit})"));
        };
        let usual = |spelling: &str| Some(dimension?.unit(spelling)?.names[0]);
        if usual(own).is_some() && usual(own) == usual(unit) {
            return Ok(field.clone());
        }
        let (field, unit) = (printable(field), printable(unit));
        Err(Mistake::new(
            format!("the heading `{field}` has another unit than the `{unit}` under it"),
            "take the wrong one out",
        ))
    };
    let fields = header.fields.iter().enumerate().map(join).collect::<Result<_, _>>()?;
    Ok(Row { offset: header.offset, fields })
}
