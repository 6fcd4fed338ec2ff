//! The plan, editor and result shared by the actions that create or change a reminder.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::apple_events::{as_read, read_flag};
use super::reminder::{Reminder, ReminderDetails};
use super::{inverse, routes};
use crate::action::{Context, Inverse};
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::attempt::MADE_EARLIER;
use crate::apps::eventkit::change::{self, Fields, ignored};
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::eventkit::{Backend, Route, Rule, Service, alarm};
use crate::apps::kit::{Editor, ReadBack, Undo};
use crate::error::Result;
use crate::policy::{Effect, Plan};
use crate::text::{counted, shorten};

/// How much of its notes a dialog shows for each reminder that others get to see.
const NOTES_SHOWN: usize = 200;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    reminder: ReminderDetails,
    #[serde(flatten)]
    undo: Undo,
    /// What completing a repeating reminder does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub moved_to_next_date: bool,
    /// An early alarm, which the app shows in place of the due date.
    app_shows_alarm: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_the_past: bool,
}

/// The action whose arguments describe a change, in its dialog and in its result.
#[derive(Clone, Copy)]
pub enum Via {
    Update,
    Alarms,
}

impl Via {
    /// The arguments that turn one state of a reminder into another.
    fn arguments(self, backend: &Backend, from: &Reminder, into: &Reminder) -> Fields {
        if let Self::Alarms = self {
            return alarm::arguments_between(&from.alarms, &into.alarms);
        }
        let mut arguments = change::old_values(&into.whole(backend), &from.whole(backend));
        if let Some(due) = due_with_zone(from, into) {
            arguments.insert("due".to_owned(), json!(due));
        }
        let mut also_clear = Vec::new();
        // Passing only a day would keep the time, so the due date is cleared as well.
        if let (Some(Moment::At(_)), Some(Moment::Day(_))) = (from.due, into.due) {
            also_clear.push(json!("due"));
        }
        // The alarms are named only if moving the due date would not give the wanted ones by
        // itself.
        let [left, wanted] = [from.with_due(into.due), into.clone()].map(|mut own| {
            own.alarms.retain(|alarm| alarm.place.is_none());
            own.normalised().alarms
        });
        if left != wanted && !wanted.is_empty() {
            arguments.insert("alarms".to_owned(), json!(alarm::describe(&wanted)));
        } else if left != wanted && backend.route() == Route::EventKit {
            // This is only for EventKit, since Apple events cannot remove an alarm and the whole
            // call would fail.
            also_clear.push(json!("alarms"));
        }
        if !also_clear.is_empty()
            && let Value::Array(clear) = arguments.entry("clear").or_insert(json!([]))
        {
            clear.extend(also_clear);
        }
        arguments
    }
}

/// Returns the due time of `into` with the name of its zone, if `from` repeats in another.
fn due_with_zone(from: &Reminder, into: &Reminder) -> Option<String> {
    let has_zone = into.rule.is_some() && matches!(into.due, Some(Moment::At(_)));
    let due = into.first_time().filter(|_| has_zone)?;
    (from.foreign_zone() != into.foreign_zone()).then(|| due.to_string())
}

/// A reminder's present state, if it exists yet, and the state that it should have.
pub struct Change {
    pub before: Option<Reminder>,
    pub after: Reminder,
    /// The reminder's id once it is written, which a move can change.
    saved_id: Option<String>,
    /// The alarms at a place that we made, with their coordinates.
    pub places: Vec<Alarm>,
    /// The new reminder, if an earlier call that was not confirmed has made it already.
    twin: Option<Reminder>,
}

impl Change {
    pub fn new(backend: &Backend, before: Option<Reminder>, after: Reminder) -> Result<Self> {
        for reminder in before.iter().chain([&after]) {
            backend.writable(&reminder.list)?;
            backend.note_place(&reminder.list);
        }
        require_route(backend, &before.clone().unwrap_or_default(), &after)?;
        let mut places = after.alarms.clone();
        places.retain(|alarm| alarm.circle.is_some());
        Ok(Self {
            before,
            after,
            saved_id: None,
            places,
            twin: None,
        })
    }

