//! Voxels with no header, described by the caller or by a name such as `skull_256x256x256_uint8.raw`.

use std::path::Path;

use super::{Array, ScalarType};
use crate::file::{Listing, Place};
use crate::input::Source;
use crate::{
    ByteOrder, Encoding, Error, ErrorKind, Format, RawLayout, Result, Volume, WriteOptions,
};

impl RawLayout {
    /// What the words of a file's name say: a size such as `256x256x128`, a [type](ScalarType::from_name), and `be` or `le`.
    pub fn from_name(path: impl AsRef<Path>) -> Self {
        from_name(Some(path.as_ref()))
    }
}

fn from_name(path: Option<&Path>) -> RawLayout {
    let name =
        path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let mut layout = RawLayout::default();
    for word in name.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        // A size may follow a name with nothing between, as in `skull256x256x256`.
        let mut parts: Vec<_> = word
            .rsplit('x')
            .take_while(|part| part.ends_with(|c: char| c.is_ascii_digit()))
            .collect();
        parts.reverse();
        let digits = |part: &&str| {
            part[part.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].parse().ok()
        };
        match parts.iter().map(digits).collect::<Option<Vec<u64>>>().as_deref() {
            Some(&[x, y, z]) => (layout.size, layout.vector) = (Some([x, y, z]), false),
            Some(&[x, y, z, 3]) => (layout.size, layout.vector) = (Some([x, y, z]), true),
            _ => {}
        }
        // Words before the size are part of the name, which may well be "half" or "big".
        if layout.size.is_none() && !word.ends_with(|c: char| c.is_ascii_digit()) {
            continue;
        }
        for (ending, order) in
            [("", None), ("be", Some(ByteOrder::Big)), ("le", Some(ByteOrder::Little))]
        {
            if let Some(rest) = word.strip_suffix(ending)
                && (rest.is_empty() || ScalarType::from_name(rest).is_some())
            {
                layout.scalar = ScalarType::from_name(rest).or(layout.scalar);
                layout.byte_order = order.or(layout.byte_order);
            }
        }
    }
    layout
}

/// Whether a name gives a size, and ends as raw files do or in nothing that is known.
pub(crate) fn is_described_by(path: Option<&Path>) -> bool {
    from_name(path).size.is_some()
        && path.and_then(Format::from_extension).is_none_or(|format| format == Format::Raw)
}

pub(crate) fn list(source: &Source<'_>, given: &RawLayout, path: Option<&Path>) -> Result<Listing> {
    let named = from_name(path);
    let components = if given.vector || named.vector { 3 } else { 1 };
    let missing = |what: &str| {
        Error::new(
            ErrorKind::UnknownFormat,
            format!(
                "the {what} of these raw voxels is not known; give it, or put it in the name, as in skull_256x256x256_uint8.raw"
            ),
        )
    };
    let size = given.size.or(named.size).ok_or_else(|| missing("size"))?;
    let big_endian = given.byte_order.or(named.byte_order) == Some(ByteOrder::Big);
    let mut array = Array {
        start: 0,
        size,
        scalar: ScalarType::Uint8,
        big_endian,
        components,
        planar: false,
        x_fastest: true,
    };
    // Only one byte a voxel leaves no doubt about the type.
    let evident = (array.bytes() == Some(source.len())).then_some(ScalarType::Uint8);
    array.scalar = given.scalar.or(named.scalar).or(evident).ok_or_else(|| missing("type"))?;
    let (needed, [x, y, z]) = (array.bytes().unwrap_or(u64::MAX), size);
    if needed != source.len() {
        let kind = if needed > source.len() { ErrorKind::Truncated } else { ErrorKind::Corrupt };
        let message = format!(
            "{x} x {y} x {z} voxels of {} need {needed} bytes, but the file has {}; it is cut short, or the size or the type is wrong",
            array.scalar.name(),
            source.len()
        );
        return Err(Error::new(kind, message).at(needed.min(source.len())));
    }
    let mut listing = Listing::new(Format::Raw, String::new());
    listing.push(array.info(), Place::Array(array));
    Ok(listing)
}

/// The options with what the file's name says added. Fails where the name would be untrue.
pub(crate) fn options_for(
    path: &Path,
    volume: &Volume,
    options: &WriteOptions,
) -> Result<WriteOptions> {
    let (named, (grid, bounds)) = (from_name(Some(path)), super::choose(volume, options)?);
    let mut options = options.clone();
    options.encoding = options.encoding.or(named.scalar.map(Encoding::Scalar));
    options.byte_order = options.byte_order.or(named.byte_order);
    if named.size.is_some_and(|size| {
        size != bounds.size() || named.vector != (grid.value_type().components() == 3)
    }) {
        let ([x, y, z], vector) =
            (bounds.size(), if grid.value_type().components() == 3 { "x3" } else { "" });
        return Err(Error::invalid(format!(
            "the name gives another size than the grid has; write {x}x{y}x{z}{vector} in it"
        )));
    }
    let other_order = named.byte_order.is_some_and(|order| options.byte_order != Some(order));
    if other_order
        || named.scalar.is_some_and(|scalar| options.encoding != Some(Encoding::Scalar(scalar)))
    {
        return Err(Error::invalid(
            "the name gives another type or byte order than was asked for; change one of them",
        ));
    }
    Ok(options)
}
