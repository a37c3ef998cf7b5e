//! Columns of numbers from CSV, as spreadsheets and instruments save it.
//!
//! Fields may be parted by tabs, semicolons, commas or bars. Titles above the headings, empty rows,
//! `#` comments and other columns are passed over. Units stand in the headings, in a row under them,
//! or in the cells. A number such as `2,500`, which is a thousand times larger in one country than in
//! the next, is read only if other numbers in the file settle it.

mod cell;
mod heading;
mod row;

use std::path::Path;

use self::cell::{Marks, is_bare, is_gap, unit_in_cell};
use self::heading::{Heading, holds_units, is_name, split_unit, with_units};
use self::row::{DELIMITERS, Row, rows};
use crate::{Diagnostic, Dimension, Mistake, Place, Source, printable, read_text};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// The headings are looked for among this many rows.
const MAX_TITLE_ROWS: usize = 100;

/// A column that is wanted, and how its heading is known.
#[derive(Clone, Copy, Debug)]
pub enum Column {
    /// Its unit is of this dimension, as under `Depth (mm)` and `depth_mm`.
    Quantity(Dimension),
    /// Its heading holds this word, in any letter case, and its numbers have no unit.
    Number(&'static str),
}

impl Column {
    fn described(self) -> String {
        match self {
            Self::Quantity(dimension) => {
                format!(
                    "{} with its unit, such as `({})`",
                    dimension.noun(),
                    dimension.unit_names().next().unwrap_or_default()
                )
            }
            Self::Number(word) => format!("`{word}`"),
        }
    }
}

/// The rows of the wanted columns, in SI units. There is at least one.
pub fn read_columns<const N: usize>(
    path: &Path,
    wanted: [Column; N],
) -> Result<Vec<[f64; N]>, Diagnostic> {
    read_with(path, wanted, |values, _| values)
}

/// The same, each with its place in the file.
pub fn read_placed_columns<const N: usize>(
    path: &Path,
    wanted: [Column; N],
) -> Result<Vec<([f64; N], Place)>, Diagnostic> {
    read_with(path, wanted, |values, (source, offset)| (values, source.place(offset..usize::MAX)))
}

fn read_with<const N: usize, T>(
    path: &Path,
    wanted: [Column; N],
    make: impl Fn([f64; N], (&Source, usize)) -> T,
) -> Result<Vec<T>, Diagnostic> {
    let lacking = Mistake::new(
        "the table lacks the headings that are needed",
        format!(
            "start with a row that has one heading for each of: {}",
            wanted.map(Column::described).join("; ")
        ),
    );
    let (table, headings) =
        Table::open(path, |header, first| heading::find(header, first, &wanted), lacking)?;
    let values = table.values(&headings)?;
    let placed = values.iter().zip(&table.rows);
    Ok(placed
        .map(|(own, row)| make(std::array::from_fn(|at| own[at]), (&table.source, row.offset)))
        .collect())
}

/// Every column of numbers in a file, whatever its name.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// The file.
    pub name: String,
    /// Each column's heading less its unit, and what that unit measures if it has one.
    pub columns: Vec<(String, Option<Dimension>)>,
    /// The headings, less their units, that have nothing under them. They are not among the columns.
    pub empty: Vec<String>,
    /// In SI units. There is at least one row.
    pub rows: Vec<Vec<f64>>,
}

impl Sheet {
    /// Reads the columns that have a unit, and those with none that hold numbers.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let lacking = Mistake::new(
            "the table has no row of headings with two units or more",
            "start with a row of headings that end in units, such as `time (s),x (mm)`",
        );
        let is_header = |header: &Row, first: Option<&Row>| {
            let has_unit = |&index: &usize| measured(header, first, index).is_some();
            let count = (0..header.fields.len()).filter(has_unit).count();
            (count > 1 && !header.is_comment()).then_some(first.is_some())
        };
        let (table, needs_cells) = Table::open(path, is_header, lacking)?;
        let (header, first) = (&table.header, table.rows.first());
        let (mut columns, mut empty, mut headings) = (Vec::new(), Vec::new(), Vec::new());
        for (index, field) in header.fields.iter().enumerate().filter(|(_, text)| !text.is_empty())
        {
            let (name, unit, dimension) = measured(header, first, index)
                .map_or((&field[..], "", None), |(name, unit, its)| (name, unit, Some(its)));
            let mut cells = table
                .rows
                .iter()
                .map(|row| row.field(index))
                .filter(|cell| !cell.is_empty())
                .peekable();
            if cells.peek().is_none() {
                empty.push(name.to_owned());
                continue;
            }
            let is_remark = match dimension {
                None => {
                    let top = first.map_or("", |row| row.field(index));
                    let numbers =
                        cells.filter(|cell| is_bare(cell) || unit_in_cell(cell).is_some());
                    // A gap at the top must not hide a column of numbers.
                    !(is_bare(top) || is_gap(top) && 2 * numbers.count() >= table.rows.len())
                }
                // Beside headings with units, labels such as `1a` and `1b` are no amperes.
                Some(_) if unit.is_empty() && !needs_cells => {
                    cells.any(|cell| !is_bare(cell) && unit_in_cell(cell) != dimension)
                }
                Some(_) => false,
            };
            if is_remark {
                continue;
            } else if columns.iter().any(|(known, _)| known == name) {
                let message = format!("two columns are headed `{}`", printable(name));
                return Err(table.fail(header, Mistake::new(message, "rename one, or take it out")));
            }
            columns.push((name.to_owned(), dimension));
            let column = dimension.map_or(Column::Number(""), Column::Quantity);
            headings.push(Heading { index, column, unit: unit.to_owned() });
        }
        let rows = table.values(&headings)?;
        Ok(Self { name: table.source.name().to_owned(), columns, empty, rows })
    }

    /// The column with this name, in any letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        let exact = self.columns.iter().position(|(own, _)| own == name);
        exact.or_else(|| self.columns.iter().position(|(own, _)| own.eq_ignore_ascii_case(name)))
    }

    /// An error about the file as a whole.
    pub fn error(&self, message: impl Into<String>, mend: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Place::whole(&self.name), message).with_mend(mend)
    }
}

