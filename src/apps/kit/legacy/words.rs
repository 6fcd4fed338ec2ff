//! Whether a text has every word of a query, quickly enough to ask of each message there is.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::Context;
use crate::apps::kit::legacy::Page;
use crate::error::Result;
use crate::text::{fold_accents, is_invisible};

/// The arguments of a listing that has no filter but words.
#[derive(Deserialize, JsonSchema)]
#[deprecated]
pub struct Search {
    /// Words that each must have.
    #[serde(default)]
    pub query: String,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

impl Search {
    pub fn page(&self, usual_limit: usize, context: &Context) -> Result<Page> {
        Page::new(
            self.cursor.as_deref(),
            self.limit.unwrap_or(usual_limit),
            context,
        )
    }
}

/// Case, accents and the style of quotation marks are ignored. Words in double quotes are a phrase.
#[deprecated]
pub struct Words {
    wanted: Vec<String>,
    /// Folding a whole text is slow, and one emoji would force it. So each character is folded once.
    folds: HashMap<char, String>,
    folded: String,
}

impl Words {
    pub fn new(query: &str) -> Self {
        let mut words = Self {
            wanted: Vec::new(),
            folds: HashMap::default(),
            folded: String::new(),
        };
        words.fold(query);
        for (position, part) in words.folded.split('"').enumerate() {
            if position % 2 == 0 {
                words.wanted.extend(part.split_whitespace().map(Into::into));
            } else if !part.trim().is_empty() {
                words.wanted.push(part.to_owned());
            }
        }
        // A query of nothing but quotation marks is a search for them, not for everything.
        if words.wanted.is_empty() && words.folded.contains('"') {
            words.wanted.push('"'.into());
        }
        words
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty()
    }

    pub fn are_in(&mut self, text: &str) -> bool {
        self.fold(text);
        self.wanted.iter().all(|word| self.folded.contains(word))
    }

    pub fn any_is_in(&mut self, text: &str) -> bool {
        self.fold(text);
        self.wanted.iter().any(|word| self.folded.contains(word))
    }

    fn fold(&mut self, mut text: &str) {
        self.folded.clear();
        while !text.is_ascii() {
            let ascii = text.bytes().take_while(u8::is_ascii).count();
            self.folded.push_str(&text[..ascii]);
            let mut rest = text[ascii..].chars();
            if let Some(other) = rest.next() {
                let fold = self.folds.entry(other).or_insert_with(|| fold_one(other));
                self.folded.push_str(fold);
            }
            text = rest.as_str();
        }
        self.folded.push_str(text);
        self.folded.make_ascii_lowercase();
    }
}

/// `text` as [`Words`] compares it. Apple's keyboards curl the quotation marks that a caller types
/// straight.
#[deprecated]
pub fn comparable(text: &str) -> String {
    let mut words = Words::new("");
    words.fold(text.trim());
    words.folded
}

fn fold_one(c: char) -> String {
    match c {
        '‘' | '’' => "'".into(),
        '“' | '”' => "\"".into(),
        _ if c.is_whitespace() => " ".into(),
        _ if is_invisible(c) => String::new(),
        _ => fold_accents(c.encode_utf8(&mut [0; 4])),
    }
}
