//! What Notes' database adds to scripting: which folder is Recently Deleted, and what a note has
//! that its HTML lacks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::Connection;

use crate::action::Context;
use crate::apps::kit::database::{
    Database, Schema, Unreadable, core_data_row, core_data_seconds, has_flag,
};
use crate::text::fold;

const FILE: &str = "Library/Group Containers/group.com.apple.notes/NoteStore.sqlite";
const SCHEMA: Schema = &[
    (
        "ZICCLOUDSYNCINGOBJECT",
        &["Z_PK", "ZFOLDERTYPE", "ZHASCHECKLIST", "ZMODIFICATIONDATE1"],
    ),
    ("ZICNOTEDATA", &["ZNOTE", "ZDATA"]),
];

/// What Recently Deleted is called in several languages. These names only keep deleted notes out of
/// results, and no deletion relies on them.
const TRASH_NAMES: &str = "Recently Deleted|Zuletzt gelöscht|Suppressions récentes|Supprimés récemment|\
    Eliminado recientemente|Eliminados recientemente|Eliminadas recientemente|Eliminati di recente|\
    Recent verwijderd|Apagadas recentemente|Apagados recentemente|Nylig slettet|Senest slettet|\
    Nyligt slettet|Senast raderade|Nyligen raderade|Äskettäin poistetut|Ostatnio usunięte|\
    Nedávno smazané|Nedávno vymazané|Son Silinenler|Недавно удаленные|Недавно удалённые|\
    Нещодавно видалені|最近删除|最近刪除|最近削除した項目|최근 삭제된 항목";

pub struct NotesDatabase {
    file: PathBuf,
    database: Database,
    /// Folders in which a trashed note has turned up.
    seen_trash: Mutex<HashSet<String>>,
    /// When each note's whole body was last written by this server.
    written: Mutex<HashMap<String, Timestamp>>,
}

/// What a note has that its HTML does not show, and that a new body destroys.
#[derive(Default)]
pub struct Unscriptable {
    pub checklist: bool,
    pub highlights: bool,
    /// The note's stored form, for [`super::styles`]. It is None if the database could not give it
    /// and this server wrote the note last.
    pub archive: Option<Vec<u8>>,
}

/// The ways to know Recently Deleted, the surest first.
pub struct Trash {
    rows: Option<HashSet<i64>>,
    seen: HashSet<String>,
}

impl NotesDatabase {
    pub fn new(home: &Path) -> Self {
        Self {
            file: home.join(FILE),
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

    pub async fn trash(&self, context: &Context) -> Trash {
        let rows = self.read(context, |connection| {
            let mut query = connection
                .prepare_cached("SELECT Z_PK FROM ZICCLOUDSYNCINGOBJECT WHERE ZFOLDERTYPE = 1")?;
            Ok(query
                .query_map([], |row| row.get(0))?
                .collect::<Result<HashSet<_>, _>>()?)
        });
        Trash {
            rows: rows.await.filter(|rows| !rows.is_empty()),
            seen: self.seen_trash.lock().clone(),
        }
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

    /// Returns what the note has beyond its HTML. Returns None if the database is out of reach or
    /// has not caught up with the note, unless this server wrote the note last.
    pub async fn unscriptable(
        &self,
        note_id: &str,
        modified: Option<Timestamp>,
        context: &Context,
    ) -> Option<Unscriptable> {
        let is_ours = modified.is_some() && self.written.lock().get(note_id) == modified.as_ref();
        let stored = self.stored(note_id, modified, context).await;
        stored.or(is_ours.then(Unscriptable::default))
    }

    async fn stored(
        &self,
        note_id: &str,
        modified: Option<Timestamp>,
        context: &Context,
    ) -> Option<Unscriptable> {
        let key = note_row(note_id)?;
        let row = self.read(context, move |connection| {
            // `*` brings ZHASEMPHASIS from macOS 15 on, which is when highlights came.
            let mut query = connection.prepare_cached(
                "SELECT d.ZDATA, n.* FROM ZICCLOUDSYNCINGOBJECT n
                LEFT JOIN ZICNOTEDATA d ON d.ZNOTE = n.Z_PK WHERE n.Z_PK = ?1",
            )?;
            Ok(query.query_row([key], |row| {
                let has = Unscriptable {
                    checklist: has_flag(row, "ZHASCHECKLIST"),
                    highlights: has_flag(row, "ZHASEMPHASIS"),
                    archive: Some(row.get(0).unwrap_or_default()),
                };
                Ok((has, row.get::<_, f64>("ZMODIFICATIONDATE1")?))
            })?)
        });
        let (has, saved) = row.await?;
        let is_current = (saved - core_data_seconds(modified?)).abs() <= 1.0;
        (has.checklist || has.highlights || is_current).then_some(has)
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
