//! `shortcuts.usage`: reads the profile, history and statistics, or changes the first two.

pub mod purposes;
pub mod report;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use self::report::{Report, Section, Usage};
use super::library::Library;
use super::{LIST, Shortcuts};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::Page;
use crate::error::{Error, Result};
use crate::journal::{Ending, Entry};
use crate::policy::{Content, Effect, Plan, ShortcutUse};
use crate::store::{Filter, Names, Profile, ProfileChange, Store};
use crate::task::blocking;
use crate::text::dates::{self, PastRange};
use crate::text::{counted, fold, given, quoted};

const ID: &str = "shortcuts.usage";
const PROFILE: &str = "The profile";
const DEFAULT_LIMIT: usize = 20;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// Default read. update adds `data` to the profile, remove takes it out, forget erases the runs that match.
    action: Operation,
    /// What to return.
    resources: Vec<Section>,
    data: ProfileChange,
    /// e.g. "today", "3 days ago", "2027-01-05".
    since: String,
    until: String,
    /// Only this shortcut's runs.
    shortcut: String,
    /// Only runs that did not succeed.
    failed: bool,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Operation {
    #[default]
    Read,
    Update,
    Remove,
    Forget,
}

pub fn action(shortcuts: &Arc<Shortcuts>) -> Action {
    let description = "Read shortcut history, statistics and the user's profile, or change them. \
        What was used this week: {\"since\":\"this week\"}. What failed: {\"failed\":true}.";
    let keywords = "favourites favorites purposes preferences stats often most slow recent ran \
        forget erase";
    Action::new(ID, Effect::Write, description, shortcuts, plan)
        .tool("shortcuts_usage")
        .keywords(keywords)
        .closed_world()
}

async fn plan(
    shortcuts: Arc<Shortcuts>,
    mut input: Input,
    context: Context,
) -> Result<Planned<Usage>> {
    let now = ZonedDateTime::now();
    let lists_shortcuts = input.resources.contains(&Section::Shortcuts);
    let (library, warning) = match shortcuts.library.get().await {
        Ok(library) => (library, None),
        // The store can be read without the library, unless that is needed to hide or list shortcuts.
        Err(error) if shortcuts.library.is_restricted() || lists_shortcuts => return Err(error),
        Err(error) => (
            Arc::default(),
            Some(format!("Names are as they were stored. {error}")),
        ),
    };
    let filter = input.filter(&now, &library)?;
    input.check_combination()?;
    if input.action == Operation::Read && input.resources.is_empty() {
        input.resources = if input.has_filters() {
            vec![Section::History]
        } else {
            vec![Section::Profile, Section::History]
        };
    }
    let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
    let page = Page::new(input.cursor.as_deref(), limit, context.budget())?;
    let report = Report {
        sections: input.resources,
        library,
        filter,
        page,
        limit,
        now,
        notes: Vec::from_iter(warning),
    };
    let store = Arc::clone(&shortcuts.store);
    let mut planned = match input.action {
        Operation::Read => {
            let plan = Plan::new(Effect::Read, "Read the usage of shortcuts");
            commit_with(&plan, store, |store| report.write(store, Usage::default()))
        }
        Operation::Update | Operation::Remove => plan_edit(
            store,
            input.action == Operation::Update,
            input.data,
            report,
            context,
        )?,
        Operation::Forget => plan_forget(store, report, context).await?,
    };
    let plan = planned.plan_mut().returns(Content::Own);
    if lists_shortcuts {
        plan.acts_as(LIST);
    }
    Ok(planned)
}

/// Does the work off the runtime's thread, since the store waits on locks and disks.
fn commit_with(
    plan: &Plan,
    store: Arc<Store>,
    work: impl FnOnce(&Store) -> Result<Output<Usage>> + Send + 'static,
) -> Planned<Usage> {
    plan.commit(async move { blocking(move || work(&store)).await? })
}

