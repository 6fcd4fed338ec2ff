//! The arguments, plan, editor and result shared by the actions that create or change an event.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::event::{Event, EventDetails, EventSummary, Scope};
use super::exceptions::{self, Exceptions};
use super::target::Target;
use super::{apple_events, conflicts, inverse, routes, twin};
use crate::action::{Context, Inverse, Output, Planned};
use crate::apps::eventkit::attempt::{Attempt, MADE_EARLIER};
use crate::apps::eventkit::change::{self, ignored};
use crate::apps::eventkit::{Backend, Route, Rule, Service, alarm, moment};
use crate::apps::kit::{Dated, Editor, ReadBack, Undo, apply_one, dated};
use crate::error::{Error, Result};
use crate::macos::apple_events::Path;
use crate::policy::{Effect, Plan};
use crate::text::url::WebAddress;
use crate::text::{given, is_shown_as, quoted};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Details {
    location: String,
    notes: String,
    url: String,
    /// daily, weekdays, weekly, monthly, yearly or an RRULE.
    repeat: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    event: EventDetails,
    #[serde(flatten)]
    undo: Undo,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<EventSummary>,
    /// Why there may be more conflicts, or fewer.
    #[serde(skip_serializing_if = "String::is_empty")]
    conflicts_in_doubt: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_the_past: bool,
}

impl Details {
    /// Sets these details on `event`, and returns the host of a new URL.
    pub fn apply(&self, event: &mut Event) -> Result<Option<String>> {
        change::set_text(&mut event.location, &self.location);
        change::set_text(&mut event.notes, &self.notes);
        if let Some(text) = given(&self.repeat) {
            let first = event.first_day().max(moment::today());
            event.rule = Some(Rule::replacing(event.rule.as_ref(), text, first)?);
        }
        let url = self.url.trim();
        if url.is_empty() || url == event.url || is_shown_as(&event.url, &self.url) {
            return Ok(None);
        }
        event.url = url.to_owned();
        web_host(url).map(Some)
    }
}

/// Returns a URL's host. The URL is saved as written, so it is refused unless macOS and a browser
/// would read it alike.
fn web_host(url: &str) -> Result<String> {
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    if is_web && url.chars().all(|c| c.is_ascii_graphic() && c != '\\') {
        return Ok(WebAddress::parse(url)?.host);
    }
    Err(Error::bad_input(format!(
        "`url` must be a percent-encoded http or https address, not {}. Put any other in `notes`.",
        quoted(url)
    )))
}

/// Makes a plan a send to the people and hosts that would see the change, if there are any.
pub fn add_audience(plan: &mut Plan, mut recipients: Vec<String>) {
    recipients.sort();
    plan.add_recipients(recipients);
}

/// Declares a new link to `host`. Calendar fetches nothing, so in the user's own event it is text, as
/// it would be in the notes. An invitee's mail may preview it, and pass the whole URL to the host.
pub fn add_link(plan: &mut Plan, host: Option<String>) {
    match host {
        Some(host) if plan.recipients().is_empty() => plan.link_to(host),
        host => plan.add_recipients(host),
    };
}

/// Returns the plan for a change that has nothing to do, so that nobody is asked or told.
pub fn plan_nothing<T: Send + 'static>(output: Output<T>) -> Planned<T> {
    let plan = Plan::new(Effect::Read, "Leave the event as it is");
    plan.commit(async { Ok(output.with_inverse(Inverse::NOTHING)) })
}

/// An event's present state, if it exists yet, and the state that it should have.
pub struct Change {
    pub target: Option<Target>,
    pub after: Event,
    /// Whether it is given a start that has passed.
    pub is_past: bool,
    /// Whether it loses something that no call can put back.
    pub is_lossy: bool,
    /// The first occurrence of the series, if the change splits it.
    pub earlier: Option<Event>,
    /// The detached occurrences that have to follow a change to their whole series.
    pub followers: Vec<Event>,
    /// The new event, if an earlier call that was not confirmed has made it already.
    pub twin: Option<Event>,
}

impl Change {
    pub fn new(target: Option<Target>, after: Event) -> Self {
        Self {
            is_past: target.is_none() && after.starts().has_passed(),
            is_lossy: false,
            earlier: None,
            followers: Vec::new(),
            twin: None,
            target,
            after,
        }
    }

    fn before(&self) -> Option<&Event> {
        self.target.as_ref().map(|target| &target.first)
    }

    fn scope(&self) -> Scope {
        (self.target.as_ref()).map_or(Scope::This, |target| target.scope)
    }

    /// Returns whether the change adds an email alarm. Only the app knows the user's address, so
    /// such a change goes by Apple events on either route.
    pub fn adds_email_alarm(&self) -> bool {
        let mut emails = self.after.alarms.iter().filter(|alarm| alarm.mail);
        emails.any(|alarm| self.before().is_some_and(|it| !it.alarms.contains(alarm)))
    }

