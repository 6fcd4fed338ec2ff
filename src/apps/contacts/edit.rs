//! `contacts.create` and `contacts.update`. An edit touches only what it names.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::card::{Card, Contact, Entry};
use super::change::{Difference, Request, Undo};
use super::directory::Directory;
use super::fields::{Assignment, Fields};
use super::{APP, people, save};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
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
    let mut request = Request::new(&fields, &[], Vec::new())?;
    let given = |key: &str| {
        request
            .assignments
            .iter()
            .find(|own| own.key == key)
            .map(|own| &own.value)
    };
    let text = |key: &&str| given(key)?.text();
    let personal: Vec<_> = ["first_name", "last_name"]
        .iter()
        .filter_map(text)
        .collect();
    let name = match (personal.join(" "), text(&"company")) {
        (name, _) if !name.is_empty() => name,
        (_, Some(company)) => company.to_owned(),
        _ => {
            return Err(Error::bad_input(
                "Give `first_name`, `last_name` or `company`.",
            ));
        }
    };
    if personal.is_empty() && given("is_company").is_none() {
        request.assignments.push(Assignment {
            value: true.into(),
            ..Assignment::clearing("is_company")?
        });
    }
    let mut plan = Plan::new(
        Effect::Write,
        format!("Create the contact {}", quoted(&name)),
    );
    plan.returns(Content::Own)
        .changes_items(0)
        .show_excerpt("New values", &request.excerpt());
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let (names, key) = (session.get(people().to("name")).await?, Name::key(&name));
        let mut names = names.items().iter().filter_map(Value::text);
        let has_namesake = names.any(|own| Name::key(own) == key);
        let note =
            has_namesake.then(|| format!("Another contact is also called {}.", quoted(&name)));
        let output = apply_one(CardEditor(session), Change::new(None, request)).await?;
        Ok(output.map(|(created, _)| created.contact).with_notes(note))
    }))
}

async fn update(mac: Arc<Mac>, input: Update, context: Context) -> Result<Planned<Updated>> {
    let mut request = Request::new(&input.fields, &input.clear, input.remove)?;
    request.appended = given(&input.append_notes).map(str::to_owned);
    if request.appended.is_some() && request.assignments.iter().any(|own| own.key == "notes") {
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
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let person = Directory::new(&mac, &context)
        .one(&mut session, &input.id)
        .await?;
    let mut plan = Plan::new(
        Effect::Write,
        format!("Edit the contact {}", quoted(&person.name)),
    );
    plan.show_excerpt("New values", &request.excerpt());
    let mut change = Change::new(Some(person.id.clone()), request);
    if !change.request.removals.is_empty() {
        let card = Card::read(&mut session, &person.id).await?;
        change.difference = Difference::between(&card, &change.request)?;
        plan.add_targets("Remove", change.removed());
    }
    Ok(plan.commit(async move {
        let editor = CardEditor(APP.session(&mac, &context).await?);
        let mut output = apply_one(editor, change).await?;
        output.notes.append(&mut output.value.1);
        Ok(output.map(|(updated, _)| updated))
    }))
}

struct Change {
    is_new: bool,
    /// Empty until Contacts has made a new card.
    id: String,
    request: Request,
    difference: Difference,
    /// The app's error for the part of the change at which it stopped.
    refusal: Option<Error>,
}

impl Change {
    fn new(id: Option<String>, request: Request) -> Self {
        Self {
            is_new: id.is_none(),
            id: id.unwrap_or_default(),
            request,
            difference: Difference::default(),
            refusal: None,
        }
    }

    fn removed(&self) -> Vec<String> {
        self.difference.removed.iter().map(Entry::content).collect()
    }

    /// A change that fails may have been made in part, and then only its error has the old values.
    fn with_old_values(&self, error: Error) -> Error {
        let previous = &self.difference.previous;
        if self.is_new || error.kind == ErrorKind::Refused || previous.is_empty() {
            return error;
        }
        Error::new(
            error.kind,
            format!("{error} The old values were: {}", json!(previous)),
        )
    }

    fn inverse(&self) -> Inverse {
        if self.is_new {
            Inverse::call("contacts.delete", json!({"ids": [self.id]}))
        } else if self.difference.ops.is_empty() {
            Inverse::NOTHING
        } else if self.difference.is_irreversible {
            Inverse::Irreversible
        } else {
            let mut arguments = json!(self.difference.previous);
            arguments["id"] = json!(self.id);
            Inverse::call(UPDATE, arguments)
        }
    }
}

struct CardEditor(Session);

impl Editor for CardEditor {
    type Change = Change;
    /// The result and its notes.
    type Done = (Updated, Vec<String>);

    /// The request is fitted to the card as it is now, so that it keeps what was added during a
    /// dialog. Only the entries to remove must be those that the dialog showed.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        if change.is_new {
            let Change {
                request,
                difference,
                ..
            } = change;
            let properties = request
                .assignments
                .iter()
                .map(|own| (own.term, own.value.clone()));
            difference.ops = vec![Op::create(people(), "person", Value::record(properties))];
            difference.add(&Path::result_of(0), &request.additions);
            return Ok(true);
        }
        let (card, agreed) = (Card::read(&mut self.0, &change.id).await?, change.removed());
        change.request.append_to_notes_of(&card)?;
        change.difference = Difference::between(&card, &change.request)?;
        Ok(change.removed() == agreed)
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let sent = save::apply(&mut self.0, &change.difference.ops).await;
        let sent = sent.map_err(|error| change.with_old_values(error))?;
        if change.is_new {
            if let (None, Some(refusal)) = (sent.results.first(), &sent.refusal) {
                return Err(refusal.clone());
            }
            let id = save::new_id(&mut self.0, sent.results.first()).await;
            change.id = id.map_err(Error::unconfirmed)?;
        }
        change.refusal = sent.refusal;
        Ok(())
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Self::Done>> {
        let Change {
            request,
            difference,
            ..
        } = change;
        let card = Card::read(&mut self.0, &change.id).await;
        let card = card.map_err(|error| change.with_old_values(error))?;
        let (contact, missed) = (card.shown(), difference.missed_by(&card, request));
        if !missed.is_empty() || change.refusal.is_some() {
            let why = change
                .refusal
                .as_ref()
                .map_or("The card may be read-only.", |it| &it.message);
            let error = Error::failed(format!(
                "Contacts did not keep the change to: {}. {why} The card is now: {}.",
                missed.join(", "),
                json!(contact)
            ));
            return Ok(ReadBack::Ignored(change.with_old_values(error)));
        }
        let undo = Undo {
            unchanged: difference.ops.is_empty(),
            previous: difference.previous.clone(),
        };
        let notes = [
            difference.note_on_replaced(request),
            difference.note_on_kept(),
        ];
        let notes = notes.into_iter().flatten().collect();
        Ok(ReadBack::Applied(
            (Updated { contact, undo }, notes),
            change.inverse(),
        ))
    }
}
