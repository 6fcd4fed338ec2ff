//! The schemas of an action's arguments and result, from what its app declares.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::app_action::{AppAction, TIMEOUT, Task};
use super::model::{Entity, Parameter, Provider, ValueType};
use crate::action;
use crate::apps::kit::{Listed, Listing};
use crate::macos::source_form::real_as_json;
use crate::text::fold_accents;

// This is one result of a Find action. `of_result` fills in its schema from the app's metadata.
#[derive(Serialize, JsonSchema)]
pub struct EntityRow(pub Value);

impl Listed for EntityRow {
    const KEY: &'static str = "items";
    const MAY_BE_INCOMPLETE: bool = true;
}

pub fn of_input(action: &AppAction) -> Value {
    let parameters = action.parameters();
    let mut properties: Map<String, Value> = match action.task() {
        Task::Run(_) => parameters
            .iter()
            .map(|one| (one.name.clone(), of_parameter(one, &action.provider)))
            .collect(),
        Task::Find(_) => Map::from_iter([
            ("query".into(), described("string", "Part of the name.")),
            ("limit".into(), json!({"type": "integer", "minimum": 1})),
            ("cursor".into(), json!({"type": "string"})),
        ]),
    };
    if action.takes_timeout() {
        let about = "How long to wait for the user's Add, and for the result. Default 120.";
        let schema =
            json!({"type": "integer", "description": about, "minimum": 1, "maximum": 3600});
        properties.insert(TIMEOUT.into(), schema);
    }
    let mut schema = json!({"type": "object", "properties": properties});
    let required = parameters.iter().filter(|one| one.is_required());
    let required: Vec<_> = required.map(|one| &one.name).collect();
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

/// Some clients drop a tool for a `format` or a `default`, so the description says those.
fn of_parameter(parameter: &Parameter, provider: &Provider) -> Value {
    let kind = parameter.kind.member();
    let mut schema = json!({"type": match kind {
        ValueType::Bool => "boolean",
        ValueType::Integer => "integer",
        ValueType::Number => "number",
        _ => "string",
    }});
    if matches!(kind, ValueType::Integer | ValueType::Number) {
        for (key, bound) in [
            ("minimum", parameter.minimum),
            ("maximum", parameter.maximum),
        ] {
            if let Some(bound) = bound {
                schema[key] = real_as_json(bound);
            }
        }
    }
    let form = match kind {
        ValueType::Date => "A date and time, such as 2027-01-05 9:00".to_owned(),
        ValueType::DateComponents => "A date, a time of day or both".to_owned(),
        ValueType::Url => "A URL".to_owned(),
        ValueType::File => "The full path of a file".to_owned(),
        ValueType::Duration => "A length of time, such as 45 min".to_owned(),
        ValueType::Entity(name) => {
            let title = provider.entity(name).map_or(name, |entity| &entity.title);
            format!("The whole name of the {title}")
        }
        ValueType::Enum(cases) => {
            schema["enum"] = cases.iter().map(|case| json!(case.id)).collect();
            let unlike_their_ids: Vec<_> = cases
                .iter()
                .filter(|case| fold_accents(&case.title).replace(' ', "") != fold_accents(&case.id))
                .map(|case| format!("{} is \"{}\"", case.id, case.title))
                .collect();
            unlike_their_ids.join(", ")
        }
        _ => String::new(),
    };
    if parameter.kind.is_array() {
        schema = json!({"type": "array", "items": schema});
    }
    let default = parameter.default.as_ref();
    let default = default.map_or_else(String::new, |value| format!("Default {value}"));
    let sentences: Vec<_> = [&parameter.title, &parameter.description, &form, &default]
        .into_iter()
        .filter(|sentence| !sentence.is_empty())
        .map(|sentence| format!("{}.", sentence.trim_end_matches('.')))
        .collect();
    schema["description"] = sentences.join(" ").into();
    schema
}

pub fn of_result(action: &AppAction) -> Value {
    let (mut properties, required) = match action.task() {
        Task::Find(entity) => {
            let mut listing = action::schema::of_result::<Listing<EntityRow>>();
            listing["properties"][EntityRow::KEY]["items"] = of_entity(entity);
            (listing["properties"].take(), listing["required"].take())
        }
        Task::Run(intent) => {
            let mut properties = json!({"done": {"type": "boolean"}});
            if let Some(kind) = &intent.output {
                properties["result"] = of_value(kind, Some(&action.provider));
            }
            let is_list = intent.output.as_ref().is_some_and(ValueType::is_array);
            (
                properties,
                json!(["done", "result"][..=usize::from(is_list)]),
            )
        }
    };
    if action.gives_times() {
        properties["now"] = json!({"type": "string"});
    }
    json!({"type": "object", "properties": properties, "required": required})
}

/// With no `provider`, an entity is given as its name alone, as it is inside another entity.
fn of_value(kind: &ValueType, provider: Option<&Provider>) -> Value {
    match kind {
        ValueType::Array(member) => json!({"type": "array", "items": of_value(member, provider)}),
        ValueType::Entity(name) => match provider.and_then(|provider| provider.entity(name)) {
            Some(entity) => of_entity(entity),
            None => json!({"type": "string"}),
        },
        // Shortcuts words these in the user's language, and what we cannot read stays text.
        ValueType::Bool => json!({"type": ["boolean", "string"]}),
        ValueType::Integer | ValueType::Number => json!({"type": ["number", "string"]}),
        // It may be a list of such values.
        ValueType::Unsupported(_) => json!({"anyOf": [
            {"type": "string"},
            {"type": "array", "items": {"type": "string"}},
        ]}),
        ValueType::File => json!({"type": "object", "properties": {
            "path": {"type": "string"},
            "text": described("string", "Instead, for a file of text."),
        }}),
        _ => json!({"type": "string"}),
    }
}

fn of_entity(entity: &Entity) -> Value {
    let mut properties = json!({"name": {"type": "string"}});
    for property in entity.shown_properties() {
        properties[&property.identifier] = of_value(&property.kind, None);
    }
    json!({"type": "object", "properties": properties, "required": ["name"]})
}

fn described(kind: &str, description: &str) -> Value {
    json!({"type": kind, "description": description})
}
