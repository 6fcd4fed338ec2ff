//! What a route does not say about a reminder, read from Reminders' database: when its repeats end,
//! and whether it is flagged or has subtasks.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::reminder::Reminder;
use crate::apps::eventkit::moment::local;
use crate::apps::eventkit::{Backend, Route, stored_time};
use crate::apps::kit::database;
use crate::error::Result;

/// Only iCloud's reminders have the first of the two ids.
const ENDS: &str = "
    SELECT coalesce(own.ZCKIDENTIFIER, own.ZDACALENDARITEMUNIQUEIDENTIFIER), rule.ZENDDATE
    FROM ZREMCDOBJECT rule JOIN ZREMCDREMINDER own ON own.Z_PK = rule.ZREMINDER4
    WHERE rule.ZFREQUENCY IS NOT NULL AND rule.ZENDDATE IS NOT NULL AND rule.ZMARKEDFORDELETION = 0";

/// Gives a row for each flag, and one for each subtask.
const MARKS: &str = "
    SELECT coalesce(ZCKIDENTIFIER, ZDACALENDARITEMUNIQUEIDENTIFIER), NULL
    FROM ZREMCDREMINDER WHERE ZFLAGGED
    UNION ALL
    SELECT coalesce(own.ZCKIDENTIFIER, own.ZDACALENDARITEMUNIQUEIDENTIFIER), sub.Z_PK
    FROM ZREMCDREMINDER sub JOIN ZREMCDREMINDER own ON own.Z_PK = sub.ZPARENTREMINDER
    WHERE sub.ZMARKEDFORDELETION = 0";

/// The ids, in upper case, of the reminders that are flagged and of those that have subtasks.
#[derive(Default)]
pub struct Marks {
    pub flagged: HashSet<String>,
    pub parents: HashSet<String>,
}

impl Marks {
    pub async fn read(backend: &Backend) -> Option<Self> {
        let rows = backend.stored_rows(MARKS, |row| {
            let subtask: Option<i64> = row.get(1)?;
            Ok((database::text(row, 0)?.to_uppercase(), subtask))
        });
        let mut marks = Self::default();
        for (id, subtask) in rows.await? {
            match subtask {
                Some(_) => marks.parents.insert(id),
                None => marks.flagged.insert(id),
            };
        }
        Some(marks)
    }
}

/// The end of each reminder's repeats, by its id in upper case.
#[derive(Default)]
pub struct Ends(HashMap<String, Option<Timestamp>>);

impl Ends {
    /// There are none on the EventKit route, which gives the whole rule.
    pub async fn read(backend: &Backend) -> Self {
        if backend.route() == Route::EventKit {
            return Self::default();
        }
        let rows = backend.stored_rows(ENDS, |row| {
            Ok((database::text(row, 0)?.to_uppercase(), stored_time(row, 1)?))
        });
        Self(rows.await.into_iter().flatten().collect())
    }

    /// Refuses a new due date for which the end would have to move, as Apple events cannot move it.
    pub fn require_kept(
        &self,
        backend: &Backend,
        before: &Reminder,
        after: &Reminder,
    ) -> Result<()> {
        let end = self.0.get(&before.id.to_uppercase()).copied().flatten();
        let (Some(end), Some(from), Some(to)) = (end, before.due, after.due) else {
            return Ok(());
        };
        let [end, from, to] = [end, from.start(), to.start()].map(local);
        // An earlier day is allowed, since that is how a completion is undone.
        if to.date() > from.date() || (from.time() <= end.time()) != (to.time() <= end.time()) {
            backend.require_eventkit("Moving the end of a reminder's repeats along with it")?;
        }
        Ok(())
    }
}
