//! What scripting does not tell: which folder is Recently Deleted, and what a note has that its
//! HTML lacks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::apps::kit::database::{Database, Schema};
use crate::text::fold;

const FILE: &str = "Library/Group Containers/group.com.apple.notes/NoteStore.sqlite";
const SCHEMA: Schema = &[
    (
        "ZICCLOUDSYNCINGOBJECT",
        &["Z_PK", "ZFOLDERTYPE", "ZHASCHECKLIST", "ZMODIFICATIONDATE1"],
    ),
    ("ZICNOTEDATA", &["ZNOTE", "ZDATA"]),
];
const SECONDS_TO_2001: f64 = 978_307_200.0;

/// These only keep deleted notes out of results. No deletion relies on them.
const TRASH_NAMES: &str = "Recently Deleted|Zuletzt gelöscht|Suppressions récentes|Supprimés récemment|\
    Eliminado recientemente|Eliminados recientemente|Eliminadas recientemente|Eliminati di recente|\
    Recent verwijderd|Apagadas recentemente|Apagados recentemente|Nylig slettet|Senest slettet|\
    Nyligt slettet|Senast raderade|Nyligen raderade|Äskettäin poistetut|Ostatnio usunięte|\
    Nedávno smazané|Nedávno vymazané|Son Silinenler|Недавно удаленные|Недавно удалённые|\
    Нещодавно видалені|最近删除|最近刪除|最近削除した項目|최근 삭제된 항목";

pub struct Store {
    file: PathBuf,
    database: Database,
    /// Folders in which a trashed note has turned up.
    seen_trash: Mutex<HashSet<String>>,
    /// When each note's whole body was last written from here.
    written: Mutex<HashMap<String, Timestamp>>,
}

/// What a note has that its HTML does not show, and that a new body destroys.
#[derive(Default)]
pub struct Unscriptable {
    pub checklist: bool,
    pub highlights: bool,
    /// Its stored form, for [`super::styles`]. `None` for a note that was just written from here.
    pub archive: Option<Vec<u8>>,
}

/// The ways to know Recently Deleted, the surest first.
pub struct Trash {
    rows: Option<HashSet<i64>>,
    seen: HashSet<String>,
}

impl Store {
    pub fn new(home: &Path) -> Self {
        Self {
            file: home.join(FILE),
            database: Database::new(SCHEMA),
            seen_trash: Mutex::default(),
            written: Mutex::default(),
        }
    }

    pub async fn trash(&self) -> Trash {
        let rows = self.database.read(self.file.clone(), |connection| {
            let mut query = connection
                .prepare_cached("SELECT Z_PK FROM ZICCLOUDSYNCINGOBJECT WHERE ZFOLDERTYPE = 1")?;
            Ok(query
                .query_map([], |row| row.get(0))?
                .collect::<Result<HashSet<_>, _>>()?)
        });
        Trash {
            rows: rows.await.ok().filter(|rows| !rows.is_empty()),
            seen: self.seen_trash.lock().clone(),
        }
    }

    pub fn learn_trash(&self, folder_id: &str) {
        self.seen_trash.lock().insert(folder_id.to_owned());
    }

    /// Until it is changed again, such a note has only what HTML can hold.
    pub fn learn_written(&self, note_id: &str, modified: Option<Timestamp>) {
        self.written
            .lock()
            .extend(modified.map(|time| (note_id.to_owned(), time)));
    }

    /// `None` if the database is out of reach, or has not caught up with the note.
    pub async fn unscriptable(
        &self,
        note_id: &str,
        modified: Option<Timestamp>,
    ) -> Option<Unscriptable> {
        let is_ours = modified.is_some() && self.written.lock().get(note_id) == modified.as_ref();
        let stored = self.stored(note_id, modified).await;
        stored.or(is_ours.then(Unscriptable::default))
    }

    async fn stored(&self, note_id: &str, modified: Option<Timestamp>) -> Option<Unscriptable> {
        let key = row_of(note_id, "ICNote")?;
        let row = self.database.read(self.file.clone(), move |connection| {
            // `*` brings ZHASEMPHASIS from macOS 15 on, which is when highlights came.
            let mut query = connection.prepare_cached(
                "SELECT d.ZDATA, n.* FROM ZICCLOUDSYNCINGOBJECT n
                LEFT JOIN ZICNOTEDATA d ON d.ZNOTE = n.Z_PK WHERE n.Z_PK = ?1",
            )?;
            Ok(query.query_row([key], |row| {
                let is_set = |column| row.get(column).unwrap_or(false);
                let has = Unscriptable {
                    checklist: is_set("ZHASCHECKLIST"),
                    highlights: is_set("ZHASEMPHASIS"),
                    archive: Some(row.get(0).unwrap_or_default()),
                };
                Ok((has, row.get::<_, f64>("ZMODIFICATIONDATE1")?))
            })?)
        });
        let (has, saved) = row.await.ok()?;
        let is_current = (saved + SECONDS_TO_2001 - modified?.as_second() as f64).abs() <= 1.0;
        (has.checklist || has.highlights || is_current).then_some(has)
    }
}

impl Trash {
    /// `names` are the folder's account, the folders above it, and its own.
    pub fn is(&self, folder_id: &str, names: &[String]) -> bool {
        match (&self.rows, names) {
            _ if self.seen.contains(folder_id) => true,
            (Some(rows), _) => row_of(folder_id, "ICFolder").is_some_and(|row| rows.contains(&row)),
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

/// The N of `x-coredata://…/ENTITY/pN`. Notes in mail accounts are other entities, in another file.
pub fn row_of(id: &str, entity: &str) -> Option<i64> {
    id.rsplit_once(&format!("/{entity}/p"))?.1.parse().ok()
}
