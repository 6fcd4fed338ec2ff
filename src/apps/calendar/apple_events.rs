//! Reads and writes one event by Apple events, for when EventKit is closed and for what it cannot do.

use super::event::{ANSWERS, Attendee, Event, STATUSES};
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::{Backend, Route, Rule};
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
        "status" => event.status = number_of(&STATUSES, text),
        _ if text.is_empty() => {}
        _ => {
            event.rule = Rule::from_text(text);
            event.has_unreadable_rule = event.rule.is_none();
        }
    }
}

/// EventKit's number for one of the dictionary's `names`.
fn number_of(names: &[&str], name: &str) -> usize {
    names.iter().position(|own| *own == name).unwrap_or(0)
}

/// Reads an event from its `properties`. Gives `None` if the record is not an event's.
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
    let id = record.field("uid").text().or(record.field("id").text())?;
    event.id = id.to_owned();
    Some(event)
}

/// Whether the event is in this calendar. It reads the calendar's ids, since Apple does not promise
/// that a look-up by id keeps to one calendar.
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
        let record = session.each(&[Op::get(path.to("properties"))]).await?.pop();
        let mut event = match record.and_then(|record| from_record(calendar, &record.ok()?)) {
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

/// Where Apple events find an event, whichever route has read it.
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

async fn elements(session: &mut Session, collection: Path, columns: &[&str]) -> Result<Table> {
    let read = TableRead {
        collection,
        keys: &[],
        columns,
    };
    let table = session.table(&read).await?;
    table.require(columns).map(|()| table)
}

/// An event's attendees, in the app's order.
pub async fn attendees(session: &mut Session, event: &Path) -> Result<Vec<Attendee>> {
    let columns = ["email", "display name", "participation status"];
    let table = elements(session, event.to("attendees"), &columns).await?;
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
        let table = elements(session, collection.clone(), &columns).await?;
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
    session: &mut Session,
    event: &Path,
    before: &[Alarm],
    after: &[Alarm],
) -> Result<()> {
    let mut ops = Vec::new();
    let is_removed = |alarm: &Alarm| before.contains(alarm) && !after.contains(alarm);
    if before.iter().any(is_removed) {
        // They are deleted from the last, so that the others keep their positions.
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

/// Writes those `fields` of `after`, to a new event if there is no `before`, and gives its id.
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
        change_alarms(
            backend.session().await?,
            &events.id(&*id),
            had,
            &after.alarms,
        )
        .await
        .map_err(Error::unconfirmed)?;
    }
    Ok(id)
}
