//! What decides when changes have become bulk work: the count of those that nobody was asked about,
//! and what each call has done and been allowed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::tally::Tally;

pub const BULK_ITEMS: usize = 25;
const WINDOW: Duration = Duration::from_secs(5 * 60);

/// One call from a client or the command line. The calls that it makes, and the workflows that it
/// runs, all have clones of this, so that one answer covers them all.
#[derive(Clone)]
pub struct Call {
    started: Instant,
    is_workflow: bool,
    progress: Arc<Mutex<Progress>>,
}

#[derive(Clone, Default)]
struct Progress {
    is_bulk_approved: bool,
    done: Tally,
}

impl Default for Call {
    fn default() -> Self {
        Self {
            started: Instant::now(),
            is_workflow: false,
            progress: Arc::default(),
        }
    }
}

impl Call {
    /// Returns this call as the calls of a workflow in it see it.
    pub fn in_workflow(&self) -> Self {
        Self {
            is_workflow: true,
            ..self.clone()
        }
    }

    /// Returns a call whose changes neither count as bulk work nor are asked about as such.
    pub fn uncounted(&self) -> Self {
        let call = self.detached();
        call.approve_bulk();
        call
    }

    /// Returns a copy that can change without changing this call.
    pub(super) fn detached(&self) -> Self {
        Self {
            progress: Arc::new(Mutex::new(self.progress.lock().clone())),
            ..self.clone()
        }
    }

    pub(super) fn is_workflow(&self) -> bool {
        self.is_workflow
    }

    /// Returns the time from which a dialog that is needed now counts as having waited. A single
    /// call may have been held up by its app's lock, but a workflow may have begun long ago.
    pub(super) fn waiting_since(&self) -> Instant {
        match self.is_workflow {
            true => Instant::now(),
            false => self.started,
        }
    }

    pub(super) fn is_bulk_approved(&self) -> bool {
        self.progress.lock().is_bulk_approved
    }

    pub(super) fn approve_bulk(&self) {
        self.progress.lock().is_bulk_approved = true;
    }

    pub(super) fn note_done(&self, done: &Tally) {
        self.progress.lock().done.merge(done);
    }

    pub(super) fn done(&self) -> Tally {
        self.progress.lock().done.clone()
    }
}

/// The changes of the last few minutes that count towards a question, oldest first.
#[derive(Clone, Default)]
pub(super) struct RecentChanges(VecDeque<Counted>);

#[derive(Clone)]
struct Counted {
    at: Instant,
    time: Timestamp,
    items: usize,
    /// All that was done from this change until the next one that counts, since undoing everything
    /// after a time also undoes what was approved.
    done: Tally,
}

impl RecentChanges {
    pub fn has_room_for(&mut self, items: usize) -> bool {
        self.0.retain(|change| change.at.elapsed() < WINDOW);
        items + self.0.iter().map(|change| change.items).sum::<usize>() <= BULK_ITEMS
    }

    pub fn count(&mut self, items: usize) {
        if items > 0 {
            self.0.push_back(Counted {
                at: Instant::now(),
                time: Timestamp::now(),
                items,
                done: Tally::default(),
            });
        }
    }

    pub fn note_done(&mut self, done: &Tally) {
        if let Some(last) = self.0.back_mut() {
            last.done.merge(done);
        }
    }

    /// Returns the time of the first change that counts, and all that has been done since.
    pub fn done(&self) -> Option<(Timestamp, Tally)> {
        let mut done = Tally::default();
        self.0.iter().for_each(|change| done.merge(&change.done));
        Some((self.0.front()?.time, done))
    }
}
