//! NumPy's `.npy` files, versions 1.0 to 3.0, after `numpy.lib.format`.
//!
//! The header is a Python dictionary with the type, the order and the shape. Arrays of three axes are read, and those of
//! four whose last has length 1 or 3. Nothing is ever evaluated or unpickled.

use super::{Array, ScalarType};
use crate::error::quoted;
use crate::file::{Listing, Place};
use crate::input::Source;
use crate::{AxisOrder, Error, Format, Result, limits};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// The text after a key of the dictionary and its colon.
fn after_key<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = ['\'', '"']
        .into_iter()
        .find_map(|quote| header.split_once(&format!("{quote}{key}{quote}")))?;
    Some(rest.trim_start().strip_prefix(':')?.trim_start())
}

/// The type, whether the first axis runs fastest, and the shape.
fn parse(header: &str) -> Option<(&str, bool, Vec<u64>)> {
    let descr = after_key(header, "descr")?;
    let descr = descr
        .strip_prefix(['\'', '"'])
        .map_or(Some("a record"), |text| text.split(['\'', '"']).next())?;
    let order = after_key(header, "fortran_order")?;
    let fortran =
        [("True", true), ("False", false)].into_iter().find(|(word, _)| order.starts_with(word))?.1;
    let (lengths, _) = after_key(header, "shape")?.strip_prefix('(')?.split_once(')')?;
    // Python 2 ends a long integer with an L.
    let lengths = lengths.split(',').map(str::trim).filter(|length| !length.is_empty());
    Some((
        descr,
        fortran,
        lengths.map(|length| length.trim_end_matches('L').parse().ok()).collect::<Option<_>>()?,
    ))
}

pub(crate) fn list(source: &Source<'_>, axes: AxisOrder) -> Result<Listing> {
    let mut input = source.at(0);
    let &[.., major, minor] = input.take(8, "the header")? else {
        unreachable!("eight bytes were taken")
    };
    let length = match major {
        1 => usize::from(input.u8("the header")?) | usize::from(input.u8("the header")?) << 8,
        2 | 3 => input.u32("the header")? as usize,
        _ => {
            return Err(Error::unsupported(format!(
                "this is version {major}.{minor} of the NumPy format, and 1 to 3 are supported"
            ))
            .at(6));
        }
    };
    if length > limits::NAME_BYTES {
        return Err(input.corrupt(format_args!("the header claims {length} bytes")));
    }
    let header = String::from_utf8_lossy(input.take(length, "the header")?).into_owned();
    let (descr, fortran, shape) = parse(&header).ok_or_else(|| {
        Error::corrupt("the header does not give a type, an order and a shape").at(10)
    })?;
    let scalar =
        ScalarType::from_code(descr.trim_start_matches(['<', '>', '|', '='])).ok_or_else(|| {
            Error::unsupported(format!(
                "the array's type is {}; save it as booleans, integers or floats of up to 64 bits",
                quoted(descr)
            ))
        })?;
    let (mut size, components) = match shape[..] {
        [a, b, c] => ([a, b, c], 1),
        [a, b, c, components @ (1 | 3)] => ([a, b, c], components as usize),
        _ => {
            let shape = quoted(&format!("{shape:?}"));
            return Err(Error::unsupported(format!(
                "the array's shape is {shape}; a volume needs three axes, or a fourth of length 1 or 3"
            )));
        }
    };
    if axes == AxisOrder::Zyx {
        size.reverse();
    }
    let x_fastest = fortran == (axes == AxisOrder::Xyz);
    let array = Array {
        start: input.position(),
        size,
        scalar,
        big_endian: descr.starts_with('>'),
        components,
        planar: fortran,
        x_fastest,
    };
    input.need(array.bytes().unwrap_or(u64::MAX), "the array")?;
    let mut listing = Listing::new(Format::Npy, format!("{major}.{minor}"));
    listing.push(array.info(), Place::Array(array));
    Ok(listing)
}

/// The header of version 1.0 for a little-endian array in C order.
pub(super) fn header(array: &Array) -> Vec<u8> {
    let [x, y, z] = array.size;
    let [a, b, c] = if array.x_fastest { [z, y, x] } else { [x, y, z] };
    let (order, last) = (
        if array.scalar.bytes() == 1 { '|' } else { '<' },
        if array.components == 3 { ", 3" } else { "" },
    );
    let text = format!(
        "{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({a}, {b}, {c}{last}), }}",
        array.scalar.code()
    );
    // Spaces and a newline bring the data to a multiple of 64 bytes.
    let length = (text.len() + 11).next_multiple_of(64) - 10;
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), format!("{text:0$}\n", length - 1).as_bytes()]
        .concat()
}
