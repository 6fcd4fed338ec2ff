//! Decides which columns of a calendar a search by Apple events reads. It takes the few that narrow
//! the search, and then the remaining events one by one if that is quicker than more columns.

use std::cmp::Reverse;

use super::apple_events;
use super::event::Event;
use crate::apps::eventkit::Backend;
use crate::apps::eventkit::columns::{Columns, FromColumns, Stage};
use crate::error::Result;
use crate::macos::apple_events::{Op, Value, jxa_name};

/// All that a list of events shows.
const SHOWN: [&str; 8] = [
    "end date",
    "recurrence",
    "start date",
    "uid",
    "summary",
    "allday event",
    "location",
    "status",
];
/// One Apple event costs about as much as this many cells of a column.
const CELLS_PER_READ: usize = 40;
/// The budget of Apple events for a search, on average for each calendar, however many events match.
const READS_PER_CALENDAR: usize = 15;
/// The part of that budget which listing the calendars has already spent.
const LISTING_READS: usize = 2;

impl FromColumns for Event {
    fn blank(calendar: &str) -> Self {
        Self {
            calendar: calendar.to_owned(),
            ..Self::default()
        }
    }

    fn fill(&mut self, term: &str, cell: &Value) {
        apple_events::fill(self, term, cell);
    }

    /// Stages after the first are skipped once few events are left, so the caller must filter again.
    async fn read_columns(
        backend: &mut Backend,
        calendars: &[String],
        stages: &[Stage<Self>],
    ) -> Result<Vec<Columns<Self>>> {
        let mut all = Vec::new();
        for calendar in calendars {
            let mut columns = Columns::of_one(backend, calendar)?;
            for stage in stages {
                if !is_nearly_done(&columns) {
                    columns.run(backend, stage).await?;
                }
            }
            all.push(columns);
        }
        // The largest gain most from reading their events singly, so they get the spare reads first.
        all.sort_by_key(|columns| Reverse(columns.height()));
        let planned: usize = all.iter().map(|it| it.cells.len() + fewest_reads(it)).sum();
        let mut spare = (READS_PER_CALENDAR * all.len()).saturating_sub(LISTING_READS + planned);
        for columns in &mut all {
            let mut terms = unread(columns);
            // Reading the first column again proves that the rows still line up.
            terms.extend(columns.cells.first().map(|(term, _)| *term));
            let extra = columns.rows.len() - fewest_reads(columns);
            if extra <= spare && columns.rows.len() <= terms.len() * column_cost(columns) {
                spare -= extra;
                if read_singly(backend, columns).await? {
                    continue;
                }
            }
            columns.read(backend, &terms).await?;
        }
        Ok(all)
    }
}

/// How many single reads take as long as one column.
fn column_cost(columns: &Columns<Event>) -> usize {
    1 + columns.height() / CELLS_PER_READ
}

/// Whether reading the remaining events singly costs no more than one further column.
fn is_nearly_done(columns: &Columns<Event>) -> bool {
    let budget = READS_PER_CALENDAR.saturating_sub(LISTING_READS + columns.cells.len());
    !columns.cells.is_empty() && columns.rows.len() <= column_cost(columns).min(budget)
}

fn unread(columns: &Columns<Event>) -> Vec<&'static str> {
    let is_unread = |term: &&str| columns.cells.iter().all(|(read, _)| read != term);
    SHOWN.into_iter().filter(is_unread).collect()
}

/// The fewest Apple events that would finish this calendar, by either way of reading.
fn fewest_reads(columns: &Columns<Event>) -> usize {
    columns.rows.len().min(unread(columns).len() + 1)
}

/// Reads each remaining event whole. Gives false if Calendar will not give its properties at once.
async fn read_singly(backend: &mut Backend, columns: &mut Columns<Event>) -> Result<bool> {
    if columns.rows.is_empty() {
        return Ok(true);
    }
    let read = |(at, _): &(usize, Event)| Op::get(columns.collection.at(*at).to("properties"));
    let ops = Vec::from_iter(columns.rows.iter().map(read));
    let records = backend.session().await?.each(&ops).await?;
    let mut rows = Vec::new();
    for ((at, partial), record) in columns.rows.iter().zip(records) {
        let record = record.unwrap_or_default();
        let Some(event) = apple_events::from_record(&partial.calendar, &record) else {
            return Ok(false);
        };
        let is_blank = |value: &Value| *value == Value::Null || value.text() == Some("");
        columns.is_aligned &= columns.cells.iter().all(|(term, cells)| {
            let own = record.field(&jxa_name(term));
            let cell = cells.get(*at).unwrap_or(&Value::Null);
            own == cell || (is_blank(own) && is_blank(cell))
        });
        rows.push((*at, event));
    }
    columns.rows = rows;
    Ok(true)
}
