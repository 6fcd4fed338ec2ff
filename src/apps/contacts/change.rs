//! Fits a requested edit to a card, and checks afterwards that Contacts kept it.

use serde_json::{Map, Value as Json, json};

use super::card::{self, ADDRESSES, Card, Entry, List};
use super::fields::{Assignment, Fields, is_written_back};
use super::{label, people};
use crate::apps::kit::Resolver;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::text::Name;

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
pub struct Difference {
    pub ops: Vec<Op>,
    /// The arguments of `update` that would undo the change.
    pub previous: Map<String, Json>,
    /// Every entry that the card should have afterwards.
    entries: Vec<Entry>,
    pub removed: Vec<Entry>,
}

impl Request {
    pub fn new(
        fields: &Fields,
        clear: &[String],
        removals: Vec<String>,
        present: &[Entry],
    ) -> Result<Self> {
        let mut assignments = fields.assignments()?;
        for key in clear {
            let clearing = Assignment::clearing(key)?;
            let key = clearing.key;
            if assignments.iter().any(|own| own.key == key) {
                let message = format!("`{key}` is given twice, once in `clear`.");
                return Err(Error::bad_input(message));
            }
            assignments.push(clearing);
        }
        Ok(Self {
            assignments,
            additions: fields.entries(present)?,
            removals,
            appended: None,
        })
    }

    /// Returns the value that the request gives a field, if any.
    pub fn value_of(&self, key: &str) -> Option<&Value> {
        let assignment = self.assignments.iter().find(|own| own.key == key);
        assignment.map(|own| &own.value)
    }

    pub fn assign(&mut self, key: &str, value: Value) -> Result<()> {
        let field = Assignment::clearing(key)?;
        self.assignments.push(Assignment { value, ..field });
        Ok(())
    }

    /// Turns `appended` into an assignment, unless the notes end with those lines already. Then it
    /// returns the notes without them.
    pub fn append_to_notes_of(&mut self, card: &Card) -> Result<Option<String>> {
        let Some(lines) = self.appended.take() else {
            return Ok(None);
        };
        let old = card.fields.get("notes").and_then(Json::as_str);
        let old = old.unwrap_or_default().trim_end_matches('\n');
        let notes = match old.strip_suffix(lines.trim_end_matches('\n')) {
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => {
                return Ok(Some(rest.trim_end_matches('\n').to_owned()));
            }
            _ if old.is_empty() => lines,
            _ => format!("{old}\n{lines}"),
        };
        self.assign("notes", notes.into()).map(|()| None)
    }

    /// Whether the card has nothing that this request for a new card did not give it.
    pub fn accounts_for(&self, card: &Card) -> bool {
        let is_given = |key: &String| key == "name" || self.value_of(key).is_some();
        let is_added = |own: &Entry| self.additions.iter().any(|new| own.is_twin_of(new));
        card.fields.keys().all(is_given) && card.entries.iter().all(is_added)
    }

    pub fn excerpt(&self) -> String {
        let mut values = Map::new();
        for Assignment { key, term, value } in &self.assignments {
            values.insert((*key).into(), card::shown(term, value).unwrap_or(json!("")));
        }
        card::insert_entries(&mut values, &self.additions);
        if let Some(line) = &self.appended {
            values.insert("append_notes".to_owned(), json!(line));
        }
        json!(values).to_string()
    }
}

impl Difference {
    pub fn between(card: &Card, request: &Request) -> Result<Self> {
        let person = people().id(card.id.as_str());
        let mut this = Self {
            entries: card.entries.clone(),
            ..Self::default()
        };
        for text in &request.removals {
            let position = only_entry(&this.entries, text)?;
            this.removed.push(this.entries.remove(position));
        }
        let kept = this.entries.clone();
        let mut were_empty = Vec::new();
        for assignment @ Assignment { key, term, value } in &request.assignments {
            let old = card.fields.get(*key);
            if !assignment.is_met_by(card) {
                this.ops.push(Op::set(person.clone(), term, value.clone()));
                match old {
                    Some(old) => _ = this.previous.insert((*key).to_owned(), old.clone()),
                    None => were_empty.push(*key),
                }
            }
        }
        if !were_empty.is_empty() {
            this.previous.insert("clear".to_owned(), json!(were_empty));
        }
        this.add(&person, &request.additions);
        let added = this.entries.iter().filter(|entry| entry.id.is_empty());
        let added: Vec<_> = added.map(described).collect();
        if !added.is_empty() {
            this.previous.insert("remove".to_owned(), json!(added));
        }
        // Removals come last, so that an addition that fails leaves the old entry in place.
        for entry in &this.removed {
            let path = person.to(entry.list.plural).id(entry.id.as_str());
            this.ops.push(Op::delete(path));
            card::insert_entries(&mut this.previous, [entry]);
            // Adding the entry back would only relabel a twin that stays, unless `previous` names
            // the twin too.
            for twin in kept.iter().filter(|own| own.is_twin_of(entry)) {
                card::insert_entries(&mut this.previous, [twin]);
            }
        }
        Ok(this)
    }

