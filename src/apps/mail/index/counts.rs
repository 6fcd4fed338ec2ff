//! Counts the messages of each mailbox. The totals that Mail stores beside a mailbox include
//! messages that are deleted and not yet purged, so the rows themselves are counted.

use std::collections::HashMap;

use super::search::joined;
use super::{Index, Read};

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub unread: i64,
    pub messages: i64,
}

impl Index<'_> {
    /// Returns, by key, what a search of each mailbox in the index would find.
    pub fn counts(&self) -> Read<HashMap<u32, Counts>> {
        let hidden = self.mailboxes.iter().filter(|(_, it)| it.mailbox.hidden);
        let hidden = joined(hidden.map(|(row, _)| *row));
        let is_shown = format!(
            "deleted = 0 AND mailbox NOT IN ({hidden})
             AND m.ROWID NOT IN (SELECT message_id FROM labels WHERE mailbox_id IN ({hidden}))"
        );
        let mut statement = self.db.prepare(&format!(
            "SELECT mailbox, 0, count(*) FROM messages m WHERE {is_shown} GROUP BY mailbox
             UNION ALL
             SELECT mailbox, count(*), 0 FROM messages m WHERE read = 0 AND {is_shown} GROUP BY mailbox
             UNION ALL
             SELECT mailbox_id, sum(NOT read), count(*) FROM labels CROSS JOIN messages m ON m.ROWID = labels.message_id
             WHERE mailbox_id != mailbox AND {is_shown} GROUP BY mailbox_id"
        ))?;
        let keys = self.mailboxes.values().map(|it| it.mailbox.key);
        let mut all: HashMap<_, _> = keys.map(|key| (key, Counts::default())).collect();
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(indexed) = self.mailboxes.get(&row.get(0)?) {
                let counts = all.entry(indexed.mailbox.key).or_default();
                counts.unread += row.get::<_, i64>(1)?;
                counts.messages += row.get::<_, i64>(2)?;
            }
        }
        Ok(all)
    }
}
