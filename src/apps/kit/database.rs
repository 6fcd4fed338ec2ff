//! Reads one of Apple's SQLite files while its app goes on writing to it.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, Row, RowIndex};

use crate::error::{Error, ErrorKind};
use crate::macos::responsible;
use crate::task::blocking;

/// Folders that only Full Disk Access opens. Trying them raises no prompt.
const PROTECTED: [&str; 3] = ["Library/Mail", "Library/Messages", "Library/Safari"];
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
/// SQLite reads a negative size as kibibytes. The cache is small, as the system caches the file.
const CACHE_SIZE: i32 = -2_000;

/// Apple's stores count time from the start of 2001, which is this many seconds after 1970.
pub const SECONDS_TO_2001: i64 = 978_307_200;

/// Each table that is queried, with its columns. Leave out `ROWID`, which need not be declared.
pub type Schema = &'static [(&'static str, &'static [&'static str])];

/// Why nothing was read. A caller with another route matches on the variant, and `?` turns it into
/// an error for the user.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error(
        "Reading {} needs Full Disk Access. The user must add {} in System Settings > Privacy & Security > Full Disk Access, and restart the client. If it is listed already, it may have been updated since: remove it and add it again. The doctor, with `full_disk_access`, opens that pane and shows the file.",
        .0.display(),
        responsible::row()
    )]
    NoAccess(PathBuf),
    #[error("There is no {}. Its app may never have been set up on this Mac.", .0.display())]
    Missing(PathBuf),
    #[error(
        "{} has no {lacks}, so this version of macOS keeps it in a form that is not supported. Please report this.",
        .path.display()
    )]
    UnknownSchema { path: PathBuf, lacks: String },
    #[error("The app's database could not be read: {0}.")]
    Query(#[from] rusqlite::Error),
    /// What the caller's own work refused or failed with.
    #[error(transparent)]
    Other(#[from] Error),
}

impl Unreadable {
    /// Classifies a failure to reach a path that Full Disk Access protects. macOS refuses with
    /// `EPERM`, but only "not found" proves access, so every other error counts as a refusal.
    pub fn from_io(path: &Path, cause: &io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::NotFound => Self::Missing(path.to_owned()),
            _ => Self::NoAccess(path.to_owned()),
        }
    }
}

impl From<Unreadable> for Error {
    fn from(unreadable: Unreadable) -> Self {
        let kind = match unreadable {
            Unreadable::Other(error) => return error,
            Unreadable::NoAccess(_) => ErrorKind::Permission,
            Unreadable::Missing(_) => ErrorKind::Unavailable,
            Unreadable::UnknownSchema { .. } | Unreadable::Query(_) => ErrorKind::Failed,
        };
        Self::new(kind, unreadable.to_string())
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Unreadable::Query(cause).into()
    }
}

/// A read-only connection that opens on first use. Keep this value between calls, as opening the
/// file and checking its schema cost more than most queries.
#[derive(Clone)]
pub struct Database {
    schema: Schema,
    idle: Arc<Mutex<Option<Opened>>>,
}

struct Opened {
    connection: Connection,
    /// The file's device and inode, which show when the app has replaced its database.
    file: (u64, u64),
}

impl Database {
    pub fn new(schema: Schema) -> Self {
        Self {
            schema,
            idle: Arc::default(),
        }
    }

