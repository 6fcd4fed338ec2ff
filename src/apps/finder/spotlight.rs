//! Writes Spotlight's queries and runs them. The caller's words only ever go inside quoted values.
//!
//! After a value, `c` ignores case, `d` ignores accents, and `w` matches the words of a text.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::action::Context;
use crate::apps::kit::{Mac, Query};
use crate::error::{Error, Result};
use crate::text::dates::PastRange;
use crate::text::fold_accents;

const DEADLINE: Duration = Duration::from_secs(40);
/// Each letter adds three tests, so a longer query is sent without [`respellings`].
const MAX_RESPELLED_BYTES: usize = 120;
/// The letters that [`Query`] takes for plain ones, although they have no accent to ignore.
const LETTERS: [(&str, &str); 7] = [
    ("o", "ø"),
    ("l", "ł"),
    ("d", "đ"),
    ("i", "ı"),
    ("ae", "æ"),
    ("oe", "œ"),
    ("ss", "ß"),
];

pub fn in_name(query: &Query) -> Option<String> {
    test_for(query, |term| name_test(term, query))
}

/// Returns the test for a query in a file's name or text. The index has a text's words but not
/// their order, so a phrase is tested word by word.
pub fn in_name_or_text(query: &Query) -> Option<String> {
    let has = |word: &str| format!("kMDItemTextContent == \"{}*\"cdw", escaped(word, "*"));
    let in_text = |word: &str| {
        let spellings = [
            word.to_owned(),
            word.replace('\'', "’"),
            word.replace('’', "'"),
        ];
        any(BTreeSet::from(spellings).iter().map(|word| has(word)))
    };
    test_for(query, |term| {
        let words = Vec::from_iter(term.split(' ').filter(|it| !it.is_empty()).map(in_text));
        let in_text = (!words.is_empty()).then(|| format!("({})", words.join(" && ")));
        any([name_test(term, query)].into_iter().chain(in_text))
    })
}

/// Builds a query's test from `test` for each term. Returns `None` if the caller gave no query, and
/// for `*` a test that every file passes.
fn test_for(query: &Query, test: impl Fn(&str) -> String) -> Option<String> {
    if query.is_empty() {
        return (!query.as_str().is_empty()).then(|| "kMDItemFSName == \"*\"".to_owned());
    }
    let all = |terms: &Vec<String>| {
        let tests = terms
            .iter()
            .map(|it| test(&it.replace(char::is_control, " ")));
        format!("({})", Vec::from_iter(tests).join(" && "))
    };
    Some(any(query.unfolded().iter().map(all)))
}

/// Returns the test for a term in a file's name. Spotlight compares letter for letter, so it is
/// given each spelling that [`Query`] would match.
fn name_test(term: &str, query: &Query) -> String {
    let folded = fold_accents(term);
    let mut patterns = BTreeSet::from([escaped(&term.to_lowercase(), "*")]);
    if folded.contains(char::is_alphanumeric) {
        // `?` is any one character, such as the narrow space in a screenshot's name.
        patterns.insert(escaped(&folded, "*").replace(' ', "?"));
        let look_alikes = [('\'', "’"), ('-', " "), ('-', "–")];
        patterns
            .extend(look_alikes.map(|(sign, other)| escaped(&folded.replace(sign, other), "*")));
        if query.as_str().len() <= MAX_RESPELLED_BYTES {
            let joined = folded.replace(['\'', '-'], "");
            let is_word = joined.chars().all(char::is_alphabetic);
            let spellings = respellings(if is_word { &joined } else { &folded });
            patterns.extend(spellings.iter().map(|it| escaped(it, "*")));
        }
    }
    any(patterns
        .iter()
        .map(|it| format!("kMDItemFSName == \"*{it}*\"cd")))
}

/// The word, and each form of it that has one hyphen, one apostrophe or one of [`LETTERS`].
fn respellings(word: &str) -> Vec<String> {
    let mut all = vec![word.to_owned()];
    for (at, letter) in word.char_indices() {
        let (start, rest) = word.split_at(at);
        if letter.is_ascii_alphabetic() && start.ends_with(char::is_alphabetic) {
            all.extend(['-', '\'', '’'].map(|joiner| format!("{start}{joiner}{rest}")));
        }
        let respelled = |(plain, own)| Some(format!("{start}{own}{}", rest.strip_prefix(plain)?));
        all.extend(LETTERS.into_iter().filter_map(respelled));
    }
    all
}

pub fn named(name: &str) -> String {
    format!("kMDItemFSName == \"{}\"", escaped(name, ""))
}

pub fn any(tests: impl Iterator<Item = String>) -> String {
    format!("({})", Vec::from_iter(tests).join(" || "))
}

/// Escapes every character that Spotlight would act on, apart from these `wildcards`.
fn escaped(text: &str, wildcards: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        escaped.extend(("\\\"'*?".contains(c) && !wildcards.contains(c)).then_some('\\'));
        escaped.push(c);
    }
    escaped
}

pub fn changed_in(range: &PastRange) -> Vec<String> {
    let (since, until) = range.bounds();
    let test = |(operator, time): (&str, Option<jiff::Timestamp>)| {
        Some(format!(
            "kMDItemFSContentChangeDate {operator} $time.iso({:.0})",
            time?
        ))
    };
    [(">=", since), ("<=", until)]
        .into_iter()
        .filter_map(test)
        .collect()
}

pub async fn find(
    mac: &Mac,
    folder: &Path,
    query: &str,
    context: &Context,
) -> Result<Vec<PathBuf>> {
    let mdfind = mac
        .system
        .program("mdfind")
        .args(["-0", "-onlyin"])
        .arg(folder)
        .arg(query);
    let finished = context
        .cancel
        .run_until_cancelled(mdfind.run(DEADLINE))
        .await;
    let finished = finished.ok_or_else(Error::cancelled_before_start)??;
    if !finished.status.success() {
        // `mdfind` reports a query that it cannot parse on stdout.
        let cause = if finished.stdout.starts_with("Failed to create query") {
            "it did not understand the words. Try without punctuation".to_owned()
        } else {
            finished.error_message()
        };
        return Err(Error::failed(format!(
            "Spotlight could not search: {cause}."
        )));
    }
    let paths = finished.stdout.split_inclusive('\0').map(|piece| {
        let path = piece
            .strip_suffix('\0')
            .filter(|path| path.starts_with('/'));
        path.map(PathBuf::from)
    });
    let paths: Option<_> = paths.collect();
    paths.ok_or_else(|| Error::failed("Spotlight's answer was not a list of paths. Try again."))
}
