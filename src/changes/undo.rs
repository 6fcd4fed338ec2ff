//! `changes.undo`: makes the calls that the journal holds, through the gate like any others.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Changes;
use super::selection::{Selected, Wanted};
use crate::action::{Context, OTHERS_WORDS, Output, Planned, Undoing, WorkflowState};
use crate::apps::kit::{Batch, MAX_BATCH};
use crate::error::{Error, Result};
use crate::journal::{Call, Ending, Entry, Reversal};
use crate::macos::App;
use crate::policy::{BULK_ITEMS, Caution, Effect, Plan};
use crate::task::blocking;
use crate::text::dates::PastRange;
use crate::text::{counted, given};

pub const ID: &str = "changes.undo";

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(default)]
    id: String,
    /// Such as 10 minutes ago.
    #[serde(default)]
    since: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Restored {
    /// The item that was put back.
    undone: String,
    /// Its id now, if that is a new one.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
}

/// Items of one entry that the same calls put back, with their positions and present ids.
struct Step {
    change: String,
    apps: Vec<App>,
    targets: Vec<(usize, Reversal)>,
    /// Whether the change needed more than `write`, so that its inverse may too.
    may_ask: bool,
}

enum Work {
    Calls(Step),
    /// An item, or a whole call, that cannot be put back.
    Impossible(String, Error),
}

pub async fn plan(
    changes: Arc<Changes>,
    input: Input,
    context: Context,
) -> Result<Planned<Batch<Restored>>> {
    let (since, _) = PastRange::parse(&input.since, "", &ZonedDateTime::now())?.bounds();
    let wanted = match (given(&input.id), since) {
        (Some(_), Some(_)) => return Err(Error::bad_input("Give `id` or `since`, not both.")),
        (Some(id), None) => Wanted::Call(id.trim().to_lowercase()),
        (None, since) => since.map_or(Wanted::Last, Wanted::Since),
    };
    let (reader, reading) = (Arc::clone(&changes), context.clone());
    let is_last = matches!(wanted, Wanted::Last);
    let selected = blocking(move || reader.select(&wanted, &reading)).await??;
    let mut work = Vec::from_iter(selected.iter().flat_map(|it| work_for(&changes, it)));
    let mut plan = describe(&selected, &mut work, &context);
    if context.is_preview && asks_later(&work, &context).await {
        plan.add_caution(Some(Caution::Ask("Undoing this needs the user's consent.")));
    }
    let last = selected[0].entry.outermost().to_owned();
    Ok(plan.commit(async move {
        match carry_out(work, &context).await {
            Err(error) if is_last => Err(with_earlier_call(error, changes, last, context).await),
            result => result,
        }
    }))
}

/// Undoes all that a failed workflow has changed. Returns each thing that is left, with the reason.
pub async fn roll_back(id: &str, context: &Context) -> Vec<(String, String)> {
    let failures = match context.for_roll_back().call(ID, json!({"id": id})).await {
        Ok(output) => output.failures.into_iter().flat_map(|it| it.items),
        Err(error) => return vec![("All of them".to_owned(), error.message)],
    };
    let text = |item: &Value, key: &str| item[key].as_str().unwrap_or_default().to_owned();
    Vec::from_iter(failures.map(|item| (text(&item, "item"), text(&item, "error"))))
}

/// Adds the id of the call before `last`, which nothing could be undone of. Going on to that call
/// unasked would undo something that the user did not mean.
async fn with_earlier_call(
    mut error: Error,
    changes: Arc<Changes>,
    last: String,
    context: Context,
) -> Error {
    let is_wanted = move |it: &Entry| it.outermost() != last && it.reversals().next().is_some();
    if let Ok(Ok(Some(id))) = blocking(move || changes.last_call(&context, is_wanted)).await {
        error.message += &format!("\nThe latest other call that can be undone has the id {id}.");
    }
    error
}

fn irreversible(entry: &Entry) -> Error {
    Error::failed(match (entry.ending, entry.strongest_effect()) {
        (Ending::Unknown, _) => "Its outcome is unknown, so it cannot be undone. Look at the item.",
        (_, Effect::Send) => "It has left the Mac, so it cannot be undone.",
        (_, Effect::Run | Effect::Script) => "What it did is not known, so it cannot be undone.",
        _ => "It cannot be undone.",
    })
}

