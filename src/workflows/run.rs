//! Runs a workflow's code to its end, and makes the calls that it asks for.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::task::JoinSet;

use super::call::{self, CallResult};
use super::pool::{End, Request, Sandbox, SandboxPool, read_json};
use super::report::{self, Failure, LogsAndNotes};
use super::{filters, limits};
use crate::action::{Context, Output, WorkflowState};
use crate::changes::roll_back;
use crate::error::{Error, Result};

pub struct Program {
    pub code: String,
    pub input: Map<String, Value>,
    /// The keys of `input` that were declared, and so may be left out.
    pub parameters: Vec<String>,
    /// Whether this call itself asked for a preview, as opposed to running inside its caller's.
    pub is_preview: bool,
    /// Whether its changes are undone if it fails or is cancelled.
    pub is_atomic: bool,
    pub timeout: Duration,
}

struct Run {
    context: Context,
    state: WorkflowState,
    queued: VecDeque<Request>,
    running: JoinSet<CallResult>,
    remarks: LogsAndNotes,
}

pub async fn run(
    sandboxes: &Arc<SandboxPool>,
    program: Program,
    outer: &Context,
) -> Result<Output> {
    let state = WorkflowState::within(outer.workflow(), program.is_preview);
    if state.depth > limits::NESTING {
        return Err(Error::failed(format!(
            "Workflows may be nested {} deep at most.",
            limits::NESTING
        )));
    }
    let mut sandbox = sandboxes.take()?;
    let mut run = Run {
        context: outer.in_workflow(state.clone()),
        state,
        queued: VecDeque::new(),
        running: JoinSet::new(),
        remarks: LogsAndNotes::default(),
    };
    let start = json!({"start": {
        "code": program.code,
        "input": program.input,
        "parameters": program.parameters,
        "ids": ids(outer),
        "tools": tools(outer),
        "placeholder": call::PLACEHOLDER,
        "undefinedMark": filters::UNDEFINED,
    }});
    let cancel = run.context.cancel.clone();
    let ended = tokio::select! {
        biased;
        () = cancel.cancelled() => Err(Error::cancelled("It was cancelled.").into()),
        ended = tokio::time::timeout(program.timeout, run.drive(&mut sandbox, start)) => ended.unwrap_or_else(|_| {
            cancel.cancel();
            let seconds = program.timeout.as_secs();
            Err(Error::failed(format!("It had not finished after {seconds} s. `timeout_seconds` can allow more.")).into())
        }),
    };
    match ended {
        Ok(value) => {
            sandboxes.keep(sandbox).await;
            report::success(value, run.remarks, &run.state, outer)
        }
        Err(failure) => {
            drop(sandbox);
            // Changes that are under way may finish, so that the report about them is true.
            run.state.halt.cancel();
            while run.running.join_next().await.is_some() {}
            let rolled_back = match outer.change_id().filter(|_| program.is_atomic) {
                Some(id) => Some(roll_back(id, outer).await),
                None => None,
            };
            Err(report::failure(
                failure,
                &program.code,
                &run.remarks,
                &run.state,
                rolled_back,
                outer,
            ))
        }
    }
}

/// Returns the actions' ids and the families' prefixes. The first part of each becomes a global
/// name in the code.
fn ids(context: &Context) -> Vec<&str> {
    let catalog = context.catalog();
    let fixed = catalog.actions().iter().map(|action| &*action.id);
    fixed
        .chain(catalog.families().iter().map(|family| family.prefix))
        .collect()
}

/// Returns each tool's name with its action's id. Tools become functions too, because a model
/// writes the names that it sees in its tool list.
fn tools(context: &Context) -> Vec<(&str, &str)> {
    let actions = context.catalog().actions().iter();
    actions
        .filter_map(|action| Some((action.tool_name?, &*action.id)))
        .collect()
}

impl Run {
    async fn drive(
        &mut self,
        sandbox: &mut Sandbox,
        mut message: Value,
    ) -> std::result::Result<Value, Failure> {
        loop {
            let turn = sandbox.exchange(&message).await;
            let turn = turn.map_err(|thrown| Failure::thrown(thrown, self.context.catalog()))?;
            self.remarks.logs.extend(turn.logs);
            self.remarks.note(turn.warnings);
            match turn.end {
                Some(End::Returned(text)) if self.running.is_empty() => {
                    return Ok(read_json(text)?);
                }
                Some(End::Failed(thrown)) => {
                    return Err(Failure::thrown(thrown, self.context.catalog()));
                }
                _ => {}
            }
            for request in turn.calls {
                if self.state.count_call() > limits::CALLS {
                    return Err(Failure::at(request.line, call::too_many_calls()));
                }
                self.queued.push_back(request);
            }
            message = self.next_answer().await?;
        }
    }

    async fn next_answer(&mut self) -> std::result::Result<Value, Failure> {
        while self.running.len() < limits::CALLS_AT_ONCE
            && let Some(request) = self.queued.pop_front()
        {
            let place = request
                .line
                .map(|line| format!(" on line {line}"))
                .unwrap_or_default();
            let doing = if request.sleep.is_some() {
                "sleep"
            } else {
                &request.action
            };
            self.context
                .set_status(format!("The workflow is at {doing}{place}"));
            self.running
                .spawn(call::answer(request, self.context.clone()));
        }
        let Some(Ok(answer)) = self.running.join_next().await else {
            return Err(Error::outcome_unknown(
                "A call stopped on an internal error, so its outcome is unknown.",
            )
            .into());
        };
        if let Some(error) = self.state.declined() {
            return Err(Failure::at(
                answer.line.filter(|_| answer.has_failed),
                error.clone(),
            ));
        }
        if self.state.halt.is_cancelled() {
            return Err(Error::cancelled("The workflow that called it has ended.").into());
        }
        self.remarks.note(answer.notes);
        Ok(answer.message)
    }
}
