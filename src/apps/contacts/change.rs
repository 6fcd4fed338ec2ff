//! Fits a requested edit to a card, and checks afterwards that Contacts kept it.

use serde_json::{Map, Value as Json, json};

use super::card;
use super::card::{ADDRESSES, Card, Entry, List};
use super::directory;
use super::directory::{people, words};
use super::fields::{Assignment, Fields};
use super::label;
use super::shape::Contact;
use crate::action::Planned;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::Plan;
use crate::text::quoted;

/// What is asked for, before it is fitted to a card.
pub struct Request {
    pub assignments: Vec<Assignment>,
    pub additions: Vec<Entry>,
    pub removals: Vec<String>,
    /// A line for the end of the notes.
    pub appended: Option<String>,
}

/// The difference between a card and a request.
#[derive(Default)]
pub struct Change {
    pub ops: Vec<Op>,
    /// The arguments of `update` that would undo it.
    pub previous: Map<String, Json>,
    /// Every entry that the card should have afterwards.
    entries: Vec<Entry>,
    pub removed: Vec<Entry>,
}

impl Request {
    pub fn new(fields: &Fields, clear: &[String], removals: Vec<String>) -> Result<Self> {
        let mut assignments = fields.assignments()?;
        for key in clear {
            let clearing = Assignment::clearing(key)?;
            if assignments.iter().any(|own| own.key == clearing.key) {
                return Err(Error::bad_input(format!(
                    "`{}` is given twice, once in `clear`.",
                    clearing.key
                )));
            }
            assignments.push(clearing);
        }
        Ok(Self {
            assignments,
            additions: fields.entries()?,
            removals,
            appended: None,
        })
    }

    /// Turns `appended` into an assignment, unless the notes end with that line already.
    pub fn append_to_notes_of(&mut self, card: &Card) -> Result<()> {
        let Some(line) = self.appended.take() else {
            return Ok(());
        };
        let old = card.fields.get("notes").and_then(Json::as_str);
        let notes = match old {
            Some(old) if old.lines().next_back() == Some(&line) => return Ok(()),
            Some(old) => format!("{}\n{line}", old.trim_end_matches('\n')),
            None => line,
        };
        self.assignments.push(Assignment {
            value: notes.into(),
            ..Assignment::clearing("notes")?
        });
        Ok(())
    }

    pub fn excerpt(&self) -> (&'static str, String) {
        let value = |own: &Assignment| {
            (
                own.key.to_owned(),
                card::shown(own.term, &own.value).unwrap_or(json!("")),
            )
        };
        let mut values: Map<_, _> = self.assignments.iter().map(value).collect();
        card::insert_entries(&mut values, &self.additions);
        if let Some(line) = &self.appended {
            values.insert("append_notes".to_owned(), json!(line));
        }
        Plan::excerpt_of("New values", &json!(values).to_string())
    }
}

impl Change {
    pub fn between(card: &Card, request: &Request) -> Result<Self> {
        let person = people().id(card.id.as_str());
        let mut change = Self {
            entries: card.entries.clone(),
            ..Self::default()
        };
        for text in &request.removals {
            let position = only_entry(&change.entries, text)?;
            change.removed.push(change.entries.remove(position));
        }
        let mut were_empty = Vec::new();
        for Assignment { key, term, value } in &request.assignments {
            let old = card.fields.get(*key);
            if old != card::shown(term, value).as_ref() {
                change
                    .ops
                    .push(Op::set(person.clone(), term, value.clone()));
                match old {
                    Some(old) => _ = change.previous.insert((*key).to_owned(), old.clone()),
                    None => were_empty.push(*key),
                }
            }
        }
        if !were_empty.is_empty() {
            change
                .previous
                .insert("clear".to_owned(), json!(were_empty));
        }
        change.add(&person, &request.additions);
        let added = change.entries.iter().filter(|entry| entry.id.is_empty());
        let added: Vec<_> = added.map(described).collect();
        if !added.is_empty() {
            change.previous.insert("remove".to_owned(), json!(added));
        }
        // Last, so that an addition that fails leaves the old entry in place.
        let deletion =
            |entry: &Entry| Op::delete(person.to(entry.list.plural).id(entry.id.as_str()));
        change.ops.extend(change.removed.iter().map(deletion));
        card::insert_entries(&mut change.previous, &change.removed);
        Ok(change)
    }

    /// What the card has already is not added twice, but takes the new label. One number can still
    /// have two labels, so an entry that the request names as it is keeps its own.
    pub fn add(&mut self, person: &Path, additions: &[Entry]) {
        let is_twin = |own: &Entry, new: &Entry| own.list == new.list && own.holds(&new.content());
        let is_same =
            |own: &Entry, new: &Entry| is_twin(own, new) && own.text("label") == new.text("label");
        for new in additions {
            let label = new.text("label");
            let is_there =
                |own: &Entry| is_same(own, new) || (label.is_empty() && is_twin(own, new));
            if self.entries.iter().any(is_there) {
                continue;
            }
            let is_spare = |own: &&mut Entry| {
                is_twin(own, new) && !additions.iter().any(|named| is_same(own, named))
            };
            match self.entries.iter_mut().find(is_spare) {
                None => {
                    self.ops.push(new.creation(person));
                    self.entries.push(new.clone());
                }
                Some(twin) => {
                    let path = person.to(twin.list.plural).id(twin.id.as_str());
                    self.ops.push(Op::set(path, "label", label::stored(label)));
                    card::insert_entries(&mut self.previous, [&*twin]);
                    twin.fields.insert("label".to_owned(), json!(label));
                }
            }
        }
    }

