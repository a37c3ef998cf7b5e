//! The list of grids in a `.nvdb` file or a bare buffer, found by decoding only their headers.

use super::layout::{LAYOUTS, LISTING_BYTES, Layout, at, flag, foreign_name};
use super::unpack::Window;
use super::{BLOSC_FRAME_BYTES, CLASSES, CODECS, MAGIC_FILE, MAGIC_GRID, MAGIC_OLD, Version};
use crate::file::{Listing, Place};
use crate::input::{Input, Source, u32_at, u64_at};
use crate::metadata::{CLASS, NAME};
use crate::value::Stored;
use crate::{Compression, Error, Format, GridInfo, Metadata, Result, Transform, limits};

/// Where a grid's block is, and how it is stored.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(super) start: u64,
    pub(super) file_bytes: u64,
    pub(super) grid_bytes: u64,
    pub(super) compression: Compression,
}

impl Entry {
    /// An error about the bytes at an offset of the block.
    pub(super) fn corrupt(&self, offset: u64, message: impl std::fmt::Display) -> Error {
        match self.compression {
            Compression::None => Error::corrupt(message).at(self.start.saturating_add(offset)),
            _ => Error::corrupt(format_args!(
                "{message} (at byte {offset} of the decompressed grid)"
            ))
            .at(self.start),
        }
    }
}

