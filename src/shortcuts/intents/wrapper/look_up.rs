//! The part of a wrapper that turns names into an app's items.

use serde_json::json;

use super::{Builder, is, readable};
use crate::shortcuts::file_format::model::Entity;
use crate::shortcuts::file_format::{Comparison, Condition, Piece, Reference};
use crate::shortcuts::intents::answer::{LABEL, MISSED, VALUE};

/// What follows the name in a label such as `Basil [room: Kitchen]`.
const AFTER_NAME: &str = " [";

impl Builder<'_> {
    /// Gathers the entity for each of `names` in `variable`, or stops with the candidates.
    /// A label counts as a name.
    pub(super) fn look_up(
        &mut self,
        entity: &Entity,
        names: &Reference,
        place: usize,
        variable: &str,
    ) -> Reference {
        let each_name = self.steps.begin_repeat_each(names);
        let name = self.steps.get_text(&[each_name.item().into()]);
        let wanted = self.steps.lower_case(&[name.clone().into()]);
        let splitting = json!({
            "text": name.attachment(),
            "WFTextSeparator": "Custom",
            "WFTextCustomSeparator": AFTER_NAME,
        });
        let parts = self.steps.built_in("text.split", "Split Text", splitting);
        let start = self.steps.first_item(&parts);
        let start = self.steps.get_text(&[start.into()]);
        let found = self
            .steps
            .find_by_name(self.signer, entity, &[start.into()]);
        let (each, own) = self.steps.begin_each_name(&found, Some(entity));
        let same = self.steps.begin_if(&own, &is(wanted.clone().into()));
        self.steps.append(variable, &each.item());
        self.steps.otherwise(&same);
        // Only a namesake has its properties read.
        let its_start =
            Condition::Text(Comparison::BeginsWith, vec![own.into(), AFTER_NAME.into()]);
        let namesake = self.steps.begin_if(&wanted, &its_start);
        let label = self.steps.lower_case(&label_of(entity, &each.item()));
        let meant = self.steps.begin_if(&label, &is(wanted.into()));
        self.steps.append(variable, &each.item());
        self.steps.end(meant);
        self.steps.end(namesake);
        self.steps.end(same);
        self.steps.end(each);

        // Each earlier name matched exactly one, so the count should be this name's number.
        let chosen = Reference::variable(variable).holding(&self.provider.app, &entity.type_name);
        let count = self.steps.count(&chosen);
        let is_right = Condition::Number(Comparison::Is, each_name.index().into());
        let verified = self.steps.begin_if(&count, &is_right);
        self.steps.otherwise(&verified);
        let candidates = self.rows(&found, &|item| {
            vec![(VALUE.to_owned(), vec![entity.name_of(item).into()])]
        });
        let matched = self.rows(&chosen, &|item| {
            vec![
                (VALUE.to_owned(), vec![entity.name_of(item).into()]),
                (LABEL.to_owned(), label_of(entity, item)),
            ]
        });
        let start = format!(" {MISSED} {place} ");
        self.print(vec![
            Piece::Text(start),
            each_name.index().into(),
            "\n".into(),
            candidates.into(),
            "\n".into(),
            matched.into(),
        ]);
        self.steps.end(verified);
        self.steps.end(each_name);
        chosen
    }
}

fn label_of(entity: &Entity, item: &Reference) -> Vec<Piece> {
    let mut pieces = vec![entity.name_of(item).into(), AFTER_NAME.into()];
    for (at, property) in entity.telling_properties().into_iter().enumerate() {
        let (comma, key) = (if at == 0 { "" } else { ", " }, &property.identifier);
        pieces.push(Piece::Text(format!("{comma}{key}: ")));
        pieces.push(readable(item.property(key), &property.kind));
    }
    pieces.push("]".into());
    pieces
}
