//! The names that steps can use as `{{name}}`, and what kind of value each holds.

use std::fmt;
use std::sync::Arc;

use crate::action::same_name;
use crate::error::{Error, Result};
use crate::shortcuts::file_format::{Class, Reference};
use crate::shortcuts::intents::model::{Provider, ValueType};
use crate::text::{quoted, split_chars};

/// A kind is what is known about the type of a value before the shortcut runs.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Nothing,
    /// The value comes from a step with a mistake. It fits anywhere, so that later steps are not
    /// blamed for that.
    Faulty,
    /// The type is not known until the shortcut runs.
    Any,
    /// The value was read from a dictionary. It breaks a text or an If unless it is converted to
    /// text first.
    Untyped,
    Text,
    Number,
    Bool,
    Date,
    File,
    Dictionary,
    List(Box<Kind>),
    Entity(Arc<Provider>, String),
}

#[derive(Debug, Clone)]
pub struct Typed {
    pub reference: Reference,
    pub kind: Kind,
}

/// A token is a run of plain text, or the name inside one `{{…}}`.
#[derive(Debug, PartialEq)]
pub enum Token {
    Text(String),
    Name(String),
}

pub struct Bindings {
    /// A result's name goes out of scope at the end of its block, unlike a variable's.
    results: Vec<(String, Typed)>,
    variables: Vec<(String, Typed)>,
}

impl Kind {
    pub fn of(kind: &ValueType, provider: &Arc<Provider>) -> Self {
        match kind {
            ValueType::Text | ValueType::Url | ValueType::Enum(_) => Self::Text,
            ValueType::Bool => Self::Bool,
            ValueType::Integer | ValueType::Number => Self::Number,
            ValueType::Date | ValueType::DateComponents => Self::Date,
            ValueType::File => Self::File,
            ValueType::Entity(name) => Self::Entity(Arc::clone(provider), name.clone()),
            ValueType::Array(member) => Self::of(member, provider).list(),
            ValueType::Duration | ValueType::Unsupported(_) => Self::Any,
        }
    }

    /// Returns the kind of a list of these. Shortcuts flattens a list of lists.
    pub fn list(self) -> Self {
        match self {
            Self::Nothing | Self::Faulty | Self::List(_) => self,
            member => Self::List(Box::new(member)),
        }
    }

    pub fn member(&self) -> &Self {
        match self {
            Self::List(member) => member,
            single => single,
        }
    }

    pub fn is_entity(&self) -> bool {
        matches!(self.member(), Self::Entity(..))
    }

    /// Returns the kind of a value that has either of two kinds, such as the result of an If.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (_, Self::Faulty) | (Self::Faulty, _) => Self::Faulty,
            (one, Self::Nothing) | (Self::Nothing, one) => one,
            (one, other) if one == other => one,
            _ => Self::Untyped,
        }
    }

    /// Returns true if the value can be used as `wanted` with no conversion.
    pub fn fits(&self, wanted: &Self) -> bool {
        self == wanted || *self == Self::Faulty
    }

    /// Returns true if Shortcuts has a chance of converting the value to `wanted`.
    pub fn may_be(&self, wanted: &Self) -> bool {
        self.fits(wanted)
            || matches!(self, Self::Any | Self::Untyped | Self::Text)
            || (*self == Self::File && *wanted == Self::Dictionary)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Nothing => "nothing",
            Self::Faulty | Self::Any | Self::Untyped => "a value of unknown type",
            Self::Text => "text",
            Self::Number => "a number",
            Self::Bool => "true or false",
            Self::Date => "a date",
            Self::File => "a file",
            Self::Dictionary => "a dictionary",
            Self::List(_) => "a list",
            Self::Entity(provider, name) => {
                return write!(formatter, "a {name} of {}", provider.app.name);
            }
        })
    }
}

impl Typed {
    pub fn new(reference: Reference, kind: Kind) -> Self {
        Self { reference, kind }
    }

    pub fn faulty() -> Self {
        Self::new(Reference::input(), Kind::Faulty)
    }

    /// Refers to one key of a dictionary, or one property of an entity.
    fn part(&self, whole: &str, part: &str) -> Result<Self> {
        if self.kind == Kind::Faulty {
            return Ok(Self::faulty());
        }
        if let Kind::Entity(provider, name) = &self.kind {
            let properties = provider
                .entity(name)
                .map_or(&[][..], |entity| &entity.properties);
            let Some(property) = properties
                .iter()
                .find(|own| same_name(&own.identifier, part))
            else {
                let names: Vec<_> = properties.iter().map(|own| &*own.identifier).collect();
                return Err(Error::bad_input(format!(
                    "{{{{{whole}}}}} has no property {}. It has: {}.",
                    quoted(part),
                    names.join(", ")
                )));
            };
            let entity = self.reference.clone().holding(&provider.app, name);
            let reference = entity.property(&property.identifier);
            return Ok(Self::new(reference, Kind::of(&property.kind, provider)));
        }
        if !self.kind.may_be(&Kind::Dictionary) {
            return Err(Error::bad_input(format!(
                "{{{{{whole}}}}} is {}, which has no {}.",
                self.kind,
                quoted(part)
            )));
        }
        let dictionary = read_as(whole, self.clone(), &Kind::Dictionary, Class::Dictionary)?;
        Ok(Self::new(dictionary.key(part), Kind::Untyped))
    }
}

