//! What one step of a created shortcut does, in the policy's terms.

use serde::{Deserialize, Serialize};

use crate::apps::kit::Mac;
use crate::apps::system::{OPEN_APP, READ_CLIPBOARD};
use crate::macos::App;
use crate::policy::{Caution, Content, Effect, Plan, ShortcutUse};
use crate::shortcuts::library::Shortcut;
use crate::shortcuts::{INTENT_PREFIX, RUN};
use crate::text::quoted;

const NO_RECORD: Caution =
    Caution::Ask("An assistant made this shortcut, and the record of its steps is gone.");
const READS_CLIPBOARD: Caution = Caution::Ask(
    "A shortcut reads whatever is on the clipboard, even a password that is marked as concealed.",
);

/// This is a step's [`Plan`] as `created.jsonl` keeps it, so these fields are part of the store's
/// format. None of them holds the step's own text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    pub summary: String,
    /// This is the strongest effect that the step is sure to have.
    effect: Effect,
    /// These are its other effects, whether sure or only possible.
    may_also: Vec<Effect>,
    pub apps: Vec<App>,
    /// The rules for these actions bind the step. If it is the same as one of them, that one is
    /// last.
    acts_as: Vec<String>,
    recipients: Vec<String>,
    pub runs: Option<ShortcutUse>,
    reads_content: bool,
    /// This is true if its app's stricter default applies to it.
    has_caution: bool,
    is_opaque: bool,
}

impl StepRecord {
    pub fn of(plan: &Plan) -> Self {
        let effect = plan.strongest_effect();
        let is_other = |other: &Effect| {
            plan.possible_effects().contains(other) || (plan.has(*other) && *other != effect)
        };
        Self {
            summary: plan.summary().to_owned(),
            effect,
            may_also: Effect::ALL.into_iter().filter(is_other).collect(),
            apps: plan.apps().to_vec(),
            acts_as: plan.actions_done().map(str::to_owned).collect(),
            recipients: plan.recipients().to_vec(),
            runs: plan.shortcuts().first().cloned(),
            reads_content: plan.content() != Content::Own,
            has_caution: plan.caution().is_some(),
            is_opaque: plan.is_opaque(),
        }
    }

    /// Makes the record of a step that runs another shortcut.
    pub fn run_of(shortcut: &Shortcut, takes_input: bool) -> Self {
        let summary = format!("Run the shortcut {}", quoted(&shortcut.name));
        let mut plan = Plan::new(Effect::Run, summary);
        plan.add_shortcut(shortcut.used(takes_input))
            .same_as(RUN)
            .returns(Content::Own);
        Self::of(&plan)
    }

    /// Stands for all the steps of a shortcut whose record is gone. Its name tells only their
    /// strongest effect.
    pub fn unrecorded(name: &str, effect: Effect) -> Self {
        let summary = format!(
            "Do whatever {} does, as its steps are not on record here",
            quoted(name)
        );
        let mut plan = Plan::new(effect, summary);
        for weaker in Effect::ALL.into_iter().filter(|weaker| *weaker < effect) {
            plan.add_possible_effect(weaker);
        }
        if effect >= Effect::Unknown {
            plan.add_possible_effect(Effect::Send);
        }
        Self::of(plan.mark_opaque())
    }

    /// Returns the id of the intent that the step runs, if it runs one.
    pub fn intent(&self) -> Option<&str> {
        self.same_action().filter(|id| *id != RUN)
    }

    /// Returns the action that this step is exactly equivalent to. Only an intent or a run has one,
    /// since Shortcuts' built-in steps can do more than our actions.
    fn same_action(&self) -> Option<&str> {
        let last = self.acts_as.last().map(String::as_str);
        last.filter(|id| id.starts_with(INTENT_PREFIX) || *id == RUN)
    }

    /// Takes on an effect that the step is now known to have, if that is stronger than its own.
    pub fn strengthen(&mut self, effect: Effect) {
        if effect > self.effect {
            self.may_also
                .push(std::mem::replace(&mut self.effect, effect));
        }
    }

    /// Returns true if the step could reach something that `SHORTCUTS_MCP_HIDE` hides.
    pub fn could_reach_hidden(&self, mac: &Mac) -> bool {
        // Opening an app reaches nothing in it.
        (self.apps.iter().any(|app| mac.hides_things_in(app)) && !self.does(OPEN_APP))
            || (self.is_opaque && !mac.hidden.is_empty())
    }

    pub fn to_plan(&self, mac: &Mac) -> Plan {
        let mut plan = Plan::new(self.effect, &self.summary);
        plan.changes_items(0)
            .add_recipients(self.recipients.clone())
            .add_caution(self.caution(mac));
        for effect in &self.may_also {
            plan.add_possible_effect(*effect);
        }
        for app in &self.apps {
            plan.add_app(app.clone());
        }
        for action in &self.acts_as {
            plan.acts_as(action);
        }
        if let Some(action) = self.same_action() {
            plan.same_as(action);
        }
        if let Some(used) = &self.runs {
            plan.add_shortcut(used.clone());
        }
        if !self.reads_content {
            plan.returns(Content::Own);
        }
        if self.is_opaque {
            plan.mark_opaque();
        }
        plan
    }

    fn caution(&self, mac: &Mac) -> Option<Caution> {
        if self.is_opaque {
            Some(NO_RECORD)
        } else if self.does(READ_CLIPBOARD) {
            Some(READS_CLIPBOARD)
        } else {
            self.apps
                .iter()
                .find_map(|app| mac.route_caution(app))
                .filter(|_| self.has_caution)
        }
    }

    fn does(&self, action: &str) -> bool {
        self.acts_as.iter().any(|own| own == action)
    }
}
