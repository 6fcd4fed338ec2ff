//! One event by Apple events.

use super::event::{ANSWERS, Attendee, Event, STATUSES};
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::{Route, Rule, Store};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Table, TableRead, Value, jxa_name};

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
const ALARM_CLASSES: [&str; 3] = ["display alarm", "sound alarm", "mail alarm"];

pub fn fill(event: &mut Event, term: &str, value: &Value) {
    let text = value.text().unwrap_or_default();
    match term {
        "uid" => event.id = text.to_owned(),
        "summary" => event.title = text.to_owned(),
        "description" => event.notes = text.to_owned(),
        "location" => event.location = text.to_owned(),
        "url" => event.url = text.to_owned(),
        "start date" => event.start = value.date().unwrap_or_default(),
        "end date" => event.end = value.date().unwrap_or_default(),
        "allday event" => event.all_day = value.flag() == Some(true),
        "status" => {
            event.status = STATUSES
                .iter()
                .position(|name| *name == text)
                .unwrap_or_default()
        }
        _ if text.is_empty() => {}
        _ => {
            event.rule = Rule::from_text(text);
            event.has_strange_rule = event.rule.is_none();
        }
    }
}

/// None if the record is not an event's.
pub fn from_record(calendar: &str, record: &Value) -> Option<Event> {
    let mut event = Event {
        calendar: calendar.to_owned(),
        ..Event::default()
    };
    for term in TERMS {
        fill(&mut event, term, record.field(&jxa_name(term)));
    }
    record.field("startDate").date()?;
    // `uid` has the code of `id`, and a record may use either name.
    event.id = record
        .field("uid")
        .text()
        .or(record.field("id").text())?
        .to_owned();
    Some(event)
}

/// By the column of ids: nothing on record says that a look-up by id keeps to its calendar.
async fn holds(session: &mut Session, calendar: &Path, id: &str) -> Result<bool> {
    let ids = session.get(calendar.to("events.uid")).await?;
    Ok(ids.items().iter().any(|own| own.text() == Some(id)))
}

pub async fn find(store: &mut Store, calendars: &[String], id: &str) -> Result<Option<Event>> {
    for calendar in calendars {
        let home = store.container(calendar)?.path.clone();
        let session = store.app().await?;
        if !holds(session, &home, id).await? {
            continue;
        }
        let path = home.to("events").id(id);
        let record = session
            .each(&[Op::get(path.to("properties"))])
            .await?
            .pop()
            .and_then(|record| record.ok());
        let mut event = match record.and_then(|record| from_record(calendar, &record)) {
            Some(event) => event,
            None => {
                let values = session
                    .all(&TERMS.map(|term| Op::get(path.to(term))))
                    .await?;
                let record = Value::record(TERMS.into_iter().zip(values));
                from_record(calendar, &record)
                    .ok_or_else(|| Error::failed("Calendar gave the event no start."))?
            }
        };
        event.attendees = attendees(session, &path).await?;
        event.alarms = alarms(session, &path)
            .await?
            .into_iter()
            .map(|(_, alarm)| alarm)
            .collect();
        return Ok(Some(event));
    }
    Ok(None)
}

