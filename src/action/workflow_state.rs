//! The state that the calls of one workflow share, however deeply they are nested.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::Output;
use crate::error::{Error, Result};

#[derive(Clone, Default)]
pub struct WorkflowState {
    shared: Arc<Shared>,
    /// Once this is cancelled, no further call is committed. Calls under way may finish.
    pub halt: CancellationToken,
    /// The depth of nesting: 1 in a workflow, and 2 in a workflow that it called.
    pub depth: usize,
    /// Whether this workflow lists its own changes, instead of leaving that to the workflow that
    /// called it.
    pub reports: bool,
    changes: Arc<Mutex<Vec<Change>>>,
}

#[derive(Default)]
struct Shared {
    halt_all: CancellationToken,
    declined: OnceLock<Error>,
    calls: AtomicUsize,
}

#[derive(Clone)]
pub struct Change {
    pub action: String,
    pub summary: String,
    pub outcome: Outcome,
}

#[derive(Clone)]
pub enum Outcome {
    Made,
    /// A batch in which some items failed, with its size and the result of each failed item.
    Partial(usize, Vec<Value>),
    Failed(Error),
    Previewed(Map<String, Value>),
}

impl Outcome {
    pub(super) fn of(result: &Result<Output>) -> Self {
        match result.as_ref().map(|output| output.failures.clone()) {
            Ok(None) => Self::Made,
            Ok(Some(failures)) => Self::Partial(failures.total, failures.items),
            Err(error) => Self::Failed(error.clone()),
        }
    }
}

impl WorkflowState {
    /// Returns the state for a new workflow, which runs inside `outer` if there is one. A preview
    /// keeps its changes apart from its caller's.
    pub fn within(outer: Option<&Self>, is_preview: bool) -> Self {
        let reporter = outer.filter(|_| !is_preview);
        let shared = outer.map_or_else(Arc::default, |outer| Arc::clone(&outer.shared));
        Self {
            halt: outer
                .map_or(&shared.halt_all, |outer| &outer.halt)
                .child_token(),
            depth: outer.map_or(0, |outer| outer.depth) + 1,
            reports: reporter.is_none(),
            changes: reporter.map_or_else(Arc::default, |outer| Arc::clone(&outer.changes)),
            shared,
        }
    }

    /// Counts one more call, and gives the number so far.
    pub fn count_call(&self) -> usize {
        self.shared.calls.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn decline(&self, error: &Error) {
        self.shared.declined.get_or_init(|| error.clone());
        self.shared.halt_all.cancel();
    }

    /// Returns the refusal once the user has said no. No workflow may catch that error.
    pub fn declined(&self) -> Option<&Error> {
        self.shared.declined.get()
    }

    pub fn record(&self, change: Change) {
        self.changes.lock().push(change);
    }

    pub(super) fn change_count(&self) -> usize {
        self.changes.lock().len()
    }

    pub fn changes(&self) -> Vec<Change> {
        self.changes.lock().clone()
    }
}
