//! Reminders by Apple events.

use std::collections::HashSet;

use super::reminder::Reminder;
use crate::apps::eventkit::Store;
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::Moment;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};

pub const ID_PREFIX: &str = "x-apple-reminder://";
pub const WHOLE: [&str; 8] = [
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
const TRIES_WHILE_CHANGING: usize = 3;

pub fn path_of(id: &str) -> Path {
    Path::app().to("reminders").id(format!("{ID_PREFIX}{id}"))
}

fn bare_id(value: &Value) -> &str {
    value
        .text()
        .unwrap_or_default()
        .trim_start_matches(ID_PREFIX)
}

fn fill(reminder: &mut Reminder, term: &str, value: &Value) {
    let text = || value.text().unwrap_or_default().to_owned();
    match term {
        "id" => bare_id(value).clone_into(&mut reminder.id),
        "name" => reminder.title = text(),
        "body" => reminder.notes = text(),
        "due date" => reminder.due = value.date().map(|time| as_read(Moment::At(time))),
        "priority" => reminder.priority = value.number().unwrap_or_default() as u8,
        "completed" => reminder.completed = value.flag() == Some(true),
        "completion date" => reminder.completed_at = value.date(),
        "flagged" => reminder.flagged = value.flag(),
        _ => reminder.alarms = value.date().map(Alarm::at).into_iter().collect(),
    }
}

/// Local midnight is the only sign that a due date has no time.
pub fn as_read(due: Moment) -> Moment {
    if due.start() == moment::start_of(due.day()) {
        Moment::Day(due.day())
    } else {
        due
    }
}

/// Columns of one list, or of all at once, which also tells the list of each reminder.
struct Sheet {
    /// With none, the cells are nested in the order of `lists`.
    only: Option<Path>,
    lists: Vec<String>,
    /// By list.
    ids: Vec<Vec<Value>>,
    /// Each with the position of its list, and its own.
    rows: Vec<(usize, usize, Reminder)>,
}

impl Sheet {
    async fn open(store: &mut Store, wanted: &[String]) -> Result<Self> {
        let (only, lists) = match wanted {
            [list] => (Some(store.container(list)?.path.clone()), wanted.to_vec()),
            _ => (None, list_ids(store).await?),
        };
        let mut sheet = Self {
            only,
            lists,
            ids: Vec::new(),
            rows: Vec::new(),
        };
        sheet.ids = sheet.column(store, "id").await?;
        for (outer, (list, ids)) in sheet
            .lists
            .iter()
            .zip(&sheet.ids)
            .enumerate()
            .filter(|(_, (list, _))| wanted.contains(list))
        {
            let row = |(inner, id)| {
                (
                    outer,
                    inner,
                    Reminder {
                        id: bare_id(id).to_owned(),
                        list: list.clone(),
                        ..Reminder::default()
                    },
                )
            };
            sheet.rows.extend(ids.iter().enumerate().map(row));
        }
        Ok(sheet)
    }

    async fn column(&self, store: &mut Store, term: &str) -> Result<Vec<Vec<Value>>> {
        let lists = self.only.clone().unwrap_or_else(|| Path::app().to("lists"));
        let Value::List(cells) = store
            .app()
            .await?
            .get(lists.to("reminders").to(term))
            .await?
        else {
            return Err(Error::failed(format!(
                "Reminders gave no list for `{term}`."
            )));
        };
        Ok(if self.only.is_some() {
            vec![cells]
        } else {
            cells.iter().map(|inner| inner.items().to_vec()).collect()
        })
    }

    /// False if the column does not line up with the ids.
    async fn read(&mut self, store: &mut Store, term: &str) -> Result<bool> {
        if self.rows.is_empty() {
            return Ok(true);
        }
        // Once only one list has matches, the others need not be read.
        let outer = self.rows[0].0;
        if self.only.is_none() && self.rows.iter().all(|row| row.0 == outer) {
            self.only = Some(store.container(&self.lists[outer])?.path.clone());
            self.ids = vec![self.ids.swap_remove(outer)];
            self.rows.iter_mut().for_each(|row| row.0 = 0);
        }
        let cells = self.column(store, term).await?;
        let is_aligned = cells.iter().map(Vec::len).eq(self.ids.iter().map(Vec::len))
            && (term != "id" || cells == self.ids);
        for (outer, inner, reminder) in self.rows.iter_mut().filter(|_| is_aligned) {
            fill(reminder, term, &cells[*outer][*inner]);
        }
        Ok(is_aligned)
    }
}

async fn list_ids(store: &mut Store) -> Result<Vec<String>> {
    let ids = store.app().await?.get(Path::app().to("lists.id")).await?;
    Ok(ids
        .items()
        .iter()
        .map(|id| id.text().unwrap_or_default().to_owned())
        .collect())
}

/// Columns to read, and then the test that a reminder must pass to be read further.
pub type Stage<'a> = (Vec<&'static str>, &'a (dyn Fn(&Reminder) -> bool + Sync));

pub async fn scan(
    store: &mut Store,
    lists: &[String],
    stages: &[Stage<'_>],
) -> Result<Vec<Reminder>> {
    for _ in 0..TRIES_WHILE_CHANGING {
        let mut sheet = Sheet::open(store, lists).await?;
        let mut is_aligned = sheet.ids.len() == sheet.lists.len();
        for (terms, keep) in stages {
            for term in terms {
                is_aligned = is_aligned && sheet.read(store, term).await?;
            }
            sheet.rows.retain(|(.., reminder)| keep(reminder));
        }
        // The ids again prove that the rows still line up.
        if is_aligned && sheet.read(store, "id").await? {
            return Ok(sheet
                .rows
                .into_iter()
                .map(|(.., reminder)| reminder)
                .collect());
        }
    }
    Err(Error::failed(
        "The reminders kept changing while they were read. Try again in a moment.",
    ))
}

/// Whole, singly or by columns, whichever is quicker.
pub async fn with_ids(
    store: &mut Store,
    lists: &[String],
    ids: &[String],
) -> Result<Vec<Reminder>> {
    let is_wanted =
        |reminder: &Reminder| ids.iter().any(|id| id.eq_ignore_ascii_case(&reminder.id));
    let sheet = Sheet::open(store, lists).await?;
    let cells: usize = sheet.ids.iter().map(Vec::len).sum();
    let mut found: Vec<Reminder> = sheet
        .rows
        .into_iter()
        .map(|(.., reminder)| reminder)
        .filter(is_wanted)
        .collect();
    if found.len() > 1 + cells / CELLS_PER_READ {
        return scan(
            store,
            lists,
            &[(Vec::new(), &is_wanted), (WHOLE.into(), &|_| true)],
        )
        .await;
    }
    for reminder in &mut found {
        let ops = WHOLE.map(|term| Op::get(path_of(&reminder.id).to(term)));
        for (term, value) in WHOLE.iter().zip(store.app().await?.all(&ops).await?) {
            fill(reminder, term, &value);
        }
    }
    Ok(found)
}

pub async fn flagged_ids(store: &mut Store) -> Result<HashSet<String>> {
    let ids = store
        .app()
        .await?
        .get(
            Path::app()
                .to("reminders")
                .whose_equals("flagged", true)
                .to("id"),
        )
        .await?;
    Ok(ids
        .items()
        .iter()
        .map(|id| bare_id(id).to_uppercase())
        .collect())
}

/// Gives its id.
pub async fn save(
    store: &mut Store,
    before: Option<&Reminder>,
    after: &Reminder,
    fields: &Fields,
) -> Result<String> {
    let due = after.due.map(|due| {
        (
            "due",
            if matches!(due, Moment::Day(_)) {
                "allday due date"
            } else {
                "due date"
            },
            due.start().into(),
        )
    });
    let alarm = after
        .alarms
        .first()
        .and_then(|alarm| alarm.at)
        .map(|time| ("alarms", "remind me date", time.into()));
    let others: [(_, _, Value); 5] = [
        ("title", "name", after.title.as_str().into()),
        ("notes", "body", after.notes.as_str().into()),
        ("priority", "priority", i64::from(after.priority).into()),
        ("flagged", "flagged", (after.flagged == Some(true)).into()),
        ("completed", "completed", after.completed.into()),
    ];
    let changed = due
        .into_iter()
        .chain(alarm)
        .chain(others)
        .filter(|(key, ..)| fields.contains_key(*key));
    let changed: Vec<_> = changed.map(|(_, term, value)| (term, value)).collect();
    let list = store.container(&after.list)?.path.clone();
    let Some(before) = before else {
        let id = store
            .make(Op::create(
                list.to("reminders"),
                "reminder",
                Value::record(changed),
            ))
            .await?;
        return Ok(id.trim_start_matches(ID_PREFIX).to_owned());
    };
    let mut ops: Vec<Op> = changed
        .into_iter()
        .map(|(term, value)| Op::set(path_of(&before.id), term, value))
        .collect();
    if !fields.contains_key("calendar") {
        return store.apply(&ops).await.map(|()| before.id.clone());
    }
    let ids = list.to("reminders.id");
    let residents = store.app().await?.get(ids.clone()).await?;
    let moved = Some(path_of(&before.id).into());
    ops.push(Op::command("move", moved, [("to", list.into())]).changing());
    store.apply(&ops).await?;
    id_on_arrival(store, after, ids, residents.items())
        .await
        .map_err(Error::unconfirmed)
}

/// To or from a shared list, a move is a copy and a deletion, which gives a new id.
async fn id_on_arrival(
    store: &mut Store,
    moved: &Reminder,
    ids: Path,
    residents: &[Value],
) -> Result<String> {
    let session = store.app().await?;
    let ids = session.get(ids).await?;
    let residents: HashSet<&str> = residents.iter().map(bare_id).collect();
    let mut arrivals: Vec<&str> = ids.items().iter().map(bare_id).collect();
    arrivals.retain(|id| !residents.contains(id));
    if !arrivals.contains(&moved.id.as_str()) {
        // Its subtasks arrive with it.
        for id in arrivals {
            if session.get(path_of(id).to("name")).await?.text() == Some(&moved.title) {
                return Ok(id.to_owned());
            }
        }
    }
    Ok(moved.id.clone())
}
