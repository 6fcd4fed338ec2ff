//! Calendar's and Reminders' own databases, for the few facts that neither route is sure to give.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use super::{Backend, Container, Entity};
use crate::apps::kit::database::{self, Database, SECONDS_TO_2001, Schema};
use crate::task::blocking;
use crate::text::fold;

const CALENDAR: &str = "Library/Group Containers/group.com.apple.calendar/Calendar.sqlitedb";
/// This folder has a file for each account.
const REMINDERS: &str = "Library/Group Containers/group.com.apple.reminders/Container_v1/Stores";

/// An unknown schema makes the query fail, and every failure has the same answer: unknown.
const UNCHECKED: Schema = &[];

/// A sharing status is 1 for what the user shares, and 2 for what is shared with the user.
const CALENDARS: &str = "SELECT UUID, title, coalesce(sharing_status, 0) != 0, FALSE FROM Calendar";
const LISTS: &str = "
    SELECT ZCKIDENTIFIER, ZNAME, coalesce(ZSHARINGSTATUS, 0) != 0, coalesce(ZPARENTLIST, 0) != 0
    FROM ZREMCDBASELIST
    WHERE ZMARKEDFORDELETION = 0 AND coalesce(ZISGROUP, 0) = 0 AND ZSMARTLISTTYPE IS NULL";

struct Stored {
    id: String,
    name: String,
    is_shared: bool,
    is_in_group: bool,
}

/// Reads a column that holds seconds since 2001.
pub fn stored_time(row: &Row, column: usize) -> rusqlite::Result<Option<Timestamp>> {
    let since_2001: Option<f64> = row.get(column)?;
    let seconds = since_2001.map(|it| (it as i64).saturating_add(SECONDS_TO_2001));
    Ok(seconds.and_then(|it| Timestamp::from_second(it).ok()))
}

fn files(home: &Path, entity: Entity) -> Option<Vec<PathBuf>> {
    if entity == Entity::Events {
        return Some(vec![home.join(CALENDAR)]);
    }
    let entries = fs::read_dir(home.join(REMINDERS)).ok()?;
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    files.retain(|file| file.extension().is_some_and(|it| it == "sqlite"));
    Some(files).filter(|files| !files.is_empty())
}

impl Backend {
    /// Returns the rows of a query in all of the app's databases, or `None` if any cannot be read.
    /// Without Full Disk Access none is opened, as that would raise a prompt.
    pub async fn stored_rows<T: Send + 'static>(
        &self,
        query: &'static str,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Option<Vec<T>> {
        let (home, entity) = (self.mac.system.home().to_owned(), self.entity);
        let rows_in = move |connection: &Connection| {
            let mut query = connection.prepare(query)?;
            let rows: rusqlite::Result<Vec<T>> = query.query_map([], read)?.collect();
            Ok(rows?)
        };
        let read_all = move || {
            database::has_full_disk_access(&home).filter(|has| *has)?;
            let mut rows = Vec::new();
            for file in files(&home, entity)? {
                rows.extend(
                    Database::new(UNCHECKED)
                        .read_blocking(&file, rows_in)
                        .ok()?,
                );
            }
            Some(rows)
        };
        blocking(read_all).await.ok()?
    }

    /// Marks those of `all` that the store says are shared. Returns how many lists in a group are
    /// not among `all`, or `None` if the store cannot be read.
    pub(super) async fn compare_with_store(&self, all: &mut [Container]) -> Option<usize> {
        let query = [CALENDARS, LISTS][self.entity as usize];
        let rows = self.stored_rows(query, |row| {
            Ok(Stored {
                id: database::text(row, 0)?.into_owned(),
                name: database::text(row, 1)?.into_owned(),
                is_shared: row.get(2)?,
                is_in_group: row.get(3)?,
            })
        });
        let rows = rows.await?;
        let has_id = |row: &Stored, own: &Container| row.id.eq_ignore_ascii_case(&own.id);
        // Calendar's Apple events give no ids, and only iCloud's lists have one in the store.
        let is_row_of = |row: &Stored, own: &Container| match rows.iter().any(|it| has_id(it, own))
        {
            true => has_id(row, own),
            false => fold(&row.name) == fold(&own.name),
        };
        for own in all.iter_mut() {
            own.knows_sharing |= rows.iter().any(|row| is_row_of(row, own));
            own.is_shared |= rows.iter().any(|row| row.is_shared && is_row_of(row, own));
        }
        let is_missing = |row: &&Stored| {
            row.is_in_group
                && !all.iter().any(|own| is_row_of(row, own))
                && !self.hides(None, &row.name)
        };
        Some(rows.iter().filter(is_missing).count())
    }
}