/// The layout of a grid, unless it is of a type or a class that is no volume.
pub(super) fn layout_of(header: &[u8]) -> Option<Layout> {
    let holds_points = matches!(u32_at(header, at::CLASS), 4 | 5);
    LAYOUTS.into_iter().find(|layout| layout.code == u32_at(header, at::TYPE) && !holds_points)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

fn unsupported(version: Version) -> Error {
    Error::unsupported(format!(
        "this is NanoVDB {version}, and only major version 32 is supported; convert it again from its source"
    ))
}

pub(crate) fn list(source: &Source<'_>) -> Result<Listing> {
    let mut input = source.at(0);
    // Only a file of no grids has just its 16 bytes of header.
    let no_grids = input.remaining() == 16 && input.peek(16)?[12..14] == [0, 0];
    input.need(if no_grids { 16 } else { 20 }, "the header")?;
    let start = input.peek(20)?;
    // `NanoVDB0` opens both files and bare grids, which have their versions in different places.
    let looks_like_file =
        Version(u32_at(start, 8)).is_supported() && start[14] < 3 && start[15] == 0;
    let looks_like_grid = start.len() == 20 && Version(u32_at(start, at::VERSION)).is_supported();
    let bare = start.starts_with(MAGIC_GRID)
        || (start.starts_with(MAGIC_OLD) && !looks_like_file && looks_like_grid);
    let mut listing = Listing::new(Format::NanoVdb, String::new());
    if bare {
        list_buffer(source, &mut listing)?
    } else {
        list_segments(source, &mut listing)?
    }
    Ok(listing)
}

fn list_buffer(source: &Source<'_>, listing: &mut Listing) -> Result<()> {
    let mut input = source.at(0);
    // Buffers may follow one another, and each grid says how many of its own buffer come after it.
    let mut promised = true;
    while promised || input.remaining() > 0 {
        input.need(at::END as u64, "the header of a grid")?;
        let (start, header) = (input.position(), input.peek(at::END)?);
        let size = u64_at(header, at::GRID_SIZE);
        promised =
            u32_at(header, at::GRID_INDEX).saturating_add(1) < u32_at(header, at::GRID_COUNT);
        if listing.grids.is_empty() {
            listing.version = Version(u32_at(header, at::VERSION)).to_string();
        }
        input.skip(size, "the grid")?;
        add(
            source,
            listing,
            Entry { start, file_bytes: size, grid_bytes: size, compression: Compression::None },
            None,
        )?;
    }
    Ok(())
}

fn list_segments(source: &Source<'_>, listing: &mut Listing) -> Result<()> {
    let mut input = source.at(0);
    while input.remaining() > 0 {
        let position = input.position();
        let header = input.take(16, "the header of a segment")?;
        let (version, count, codec) =
            (Version(u32_at(header, 8)), u32_at(header, 12) & 0xffff, u32_at(header, 12) >> 16);
        if !header.starts_with(MAGIC_OLD) && !header.starts_with(MAGIC_FILE) {
            return Err(
                Error::corrupt("a segment does not open with NanoVDB's magic number").at(position)
            );
        } else if !version.is_supported() {
            return Err(unsupported(version).at(position + 8));
        }
        let compression = *CODECS
            .get(codec as usize)
            .ok_or_else(|| input.corrupt(format_args!("there is no codec {codec}")))?;
        listing.version = version.to_string();
        let mut grids = Vec::new();
        for _ in 0..count {
            let item = input.take(LISTING_BYTES, "the list of grids")?;
            let (grid_bytes, name_bytes) = (u64_at(item, 0), u32_at(item, 136) as usize);
            if name_bytes > limits::NAME_BYTES + 1 {
                return Err(
                    input.corrupt(format_args!("the name of a grid claims {name_bytes} bytes"))
                );
            }
            grids.push((text(input.take(name_bytes, "the name of a grid")?), grid_bytes));
        }
        for (name, grid_bytes) in grids {
            let entry = skip_block(&mut input, grid_bytes, compression);
            entry
                .and_then(|entry| add(source, listing, entry, Some(&name)))
                .map_err(|error| error.in_grid(&name))?;
        }
    }
    Ok(())
}

/// Moves past one grid's block. Its size in the file's list is not used, because Warp gives 8 bytes too few there.
fn skip_block(input: &mut Input<'_>, grid_bytes: u64, compression: Compression) -> Result<Entry> {
    let start = input.position();
    if compression == Compression::None {
        input.skip(grid_bytes, "the grid")?;
    } else {
        let chunks = if compression == Compression::Zip {
            1
        } else {
            grid_bytes.div_ceil(BLOSC_FRAME_BYTES)
        };
        for _ in 0..chunks {
            let size = input.u64("the size of a compressed chunk")?;
            input.skip(size, "the grid")?;
        }
    }
    let file_bytes = input.position() - start;
    // No codec here packs more than 1032 bytes into one.
    if grid_bytes > file_bytes.saturating_mul(1032) {
        return Err(Error::corrupt(format_args!(
            "it claims {grid_bytes} bytes, which {file_bytes} cannot hold"
        ))
        .at(start));
    }
    Ok(Entry { start, file_bytes, grid_bytes, compression })
}

fn add(source: &Source<'_>, listing: &mut Listing, entry: Entry, name: Option<&str>) -> Result<()> {
    if listing.grids.len() == limits::GRIDS {
        return Err(limits::too_large(format!(
            "the file has more than the limit of {} grids",
            limits::GRIDS
        )));
    }
    let mut window = Window::new(source, &entry)?;
    let header = window.get(0, at::END, "the header")?.to_vec();
    let version = Version(u32_at(&header, at::VERSION));
    if !header.starts_with(MAGIC_OLD) && !header.starts_with(MAGIC_GRID) {
        return Err(entry.corrupt(0, "the grid does not open with NanoVDB's magic number"));
    } else if !version.is_supported() {
        return Err(unsupported(version).at(entry.start));
    } else if u64_at(&header, at::GRID_SIZE) != entry.grid_bytes {
        return Err(entry
            .corrupt(at::GRID_SIZE as u64, "the grid and the file give different sizes for it"));
    }
    let has_long_name = u32_at(&header, at::FLAGS) & flag::LONG_NAME != 0;
    let name = match name {
        Some(name) => name.to_owned(),
        None if has_long_name => long_name(&mut window, &header, entry.grid_bytes)?,
        None => text(&header[at::NAME..at::MAP_F32]),
    };
    let number = |n: usize| f64::load(&header[at::MAP_F64 + 8 * n..]);
    let rows =
        [0, 1, 2].map(|i| [number(3 * i), number(3 * i + 1), number(3 * i + 2), number(18 + i)]);
    let transform =
        Transform::from_rows(rows).map_err(|error| entry.corrupt(at::MAP_F64 as u64, error))?;

    let mut metadata = Metadata::new();
    if !name.is_empty() {
        metadata.insert(NAME.into(), name.as_str().into());
    }
    if let class @ 1..=3 = u32_at(&header, at::CLASS) {
        metadata.insert(CLASS.into(), CLASSES[class as usize].name().into());
    }
    let (layout, code) = (layout_of(&header), u32_at(&header, at::TYPE));
    let type_name = layout
        .map_or(if code == 10 { "PointData" } else { foreign_name(code) }, |layout| layout.name);
    let mut info =
        GridInfo::new(type_name, layout.map(|layout| layout.value_type), transform, metadata);
    if u32_at(&header, at::BLIND_COUNT) > u32::from(has_long_name) {
        info.unread.push("the blind data".into());
    }
    listing.push(info, Place::NanoVdb(entry));
    Ok(())
}

/// A name of over 255 bytes, which is kept as blind data after the tree.
fn long_name(window: &mut Window<'_>, header: &[u8], grid_bytes: u64) -> Result<String> {
    const ITEM_BYTES: u64 = 288;
    const NAME_CLASS: u32 = 3;
    for number in 0..u64::from(u32_at(header, at::BLIND_COUNT)) {
        let position = u64_at(header, at::BLIND_OFFSET).saturating_add(number * ITEM_BYTES);
        let item = window.get(position, 32, "the blind data")?;
        if u32_at(item, 24) == NAME_CLASS {
            // The offset counts from the grid in old versions, and from the item in new ones.
            let base = if Version(u32_at(header, at::VERSION)) < Version::new(6, 0) {
                0
            } else {
                position
            };
            let start = base.wrapping_add(u64_at(item, 0));
            let length = grid_bytes.saturating_sub(start).min(limits::NAME_BYTES as u64);
            return window.get(start, length as usize, "the name").map(text);
        }
    }
    Err(window.corrupt(at::FLAGS as u64, "the grid promises a long name that it does not have"))
}
