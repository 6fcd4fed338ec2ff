//! A capability, declared once. Its tool, CLI call and docs are derived from this.

use std::borrow::Cow;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{
    App, Catalog, Change, Dispatcher, Effect, Error, Output, Plan, Result, Trail, arguments, schema,
};

pub type BoxFuture<T> = Pin<Box<dyn Future<Output = T> + Send>>;
type MakeSchema = Box<dyn Fn() -> Value + Send + Sync>;
type Planner = Box<dyn Fn(&Value, Value, Context) -> Result<BoxFuture<Result<Plan>>> + Send + Sync>;

pub struct Action {
    pub id: String,
    /// The usual effect, for listings. The policy judges each call's [`Plan`] instead.
    pub effect: Effect,
    pub description: String,
    /// Other words that people use for this, for search only.
    pub keywords: Cow<'static, str>,
    /// The app that it always uses, if there is one.
    pub app: Option<App>,
    /// Set when the action is a tool by default.
    pub tool_name: Option<&'static str>,
    /// Whether it reaches beyond this server's own data.
    pub(super) open_world: bool,
    // Built on first use, so that start-up pays only for the tools that are listed.
    schema: OnceLock<Value>,
    make_schema: MakeSchema,
    /// The Rust type that its results must be made from.
    pub(super) result_type: Option<&'static str>,
    result_schema: OnceLock<Value>,
    make_result_schema: Option<MakeSchema>,
    planner: Planner,
}

/// What a handler knows about the call that it serves.
#[derive(Clone)]
pub struct Context {
    /// A commit watches this, so that it can report how far it got.
    pub cancel: CancellationToken,
    /// How many bytes one page of results may take.
    pub page_bytes: usize,
    /// While set, the dispatcher commits no change.
    pub is_preview: bool,
    trail: Option<Trail>,
    status: watch::Sender<String>,
    dispatcher: Arc<Dispatcher>,
}

impl Action {
    /// `plan` must change nothing: it resolves the targets, and its [`Plan`] holds the change.
    pub fn new<State, Input, Planning>(
        id: &'static str,
        effect: Effect,
        description: &'static str,
        state: &Arc<State>,
        plan: fn(Arc<State>, Input, Context) -> Planning,
    ) -> Self
    where
        State: Send + Sync + 'static,
        Input: DeserializeOwned + JsonSchema + 'static,
        Planning: Future<Output = Result<Plan>> + Send + 'static,
    {
        let state = Arc::clone(state);
        Self::with_schema(
            id,
            effect,
            description,
            schema::of::<Input>,
            move |input, context| plan(Arc::clone(&state), input, context),
        )
    }

    /// For an action that is described at run time. Its arguments are coerced by `schema` too.
    pub fn with_schema<Input, Planning>(
        id: &str,
        effect: Effect,
        description: &str,
        schema: impl Fn() -> Value + Send + Sync + 'static,
        plan: impl Fn(Input, Context) -> Planning + Send + Sync + 'static,
    ) -> Self
    where
        Input: DeserializeOwned,
        Planning: Future<Output = Result<Plan>> + Send + 'static,
    {
        Self {
            id: id.to_owned(),
            effect,
            description: description.to_owned(),
            keywords: Cow::default(),
            app: None,
            tool_name: None,
            open_world: true,
            schema: OnceLock::new(),
            make_schema: Box::new(schema),
            result_type: None,
            result_schema: OnceLock::new(),
            make_result_schema: None,
            planner: Box::new(move |schema, given, context| {
                Ok(Box::pin(plan(arguments::read(schema, given)?, context)))
            }),
        }
    }

    pub fn tool(mut self, name: &'static str) -> Self {
        self.tool_name = Some(name);
        self
    }

