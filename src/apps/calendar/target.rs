//! Finds the event that a caller names by its id or whole title, and the occurrences that a change
//! to it is meant for.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::event::{Event, START_IN_ID, Scope};
use super::{range, routes};
use crate::apps::eventkit::{Backend, Labels, Route};
use crate::apps::kit::Resolver;
use crate::error::{Error, Result};
use crate::policy::Plan;
use crate::task::blocking;
use crate::text::dates::Outlook;
use crate::text::is_uuid;

/// How many occurrences of one series an error offers.
const CHOICES_PER_SERIES: usize = 3;

pub struct Target {
    /// The occurrence that the caller named.
    pub named: Event,
    /// The first occurrence that changes.
    pub first: Event,
    /// Which occurrences change. This is always `This` for an event that does not repeat.
    pub scope: Scope,
}

/// Splits an occurrence's id into its series' id and its start.
fn split_id(id: &str) -> (&str, Option<Timestamp>) {
    let split = id.rsplit_once('@').and_then(|(series, start)| {
        let start = DateTime::strptime(START_IN_ID, start).ok()?;
        Some((series, Some(TimeZone::UTC.to_timestamp(start).ok()?)))
    });
    split.unwrap_or((id, None))
}

/// Reads the event with this id, or the only occurrence with this title.
pub async fn find(backend: &mut Backend, name: &str) -> Result<Event> {
    Ok(find_for(backend, name, Scope::This).await?.0)
}

/// Finds an event as [`find`] does, but for a whole series also accepts a title that only one
/// series has. The flag says whether `name` led to one occurrence, which a series' id does not.
async fn find_for(backend: &mut Backend, name: &str, scope: Scope) -> Result<(Event, bool)> {
    let ((id, start), calendars) = (split_id(name.trim()), backend.container_ids());
    if let Some(event) = routes::find(backend, &calendars, id, start).await? {
        return Ok((event, start.is_some()));
    }
    let unknown = || resolver([], &Labels::new()).none(name);
    if start.is_some() || is_uuid(id) || id.is_empty() {
        return Err(unknown());
    }
    let (range, labels) = (
        range::parse("", "", true, Outlook::Ahead)?,
        backend.labels(),
    );
    let found = routes::between(backend, &calendars, &range, routes::with_title(id)).await?;
    let mut events = found.events;
    let Some(event) = choose(&resolver(&events, &labels), id, scope)? else {
        // Apple events would take too long over a second search just for suggestions.
        if events.is_empty() && backend.route() == Route::EventKit {
            let all = routes::between(backend, &calendars, &range, None).await?;
            events = all.events;
        }
        let name = name.to_owned();
        return Err(blocking(move || resolver(shortlist(&events), &labels).none(&name)).await?);
    };
    let whole = routes::find_again(backend, &event, Scope::This).await?;
    Ok((whole.ok_or_else(unknown)?, true))
}

/// Returns the occurrence that a title means, or `None` if no event has that title.
fn choose<'a>(
    resolver: &Resolver<'a, &'a Event>,
    title: &str,
    scope: Scope,
) -> Result<Option<Event>> {
    let named = resolver.matching(title);
    let regular = Vec::from_iter(named.iter().copied().filter(|own| !own.detached));
    // A new day for the series is counted from the chosen occurrence, so the next one is chosen.
    let next = regular.iter().find(|own| own.start >= Timestamp::now());
    let is_only_series = |next: &Event| next.repeats() && regular.iter().all(|it| it.id == next.id);
    match next.or(regular.last()).copied() {
        _ if named.is_empty() => Ok(None),
        Some(next) if scope == Scope::Series && is_only_series(next) => Ok(Some(next.clone())),
        _ => resolver.only(title, shortlist(named)).cloned().map(Some),
    }
}

/// Returns the events that an error offers: the coming ones and then the most recent, with only a
/// few of each series. `events` must be sorted by start.
fn shortlist<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<&'a Event> {
    let (now, mut counts) = (Timestamp::now(), HashMap::new());
    let (past, coming): (Vec<_>, Vec<_>) = events.into_iter().partition(|own| own.start < now);
    let is_among_first = |event: &&'a Event| {
        *counts.entry(&event.id).and_modify(|n| *n += 1).or_insert(1) <= CHOICES_PER_SERIES
    };
    let all = coming.into_iter().chain(past.into_iter().rev());
    all.filter(is_among_first).collect()
}

fn resolver<'a>(
    events: impl IntoIterator<Item = &'a Event>,
    labels: &'a Labels,
) -> Resolver<'a, &'a Event> {
    Resolver::new("event", events, |own| &own.title)
        .with_ids(Event::public_id)
        .with_detail(|own| own.detail(&labels[&own.calendar]))
        .with_advice("Find it with calendar.search.")
}

impl Target {
    pub async fn resolve(backend: &mut Backend, id: &str, scope: Option<Scope>) -> Result<Self> {
        let (named, is_occurrence) = find_for(backend, id, scope.unwrap_or(Scope::This)).await?;
        backend.writable(&named.calendar)?;
        backend.note_place(&named.calendar);
        let scope = match scope {
            _ if !named.repeats() => Scope::This,
            Some(Scope::Series) => Scope::Series,
            scope if is_occurrence => scope.unwrap_or(Scope::This),
            _ => {
                return Err(Error::bad_input(
                    "That is the id of a whole series. Give `scope` series, or an occurrence's \
                     id from a search.",
                ));
            }
        };
        if named.repeats() && scope != Scope::Series {
            backend.require_eventkit(
                "Changing only some occurrences of a series, rather than all with `scope` series,",
            )?;
        }
        // EventKit gives no way from a detached occurrence back to its series.
        if named.detached && scope != Scope::This {
            return Err(Error::bad_input(
                "That occurrence was changed on its own. To reach others, give the id of one \
                 that was not.",
            ));
        }
        let first = match scope {
            Scope::Series if is_occurrence => find(backend, &named.id).await?,
            _ => named.clone(),
        };
        Ok(Self {
            named,
            first,
            scope,
        })
    }

    pub fn includes_later(&self) -> bool {
        self.scope != Scope::This
    }

    /// Returns the first occurrence of the series, if the change begins at a later one. Such a change
    /// splits the series in two.
    pub async fn earlier_part(&self, backend: &mut Backend) -> Result<Option<Event>> {
        if self.scope != Scope::Following {
            return Ok(None);
        }
        let series = routes::find_again(backend, &self.first, Scope::Series).await?;
        Ok(series.filter(|series| series.start < self.first.start))
    }

    /// Refuses a part of a series, for a change that needs Apple events, which can only change
    /// every occurrence.
    pub fn require_whole_series(&self, what: &str) -> Result<()> {
        if self.named.repeats() && self.scope != Scope::Series {
            return Err(Error::bad_input(format!(
                "{what} can only be changed for a whole series. Give `scope` series."
            )));
        }
        Ok(())
    }

    /// Whether the event is still as it was when it was resolved.
    pub async fn is_current(&self, backend: &mut Backend) -> Result<bool> {
        let now = routes::find_again(backend, &self.first, self.scope).await?;
        Ok(now.as_ref() == Some(&self.first))
    }

    /// Names the event and the scope in a plan's dialog.
    pub fn add_to(&self, plan: &mut Plan, backend: &Backend) {
        let label = match self.scope {
            Scope::This => "Event",
            Scope::Following => "This and all later occurrences",
            Scope::Series => "Every occurrence",
        };
        plan.add_target(label, self.first.headline(backend));
    }
}
