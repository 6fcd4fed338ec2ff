//! Reads and writes reminders by Apple events, for their flags and when EventKit is not permitted.

use std::collections::HashSet;

use super::reminder::Reminder;
use crate::apps::eventkit::Backend;
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::columns::{Columns, FromColumns, Stage, scan};
use crate::apps::eventkit::moment::{self, Moment};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};

pub const ID_PREFIX: &str = "x-apple-reminder://";
const ALL_TERMS: [&str; 8] = [
    "name",
    "body",
    "due date",
    "priority",
    "completed",
    "completion date",
    "remind me date",
    "flagged",
];
/// One Apple event costs about as much as this many cells of a column.
const CELLS_PER_READ: usize = 140;

pub fn path_of(id: &str) -> Path {
    Path::app().to("reminders").id(format!("{ID_PREFIX}{id}"))
}

fn bare_id(value: &Value) -> &str {
    let id = value.text().unwrap_or_default();
    id.trim_start_matches(ID_PREFIX)
}

impl FromColumns for Reminder {
    fn blank(list: &str) -> Self {
        Self {
            list: list.to_owned(),
            ..Self::default()
        }
    }

    fn fill(&mut self, term: &str, cell: &Value) {
        let text = || cell.text().unwrap_or_default().to_owned();
        match term {
            "id" => bare_id(cell).clone_into(&mut self.id),
            "name" => self.title = text(),
            "body" => self.notes = text(),
            "due date" => self.due = cell.date().map(|time| as_read(Moment::At(time))),
            "priority" => self.priority = cell.number().unwrap_or_default() as u8,
            "completed" => self.completed = cell.flag() == Some(true),
            "completion date" => self.completed_at = cell.date(),
            "flagged" => self.flagged = cell.flag(),
            _ => self.alarms = cell.date().map(Alarm::at).into_iter().collect(),
        }
    }

    async fn read_columns(
        backend: &mut Backend,
        lists: &[String],
        stages: &[Stage<Self>],
    ) -> Result<Vec<Columns<Self>>> {
        let mut columns = read_ids(backend, lists).await?;
        for stage in stages {
            columns.run(backend, stage).await?;
        }
        // Reading the ids again proves that the rows still line up.
        columns.read(backend, &["id"]).await?;
        Ok(vec![columns])
    }
}

/// Returns a due date as this route reads it back, where local midnight means a day with no time.
pub fn as_read(due: Moment) -> Moment {
    if due.start() == moment::start_of(due.day()) {
        Moment::Day(due.day())
    } else {
        due
    }
}

/// Reads the ids of the reminders in `lists`. For several lists, one read of every list is cheaper.
async fn read_ids(backend: &mut Backend, lists: &[String]) -> Result<Columns<Reminder>> {
    let mut columns = match lists {
        [list] => Columns::<Reminder>::of_one(backend, list)?,
        _ => {
            let [ids] = backend.read_lists(["lists.id"]).await?;
            let ids = ids.iter().map(|id| id.text().unwrap_or_default().into());
            Columns::of_all(backend, ids.collect())
        }
    };
    columns.read(backend, &["id"]).await?;
    columns.rows.retain(|(_, own)| lists.contains(&own.list));
    Ok(columns)
}

/// Reads these reminders whole, one by one or by columns, whichever is quicker.
pub async fn with_ids(
    backend: &mut Backend,
    lists: &[String],
    ids: &[String],
) -> Result<Vec<Reminder>> {
    let ids: HashSet<String> = ids.iter().map(|id| id.to_uppercase()).collect();
    let wanted = Stage::new(&[], move |own: &Reminder| {
        ids.contains(&own.id.to_uppercase())
    });
    let mut columns = read_ids(backend, lists).await?;
    columns.run(backend, &wanted).await?;
    if columns.rows.len() > 1 + columns.height() / CELLS_PER_READ {
        return scan(backend, lists, &[wanted, Stage::new(&ALL_TERMS, |_| true)]).await;
    }
    let mut found = Vec::new();
    for (_, mut reminder) in columns.rows {
        let ops = ALL_TERMS.map(|term| Op::get(path_of(&reminder.id).to(term)));
        let cells = backend.session().await?.all(&ops).await?;
        for (term, cell) in ALL_TERMS.iter().zip(cells) {
            reminder.fill(term, &cell);
        }
        found.push(reminder);
    }
    Ok(found)
}

