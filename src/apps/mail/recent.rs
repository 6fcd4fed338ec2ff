//! A mailbox's newest messages by Apple events, for when the index cannot be read. No request
//! walks the mailbox: a filter on 30,000 messages takes over a minute, and freezes Mail.

use std::ops::Range;

use jiff::Timestamp;

use super::directory::Mailbox;
use super::filter::{Filter, Summary, Words};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Table, Value};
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

/// Returns the matches among the mailbox's newest `max_count` messages.
pub async fn read(
    session: &mut Session,
    mailbox: &Mailbox,
    filter: &Filter,
    max_count: usize,
) -> Result<Recent> {
    let object = mailbox.object()?;
    let messages = object.to("messages");
    let answers = session
        .all(&[Op::get(object.to("name")), Op::count(messages.clone())])
        .await?;
    let total = match &answers[..] {
        [name, Value::Number(total)] if mailbox.is_named(name) => *total as usize,
        _ => return Err(changed(mailbox)),
    };
    // Mail gives nothing for a range of one message.
    let count = max_count.max(2).min(total);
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
    let by_recipient = !filter.to.is_empty();
    columns.extend((by_recipient || mailbox.is_outgoing()).then_some(TO));
    columns.extend(by_recipient.then_some(CC));
    columns.extend(filter.has_attachment.map(|_| ATTACHMENTS));
    let mut first = 0;
    if count < total {
        // The newest is usually first, but nothing promises that.
        let ends = session
            .all(&[0, total - 1].map(|at| Op::get(messages.at(at).to("date received"))))
            .await?;
        if ends[0].date() < ends[1].date() {
            first = total - count;
        }
    }
    let table = table(session, mailbox, &columns, first..first + count, total).await?;
    if count < total {
        let dates = table.rows().filter_map(|it| it.get("date received").date());
        let oldest = Some(dates.min().unwrap_or_else(Timestamp::now));
        recent.cut_at = oldest.filter(|oldest| filter.since.is_none_or(|since| *oldest >= since));
    }
    let matches = table.rows().filter_map(|it| matching(it, mailbox, filter));
    recent.matches = matches.collect();
    Ok(recent)
}

/// Reads the ids and `columns` of these rows of a mailbox that has `total`.
pub async fn table(
    session: &mut Session,
    mailbox: &Mailbox,
    columns: &[&str],
    rows: Range<usize>,
    total: usize,
) -> Result<Table> {
    let messages = mailbox.object()?.to("messages");
    let table = if rows.len() == total {
        session.table(&messages, &["id"], columns).await?
    } else {
        let range = session.table_range(&messages, &["id"], columns, rows.start, rows.len());
        match range.await? {
            Some(table) => table,
            None => by_index(session, &messages, columns, rows)
                .await?
                .ok_or_else(|| changed(mailbox))?,
        }
    };
    table.require(&["id"])?;
    table.require(columns)?;
    Ok(table)
}

fn changed(mailbox: &Mailbox) -> Error {
    let name = quoted(&mailbox.full_path);
    Error::failed(format!("{name} changed while it was read. Try again."))
}

/// Reads with one Apple event for each cell, for when a range gives the wrong number of messages.
/// Returns None if the messages moved meanwhile.
async fn by_index(
    session: &mut Session,
    messages: &Path,
    columns: &[&str],
    indexes: Range<usize>,
) -> Result<Option<Table>> {
    let names = [&["id"], columns].concat();
    let cells = |names: &[&str]| -> Vec<Op> {
        let messages = indexes.clone().map(|index| messages.at(index));
        messages
            .flat_map(|message| names.iter().map(move |name| Op::get(message.to(name))))
            .collect()
    };
    let values = session.all(&cells(&names)).await?;
    let rows: Vec<_> = values.chunks(names.len()).map(<[Value]>::to_vec).collect();
    let ids_now = session.all(&cells(&["id"])).await?;
    let is_unmoved = rows.iter().flat_map(|row| row.first()).eq(&ids_now);
    Ok(session.table_of(&names, &rows).filter(|_| is_unmoved))
}

fn matching(row: Row, mailbox: &Mailbox, filter: &Filter) -> Option<Summary> {
    let addresses = |column| row.get(column).items().iter().filter_map(Value::text);
    let summary = Summary {
        row: row.get("id").number()? as i64,
        mailbox: mailbox.clone(),
        date: row.get("date received").date().unwrap_or_default(),
        from: row.text("sender").to_owned(),
        to: match mailbox.is_outgoing() {
            true => addresses(TO).map(str::to_owned).collect(),
            false => Vec::new(),
        },
        subject: row.text("subject").to_owned(),
        unread: row.get("read status").flag() == Some(false),
        flagged: row.get("flagged status").flag() == Some(true),
        attachments: row.get(ATTACHMENTS).items().len(),
    };
    // The name is the sender's choice and may hold anything, so the address is taken from the end.
    let (name, address) = summary.from.rsplit_once('<').unwrap_or(("", &summary.from));
    let in_sender = |words: &Words| words.in_person(name, address.trim_end_matches('>'));
    let in_subject = |words: &Words| words.query.hits(&[&summary.subject]);
    let is_recipient = |address| filter.to.accepts(filter.to.in_person("", address));
    let flags = [
        (filter.unread, summary.unread),
        (filter.flagged, summary.flagged),
        (filter.has_attachment, summary.attachments > 0),
    ];
    let is_match = filter.since.is_none_or(|since| summary.date >= since)
        && filter.until.is_none_or(|until| summary.date < until)
        && filter.after.is_none_or(|last| summary.sort_key() < last)
        && (flags.iter()).all(|(wanted, own)| wanted.is_none_or(|wanted| wanted == *own))
        && (filter.query).accepts(in_subject(&filter.query) | in_sender(&filter.query))
        && filter.subject.accepts(in_subject(&filter.subject))
        && filter.from.accepts(in_sender(&filter.from))
        && (filter.to.is_empty() || addresses(TO).chain(addresses(CC)).any(is_recipient));
    is_match.then_some(summary)
}