    /// Makes `twin` the new reminder. Its flag may be missing, as that can be a write of its own.
    pub fn adopt(&mut self, twin: Reminder) {
        self.after = Reminder {
            flagged: self.after.flagged.or(twin.flagged),
            ..twin.clone()
        };
        self.twin = Some(twin);
    }

    /// Describes what the change removes that no undo could write again.
    fn losses(&self) -> Vec<String> {
        let Some(before) = &self.before else {
            return Vec::new();
        };
        let mut unknown = before.alarms.clone();
        unknown.retain(|alarm| !self.places.iter().any(|it| it.is_read_as(alarm)));
        let mut lost = alarm::lost(&unknown, &self.after.alarms, false);
        let rule = before
            .rule
            .as_ref()
            .filter(|_| before.rule != self.after.rule);
        lost.extend(rule.filter(|it| !it.suits_eventkit()).map(Rule::to_string));
        lost
    }

    /// Whether this route can make the change, but not the opposite one.
    fn is_one_way(&self, backend: &Backend) -> bool {
        (self.before.as_ref()).is_some_and(|it| require_route(backend, &self.after, it).is_err())
    }

    /// Returns whether the reminder is already as it should be.
    fn is_empty(&self) -> bool {
        self.before.as_ref().map(Reminder::fields) == Some(self.after.fields())
    }

    /// Returns the id and the list under which the reminder can be read now.
    fn location(&self) -> Option<(&String, &String)> {
        let saved = self.saved_id.as_ref().map(|id| (id, &self.after.list));
        saved.or(self.before.as_ref().map(|own| (&own.id, &own.list)))
    }
}

/// Refuses a change that Apple events would drop in silence.
fn require_route(backend: &Backend, from: &Reminder, into: &Reminder) -> Result<()> {
    if into.rule != from.rule {
        backend.require_eventkit("A repeating reminder")?;
    }
    if into.due.is_none() && from.due.is_some() {
        backend.require_eventkit("Clearing a due date")?;
    }
    let is_one_date =
        matches!(&into.alarms[..], [only] if only.at.is_some() && only.place.is_none());
    if into.alarms != from.alarms && !is_one_date {
        backend.require_eventkit(
            "Removing a reminder's time or alarm, or adding one at a place or a second one,",
        )?;
    }
    Ok(())
}

/// Returns the plan for a batch of changes. `verb` starts the summary, as in "Add 3 reminders".
pub fn plan<'a>(
    backend: &Backend,
    verb: &str,
    changes: impl Iterator<Item = &'a Change>,
    via: Via,
) -> Plan {
    let changes = Vec::from_iter(changes);
    let summary = format!("{verb} {}", counted(changes.len(), "reminder"));
    let mut plan = Plan::new(Effect::Write, summary);
    let shown = changes
        .iter()
        .map(|it| it.before.as_ref().unwrap_or(&it.after));
    let edited = changes
        .iter()
        .filter(|it| it.before.is_none() || !it.is_empty());
    plan.add_items("Reminder", shown.map(|own| own.headline(backend)))
        .changes_items(edited.count());
    if changes.iter().any(|it| it.is_one_way(backend)) {
        backend.declare_final(&mut plan);
    }
    for change in changes.iter().filter(|it| !it.is_empty()) {
        let (Change { before, after, .. }, lost) = (change, change.losses());
        if !lost.is_empty() {
            plan.add_effect(Effect::Delete)
                .add_items("Removed for good", [lost.join(", ")]);
        }
        let home = before.as_ref().map(|own| &*own.list);
        let audience = backend.audience(home, &after.list);
        if audience.is_empty() {
            continue;
        }
        plan.add_recipients(audience);
        if home != Some(&after.list) && !after.notes.is_empty() {
            plan.add_items("Notes", [shorten(&after.notes, NOTES_SHOWN)]);
        }
    }
    let arguments = |it: &&Change| Some(via.arguments(backend, it.before.as_ref()?, &it.after));
    let mut described = changes.iter().filter_map(arguments);
    if let Some(first) = described.find(|it| !it.is_empty()) {
        plan.show_excerpt("Becomes", &Value::from(first).to_string());
    }
    plan
}

/// The reminders of a batch as they were last read, all in one go.
pub struct Snapshot {
    pub backend: Backend,
    reminders: Vec<Reminder>,
}

