//! Measures how much of a reply is left for a list, so that its JSON is never cut in the middle of
//! an item.

use serde::Serialize;

/// Leaves room for the keys around the list and for notes.
const MARGIN_BYTES: usize = 500;
/// A reply of no more than this is for a local model with a small context.
pub(super) const SMALL_REPLY_BYTES: usize = 3_000;

#[derive(Clone, Copy)]
pub struct ByteBudget {
    /// The bytes that are left, or `None` if a program reads the result, since that takes any
    /// length.
    bytes: Option<usize>,
    /// How many bytes a digit counts as. A local model spends a token on each digit, but only one
    /// on about three other characters.
    digit_weight: usize,
}

impl ByteBudget {
    /// Returns the room in a reply of `bytes`, where `usize::MAX` means no limit.
    pub fn in_reply_of(bytes: usize) -> Self {
        Self {
            bytes: (bytes < usize::MAX).then(|| bytes.saturating_sub(MARGIN_BYTES)),
            digit_weight: if bytes <= SMALL_REPLY_BYTES { 3 } else { 1 },
        }
    }

    /// Returns the room that is left once `others`, the rest of the result, has taken its share.
    pub fn beside(self, others: &impl Serialize) -> Self {
        let bytes = self
            .bytes
            .map(|bytes| bytes.saturating_sub(self.weigh(others)));
        Self { bytes, ..self }
    }

    /// Returns as many of the first items as fit. The very first is kept even if it does not fit.
    pub fn fill<T: Serialize>(self, items: impl Iterator<Item = T>) -> Vec<T> {
        let Some(bytes) = self.bytes else {
            return items.collect();
        };
        let (mut fitting, mut used) = (Vec::new(), 0);
        for item in items {
            used += self.weigh(&item) + 1;
            if used > bytes && !fitting.is_empty() {
                break;
            }
            fitting.push(item);
        }
        fitting
    }

    fn weigh(self, value: &impl Serialize) -> usize {
        let text = serde_json::to_vec(value).unwrap_or_default();
        let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
        text.len() + (self.digit_weight - 1) * digits
    }
}
