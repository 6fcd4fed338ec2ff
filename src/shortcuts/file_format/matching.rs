//! Finds an app's items by name inside a shortcut. Shortcuts can ignore a Find's filter, so every
//! name that comes back is compared again, in any case.

use serde_json::json;

use super::model::Entity;
use super::{Block, Comparison, Condition, Piece, Reference, Signer, Workflow};

impl Entity {
    pub fn name_of(&self, item: &Reference) -> Reference {
        let property = self.name_property();
        property.map_or_else(|| item.clone(), |name| item.property(&name.identifier))
    }
}

impl Workflow {
    /// At least those whose name holds `part`. No limit, which would hide a second match.
    pub fn find_by_name(&mut self, signer: &Signer, entity: &Entity, part: &[Piece]) -> Reference {
        let filter = entity
            .name_property()
            .filter(|name| entity.filters.contains(&name.identifier))
            .map(|name| (&*name.identifier, Comparison::Contains, part.to_vec()));
        self.find(signer, entity, filter.as_slice(), None)
    }

    /// Opens a Repeat over `items`, and gives each one's name in lower case. Without an `entity`,
    /// an item's name is its text.
    pub fn begin_each_name(
        &mut self,
        items: &Reference,
        entity: Option<&Entity>,
    ) -> (Block, Reference) {
        let each = self.begin_repeat_each(items);
        let name = entity.map_or_else(|| each.item(), |entity| entity.name_of(&each.item()));
        (each, self.lower_case(&[name.into()]))
    }

    /// The items whose name meets the comparison.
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

    pub fn lower_case(&mut self, pieces: &[Piece]) -> Reference {
        let text = self.get_text(pieces);
        let parameters = json!({"text": text.attachment(), "WFCaseType": "lowercase"});
        self.built_in("text.changecase", "Updated Text", parameters)
    }
}
