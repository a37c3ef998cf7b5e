//! The number in a cell, with the decimal mark and the thousands of any country.

use super::Column;
use super::heading::Heading;
use crate::quantity::leading_digits;
use crate::{Dimension, Mistake, parse_quantity, printable};

const SIGNS: [char; 3] = ['-', '+', '−'];
const MARKS: [char; 2] = ['.', ','];
/// A longer cell is a remark.
const MAX_QUANTITY_BYTES: usize = 64;

pub(super) fn starts_with_number(cell: &str) -> bool {
    cell.trim_start_matches(SIGNS)
        .trim_start_matches(MARKS)
        .starts_with(|c: char| c.is_ascii_digit())
}

/// Whether a cell is a number with no unit, however its thousands are parted.
pub(super) fn is_bare(cell: &str) -> bool {
    let cell = without_spaces(cell);
    // Only a number with both marks shows which parts thousands, and `31.12.2025` is no number.
    let thousands = cell.chars().find(|c| MARKS.contains(c));
    let thousands = thousands.filter(|_| MARKS.iter().all(|&mark| cell.contains(mark)));
    plain(&joined(&cell, |c| Some(c) == thousands)).parse::<f64>().is_ok()
}

/// Whether a cell stands for a missing number: it is empty, a dash, `n/a` or a spreadsheet's error.
pub(super) fn is_gap(cell: &str) -> bool {
    let is_error = cell.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_error
        || ["", "-", "–", "—", "?", "n/a", "na"].iter().any(|gap| cell.eq_ignore_ascii_case(gap))
}

/// What the unit after a cell's number measures.
pub(super) fn unit_in_cell(cell: &str) -> Option<Dimension> {
    let is_short = cell.len() <= MAX_QUANTITY_BYTES;
    let cell =
        (is_short && starts_with_number(cell)).then(|| without_spaces(cell).replace(',', "."))?;
    let is_in_number = |c: char| c.is_ascii_digit() || c == '.' || SIGNS.contains(&c);
    Dimension::of_unit(cell.trim_start_matches(is_in_number))
        .or_else(|| Dimension::ALL.into_iter().find(|&each| parse_quantity(&cell, each).is_ok()))
}

/// If a cell starts with groups of thousands that `parts` parts, as `12,500.5 N` does, what follows them.
fn after_thousands(cell: &str, parts: impl Fn(char) -> bool) -> Option<&str> {
    let number = cell.trim_start_matches(SIGNS);
    let first = leading_digits(number);
    let mut rest = &number[first..];
    while let Some(group) = rest.strip_prefix(&parts).filter(|group| leading_digits(group) == 3) {
        rest = &group[3..];
    }
    let is_parted = first + rest.len() < number.len();
    // In `1 100/128` the group is the top of a fraction.
    ((1..=3).contains(&first) && !number.starts_with('0') && is_parted && !rest.starts_with('/'))
        .then_some(rest)
}

/// Takes out what parts a number's thousands.
fn joined(cell: &str, parts: impl Fn(char) -> bool) -> String {
    let rest = after_thousands(cell, &parts).unwrap_or(cell);
    cell[..cell.len() - rest.len()].replace(parts, "") + rest
}

fn without_spaces(cell: &str) -> String {
    joined(cell, char::is_whitespace)
}

/// With a decimal point, and a hyphen for a minus.
fn plain(cell: &str) -> String {
    cell.replace(',', ".").replace('−', "-")
}

/// Whether a number is written as accountants write negative ones: `(86)` or `86-`.
fn is_in_ledger_form(cell: &str) -> bool {
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    bracketed.or(cell.strip_suffix(['-', '−'])).is_some_and(is_bare)
}

/// How the numbers of one file are written.
pub(super) struct Marks {
    /// None if nothing settles it.
    decimal: Option<char>,
    /// Known only from a number that has both, such as `1,234.5`.
    thousands: Option<char>,
}

impl Marks {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let cells: Vec<_> = cells.map(without_spaces).collect();
        let proves = |mark: char| {
            let is_decimal =
                |cell: &String| after_thousands(cell, |c| c == mark).unwrap_or(cell).contains(mark);
            cells.iter().any(is_decimal)
        };
        let (decimal, other) = match (proves('.'), proves(',')) {
            (false, true) => (',', '.'),
            (false, false) if delimiter == b';' => return Self { decimal: None, thousands: None },
            _ => ('.', ','),
        };
        let has_both = |cell: &String| {
            after_thousands(cell, |c| c == other).is_some_and(|rest| rest.starts_with(decimal))
        };
        Self { decimal: Some(decimal), thousands: cells.iter().any(has_both).then_some(other) }
    }

    /// The value of a cell in SI units. A unit in the cell takes the place of its heading's.
    pub fn read(&self, cell: &str, heading: &Heading) -> Result<f64, Mistake> {
        let shown = printable(cell);
        if cell.is_empty() {
            return Err(Mistake::new("the cell is empty", "fill it in, or take the row out"));
        } else if is_in_ledger_form(cell) {
            return Err(Mistake::new(
                format!("\"{shown}\" may be a negative number, but has no minus in front"),
                "write negative numbers as in -1.5, and others with no brackets or sign",
            ));
        }
        let cell = joined(&without_spaces(cell), |c| Some(c) == self.thousands);
        if cell.contains(|c| MARKS.contains(&c) && Some(c) != self.decimal) {
            return Err(Mistake::new(
                format!("\"{shown}\" has a mark that could be a decimal one or part thousands"),
                "save the table with one decimal mark throughout, and nothing between thousands",
            ));
        }
        let cell = plain(&cell);
        let number = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
        let no_number = || {
            Mistake::new(format!("\"{shown}\" is not a number"), "fill it in, or take the row out")
        };
        match heading.column {
            Column::Number(word) => {
                let (cell, word) = (cell.to_lowercase(), word.to_lowercase());
                number(cell.strip_suffix(&word).unwrap_or(&cell).trim_end()).ok_or_else(no_number)
            }
            Column::Quantity(dimension) if starts_with_number(&cell) => {
                let by_heading = || parse_quantity(&format!("{cell} {}", heading.unit), dimension);
                if number(&cell).is_some() {
                    return by_heading();
                }
                parse_quantity(&cell, dimension).or_else(|error| by_heading().map_err(|_| error))
            }
            Column::Quantity(_) => Err(no_number()),
        }
    }
}
