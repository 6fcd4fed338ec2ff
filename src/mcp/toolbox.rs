//! The tools that a model sees: some actions directly, and three that reach all the rest.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::jobs::{Jobs, Waiter};
use super::reply::Reply;
use crate::action::{
    Action, Dispatcher, GENERAL_TOOLS, ToolProfile, read_arguments, same_name, schema,
};
use crate::discovery::{Discovery, tool as find_actions};
use crate::error::{Error, Result};
use crate::policy::Effect;

/// The one argument of a tool that needs none. OpenAI's models fail every prompt if a tool has no
/// `properties`, and llama.cpp does if they are empty.
const UNUSED: &str = "unused";

pub struct Toolbox {
    dispatcher: Arc<Dispatcher>,
    discovery: Arc<Discovery>,
    jobs: Jobs,
}

#[derive(Clone)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// The schema of the arguments, which only `tools/list` uses.
    pub schema: Value,
    pub effect: Effect,
    pub open_world: bool,
    route: Route,
}

#[derive(Clone)]
enum Route {
    Action(String),
    WithoutArguments(String),
    GetJob,
    FindActions,
    RunAction,
}

#[derive(Deserialize, JsonSchema)]
struct GetJob {
    job: String,
    /// Stop the job.
    #[serde(default)]
    cancel: bool,
    /// Where to read on in a cut result.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
struct RunAction {
    /// An id from find_actions.
    action: String,
    /// The action's own arguments.
    #[serde(default)]
    arguments: Map<String, Value>,
    /// Only show what would be done.
    #[serde(default)]
    preview: bool,
}

impl Toolbox {
    pub fn new(
        dispatcher: Arc<Dispatcher>,
        discovery: Arc<Discovery>,
        job_after: Duration,
    ) -> Self {
        let jobs = Jobs::new(job_after, dispatcher.catalog().profile());
        Self {
            dispatcher,
            discovery,
            jobs,
        }
    }

    pub fn dispatcher(&self) -> &Arc<Dispatcher> {
        &self.dispatcher
    }

    /// Returns the tools in a stable order. The server lists these same tools for its whole life.
    pub async fn tools(&self) -> Vec<Tool> {
        let catalog = self.dispatcher.catalog();
        let [get_job, find_actions, run_action] = GENERAL_TOOLS;
        let mut tools: Vec<Tool> = catalog
            .tools()
            .await
            .into_iter()
            .map(|(name, action)| Tool::for_action(name, &action))
            .collect();
        tools.push(Tool::general::<GetJob>(
            get_job,
            "Wait for a call that returned a job id, stop it, or read the rest of a cut result.",
            Route::GetJob,
        ));
        if catalog.profile() != ToolProfile::Shortcuts {
            tools.push(Tool::general::<find_actions::Input>(
                find_actions,
                find_actions::DESCRIPTION,
                Route::FindActions,
            ));
            tools.push(Tool {
                effect: Effect::Unknown,
                open_world: true,
                ..Tool::general::<RunAction>(
                    run_action,
                    "Run an action found with find_actions.",
                    Route::RunAction,
                )
            });
        }
        tools
    }

    pub async fn call(&self, tool: &Tool, given: Value, waiter: Waiter<'_>) -> Reply {
        self.route(tool, given, waiter)
            .await
            .unwrap_or_else(Reply::from)
    }

    async fn route(&self, tool: &Tool, mut given: Value, waiter: Waiter<'_>) -> Result<Reply> {
        let dispatcher = Arc::clone(&self.dispatcher);
        let context = dispatcher.context(dispatcher.catalog().profile().max_result_bytes());
        let (action, arguments, preview) = match &tool.route {
            Route::Action(id) => (id.to_owned(), given, false),
            Route::WithoutArguments(id) => {
                given.as_object_mut().and_then(|given| given.remove(UNUSED));
                (id.to_owned(), given, false)
            }
            Route::RunAction => {
                let input = RunAction::read(given)?;
                (input.action, Value::Object(input.arguments), input.preview)
            }
            Route::GetJob => {
                let input: GetJob = own_arguments(given)?;
                return self
                    .jobs
                    .get(&input.job, input.cancel, input.offset, waiter)
                    .await;
            }
            Route::FindActions => {
                let (input, for_work) = (own_arguments(given)?, context.clone());
                let discovery = Arc::clone(&self.discovery);
                let work = async move {
                    find_actions::find(&discovery, &dispatcher, input, for_work).await
                };
                return Ok(self.jobs.start(context, work, waiter).await);
            }
        };
        let for_work = context.clone();
        let work = async move {
            if preview {
                dispatcher.preview(&action, arguments, for_work).await
            } else {
                dispatcher.run(&action, arguments, for_work).await
            }
        };
        Ok(self.jobs.start(context, work, waiter).await)
    }
}

fn own_arguments<Input: DeserializeOwned + JsonSchema>(given: Value) -> Result<Input> {
    read_arguments(&schema::of::<Input>(), given)
}

impl RunAction {
    /// Reads the input, and accepts the action's arguments beside its id, where small models put
    /// them.
    fn read(given: Value) -> Result<Self> {
        let Value::Object(given) = given else {
            return own_arguments(given);
        };
        let is_own = |name: &str| {
            ["action", "arguments", "args", "params", "preview"]
                .iter()
                .any(|own| same_name(own, name))
        };
        let (own, beside): (Map<_, _>, Map<_, _>) =
            given.into_iter().partition(|(name, _)| is_own(name));
        let mut call: Self = own_arguments(Value::Object(own))?;
        for (name, value) in beside {
            if call.arguments.insert(name.clone(), value).is_some() {
                return Err(Error::bad_input(format!(
                    "The argument `{name}` is given twice."
                )));
            }
        }
        Ok(call)
    }
}

impl Tool {
    fn for_action(name: String, action: &Action) -> Self {
        let mut schema = action.build_schema();
        let has_no_arguments = schema["properties"].as_object().is_none_or(Map::is_empty);
        let id = action.id.clone();
        let route = if has_no_arguments {
            schema["properties"] = json!({UNUSED: {"type": "string", "description": "Leave out."}});
            Route::WithoutArguments(id)
        } else {
            Route::Action(id)
        };
        Self {
            name,
            description: action.description.clone(),
            schema,
            effect: action.effect,
            open_world: action.open_world,
            route,
        }
    }

    fn general<Input: JsonSchema>(name: &str, description: &'static str, route: Route) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            schema: schema::of::<Input>(),
            effect: Effect::Read,
            open_world: false,
            route,
        }
    }
}
