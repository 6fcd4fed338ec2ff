//! Keeps the cost of parsing within bounds, whatever the HTML.

use std::collections::HashSet;

use super::{among, parse_cost};

pub const MAX_BYTES: usize = 2_000_000;
pub const MAX_TAGS: usize = 60_000;

/// Removes the data of embedded pictures, which can be nearly all of the HTML's size.
pub fn without_base64(html: &str) -> String {
    let mut parts = html.split(";base64,");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        kept.push_str(";base64,");
        kept.push_str(
            part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+/=".contains(c)),
        );
    }
    kept
}

/// The start of `html` that parses in bounded time and memory.
pub fn truncate_to_limits(html: &str) -> &str {
    parse_cost::within_steps(within_sizes(html))
}

/// Bounds what [`parse_cost`] cannot count. The parser compares each attribute of a tag with those
/// before it, and copies each distinct unclosed formatting element into each new block.
fn within_sizes(html: &str) -> &str {
    const MAX_COPIES: usize = 500_000;
    const MAX_ATTRIBUTES: usize = 500;
    let html = &html[..html.floor_char_boundary(MAX_BYTES)];
    let mut formats = HashSet::new();
    let (mut copies, mut scanned) = (0, 0);
    // These are what one copy of the open formatting and link costs. Only the latest link is
    // copied.
    let (mut formats_weight, mut link_weight) = (0, 0);
    for (count, (at, _)) in html.match_indices('<').enumerate() {
        let rest = &html[at + 1..];
        let bare = rest.strip_prefix('/').unwrap_or(rest);
        let name = bare.split(|c: char| !c.is_ascii_alphanumeric()).next();
        let name = name.unwrap_or_default().to_ascii_lowercase();
        let (tag, attributes) = match bare.starts_with(|c: char| c.is_ascii_alphabetic()) {
            true => whole_tag(rest),
            false => ("", 0),
        };
        let bulk = tag.len() / 400 + attributes / 8;
        if name == "a" {
            link_weight = bulk;
        }
        let formatting = "b big code em font i nobr s small strike strong tt u";
        if !rest.starts_with('/') && among(formatting, &name) && formats.insert(tag) {
            formats_weight += 1 + bulk;
        }
        copies += formats_weight + link_weight;
        // A `<` inside a tag is looked at too, as the tag may be in a comment.
        scanned += tag.len();
        if count > MAX_TAGS
            || copies > MAX_COPIES
            || attributes > MAX_ATTRIBUTES
            || scanned > 4 * MAX_BYTES
        {
            return &html[..at];
        }
    }
    html
}

/// Returns the tag's text up to the first `>` outside a quoted value, and the most attributes that
/// the tag can have.
fn whole_tag(rest: &str) -> (&str, usize) {
    enum Place {
        Name,
        Gap,
        BeforeValue,
        Unquoted,
        Quoted(u8),
    }
    let (mut place, mut attributes) = (Place::Name, 0);
    for (at, byte) in rest.bytes().enumerate() {
        let is_space = byte.is_ascii_whitespace();
        place = match (place, byte) {
            (Place::Quoted(quote), _) if byte == quote => Place::Gap,
            (quoted @ Place::Quoted(_), _) => quoted,
            (_, b'>') => return (&rest[..at], attributes),
            (Place::BeforeValue, b'"' | b'\'') => Place::Quoted(byte),
            (Place::BeforeValue, _) if is_space => Place::BeforeValue,
            (Place::BeforeValue | Place::Unquoted, _) if !is_space => Place::Unquoted,
            (_, b'=') if attributes > 0 => Place::BeforeValue,
            _ if is_space || byte == b'/' => Place::Gap,
            (Place::Gap, _) => {
                attributes += 1;
                Place::Name
            }
            _ => Place::Name,
        };
    }
    (rest, attributes)
}
