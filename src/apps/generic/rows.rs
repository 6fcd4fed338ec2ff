//! The objects of a collection as rows, each with a path that names it again.

use std::collections::HashMap;

use super::reference::{Reference, Shape, settle};
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Path, Row, Session, Table, TableRead, Value};
use crate::text::fold;

/// From here on, a page is so much of any collection that reading a range saves nothing.
const WHOLE_FROM: usize = 1000;

pub struct Rows {
    table: Table,
    collection: Path,
    outer: Level,
    /// For a collection inside each object of another: its terms, and how its objects are named.
    inner: Option<(String, Level)>,
    /// The position of the first row, if only a range was read.
    pub first: Option<usize>,
}

/// How the objects at one level of a path are told apart.
struct Level {
    id: Option<String>,
    name: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    rows: &'a Rows,
    row: Row<'a>,
    inner: usize,
}

impl Rows {
    /// `range` is the rows wanted if nothing else need be looked at. More may be read.
    pub async fn read(
        session: &mut Session,
        reference: &Reference,
        properties: &[&str],
        range: Option<(usize, usize)>,
    ) -> Result<Self> {
        let (outer, inner) = match &reference.shape {
            Shape::Nested { outer, terms } => (
                &**outer,
                Some((terms.clone(), Level::of(reference.class.as_ref()))),
            ),
            _ => (reference, None),
        };
        let mut rows = Self {
            table: Table::default(),
            collection: settle(&outer.path, session).await?,
            outer: Level::of(outer.class.as_ref()),
            inner,
            first: None,
        };
        let columns: Vec<String> = properties
            .iter()
            .map(|property| rows.column(property))
            .collect();
        let inner_key = rows.inner.as_ref().and_then(|(_, level)| {
            level
                .key()
                .map(|key| rows.column(key))
                .or_else(|| columns.first().cloned())
        });
        let keys: Vec<&str> = rows
            .outer
            .key()
            .into_iter()
            .chain(inner_key.as_deref())
            .collect();
        let read = TableRead {
            collection: rows.collection.clone(),
            keys: &keys,
            columns: &Vec::from_iter(columns.iter().map(String::as_str)),
        };
        if let Some((first, count)) =
            range.filter(|(_, count)| *count < WHOLE_FROM && rows.inner.is_none())
            && let Some(table) = session.table_range(&read, first, count).await?
        {
            return Ok(Self {
                table,
                first: Some(first),
                ..rows
            });
        }
        rows.table = session.table(&read).await?;
        rows.check_inner_lengths(inner_key.as_deref(), &columns)?;
        Ok(rows)
    }

    pub fn objects(&self) -> Vec<Object<'_>> {
        let inner_count = |row: Row| {
            self.inner.as_ref().map_or(1, |_| {
                row.cells()
                    .skip(usize::from(self.outer.key().is_some()))
                    .map(|cell| cell.items().len())
                    .max()
                    .unwrap_or(0)
            })
        };
        self.table
            .rows()
            .flat_map(|row| {
                (0..inner_count(row)).map(move |inner| Object {
                    rows: self,
                    row,
                    inner,
                })
            })
            .collect()
    }

    /// Why a property could not be read for all the objects at once.
    pub fn failure(&self, property: &str) -> Option<String> {
        let column = self.column(property);
        self.table
            .failures()
            .find(|(name, _)| *name == column)
            .map(|(_, error)| error.to_string())
    }

    pub fn require(&self, property: &str) -> Result<()> {
        self.table.require(&[&self.column(property)])
    }

    /// Paths for `objects`: by id, else by a name that no other has, else by position.
    pub fn paths(&self, objects: &[Object]) -> Vec<Path> {
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        if let Some(name) = self
            .outer
            .name
            .as_ref()
            .filter(|_| self.outer.id.is_none() && self.first.is_none())
        {
            self.table
                .rows()
                .for_each(|row| *namesakes.entry(fold(row.text(name))).or_default() += 1);
        }
        let path = |object: &Object| {
            let row = object.row;
            let is_unique = |name: &str| namesakes.get(&fold(name)) == Some(&1);
            let outer = self.outer.pick(
                &self.collection,
                |key| row.get(key),
                is_unique,
                self.first.unwrap_or(0) + row.index,
            );
            match &self.inner {
                Some((terms, level)) => level.pick(
                    &outer.to(terms),
                    |key| object.get(key),
                    |_| false,
                    object.inner,
                ),
                None => outer,
            }
        };
        objects.iter().map(path).collect()
    }

    fn column(&self, property: &str) -> String {
        self.inner.as_ref().map_or_else(
            || property.to_owned(),
            |(terms, _)| format!("{terms}.{property}"),
        )
    }

    fn check_inner_lengths(&self, key: Option<&str>, columns: &[String]) -> Result<()> {
        let Some(key) = key else { return Ok(()) };
        self.table.require(&[key])?;
        let failed: Vec<_> = self.table.failures().map(|(name, _)| name).collect();
        let lines_up = |row: Row| {
            columns.iter().all(|column| {
                failed.contains(&&**column)
                    || row.get(column).items().len() == row.get(key).items().len()
            })
        };
        self.table
            .rows()
            .all(lines_up)
            .then_some(())
            .ok_or_else(|| {
                Error::failed(
                    "The app's answers did not line up. Read one parent object at a time.",
                )
            })
    }
}

impl<'a> Object<'a> {
    pub fn get(self, property: &str) -> &'a Value {
        match self.rows.inner {
            Some(_) => self
                .row
                .get(&self.rows.column(property))
                .items()
                .get(self.inner)
                .unwrap_or(&Value::Null),
            None => self.row.get(property),
        }
    }
}

impl Level {
    fn of(class: Option<&Class>) -> Self {
        let name = class
            .and_then(Class::label)
            .filter(|label| *label == "name");
        Self {
            id: class.and_then(Class::id).map(str::to_owned),
            name: name.map(str::to_owned),
        }
    }

    fn key(&self) -> Option<&str> {
        self.id.as_deref().or(self.name.as_deref())
    }

    fn pick<'a>(
        &self,
        collection: &Path,
        cell: impl Fn(&str) -> &'a Value,
        is_unique: impl Fn(&str) -> bool,
        position: usize,
    ) -> Path {
        match (
            self.id.as_deref().map(&cell),
            self.name.as_deref().and_then(|name| cell(name).text()),
        ) {
            (Some(id @ (Value::Text(_) | Value::Number(_))), _) => collection.id(id.clone()),
            (_, Some(name)) if is_unique(name) => collection.named(name),
            _ => collection.at(position),
        }
    }
}
