//! Checked, buffered reading from a file or from bytes. Nothing is allocated for bytes that are not there.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use crate::value::Stored;
use crate::{Error, Result};

/// Where a volume's bytes are.
pub(crate) enum Source<'a> {
    Bytes(Cow<'a, [u8]>),
    File { file: Mutex<File>, len: u64 },
}

impl Source<'_> {
    pub fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File { len, .. } => *len,
        }
    }

    /// A cursor from `position` to the end.
    pub fn at(&self, position: u64) -> Input<'_> {
        let end = self.len();
        match self {
            Self::Bytes(bytes) => Input { position: position.min(end), ..Input::over(bytes, 0) },
            Self::File { file, .. } => Input {
                file: Some(file),
                buffer: Cow::Owned(Vec::new()),
                start: 0,
                position: position.min(end),
                end,
            },
        }
    }
}

/// A cursor. Positions count from the start of the file.
pub(crate) struct Input<'a> {
    file: Option<&'a Mutex<File>>,
    buffer: Cow<'a, [u8]>,
    /// The position of the buffer's first byte.
    start: u64,
    position: u64,
    end: u64,
}

impl<'a> Input<'a> {
    /// A cursor over bytes that lie at `start` in their file.
    pub fn over(bytes: &'a [u8], start: u64) -> Self {
        Self {
            file: None,
            buffer: Cow::Borrowed(bytes),
            start,
            position: start,
            end: start + bytes.len() as u64,
        }
    }

    /// The same cursor, ending after at most `count` more bytes.
    pub fn limited(mut self, count: u64) -> Self {
        self.end = self.position + count.min(self.remaining());
        self
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn remaining(&self) -> u64 {
        self.end - self.position
    }

    pub fn corrupt(&self, message: impl std::fmt::Display) -> Error {
        Error::corrupt(message).at(self.position)
    }

    /// Fails unless `count` more bytes are there for `what`.
    #[inline]
    pub fn need(&self, count: u64, what: &str) -> Result<()> {
        if count <= self.remaining() { Ok(()) } else { Err(self.short(count, what)) }
    }

    #[cold]
    fn short(&self, count: u64, what: &str) -> Error {
        Error::truncated(format_args!(
            "{count} bytes are needed for {what}, but only {} remain",
            self.remaining()
        ))
        .at(self.position)
    }

    /// The next `count` bytes, or as many as remain, without moving on.
    #[inline]
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        let count = self.remaining().min(count as u64);
        if self.position < self.start
            || self.position + count > self.start + self.buffer.len() as u64
        {
            self.refill(count)?;
        }
        Ok(&self.buffer[(self.position - self.start) as usize..][..count as usize])
    }

    #[cold]
    fn refill(&mut self, count: u64) -> Result<()> {
        let count = count.max(1 << 16).min(self.remaining());
        let buffer = self.buffer.to_mut();
        buffer.resize(count as usize, 0);
        self.start = self.position;
        if let Some(file) = self.file {
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            if let Err(error) =
                file.seek(SeekFrom::Start(self.position)).and_then(|_| file.read_exact(buffer))
            {
                buffer.clear();
                return Err(Error::from(error).at(self.position));
            }
        }
        Ok(())
    }

    #[inline]
    pub fn take(&mut self, count: usize, what: &str) -> Result<&[u8]> {
        self.need(count as u64, what)?;
        self.peek(count)?;
        let from = (self.position - self.start) as usize;
        self.position += count as u64;
        Ok(&self.buffer[from..from + count])
    }

    #[inline]
    pub fn skip(&mut self, count: u64, what: &str) -> Result<()> {
        self.need(count, what)?;
        self.position += count;
        Ok(())
    }

    #[inline]
    pub fn value<T: Stored>(&mut self, what: &str) -> Result<T> {
        self.take(T::SIZE, what).map(T::load)
    }

    #[inline]
    pub fn u8(&mut self, what: &str) -> Result<u8> {
        Ok(self.take(1, what)?[0])
    }

    #[inline]
    pub fn u32(&mut self, what: &str) -> Result<u32> {
        self.value(what).map(i32::cast_unsigned)
    }

    #[inline]
    pub fn u64(&mut self, what: &str) -> Result<u64> {
        self.value(what).map(i64::cast_unsigned)
    }

    #[inline]
    pub fn mask(&mut self, mask: &mut [u64], what: &str) -> Result<()> {
        load_mask(self.take(mask.len() * 8, what)?, mask);
        Ok(())
    }
}

#[inline]
pub(crate) fn load_mask(bytes: &[u8], mask: &mut [u64]) {
    mask.iter_mut()
        .zip(bytes.as_chunks().0)
        .for_each(|(word, bytes)| *word = u64::from_le_bytes(*bytes));
}

pub(crate) fn put_mask(out: &mut Vec<u8>, mask: &[u64]) {
    mask.iter().for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
}

pub(crate) fn store_mask(mask: &[u64], bytes: &mut [u8]) {
    bytes
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(mask)
        .for_each(|(bytes, word)| *bytes = word.to_le_bytes());
}

pub(crate) fn u64_at(bytes: &[u8], offset: usize) -> u64 {
    i64::load(&bytes[offset..]).cast_unsigned()
}

pub(crate) fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    i32::load(&bytes[offset..]).cast_unsigned()
}