    /// For a caller who meant to add to the notes, and replaced them.
    pub fn note_on_replaced(&self, request: &Request) -> Option<String> {
        let old = self.previous.get("notes")?.as_str()?;
        let new = request.assignments.iter().find(|own| own.key == "notes")?;
        let new = new.value.text()?;
        (!new.is_empty() && !new.contains(old.trim())).then(|| {
            "This replaced the card's notes, which are in `previous`. To keep both, set `notes` back to those, then add the new text with `append_notes`.".to_owned()
        })
    }

    /// For a caller who meant a new entry to replace an old one, and removed none.
    pub fn note_on_kept(&self) -> Option<String> {
        let has_grown = |list: &&List| {
            let own = || self.entries.iter().filter(|entry| entry.list == *list);
            own().any(|entry| entry.id.is_empty())
                && own().any(|entry| !entry.id.is_empty())
                && self.removed.iter().all(|entry| entry.list != *list)
        };
        let grown = card::EDITABLE.into_iter().filter(has_grown);
        let keys: Vec<_> = grown.map(|list| format!("`{}`", list.key)).collect();
        (!keys.is_empty()).then(|| {
            format!(
                "The card keeps what it had in {}. If the new entry replaces one, call again with the old one in `remove`.",
                keys.join(" and ")
            )
        })
    }

    pub async fn read_back(
        &self,
        session: &mut Session,
        id: &str,
        request: &Request,
        refusal: Option<Error>,
    ) -> Result<Contact> {
        let card = Card::read(session, id).await.map_err(Error::unconfirmed)?;
        let is_wrong = |own: &&Assignment| {
            card.fields.get(own.key) != card::shown(own.term, &own.value).as_ref()
        };
        let mut missed: Vec<_> = request
            .assignments
            .iter()
            .filter(is_wrong)
            .map(|own| own.key)
            .collect();
        let mut others: Vec<_> = card.entries.iter().collect();
        // One with no label would match any twin, so it goes last.
        let (bare, labelled): (Vec<_>, Vec<_>) = self
            .entries
            .iter()
            .partition(|own| own.text("label").is_empty());
        for wanted in labelled.into_iter().chain(bare) {
            // Contacts may respace a number, and picks a label where none is given.
            let is_it = |own: &&Entry| {
                own.list == wanted.list
                    && own.holds(&wanted.content())
                    && ["", own.text("label")].contains(&wanted.text("label"))
            };
            match others.iter().position(is_it) {
                Some(position) => _ = others.remove(position),
                None => missed.push(wanted.list.key),
            }
        }
        missed.extend(others.iter().map(|entry| entry.list.key));
        missed.dedup();
        if !missed.is_empty() || refusal.is_some() {
            let why = refusal.map_or("The card may be read-only.".to_owned(), |error| {
                error.message
            });
            return Err(Error::failed(format!(
                "Contacts did not keep the change to: {}. {why} The card is now: {}.",
                missed.join(", "),
                json!(card.shown())
            )));
        }
        Ok(card.shown())
    }
}

/// By its content, or for an address by some of its words. Exact copies are interchangeable.
fn only_entry(entries: &[Entry], text: &str) -> Result<usize> {
    // Those that a caller could not put back are left alone.
    let removable = || {
        entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| card::EDITABLE.contains(&entry.list))
    };
    let wanted = words(text);
    let fits = |entry: &Entry| {
        let own = words(&entry.content());
        entry.holds(text)
            || (*entry.list == ADDRESSES
                && !wanted.is_empty()
                && wanted.iter().all(|word| own.contains(word)))
    };
    let mut found: Vec<_> = removable()
        .filter(|(_, entry)| entry.content() == text.trim() || described(entry) == text.trim())
        .collect();
    if found.is_empty() {
        found = removable().filter(|(_, entry)| fits(entry)).collect();
    }
    match &found[..] {
        [(position, first), rest @ ..]
            if rest.iter().all(|(_, other)| other.fields == first.fields) =>
        {
            Ok(*position)
        }
        _ => {
            let (problem, shown) = if found.is_empty() {
                ("is not on the card", removable().collect())
            } else {
                ("fits several entries", found)
            };
            let choices = directory::choices(
                shown.len(),
                shown.iter().map(|(_, entry)| quoted(&described(entry))),
            );
            Err(Error::bad_input(format!(
                "{} {problem}, so nothing was changed. The choices are: {choices}.",
                quoted(text)
            )))
        }
    }
}

/// As `remove` takes it.
fn described(entry: &Entry) -> String {
    format!("{} {}", entry.text("label"), entry.content())
        .trim()
        .to_owned()
}
