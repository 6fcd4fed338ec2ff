//! What Notes' database adds to scripting: which folder is Recently Deleted, what is shared, and
//! what a note has that its HTML and its plain text lack.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::Connection;

use super::styles::Styles;
use crate::action::Context;
use crate::apps::kit::database::{
    Database, Schema, Unreadable, core_data_row, core_data_seconds, flag, text,
};
use crate::macos::System;
use crate::text::{fold, given};

const FILE: &str = "Library/Group Containers/group.com.apple.notes/NoteStore.sqlite";
/// Only what every query needs. A query that names another column fails alone if that has gone.
const SCHEMA: Schema = &[("ZICCLOUDSYNCINGOBJECT", &["Z_PK"])];
/// The version of macOS that brought highlights, and the column for them.
const FIRST_WITH_HIGHLIGHTS: u32 = 15;

/// What Recently Deleted is called in several languages. These names only keep deleted notes out of
/// results, and no deletion relies on them.
const TRASH_NAMES: &str = "Recently Deleted|Zuletzt gelöscht|Suppressions récentes|Supprimés récemment|\
    Eliminado recientemente|Eliminados recientemente|Eliminadas recientemente|Eliminati di recente|\
    Recent verwijderd|Apagadas recentemente|Apagados recentemente|Nylig slettet|Senest slettet|\
    Nyligt slettet|Senast raderade|Nyligen raderade|Äskettäin poistetut|Ostatnio usunięte|\
    Nedávno smazané|Nedávno vymazané|Son Silinenler|Недавно удаленные|Недавно удалённые|\
    Нещодавно видалені|最近删除|最近刪除|最近削除した項目|최근 삭제된 항목";

pub struct NotesDatabase {
    system: Arc<System>,
    file: PathBuf,
    database: Database,
    /// Folders in which a trashed note has turned up.
    seen_trash: Mutex<HashSet<String>>,
    /// When each note's whole body was last written by this server.
    written: Mutex<HashMap<String, Timestamp>>,
}

/// What a note has that its HTML does not show, and that a new body destroys. None means unknown.
#[derive(Default)]
pub struct Unscriptable {
    pub checklist: Option<bool>,
    pub highlights: Option<bool>,
    pub styles: Option<Styles>,
}

/// The words in a note's tables, tags and attachments.
#[derive(Default)]
pub struct Attached {
    pub text: String,
    /// How many of those things `text` covers.
    pub count: usize,
    /// The tags, and what else stands in a line as a tag does, such as a mention.
    pub tags: Vec<String>,
}

/// The rows of the notes and folders that the database says are shared.
#[derive(Default)]
pub struct Sharing(HashSet<i64>);

/// The ways to know Recently Deleted, the surest first.
pub struct Trash {
    rows: Option<HashSet<i64>>,
    seen: HashSet<String>,
}

impl NotesDatabase {
    pub fn new(system: &Arc<System>) -> Self {
        Self {
            system: Arc::clone(system),
            file: system.home().join(FILE),
            database: Database::new(SCHEMA),
            seen_trash: Mutex::default(),
            written: Mutex::default(),
        }
    }

