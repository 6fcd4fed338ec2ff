//! Parses a message's MIME source into its people, text and attachments.

mod budget;
mod files;

use std::collections::VecDeque;
use std::fmt;

use jiff::Timestamp;
use jiff::civil::Date;
use mail_parser::{Address, Message, MessageParser, MessagePart, PartType};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::files::Attachment;
use crate::error::{Error, Result};
use crate::text::{Query, html};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Person {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub address: String,
}

pub struct Email {
    pub from: Vec<Person>,
    pub reply_to: Vec<Person>,
    pub to: Vec<Person>,
    pub cc: Vec<Person>,
    pub bcc: Vec<Person>,
    pub subject: String,
    /// When it was sent, or else received. None if its header cannot be read and nothing else tells.
    pub date: Option<Timestamp>,
    pub message_id: Option<String>,
    pub in_reply_to: Option<String>,
    /// The text as Markdown. It comes from the HTML if there is any, as that is what the user sees.
    pub body: String,
    /// The same words with no marks or escapes of ours, to be quoted in plain text.
    pub plain_body: String,
    pub has_html: bool,
    /// Whether its HTML was too big to read whole.
    pub is_cut: bool,
    pub had_hidden_text: bool,
    /// The words of the text part and those of the HTML part.
    pub plain_forms: [String; 2],
    /// Whether a part of the body was left out of the source.
    pub lacks_text: bool,
    pub attachments: Vec<Attachment>,
}

impl Person {
    pub fn new(name: &str, address: &str) -> Self {
        Self {
            name: name.trim().to_owned(),
            address: address.trim().to_owned(),
        }
    }

    pub fn is(&self, address: &str) -> bool {
        self.address.eq_ignore_ascii_case(address)
    }

    /// Parses the people in text such as `"Lee, Sam" <sam@example.com>, bo@example.com`.
    pub fn all_in(text: &str) -> Vec<Self> {
        let header = format!("To: {}\n\n", text.replace(['\r', '\n'], " "));
        let parsed = MessageParser::default().parse_headers(&header);
        people(parsed.as_ref().and_then(Message::to))
    }

    /// Joins people with commas, as a header lists them.
    pub fn joined(people: &[Self]) -> String {
        Vec::from_iter(people.iter().map(Self::to_string)).join(", ")
    }
}

impl fmt::Display for Person {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name.as_str(), self.address.as_str()) {
            ("", only) | (only, "") => formatter.write_str(only),
            (name, address) => write!(formatter, "{name} <{address}>"),
        }
    }
}

fn people(header: Option<&Address>) -> Vec<Person> {
    let all = header.into_iter().flat_map(Address::iter);
    all.map(|it| Person::new(it.name().unwrap_or(""), it.address().unwrap_or("")))
        .collect()
}

/// The encoded size of what Mail took out of a part.
fn emptied_size(part: &MessagePart) -> Option<usize> {
    let mut headers = part.headers().iter();
    let header = headers.find(|it| it.name().eq_ignore_ascii_case("X-Apple-Content-Length"))?;
    let size = header.value().as_text()?.trim().parse().ok()?;
    (size > 0 && part.contents().trim_ascii().len() <= 1).then_some(size)
}

fn text_of<'a>(
    parts: impl Iterator<Item = &'a MessagePart<'a>>,
    mut from_html: impl FnMut(&str) -> String,
) -> String {
    let texts = parts.filter_map(|part| match &part.body {
        PartType::Html(html) => Some(from_html(html)),
        PartType::Text(text) => Some(text.replace("\r\n", "\n")),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n\n").trim().to_owned()
}

/// All the words of some HTML, hidden or not, with none of its markup.
pub fn bare_text(html: &str) -> String {
    mail_parser::decoders::html::html_to_text(html)
}

fn plain_forms(message: &Message) -> [String; 2] {
    [
        text_of(message.text_bodies(), bare_text),
        text_of(message.html_bodies(), bare_text),
    ]
}

fn lacks_text(message: &Message) -> bool {
    message
        .html_bodies()
        .any(|part| part.is_text() && emptied_size(part).is_some())
}

fn parsed(source: &[u8]) -> Result<Message<'_>> {
    if !budget::is_affordable(source) {
        return Err(Error::failed(
            "This message has too many parts, or too many messages inside it, to be read here. The user can open it in Mail.",
        ));
    }
    MessageParser::default().parse(source).ok_or_else(|| {
        Error::failed("Mail has no text for this message. It may not have been downloaded yet.")
    })
}

/// Returns whether the message's text matches, or None if the source lacks the text to tell.
pub fn text_matches(source: &[u8], query: &Query) -> Option<bool> {
    let message = parsed(source).ok()?;
    let [text, html] = plain_forms(&message);
    let is_match = query.matches(&[&text, &html]);
    (is_match || !lacks_text(&message)).then_some(is_match)
}

/// Reads the Message-ID without parsing the body.
pub fn id_in(source: &[u8]) -> Option<String> {
    let headers = MessageParser::default().parse_headers(source)?;
    headers.message_id().map(str::to_owned)
}

/// The parser makes some date of almost any header, such as one with a month's name in Spanish, so
/// its answer is checked against what is written.
fn date_of(message: &Message) -> Option<Timestamp> {
    let date = message.date().filter(|date| date.is_valid())?;
    let day = Date::new(date.year as i16, date.month as i8, date.day as i8).ok()?;
    let written = message.header_raw("Date")?.to_lowercase();
    let after_weekday = written.trim_start_matches(|c: char| !c.is_ascii_digit());
    let month = after_weekday.split(|c: char| !c.is_alphanumeric());
    let month = month.filter(|word| !word.is_empty()).nth(1)?;
    let is_month = month.starts_with(&day.strftime("%b").to_string().to_lowercase())
        || month.parse() == Ok(date.month);
    Timestamp::from_second(date.to_timestamp())
        .ok()
        .filter(|_| is_month)
}

impl Email {
    pub fn parse(source: &[u8]) -> Result<Self> {
        let message = parsed(source)?;
        let mut html = html::Parts::default();
        let mut plain_parts = VecDeque::new();
        let body = text_of(message.html_bodies(), |part| {
            let read = html.read(part);
            plain_parts.push_back(read.plain);
            read.text
        });
        let has_html = !plain_parts.is_empty();
        let next_plain = |_: &str| plain_parts.pop_front().unwrap_or_default();
        Ok(Self {
            from: people(message.from()),
            reply_to: people(message.reply_to()),
            to: people(message.to()),
            cc: people(message.cc()),
            bcc: people(message.bcc()),
            subject: message.subject().unwrap_or_default().to_owned(),
            date: date_of(&message),
            message_id: message.message_id().map(str::to_owned),
            in_reply_to: message.in_reply_to().as_text().map(str::to_owned),
            body,
            plain_body: text_of(message.html_bodies(), next_plain),
            has_html,
            is_cut: html.cut,
            had_hidden_text: html.dropped_hidden,
            plain_forms: plain_forms(&message),
            lacks_text: lacks_text(&message),
            attachments: files::attachments(&message),
        })
    }
}
