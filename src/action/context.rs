//! What a planner and its commit know about the call that they serve, and their way back to the
//! dispatcher for further calls and for questions to the policy.

use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::budget::ByteBudget;
use super::catalog::Catalog;
use super::definition::Action;
use super::dispatcher::Dispatcher;
use super::locks::PlanningLock;
use super::output::Output;
use super::planned::BoxFuture;
use super::trail::Trail;
use super::undoing::Undoing;
use super::workflow_state::{Change, WorkflowState};
use crate::error::{Error, Result};
use crate::journal::Journal;
use crate::macos::App;
use crate::policy::{Call, Callee, Effect, Forecast, Plan};

/// How long a cancelled call may go on reading to learn what it changed.
const GRACE: Duration = Duration::from_secs(20);
/// The grace period once the server is stopping. The dispatcher waits only a little longer than
/// this.
const GRACE_AT_SHUTDOWN: Duration = Duration::from_millis(550);

#[derive(Clone)]
pub struct Context {
    /// A commit watches this, so that it can report how far it got.
    pub cancel: CancellationToken,
    /// How many bytes the reply may take. It is `usize::MAX` when a program, not a model, reads the
    /// result.
    pub page_bytes: usize,
    /// While set, the dispatcher commits no change.
    pub is_preview: bool,
    pub(super) self_test: Option<SelfTest>,
    /// The bundle id of the app whose lock the call holds, which its inner calls must not wait for.
    pub(super) locked_app: Option<String>,
    pub(super) trail: Option<Arc<Trail>>,
    pub(super) undoing: Option<Arc<Undoing>>,
    is_rolling_back: bool,
    pub(super) planning_lock: Weak<PlanningLock>,
    /// What the gate knows of the client's call that this is, or is part of.
    pub(super) whole_call: Call,
    forecast: Option<Arc<Forecast>>,
    workflow: Option<WorkflowState>,
    status: watch::Sender<String>,
    dispatcher: Arc<Dispatcher>,
}

/// How one call of the doctor's self-test is made. It never shows a dialog: it is refused instead.
#[derive(Clone, Copy, Default)]
pub struct SelfTest {
    /// Use Apple events even where a faster route is open, so that the two can be compared.
    pub by_apple_events: bool,
    /// Whether the call removes an item that the self-test made, so that only the user's own rules
    /// can stop it.
    pub removes_scratch_item: bool,
}

impl Context {
    pub(super) fn new(
        dispatcher: Arc<Dispatcher>,
        cancel: CancellationToken,
        page_bytes: usize,
    ) -> Self {
        Self {
            dispatcher,
            cancel,
            page_bytes,
            is_preview: false,
            self_test: None,
            locked_app: None,
            trail: None,
            undoing: None,
            is_rolling_back: false,
            planning_lock: Weak::new(),
            whole_call: Call::default(),
            forecast: None,
            workflow: None,
            status: watch::Sender::new("Starting".to_owned()),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        self.dispatcher.catalog()
    }

    pub fn budget(&self) -> ByteBudget {
        ByteBudget::in_reply_of(self.page_bytes)
    }

    /// Returns the cap on a page's items: `for_a_model` if the reply's size is limited, and
    /// otherwise no cap.
    pub fn max_items(&self, for_a_model: usize) -> usize {
        match self.page_bytes {
            usize::MAX => usize::MAX,
            _ => for_a_model,
        }
    }

    /// Says what the call is doing now, for progress notices, jobs and the spinner.
    pub fn set_status(&self, status: impl Into<String>) {
        self.status.send_replace(status.into());
    }

    pub fn status(&self) -> watch::Receiver<String> {
        self.status.subscribe()
    }

    /// Does work that changes nothing, unless the call is cancelled or its workflow ends first.
    pub async fn unless_halted<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let halt = self.workflow.as_ref().map_or(&self.cancel, |it| &it.halt);
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Error::cancelled_before_start()),
            () = halt.cancelled() => Err(Error::cancelled_before_start()),
            done = work => Ok(done),
        }
    }

    /// Returns a context for reading back what a cancelled call wrote, and how long it may be used.
    /// Neither the cancellation nor a halted workflow stops that context.
    pub fn after_cancel(&self) -> (Self, Duration) {
        let context = Self {
            cancel: CancellationToken::new(),
            workflow: None,
            ..self.clone()
        };
        match self.dispatcher.is_stopping() {
            true => (context, GRACE_AT_SHUTDOWN),
            false => (context, GRACE),
        }
    }

    pub fn for_self_test(&self, self_test: SelfTest) -> Self {
        Self {
            self_test: Some(self_test),
            ..self.uncounted()
        }
    }

    /// Returns a context for calls whose changes neither count as bulk work nor are asked about as
    /// such. Every other question is still asked.
    pub fn uncounted(&self) -> Self {
        Self {
            whole_call: self.whole_call.uncounted(),
            ..self.clone()
        }
    }

    /// Whether an app must pass over EventKit and its own database, for the self-test.
    pub fn is_by_apple_events(&self) -> bool {
        self.self_test.is_some_and(|test| test.by_apple_events)
    }
}