/// A column's name, the unit in its heading, and what that unit or else that of its first cell measures.
fn measured<'a>(
    header: &'a Row,
    first: Option<&Row>,
    index: usize,
) -> Option<(&'a str, &'a str, Dimension)> {
    let field = Some(header.field(index)).filter(|field| is_name(field))?;
    split_unit(field).or_else(|| Some((field, "", unit_in_cell(first?.field(index))?)))
}

/// A row of headings, and the rows under it, of which there is at least one.
struct Table {
    source: Source,
    delimiter: u8,
    header: Row,
    rows: Vec<Row>,
}

impl Table {
    /// Finds the first row in which `judge`, which also sees the row under it, finds its headings.
    fn open<T>(
        path: &Path,
        judge: impl Fn(&Row, Option<&Row>) -> Option<T>,
        lacking: Mistake,
    ) -> Result<(Self, T), Diagnostic> {
        let source = Source::new(path.display().to_string(), read_text(path, MAX_FILE_BYTES)?);
        if source.text().trim().is_empty() {
            return Err(placed(&source, 0, Mistake::new("the file is empty", lacking.mend)));
        }
        // Notes over a table may look like headings with units in their cells, so those are tried last.
        let tries = [false, true].map(|by_cells| DELIMITERS.map(|delimiter| (by_cells, delimiter)));
        for &(by_cells, delimiter) in tries.as_flattened() {
            let top: Vec<_> = rows(source.text(), delimiter).take(MAX_TITLE_ROWS).collect();
            for (number, row) in top.iter().enumerate() {
                let mut under = top[number + 1..].iter().filter(|row| !row.is_comment()).peekable();
                let (header, last) = match under.next_if(|units| holds_units(units, row)) {
                    None => (row.clone(), row),
                    Some(units) => match with_units(row, units) {
                        Ok(header) => (header, units),
                        Err(_) if judge(row, None).is_none() => continue,
                        Err(mistake) => return Err(placed(&source, units.offset, mistake)),
                    },
                };
                let Some(found) = judge(&header, under.next().filter(|_| by_cells)) else {
                    continue;
                };
                let is_data = |row: &Row| row.offset > last.offset && !row.is_comment();
                let rows: Vec<_> = rows(source.text(), delimiter).filter(is_data).collect();
                if rows.is_empty() {
                    let none = Mistake::new("the table has no rows under its headings", "add some");
                    return Err(placed(&source, header.offset, none));
                }
                return Ok((Self { source, delimiter, header, rows }, found));
            }
        }
        Err(placed(&source, 0, lacking))
    }

    fn fail(&self, row: &Row, mistake: Mistake) -> Diagnostic {
        placed(&self.source, row.offset, mistake)
    }

    /// The values under these headings, row by row.
    fn values(&self, headings: &[Heading]) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let cells =
            self.rows.iter().flat_map(|row| headings.iter().map(|its| row.field(its.index)));
        let marks = Marks::of(cells, self.delimiter);
        let read = |row: &Row| {
            if row.fields.iter().skip(self.header.fields.len()).any(|field| !field.is_empty()) {
                return Err(Mistake::new(
                    "this row has more fields than there are headings",
                    "use decimal points, or part the fields with semicolons",
                ));
            }
            let value = |heading: &Heading| {
                marks.read(row.field(heading.index), heading).map_err(
                    |Mistake { message, mend }| {
                        let name = printable(self.header.field(heading.index));
                        Mistake::new(format!("under `{name}`, {message}"), mend)
                    },
                )
            };
            headings.iter().map(value).collect()
        };
        self.rows.iter().map(|row| read(row).map_err(|mistake| self.fail(row, mistake))).collect()
    }
}

fn placed(source: &Source, offset: usize, mistake: Mistake) -> Diagnostic {
    Diagnostic::error(source.place(offset..usize::MAX), mistake.message).with_mend(mistake.mend)
}
