//! A window that moves forward over one grid's block, decoding it as it goes.

use zlib_rs::{Inflate, InflateFlush, Status};

use super::BLOSC_FRAME_BYTES;
use super::checksum::BlockTail;
use super::index::Entry;
use super::layout::at;
use crate::codec::blosc::{Blosc, HEADER_BYTES, Header};
use crate::input::{Input, Source};
use crate::{Compression, Error, Result, limits, par};

/// About the most bytes that are decoded in one step.
const PIECE: usize = 2 << 20;

enum Decoder {
    Plain,
    Zip {
        state: Box<Inflate>,
        ended: bool,
    },
    /// The frame being read: its header, its position in the file, and the number of its next block.
    Blosc(Option<(Header, u64, usize)>),
}

pub(super) struct Window<'a> {
    source: &'a Source<'a>,
    entry: Entry,
    input: Input<'a>,
    decoder: Decoder,
    buffer: Vec<u8>,
    /// The offset in the block of the buffer's first byte.
    start: u64,
    tail: BlockTail,
}

impl<'a> Window<'a> {
    pub fn new(source: &'a Source<'a>, entry: &Entry) -> Result<Self> {
        let mut input = source.at(entry.start).limited(entry.file_bytes);
        let decoder = match entry.compression {
            Compression::None => Decoder::Plain,
            Compression::Zip => {
                input.skip(8, "the size of the zip stream")?;
                Decoder::Zip { state: Box::new(Inflate::new(true, 15)), ended: false }
            }
            Compression::Blosc => Decoder::Blosc(None),
        };
        let tail = BlockTail::new(entry.grid_bytes.saturating_sub(at::END as u64));
        Ok(Self { source, entry: *entry, input, decoder, buffer: Vec::new(), start: 0, tail })
    }

    /// An error about the bytes at an offset of the block.
    pub fn corrupt(&self, offset: u64, message: impl std::fmt::Display) -> Error {
        self.entry.corrupt(offset, message)
    }

    fn decoded(&self) -> u64 {
        self.start + self.buffer.len() as u64
    }

    /// The bytes at an offset. Going back before the previous offset may start the decoding again.
    pub fn get(&mut self, offset: u64, length: usize, what: &str) -> Result<&[u8]> {
        let end = offset.checked_add(length as u64).filter(|&end| end <= self.entry.grid_bytes);
        let end =
            end.ok_or_else(|| self.corrupt(0, format_args!("{what} lies outside the grid")))?;
        if offset < self.start {
            *self = Self::new(self.source, &self.entry)?;
        }
        while self.decoded() < end {
            let passed = (offset - self.start).min(self.buffer.len() as u64);
            self.buffer.drain(..passed as usize);
            self.start += passed;
            self.decode((end - self.decoded()).clamp(1 << 16, PIECE as u64))?;
        }
        Ok(&self.buffer[(offset - self.start) as usize..][..length])
    }

    /// Decodes whatever is left, and gives the tail checksum of versions after 32.6.
    pub fn finish(mut self) -> Result<u32> {
        self.get(self.entry.grid_bytes, 0, "the end")?;
        // zlib's own checksum comes after the last byte.
        while let Decoder::Zip { state, ended: ended @ false } = &mut self.decoder {
            if inflate(&mut self.input, state, ended, &mut [0])? > 0 {
                return Err(self.input.corrupt("the zip stream holds more than the grid"));
            }
        }
        Ok(self.tail.finish())
    }

    /// Appends about `wanted` bytes to the buffer.
    fn decode(&mut self, wanted: u64) -> Result<()> {
        let (old_length, before) = (self.buffer.len(), self.decoded());
        let left = self.entry.grid_bytes - before;
        let wanted = wanted.min(left) as usize;
        match &mut self.decoder {
            Decoder::Plain => self.buffer.extend_from_slice(self.input.take(wanted, "the grid")?),
            Decoder::Zip { ended: true, .. } => {
                return Err(self.input.corrupt("the zip stream ends before the grid does"));
            }
            Decoder::Zip { state, ended } => {
                self.buffer.resize(old_length + wanted, 0);
                let made = inflate(&mut self.input, state, ended, &mut self.buffer[old_length..])?;
                self.buffer.truncate(old_length + made);
            }
            Decoder::Blosc(current) => {
                let (header, position, mut block) = match *current {
                    Some(frame) => frame,
                    None => next_frame(&mut self.input, left)?,
                };
                let frame = Frame { source: self.source, header, position };
                block = frame
                    .decode(block, wanted, &mut self.buffer)
                    .map_err(|error| error.at(position))?;
                *current = (block < frame.blocks().0).then_some((header, position, block));
            }
        }
        let in_header = (at::END as u64).saturating_sub(before) as usize;
        self.tail.add(self.buffer[old_length..].get(in_header..).unwrap_or_default());
        Ok(())
    }
}

