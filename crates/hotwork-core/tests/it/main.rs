//! Tests of quantities, diagnostics and text files.

mod diagnostic;
mod file;
mod quantity;
mod table;