    /// Returns the plan that shows this change to the user. `recipients` are those who would see
    /// it.
    pub fn plan(&self, backend: &Backend, mut recipients: Vec<String>) -> Plan {
        let (summary, label) = match self.target {
            Some(_) => ("Change a calendar event", "Becomes"),
            None => ("Add an event to the calendar", "Event"),
        };
        let mut plan = Plan::new(Effect::Write, summary);
        if let Some(target) = &self.target {
            target.add_to(&mut plan, backend);
        }
        plan.add_target(label, self.after.headline(backend));
        let details = |event: &Event| {
            let rule = event.rule.as_ref().map(Rule::to_string);
            [
                ("Location", event.location.clone()),
                ("URL", event.url.clone()),
                ("Repeats", rule.unwrap_or_default()),
                ("Time zone", event.zone.clone().unwrap_or_default()),
                ("Alarms", alarm::describe(&event.alarms).join(", ")),
            ]
        };
        let before = self.before().cloned().unwrap_or_default();
        for ((label, new), (_, old)) in details(&self.after).into_iter().zip(details(&before)) {
            if new != old {
                plan.add_target(label, given(&new).unwrap_or("none"));
            }
        }
        let home = self.before().map(|own| &*own.calendar);
        let audience = backend.audience(home, &self.after.calendar);
        let brings_notes = !audience.is_empty() && home != Some(&self.after.calendar);
        recipients.extend(audience);
        if self.after.notes != before.notes || (brings_notes && !before.notes.is_empty()) {
            plan.show_excerpt("Notes", given(&self.after.notes).unwrap_or("none"));
        }
        add_audience(&mut plan, recipients);
        plan
    }

    /// Makes the plan a `delete` if an undo could not write all the old values again.
    fn declare_losses(&mut self, plan: &mut Plan, backend: &Backend) {
        let (before, after) = (self.before().cloned().unwrap_or_default(), &self.after);
        // An email alarm can be added only to a single event or a whole series.
        let can_add_email = !before.repeats() || self.scope() != Scope::This;
        let mut lost = alarm::lost(&before.alarms, &after.alarms, can_add_email);
        let replaces_rule = self.earlier.is_some() || before.rule != after.rule;
        let rule = before.rule.as_ref().filter(|_| replaces_rule);
        lost.extend(rule.filter(|it| !it.suits_eventkit()).map(Rule::to_string));
        lost.extend((replaces_rule && before.has_unreadable_rule).then(|| "its repeats".into()));
        if !lost.is_empty() {
            plan.add_effect(Effect::Delete)
                .add_target("Removed for good", lost.join(", "));
            self.is_lossy = true;
        }
        // Only EventKit can end or delete a series.
        if backend.route() == Route::AppleEvents && !before.repeats() && self.after.rule.is_some() {
            backend.declare_final(plan);
            self.is_lossy = true;
        }
    }

    /// Reads what the change needs to know besides its own event.
    async fn look_around(&mut self, backend: &mut Backend, context: &Context) -> Result<()> {
        if let Some(target) = &self.target {
            self.earlier = target.earlier_part(backend).await?;
            let is_whole = target.includes_later() && self.earlier.is_none();
            if is_whole && !self.is_lossy && backend.route() == Route::EventKit {
                let series = &target.first;
                self.followers = Exceptions::read(backend, series, series.start)
                    .await?
                    .restored;
            }
        } else if let Some(attempt) = Attempt::before(context)
            && let Some(twin) = twin::find(backend, attempt, &self.after).await?
        {
            // Apple events add the alarms afterwards, so those may be missing.
            let mut missing = std::mem::replace(&mut self.after, twin.clone()).alarms;
            missing.retain(|alarm| !twin.alarms.contains(alarm));
            self.after.alarms.extend(missing);
            self.twin = Some(twin);
        }
        Ok(())
    }

    async fn inverse(&self, backend: &mut Backend, saved: &Event) -> Result<Inverse> {
        match (self.before(), &self.earlier) {
            _ if self.is_lossy => Ok(Inverse::Irreversible),
            (None, _) => Ok(inverse::of_new(backend, saved)),
            (Some(before), Some(series)) => inverse::of_split(backend, series, before, saved).await,
            (Some(before), None) if before.repeats() && self.scope() == Scope::This => {
                Ok(inverse::of_occurrence(backend, before, saved))
            }
            (Some(before), None) => inverse::of_whole(backend, before, saved).await,
        }
    }

    /// Makes this change the commit of `plan`, unless the event is already as it should be.
    pub async fn commit(
        mut self,
        mut plan: Plan,
        backend: &mut Backend,
        service: Arc<Service>,
        context: Context,
    ) -> Result<Planned<Dated<Saved>>> {
        let state = |own: &Event| (own.fields(), own.zone.clone());
        if self.before().map(state) == Some(state(&self.after)) {
            let saved = Saved {
                event: self.after.whole(backend),
                undo: Undo::of(None),
                conflicts: Vec::new(),
                conflicts_in_doubt: String::new(),
                in_the_past: false,
            };
            return Ok(plan_nothing(Output::new(dated(saved)).with_notes([
                "Empty text changes nothing. To empty a field, name it in calendar.update's `clear`.",
            ])));
        }
        backend.note_place(&self.after.calendar);
        self.look_around(backend, &context).await?;
        self.declare_losses(&mut plan, backend);
        Ok(plan.commit(async move {
            let saver = Saver {
                backend: service.open(&context).await?,
                path_in_app: None,
            };
            Ok(apply_one(saver, self).await?.map(dated))
        }))
    }
}

