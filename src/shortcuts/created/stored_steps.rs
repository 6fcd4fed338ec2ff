//! Reads a shortcut's steps from Shortcuts' own database, the one place where macOS shows them.

use std::path::Path;
use std::sync::LazyLock;

use crate::apps::kit::database::{Database, Schema, Unreadable};
use crate::shortcuts::library::Shortcut;

const FILE: &str = "Library/Shortcuts/Shortcuts.sqlite";
const SCHEMA: Schema = &[
    ("ZSHORTCUT", &["Z_PK", "ZNAME", "ZWORKFLOWID"]),
    ("ZSHORTCUTACTIONS", &["ZSHORTCUT", "ZDATA"]),
];
/// It matches the name too, because macOS 12 lists no ids.
const QUERY: &str =
    "SELECT a.ZDATA FROM ZSHORTCUT s JOIN ZSHORTCUTACTIONS a ON a.ZSHORTCUT = s.Z_PK
    WHERE ?1 IN (s.ZWORKFLOWID, s.ZNAME) AND a.ZDATA IS NOT NULL";

static DATABASE: LazyLock<Database> = LazyLock::new(|| Database::new(SCHEMA));

/// Gives a binary property list, or nothing without Full Disk Access, which running a shortcut must
/// not need. This blocks.
pub fn read(home: &Path, shortcut: &Shortcut) -> Vec<u8> {
    let steps = DATABASE.read_blocking(&home.join(FILE), |connection| {
        let mut query = connection.prepare_cached(QUERY)?;
        let rows = query.query_map([shortcut.key()], |row| row.get::<_, Vec<u8>>(0))?;
        Ok(rows.collect::<Result<Vec<_>, _>>()?.concat())
    });
    steps.unwrap_or_else(|cause| {
        if !matches!(cause, Unreadable::NoAccess(_) | Unreadable::Missing(_)) {
            tracing::warn!("{cause}");
        }
        Vec::new()
    })
}
