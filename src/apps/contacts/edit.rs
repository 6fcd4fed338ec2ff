//! `contacts.create` and `contacts.update`. An edit touches only what it names.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::card::{Card, Contact, Entry};
use super::change::{Difference, Request};
use super::directory::Directory;
use super::fields::Fields;
use super::{APP, delete, people, restore, save};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{EarlierAttempt, Editor, Mac, ReadBack, Undo, apply_one};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Content, Effect, Plan};
use crate::text::{Name, given, quoted};

const CREATE: &str = "contacts.create";
const UPDATE: &str = "contacts.update";

pub fn create_action(mac: &Arc<Mac>) -> Action {
    let description = "Create a contact.";
    Action::new(CREATE, Effect::Write, description, mac, create)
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
        if let Some(attempt) = EarlierAttempt::at(&context)
            && let Some(card) = made_by(attempt, &mut session, &request).await?
        {
            // The attempt may have stopped part way, so the card gets whatever it lacks.
            let remake = request.accounts_for(&card).then(|| json!(fields));
            let mut change = Change::new(Some(card.id), request, Difference::default());
            change.remake = remake;
            let output = apply_one(CardEditor::new(session, &context), change).await?;
            let mut output = output.map(|created| created.contact);
            output.notes = vec![attempt.note()];
            return Ok(output);
        }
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
        let mut change = Change::new(None, request, difference);
        change.remake = Some(json!(fields));
        let output = apply_one(CardEditor::new(session, &context), change).await?;
        Ok(output.map(|created| created.contact).with_notes(note))
    }))
}

/// Finds the newest card that was made since the attempt and has all the fields of the request.
async fn made_by(
    attempt: EarlierAttempt,
    session: &mut Session,
    request: &Request,
) -> Result<Option<Card>> {
    const MADE: &str = "creation date";
    let table = session.columns(&people(), &["id"], &[MADE]).await?;
    let mut recent = Vec::from_iter(
        table
            .rows()
            .filter(|it| attempt.precedes(it.get(MADE).date())),
    );
    recent.sort_by_key(|it| it.get(MADE).date());
    for row in recent.into_iter().rev() {
        let card = Card::read(session, row.text("id")).await?;
        if request.assignments.iter().all(|it| it.is_met_by(&card)) {
            return Ok(Some(card));
        }
    }
    Ok(None)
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
        let editor = CardEditor::new(APP.session(&mac, &context).await?, &context);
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
    /// The card that an undo brings back.
    before: Option<Card>,
    /// The arguments of `contacts.create`, if an undo deletes the card instead.
    remake: Option<Json>,
    remark: Option<String>,
}

impl Change {
    fn new(id: Option<String>, request: Request, difference: Difference) -> Self {
        Self {
            is_new: id.is_none(),
            id: id.unwrap_or_default(),
            request,
            difference,
            refusal: None,
            before: None,
            remake: None,
            remark: None,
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

    fn inverse(&self, now: &Card) -> Inverse {
        match (&self.remake, &self.before) {
            (Some(fields), _) => delete::inverse_of_new(now).made_by(CREATE, fields.clone()),
            (None, Some(before)) => restore::inverse(before, now),
            (None, None) => Inverse::Irreversible,
        }
    }
}

struct CardEditor {
    session: Session,
    attempt: Option<EarlierAttempt>,
}

impl CardEditor {
    fn new(session: Session, context: &Context) -> Self {
        let attempt = EarlierAttempt::at(context);
        Self { session, attempt }
    }
}

impl Editor for CardEditor {
    type Change = Change;
    type Done = Updated;

    /// The request is fitted to the card as it is now, so that it keeps what was added during a
    /// dialog. Only the entries to remove must be those that the dialog showed.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        if change.is_new {
            return Ok(true);
        }
        // What an earlier attempt left unsaved shows on the card, and must not pass for done.
        if self.attempt.is_some() {
            save::begin(&mut self.session).await?;
        }
        let (mut card, agreed) = (
            Card::read(&mut self.session, &change.id).await?,
            change.removed(),
        );
        let earlier_notes = change.request.append_to_notes_of(&card)?;
        change.difference = Difference::between(&card, &change.request)?;
        if let Some((notes, attempt)) = earlier_notes.zip(self.attempt) {
            card.fields.retain(|key, _| key != "notes");
            card.fields
                .extend((!notes.is_empty()).then(|| ("notes".to_owned(), json!(notes))));
            change.remark = Some(attempt.note());
        }
        change.before = Some(card);
        Ok(change.removed() == agreed)
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let sent = save::apply(&mut self.session, &change.difference.ops).await;
        let sent = sent.map_err(|error| match error.kind {
            ErrorKind::OutcomeUnknown => change.with_old_values(error),
            _ => error,
        })?;
        if change.is_new {
            if let (None, Some(refusal)) = (sent.results.first(), &sent.refusal) {
                return Err(refusal.clone());
            }
            change.id = self.session.id_of_new(sent.results.first()).await?;
        }
        change.refusal = sent.refusal;
        Ok(())
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Self::Done>> {
        let (request, difference) = (&change.request, &change.difference);
        let card = Card::read(&mut self.session, &change.id).await;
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
        let notes = notes
            .chain(difference.note_on_kept())
            .chain(change.remark.clone())
            .collect();
        let inverse = change.inverse(&card);
        Ok(ReadBack::Noted(Updated { contact, undo }, inverse, notes))
    }
}
