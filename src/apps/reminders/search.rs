//! `reminders.search`, which finds reminders by their words, dates, status and flag.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::Deserialize;

use super::reminder::{Reminder, ReminderSummary};
use super::{APP, apple_events, routes};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::eventkit::columns::Stage;
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::eventkit::{Route, Service};
use crate::apps::kit::{Dated, Listing, Paging, Query, dated, nearest_titles};
use crate::error::{Error, Result};
use crate::policy::Effect::Read;
use crate::task::blocking;
use crate::text::dates::{Outlook, PastRange};
use crate::text::given;

const DEFAULT_LIMIT: usize = 50;
const ONLY_OVERDUE: &str = "These are only the overdue ones among those dates. For all that are \
                            overdue or due by then, give `end` alone.";

pub fn action(service: &Arc<Service>) -> Action {
    let description =
        "Find reminders. By default, all open ones. Notes and flags are in reminders.get.";
    Action::new("reminders.search", Read, description, service, plan)
        .tool("reminders_search")
        .keywords(
            "to-do todo tasks due today tomorrow upcoming overdue late outstanding left need \
             shopping grocery list chores errands finished",
        )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Words in the title or notes.
    query: Query,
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
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Open,
    Completed,
    All,
}

impl Input {
    /// Returns the status that the caller means, and the stages that filter by status and by dates.
    fn date_stages(&self) -> Result<(Status, Vec<Stage<Reminder>>)> {
        let due = match moment::periods(&self.start, &self.end, Outlook::Nearest)? {
            [None, None] => None,
            [Some(start), None] if start.is_empty() => Some(start.start..Timestamp::MAX),
            [Some(start), None] => Some(start),
            [None, Some(end)] => Some(Timestamp::MIN..just_after(end)),
            [Some(start), Some(end)] => Some(moment::ordered(start.start..just_after(end))?),
        };
        let completed = PastRange::parse(&self.since, &self.until, &ZonedDateTime::now())?;
        let (since, until) = completed.bounds();
        let done = (completed.is_bounded())
            .then(|| since.unwrap_or(Timestamp::MIN)..until.unwrap_or(Timestamp::MAX));
        let implied = done.as_ref().map_or(Status::Open, |_| Status::Completed);
        let (status, overdue) = (self.status.unwrap_or(implied), self.overdue);
        if status == Status::Open && done.is_some() {
            return Err(Error::bad_input(
                "`since` and `until` are when a reminder was completed. For open ones, give the \
                 due dates as `start` and `end`.",
            ));
        }
        let has_status = move |own: &Reminder| {
            status == Status::All || own.completed == (status == Status::Completed)
        };
        let is_due = move |own: &Reminder| {
            // A reminder with no time is due all through its day.
            let time = own.due.map(|own| match &due {
                Some(range) if own == Moment::Day(moment::local(range.start).date()) => range.start,
                _ => own.start(),
            });
            within(&due, time) && (!overdue || own.is_overdue())
        };
        let completion = (status != Status::Open).then_some("completion date");
        let stages = vec![
            Stage::new(&["completed"], has_status),
            Stage::new(&["due date"], is_due),
            Stage::new(completion.as_slice(), move |own: &Reminder| {
                within(&done, own.completed_at)
            }),
        ];
        Ok((status, stages))
    }
}

/// Returns the first time that is not due by `end`. What is due at 17:00 is due by 17:00.
fn just_after(end: Range<Timestamp>) -> Timestamp {
    let next = end.end.checked_add(SignedDuration::from_secs(1));
    next.ok().filter(|_| end.is_empty()).unwrap_or(end.end)
}

/// Returns whether `time` is in `range`, which is always true if there is no range.
fn within(range: &Option<Range<Timestamp>>, time: Option<Timestamp>) -> bool {
    (range.as_ref()).is_none_or(|range| time.is_some_and(|time| range.contains(&time)))
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Listing<ReminderSummary>>>> {
    let (status, mut filters) = input.date_stages()?;
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    Ok(APP.read_plan("Search the reminders").commit(async move {
        let mut backend = service.open(&context).await?;
        let (lists, only_open) = (backend.select(&input.lists)?, status == Status::Open);
        if input.flagged {
            let ids = apple_events::flagged_ids(&mut backend).await?;
            let has_flag = move |own: &Reminder| ids.contains(&own.id.to_uppercase());
            filters.insert(0, Stage::new(&[], has_flag));
        }
        let (query, has_words) = (input.query.clone(), !input.query.is_empty());
        let texts = Vec::from_iter(["name"].into_iter().chain(has_words.then_some("body")));
        let mut stages = filters.clone();
        stages.push(Stage::new(&texts, move |own: &Reminder| {
            query.matches(&[&own.title, &own.notes])
        }));
        stages.push(Stage::new(&["priority"], |_| true));
        let mut found = routes::matching(&mut backend, &lists, only_open, &stages).await?;
        let mut others = Vec::new();
        // Apple events would take too long over a second search just for suggestions.
        if found.is_empty() && has_words && backend.route() == Route::EventKit {
            others = routes::matching(&mut backend, &lists, only_open, &filters).await?;
        }
        blocking(move || {
            found.sort_by_cached_key(order);
            for reminder in &mut found {
                reminder.flagged = Some(input.flagged);
            }
            let render = |own: &Reminder| own.clone().normalised().brief(&backend);
            let page = page.beside(&moment::now_described());
            let has_dates = given(&input.start).or(given(&input.end)).is_some();
            let titles = others.iter().map(|own| &*own.title);
            let listing = page.list(&found, |own| &own.id, render)?;
            let listing =
                listing.partial(backend.missing_lists().filter(|_| input.lists.is_empty()));
            Ok(Output::new(dated(listing))
                .with_notes(backend.route_note(routes::LIMITS))
                .with_notes(nearest_titles(&input.query, titles))
                .with_notes((input.overdue && has_dates).then_some(ONLY_OVERDUE)))
        })
        .await?
    }))
}

/// Open reminders come first, by due date, and then the completed ones, latest first.
fn order(own: &Reminder) -> impl Ord + use<> {
    let completed_at = Reverse(own.completed_at.filter(|_| own.completed));
    let due = own.due.map_or(Timestamp::MAX, |due| due.start());
    let texts = [&own.list, &own.title, &own.id].map(String::clone);
    (own.completed, completed_at, due, texts)
}