    /// Adds entries. An entry that the card already has only takes the new label, unless the
    /// request also lists it under its present label, as a number can have two.
    pub fn add(&mut self, person: &Path, additions: &[Entry]) {
        let is_same = |own: &Entry, new: &Entry| {
            (own.is_twin_of(new) && own.text("label") == new.text("label"))
                || is_written_back(own, new)
        };
        for new in additions {
            let label = new.text("label");
            let is_there =
                |own: &Entry| is_same(own, new) || (label.is_empty() && own.is_twin_of(new));
            if self.entries.iter().any(is_there) {
                continue;
            }
            let is_spare = |own: &&mut Entry| {
                own.is_twin_of(new) && !additions.iter().any(|named| is_same(own, named))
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

    /// A note for a caller who meant to add to the notes, and replaced them.
    pub fn note_on_replaced(&self, request: &Request) -> Option<String> {
        let old = self.previous.get("notes")?.as_str()?;
        let new = request.value_of("notes")?.text()?;
        (!new.is_empty() && !new.contains(old.trim())).then(|| {
            "This replaced the card's notes, which are in `previous`. To keep both, set `notes` \
             back to those, then add the new text with `append_notes`."
                .to_owned()
        })
    }

    /// A note for a caller who meant a new entry to replace an old one, and removed none.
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
                "The card keeps what it had in {}. If the new entry replaces one, call again \
                 with the old one in `remove`.",
                keys.join(" and ")
            )
        })
    }

    /// The keys in which the card, as it was read back, is not what was asked for.
    pub fn missed_by(&self, card: &Card, request: &Request) -> Vec<&'static str> {
        let wrong = request
            .assignments
            .iter()
            .filter(|own| !own.is_met_by(card));
        let mut missed = Vec::from_iter(wrong.map(|own| own.key));
        let mut others: Vec<_> = card.entries.iter().collect();
        // An entry with no label would match any twin, so it goes last.
        let mut expected = Vec::from_iter(&self.entries);
        expected.sort_by_key(|own| own.text("label").is_empty());
        for wanted in expected {
            // Contacts may respace a number, and picks a label where none is given.
            let is_it = |own: &&Entry| {
                own.is_twin_of(wanted) && ["", own.text("label")].contains(&wanted.text("label"))
            };
            match others.iter().position(is_it) {
                Some(position) => _ = others.remove(position),
                None => missed.push(wanted.list.key),
            }
        }
        missed.extend(others.iter().map(|entry| entry.list.key));
        missed.dedup();
        missed
    }
}

/// Returns the position of the entry that `text` names by its content, or for an address by some of
/// its words.
fn only_entry(entries: &[Entry], text: &str) -> Result<usize> {
    // Entries that a caller could not put back are left alone.
    let removable = (0..entries.len()).filter(|at| card::EDITABLE.contains(&entries[*at].list));
    let fitting = |fits: &dyn Fn(&Entry) -> bool| {
        Vec::from_iter(removable.clone().filter(|at| fits(&entries[*at])))
    };
    let mut found =
        fitting(&|entry| [entry.content(), described(entry)].contains(&text.trim().to_owned()));
    if found.is_empty() {
        let wanted = Name::words(text);
        found = fitting(&|entry| {
            let own = Name::words(&entry.content());
            let has_words = !wanted.is_empty() && wanted.iter().all(|word| own.contains(word));
            entry.holds(text) || (*entry.list == ADDRESSES && has_words)
        });
    }
    // Exact copies are interchangeable.
    found.dedup_by_key(|at| &entries[*at].fields);
    Resolver::new("entry on the card", removable, |at| described(&entries[at])).only(text, found)
}

/// An entry with its label, as `remove` takes it.
fn described(entry: &Entry) -> String {
    format!("{} {}", entry.text("label"), entry.content())
        .trim()
        .to_owned()
}