impl Snapshot {
    pub async fn open(service: &Service, context: Context) -> Result<Self> {
        let (backend, reminders) = (service.open(&context).await?, Vec::new());
        Ok(Self { backend, reminders })
    }

    /// Reads the reminders with these ids, each of which is given with its list.
    pub async fn read(&mut self, locations: Vec<(&String, &String)>) -> Result<()> {
        let ids = Vec::from_iter(locations.iter().map(|(id, _)| (*id).clone()));
        let mut lists = self.backend.container_ids();
        lists.retain(|list| locations.iter().any(|(_, home)| *home == list));
        self.reminders = routes::with_ids(&mut self.backend, &lists, &ids).await?;
        Ok(())
    }

    pub fn get(&self, id: &str) -> Option<Reminder> {
        routes::pick(&self.reminders, id)
    }

    pub fn has_unchanged(&self, planned: &Reminder) -> bool {
        self.get(&planned.id).is_some_and(|mut now| {
            // EventKit gives no flag, so the planned flag is assumed to be unchanged.
            now.flagged = now.flagged.or(planned.flagged);
            now == *planned
        })
    }
}

pub struct Saver(Snapshot, Via);

impl Saver {
    pub async fn open(service: &Service, context: Context, via: Via) -> Result<Self> {
        Ok(Self(Snapshot::open(service, context).await?, via))
    }
}

impl Editor for Saver {
    type Change = Change;
    type Done = Saved;

    const READS_IN_BULK: bool = true;

    async fn read_all(&mut self, changes: &[&Change]) -> Result<()> {
        let locations = changes.iter().filter_map(|it| it.location()).collect();
        self.0.read(locations).await
    }

    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        Ok(change.before.iter().all(|own| self.0.has_unchanged(own)))
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let present = change.before.as_ref().or(change.twin.as_ref());
        let id = routes::save(&mut self.0.backend, present, &change.after).await?;
        change.saved_id = Some(id);
        Ok(())
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Saved>> {
        let Some(mut saved) = change.saved_id.as_ref().and_then(|id| self.0.get(id)) else {
            return Ok(ReadBack::Ignored(ignored("the reminder, in that list")));
        };
        let (backend, via, mut wanted) = (&mut self.0.backend, self.1, change.after.clone());
        if wanted.flagged.is_some() {
            read_flag(backend, &mut saved).await?;
        }
        if backend.route() == Route::AppleEvents {
            wanted.due = wanted.due.map(as_read);
        }
        // Completing a repeating reminder moves it on to its next date instead.
        let dates = saved.due.zip(wanted.due);
        if wanted.completed && dates.is_some_and(|(next, due)| next.start() > due.start()) {
            (wanted.completed, wanted.due) = (saved.completed, saved.due);
            wanted.alarms.clone_from(&saved.alarms);
        }
        let was = change.before.clone().unwrap_or_default();
        // A move that made a copy has to bring along all that did not change, too.
        let blank = (was.id != saved.id).then(Reminder::default);
        for from in blank.iter().chain([&was]) {
            if let Err(error) = change::verify(&from.fields(), &wanted.fields(), &saved.fields()) {
                return Ok(ReadBack::Ignored(error));
            }
        }
        let past = (change.after.due).filter(|due| Some(*due) != was.due && due.has_passed());
        let (undo, inverse) = match &change.before {
            None => (Undo::EMPTY, inverse::of_new(backend, &saved)),
            Some(before) => {
                let inverse = match change.is_one_way(backend) || !change.losses().is_empty() {
                    true => Inverse::Irreversible,
                    false => inverse::of_change(backend, before, &saved, &change.places),
                };
                match inverse == Inverse::NOTHING {
                    true => (Undo::of(None), inverse),
                    false => (
                        Undo::changed(via.arguments(backend, &saved, before)),
                        inverse,
                    ),
                }
            }
        };
        let result = Saved {
            reminder: saved.whole(backend),
            undo,
            moved_to_next_date: change.after.completed && !saved.completed,
            app_shows_alarm: saved.early_alarm().map(|time| Moment::At(time).to_string()),
            in_the_past: past.is_some(),
        };
        let mut notes = Vec::from_iter(past.map(moment::past_note));
        notes.extend(change.twin.as_ref().map(|_| MADE_EARLIER.to_owned()));
        Ok(ReadBack::Noted(result, inverse, notes))
    }
}
