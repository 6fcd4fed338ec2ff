//! A path as callers write it, checked against the dictionary: `shelves['Fiction'].books[id=7]`.

use super::examples::Examples;
use super::scriptable::{Scriptable, unknown_term, visible_names};
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::{Class, Field, find_field, same_term};
use crate::macos::apple_events::{Path, Step, Value};
use crate::text::{quoted, unescape_until};

const MAX_STEPS: usize = 64;

#[derive(Clone)]
pub struct Reference {
    pub path: Path,
    /// The class that the path leads to, or `None` where the dictionary says only "specifier".
    pub class: Option<Class>,
    pub shape: Shape,
    /// Every class along the path, including the last.
    pub through: Vec<Class>,
}

#[derive(Clone)]
pub enum Shape {
    Object,
    Collection,
    /// A collection inside each object of `outer`, reached from there by `terms`.
    Nested {
        outer: Box<Reference>,
        terms: String,
    },
    Property(Field),
    /// One property of each object of a collection.
    Column {
        of: Box<Reference>,
        property: String,
    },
}

enum Selector {
    Index(i64),
    Name(String),
    Id { text: String, is_quoted: bool },
}

impl Reference {
    /// Parses a path and checks each of its terms. An empty path is the app itself.
    pub fn parse(app: &Scriptable, text: &str) -> Result<Self> {
        let application = app
            .dictionary
            .class("application")
            .cloned()
            .unwrap_or_default();
        let mut at = Self {
            path: Path::app(),
            through: vec![application.clone()],
            class: Some(application),
            shape: Shape::Object,
        };
        for (position, (term, selector)) in segments(text)?.into_iter().enumerate() {
            if position > 0 || selector.is_some() || !["application", "app"].contains(&term) {
                at = at.step(app, term, selector)?;
            }
        }
        Ok(at)
    }

    pub fn is_plural(&self) -> bool {
        !matches!(self.shape, Shape::Object | Shape::Property(_))
    }

    pub fn class_name(&self) -> &str {
        self.class.as_ref().map_or("object", |it| &it.term.name)
    }

    /// Returns the outer collection of a nested collection, and otherwise this reference.
    pub fn outermost(&self) -> &Self {
        match &self.shape {
            Shape::Nested { outer, .. } => outer,
            _ => self,
        }
    }

    /// Whether the path leads to a plain value or a list, in which no term can be looked up.
    fn is_dead_end(&self) -> bool {
        let Shape::Property(Field { types, .. }) = &self.shape else {
            return matches!(self.shape, Shape::Column { .. });
        };
        (self.class.is_none() && !types.has("specifier")) || types.0.iter().all(|it| it.is_list)
    }

    fn step(self, app: &Scriptable, term: &str, selector: Option<Selector>) -> Result<Self> {
        if self.is_dead_end() {
            return Err(Error::bad_input(format!(
                "The path cannot go on after `{}`. Read that first, and go on from a `ref` in the \
                 result.",
                self.path
            )));
        }
        let holder = self.class.as_ref();
        let is_held = |class: &&Class| app.with_subclasses(holder).any(|it| it.can_hold(class));
        // `document` can be a window's property, where `documents` and `document[1]` are elements.
        let means_elements = |class: &&Class| {
            let is_own = holder.is_some_and(|it| find_field(&it.properties, term).is_some());
            selector.is_some()
                || same_term(&class.plural, term)
                || (!is_own && app.property(holder, term).is_err())
        };
        let element = app.dictionary.class(term).filter(is_held);
        if let Some(class) = element.filter(means_elements) {
            return elements(self, class, selector);
        }
        let field = app.property(holder, term).cloned();
        let field = field.map_err(|_| unknown_step(app, holder, term))?;
        if selector.is_some() {
            return Err(Error::bad_input(format!(
                "`{}` is a property, so it takes no [ ]. Read it, and go on from a `ref` in the \
                 result.",
                field.term.name
            )));
        }
        let class = app.dictionary.class_of(&field.types).cloned();
        Ok(Self {
            path: self.path.to(&field.term.name),
            through: self.through.iter().chain(&class).cloned().collect(),
            class,
            shape: if self.is_plural() {
                let (of, property) = (Box::new(self), field.term.name);
                Shape::Column { of, property }
            } else {
                Shape::Property(field)
            },
        })
    }
}

