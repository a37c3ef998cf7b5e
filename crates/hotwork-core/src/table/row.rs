//! The rows of a CSV file, as text.

use super::cell::starts_with_number;

/// In the order in which they are tried, since a comma may also be a decimal mark.
pub(super) const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];

#[derive(Clone)]
pub(super) struct Row {
    /// Where it starts in the file's text.
    pub offset: usize,
    pub fields: Vec<String>,
}

impl Row {
    /// Empty past the row's end.
    pub fn field(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", String::as_str)
    }

    /// A spreadsheet's errors, such as `#N/A`, also start with `#`, and must not drop their row in silence.
    pub fn is_comment(&self) -> bool {
        self.field(0) == "#" || self.field(0).starts_with("# ")
    }
}

/// Keyboards for East Asian scripts give full-width twins of the digits, letters and signs of ASCII.
/// A number loses them all. A heading loses only its brackets, since its name may be a joint's.
fn narrowed(field: &str) -> String {
    let narrow = |c: char| match c {
        '！'..='～' => char::from((u32::from(c) - u32::from('！')) as u8 + b'!'),
        _ => c,
    };
    let all: String = field.chars().map(narrow).collect();
    if starts_with_number(&all) { all } else { field.replace('（', "(").replace('）', ")") }
}

/// The rows that are not empty.
pub(super) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let plain = |field: &str| narrowed(field.trim().trim_matches('"').trim());
    let all = reader.into_records().map_while(Result::ok).map(move |record| {
        // A record's position is before the empty lines that lead up to it.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let offset =
            text.len() - text.get(start..).unwrap_or_default().trim_start_matches('\n').len();
        Row { offset, fields: record.iter().map(plain).collect() }
    });
    all.filter(|row| row.fields.iter().any(|field| !field.is_empty()))
}
