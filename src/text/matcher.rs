//! What it means for a search's words to match a text. Every search in every app uses [`Query`].

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;

use memchr::memmem::Finder;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};

use super::fold::{collapse_spaces, fold_accents, is_double_quote, push_unaccented};
use crate::error::{Error, Result};

pub const MAX_WORDS: usize = Hits::BITS as usize;
pub const MAX_CHARS: usize = 4000;
/// Stands between the texts of one item, so that no phrase runs from one into the next.
const SEPARATOR: char = '\0';

/// A set of a query's words and phrases, with one bit for each.
pub type Hits = u64;

/// Words that must all appear in an item, in any order and as any part of a word.
///
/// - Case, accents and look-alike characters are ignored, and so is a hyphen or an apostrophe
///   between letters: `standup` finds `stand-up`.
/// - Words in double quotes are a phrase.
/// - `*` stands for any part of a word, so alone it matches everything.
/// - A whole email address matches only itself.
/// - A JSON list of such queries matches what any of them does.
///
/// As an argument's type it is text. A list arrives as its JSON, as any list given for text does.
#[derive(Clone, Default)]
pub struct Query {
    written: String,
    terms: Vec<Term>,
    /// An item matches if it has all the terms of any one of these sets. With no sets, every item
    /// matches.
    alternatives: Vec<Hits>,
}

#[derive(Clone)]
struct Term {
    folded: String,
    pattern: Pattern,
}

#[derive(Clone)]
enum Pattern {
    Text(Box<Spellings>),
    Address,
    Wildcard,
}

/// The ways in which a text may spell one word or phrase.
#[derive(Clone)]
struct Spellings {
    as_written: Finder<'static>,
    /// The spelling without the hyphens and apostrophes between letters.
    joined: Finder<'static>,
    /// The spelling with spaces for hyphens, if there are any.
    spaced: Option<Finder<'static>>,
}

/// An item's texts, folded. The buffers are reused, as a search may look at a million items.
#[derive(Default)]
struct Haystack {
    folded: String,
    /// `folded` without the hyphens and apostrophes between letters, or empty if it has none.
    joined: String,
}

thread_local! {
    static HAYSTACK: RefCell<Haystack> = RefCell::default();
}

impl Query {
    pub fn parse(written: &str) -> Result<Self> {
        let too_long = || {
            Error::bad_input(format!(
                "Search for at most {MAX_WORDS} words and {MAX_CHARS} characters"
            ))
        };
        if written.chars().nth(MAX_CHARS).is_some() {
            return Err(too_long());
        }
        let mut query = Self {
            written: written.trim().to_owned(),
            ..Self::default()
        };
        for alternative in query.written_alternatives() {
            let mut needed = 0;
            for term in terms_of(&alternative) {
                if query.terms.len() == MAX_WORDS {
                    return Err(too_long());
                }
                needed |= 1 << query.terms.len();
                query.terms.push(term);
            }
            query.alternatives.push(needed);
        }
        if query.alternatives.contains(&0) {
            query.terms.clear();
            query.alternatives.clear();
        }
        Ok(query)
    }

    /// A query for this very text, in which no character is special.
    pub fn phrase(text: &str) -> Self {
        Self {
            written: text.trim().to_owned(),
            terms: vec![Term::phrase(&fold_accents(text))],
            alternatives: vec![1],
        }
    }

    /// Whether the query matches everything.
    pub fn is_empty(&self) -> bool {
        self.alternatives.is_empty()
    }

    /// Returns the query as the caller wrote it.
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// Each query of a list as the caller wrote it, or else the whole query.
    pub fn written_alternatives(&self) -> Vec<String> {
        let whole = |_| vec![self.written.clone()];
        let mut list: Vec<String> = serde_json::from_str(&self.written).unwrap_or_else(whole);
        list.retain(|text| !text.trim().is_empty());
        list
    }

