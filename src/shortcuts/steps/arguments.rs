//! Turns a step's argument into the form that its parameter takes, with steps before it if need be.

use jiff::ZonedDateTime;
use serde_json::{Map, Value, json};

use super::bindings::{Kind, Token, Typed, check, read_as, tokens};
use super::compiler::Compiler;
use super::step::coerced;
use crate::error::{Error, Result};
use crate::shortcuts::file_format::{Class, Field, Piece, Reference, dictionary, list};
use crate::text::dates::{self, When};
use crate::text::json_text;

impl Compiler<'_> {
    /// Returns the variable, if the whole argument is one `{{name}}`.
    pub fn variable(&self, given: &Value) -> Result<Option<Typed>> {
        match &tokens(given.as_str().unwrap_or_default())[..] {
            [Token::Name(path)] => self.bindings.get(path).map(Some),
            _ => Ok(None),
        }
    }

    pub fn pieces(&mut self, name: &str, given: &Value) -> Result<Vec<Piece>> {
        if given.is_array() || given.is_object() {
            return Err(Error::bad_input(format!(
                "`{name}` takes text, not a list or an object."
            )));
        }
        let piece = |token| {
            Ok(match token {
                Token::Text(text) => Piece::Text(text),
                Token::Name(path) => match self.bindings.get(&path)? {
                    found if found.kind.is_entity() || *found.kind.member() == Kind::Untyped => {
                        self.as_text(found).into()
                    }
                    found => found.reference.into(),
                },
            })
        };
        let text = json_text(given.clone());
        tokens(&text).into_iter().map(piece).collect()
    }

    /// Shortcuts reads a date from text when it runs, in the order of the user's region and with no
    /// zone. So a whole date is rewritten, and words such as `tomorrow` are left for the run.
    pub fn date(&mut self, name: &str, given: &Value) -> Result<Vec<Piece>> {
        if let Some(found) = self.variable(given)? {
            check(name, &found, &Kind::Date)?;
        }
        let text = given.as_str().filter(|text| !text.contains("{{"));
        let (text, now) = (text.unwrap_or_default(), ZonedDateTime::now());
        match When::recognise(text)? {
            Some(when) if when.has_year() && !when.is_vague() => {
                let form = if when.has_clock() { "%F %T" } else { "%F" };
                let local = dates::instant(text, &now)?.strftime(form).to_string();
                Ok(vec![Piece::Text(local)])
            }
            Some(when) if when.has_zone() => {
                Err(when.refusal("has a time zone, which a shortcut takes only with a whole date"))
            }
            _ => self.pieces(name, given),
        }
    }

    /// Accepts digits, or a variable that holds a number.
    pub fn number(&self, name: &str, given: &Value) -> Result<Piece> {
        Ok(match self.variable(given)? {
            Some(found) => read_as(name, found, &Kind::Number, Class::Number)?.into(),
            None => {
                let number = coerced(name, json!({"type": "number"}), given.clone())?;
                Piece::Text(number.to_string())
            }
        })
    }

    /// Returns a variable for a parameter that takes nothing else. Any other value becomes a step
    /// of its own.
    pub fn value(&mut self, name: &str, given: &Value) -> Result<Typed> {
        if let Some(found) = self.variable(given)? {
            return Ok(found);
        }
        let (step, label, parameters, kind) = match given {
            Value::Number(_) => {
                let parameters = json!({"WFNumberActionNumber": given.to_string()});
                ("number", "Number", parameters, Kind::Number)
            }
            Value::Array(_) => {
                let parameters = json!({"WFItems": self.items(name, given)?});
                ("list", "List", parameters, Kind::Text.list())
            }
            Value::Object(_) => {
                let parameters = json!({"WFItems": self.dictionary(name, given)?});
                ("dictionary", "Dictionary", parameters, Kind::Dictionary)
            }
            _ => {
                let pieces = self.pieces(name, given)?;
                return Ok(Typed::new(self.file.get_text(&pieces), Kind::Text));
            }
        };
        Ok(Typed::new(
            self.file.built_in(step, label, parameters),
            kind,
        ))
    }

    pub fn as_text(&mut self, value: Typed) -> Reference {
        match value.kind {
            Kind::Text => value.reference,
            _ => self.file.get_text(&[value.reference.into()]),
        }
    }

    pub fn items(&mut self, name: &str, given: &Value) -> Result<Value> {
        let Value::Array(items) = given else {
            return Err(Error::bad_input(format!("`{name}` must be a JSON array.")));
        };
        let items: Result<Vec<_>> = items.iter().map(|item| self.pieces(name, item)).collect();
        Ok(list(&items?))
    }

    pub fn dictionary(&mut self, name: &str, given: &Value) -> Result<Value> {
        let Value::Object(fields) = given else {
            return Err(Error::bad_input(format!("`{name}` must be a JSON object.")));
        };
        Ok(dictionary(&self.fields(fields)?))
    }

    fn fields(&mut self, fields: &Map<String, Value>) -> Result<Vec<(String, Field)>> {
        let field = |(key, value): (&String, _)| Ok((key.clone(), self.field(key, value)?));
        fields.iter().map(field).collect()
    }

    fn field(&mut self, key: &str, given: &Value) -> Result<Field> {
        let is_number = |found: Typed| found.kind == Kind::Number;
        Ok(match given {
            Value::Null => {
                return Err(Error::bad_input(format!(
                    "`{key}` is null, which a shortcut's dictionary cannot hold."
                )));
            }
            Value::Bool(flag) => Field::Bool(*flag),
            Value::Array(items) => {
                let items: Result<_> = items.iter().map(|item| self.field(key, item)).collect();
                Field::List(items?)
            }
            Value::Object(fields) => Field::Dictionary(self.fields(fields)?),
            _ if given.is_number() || self.variable(given)?.is_some_and(is_number) => {
                Field::Number(self.pieces(key, given)?)
            }
            _ => Field::Text(self.pieces(key, given)?),
        })
    }
}
