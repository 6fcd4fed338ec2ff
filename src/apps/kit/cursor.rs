//! Where the next page of a listing starts, such that it neither skips nor repeats an item when
//! items come, go or change their order between pages.

use std::collections::VecDeque;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use siphasher::sip::SipHasher13;

use crate::error::{Error, Result};
use crate::text::quoted;

/// How many of the latest [`Cursor::Unseen`] cursors this process remembers.
const REMEMBERED: usize = 128;

static RECENT: Mutex<VecDeque<(Bookmark, Shown)>> = Mutex::new(VecDeque::new());

/// An item's place in an order that never changes, such as a message's date and then its row.
pub type SortKey = (i64, i64);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cursor {
    /// The next page holds the first items not yet shown. This is for items that have ids.
    Unseen(Bookmark),
    /// The next page starts after this key. This is for items that a database pages.
    After { key: SortKey, shown: usize },
    /// The next page starts at this position. This is for items with no id, such as a table's rows.
    Position(usize),
}

/// A key into [`RECENT`], which holds the ids shown, so that a cursor is short enough for a model
/// to repeat.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Bookmark {
    /// A hash of the next item's id. A process that did not make the cursor starts at that item.
    next: u32,
    /// A hash of all the ids shown, which tells apart listings that have the same next item.
    digest: u16,
}

/// The hashes of the ids shown so far: the first `count` in `log`. The cursors of one listing share
/// a log, so remembering them all takes no more room than remembering the last.
#[derive(Clone, Default)]
pub(super) struct Shown {
    log: Arc<Mutex<Vec<u64>>>,
    count: usize,
    digest: u64,
}

impl Cursor {
    pub fn parse(text: &str) -> Result<Self> {
        let hex = |part: &str| u64::from_str_radix(part, 16).ok();
        let cursor = || match text.split('.').collect::<Vec<_>>()[..] {
            [position] => Some(Self::Position(position.parse().ok()?)),
            [next, digest] => Some(Self::Unseen(Bookmark {
                next: hex(next)?.try_into().ok()?,
                digest: hex(digest)?.try_into().ok()?,
            })),
            [shown, major, minor] => Some(Self::After {
                key: (hex(major)?.cast_signed(), hex(minor)?.cast_signed()),
                shown: shown.parse().ok()?,
            }),
            _ => None,
        };
        cursor().ok_or_else(|| not_a_cursor(text))
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position(position) => write!(formatter, "{position}"),
            Self::Unseen(Bookmark { next, digest }) => write!(formatter, "{next:x}.{digest:x}"),
            Self::After { key, shown } => write!(formatter, "{shown}.{:x}.{:x}", key.0, key.1),
        }
    }
}

/// Whether a cursor is only a position, which points at another item once an earlier one has gone.
pub fn is_position(cursor: &str) -> bool {
    matches!(Cursor::parse(cursor), Ok(Cursor::Position(_)))
}

pub(super) fn not_a_cursor(text: &str) -> Error {
    Error::bad_input(format!(
        "{} is not a cursor for this listing. Pass the `next_cursor` of the last page, or leave it out.",
        quoted(text)
    ))
}

/// Returns a hash for each id in turn. An id that repeats, as a track can in a playlist, gets a
/// different hash each time.
pub(super) fn hashes(ids: impl Iterator<Item: Hash>) -> impl Iterator<Item = u64> {
    let mut repeats: HashMap<u64, u64> = HashMap::default();
    ids.map(move |id| {
        let hash = stable_hash(id);
        let earlier = repeats
            .entry(hash)
            .and_modify(|count| *count += 1)
            .or_default();
        hash.wrapping_add(*earlier)
    })
}

fn stable_hash(value: impl Hash) -> u64 {
    let mut hasher = SipHasher13::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Shown {
    /// Returns what was shown before `bookmark`. `hashes` are those of the listing as it is now.
    pub fn before(bookmark: Bookmark, hashes: impl Iterator<Item = u64>) -> Result<Self> {
        if let Some((_, shown)) = RECENT.lock().iter().find(|(own, _)| *own == bookmark) {
            return Ok(shown.clone());
        }
        let mut earlier = Vec::new();
        for hash in hashes {
            if hash as u32 == bookmark.next {
                return Ok(Self::default().and(&earlier));
            }
            earlier.push(hash);
        }
        Err(Error::not_found(
            "The item at which that page would start is no longer in this listing. Start again without `cursor`.",
        ))
    }

    pub fn to_set(&self) -> HashSet<u64> {
        self.log.lock()[..self.count].iter().copied().collect()
    }

    /// Returns this record with the hashes in `page` added.
    pub fn and(self, page: &[u64]) -> Self {
        // One lock covers the check and the append, as two threads may go on from the same cursor.
        let mut shared = self.log.lock();
        let log = if shared.len() == self.count {
            shared.extend(page);
            Arc::clone(&self.log)
        } else {
            // This cursor was used before, and the log has gone on from it.
            Arc::new(Mutex::new([&shared[..self.count], page].concat()))
        };
        Self {
            log,
            count: self.count + page.len(),
            digest: stable_hash((self.digest, page)),
        }
    }

    /// Stores this record, and returns the cursor for a page that would now start at the item with
    /// the hash `next`.
    pub fn remember(self, next: u64) -> Cursor {
        let bookmark = Bookmark {
            next: next as u32,
            digest: self.digest as u16,
        };
        let mut recent = RECENT.lock();
        recent.retain(|(own, _)| *own != bookmark);
        recent.push_front((bookmark, self));
        recent.truncate(REMEMBERED);
        Cursor::Unseen(bookmark)
    }
}