fn work_for(changes: &Changes, Selected { entry, items }: &Selected) -> Vec<Work> {
    let mut steps: Vec<Step> = Vec::new();
    let mut is_whole = !entry.items.is_empty();
    for (position, id) in items {
        let Some(reversal) = &entry.items[*position].reversal else {
            is_whole = false;
            continue;
        };
        let reversal = reversal.with_id(id);
        let takes_it = |step: &&mut Step| {
            step.targets.len() < MAX_BATCH && step.targets[0].1.shares_call_with(&reversal)
        };
        match steps.iter_mut().find(takes_it) {
            Some(step) => step.targets.push((*position, reversal)),
            None => steps.push(Step {
                change: entry.id.clone(),
                apps: changes.apps_of(entry),
                targets: vec![(*position, reversal)],
                may_ask: entry.strongest_effect() != Effect::Write,
            }),
        }
    }
    let rest = (!is_whole).then(|| Work::Impossible(entry.summary.clone(), irreversible(entry)));
    steps.into_iter().map(Work::Calls).chain(rest).collect()
}

/// Returns the plan for the whole undo, so that one dialog covers it. Work that the rules refuse
/// becomes impossible, and does not stop the rest.
fn describe(selected: &[Selected], work: &mut Vec<Work>, context: &Context) -> Plan {
    // The user who approved a bulk change was told that it can be undone.
    let approved = selected.iter().filter(|it| it.entry.approved);
    let approved = HashSet::<&str>::from_iter(approved.map(|it| it.entry.outermost()));
    let calls = HashSet::<&str>::from_iter(selected.iter().map(|it| it.entry.outermost()));
    let is_agreed = context.is_rolling_back() || (calls.len() == 1 && calls == approved);
    let mut kinds: IndexMap<(String, bool), (Plan, usize)> = IndexMap::new();
    let mut names = Vec::new();
    *work = Vec::from_iter(std::mem::take(work).into_iter().flat_map(|one| {
        let Work::Calls(step) = &one else {
            return vec![one];
        };
        let first = &step.targets[0].1;
        let action = first.calls.first().map_or(ID, |(action, _)| action);
        let mut plan = Plan::new(Effect::Write, "Undo a change");
        plan.same_as(action).changes_items(0);
        step.apps
            .iter()
            .for_each(|app| _ = plan.add_app(app.clone()));
        if first.remake.is_some() && context.catalog().deletes(action) {
            plan.add_possible_effect(Effect::Delete);
        }
        if let Err(error) = context.refuse_if_denied(ID, &plan) {
            let refused =
                |(_, it): &(_, Reversal)| Work::Impossible(it.name.clone(), error.clone());
            return step.targets.iter().map(refused).collect();
        }
        let kind = (action.to_owned(), first.remake.is_some());
        kinds.entry(kind).or_insert((plan, 0)).1 += step.targets.len();
        names.extend(step.targets.iter().map(|(_, it)| it.name.clone()));
        vec![one]
    }));
    if names.is_empty() {
        return Plan::new(Effect::Read, "Undo nothing");
    }
    let summary = match selected {
        [only] => format!("Undo: {}", only.entry.summary),
        _ => format!("Undo the changes to {}", counted(names.len(), "item")),
    };
    // The changes that it reverses may have filled the count, and putting a few back is no bulk work.
    let is_agreed = is_agreed || names.len() <= BULK_ITEMS;
    let steps = kinds.into_values().map(|(mut plan, count)| {
        plan.changes_items(if is_agreed { 0 } else { count });
        plan
    });
    let mut plan = Plan::new(Effect::Write, summary);
    plan.changes_items(0)
        .add_items("Item", names)
        .add_steps(steps);
    plan
}

/// Whether one of the calls would show a dialog of its own, as a send does.
async fn asks_later(work: &[Work], outer: &Context) -> bool {
    // These calls are previewed apart, so that a workflow's preview does not list them.
    let mut context = outer.in_workflow(WorkflowState::within(outer.workflow(), true));
    context.begin_preview();
    for one in work {
        if let Work::Calls(step) = one
            && step.may_ask
            && let Some((action, arguments)) = calls_of(&step.targets).into_iter().next()
        {
            // A call that would fail shows no dialog.
            _ = undoing(step, true, &context)
                .1
                .call(&action, arguments)
                .await;
        }
    }
    context.foreseen_dialogs().is_ok_and(|it| !it.is_empty())
}

