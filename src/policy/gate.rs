//! Lets a plan through, asks the user, or refuses it: the rules, plus what has happened since
//! start-up.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::dialog::{self, Choice, OnDeclined};
use super::effect::{Effect, Effects};
use super::plan::{Caution, Content, Plan};
use super::rule::{Callee, Subject};
use super::rules::{DENY, Decision, Policy, addition};
use crate::error::{Error, Result};
use crate::macos::{App, System};
use crate::text::one_line;

const BULK_ITEMS: usize = 25;
const BULK_WINDOW: Duration = Duration::from_secs(5 * 60);

pub struct Gate {
    policy: Policy,
    system: Arc<System>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    no_longer_asked: HashSet<Consent>,
    /// Where content that others may have written was last read from.
    content_read: Option<String>,
    recent_changes: VecDeque<(Instant, usize)>,
}

/// What one answer in the dialog covers. It never stretches to another effect, app or shortcut.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Consent {
    Action {
        action: String,
        effects: [Effects; 2],
        apps: Vec<String>,
        shortcut: Option<String>,
    },
    InputTo(String),
}

struct Question {
    consent: Consent,
    /// The reason for asking, which the dialog shows.
    reason: String,
    /// The setting that would end the asking.
    remedy: String,
    /// Whether the user's own rule asks, rather than a default.
    is_by_rule: bool,
}

