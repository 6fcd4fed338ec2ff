//! Takes a call from any route through its planner, the gate and its commit.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::catalog::Catalog;
use super::context::Context;
use super::definition::Action;
use super::locks::{AppLock, AppLocks, PlanningLock};
use super::output::Output;
use super::planned::Planned;
use super::recording::{self, Recording};
use super::trail::Trail;
use super::workflow_state::{Change, Outcome, WorkflowState};
use crate::error::{Error, Result};
use crate::journal::{Attempt, Journal};
use crate::policy::{Content, Effect, Gate, Plan};

/// How long calls get to clean up once the server is stopping. Clients kill it after two seconds.
const SHUTDOWN_WAIT: Duration = Duration::from_millis(700);

pub struct Dispatcher {
    catalog: Catalog,
    gate: Gate,
    locks: AppLocks,
    journal: Arc<Journal>,
    shutdown: CancellationToken,
    calls: TaskTracker,
}

impl Dispatcher {
    pub fn new(catalog: Catalog, gate: Gate, locks: AppLocks, journal: Arc<Journal>) -> Arc<Self> {
        Arc::new(Self {
            catalog,
            gate,
            locks,
            journal,
            shutdown: CancellationToken::new(),
            calls: TaskTracker::new(),
        })
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    pub(super) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Returns the context for a new call, which a shutdown cancels.
    pub fn context(self: &Arc<Self>, page_bytes: usize) -> Context {
        Context::new(Arc::clone(self), self.shutdown.child_token(), page_bytes)
    }

    pub async fn run(
        &self,
        action: &str,
        arguments: Value,
        mut context: Context,
    ) -> Result<Output> {
        let _in_flight = self.calls.token();
        let action = self.resolve(action, &context).await?;
        let held = PlanningLock::new(self.lock(&action, &mut context).await?, action.app.as_ref());
        context.planning_lock = Arc::downgrade(&held);
        let (planned, recording) = self.plan(&action, arguments, &mut context).await?;
        let mut lock = held.take();
        drop(held);
        if context.is_preview && planned.plan.changes_anything() {
            return self.describe(&action, &planned.plan, &context);
        }
        if self.must_ask(&action, &planned.plan, &context)? {
            // The user may take minutes, and other changes to the app need not wait for that.
            let app = lock.take().and(action.app.as_ref());
            self.ask(&action, &planned.plan, &context).await?;
            if let Some(app) = app {
                lock = Some(self.locks.acquire(app, &context).await?);
            }
        }
        let result = self.commit(&action, planned, recording, &context).await;
        drop(lock);
        result
    }

    /// Says what [`Self::run`] would do, and changes nothing.
    pub async fn preview(
        &self,
        action: &str,
        arguments: Value,
        mut context: Context,
    ) -> Result<Output> {
        let _in_flight = self.calls.token();
        context.begin_preview();
        let action = self.resolve(action, &context).await?;
        let (planned, _) = self.plan(&action, arguments, &mut context).await?;
        if !planned.previews_itself {
            return self.describe(&action, &planned.plan, &context);
        }
        self.authorize(&action, &planned.plan, &context).await?;
        self.commit(&action, planned, None, &context).await
    }

    async fn resolve(&self, name: &str, context: &Context) -> Result<Arc<Action>> {
        let action = match self.catalog.undo_only(name).filter(|_| context.is_undo()) {
            Some(action) => Arc::clone(action),
            None => context.unless_halted(self.catalog.resolve(name)).await??,
        };
        self.refuse_if_barred(&action)?;
        Ok(action)
    }

    async fn plan(
        &self,
        action: &Action,
        arguments: Value,
        context: &mut Context,
    ) -> Result<(Planned, Option<Recording>)> {
        context.trail = Some(Trail::new(context.trail.take(), &action.id, &arguments));
        let planning = action.plan(arguments, context.clone());
        let mut planned = context.unless_halted(planning).await??;
        let recording = Recording::prepare(&self.journal, action, &mut planned.plan, context);
        if context.is_undo() {
            // The undo's own plan has counted these items.
            planned.plan.changes_items(0);
        }
        Ok((planned, recording))
    }

    /// Refuses an action that is denied whatever its arguments.
    pub fn refuse_if_barred(&self, action: &Action) -> Result<()> {
        self.gate
            .refuse_if_barred(Some(&action.id), action.app.as_ref())
    }

    async fn lock(&self, action: &Action, context: &mut Context) -> Result<Option<AppLock>> {
        let needs_lock = action.locks_app && !context.is_preview;
        let app = action.app.as_ref().filter(|_| needs_lock);
        let Some(app) = app.filter(|app| context.locked_app.as_ref() != Some(&app.bundle_id))
        else {
            return Ok(None);
        };
        context.locked_app = Some(app.bundle_id.clone());
        self.locks.acquire(app, context).await.map(Some)
    }

    /// Returns once the rules, and the user if asked, have agreed. After a planner's first look-up
    /// an app's lock stays held, since its holder may also have the app's session, which the next
    /// holder would wait for.
    pub(super) async fn authorize(
        &self,
        action: &Action,
        plan: &Plan,
        context: &Context,
    ) -> Result<()> {
        let may_let_go = PlanningLock::at_lookup(&context.planning_lock, plan.apps());
        if self.must_ask(action, plan, context)? {
            drop(may_let_go.as_ref().map(|(held, _)| held.take()));
            self.ask(action, plan, context).await?;
            if let Some((held, app)) = may_let_go {
                held.put_back(self.locks.acquire(&app, context).await?);
            }
        }
        Ok(())
    }

    /// Whether a plan needs a dialog. If not, the gate has let it through. A denied plan is an
    /// error.
    fn must_ask(&self, action: &Action, plan: &Plan, context: &Context) -> Result<bool> {
        let call = &context.whole_call;
        let would_ask = !self.gate.admit(action.callee(), plan, call)?;
        if would_ask && context.undoing.as_ref().is_some_and(|it| it.covers(plan)) {
            let is_approved = context.trail.as_ref().is_some_and(|it| it.is_approved());
            return Ok(!is_approved && self.gate.would_ask_by_rule(action.callee(), plan, call)?);
        }
        let Some(test) = context.self_test.filter(|_| would_ask) else {
            return Ok(would_ask);
        };
        let stays_local = !plan.may_have(Effect::Send) && !plan.has(Effect::Script);
        if test.removes_scratch_item
            && stays_local
            && !self.gate.would_ask_by_rule(action.callee(), plan, call)?
        {
            return Ok(false);
        }
        Err(Error::refused(
            "The self-test does nothing that would need a dialog.",
        ))
    }

    async fn ask(&self, action: &Action, plan: &Plan, context: &Context) -> Result<()> {
        context.set_status("Waiting for the user to answer the dialog on the Mac");
        let on_declined = |error| context.record_decline(error);
        // A preview makes its reads, and the run would be asked about them again.
        context.foresee_at(action.callee(), plan, None)?;
        let asking = (self.gate).ask(action.callee(), plan, &context.whole_call, &on_declined);
        context.unless_halted(asking).await??;
        if let Some(trail) = context.trail.as_ref().filter(|_| plan.changes_anything()) {
            trail.note_approval();
        }
        Ok(())
    }

    /// Has the gate remember what a commit reads, except in the self-test, whose reads the assistant
    /// never sees.
    pub(super) fn note_commit(&self, plan: &Plan, context: &Context) {
        if context.self_test.is_none() {
            self.gate.note_reading(plan);
        }
    }

    /// Has the gate remember what a commit changed, except for the self-test's scratch items.
    fn note_done(&self, action: &Action, plan: &Plan, result: &Result<Output>, context: &Context) {
        if let (Ok(output), None) = (result, context.self_test) {
            let failures = output.failures.as_ref();
            let items = failures.map_or(usize::MAX, |it| it.total - it.items.len());
            (self.gate).note_done(&action.id, plan, items, &context.whole_call);
        }
    }

    async fn commit(
        &self,
        action: &Action,
        planned: Planned,
        recording: Option<Recording>,
        context: &Context,
    ) -> Result<Output> {
        let Planned {
            mut plan, commit, ..
        } = planned;
        context.unless_halted(async {}).await?;
        let attempt = recording.as_ref().map(|it| it.begin(action, &plan));
        if attempt.as_ref().is_some_and(Attempt::is_unsaved) && recording::mark_unsaved(&mut plan) {
            self.authorize(action, &plan, context).await?;
        }
        self.note_commit(&plan, context);
        let mut result = commit.await;
        if let Some((recording, attempt)) = recording.zip(attempt) {
            recording.finish(attempt, &mut result, context).await;
        }
        if let (Ok(output), Some(id)) = (&mut result, context.change_id()) {
            action.name_change(output, id);
        }
        let result = result.map(|output| marked(output, &plan));
        self.note_done(action, &plan, &result, context);
        // Messages can quote the user's data, so only the kind is logged.
        let error = result.as_ref().err().map(|error| error.kind);
        tracing::info!(action = action.id, ?error, "call ended");
        if plan.changes_anything() {
            context.record(|| Change {
                action: action.id.clone(),
                summary: plan.headline(),
                outcome: Outcome::of(&result),
            });
        }
        result
    }

    fn describe(&self, action: &Action, plan: &Plan, context: &Context) -> Result<Output> {
        // A plan names its targets, so a refused call gets no preview either.
        (self.gate).would_ask(action.callee(), plan, &context.whole_call)?;
        let place = context.workflow().map(WorkflowState::change_count);
        context.foresee_at(action.callee(), plan, place)?;
        let mut output = Output::new(plan.preview().into());
        // Planning a change looks its targets up, and the preview shows what was found.
        if !plan.has(Effect::Read) {
            self.gate.note_reading(plan);
            output = marked(output, plan);
        }
        output
            .notes
            .insert(0, "A preview: nothing was done.".to_owned());
        output.is_preview = true;
        // A workflow's report adds this for all its changes, once it has made all its reads.
        if place.is_none() {
            output.value["asks_user"] = json!(!context.foreseen_dialogs()?.is_empty());
        }
        context.record(|| Change {
            action: action.id.clone(),
            summary: plan.headline(),
            outcome: Outcome::Previewed(output.value.as_object().cloned().unwrap_or_default()),
        });
        Ok(output)
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.shutdown.is_cancelled()
    }

    /// Cancels every call, and gives each a moment to kill its processes and write its history.
    pub async fn cancel_calls(&self) {
        self.shutdown.cancel();
        self.calls.close();
        let _ = tokio::time::timeout(SHUTDOWN_WAIT, self.calls.wait()).await;
    }

    /// Cancels any remaining calls and runs the features' clean-ups. Call this just before exit.
    pub async fn shut_down(&self) {
        if !self.is_stopping() {
            self.cancel_calls().await;
        }
        let clean_ups = self.catalog.clean_ups.iter().map(|clean_up| clean_up());
        futures_util::future::join_all(clean_ups).await;
        if let Err(error) = self.journal.prune() {
            tracing::warn!("{error}");
        }
    }
}

fn marked(output: Output, plan: &Plan) -> Output {
    match plan.content() {
        Content::Names | Content::Others => output.marked_as_others_words(),
        Content::Own | Content::ScriptOutput => output,
    }
}
