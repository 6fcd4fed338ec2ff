//! The `find_actions` tool: a search's best matches, in as few tokens as will do.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::search::allowed_action;
use super::{Discovery, Found};
use crate::action::schema::is_required;
use crate::action::{Context, Dispatcher, Output, ToolProfile, same_name};
use crate::error::Result;
use crate::text::rank::{is_mostly_in, missing_words};

pub const DESCRIPTION: &str = "Find how to do anything on this Mac: calendar, reminders, contacts, mail, messages, notes, spreadsheets, files, Safari, music, settings, other apps. Gives actions for run_action or run_workflow.";

const DEFAULT_LIMIT: usize = 3;
/// This many further matches are named without their signatures.
const RUNNERS_UP: usize = 4;
const OVERVIEW_BYTES: usize = 8000;
const LIST_SHORTCUTS: &str = "shortcuts.list";
/// A slow Shortcuts app must not hold up a search for something else.
const SHORTCUTS_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// What you want to do, or an action's id. Leave out for an overview.
    #[serde(default)]
    query: String,
    /// Default 3.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// JSON Schema instead of TypeScript.
    #[serde(default)]
    json_schema: bool,
}

pub async fn find(
    discovery: &Discovery,
    dispatcher: &Dispatcher,
    input: Input,
    context: Context,
) -> Result<Output> {
    let query = input.query.trim();
    // The listing starts first, so that the search is made while it waits for Shortcuts.
    let (shortcuts, mut found) = tokio::join!(
        own_shortcuts(query, &context),
        discovery.search(dispatcher, query)
    );
    let is_named = |first: &Found| first.is_action() && same_name(&first.action.id, query);
    let is_id = found.first().is_some_and(is_named);
    let shortcuts = shortcuts.filter(|_| !is_id).unwrap_or_default();
    if query.is_empty() || (found.is_empty() && shortcuts.is_empty()) {
        let lead = match query {
            "" => "",
            _ => "Nothing matches, so these are all the actions. ",
        };
        let all = overview(&discovery.search(dispatcher, "").await, context.page_bytes);
        let note = format!("{lead}Give an id as the query to see its arguments.");
        return Ok(Output::new(all).with_notes([note]));
    }
    let limit = match input.limit {
        Some(limit) => limit,
        None if is_id => 1,
        // One of the user's shortcuts has every word of the request, so one action is enough.
        None if shortcuts
            .iter()
            .any(|name| missing_words(&[name], query).is_empty()) =>
        {
            1
        }
        None => DEFAULT_LIMIT + usize::from(add_search(&mut found, dispatcher)),
    };
    // Only a workflow needs a result's type, and it is a third of the text.
    let is_brief = context.catalog().profile() == ToolProfile::Compact && !is_id;
    let describe = |found: &Found| match input.json_schema {
        true => found.describe_with_schemas(),
        false if is_brief => found.describe(found.action.call_form()),
        false => found.describe(found.action.signature()),
    };
    // Past the best few matches, a better query helps more than another page.
    let actions = context
        .budget()
        .fill(found.iter().take(limit).map(describe));
    let others = runners_up(&found, actions.len(), dispatcher);
    let (mut result, mut notes) = (json!({}), Vec::new());
    if !shortcuts.is_empty() {
        result["shortcuts"] = json!(shortcuts);
        notes.push("`shortcuts` are the user's own, for run_shortcut.".to_owned());
    }
    result["actions"] = json!(actions);
    if !is_id && !others.is_empty() {
        result["also"] = json!(others);
    }
    notes.extend(is_brief.then(|| "An id as the query also gives its result's type.".to_owned()));
    Ok(Output::new(result).with_notes(notes))
}

/// Returns the ids of the next best actions. If a dictionary term leads, `apps.get` and `apps.set`
/// come first, since terms are suggested only as reads and commands.
fn runners_up(found: &[Found], shown: usize, dispatcher: &Dispatcher) -> Vec<String> {
    let (shown, rest) = found.split_at(shown);
    let leads_with_term = shown.first().is_some_and(|first| !first.is_action());
    let general = ["apps.get", "apps.set"]
        .into_iter()
        .filter(|_| leads_with_term);
    let general: Vec<_> = general
        .filter_map(|id| allowed_action(dispatcher, id))
        .collect();
    let mut seen: HashSet<_> = shown.iter().map(|it| &it.action.id).collect();
    let all = general
        .iter()
        .chain(rest.iter().filter(|it| it.is_action()));
    let ids = all.map(|it| &it.action.id).filter(|id| seen.insert(id));
    ids.take(RUNNERS_UP).cloned().collect()
}

