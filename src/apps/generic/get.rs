//! `apps.get`: a property, one object, or a filtered page of a collection.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::Scriptable;
use super::query::Query;
use super::reference::Shape;
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::macos::apple_events::Path;
use crate::policy::Effect;

const DEFAULT_LIMIT: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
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

#[derive(Serialize, JsonSchema)]
pub struct Object {
    r#ref: String,
    #[serde(flatten)]
    pub properties: Map<String, Json>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Found {
    /// For a path to one object, with its properties beside it.
    pub r#ref: Option<String>,
    #[serde(flatten)]
    pub properties: Map<String, Json>,
    /// For a path to a property.
    pub value: Option<Json>,
    /// Absent if only a page was read.
    pub total: Option<usize>,
    /// For a path to many objects.
    pub items: Option<Vec<Object>>,
    pub next_cursor: Option<String>,
}

impl Object {
    pub fn at(path: &Path) -> Self {
        Self {
            r#ref: path.to_string(),
            properties: Map::new(),
        }
    }
}

pub async fn plan(mac: Arc<Mac>, mut input: Input, context: Context) -> Result<Planned> {
    let app = Scriptable::open(mac, input.app, &context).await?;
    let written = app.reference(&input.path)?;
    let reference = match written.shape.clone() {
        Shape::Column { of, property } => {
            input.properties.insert(0, property);
            *of
        }
        _ => written.clone(),
    };
    let class = reference.class.as_ref();
    let is_narrowed = !input.filter.is_empty() || !input.sort.is_empty();
    if is_narrowed && !reference.is_plural() {
        return Err(Error::bad_input(
            "`filter` and `sort` need a path to many objects, such as `windows`.",
        ));
    }
    let mut properties = Vec::new();
    for name in &input.properties {
        let name = app.property(class, name)?.term.name.clone();
        properties.extend((!properties.contains(&name)).then_some(name));
    }
    let query = Query {
        were_asked_for: !properties.is_empty(),
        properties,
        tests: app.tests(class, &input.filter)?,
        sort: app.sort(class, &input.sort)?,
        page: Page::new(
            input.cursor.as_deref(),
            input.limit.unwrap_or(DEFAULT_LIMIT),
            &context,
        )?,
        reference,
    };
    // A property can lead into another app's windows as surely as a path can.
    let mut reach = written;
    let named: Vec<String> = query
        .properties
        .iter()
        .chain(query.tests.iter().map(|test| &test.property))
        .cloned()
        .collect();
    reach.through.extend(
        named
            .iter()
            .filter_map(|name| {
                app.dictionary.class_of(
                    &app.property(query.reference.class.as_ref(), name)
                        .ok()?
                        .types,
                )
            })
            .cloned(),
    );

    let what = if input.path.trim().is_empty() {
        "the properties".to_owned()
    } else {
        input.path
    };
    let reader = app.clone();
    let mut plan = Planned::legacy(
        Effect::Read,
        format!("Read {what} of {}", app.name()),
        async move {
            let mut session = reader.session().await?;
            if query.reference.is_plural() {
                query.many(&mut session).await
            } else {
                query.one(&reader, &mut session).await
            }
        },
    );
    app.judge_read(
        &mut plan,
        &reach,
        &Vec::from_iter(named.iter().map(String::as_str)),
    );
    Ok(plan)
}
