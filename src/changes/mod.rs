//! The actions on the journal: listing what was changed, undoing it, and erasing the record.

mod forget;
mod search;
mod selection;
mod undo;
mod undone;
mod visibility;

use std::sync::Arc;

pub use self::undo::{ID as UNDO, roll_back};
use crate::action::Action;
use crate::apps::kit::Mac;
use crate::journal::Journal;
use crate::policy::Effect;

pub struct Changes {
    journal: Arc<Journal>,
    mac: Arc<Mac>,
    /// Whether `SHORTCUTS_MCP_SHORTCUTS` hides some shortcuts.
    hides_shortcuts: bool,
}

impl Changes {
    pub fn new(journal: Arc<Journal>, mac: Arc<Mac>, hides_shortcuts: bool) -> Arc<Self> {
        Arc::new(Self {
            journal,
            mac,
            hides_shortcuts,
        })
    }

    pub fn actions(self: &Arc<Self>) -> [Action; 3] {
        let search = "List what the assistant changed, sent, deleted or ran, newest first.";
        let undo = "Undo the last call that changed something, or the `change` or workflow that `id` \
            names, or everything `since` a time. Later edits are never overwritten.";
        let forget = "Erase the journal of changes, after which they cannot be undone.";
        [
            Action::new(search::ID, Effect::Read, search, self, search::plan)
                .keywords("journal log history activity audit did done")
                .closed_world(),
            Action::new(UNDO, Effect::Write, undo, self, undo::plan)
                .tool("undo")
                .keywords("revert reverse restore put back roll mistake redo")
                .unrecorded(),
            Action::new("changes.forget", Effect::Delete, forget, self, forget::plan)
                .keywords("clear wipe purge undo history log")
                .closed_world()
                .unrecorded(),
        ]
    }
}
