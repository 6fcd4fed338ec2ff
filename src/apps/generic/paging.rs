//! Pages a collection for `apps.get`, so that no object is skipped or repeated when others come or
//! go between pages.
//!
//! With no filter or sort only the page's range is read, since a large mailbox takes minutes to
//! read whole. The cursor then holds a position and the ids on both sides of it. All the rows are
//! read only if another object has come to be at that position.

use super::rows::{RowObject, Rows};
use crate::apps::kit::{Listed, Listing, Page, SortKey};
use crate::error::{Error, Result};

pub struct Pager {
    page: Page,
    method: Method,
}

enum Method {
    /// The position of the page's first object. This is for objects without ids.
    Position(usize),
    /// Pages objects with ids in the app's own order. The first page has no boundary.
    Boundary(Option<Boundary>),
    /// Pages by the ids already shown. This is for filtered or sorted objects, which are all read.
    Unseen,
}

/// Where the last page ended: the next position, and hashes of the ids before and at it.
#[derive(Clone, Copy)]
struct Boundary {
    position: usize,
    last_id: u32,
    next_id: u32,
}

impl Pager {
    pub fn new(page: Page, has_ids: bool, is_filtered: bool) -> Result<Self> {
        let method = match page.start() {
            // A cursor that is a plain number is a position, with ids or without.
            Ok(start @ 1..) => Method::Position(start),
            start if !has_ids => Method::Position(start?),
            _ if is_filtered => Method::Unseen,
            _ => Method::Boundary(page.after()?.map(Boundary::from_key)),
        };
        Ok(Self { page, method })
    }

    pub fn limit(&self) -> usize {
        self.page.limit()
    }

    /// Returns the first row to read and the number of rows. One row past the page shows whether
    /// there is another page.
    pub fn range(&self) -> (usize, usize) {
        let first = match self.method {
            Method::Position(position) | Method::Boundary(Some(Boundary { position, .. })) => {
                position
            }
            _ => 0,
        };
        (first, self.limit().saturating_add(1))
    }

    /// Whether the objects have shifted, so that the range that was read is not the next page.
    pub fn is_stale(&self, rows: &Rows) -> bool {
        let (Method::Boundary(Some(boundary)), Some(_)) = (&self.method, rows.first) else {
            return false;
        };
        rows.objects().first().map(short_id) != Some(boundary.next_id)
    }

    /// Renders the page. `objects` are all that match, or only the range if `rows` holds a range.
    pub fn list<'a, T: Listed>(
        &self,
        rows: &Rows,
        objects: &[RowObject<'a>],
        mut render: impl FnMut(RowObject<'a>) -> T,
    ) -> Result<Listing<T>> {
        let first = rows.first.unwrap_or(0);
        let total = first + objects.len();
        let listing = match self.method {
            Method::Unseen => self
                .page
                .list(objects, |it| it.id_hash(), |it| render(*it))?,
            Method::Position(start) => {
                let from_start = objects.iter().skip(start - first).map(|it| render(*it));
                self.page.list_by_position(total, from_start)?
            }
            Method::Boundary(boundary) => {
                let start = match boundary {
                    Some(boundary) if rows.first.is_none() => boundary.find_in(objects)?,
                    _ => 0,
                };
                let indexes = Vec::from_iter((start..objects.len()).take(self.range().1));
                let boundary_after = |&index: &usize| {
                    let [last, next] = [index, index + 1].map(|it| short_id(&objects[it]));
                    Boundary::key(first + index + 1, last, next)
                };
                (self.page).list_sorted(&indexes, boundary_after, |&index| render(objects[index]))
            }
        };
        Ok(match rows.first {
            Some(_) => listing.without_total(),
            None => listing.with_total(total),
        })
    }
}

impl Boundary {
    fn key(position: usize, last_id: u32, next_id: u32) -> SortKey {
        (
            position as i64,
            i64::from(last_id) << 32 | i64::from(next_id),
        )
    }

    fn from_key((position, ids): SortKey) -> Self {
        Self {
            position: position as usize,
            last_id: (ids >> 32) as u32,
            next_id: ids as u32,
        }
    }

    /// Where the next page starts among all the objects as they are now.
    fn find_in(self, objects: &[RowObject]) -> Result<usize> {
        if objects.get(self.position).map(short_id) == Some(self.next_id) {
            return Ok(self.position);
        }
        let find = |id| objects.iter().position(|object| short_id(object) == id);
        let start = find(self.next_id).or_else(|| Some(find(self.last_id)? + 1));
        start.ok_or_else(|| {
            Error::not_found(
                "The objects at which the last page ended are gone. Start again without `cursor`.",
            )
        })
    }
}

fn short_id(object: &RowObject) -> u32 {
    object.id_hash() as u32
}
