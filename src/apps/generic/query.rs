//! Reads what an `apps.get` asks for.

use serde_json::{Map, json};

use super::Scriptable;
use super::filter::{Key, Sort, Test};
use super::get::{Found, Object};
use super::reference::{Reference, Shape, settle};
use super::rows::Rows;
use crate::action::Output;
use crate::apps::kit::legacy::Page;
use crate::error::Result;
use crate::macos::apple_events::dictionary::{Class, Field};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::shorten;

/// A column that fails in bulk is read one object at a time, which is slow, so only for so many.
const SINGLE_READS: usize = 50;
const UNASKED_TEXT_CHARS: usize = 300;
/// Slow or huge, so read only when named.
const UNASKED_PROPERTIES: [&str; 3] = ["properties", "entire contents", "class"];
const UNASKED_TYPES: [&str; 6] = ["picture", "data", "TIFF", "icon", "image", "raw"];

pub(super) struct Query {
    pub reference: Reference,
    pub properties: Vec<String>,
    pub were_asked_for: bool,
    pub tests: Vec<Test>,
    pub sort: Option<Sort>,
    pub page: Page,
}

impl Query {
    pub async fn one(mut self, app: &Scriptable, session: &mut Session) -> Result<Output> {
        let mut path = settle(&self.reference.path, session).await?;
        if matches!(self.reference.shape, Shape::Property(_)) {
            match session.get(path.clone()).await? {
                Value::Object(object) if self.were_asked_for || self.reference.class.is_some() => {
                    path = object
                }
                // Rich text reads as text, and has properties all the same.
                Value::Text(_) if self.were_asked_for => {}
                value => {
                    return Ok(Output::of(&Found {
                        value: Some(value.to_json()),
                        ..Found::default()
                    }));
                }
            }
        }
        if !self.were_asked_for {
            self.properties = self
                .reference
                .class
                .iter()
                .flat_map(usual_properties)
                .filter(|field| {
                    app.property(self.reference.class.as_ref(), &field.term.name)
                        .is_ok()
                })
                .map(|field| field.term.name.clone())
                .collect();
        }
        let ops: Vec<_> = self
            .properties
            .iter()
            .map(|name| Op::get(path.to(name)).may_fail())
            .collect();
        let results = session.each(&ops).await?;
        if let Some(Err(error)) = results
            .first()
            .filter(|_| results.iter().all(|result| result.is_err()))
        {
            return Err(error.explain(&session.app().name));
        }
        let mut object = Map::new();
        let mut unreadable = Vec::new();
        for (name, result) in self.properties.iter().zip(results) {
            match result {
                Ok(Value::Text(text)) if !self.were_asked_for => {
                    _ = object.insert(name.clone(), json!(shorten(&text, UNASKED_TEXT_CHARS)))
                }
                Ok(value) => _ = object.insert(name.clone(), value.to_json()),
                Err(error) => unreadable.push(format!("`{name}` could not be read: {error}.")),
            }
        }
        let found = Found {
            r#ref: Some(path.to_string()),
            properties: object,
            ..Found::default()
        };
        Ok(Output::of(&found).with_notes(unreadable))
    }

