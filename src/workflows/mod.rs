//! Workflows: JavaScript that calls actions, in a sandbox that can do nothing else.

mod call;
mod changes;
mod definition;
mod filters;
mod limits;
mod manage;
mod pool;
mod report;
mod run;
pub mod sandbox;
mod saved;

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::pool::{End, SandboxPool};
use self::run::Program;
use crate::action::{Action, Context, Family, Planned};
use crate::error::{Error, Result};
use crate::policy::{Content, Effect, Plan};
use crate::store::Store;

const RUN: &str = "workflows.run";

pub struct Workflows {
    sandboxes: Arc<SandboxPool>,
    store: Arc<Store>,
}

#[derive(Deserialize, JsonSchema)]
struct Run {
    code: String,
    /// Data for the code, which reads it as `input`.
    #[serde(default)]
    input: Map<String, Value>,
    /// Make the reads, and only list the changes.
    #[serde(default)]
    preview: bool,
    /// Undo its changes if it fails.
    #[serde(default)]
    atomic: bool,
    /// Default 600.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

impl Workflows {
    pub fn new(store: Arc<Store>) -> Arc<Self> {
        Arc::new(Self {
            sandboxes: SandboxPool::new(),
            store,
        })
    }

    pub fn actions(self: &Arc<Self>) -> Vec<Action> {
        let description = "Run JavaScript that calls actions, to loop over items or combine apps in \
            one call. Each action from find_actions is an async function: `for (const m of await \
            mail.search({unread: true})) await reminders.create({title: m.subject})`. Searches \
            give all matches. Return only what you need.";
        let run = Action::new(RUN, Effect::Unknown, description, self, plan)
            .compact_tool("run_workflow")
            .keywords("each every all loop batch bulk combine several steps javascript code");
        [run].into_iter().chain(manage::actions(self)).collect()
    }

    pub fn family(self: Arc<Self>) -> Family {
        Family {
            prefix: saved::PREFIX,
            is_listed: true,
            load: Box::new(move |wanted| {
                Box::pin(Arc::clone(&self).members(wanted.map(str::to_owned)))
            }),
        }
    }

    /// Compiles the code without running it.
    async fn check_syntax(&self, code: &str) -> Result<()> {
        let mut sandbox = self.sandboxes.take()?;
        let thrown = match sandbox
            .exchange(&json!({"check": code}))
            .await
            .map(|turn| turn.end)
        {
            Ok(Some(End::Failed(thrown))) | Err(thrown) => thrown,
            Ok(_) => {
                self.sandboxes.keep(sandbox).await;
                return Ok(());
            }
        };
        let place = thrown
            .line
            .map(|line| format!(" on line {line}"))
            .unwrap_or_default();
        Err(Error::bad_input(format!(
            "The code has a mistake{place}, so it was not saved. {}",
            thrown.message
        )))
    }
}

async fn plan(workflows: Arc<Workflows>, input: Run, mut context: Context) -> Result<Planned> {
    check_size(&input.code)?;
    if input.atomic {
        // It must not start on a promise that the rules would not let it keep.
        context.refuse_if_denied(
            crate::changes::UNDO,
            &Plan::new(Effect::Read, "Undo a workflow"),
        )?;
    }
    let plan = running("Run a workflow".to_owned(), &input.code);
    if input.preview {
        context.begin_preview();
        context.foresee(RUN, &plan)?;
    }
    let program = Program {
        code: input.code,
        input: input.input,
        parameters: Vec::new(),
        is_preview: input.preview,
        is_atomic: input.atomic,
        timeout: Duration::from_secs(input.timeout_seconds.unwrap_or(limits::DEFAULT_SECONDS)),
    };
    let commit = async move { run::run(&workflows.sandboxes, program, &context).await };
    Ok(plan.commit(commit).previewing_itself())
}

/// Returns the plan for running `code`. It is only a read, because each call that the code makes is
/// judged and marked on its own.
fn running(summary: String, code: &str) -> Plan {
    let mut plan = Plan::new(Effect::Read, summary);
    plan.show_excerpt("Code", code)
        .acts_as(RUN)
        .returns(Content::Own);
    plan
}

fn check_size(code: &str) -> Result<()> {
    if code.len() > limits::CODE_KB << 10 {
        return Err(Error::bad_input(format!(
            "The code is over the limit of {} KB. Pass data in `input`.",
            limits::CODE_KB
        )));
    }
    if code.contains('\0') {
        return Err(Error::bad_input(
            "The code holds a NUL character. Write it as \\0.",
        ));
    }
    Ok(())
}