    /// Returns the words and phrases, folded by [`fold_accents`], in the order of their [`Hits`]
    /// bits.
    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.folded.as_str())
    }

    /// The words and phrases of each alternative, with their case and accents. This is for an index
    /// that folds text in its own way, as Spotlight does.
    pub fn unfolded(&self) -> Vec<Vec<String>> {
        let terms = |alternative: String| {
            let mut terms = Vec::new();
            for (position, part) in alternative.split(is_double_quote).enumerate() {
                if position % 2 == 0 {
                    let words = part.split_whitespace();
                    terms.extend(words.map(|word| bare(word).trim_matches('*')));
                } else {
                    terms.push(part.trim());
                }
            }
            terms.retain(|term| !term.is_empty());
            if terms.is_empty() {
                terms.push("\"");
            }
            terms.into_iter().map(str::to_owned).collect()
        };
        let list = self.written_alternatives().into_iter();
        list.filter(|_| !self.is_empty()).map(terms).collect()
    }

    /// Whether an item with these texts matches. Each word may be in any of them.
    pub fn matches(&self, texts: &[&str]) -> bool {
        self.is_empty()
            || self.search(texts, |haystack| {
                let has_all = |needed: &Hits| {
                    let mut terms = self.terms.iter().enumerate();
                    terms.all(|(bit, term)| needed >> bit & 1 == 0 || term.is_in(haystack))
                };
                self.alternatives.iter().any(has_all)
            })
    }

    /// The terms that these texts have, for an item whose texts are stored apart, such as a mail's
    /// subject and its sender. Join their hits with `|`, and pass those to [`Self::accepts`].
    pub fn hits(&self, texts: &[&str]) -> Hits {
        self.search(texts, |haystack| self.select(|term| term.is_in(haystack)))
    }

    pub fn accepts(&self, hits: Hits) -> bool {
        self.is_empty() || self.alternatives.iter().any(|needed| needed & !hits == 0)
    }

    /// The terms that are whole addresses. A sender may give any address as their display name, so
    /// these must not count when they are found there.
    pub fn addresses(&self) -> Hits {
        self.select(|term| matches!(term.pattern, Pattern::Address))
    }

    fn select(&self, keep: impl Fn(&Term) -> bool) -> Hits {
        let kept = self.terms.iter().enumerate().filter(|(_, term)| keep(term));
        kept.fold(0, |hits, (bit, _)| hits | 1 << bit)
    }

    fn search<T>(&self, texts: &[&str], look: impl FnOnce(&Haystack) -> T) -> T {
        HAYSTACK.with_borrow_mut(|haystack| {
            haystack.folded.clear();
            for text in texts {
                push_unaccented(text, &mut haystack.folded);
                haystack.folded.push(SEPARATOR);
            }
            // A phrase may be broken across lines. Single words cannot be, so they skip this cost.
            if self.terms().any(|term| term.contains(' ')) {
                haystack.folded = collapse_spaces(&haystack.folded);
            }
            join_words(&haystack.folded, &mut haystack.joined);
            look(haystack)
        })
    }
}

fn terms_of(written: &str) -> Vec<Term> {
    let folded = fold_accents(written);
    let mut terms = Vec::new();
    for (position, part) in folded.split('"').enumerate() {
        if position % 2 == 0 || is_address(part.trim()) {
            terms.extend(part.split_whitespace().filter_map(Term::word));
        } else if !part.trim().is_empty() {
            terms.push(Term::phrase(part));
        }
    }
    // Only `*` asks for everything. Any other text with no word in it is looked for as it is.
    if terms.is_empty() && folded.trim() != "*" {
        let signs = if folded.contains('"') { "\"" } else { written };
        terms.push(Term::phrase(signs));
    }
    terms
}

