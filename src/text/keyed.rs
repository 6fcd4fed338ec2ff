//! Part of a result whose keys are data, and whose order matters.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

#[derive(Default)]
pub struct Keyed<Item>(pub Vec<(String, Item)>);

impl<Item> Keyed<Item> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<Item: Serialize> Serialize for Keyed<Item> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, item)| (key, item)))
    }
}

impl<Item: JsonSchema> JsonSchema for Keyed<Item> {
    fn schema_name() -> Cow<'static, str> {
        BTreeMap::<String, Item>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<String, Item>::json_schema(generator)
    }
}
