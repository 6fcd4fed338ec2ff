//! Fewer copies of a series in a search without dates, where they would bury the other matches.

use std::collections::HashMap;

use jiff::Timestamp;

use super::event::Event;
use crate::action::Context;

const COMING: usize = 3;

/// Takes events in order of their starts. Gives a note if any was left out.
pub fn keep_nearest(events: &mut Vec<Event>, context: &Context) -> Option<String> {
    let (now, total) = (Timestamp::now(), events.len());
    let (past, coming): (Vec<_>, Vec<_>) = events.drain(..).partition(|event| event.end < now);
    *events = first_of_each_series(past.into_iter().rev(), context.max_items(1));
    events.extend(first_of_each_series(coming, context.max_items(COMING)));
    events.sort_by(Event::in_order);
    let left_out = total - events.len();
    (left_out > 0).then(|| {
        format!(
            "A series shows only its most recent time and its next {COMING}, which leaves out {left_out}. Give `start` and `end` to see them all."
        )
    })
}

/// An occurrence that was changed on its own is no copy, so it stays.
fn first_of_each_series(events: impl IntoIterator<Item = Event>, most: usize) -> Vec<Event> {
    let mut seen = HashMap::new();
    let is_kept = |event: &Event| {
        if event.detached || !event.repeats() {
            return true;
        }
        let series = (event.calendar.clone(), event.id.clone());
        *seen.entry(series).and_modify(|n| *n += 1).or_insert(1) <= most
    };
    events.into_iter().filter(is_kept).collect()
}
