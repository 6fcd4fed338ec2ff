//! Turns a caller's JSON into the type that the dictionary declares. JXA checks none of this.

use serde_json::{Map, Value as Json};

use super::plain::{mismatch, plain};
use super::reference::{Reference, settle};
use super::{Scriptable, unknown_term};
use crate::action::Output;
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::{Class, Field, Type, Types, find_field};
use crate::macos::apple_events::{Session, Value, jxa_name};
use crate::policy::risk::takes_urls;
use crate::text::shorten;

/// Converts the values of one call, and notes what the policy must know about them.
pub struct Converter<'a> {
    app: &'a Scriptable,
    pub files: Vec<String>,
    pub references: Vec<Reference>,
    /// Texts that are given where a URL is expected.
    pub urls: Vec<String>,
    /// Names the direct parameter, which has no name of its own.
    pub command: String,
    expects_url: bool,
    /// The properties and record fields that are given.
    pub fields: Vec<String>,
    /// Whether a file may be one that does not exist yet, as the place to save.
    pub writes_files: bool,
    /// The files that are to be written, and the folders that something is to be put in.
    pub destinations: Vec<String>,
    /// The class of the properties in an untyped record.
    pub subject: Option<Class>,
}

impl<'a> Converter<'a> {
    pub fn new(app: &'a Scriptable) -> Self {
        Self {
            app,
            files: Vec::new(),
            references: Vec::new(),
            urls: Vec::new(),
            command: String::new(),
            expects_url: false,
            fields: Vec::new(),
            writes_files: false,
            destinations: Vec::new(),
            subject: None,
        }
    }

    /// Checked values under their dictionary names.
    pub fn properties(
        &mut self,
        class: Option<&Class>,
        given: &Map<String, Json>,
        is_new: bool,
    ) -> Result<Vec<(String, Value)>> {
        let convert = |(name, json): (&String, &Json)| {
            let field = self.app.property(class, name)?;
            // A property that is read-only afterwards can often be given to a new object.
            if field.read_only && !is_new {
                return Err(Error::bad_input(format!(
                    "`{}` is read-only, so nothing was sent.",
                    field.term.name
                )));
            }
            self.fields.push(field.term.name.clone());
            Ok((field.term.name.clone(), self.field(field, json)?))
        };
        given.iter().map(convert).collect()
    }

    pub fn field(&mut self, field: &Field, json: &Json) -> Result<Value> {
        let name = if field.term.name.is_empty() {
            "target"
        } else {
            &field.term.name
        };
        self.expects_url = takes_urls(if field.term.name.is_empty() {
            &self.command
        } else {
            name
        });
        self.any_of(&field.types, json)
            .map_err(|error| Error::new(error.kind, format!("`{name}`: {error}")))
    }

