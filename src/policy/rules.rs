//! The user's ALLOW, ASK and DENY lists, the defaults beneath them, and the decision that they
//! give.

use super::effect::{Effect, Effects};
use super::plan::{Caution, Plan};
use super::rule::{Rule, Scope, Subject, matches_id};
use crate::macos::App;
use crate::text::fold;

pub(super) const ALLOW: &str = "SHORTCUTS_MCP_ALLOW";
const ASK: &str = "SHORTCUTS_MCP_ASK";
pub(super) const DENY: &str = "SHORTCUTS_MCP_DENY";

/// What the rules say about a subject. A `remedy` says what the user could change to let the call
/// through.
#[derive(Debug, PartialEq)]
pub enum Decision {
    Deny {
        remedy: String,
    },
    AskByRule {
        rule: String,
        remedy: String,
    },
    AskByDefault {
        remedy: String,
    },
    AllowByRule,
    /// The gate may still ask, because of what has happened since start-up.
    AllowByDefault,
}

#[derive(Default)]
pub struct Policy {
    allow: Vec<Rule>,
    ask: Vec<Rule>,
    deny: Vec<Rule>,
    /// The settings in use that hide things, which a script could reach all the same.
    hiding_settings: Vec<&'static str>,
    /// The globs that turn on the reading of an app. Unlike other globs, they allow no change.
    reading_globs: Vec<&'static str>,
}

impl Policy {
    /// Parses the three lists. A glob that matches none of `action_ids` is an error, since a
    /// mistyped rule would protect nothing.
    pub fn new(
        allow: &[String],
        ask: &[String],
        deny: &[String],
        action_ids: &[&str],
    ) -> anyhow::Result<Self> {
        let parse = |setting: &str, list: &[String]| {
            let rules = list.iter().map(|written| Rule::parse(written, action_ids));
            (rules.collect::<anyhow::Result<_>>())
                .map_err(|cause| anyhow::anyhow!("{setting}: {cause}"))
        };
        Ok(Self {
            deny: parse(DENY, deny)?,
            ask: parse(ASK, ask)?,
            allow: parse(ALLOW, allow)?,
            ..Self::default()
        })
    }

    pub fn with_hiding_setting(mut self, setting: &'static str, is_set: bool) -> Self {
        self.hiding_settings.extend(is_set.then_some(setting));
        self
    }

    pub fn with_reading_globs(mut self, globs: impl IntoIterator<Item = &'static str>) -> Self {
        self.reading_globs.extend(globs);
        self
    }

    /// Judges a subject by the first case that applies, in the order of the table in
    /// `docs/settings.md`.
    pub fn decide(&self, subject: &Subject) -> Decision {
        let plan = subject.plan;
        let opt_in = opt_in_entry(plan);
        let asks = |rule: &&Rule| {
            rule.restricts(subject) || opt_in.is_some_and(|entry| rule.is_written_as(entry))
        };
        if plan.has(Effect::Script)
            && let Some(setting) = self.hiding_settings.first()
        {
            let remedy = format!("unset {setting}, which a script could get around");
            Decision::Deny { remedy }
        } else if let Some(rule) = self.deny.iter().find(|rule| rule.restricts(subject)) {
            let remedy = removal(rule, DENY, subject);
            Decision::Deny { remedy }
        } else if let Some(entry) = opt_in.filter(|entry| !self.is_opted_in(entry, subject)) {
            let remedy = addition(entry);
            Decision::Deny { remedy }
        } else if let Some(rule) = self.ask.iter().find(asks) {
            let (remedy, rule) = (removal(rule, ASK, subject), rule.written.clone());
            Decision::AskByRule { rule, remedy }
        } else if self.allows_whole(subject) || self.allows_each_effect(plan) {
            Decision::AllowByRule
        } else if plan.is_restricted_by_default() {
            let remedy = addition(&allowing_entry(subject));
            Decision::AskByDefault { remedy }
        } else {
            Decision::AllowByDefault
        }
    }

    /// Whether ALLOW or ASK lifts a default denial. That takes `entry` itself, or the exact id of
    /// an action that is made for the purpose, so allowing a general action does not allow scripts
    /// through it.
    fn is_opted_in(&self, entry: &str, Subject { action, .. }: &Subject) -> bool {
        let is_made_for_it = action.usual_effect == Effect::Script
            || (entry.strip_suffix('*')).is_some_and(|family| action.id.starts_with(family));
        let mut rules = self.allow.iter().chain(&self.ask);
        rules.any(|rule| {
            rule.is_written_as(entry) || (is_made_for_it && rule.is_written_as(action.id))
        })
    }