    /// Runs `work` off the runtime's thread, on one snapshot of the file at `path`.
    pub async fn read<T: Send + 'static>(
        &self,
        path: PathBuf,
        work: impl FnOnce(&Connection) -> Result<T, Unreadable> + Send + 'static,
    ) -> Result<T, Unreadable> {
        let database = self.clone();
        blocking(move || database.read_blocking(&path, work)).await?
    }

    /// Does what [`Self::read`] does, for code that is already inside [`blocking`].
    pub fn read_blocking<T>(
        &self,
        path: &Path,
        work: impl FnOnce(&Connection) -> Result<T, Unreadable>,
    ) -> Result<T, Unreadable> {
        let metadata = fs::metadata(path).map_err(|cause| Unreadable::from_io(path, &cause))?;
        let file = (metadata.dev(), metadata.ino());
        let idle = self.idle.lock().take();
        let mut connection = match idle.filter(|opened| opened.file == file) {
            Some(opened) => opened.connection,
            None => self.open(path)?,
        };
        // The transaction ends here, so an idle connection never holds up the app's checkpoints.
        let result = work(&*connection.transaction()?);
        *self.idle.lock() = Some(Opened { connection, file });
        result
    }

    fn open(&self, path: &Path) -> Result<Connection, Unreadable> {
        // This is `mode=ro`. `immutable` would skip the write-ahead log, where the newest rows are.
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        // SQLite does not say why a file failed to open. We open the file ourselves only after a
        // failure, because closing it would drop the locks of this process's other connections.
        let connection =
            Connection::open_with_flags(path, flags).map_err(|failure| match File::open(path) {
                Ok(_) => Unreadable::Query(failure),
                Err(cause) => Unreadable::from_io(path, &cause),
            })?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_update(None, "cache_size", CACHE_SIZE)?;
        match first_lacking(&connection, self.schema)? {
            None => Ok(connection),
            Some(lacks) => Err(Unreadable::UnknownSchema {
                path: path.to_owned(),
                lacks,
            }),
        }
    }
}

/// Returns whether this process has Full Disk Access, or `None` if no protected folder exists.
pub fn has_full_disk_access(home: &Path) -> Option<bool> {
    PROTECTED
        .iter()
        .find_map(|folder| match fs::read_dir(home.join(folder)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.is_ok()),
        })
}

/// Returns the first table or column of `schema` that the database lacks. This also serves to test
/// for columns that only some versions of macOS have.
pub fn first_lacking(connection: &Connection, schema: Schema) -> rusqlite::Result<Option<String>> {
    let mut columns_of = connection.prepare_cached("SELECT name FROM pragma_table_info(?1)")?;
    for (table, needed) in schema {
        let present: Vec<String> = columns_of
            .query_map([table], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        if present.is_empty() {
            return Ok(Some(format!("table {table}")));
        }
        let is_present = |column: &str| present.iter().any(|it| it.eq_ignore_ascii_case(column));
        if let Some(column) = needed.iter().find(|column| !is_present(column)) {
            return Ok(Some(format!("column {table}.{column}")));
        }
    }
    Ok(None)
}

/// Returns the `Z_PK` in a Core Data id, `x-coredata://…/ENTITY/pN`, or `None` if the id is of
/// another entity.
pub fn core_data_row(id: &str, entity: &str) -> Option<i64> {
    id.rsplit_once(&format!("/{entity}/p"))?.1.parse().ok()
}

/// A time as Core Data stores it, to compare with a column's value.
pub fn core_data_seconds(time: Timestamp) -> f64 {
    (time.as_second() - SECONDS_TO_2001) as f64
}

/// A column's text, which is empty for null. A sender can put any bytes there, and one such row
/// must not fail a search.
pub fn text<'a>(row: &'a Row, column: impl RowIndex) -> rusqlite::Result<Cow<'a, str>> {
    let bytes = row.get_ref(column)?.as_bytes().unwrap_or_default();
    Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into))
}

/// Returns the flag in the named column, which is false for null. It is `None` if the column has
/// gone or holds something else, so select with `*` and not by name.
pub fn flag(row: &Row, column: &str) -> Option<bool> {
    let value: Option<bool> = row.get(column).ok()?;
    Some(value.unwrap_or(false))
}

/// Returns whether the named column holds a true flag. A column that this version of macOS lacks
/// counts as false, so select with `*` and not by name.
pub fn has_flag(row: &Row, column: &str) -> bool {
    row.get(column).unwrap_or(false)
}
