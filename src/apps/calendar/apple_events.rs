//! Reads and writes events by Apple events, when EventKit is not permitted or cannot do the job.

use std::cmp::Reverse;

use super::event::{ANSWERS, Attendee, Event, STATUSES};
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::columns::{Columns, FromColumns, Stage};
use crate::apps::eventkit::{Backend, Route, Rule};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Value, jxa_name};

const TERMS: [&str; 10] = [
    "uid",
    "summary",
    "description",
    "location",
    "url",
    "start date",
    "end date",
    "allday event",
    "recurrence",
    "status",
];
pub const PEOPLE: [&str; 2] = ["attendees.display name", "attendees.email"];
const ALARM_CLASSES: [&str; 3] = ["display alarm", "sound alarm", "mail alarm"];
/// The terms for the fields that a listing of events shows.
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
/// The budget of Apple events for a search, on average for each calendar, however many events
/// match.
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

    fn fill(&mut self, term: &str, value: &Value) {
        let text = value.text().unwrap_or_default();
        match term {
            "uid" => self.id = text.to_owned(),
            "summary" => self.title = text.to_owned(),
            "description" => self.notes = text.to_owned(),
            "location" => self.location = text.to_owned(),
            "url" => self.url = text.to_owned(),
            "start date" => self.start = value.date().unwrap_or_default(),
            "end date" => self.end = value.date().unwrap_or_default(),
            "allday event" => self.all_day = value.flag() == Some(true),
            "status" => self.status = number_of(&STATUSES, text),
            _ if PEOPLE.contains(&term) => {
                let values = value.items();
                self.attendees.resize_with(values.len(), Attendee::default);
                for (person, value) in self.attendees.iter_mut().zip(values) {
                    let field = match term == PEOPLE[0] {
                        true => &mut person.name,
                        false => &mut person.url,
                    };
                    value.text().unwrap_or_default().clone_into(field);
                }
            }
            _ if text.is_empty() => {}
            _ => {
                self.rule = Rule::from_text(text);
                self.has_unreadable_rule = self.rule.is_none();
            }
        }
    }

    /// Reads the few columns that narrow the search, and then the remaining events one by one if
    /// that is quicker than more columns.
    ///
    /// Stages after the first are skipped once few events are left, so the caller must filter
    /// again.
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
        // The largest calendars gain most from reading events singly, so they get the spare reads
        // first.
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

/// Reads each remaining event whole. Returns false if Calendar will not give an event's properties
/// in one read.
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
        let Some(event) = from_record(&partial.calendar, &record) else {
            return Ok(false);
        };
        let is_blank = |value: &Value| *value == Value::Null || value.text() == Some("");
        columns.is_aligned &= columns.cells.iter().all(|(term, cells)| {
            let own = record.field(&jxa_name(term));
            let cell = cells.get(*at).unwrap_or(&Value::Null);
            PEOPLE.contains(term) || own == cell || (is_blank(own) && is_blank(cell))
        });
        rows.push((*at, event));
    }
    columns.rows = rows;
    Ok(true)
}

/// EventKit's number for one of the dictionary's `names`.
fn number_of(names: &[&str], name: &str) -> usize {
    names.iter().position(|own| *own == name).unwrap_or(0)
}

/// Reads an event from its `properties`. Gives `None` if the record is not an event's.
fn from_record(calendar: &str, record: &Value) -> Option<Event> {
    let mut event = Event::blank(calendar);
    for term in TERMS {
        event.fill(term, record.field(&jxa_name(term)));
    }
    record.field("startDate").date()?;
    // `uid` has the code of `id`, and a record may use either name.
    let id = record.field("uid").text().or(record.field("id").text())?;
    event.id = id.to_owned();
    Some(event)
}

/// Returns whether the event is in this calendar. The calendar's ids are read, since Apple does not
/// promise that a look-up by id keeps to one calendar.
async fn holds(session: &mut Session, calendar: &Path, id: &str) -> Result<bool> {
    let ids = session.get(calendar.to("events.uid")).await?;
    Ok(ids.items().iter().any(|own| own.text() == Some(id)))
}

pub async fn find(backend: &mut Backend, calendars: &[String], id: &str) -> Result<Option<Event>> {
    for calendar in calendars {
        let home = backend.container(calendar)?.path.clone();
        let session = backend.session().await?;
        if !holds(session, &home, id).await? {
            continue;
        }
        let path = home.to("events").id(id);
        let record = session.try_one(Op::get(path.to("properties"))).await?;
        let mut event = match record.ok().and_then(|it| from_record(calendar, &it)) {
            Some(event) => event,
            None => {
                let ops = TERMS.map(|term| Op::get(path.to(term)));
                let record = Value::record(TERMS.into_iter().zip(session.all(&ops).await?));
                from_record(calendar, &record)
                    .ok_or_else(|| Error::failed("Calendar gave the event no start."))?
            }
        };
        event.attendees = attendees(session, &path).await?;
        event.alarms = alarms(session, &path).await?;
        return Ok(Some(event));
    }
    Ok(None)
}

/// Returns the path by which Apple events reach an event, whichever route read the event.
pub async fn path_of(backend: &mut Backend, event: &Event) -> Result<Path> {
    let (route, calendar) = (backend.route(), backend.container(&event.calendar)?.clone());
    if route == Route::AppleEvents {
        return Ok(calendar.path.to("events").id(&*event.id));
    }
    let (session, calendars) = (backend.session().await?, Path::app().to("calendars"));
    let names = session.get(calendars.to("name")).await?;
    for (index, name) in names.items().iter().enumerate() {
        if name.text() == Some(&calendar.name)
            && holds(session, &calendars.at(index), &event.id).await?
        {
            return Ok(calendars.at(index).to("events").id(&*event.id));
        }
    }
    Err(Error::not_found(
        "The Calendar app does not show that event yet. Try again in a moment.",
    ))
}

