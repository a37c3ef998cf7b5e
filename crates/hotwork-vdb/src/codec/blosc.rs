//! Blosc 1 frames, after c-blosc's `README_CHUNK_FORMAT.rst`.
//!
//! A frame is a 16-byte header, a table of block positions, and the blocks. A block may be shuffled, so that the first
//! bytes of all values come first, and may be split into one stream for each byte of a value. BloscLZ, LZ4 and zlib
//! streams are read and LZ4 is written. Snappy, Zstandard and the bit shuffle, which no VDB writer uses, are refused by name.

use super::{blosclz, zip::Unzipper};
use crate::input::u32_at;
use crate::{Error, Result};

pub(crate) const HEADER_BYTES: usize = 16;

const SHUFFLED: u8 = 0x01;
const STORED: u8 = 0x02;
const BIT_SHUFFLED: u8 = 0x04;
const UNSPLIT: u8 = 0x10;

/// The inner codecs, as the top three bits of the flags number them.
const BLOSCLZ: u8 = 0;
const LZ4: u8 = 1;
const ZLIB: u8 = 3;

#[derive(Clone, Copy)]
pub(crate) struct Header {
    flags: u8,
    value_bytes: usize,
    pub plain_bytes: usize,
    pub block_bytes: usize,
    pub frame_bytes: usize,
}

impl Header {
    pub fn parse(frame: &[u8]) -> Result<Self> {
        if frame.len() < HEADER_BYTES || !(1..=2).contains(&frame[0]) {
            return Err(Error::corrupt("a Blosc chunk has no valid header"));
        }
        let [plain_bytes, block_bytes, frame_bytes] =
            [4, 8, 12].map(|offset| u32_at(frame, offset) as usize);
        let header = Self {
            flags: frame[2],
            value_bytes: frame[3].into(),
            plain_bytes,
            block_bytes,
            frame_bytes,
        };
        if header.is_stored() {
            if frame_bytes.checked_sub(HEADER_BYTES) != Some(plain_bytes) {
                return Err(Error::corrupt("a stored Blosc chunk gives two different sizes"));
            }
        } else if block_bytes == 0
            || header.value_bytes == 0
            || header.block_count() > frame_bytes.saturating_sub(HEADER_BYTES) / 4
        {
            return Err(Error::corrupt("a Blosc chunk is too small for the blocks that it claims"));
        } else if header.flags & BIT_SHUFFLED != 0 {
            return Err(Error::unsupported(
                "a Blosc chunk is corrupt or uses the bit shuffle, which is not supported",
            ));
        } else if ![BLOSCLZ, LZ4, ZLIB].contains(&(header.flags >> 5)) {
            return Err(Error::unsupported(
                "a Blosc chunk is corrupt or uses Snappy or Zstandard; only BloscLZ, LZ4 and zlib are supported",
            ));
        }
        Ok(header)
    }

    /// The header of an LZ4 frame of shuffled values.
    pub fn lz4(value_bytes: usize, plain_bytes: usize, block_bytes: usize) -> Self {
        Self {
            flags: LZ4 << 5 | SHUFFLED,
            value_bytes,
            plain_bytes,
            block_bytes: block_bytes.min(plain_bytes),
            frame_bytes: 0,
        }
    }

    pub fn to_bytes(self) -> [u8; HEADER_BYTES] {
        let mut bytes = [0; HEADER_BYTES];
        bytes[..4].copy_from_slice(&[2, 1, self.flags, self.value_bytes as u8]);
        for (offset, size) in [(4, self.plain_bytes), (8, self.block_bytes), (12, self.frame_bytes)]
        {
            bytes[offset..offset + 4].copy_from_slice(&(size as u32).to_le_bytes());
        }
        bytes
    }

    /// Whether the plain bytes follow the header as they are.
    pub fn is_stored(&self) -> bool {
        self.flags & STORED != 0 || self.plain_bytes == 0
    }

    pub fn block_count(&self) -> usize {
        self.plain_bytes.div_ceil(self.block_bytes)
    }

    /// The number of streams in a block of this length. A short last block is never split.
    fn streams(&self, length: usize) -> usize {
        let split =
            self.flags & UNSPLIT == 0 && length == self.block_bytes && self.value_bytes <= 16;
        if split && length / self.value_bytes >= 128 { self.value_bytes } else { 1 }
    }
}

/// Working memory that is kept between frames.
#[derive(Default)]
pub(crate) struct Blosc {
    shuffled: Vec<u8>,
    packed: Vec<u8>,
    unzipper: Unzipper,
}

impl Blosc {
    /// Decodes a whole frame that must fill `out` exactly.
    pub fn decode(&mut self, frame: &[u8], out: &mut [u8]) -> Result<()> {
        let header = Header::parse(frame)?;
        if header.plain_bytes != out.len() || header.frame_bytes > frame.len() {
            return Err(Error::corrupt(format_args!(
                "a Blosc chunk claims {} bytes in {}, but should hold {} in {}",
                header.plain_bytes,
                header.frame_bytes,
                out.len(),
                frame.len()
            )));
        }
        if header.is_stored() {
            out.copy_from_slice(&frame[HEADER_BYTES..header.frame_bytes]);
            return Ok(());
        }
        for (number, block) in out.chunks_mut(header.block_bytes).enumerate() {
            let start = u32_at(frame, HEADER_BYTES + 4 * number) as usize;
            self.decode_block(&header, frame.get(start..).unwrap_or_default(), block)?;
        }
        Ok(())
    }

