//! What it means for a name that a caller typed to be an item's whole name.

use super::fold::{fold, fold_accents, fold_look_alikes};

/// How closely two names agree, loosest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    /// The names differ in accents, as `Cafe` and `Café` do.
    IgnoringAccents,
    /// The names differ in look-alike characters, as `Ana's` and `Ana’s` do.
    LookAlike,
    /// At most their case or their Unicode form differs.
    Exact,
}

/// A name to compare with many others.
pub struct Name {
    folded: String,
    look_alike: String,
    key: String,
}

impl Name {
    pub fn new(given: &str) -> Self {
        Self {
            folded: fold(given),
            look_alike: fold_look_alikes(given),
            key: Self::key(given),
        }
    }

    /// Returns a key for indexing, which is equal for any two names that have a [`NameMatch`].
    pub fn key(name: &str) -> String {
        let is_simple = |byte: u8| byte.is_ascii_graphic() || byte == b' ';
        if name.bytes().all(is_simple) && !name.contains("  ") {
            return fold(name);
        }
        fold_accents(&fold_look_alikes(name))
    }

    /// Returns a key that sorts names as Finder does: without case or accents, with signs before
    /// digits and digits before letters, and with numbers by their value, so `2` precedes `10`.
    pub fn order(name: &str) -> Vec<u32> {
        const SIGNS: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
        const NUMBER: u32 = SIGNS.len() as u32;
        let (folded, mut key) = (fold_accents(name), Vec::with_capacity(name.len()));
        let mut rest = folded.as_str();
        while let Some(first) = rest.chars().next() {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            if digits == 0 {
                let sign = SIGNS.find(first);
                key.push(sign.map_or(NUMBER + 1 + u32::from(first), |place| place as u32));
            } else {
                // Of two numbers, the one with more digits is the greater.
                let number = rest[..digits].trim_start_matches('0');
                key.extend([NUMBER, number.len() as u32]);
                key.extend(number.bytes().map(u32::from));
            }
            rest = &rest[digits.max(first.len_utf8())..];
        }
        key
    }

    /// Returns a name's words, without case, accents or punctuation, for a person who is named by
    /// some of them. An apostrophe or a full stop splits no word, so `obrien` is `O’Brien`.
    pub fn words(name: &str) -> Vec<String> {
        let mut folded = fold_accents(name);
        folded.retain(|c| c != '\'' && c != '.');
        let words = folded.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
        words.filter(|it| !it.is_empty()).map(Into::into).collect()
    }

    /// Whether an item that is called `existing` keeps another from being given this name. People
    /// could not tell the two apart on a screen, whereas an accent can make another word.
    pub fn is_taken_by(&self, existing: &str) -> bool {
        self.name_match(existing) >= Some(NameMatch::LookAlike)
    }

    pub fn name_match(&self, name: &str) -> Option<NameMatch> {
        if Self::key(name) != self.key {
            None
        } else if fold(name) == self.folded {
            Some(NameMatch::Exact)
        } else if fold_look_alikes(name) == self.look_alike {
            Some(NameMatch::LookAlike)
        } else {
            Some(NameMatch::IgnoringAccents)
        }
    }
}

/// Returns the items that share the best [`NameMatch`], so that a looser match counts only when no
/// item has a closer match.
pub fn closest<T>(items: impl IntoIterator<Item = (T, Option<NameMatch>)>) -> Vec<T> {
    let (mut best, mut found) = (NameMatch::IgnoringAccents, Vec::new());
    for (item, name_match) in items {
        let Some(name_match) = name_match.filter(|name_match| *name_match >= best) else {
            continue;
        };
        if name_match > best {
            (best, found) = (name_match, Vec::new());
        }
        found.push(item);
    }
    found
}