impl Gate {
    pub fn new(policy: Policy, system: Arc<System>) -> Self {
        Self {
            policy,
            system,
            memory: Mutex::default(),
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Refuses a denied action or app before it is planned, since planning reads from the app and
    /// its errors name what it saw.
    pub fn refuse_if_barred(&self, action: Option<&str>, app: Option<&App>) -> Result<()> {
        let Some(rule) = self.policy.denying_rule(action, app) else {
            return Ok(());
        };
        let what = action.or(app.map(|app| &*app.name)).unwrap_or_default();
        Err(refusal(what, &format!("remove `{rule}` from {DENY}")))
    }

    /// Whether the user would be asked about a plan. A denied plan is an error.
    pub fn would_ask(&self, action: Callee, plan: &Plan) -> Result<bool> {
        Ok(!self.questions(action, plan)?.is_empty())
    }

    /// As [`Self::would_ask`], but only the user's own ASK rules count.
    pub fn would_ask_by_rule(&self, action: Callee, plan: &Plan) -> Result<bool> {
        Ok(self.questions(action, plan)?.iter().any(|it| it.is_by_rule))
    }

    /// Shows the dialog if the plan still needs one, and fails unless the user agrees.
    pub async fn ask(
        &self,
        action: Callee<'_>,
        plan: &Plan,
        on_declined: OnDeclined<'_>,
    ) -> Result<()> {
        let _one_at_a_time = dialog::DIALOG_LOCK.lock().await;
        // An answer given while this call waited for the screen may cover this plan too.
        let questions = self.questions(action, plan)?;
        let Some(first) = questions.first() else {
            return Ok(());
        };
        let text = dialog::text(plan, &first.reason)?;
        let may_stop_asking = !plan
            .all_effects()
            .any(|it| matches!(it, Effect::Send | Effect::Delete));
        let answer = dialog::ask(&self.system, &text, may_stop_asking, on_declined).await?;
        self.remember(&questions, answer).map_err(on_declined)
    }

    /// Remembers what a plan that is about to be committed reads and changes.
    pub fn note_commit(&self, plan: &Plan) {
        self.note_reading(plan);
        if plan.items_changed() > 0 {
            let change = (Instant::now(), plan.items_changed());
            self.memory.lock().recent_changes.push_back(change);
        }
    }

    pub fn note_reading(&self, plan: &Plan) {
        if !matches!(plan.content(), Content::Own | Content::Names) {
            let app = plan.apps().first();
            let source = app.map_or("a script or shortcut", |app| &app.name);
            self.memory.lock().content_read = Some(one_line(source));
        }
    }

    /// Returns the questions that the user would have to agree to. A denied plan is an error.
    fn questions(&self, action: Callee, plan: &Plan) -> Result<Vec<Question>> {
        let mut memory = self.memory.lock();
        let mut questions = Vec::new();
        let steps = plan.steps().iter().map(|step| (step, true));
        for (plan, is_step) in steps.chain([(plan, false)]) {
            let whole_call = plan.shortcuts().is_empty().then_some(None);
            for shortcut in plan.shortcuts().iter().map(Some).chain(whole_call) {
                let subject = Subject {
                    action,
                    plan,
                    shortcut,
                    is_step,
                };
                questions.extend(self.question(&subject, &mut memory)?);
            }
        }
        questions.retain(|question| !memory.no_longer_asked.contains(&question.consent));
        Ok(questions)
    }

    fn question(&self, subject: &Subject, memory: &mut Memory) -> Result<Option<Question>> {
        Ok(match self.policy.decide(subject) {
            Decision::Deny { remedy } => return Err(refusal(subject.plan.summary(), &remedy)),
            Decision::AskByRule { rule, remedy } => {
                let reason = format!("Your settings ask first for {rule}.");
                Some(Question {
                    is_by_rule: true,
                    ..Question::about(subject, &reason, remedy)
                })
            }
            Decision::AskByDefault { remedy } => {
                Some(Question::about(subject, warning(subject.plan), remedy))
            }
            Decision::AllowByRule => None,
            Decision::AllowByDefault => memory
                .leak_question(subject)
                .or_else(|| memory.signing_question(subject))
                .or_else(|| memory.bulk_question(subject)),
        })
    }

    fn remember(&self, questions: &[Question], answer: Choice) -> Result<()> {
        let remedy = questions.first().map_or("", |question| &question.remedy);
        match answer {
            Choice::Cancel => Err(Error::refused(
                "The user chose Cancel, so nothing was done. Do not try again unless they ask.",
            )),
            Choice::None => Err(Error::refused(format!(
                "The confirmation dialog got no answer, so nothing was done. To go without it, the user can {remedy}."
            ))),
            Choice::Once | Choice::UntilQuit => {
                let lasts = |consent: &&Consent| {
                    answer == Choice::UntilQuit || matches!(consent, Consent::InputTo(_))
                };
                let consents = questions.iter().map(|question| &question.consent);
                let mut memory = self.memory.lock();
                memory
                    .no_longer_asked
                    .extend(consents.filter(lasts).cloned());
                Ok(())
            }
        }
    }
}

impl Question {
    fn about(subject: &Subject, reason: &str, remedy: String) -> Self {
        let plan = subject.plan;
        let consent = Consent::Action {
            action: subject.action.id.to_owned(),
            effects: [plan.effects().clone(), plan.possible_effects().clone()],
            apps: plan
                .apps()
                .iter()
                .map(|app| app.bundle_id.clone())
                .collect(),
            shortcut: shortcut_key(subject),
        };
        Self {
            consent,
            reason: reason.to_owned(),
            remedy,
            is_by_rule: false,
        }
    }
}

impl Memory {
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

    /// Asks once many items have changed in a short time, however they were split into calls.
    fn bulk_question(&mut self, subject: &Subject) -> Option<Question> {
        self.recent_changes
            .retain(|(when, _)| when.elapsed() < BULK_WINDOW);
        let earlier: usize = self.recent_changes.iter().map(|(_, count)| count).sum();
        let items = subject.plan.items_changed();
        (items > 0 && items + earlier > BULK_ITEMS).then(|| {
            let reason =
                format!("That makes more than {BULK_ITEMS} items changed in a few minutes.");
            Question::about(subject, &reason, addition(subject.action.id))
        })
    }
}

fn shortcut_key(subject: &Subject) -> Option<String> {
    let used = subject.shortcut?;
    Some(used.id.as_ref().unwrap_or(&used.name).clone())
}

fn refusal(what: &str, remedy: &str) -> Error {
    Error::refused(format!(
        "Refused by the policy, and nothing was done: {what}. To permit it, the user can {remedy}. \
         Settings are in the client's entry for this server, and apply once the client restarts."
    ))
}

fn warning(plan: &Plan) -> &'static str {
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