/// An action that takes an id or a table is of no use without the search that finds one, so this puts
/// those searches just after the first few matches. It says whether it added any.
fn add_search(found: &mut Vec<Found>, dispatcher: &Dispatcher) -> bool {
    let shown = &found[..found.len().min(DEFAULT_LIMIT)];
    let search_for = |found: &Found| {
        let needs = |name| is_required(found.action.schema(), name);
        let (app, _) = found.action.id.split_once('.')?;
        let takes_table = found.action.schema()["properties"]["table"].is_object();
        let search = (needs("id") || needs("ids")).then(|| format!("{app}.search"));
        search.or_else(|| takes_table.then(|| format!("{app}.list")))
    };
    let mut ids: Vec<_> = shown.iter().filter_map(search_for).collect();
    ids.retain(|id| shown.iter().all(|found| found.action.id != *id));
    let index = shown.len();
    let mut is_added = false;
    for search in ids
        .iter()
        .rev()
        .filter_map(|id| allowed_action(dispatcher, id))
    {
        found.retain(|other| other.action.id != search.action.id);
        found.insert(index, search);
        is_added = true;
    }
    is_added
}

/// Returns the names of the user's shortcuts that fit the request, or None if listing them would
/// fail or ask the user.
async fn own_shortcuts(query: &str, context: &Context) -> Option<Vec<String>> {
    let catalog = context.catalog();
    let could_be_id = catalog
        .actions()
        .iter()
        .any(|it| it.id.eq_ignore_ascii_case(query))
        || catalog
            .families()
            .iter()
            .any(|family| query.starts_with(family.prefix));
    if query.is_empty() || could_be_id {
        return None;
    }
    let search = json!({"query": query, "limit": DEFAULT_LIMIT});
    let plan = context.plan(LIST_SHORTCUTS, search.clone()).await.ok()?;
    if !context.allows_unasked(LIST_SHORTCUTS, &plan) {
        return None;
    }
    let list = context.call(LIST_SHORTCUTS, search);
    let listed = tokio::time::timeout(SHORTCUTS_TIMEOUT, list)
        .await
        .ok()?
        .ok()?;
    let fitting = |shortcut: &Value| {
        let name = shortcut["name"].as_str()?;
        let purposes = shortcut["purposes"].as_array().into_iter().flatten();
        let mut texts = purposes.filter_map(Value::as_str).chain([name]);
        texts
            .any(|text| is_mostly_in(without_verb(text).trim_end_matches(" List"), query))
            .then(|| name.to_owned())
    };
    Some(
        listed.value["shortcuts"]
            .as_array()?
            .iter()
            .filter_map(fitting)
            .collect(),
    )
}

/// A request to send a mail is no reason to offer "Send Report", nor one to list, "Grocery List".
fn without_verb(name: &str) -> &str {
    const VERBS: &str =
        "add check create find get log make new open play run send set show start toggle turn";
    let is_verb = |word: &str| VERBS.split(' ').any(|verb| verb.eq_ignore_ascii_case(word));
    name.split_once(' ')
        .filter(|(first, _)| is_verb(first))
        .map_or(name, |(_, rest)| rest)
}

/// Lists each action with its headline or, if that would not fit, only the ids by family.
fn overview(all: &[Found], page_bytes: usize) -> Value {
    let described: Value = all
        .iter()
        .map(|found| (found.action.id.clone(), found.headline()))
        .collect();
    if described.to_string().len() < page_bytes.min(OVERVIEW_BYTES) - 200 {
        return described;
    }
    let mut families: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for found in all {
        let (family, name) = found
            .action
            .id
            .split_once('.')
            .unwrap_or((&found.action.id, ""));
        families.entry(family).or_default().push(name);
    }
    families
        .into_iter()
        .map(|(family, names)| (format!("{family}.*"), names.join(" ")))
        .collect()
}