    /// Runs `work`. Returns None if the file is unreadable or the self-test wants only Apple
    /// events.
    async fn read<T: Send + 'static>(
        &self,
        context: &Context,
        work: impl FnOnce(&Connection) -> Result<T, Unreadable> + Send + 'static,
    ) -> Option<T> {
        if context.is_by_apple_events() {
            return None;
        }
        self.database.read(self.file.clone(), work).await.ok()
    }

    async fn rows_where(&self, condition: &'static str, context: &Context) -> HashSet<i64> {
        let rows = self.read(context, move |connection| {
            let sql = format!("SELECT Z_PK FROM ZICCLOUDSYNCINGOBJECT WHERE {condition}");
            let mut query = connection.prepare_cached(&sql)?;
            Ok((query.query_map([], |row| row.get(0))?).collect::<Result<_, _>>()?)
        });
        rows.await.unwrap_or_default()
    }

    pub async fn trash(&self, context: &Context) -> Trash {
        let rows = self.rows_where("ZFOLDERTYPE = 1", context).await;
        Trash {
            rows: Some(rows).filter(|rows| !rows.is_empty()),
            seen: self.seen_trash.lock().clone(),
        }
    }

    /// What the user shares has a share's record, and what others share lies in their zone. This
    /// only adds to what Notes itself says, so it is empty if it cannot be read.
    pub async fn sharing(&self, context: &Context) -> Sharing {
        let condition =
            "ZSERVERSHAREDATA IS NOT NULL OR ZZONEOWNERNAME NOT IN ('', '__defaultOwner__')";
        Sharing(self.rows_where(condition, context).await)
    }

    /// Returns what is attached to each note, by the note's row. For a table that is its cells, and
    /// for a file its name and whatever Notes has recognised in it.
    pub async fn attached(&self, context: &Context) -> HashMap<i64, Attached> {
        let all = self.read(context, |connection| {
            let mut query = connection.prepare_cached(
                "SELECT IFNULL(ZNOTE, ZNOTE1), ZALTTEXT, ZSUMMARY, ZTITLE, ZUSERTITLE, ZURLSTRING,
                    ZOCRSUMMARY, ZHANDWRITINGSUMMARY, ZADDITIONALINDEXABLETEXT
                FROM ZICCLOUDSYNCINGOBJECT
                WHERE IFNULL(ZNOTE, ZNOTE1) IS NOT NULL AND NOT IFNULL(ZMARKEDFORDELETION, 0)
                    AND (ZSUMMARY IS NOT NULL OR ZTYPEUTI IS NOT 'com.apple.notes.table')",
            )?;
            let (mut all, columns) = (HashMap::<i64, Attached>::new(), query.column_count());
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                let attached = all.entry(row.get(0)?).or_default();
                attached.count += 1;
                attached
                    .tags
                    .extend(given(&text(row, 1)?).map(str::to_owned));
                for column in 1..columns {
                    attached.text.extend([&text(row, column)?, "\n"]);
                }
            }
            Ok(all)
        });
        all.await.unwrap_or_default()
    }

    /// Returns the stored form of each of these rows' notes that has a readable one.
    pub async fn styles(&self, rows: Vec<i64>, context: &Context) -> HashMap<i64, Styles> {
        let all = self.read(context, |connection| {
            let read = |row| Some((row, stored_styles(connection, row)?));
            Ok(rows.into_iter().filter_map(read).collect())
        });
        all.await.unwrap_or_default()
    }

    pub fn learn_trash(&self, folder_id: &str) {
        self.seen_trash.lock().insert(folder_id.to_owned());
    }

    /// Records a write. A note that this server wrote has only what HTML can hold, until someone
    /// changes it again.
    pub fn learn_written(&self, note_id: &str, modified: Option<Timestamp>) {
        self.written
            .lock()
            .extend(modified.map(|time| (note_id.to_owned(), time)));
    }

    /// Whether this server has written the note, and nobody has changed it since.
    pub fn is_as_written(&self, note_id: &str, modified: Option<Timestamp>) -> bool {
        modified.is_some() && self.written.lock().get(note_id) == modified.as_ref()
    }

    /// Returns what the note has beyond its HTML, as far as the database can be read and has caught
    /// up with the note.
    pub async fn unscriptable(
        &self,
        note_id: &str,
        modified: Option<Timestamp>,
        context: &Context,
    ) -> Unscriptable {
        let is_ours = self.is_as_written(note_id, modified);
        let row = note_row(note_id);
        let mut has = match row {
            Some(row) => (self.stored(row, modified, context).await).unwrap_or_default(),
            None => Unscriptable::default(),
        };
        // A mail account keeps its notes as HTML, so those have nothing else either.
        if is_ours || row.is_none() {
            has.checklist.get_or_insert(false);
            has.highlights.get_or_insert(false);
            has.styles.get_or_insert_default();
        }
        has
    }

    async fn stored(
        &self,
        key: i64,
        modified: Option<Timestamp>,
        context: &Context,
    ) -> Option<Unscriptable> {
        let system = Arc::clone(&self.system);
        let stored = self.read(context, move |connection| {
            let mut query =
                connection.prepare_cached("SELECT * FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = ?1")?;
            let (checklist, highlights, saved) = query.query_row([key], |row| {
                let saved = row.get::<_, f64>("ZMODIFICATIONDATE1").ok();
                Ok((flag(row, "ZHASCHECKLIST"), flag(row, "ZHASEMPHASIS"), saved))
            })?;
            let times = saved.zip(modified.map(core_data_seconds));
            let is_current = times.is_some_and(|(saved, now)| (saved - now).abs() <= 1.0);
            let styles = stored_styles(connection, key);
            // Any sign of a thing counts. Its absence counts only if the row is up to date.
            let known = |column: Option<bool>, shows: fn(&Styles) -> bool| {
                let has = styles
                    .as_ref()
                    .is_some_and(shows)
                    .then_some(true)
                    .or(column);
                has.filter(|&has| has || is_current)
            };
            let highlights = highlights.or_else(|| predates_highlights(&system).then_some(false));
            Ok(Unscriptable {
                checklist: known(checklist, Styles::has_checklist),
                highlights: known(highlights, Styles::has_highlights),
                styles: styles.filter(|_| is_current),
            })
        });
        stored.await
    }
}

fn stored_styles(connection: &Connection, note: i64) -> Option<Styles> {
    let query = connection.prepare_cached("SELECT ZDATA FROM ZICNOTEDATA WHERE ZNOTE = ?1");
    let archive: Vec<u8> = query.ok()?.query_row([note], |row| row.get(0)).ok()?;
    Styles::read(&archive)
}

fn predates_highlights(system: &System) -> bool {
    let major = |version: String| version.split('.').next()?.parse::<u32>().ok();
    (system.macos_version().and_then(major)).is_some_and(|major| major < FIRST_WITH_HIGHLIGHTS)
}

impl Sharing {
    pub fn has(&self, id: &str) -> bool {
        let row = note_row(id).or(core_data_row(id, "ICFolder"));
        row.is_some_and(|row| self.0.contains(&row))
    }
}

impl Trash {
    /// Whether a folder is Recently Deleted. `names` are those of its account, the folders above
    /// it, and itself.
    pub fn is(&self, folder_id: &str, names: &[String]) -> bool {
        match (&self.rows, names) {
            _ if self.seen.contains(folder_id) => true,
            (Some(rows), _) => {
                core_data_row(folder_id, "ICFolder").is_some_and(|row| rows.contains(&row))
            }
            (None, [_, name]) => fold(TRASH_NAMES)
                .split('|')
                .any(|known| known == fold(name)),
            (None, _) => false,
        }
    }

    pub fn is_certain(&self) -> bool {
        self.rows.is_some()
    }
}

/// Returns a note's row, or None for a mail account's note, which is kept in another file.
pub fn note_row(id: &str) -> Option<i64> {
    core_data_row(id, "ICNote")
}
