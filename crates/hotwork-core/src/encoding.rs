//! Bytes as text, in the encodings that editors save.

/// Bytes as text with `\n` line ends and no byte-order mark, or `None` if they are not text.
///
/// Reads UTF-8, and UTF-16 in either byte order. Anything else is taken for Windows-1252, in which
/// older Windows programs save a degree sign.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0, ..] => decode_utf16(bytes, u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] => decode_utf16(bytes, u16::from_be_bytes)?,
        [0xEF, 0xBB, 0xBF, rest @ ..] => str::from_utf8(rest).ok()?.to_owned(),
        _ => str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(windows_1252).collect(), str::to_owned),
    };
    // DOS programs end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}');
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks::<2>() else {
        return None;
    };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

/// Windows-1252 is Latin-1 except from 0x80 to 0x9F.
fn windows_1252(byte: u8) -> char {
    const DIFFERENT: &str = "€�‚ƒ„…†‡ˆ‰Š‹Œ�Ž��‘’“”•–—˜™š›œ�žŸ";
    match byte {
        0x80..=0x9F => {
            DIFFERENT.chars().nth(usize::from(byte - 0x80)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        _ => char::from(byte),
    }
}
