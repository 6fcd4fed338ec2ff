//! The cursor of a long text that may change between pages, such as a web page or a terminal's
//! output. Every page comes from the text as it was for the first, so none repeats or skips.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::cursor::not_a_cursor;
use crate::error::{Error, Result};
use crate::text::fingerprint;

/// How many texts that were read in part this process keeps in memory.
const REMEMBERED: usize = 8;

static RECENT: Mutex<VecDeque<Arc<str>>> = Mutex::new(VecDeque::new());

/// The end of a text from which it is paged.
#[derive(Clone, Copy)]
pub enum PagedFrom {
    Start,
    End,
}

/// The part of a text that has yet to be shown, known by its length and its hash.
#[derive(Clone, Copy)]
pub struct Unread {
    bytes: usize,
    hash: u32,
}

impl Unread {
    /// Keeps `whole`, and returns the cursor for its part `rest`, unless that is empty.
    pub fn cursor(whole: &Arc<str>, rest: &str) -> Option<String> {
        if rest.is_empty() {
            return None;
        }
        let mut recent = RECENT.lock();
        recent.retain(|text| text != whole);
        recent.push_front(Arc::clone(whole));
        recent.truncate(REMEMBERED);
        Some(format!("{:x}-{:x}", rest.len(), hash(rest)))
    }

    pub fn parse(cursor: &str) -> Result<Self> {
        let parsed = cursor.trim().split_once('-').and_then(|(bytes, hash)| {
            Some(Self {
                bytes: usize::from_str_radix(bytes, 16).ok()?,
                hash: u32::from_str_radix(hash, 16).ok()?,
            })
        });
        parsed.ok_or_else(|| not_a_cursor(cursor))
    }

    /// Returns the text to go on in, and how many of its bytes are unread. That is `current` if its
    /// unread part is still the same, which serves another process too.
    pub fn resume(
        unread: Option<Self>,
        current: &str,
        from: PagedFrom,
    ) -> Result<(Arc<str>, usize)> {
        let Some(Self {
            bytes,
            hash: wanted,
        }) = unread
        else {
            return Ok((current.into(), current.len()));
        };
        let has_it = |text: &Arc<str>| {
            let rest = match from {
                PagedFrom::Start => text.len().checked_sub(bytes).and_then(|at| text.get(at..)),
                PagedFrom::End => text.get(..bytes),
            };
            rest.is_some_and(|rest| hash(rest) == wanted)
        };
        let earlier = RECENT.lock().clone();
        let text = [current.into()].into_iter().chain(earlier).find(has_it);
        let problem = "The text has changed since the last page. Start again without `cursor`.";
        Ok((text.ok_or(Error::not_found(problem))?, bytes))
    }
}

fn hash(text: &str) -> u32 {
    fingerprint(text.as_bytes()) as u32
}
