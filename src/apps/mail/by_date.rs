//! Finds known messages in a mailbox by Apple events. Asking Mail for a Message-ID takes a minute in
//! a large mailbox, but Mail lists messages by date, so halving the list reaches one in a few events.

use std::ops::Range;

use super::directory::Mailbox;
use super::identity::Identity;
use super::recent;
use crate::error::Result;
use crate::macos::apple_events::{Path, Session};

/// A stretch is read whole once it has no more rows than this for each message that is sought in it.
const ROWS_PER_MESSAGE: usize = 8;
/// In a large mailbox a row takes 42 ms, and one event must end well within the timeout.
const ROWS_PER_EVENT: usize = 200;
/// How many more rows than were sought are read at the newest end, if the dates lead nowhere.
const NEWEST_ROWS: usize = 50;
/// The index's dates can be a second off Mail's.
const SLACK_SECONDS: i64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    /// The messages should be there. Nothing promises Mail's order, so a miss is tried another way.
    Present,
    Absent,
}

/// Returns, for each of `wanted`, the numbers of its copies in the mailbox.
pub async fn copies(
    session: &mut Session,
    mailbox: &Mailbox,
    wanted: &[Identity],
    expected: Expected,
) -> Result<Vec<Vec<i64>>> {
    let mut found = vec![Vec::new(); wanted.len()];
    if wanted.is_empty() {
        return Ok(found);
    }
    let messages = mailbox.object()?.to("messages");
    let total = session.count(messages.clone()).await?;
    if total <= ROWS_PER_MESSAGE * wanted.len() {
        read(session, mailbox, 0..total, total, wanted, &mut found).await?;
        return Ok(found);
    }
    let first = date_at(session, &messages, 0).await?;
    let last = date_at(session, &messages, total - 1).await?;
    // Dates times this rise along the list.
    let sign = if first >= last { -1 } else { 1 };
    let span = sign * first - SLACK_SECONDS..=sign * last + SLACK_SECONDS;
    let mut dates = Vec::from_iter(wanted.iter().map(|it| sign * it.received));
    dates.retain(|date| span.contains(date));
    for stretch in stretches(session, &messages, total, sign, dates).await? {
        read(session, mailbox, stretch, total, wanted, &mut found).await?;
    }
    if expected == Expected::Present && found.iter().any(Vec::is_empty) {
        let count = (NEWEST_ROWS + wanted.len()).min(total);
        let start = if sign < 0 { 0 } else { total - count };
        let newest = start..start + count;
        read(session, mailbox, newest, total, wanted, &mut found).await?;
    }
    Ok(found)
}

async fn date_at(session: &mut Session, messages: &Path, index: usize) -> Result<i64> {
    let date = session.get(messages.at(index).to("date received")).await?;
    Ok(date.date().unwrap_or_default().as_second())
}

/// Returns the stretches of the list that can hold `dates`, which are multiplied by `sign` already.
async fn stretches(
    session: &mut Session,
    messages: &Path,
    total: usize,
    sign: i64,
    dates: Vec<i64>,
) -> Result<Vec<Range<usize>>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    let mut pending = vec![(0..total, dates)];
    while let Some((range, dates)) = pending.pop() {
        if dates.is_empty() {
            continue;
        }
        if range.len() <= ROWS_PER_MESSAGE * dates.len() {
            match stretches.last_mut().filter(|last| last.end == range.start) {
                Some(last) => last.end = range.end,
                None => stretches.push(range),
            }
            continue;
        }
        let middle = range.start + range.len() / 2;
        let there = sign * date_at(session, messages, middle).await?;
        // Messages can share a date, so one that is as old as the middle can be in either half.
        let (mut left, mut right) = (dates.clone(), dates);
        left.retain(|date| *date <= there + SLACK_SECONDS);
        right.retain(|date| *date >= there - SLACK_SECONDS);
        pending.extend([(middle..range.end, right), (range.start..middle, left)]);
    }
    Ok(stretches)
}

/// Reads a stretch of the mailbox's `total` rows, and adds the copies of `wanted` to `found`.
async fn read(
    session: &mut Session,
    mailbox: &Mailbox,
    stretch: Range<usize>,
    total: usize,
    wanted: &[Identity],
    found: &mut [Vec<i64>],
) -> Result<()> {
    let have_ids = wanted.iter().all(|it| !it.message_id.is_empty());
    let terms = Identity::TERMS;
    let columns = &terms[..if have_ids { 1 } else { terms.len() }];
    for start in stretch.clone().step_by(ROWS_PER_EVENT) {
        let end = (start + ROWS_PER_EVENT).min(stretch.end);
        // Mail gives nothing for a range of one message.
        let rows = start.min(end.saturating_sub(2))..end;
        let table = recent::table(session, mailbox, columns, rows, total).await?;
        for row in table.rows() {
            let listed = Identity::from_values(terms.map(|term| row.get(term)));
            let number = row.get("id").number().map(|id| id as i64);
            for (identity, copies) in wanted.iter().zip(&mut *found) {
                copies.extend(number.filter(|_| identity.is(&listed)));
            }
        }
    }
    Ok(())
}
