//! Turns Markdown into the HTML that Notes takes, and compares the text of two bodies.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use crate::error::{Error, Result};
use crate::text::html::{escape, harmless_events, text_of};
use crate::text::{is_invisible, one_line};

pub const MAX_BYTES: usize = 200_000;

fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_BYTES {
        return Err(Error::bad_input(format!(
            "`text` may have at most {MAX_BYTES} bytes. Add the rest with notes.append."
        )));
    }
    Ok(())
}

/// The offsets of `old` in `text`. Overlapping ones count, but a part of a longer number does not.
fn occurrences<'a>(text: &'a str, old: &'a str) -> impl Iterator<Item = usize> + 'a {
    let joins = |left: &str, right: &str| {
        left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric)
    };
    let next = move |from: usize| Some(from + text.get(from..)?.find(old)?);
    let all = std::iter::successors(next(0), move |at| next(text.ceil_char_boundary(at + 1)));
    all.filter(move |&at| !joins(&text[..at], old) && !joins(old, &text[at + old.len()..]))
}

/// Returns `body` with `new` in place of the one occurrence of `old`, and all its tags as they
/// were.
pub fn substituted(body: &str, old: &str, new: &str) -> Result<String> {
    check_size(new)?;
    let count = occurrences(&text_of(body), old).count();
    if count > 1 {
        return Err(Error::bad_input(format!(
            "`old` is in the note {count} times. Give more of the words around it."
        )));
    }
    let (mut html, mut is_done) = (String::new(), false);
    for piece in body.split_inclusive('>') {
        let (text, tag) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
        let plain = if text.contains('&') {
            text_of(&format!("<span>{text}</span>"))
        } else {
            text.to_owned()
        };
        if let Some(at) = occurrences(&plain, old).next().filter(|_| !is_done) {
            let changed = [&plain[..at], new, &plain[at + old.len()..]].concat();
            html += &escape(&changed).replace('\n', "<br>");
            is_done = true;
        } else {
            html += text;
        }
        html += tag;
    }
    is_done.then_some(html).ok_or_else(|| {
        Error::not_found(
            "`old` is not in the note. Give exact words with no Markdown, from one line and \
             in one style.",
        )
    })
}

/// Converts Markdown to HTML. Notes has no paragraphs, so a blank line is a line of its own.
pub fn html(markdown: &str) -> Result<String> {
    check_size(markdown)?;
    let (mut after_block, mut lists) = (false, 0);
    let events = harmless_events(markdown).flat_map(|event| {
        let gap =
            std::mem::take(&mut after_block) && lists == 0 && matches!(event, Event::Start(_));
        after_block = matches!(
            event,
            Event::End(TagEnd::Paragraph | TagEnd::List(_) | TagEnd::CodeBlock)
        );
        match event {
            Event::Start(Tag::List(_)) => lists += 1,
            Event::End(TagEnd::List(_)) => lists -= 1,
            _ => {}
        }
        let event = match event {
            Event::Start(Tag::Paragraph) => Event::Html("<div>".into()),
            Event::End(TagEnd::Paragraph) => Event::Html("</div>".into()),
            Event::HardBreak => Event::Html("<br>".into()),
            other => other,
        };
        gap.then(|| Event::Html("<div><br></div>".into()))
            .into_iter()
            .chain([event])
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    Ok(html)
}

pub fn starts_with_title(markdown: &str) -> bool {
    matches!(
        harmless_events(markdown).next(),
        Some(Event::Start(Tag::Heading {
            level: HeadingLevel::H1,
            ..
        }))
    )
}

/// Returns the HTML with the title as its first line, unless the text already starts with it.
pub fn titled_html(title: &str, markdown: &str) -> Result<String> {
    let title = one_line(title.trim());
    let first_line = html(markdown.trim_start().lines().next().unwrap_or_default())?;
    if title.is_empty() || visible_chars(&text_of(&first_line)).eq(visible_chars(&title)) {
        return html(markdown);
    }
    Ok(format!(
        "<div><h1>{}</h1></div>{}",
        escape(&title),
        html(markdown)?
    ))
}

/// The characters that survive any way of laying text out.
pub fn visible_chars(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|&c| !c.is_whitespace() && !is_invisible(c))
}

/// Whether `text` has all of `wanted`, in order. Notes may add bullets and the like.
pub fn holds(text: &str, wanted: impl IntoIterator<Item = char>) -> bool {
    let mut present = text.chars();
    wanted.into_iter().all(|c| present.any(|own| own == c))
}

pub fn is_blank(html: &str) -> bool {
    visible_chars(&text_of(html)).next().is_none()
}

pub fn checkbox_remark(markdown: &str) -> Option<String> {
    (markdown.contains("- [ ]") || markdown.contains("- [x]")).then(|| {
        "Notes cannot be given a checklist, so the boxes are text in a plain list.".to_owned()
    })
}