/// Calls and plans of other actions.
impl Context {
    /// Calls another action as part of this one. The policy judges it on its own, and its result
    /// may have any length.
    pub fn call(&self, action: &str, arguments: Value) -> BoxFuture<Result<Output>> {
        let action = action.to_owned();
        let context = Self {
            page_bytes: usize::MAX,
            ..self.clone()
        };
        let dispatcher = Arc::clone(&self.dispatcher);
        Box::pin(async move { dispatcher.run(&action, arguments, context).await })
    }

    /// Returns the plan for a call of `action` without committing it, for a planner that has the
    /// work done some other way.
    pub async fn plan(&self, action: &str, arguments: Value) -> Result<Plan> {
        let action = self.catalog().get(action)?;
        self.dispatcher.refuse_if_barred(action)?;
        Ok(action.plan(arguments, self.clone()).await?.plan)
    }

    /// Makes the rules about an app's own actions bind `plan`, as far as the plan may do what those
    /// actions do. A general route into the app calls this once the plan's effects are declared.
    pub fn bind_to_actions_of(&self, app: &App, plan: &mut Plan) {
        for action in self.catalog().actions() {
            let may_do = match action.effect {
                Effect::Read => true,
                Effect::Write => !plan.has(Effect::Read),
                Effect::Delete | Effect::Send | Effect::Script => plan.may_have(action.effect),
                Effect::Run | Effect::Unknown => false,
            };
            if may_do && (action.app.as_ref()).is_some_and(|own| own.is_called(&app.bundle_id)) {
                plan.acts_as(&action.id);
            }
        }
    }
}

/// Questions to the policy, for a planner that must read from an app before it has its whole plan.
impl Context {
    /// Refuses a denied app, for an action that learns its app from its arguments.
    pub fn refuse_denied_app(&self, app: &App) -> Result<()> {
        self.dispatcher.gate().refuse_if_barred(None, Some(app))
    }

    /// Whether the rules deny this app, or this action of it, whatever the arguments.
    pub fn is_barred(&self, action: Option<&str>, app: &App) -> bool {
        let gate = self.dispatcher.gate();
        gate.refuse_if_barred(action, Some(app)).is_err()
    }

    /// Refuses an action that is denied whatever its arguments.
    pub fn refuse_if_barred(&self, action: &Action) -> Result<()> {
        self.dispatcher.refuse_if_barred(action)
    }

    /// Refuses now what would be refused later as a call of `action`.
    pub fn refuse_if_denied(&self, action: &str, plan: &Plan) -> Result<()> {
        self.would_ask(action, plan).map(drop)
    }

    /// Whether `plan`, as a call of `action`, would go ahead with no dialog. This is for a look-up
    /// that can be left out.
    pub fn allows_unasked(&self, action: &str, plan: &Plan) -> bool {
        matches!(self.would_ask(action, plan), Ok(false))
    }

    /// Whether the user would be asked about `plan` as a call of `action`. A denied plan is an
    /// error.
    pub fn would_ask(&self, action: &str, plan: &Plan) -> Result<bool> {
        let action = self.catalog().get(action)?;
        self.dispatcher
            .gate()
            .would_ask(action.callee(), plan, &self.whole_call)
    }

    /// Has `plan` judged now as a call of `action`, with a dialog if the policy asks. This is for a
    /// look-up that the planner cannot do without, and whose findings its errors would show.
    pub async fn authorize(&self, action: &str, plan: &Plan) -> Result<()> {
        let action = self.catalog().get(action)?;
        self.dispatcher.authorize(action, plan, self).await?;
        self.dispatcher.note_commit(plan, self);
        Ok(())
    }
}

/// The journal.
impl Context {
    pub fn journal(&self) -> &Journal {
        self.dispatcher.journal()
    }

    /// In an undo, fails unless the item with this id is still as the change left it. `now` must
    /// give what was passed to [`State`](super::State) then. Outside an undo it is not called.
    pub fn check_untouched<T: Serialize>(&self, id: &str, now: impl FnOnce() -> T) -> Result<()> {
        let check = |undoing: &Arc<Undoing>| undoing.check(id, || json!(now()));
        self.undoing.as_ref().map_or(Ok(()), check)
    }

