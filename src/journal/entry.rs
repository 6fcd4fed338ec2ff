//! What the journal keeps of one call that changed something. These types are the stored format.

use std::collections::HashSet;
use std::hash::Hasher;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use siphasher::sip::SipHasher13;

use crate::policy::{Effect, Effects, ShortcutUse};

pub const FORMAT_VERSION: u32 = 1;

#[serde_with::apply(
    Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")],
    Option => #[serde(skip_serializing_if = "Option::is_none")],
    bool => #[serde(default, skip_serializing_if = "std::ops::Not::not")],
)]
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub id: String,
    /// When the entry was written, which gives the journal its order.
    pub time: Timestamp,
    /// When the outermost call began. No entry of that call is older.
    pub started: Timestamp,
    /// The ids of the workflows or the undo that made this call, the outermost first.
    pub part_of: Vec<String>,
    pub action: String,
    /// The name and the bundle id of each app that was used.
    pub apps: Vec<(String, String)>,
    pub shortcuts: Vec<ShortcutUse>,
    pub effects: Effects,
    pub summary: String,
    pub details: Vec<String>,
    pub recipients: Vec<String>,
    pub ending: Ending,
    /// Whether the user had agreed to the outermost call in a dialog.
    pub approved: bool,
    /// The accounts and containers that the call touched, as `HIDE` names them.
    pub places: Vec<Vec<String>>,
    /// A digest of the settings that hid things from the server that made the call.
    pub hiding: Option<String>,
    /// The id of the entry whose items this call put back.
    pub undoes: Option<String>,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    /// Some items of a batch failed.
    Partial,
    /// A shortcut, script or command started and then failed, so it may have done some of its work.
    Failed,
    Unknown,
}

#[serde_with::apply(
    Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")],
    Option => #[serde(skip_serializing_if = "Option::is_none")],
)]
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Item {
    /// Absent if the change cannot be undone.
    pub reversal: Option<Reversal>,
    /// The positions of the items that this one put back, in the entry that [`Entry::undoes`] names.
    pub undoes: Vec<usize>,
}

/// How to put one item back, and how to tell that nobody has changed it since.
#[serde_with::apply(
    Option => #[serde(skip_serializing_if = "Option::is_none")],
)]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reversal {
    /// The item's id after the change.
    pub id: String,
    /// Its id before, if the change gave it another.
    pub former_id: Option<String>,
    pub name: String,
    /// What the change left. It is absent if the item was removed, so that nothing is left.
    pub state: Option<State>,
    pub calls: Vec<Call>,
    /// The argument in which the only call takes a list, so that it can serve many items at once.
    pub list: Option<String>,
    /// For an item that the change made: the call that makes it again.
    pub remake: Option<Call>,
}

/// An action's id and its arguments.
pub type Call = (String, Value);

/// A digest of an item, or of some of its fields.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    fields: Option<Vec<String>>,
    digest: String,
}

impl Reversal {
    /// The family of actions that puts the item back, within which its id is unique.
    pub fn family(&self) -> &str {
        let action = self.calls.first().map_or("", |(action, _)| action);
        action.split_once('.').map_or(action, |(family, _)| family)
    }

    /// Returns the same reversal for the item under another id.
    pub fn with_id(&self, id: &str) -> Self {
        let mut moved = self.clone();
        let mut pending = Vec::from_iter(moved.calls.iter_mut().map(|(_, arguments)| arguments));
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) if *text == self.id => id.clone_into(text),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values_mut()),
                _ => {}
            }
        }
        id.clone_into(&mut moved.id);
        moved
    }

    /// Whether one call with a longer list can put back both items.
    pub fn shares_call_with(&self, other: &Self) -> bool {
        let (Some(list), [(action, own)], [(other_action, others)]) =
            (&self.list, &self.calls[..], &other.calls[..])
        else {
            return false;
        };
        let is_within = |one: &Value, other: &Value| {
            let mut arguments = one.as_object().into_iter().flatten();
            arguments.all(|(name, value)| name == list || other[name] == *value)
        };
        (&self.list, action, self.remake.is_some())
            == (&other.list, other_action, other.remake.is_some())
            && is_within(own, others)
            && is_within(others, own)
    }
}