fn undoing(step: &Step, is_first: bool, context: &Context) -> (Arc<Undoing>, Context) {
    let undoing = Arc::new(Undoing {
        change: step.change.clone(),
        targets: step.targets.clone(),
        is_first,
    });
    (Arc::clone(&undoing), context.for_undo(undoing))
}

/// Returns the calls that put these items back. Several items share one call, with a longer list.
fn calls_of(targets: &[(usize, Reversal)]) -> Vec<Call> {
    let first = &targets[0].1;
    let mut calls = first.calls.clone();
    if let (Some(list), [(_, arguments)]) = (&first.list, &mut calls[..]) {
        let items = targets.iter().map(|(_, it)| it.calls[0].1[list][0].clone());
        arguments[list] = items.collect::<Value>();
    }
    calls
}

async fn carry_out(work: Vec<Work>, outer: &Context) -> Result<Output<Batch<Restored>>> {
    // As in a workflow, a Cancel in any dialog stops the calls that follow.
    let context = outer.in_workflow(WorkflowState::within(outer.workflow(), true));
    let (mut names, mut outcomes, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    // This maps an item's id at the start of the undo to the one that the undo has given it.
    let mut new_ids: HashMap<(String, String), String> = HashMap::new();
    let mut stuck_apps: HashMap<String, Error> = HashMap::new();
    for one in work {
        let mut step = match one {
            Work::Calls(step) => step,
            Work::Impossible(name, error) => {
                names.push(name);
                outcomes.push(Err(error));
                continue;
            }
        };
        let key = |it: &Reversal| (it.family().to_owned(), it.id.clone());
        let keys = Vec::from_iter(step.targets.iter().map(|(_, reversal)| key(reversal)));
        for ((_, reversal), key) in step.targets.iter_mut().zip(&keys) {
            *reversal = reversal.with_id(new_ids.get(key).unwrap_or(&key.1));
        }
        let family = &keys[0].0;
        let results = match stuck_apps.get(family) {
            Some(error) => vec![Err(Error::failed(format!("Not tried. {error}"))); keys.len()],
            None => put_back(&step, &context, &mut notes).await,
        };
        for ((result, (_, reversal)), key) in results.into_iter().zip(step.targets).zip(&keys) {
            match &result {
                Ok(Some(id)) => _ = new_ids.insert(key.clone(), id.clone()),
                // An app that hangs would cost a timeout for each further item.
                Err(error) if error.concerns_app() => {
                    stuck_apps.entry(family.clone()).or_insert(error.clone());
                }
                _ => {}
            }
            let undone = reversal.name.clone();
            outcomes.push(result.map(|id| Restored { undone, id }));
            names.push(reversal.name);
        }
    }
    if let ([name], [Err(error)]) = (&names[..], &mut outcomes[..]) {
        // The caller may not know which item this is about.
        error.message = format!("{name}: {error}");
    }
    Ok(Batch::output(&names, outcomes)?.with_notes(notes))
}

/// Makes a step's calls. For each item it returns an error, or any new id.
async fn put_back(
    step: &Step,
    context: &Context,
    notes: &mut Vec<String>,
) -> Vec<Result<Option<String>>> {
    let mut results = vec![Ok(None); step.targets.len()];
    for (number, (action, arguments)) in calls_of(&step.targets).into_iter().enumerate() {
        let (undoing, context) = undoing(step, number == 0, context);
        let output = match context.call(&action, arguments).await {
            Ok(output) => output,
            Err(error) if number == 0 => return vec![Err(error); results.len()],
            Err(error) => return vec![Err(error.unconfirmed()); results.len()],
        };
        let new_ids = HashMap::<_, _>::from_iter(undoing.new_ids(&output));
        for (at, (result, (position, _))) in results.iter_mut().zip(&step.targets).enumerate() {
            if let Some(error) = output.failure_of(at) {
                *result = Err(error.clone());
            } else if let Some(id) = new_ids.get(position) {
                *result = Ok(Some(id.clone()));
            }
        }
        for note in output.notes {
            if note != OTHERS_WORDS && !notes.contains(&note) {
                notes.push(note);
            }
        }
        if results.iter().all(Result::is_err) {
            break;
        }
    }
    results
}
