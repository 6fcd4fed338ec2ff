//! Defines an action: one capability, declared once, from which its tool, its command and its docs
//! are derived.

use std::any::TypeId;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::context::Context;
use super::inverse::Inverse;
use super::output::Output;
use super::planned::{BoxFuture, Planned};
use super::{arguments, schema};
use crate::error::Result;
use crate::macos::App;
use crate::policy::{Callee, Effect};

const CHANGE: &str = "change";

type MakeSchema = Box<dyn Fn() -> Value + Send + Sync>;
type Planner =
    Box<dyn Fn(&Value, Value, Context) -> Result<BoxFuture<Result<Planned>>> + Send + Sync>;

pub struct Action {
    pub id: String,
    /// The usual effect, for listings. The policy judges each call's plan instead.
    pub effect: Effect,
    pub description: String,
    /// Other words that people use for the action. Only the search for actions reads them.
    pub keywords: Cow<'static, str>,
    /// The app that the action always uses, if there is one.
    pub app: Option<App>,
    /// Set when the action is a tool by default.
    pub tool_name: Option<&'static str>,
    /// Whether the action is a tool in the compact profile too.
    pub(super) is_compact_tool: bool,
    /// Whether the action reaches beyond this server's own data.
    pub open_world: bool,
    /// Whether a call holds its app's lock from planning to the end of its commit.
    pub(super) locks_app: bool,
    /// Whether the journal records the action's changes.
    pub(super) is_recorded: bool,
    /// Whether only an undo can call the action.
    pub(super) is_undo_only: bool,
    // The schemas are built on first use, so that start-up pays only for the tools that are listed.
    schema: OnceLock<Value>,
    make_schema: MakeSchema,
    result_schema: OnceLock<Value>,
    make_result_schema: Option<MakeSchema>,
    planner: Planner,
}

impl Action {
    /// Declares an action. `plan` must change nothing: it resolves the targets, and returns the
    /// change as a commit. The schemas of the arguments and the result come from its types.
    pub fn new<State, Input, Done, Planning>(
        id: &'static str,
        effect: Effect,
        description: &'static str,
        state: &Arc<State>,
        plan: fn(Arc<State>, Input, Context) -> Planning,
    ) -> Self
    where
        State: Send + Sync + 'static,
        Input: DeserializeOwned + JsonSchema + 'static,
        Done: Serialize + JsonSchema + Send + 'static,
        Planning: Future<Output = Result<Planned<Done>>> + Send + 'static,
    {
        let state = Arc::clone(state);
        let plan = move |input, context| plan(Arc::clone(&state), input, context);
        let action = Self::with_schema(id, effect, description, schema::of::<Input>, plan);
        if TypeId::of::<Done>() == TypeId::of::<Value>() {
            action
        } else {
            action.with_result_schema(schema::of_result::<Done>)
        }
    }

    /// Declares an action whose schema is known only at run time. Its arguments are coerced by
    /// `schema`.
    pub fn with_schema<Input, Done, Planning>(
        id: &str,
        effect: Effect,
        description: &str,
        schema: impl Fn() -> Value + Send + Sync + 'static,
        plan: impl Fn(Input, Context) -> Planning + Send + Sync + 'static,
    ) -> Self
    where
        Input: DeserializeOwned,
        Done: Serialize + Send + 'static,
        Planning: Future<Output = Result<Planned<Done>>> + Send + 'static,
    {
        Self {
            id: id.to_owned(),
            effect,
            description: description.to_owned(),
            keywords: Cow::default(),
            app: None,
            tool_name: None,
            is_compact_tool: false,
            open_world: true,
            locks_app: false,
            is_recorded: true,
            is_undo_only: false,
            schema: OnceLock::new(),
            make_schema: Box::new(schema),
            result_schema: OnceLock::new(),
            make_result_schema: None,
            planner: Box::new(move |schema, given, context| {
                let planning = plan(arguments::read(schema, given)?, context);
                Ok(Box::pin(async { Ok(planning.await?.into_json()) }))
            }),
        }
    }

    /// Makes the action a tool of its own in the default profile.
    pub fn tool(mut self, name: &'static str) -> Self {
        self.tool_name = Some(name);
        self
    }

    /// Makes the action a tool of its own in both the default and the compact profile.
    pub fn compact_tool(mut self, name: &'static str) -> Self {
        self.is_compact_tool = true;
        self.tool(name)
    }

    /// Sets the schema of the result, which `make` builds on first use.
    pub fn with_result_schema(mut self, make: impl Fn() -> Value + Send + Sync + 'static) -> Self {
        self.make_result_schema = Some(Box::new(make));
        self
    }

    pub fn in_app(mut self, app: App) -> Self {
        self.app = Some(app);
        self
    }

    /// Makes the action's calls take turns with the other changes to its app, in every server.
    pub fn locking_app(mut self) -> Self {
        self.locks_app = true;
        self
    }

    /// Leaves the action's own change out of the journal. Any calls that it makes are recorded.
    pub fn unrecorded(mut self) -> Self {
        self.is_recorded = false;
        self
    }

    /// Hides the action from every caller but an undo. This is for an inverse that no public action
    /// can give, such as one that restores a note's markup. The journal stores its arguments, so
    /// later releases must go on taking them.
    pub fn undo_only(mut self) -> Self {
        self.is_undo_only = true;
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

    /// Builds the schema without caching it as [`Self::schema`] does, since most listed tools are
    /// never called.
    pub fn build_schema(&self) -> Value {
        (self.make_schema)()
    }

    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(&self.make_schema)
    }

    pub fn result_schema(&self) -> Option<&Value> {
        let make = self.make_result_schema.as_ref()?;
        Some(self.result_schema.get_or_init(|| {
            let mut schema = make();
            if let Some(Value::Object(fields)) = schema.get_mut("properties")
                && self.effect != Effect::Read
            {
                fields.insert(CHANGE.to_owned(), json!({"type": "string"}));
            }
            schema
        }))
    }

    /// Adds the id of the call's entry in the journal to its result. What a shortcut, a script or a
    /// workflow returns is the user's own value, so it is left as it is.
    pub(super) fn name_change(&self, output: &mut Output, id: &str) {
        let is_ours = self.make_result_schema.is_some()
            || (output.inverses.iter()).any(|it| matches!(it, Inverse::Guarded(_)));
        if let Some(fields) = output.value.as_object_mut().filter(|_| is_ours) {
            fields.entry(CHANGE).or_insert(json!(id));
        }
    }

    /// Whether this is a read whose result can say that it is incomplete.
    pub fn may_be_partial(&self) -> bool {
        let has_field = |schema: &Value| schema["properties"]["partial"].is_object();
        self.effect == Effect::Read && self.result_schema().is_some_and(has_field)
    }

    pub(super) fn callee(&self) -> Callee<'_> {
        Callee {
            id: &self.id,
            usual_effect: self.effect,
            app: self.app.as_ref(),
        }
    }

    pub(super) async fn plan(&self, mut arguments: Value, context: Context) -> Result<Planned> {
        // Only a workflow acts on `partial`. Every read takes it, so that code need not know which
        // reads can be incomplete on this Mac.
        if let Some(given) = arguments.as_object_mut()
            && given
                .get("partial")
                .is_some_and(|it| it.is_boolean() || it.is_null())
            && self.effect == Effect::Read
            && self.schema()["properties"]["partial"].is_null()
        {
            given.shift_remove("partial");
        }
        let mut planned = (self.planner)(self.schema(), arguments, context)?.await?;
        if let Some(app) = &self.app {
            planned.plan.add_app(app.clone());
        }
        Ok(planned)
    }
}
