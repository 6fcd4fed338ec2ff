//! What a search looks for, and what it finds, whether it reads Mail's index or asks Mail.

use jiff::Timestamp;

use super::directory::Mailbox;
use super::locator::Locator;
use crate::apps::kit::{Query, SortKey};
use crate::text::matcher::Hits;

/// A reply and its original count as having the same subject.
const REPLY_MARKS: [&str; 3] = ["re:", "fwd:", "fw:"];

pub struct Filter {
    /// Words that may each be in the subject or in the sender.
    pub query: Words,
    pub subject: Words,
    pub from: Words,
    pub to: Words,
    pub text: Query,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub unread: Option<bool>,
    pub flagged: Option<bool>,
    pub has_attachment: Option<bool>,
    /// The keys of the mailboxes that were named.
    pub mailboxes: Vec<u32>,
    /// The id of the account that was named.
    pub account: Option<String>,
    /// The last message of the page before.
    pub after: Option<SortKey>,
}

/// A [`Query`] as it applies to a message's headers.
pub struct Words {
    pub query: Query,
    /// The addresses of the contacts that the query names. Each matches under any display name.
    pub contacts: Vec<String>,
    /// The terms that are whole addresses.
    addresses: Hits,
    /// The terms that a message need not have.
    optional: Hits,
}

/// A message as a search finds it, without its text.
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

impl Filter {
    /// Whether the filter asks for more than the newest messages.
    pub fn is_selective(&self) -> bool {
        let words = [&self.query, &self.subject, &self.from, &self.to];
        let flags = [self.unread, self.flagged, self.has_attachment];
        words.iter().any(|words| !words.is_empty())
            || flags.iter().any(Option::is_some)
            || self.until.is_some()
    }

    /// Whether to search this mailbox. `is_default` says whether to when no mailbox is named.
    pub fn covers(&self, mailbox: &Mailbox, is_default: bool) -> bool {
        if !self.mailboxes.is_empty() {
            return self.mailboxes.contains(&mailbox.key);
        }
        is_default && (self.account.iter()).all(|id| mailbox.account == *id)
    }
}

impl Words {
    pub fn new(query: Query) -> Self {
        let marks = (query.terms().enumerate()).filter(|(_, term)| REPLY_MARKS.contains(term));
        let marks = marks.fold(0, |hits, (bit, _)| hits | 1 << bit);
        Self {
            contacts: Vec::new(),
            addresses: query.addresses(),
            // A search for nothing but `Re:` is a search for replies.
            optional: if query.accepts(marks) { 0 } else { marks },
            query,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.query.is_empty()
    }

    pub fn accepts(&self, hits: Hits) -> bool {
        self.query.accepts(hits | self.optional)
    }

    /// The terms that a sender or a recipient has. Anyone can give another person's address as
    /// their name, so an address in the name does not count.
    pub fn in_person(&self, name: &str, address: &str) -> Hits {
        if (self.contacts.iter()).any(|known| known.eq_ignore_ascii_case(address)) {
            return Hits::MAX;
        }
        match self.query.hits(&[name, address]) {
            hits if hits & self.addresses == 0 => hits,
            hits => hits & !self.addresses | self.query.hits(&[address]),
        }
    }
}

impl Summary {
    pub fn locator(&self) -> Locator {
        Locator::new(self.row, &self.mailbox)
    }

    pub fn sort_key(&self) -> SortKey {
        (self.date.as_second(), self.row)
    }
}
