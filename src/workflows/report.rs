//! Builds the result or the error that the model receives when a workflow ends.

use serde_json::{Value, json};

use super::changes::{failures, listed, made, previewed, tally};
use super::pool::Thrown;
use super::{limits, sandbox};
use crate::action::{Catalog, Change, Context, OTHERS_WORDS, Outcome, Output, WorkflowState};
use crate::changes::UNDO;
use crate::error::{Error, ErrorKind, Result};
use crate::text::rank;
use crate::text::{shorten, shorten_to_bytes};

const KEPT_NOTES: usize = 8;
const OUTSIDE: [&str; 9] = [
    "require",
    "fetch",
    "process",
    "fs",
    "window",
    "Application",
    "XMLHttpRequest",
    "module",
    "Intl",
];

pub struct Failure {
    line: Option<u32>,
    error: Error,
}

#[derive(Default)]
pub struct LogsAndNotes {
    pub logs: Vec<String>,
    /// The calls' notes, such as that a search was partial, and the sandbox's warnings, without
    /// repeats.
    notes: Vec<String>,
    notes_left_out: usize,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::at(None, error)
    }
}

impl Failure {
    pub fn at(line: Option<u32>, error: Error) -> Self {
        Self { line, error }
    }

    pub fn thrown(thrown: Thrown, catalog: &Catalog) -> Self {
        let kind = serde_json::from_value(thrown.kind).unwrap_or(ErrorKind::Failed);
        let message =
            explain(&thrown.message, catalog).unwrap_or_else(|| shorten(&thrown.message, 4000));
        Self::at(thrown.line, Error::new(kind, message))
    }
}

/// Rewords an error of the JavaScript engine so that it says what to do. Returns `None` if there is
/// no advice to add.
fn explain(said: &str, catalog: &Catalog) -> Option<String> {
    let name = |ending: &str| said.strip_prefix("ReferenceError: ")?.strip_suffix(ending);
    let sandboxed =
        "A workflow has plain JavaScript and the actions: no modules, files, network or Intl.";
    if let Some(name) = name(" is not defined") {
        let ids = || catalog.actions().iter().map(|action| &*action.id);
        let nearest: Vec<_> = match catalog.get(name) {
            Ok(action) => vec![&*action.id],
            Err(_) => rank::nearest(&spaced(name), ids())
                .into_iter()
                .filter_map(|index| ids().nth(index))
                .collect(),
        };
        return if OUTSIDE.contains(&name) {
            Some(format!("{said}. {sandboxed}"))
        } else if ["actions", "tools", "run_action", "find_actions"].contains(&name) {
            Some(format!(
                "{said}. Call an action by its id, as in mail.search({{}}). Use find_actions before the workflow."
            ))
        } else {
            (!nearest.is_empty())
                .then(|| format!("{said}. The nearest actions: {}.", nearest.join(", ")))
        };
    }
    if let Some(name) = name(" is not initialized") {
        return Some(format!(
            "{said}. If the variable hides the actions of that name, rename it or write mac.{name}."
        ));
    }
    Some(match said {
        sandbox::OUT_OF_TIME => format!(
            "It computed for over {} s, which is the limit. Is a loop endless?",
            limits::COMPUTING.as_secs()
        ),
        // QuickJS throws null when it has too little memory left to build an error object.
        "null" => format!(
            "It threw null. Unless the code did that itself, it needed over {} MB of memory, which is the limit.",
            limits::MEMORY_MB
        ),
        "InternalError: out of memory" => format!(
            "It needed over {} MB of memory, which is the limit.",
            limits::MEMORY_MB
        ),
        _ if said.contains("Maximum call stack size") => format!(
            "It needed over {} KB of stack, which is the limit. Does a function call itself without end?",
            limits::STACK_KB
        ),
        _ if said.starts_with("SyntaxError") && !said.contains("JSON") => {
            format!("{said}. The code must be JavaScript, without types or imports.")
        }
        _ if said.ends_with("not a function") => format!(
            "{said}. Check the method's name. If a variable hides an app's actions, write mac.notes.get."
        ),
        _ if said.contains("could not load module") => format!("{said}. {sandboxed}"),
        _ => return None,
    })
}

/// Puts a space before each capital, so that `searchMail` becomes `search Mail`.
fn spaced(name: &str) -> String {
    let parts = name
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some(' '), Some(c)]);
    parts.flatten().collect()
}

impl LogsAndNotes {
    pub fn note(&mut self, notes: Vec<String>) {
        for note in notes {
            if self.notes.contains(&note) {
                continue;
            }
            if self.notes.len() < KEPT_NOTES || note == OTHERS_WORDS {
                self.notes.push(note);
            } else {
                self.notes_left_out += 1;
            }
        }
    }

    /// Returns the log, cut to about `budget` bytes, or `None` if nothing was logged.
    fn logged(&self, budget: usize) -> Option<String> {
        let log = self.logs.join("\n");
        let shown = shorten_to_bytes(&log, budget);
        let cut = if shown == log {
            ""
        } else {
            ", cut short (a returned value is not cut)"
        };
        (!self.logs.is_empty()).then(|| format!("Logged{cut}:\n{shown}"))
    }
}

