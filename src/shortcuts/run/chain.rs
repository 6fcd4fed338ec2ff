//! `shortcuts.chain`: runs several shortcuts, and gives each one's output to the next.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::items::{Item, Returned};
use super::output::present;
use super::{Inputs, MAX_ITEMS, timeout};
use crate::action::{Action, Context, Inverse, Planned};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::shortcuts::created::rules::add_steps_of;
use crate::shortcuts::library::{Library, Matching, Shortcut};
use crate::shortcuts::{RUN, Shortcuts};
use crate::text::{counted, quoted, shorten};

const MAX_STEPS: usize = 20;
const LAST_OUTPUT_CHARS: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Shortcut names or ids, in order.
    steps: Vec<String>,
    /// Text for the first step.
    input: Option<String>,
    /// Files for the first step.
    #[serde(default)]
    files: Vec<String>,
    /// For each step. Default 120.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

pub fn action(shortcuts: &Arc<Shortcuts>) -> Action {
    let description = "Run several shortcuts in order, each one's output being the next one's \
        input. Returns the last output.";
    Action::new("shortcuts.chain", Effect::Run, description, shortcuts, plan)
        .tool("chain_shortcuts")
        .keywords("sequence pipeline pipe then after another combine")
}

async fn plan(shortcuts: Arc<Shortcuts>, input: Input, context: Context) -> Result<Planned> {
    if !(1..=MAX_STEPS).contains(&input.steps.len()) {
        return Err(Error::bad_input(format!(
            "`steps` takes 1 to {MAX_STEPS} shortcuts, not {}.",
            input.steps.len()
        )));
    }
    let inputs = Inputs::check(&shortcuts, input.input, input.files).await?;
    let resolve = |library: &Library, matching| resolve_all(library, &input.steps, matching);
    let (steps, _) = shortcuts.library.find(resolve).await?;
    let labels: Vec<_> = steps.iter().map(|step| quoted(step.label())).collect();
    let summary = format!("Run the shortcuts {}", labels.join(", then "));
    let mut plan = inputs.plan(summary, &steps);
    let copies = add_steps_of(&shortcuts, &steps, &mut plan, &context).await?;
    Ok(plan.acts_as(RUN).commit(async move {
        copies.approve(&shortcuts).await;
        let timeout = timeout(input.timeout_seconds);
        let returned = run_steps(&shortcuts, &steps, inputs.items, timeout, &context).await?;
        let output = present(&shortcuts.mac, &steps[steps.len() - 1], returned, &context).await;
        Ok(output
            .with_notes(inputs.hint)
            .with_inverse(Inverse::Irreversible))
    }))
}

/// Reports every bad step at once.
fn resolve_all(library: &Library, steps: &[String], matching: Matching) -> Result<Vec<Shortcut>> {
    let (mut resolved, mut problems) = (Vec::new(), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        match library.resolve(&step_name(step), matching) {
            Ok(shortcut) => resolved.push(shortcut.clone()),
            Err(error) => problems.push(format!("Step {}: {error}", index + 1)),
        }
    }
    if problems.is_empty() {
        Ok(resolved)
    } else {
        Err(Error::not_found(format!(
            "No step ran.\n{}",
            problems.join("\n")
        )))
    }
}

/// Models often write a step as `{"name": …}`, which reaches us as that JSON text.
fn step_name(step: &str) -> String {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Named {
        #[serde(alias = "id", alias = "shortcut")]
        name: String,
    }
    match serde_json::from_str(step) {
        Ok(Named { name }) if step.starts_with('{') => name,
        _ => step.to_owned(),
    }
}

async fn run_steps(
    shortcuts: &Shortcuts,
    steps: &[Shortcut],
    first: Vec<Item>,
    timeout: Duration,
    context: &Context,
) -> Result<Returned> {
    let mut passed = Returned {
        items: first,
        notes: Vec::new(),
    };
    for (index, step) in steps.iter().enumerate() {
        if index > 0 && passed.items.is_empty() {
            let (giver, taker) = (quoted(&steps[index - 1].name), quoted(&step.name));
            passed.notes.push(format!(
                "{giver} returned nothing, so {taker} got no input."
            ));
        }
        let count = passed.items.len();
        // If this step fails, the error quotes the previous step's output, so a copy is kept. The
        // first step has only the caller's input, which is not quoted.
        let inputs = match index {
            0 => std::mem::take(&mut passed.items),
            _ => passed.items.clone(),
        };
        let result = if index > 0 && count > MAX_ITEMS {
            Err(Error::bad_input(format!(
                "It would get {count} items, and a step takes at most {MAX_ITEMS}."
            )))
        } else {
            shortcuts.runner.run(step, inputs, timeout, context).await
        };
        let returned = result.map_err(|error| stopped(steps, index, &passed.items, &error))?;
        passed.items = returned.items;
        passed.notes.extend(returned.notes);
    }
    Ok(passed)
}

/// Says what had already run and what it gave, so that the caller can go on from there.
fn stopped(steps: &[Shortcut], index: usize, last_output: &[Item], error: &Error) -> Error {
    let names =
        |steps: &[Shortcut]| Vec::from_iter(steps.iter().map(|it| quoted(&it.name))).join(", ");
    let (done, skipped) = (&steps[..index], &steps[index + 1..]);
    let mut lines = vec![format!(
        "The chain stopped at step {} of {}. {error}",
        index + 1,
        steps.len()
    )];
    if !skipped.is_empty() {
        lines.push(format!("Not started: {}.", names(skipped)));
    }
    if !done.is_empty() {
        lines.push(format!(
            "Already ran ({}): {}.",
            counted(done.len(), "step"),
            names(done)
        ));
        let values: serde_json::Value = last_output.iter().cloned().map(Item::into_json).collect();
        lines.push(format!(
            "Output of step {index}: {}",
            shorten(&values.to_string(), LAST_OUTPUT_CHARS)
        ));
    }
    Error::new(error.kind, lines.join("\n"))
}