/// For an event that either route has read.
pub async fn path_of(store: &mut Store, event: &Event) -> Result<Path> {
    let (route, calendar) = (store.route(), store.container(&event.calendar)?.clone());
    if route == Route::AppleEvents {
        return Ok(calendar.path.to("events").id(&*event.id));
    }
    let (session, calendars) = (store.app().await?, Path::app().to("calendars"));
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

async fn elements(session: &mut Session, collection: &Path, columns: &[&str]) -> Result<Table> {
    let table = session
        .table(&TableRead {
            collection: collection.clone(),
            keys: &[],
            columns,
        })
        .await?;
    table.require(columns).map(|()| table)
}

/// In the app's order.
pub async fn attendees(session: &mut Session, event: &Path) -> Result<Vec<Attendee>> {
    let table = elements(
        session,
        &event.to("attendees"),
        &["email", "display name", "participation status"],
    )
    .await?;
    let attendee = |row: Row| Attendee {
        name: row.text("display name").to_owned(),
        url: row.text("email").to_owned(),
        status: ANSWERS
            .iter()
            .position(|answer| *answer == row.text("participation status"))
            .unwrap_or_default(),
        me: false,
    };
    Ok(table.rows().map(attendee).collect())
}

pub async fn alarms(session: &mut Session, event: &Path) -> Result<Vec<(Path, Alarm)>> {
    let mut alarms = Vec::new();
    for class in ALARM_CLASSES {
        let collection = event.to(&format!("{class}s"));
        let columns = ["trigger interval", "trigger date", "sound name"];
        let table = elements(
            session,
            &collection,
            &columns[..if class == "sound alarm" { 3 } else { 2 }],
        )
        .await?;
        alarms.extend(table.rows().map(|row| {
            let at = row.get("trigger date").date();
            let minutes = row
                .get("trigger interval")
                .number()
                .filter(|_| at.is_none())
                .unwrap_or_default();
            let sound = row.get("sound name").text().map(str::to_owned);
            (
                collection.at(row.index),
                Alarm {
                    offset: minutes as i64 * 60,
                    at,
                    sound,
                    mail: class == "mail alarm",
                    ..Alarm::default()
                },
            )
        }));
    }
    Ok(alarms)
}

pub async fn change_alarms(
    session: &mut Session,
    event: &Path,
    before: &[Alarm],
    after: &[Alarm],
) -> Result<()> {
    let mut ops = Vec::new();
    let is_removed = |alarm: &Alarm| before.contains(alarm) && !after.contains(alarm);
    if before.iter().any(is_removed) {
        // From the last, so that the others keep their positions.
        let present = alarms(session, event).await?.into_iter().rev();
        ops.extend(
            present
                .filter(|(_, alarm)| is_removed(alarm))
                .map(|(path, _)| Op::delete(path)),
        );
    }
    for alarm in after.iter().filter(|alarm| !before.contains(alarm)) {
        let class = ALARM_CLASSES[if alarm.mail {
            2
        } else {
            usize::from(alarm.sound.is_some())
        }];
        let trigger = alarm
            .at
            .map_or(("trigger interval", (alarm.offset / 60).into()), |at| {
                ("trigger date", at.into())
            });
        let sound = alarm
            .sound
            .as_deref()
            .map(|name| ("sound name", name.into()));
        ops.push(Op::create(
            event.to(&format!("{class}s")),
            class,
            Value::record([trigger].into_iter().chain(sound)),
        ));
    }
    session.all(&ops).await.map(drop)
}

/// Gives its id.
pub async fn save(
    store: &mut Store,
    before: Option<&Event>,
    after: &Event,
    fields: &Fields,
) -> Result<String> {
    let mut times = [
        ("start", "start date", after.start.into()),
        ("end", "end date", after.end.into()),
    ];
    // Calendar checks each against the other as it is set.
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
    let rule = after
        .rule
        .as_ref()
        .map(|rule| ("rule", "recurrence", rule.to_string().into()));
    // Nothing is undone when Calendar refuses a time, so the times come before the texts.
    let changed = [kind]
        .into_iter()
        .chain(times)
        .chain(others)
        .chain(rule)
        .filter(|(key, ..)| fields.contains_key(*key));
    let changed: Vec<_> = changed.map(|(_, term, value)| (term, value)).collect();
    let events = store.container(&after.calendar)?.path.to("events");
    let id = match before {
        None => {
            store
                .make(Op::create(events.clone(), "event", Value::record(changed)))
                .await?
        }
        Some(before) => {
            let ops: Vec<Op> = changed
                .into_iter()
                .map(|(term, value)| Op::set(events.id(&*before.id), term, value))
                .collect();
            store.apply(&ops).await?;
            before.id.clone()
        }
    };
    if fields.contains_key("alarms") {
        let had = before.map_or(&[][..], |before| &before.alarms);
        change_alarms(store.app().await?, &events.id(&*id), had, &after.alarms)
            .await
            .map_err(Error::unconfirmed)?;
    }
    Ok(id)
}

pub async fn remove(store: &mut Store, event: &Event) -> Result<()> {
    let path = path_of(store, event).await?;
    store.app().await?.one(Op::delete(path)).await.map(drop)
}
