//! `contacts.create` and `contacts.update`. An edit touches only what it names.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::card::{Card, Contact, Entry};
use super::change::{Difference, Request};
use super::directory::Directory;
use super::fields::Fields;
use super::{APP, people, save};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, Undo, apply_one};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Content, Effect, Plan};
use crate::text::{Name, given, quoted};

const UPDATE: &str = "contacts.update";

pub fn create_action(mac: &Arc<Mac>) -> Action {
    let description = "Create a contact.";
    Action::new("contacts.create", Effect::Write, description, mac, create)
        .keywords("add new person save someone number email address book business card")
}

pub fn update_action(mac: &Arc<Mac>) -> Action {
    let description = "Edit a contact: set fields, or add or relabel a phone, email or address. To \
        replace one, put the old one in `remove`. The rest stays.";
    Action::new(UPDATE, Effect::Write, description, mac, update).keywords(
        "change fix correct rename person new number moved house birthday nickname job \
             address book",
    )
}

#[derive(Deserialize, JsonSchema)]
pub struct Update {
    /// An id, a name, "me" or "selected".
    id: String,
    #[serde(flatten)]
    fields: Fields,
    /// A line to add to the notes, keeping what they say.
    #[serde(default)]
    append_notes: String,
    /// Numbers, emails, addresses, URLs or related names to take off the card.
    #[serde(default)]
    remove: Vec<String>,
    /// Fields to empty, such as nickname.
    #[serde(default)]
    clear: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Updated {
    #[serde(flatten)]
    contact: Contact,
    #[serde(flatten)]
    undo: Undo,
}

async fn create(mac: Arc<Mac>, fields: Fields, context: Context) -> Result<Planned<Contact>> {
    let mut request = Request::new(&fields, &[], Vec::new(), &[])?;
    let text = |key| request.value_of(key)?.text();
    let personal = Vec::from_iter(["first_name", "last_name"].into_iter().filter_map(text));
    let mut name = personal.join(" ");
    if name.is_empty() {
        let nameless = Error::bad_input("Give `first_name`, `last_name` or `company`.");
        name = text("company").ok_or(nameless)?.to_owned();
        if request.value_of("is_company").is_none() {
            request.assign("is_company", true.into())?;
        }
    }
    let summary = format!("Create the contact {}", quoted(&name));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.returns(Content::Own)
        .show_excerpt("New values", &request.excerpt());
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let (names, key) = (session.get(people().to("name")).await?, Name::key(&name));
        let mut names = names.items().iter().filter_map(Value::text);
        let has_namesake = names.any(|own| Name::key(own) == key);
        let note =
            has_namesake.then(|| format!("Another contact is also called {}.", quoted(&name)));
        let mut difference = Difference::default();
        let assignments = request.assignments.iter();
        let properties = assignments.map(|own| (own.term, own.value.clone()));
        difference.ops = vec![Op::create(people(), "person", Value::record(properties))];
        difference.add(&Path::result_of(0), &request.additions);
        let change = Change::new(None, request, difference);
        let output = apply_one(CardEditor(session), change).await?;
        Ok(output.map(|created| created.contact).with_notes(note))
    }))
}

async fn update(mac: Arc<Mac>, input: Update, context: Context) -> Result<Planned<Updated>> {
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let mut directory = Directory::new(&mac, &context);
    let person = directory.one(&mut session, &input.id).await?;
    // An entry that we would refuse may be one that the card has already.
    let card = match input.fields.entries(&[]).is_err() || !input.remove.is_empty() {
        true => Some(Card::read(&mut session, &person.id).await?),
        false => None,
    };
    let present = card.as_ref().map_or(&[][..], |card| &card.entries);
    let mut request = Request::new(&input.fields, &input.clear, input.remove, present)?;
    request.appended = given(&input.append_notes).map(str::to_owned);
    if request.appended.is_some() && request.value_of("notes").is_some() {
        return Err(Error::bad_input(
            "`append_notes` keeps the notes, so do not also replace or clear `notes`.",
        ));
    }
    if request.appended.is_none()
        && request.assignments.is_empty()
        && request.additions.is_empty()
        && request.removals.is_empty()
    {
        return Err(Error::bad_input(
            "Give something to change. To empty a field, name it in `clear`.",
        ));
    }
    let summary = format!("Edit the contact {}", quoted(&person.name));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.show_excerpt("New values", &request.excerpt());
    let mut change = Change::new(Some(person.id.clone()), request, Difference::default());
    if let Some(card) = card {
        change.difference = Difference::between(&card, &change.request)?;
        plan.add_items("Remove", change.removed());
    }
    Ok(plan.commit(async move {
        let editor = CardEditor(APP.session(&mac, &context).await?);
        apply_one(editor, change).await
    }))
}

