//! Turns Markdown into the HTML that Notes takes, and compares the text of two bodies.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use crate::error::{Error, Result};
use crate::text::html::{escape, harmless_events, markdown_to_text, text_of};
use crate::text::{is_invisible, one_line};

pub const MAX_BYTES: usize = 200_000;

pub fn check_size(text: &str) -> Result<()> {
    if text.len() > MAX_BYTES {
        return Err(Error::bad_input(format!(
            "`text` may have at most {MAX_BYTES} bytes. Add the rest with notes.append."
        )));
    }
    Ok(())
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

/// Whether the first line of the Markdown reads as `title`.
pub fn starts_with(markdown: &str, title: &str) -> bool {
    let first_line = html(markdown.trim_start().lines().next().unwrap_or_default());
    first_line.is_ok_and(|line| visible_chars(&text_of(&line)).eq(visible_chars(title)))
}

/// The title as a line to put first, unless there is none or the text already starts with it.
fn title_line(title: &str, markdown: &str) -> Option<String> {
    let title = one_line(title.trim());
    (!title.is_empty() && !starts_with(markdown, &title)).then_some(title)
}

pub fn titled_html(title: &str, markdown: &str) -> Result<String> {
    let heading = |title: String| format!("<div><h1>{}</h1></div>", escape(&title));
    Ok(title_line(title, markdown).map(heading).unwrap_or_default() + &html(markdown)?)
}

/// What a reader of [`titled_html`] sees, for a preview or a dialog.
pub fn titled_text(title: &str, markdown: &str) -> String {
    let title = title_line(title, markdown).unwrap_or_default();
    let text = format!("{title}\n{}", markdown_to_text(markdown));
    text.trim().to_owned()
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
