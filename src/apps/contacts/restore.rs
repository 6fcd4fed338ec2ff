//! `contacts.restore`, the inverse of an edit. It gives back exactly what Contacts kept, which the
//! arguments of `contacts.update` cannot: a malformed number, a missing label, or the order of a list.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::card::{Card, EDITABLE, FIELDS, List};
use super::directory::{Directory, Named};
use super::fields::Assignment;
use super::{APP, people, save};
use crate::action::{Action, Context, Inverse, Planned, State};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::{Effect, Plan};
use crate::text::quoted;

const ID: &str = "contacts.restore";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Give some fields and lists of a contact the values that they had.";
    Action::new(ID, Effect::Write, description, mac, plan).undo_only()
}

/// The journal stores these arguments.
#[derive(Deserialize, JsonSchema)]
struct Input {
    id: String,
    /// Fields and whole lists in the form of `Card::stored`, with null for an empty one.
    values: Map<String, Json>,
}

/// Returns the inverse of the edit that made `now` out of `before`.
pub fn inverse(before: &Card, now: &Card) -> Inverse {
    let (old, new) = (json!(before.stored()), json!(now.stored()));
    let keys = (FIELDS.iter().map(|(key, _)| *key)).chain(EDITABLE.map(|list| list.key));
    let changed = keys.filter(|key| old[*key] != new[*key]);
    let values = Map::from_iter(changed.map(|key| (key.to_owned(), old[key].clone())));
    if values.is_empty() {
        return Inverse::NOTHING;
    }
    let left = State::of_fields(&new, values.keys());
    Inverse::call(ID, json!({"id": now.id, "values": values})).of(&now.id, now.name(), left)
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Named>> {
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let mut directory = Directory::new(&mac, &context);
    let person = directory.one(&mut session, &input.id).await?;
    let summary = format!("Restore the contact {}", quoted(&person.name));
    Ok(Plan::new(Effect::Write, summary).commit(async move {
        let restorer = Restorer {
            session: APP.session(&mac, &context).await?,
            context,
            values: input.values,
            refusal: None,
        };
        let card = Card {
            id: person.id,
            fields: Map::new(),
            entries: Vec::new(),
        };
        apply_one(restorer, card).await
    }))
}

struct Restorer {
    session: Session,
    context: Context,
    values: Map<String, Json>,
    refusal: Option<Error>,
}

impl Editor for Restorer {
    /// The card as it is before the undo.
    type Change = Card;
    type Done = Named;

    async fn is_current(&mut self, card: &mut Card) -> Result<bool> {
        *card = Card::read(&mut self.session, &card.id).await?;
        self.context.check_untouched(&card.id, || card.stored())?;
        Ok(true)
    }

    async fn write(&mut self, card: &mut Card) -> Result<()> {
        let mut ops = Vec::new();
        for (key, old) in &self.values {
            if let Some(list) = EDITABLE.into_iter().find(|list| list.key == key) {
                ops.extend(list_ops(card, list, old));
            } else {
                let Assignment { term, value, .. } = Assignment::restoring(key, old)?;
                ops.push(Op::set(people().id(card.id.as_str()), term, value));
            }
        }
        self.refusal = save::apply(&mut self.session, &ops).await?.refusal;
        Ok(())
    }

    async fn read_back(&mut self, before: &Card) -> Result<ReadBack<Named>> {
        let card = Card::read(&mut self.session, &before.id).await?;
        let (now, inverse) = (json!(card.stored()), inverse(before, &card));
        let missed = self
            .values
            .iter()
            .filter(|(key, old)| now[key.as_str()] != **old);
        let missed = Vec::from_iter(missed.map(|(key, _)| key.as_str()));
        if missed.is_empty() {
            let (id, name) = (card.id.clone(), card.name().to_owned());
            return Ok(ReadBack::Applied(Named { id, name }, inverse));
        }
        let why = self.refusal.as_ref();
        let why = why.map_or("The card may be read-only.", |it| &it.message);
        let missed = missed.join(", ");
        let error = Error::failed(format!("Contacts did not put back: {missed}. {why}"));
        Ok(ReadBack::Ignored(match inverse == Inverse::NOTHING {
            true => error,
            false => error.unconfirmed(),
        }))
    }
}

/// Returns the changes that make one of the card's lists the `old` one. An entry can only be added
/// at the end, so those that follow a missing one are made again after it.
fn list_ops(card: &Card, list: &'static List, old: &Json) -> Vec<Op> {
    let collection = people().id(card.id.as_str()).to(list.plural);
    let old = old.as_array().into_iter().flatten();
    let mut wanted = old.filter_map(Json::as_object).peekable();
    let label = |entry: &Map<String, Json>| text(entry.get("label"));
    let unlabelled = |entry: &Map<String, Json>| {
        let parts = entry.iter().filter(|(term, _)| *term != "label");
        Map::from_iter(parts.map(|(term, part)| (term.clone(), part.clone())))
    };
    let (mut ops, mut deletions) = (Vec::new(), Vec::new());
    for own in card.entries.iter().filter(|own| own.list == list) {
        let object = collection.id(own.id.as_str());
        match wanted.next_if(|old| unlabelled(old) == unlabelled(&own.stored)) {
            Some(old) if *old == own.stored => {}
            Some(old) => ops.push(Op::set(object, "label", label(old))),
            None => deletions.push(Op::delete(object)),
        }
    }
    for old in wanted {
        // The label is given even if it is empty, as Contacts would otherwise pick one.
        let parts = old.iter().filter(|(term, _)| *term != "label");
        let parts = parts.map(|(term, part)| (term.as_str(), text(Some(part))));
        let properties = Value::record(parts.chain([("label", label(old))]));
        ops.push(Op::create(collection.clone(), list.class, properties));
    }
    // Deletions come last, so that an addition that fails loses nothing.
    ops.extend(deletions);
    ops
}

fn text(part: Option<&Json>) -> Value {
    part.and_then(Json::as_str).unwrap_or_default().into()
}