    /// The type of its result, from which workflows get their signatures.
    pub fn returns<Result: JsonSchema + 'static>(mut self) -> Self {
        self.result_type = Some(std::any::type_name::<Result>());
        self.make_result_schema = Some(Box::new(schema::of_result::<Result>));
        self
    }

    /// For a result that is described at run time.
    pub fn with_result_schema(mut self, make: impl Fn() -> Value + Send + Sync + 'static) -> Self {
        self.make_result_schema = Some(Box::new(make));
        self
    }

    pub fn result_schema(&self) -> Option<&Value> {
        let make = self.make_result_schema.as_ref()?;
        Some(self.result_schema.get_or_init(make))
    }

    pub fn in_app(mut self, app: App) -> Self {
        self.app = Some(app);
        self
    }

    pub fn keywords(mut self, keywords: impl Into<Cow<'static, str>>) -> Self {
        self.keywords = keywords.into();
        self
    }

    pub fn closed_world(mut self) -> Self {
        self.open_world = false;
        self
    }

    /// Keeps no copy, as most tools that are listed are never called.
    pub(super) fn build_schema(&self) -> Value {
        (self.make_schema)()
    }

    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(&self.make_schema)
    }

    pub(super) async fn plan(&self, arguments: Value, context: Context) -> Result<Plan> {
        let mut plan = (self.planner)(self.schema(), arguments, context)?.await?;
        plan.apps.extend(self.app.clone());
        Ok(plan)
    }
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
            trail: None,
            status: watch::Sender::new("Starting".to_owned()),
        }
    }

    /// Calls another action as part of this one. The policy judges it on its own, and no page limit applies.
    pub fn call(&self, action: &str, arguments: Value) -> BoxFuture<Result<Output>> {
        let (action, context) = (
            action.to_owned(),
            Self {
                page_bytes: usize::MAX,
                ..self.clone()
            },
        );
        Box::pin(async move {
            Arc::clone(&context.dispatcher)
                .run(&action, arguments, context)
                .await
        })
    }

    /// What a call of `action` would do, for a planner that has it done some other way.
    pub async fn plan(&self, action: &str, arguments: Value) -> Result<Plan> {
        let action = self.catalog().get(action)?;
        self.dispatcher
            .gate
            .screen(&action.id, action.app.as_ref())?;
        action.plan(arguments, self.clone()).await
    }

    /// For the calls of a workflow. Cancelling them does not cancel this call.
    pub fn on_trail(&self, trail: Trail) -> Self {
        Self {
            cancel: self.cancel.child_token(),
            trail: Some(trail),
            ..self.clone()
        }
    }

    pub fn trail(&self) -> Option<&Trail> {
        self.trail.as_ref()
    }

    /// For the report of the workflow that this call is part of, if any.
    pub fn record(&self, change: impl FnOnce() -> Change) {
        if let Some(trail) = &self.trail {
            trail.record(change());
        }
    }

    /// The user said no, which ends any workflow, so that a loop cannot wear them down.
    pub fn declined(&self, error: Error) -> Error {
        if let Some(trail) = &self.trail {
            trail.decline(&error);
        }
        error
    }

    /// Does work that changes nothing, unless the call is cancelled or its workflow ends first.
    pub async fn unless_halted<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let halt = self
            .trail
            .as_ref()
            .map_or(&self.cancel, |trail| &trail.halt);
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Error::cancelled_before_start()),
            () = halt.cancelled() => Err(Error::cancelled_before_start()),
            done = work => Ok(done),
        }
    }

    /// For an action that learns its app from its arguments: refuses a denied app before reading from it.
    pub fn screen(&self, app: &App) -> Result<()> {
        self.dispatcher.gate.screen("", Some(app))
    }

    /// Whether the user would be asked about such a plan, or the refusal. A planner uses this
    /// before it reads from an app.
    pub fn would_ask(&self, action: &str, draft: &Plan) -> Result<bool> {
        let action = self.catalog().get(action)?;
        Ok(!self.dispatcher.gate.questions(action, draft)?.is_empty())
    }

    /// Has `draft` judged now as a call of `action`, with a dialog if the policy asks. For a planner
    /// that cannot describe its change without reading what that action would show.
    pub async fn admit(&self, action: &str, mut draft: Plan) -> Result<()> {
        let action = self.catalog().get(action)?;
        self.dispatcher.gate.admit(action, &mut draft, self).await
    }

    /// A cap on one page's items, which only a reader with limited room needs.
    pub fn most_items(&self, for_a_model: usize) -> usize {
        match self.page_bytes {
            usize::MAX => usize::MAX,
            _ => for_a_model,
        }
    }

    pub fn catalog(&self) -> &Catalog {
        self.dispatcher.catalog()
    }

    /// Says what the call is doing now, for progress notices, jobs and the spinner.
    pub fn report(&self, status: impl Into<String>) {
        self.status.send_replace(status.into());
    }

    pub fn status(&self) -> watch::Receiver<String> {
        self.status.subscribe()
    }
}

/// Runs work that waits on disks or locks, without holding up other calls.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Error::failed("The work stopped on an internal error."))
}