struct Saver {
    backend: Backend,
    /// The event's path in the app, set when an email alarm is written and used to read it back.
    path_in_app: Option<Path>,
}

impl Editor for Saver {
    type Change = Change;
    type Done = Saved;

    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        match &change.target {
            Some(target) => target.is_current(&mut self.backend).await,
            None => Ok(true),
        }
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let (backend, after) = (&mut self.backend, &change.after);
        if let Some(twin) = &change.twin {
            if twin.alarms != after.alarms {
                routes::save(backend, Some(twin), after, Scope::Series).await?;
            }
            return Ok(());
        }
        let Some(before) = change.before().filter(|_| change.adds_email_alarm()) else {
            change.after.id = routes::save(backend, change.before(), after, change.scope()).await?;
            let Some(before) = change.before() else {
                return Ok(());
            };
            let carried = exceptions::carry(backend, &change.followers, before, &change.after);
            return carried.await.map_err(Error::unconfirmed);
        };
        let path = (self.path_in_app).insert(apple_events::path_of(backend, before).await?);
        let written = apple_events::change_alarms(backend, path, &before.alarms, &after.alarms);
        written.await.map_err(Error::unconfirmed)
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Self::Done>> {
        let (backend, after) = (&mut self.backend, &change.after);
        let saved = match &self.path_in_app {
            Some(path) => {
                let mut saved = after.clone();
                saved.alarms = apple_events::alarms(backend.session().await?, path).await?;
                Some(saved.normalised())
            }
            None => routes::find_again(backend, after, change.scope()).await?,
        };
        let Some(mut saved) = saved else {
            let what = format!("the event {} at that time, in that calendar", after.id);
            return Ok(ReadBack::Ignored(ignored(&what)));
        };
        // What was just written is no guess.
        saved.unconfirmed = false;
        let was = change.before().cloned().unwrap_or_default();
        if let Err(error) = change::verify(&was.fields(), &after.fields(), &saved.fields()) {
            return Ok(ReadBack::Ignored(error));
        }
        let (mut conflicts, mut notes) = (Vec::new(), Vec::new());
        if !saved.all_day && (was.start, was.end) != (saved.start, saved.end) {
            // The change is made by now, so trouble in looking for conflicts is no error.
            match conflicts::find(backend, &saved).await {
                Ok(found) => (conflicts, notes) = found,
                Err(error) => notes.push(format!(
                    "It is saved, but conflicts could not be checked: {error}"
                )),
            }
            if saved.rule.is_some() {
                notes.push("Only this occurrence was checked for conflicts.".to_owned());
            }
        }
        let undo = match &change.target {
            Some(target) => previous(backend, target, &saved),
            None => Undo::EMPTY,
        };
        let mut remarks = Vec::from_iter(change.is_past.then(|| moment::past_note(saved.starts())));
        remarks.extend(change.twin.as_ref().map(|_| MADE_EARLIER.to_owned()));
        let inverse = change
            .inverse(backend, &saved)
            .await
            .unwrap_or_else(|error| {
                remarks.push(format!("It is saved, but cannot be undone: {error}"));
                Inverse::Irreversible
            });
        let result = Saved {
            event: saved.whole(backend),
            undo,
            conflicts,
            conflicts_in_doubt: notes.join(" "),
            in_the_past: change.is_past,
        };
        Ok(ReadBack::Noted(result, inverse, remarks))
    }
}

/// Returns the arguments that make `saved` into what `target` was.
fn previous(backend: &Backend, target: &Target, saved: &Event) -> Undo {
    let before = &target.first;
    let mut previous = change::old_values(&before.whole(backend), &saved.whole(backend));
    if let Some(start) = start_in_old_zone(before, saved) {
        previous.insert("start".to_owned(), json!(start));
    }
    if previous.contains_key("start") {
        // A start alone would keep the new length.
        previous.insert("end".to_owned(), json!(before.ends().to_string()));
    }
    if saved.detached {
        // A detached occurrence has no rule, but its series still does, so none needs restoring.
        previous.shift_remove("repeat");
    }
    // No action changes both alarms and other fields.
    if previous.is_empty() {
        previous = alarm::arguments_between(&saved.alarms, &before.alarms);
    }
    let scope = match target.scope {
        _ if saved.rule.is_none() || previous.is_empty() => None,
        Scope::This if before.repeats() => None,
        Scope::Following => Some("following"),
        _ => Some("series"),
    };
    previous.extend(scope.map(|scope| ("scope".to_owned(), json!(scope))));
    Undo::changed(previous)
}

/// Returns the old start with the name of its zone, if the series has been given another.
fn start_in_old_zone(before: &Event, saved: &Event) -> Option<String> {
    let is_rezoned = moment::drift_apart(&before.time_zone(), &saved.time_zone(), before.start);
    (is_rezoned && !before.all_day && !saved.all_day).then(|| before.first_time().to_string())
}