    pub async fn many(mut self, session: &mut Session) -> Result<Output> {
        let is_plain = self.tests.is_empty() && self.sort.is_none();
        let (start, limit) = self.page.window();
        if limit == 0 && is_plain && matches!(self.reference.shape, Shape::Collection) {
            let collection = settle(&self.reference.path, session).await?;
            return Ok(Output::of(&Found {
                total: Some(session.count(collection).await?),
                ..Found::default()
            }));
        }
        let mut notes: Vec<_> = self
            .tests
            .iter()
            .filter_map(|test| test.understood.clone())
            .collect();
        if !self.were_asked_for {
            notes.extend(self.choose_properties());
        }
        let deciding: Vec<&str> = self
            .tests
            .iter()
            .map(|test| &*test.property)
            .chain(self.sort.iter().map(|sort| &*sort.property))
            .collect();
        let mut needed: Vec<&str> = self
            .properties
            .iter()
            .map(String::as_str)
            .chain(deciding.iter().copied())
            .collect();
        needed.sort_unstable();
        needed.dedup();
        // One row past the page shows that there is another page.
        let rows = Rows::read(
            session,
            &self.reference,
            &needed,
            is_plain.then_some((start, limit.saturating_add(1))),
        )
        .await?;
        deciding
            .iter()
            .try_for_each(|property| rows.require(property))?;

        let mut objects = rows.objects();
        objects.retain(|object| {
            self.tests
                .iter()
                .all(|test| test.passes(object.get(&test.property)))
        });
        if let Some(sort) = &self.sort {
            let mut keyed: Vec<_> = objects
                .iter()
                .map(|object| (Key::of(object.get(&sort.property)), *object))
                .collect();
            keyed.sort_by(|one, other| sort.compare(&one.0, &other.0));
            objects = keyed.into_iter().map(|(_, object)| object).collect();
        }
        let known = rows.first.unwrap_or(0) + objects.len();
        let shown: Vec<_> = objects
            .into_iter()
            .skip(start - rows.first.unwrap_or(0))
            .take(limit)
            .collect();
        let paths = rows.paths(&shown);
        let mut items: Vec<_> = paths.iter().map(Object::at).collect();
        for property in &self.properties {
            match rows.failure(property) {
                None => items.iter_mut().zip(&shown).for_each(|(item, object)| {
                    _ = item
                        .properties
                        .insert(property.clone(), object.get(property).to_json())
                }),
                Some(failure) => notes
                    .extend(read_singly(session, property, &paths, &mut items, &failure).await?),
            }
        }
        // The page takes only the positions that `items` holds.
        let (page, next_cursor) = self
            .page
            .take(0..known, |position| &items[position - start]);
        items.truncate(page.len());
        let found = Found {
            total: rows.first.is_none().then_some(known),
            items: (limit > 0).then_some(items),
            next_cursor: next_cursor.filter(|_| limit > 0),
            ..Found::default()
        };
        Ok(Output::of(&found).with_notes(notes))
    }

    /// Picks what names the objects, with what decided the filter, and says what else there is.
    fn choose_properties(&mut self) -> Option<String> {
        let class = self.reference.class.as_ref()?;
        let label = class.label().or_else(|| {
            usual_properties(class)
                .find(|field| ["text", "integer", "rich text"].contains(&&*field.types.to_string()))
                .map(|field| &*field.term.name)
        });
        let deciding = self
            .tests
            .iter()
            .map(|test| &*test.property)
            .chain(self.sort.iter().map(|sort| &*sort.property));
        for name in label.into_iter().chain(deciding) {
            if !self.properties.iter().any(|chosen| chosen == name) {
                self.properties.push(name.to_owned());
            }
        }
        let others: Vec<_> = usual_properties(class)
            .map(|field| &*field.term.name)
            .filter(|name| !self.properties.iter().any(|chosen| chosen == name))
            .collect();
        (!others.is_empty())
            .then(|| format!("Other `properties`: {}.", shorten(&others.join(", "), 400)))
    }
}

/// Returns a note if some of the objects still lack the property.
async fn read_singly(
    session: &mut Session,
    property: &str,
    paths: &[Path],
    items: &mut [Object],
    failure: &str,
) -> Result<Option<String>> {
    let mut read = 0;
    // If it fails for the first object too, it fails for all, and is not worth an event each.
    let ops: Vec<_> = paths
        .iter()
        .take(SINGLE_READS)
        .map(|path| Op::get(path.to(property)))
        .enumerate()
        .map(|(index, op)| if index > 0 { op.may_fail() } else { op })
        .collect();
    let attempt = session.attempt(&ops, |_| ()).await;
    if let Some(interruption) = attempt.interruption {
        return Err(interruption);
    }
    for (item, result) in items.iter_mut().zip(attempt.results) {
        if let Ok(value) = result {
            item.properties.insert(property.to_owned(), value.to_json());
            read += 1;
        }
    }
    Ok((read < items.len()).then(|| {
        format!("`{property}` could be read for only {read} of these {}, one at a time ({SINGLE_READS} at most). For all at once: {failure}.", items.len())
    }))
}

fn usual_properties(class: &Class) -> impl Iterator<Item = &Field> {
    class.properties.iter().filter(|field| {
        let is_bulky = field
            .types
            .0
            .iter()
            .any(|kind| UNASKED_TYPES.iter().any(|bulky| kind.name.contains(bulky)));
        !field.term.hidden && !is_bulky && !UNASKED_PROPERTIES.contains(&&*field.term.name)
    })
}
