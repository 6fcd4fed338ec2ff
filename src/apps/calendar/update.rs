//! `calendar.update`, and what every change to an event reports.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::event::Event;
use super::shown::{Brief, Whole};
use super::target;
use super::target::{Scope, Target};
use super::times::Times;
use super::{conflicts, routes};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::change;
use crate::apps::eventkit::change::{Fields, Undo};
use crate::apps::eventkit::{Rule, Schedule, Store, alarm, dated, given};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::quoted;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Details {
    location: String,
    notes: String,
    url: String,
    /// daily, weekdays, weekly, monthly, yearly or an RRULE.
    repeat: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or its title.
    id: String,
    /// Which occurrences, if it repeats. Default this.
    scope: Option<Scope>,
    #[serde(default)]
    title: String,
    /// Keeps the length. A day alone keeps the time, and a time the day. +1h shifts.
    #[serde(default)]
    start: String,
    /// A time, a length like 30m, or an all-day event's last day.
    #[serde(default)]
    end: String,
    all_day: Option<bool>,
    /// Moves it there.
    #[serde(default)]
    calendar: String,
    #[serde(flatten)]
    details: Details,
    /// Fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Clearable {
    Location,
    Notes,
    Url,
    Repeat,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    event: Whole,
    #[serde(flatten)]
    undo: Undo,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<Brief>,
}

impl Details {
    /// Gives the host of a new URL: whatever previews or opens it tells that host the rest.
    pub fn apply(&self, event: &mut Event) -> Result<Vec<String>> {
        for (text, field) in [
            (&self.location, &mut event.location),
            (&self.notes, &mut event.notes),
        ] {
            given(text)
                .into_iter()
                .for_each(|text| text.clone_into(field));
        }
        if let Some(text) = given(&self.repeat) {
            event.rule = Some(Rule::parse(text)?);
        }
        let Some(url) = given(&self.url)
            .map(str::trim)
            .filter(|url| *url != event.url)
        else {
            return Ok(Vec::new());
        };
        url.clone_into(&mut event.url);
        let host = web_host(url).ok_or_else(|| Error::bad_input(format!("`url` must be a percent-encoded http or https address, not {}. Put any other in `notes`.", quoted(url))))?;
        Ok(vec![host.to_owned()])
    }
}

fn web_host(url: &str) -> Option<&str> {
    let rest = url
        .strip_prefix("https://")
        .or(url.strip_prefix("http://"))?;
    let host = rest.split(['/', '?', '#']).next()?;
    let is_plain = !host.is_empty()
        && host
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-:".contains(&byte));
    (is_plain && url.bytes().all(|byte| byte.is_ascii_graphic())).then_some(host)
}

pub async fn plan(schedule: Arc<Schedule>, input: Input, context: Context) -> Result<Planned> {
    let mut store = schedule.open_to_plan(&context).await?;
    let target = Target::resolve(&mut store, &input.id, input.scope).await?;
    let (before, mut after) = (&target.first, target.first.clone());
    for field in &input.clear {
        match field {
            Clearable::Location => after.location.clear(),
            Clearable::Notes => after.notes.clear(),
            Clearable::Url => after.url.clear(),
            Clearable::Repeat => after.rule = None,
        }
    }
    given(&input.title)
        .into_iter()
        .for_each(|title| title.clone_into(&mut after.title));
    let hosts = input.details.apply(&mut after)?;
    if given(&input.start).or(given(&input.end)).is_some() || input.all_day.is_some() {
        let times = Times::parse(&input.start, &input.end, input.all_day, Some(&target.named))?;
        times
            .carried(target.named.first_day(), before.first_day())
            .apply(&mut after);
    }
    if given(&input.calendar).is_some() {
        after.calendar = store.destination(&input.calendar).await?;
    }

    let (moves, changes_rule) = (
        after.calendar != before.calendar,
        after.fields()["rule"] != before.fields()["rule"],
    );
    if (moves || changes_rule) && before.repeats() && !target.has_future() {
        return Err(Error::bad_input(
            "One occurrence cannot have its own calendar or repeats. Give `scope` following or series.",
        ));
    }
    if moves {
        store.require_eventkit("Moving an event to another calendar")?;
    }
    if changes_rule && after.rule.is_none() {
        store.require_eventkit("Stopping an event's repeats")?;
    }
    if changes_rule || (target.has_future() && after.first_day() != before.first_day()) {
        after
            .rule
            .iter()
            .try_for_each(|rule| rule.require_start(after.start))?;
    }
    let recipients = [before.invitees(), hosts].concat();
    let dropped = super::skipping::check(&mut store, &target, &after, &input.start).await?;
    let mut plan = changing(schedule, &store, target, after, recipients, context);
    if let Some(dropped) = dropped {
        plan.targets.push(("Drops", dropped));
        plan.add_effect(Effect::Delete);
    }
    Ok(plan)
}

