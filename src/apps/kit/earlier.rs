//! Recognises what an earlier attempt at the same call has made, so that a repeat makes no twin.

use jiff::Timestamp;

use crate::action::Context;
use crate::text::dates;

/// An attempt whose outcome is unknown, by the time at which it began.
#[derive(Clone, Copy)]
pub struct EarlierAttempt(Timestamp);

impl EarlierAttempt {
    pub fn at(context: &Context) -> Option<Self> {
        context.doubtful_attempt().map(Self)
    }

    /// Whether the attempt can have made or changed an item with this date. Apple events give whole
    /// seconds.
    pub fn precedes(self, date: Option<Timestamp>) -> bool {
        date.is_some_and(|date| date.as_second() >= self.0.as_second())
    }

    /// The note for a result that is the attempt's work.
    pub fn note(self) -> String {
        let time = dates::shown(self.0);
        format!("The same call at {time} had worked, so this was not added again.")
    }
}
