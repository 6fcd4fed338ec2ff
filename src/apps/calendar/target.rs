//! Which occurrences a change is meant for, and who would see it.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::event::{Event, START_IN_ID};
use super::{routes, search};
use crate::action::{Output, Planned};
use crate::apps::eventkit::{Store, Words, missing, nearly, several};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::{fold, is_uuid};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    This,
    Following,
    Series,
}

#[derive(Clone)]
pub struct Target {
    /// The occurrence that the caller named.
    pub named: Event,
    /// The first that changes.
    pub first: Event,
    /// `This` for an event that does not repeat.
    pub scope: Scope,
}

fn split_id(id: &str) -> (&str, Option<Timestamp>) {
    let id = id.trim();
    let split = id.rsplit_once('@').and_then(|(series, start)| {
        let start = TimeZone::UTC
            .to_timestamp(DateTime::strptime(START_IN_ID, start).ok()?)
            .ok()?;
        Some((series, Some(start)))
    });
    split.unwrap_or((id, None))
}

/// By id, or by a title that only one occurrence has. Also says whether an occurrence was singled out.
pub async fn lookup(store: &mut Store, wanted: &str) -> Result<(Event, bool)> {
    lookup_for(store, wanted, Scope::This).await
}

/// For a whole series, a title that only one series has will also do.
async fn lookup_for(store: &mut Store, wanted: &str, scope: Scope) -> Result<(Event, bool)> {
    let ((id, start), calendars) = (split_id(wanted), store.ids());
    if let Some(event) = routes::find(store, &calendars, id, start).await? {
        return Ok((event, start.is_some()));
    }
    if start.is_some() || is_uuid(id) || id.is_empty() {
        return Err(missing("event", wanted));
    }
    let range = search::range("", "", true)?;
    let found = routes::between(store, &calendars, &range, &Words::of_title(id)).await?;
    let (named, near): (Vec<_>, Vec<_>) = found
        .events
        .into_iter()
        .partition(|event| fold(&event.title) == fold(id));
    let regular = || named.iter().filter(|event| !event.detached);
    // A new day is counted from this occurrence, so it is the next one.
    let next = regular().find(|event| event.start >= Timestamp::now());
    let of_one_series = next
        .or_else(|| regular().next_back())
        .filter(|next| regular().all(|other| other.id == next.id));
    let event = match (&named[..], of_one_series) {
        ([], _) => {
            let titles = routes::titles(store, &calendars, &range).await?;
            return Err(nearly("event", wanted, choices(store, &near), titles));
        }
        ([only], _) => only,
        (_, Some(next)) if scope == Scope::Series && next.repeats() => next,
        _ => {
            return Err(several(
                "event",
                wanted,
                named.len(),
                choices(store, &named),
            ));
        }
    };
    let whole = routes::find_again(store, event, Scope::This).await?;
    Ok((whole.ok_or_else(|| missing("event", wanted))?, true))
}

/// Those to come and then the latest, with only a few of each series. `events` are in order.
fn choices(store: &Store, events: &[Event]) -> impl Iterator<Item = String> {
    const OF_EACH_SERIES: usize = 3;
    let now = Timestamp::now();
    let (past, coming) = events.split_at(events.partition_point(|event| event.start < now));
    let mut counts = HashMap::new();
    let is_among_first = move |event: &&Event| {
        let count = counts.entry(event.id.clone()).or_insert(0);
        *count += 1;
        *count <= OF_EACH_SERIES
    };
    coming
        .iter()
        .chain(past.iter().rev())
        .filter(is_among_first)
        .map(move |event| format!("{} ({})", event.public_id(), event.headline(store)))
}

impl Target {
    pub async fn resolve(store: &mut Store, id: &str, scope: Option<Scope>) -> Result<Self> {
        let (named, is_occurrence) = lookup_for(store, id, scope.unwrap_or(Scope::This)).await?;
        store.writable(&named.calendar)?;
        let scope = match scope {
            _ if !named.repeats() => Scope::This,
            Some(Scope::Series) => Scope::Series,
            scope if is_occurrence => scope.unwrap_or(Scope::This),
            _ => {
                return Err(Error::bad_input(
                    "That is the id of a whole series. Give `scope` series, or an occurrence's id from a search.",
                ));
            }
        };
        if named.repeats() && scope != Scope::Series {
            store.require_eventkit(
                "Changing only some occurrences of a series, rather than all with `scope` series,",
            )?;
        }
        // EventKit does not lead from such an occurrence back to its series.
        if named.detached && scope != Scope::This {
            return Err(Error::bad_input(
                "That occurrence was changed on its own. To reach others, give the id of one that was not.",
            ));
        }
        let first = match scope {
            Scope::Series if is_occurrence => lookup(store, &named.id).await?.0,
            _ => named.clone(),
        };
        Ok(Self {
            named,
            first,
            scope,
        })
    }

    pub fn has_future(&self) -> bool {
        self.scope != Scope::This
    }

    /// For what only Apple events can do, as they change every occurrence.
    pub fn require_whole(&self, what: &str) -> Result<()> {
        if self.named.repeats() && self.scope != Scope::Series {
            return Err(Error::bad_input(format!(
                "{what} can only be changed for a whole series. Give `scope` series."
            )));
        }
        Ok(())
    }

    /// For the dialog.
    pub fn labelled(&self, store: &Store) -> (&'static str, String) {
        let label = match self.scope {
            Scope::This => "Event",
            Scope::Following => "This and all later occurrences",
            Scope::Series => "Every occurrence",
        };
        (label, self.first.headline(store))
    }
}

/// A change that others will see leaves the Mac, and the rules for its first effect still bind it.
pub fn reaching(mut plan: Planned, mut recipients: Vec<String>) -> Planned {
    recipients.sort();
    plan.add_recipients(recipients);
    // Results repeat titles and notes, which anyone can put in a calendar by an invitation.
    plan.reads_content = true;
    plan
}

/// For a change that has nothing to do, so that nobody is asked or told.
pub fn unchanged(result: Output) -> Planned {
    let plan = Planned::legacy(Effect::Read, "Leave the event as it is", async {
        Ok(result)
    });
    reaching(plan, Vec::new())
}
