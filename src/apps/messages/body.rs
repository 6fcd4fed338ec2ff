//! The text in a message's `attributedBody`, which is an archived `NSAttributedString`.

use std::borrow::Cow;

const HEADER: &[u8] = b"\x04\x0bstreamtyped";
/// The marker before a run of bytes. The first run is the text, and only class names precede it.
const BYTES_FOLLOW: &[u8] = b"\x84\x01+";
const MAX_BYTES_OF_CLASS_NAMES: usize = 256;

/// Returns the text, or None if `archive` is in another format or is cut short. Nothing after the
/// text is looked at.
pub fn decode(archive: &[u8]) -> Option<Cow<'_, str>> {
    let stream = archive.strip_prefix(HEADER)?;
    let names = &stream[..stream
        .len()
        .min(MAX_BYTES_OF_CLASS_NAMES + BYTES_FOLLOW.len())];
    let last = memchr::memchr_iter(b'+', names).find(|&at| names[..=at].ends_with(BYTES_FOLLOW))?;
    let (length, rest) = match &stream[last + 1..] {
        [short @ ..=0x7f, rest @ ..] => (u32::from(*short), rest),
        [0x81, a, b, rest @ ..] => (u16::from_le_bytes([*a, *b]).into(), rest),
        [0x82, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    Some(String::from_utf8_lossy(rest.get(..length as usize)?))
}
