//! `reminders.search`, `reminders.get` and `reminders.show`.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reminder::{Brief, Reminder};
use super::{routes, scripted};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::{Route, Schedule, Words, dated, given, moment, nearest_titles};
use crate::apps::kit::legacy::{Batch, Page};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path};
use crate::policy::Effect;
use crate::text::dates::PastRange;

const DEFAULT_LIMIT: usize = 50;
const STAGES_BEFORE_WORDS: usize = 4;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Search {
    /// Words in the title or notes.
    query: String,
    lists: Vec<String>,
    /// Due from, like today or 2027-03-05. Alone, just that day or period.
    start: String,
    /// Due by. Alone, it includes the overdue.
    end: String,
    /// Only the overdue.
    overdue: bool,
    flagged: bool,
    status: Option<Status>,
    /// Completed since.
    since: String,
    /// Completed by.
    until: String,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Open,
    Completed,
    All,
}

#[derive(Deserialize, JsonSchema)]
pub struct Ids {
    /// Ids or titles.
    pub ids: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Show {
    /// A reminder.
    id: String,
    list: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Reminders {
    now: String,
    total: usize,
    reminders: Vec<Brief>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Showing {
    shown: bool,
}

/// None if neither end is given.
fn bounds(
    from: Option<Range<Timestamp>>,
    to: Option<Range<Timestamp>>,
) -> Result<Option<Range<Timestamp>>> {
    let is_given = from.is_some() || to.is_some();
    let range =
        from.map_or(Timestamp::MIN, |from| from.start)..to.map_or(Timestamp::MAX, |to| to.end);
    is_given.then(|| moment::ordered(range)).transpose()
}

fn within(range: &Option<Range<Timestamp>>, time: Option<Timestamp>) -> bool {
    range
        .as_ref()
        .is_none_or(|range| time.is_some_and(|time| range.contains(&time)))
}

pub async fn search(schedule: Arc<Schedule>, input: Search, context: Context) -> Result<Planned> {
    let [start, end] = moment::periods(&input.start, &input.end)?;
    let due = bounds(
        start.clone(),
        end.or(start.filter(|start| !start.is_empty())),
    )?;
    let completed = PastRange::parse(&input.since, &input.until, &ZonedDateTime::now())?;
    let (since, until) = completed.bounds();
    let done = completed
        .is_bounded()
        .then(|| since.unwrap_or(Timestamp::MIN)..until.unwrap_or(Timestamp::MAX));
    let status = input.status.unwrap_or(if done.is_some() {
        Status::Completed
    } else {
        Status::Open
    });
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(DEFAULT_LIMIT),
        &context,
    )?;
    let mut plan = Planned::legacy(Effect::Read, "Search the reminders", async move {
        let mut store = schedule.open(&context).await?;
        let (lists, words) = (store.select(&input.lists)?, Words::new(&input.query));
        let flagged = if input.flagged {
            Some(scripted::flagged_ids(&mut store).await?)
        } else {
            None
        };
        let has_flag = |own: &Reminder| {
            flagged
                .as_ref()
                .is_none_or(|ids| ids.contains(&own.id.to_uppercase()))
        };
        let has_status = |own: &Reminder| {
            status == Status::All || own.completed == (status == Status::Completed)
        };
        let is_due = |own: &Reminder| {
            within(&due, own.due.map(|due| due.start())) && (!input.overdue || own.is_overdue())
        };
        let is_done = |own: &Reminder| within(&done, own.completed_at);
        let mentions = |own: &Reminder| words.are_in(&[&own.title, &own.notes]);
        let if_needed = |is_needed: bool, term| Vec::from_iter(is_needed.then_some(term));
        let stages: [scripted::Stage; 7] = [
            (Vec::new(), &has_flag),
            (vec!["completed"], &has_status),
            (vec!["due date"], &is_due),
            (
                if_needed(status != Status::Open, "completion date"),
                &is_done,
            ),
            (vec!["name"], &|_| true),
            (if_needed(!words.is_empty(), "body"), &mentions),
            (vec!["priority"], &|_| true),
        ];
        let mut found =
            routes::matching(&mut store, &lists, status == Status::Open, &stages).await?;
        let is_narrowed = input.overdue && given(&input.start).or(given(&input.end)).is_some();
        let narrowed = is_narrowed.then(|| "These are only the overdue ones among those dates. For all that are overdue or due by then, give `end` alone.".to_owned());
        let mut nearest = None;
        if found.is_empty() && !words.is_empty() {
            let titles = routes::titles(
                &mut store,
                &lists,
                &stages[..STAGES_BEFORE_WORDS],
                status == Status::Open,
            );
            nearest = nearest_titles(&input.query, titles.await?);
        }
        found.sort_by_cached_key(|own| {
            let due = own.due.map_or(Timestamp::MAX, |due| due.start());
            (
                own.completed,
                Reverse(own.completed_at.filter(|_| own.completed)),
                due,
                own.list.clone(),
                own.title.clone(),
                own.id.clone(),
            )
        });
        let (now, total) = (moment::now_described(), found.len());
        let (reminders, next_cursor) = page.beside(&now).take(found.into_iter(), |own| {
            Reminder {
                flagged: Some(input.flagged),
                ..own
            }
            .normalised()
            .brief(&store)
        });
        let result = Reminders {
            now,
            total,
            reminders,
            next_cursor,
        };
        Ok(Output::of(&result)
            .with_notes(
                store
                    .limits(routes::LIMITS)
                    .into_iter()
                    .chain(nearest)
                    .chain(narrowed),
            )
            .written_by_others())
    });
    plan.reads_content = true;
    Ok(plan)
}

pub async fn get(schedule: Arc<Schedule>, input: Ids, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy(Effect::Read, "Read reminders", async move {
        let mut store = schedule.open(&context).await?;
        let mut found = routes::lookup(&mut store, &input.ids).await?;
        let mut notes = Vec::from_iter(store.limits(routes::LIMITS));
        for reminder in found.iter_mut().flatten() {
            if let Err(error) = routes::read_flag(&mut store, reminder).await {
                notes.push(format!("Flags are unknown: {error}"));
                break;
            }
        }
        let outcomes = found
            .into_iter()
            .map(|own| own.map(|own| own.whole(&store)))
            .collect();
        Ok(dated(Batch::of(&input.ids, outcomes)?)
            .with_notes(notes)
            .written_by_others())
    });
    plan.reads_content = true;
    Ok(plan)
}

pub async fn show(schedule: Arc<Schedule>, input: Show, context: Context) -> Result<Planned> {
    Ok(Planned::legacy(
        Effect::Read,
        "Show the Reminders app",
        async move {
            let mut store = schedule.open(&context).await?;
            let path = match (given(&input.id), given(&input.list)) {
                (Some(id), _) => Some(scripted::path_of(
                    &routes::lookup(&mut store, &[id.to_owned()])
                        .await?
                        .remove(0)?
                        .id,
                )),
                (None, Some(name)) if store.route() == Route::AppleEvents => {
                    Some(store.only(name)?.path.clone())
                }
                // Nothing on record says that the routes agree on a list's id.
                (None, Some(name)) => {
                    let list = store.only(name)?;
                    let account = list.account.as_ref().map_or_else(Path::app, |account| {
                        Path::app().to("accounts").named(account)
                    });
                    Some(
                        if list.label == list.name {
                            Path::app()
                        } else {
                            account
                        }
                        .to("lists")
                        .named(&list.name),
                    )
                }
                (None, None) => None,
            };
            let mut ops =
                Vec::from_iter(path.map(|path| Op::command("show", Some(path.into()), [])));
            ops.push(Op::command("activate", None, []));
            store.app().await?.all(&ops).await?;
            Ok(Output::of(&Showing { shown: true }))
        },
    ))
}
