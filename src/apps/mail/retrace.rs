//! Finds messages again after their ids have changed: in the index, or else by Apple events.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::by_date::{self, Expected};
use super::directory::Mailbox;
use super::edit::Access;
use super::identity::{Identity, Trace};
use super::locator::Locator;
use crate::apps::kit::per_item;
use crate::error::Result;
use crate::macos::apple_events::Op;

pub struct Sought {
    identity: Identity,
    last: Locator,
    /// The key of the mailbox in which the change left it.
    home: u32,
    pub found: Option<Locator>,
}

impl Sought {
    pub fn new(trace: &Trace) -> Result<Self> {
        Ok(Self {
            identity: trace.identity.clone(),
            last: Locator::parse(&trace.id)?,
            home: trace.mailbox,
            found: None,
        })
    }

    /// A move gives a higher number, so a lower one elsewhere is another copy, such as the sent one.
    fn may_be(&self, copy: Locator) -> bool {
        copy.mailbox == self.home || copy.row >= self.last.row
    }
}

/// Gives the message at `at` the likeliest of `copies` that no other message of the batch has.
fn choose(batch: &mut [Sought], at: usize, mut copies: Vec<Locator>) {
    let own = &batch[at];
    let others = || batch[..at].iter().chain(&batch[at + 1..]);
    let is_taken = |row| others().any(|it| it.found.unwrap_or(it.last).row == row);
    copies.retain(|copy| own.may_be(*copy) && !is_taken(copy.row));
    let rank = |copy: &Locator| (copy.row == own.last.row, copy.mailbox == own.home, copy.row);
    let best = copies.into_iter().max_by_key(rank);
    batch[at].found = best;
}

fn identities(batch: &[Sought]) -> Vec<Identity> {
    batch.iter().map(|it| it.identity.clone()).collect()
}

impl Access<'_> {
    /// Finds each message in the mailbox in which the change left it.
    pub async fn find_at_home(&mut self, batch: &mut [Sought]) -> Result<()> {
        let indexed = self.indexed_copies(&identities(batch)).await?;
        for (at, copies) in indexed.into_iter().enumerate() {
            let mut copies = copies.unwrap_or_default();
            copies.retain(|copy| copy.mailbox == batch[at].home);
            choose(batch, at, copies);
        }
        // The index can trail a move, so Mail is asked for the rest.
        for key in BTreeSet::from_iter(batch.iter().map(|it| it.home)) {
            let asked = Vec::from_iter((0..batch.len()).filter(|at| batch[*at].home == key));
            self.look_in(key, batch, asked, Expected::Present).await?;
        }
        Ok(())
    }

    /// Finds each message wherever it has been moved to.
    pub async fn find_anywhere(&mut self, batch: &mut [Sought]) -> Result<()> {
        let indexed = self.indexed_copies(&identities(batch)).await?;
        let unindexed = Vec::from_iter((0..batch.len()).filter(|at| indexed[*at].is_none()));
        for (at, copies) in indexed.into_iter().enumerate() {
            choose(batch, at, copies.unwrap_or_default());
        }
        let directory = Arc::clone(&self.directory);
        for sought in batch.iter_mut() {
            if let (None, Some(mailbox)) = (sought.found, directory.by_key(sought.last.mailbox)) {
                let message = mailbox.object()?.to("messages").id(sought.last.row);
                let read = Op::get(message.to("message id"));
                let id = self.session.all_or_null(&[read]).await?;
                let has_it = |id: &str| id.contains(&sought.identity.message_id);
                sought.found = id[0].text().is_some_and(has_it).then_some(sought.last);
            }
        }
        let places = |it: &Sought| [it.last.mailbox, it.home];
        let likely = BTreeSet::from_iter(batch.iter().flat_map(places));
        for &key in &likely {
            let asked = (0..batch.len()).filter(|at| places(&batch[*at]).contains(&key));
            let asked = Vec::from_iter(asked);
            self.look_in(key, batch, asked, Expected::Present).await?;
        }
        // Mail is seldom moved out of its account, so the other accounts come last.
        let homes = Vec::from_iter(likely.iter().filter_map(|key| directory.by_key(*key)));
        let is_foreign = |it: &Mailbox| homes.iter().all(|home| home.account != it.account);
        let mut rest = Vec::from_iter(directory.visible().map(|it| (is_foreign(it), it.key)));
        rest.sort_by_key(|(is_foreign, _)| *is_foreign);
        for (_, key) in rest {
            let looked = self.look_in(key, batch, unindexed.clone(), Expected::Absent);
            // A mailbox that cannot be listed, such as a mere folder of others, stops nothing.
            per_item(looked.await)?.ok();
        }
        Ok(())
    }

    /// Returns, for each message, those of the keys given with it whose mailboxes show it.
    pub async fn labels_among(&mut self, asked: &[(Identity, Vec<u32>)]) -> Result<Vec<Vec<u32>>> {
        let all = Vec::from_iter(asked.iter().map(|(identity, _)| identity.clone()));
        let indexed = self.indexed_copies(&all).await?;
        let (mut labels, mut unindexed) = (Vec::new(), Vec::new());
        for (at, ((_, keys), copies)) in asked.iter().zip(indexed).enumerate() {
            unindexed.extend(copies.is_none().then_some(at));
            let (mut keys, copies) = (keys.clone(), copies.unwrap_or_default());
            keys.retain(|key| copies.iter().any(|copy| copy.mailbox == *key));
            labels.push(keys);
        }
        let directory = Arc::clone(&self.directory);
        for mailbox in Vec::from_iter(directory.visible()) {
            let mut here = unindexed.clone();
            here.retain(|at| asked[*at].1.contains(&mailbox.key));
            let wanted = Vec::from_iter(here.iter().map(|at| all[*at].clone()));
            let copies = by_date::copies(&mut self.session, mailbox, &wanted, Expected::Absent);
            for (rows, at) in copies.await?.into_iter().zip(here) {
                labels[at].extend(rows.first().map(|_| mailbox.key));
            }
        }
        Ok(labels)
    }

    /// Returns every id of each message, or None for one that the index cannot look up.
    async fn indexed_copies(&mut self, wanted: &[Identity]) -> Result<Vec<Option<Vec<Locator>>>> {
        let keys = Vec::from_iter(wanted.iter().map(Identity::index_key));
        let copies = self.mail.indexed(&self.directory, move |index| {
            let copies = |key: Option<i64>| key.map(|key| index.copies(key)).transpose();
            keys.into_iter().map(copies).collect()
        });
        Ok(copies.await?.unwrap_or_else(|_| vec![None; wanted.len()]))
    }

    /// Asks Mail whether a mailbox has those of the messages at `asked` that are not found yet.
    async fn look_in(
        &mut self,
        key: u32,
        batch: &mut [Sought],
        mut asked: Vec<usize>,
        expected: Expected,
    ) -> Result<()> {
        let Some(mailbox) = self.directory.by_key(key) else {
            return Ok(());
        };
        asked.retain(|at| batch[*at].found.is_none());
        let wanted = Vec::from_iter(asked.iter().map(|at| batch[*at].identity.clone()));
        let copies = by_date::copies(&mut self.session, mailbox, &wanted, expected).await?;
        for (at, rows) in asked.into_iter().zip(copies) {
            let copies = rows.into_iter().map(|row| Locator::new(row, mailbox));
            choose(batch, at, copies.collect());
        }
        Ok(())
    }
}
