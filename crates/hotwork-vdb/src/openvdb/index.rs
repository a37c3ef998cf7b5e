//! The header of a `.vdb` file and the list of its grids, found without decoding any voxels.

use super::values::{ACTIVE_MASK, BLOSC, Layout, ZIP};
use super::{HALF_SUFFIX, NAME_SEPARATOR, maps, meta, read, read_name};
use crate::error::quoted;
use crate::file::{Listing, Place};
use crate::input::{Input, Source, u32_at};
use crate::metadata::{self, NAME, SAVED_AS_HALF};
use crate::value::{Stored, with_value_type};
use crate::{Error, Format, GridInfo, MetaValue, Result, ValueType, limits};

/// Where a grid's tree is, and how it is stored.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(super) start: u64,
    /// Where the values of the leaves start and end, if the file says.
    pub(super) leaves: Option<(u64, u64)>,
    /// `None` for a tree whose shape or size of value is unknown.
    pub(super) layout: Option<Layout>,
}

/// The bytes in a value of a type that is not read, and its number of components if it may be saved as half.
fn foreign_value(name: &str) -> Option<(usize, Option<usize>)> {
    Some(match name {
        "ptdataidx32" | "ptidx32" | "uint32" => (4, None),
        "ptdataidx64" | "ptidx64" | "vec2i" => (8, None),
        "vec2s" => (8, Some(2)),
        "vec2d" => (16, Some(2)),
        _ => return None,
    })
}

pub(crate) fn list(source: &Source<'_>) -> Result<Listing> {
    let mut input = source.at(0);
    input.skip(8, "the header")?;
    let version = input.u32("the header")?;
    if !(222..=225).contains(&version) {
        return Err(Error::unsupported(format!(
            "this is version {version} of the OpenVDB format, and versions 222 to 225 are supported; save it again with OpenVDB 2 to 13"
        ))
        .at(8));
    }
    input.skip(8, "the header")?;
    let has_offsets = input.u8("the header")? != 0;
    input.skip(36, "the header")?;
    let mut listing = Listing::new(Format::OpenVdb, version.to_string());
    listing.metadata = meta::read(&mut input)?;
    let count = input.u32("the count of grids")? as usize;
    if count > limits::GRIDS {
        return Err(input
            .corrupt(format_args!("it claims {count} grids, and the limit is {}", limits::GRIDS)));
    }
    let mut owners = std::collections::BTreeMap::new();
    let mut instances = Vec::new();
    for index in 0..count {
        let unique_name = read_name(&mut input, "the name of a grid")?;
        let name = unique_name.split(NAME_SEPARATOR).next().unwrap_or_default().to_owned();
        let (info, entry, parent) = describe(&mut input, &name, has_offsets, index + 1 == count)
            .map_err(|error| error.in_grid(&name))?;
        if parent.is_empty() {
            owners.insert(unique_name, index);
        } else {
            instances.push((index, parent));
        }
        listing.push(info, Place::OpenVdb(entry));
    }
    for (index, parent) in instances {
        let same_type =
            |owner: &&usize| listing.grids[**owner].type_name == listing.grids[index].type_name;
        let Some(&owner) = owners.get(&parent).filter(same_type) else {
            let error = Error::corrupt(format_args!(
                "it shares the voxels of {}, but no such grid of its type has any",
                quoted(&parent)
            ));
            return Err(error.in_grid(&listing.grids[index].name));
        };
        listing.grids[index].instance_of = Some(owner);
    }
    Ok(listing)
}

/// Reads what comes before a grid's tree, and moves past the tree. Also gives the name of an instance's parent.
fn describe(
    input: &mut Input<'_>,
    name: &str,
    has_offsets: bool,
    is_last: bool,
) -> Result<(GridInfo, Entry, String)> {
    let tree_type = read_name(input, "the type of a grid")?;
    let parent = read_name(input, "the name of a grid's parent")?;
    let [grid_at, leaves_at, end_at] = [(); 3].map(|()| input.u64("the offsets of a grid"));
    let (grid_at, leaves_at, end_at) = (grid_at?, leaves_at?, end_at?);
    if has_offsets {
        if grid_at != input.position() || end_at < grid_at {
            return Err(
                input.corrupt("the grid's offsets are wrong, as when its writer was interrupted")
            );
        }
        input.need(end_at - grid_at, "the grid")?;
    }
    let compression = input.u32("the grid's compression")?;
    if compression & !(ZIP | ACTIVE_MASK | BLOSC) != 0 {
        return Err(
            input.corrupt(format_args!("the grid has an unknown compression ({compression:#x})"))
        );
    }
    let mut metadata = meta::read(input)?;
    metadata.retain(|key, _| !meta::OF_THE_FILE.contains(&key.as_str()));
    if !name.is_empty() && metadata::text(&metadata, NAME).is_none() {
        metadata.insert(NAME.into(), name.into());
    }
    let transform = maps::read(input)?;

    let as_half = tree_type.ends_with(HALF_SUFFIX);
    if as_half {
        metadata.insert(SAVED_AS_HALF.into(), MetaValue::Bool(true));
    }
    let tree_type = tree_type.strip_suffix(HALF_SUFFIX).unwrap_or(&tree_type);
    let type_name = tree_type
        .strip_prefix("Tree_")
        .and_then(|rest| rest.strip_suffix("_5_4_3"))
        .unwrap_or(tree_type);
    let value_type = ValueType::from_name(type_name);
    let storage = value_type.map_or_else(
        || foreign_value(type_name),
        |known| {
            Some((
                with_value_type!(known, T => T::SIZE),
                known.can_save_as_half().then_some(known.components()),
            ))
        },
    );
    let layout = storage.map(|(value_bytes, halves)| Layout {
        compression,
        value_bytes,
        halves: halves.filter(|_| as_half),
    });
    let entry = Entry {
        start: input.position(),
        leaves: has_offsets.then_some((leaves_at, end_at)),
        layout,
    };

    if has_offsets {
        let rest = end_at
            .checked_sub(entry.start)
            .ok_or_else(|| input.corrupt("the grid ends before its tree starts"))?;
        input.skip(rest, "the grid")?;
    } else if parent.is_empty() {
        match value_type.zip(layout) {
            Some((value_type, layout)) => read::skip_tree(input, &layout, value_type)?,
            None if is_last => {}
            None => find_next_grid(input)?,
        }
    }
    Ok((GridInfo::new(type_name, value_type, transform, metadata), entry, parent))
}

/// Moves to the next descriptor of a stream, over a tree whose length only its own reader could work out.
///
/// A descriptor has a shape that data does not take by chance: three strings with their lengths, of which the second
/// begins with `Tree_`, and then 24 zero bytes.
fn find_next_grid(input: &mut Input<'_>) -> Result<()> {
    const STEP: usize = 1 << 20;
    const LONGEST: usize = 4096;
    loop {
        let window = input.peek(STEP + 4 * LONGEST)?;
        let after_string = |at: usize| {
            let length = u32_at(window.get(at..at + 4)?, 0) as usize;
            (length < LONGEST).then(|| at + 4 + length)
        };
        let is_descriptor = |at: usize| {
            let tree_type = after_string(at)?;
            window.get(tree_type + 4..)?.starts_with(b"Tree_").then_some(())?;
            let offsets = after_string(after_string(tree_type)?)?;
            (window.get(offsets..offsets + 24)? == [0; 24]).then_some(())
        };
        match (0..window.len().min(STEP)).find(|&at| is_descriptor(at).is_some()) {
            Some(at) => return input.skip(at as u64, "the next grid"),
            None => input.skip(STEP as u64, "the next grid")?,
        }
    }
}
