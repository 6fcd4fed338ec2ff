//! `apps.get`: a property, one object, or a filtered page of a collection.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::effects::read_plan;
use super::filter::Filter;
use super::locate::{resolve_last, resolve_names};
use super::locks::refuse_locked_contents;
use super::paging::Pager;
use super::reference::{Reference, Shape};
use super::rows::{RowObject, Rows};
use super::scriptable::{Scriptable, visible};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Page};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::dictionary::{Class, Field};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::{given, shorten};

const DEFAULT_LIMIT: usize = 50;
/// A column that fails in bulk is read one object at a time, which is slow, for at most this many.
const MAX_SINGLE_READS: usize = 50;
/// How much of a text is shown if the caller did not name its property.
pub const PREVIEW_CHARS: usize = 300;
/// These properties, and those of these types, are slow or huge, so they are read only when named.
const BULKY_PROPERTIES: [&str; 3] = ["properties", "entire contents", "class"];
const BULKY_TYPES: [&str; 6] = ["picture", "data", "TIFF", "icon", "image", "raw"];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Read objects or properties from any scriptable app. Each object comes with a \
        `ref` that other apps.* calls take as a path.";
    Action::new("apps.get", Effect::Read, description, mac, plan)
        .keywords("application query fetch value count windows documents")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A name or bundle id.
    app: String,
    /// e.g. windows, windows[1].tabs, documents['Name'].name, or a `ref`. Positions count from 1. Empty for the app itself.
    #[serde(default)]
    path: String,
    /// Default: all of one object, or the names of many.
    #[serde(default)]
    properties: Vec<String>,
    /// e.g. {"done":false,"name":{"contains":"tax"}}. Also: not, starts_with, ends_with, >, >=, <, <=.
    #[serde(default)]
    filter: Map<String, Json>,
    /// A property; put - first to reverse.
    #[serde(default)]
    sort: String,
    /// Default 50. 0 only counts.
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Object {
    pub r#ref: String,
    #[serde(flatten)]
    pub properties: Map<String, Json>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
struct Found {
    /// For a path to one object, with its properties beside it.
    r#ref: Option<String>,
    #[serde(flatten)]
    properties: Map<String, Json>,
    /// For a path to a property.
    value: Option<Json>,
    // A `limit` of 0 gives only this count. The listing's schema has `total` already.
    #[serde(rename = "total")]
    #[schemars(skip)]
    count: Option<usize>,
    #[serde(flatten)]
    listing: Option<Listing<Object>>,
}

impl Listed for Object {
    const KEY: &'static str = "items";
    const MAY_BE_INCOMPLETE: bool = true;
}

/// A read whose terms have been checked against the dictionary.
struct Read {
    reference: Reference,
    properties: Vec<String>,
    /// Whether the caller named the properties. If not, we chose them.
    are_named: bool,
    filter: Arc<Filter>,
    pager: Pager,
}

async fn plan(mac: Arc<Mac>, mut input: Input, context: Context) -> Result<Planned<Found>> {
    let app = Scriptable::open(mac, input.app, context).await?;
    let mut reached = Reference::parse(&app, &input.path)?;
    let reference = match reached.shape.clone() {
        Shape::Column { of, property } => {
            input.properties.insert(0, property);
            *of
        }
        _ => reached.clone(),
    };
    let class = reference.class.as_ref();
    if (!input.filter.is_empty() || !input.sort.is_empty()) && !reference.is_plural() {
        return Err(Error::bad_input(
            "`filter` and `sort` need a path to many objects, such as `windows`.",
        ));
    }
    let mut properties = Vec::new();
    for name in &input.properties {
        let field = app.property(class, name)?;
        add_once(&mut properties, [field.term.name.clone()]);
    }
    let filter = Filter::parse(&app, class, &input.filter, &input.sort)?;
    let compared = filter.properties();
    let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
    let page = Page::new(input.cursor.as_deref(), limit, app.context.budget())?;
    let has_ids = class.and_then(Class::id).is_some();
    let pager = Pager::new(page, has_ids, !compared.is_empty())?;

    // A property can lead into another app's windows as surely as a path can.
    let named = Vec::from_iter(properties.iter().chain(&compared).map(String::as_str));
    let fields = named.iter().flat_map(|name| app.property(class, name));
    let classes = fields.filter_map(|field| app.dictionary.class_of(&field.types));
    reached.through.extend(classes.cloned());
    let what = given(&input.path).unwrap_or("the properties");
    let summary = format!("Read {what} of {}", app.name());
    let plan = read_plan(&app, &summary, &reached, &named);

    let mut read = Read {
        are_named: !properties.is_empty(),
        reference,
        properties,
        filter: Arc::new(filter),
        pager,
    };
    Ok(plan.commit(async move {
        let note = read.choose_properties(&app);
        let session = &mut app.session().await?;
        let written = &read.reference.outermost().path;
        let path = resolve_last(written, session).await?;
        let touched = [read.properties.clone(), read.filter.properties()].concat();
        refuse_locked_contents(&app, session, &read.reference.path, &touched).await?;
        let output = match read.at(&path, session).await {
            Err(error) if error.kind == ErrorKind::NotFound => {
                match resolve_names(written, session).await? {
                    respelt if respelt != path => read.at(&respelt, session).await?,
                    _ => return Err(error),
                }
            }
            output => output?,
        };
        let has_items = output.value.listing.is_some();
        Ok(output.with_notes(note.filter(|_| has_items)))
    }))
}

impl Read {
    /// Chooses the properties to read, unless the caller named some. A single object gives all its
    /// properties. A collection gives each object's label and the compared properties, and this
    /// then returns a note that lists the others.
    fn choose_properties(&mut self, app: &Scriptable) -> Option<String> {
        let class = self.reference.class.as_ref().filter(|_| !self.are_named)?;
        let names = default_properties(class).map(|field| field.term.name.clone());
        if !self.reference.is_plural() {
            self.properties = names
                .filter(|it| app.property(Some(class), it).is_ok())
                .collect();
            return None;
        }
        let could_label =
            |it: &&Field| ["text", "integer", "rich text"].contains(&&*it.types.to_string());
        let first_plain = || Some(&*default_properties(class).find(could_label)?.term.name);
        let label = class.label().or_else(first_plain);
        self.properties.extend(label.map(str::to_owned));
        add_once(&mut self.properties, self.filter.properties());
        let others = Vec::from_iter(names.filter(|name| !self.properties.contains(name)));
        (!others.is_empty())
            .then(|| format!("Other `properties`: {}.", shorten(&others.join(", "), 400)))
    }

    async fn at(&self, path: &Path, session: &mut Session) -> Result<Output<Found>> {
        if self.reference.is_plural() {
            self.many(path, session).await
        } else {
            self.one(path.clone(), session).await
        }
    }

    async fn one(&self, mut path: Path, session: &mut Session) -> Result<Output<Found>> {
        let mut found = Output::<Found>::default();
        if matches!(self.reference.shape, Shape::Property(_)) {
            match session.get(path.clone()).await? {
                Value::Object(object) if self.are_named || self.reference.class.is_some() => {
                    path = object;
                }
                // Rich text reads as text, and has properties all the same.
                Value::Text(_) if self.are_named => {}
                value => {
                    found.value.value = Some(value.to_json());
                    return Ok(found);
                }
            }
        }
        let get = |name: &String| Op::get(path.to(name)).may_fail();
        let ops = Vec::from_iter(self.properties.iter().map(get));
        let results = session.each(&ops).await?;
        if let Some(Err(error)) = results.first()
            && results.iter().all(|result| result.is_err())
        {
            return Err(error.explain(&session.app().name));
        }
        found.value.r#ref = Some(path.to_string());
        for (name, result) in self.properties.iter().zip(results) {
            let value = match result {
                Ok(Value::Text(text)) if !self.are_named => shorten(&text, PREVIEW_CHARS).into(),
                Ok(value) => value.to_json(),
                Err(error) => {
                    (found.notes).push(format!("`{name}` could not be read: {error}."));
                    continue;
                }
            };
            found.value.properties.insert(name.clone(), value);
        }
        Ok(found)
    }

    async fn many(&self, collection: &Path, session: &mut Session) -> Result<Output<Found>> {
        let mut found = Output::<Found>::default().with_notes(&self.filter.notes);
        let (only_counts, compared) = (self.pager.limit() == 0, self.filter.properties());
        if only_counts && compared.is_empty() && matches!(self.reference.shape, Shape::Collection) {
            found.value.count = Some(session.count(collection.clone()).await?);
            return Ok(found);
        }
        let mut needed = self.properties.clone();
        add_once(&mut needed, compared.clone());
        needed.sort_unstable();
        let range = compared.is_empty().then(|| self.pager.range());
        let mut rows = Rows::read(session, &self.reference, collection, &needed, range).await?;
        if self.pager.is_stale(&rows) {
            rows = Rows::read(session, &self.reference, collection, &needed, None).await?;
        }
        compared.iter().try_for_each(|it| rows.require(it))?;
        let rows = Arc::new(rows);
        let mut objects = rows.objects();
        if !compared.is_empty() {
            let (filter, rows) = (Arc::clone(&self.filter), Arc::clone(&rows));
            let kept = blocking(move || filter.apply(&rows)).await??;
            objects = kept.into_iter().map(|position| objects[position]).collect();
        }
        if only_counts {
            found.value.count = Some(objects.len());
            return Ok(found);
        }

        let (readable, failed): (Vec<_>, Vec<_>) =
            (self.properties.iter()).partition(|name| rows.failure(name).is_none());
        let render = |object: RowObject| {
            let cell = |name: &&String| ((*name).clone(), object.get(name).to_json());
            Object {
                r#ref: object.path().to_string(),
                properties: readable.iter().map(cell).collect(),
            }
        };
        let mut shown = Vec::new();
        let mut listing = self.pager.list(&rows, &objects, |object| {
            shown.push(object);
            render(object)
        })?;
        if !failed.is_empty() {
            let mut items = listing.items().to_vec();
            for name in failed {
                let note = read_singly(session, &rows, name, &shown, &mut items).await?;
                found.notes.extend(note);
            }
            // The items have grown, so fewer of them may fit in the reply.
            let mut items = items.into_iter();
            let filled = |object| items.next().unwrap_or_else(|| render(object));
            listing = self.pager.list(&rows, &objects, filled)?;
        }
        found.value.listing = Some(listing);
        Ok(found)
    }
}

/// Reads `property` one object at a time, and adds it to the items that show `objects`. Returns a
/// note if some items still lack it.
async fn read_singly(
    session: &mut Session,
    rows: &Rows,
    property: &str,
    objects: &[RowObject<'_>],
    items: &mut [Object],
) -> Result<Option<String>> {
    let mut ops = Vec::new();
    for object in objects.iter().take(items.len().min(MAX_SINGLE_READS)) {
        let op = Op::get(object.path().to(property));
        // If the read fails for the first object too, it is taken to fail for all, and the batch
        // ends.
        ops.push(if ops.is_empty() { op } else { op.may_fail() });
    }
    let mut read = 0;
    for (item, result) in items.iter_mut().zip(session.each(&ops).await?) {
        if let Ok(value) = result {
            item.properties.insert(property.to_owned(), value.to_json());
            read += 1;
        }
    }
    let (all, failure) = (items.len(), rows.failure(property).unwrap_or_default());
    Ok((read < all).then(|| {
        format!(
            "`{property}` could be read for only {read} of these {all}, one at a time \
             ({MAX_SINGLE_READS} at most). For all at once: {failure}."
        )
    }))
}

fn default_properties(class: &Class) -> impl Iterator<Item = &Field> {
    visible(&class.properties).filter(|field| {
        let mut types = field.types.0.iter();
        let is_bulky = types.any(|kind| BULKY_TYPES.iter().any(|it| kind.name.contains(it)));
        !is_bulky && !BULKY_PROPERTIES.contains(&&*field.term.name)
    })
}

fn add_once(names: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for name in more {
        if !names.contains(&name) {
            names.push(name);
        }
    }
}
