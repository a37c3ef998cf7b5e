//! OpenVDB's `.vdb` files, versions 222 to 225, after `io::Archive` and the `tree` classes of OpenVDB 13.
//!
//! A file is a header, metadata and a run of grids. Each grid is a descriptor, its metadata, its transform, the
//! topology of its tree with the values of the tiles, and then the values of the leaves. An instance has no tree and
//! names the grid whose tree it shares. A stream is the same without the offsets that let a reader jump over a grid.
//! Only trees of the standard 5-4-3 shape are read.

mod index;
mod maps;
mod meta;
mod read;
mod values;
mod write;

pub(crate) use index::{Entry, list};
pub(crate) use read::{read_active_mask, read_grid};
pub(crate) use write::write;

use crate::input::Input;
use crate::{Result, limits};

pub(crate) const MAGIC: [u8; 8] = *b" BDV\0\0\0\0";

/// Ends the type name of a grid that is saved as half.
const HALF_SUFFIX: &str = "_HalfFloat";

/// Parts a grid's name from the number that makes it unique in its file.
const NAME_SEPARATOR: char = '\x1e';

fn read_name(input: &mut Input<'_>, what: &str) -> Result<String> {
    let length = input.u32(what)? as usize;
    if length > limits::NAME_BYTES {
        return Err(input.corrupt(format_args!(
            "{what} claims {length} bytes, and the limit is {}",
            limits::NAME_BYTES
        )));
    }
    Ok(String::from_utf8_lossy(input.take(length, what)?).into_owned())
}

fn put_sized(out: &mut Vec<u8>, bytes: impl AsRef<[u8]>) {
    out.extend_from_slice(&(bytes.as_ref().len() as u32).to_le_bytes());
    out.extend_from_slice(bytes.as_ref());
}
