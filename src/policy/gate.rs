//! Lets a plan through, asks the user, or refuses it: the rules, plus what has happened since
//! start-up.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::bulk::Call;
use super::dialog::{self, Choice, OnDeclined};
use super::dialog_text;
use super::effect::Effect;
use super::memory::{Memory, Question, Verdict, refusal};
use super::plan::{Content, Plan};
use super::rule::{Callee, Subject};
use super::rules::{DENY, Policy};
use super::standing::StandingAnswer;
use super::tally::Tally;
use crate::error::{Error, Result};
use crate::macos::{App, System};
use crate::store::Store;
use crate::text::one_line;

/// The dialog lists all that Always Allow would cover, and has room for no more than this.
const MAX_STANDING: usize = 6;
const DO_NOT_RETRY: &str = "Do not try again unless they ask.";

pub struct Gate {
    policy: Arc<Policy>,
    system: Arc<System>,
    store: Arc<Store>,
    memory: Mutex<Memory>,
}

/// A dialog that is ready to show.
struct Prompt {
    text: String,
    /// The answer that the third button gives, if there is one.
    lasting: Option<Choice>,
    standing: Vec<StandingAnswer>,
}

impl Gate {
    pub fn new(policy: Policy, system: Arc<System>) -> Self {
        Self {
            policy: Arc::new(policy),
            store: Arc::new(Store::new(system.home())),
            system,
            memory: Mutex::default(),
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Returns the store that holds the answers given with Always Allow.
    pub fn store(&self) -> &Store {
        &self.store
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
    pub fn would_ask(&self, action: Callee, plan: &Plan, call: &Call) -> Result<bool> {
        Ok(matches!(self.judge(action, plan, call)?, Verdict::Ask(_)))
    }

    /// As [`Self::would_ask`], but only the user's own ASK rules count.
    pub fn would_ask_by_rule(&self, action: Callee, plan: &Plan, call: &Call) -> Result<bool> {
        Ok(match self.judge(action, plan, call)? {
            Verdict::Ask(questions) => questions.iter().any(|it| it.is_by_rule),
            Verdict::Pass { .. } => false,
        })
    }

    /// Lets a plan through if it needs no dialog, and says whether it did. A denied plan is an error.
    pub fn admit(&self, action: Callee, plan: &Plan, call: &Call) -> Result<bool> {
        Ok(self.admit_or_questions(action, plan, call)?.is_empty())
    }

    /// Shows the dialog if the plan still needs one, and fails unless the user agrees.
    pub async fn ask(
        &self,
        action: Callee<'_>,
        plan: &Plan,
        call: &Call,
        on_declined: OnDeclined<'_>,
    ) -> Result<()> {
        let waiting_since = call.waiting_since();
        let _one_at_a_time = dialog::DIALOG_LOCK.lock().await;
        // An answer given while this call waited for the screen may cover this plan too.
        let questions = self.admit_or_questions(action, plan, call)?;
        let Some(first) = questions.first() else {
            return Ok(());
        };
        if self.memory.lock().last_cancel > Some(waiting_since) {
            let what = "The user chose Cancel in the dialog that this call was waiting behind";
            return Err(on_declined(self.declined(what, first, call, DO_NOT_RETRY)));
        }
        let prompt = self.prompt(action, plan, &questions, call)?;
        match dialog::ask(&self.system, &prompt.text, prompt.lasting, on_declined).await? {
            Choice::Cancel => {
                self.memory.lock().last_cancel = Some(Instant::now());
                let what = "The user chose Cancel";
                return Err(on_declined(self.declined(what, first, call, DO_NOT_RETRY)));
            }
            Choice::None => {
                let what = "The confirmation dialog got no answer";
                let advice = format!("To go without it, the user can {}.", first.remedy);
                return Err(on_declined(self.declined(what, first, call, &advice)));
            }
            // Nothing is kept in memory, where a revocation could not reach it.
            Choice::Always => self.save(prompt.standing).await,
            answer => {
                let until_quit = answer == Choice::UntilQuit;
                (self.memory.lock()).note_agreement(&questions, until_quit, call);
            }
        }
        Ok(())
    }

    pub fn note_reading(&self, plan: &Plan) {
        if !matches!(plan.content(), Content::Own | Content::Names) {
            let app = plan.apps().first();
            let source = app.map_or("a script or shortcut", |app| &app.name);
            self.memory.lock().content_read = Some(one_line(source));
        }
    }

    /// Remembers that a plan was carried out, for at most `items` of its items, so that a later
    /// dialog can say so.
    pub fn note_done(&self, action: &str, plan: &Plan, items: usize, call: &Call) {
        let mut done = Tally::default();
        if items >= plan.items_changed() {
            done = Tally::of(action, plan);
        } else if items > 0 {
            done.add(action, plan, items);
        }
        call.note_done(&done);
        self.memory.lock().recent_changes.note_done(&done);
    }

    fn judge(&self, action: Callee, plan: &Plan, call: &Call) -> Result<Verdict> {
        let whole = Subject::whole(action, plan);
        (self.memory.lock()).judge(&self.policy, &self.store, whole, call)
    }

    /// The items are counted here and not at the commit, so that calls which run side by side cannot
    /// each find the same room in the count.
    fn admit_or_questions(
        &self,
        action: Callee,
        plan: &Plan,
        call: &Call,
    ) -> Result<Vec<Question>> {
        Ok(match self.judge(action, plan, call)? {
            Verdict::Ask(questions) => questions,
            Verdict::Pass { items } => {
                self.memory.lock().recent_changes.count(items);
                Vec::new()
            }
        })
    }

    fn prompt(
        &self,
        action: Callee,
        plan: &Plan,
        questions: &[Question],
        call: &Call,
    ) -> Result<Prompt> {
        let mut closing = Vec::from_iter(questions.first().map(|first| first.reason.clone()));
        if questions.iter().any(Question::is_about_bulk) {
            closing.extend(self.about_bulk(call));
        }
        let mut standing = Vec::new();
        for question in questions {
            StandingAnswer::add_all(question.standing.clone(), &mut standing);
        }
        let may_stand = questions.iter().all(|it| !it.standing.is_empty());
        let lasting = if may_stand && standing.len() <= MAX_STANDING {
            let allowed = Vec::from_iter(standing.iter().map(|answer| &*answer.allows));
            closing.push(format!(
                "Always Allow covers this, until you revoke it with \"shortcuts-mcp allowed\":\n{}",
                allowed.join("\n")
            ));
            Some(Choice::Always)
        } else {
            let always_asks = |effect| matches!(effect, Effect::Send | Effect::Delete);
            (!plan.all_effects().any(always_asks)).then_some(Choice::UntilQuit)
        };
        Ok(Prompt {
            text: dialog_text::compose(action.id, plan, &closing)?,
            lasting,
            standing,
        })
    }

    /// Says what has been done so far, and in a workflow what Allow covers.
    fn about_bulk(&self, call: &Call) -> Vec<String> {
        let own = call.done().lines();
        let (heading, done) = if call.is_workflow() && !own.is_empty() {
            ("This workflow has changed so far", own)
        } else {
            let recent = self.memory.lock().recent_changes.done();
            let lines = recent.map(|(_, done)| done.lines());
            ("Changed just before", lines.unwrap_or_default())
        };
        let done = (!done.is_empty()).then(|| format!("{heading}:\n{}", done.join("\n")));
        let covers = "Allow covers the rest of this workflow, however many items it changes. \
            Whatever asks for another reason, such as sending or deleting for good, still asks.";
        let covers = call.is_workflow().then(|| covers.to_owned());
        done.into_iter().chain(covers).collect()
    }

    /// Words a refusal. Where separate calls added up to the question, it says what they did and how
    /// to undo that. A workflow's own report does the same for its calls.
    fn declined(&self, what: &str, question: &Question, call: &Call, advice: &str) -> Error {
        let recent = self.memory.lock().recent_changes.done();
        let recent = recent.map(|(since, done)| (since, done.lines()));
        Error::refused(match recent.filter(|(_, done)| !done.is_empty()) {
            _ if call.is_workflow() => {
                format!("{what}, so nothing was done by this call. {advice}")
            }
            Some((since, done)) if question.is_about_bulk() => format!(
                "{what}, so nothing was done by this call. {advice}\nThe calls before it \
                 changed:\n- {}\nIf the user wants that reversed, call undo {{\"since\": \"{since:.3}\"}}.",
                done.join("\n- ")
            ),
            _ => format!("{what}, so nothing was done. {advice}"),
        })
    }

    /// If the answers cannot be saved, the call still goes ahead, and the next one asks again.
    async fn save(&self, new: Vec<StandingAnswer>) {
        let add = |saved: &mut Vec<_>| StandingAnswer::add_all(new, saved);
        if let Err(error) = self.store.off_thread(|store| store.edit_allowed(add)).await {
            tracing::warn!("Always Allow was not saved. {error}");
        }
    }
}

/// Trying plans out for a preview.
impl Gate {
    /// Returns a gate that starts with this one's memory, and then has its own.
    pub(super) fn detached(&self) -> Self {
        Self {
            policy: Arc::clone(&self.policy),
            system: Arc::clone(&self.system),
            store: Arc::clone(&self.store),
            memory: Mutex::new(self.memory.lock().clone()),
        }
    }

    pub(super) fn learn_reading_from(&self, other: &Self) {
        if let Some(source) = other.memory.lock().content_read.clone() {
            self.memory.lock().content_read = Some(source);
        }
    }

    /// Takes a plan through the gate as a run would, with a user who chooses Allow, and says whether
    /// it asked. It fails where the run would: if the plan is denied, or its dialog cannot be shown.
    pub(super) fn rehearse(&self, action: Callee, plan: &Plan, call: &Call) -> Result<bool> {
        let questions = self.admit_or_questions(action, plan, call)?;
        if !questions.is_empty() {
            self.prompt(action, plan, &questions, call)?;
            self.memory.lock().note_agreement(&questions, false, call);
        }
        self.note_reading(plan);
        Ok(!questions.is_empty())
    }
}