    /// Decodes the block at the start of `packed`.
    pub fn decode_block(
        &mut self,
        header: &Header,
        mut packed: &[u8],
        out: &mut [u8],
    ) -> Result<()> {
        let broken = || Error::corrupt("a block of a Blosc chunk cannot be decoded");
        let streams = header.streams(out.len());
        if !out.len().is_multiple_of(streams) {
            return Err(broken());
        }
        let (length, shuffled) =
            (out.len(), header.flags & SHUFFLED != 0 && header.value_bytes > 1);
        let target = if shuffled { grown(&mut self.shuffled, length) } else { &mut *out };
        for plain in target.chunks_mut(length / streams) {
            let (size, rest) = packed.split_first_chunk().ok_or_else(broken)?;
            let (stream, rest) =
                rest.split_at_checked(u32::from_le_bytes(*size) as usize).ok_or_else(broken)?;
            packed = rest;
            let made = match header.flags >> 5 {
                _ if stream.len() == plain.len() => {
                    plain.copy_from_slice(stream);
                    Some(plain.len())
                }
                BLOSCLZ => blosclz::decode(stream, plain),
                LZ4 => lz4_flex::block::decompress_into(stream, plain).ok(),
                _ => self.unzipper.unzip(stream, plain).ok().map(|()| plain.len()),
            };
            if made != Some(plain.len()) {
                return Err(broken());
            }
        }
        if shuffled {
            unshuffle(header.value_bytes, &self.shuffled[..length], out);
        }
        Ok(())
    }

    /// Appends a frame of one block for `data` if it is the shorter of the two, and says whether it was.
    pub fn encode(&mut self, data: &[u8], value_bytes: usize, out: &mut Vec<u8>) -> bool {
        const FIRST_BLOCK: usize = HEADER_BYTES + 4;
        if data.len() <= 2 * FIRST_BLOCK {
            return false;
        }
        let mut header = Header::lz4(value_bytes, data.len(), data.len());
        let start = out.len();
        out.extend_from_slice(&[0; HEADER_BYTES]);
        out.extend_from_slice(&(FIRST_BLOCK as u32).to_le_bytes());
        self.encode_block(&header, data, out);
        header.frame_bytes = out.len() - start;
        out[start..start + HEADER_BYTES].copy_from_slice(&header.to_bytes());
        let shorter = header.frame_bytes < data.len();
        if !shorter {
            out.truncate(start);
        }
        shorter
    }

    /// Appends one block of a frame.
    pub fn encode_block(&mut self, header: &Header, data: &[u8], out: &mut Vec<u8>) {
        let shuffled = grown(&mut self.shuffled, data.len());
        shuffle(header.value_bytes, data, shuffled);
        for plain in shuffled.chunks(data.len() / header.streams(data.len())) {
            let packed =
                grown(&mut self.packed, lz4_flex::block::get_maximum_output_size(plain.len()));
            let stream = match lz4_flex::block::compress_into(plain, packed) {
                Ok(size) if size < plain.len() => &packed[..size],
                _ => plain,
            };
            out.extend_from_slice(&(stream.len() as u32).to_le_bytes());
            out.extend_from_slice(stream);
        }
    }
}

/// The first `length` bytes of a buffer that only ever grows.
pub(crate) fn grown(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
    &mut buffer[..length]
}

fn shuffle(width: usize, plain: &[u8], shuffled: &mut [u8]) {
    let count = plain.len() / width;
    for byte in 0..width {
        let plane = &mut shuffled[byte * count..][..count];
        if width == 4 {
            // Whole words and shifts, which the compiler turns into vector instructions.
            plane
                .iter_mut()
                .zip(plain.as_chunks().0)
                .for_each(|(out, word)| *out = (u32::from_le_bytes(*word) >> (8 * byte)) as u8);
        } else {
            plane
                .iter_mut()
                .zip(plain.chunks_exact(width))
                .for_each(|(out, value)| *out = value[byte]);
        }
    }
    shuffled[count * width..].copy_from_slice(&plain[count * width..]);
}

fn unshuffle(width: usize, shuffled: &[u8], plain: &mut [u8]) {
    let count = plain.len() / width;
    let plane = |byte: usize| &shuffled[byte * count..][..count];
    if width == 4 {
        let planes = plane(0).iter().zip(plane(1)).zip(plane(2).iter().zip(plane(3)));
        for (word, ((a, b), (c, d))) in plain.as_chunks_mut().0.iter_mut().zip(planes) {
            *word =
                (u32::from(*a) | u32::from(*b) << 8 | u32::from(*c) << 16 | u32::from(*d) << 24)
                    .to_le_bytes();
        }
    } else {
        for byte in 0..width {
            plain
                .chunks_exact_mut(width)
                .zip(plane(byte))
                .for_each(|(value, part)| value[byte] = *part);
        }
    }
    plain[count * width..].copy_from_slice(&shuffled[count * width..]);
}
