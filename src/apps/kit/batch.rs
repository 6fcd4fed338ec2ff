//! The result of a call on several items: one entry for each, whether it succeeded or failed.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::action::{Failures, Output};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, shorten};

pub const MAX_BATCH: usize = 500;

/// A result of its own, or flattened into one that has more to say.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Batch<Done> {
    failed: Option<usize>,
    results: Vec<Entry<Done>>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Entry<Done> {
    #[serde(flatten)]
    done: Option<Done>,
    /// If it failed: what the caller called it.
    item: Option<String>,
    error: Option<String>,
}

/// Fails for an empty or oversized batch. A planner calls this before it looks the items up, so
/// that too many are refused at once.
pub fn check_batch_size(count: usize) -> Result<()> {
    match count {
        0 => Err(Error::bad_input("Give at least one item.")),
        1..=MAX_BATCH => Ok(()),
        _ => Err(Error::bad_input(format!(
            "Give at most {MAX_BATCH} items at a time, not {count}."
        ))),
    }
}

/// Sorts the error of one look-up in a batch. The inner error is that item's alone. The outer error
/// ends the call, since an app that hangs would cost a timeout for every further item.
pub fn per_item<T>(found: Result<T>) -> Result<Result<T>> {
    match found {
        Err(error) if error.concerns_app() => Err(error),
        found => Ok(found),
    }
}

impl<Done> Batch<Done> {
    /// Returns the batch's result, or an error if no item succeeded. `names` are what the caller
    /// called the items.
    pub fn output(names: &[String], outcomes: Vec<Result<Done>>) -> Result<Output<Self>> {
        require_any(names, &outcomes)?;
        let (mut results, mut failures) = (Vec::new(), Vec::new());
        let errors = outcomes.iter().enumerate();
        let errors = errors.filter_map(|(at, it)| Some((at, it.as_ref().err()?.clone())));
        let errors = errors.collect();
        for (name, outcome) in names.iter().zip(outcomes) {
            let (done, error) = match outcome {
                Ok(done) => (Some(done), None),
                Err(error) => (None, Some(error.message)),
            };
            let item = error.is_some().then(|| shorten(name, 200));
            failures.extend(
                error
                    .as_ref()
                    .map(|error| json!({"item": item, "error": error})),
            );
            results.push(Entry { done, item, error });
        }
        let failed = Some(failures.len()).filter(|count| *count > 0);
        let mut output = Output::new(Self { failed, results });
        output.failures = failed.map(|_| Failures {
            total: names.len(),
            items: failures,
            errors,
        });
        Ok(output)
    }

    /// The results of the items that succeeded.
    pub fn done(&self) -> impl Iterator<Item = &Done> {
        self.results.iter().filter_map(|entry| entry.done.as_ref())
    }
}

/// Fails if no item succeeded, with an error that gives each item's reason.
pub(super) fn require_any<T>(names: &[String], outcomes: &[Result<T>]) -> Result<()> {
    let errors = outcomes.iter().map(|outcome| outcome.as_ref().err());
    let Some(errors) = errors.collect::<Option<Vec<&Error>>>() else {
        return Ok(());
    };
    let first = match errors[..] {
        [] => return check_batch_size(0),
        [only] => return Err(only.clone()),
        [first, ..] => first,
    };
    let named = Vec::from_iter(names.iter().zip(&errors));
    let runs = named.chunk_by(|(_, one), (_, next)| one.message == next.message);
    let lines = runs.map(|run| match run {
        [(first, error), _, .., (last, _)] => {
            format!(
                "\n{} to {} ({} items): {error}",
                quoted(first),
                quoted(last),
                run.len()
            )
        }
        few => String::from_iter(
            few.iter()
                .map(|(name, error)| format!("\n{}: {error}", quoted(name))),
        ),
    });
    let lines: String = lines.collect();
    Err(
        if errors.iter().any(|it| it.kind == ErrorKind::OutcomeUnknown) {
            Error::outcome_unknown(format!("No item could be confirmed.{lines}"))
        } else {
            Error::new(first.kind, format!("Every item failed.{lines}"))
        },
    )
}
