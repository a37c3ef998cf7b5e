//! The program, run as a user runs it.

mod mistakes;
mod pictures;
mod real_cell;
mod renders;
mod runs;
mod steel;
mod stored;
mod support;
mod volumes;
