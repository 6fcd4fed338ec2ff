//! Reads one `extract.actionsdata`. Apple does not document it, so what is unknown is passed over.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::model::{Case, Entity, Intent, Parameter, Property, ValueType};
use super::strings::Strings;
use crate::store::read_bounded;

const MAX_FILE_MB: u64 = 32;
/// Shortcuts makes a Find action for a query that lists all its items, or filters them itself.
const ENUMERABLE_QUERY: u64 = 1;
const PROPERTY_QUERY: u64 = 8;
const DURATION_UNITS: u64 = 7;

/// Holds what one metadata file declares.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Declared {
    /// Each intent comes with the bundle id of the app that it is shown under, if it names one.
    pub intents: Vec<(Option<String>, Intent)>,
    pub entities: Vec<Entity>,
}

struct Reader<'a> {
    file: &'a Value,
    strings: Strings<'a>,
    macos: Vec<u32>,
}

/// `macos` is the running version, or empty if that is unknown.
pub fn read(path: &Path, macos: &str) -> anyhow::Result<Declared> {
    // Opening a pipe would wait for ever.
    anyhow::ensure!(path.is_file(), "it is not a file");
    let file: Value = serde_json::from_slice(&read_bounded(path, MAX_FILE_MB)?)?;
    anyhow::ensure!(file["actions"].is_object(), "it has no list of actions");
    let mut reader = Reader {
        file: &file,
        strings: Strings::new(path.ancestors().nth(2).unwrap_or(path)),
        macos: version(macos),
    };
    Ok(Declared {
        intents: members(&file["actions"])
            .filter_map(|action| {
                let host = name(&action["attributionBundleIdentifier"]);
                Some((host.map(str::to_owned), reader.intent(action)?))
            })
            .collect(),
        entities: members(&file["entities"])
            .filter_map(|entity| reader.entity(entity))
            .collect(),
    })
}

impl Reader<'_> {
    fn intent(&mut self, action: &Value) -> Option<Intent> {
        let identifier = name(&action["identifier"])?;
        let protocols: Vec<String> = members(&action["systemProtocols"])
            .filter_map(|protocol| Some(protocol.as_str()?.rsplit('.').next()?.to_owned()))
            .collect();
        let configures = |protocol: &String| protocol.ends_with("Configuration");
        if !self.is_offered(action) || protocols.iter().any(configures) {
            return None;
        }
        let about = &action["descriptionMetadata"];
        Some(Intent {
            identifier: identifier.to_owned(),
            title: self.strings.title(&action["title"], identifier),
            description: self.strings.text(&about["descriptionText"]),
            keywords: members(&about["searchKeywords"])
                .chain([&about["categoryName"]["title"]])
                .map(|keyword| self.strings.text(keyword))
                .filter(|keyword| !keyword.is_empty())
                .collect(),
            parameters: members(&action["parameters"])
                .map(|parameter| self.parameter(parameter))
                .collect(),
            output: Some(&action["outputType"])
                .filter(|kind| !kind.is_null())
                .map(|kind| self.kind(kind)),
            protocols,
            lacks_host: false,
        })
    }

    fn is_offered(&self, item: &Value) -> bool {
        let visibility = &item["visibilityMetadata"];
        let mut platforms = item["availabilityAnnotations"]
            .as_object()
            .into_iter()
            .flatten();
        let on_macos = platforms
            .find(|(platform, _)| platform.eq_ignore_ascii_case("LNPlatformNameMACOS"))
            .map_or(&Value::Null, |(_, versions)| versions);
        // `*` has no numbers, so every version has reached it.
        let is_reached = |key: &str| {
            let named = version(on_macos[key].as_str()?);
            Some(self.macos >= named)
        };
        item["isDiscoverable"] != false
            && visibility["isDiscoverable"] != false
            && visibility["assistantOnly"] != true
            && is_reached("obsoletedVersion") != Some(true)
            && (self.macos.is_empty() || is_reached("introducedVersion") != Some(false))
    }

    fn parameter(&mut self, parameter: &Value) -> Parameter {
        let (name, kind) = match name(&parameter["name"]) {
            Some(name) => (name, self.kind(&parameter["valueType"])),
            None => ("unnamed", unsupported("a value with no usable name")),
        };
        let detail = |key: &str| {
            let mut all = members(&parameter["typeSpecificMetadata"]);
            all.find(|entry| *entry == key).and_then(|_| all.next())
        };
        let bound = |key| split_wrapper(detail(key)?).1.as_f64();
        let declared = detail("LNValueTypeSpecificMetadataKeyDefaultValue");
        let default = declared.and_then(|value| literal(&kind, value));
        Parameter {
            name: name.to_owned(),
            title: self.strings.title(&parameter["title"], name),
            description: self.strings.text(&parameter["parameterDescription"]),
            // Shortcuts fills in a default that we cannot read, if the key is left out.
            is_optional: parameter["isOptional"] == true
                || (declared.is_some() && default.is_none()),
            default,
            minimum: bound("LNValueTypeMetadataKeyNumberLowerBound"),
            maximum: bound("LNValueTypeMetadataKeyNumberUpperBound"),
            has_dynamic_options: parameter["dynamicOptionsSupport"].as_u64() > Some(0),
            kind,
        }
    }

    fn kind(&mut self, value_type: &Value) -> ValueType {
        let (kind, inner) = split_wrapper(value_type);
        match (kind, inner["typeIdentifier"].as_u64()) {
            ("primitive", Some(0 | 12)) | ("searchCriteria", _) => ValueType::Text,
            ("primitive", Some(1)) => ValueType::Bool,
            ("primitive", Some(2..=6)) => ValueType::Integer,
            ("primitive", Some(7)) => ValueType::Number,
            ("primitive", Some(8)) => ValueType::Date,
            ("primitive", Some(9)) => ValueType::DateComponents,
            ("primitive", Some(10)) => unsupported("a place"),
            ("primitive", Some(11)) => ValueType::Url,
            ("intents", Some(0)) => unsupported("an app"),
            ("intents", Some(3)) => unsupported("a person"),
            ("intents", Some(12)) => ValueType::File,
            ("intents", Some(14)) => unsupported("an amount of money"),
            ("measurement", _) if inner["unitType"] == DURATION_UNITS => ValueType::Duration,
            ("measurement", _) => unsupported("a measurement"),
            ("alternative", _) => unsupported("one of several types"),
            ("linkEnumeration", _) => ValueType::Enum(self.cases(&inner["identifier"])),
            ("entity", _) => {
                ValueType::Entity(name(&inner["typeName"]).unwrap_or_default().to_owned())
            }
            ("array", _) => match self.kind(&inner["memberValueType"]) {
                ValueType::Array(_) | ValueType::Duration => unsupported("a list of such values"),
                member @ ValueType::Unsupported(_) => member,
                member => ValueType::Array(Box::new(member)),
            },
            _ => unsupported("a value of an unknown type"),
        }
    }

    fn cases(&mut self, identifier: &Value) -> Vec<Case> {
        members(&self.file["enums"])
            .filter(|definition| definition["identifier"] == *identifier)
            .take(1)
            .flat_map(|definition| members(&definition["cases"]))
            .filter_map(|case| {
                let id = case["identifier"].as_str()?;
                let title = &case["displayRepresentation"]["title"];
                Some(Case {
                    id: id.to_owned(),
                    title: self.strings.title(title, id),
                })
            })
            .collect()
    }

    fn entity(&mut self, entity: &Value) -> Option<Entity> {
        let type_name = name(&entity["typeName"])?;
        let is_default = |query: &&Value| match entity["defaultQueryIdentifier"].as_str() {
            Some(wanted) if !query["fullyQualifiedIdentifier"].is_null() => {
                query["fullyQualifiedIdentifier"] == wanted
            }
            _ => query["entityType"] == type_name && query["defaultQueryForEntity"] == true,
        };
        let query = members(&self.file["queries"])
            .find(is_default)
            .unwrap_or(&Value::Null);
        let can = |bits| query["capabilities"].as_u64().unwrap_or(0) & bits != 0;
        Some(Entity {
            type_name: type_name.to_owned(),
            title: self.strings.title(&entity["displayTypeName"], type_name),
            properties: members(&entity["properties"])
                .filter_map(|property| {
                    let identifier = name(&property["identifier"])?;
                    Some(Property {
                        identifier: identifier.to_owned(),
                        title: self.strings.title(&property["title"], identifier),
                        kind: self.kind(&property["valueType"]),
                    })
                })
                .collect(),
            has_find_action: can(ENUMERABLE_QUERY | PROPERTY_QUERY) && self.is_offered(entity),
            filters: members(&query["parameters"])
                .filter_map(|filter| Some(filter["propertyIdentifier"].as_str()?.to_owned()))
                .collect(),
        })
    }
}

