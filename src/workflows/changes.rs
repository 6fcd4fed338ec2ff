//! Puts a workflow's changes into words for its report.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::action::{Change, Outcome};
use crate::text::{one_line, shorten, shorten_to_bytes};

const LISTED: usize = 20;

/// Counts the changes made by each action, as in
/// `reminders.create ×3, mail.update but for 2 of its items`. Returns `None` if none was made.
pub fn tally(changes: &[Change]) -> Option<String> {
    let mut counts: Vec<(&str, usize, usize)> = Vec::new();
    for change in changes {
        let failed = match &change.outcome {
            Outcome::Made => 0,
            Outcome::Partial(_, failed) => failed.len(),
            _ => continue,
        };
        match counts.iter_mut().find(|count| count.0 == change.action) {
            Some(count) => *count = (count.0, count.1 + 1, count.2 + failed),
            None => counts.push((&change.action, 1, failed)),
        }
    }
    let counted = |&(action, calls, failed): &(&str, usize, usize)| {
        let times = (calls > 1).then(|| format!(" ×{calls}"));
        let but = (failed > 0).then(|| format!(" but for {failed} of its items"));
        format!(
            "{action}{}{}",
            times.unwrap_or_default(),
            but.unwrap_or_default()
        )
    };
    (!counts.is_empty()).then(|| counts.iter().map(counted).collect::<Vec<_>>().join(", "))
}

/// Lists `items` under `heading` in about `budget` bytes. A long list loses its middle, since the
/// last items say where to go on from.
pub fn listed(heading: &str, items: impl Iterator<Item = String>, budget: usize) -> Option<String> {
    let mut items: Vec<_> = items.map(|item| shorten_to_bytes(&item, budget)).collect();
    let longest = items.iter().map(|item| item.len() + 3).max()?;
    let shown = (budget / longest).clamp(1, LISTED);
    if items.len() > shown {
        let middle = shown / 2..items.len() - shown.div_ceil(2);
        let gap = format!("…and {} more…", middle.len());
        items.splice(middle, [gap]);
    }
    Some(format!("{heading}:\n- {}", items.join("\n- ")))
}

pub fn made(change: &Change) -> Option<String> {
    match &change.outcome {
        Outcome::Made => Some(change.summary.clone()),
        Outcome::Partial(all, failed) => Some(format!(
            "Only {} of {all} items: {}",
            all - failed.len(),
            change.summary
        )),
        _ => None,
    }
}

/// Returns a line for a failed call, or a line for each failed item of a batch.
pub fn failures(change: &Change) -> Vec<String> {
    let line = |what: &str, why: &str| one_line(&format!("{what}: {}", shorten(why, 300)));
    match &change.outcome {
        Outcome::Failed(error) => vec![line(&change.summary, &error.message)],
        Outcome::Partial(_, failed) => failed
            .iter()
            .map(|item| line(&change.action, &item.to_string()))
            .collect(),
        _ => Vec::new(),
    }
}

/// Returns a preview's result. `dialogs` has the position in `changes` of each call that would ask,
/// or `None` for one that is not among them, such as a read.
pub fn previewed(changes: &[Change], dialogs: &[Option<usize>], result: Value) -> Value {
    let asking: HashSet<_> = dialogs.iter().flatten().collect();
    let show = |(place, change): (usize, &Change)| {
        let mut shown = Map::from_iter([("action".to_owned(), json!(change.action))]);
        if let Outcome::Previewed(preview) = &change.outcome {
            shown.extend(preview.clone());
        }
        (shown.entry("asks_user")).or_insert(json!(asking.contains(&place)));
        Value::from(shown)
    };
    let changes = Vec::from_iter(changes.iter().enumerate().map(show));
    let any_has = |answer: Value| changes.iter().any(|it| it["asks_user"] == answer);
    let asks = !dialogs.is_empty() || any_has(json!(true));
    // A call whose arguments are not known may or may not ask.
    let asks = (asks || !any_has(Value::Null)).then_some(asks);
    json!({"changes": changes, "asks_user": asks, "result": result})
}