impl State {
    /// Any later difference in `item` stops an undo.
    pub fn of(item: &impl Serialize) -> Self {
        Self::taken(&json!(item), None)
    }

    /// Only a later difference in one of these fields of `item` stops an undo.
    pub fn of_fields(item: &impl Serialize, fields: impl IntoIterator<Item: ToString>) -> Self {
        let fields = fields.into_iter().map(|name| name.to_string());
        Self::taken(&json!(item), Some(fields.collect()))
    }

    pub fn holds_for(&self, item: &Value) -> bool {
        Self::taken(item, self.fields.clone()) == *self
    }

    fn taken(item: &Value, fields: Option<Vec<String>>) -> Self {
        let digest = match &fields {
            Some(names) => digest(&names.iter().map(|name| item[name].clone()).collect()),
            None => digest(item),
        };
        Self { fields, digest }
    }
}

/// Returns a short hash that is the same in every release, whatever the order of an object's keys,
/// and whether a key is null or left out.
pub fn digest(value: &Value) -> String {
    fn feed(value: &Value, hasher: &mut SipHasher13) {
        let mut tagged = |tag: u8, length: usize, bytes: &[u8]| {
            hasher.write(&[tag]);
            hasher.write(&(length as u64).to_le_bytes());
            hasher.write(bytes);
        };
        match value {
            Value::String(text) => tagged(b's', text.len(), text.as_bytes()),
            Value::Array(items) => {
                tagged(b'a', items.len(), &[]);
                items.iter().for_each(|item| feed(item, hasher));
            }
            Value::Object(fields) => {
                let mut fields = Vec::from_iter(fields.iter().filter(|(_, it)| !it.is_null()));
                fields.sort_by_key(|(name, _)| *name);
                tagged(b'o', fields.len(), &[]);
                for (name, field) in fields {
                    hasher.write(name.as_bytes());
                    hasher.write(&[0]);
                    feed(field, hasher);
                }
            }
            other => tagged(b'v', 0, other.to_string().as_bytes()),
        }
    }
    let mut hasher = SipHasher13::new();
    feed(value, &mut hasher);
    format!("{:016x}", hasher.finish())
}

impl Entry {
    /// Returns `None` for a damaged line, or for one that a later release wrote.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let entry = serde_json::from_slice::<Self>(line).ok();
        entry.filter(|entry| entry.version <= FORMAT_VERSION)
    }

    /// The id of the call that the assistant or the user made, which may be this one.
    pub fn outermost(&self) -> &str {
        self.part_of.first().unwrap_or(&self.id)
    }

    pub fn belongs_to(&self, id: &str) -> bool {
        self.id == id || self.part_of.iter().any(|outer| outer == id)
    }

    pub fn strongest_effect(&self) -> Effect {
        self.effects.last().copied().unwrap_or(Effect::Unknown)
    }

    pub fn reversals(&self) -> impl Iterator<Item = &Reversal> {
        self.items.iter().filter_map(|item| item.reversal.as_ref())
    }

    /// Whether an item can be put back, leaving out those at these positions.
    pub fn has_reversal_besides(&self, positions: &HashSet<usize>) -> bool {
        let mut items = self.items.iter().enumerate();
        items.any(|(at, item)| item.reversal.is_some() && !positions.contains(&at))
    }

    /// The texts in which a search looks.
    pub fn words(&self) -> Vec<&str> {
        let own = [&self.action, &self.summary].into_iter();
        let own = own.chain(&self.details).chain(&self.recipients);
        let apps = self.apps.iter().map(|(name, _)| name);
        let names = self.reversals().map(|reversal| &reversal.name);
        own.chain(apps).chain(names).map(String::as_str).collect()
    }
}
