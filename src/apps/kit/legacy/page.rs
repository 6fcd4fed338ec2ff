//! One page of a long list: whole items only, so that its JSON is never cut.

use serde::Serialize;

use crate::action::{Context, Profile};
use crate::error::{Error, Result};
use crate::text::quoted;

#[deprecated]
pub struct Page {
    start: usize,
    limit: usize,
    /// None for a program, which takes any length.
    room: Option<usize>,
    /// A local model spends a token on each digit, and one on about three other characters.
    digit_weight: usize,
}

impl Page {
    /// Leaves room for the keys around the list and for notes.
    const MARGIN_BYTES: usize = 500;

    pub fn new(cursor: Option<&str>, limit: usize, context: &Context) -> Result<Self> {
        let start = match cursor.map(str::trim) {
            None | Some("") => 0,
            Some(cursor) => cursor.parse().map_err(|_| {
                Error::bad_input(format!(
                    "{} is not a cursor. Pass the `next_cursor` of the last page, or leave it out.",
                    quoted(cursor)
                ))
            })?,
        };
        let bytes = context.page_bytes;
        Ok(Self {
            start,
            limit,
            room: (bytes < usize::MAX).then(|| bytes.saturating_sub(Self::MARGIN_BYTES)),
            digit_weight: if bytes <= Profile::Compact.max_result_bytes() {
                3
            } else {
                1
            },
        })
    }

    /// The position of its first item, and how many it may hold.
    pub fn window(&self) -> (usize, usize) {
        (self.start, self.limit)
    }

    /// The same page, sharing its room with the rest of a result.
    pub fn beside(&self, others: &impl Serialize) -> Self {
        Self {
            room: self
                .room
                .map(|room| room.saturating_sub(self.length(others))),
            ..*self
        }
    }

    /// This page's items, and the next cursor if any remain. Only this page is rendered.
    pub fn take<Item, Shown: Serialize>(
        &self,
        items: impl ExactSizeIterator<Item = Item>,
        render: impl FnMut(Item) -> Shown,
    ) -> (Vec<Shown>, Option<String>) {
        let total = items.len();
        let (mut page, mut used) = (Vec::new(), 0);
        for item in items.skip(self.start).take(self.limit).map(render) {
            if let Some(room) = self.room {
                used += self.length(&item) + 1;
                if used > room && !page.is_empty() {
                    break;
                }
            }
            page.push(item);
        }
        let end = self.start.saturating_add(page.len());
        (page, (end < total).then(|| end.to_string()))
    }

    fn length(&self, value: &impl Serialize) -> usize {
        self.weigh(&serde_json::to_string(value).unwrap_or_default())
    }

    fn weigh(&self, text: &str) -> usize {
        let digits = match self.digit_weight {
            1 => 0,
            weight => (weight - 1) * text.bytes().filter(u8::is_ascii_digit).count(),
        };
        text.len() + digits
    }
}