    pub fn is_undo(&self) -> bool {
        self.undoing.is_some()
    }

    /// Whether this call is an undo's, and puts back the item with this id.
    pub fn puts_back(&self, id: &str) -> bool {
        let mut targets = self.undoing.iter().flat_map(|it| &it.targets);
        targets.any(|(_, reversal)| reversal.id == id)
    }

    /// Notes an account or container that the change touches, by the names that
    /// [`Hidden::covers`](crate::policy::Hidden::covers) takes. A server that hides it then hides the
    /// change too. A change that notes none is hidden by any new `HIDE` that could concern its app.
    pub fn note_place(&self, names: &[&str]) {
        let place = Vec::from_iter(names.iter().map(|name| (*name).to_owned()));
        let places = self.trail.as_ref().map(|trail| trail.places.lock());
        if let Some(mut places) = places.filter(|places| !places.contains(&place)) {
            places.push(place);
        }
    }

    /// Returns when this very call was made before and ended with an unknown outcome. A call that
    /// creates or appends must then look for what that one made, so that it makes no twin.
    pub fn doubtful_attempt(&self) -> Option<Timestamp> {
        let fingerprint = &self.trail.as_ref()?.fingerprint;
        self.journal().doubtful_attempt(fingerprint)
    }

    /// Returns [`Self::change_id`] if some of the changes can be undone.
    pub fn undoable_id(&self) -> Option<&str> {
        self.trail
            .as_ref()
            .filter(|it| it.has_inverse())?
            .recorded_id()
    }

    /// Returns this call's id in the journal, once it has changed something.
    pub fn change_id(&self) -> Option<&str> {
        self.trail.as_ref()?.recorded_id()
    }

    /// Returns the context for one of an undo's calls.
    pub fn for_undo(&self, undoing: Arc<Undoing>) -> Self {
        Self {
            undoing: Some(undoing),
            ..self.clone()
        }
    }

    /// Returns the context in which a failed or cancelled call undoes its own changes.
    pub fn for_roll_back(&self) -> Self {
        Self {
            is_rolling_back: true,
            ..self.after_cancel().0
        }
    }

    pub fn is_rolling_back(&self) -> bool {
        self.is_rolling_back
    }
}

/// What a preview says about the dialogs that the run would show.
impl Context {
    /// Makes this a preview of its own, whatever its caller is.
    pub fn begin_preview(&mut self) {
        self.is_preview = true;
        let forecast = Forecast::new(self.dispatcher.gate(), &self.whole_call);
        self.forecast = Some(Arc::new(forecast));
    }

    /// Notes that the run would have `plan` judged as a call of `action`, though the preview does not
    /// list it.
    pub fn foresee(&self, action: &str, plan: &Plan) -> Result<()> {
        self.foresee_at(self.catalog().get(action)?.callee(), plan, None)
    }

    /// `place` is the plan's position among the workflow's changes, if it is to be one of them.
    pub(super) fn foresee_at(
        &self,
        action: Callee,
        plan: &Plan,
        place: Option<usize>,
    ) -> Result<()> {
        let (forecast, gate) = (self.forecast.as_ref(), self.dispatcher.gate());
        forecast.map_or(Ok(()), |it| it.add(gate, action, plan, place))
    }

    /// Returns the place of each plan that the run would ask about.
    pub fn foreseen_dialogs(&self) -> Result<Vec<Option<usize>>> {
        let (forecast, gate) = (self.forecast.as_ref(), self.dispatcher.gate());
        forecast.map_or(Ok(Vec::new()), |it| it.dialogs(gate))
    }
}

/// The workflow that the call is part of, if any.
impl Context {
    /// Returns the context for a workflow's calls. Cancelling them does not cancel this call.
    pub fn in_workflow(&self, workflow: WorkflowState) -> Self {
        Self {
            cancel: self.cancel.child_token(),
            whole_call: self.whole_call.in_workflow(),
            workflow: Some(workflow),
            ..self.clone()
        }
    }

    pub fn workflow(&self) -> Option<&WorkflowState> {
        self.workflow.as_ref()
    }

    /// Adds to the workflow's report of its changes.
    pub fn record(&self, change: impl FnOnce() -> Change) {
        if let Some(workflow) = &self.workflow {
            workflow.record(change());
        }
    }

    /// Notes that the user said no, and returns `error`. That ends any workflow, so that a loop
    /// cannot wear the user down.
    pub fn record_decline(&self, error: Error) -> Error {
        if let Some(workflow) = &self.workflow {
            workflow.decline(&error);
        }
        error
    }
}
