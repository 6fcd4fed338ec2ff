//! Recognises the item that an earlier call made, when that call's outcome was unknown.

use jiff::{SignedDuration, Timestamp};

use crate::action::Context;

pub const MADE_EARLIER: &str =
    "The earlier call that was not confirmed had made it, so it was not made again.";

/// The same call as this one, made earlier and not confirmed.
#[derive(Clone, Copy)]
pub struct Attempt(Timestamp);

impl Attempt {
    pub fn before(context: &Context) -> Option<Self> {
        context.doubtful_attempt().map(Self)
    }

    /// Returns the earliest time that the words for `time` can have meant then, since `in 1 hour`
    /// moves with the clock. A due time is also rounded down to its minute.
    pub fn earliest(self, time: Timestamp) -> Timestamp {
        let elapsed = self.0.duration_until(Timestamp::now()) + SignedDuration::from_mins(1);
        time.checked_sub(elapsed).unwrap_or(time)
    }

    /// An item that is older than the attempt is the user's own, however alike it is.
    pub fn may_have_made(self, created: Option<Timestamp>) -> bool {
        created.is_some_and(|time| time.as_second() >= self.0.as_second())
    }
}