/// The ids of all flagged reminders, in upper case.
pub async fn flagged_ids(backend: &mut Backend) -> Result<HashSet<String>> {
    let flagged = Path::app().to("reminders").whose_equals("flagged", true);
    let ids = backend.session().await?.get(flagged.to("id")).await?;
    let ids = ids.items().iter().map(bare_id);
    Ok(ids.map(str::to_uppercase).collect())
}

/// Fills in the flag, unless the route has read it already.
pub async fn read_flag(backend: &mut Backend, reminder: &mut Reminder) -> Result<()> {
    if reminder.flagged.is_none() {
        let flag = path_of(&reminder.id).to("flagged");
        reminder.flagged = backend.session().await?.get(flag).await?.flag();
    }
    Ok(())
}

/// Writes the listed `fields` of `after`, creating the reminder if there is no `before`, and
/// returns the reminder's id.
pub async fn save(
    backend: &mut Backend,
    before: Option<&Reminder>,
    after: &Reminder,
    fields: &Fields,
) -> Result<String> {
    let due = after.due.map(|due| match due {
        Moment::Day(_) => ("due", "allday due date", due.start().into()),
        Moment::At(time) => ("due", "due date", time.into()),
    });
    let alarm = after.alarms.first().and_then(|alarm| alarm.at);
    let alarm = alarm.map(|time| ("alarms", "remind me date", time.into()));
    let others: [(_, _, Value); 5] = [
        ("title", "name", after.title.as_str().into()),
        ("notes", "body", after.notes.as_str().into()),
        ("priority", "priority", i64::from(after.priority).into()),
        ("flagged", "flagged", (after.flagged == Some(true)).into()),
        ("completed", "completed", after.completed.into()),
    ];
    let all = due.into_iter().chain(alarm).chain(others);
    let changed = all.filter(|(key, ..)| fields.contains_key(*key));
    let mut changed = Vec::from_iter(changed.map(|(_, term, value)| (term, value)));
    let completed_at = before.and_then(|before| after.completed_earlier(before));
    changed.extend(completed_at.map(|time| ("completion date", time.into())));
    let list = backend.container(&after.list)?.path.clone();
    let Some(before) = before else {
        let create = Op::create(list.to("reminders"), "reminder", Value::record(changed));
        let id = backend.create(create).await?;
        return Ok(id.trim_start_matches(ID_PREFIX).to_owned());
    };
    let set = |(term, value): (&str, Value)| Op::set(path_of(&before.id), term, value);
    let ops = Vec::from_iter(changed.into_iter().map(set));
    if !fields.contains_key("calendar") {
        return backend.send_changes(&ops).await.map(|()| before.id.clone());
    }
    move_to(backend, after, &after.list, ops).await
}

/// Sends `ops`, and then moves the reminder to a list. Returns its id there.
pub async fn move_to(
    backend: &mut Backend,
    reminder: &Reminder,
    list: &str,
    mut ops: Vec<Op>,
) -> Result<String> {
    let list = Path::app().to("lists").id(list);
    let ids = list.to("reminders.id");
    let ids_before = backend.session().await?.get(ids.clone()).await?;
    let moved = Some(path_of(&reminder.id).into());
    ops.push(Op::command("move", moved, [("to", list.into())]).changing());
    backend.send_changes(&ops).await?;
    id_after_move(backend, reminder, ids, ids_before.items())
        .await
        .map_err(Error::unconfirmed)
}

/// Finds a moved reminder's id. A move to or from a shared list is a copy and a deletion, which
/// gives the reminder a new id.
async fn id_after_move(
    backend: &mut Backend,
    moved: &Reminder,
    ids: Path,
    ids_before: &[Value],
) -> Result<String> {
    let session = backend.session().await?;
    let ids = session.get(ids).await?;
    let ids_before: HashSet<&str> = ids_before.iter().map(bare_id).collect();
    let mut arrivals: Vec<&str> = ids.items().iter().map(bare_id).collect();
    arrivals.retain(|id| !ids_before.contains(id));
    if !arrivals.contains(&moved.id.as_str()) {
        // Subtasks arrive with the reminder, so the reminder is picked out by its title.
        for id in arrivals {
            if session.get(path_of(id).to("name")).await?.text() == Some(&moved.title) {
                return Ok(id.to_owned());
            }
        }
    }
    Ok(moved.id.clone())
}
