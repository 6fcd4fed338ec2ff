//! Searches the index. Words are matched in Rust, so only numbers ever become SQL.
//!
//! Each distinct subject and address is matched once. The messages are then walked from the newest
//! until the page is full. That walk is long when few match, so it is first narrowed to any small
//! set of rows that is known to hold every match.

use foldhash::HashMap;

use super::{Index, Read};
use crate::apps::kit::database::text;
use crate::apps::mail::email;
use crate::apps::mail::filter::{Filter, Summary, Words};
use crate::text::matcher::{Hits, Query};

/// Sorting this many rows is quicker than walking the whole index by date in search of them.
const FEW: usize = 4000;

#[derive(Default)]
pub struct Found {
    /// The matches, up to one more than the limit.
    pub matches: Vec<Summary>,
    pub bodies_read: usize,
    pub bodies_missing: usize,
    /// The newest message whose body was left unread because `max_bodies` was reached.
    pub stopped_at: Option<Summary>,
    /// Whether there are messages in mailboxes that Mail does not list, or that might be hidden.
    pub has_unplaced: bool,
    /// The keys of the wanted mailboxes that the index does not have.
    pub unlisted: Vec<u32>,
}

/// The rows of one table that have any of a query's terms, in order.
#[derive(Default)]
struct RowHits {
    rows: Vec<(i64, Hits)>,
    /// The terms that any row has.
    any: Hits,
}

/// Where the terms of one argument were found.
struct Located<'a> {
    words: &'a Words,
    subjects: RowHits,
    senders: RowHits,
    prefixes: HashMap<String, Hits>,
    /// The hits by message, for a phrase that runs from a prefix into the subject.
    whole_subjects: RowHits,
}

impl RowHits {
    fn of(&self, row: Option<i64>) -> Hits {
        let found = self.rows.binary_search_by_key(&row, |it| Some(it.0));
        found.map_or(0, |at| self.rows[at].1)
    }

    fn having(&self, keep: impl Fn(Hits) -> bool) -> impl Iterator<Item = i64> {
        self.rows.iter().filter(move |it| keep(it.1)).map(|it| it.0)
    }

    /// SQL for the messages whose `column` is one of the rows to `keep`, unless those are many.
    fn messages_by(&self, column: &str, keep: impl Fn(Hits) -> bool) -> Option<String> {
        let rows = Vec::from_iter(self.having(keep).take(FEW + 1));
        let rows = (rows.len() <= FEW).then(|| joined(rows))?;
        Some(format!(
            "SELECT ROWID FROM messages WHERE {column} IN ({rows})"
        ))
    }
}

impl Located<'_> {
    /// Queries that each select every matching message, and that Mail's own indexes can answer.
    fn supersets(&self) -> Vec<String> {
        let (words, subjects, senders) = (self.words, &self.subjects, &self.senders);
        // No index covers the prefixes, so any message may have the terms found in a prefix.
        let anywhere = (self.prefixes.values()).fold(self.whole_subjects.any, |any, it| any | it);
        let mut supersets = Vec::new();
        // One column must have all the terms that are found nowhere else.
        for (column, own, other) in [
            ("subject", subjects, senders),
            ("sender", senders, subjects),
        ] {
            let elsewhere = anywhere | other.any;
            if !words.accepts(elsewhere) {
                supersets.extend(own.messages_by(column, |hits| words.accepts(hits | elsewhere)));
            }
        }
        // A term that is found in both columns must be in one of them, as must some term of a list.
        let in_both = (0..Hits::BITS).map(|bit| 1 << bit & subjects.any & senders.any);
        let mut needed = Vec::from_iter(in_both.chain([!anywhere]));
        needed.retain(|terms| subjects.any & terms != 0 && senders.any & terms != 0);
        needed.retain(|terms| !words.accepts(!terms | anywhere));
        for terms in needed {
            let by = |column, rows: &RowHits| rows.messages_by(column, |hits| hits & terms != 0);
            let both = by("subject", subjects).zip(by("sender", senders));
            supersets.extend(both.map(|(one, other)| format!("{one} UNION ALL {other}")));
        }
        supersets
    }

    /// Whether `message`, a row of the query in [`Index::search`], has the argument's words.
    fn matches(&self, message: &rusqlite::Row) -> Read<bool> {
        let hits = self.whole_subjects.of(message.get(0).ok())
            | self.subjects.of(message.get(1).ok())
            | self.senders.of(message.get(2).ok())
            | self.prefixes.get(&*text(message, 3)?).unwrap_or(&0);
        Ok(self.words.accepts(hits))
    }
}