impl Bindings {
    pub fn new() -> Self {
        let given = [
            ("input", Reference::input(), Kind::Any),
            ("now", Reference::current_date(), Kind::Date),
        ];
        let named =
            |(name, reference, kind): (&str, _, _)| (name.to_owned(), Typed::new(reference, kind));
        Self {
            results: given.map(named).into(),
            variables: Vec::new(),
        }
    }

    /// Looks up `name` or `name.part`.
    pub fn get(&self, path: &str) -> Result<Typed> {
        let (name, part) = path.split_once('.').unzip();
        let name = name.unwrap_or(path);
        let Some(found) = self.find(name) else {
            let known: Vec<_> = self.all().map(|(name, _)| name.as_str()).collect();
            return Err(Error::bad_input(format!(
                "Nothing here is called {{{{{name}}}}}. There are: {}. A name from `as` ends with its block, and one from set_variable lasts.",
                known.join(", ")
            )));
        };
        part.map_or_else(|| Ok(found.clone()), |part| found.part(name, part))
    }

    pub fn name_result(&mut self, name: &str, result: Typed) -> Result<()> {
        self.check_new(name)?;
        self.shadow(name, result);
        Ok(())
    }

    /// Binds a name even if it is taken, since a Repeat's own names hide those of the Repeat around
    /// it.
    pub fn shadow(&mut self, name: &str, result: Typed) {
        self.results.push((name.to_owned(), result));
    }

    pub fn assign(&mut self, name: &str, kind: Kind) -> Result<()> {
        let Some((_, known)) = self.variables.iter_mut().find(|(own, _)| own == name) else {
            self.check_new(name)?;
            let variable = Typed::new(Reference::variable(name), kind);
            self.variables.push((name.to_owned(), variable));
            return Ok(());
        };
        // In a Repeat, the earlier steps would get the new kind too, but were checked against the old.
        let differs = !known.kind.fits(&kind) && !kind.fits(&known.kind);
        if differs && (known.kind.is_entity() || kind.is_entity()) {
            return Err(Error::bad_input(format!(
                "The variable {name} holds {}, so it cannot take {kind}. Use another name.",
                known.kind
            )));
        }
        known.kind = known.kind.clone().or(kind);
        Ok(())
    }

    pub fn enter_block(&self) -> usize {
        self.results.len()
    }

    pub fn leave_block(&mut self, entered: usize) {
        self.results.truncate(entered);
    }

    fn check_new(&self, name: &str) -> Result<()> {
        if !is_name(name) {
            return Err(Error::bad_input(format!(
                "{} cannot be a name. Use letters, digits and _.",
                quoted(name)
            )));
        }
        match self.find(name) {
            Some(_) => Err(Error::bad_input(format!(
                "The name {name} is taken. For a value that changes, use set_variable each time."
            ))),
            None => Ok(()),
        }
    }

    fn find(&self, name: &str) -> Option<&Typed> {
        self.all()
            .rfind(|(own, _)| own == name)
            .map(|(_, typed)| typed)
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = &(String, Typed)> {
        self.variables.iter().chain(&self.results)
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Fails unless the argument `name` has a chance of being `wanted` when the shortcut runs.
pub fn check(name: &str, found: &Typed, wanted: &Kind) -> Result<()> {
    if found.kind.may_be(wanted) {
        return Ok(());
    }
    Err(mismatch(name, wanted, &found.kind))
}

/// Works like [`check`], and has Shortcuts convert the value if it is not `wanted` already.
pub fn read_as(name: &str, found: Typed, wanted: &Kind, class: Class) -> Result<Reference> {
    check(name, &found, wanted)?;
    Ok(if found.kind == *wanted {
        found.reference
    } else {
        found.reference.read_as(class)
    })
}

pub fn mismatch(name: &str, wanted: &Kind, given: &Kind) -> Error {
    let advice = match given {
        Kind::List(_) => " Use repeat or get_item.",
        _ => "",
    };
    Error::bad_input(format!("`{name}` takes {wanted}, not {given}.{advice}"))
}

/// Splits a text into plain parts and names.
///
/// Braces around anything that does not start with a letter, a digit or _ are text, and `{{{{` is
/// the text `{{`.
pub fn tokens(mut text: &str) -> Vec<Token> {
    let (mut tokens, mut plain) = (Vec::new(), String::new());
    // Searching on from each opening that nothing closes would take quadratic time.
    let unclosed = text.len() - text.rfind("}}").unwrap_or(0);
    while let Some(first) = text.chars().next() {
        let inside = text
            .strip_prefix("{{")
            .filter(|rest| rest.len() >= unclosed && is_name(split_chars(rest.trim_start(), 1).0))
            .and_then(|rest| rest.split_once("}}"));
        if let Some(rest) = text.strip_prefix("{{{{") {
            plain.push_str("{{");
            text = rest;
        } else if let Some((path, rest)) = inside {
            tokens.extend((!plain.is_empty()).then(|| Token::Text(std::mem::take(&mut plain))));
            tokens.push(Token::Name(path.trim().to_owned()));
            text = rest;
        } else {
            plain.push(first);
            text = &text[first.len_utf8()..];
        }
    }
    tokens.extend((!plain.is_empty()).then_some(Token::Text(plain)));
    tokens
}