    fn any_of(&mut self, types: &Types, json: &Json) -> Result<Value> {
        if json.is_null() {
            return Ok(Value::Null);
        }
        // Text stays text wherever text is allowed. There, {"ref": …} and {"file": …} say otherwise.
        let mut kinds: Vec<&Type> = types
            .0
            .iter()
            .filter(|kind| kind.name != "missing value")
            .collect();
        kinds.sort_by_key(|kind| {
            (
                kind.is_list != json.is_array(),
                is_text(&kind.name) != json.is_string(),
            )
        });
        // There, text would be a path that the file rules had not seen.
        if self.app.manages_files() && kinds.iter().any(|kind| !is_text(&kind.name)) {
            kinds.retain(|kind| !is_text(&kind.name));
        }
        let mut first_error = None;
        for kind in kinds {
            let converted = match json {
                Json::Array(items) if kind.is_list => items
                    .iter()
                    .map(|item| self.one(&kind.name, item))
                    .collect::<Result<_>>()
                    .map(Value::List),
                _ if kind.is_list => self.one(&kind.name, json).map(|value| match value {
                    Value::Object(_)
                        if self.references.last().is_some_and(Reference::is_plural) =>
                    {
                        value
                    }
                    single => Value::List(vec![single]),
                }),
                _ => self.one(&kind.name, json),
            };
            match converted {
                Ok(value) => return Ok(value),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        Err(first_error.unwrap_or_else(|| mismatch(&types.to_string(), json)))
    }

    fn one(&mut self, kind: &str, json: &Json) -> Result<Value> {
        let dictionary = &self.app.dictionary;
        let wrong = || mismatch(kind, json);
        if let Some(enumerators) = dictionary.enumerations.get(kind) {
            let word = match json {
                Json::Bool(flag) => if *flag { "yes" } else { "no" }.to_owned(),
                other => Output::text_of(other.clone()),
            };
            let found = enumerators
                .iter()
                .find(|term| term.name == word)
                .or_else(|| enumerators.iter().find(|term| term.is_called(&word)));
            let choices = enumerators.iter().map(|term| &*term.name);
            return found
                .map(|term| Value::Text(term.name.clone()))
                .ok_or_else(|| unknown_term(&format!("`{kind}`"), "value", &word, choices));
        }
        if let Some(fields) = dictionary.records.get(kind) {
            let convert = |(name, json): (&String, &Json)| {
                let choices = fields.iter().map(|field| &*field.term.name);
                let field = find_field(fields, name)
                    .ok_or_else(|| unknown_term(&format!("`{kind}`"), "field", name, choices))?;
                self.fields.push(field.term.name.clone());
                Ok((jxa_name(&field.term.name), self.field(field, json)?))
            };
            return json
                .as_object()
                .ok_or_else(wrong)?
                .iter()
                .map(convert)
                .collect::<Result<_>>()
                .map(Value::Record);
        }
        if let Some(value) = plain(kind, json)? {
            return Ok(value);
        }
        match kind {
            _ if is_text(kind) && !json.is_object() && !json.is_array() => {
                Ok(self.text(Output::text_of(json.clone())))
            }
            "text" | "string" => Err(wrong()),
            "file" | "alias" | "file specification" if json.get("ref").is_none() => self.file(
                json.get("file")
                    .unwrap_or(json)
                    .as_str()
                    .ok_or_else(wrong)?,
            ),
            "type" => {
                let name = json.as_str().ok_or_else(wrong)?;
                let choices = dictionary.classes.iter().map(|class| &*class.term.name);
                let class = dictionary
                    .class(name)
                    .ok_or_else(|| unknown_term(&self.app.app.name, "class", name, choices))?;
                Ok(Value::Text(jxa_name(&class.term.name)))
            }
            "record" if self.subject.is_some() => {
                let class = self.subject.take();
                let properties =
                    self.properties(class.as_ref(), json.as_object().ok_or_else(wrong)?, true)?;
                Ok(Value::record(
                    properties
                        .iter()
                        .map(|(name, value)| (&**name, value.clone())),
                ))
            }
            _ if kind.ends_with("specifier")
                || dictionary
                    .classes
                    .iter()
                    .any(|class| class.term.name == kind) =>
            {
                match json {
                    Json::String(path) if !path.starts_with(['/', '~']) => self.object(kind, path),
                    Json::String(path) => self.file(path),
                    Json::Array(items) if kind == "specifier" => items
                        .iter()
                        .map(|item| self.one(kind, item))
                        .collect::<Result<_>>()
                        .map(Value::List),
                    _ => self.tagged(kind, json).unwrap_or_else(|| Err(wrong())),
                }
            }
            _ => self.untyped(json),
        }
    }

    fn untyped(&mut self, json: &Json) -> Result<Value> {
        Ok(match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => number.as_f64().map_or(Value::Null, Value::Number),
            Json::String(text) => self.text(text.clone()),
            Json::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| self.untyped(item))
                    .collect::<Result<_>>()?,
            ),
            Json::Object(fields) => match self.tagged("specifier", json) {
                Some(value) => value?,
                None => {
                    self.fields.extend(fields.keys().cloned());
                    self.expects_url |= fields.keys().any(|key| takes_urls(key));
                    let convert = |(name, json): (&String, &Json)| {
                        Ok((
                            if name.contains(' ') {
                                jxa_name(name)
                            } else {
                                name.clone()
                            },
                            self.untyped(json)?,
                        ))
                    };
                    Value::Record(fields.iter().map(convert).collect::<Result<_>>()?)
                }
            },
        })
    }

    /// An object or file in the form that results give it.
    fn tagged(&mut self, kind: &str, json: &Json) -> Option<Result<Value>> {
        let object = json["ref"].as_str().map(|path| self.object(kind, path));
        object.or_else(|| {
            json["file"]
                .as_str()
                .filter(|_| json.as_object().is_some_and(|only| only.len() == 1))
                .map(|path| self.file(path))
        })
    }

    fn text(&mut self, text: String) -> Value {
        self.urls.extend(self.expects_url.then(|| text.clone()));
        Value::Text(text)
    }

    fn file(&mut self, given: &str) -> Result<Value> {
        let rules = &self.app.mac.files;
        let path = match rules.existing(given) {
            // Some apps export into a folder.
            Ok(folder) if folder.is_dir() && folder.extension().is_none() => folder,
            _ if self.writes_files => rules.new_file(given)?,
            existing => existing?,
        };
        let path = path.to_string_lossy().into_owned();
        self.files.push(path.clone());
        Ok(Value::File(path))
    }

    fn object(&mut self, kind: &str, path: &str) -> Result<Value> {
        let reference = self.app.reference(path)?;
        let wanted = self
            .app
            .dictionary
            .classes
            .iter()
            .find(|class| class.term.name == kind);
        if let (Some(wanted), Some(given)) = (wanted, &reference.class)
            && !(given.is_a(kind) || wanted.is_a(&given.term.name) || kind == "item")
        {
            return Err(Error::bad_input(format!(
                "It must be a {kind}, but `{path}` is a {}.",
                given.term.name
            )));
        }
        let value = Value::Object(reference.path.clone());
        self.references.push(reference);
        Ok(value)
    }
}

/// Settles each `[-1]` in the objects that a value names.
pub async fn settle_value(value: &mut Value, session: &mut Session) -> Result<()> {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::Object(path) => *path = settle(path, session).await?,
            Value::List(items) => pending.extend(items),
            Value::Record(fields) => pending.extend(fields.iter_mut().map(|(_, value)| value)),
            _ => {}
        }
    }
    Ok(())
}

/// `name: value, …` for the user. Files and objects are shown whole as targets.
pub fn summarise(values: &[(String, Value)]) -> String {
    values
        .iter()
        .map(|(name, value)| format!("{name}: {}", shorten(&value.to_json().to_string(), 150)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn is_text(kind: &str) -> bool {
    ["text", "rich text", "string"].contains(&kind)
}