/// The plan for making `target` into `after`.
pub fn changing(
    schedule: Arc<Schedule>,
    store: &Store,
    target: Target,
    after: Event,
    recipients: Vec<String>,
    context: Context,
) -> Planned {
    if after.fields() == target.first.fields() {
        let (event, undo) = (after.whole(store), Undo::of(Fields::new()));
        let result = dated(Saved {
            event,
            undo,
            conflicts: Vec::new(),
        });
        let note =
            "Empty text changes nothing. To empty a field, name it in calendar.update's `clear`.";
        return target::unchanged(result.with_notes([note.to_owned()]));
    }
    let (mut targets, excerpt) = shown("Becomes", &after, &target.first, store);
    targets.insert(0, target.labelled(store));
    let mut plan = Planned::legacy(Effect::Write, "Change a calendar event", async move {
        let mut store = schedule.open(&context).await?;
        routes::require_unchanged(&mut store, &target).await?;
        let saved = routes::save(&mut store, Some(&target.first), &after, target.scope).await?;
        Ok(report(&mut store, Some(&target), &saved).await)
    });
    (plan.targets, plan.excerpt, plan.items_changed) = (targets, excerpt, 1);
    target::reaching(plan, recipients)
}

type Labelled = (&'static str, String);

/// For the dialog: the event and whatever else is new about it, and the start of new notes.
pub fn shown(
    label: &'static str,
    event: &Event,
    before: &Event,
    store: &Store,
) -> (Vec<Labelled>, Option<Labelled>) {
    let details = |event: &Event| {
        let whole = event.whole(store);
        let alarms = (!whole.alarms.is_empty()).then(|| whole.alarms.join(", "));
        [
            ("Location", whole.brief.location),
            ("URL", whole.url),
            ("Repeats", whole.brief.repeat.unwrap_or_default()),
            ("Alarms", alarms.unwrap_or_default()),
        ]
    };
    let was = details(before);
    let new = details(event)
        .into_iter()
        .filter(|detail| !was.contains(detail));
    let new = new.map(|(label, text)| {
        (
            label,
            if text.is_empty() {
                "none".to_owned()
            } else {
                text
            },
        )
    });
    let notes = (event.notes != before.notes)
        .then(|| Plan::excerpt_of("Notes", given(&event.notes).unwrap_or("none")));
    (
        [(label, event.headline(store))]
            .into_iter()
            .chain(new)
            .collect(),
        notes,
    )
}

/// The change is made by now, so trouble in looking for conflicts is only a note.
pub async fn report(store: &mut Store, target: Option<&Target>, saved: &Event) -> Output {
    let before = target.map(|target| &target.first);
    let (mut conflicts, mut notes) = (Vec::new(), Vec::new());
    if !saved.all_day
        && before.is_none_or(|before| (before.start, before.end) != (saved.start, saved.end))
    {
        match conflicts::of(store, saved).await {
            Ok(found) => {
                conflicts.extend(found.events.iter().map(|event| event.brief(store)));
                notes = found.notes;
            }
            Err(error) => notes.push(format!(
                "It is saved, but conflicts could not be checked: {error}"
            )),
        }
        notes.extend(
            saved
                .rule
                .as_ref()
                .map(|_| "Only this occurrence was checked for conflicts.".to_owned()),
        );
    }
    let has_conflicts = !conflicts.is_empty();
    let undo = target.map(|target| Undo::new(undoing(store, target, saved), false));
    let result = Saved {
        event: saved.whole(store),
        undo: undo.unwrap_or_default(),
        conflicts,
    };
    let output = dated(result).with_notes(notes);
    if has_conflicts {
        output.written_by_others()
    } else {
        output
    }
}

/// The arguments that make `saved` into what `target` was.
fn undoing(store: &Store, target: &Target, saved: &Event) -> Fields {
    let before = &target.first;
    let mut previous = change::old_values(&before.whole(store), &saved.whole(store));
    if previous.contains_key("start") {
        // A start alone would keep the new length.
        previous.insert("end".to_owned(), json!(before.whole(store))["end"].take());
    }
    if saved.detached {
        // Its series still has the rule.
        previous.shift_remove("repeat");
    }
    // No action changes both alarms and other fields.
    if previous.is_empty() {
        previous = alarm::undoing(&before.alarms, &saved.alarms);
    }
    let scope = match target.scope {
        _ if saved.rule.is_none() => None,
        Scope::This if before.repeats() => None,
        Scope::Following => Some("following"),
        _ => Some("series"),
    };
    previous.extend(scope.map(|scope| ("scope".to_owned(), json!(scope))));
    previous
}
