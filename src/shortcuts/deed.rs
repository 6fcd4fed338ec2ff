//! What one step of a created shortcut does, in the policy's terms. The store keeps these, so they
//! hold none of the step's text.

use serde::{Deserialize, Serialize};

use super::intents::INTENT_PREFIX;
use super::listing::Shortcut;
use crate::macos::App;
use crate::policy::{Caution, Effect, ShortcutUse};
use crate::policy::{Content, Plan};
use crate::text::quoted;

const RUN: &str = "shortcuts.run";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Deed {
    pub summary: String,
    effect: Effect,
    may_also: Vec<Effect>,
    pub apps: Vec<App>,
    pub acts_as: Vec<String>,
    recipients: Vec<String>,
    pub(super) runs: Option<ShortcutUse>,
    reads_content: bool,
    /// Whether it is as guarded as reading its app is.
    pub has_caution: bool,
    pub is_opaque: bool,
}

/// What the apps can tell about steps. The apps know of Shortcuts, and not the reverse.
pub trait StepRules: Send + Sync {
    fn could_reach_hidden(&self, deed: &Deed) -> bool;

    fn caution(&self, deed: &Deed) -> Option<Caution>;

    /// Its steps as Shortcuts keeps them, or nothing where macOS does not show them. This blocks.
    fn stored_steps(&self, shortcut: &Shortcut) -> Vec<u8>;
}

impl Deed {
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

    pub fn running(shortcut: &Shortcut, takes_input: bool) -> Self {
        let summary = format!("Run the shortcut {}", quoted(&shortcut.name));
        let mut plan = Plan::new(Effect::Run, summary);
        plan.add_shortcut(shortcut.used(takes_input))
            .same_as(RUN)
            .returns(Content::Own);
        Self::of(&plan)
    }

    /// All the steps of a shortcut of which only the name is left, and so only the strongest effect.
    pub(super) fn unrecorded(name: &str, effect: Effect) -> Self {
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

    /// The id of the intent that it runs, if it does.
    pub(super) fn intent(&self) -> Option<&str> {
        self.acts_as
            .last()
            .map(String::as_str)
            .filter(|id| id.starts_with(INTENT_PREFIX))
    }

    /// The same step, if it is now known to have a stronger effect.
    pub(super) fn strengthen(&mut self, effect: Effect) {
        if effect > self.effect {
            self.may_also
                .push(std::mem::replace(&mut self.effect, effect));
        }
    }

    pub fn draft(&self, rules: &dyn StepRules) -> Plan {
        let mut plan = Plan::new(self.effect, &self.summary);
        plan.changes_items(0)
            .add_recipients(self.recipients.clone());
        for effect in &self.may_also {
            plan.add_possible_effect(*effect);
        }
        for app in &self.apps {
            plan.add_app(app.clone());
        }
        for action in &self.acts_as {
            plan.acts_as(action);
        }
        // The record puts last the action that the step really is, if it is one of ours.
        if let Some(action) = self.intent().or(self
            .acts_as
            .last()
            .filter(|id| *id == RUN)
            .map(String::as_str))
        {
            plan.same_as(action);
        }
        if let Some(used) = &self.runs {
            plan.add_shortcut(used.clone());
        }
        if !self.reads_content {
            plan.returns(Content::Own);
        }
        if self.is_opaque {
            plan.mark_opaque().add_caution(Some(Caution::Ask(
                "An assistant made this shortcut, and the record of its steps is gone.",
            )));
        } else {
            plan.add_caution(rules.caution(self));
        }
        plan
    }
}
