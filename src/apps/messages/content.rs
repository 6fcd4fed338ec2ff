//! What a message says, as Messages shows it. Searching and showing both go through here, so that
//! whatever is shown can be found.

use std::borrow::Cow;

use rusqlite::{Connection, Row};

use super::body;
use super::card::Card;
use super::database::{bytes, column_or_null, text_of};

/// The character that marks an attachment's place in a text.
const ATTACHMENT: char = '\u{fffc}';
/// The character that marks the place of an app's card, at either end of a text.
const CARD: char = '\u{fffd}';
/// An app such as Fitness writes these for Messages to replace by names.
const SENDER: &str = "$(kIMTranscriptPluginBreadcrumbTextSenderIdentifier)";
const RECEIVER: &str = "$(kIMTranscriptPluginBreadcrumbTextReceiverIdentifier)";
const TRANSCRIPT: &str = "IMAudioTranscription";
const OCCASION: &str = "__kIMBreadcrumbTextMarkerAttributeName";

#[derive(Default)]
pub struct Content<'a> {
    pub text: Cow<'a, str>,
    pub is_undecodable: bool,
    /// Whether the text is what Messages heard in a voice message.
    pub is_transcript: bool,
    /// The line above an answer to an app's notice, such as "Sam completed a workout."
    pub occasion: String,
    pub card: Option<Box<Card>>,
}

/// The columns of the message `m` with which a row must start for [`Content::of`].
pub fn columns(db: &Connection) -> rusqlite::Result<String> {
    let payload = column_or_null(db, "message", "payload_data")?;
    Ok(format!("m.text, m.attributedBody, {payload}"))
}

impl<'a> Content<'a> {
    pub fn of(row: &'a Row) -> rusqlite::Result<Self> {
        let text = text_of(row)?;
        let mut content = Self {
            is_undecodable: text.is_none(),
            text: text.unwrap_or_default(),
            ..Self::default()
        };
        // Both placeholders start with this byte. Most texts have neither, and need no more work.
        if memchr::memchr2(0xef, b'\r', content.text.as_bytes()).is_some() {
            let archive = bytes(row, 1)?;
            let transcript = body::attribute(archive, TRANSCRIPT).unwrap_or_default();
            content.occasion = body::attribute(archive, OCCASION).unwrap_or_default();
            content.is_transcript = !transcript.is_empty();
            content.text = without_placeholders(&content.text).into();
            content.add_line(&transcript);
        }
        if let payload @ [_, ..] = bytes(row, 2)?
            && let Some(mut card) = Card::parse(payload)
        {
            content.add_line(&card.summary);
            if content.text.is_empty() {
                content.add_line(&card.link);
            }
            if content.text.contains(card.link.trim_end_matches('/')) {
                card.link.clear();
            }
            content.card = Some(Box::new(card));
        }
        Ok(content)
    }

    fn add_line(&mut self, line: &str) {
        if !self.text.contains(line) {
            self.text = format!("{}\n{line}", self.text).trim().to_owned().into();
        }
    }

    /// Calls `search` with all the words that the message shows, and with `subject`.
    pub fn with_texts<T>(&self, subject: &str, search: impl FnOnce(&[&str]) -> T) -> T {
        let [text, occasion] = [&*self.text, &self.occasion].map(|it| with_people(it, "", ""));
        match &self.card {
            None if occasion.is_empty() && subject.is_empty() => search(&[&text]),
            None => search(&[&text, &occasion, subject]),
            Some(card) => {
                let mut texts = vec![&*text, &occasion, subject];
                texts.extend([&card.app, &card.preview, &card.link].map(String::as_str));
                texts.extend(card.poll.options.iter().map(|it| it.text.as_str()));
                search(&texts)
            }
        }
    }
}

/// Returns a text's parts on lines of their own, as Messages gives each a bubble.
pub fn without_placeholders(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let parts = text.trim_matches(CARD).split(ATTACHMENT).map(str::trim);
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n")
}

/// Puts names where an app's text asks for them.
pub fn with_people<'a>(text: &'a str, sender: &str, receiver: &str) -> Cow<'a, str> {
    match memchr::memchr(b'$', text.as_bytes()) {
        Some(_) => (text.replace(SENDER, sender).replace(RECEIVER, receiver)).into(),
        None => text.into(),
    }
}
