//! `contacts.create` and `contacts.update`. An edit touches only what it names.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::card::Card;
use super::change::{Change, Request};
use super::directory::{Directory, people, words};
use super::fields::{Assignment, Fields};
use super::shape::Contact;
use super::{planning_session, saving, session};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::change::Undo;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::policy::Effect;
use crate::text::{given, quoted};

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

pub async fn create(mac: Arc<Mac>, fields: Fields, context: Context) -> Result<Planned> {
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
    let (summary, excerpt) = (
        format!("Create the contact {}", quoted(&name)),
        request.excerpt(),
    );
    let commit = async move {
        let mut session = session(&mac, &context).await?;
        let names = session.get(people().to("name")).await?;
        let wanted = words(&name);
        let has_namesake = names
            .items()
            .iter()
            .filter_map(Value::text)
            .any(|own| words(own) == wanted);
        let properties = request
            .assignments
            .iter()
            .map(|own| (own.term, own.value.clone()));
        let mut change = Change::default();
        change
            .ops
            .push(Op::create(people(), "person", Value::record(properties)));
        change.add(&Path::result_of(0), &request.additions);
        let saved = saving::apply(&mut session, &change.ops).await?;
        if let (None, Some(refusal)) = (saved.results.first(), &saved.refusal) {
            return Err(refusal.clone());
        }
        let id = saving::new_id(&mut session, saved.results.first())
            .await
            .map_err(Error::unconfirmed)?;
        let note =
            has_namesake.then(|| format!("Another contact is also called {}.", quoted(&name)));
        let contact = change
            .read_back(&mut session, &id, &request, saved.refusal)
            .await?;
        Ok(Output::of(&contact).with_notes(note))
    };
    let mut plan = Planned::legacy(Effect::Write, summary, commit);
    plan.excerpt = Some(excerpt);
    Ok(plan)
}

pub async fn update(mac: Arc<Mac>, input: Update, context: Context) -> Result<Planned> {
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
    let mut planning = planning_session(&mac, &context).await?;
    let person = Directory::new(&mac).one(&mut planning, &input.id).await?;
    let mut targets = Vec::new();
    if !request.removals.is_empty() {
        let planned = Change::between(&Card::read(&mut planning, &person.id).await?, &request)?;
        targets.extend(
            planned
                .removed
                .iter()
                .map(|entry| ("Remove", entry.content())),
        );
    }
    let (summary, excerpt) = (
        format!("Edit the contact {}", quoted(&person.name)),
        request.excerpt(),
    );
    let commit = async move {
        let mut session = session(&mac, &context).await?;
        // Read now, since the card may have changed while a dialog was up.
        let card = Card::read(&mut session, &person.id).await?;
        request.append_to_notes_of(&card)?;
        let change = Change::between(&card, &request)?;
        let with_previous = |error: Error| {
            if error.kind == ErrorKind::Refused || change.previous.is_empty() {
                return error;
            }
            Error::new(
                error.kind,
                format!("{error} The old values were: {}", json!(change.previous)),
            )
        };
        let saved = saving::apply(&mut session, &change.ops)
            .await
            .map_err(with_previous)?;
        let contact = change
            .read_back(&mut session, &person.id, &request, saved.refusal)
            .await
            .map_err(with_previous)?;
        let notes = [change.note_on_replaced(&request), change.note_on_kept()];
        let undo = Undo::new(change.previous, change.ops.is_empty());
        Ok(Output::of(&Updated { contact, undo }).with_notes(notes.into_iter().flatten()))
    };
    let mut plan = Planned::legacy(Effect::Write, summary, commit);
    (plan.targets, plan.excerpt) = (targets, Some(excerpt));
    (plan.items_changed, plan.reads_content) = (1, true);
    Ok(plan)
}
