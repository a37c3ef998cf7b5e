//! A chunk: four letters, the payload's length as `u64`, a CRC-32 of those and the payload, the payload.

use std::io::{self, Read, Seek, SeekFrom, Write};

pub(super) type Kind = [u8; 4];

pub(super) const DATA: Kind = *b"DATA";
pub(super) const MARK: Kind = *b"MARK";
pub(super) const INDEX: Kind = *b"INDX";
pub(super) const TAIL: Kind = *b"TAIL";

pub(super) const HEADER_BYTES: u64 = 16;

fn header(kind: Kind, payload: &[u8]) -> Vec<u8> {
    let mut header = [&kind[..], &(payload.len() as u64).to_le_bytes()].concat();
    let mut crc = crc32fast::Hasher::new();
    crc.update(&header);
    crc.update(payload);
    header.extend(crc.finalize().to_le_bytes());
    header
}

/// Appends a chunk, and returns its size.
pub(super) fn write(out: &mut dyn Write, kind: Kind, payload: &[u8]) -> io::Result<u64> {
    out.write_all(&header(kind, payload))?;
    out.write_all(payload)?;
    Ok(HEADER_BYTES + payload.len() as u64)
}

/// The chunk at `offset`, or none if it runs past `file_bytes` or fails its checksum.
pub(super) fn read(
    source: &mut (impl Read + Seek + ?Sized),
    offset: u64,
    file_bytes: u64,
) -> io::Result<Option<(Kind, Vec<u8>)>> {
    let Some(room) = file_bytes.checked_sub(offset.saturating_add(HEADER_BYTES)) else {
        return Ok(None);
    };
    let mut stored = [0; HEADER_BYTES as usize];
    source.seek(SeekFrom::Start(offset))?;
    source.read_exact(&mut stored)?;
    let [a, b, c, d, length @ .., _, _, _, _] = stored;
    let (kind, length) = ([a, b, c, d], u64::from_le_bytes(length));
    if length > room {
        return Ok(None);
    }
    let mut payload = Vec::new();
    source.take(length).read_to_end(&mut payload)?;
    Ok((header(kind, &payload) == stored).then_some((kind, payload)))
}
