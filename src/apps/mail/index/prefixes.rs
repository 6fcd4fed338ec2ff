//! The prefixes that Mail stores apart from the subjects, such as `Re: ` or `AW: `. Listing them
//! reads every message's row, so the few values are remembered, and only newer rows are read again.

use std::collections::HashSet;

use rusqlite::Connection;

use crate::apps::kit::database::text;

#[derive(Default)]
pub struct Prefixes {
    last_row: i64,
    known: HashSet<String>,
}

impl Prefixes {
    pub fn all(&mut self, db: &Connection) -> rusqlite::Result<HashSet<String>> {
        let last_row = db
            .prepare_cached("SELECT coalesce(max(ROWID), 0) FROM messages")?
            .query_row([], |row| row.get(0))?;
        // An index that is rebuilt numbers its rows anew.
        if last_row < self.last_row {
            self.last_row = 0;
        }
        let mut newer = db.prepare_cached(
            "SELECT DISTINCT subject_prefix FROM messages WHERE ROWID > ? AND subject_prefix != ''",
        )?;
        for prefix in newer.query_map([self.last_row], |row| Ok(text(row, 0)?.into_owned()))? {
            self.known.insert(prefix?);
        }
        self.last_row = last_row;
        Ok(self.known.clone())
    }
}
