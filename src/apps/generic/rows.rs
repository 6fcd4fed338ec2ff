//! The objects of a collection as rows, each with a path that names it again.

use std::collections::HashMap;

use super::reference::{Reference, Shape};
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Path, Row, Session, Table, Value};
use crate::text::{fingerprint, fold};

/// A page of this many rows is so much of any collection that reading a range saves nothing.
const MAX_RANGE_ROWS: usize = 1000;
/// An Apple event holds a position in 32 bits, but a cursor can hold any number.
const MAX_POSITION: usize = 1 << 31;

pub struct Rows {
    table: Table,
    collection: Path,
    outer: Level,
    /// The terms that reach a nested collection from each outer object, and how its objects are
    /// named.
    inner: Option<(String, Level)>,
    /// The position of the first row, if only a range was read.
    pub first: Option<usize>,
    /// How many rows have each folded name. This is filled only if names are needed for paths.
    name_counts: HashMap<String, usize>,
}

/// How the objects at one level of a path are told apart.
struct Level {
    id: Option<String>,
    name: Option<String>,
}

/// One object in the rows. In a nested collection, a row holds a list of them in each cell.
#[derive(Clone, Copy)]
pub struct RowObject<'a> {
    rows: &'a Rows,
    row: Row<'a>,
    inner: usize,
}

impl Rows {
    /// Reads `properties` for the objects of `collection`, the path of [`Reference::outermost`].
    /// `range` is the first row and the number of rows that are wanted, if the others need not be
    /// looked at. More may be read.
    pub async fn read(
        session: &mut Session,
        reference: &Reference,
        collection: &Path,
        properties: &[String],
        range: Option<(usize, usize)>,
    ) -> Result<Self> {
        let mut rows = Self {
            table: Table::default(),
            collection: collection.clone(),
            outer: Level::of(reference.outermost().class.as_ref()),
            inner: match &reference.shape {
                Shape::Nested { terms, .. } => {
                    Some((terms.clone(), Level::of(reference.class.as_ref())))
                }
                _ => None,
            },
            first: None,
            name_counts: HashMap::new(),
        };
        let columns = Vec::from_iter(properties.iter().map(|property| rows.column(property)));
        let inner_key = rows.inner.as_ref().and_then(|(_, level)| {
            let key = level.key().map(|key| rows.column(key));
            key.or_else(|| columns.first().cloned())
        });
        let keys = Vec::from_iter(rows.outer.key().into_iter().chain(inner_key.as_deref()));
        let names = Vec::from_iter(columns.iter().map(String::as_str));
        if let Some((first @ ..MAX_POSITION, count @ ..MAX_RANGE_ROWS)) = range
            && rows.inner.is_none()
            && let Some(table) = session
                .table_range(collection, &keys, &names, first, count)
                .await?
        {
            (rows.table, rows.first) = (table, Some(first));
            return Ok(rows);
        }
        rows.table = session.table(collection, &keys, &names).await?;
        rows.check_inner_lengths(inner_key.as_deref(), &columns)?;
        if let (None, Some(name)) = (&rows.outer.id, &rows.outer.name) {
            for row in rows.table.rows() {
                *rows.name_counts.entry(fold(row.text(name))).or_default() += 1;
            }
        }
        Ok(rows)
    }

    pub fn objects(&self) -> Vec<RowObject<'_>> {
        let count = |row: Row| match self.inner {
            Some(_) => {
                let lists = row.cells().skip(usize::from(self.outer.key().is_some()));
                lists.map(|cell| cell.items().len()).max().unwrap_or(0)
            }
            None => 1,
        };
        let in_row = |row| {
            (0..count(row)).map(move |inner| RowObject {
                rows: self,
                row,
                inner,
            })
        };
        self.table.rows().flat_map(in_row).collect()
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
        if !self.table.rows().all(lines_up) {
            return Err(Error::failed(
                "The app's answers did not line up. Read one parent object at a time.",
            ));
        }
        Ok(())
    }
}

impl<'a> RowObject<'a> {
    pub fn get(self, property: &str) -> &'a Value {
        if self.rows.inner.is_none() {
            return self.row.get(property);
        }
        let list = self.row.get(&self.rows.column(property)).items();
        list.get(self.inner).unwrap_or(&Value::Null)
    }

    /// Returns a hash of the object's id, which is the same for all objects whose ids are unknown.
    pub fn id_hash(self) -> u64 {
        let level = (self.rows.inner.as_ref()).map_or(&self.rows.outer, |(_, level)| level);
        match level.id.as_ref().map(|id| self.get(id)) {
            Some(Value::Text(id)) => fingerprint(id.as_bytes()),
            Some(Value::Number(id)) => fingerprint(&id.to_le_bytes()),
            _ => 0,
        }
    }

    /// Returns the object's path: by id, else by a name that no other object has, else by position.
    pub fn path(self) -> Path {
        let Self { rows, row, inner } = self;
        let is_unique = |name: &str| rows.name_counts.get(&fold(name)) == Some(&1);
        let position = rows.first.unwrap_or(0) + row.index;
        let outer = (rows.outer).pick(&rows.collection, |key| row.get(key), is_unique, position);
        match &rows.inner {
            Some((terms, level)) => {
                level.pick(&outer.to(terms), |key| self.get(key), |_| false, inner)
            }
            None => outer,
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
