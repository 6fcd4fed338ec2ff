//! The text of a new message, in the forms that Mail can be given.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::email::{Email, Person};
use crate::error::{Error, Result};
use crate::text::html;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Text,
    Html,
}

/// The caller's words and signature.
pub struct Body {
    /// The words that the recipient reads, which the dialog shows and a plain message holds.
    pub text: String,
    /// The same words as HTML that loads nothing from the network.
    pub html: String,
    /// Whether `html` has more than paragraphs, which `text` can only hint at.
    pub is_formatted: bool,
}

impl Body {
    /// The signature goes in as text: Mail's own property for it cannot be placed above a
    /// quotation.
    pub fn new(
        given: Option<&str>,
        format: Option<Format>,
        signature: Option<&str>,
    ) -> Result<Self> {
        // An override would show the recipient the letters in another order than the dialog does.
        let given = given
            .unwrap_or_default()
            .replace(['\u{202d}', '\u{202e}'], "");
        let given = given.trim_matches(['\r', '\n']);
        let (mut text, mut html) = match format.unwrap_or(Format::Markdown) {
            Format::Markdown => (html::markdown_to_text(given), html::markdown_to_html(given)),
            Format::Text => (given.replace("\r\n", "\n"), html::text_to_html(given)),
            Format::Html => {
                let html = html::sanitize_html(given).ok_or_else(|| {
                    Error::bad_input("That HTML is too big or too deep to check.")
                })?;
                (html::html_to_markdown(&html).plain, html)
            }
        };
        if text.trim().is_empty() && !given.is_empty() {
            return Err(Error::bad_input(
                "Nothing is left of `text` without its scripts, remote images and hidden text.",
            ));
        }
        let is_layout = |tag: &str| {
            ["/", "p>", "br", "div>"]
                .iter()
                .any(|start| tag.starts_with(start))
        };
        let is_formatted = !html.split('<').skip(1).all(is_layout);
        if let Some(signature) = signature {
            text = format!("{text}\n\n{signature}");
            html += &html::text_to_html(&format!("\n{signature}"));
        }
        Ok(Self {
            text,
            html,
            is_formatted,
        })
    }
}

/// The original as a reply or a forward quotes it. Writing by script removes Mail's own quotation,
/// so ours is added after the text.
pub fn quotation(original: &Email, is_reply: bool) -> String {
    let local = (original.date).map(|date| date.to_zoned_datetime(TimeZone::system()));
    let date = local.map(|date| date.strftime("%-d %b %Y, at %H:%M").to_string());
    let from = Person::joined(&original.from);
    if is_reply {
        let lines = Vec::from_iter(original.plain_body.lines().map(|line| format!("> {line}")));
        let when = date.map_or(String::new(), |date| format!("On {date}, "));
        format!("{when}{from} wrote:\n\n{}", lines.join("\n"))
    } else {
        let (date, to) = (date.unwrap_or_default(), Person::joined(&original.to));
        let (subject, body) = (&original.subject, &original.plain_body);
        format!(
            "Begin forwarded message:\n\nFrom: {from}\nSubject: {subject}\nDate: {date}\nTo: {to}\n\n{body}"
        )
    }
}

/// Returns the text without what Mail may change as it saves a draft: spacing, line breaks and the
/// marks of quotation.
pub fn squeezed(text: &str) -> String {
    let kept = text.chars().filter(|c| {
        !c.is_whitespace() && !['>', '\u{fffc}'].contains(c) && !crate::text::is_invisible(*c)
    });
    unicode_normalization::UnicodeNormalization::nfc(kept).collect()
}