impl Input {
    fn has_filters(&self) -> bool {
        let texts = [&self.since, &self.until, &self.shortcut];
        self.failed || texts.into_iter().any(|text| given(text).is_some())
    }

    /// An argument that would be ignored is a misunderstanding. With `forget`, ignoring one would
    /// erase too much.
    fn check_combination(&self) -> Result<()> {
        let problem = match self.action {
            Operation::Forget if !self.data.is_empty() => {
                "forget erases runs and takes no `data`. To take something out of the profile, use remove."
            }
            Operation::Forget if self.limit.is_some() => {
                "forget takes no `limit`. Narrow it with since, until, shortcut or failed."
            }
            Operation::Remove if self.data.is_empty() => {
                "remove needs `data`, such as {\"preferences\":{\"favorite-shortcuts\":[\"Name\"]}} or \
                 {\"annotations\":{\"Name\":{\"purposes\":[\"…\"]}}}. To erase runs, use forget."
            }
            Operation::Update if self.data.is_empty() && self.has_filters() => {
                "update needs `data`, such as {\"preferences\":{\"favorite-shortcuts\":[\"Name\"]}}."
            }
            Operation::Read if !self.data.is_empty() => {
                "`data` was given but not saved. Set `action` to update or remove."
            }
            _ => return Ok(()),
        };
        Err(Error::bad_input(problem))
    }

    fn filter(&self, now: &ZonedDateTime, library: &Library) -> Result<Filter> {
        let (since, until) = PastRange::parse(&self.since, &self.until, now)?.bounds();
        // A deleted `Hi` still has runs, and they are not those of `Hi [read]`, so the name is taken whole.
        let label = |name| {
            library
                .resolve_whole(name)
                .map_or(name, |found| found.label())
        };
        let shortcut = given(&self.shortcut).map(|name| label(name.trim()).to_owned());
        Ok(Filter {
            since,
            until,
            shortcut,
            failed: self.failed,
        })
    }
}

/// Spells the names in `data` as the library does. Returns those that it lacks, which stay as given.
fn respell_names(data: &mut ProfileChange, library: &Library) -> Result<Vec<String>> {
    let (mut renames, mut unknown) = (HashMap::new(), Vec::new());
    for name in data.shortcuts() {
        match library.resolve_whole(name) {
            Ok(found) => drop(renames.insert(name.clone(), found.label().to_owned())),
            Err(error) if !library.is_visible(name) => return Err(error),
            Err(_) => unknown.push(quoted(name)),
        }
    }
    data.rename(&renames);
    Ok(unknown)
}

/// Plans adding `data` to the profile, or taking it out.
fn plan_edit(
    store: Arc<Store>,
    adds: bool,
    mut data: ProfileChange,
    mut report: Report,
    context: Context,
) -> Result<Planned<Usage>> {
    let unknown = respell_names(&mut data, &report.library)?;
    if adds && !unknown.is_empty() {
        report.notes.push(format!(
            "Saved, though these do not name exactly one shortcut: {}.",
            unknown.join(", ")
        ));
    }
    let (label, summary) = if adds {
        ("Add", "Add to the user's profile")
    } else {
        ("Remove", "Remove from the user's profile")
    };
    let mut plan = Plan::new(Effect::Write, summary);
    plan.show_excerpt(label, &json!(data).to_string());
    Ok(commit_with(&plan, store, move |store| {
        let (names, mut result) = (&*report.library, Usage::default());
        let (inverse, warning) = store.edit_profile(names, |profile| {
            let before = profile.clone();
            context.check_untouched(PROFILE, || before.patterns())?;
            if adds {
                profile.add(data);
                // As in the TypeScript server, the new profile is the result unless it was asked for by name.
                let is_asked_for = report.sections.contains(&Section::Profile);
                result.updated = (!is_asked_for).then(|| profile.shown(names));
            } else {
                result.removed = Some(profile.remove(&data, names));
            }
            Ok::<_, Error>(inverse_of(&before, profile, names))
        })?;
        let inverse = inverse?;
        report.notes.extend(warning);
        if result.removed.as_ref().is_some_and(ProfileChange::is_empty) {
            let note = "None of that was in the profile, so nothing was removed.";
            report.notes.push(note.to_owned());
        }
        let output = report.write(store, result).map_err(Error::unconfirmed)?;
        Ok(output.with_inverse(inverse))
    }))
}