impl Term {
    /// Returns the term for one word, or `None` if the word is nothing but wildcards.
    fn word(word: &str) -> Option<Self> {
        let bare = bare(word);
        let (folded, pattern) = match bare.trim_matches('*') {
            "" => return None,
            _ if is_address(bare) => (bare, Pattern::Address),
            inner if inner.contains('*') => (inner, Pattern::Wildcard),
            inner => return Some(Self::phrase(inner)),
        };
        Some(Self {
            folded: folded.to_owned(),
            pattern,
        })
    }

    fn phrase(folded: &str) -> Self {
        let folded = collapse_spaces(folded);
        let finder = |text: &str| Finder::new(text).into_owned();
        let mut joined = String::new();
        join_words(&folded, &mut joined);
        let has_joiner = !joined.is_empty();
        let spellings = Spellings {
            as_written: finder(&folded),
            joined: finder(if has_joiner { &joined } else { &folded }),
            spaced: (has_joiner && folded.contains('-')).then(|| finder(&folded.replace('-', " "))),
        };
        Self {
            folded,
            pattern: Pattern::Text(Box::new(spellings)),
        }
    }

    fn is_in(&self, Haystack { folded, joined }: &Haystack) -> bool {
        let has = |text: &str, finder: &Finder| finder.find(text.as_bytes()).is_some();
        match &self.pattern {
            Pattern::Text(spellings) => {
                let has_joiner = spellings.joined.needle().len() < self.folded.len();
                has(folded, &spellings.as_written)
                    || (has_joiner && has(folded, &spellings.joined))
                    || (!joined.is_empty() && has(joined, &spellings.joined))
                    || spellings.spaced.iter().any(|spaced| has(folded, spaced))
            }
            Pattern::Address => folded.match_indices(&self.folded).any(|(at, address)| {
                let after = folded[at + address.len()..].trim_start_matches(['.', '-']);
                // An apostrophe after a letter is part of a name, as in `o'neil@`, and not a quote.
                let before = folded[..at].strip_suffix('\'');
                !before.is_some_and(|before| before.ends_with(extends_address))
                    && !folded[..at].ends_with(|c| extends_address(c) || "._+-".contains(c))
                    && !after.starts_with(extends_address)
            }),
            Pattern::Wildcard => {
                let mut words = folded.split(|c: char| c.is_whitespace() || c == SEPARATOR);
                words.any(|word| {
                    let mut parts = self.folded.split('*');
                    let rest = parts.try_fold(word, |rest, part| Some(rest.split_once(part)?.1));
                    rest.is_some()
                })
            }
        }
    }
}

/// Strips the punctuation that names and addresses are often pasted with, as in
/// `Lee, Sam <sam@example.com>.`
fn bare(word: &str) -> &str {
    const SIGNS: [char; 4] = ['<', '>', ',', ';'];
    let address = word.trim_matches(|c| SIGNS.contains(&c) || "().".contains(c));
    match word.trim_matches(SIGNS) {
        _ if is_address(address) && !word.starts_with('.') => address,
        "" => word,
        bare => bare,
    }
}

fn is_address(word: &str) -> bool {
    word.split_once('@').is_some_and(|(user, domain)| {
        !user.is_empty() && !word.contains(['*', ' ']) && domain.trim_end_matches('.').contains('.')
    })
}

/// Whether this character beside an address would make it a different address. The scripts from
/// Thai on, such as Chinese and Japanese, put no space around an address.
fn extends_address(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{e00}'
}

/// Writes `text` without the hyphens and apostrophes between its letters, or nothing if it has
/// none. Those between digits stay, since `1-2` is not `12`.
fn join_words(text: &str, joined: &mut String) {
    joined.clear();
    let mut copied = 0;
    for at in memchr::memchr2_iter(b'-', b'\'', text.as_bytes()) {
        if text[..at].ends_with(char::is_alphabetic)
            && text[at + 1..].starts_with(char::is_alphabetic)
        {
            joined.push_str(&text[copied..at]);
            copied = at + 1;
        }
    }
    if copied > 0 {
        joined.push_str(&text[copied..]);
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for Query {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Query {
    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
