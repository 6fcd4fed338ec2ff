//! `calendar.attendees`, which invites and removes people. EventKit cannot change attendees, so the
//! change goes by Apple events on either route.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::event::{ACCEPTED, Attendee, Person, Scope};
use super::target::Target;
use super::{apple_events, edit};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::contacts::Lookup;
use crate::apps::eventkit::change::{Fields, ignored, old_members};
use crate::apps::eventkit::{Backend, Service};
use crate::apps::kit::{Editor, ReadBack, Undo, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::policy::{Effect, Plan};
use crate::text::handle::{self, Kind};
use crate::text::{choices, fold, given, quoted};

const ID: &str = "calendar.attendees";
const DELIVERY: &str = "Calendar and the account decide whether and when invitations go out.";

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Invite people to a calendar event, or remove them.";
    Action::new(ID, Effect::Send, description, service, plan)
        .keywords("invitation invitee guest participant uninvite meeting")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or its title.
    id: String,
    /// Must be series, if it repeats.
    scope: Option<Scope>,
    /// Email addresses or contacts' names to invite.
    #[serde(default)]
    add: Vec<String>,
    /// Email addresses or contacts' names to take off.
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Invited {
    id: String,
    attendees: Vec<Person>,
    #[serde(flatten)]
    undo: Undo,
}

fn has(attendees: &[Attendee], email: &str) -> bool {
    (attendees.iter()).any(|person| fold(person.email()) == fold(email))
}

/// Returns each address with its answer. Not having answered has several numbers.
fn state(attendees: &[Attendee]) -> Fields {
    let answer = |person: &Attendee| json!(person.status.max(ACCEPTED - 1));
    (attendees.iter().map(|it| (fold(it.email()), answer(it)))).collect()
}

fn require_invited(attendees: &[Attendee], emails: &[String]) -> Result<()> {
    let Some(absent) = emails.iter().find(|email| !has(attendees, email)) else {
        return Ok(());
    };
    let others = Vec::from_iter(attendees.iter().filter(|person| !person.me));
    Err(Error::not_found(format!(
        "{} is not invited. These are: [{}].",
        quoted(absent),
        choices(others.into_iter().map(Attendee::email))
    )))
}

async fn plan(
    service: Arc<Service>,
    mut input: Input,
    context: Context,
) -> Result<Planned<Invited>> {
    if input.add.is_empty() && input.remove.is_empty() {
        return Err(Error::bad_input("Give someone to `add` or `remove`."));
    }
    let mut plan = Plan::new(Effect::Write, "Change who is invited to an event");
    let (mut lookup, mut contacts) = (Lookup::new(&service.mac, &context), Vec::new());
    for person in input.add.iter_mut().chain(&mut input.remove) {
        if !person.contains('@') {
            let card = lookup.recipient(person, &[Kind::Email], None).await?;
            contacts.extend(card.name.map(|name| format!("{name} <{}>", card.handle)));
            *person = card.handle;
        }
    }
    if let Some(app) = lookup.app_read() {
        plan.add_app(app);
    }
    for email in &mut input.add {
        *email = handle::address(email)?;
    }
    let mut backend = service.open_to_plan(&context).await?;
    let target = Target::resolve(&mut backend, &input.id, input.scope).await?;
    target.require_whole_series("Attendees")?;
    let (mut add, remove, before) = (input.add, input.remove, target.first.attendees.clone());
    // If EventKit withholds an address, only the app can tell who is invited, so the commit checks.
    if before.iter().all(Attendee::has_address) {
        context.check_untouched(&input.id, || state(&before))?;
        require_invited(&before, &remove)?;
    }
    let mut seen = std::collections::HashSet::new();
    add.retain(|email| !has(&before, email) && seen.insert(fold(email)));
    target.add_to(&mut plan, &backend);
    for (label, list) in [("Invite", &add), ("Remove", &remove)] {
        plan.add_targets(label, (!list.is_empty()).then(|| list.join(", ")));
    }
    plan.add_targets("Contact", contacts);
    if let Some(notes) = given(&target.first.notes) {
        plan.show_excerpt("Notes", notes);
    }
    let mut recipients = [&target.first.invitees()[..], &add, &remove].concat();
    recipients.extend(backend.sharers(&target.first.calendar));
    edit::add_audience(&mut plan, recipients);
    let change = Change {
        target,
        add,
        remove,
        path: Path::app(),
        before,
    };
    if change.add.is_empty() && change.remove.is_empty() {
        let (invited, _) = change.result(&change.before);
        return Ok(edit::plan_nothing(Output::new(invited)));
    }
    if change.may_lose_an_answer() {
        plan.add_effect(Effect::Delete)
            .add_warning("Inviting someone again does not bring back their answer.");
    }
    Ok(plan.commit(async move {
        let inviter = Inviter(service.open(&context).await?, context);
        let output = apply_one(inviter, change).await?;
        Ok(output.with_notes([DELIVERY]))
    }))
}

struct Change {
    target: Target,
    add: Vec<String>,
    remove: Vec<String>,
    /// The event's path in the app. `is_current` sets this, and puts `before` in the app's order.
    path: Path,
    before: Vec<Attendee>,
}

impl Change {
    fn removes(&self, person: &Attendee) -> bool {
        (self.remove.iter()).any(|email| fold(email) == fold(person.email()))
    }

    /// Someone whose address EventKit withholds may be among those who are removed.
    fn may_lose_an_answer(&self) -> bool {
        let has_unknown = self.remove.iter().any(|email| !has(&self.before, email));
        let may_go =
            |person: &&Attendee| self.removes(person) || (has_unknown && !person.has_address());
        (self.before.iter().filter(may_go)).any(|person| person.status >= ACCEPTED)
    }

    fn result(&self, attendees: &[Attendee]) -> (Invited, Inverse) {
        let id = self.target.named.public_id();
        let mut previous = old_members(&self.remove, &self.add);
        if !previous.is_empty() && self.target.includes_later() {
            previous.insert("scope".to_owned(), "series".into());
        }
        let undo = Undo::of_fields(previous);
        let event = &self.target.first;
        let inverse = match self.may_lose_an_answer() {
            true => Inverse::Irreversible,
            false => undo.inverse(ID, json!({"id": event.id})),
        };
        let changed = self.add.iter().chain(&self.remove).map(|email| fold(email));
        let left = State::of_fields(&state(attendees), changed);
        let inverse = inverse.of(&event.id, &event.title, left);
        let invited = Invited {
            id,
            attendees: attendees.iter().map(Attendee::describe).collect(),
            undo,
        };
        (invited, inverse)
    }
}

struct Inviter(Backend, Context);

impl Editor for Inviter {
    type Change = Change;
    type Done = Invited;

    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        if !change.target.is_current(&mut self.0).await? {
            return Ok(false);
        }
        change.path = apple_events::path_of(&mut self.0, &change.target.first).await?;
        change.before = apple_events::attendees(self.0.session().await?, &change.path).await?;
        (self.1).check_untouched(&change.target.first.id, || state(&change.before))?;
        change.add.retain(|email| !has(&change.before, email));
        require_invited(&change.before, &change.remove).map(|()| true)
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let all = change.path.to("attendees");
        // Attendees are deleted from last to first, so that the remaining ones keep their
        // positions.
        let people = change.before.iter().enumerate().rev();
        let removed = people.filter(|(_, person)| change.removes(person));
        let mut ops = Vec::from_iter(removed.map(|(index, _)| Op::delete(all.at(index))));
        for email in &change.add {
            let attendee = Value::record([("email", email.as_str().into())]);
            ops.push(Op::create(all.clone(), "attendee", attendee));
        }
        self.0.send_changes(&ops).await
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Invited>> {
        let after = apple_events::attendees(self.0.session().await?, &change.path).await?;
        let has_added = change.add.iter().all(|email| has(&after, email));
        if !has_added || after.iter().any(|person| change.removes(person)) {
            return Ok(ReadBack::Ignored(ignored("attendees")));
        }
        let (invited, inverse) = change.result(&after);
        Ok(ReadBack::Applied(invited, inverse))
    }
}
