//! What has happened since start-up, and the questions that this and the rules raise about a plan.

use std::collections::HashSet;
use std::time::Instant;

use super::bulk::{BULK_ITEMS, Call, RecentChanges};
use super::effect::{Effect, Effects};
use super::plan::{Caution, Plan};
use super::rule::Subject;
use super::rules::{Decision, Policy, addition};
use super::standing::StandingAnswer;
use crate::error::{Error, Result};
use crate::store::Store;

#[derive(Clone, Default)]
pub(super) struct Memory {
    no_longer_asked: HashSet<Consent>,
    /// Where content that others may have written was last read from.
    pub content_read: Option<String>,
    pub recent_changes: RecentChanges,
    /// When the user last chose Cancel.
    pub last_cancel: Option<Instant>,
}

/// What one answer in the dialog covers. It never stretches to another effect, app or shortcut.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Consent {
    Action(Use),
    /// Any number of changes, of those that need no other answer.
    Bulk(Use),
    InputTo(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Use {
    action: String,
    effects: [Effects; 2],
    apps: Vec<String>,
    shortcut: Option<String>,
}

pub(super) struct Question {
    consent: Consent,
    /// The reason for asking, which the dialog shows.
    pub reason: String,
    /// The setting that would end the asking.
    pub remedy: String,
    /// Whether the user's own rule asks, rather than a default.
    pub is_by_rule: bool,
    /// The answers that together would settle this for good. It is empty if none can.
    pub standing: Vec<StandingAnswer>,
}

pub(super) enum Verdict {
    /// The plan needs no dialog, and this many of its items count towards bulk work.
    Pass { items: usize },
    /// There is at least one question, and the first is the one to show.
    Ask(Vec<Question>),
}

impl Memory {
    /// Judges `whole`, which is a call and not a step of one. A denied plan is an error.
    pub fn judge(
        &mut self,
        policy: &Policy,
        store: &Store,
        whole: Subject,
        call: &Call,
    ) -> Result<Verdict> {
        let mut questions = Vec::new();
        let steps = whole.plan.steps().iter().map(|step| (step, true));
        for (plan, is_step) in steps.chain([(whole.plan, false)]) {
            let whole_call = plan.shortcuts().is_empty().then_some(None);
            for shortcut in plan.shortcuts().iter().map(Some).chain(whole_call) {
                let subject = Subject {
                    plan,
                    shortcut,
                    is_step,
                    ..whole
                };
                questions.extend(self.question(policy, &subject)?);
            }
        }
        questions.retain(|question| !self.no_longer_asked.contains(&question.consent));
        drop_those_answered_for_good(&mut questions, store);
        // Any dialog shows the plan's items, so a second question about their number is needless.
        if !questions.is_empty() {
            return Ok(Verdict::Ask(questions));
        }
        let items = self.items_to_count(policy, whole, call);
        if items == 0 || self.recent_changes.has_room_for(items) {
            return Ok(Verdict::Pass { items });
        }
        let reason = format!("That makes more than {BULK_ITEMS} items changed in a few minutes.");
        Ok(Verdict::Ask(vec![Question {
            consent: Consent::Bulk(Use::of(&whole)),
            ..Question::about(&whole, &reason, addition(whole.action.id))
        }]))
    }

    /// Remembers that the user agreed to these questions, for this once or until the server quits.
    pub fn note_agreement(&mut self, questions: &[Question], until_quit: bool, call: &Call) {
        for question in questions {
            if question.is_about_bulk() {
                self.recent_changes = RecentChanges::default();
                call.approve_bulk();
            }
            if until_quit || matches!(question.consent, Consent::InputTo(_)) {
                self.no_longer_asked.insert(question.consent.clone());
            }
        }
    }

    fn question(&self, policy: &Policy, subject: &Subject) -> Result<Option<Question>> {
        Ok(match policy.decide(subject) {
            Decision::Deny { remedy } => return Err(refusal(subject.plan.summary(), &remedy)),
            Decision::AskByRule { rule, remedy } => {
                let reason = format!("Your settings ask first for {rule}.");
                Some(Question {
                    is_by_rule: true,
                    ..Question::about(subject, &reason, remedy)
                })
            }
            Decision::AskByDefault { remedy } => Some(Question {
                standing: StandingAnswer::for_call(subject),
                ..Question::about(subject, default_reason(subject.plan), remedy)
            }),
            Decision::AllowByRule => None,
            Decision::AllowByDefault => self
                .leak_question(subject)
                .or_else(|| self.signing_question(subject)),
        })
    }

    /// Asks before a shortcut first gets input, once the assistant has read something to leak.
    fn leak_question(&self, subject: &Subject) -> Option<Question> {
        let used = subject.shortcut.filter(|used| used.takes_input)?;
        let source = self.content_read.as_ref()?;
        Some(Question {
            consent: Consent::InputTo(shortcut_key(subject)?),
            reason: format!(
                "The assistant has read private content, most recently in {source}, and a shortcut \
                 can send its input anywhere. You are asked once for each shortcut."
            ),
            remedy: addition(&format!("shortcut:{}", used.name)),
            is_by_rule: false,
            standing: Vec::from_iter(StandingAnswer::for_input(subject)),
        })
    }

    /// Asks before each new shortcut is signed, once the assistant has read something to leak.
    fn signing_question(&self, subject: &Subject) -> Option<Question> {
        let source = self.content_read.as_ref()?;
        subject.plan.uploaded_steps()?;
        let reason = format!(
            "The assistant has read private content, most recently in {source}, and these steps \
             may leave your Mac."
        );
        Some(Question::about(
            subject,
            &reason,
            addition(subject.action.id),
        ))
    }

    /// Counts the items that the user has agreed to neither by a rule nor in a dialog. Always Allow
    /// is not such an agreement, since it says nothing of how many.
    fn items_to_count(&self, policy: &Policy, whole: Subject, call: &Call) -> usize {
        let is_agreed = |subject: &Subject| {
            let consents = [Consent::Action, Consent::Bulk].map(|it| it(Use::of(subject)));
            consents.iter().any(|it| self.no_longer_asked.contains(it))
                || policy.decide(subject) == Decision::AllowByRule
        };
        if whole.plan.items_changed() == 0 || call.is_bulk_approved() || is_agreed(&whole) {
            return 0;
        }
        let parts = whole.plan.counted_parts().map(|(plan, is_step)| Subject {
            plan,
            is_step,
            ..whole
        });
        (parts.filter(|part| !part.is_step || !is_agreed(part)))
            .map(|part| part.plan.items_changed())
            .sum()
    }
}

impl Question {
    fn about(subject: &Subject, reason: &str, remedy: String) -> Self {
        Self {
            consent: Consent::Action(Use::of(subject)),
            reason: reason.to_owned(),
            remedy,
            is_by_rule: false,
            standing: Vec::new(),
        }
    }

    pub fn is_about_bulk(&self) -> bool {
        matches!(self.consent, Consent::Bulk(_))
    }
}

impl Use {
    fn of(subject: &Subject) -> Self {
        let plan = subject.plan;
        Self {
            action: subject.action.id.to_owned(),
            effects: [plan.effects().clone(), plan.possible_effects().clone()],
            apps: Vec::from_iter(plan.apps().iter().map(|app| app.bundle_id.clone())),
            shortcut: shortcut_key(subject),
        }
    }
}

/// The file is read only if it could settle a question, so other calls never pay for it.
fn drop_those_answered_for_good(questions: &mut Vec<Question>, store: &Store) {
    if questions.iter().all(|it| it.standing.is_empty()) {
        return;
    }
    let saved = StandingAnswer::all(store).inspect_err(|error| tracing::warn!("{error}"));
    let saved = saved.unwrap_or_default();
    let is_saved = |wanted: &StandingAnswer| saved.iter().any(|answer| answer.covers(wanted));
    questions.retain(|it| it.standing.is_empty() || !it.standing.iter().all(is_saved));
}

fn shortcut_key(subject: &Subject) -> Option<String> {
    let used = subject.shortcut?;
    Some(used.id.as_ref().unwrap_or(&used.name).clone())
}

pub(super) fn refusal(what: &str, remedy: &str) -> Error {
    Error::refused(format!(
        "Refused by the policy, and nothing was done: {what}. To permit it, the user can {remedy}. \
         Settings are in the client's entry for this server, and apply once the client restarts."
    ))
}

fn default_reason(plan: &Plan) -> &'static str {
    match (
        plan.has(Effect::Send),
        plan.has(Effect::Delete),
        plan.caution(),
    ) {
        (true, true, _) => "This leaves your Mac. This cannot be undone.",
        (true, false, _) => "This leaves your Mac.",
        (false, true, _) => "This cannot be undone.",
        (.., Some(Caution::Ask(reason))) if plan.strongest_effect().is_allowed_by_default() => {
            reason
        }
        _ => "There is no way to tell in advance what this changes.",
    }
}
