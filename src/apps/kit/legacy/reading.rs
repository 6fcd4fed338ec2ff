//! The rules for a read also bind a planner that has to make it.

use crate::action::{Context, Planned};
use crate::error::Result;
use crate::macos::App;
use crate::policy::Effect;

/// A look-up that a plan's errors and preview would show.
#[deprecated]
pub struct Reading<'a> {
    /// The action that shows the same.
    pub action: &'a str,
    pub app: App,
    pub summary: &'a str,
    pub reads_content: bool,
}

impl Reading<'_> {
    /// Judges it now as a call of its action, with a dialog if the policy asks.
    pub async fn admit(self, context: &Context) -> Result<()> {
        context.admit(self.action, &self.draft()).await
    }

    /// For a look-up that can be left out.
    pub fn is_free(self, context: &Context) -> bool {
        context.allows_unasked(self.action, &self.draft())
    }

    fn draft(&self) -> Planned {
        let mut draft = Planned::legacy_draft(Effect::Read, self.summary);
        draft.apps.push(self.app.clone());
        draft.reads_content = self.reads_content;
        draft
    }
}