/// An event's attendees, in the app's order.
pub async fn attendees(session: &mut Session, event: &Path) -> Result<Vec<Attendee>> {
    let columns = ["email", "display name", "participation status"];
    let table = session
        .columns(&event.to("attendees"), &[], &columns)
        .await?;
    let attendee = |row: Row| Attendee {
        name: row.text("display name").to_owned(),
        url: row.text("email").to_owned(),
        status: number_of(&ANSWERS, row.text("participation status")),
        me: false,
    };
    Ok(table.rows().map(attendee).collect())
}

pub async fn alarms(session: &mut Session, event: &Path) -> Result<Vec<Alarm>> {
    let alarms = alarms_with_paths(session, event).await?;
    Ok(alarms.into_iter().map(|(_, alarm)| alarm).collect())
}

async fn alarms_with_paths(session: &mut Session, event: &Path) -> Result<Vec<(Path, Alarm)>> {
    let mut alarms = Vec::new();
    for class in ALARM_CLASSES {
        let collection = event.to(&format!("{class}s"));
        let mut columns = vec!["trigger interval", "trigger date"];
        columns.extend((class == "sound alarm").then_some("sound name"));
        let table = session.columns(&collection, &[], &columns).await?;
        for row in table.rows() {
            let at = row.get("trigger date").date();
            let minutes = row.get("trigger interval").number();
            let alarm = Alarm {
                offset: minutes.filter(|_| at.is_none()).unwrap_or_default() as i64 * 60,
                at,
                sound: row.get("sound name").text().map(str::to_owned),
                mail: class == "mail alarm",
                ..Alarm::default()
            };
            alarms.push((collection.at(row.index), alarm));
        }
    }
    Ok(alarms)
}

pub async fn change_alarms(
    backend: &mut Backend,
    event: &Path,
    before: &[Alarm],
    after: &[Alarm],
) -> Result<()> {
    let (session, mut ops) = (backend.session().await?, Vec::new());
    let is_removed = |alarm: &Alarm| before.contains(alarm) && !after.contains(alarm);
    if before.iter().any(is_removed) {
        // Alarms are deleted from last to first, so that the remaining ones keep their positions.
        let present = alarms_with_paths(session, event).await?.into_iter().rev();
        let removed = present.filter(|(_, alarm)| is_removed(alarm));
        ops.extend(removed.map(|(path, _)| Op::delete(path)));
    }
    for alarm in after.iter().filter(|alarm| !before.contains(alarm)) {
        let class = match alarm.sound {
            _ if alarm.mail => "mail alarm",
            Some(_) => "sound alarm",
            None => "display alarm",
        };
        let mut fields = vec![match alarm.at {
            Some(time) => ("trigger date", time.into()),
            None => ("trigger interval", (alarm.offset / 60).into()),
        }];
        fields.extend((alarm.sound.as_deref()).map(|name| ("sound name", name.into())));
        let collection = event.to(&format!("{class}s"));
        ops.push(Op::create(collection, class, Value::record(fields)));
    }
    session.all(&ops).await.map(drop)
}

/// Writes the listed `fields` of `after`, creating the event if there is no `before`, and returns
/// the event's id.
pub async fn save(
    backend: &mut Backend,
    before: Option<&Event>,
    after: &Event,
    fields: &Fields,
) -> Result<String> {
    let mut times = [
        ("start", "start date", after.start.into()),
        ("end", "end date", after.end.into()),
    ];
    // Calendar refuses a start after the present end, so then the end has to be set first.
    if before.is_some_and(|before| after.start >= before.end) {
        times.reverse();
    }
    let kind = ("all_day", "allday event", after.all_day.into());
    let others: [(_, _, Value); 4] = [
        ("title", "summary", after.title.as_str().into()),
        ("notes", "description", after.notes.as_str().into()),
        ("location", "location", after.location.as_str().into()),
        ("url", "url", after.url.as_str().into()),
    ];
    let rule = (after.rule.as_ref()).map(|rule| ("rule", "recurrence", rule.to_string().into()));
    // Nothing is undone when Calendar refuses a time, so the times come before the texts.
    let all = [kind].into_iter().chain(times).chain(others).chain(rule);
    let changed = all.filter(|(key, ..)| fields.contains_key(*key));
    let changed = Vec::from_iter(changed.map(|(_, term, value)| (term, value)));
    let events = backend.container(&after.calendar)?.path.to("events");
    let id = match before {
        None => {
            let create = Op::create(events.clone(), "event", Value::record(changed));
            backend.create(create).await?
        }
        Some(before) => {
            let set = |(term, value): (&str, Value)| Op::set(events.id(&*before.id), term, value);
            let ops = Vec::from_iter(changed.into_iter().map(set));
            backend.send_changes(&ops).await?;
            before.id.clone()
        }
    };
    if fields.contains_key("alarms") {
        let had = before.map_or(&[][..], |before| &before.alarms);
        change_alarms(backend, &events.id(&*id), had, &after.alarms)
            .await
            .map_err(Error::unconfirmed)?;
    }
    Ok(id)
}
