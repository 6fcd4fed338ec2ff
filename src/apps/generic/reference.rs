//! A path as callers write it, checked against the dictionary: `shelves['Fiction'].books[id=7]`.

use super::describe::Routes;
use super::{Scriptable, unknown_term};
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::{Class, Field, find_field, same_term};
use crate::macos::apple_events::{Path, Session, Step, Value};
use crate::text::{quoted, unescape_until};

const MAX_STEPS: usize = 64;

#[derive(Clone)]
pub struct Reference {
    pub path: Path,
    /// None where the dictionary says only "specifier".
    pub class: Option<Class>,
    pub shape: Shape,
    /// Every class on the way, this one included.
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

impl Scriptable {
    /// An empty path is the app itself.
    pub(super) fn reference(&self, text: &str) -> Result<Reference> {
        let application = self
            .dictionary
            .class("application")
            .cloned()
            .unwrap_or_default();
        let mut at = Reference {
            path: Path::app(),
            through: vec![application.clone()],
            class: Some(application),
            shape: Shape::Object,
        };
        for (position, (term, selector)) in segments(text)?.into_iter().enumerate() {
            if position > 0 || selector.is_some() || !["application", "app"].contains(&term) {
                at = self.step(at, term, selector)?;
            }
        }
        Ok(at)
    }

    pub(super) fn property<'a>(
        &'a self,
        class: Option<&'a Class>,
        term: &str,
    ) -> Result<&'a Field> {
        let found = self
            .kinds_of(class)
            .find_map(|class| find_field(&class.properties, term));
        // JXA reads a property by calling it, which for a command's namesake could send the command.
        let is_command = |name: &str| {
            ["quit", "activate", "launch"].contains(&name)
                || self
                    .dictionary
                    .commands
                    .iter()
                    .any(|command| same_term(&command.term.name, name))
        };
        if let Some(field) = found.filter(|field| is_command(&field.term.name)) {
            return Err(Error::bad_input(format!(
                "`{}` is a command too, so it cannot safely be used as a property.",
                field.term.name
            )));
        }
        found.ok_or_else(|| {
            let choices = self
                .kinds_of(class)
                .take(1)
                .flat_map(|class| &class.properties)
                .filter(|field| !field.term.hidden);
            unknown_term(
                &self.place(class),
                "property",
                term,
                choices.map(|field| &*field.term.name),
            )
        })
    }

    /// A class and then its subclasses, since an object may turn out to be of any of them.
    fn kinds_of<'a>(&'a self, class: Option<&'a Class>) -> impl Iterator<Item = &'a Class> {
        let subclasses = self
            .dictionary
            .classes
            .iter()
            .filter(move |other| class.is_none_or(|class| other.is_a(&class.term.name)));
        class.into_iter().chain(subclasses)
    }

    fn place(&self, class: Option<&Class>) -> String {
        match class {
            Some(class) => format!("In {}, `{}`", self.app.name, class.term.name),
            None => self.app.name.clone(),
        }
    }

    fn step(&self, from: Reference, term: &str, selector: Option<Selector>) -> Result<Reference> {
        let holds_values = matches!(&from.shape, Shape::Property(field) if from.class.is_none() && !field.types.0.iter().any(|kind| kind.name == "specifier"));
        let is_list = matches!(&from.shape, Shape::Property(field) if field.types.0.iter().all(|kind| kind.is_list));
        if holds_values || is_list || matches!(from.shape, Shape::Column { .. }) {
            return Err(Error::bad_input(format!(
                "The path cannot go on after `{}`. Read that first, and go on from a `ref` in the result.",
                from.path
            )));
        }
        let holder = from.class.as_ref();
        let element = self
            .dictionary
            .class(term)
            .filter(|class| self.kinds_of(holder).any(|holder| holder.can_hold(class)));
        // `document` can be a window's property, where `documents` and `document[1]` are elements.
        let means_elements = |class: &&Class| {
            selector.is_some()
                || same_term(&class.plural, term)
                || self.property(holder, term).is_err()
        };
        let own_property = holder
            .and_then(|class| find_field(&class.properties, term))
            .filter(|_| selector.is_none());
        if let Some(class) = element
            .filter(means_elements)
            .filter(|class| own_property.is_none() || same_term(&class.plural, term))
        {
            return elements(from, class, selector);
        }
        let Ok(field) = self.property(holder, term).cloned() else {
            let own = self.kinds_of(holder).next().cloned().unwrap_or_default();
            let plurals = own
                .elements
                .iter()
                .filter_map(|name| Some(&*self.dictionary.class(name)?.plural));
            let choices = plurals.chain(
                own.properties
                    .iter()
                    .filter(|field| !field.term.hidden)
                    .map(|field| &*field.term.name),
            );
            let mut error = unknown_term(&self.place(holder), "element or property", term, choices);
            let routes = Routes::of(&self.dictionary);
            if let Some(route) = self
                .dictionary
                .class(term)
                .and_then(|class| routes.to(class))
            {
                // The first may be the wrong one to change, such as Music's whole library.
                let route = route.replace("[1]", "['NAME']");
                error.message += &format!(" Those are at a path such as {route}.");
            }
            return Err(error);
        };
        if selector.is_some() {
            return Err(Error::bad_input(format!(
                "`{}` is a property, so it takes no [ ]. Read it, and go on from a `ref` in the result.",
                field.term.name
            )));
        }
        let class = self.dictionary.class_of(&field.types).cloned();
        let (path, through) = (
            from.path.to(&field.term.name),
            from.through.iter().cloned().chain(class.clone()).collect(),
        );
        let shape = if from.is_plural() {
            Shape::Column {
                of: Box::new(from),
                property: field.term.name,
            }
        } else {
            Shape::Property(field)
        };
        Ok(Reference {
            path,
            class,
            shape,
            through,
        })
    }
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
            let declared = class
                .properties
                .iter()
                .find(|field| field.is_id)
                .map(|field| field.types.to_string());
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

impl Reference {
    pub fn is_plural(&self) -> bool {
        matches!(
            self.shape,
            Shape::Collection | Shape::Nested { .. } | Shape::Column { .. }
        )
    }

    pub fn class_name(&self) -> &str {
        self.class
            .as_ref()
            .map_or("object", |class| &class.term.name)
    }
}

/// Replaces each `[-1]` with a position.
pub async fn settle(path: &Path, session: &mut Session) -> Result<Path> {
    let mut settled = Path::app();
    for step in &path.0 {
        let step = match step {
            Step::At(Step::LAST) => {
                let last = session.count(settled.clone()).await?.checked_sub(1);
                Step::At(last.ok_or_else(|| {
                    Error::not_found(format!("`{settled}` is empty, so it has no last object."))
                })?)
            }
            other => other.clone(),
        };
        settled.0.push(step);
    }
    Ok(settled)
}

/// A path as it is written, with no dictionary to check it against.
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