fn unknown_step(app: &Scriptable, holder: Option<&Class>, term: &str) -> Error {
    let dictionary = &app.dictionary;
    let choices = app.with_subclasses(holder).take(1).flat_map(|own| {
        let elements = own.elements.iter().filter_map(|it| dictionary.class(it));
        (elements.map(|class| &*class.plural)).chain(visible_names(&own.properties))
    });
    let mut error = unknown_term(&app.noun("element or property", holder), term, choices);
    let examples = Examples::of(app.name(), dictionary);
    if let Some(path) = dictionary.class(term).and_then(|it| examples.path_to(it)) {
        // The first object may be the wrong one to change, such as Music's whole library.
        let path = path.replace("[1]", "['NAME']");
        error.message += &format!(" Those are at a path such as {path}.");
    }
    error
}

fn elements(from: Reference, class: &Class, selector: Option<Selector>) -> Result<Reference> {
    let all = from.path.to(&class.plural);
    let through = from.through.iter().chain([class]).cloned().collect();
    let (path, shape) = match (selector, &from.shape) {
        (None, Shape::Collection) => (
            all,
            Shape::Nested {
                terms: class.plural.clone(),
                outer: Box::new(from),
            },
        ),
        _ if from.is_plural() => {
            return Err(Error::bad_input(format!(
                "`{}` is many objects. Pick one first, with [1], ['name'] or [id=…].",
                from.path
            )));
        }
        (None, _) => (all, Shape::Collection),
        (Some(Selector::Index(-1)), _) => (all.at(Step::LAST), Shape::Object),
        (Some(Selector::Index(index @ 1..)), _) => (all.at(index as usize - 1), Shape::Object),
        (Some(Selector::Index(_)), _) => {
            return Err(Error::bad_input(
                "Positions count from [1], and [-1] is the last.",
            ));
        }
        (Some(Selector::Name(name)), _) => (all.named(&name), Shape::Object),
        (Some(Selector::Id { text, is_quoted }), _) => {
            let id = class.properties.iter().find(|field| field.is_id);
            let declared = id.map(|field| field.types.to_string());
            let is_number = declared.map_or(!is_quoted, |declared| {
                declared.contains("integer") || (declared != "text" && !is_quoted)
            });
            let number = text.parse::<i64>().ok().filter(|_| is_number);
            (
                all.id(number.map_or(Value::Text(text), Value::from)),
                Shape::Object,
            )
        }
    };
    Ok(Reference {
        path,
        class: Some(class.clone()),
        shape,
        through,
    })
}

/// Splits a path into its terms and selectors, without checking it against a dictionary.
#[cfg(fuzzing)]
pub fn path_from(text: &str) -> Result<Vec<(&str, Option<String>)>> {
    let picked = |selector| match selector {
        Selector::Index(index) => index.to_string(),
        Selector::Name(text) | Selector::Id { text, .. } => text,
    };
    let segments = segments(text)?.into_iter();
    Ok(segments
        .map(|(term, selector)| (term, selector.map(picked)))
        .collect())
}

fn segments(text: &str) -> Result<Vec<(&str, Option<Selector>)>> {
    let malformed = || {
        Error::bad_input(format!(
            "{} is not a path. Write terms joined by dots, and pick objects like documents[1], documents['Name'] or documents[id=42].",
            quoted(text)
        ))
    };
    let (mut segments, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (term, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let (selector, after) = match after.strip_prefix('[') {
            Some(inside) => selector(inside)
                .map(|(selector, after)| (Some(selector), after))
                .ok_or_else(malformed)?,
            None => (None, after),
        };
        rest = if after.is_empty() {
            after
        } else {
            after.strip_prefix('.').ok_or_else(malformed)?
        };
        if term.trim().is_empty() || segments.len() == MAX_STEPS {
            return Err(malformed());
        }
        segments.push((term.trim(), selector));
    }
    Ok(segments)
}

fn selector(inside: &str) -> Option<(Selector, &str)> {
    let keyed = |key: &str| {
        inside
            .trim_start()
            .strip_prefix(key)?
            .trim_start()
            .strip_prefix('=')
    };
    let value = keyed("id")
        .or_else(|| keyed("name"))
        .unwrap_or(inside)
        .trim_start();
    let quote = value
        .chars()
        .next()
        .filter(|first| ['\'', '"'].contains(first));
    let (text, after) = match quote {
        Some(quote) => unescape_until(&value[1..], quote)
            .and_then(|(text, after)| Some((text, after.trim_start().strip_prefix(']')?)))?,
        None => value
            .split_once(']')
            .map(|(text, after)| (text.trim().to_owned(), after))
            .filter(|(text, _)| !text.is_empty())?,
    };
    let selector = match text.parse() {
        _ if keyed("id").is_some() => Selector::Id {
            text,
            is_quoted: quote.is_some(),
        },
        Ok(index) if quote.is_none() && keyed("name").is_none() => Selector::Index(index),
        _ => Selector::Name(text),
    };
    Some((selector, after))
}