pub fn joined(rows: impl IntoIterator<Item = i64>) -> String {
    Vec::from_iter(rows.into_iter().map(|row| row.to_string())).join(",")
}

impl Index<'_> {
    /// Finds the newest matches, reading at most `max_bodies` of the messages' files.
    pub fn search(&mut self, filter: &Filter, limit: usize, max_bodies: usize) -> Read<Found> {
        let mut located = Vec::new();
        for (words, in_subject, in_sender) in [
            (&filter.query, true, true),
            (&filter.subject, true, false),
            (&filter.from, false, true),
        ] {
            if !words.is_empty() {
                located.push(self.locate(words, in_subject, in_sender)?);
            }
        }
        let selection = self.selection(filter, &located)?;
        let mut candidates = self.db.prepare(&format!(
            "SELECT ROWID, subject, sender, subject_prefix, mailbox FROM {selection}
             ORDER BY date_received DESC, ROWID DESC"
        ))?;
        let mut candidates = candidates.query([])?;
        let mut found = Found {
            has_unplaced: self.has_unplaced,
            unlisted: filter.mailboxes.clone(),
            ..Found::default()
        };
        found.unlisted.retain(|key| !self.lists(*key));
        if filter.mailboxes.is_empty() {
            let wanted = self.unindexed.iter().filter(|it| filter.covers(it, true));
            found.unlisted.extend(wanted.map(|inbox| inbox.key));
        }
        'walk: while found.matches.len() <= limit
            && let Some(message) = candidates.next()?
        {
            for argument in &located {
                if !argument.matches(message)? {
                    continue 'walk;
                }
            }
            let row = message.get(0)?;
            if !filter.text.is_empty() {
                // Even the count of what was read must say nothing of a hidden message.
                if self.homes(row, message.get(4)?)?.iter().any(|it| it.hidden) {
                    continue;
                }
                if found.bodies_read + found.bodies_missing == max_bodies {
                    found.stopped_at = self.summary(row, &[])?;
                    break;
                }
                let stored = self.stored(row)?;
                let is_match = stored.and_then(|it| email::text_matches(&it.source, &filter.text));
                match is_match {
                    Some(_) => found.bodies_read += 1,
                    None => found.bodies_missing += 1,
                }
                if is_match != Some(true) {
                    continue;
                }
            }
            found.matches.extend(self.summary(row, &filter.mailboxes)?);
        }
        Ok(found)
    }

    /// The SQL after `FROM`, which applies all of the filter but the subject, sender and text.
    /// A `+` before a column keeps SQLite from preferring its index to that of the dates.
    fn selection(&self, filter: &Filter, located: &[Located]) -> Read<String> {
        let mut wanted = Vec::from_iter(&self.mailboxes);
        wanted.retain(|(_, it)| {
            !it.mailbox.hidden && filter.covers(&it.mailbox, !it.mailbox.is_discarded())
        });
        let mailboxes = joined(wanted.iter().map(|(row, _)| **row));
        let mut conditions = vec![format!(
            "deleted = 0 AND (+mailbox IN ({mailboxes}) OR EXISTS
             (SELECT 1 FROM labels WHERE message_id = m.ROWID AND +mailbox_id IN ({mailboxes})))"
        )];
        let mut supersets = Vec::from_iter(located.iter().flat_map(Located::supersets));
        supersets.sort_by_key(String::len);
        if !filter.to.is_empty() {
            let people = joined(self.people(&filter.to)?.having(|it| filter.to.accepts(it)));
            let recipients = "SELECT message FROM recipients WHERE";
            supersets.push(format!("{recipients} address IN ({people})"));
            conditions.push(format!(
                "EXISTS ({recipients} message = m.ROWID AND +address IN ({people}))"
            ));
        }
        let is_attached = "EXISTS (SELECT 1 FROM attachments WHERE message = m.ROWID)";
        for (wanted, condition) in [
            (filter.unread, "NOT +read"),
            (filter.flagged, "+flagged"),
            (filter.has_attachment, is_attached),
        ] {
            let not = if wanted == Some(true) { "" } else { "NOT" };
            conditions.extend(wanted.map(|_| format!("{not} {condition}")));
        }
        for (bound, comparison) in [(filter.since, ">="), (filter.until, "<")] {
            let date = bound.map(|date| date.as_second() - self.epoch);
            conditions.extend(date.map(|date| format!("date_received {comparison} {date}")));
        }
        conditions.extend(filter.after.map(|(date, row)| {
            let date = date.saturating_sub(self.epoch);
            format!("(CAST(coalesce(date_received, 0) AS INTEGER), m.ROWID) < ({date}, {row})")
        }));
        if filter.has_attachment == Some(true) {
            supersets.push("SELECT message FROM attachments".into());
        }
        if filter.flagged == Some(true) {
            supersets.push("SELECT ROWID FROM messages WHERE flagged = 1".into());
        }
        let unread: i64 = wanted.iter().map(|(_, it)| it.unread).sum();
        if filter.unread == Some(true) && unread <= FEW as i64 {
            supersets.push("SELECT ROWID FROM messages WHERE read = 0 AND deleted = 0".into());
        }
        if wanted.iter().map(|(_, it)| it.total).sum::<i64>() <= FEW as i64 {
            supersets.push(format!(
                "SELECT ROWID FROM messages WHERE mailbox IN ({mailboxes})
                 UNION ALL SELECT message_id FROM labels WHERE mailbox_id IN ({mailboxes})"
            ));
        }
        let conditions = conditions.join(" AND ");
        for superset in supersets {
            let mut statement = self.db.prepare(&superset)?;
            let rows = statement.query_map([], |row| row.get(0))?.take(FEW + 1);
            let rows: Vec<i64> = rows.collect::<Result<_, _>>()?;
            if rows.len() <= FEW {
                let rows = joined(rows);
                return Ok(format!(
                    "messages m NOT INDEXED WHERE ROWID IN ({rows}) AND {conditions}"
                ));
            }
        }
        Ok(format!("messages m WHERE {conditions}"))
    }

    fn locate<'a>(&self, words: &'a Words, in_subject: bool, in_sender: bool) -> Read<Located<'a>> {
        let mut located = Located {
            words,
            subjects: RowHits::default(),
            senders: RowHits::default(),
            prefixes: HashMap::default(),
            whole_subjects: RowHits::default(),
        };
        if in_sender {
            located.senders = self.people(words)?;
        }
        if !in_subject {
            return Ok(located);
        }
        let query = &words.query;
        let hits = |row: &rusqlite::Row| Ok(query.hits(&[&text(row, 1)?]));
        located.subjects = self.scan("SELECT ROWID, subject FROM subjects", hits)?;
        let prefixes = self.prefixes.lock().all(self.db)?;
        let mut phrases = query.terms().filter_map(|term| term.split_once(' '));
        let texts = Vec::from_iter(prefixes.iter().map(String::as_str));
        if phrases.any(|(first_word, _)| Query::phrase(first_word).matches(&texts)) {
            let prefixed = "SELECT m.ROWID, m.subject_prefix || s.subject
                FROM messages m JOIN subjects s ON s.ROWID = m.subject WHERE m.subject_prefix != ''";
            located.whole_subjects = self.scan(prefixed, hits)?;
        }
        let with_hits = |prefix: &str| (prefix.to_owned(), query.hits(&[prefix]));
        located.prefixes = texts.into_iter().map(with_hits).collect();
        Ok(located)
    }

    fn people(&self, words: &Words) -> Read<RowHits> {
        let hits = |row: &rusqlite::Row| Ok(words.in_person(&text(row, 1)?, &text(row, 2)?));
        self.scan("SELECT ROWID, comment, address FROM addresses", hits)
    }

    /// Collects the rows with any hit. `hits` runs on 100,000 rows or more, so it must do little.
    fn scan(&self, sql: &str, hits: impl Fn(&rusqlite::Row) -> Read<Hits>) -> Read<RowHits> {
        let (mut found, mut statement) = (RowHits::default(), self.db.prepare_cached(sql)?);
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let hits = hits(row)?;
            if hits != 0 {
                found.rows.push((row.get(0)?, hits));
                found.any |= hits;
            }
        }
        found.rows.sort_unstable();
        Ok(found)
    }
}
