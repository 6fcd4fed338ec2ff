//! Text as people write and read it: folding, matching, ranking, dates, URLs, HTML and phone
//! numbers, and the small helpers that messages share. Nothing here touches the Mac.

pub mod dates;
mod fold;
pub mod handle;
pub mod html;
mod markdown;
pub mod matcher;
mod name;
pub mod rank;
mod resolver;
pub mod url;

use serde_json::Value;

pub use self::fold::{
    fold, fold_accents, fold_look_alikes, is_invisible, is_line_break, without_invisible,
};
pub use self::matcher::Query;
pub use self::name::{Name, NameMatch, closest};
pub use self::resolver::{MAX_CHOICES, Resolver, choices, nearest_titles};

/// The first `count` characters, and the rest.
pub fn split_chars(text: &str, count: usize) -> (&str, &str) {
    let bytes = count.min(text.len());
    if text.as_bytes()[..bytes].is_ascii() {
        return text.split_at(bytes);
    }
    text.split_at(
        text.char_indices()
            .nth(count)
            .map_or(text.len(), |(at, _)| at),
    )
}

/// At most `count` characters, with an ellipsis if there were more.
pub fn shorten(text: &str, count: usize) -> String {
    match split_chars(text, count) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}…"),
    }
}

/// Does what [`shorten`] does, for a limit in bytes.
pub fn shorten_to_bytes(text: &str, bytes: usize) -> String {
    shorten(
        text,
        text[..text.floor_char_boundary(bytes)].chars().count(),
    )
}

/// Replaces with a space each character that could break a line, drive a terminal or reorder the
/// words around it.
pub fn one_line(text: &str) -> String {
    let is_hazard =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(is_hazard, " ")
}

/// Returns a name as an error may show it: on one line, with nothing invisible. Other people choose
/// names, and an error is not cleaned as a result is.
pub fn plain_name(text: &str) -> String {
    one_line(text).replace(is_invisible, "")
}

/// Whether `text` is `stored`, as it is or as a result shows it, without its invisible characters.
/// Writing such a text back must change nothing.
pub fn is_shown_as(stored: &str, text: &str) -> bool {
    stored == text
        || stored
            .chars()
            .filter(|c| !is_invisible(*c))
            .eq(text.chars())
}

/// Puts a caller's value in quotes, cut short enough to repeat in a message.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", shorten(text, 200))
}

/// Returns a count with its noun, such as `1 run` or `2 runs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn is_uuid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| match at {
        8 | 13 | 18 | 23 => byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}

/// Replaces each unpaired surrogate escape with `\ufffd`. JavaScript that cuts text inside an emoji
/// writes such an escape, as in `\ud83d`, and serde rejects it.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    for at in lone_surrogates(json) {
        json[at..at + 6].copy_from_slice(b"\\ufffd");
    }
}

/// Returns the offset of each escape in JSON text that is half of a surrogate pair.
pub fn lone_surrogates(json: &[u8]) -> Vec<usize> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(skipped) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += skipped;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                found.push(at);
                6
            }
            _ => 2,
        };
    }
    found
}

/// Quoted text up to its `closer`, with backslash escapes undone, and what follows. A line break
/// or tab may be raw or escaped.
pub fn unescape_until(mut source: &str, closer: char) -> Option<(String, &str)> {
    let mut text = String::new();
    let first_byte = closer.encode_utf8(&mut [0; 4]).as_bytes()[0];
    loop {
        let mut likely = memchr::memchr2_iter(first_byte, b'\\', source.as_bytes());
        let (plain, rest) =
            source.split_at(likely.find(|&at| source[at..].starts_with([closer, '\\']))?);
        text.push_str(plain);
        let mut after = rest.chars();
        if after.next() == Some(closer) {
            return Some((text, after.as_str()));
        }
        text.push(match after.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        });
        source = after.as_str();
    }
}

/// Returns a string as it is, null as empty text, and any other value as compact JSON.
pub fn json_text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        data => data.to_string(),
    }
}

/// Returns the text unless it is blank, as models fill unneeded arguments with empty text.
pub fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.trim().is_empty())
}

/// Returns a hash that is the same in every release, for names that are made from content. Do not
/// use it for secrets.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    siphasher::sip::SipHasher13::new().hash(bytes)
}