/// Converts a declared default to the form in which a caller would give it.
fn literal(kind: &ValueType, declared: &Value) -> Option<Value> {
    let value = split_wrapper(declared).1;
    match kind {
        ValueType::Bool => Some(json!(value.as_bool().or(value.as_f64().map(|n| n != 0.0))?)),
        ValueType::Integer => Some(json!(value.as_i64().or(value.as_f64().map(|n| n as i64))?)),
        ValueType::Number if value.is_number() => Some(value.clone()),
        ValueType::Text if value.is_string() => Some(value.clone()),
        ValueType::Enum(cases) if cases.iter().any(|case| *value == case.id) => Some(value.clone()),
        _ => None,
    }
}

/// Splits `{"kind": {"wrapper": inner}}` into the kind and the inner value.
fn split_wrapper(value: &Value) -> (&str, &Value) {
    let only = value.as_object().and_then(|object| object.iter().next());
    only.map_or(("", &Value::Null), |(kind, inner)| {
        (kind, &inner["wrapper"])
    })
}

/// Iterates over the values of an array or an object.
fn members(value: &Value) -> impl Iterator<Item = &Value> {
    let in_object = value.as_object().into_iter().flat_map(|all| all.values());
    value.as_array().into_iter().flatten().chain(in_object)
}

/// Names end up in ids and schemas, so this refuses a sentence or a wildcard.
pub fn is_name(text: &str) -> bool {
    (1..=200).contains(&text.len())
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "._-".contains(c))
}

fn name(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| is_name(text))
}

fn unsupported(what: &str) -> ValueType {
    ValueType::Unsupported(what.to_owned())
}

/// Returns a version's numbers without trailing zeros, so that 15 and 15.0 compare as equal.
fn version(text: &str) -> Vec<u32> {
    let mut numbers: Vec<u32> = text.split('.').map_while(|n| n.parse().ok()).collect();
    while numbers.pop_if(|last| *last == 0).is_some() {}
    numbers
}
