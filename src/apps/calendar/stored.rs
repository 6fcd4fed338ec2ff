//! What Apple events do not say about a series, read from Calendar's database: its time zone, and
//! the occurrences that were deleted or changed on their own.

use std::collections::HashMap;
use std::ops::Range;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use rusqlite::Row;

use super::event::Event;
use crate::apps::eventkit::{Backend, moment, stored_time};
use crate::apps::kit::database;

/// Gives a row for each series, and one more for each of its exceptions.
const SERIES: &str = "
    SELECT UUID, start_tz, NULL, NULL, NULL, NULL FROM CalendarItem WHERE has_recurrences
    UNION ALL
    SELECT series.UUID, series.start_tz, gone.date, NULL, NULL, NULL
    FROM ExceptionDate gone JOIN CalendarItem series ON series.ROWID = gone.owner_id
    UNION ALL
    SELECT series.UUID, series.start_tz, own.orig_date, own.start_date, own.UUID, own.summary
    FROM CalendarItem own JOIN CalendarItem series ON series.ROWID = own.orig_item_id";
/// An exception that is this near to an occurrence, but not on it, may still be meant for it.
const NEAR: SignedDuration = SignedDuration::from_hours(14);

/// An occurrence that is not where its rule puts it.
pub struct Exception {
    pub usual_start: Timestamp,
    /// What it became, unless it was deleted. This has only an id, a title and a start.
    pub edited: Option<Event>,
}

#[derive(Default)]
struct Series {
    zone: Option<String>,
    exceptions: Vec<Exception>,
}

/// Each series by its id. There are none if the database cannot be read.
#[derive(Default)]
pub struct Stored(HashMap<String, Series>);

fn read_row(row: &Row) -> rusqlite::Result<(String, Option<String>, Option<Exception>)> {
    let time = |column| stored_time(row, column);
    let text = |column: usize| database::text(row, column).map(String::from);
    let (id, title) = (text(4)?, text(5)?);
    let edited = time(3)?.map(|start| Event {
        id,
        title,
        start,
        end: start,
        ..Event::default()
    });
    let exception = time(2)?.map(|usual_start| Exception {
        usual_start,
        edited,
    });
    Ok((text(0)?, row.get(1)?, exception))
}

impl Stored {
    pub async fn read(backend: &Backend) -> Self {
        let mut all = HashMap::<String, Series>::new();
        let rows = backend.stored_rows(SERIES, read_row).await;
        for (id, zone, exception) in rows.into_iter().flatten() {
            let series = all.entry(id).or_default();
            series.zone = zone.filter(|name| moment::zone_called(name).is_some());
            series.exceptions.extend(exception);
        }
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn exceptions(&self, id: &str) -> &[Exception] {
        self.0.get(id).map_or(&[], |series| &series.exceptions)
    }

    /// Gives an event that Apple events read its zone, or marks a series that the database lacks.
    pub fn complete(&self, mut event: Event) -> Event {
        match self.0.get(&event.id) {
            Some(series) => event.zone.clone_from(&series.zone),
            None => event.unconfirmed = event.repeats(),
        }
        event
    }

    /// Returns a completed event's occurrences in `range`, without those that are exceptions.
    pub fn occurrences(&self, event: &Event, range: &Range<Timestamp>) -> Vec<Event> {
        // A time with no zone is stored as that time on the clock in UTC, or as the local one.
        let is_floating = event.all_day || event.zone.is_none();
        let usual = |exception: &Exception| {
            let floating = moment::instant(TimeZone::UTC.to_datetime(exception.usual_start));
            [Some(exception.usual_start), is_floating.then_some(floating)]
        };
        let usual = Vec::from_iter(self.exceptions(&event.id).iter().map(usual));
        let mut occurrences = event.occurrences(range);
        occurrences.retain(|own| !usual.iter().any(|times| times.contains(&Some(own.start))));
        for own in &mut occurrences {
            let is_near = |time: &Timestamp| time.duration_until(own.start).abs() < NEAR;
            own.unconfirmed |= usual
                .iter()
                .any(|times| times.iter().flatten().all(is_near));
        }
        occurrences
    }
}