/// One step of a zip stream. Gives the number of bytes made.
fn inflate(
    input: &mut Input<'_>,
    state: &mut Inflate,
    ended: &mut bool,
    out: &mut [u8],
) -> Result<usize> {
    let (read, made) = (state.total_in(), state.total_out());
    let status = state.decompress(input.peek(1 << 16)?, out, InflateFlush::NoFlush);
    let (read, made) = (state.total_in() - read, state.total_out() - made);
    input.skip(read, "the zip stream")?;
    match status {
        Ok(Status::StreamEnd) => *ended = true,
        Ok(_) if read + made > 0 => {}
        Ok(_) => return Err(input.corrupt("the zip stream stops short")),
        Err(error) => {
            return Err(input
                .corrupt(format_args!("the zip stream cannot be inflated ({})", error.as_str())));
        }
    }
    Ok(made as usize)
}

/// Reads the header of the next Blosc frame, and moves past the frame.
fn next_frame(input: &mut Input<'_>, left: u64) -> Result<(Header, u64, usize)> {
    let size = input.u64("the size of a Blosc chunk")?;
    let position = input.position();
    let header = Header::parse(input.peek(HEADER_BYTES)?).map_err(|error| error.at(position))?;
    if header.plain_bytes as u64 != left.min(BLOSC_FRAME_BYTES) || header.frame_bytes as u64 > size
    {
        return Err(input.corrupt("the sizes of a Blosc chunk do not fit the grid"));
    }
    if !header.is_stored() && header.block_bytes.min(header.plain_bytes) > limits::BLOSC_BLOCK_BYTES
    {
        return Err(input
            .corrupt(format_args!("a Blosc chunk claims blocks of {} bytes", header.block_bytes)));
    }
    input.skip(size, "a Blosc chunk")?;
    Ok((header, position, 0))
}

struct Frame<'a> {
    source: &'a Source<'a>,
    header: Header,
    position: u64,
}

impl Frame<'_> {
    /// The number of blocks and their size. A stored frame has none of its own.
    fn blocks(&self) -> (usize, usize) {
        let size = if self.header.is_stored() { 1 << 16 } else { self.header.block_bytes };
        (self.header.plain_bytes.div_ceil(size), size)
    }

    /// Appends about `wanted` bytes, from block `first` on. Gives the number of the next block.
    fn decode(&self, first: usize, wanted: usize, out: &mut Vec<u8>) -> Result<usize> {
        let (count, size) = self.blocks();
        let numbers: Vec<_> = (first..count).take(wanted.div_ceil(size).min(256)).collect();
        let blocks = par::map_chunks(&numbers, 1, |number| {
            let from = |offset: usize| {
                let input = self.source.at(self.position + offset as u64);
                input.limited(self.header.frame_bytes.saturating_sub(offset) as u64)
            };
            let length = size.min(self.header.plain_bytes - number[0] * size);
            if self.header.is_stored() {
                return from(HEADER_BYTES + number[0] * size)
                    .take(length, "a Blosc chunk")
                    .map(<[u8]>::to_vec);
            }
            let start = from(HEADER_BYTES + 4 * number[0]).u32("a Blosc chunk")?;
            let mut plain = vec![0; length];
            // No stream is longer than its plain bytes and its size.
            Blosc::default().decode_block(
                &self.header,
                from(start as usize).peek(length + 1024)?,
                &mut plain,
            )?;
            Ok(plain)
        });
        for block in blocks {
            out.extend_from_slice(&block?);
        }
        Ok(first + numbers.len())
    }
}
