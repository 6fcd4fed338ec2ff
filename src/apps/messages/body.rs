//! A message's `attributedBody`, which is an `NSAttributedString` in the `typedstream` format.

mod typedstream;

use std::borrow::Cow;
use std::collections::HashMap;

use memchr::memmem;

use self::typedstream::{Archive, Item};

const HEADER: &[u8] = b"\x04\x0bstreamtyped";
/// The marker before a run of bytes. The first run is the text, and only class names precede it.
const BYTES_FOLLOW: &[u8] = b"\x84\x01+";
const MAX_BYTES_OF_CLASS_NAMES: usize = 256;
const STRIKETHROUGH: &str = "__kIMTextStrikethroughAttributeName";
/// A run has a handful. This bounds the work on a damaged archive whose runs share one dictionary.
const MAX_ATTRIBUTES: usize = 100;

/// Returns the text, or None if `archive` is in another format or is cut short. A search calls this
/// for every message, so nothing after the text is looked at.
pub fn decode(archive: &[u8]) -> Option<Cow<'_, str>> {
    let stream = archive.strip_prefix(HEADER)?;
    let names = &stream[..stream
        .len()
        .min(MAX_BYTES_OF_CLASS_NAMES + BYTES_FOLLOW.len())];
    let last = memchr::memchr_iter(b'+', names).find(|&at| names[..=at].ends_with(BYTES_FOLLOW))?;
    typedstream::counted_bytes(&mut &stream[last + 1..]).map(String::from_utf8_lossy)
}

/// Returns the first text that an attribute of this name holds.
pub fn attribute(archive: &[u8], name: &str) -> Option<String> {
    let archive = parsed_if_it_has(archive, name)?;
    let mut values = runs(&archive, name).into_iter().filter_map(|run| run.value);
    values.find_map(|value| Some(String::from_utf8_lossy(archive.string(value)?).into_owned()))
}

/// Returns each stretch of the text that is struck through.
pub fn struck(archive: &[u8]) -> Vec<String> {
    let Some((parsed, text)) = parsed_if_it_has(archive, STRIKETHROUGH).zip(decode(archive)) else {
        return Vec::new();
    };
    let is_struck = |run: &Run| run.value.and_then(|it| parsed.number(it)).unwrap_or(0) != 0;
    let (mut units, mut stretches) = (text.encode_utf16(), Vec::new());
    for alike in runs(&parsed, STRIKETHROUGH).chunk_by(|a, b| is_struck(a) == is_struck(b)) {
        let length = alike.iter().map(|run| run.length).sum();
        let stretch = String::from_utf16_lossy(&Vec::from_iter(units.by_ref().take(length)));
        if is_struck(&alike[0]) && !stretch.trim().is_empty() {
            stretches.push(stretch.trim().to_owned());
        }
    }
    stretches
}

fn parsed_if_it_has<'a>(archive: &'a [u8], name: &str) -> Option<Archive<'a>> {
    memmem::find(archive, name.as_bytes())?;
    Archive::parse(archive.strip_prefix(HEADER)?)
}

/// A stretch of the text, with the value that one attribute has there.
struct Run {
    /// The length in UTF-16 units.
    length: usize,
    value: Option<Item>,
}

/// After its text, an attributed string holds for each run the number of a dictionary of attributes
/// and a length. The dictionary itself follows only where its number is new.
fn runs(archive: &Archive, name: &str) -> Vec<Run> {
    let (mut runs, mut values) = (Vec::new(), HashMap::new());
    let mut items = archive.root().get(1..).unwrap_or_default();
    while let [Item::Number(number), Item::Number(length), rest @ ..] = items {
        items = rest;
        if let [dictionary @ Item::Object(_), rest @ ..] = items {
            items = rest;
            // A dictionary holds its size, and then each key with its value.
            let entries = archive.contents(*dictionary).get(1..).unwrap_or_default();
            let (entries, _) = entries.as_chunks();
            let is_it = |[key, _]: &&[Item; 2]| archive.string(*key) == Some(name.as_bytes());
            let found = entries.iter().take(MAX_ATTRIBUTES).find(is_it);
            values.extend(found.map(|[_, value]| (*number, *value)));
        }
        runs.push(Run {
            length: *length as u32 as usize,
            value: values.get(number).copied(),
        });
    }
    runs
}
