//! A mailbox's newest messages by Apple events, for when the index cannot be read. No request
//! walks the mailbox: a filter on 30,000 messages takes over a minute, and freezes Mail.

use std::ops::Range;

use jiff::Timestamp;

use super::directory::Mailbox;
use super::filter::{Filter, Summary, is_outgoing};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Row, Session, Table, TableRead, Value};
use crate::text::quoted;

const TO: &str = "to recipients.address";
const CC: &str = "cc recipients.address";
const ATTACHMENTS: &str = "mail attachments.name";

pub struct Recent {
    pub matches: Vec<Summary>,
    pub read: usize,
    pub total: usize,
    /// The date of the oldest message read, if older ones could match too.
    pub cut_at: Option<Timestamp>,
}

pub async fn read(
    session: &mut Session,
    mailbox: &Mailbox,
    filter: &Filter,
    most: usize,
) -> Result<Recent> {
    let object = mailbox.object()?;
    let messages = object.to("messages");
    let changed = || {
        Error::not_found(format!(
            "{} changed while it was read. Try again.",
            quoted(&mailbox.full_path)
        ))
    };
    let answers = session
        .all(&[Op::get(object.to("name")), Op::count(messages.clone())])
        .await?;
    let total = match &answers[..] {
        [name, Value::Number(total)] if mailbox.is_named(name) => *total as usize,
        _ => return Err(changed()),
    };
    // A range of one gives nothing.
    let count = most.max(2).min(total);
    let mut recent = Recent {
        matches: Vec::new(),
        read: count,
        total,
        cut_at: None,
    };
    if total == 0 {
        return Ok(recent);
    }
    let mut columns = vec![
        "date received",
        "sender",
        "subject",
        "read status",
        "flagged status",
    ];
    let by_recipient = filter.words.in_recipient != 0;
    let optional = [
        (TO, by_recipient || is_outgoing(mailbox)),
        (CC, by_recipient),
        (ATTACHMENTS, filter.has_attachment.is_some()),
    ];
    columns.extend(
        optional
            .iter()
            .filter(|(_, is_needed)| *is_needed)
            .map(|(column, _)| *column),
    );
    let read = TableRead {
        collection: messages.clone(),
        keys: &["id"],
        columns: &columns,
    };
    let table = if count == total {
        session.table(&read).await?
    } else {
        // The newest is usually first, but nothing promises that.
        let ends = session
            .all(&[0, total - 1].map(|at| Op::get(messages.at(at).to("date received"))))
            .await?;
        let first = if ends[0].date() >= ends[1].date() {
            0
        } else {
            total - count
        };
        match session.table_range(&read, first, count).await? {
            Some(table) => table,
            None => by_index(session, &read, first..first + count)
                .await?
                .ok_or_else(changed)?,
        }
    };
    table.require(&["id"])?;
    table.require(&columns)?;
    if count < total {
        let oldest = table
            .rows()
            .filter_map(|row| row.get("date received").date())
            .min();
        recent.cut_at = oldest.filter(|oldest| filter.since.is_none_or(|since| *oldest >= since));
    }
    recent.matches = table
        .rows()
        .filter_map(|row| matching(row, mailbox, filter))
        .collect();
    Ok(recent)
}

/// For when a range gives the wrong number of messages, or none. It takes an Apple event for each
/// cell. None if the messages moved meanwhile.
async fn by_index(
    session: &mut Session,
    read: &TableRead<'_>,
    indexes: Range<usize>,
) -> Result<Option<Table>> {
    let names = [read.keys, read.columns].concat();
    let cells = |names: &[&str]| -> Vec<Op> {
        let messages = indexes.clone().map(|index| read.collection.at(index));
        messages
            .flat_map(|message| names.iter().map(move |name| Op::get(message.to(name))))
            .collect()
    };
    let values = session.all(&cells(&names)).await?;
    let rows: Vec<_> = values.chunks(names.len()).map(<[Value]>::to_vec).collect();
    let keys_now = session.all(&cells(read.keys)).await?;
    let is_unmoved = rows
        .iter()
        .flat_map(|row| row.iter().take(read.keys.len()))
        .eq(&keys_now);
    Ok(session.table_of(&names, &rows).filter(|_| is_unmoved))
}

fn matching(row: Row, mailbox: &Mailbox, filter: &Filter) -> Option<Summary> {
    let addresses = |column| row.get(column).items().iter().filter_map(Value::text);
    let summary = Summary {
        row: row.get("id").number()? as i64,
        mailbox: mailbox.clone(),
        date: row.get("date received").date().unwrap_or_default(),
        from: row.text("sender").to_owned(),
        to: addresses(TO).map(str::to_owned).collect(),
        subject: row.text("subject").to_owned(),
        unread: row.get("read status").flag() == Some(false),
        flagged: row.get("flagged status").flag() == Some(true),
        attachments: row.get(ATTACHMENTS).items().len(),
    };
    let words = &filter.words;
    let hits = |text: &str, among| words.hits(&[text], among, &mut String::new());
    let flags = [
        (filter.unread, summary.unread),
        (filter.flagged, summary.flagged),
        (filter.has_attachment, summary.attachments > 0),
    ];
    let is_match = filter.covers(summary.date)
        && flags
            .iter()
            .all(|(wanted, own)| wanted.is_none_or(|wanted| wanted == *own))
        && words.accept(
            hits(&summary.subject, words.in_subject),
            hits(&summary.from, words.in_sender),
        )
        && (words.in_recipient == 0
            || addresses(TO)
                .chain(addresses(CC))
                .any(|address| hits(address, words.in_recipient) == words.in_recipient));
    is_match.then_some(summary)
}
