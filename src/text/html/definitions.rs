//! Keeps a line such as `[10:30]: arrived` visible. Markdown reads it as a link's definition, and
//! would show nothing of it.

use std::collections::HashSet;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::is_safe_link;
use crate::text::fold;

/// Escapes the lines that read as link definitions, unless they define a link that is used.
pub fn kept_as_text(markdown: &str, extensions: Options) -> String {
    let (mut is_shown, mut used) = (vec![false; markdown.len()], HashSet::new());
    for (event, range) in Parser::new_ext(markdown, extensions).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                used.insert(fold(&id));
            }
            Event::Text(_) | Event::Code(_) | Event::Html(_) | Event::InlineHtml(_) => {
                is_shown[range].fill(true);
            }
            _ => {}
        }
    }
    let mut parts = markdown.split("]:");
    let mut before = parts.next().unwrap_or_default();
    let (mut kept, mut at) = (before.to_owned(), before.len());
    for after in parts {
        let label = before.rsplit('[').next().unwrap_or_default();
        let address = after.trim_start().trim_start_matches('<');
        let stays = is_shown[at + 1] || (used.contains(&fold(label)) && is_safe_link(address));
        kept.push_str(if stays { "]:" } else { "]\\:" });
        kept.push_str(after);
        (before, at) = (after, at + "]:".len() + after.len());
    }
    kept
}
