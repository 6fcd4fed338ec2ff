//! The answers that the user gave for good, with Always Allow. Only the gate adds one, and only the
//! command line takes one away.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::effect::{Effect, Effects};
use super::plan::{Plan, Repeatable};
use super::risk;
use super::rule::Subject;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::text::{fingerprint, plain_name, quoted};

/// One answer, as `allowed.json` keeps it, so these fields are part of the store's format.
#[derive(Clone, Serialize, Deserialize)]
pub struct StandingAnswer {
    scope: Scope,
    /// The effects that the call had or might have had. A call with any other asks again.
    effects: Effects,
    /// What the dialog said that the answer covers.
    pub allows: String,
    pub time: Timestamp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Scope {
    Call {
        action: String,
        /// Bundle ids, since another app can take a name.
        apps: Vec<String>,
        of: Repeatable,
    },
    /// The id of a shortcut.
    InputTo(String),
}

impl StandingAnswer {
    /// Returns the answers that together would end the asking about a call. There are none if it
    /// must always be asked about.
    pub(super) fn for_call(subject: &Subject) -> Vec<Self> {
        let plan = subject.plan;
        // A caution is a second reason to ask, which such an answer says nothing about.
        if subject.is_step || plan.caution().is_some() || plan.apps().iter().any(risk::is_messenger)
        {
            return Vec::new();
        }
        let app = plan.apps().first().map_or("", |app| &app.name);
        let answer = |of: &Repeatable| {
            let allows = match of {
                Repeatable::Intent => format!("{}, with any arguments", plan.summary()),
                Repeatable::Command(name) => format!("Tell {app} to {name}, with any arguments"),
                Repeatable::Create(class) => format!("Make any new {class} in {app}"),
                Repeatable::Set { class, property } => {
                    format!("Set the {property} of any {class} in {app}")
                }
                Repeatable::Host(host) => format!("{}, for any address at {host}", plan.summary()),
            };
            let scope = Scope::Call {
                action: subject.action.id.to_owned(),
                apps: Vec::from_iter(plan.apps().iter().map(|app| app.bundle_id.clone())),
                of: of.clone(),
            };
            Self::new(scope, plan.all_effects().collect(), &allows)
        };
        let may_stand = |of: &Repeatable| match of {
            Repeatable::Host(host) => {
                plan.recipients() == [host.as_str()]
                    && plan.all_effects().all(|it| it == Effect::Send)
            }
            _ => !is_grave(plan),
        };
        match plan.repeatable().iter().all(may_stand) {
            true => plan.repeatable().iter().map(answer).collect(),
            false => Vec::new(),
        }
    }

    /// Returns the answer that would let a shortcut have any input. A shortcut with no id has none,
    /// as another could take its name.
    pub(super) fn for_input(subject: &Subject) -> Option<Self> {
        let used = subject.shortcut.filter(|_| !is_grave(subject.plan))?;
        let allows = format!("Give any input to the shortcut {}", quoted(&used.name));
        let scope = Scope::InputTo(used.id.clone()?);
        Some(Self::new(scope, Effects::new(), &allows))
    }

    fn new(scope: Scope, effects: Effects, allows: &str) -> Self {
        Self {
            scope,
            effects,
            allows: plain_name(allows),
            time: Timestamp::now(),
        }
    }

    pub(super) fn covers(&self, wanted: &Self) -> bool {
        self.scope == wanted.scope && self.effects.is_superset(&wanted.effects)
    }

    /// Returns a short id for revoking it, which is the same in every server.
    pub fn id(&self) -> String {
        let key = serde_json::to_vec(&(&self.scope, &self.effects)).unwrap_or_default();
        format!("{:08x}", fingerprint(&key) as u32)
    }

    /// Returns the saved answers, oldest first. They are read each time, so that a revocation binds
    /// a running server at once.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        Ok(store.allowed()?)
    }

    /// Removes the answers with these ids, or none of them if one is not there.
    pub fn revoke(store: &Store, ids: &[String]) -> Result<Vec<Self>> {
        let has_id = |answer: &Self, id: &String| answer.id().eq_ignore_ascii_case(id);
        let is_named = |answer: &Self| ids.iter().any(|id| has_id(answer, id));
        let mut saved = Self::all(store)?;
        if let Some(id) = (ids.iter()).find(|id| !saved.iter().any(|it| has_id(it, id))) {
            return Err(Error::not_found(format!(
                "No answer has the id {}, so none was revoked. `shortcuts-mcp allowed` lists them.",
                quoted(id)
            )));
        }
        store.edit_allowed(|all: &mut Vec<Self>| all.retain(|answer| !is_named(answer)))?;
        saved.retain(is_named);
        Ok(saved)
    }

    /// Adds these to `saved`, in place of any that they make needless.
    pub(super) fn add_all(new: Vec<Self>, saved: &mut Vec<Self>) {
        for answer in new {
            if !saved.iter().any(|old| old.covers(&answer)) {
                saved.retain(|old| !answer.covers(old));
                saved.push(answer);
            }
        }
    }
}

/// Whether the plan or a step of it may send, delete or run a script.
fn is_grave(plan: &Plan) -> bool {
    plan.all_effects().any(|effect| effect > Effect::Unknown)
}
