//! zlib streams.

use zlib_rs::{Deflate, DeflateFlush, Inflate, InflateFlush, Status};

use crate::{Error, Result};

/// Inflates many small streams with one set of tables.
#[derive(Default)]
pub(crate) struct Unzipper(Option<Inflate>);

impl Unzipper {
    /// Inflates a stream that must fill `out` exactly.
    pub fn unzip(&mut self, packed: &[u8], out: &mut [u8]) -> Result<()> {
        let state = self.0.get_or_insert_with(|| Inflate::new(true, 15));
        state.reset(true);
        match state.decompress(packed, out, InflateFlush::Finish) {
            Ok(Status::StreamEnd) if state.total_out() == out.len() as u64 => Ok(()),
            Ok(_) => Err(Error::corrupt(format_args!(
                "a zip chunk does not hold the {} bytes that it should",
                out.len()
            ))),
            Err(error) => Err(Error::corrupt(format_args!(
                "a zip chunk cannot be inflated ({})",
                error.as_str()
            ))),
        }
    }
}

/// Deflates many small streams with one set of tables.
#[derive(Default)]
pub(crate) struct Zipper(Option<Deflate>);

impl Zipper {
    /// Appends the stream for `data` if it is the shorter of the two, and says whether it was.
    pub fn zip(&mut self, data: &[u8], out: &mut Vec<u8>) -> bool {
        let state = self.0.get_or_insert_with(|| Deflate::new(6, true, 15));
        state.reset();
        let start = out.len();
        out.resize(start + zlib_rs::compress_bound(data.len()), 0);
        let done = matches!(
            state.compress(data, &mut out[start..], DeflateFlush::Finish),
            Ok(Status::StreamEnd)
        );
        let shorter = done && state.total_out() < data.len() as u64;
        out.truncate(if shorter { start + state.total_out() as usize } else { start });
        shorter
    }
}