/// Takes out what an edit added, and adds what it took out. That cannot restore the order of a
/// pattern's steps, which matters, so it is tried on a copy first.
fn inverse_of(before: &Profile, after: &Profile, names: &dyn Names) -> Inverse {
    let (added, dropped) = (after.minus(before), before.minus(after));
    let mut restored = after.clone();
    restored.remove(&added, names);
    restored.add(dropped.clone());
    if restored.patterns() != before.patterns() {
        return Inverse::Irreversible;
    }
    let changes = [("remove", added), ("update", dropped)].into_iter();
    let call = |(action, data)| (ID, json!({"action": action, "data": data}));
    let calls = changes.filter(|(_, data)| !data.is_empty()).map(call);
    // The other parts are sets, in which adding or removing one entry disturbs no other.
    Inverse::Calls(calls.collect()).of(PROFILE, PROFILE, State::of(&after.patterns()))
}

async fn plan_forget(
    store: Arc<Store>,
    mut report: Report,
    context: Context,
) -> Result<Planned<Usage>> {
    let mut filter = std::mem::take(&mut report.filter);
    let targets = [
        ("Shortcut", filter.shortcut.clone()),
        ("Since", filter.since.map(dates::shown)),
        ("Until", filter.until.map(dates::shown)),
        ("Only", filter.failed.then(|| "failed runs".to_owned())),
    ];
    // Runs made while the dialog is up are not among those that the user agreed to erase.
    let now = report.now.timestamp();
    filter.until = Some(filter.until.map_or(now, |until| until.min(now)));
    let (library, counted_filter) = (Arc::clone(&report.library), filter.clone());
    let reading = store.off_thread(move |store| store.history(&*library, &counted_filter));
    let history = reading.await?;
    report.notes.extend(history.warnings);
    if history.runs.is_empty() {
        let nothing = Output::new(Usage::forgotten(0))
            .with_notes(["No run matches."])
            .with_notes(report.notes);
        return Ok(Plan::new(Effect::Read, "Forget no runs").commit(async { Ok(nothing) }));
    }
    let note = "Purposes and favourites are kept. To take those out, use remove.";
    report.notes.push(note.to_owned());
    let runs = counted(history.runs.len(), "run");
    let summary = format!("Erase {runs} from the history of shortcuts");
    let mut plan = Plan::new(Effect::Delete, summary);
    for (label, text) in targets {
        plan.add_targets(label, text);
    }
    Ok(commit_with(&plan, store, move |store| {
        let forgotten = store.forget(&*report.library, &filter)?;
        let is_erased = |entry: &Entry| is_run_of(entry, &filter, &*report.library);
        context.journal().erase(&is_erased)?;
        let output = report.write(store, Usage::forgotten(forgotten));
        // An entry for this call would name the shortcut again, so it is to leave none.
        Ok(output
            .map_err(Error::unconfirmed)?
            .with_inverse(Inverse::NOTHING))
    }))
}

/// The journal lists runs too, and must not keep those that the history forgets.
fn is_run_of(entry: &Entry, filter: &Filter, names: &dyn Names) -> bool {
    let is_named = |used: &ShortcutUse| {
        let current = names.current(&used.name, used.id.as_deref());
        let name = current.map_or(&*used.name, |(name, _)| name);
        names.is_visible(name) && (filter.shortcut.iter()).all(|only| fold(only) == fold(name))
    };
    filter.covers(entry.time, entry.ending == Ending::Done) && entry.shortcuts.iter().any(is_named)
}
