//! Finds events by Apple events, where each column of a calendar costs seconds. It reads the few
//! columns that decide, and then only the events that are left.

use std::cmp::Reverse;
use std::ops::Range;

use jiff::Timestamp;

use super::event::Event;
use super::scripted;
use super::scripted::fill;
use crate::apps::eventkit::{Store, Words};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value, jxa_name};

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
/// On average, however many events match.
const READS_PER_CALENDAR: usize = 15;
/// Those that listing the calendars has already taken.
const LISTING_READS: usize = 2;
const TRIES_WHILE_CHANGING: usize = 3;

/// One calendar's events that may still match, by position.
struct Scan {
    calendar: String,
    events: Path,
    rows: Vec<(usize, Event)>,
    columns: Vec<(&'static str, Vec<Value>)>,
    /// False once two reads have disagreed.
    is_aligned: bool,
}

/// A series comes once, at its first date, if it has an occurrence in the range or we cannot tell.
pub async fn matching(
    store: &mut Store,
    calendars: &[String],
    range: &Range<Timestamp>,
    words: &Words,
) -> Result<Vec<Event>> {
    let is_match = |event: &Event| event.has_strange_rule || !event.occurrences(range).is_empty();
    for _ in 0..TRIES_WHILE_CHANGING {
        let mut scans = Vec::new();
        for calendar in calendars {
            let events = store.container(calendar)?.path.to("events");
            let mut scan = Scan {
                calendar: calendar.clone(),
                events,
                rows: Vec::new(),
                columns: Vec::new(),
                is_aligned: true,
            };
            let session = store.app().await?;
            if !words.is_empty() {
                let terms: &[_] = if words.are_a_title {
                    &["summary"]
                } else {
                    &["summary", "location", "description"]
                };
                scan.narrow(session, terms, |event| event.mentions(words))
                    .await?;
            }
            if !scan.is_nearly_done() {
                scan.narrow(session, &["end date", "recurrence"], |event| {
                    event.repeats() || event.end >= range.start
                })
                .await?;
            }
            if !scan.is_nearly_done() {
                scan.narrow(session, &["start date"], is_match).await?;
            }
            scans.push(scan);
        }
        // The largest gain most from reading their events singly, so they get the spare reads first.
        scans.sort_by_key(|scan| Reverse(scan.len()));
        let planned: usize = scans
            .iter()
            .map(|scan| scan.columns.len() + scan.fewest_reads())
            .sum();
        let mut spare = (READS_PER_CALENDAR * scans.len()).saturating_sub(LISTING_READS + planned);
        for scan in &mut scans {
            scan.finish(store.app().await?, &mut spare).await?;
        }
        if scans.iter().all(|scan| scan.is_aligned) {
            let events = scans
                .into_iter()
                .flat_map(|scan| scan.rows)
                .map(|(_, event)| event.normalised());
            return Ok(events.filter(is_match).collect());
        }
    }
    Err(Error::failed(
        "The events in Calendar kept changing while they were read. Try again in a moment.",
    ))
}

impl Scan {
    fn len(&self) -> usize {
        self.columns.first().map_or(0, |(_, cells)| cells.len())
    }

    /// Whether reading the rest singly costs no more than one further column.
    fn is_nearly_done(&self) -> bool {
        let affordable = (1 + self.len() / CELLS_PER_READ)
            .min(READS_PER_CALENDAR.saturating_sub(LISTING_READS + self.columns.len()));
        !self.columns.is_empty() && self.rows.len() <= affordable
    }

    fn unread(&self) -> Vec<&'static str> {
        SHOWN
            .into_iter()
            .filter(|term| self.columns.iter().all(|(read, _)| read != term))
            .collect()
    }

    fn fewest_reads(&self) -> usize {
        self.rows.len().min(self.unread().len() + 1)
    }

    async fn narrow(
        &mut self,
        session: &mut Session,
        terms: &[&'static str],
        keep: impl Fn(&Event) -> bool,
    ) -> Result<()> {
        let ops: Vec<Op> = terms
            .iter()
            .map(|term| Op::get(self.events.to(term)))
            .collect();
        for (term, column) in terms.iter().zip(session.all(&ops).await?) {
            let Value::List(cells) = column else {
                return Err(Error::failed(format!(
                    "Calendar gave no list for `{term}`."
                )));
            };
            if self.columns.is_empty() {
                self.rows = (0..cells.len())
                    .map(|index| {
                        (
                            index,
                            Event {
                                calendar: self.calendar.clone(),
                                ..Event::default()
                            },
                        )
                    })
                    .collect();
            } else {
                self.is_aligned &= cells.len() == self.len()
                    && self
                        .columns
                        .iter()
                        .all(|(read, earlier)| read != term || *earlier == cells);
            }
            for (index, event) in &mut self.rows {
                fill(event, term, cells.get(*index).unwrap_or(&Value::Null));
            }
            self.columns.push((term, cells));
        }
        self.rows.retain(|(_, event)| keep(event));
        Ok(())
    }

    async fn finish(&mut self, session: &mut Session, spare: &mut usize) -> Result<()> {
        let mut terms = self.unread();
        // The first column again proves that the rows still line up.
        terms.extend(self.columns.first().map(|(term, _)| *term));
        let extra = self.rows.len() - self.fewest_reads();
        if extra <= *spare && self.rows.len() <= terms.len() * (1 + self.len() / CELLS_PER_READ) {
            *spare -= extra;
            if self.read_singly(session).await? {
                return Ok(());
            }
        }
        self.narrow(session, &terms, |_| true).await
    }

    /// False if Calendar will not give an event's properties at once.
    async fn read_singly(&mut self, session: &mut Session) -> Result<bool> {
        if self.rows.is_empty() {
            return Ok(true);
        }
        let ops: Vec<Op> = self
            .rows
            .iter()
            .map(|(index, _)| Op::get(self.events.at(*index).to("properties")))
            .collect();
        let records = session.each(&ops).await?;
        let mut rows = Vec::new();
        for ((index, _), record) in self.rows.iter().zip(records) {
            let Some((event, record)) = record
                .ok()
                .and_then(|record| Some((scripted::from_record(&self.calendar, &record)?, record)))
            else {
                return Ok(false);
            };
            let is_blank = |value: &Value| *value == Value::Null || value.text() == Some("");
            self.is_aligned &= self.columns.iter().all(|(term, cells)| {
                let (own, cell) = (
                    record.field(&jxa_name(term)),
                    cells.get(*index).unwrap_or(&Value::Null),
                );
                own == cell || (is_blank(own) && is_blank(cell))
            });
            rows.push((*index, event));
        }
        self.rows = rows;
        Ok(true)
    }
}
