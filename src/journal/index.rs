//! The index beside each segment, which lets a search parse only the entries that may match. A line
//! has an entry's offset and time, and then its letters and digits, folded.

use jiff::Timestamp;
use memchr::memmem::Finder;

use super::entry::Entry;
use crate::text::{Query, fold_accents};

/// This ends the line of an undo. A search reads all of those, to tell what has been undone.
const UNDO_MARK: u8 = b'!';

/// Rules entries out by their lines. It lets through more than the query matches, and never less.
pub struct Sieve {
    query: Query,
    /// For each of the query's terms, the runs of letters that a matching entry must have.
    terms: Vec<Vec<Finder<'static>>>,
    before: i64,
}

pub(super) fn line(entry: &Entry, offset: u64) -> String {
    let mut line = format!("{offset} {} ", entry.time.as_microsecond());
    for text in entry.words() {
        line.extend(letters(&fold_accents(text)));
    }
    line.extend(entry.undoes.is_some().then_some(char::from(UNDO_MARK)));
    line
}

fn letters(folded: &str) -> impl Iterator<Item = char> {
    folded.chars().filter(|c| c.is_alphanumeric())
}

impl Sieve {
    /// Returns `None` if nothing would be ruled out.
    pub fn new(query: &Query, before: Option<Timestamp>) -> Option<Self> {
        let finder = |part| Finder::new(&String::from_iter(letters(part))).into_owned();
        let terms = query.terms().map(|term| term.split('*').map(finder));
        (!query.is_empty() || before.is_some()).then(|| Self {
            query: query.clone(),
            terms: terms.map(Iterator::collect).collect(),
            before: before.map_or(i64::MAX, Timestamp::as_microsecond),
        })
    }

    /// Returns the offsets of the entries to parse, in order.
    pub(super) fn offsets(&self, index: &[u8]) -> Vec<u64> {
        // Most searches for a rare word end here, without a look at any one line.
        if !self.passes(index) && memchr::memchr(UNDO_MARK, index).is_none() {
            return Vec::new();
        }
        let mut start = 0;
        let lines = memchr::memchr_iter(b'\n', index)
            .map(|end| &index[std::mem::replace(&mut start, end + 1)..end]);
        let mut offsets = Vec::from_iter(lines.filter_map(|line| self.offset(line)));
        // A write that failed after its index line leaves the same offset to the next entry.
        offsets.dedup();
        offsets
    }

    fn offset(&self, line: &[u8]) -> Option<u64> {
        let is_undo = line.last() == Some(&UNDO_MARK);
        if !is_undo && !self.passes(line) {
            return None;
        }
        let mut fields = line.split(|byte| *byte == b' ');
        let mut number = || str::from_utf8(fields.next()?).ok()?.parse::<i64>().ok();
        let (offset, time) = (number()?, number()?);
        (is_undo || time <= self.before).then_some(offset.cast_unsigned())
    }

    fn passes(&self, text: &[u8]) -> bool {
        let has = |parts: &Vec<Finder>| parts.iter().all(|part| part.find(text).is_some());
        let found = self
            .terms
            .iter()
            .enumerate()
            .filter(|(_, parts)| has(parts));
        (self.query).accepts(found.fold(0, |hits, (bit, _)| hits | 1 << bit))
    }
}
