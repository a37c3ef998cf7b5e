//! Compresses one grid's block as it is written, on all threads and in pieces that no thread count changes.

use std::io::SeekFrom;

use zlib_rs::{Deflate, DeflateFlush};

use super::BLOSC_FRAME_BYTES;
use super::layout::at;
use crate::codec::blosc::{Blosc, HEADER_BYTES, Header};
use crate::output::Sink;
use crate::{Compression, Error, Result, par};

/// The size of a Blosc block, as NanoVDB sets it, and of a piece of a zip stream.
const BLOCK: usize = 1 << 18;
/// Bytes that are compressed together. It divides a Blosc frame.
const BATCH: usize = 16 * BLOCK;

/// A zip stream or a Blosc frame that is being written. Its size goes before it once that is known.
struct Chunk {
    start: u64,
    written: u64,
    plain_left: u64,
    header: Header,
    /// Blosc's table of block positions.
    table: Vec<u8>,
    adler: u32,
}

pub(super) struct Packer<'a> {
    sink: &'a mut dyn Sink,
    compression: Compression,
    plain_left: u64,
    pending: Vec<u8>,
    chunk: Option<Chunk>,
}

impl<'a> Packer<'a> {
    /// For a block of exactly `grid_bytes`. The last of them completes the output.
    pub fn new(sink: &'a mut dyn Sink, compression: Compression, grid_bytes: u64) -> Self {
        Self { sink, compression, plain_left: grid_bytes, pending: Vec::new(), chunk: None }
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        if self.compression == Compression::None {
            return Ok(self.sink.write_all(bytes)?);
        }
        while !bytes.is_empty() {
            let now;
            (now, bytes) = bytes.split_at(bytes.len().min(BATCH - self.pending.len()));
            self.pending.extend_from_slice(now);
            if self.pending.len() as u64 == self.plain_left.min(BATCH as u64) {
                self.compress_pending()?;
            }
        }
        Ok(())
    }

    fn open_chunk(&mut self) -> Result<Chunk> {
        let zip = self.compression == Compression::Zip;
        let header = Header::lz4(4, self.plain_left.min(BLOSC_FRAME_BYTES) as usize, BLOCK);
        // zlib's header says: deflate, a window of 32 KiB, the default level.
        let opening =
            if zip { vec![0x78, 0x9c] } else { vec![0; HEADER_BYTES + 4 * header.block_count()] };
        let start = self.sink.stream_position()?;
        self.sink.write_all(&[0; 8])?;
        self.sink.write_all(&opening)?;
        let plain_left = if zip { self.plain_left } else { header.plain_bytes as u64 };
        Ok(Chunk {
            start,
            written: opening.len() as u64,
            plain_left,
            header,
            table: Vec::new(),
            adler: 1,
        })
    }

    fn compress_pending(&mut self) -> Result<()> {
        let zip = self.compression == Compression::Zip;
        let mut chunk = self.chunk.take().map_or_else(|| self.open_chunk(), Ok)?;
        let header = chunk.header;
        let blocks = par::map_chunks(&self.pending, BLOCK, |plain| {
            if zip {
                return deflate_piece(plain);
            }
            let mut packed = Vec::new();
            Blosc::default().encode_block(&header, plain, &mut packed);
            Ok(packed)
        });
        for block in blocks {
            let block = block?;
            chunk.table.extend_from_slice(&(chunk.written as u32).to_le_bytes());
            chunk.written += block.len() as u64;
            self.sink.write_all(&block)?;
        }
        if zip {
            chunk.adler = zlib_rs::adler32::adler32(chunk.adler, &self.pending);
        }
        chunk.plain_left -= self.pending.len() as u64;
        self.plain_left -= self.pending.len() as u64;
        self.pending.clear();
        if chunk.plain_left > 0 {
            self.chunk = Some(chunk);
            return Ok(());
        }
        if zip {
            // An empty last block, and the checksum.
            self.sink.write_all(&[3, 0])?;
            self.sink.write_all(&chunk.adler.to_be_bytes())?;
            chunk.written += 6;
        }
        // NanoVDB 32.9 fails on a file that is shorter than a grid's header. Both codecs ignore bytes after their end.
        let size = chunk.written.max(at::TREE as u64);
        self.sink.write_all(&vec![0; (size - chunk.written) as usize])?;
        self.sink.seek(SeekFrom::Start(chunk.start))?;
        self.sink.write_all(&size.to_le_bytes())?;
        if !zip {
            chunk.header.frame_bytes = chunk.written as usize;
            self.sink.write_all(&chunk.header.to_bytes())?;
            self.sink.write_all(&chunk.table)?;
        }
        self.sink.seek(SeekFrom::Start(chunk.start + 8 + size))?;
        Ok(())
    }
}

/// Deflate blocks that end on a byte and refer to nothing before them, so that pieces can be joined.
fn deflate_piece(plain: &[u8]) -> Result<Vec<u8>> {
    let mut state = Deflate::new(6, false, 15);
    let mut packed = vec![0; zlib_rs::compress_bound(plain.len()) + 64];
    state
        .compress(plain, &mut packed, DeflateFlush::SyncFlush)
        .map_err(|error| Error::from(std::io::Error::other(error.as_str())))?;
    packed.truncate(state.total_out() as usize);
    Ok(packed)
}
