//! Lets a plan through, asks the user, or refuses: the policy plus what has happened since start-up.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::dialog::{self, Answer};
use super::policy::{Decision, Policy, Subject, Verdict};
use super::{Action, App, Caution, Context, Effect, Error, Plan, Result};
use crate::executor::System;
use crate::text::one_line;

const BULK_ITEMS: usize = 25;
const BULK_WINDOW: Duration = Duration::from_secs(5 * 60);

pub struct Gate {
    pub(super) policy: Policy,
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

/// What one answer covers. It never stretches to another effect, app or shortcut.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Consent {
    Action {
        action: String,
        effect: String,
        apps: Vec<String>,
        shortcut: Option<String>,
    },
    InputTo(String),
}

pub(super) struct Question {
    consent: Consent,
    /// Why we ask, for the user.
    pub reason: String,
    /// The setting that would end the asking.
    remedy: String,
}

impl Gate {
    pub fn new(policy: Policy, system: Arc<System>) -> Self {
        Self {
            policy,
            system,
            memory: Mutex::default(),
        }
    }

    /// Refuses before planning where it can: planning reads the app, and its errors name what it saw.
    pub(super) fn screen(&self, action: &str, app: Option<&App>) -> Result<()> {
        match self.policy.bars(action, app) {
            Some(rule) => Err(refusal(
                app.filter(|_| action.is_empty())
                    .map_or(action, |app| &app.name),
                &format!("remove `{rule}` from {}", Verdict::Deny.setting()),
            )),
            None => Ok(()),
        }
    }

    /// Returns once the plan may be committed.
    pub(super) async fn admit(
        &self,
        action: &Action,
        plan: &mut Plan,
        context: &Context,
    ) -> Result<()> {
        if !self.questions(action, plan)?.is_empty() {
            context.report("Waiting for the user to answer the dialog on the Mac");
            let _one_at_a_time = dialog::SCREEN.lock().await;
            // An answer given while this call waited may have settled it.
            let questions = self.questions(action, plan)?;
            if let Some(first) = questions.first() {
                let text = dialog::text(plan, &first.reason)?;
                let answer = dialog::ask(&self.system, &text, may_stop_asking(plan), context).await;
                self.remember(&questions, answer?)
                    .map_err(|error| context.declined(error))?;
            }
        }
        self.note_reading(plan);
        if plan.items_changed > 0 {
            self.memory
                .lock()
                .recent_changes
                .push_back((Instant::now(), plan.items_changed));
        }
        Ok(())
    }

    pub(super) fn note_reading(&self, plan: &Plan) {
        if plan.reads_content {
            let app = plan
                .apps
                .first()
                .map_or("a script or shortcut", |app| &app.name);
            self.memory.lock().content_read = Some(one_line(app));
        }
    }

    /// What the user would have to agree to, or the refusal.
    pub(super) fn questions(&self, action: &Action, plan: &Plan) -> Result<Vec<Question>> {
        let mut memory = self.memory.lock();
        let mut questions = Vec::new();
        for (at, part) in plan.with_parts().enumerate() {
            let (is_step, plan) = (at < plan.parts.len(), part);
            let shortcuts = plan.shortcuts.iter().map(Some);
            let whole_call = plan.shortcuts.is_empty().then_some(None);
            for shortcut in shortcuts.chain(whole_call) {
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
        let Subject {
            action,
            plan,
            shortcut,
            ..
        } = *subject;
        let shortcut_key = shortcut.map(|used| used.id.as_ref().unwrap_or(&used.name).clone());
        let Decision {
            verdict,
            rule,
            remedy,
        } = self.policy.decide(subject);
        let about_action = |reason: String| Question {
            consent: Consent::Action {
                action: action.id.clone(),
                effect: format!("{} {:?}", plan.effect, plan.may_also),
                apps: plan.apps.iter().map(|app| app.bundle_id.clone()).collect(),
                shortcut: shortcut_key.clone(),
            },
            reason,
            remedy: remedy.clone(),
        };
        Ok(match (verdict, rule) {
            (Verdict::Deny, _) => return Err(refusal(&plan.summary, &remedy)),
            (Verdict::Ask, Some(rule)) => {
                Some(about_action(format!("Your settings ask first for {rule}.")))
            }
            (Verdict::Ask, None) => Some(about_action(warning(plan).to_owned())),
            (Verdict::Allow, Some(_)) => None,
            (Verdict::Allow, None) => {
                match (shortcut, shortcut_key.clone(), memory.content_read.clone()) {
                    (Some(used), Some(key), Some(app)) if used.takes_input => Some(Question {
                        consent: Consent::InputTo(key),
                        reason: format!(
                            "The assistant has read private content, most recently in {app}, and a shortcut can send its input anywhere. You are asked once for each shortcut."
                        ),
                        remedy: format!(
                            "add `shortcut:{}` to {}",
                            used.name,
                            Verdict::Allow.setting()
                        ),
                    }),
                    _ if memory.is_bulk(plan.items_changed) => Some(about_action(format!(
                        "That makes more than {BULK_ITEMS} items changed in a few minutes."
                    ))),
                    _ => None,
                }
            }
        })
    }

    fn remember(&self, questions: &[Question], answer: Answer) -> Result<()> {
        let remedy = questions.first().map_or("", |question| &question.remedy);
        match answer {
            Answer::Cancel => Err(Error::refused(
                "The user chose Cancel, so nothing was done. Do not try again unless they ask.",
            )),
            Answer::None => Err(Error::refused(format!(
                "The confirmation dialog got no answer, so nothing was done. To go without it, the user can {remedy}."
            ))),
            Answer::Once | Answer::UntilQuit => {
                let lasts = |consent: &&Consent| {
                    answer == Answer::UntilQuit || matches!(consent, Consent::InputTo(_))
                };
                let consents = questions.iter().map(|question| &question.consent);
                self.memory
                    .lock()
                    .no_longer_asked
                    .extend(consents.filter(lasts).cloned());
                Ok(())
            }
        }
    }
}

impl Memory {
    fn is_bulk(&mut self, items: usize) -> bool {
        self.recent_changes
            .retain(|(when, _)| when.elapsed() < BULK_WINDOW);
        items > 0
            && items
                + self
                    .recent_changes
                    .iter()
                    .map(|(_, count)| count)
                    .sum::<usize>()
                > BULK_ITEMS
    }
}

fn refusal(what: &str, remedy: &str) -> Error {
    Error::refused(format!(
        "Refused by the policy, and nothing was done: {what}. To permit it, the user can {remedy}. Settings are in the client's entry for this server, and apply once the client restarts."
    ))
}

fn may_stop_asking(plan: &Plan) -> bool {
    !plan
        .with_parts()
        .flat_map(|plan| plan.may_also.iter().chain([&plan.effect]))
        .any(|effect| matches!(effect, Effect::Send | Effect::Delete))
}

fn warning(plan: &Plan) -> &'static str {
    match (plan.effect, plan.caution) {
        (Effect::Delete, _) => "This cannot be undone.",
        (Effect::Send, _) => "This leaves your Mac.",
        (Effect::Read | Effect::Write | Effect::Run, Some(Caution::Ask(reason))) => reason,
        _ => "There is no way to tell in advance what this changes.",
    }
}