struct Change {
    is_new: bool,
    /// The card's id. For a new card, it is empty until Contacts has made the card.
    id: String,
    request: Request,
    difference: Difference,
    /// The app's error for the part of the change at which it stopped.
    refusal: Option<Error>,
}

impl Change {
    fn new(id: Option<String>, request: Request, difference: Difference) -> Self {
        Self {
            is_new: id.is_none(),
            id: id.unwrap_or_default(),
            request,
            difference,
            refusal: None,
        }
    }

    fn removed(&self) -> Vec<String> {
        self.difference.removed.iter().map(Entry::content).collect()
    }

    /// Adds the old values to an error, as a change that fails may have been made in part.
    fn with_old_values(&self, mut error: Error) -> Error {
        let previous = &self.difference.previous;
        if !previous.is_empty() {
            error.message += &format!(" The old values were: {}", json!(previous));
        }
        error
    }

    fn inverse(&self, undo: &Undo) -> Inverse {
        if self.is_new {
            Inverse::call("contacts.delete", json!({"ids": [self.id]}))
        } else if self.difference.ops.is_empty() {
            Inverse::NOTHING
        } else if !self.difference.is_reversible() {
            Inverse::Irreversible
        } else {
            undo.inverse(UPDATE, json!({"id": self.id}))
        }
    }
}

struct CardEditor(Session);

impl Editor for CardEditor {
    type Change = Change;
    type Done = Updated;

    /// The request is fitted to the card as it is now, so that it keeps what was added during a
    /// dialog. Only the entries to remove must be those that the dialog showed.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        if change.is_new {
            return Ok(true);
        }
        let (card, agreed) = (Card::read(&mut self.0, &change.id).await?, change.removed());
        change.request.append_to_notes_of(&card)?;
        change.difference = Difference::between(&card, &change.request)?;
        Ok(change.removed() == agreed)
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let sent = save::apply(&mut self.0, &change.difference.ops).await;
        let sent = sent.map_err(|error| match error.kind {
            ErrorKind::OutcomeUnknown => change.with_old_values(error),
            _ => error,
        })?;
        if change.is_new {
            if let (None, Some(refusal)) = (sent.results.first(), &sent.refusal) {
                return Err(refusal.clone());
            }
            change.id = self.0.id_of_new(sent.results.first()).await?;
        }
        change.refusal = sent.refusal;
        Ok(())
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Self::Done>> {
        let (request, difference) = (&change.request, &change.difference);
        let card = Card::read(&mut self.0, &change.id).await;
        let card = card.map_err(|error| change.with_old_values(error.unconfirmed()))?;
        let (contact, missed) = (card.shown(), difference.missed_by(&card, request));
        if !missed.is_empty() || change.refusal.is_some() {
            let refusal = change.refusal.as_ref();
            let why = refusal.map_or("The card may be read-only.", |it| &it.message);
            let error = Error::failed(format!(
                "Contacts did not keep the change to: {}. {why} The card is now: {}.",
                missed.join(", "),
                json!(contact)
            ));
            return Ok(ReadBack::Ignored(change.with_old_values(error)));
        }
        let undo = Undo {
            unchanged: difference.ops.is_empty(),
            ..Undo::of_fields(difference.previous.clone())
        };
        let notes = difference.note_on_replaced(request).into_iter();
        let notes = notes.chain(difference.note_on_kept()).collect();
        let inverse = change.inverse(&undo);
        Ok(ReadBack::Noted(Updated { contact, undo }, inverse, notes))
    }
}