    /// Whether one rule allows the subject's action, app or shortcut.
    fn allows_whole(&self, subject: &Subject) -> bool {
        let only_reads = subject.plan.has(Effect::Read);
        self.allow.iter().any(|rule| {
            match self.reading_globs.iter().find(|it| rule.is_written_as(it)) {
                Some(glob) => {
                    only_reads
                        && (opt_in_entry(subject.plan) == Some(glob) || rule.permits(subject))
                }
                None => rule.permits(subject),
            }
        })
    }

    /// Whether rules about effects, or for a send about its recipients, cover all that needs
    /// allowing.
    fn allows_each_effect(&self, plan: &Plan) -> bool {
        let is_allowed = |to: &String| self.allow.iter().any(|rule| rule.allows_recipient(to));
        let recipients_are_allowed =
            || !plan.recipients().is_empty() && plan.recipients().iter().all(is_allowed);
        effects_to_allow(plan).into_iter().all(|effect| {
            let names_it = |rule: &Rule| matches!(rule.scope, Scope::Effect(own) if own == effect);
            self.allow.iter().any(names_it) || (effect == Effect::Send && recipients_are_allowed())
        })
    }

    /// Returns the DENY entry that rules out an action or an app whatever the arguments, if there
    /// is one.
    pub(super) fn denying_rule(&self, action: Option<&str>, app: Option<&App>) -> Option<&str> {
        let denying_rule = |rule: &&Rule| match &rule.scope {
            Scope::Action(glob) => action.is_some_and(|id| matches_id(glob, id)),
            Scope::App(name) => app.is_some_and(|app| app.is_called(name)),
            _ => false,
        };
        self.deny
            .iter()
            .find(denying_rule)
            .map(|rule| &*rule.written)
    }

    /// Returns the names in `app:` rules, with the settings that hold them.
    pub fn apps_named(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.rules()
            .filter_map(|(setting, rule)| match &rule.scope {
                Scope::App(name) => Some((setting, name.as_str())),
                _ => None,
            })
    }

    /// Returns the action globs that ask or deny, folded, with the settings that hold them.
    pub fn restricting_globs(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.rules()
            .filter(|(setting, rule)| *setting != ALLOW && matches!(rule.scope, Scope::Action(_)))
            .map(|(setting, rule)| (setting, fold(&rule.written)))
    }

    fn rules(&self) -> impl Iterator<Item = (&'static str, &Rule)> {
        let lists = [(DENY, &self.deny), (ASK, &self.ask), (ALLOW, &self.allow)];
        (lists.into_iter()).flat_map(|(setting, list)| list.iter().map(move |rule| (setting, rule)))
    }
}

/// Returns the entry that the user must add, if the plan is denied by default.
fn opt_in_entry(plan: &Plan) -> Option<&'static str> {
    match plan.caution() {
        _ if plan.has(Effect::Script) => Some("script"),
        Some(Caution::DenyUnless(glob)) => Some(glob),
        _ => None,
    }
}

/// Returns the strongest effect, and each other effect that would need a dialog. A user who allows
/// `script` or `unknown` has accepted that nobody knows what follows, so that covers our guesses
/// too.
fn effects_to_allow(plan: &Plan) -> Effects {
    let mut needed = Effects::from([plan.strongest_effect()]);
    if !plan.has(Effect::Script) {
        needed.extend(plan.effects().range(Effect::Unknown..));
        if !plan.has(Effect::Unknown) {
            needed.extend(plan.possible_effects().range(Effect::Delete..));
        }
    }
    needed
}

/// Returns the narrowest ALLOW entry that would end the asking.
fn allowing_entry(subject: &Subject) -> String {
    let Subject { action, plan, .. } = subject;
    let app = plan.apps().first().filter(|_| action.app.is_none());
    match (subject.is_step, subject.shortcut, plan.same_action(), app) {
        (true, Some(used), ..) => format!("shortcut:{}", used.name),
        (true, None, Some(same), _) => same.to_owned(),
        (true, None, None, _) => plan.strongest_effect().to_string(),
        (false, .., Some(app)) => format!("app:{}", app.name),
        (false, .., None) => action.id.to_owned(),
    }
}

pub(super) fn addition(entry: &str) -> String {
    format!("add `{entry}` to {ALLOW}")
}

fn removal(rule: &Rule, setting: &str, subject: &Subject) -> String {
    let is_indirect = subject.plan.has(Effect::Script) && !rule.matches(subject);
    let why = if is_indirect {
        ", which a script could get around"
    } else {
        ""
    };
    format!("remove `{}` from {setting}{why}", rule.written)
}
