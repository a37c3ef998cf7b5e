//! The decoder of BloscLZ, Blosc's own descendant of FastLZ.
//!
//! A control byte under 32 starts a run of that many literals and one more. Any other starts a match: its top three
//! bits hold the length, continued in further bytes when all are set, and its low five bits the high part of the distance.

/// The distance from which a match is written with two more bytes.
const FAR: usize = 8191;

/// Decodes into `out`, and gives the number of bytes made, or `None` if the stream is broken.
pub(super) fn decode(packed: &[u8], out: &mut [u8]) -> Option<usize> {
    let mut bytes = packed.iter();
    // The top bits of the first byte hold a format level, and the stream always opens with literals.
    let mut control = usize::from(*bytes.next()? & 31);
    let mut made = 0_usize;
    loop {
        if control < 32 {
            let (literals, rest) = bytes.as_slice().split_at_checked(control + 1)?;
            out.get_mut(made..made + literals.len())?.copy_from_slice(literals);
            made += literals.len();
            bytes = rest.iter();
        } else {
            let mut next = || bytes.next().map(|&byte| usize::from(byte));
            let mut length = (control >> 5) + 2;
            let mut more = control >> 5 == 7;
            while more {
                let extra = next()?;
                length = length.checked_add(extra)?;
                more = extra == 255;
            }
            let mut distance = (control & 31) << 8 | next()?;
            if distance == FAR {
                distance += next()? << 8 | next()?;
            }
            let from = made.checked_sub(distance + 1)?;
            let end = made.checked_add(length).filter(|&end| end <= out.len())?;
            // The match may overlap its own output, so it is copied in pieces that double.
            while made < end {
                let count = (made - from).min(end - made);
                out.copy_within(from..from + count, made);
                made += count;
            }
        }
        match bytes.next() {
            Some(&byte) => control = usize::from(byte),
            None => return Some(made),
        }
    }
}
