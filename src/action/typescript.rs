//! Writes an action's schemas as TypeScript, which says the same in about half the characters.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Action;
use super::schema::{LISTING_KEYWORD, is_required};
use crate::text::one_line;

const PREAMBLE: &str = include_str!("globals.d.ts");

impl Action {
    /// Returns a signature such as `mail.read({id: string}): Promise<{…}>`, with each argument's
    /// description.
    pub fn signature(&self) -> String {
        format!("{}: Promise<{}>", self.call_form(), self.result_form())
    }

    pub fn call_form(&self) -> String {
        let path: String = self.id.split('.').map(access).collect();
        let arguments = match self.schema()["properties"].as_object() {
            Some(fields) if !fields.is_empty() => of(self.schema(), Notes::Kept),
            _ => String::new(),
        };
        format!("{}({arguments})", path.trim_start_matches('.'))
    }

    pub fn result_form(&self) -> String {
        let schema = self.result_schema();
        schema.map_or("any".to_owned(), |schema| of(schema, Notes::Dropped))
    }

    /// Returns the keys under which a result may hold its main list. A listing marks those keys. In
    /// any other result, the main list is the only required list, such as a batch's `results`.
    pub fn list_keys(&self) -> Vec<&str> {
        let schema = self.result_schema().unwrap_or(&Value::Null);
        let keys = |keep: &dyn Fn(&str, &Value) -> bool| {
            let fields = schema["properties"].as_object().into_iter().flatten();
            let kept = fields.filter(|(name, field)| keep(name, field));
            Vec::from_iter(kept.map(|(name, _)| name.as_str()))
        };
        let marked = keys(&|_, field| field[LISTING_KEYWORD] == true);
        if !marked.is_empty() {
            return marked;
        }
        let lists =
            keys(&|name, field| is_required(schema, name) && kinds(field).contains(&"array"));
        if lists.len() == 1 { lists } else { Vec::new() }
    }

    fn declaration(&self) -> String {
        let result = self
            .result_schema()
            .map_or("any".to_owned(), |schema| of(schema, Notes::Kept));
        let call = match &self.list_keys()[..] {
            [] => format!("Promise<{result}>"),
            keys => format!("Listing<{result}, \"{}\">", keys.join("\"|\"")),
        };
        let optional = if self.schema()["required"][0].is_null() {
            "?"
        } else {
            ""
        };
        let partial = match self.may_be_partial() {
            true => " & AcceptsPartial",
            false => "",
        };
        format!(
            "(input{optional}: {}{partial}) => {call}",
            of(self.schema(), Notes::Kept)
        )
    }
}

/// Returns a `.d.ts` file that declares the actions, for editing workflows.
pub fn declarations<'a>(actions: impl Iterator<Item = &'a Action>) -> String {
    let mut root = Namespace::default();
    for action in actions {
        let names = action.id.split('.');
        names
            .fold(&mut root, |outer, name| {
                outer.inner.entry(name).or_default()
            })
            .action = Some(action);
    }
    let globals = root.inner.keys().filter(|name| is_identifier(name));
    let globals: String = globals
        .map(|name| format!("declare const {name}: typeof mac.{name};\n"))
        .collect();
    format!(
        "{PREAMBLE}\ndeclare const mac: {};\n\n{globals}",
        root.declaration(0)
    )
}

#[derive(Default)]
struct Namespace<'a> {
    action: Option<&'a Action>,
    inner: BTreeMap<&'a str, Namespace<'a>>,
}

