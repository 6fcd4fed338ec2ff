//! Many items in one call, with a result for each.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, shorten};

/// A result of its own, or flattened into one that has more to say.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[deprecated]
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

impl<Done> Batch<Done> {
    /// An error unless some item succeeded. `names` are what the caller called them.
    pub fn of(names: &[String], outcomes: Vec<Result<Done>>) -> Result<Self> {
        require_any(names, &outcomes)?;
        let failed = outcomes.iter().filter(|outcome| outcome.is_err()).count();
        let entry = |(name, outcome): (&String, Result<Done>)| match outcome {
            Ok(done) => Entry {
                done: Some(done),
                item: None,
                error: None,
            },
            Err(error) => Entry {
                done: None,
                item: Some(shorten(name, 200)),
                error: Some(error.message),
            },
        };
        Ok(Self {
            failed: (failed > 0).then_some(failed),
            results: names.iter().zip(outcomes).map(entry).collect(),
        })
    }
}

/// An error once the app as a whole is in trouble, for a later item that should not be tried.
#[deprecated]
pub fn halts<T>(outcomes: &[Result<T>]) -> Result<()> {
    use ErrorKind::*;
    let mut errors = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
    let is_grave = |kind| matches!(kind, OutcomeUnknown | Unavailable | Cancelled | Permission);
    if errors.any(|error| is_grave(error.kind)) {
        return Err(Error::failed("Not tried, after the earlier error."));
    }
    Ok(())
}

/// For a planner, so that the user is not asked about a batch in which nothing can be done.
#[deprecated]
pub fn require_any<T>(names: &[String], outcomes: &[Result<T>]) -> Result<()> {
    let errors: Option<Vec<&Error>> = outcomes
        .iter()
        .map(|outcome| outcome.as_ref().err())
        .collect();
    errors.map_or(Ok(()), |errors| Err(all_failed(names, &errors)))
}

fn all_failed(names: &[String], errors: &[&Error]) -> Error {
    match errors {
        [] => Error::bad_input("Give at least one item."),
        [only] => (*only).clone(),
        [first, ..] => {
            let line = |(name, error): (&String, _)| format!("\n{}: {error}", quoted(name));
            let lines: String = names.iter().zip(errors).map(line).collect();
            Error::new(first.kind, format!("Every item failed.{lines}"))
        }
    }
}
