//! Turns a caller's JSON into the type that the dictionary declares. JXA checks none of this.

use std::path::PathBuf;

use jiff::ZonedDateTime;
use serde_json::{Map, Value as Json, json};

use super::reference::Reference;
use super::scriptable::{Scriptable, unknown_term};
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::{Class, Field, Types, find_field, same_term};
use crate::macos::apple_events::{Value, jxa_name};
use crate::policy::files::is_full_path;
use crate::policy::risk::{is_file_manager, takes_urls};
use crate::text::dates;
use crate::text::{given, json_text, shorten};

/// Values under the names of their properties or parameters.
pub type NamedValues = Vec<(String, Value)>;

/// Converts the values of one call, and notes what the policy must know about them.
pub struct Converter<'a> {
    app: &'a Scriptable,
    pub files: Vec<String>,
    /// The existing files whose paths are given as plain text.
    pub files_in_texts: Vec<PathBuf>,
    pub references: Vec<Reference>,
    /// Texts that are given where a URL is expected.
    pub urls: Vec<String>,
    /// The command's name, which stands for its direct parameter, as that has no name of its own.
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
            files_in_texts: Vec::new(),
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

    /// Checks and converts an object's properties, and gives each its name in the dictionary.
    pub fn properties(
        &mut self,
        class: Option<&Class>,
        given: &Map<String, Json>,
        is_new: bool,
    ) -> Result<NamedValues> {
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
        let name = given(&field.term.name);
        self.expects_url = takes_urls(name.unwrap_or(&self.command));
        let name = name.unwrap_or("target");
        self.any_of(&field.types, json)
            .map_err(|error| Error::new(error.kind, format!("`{name}`: {error}")))
    }

    fn any_of(&mut self, types: &Types, json: &Json) -> Result<Value> {
        if json.is_null() {
            return Ok(Value::Null);
        }
        // Text stays text wherever text is allowed. A caller who means an object or a file there
        // writes {"ref": …} or {"file": …}.
        let mut kinds = Vec::from_iter(types.0.iter().filter(|it| it.name != "missing value"));
        kinds.sort_by_key(|kind| {
            (
                kind.is_list != json.is_array(),
                is_text(&kind.name) != json.is_string(),
            )
        });
        // A file manager would take text for a path, which the file rules would not have seen.
        if is_file_manager(&self.app.app) && kinds.iter().any(|kind| !is_text(&kind.name)) {
            kinds.retain(|kind| !is_text(&kind.name));
        }
        let mut first_error = None;
        for kind in kinds {
            let converted = match json {
                Json::Array(items) if kind.is_list => self.list(&kind.name, items),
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

    fn list(&mut self, kind: &str, items: &[Json]) -> Result<Value> {
        let values = items.iter().map(|item| self.one(kind, item));
        values.collect::<Result<_>>().map(Value::List)
    }

    fn one(&mut self, kind: &str, json: &Json) -> Result<Value> {
        let dictionary = &self.app.dictionary;
        let wrong = || mismatch(kind, json);
        if let Some(enumerators) = dictionary.enumerations.get(kind) {
            let word = match json {
                Json::Bool(flag) => if *flag { "yes" } else { "no" }.to_owned(),
                other => json_text(other.clone()),
            };
            let found = enumerators
                .iter()
                .find(|term| term.name == word)
                .or_else(|| enumerators.iter().find(|term| term.is_called(&word)));
            let choices = enumerators.iter().map(|term| &*term.name);
            return found
                .map(|term| Value::Text(term.name.clone()))
                .ok_or_else(|| unknown_term(&format!("value of `{kind}`"), &word, choices));
        }
        if let Some(fields) = dictionary.records.get(kind) {
            let convert = |(name, json): (&String, &Json)| {
                let choices = fields.iter().map(|field| &*field.term.name);
                let field = find_field(fields, name)
                    .ok_or_else(|| unknown_term(&format!("field of `{kind}`"), name, choices))?;
                self.fields.push(field.term.name.clone());
                Ok((jxa_name(&field.term.name), self.field(field, json)?))
            };
            let converted = json.as_object().ok_or_else(wrong)?.iter().map(convert);
            return converted.collect::<Result<_>>().map(Value::Record);
        }
        if let Some(value) = plain(kind, json)? {
            return Ok(value);
        }
        match kind {
            _ if is_text(kind) && !json.is_object() && !json.is_array() => {
                Ok(self.text(json_text(json.clone())))
            }
            "text" | "string" => Err(wrong()),
            "file" | "alias" | "file specification" if json.get("ref").is_none() => {
                let path = json.get("file").unwrap_or(json);
                self.file(path.as_str().ok_or_else(wrong)?)
            }
            "type" => {
                let class = self.app.class(json.as_str().ok_or_else(wrong)?)?;
                Ok(Value::Text(jxa_name(&class.term.name)))
            }
            "record" if self.subject.is_some() => {
                let (class, given) = (self.subject.take(), json.as_object().ok_or_else(wrong)?);
                let properties = self.properties(class.as_ref(), given, true)?;
                Ok(Value::record(borrow_names(&properties)))
            }
            _ if kind.ends_with("specifier") || self.class_named(kind).is_some() => match json {
                Json::String(path) if !is_full_path(path) => self.object(kind, path),
                Json::String(path) => self.file(path),
                Json::Array(items) if kind == "specifier" => self.list(kind, items),
                _ => self.tagged(kind, json).unwrap_or_else(|| Err(wrong())),
            },
            _ => self.untyped(json),
        }
    }

    fn untyped(&mut self, json: &Json) -> Result<Value> {
        Ok(match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => number.as_f64().map_or(Value::Null, Value::Number),
            Json::String(text) => self.text(text.clone()),
            Json::Array(items) => {
                let values = items.iter().map(|item| self.untyped(item));
                Value::List(values.collect::<Result<_>>()?)
            }
            Json::Object(fields) => match self.tagged("specifier", json) {
                Some(value) => value?,
                None => {
                    self.fields.extend(fields.keys().cloned());
                    self.expects_url |= fields.keys().any(|key| takes_urls(key));
                    let convert = |(name, json): (&String, &Json)| {
                        let key = name.contains(' ').then(|| jxa_name(name));
                        Ok((key.unwrap_or_else(|| name.clone()), self.untyped(json)?))
                    };
                    Value::Record(fields.iter().map(convert).collect::<Result<_>>()?)
                }
            },
        })
    }

    /// Reads `{"ref": …}` or `{"file": …}`, the forms in which results give objects and files.
    fn tagged(&mut self, kind: &str, json: &Json) -> Option<Result<Value>> {
        let object = json["ref"].as_str().map(|path| self.object(kind, path));
        object.or_else(|| {
            json["file"]
                .as_str()
                .filter(|_| json.as_object().is_some_and(|only| only.len() == 1))
                .map(|path| self.file(path))
        })
    }

    /// Returns the class that the type `kind` names. A type never uses a plural or a synonym.
    fn class_named(&self, kind: &str) -> Option<&'a Class> {
        self.app
            .dictionary
            .class(kind)
            .filter(|it| it.term.name == kind)
    }

    fn text(&mut self, text: String) -> Value {
        self.urls.extend(self.expects_url.then(|| text.clone()));
        Value::Text(text)
    }

    pub fn file(&mut self, given: &str) -> Result<Value> {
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
        let reference = Reference::parse(self.app, path)?;
        if let (Some(wanted), Some(given)) = (self.class_named(kind), &reference.class)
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

pub fn borrow_names(values: &[(String, Value)]) -> impl Iterator<Item = (&str, Value)> {
    values.iter().map(|(name, value)| (&**name, value.clone()))
}

fn is_text(kind: &str) -> bool {
    ["text", "rich text", "string"].contains(&kind)
}

/// Converts to a type that needs no app and raises no risk. Returns `None` for any other `kind`.
fn plain(kind: &str, json: &Json) -> Result<Option<Value>> {
    let wrong = || mismatch(kind, json);
    let number = || {
        json.as_f64()
            .or_else(|| json.as_str()?.trim().parse().ok())
            .filter(|number: &f64| number.is_finite())
    };
    let value = match kind {
        "integer" | "double integer" | "unsigned integer" => number()
            .filter(|number| number.fract() == 0.0 && number.abs() < 9e15)
            .map(Value::Number)
            .ok_or_else(wrong),
        "real" | "number" => number().map(Value::Number).ok_or_else(wrong),
        "boolean" => json
            .as_bool()
            .or_else(|| json.as_str()?.to_lowercase().parse().ok())
            .map(Value::Bool)
            .ok_or_else(wrong),
        "date" => {
            let text = json.as_str().ok_or_else(wrong)?;
            let time = dates::instant(text, &ZonedDateTime::now())?;
            Ok(Value::Date(time.timestamp()))
        }
        // JXA takes an array for these without complaint, and ignores it.
        "point" => coordinates(json, &["x", "y"]),
        "rectangle" => coordinates(json, &["x", "y", "width", "height"]),
        _ => return Ok(None),
    };
    value.map(Some)
}

fn coordinates(json: &Json, keys: &[&str]) -> Result<Value> {
    let given = |key: &&str| {
        let (_, number) = json
            .as_object()?
            .iter()
            .find(|(name, _)| same_term(name, key))?;
        Some(((*key).to_owned(), Value::Number(number.as_f64()?)))
    };
    let form: Json = keys.iter().map(|key| (*key, json!(0))).collect();
    keys.iter()
        .map(given)
        .collect::<Option<_>>()
        .map(Value::Record)
        .ok_or_else(|| mismatch(&format!("written like {form}"), json))
}

fn mismatch(kind: &str, json: &Json) -> Error {
    Error::bad_input(format!(
        "It must be {kind}, not {}.",
        shorten(&json.to_string(), 100)
    ))
}