pub fn success(
    mut value: Value,
    mut remarks: LogsAndNotes,
    state: &WorkflowState,
    context: &Context,
) -> Result<Output> {
    // A tool's reply cuts its notes to a quarter of the page.
    let budget = context.page_bytes / 4;
    let mut notes = Vec::new();
    if state.reports {
        let changes = state.changes();
        if value.is_null() && !remarks.logs.is_empty() {
            value = json!(std::mem::take(&mut remarks.logs).join("\n"));
        }
        if context.is_preview {
            value = previewed(&changes, &context.foreseen_dialogs()?, value);
            notes.push("A preview: the reads were made, and none of these changes.".to_owned());
        } else {
            notes.extend(tally(&changes).map(|tally| format!("Changes made: {tally}.")));
            notes.extend(undo_hint(context));
            // The changes are listed in full or not at all, since part of the list would serve
            // neither to report them nor to find them again.
            let made: Vec<_> = changes.iter().filter_map(made).collect();
            let is_short = made.concat().len() <= (budget / 4).min(600);
            notes.extend(listed("They were", made.into_iter(), usize::MAX).filter(|_| is_short));
            notes.extend(listed(
                "Changes that failed",
                changes.iter().flat_map(failures),
                budget / 2,
            ));
            let is_silent = value.is_null() && notes.is_empty();
            notes.extend(is_silent.then(|| {
                "It changed nothing and returned nothing. To see a value, `return` it.".to_owned()
            }));
        }
    }
    let more = remarks.notes_left_out;
    notes.append(&mut remarks.notes);
    notes.extend((more > 0).then(|| format!("{more} more notes from its calls are left out.")));
    let used: usize = notes.iter().map(|note| note.len() + 1).sum();
    notes.extend(remarks.logged(budget.saturating_sub(used + 60)));
    Ok(Output::new(value).with_notes(notes))
}

/// A workflow's result is the caller's own value, so its id in the journal comes in a note.
fn undo_hint(context: &Context) -> Option<String> {
    let id = context.undoable_id()?;
    Some(format!(
        "To reverse them, call {UNDO} with {}.",
        json!({"id": id})
    ))
}

/// Builds the error for a failed workflow. Its cause and the changes already made share a page, so
/// that both are on the first. `rolled_back` has what an atomic workflow could not undo, and why.
pub fn failure(
    failure: Failure,
    code: &str,
    remarks: &LogsAndNotes,
    state: &WorkflowState,
    rolled_back: Option<Vec<(String, String)>>,
    context: &Context,
) -> Error {
    let budget = context.page_bytes;
    let Failure { line, mut error } = failure;
    // A mistake at the very end is found on the line that closes our wrapper.
    let last = code.lines().count().max(1);
    if line.is_some_and(|line| line as usize > last) && error.message.starts_with("SyntaxError") {
        error.message = "SyntaxError: the code ends too early. Is a bracket left open?".to_owned();
    }
    let line = line.map(|line| (line as usize).clamp(1, last));
    let place = line
        .map(|line| format!(" on line {line}"))
        .unwrap_or_default();
    let mut lines = vec![format!(
        "The workflow stopped{place}. {}",
        shorten_to_bytes(&error.message, budget / 4)
    )];
    let source = line.and_then(|line| Some((line, code.lines().nth(line - 1)?)));
    lines.extend(source.map(|(line, text)| format!("{line}: {}", shorten(text.trim(), 200))));
    if let Some(left) = rolled_back {
        let left = left
            .iter()
            .map(|(item, why)| format!("{item}: {}", shorten(why, 200)));
        let left = listed(
            "As it is atomic, its changes were undone, apart from",
            left,
            budget / 3,
        );
        lines.push(left.unwrap_or_else(|| "As it is atomic, all its changes were undone.".into()));
    } else if state.reports {
        let changes = state.changes();
        let done = tally(&changes).and_then(|tally| {
            let heading = format!("Already done, so do not repeat them ({tally})");
            listed(&heading, changes.iter().filter_map(made), budget / 3)
        });
        let is_news = |change: &&Change| !matches!(&change.outcome, Outcome::Failed(own) if error.message.contains(&own.message));
        let has_failed_change = changes.iter().any(|change| !failures(change).is_empty());
        let untouched = if has_failed_change {
            "Apart from any that failed, no change was made."
        } else {
            "Nothing was changed."
        };
        lines.push(done.unwrap_or_else(|| untouched.to_owned()));
        lines.extend(undo_hint(context));
        lines.extend(listed(
            "Changes that also failed",
            changes.iter().filter(is_news).flat_map(failures),
            budget / 6,
        ));
        let planned = changes
            .iter()
            .filter(|change| matches!(change.outcome, Outcome::Previewed(_)));
        let planned = planned.map(|change| change.summary.clone());
        lines.extend(listed("Until then, it would", planned, budget / 3).map(|list| {
            format!("{list}\nA preview does not know what these return, so code that tests that may still work in a real run.")
        }));
    }
    let is_new = |note: &&String| !error.message.contains(*note);
    lines.extend(remarks.notes.iter().filter(is_new).cloned());
    lines.extend(remarks.logged(usize::MAX));
    Error::new(error.kind, lines.join("\n"))
}
