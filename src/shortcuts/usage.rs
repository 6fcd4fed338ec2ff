//! `shortcuts.usage`: reads the profile, history and statistics, or changes the first two.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Shortcuts;
use super::listing::Listing;
use super::usage_report::{Report, Section, Usage};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::store::{Filter, Names, ProfileChange, Store};
use crate::text::dates::{PastRange, local_iso};
use crate::text::{counted, quoted};

const DEFAULT_LIMIT: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Default read. update adds `data` to the profile, remove takes it out, forget erases the runs that match.
    #[serde(default)]
    action: Operation,
    /// What to return.
    #[serde(default)]
    resources: Vec<Section>,
    #[serde(default)]
    data: ProfileChange,
    /// e.g. "today", "3 days ago", "2027-01-05".
    #[serde(default)]
    since: String,
    #[serde(default)]
    until: String,
    /// Only this shortcut's runs.
    #[serde(default)]
    shortcut: String,
    /// Only runs that did not succeed.
    #[serde(default)]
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

pub async fn plan(
    shortcuts: Arc<Shortcuts>,
    mut input: Input,
    context: Context,
) -> Result<Planned> {
    let now = ZonedDateTime::now();
    let (listing, warning) = shortcuts.names(&input.resources).await?;
    let filter = input.filter(&now, &listing)?;
    input.check_fit()?;
    if input.action == Operation::Read && input.resources.is_empty() {
        input.resources = if input.has_filters() {
            vec![Section::History]
        } else {
            vec![Section::Profile, Section::History]
        };
    }
    let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
    let page = Page::new(input.cursor.as_deref(), limit, &context)?;
    let lists_shortcuts = input.resources.contains(&Section::Shortcuts);
    let report = Report {
        sections: input.resources,
        listing,
        filter,
        page,
        limit,
        now,
        notes: Vec::from_iter(warning),
    };
    let mut plan = match input.action {
        Operation::Read => {
            Planned::legacy(Effect::Read, "Read the usage of shortcuts", async move {
                shortcuts
                    .store
                    .off_thread(|store| report.write(store, Usage::default()))
                    .await
            })
        }
        Operation::Update => plan_update(shortcuts, input.data, report)?,
        Operation::Remove => plan_removal(shortcuts, input.data, report)?,
        Operation::Forget => plan_forgetting(shortcuts, report).await?,
    };
    if lists_shortcuts {
        plan.acts_as("shortcuts.list");
    }
    Ok(plan)
}

impl Input {
    fn has_filters(&self) -> bool {
        self.failed
            || [&self.since, &self.until, &self.shortcut]
                .iter()
                .any(|text| !text.trim().is_empty())
    }

