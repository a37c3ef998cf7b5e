//! Internal to hotwork, with no stable API: quantities with units, diagnostics, text files and tables.

mod diagnostic;
mod encoding;
mod file;
mod kelvin;
mod mistake;
mod path;
mod quantity;
mod staged;
mod suggest;
mod table;
mod unit;
pub mod xml;

pub use diagnostic::{Diagnostic, Diagnostics, Excerpt, Level, Place, Source};
pub use encoding::decode_text;
pub use file::{FileError, first_bytes, read_bytes, read_text};
pub use kelvin::Kelvin;
pub use mistake::Mistake;
pub use path::{extension, path_from};
pub use quantity::{add_a_unit, parse_quantity, parse_temperature, parse_unit};
pub use staged::Staged;
pub use suggest::{did_you_mean, nearest, printable};
pub use table::{Column, Sheet, read_columns, read_placed_columns};
pub use unit::Dimension;
