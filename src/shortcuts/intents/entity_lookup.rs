//! The steps by which a shortcut finds an app's items by name. Shortcuts can ignore a Find's filter,
//! so these compare every name that comes back again, ignoring case.
//!
//! A wrapper gathers its matches in a variable, and a created shortcut filters a list. Both forms
//! are in stored fingerprints, so neither can be rewritten as the other.

use serde_json::json;

use super::app_steps::Signer;
use super::model::{Entity, ValueType};
use crate::shortcuts::file_format::{Block, Comparison, Condition, Piece, Reference, ShortcutFile};

/// This follows the name in a label such as `Basil [room: Kitchen]`.
pub const AFTER_NAME: &str = " [";

impl Entity {
    pub fn name_of(&self, item: &Reference) -> Reference {
        let property = self.name_property();
        property.map_or_else(|| item.clone(), |name| item.property(&name.identifier))
    }
}

impl ShortcutFile {
    /// Finds at least the items whose name holds `part`. It sets no limit, which could hide a second match.
    pub fn find_by_name(&mut self, signer: &Signer, entity: &Entity, part: &[Piece]) -> Reference {
        let filter = entity
            .name_property()
            .filter(|name| entity.filters.contains(&name.identifier))
            .map(|name| (&*name.identifier, part));
        self.find(signer, entity, filter, None)
    }

    /// Opens a Repeat over `items`, and gives each one's name in lower case. Without an `entity`,
    /// an item's name is its text.
    fn begin_each_name(
        &mut self,
        items: &Reference,
        entity: Option<&Entity>,
    ) -> (Block, Reference) {
        let each = self.begin_repeat_each(items);
        let name = entity.map_or_else(|| each.item(), |entity| entity.name_of(&each.item()));
        (each, self.lower_case(&[name.into()]))
    }

    /// Adds steps that keep only the items whose name meets the comparison.
    pub fn keep_named(
        &mut self,
        items: &Reference,
        entity: Option<&Entity>,
        comparison: Comparison,
        name: &[Piece],
    ) -> Reference {
        let wanted = self.lower_case(name);
        let (each, own) = self.begin_each_name(items, entity);
        let test = self.begin_if(&own, &Condition::Text(comparison, vec![wanted.into()]));
        self.first_item(&each.item());
        self.otherwise(&test);
        self.built_in("nothing", "Nothing", json!({}));
        self.end(test);
        self.end(each)
    }

    /// Adds to `variable` each item whose name or label is `given`. Gives all that the app found.
    pub fn gather_named(
        &mut self,
        signer: &Signer,
        entity: &Entity,
        given: &Reference,
        variable: &str,
    ) -> Reference {
        let name = self.get_text(&[given.clone().into()]);
        let wanted = self.lower_case(&[name.clone().into()]);
        let splitting = json!({
            "text": name.attachment(),
            "WFTextSeparator": "Custom",
            "WFTextCustomSeparator": AFTER_NAME,
        });
        let parts = self.built_in("text.split", "Split Text", splitting);
        let start = self.first_item(&parts);
        let start = self.get_text(&[start.into()]);
        let found = self.find_by_name(signer, entity, &[start.into()]);
        let (each, own) = self.begin_each_name(&found, Some(entity));
        let same = self.begin_if(&own, &is(wanted.clone().into()));
        self.append(variable, &each.item());
        self.otherwise(&same);
        // Reading properties is slow, so a label is built only for an item with the right name.
        let its_start =
            Condition::Text(Comparison::BeginsWith, vec![own.into(), AFTER_NAME.into()]);
        let duplicate = self.begin_if(&wanted, &its_start);
        let label = self.lower_case(&label_of(entity, &each.item()));
        let meant = self.begin_if(&label, &is(wanted.into()));
        self.append(variable, &each.item());
        self.end(meant);
        self.end(duplicate);
        self.end(same);
        self.end(each);

        found
    }

    fn lower_case(&mut self, pieces: &[Piece]) -> Reference {
        let text = self.get_text(pieces);
        let parameters = json!({"text": text.attachment(), "WFCaseType": "lowercase"});
        self.built_in("text.changecase", "Updated Text", parameters)
    }
}

/// Builds an item's label: its name, and the properties that may tell it from others of that name.
pub fn label_of(entity: &Entity, item: &Reference) -> Vec<Piece> {
    let mut pieces = vec![entity.name_of(item).into(), AFTER_NAME.into()];
    for (at, property) in entity.distinguishing_properties().into_iter().enumerate() {
        let (comma, key) = (if at == 0 { "" } else { ", " }, &property.identifier);
        pieces.push(Piece::Text(format!("{comma}{key}: ")));
        pieces.push(readable(item.property(key), &property.kind));
    }
    pieces.push("]".into());
    pieces
}

pub fn is(text: Piece) -> Condition {
    Condition::Text(Comparison::Is, vec![text])
}

/// Prepares a value for use in text. A date is written in ISO 8601, whatever the language.
pub fn readable(value: Reference, kind: &ValueType) -> Piece {
    Piece::Variable(match kind.member() {
        ValueType::Date => value.iso_date(),
        _ => value,
    })
}