    /// An argument that would be ignored is a misunderstanding. With `forget`, it would erase too much.
    fn check_fit(&self) -> Result<()> {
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

    fn filter(&self, now: &ZonedDateTime, listing: &Listing) -> Result<Filter> {
        let (since, until) = PastRange::parse(&self.since, &self.until, now)?.bounds();
        let shortcut = Some(self.shortcut.trim()).filter(|name| !name.is_empty());
        // Exactly, since a deleted `Hi` still has runs, and they are not those of `Hi [read]`.
        let shortcut = shortcut.map(|name| {
            listing
                .resolve_exactly(name)
                .map_or(name, |found| found.label())
                .to_owned()
        });
        Ok(Filter {
            since,
            until,
            shortcut,
            failed: self.failed,
        })
    }
}

impl Shortcuts {
    /// The store can be read without a listing, unless one is needed to hide shortcuts.
    async fn names(&self, sections: &[Section]) -> Result<(Arc<Listing>, Option<String>)> {
        match self.library.listing().await {
            Ok(listing) => Ok((listing, None)),
            Err(error)
                if self.library.is_restricted() || sections.contains(&Section::Shortcuts) =>
            {
                Err(error)
            }
            Err(error) => Ok((
                Arc::default(),
                Some(format!("Names are as they were stored. {error}")),
            )),
        }
    }
}

/// Spells the names in `data` as the library does. A name that it lacks stays, and is noted.
fn settle_names(data: &mut ProfileChange, listing: &Listing) -> Result<Vec<String>> {
    let (mut renames, mut unknown) = (HashMap::new(), Vec::new());
    for name in data.shortcuts() {
        match listing.resolve_exactly(name) {
            Ok(found) => drop(renames.insert(name.clone(), found.label().to_owned())),
            Err(error) if !listing.is_visible(name) => return Err(error),
            Err(_) => unknown.push(quoted(name)),
        }
    }
    data.rename(&renames);
    Ok(unknown)
}

fn plan_update(
    shortcuts: Arc<Shortcuts>,
    mut data: ProfileChange,
    mut report: Report,
) -> Result<Planned> {
    let unknown = settle_names(&mut data, &report.listing)?;
    if !unknown.is_empty() {
        report.notes.push(format!(
            "Saved, though these do not name exactly one shortcut: {}.",
            unknown.join(", ")
        ));
    }
    let excerpt = Plan::excerpt_of("Add", &json!(data).to_string());
    let mut plan = Planned::legacy(Effect::Write, "Add to the user's profile", async move {
        let update = move |store: &Store| {
            let names = &*report.listing;
            let (shown, warning) = store.edit_profile(names, |profile| {
                profile.add(data);
                profile.shown(names)
            })?;
            report.notes.extend(warning);
            // As in the TypeScript server, the new profile is the result unless it was asked for by name.
            let updated = (!report.sections.contains(&Section::Profile)).then_some(shown);
            report.write(
                store,
                Usage {
                    updated,
                    ..Usage::default()
                },
            )
        };
        shortcuts.store.off_thread(update).await
    });
    plan.excerpt = Some(excerpt);
    Ok(plan)
}

fn plan_removal(
    shortcuts: Arc<Shortcuts>,
    mut data: ProfileChange,
    mut report: Report,
) -> Result<Planned> {
    settle_names(&mut data, &report.listing)?;
    let excerpt = Plan::excerpt_of("Remove", &json!(data).to_string());
    let mut plan = Planned::legacy(
        Effect::Write,
        "Remove from the user's profile",
        async move {
            let remove = move |store: &Store| {
                let names = &*report.listing;
                let (removed, warning) =
                    store.edit_profile(names, |profile| profile.remove(&data, names))?;
                report.notes.extend(warning);
                report.notes.extend(removed.is_empty().then(|| {
                    "None of that was in the profile, so nothing was removed.".to_owned()
                }));
                report.write(
                    store,
                    Usage {
                        removed: Some(removed),
                        ..Usage::default()
                    },
                )
            };
            shortcuts.store.off_thread(remove).await
        },
    );
    plan.excerpt = Some(excerpt);
    Ok(plan)
}

async fn plan_forgetting(shortcuts: Arc<Shortcuts>, mut report: Report) -> Result<Planned> {
    let mut filter = std::mem::take(&mut report.filter);
    let local =
        |time: jiff::Timestamp| local_iso(&time.to_zoned_datetime(report.now.time_zone().clone()));
    let targets = [
        ("Shortcut", filter.shortcut.clone()),
        ("Since", filter.since.map(local)),
        ("Until", filter.until.map(local)),
        ("Only", filter.failed.then(|| "failed runs".to_owned())),
    ];
    // Runs made while the dialog is up are not among those that the user agreed to erase.
    filter.until = Some(filter.until.map_or(report.now.timestamp(), |until| {
        until.min(report.now.timestamp())
    }));
    let (listing, counted_filter) = (Arc::clone(&report.listing), filter.clone());
    let history = shortcuts
        .store
        .off_thread(move |store| store.history(&*listing, &counted_filter))
        .await?;
    report.notes.extend(history.warnings);
    if history.runs.is_empty() {
        let nothing = Output::of(&Usage::forgotten(0))
            .with_notes(["No run matches.".to_owned()])
            .with_notes(report.notes);
        return Ok(Planned::legacy(Effect::Read, "Forget no runs", async {
            Ok(nothing)
        }));
    }
    report
        .notes
        .push("Purposes and favourites are kept. To take those out, use remove.".to_owned());
    let summary = format!(
        "Erase {} from the history of shortcuts",
        counted(history.runs.len(), "run")
    );
    let mut plan = Planned::legacy(Effect::Delete, summary, async move {
        let forget = move |store: &Store| {
            let forgotten = store.forget(&*report.listing, &filter)?;
            report.write(store, Usage::forgotten(forgotten))
        };
        shortcuts.store.off_thread(forget).await
    });
    plan.targets = targets
        .into_iter()
        .filter_map(|(label, text)| Some((label, text?)))
        .collect();
    Ok(plan)
}
