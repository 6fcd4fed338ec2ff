//! The schemas of actions, derived from their Rust types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// The keyword that marks a listing's list of items in the schema of its result.
pub const LISTING_KEYWORD: &str = "x-listing";
/// Marks a listing that may lack its total although every item is read for each page.
pub const READ_WHOLE_KEYWORD: &str = "x-read-whole";

/// Returns the schema of an action's arguments. It has no `$ref`, null unions, formats or `true` as
/// a schema: each of those makes some client drop the tool, or all of a server's tools.
pub fn of<Input: JsonSchema>() -> Value {
    let mut schema = generate::<Input>(SchemaSettings::draft2020_12());
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("description");
    }
    simplify(&mut schema);
    schema
}

/// Returns the schema of an action's result. No client reads that schema, so it keeps its unions,
/// and a type may refer to itself.
pub fn of_result<Result: JsonSchema>() -> Value {
    generate::<Result>(SchemaSettings::draft2020_12().for_serialize())
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let generator = settings.into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

pub fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"]
        .as_array()
        .is_some_and(|all| all.iter().any(|one| one == name))
}

/// Removes what some clients reject, in a single pass, since start-up does this for every tool.
fn simplify(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    schema.retain(|keyword, value| {
        match (keyword.as_str(), value) {
            ("title" | "format" | "default", _) => return false,
            ("type", value @ Value::Array(_)) => {
                let mut types = value.as_array_mut().into_iter().flatten();
                *value = types
                    .find(|name| *name != "null")
                    .map(Value::take)
                    .unwrap_or_default();
            }
            ("enum", Value::Array(choices)) => choices.retain(|choice| !choice.is_null()),
            ("description", Value::String(text)) if text.contains('\n') => {
                *text = text.replace('\n', " ");
            }
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(simplify),
            ("items", any @ Value::Bool(_)) => *any = Value::Object(Map::new()),
            ("items" | "additionalProperties", inner) => simplify(inner),
            _ => {}
        }
        true
    });
}
