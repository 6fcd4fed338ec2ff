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
/// Each letter adds a dozen tests, so a longer query is sent without [`respellings`].
pub const MAX_RESPELLED_BYTES: usize = 120;
/// The most letters between two joiners, as in `rock'n'roll` and `mother-in-law`.
const MAX_LINKING_LETTERS: usize = 3;
/// The longest words that are respelled at all, and with a link. Each form repeats the whole word,
/// and the query has to fit in one argument.
const MAX_WORD_BYTES: usize = 32;
const MAX_LINKED_WORD_BYTES: usize = 16;
const JOINERS: [char; 3] = ['-', '\'', '’'];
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

/// Returns a test that passes every name that the query matches, and some others. The caller must
/// match the names that it finds.
pub fn in_name(query: &Query) -> Option<String> {
    test_for(query, |term| {
        any([name_test(term, query)]
            .into_iter()
            .chain(loose_name_test(term)))
    })
}

/// Returns the test for a query in a file's name or text. The index has a text's words but not
/// their order, so a phrase is tested word by word.
pub fn in_name_or_text(query: &Query) -> Option<String> {
    test_for(query, |term| {
        let words = term.split(' ').filter(|it| !it.is_empty());
        let in_text = all(words.map(|word| text_test(word, query)));
        any([name_test(term, query)].into_iter().chain(in_text))
    })
}

/// Whether [`in_name_or_text`] asks for the other spellings of the query's words.
pub fn is_respelled(query: &Query) -> bool {
    query.as_str().len() <= MAX_RESPELLED_BYTES
}

fn text_test(word: &str, query: &Query) -> String {
    let has = |word: &str| format!("kMDItemTextContent == \"{}*\"cdw", escaped(word, "*"));
    let folded = fold_accents(word);
    let mut spellings = BTreeSet::from([word.to_lowercase(), folded.replace('\'', "’")]);
    if is_respelled(query) {
        spellings.extend(respellings(&folded, MAX_LINKING_LETTERS));
    }
    spellings.insert(folded.clone());
    spellings.retain(|it| !it.is_empty());
    // The index may end a word at a hyphen, and `car-t` would then find any car.
    spellings.retain(|it| *it == folded || it.chars().nth_back(1) != Some('-'));
    let is_word = |part: &str| !part.is_empty() && part.chars().all(char::is_alphabetic);
    let is_compound =
        folded.contains('-') && folded.split('-').all(|it| is_word(it) && it.len() > 1);
    let apart = all(folded.split('-').map(has)).filter(|_| is_compound);
    any(spellings.iter().map(|it| has(it)).chain(apart))
}

/// Returns a test for the names that have a term's letters and digits in order, whatever stands
/// between them. A name with one of [`LETTERS`] need not have those that it may stand for.
fn loose_name_test(term: &str) -> Option<String> {
    let in_order = |letters: &str| {
        let pattern = String::from_iter(letters.chars().flat_map(|c| [c, '*']));
        format!("kMDItemFSName == \"*{pattern}\"cd")
    };
    let mut letters = fold_accents(term);
    letters.retain(char::is_alphanumeric);
    let others = LETTERS
        .iter()
        .fold(letters.clone(), |rest, (plain, _)| rest.replace(plain, ""));
    let special = LETTERS.iter().filter(|(plain, _)| letters.contains(plain));
    // Without `c` and `d`, each of these finds only itself.
    let special = special.flat_map(|(_, own)| [(*own).to_owned(), own.to_uppercase()]);
    let special = special.filter(|own| !own.is_ascii());
    let has_special = any(special.map(|own| format!("kMDItemFSName == \"*{own}*\"")));
    let respelled = all([in_order(&others), has_special].into_iter()).filter(|_| others != letters);
    (!letters.is_empty()).then(|| any([in_order(&letters)].into_iter().chain(respelled)))
}

/// Builds a query's test from `test` for each term. Returns `None` if the caller gave no query, and
/// for `*` a test that every file passes.
fn test_for(query: &Query, test: impl Fn(&str) -> String) -> Option<String> {
    if query.is_empty() {
        return (!query.as_str().is_empty()).then(|| "kMDItemFSName == \"*\"".to_owned());
    }
    let has_all = |terms: &Vec<String>| {
        all(terms
            .iter()
            .map(|it| test(&it.replace(char::is_control, " "))))
    };
    Some(any(query.unfolded().iter().filter_map(has_all)))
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
        if is_respelled(query) {
            patterns.extend(respellings(&folded, 0).iter().map(|it| escaped(it, "*")));
        }
    }
    any(patterns
        .iter()
        .map(|it| format!("kMDItemFSName == \"*{it}*\"cd")))
}

/// The word without its joiners, and each form of that with one of [`LETTERS`], with one joiner, or
/// with two around a link of up to `max_link` letters.
fn respellings(folded: &str, max_link: usize) -> Vec<String> {
    let joined = folded.replace(['\'', '-'], "");
    let is_word = joined.chars().all(char::is_alphabetic);
    let word = if is_word { &joined } else { folded };
    let is_gap = |at: &usize| {
        word.get(*at..)
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()))
            && word[..*at].ends_with(char::is_alphabetic)
    };
    let mut all = vec![word.to_owned()];
    let max_link = match word.len() {
        ..=MAX_LINKED_WORD_BYTES => max_link,
        length if length <= MAX_WORD_BYTES => 0,
        _ => return all,
    };
    for (at, _) in word.char_indices() {
        let (start, rest) = word.split_at(at);
        for joiner in JOINERS.into_iter().filter(|_| is_gap(&at)) {
            all.push(format!("{start}{joiner}{rest}"));
            for next in (at + 1..=at + max_link).filter(is_gap) {
                let (link, end) = (&word[at..next], &word[next..]);
                all.push(format!("{start}{joiner}{link}{joiner}{end}"));
            }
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

fn all(tests: impl Iterator<Item = String>) -> Option<String> {
    let tests = Vec::from_iter(tests);
    (!tests.is_empty()).then(|| format!("({})", tests.join(" && ")))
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