impl Namespace<'_> {
    fn declaration(&self, depth: usize) -> String {
        let indent = "  ".repeat(depth);
        let member = |(name, inner): (&&str, &Self)| {
            let about = inner
                .action
                .map(|action| format!("{indent}  {}\n", comment(&action.description)));
            format!(
                "{}{indent}  {}: {};\n",
                about.unwrap_or_default(),
                key(name),
                inner.declaration(depth + 1)
            )
        };
        let members = format!(
            "{{\n{}{indent}}}",
            self.inner.iter().map(member).collect::<String>()
        );
        match self.action {
            Some(action) if self.inner.is_empty() => action.declaration(),
            Some(action) => format!("({}) & {members}", action.declaration()),
            None => members,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Notes {
    Kept,
    Dropped,
}

fn of(schema: &Value, notes: Notes) -> String {
    let mut options = options(schema, notes);
    options.dedup();
    options.join("|")
}

fn options(schema: &Value, notes: Notes) -> Vec<String> {
    if let Some(only) = schema.get("const") {
        return vec![only.to_string()];
    }
    if let Some(choices) = schema["enum"].as_array() {
        return choices.iter().map(Value::to_string).collect();
    }
    let union = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    let union: Vec<_> = union
        .into_iter()
        .flatten()
        .flat_map(|option| options(option, notes))
        .collect();
    let named = |kind: &str| match kind {
        "integer" => "number".to_owned(),
        "array" => match &options(&schema["items"], notes)[..] {
            [only] => format!("{only}[]"),
            several => format!("({})[]", several.join("|")),
        },
        // An object that also has a union comes from an enum flattened into a struct.
        "object" if !union.is_empty() => {
            format!("({}&({}))", object(schema, notes), union.join("|"))
        }
        "object" => object(schema, notes),
        plain => plain.to_owned(),
    };
    match &kinds(schema)[..] {
        [] if union.is_empty() => vec!["any".to_owned()],
        [] => union.clone(),
        kinds => kinds.iter().copied().map(named).collect(),
    }
}

fn object(schema: &Value, notes: Notes) -> String {
    let Some(fields) = schema["properties"].as_object() else {
        return format!(
            "Record<string, {}>",
            of(&schema["additionalProperties"], notes)
        );
    };
    let field = |(name, field): (&String, &Value)| {
        let is_required = is_required(schema, name);
        let mut options = options(field, notes);
        // An optional field is left out, and never sent as null.
        options.retain(|option| is_required || option != "null");
        options.dedup();
        let about = describe(field)
            .filter(|_| notes == Notes::Kept)
            .map(|text| comment(&text) + " ");
        format!(
            "{}{}{}: {}",
            about.unwrap_or_default(),
            key(name),
            if is_required { "" } else { "?" },
            options.join("|")
        )
    };
    let takes_more =
        schema["additionalProperties"] == true || schema["additionalProperties"].is_object();
    let more = takes_more.then(|| "[key: string]: any".to_owned());
    format!(
        "{{{}}}",
        fields
            .iter()
            .map(field)
            .chain(more)
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// Returns a field's description and bounds. A minimum of 0 or 1 alone goes without saying.
fn describe(field: &Value) -> Option<String> {
    let least = field["minimum"].as_f64();
    let bounds = match (least, field["maximum"].as_f64()) {
        (Some(least), Some(most)) => Some(format!("{least} to {most}.")),
        (None, Some(most)) => Some(format!("At most {most}.")),
        (Some(least), None) if least != 0.0 && least != 1.0 => Some(format!("At least {least}.")),
        _ => None,
    };
    let description = field["description"].as_str();
    let is_news = |bounds: &String| !description.is_some_and(|text| text.contains(bounds));
    let bounds = bounds.filter(is_news);
    let parts = description.into_iter().chain(bounds.as_deref());
    Some(parts.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

fn kinds(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
        kind => kind.as_str().into_iter().collect(),
    }
}

/// Wraps text in a doc comment. Apps write some of these texts, so anything that would close the
/// comment is escaped.
fn comment(text: &str) -> String {
    format!("/** {} */", one_line(text).replace("*/", "*\\/"))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn key(name: &str) -> String {
    if is_identifier(name) {
        name.to_owned()
    } else {
        Value::from(name).to_string()
    }
}

fn access(name: &str) -> String {
    if is_identifier(name) {
        format!(".{name}")
    } else {
        format!("[{}]", key(name))
    }
}
