//! What a search looks for, and what it gives for each message, by either route.

use std::num::NonZero;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::directory::{Mailbox, Role};
use super::locator::Locator;
use crate::error::{Error, Result};
use crate::text::dates;
use crate::text::{fold_accents, shorten};

/// Each word has a bit of its own in [`Hits`].
const MAX_WORDS: usize = 32;
/// The index keeps these apart from the subject.
const PREFIXES: [&str; 3] = ["re:", "fwd:", "fw:"];
const MAX_TEXT_CHARS: usize = 300;

/// Which of a search's words a text holds.
pub type Hits = u32;

#[derive(Default)]
pub struct Filter {
    pub words: Words,
    pub body: Vec<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub unread: Option<bool>,
    pub flagged: Option<bool>,
    pub has_attachment: Option<bool>,
}

/// Words without case or accents, and where each may be found. All must be.
#[derive(Default)]
pub struct Words {
    words: Vec<String>,
    pub in_subject: Hits,
    pub in_sender: Hits,
    pub in_recipient: Hits,
}

pub fn words_of(text: Option<&str>) -> Vec<String> {
    let text = fold_accents(text.unwrap_or_default());
    let words = text
        .split_whitespace()
        .map(|word| word.trim_matches(['"', '<', '>', ',']));
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

impl Words {
    pub fn new([query, subject, from, to]: [Option<&str>; 4]) -> Result<Self> {
        let mut words = Vec::new();
        let mut add = |text: Option<&str>| {
            let mut bits = 0;
            let mut own = words_of(text);
            if own.iter().any(|word| !PREFIXES.contains(&word.as_str())) {
                own.retain(|word| !PREFIXES.contains(&word.as_str()));
            }
            for word in own {
                if words.len() == MAX_WORDS {
                    return Err(Error::bad_input(format!(
                        "Search for at most {MAX_WORDS} words."
                    )));
                }
                bits |= 1 << words.len();
                words.push(word);
            }
            Ok(bits)
        };
        let anywhere = add(query)?;
        Ok(Self {
            in_subject: anywhere | add(subject)?,
            in_sender: anywhere | add(from)?,
            in_recipient: add(to)?,
            words,
        })
    }

    /// `spare` is reused, as this runs on every subject in the index.
    pub fn hits(&self, texts: &[&str], among: Hits, spare: &mut String) -> Hits {
        spare.clear();
        for text in texts {
            match text.is_ascii() {
                true => spare.push_str(text),
                false => spare.push_str(&fold_accents(text)),
            }
            spare.push(' ');
        }
        spare.make_ascii_lowercase();
        let found = self
            .words
            .iter()
            .enumerate()
            .filter(|(bit, word)| among >> bit & 1 == 1 && spare.contains(word.as_str()));
        found.fold(0, |hits, (bit, _)| hits | 1 << bit)
    }

    pub fn may_name_a_recipient(&self) -> bool {
        let mut words = self.words.iter().enumerate();
        words.any(|(bit, word)| self.in_recipient >> bit & 1 == 1 && !word.contains('@'))
    }

    pub fn accept(&self, subject: Hits, sender: Hits) -> bool {
        (subject & self.in_subject) | (sender & self.in_sender) == self.in_subject | self.in_sender
    }
}

impl Filter {
    /// Whether it asks for more than the newest messages.
    pub fn is_selective(&self) -> bool {
        !self.words.words.is_empty()
            || self.until.is_some()
            || self
                .unread
                .or(self.flagged)
                .or(self.has_attachment)
                .is_some()
    }

    pub fn covers(&self, date: Timestamp) -> bool {
        self.since.is_none_or(|since| date >= since) && self.until.is_none_or(|until| date < until)
    }
}

pub struct Summary {
    pub row: i64,
    pub mailbox: Mailbox,
    pub date: Timestamp,
    pub from: String,
    pub to: Vec<String>,
    pub subject: String,
    pub unread: bool,
    pub flagged: bool,
    pub attachments: usize,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Listed {
    id: String,
    date: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    from: String,
    /// Only for sent mail and drafts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    to: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    subject: String,
    mailbox: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unread: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    flagged: bool,
    attachments: Option<NonZero<usize>>,
}

/// In these, the sender is the user, and the recipients tell the messages apart.
pub fn is_outgoing(mailbox: &Mailbox) -> bool {
    matches!(mailbox.role, Some(Role::Sent | Role::Drafts))
}

impl Summary {
    pub fn locator(&self) -> Locator {
        Locator {
            row: self.row,
            mailbox: self.mailbox.key,
        }
    }

    pub fn listed(&self) -> Listed {
        Listed {
            id: self.locator().to_string(),
            date: dates::shown(self.date),
            from: shorten(&self.from, MAX_TEXT_CHARS),
            to: if is_outgoing(&self.mailbox) {
                self.to.clone()
            } else {
                Vec::new()
            },
            subject: shorten(&self.subject, MAX_TEXT_CHARS),
            mailbox: self.mailbox.full_path.clone(),
            unread: self.unread,
            flagged: self.flagged,
            attachments: NonZero::new(self.attachments),
        }
    }
}
