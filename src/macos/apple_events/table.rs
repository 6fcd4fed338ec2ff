//! Reads a collection by whole columns: one Apple event for each, however many objects there are.

use super::{AppError, Op, Path, Session, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::error_number::{TIMED_OUT, WRONG_TYPE};

/// How often to read columns that do not line up before giving up.
pub const TRIES_WHILE_CHANGING: usize = 3;

#[derive(Default)]
pub struct Table {
    len: usize,
    app: String,
    columns: Vec<(String, Column)>,
}

type Column = std::result::Result<Vec<Value>, AppError>;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    pub index: usize,
}

impl Session {
    /// Reads `columns` for all of `collection`, and fails if any cannot be read. Columns are
    /// dictionary terms, and may reach further: `"phones.value"` gives a list in each row.
    ///
    /// The `keys` are read before and after the others, which proves that the rows line up. With
    /// none, only the columns' lengths are compared.
    pub async fn columns(
        &mut self,
        collection: &Path,
        keys: &[&str],
        columns: &[&str],
    ) -> Result<Table> {
        let table = self.table(collection, keys, columns).await?;
        table.require(&[keys, columns].concat())?;
        Ok(table)
    }

    /// Does what [`Self::columns`] does, but keeps a column that fails as its error.
    pub async fn table(
        &mut self,
        collection: &Path,
        keys: &[&str],
        columns: &[&str],
    ) -> Result<Table> {
        if !keys.is_empty()
            && let Some(table) = self.aligned(collection, keys, columns, None).await?
        {
            return Ok(table);
        }
        // Some apps fail a bulk read of nothing, and some cannot give their ids.
        let names = [keys, columns].concat();
        for _ in 0..TRIES_WHILE_CHANGING {
            let len = self.count(collection.clone()).await?;
            let columns = match len {
                0 => names.iter().map(|_| Ok(Vec::new())).collect(),
                _ => self.read_columns(collection, &names, false).await?,
            };
            if let Some(table) = self.assemble(len, &names, columns) {
                return Ok(table);
            }
        }
        Err(self.kept_changing())
    }

    /// Reads `count` rows from `first` without the rest, which in a large mailbox take minutes.
    /// Returns `None` if the collection is shorter, or the app reads no ranges.
    pub async fn table_range(
        &mut self,
        collection: &Path,
        keys: &[&str],
        columns: &[&str],
        first: usize,
        count: usize,
    ) -> Result<Option<Table>> {
        let range = collection.range(first, first + count.max(1) - 1);
        self.aligned(&range, keys, columns, Some(count)).await
    }

    /// Reads columns that nest too deeply for a [`Table`], all of which must be readable.
    /// `assemble` is given the keys and then the columns, and returns `None` if their shapes do not
    /// agree.
    pub async fn nested_columns<T>(
        &mut self,
        collection: &Path,
        keys: &[&str],
        columns: &[&str],
        assemble: impl Fn(Vec<Value>) -> Option<T> + Send,
    ) -> Result<T> {
        let names = [keys, columns, keys].concat();
        let ops = Vec::from_iter(names.iter().map(|name| Op::get(collection.to(name))));
        for _ in 0..TRIES_WHILE_CHANGING {
            let mut columns = self.all(&ops).await?;
            let rechecked = columns.split_off(names.len() - keys.len());
            if columns.starts_with(&rechecked)
                && let Some(assembled) = assemble(columns)
            {
                return Ok(assembled);
            }
        }
        Err(self.kept_changing())
    }

    /// A table of rows that were read some other way.
    pub fn table_of(&self, names: &[&str], rows: &[Vec<Value>]) -> Option<Table> {
        let column = |at| Ok(rows.iter().filter_map(|row| row.get(at).cloned()).collect());
        self.assemble(rows.len(), names, (0..names.len()).map(column).collect())
    }

    /// Reads the columns between two reads of the keys, and tries again if those differ. Returns
    /// `None` if the first key cannot be read, or the number of rows is not `expected`.
    async fn aligned(
        &mut self,
        rows: &Path,
        keys: &[&str],
        columns: &[&str],
        expected: Option<usize>,
    ) -> Result<Option<Table>> {
        let others = columns.iter().filter(|column| !keys.contains(column));
        let names: Vec<&str> = keys.iter().chain(others).copied().collect();
        let with_recheck = if names.len() > 1 {
            [&names, keys].concat()
        } else {
            names.clone()
        };
        for _ in 0..TRIES_WHILE_CHANGING {
            let mut columns = self.read_columns(rows, &with_recheck, true).await?;
            let Some(Ok(first)) = columns.first() else {
                return Ok(None);
            };
            let len = first.len();
            if expected.is_some_and(|expected| expected != len) {
                return Ok(None);
            }
            let rechecked = columns.split_off(names.len());
            if columns.starts_with(&rechecked)
                && let Some(table) = self.assemble(len, &names, columns)
            {
                return Ok(Some(table));
            }
        }
        Err(self.kept_changing())
    }

    /// Reads the columns in one request, and sends another after each column that times out. With
    /// `needs_first`, it stops if the first column fails.
    async fn read_columns(
        &mut self,
        rows: &Path,
        names: &[&str],
        needs_first: bool,
    ) -> Result<Vec<Column>> {
        let op = |(position, name): (usize, &&str)| {
            let get = Op::get(rows.to(name));
            if needs_first && position == 0 {
                get
            } else {
                get.may_fail()
            }
        };
        let ops: Vec<Op> = names.iter().enumerate().map(op).collect();
        let mut columns: Vec<Column> = Vec::new();
        loop {
            let attempt = self.attempt(&ops[columns.len()..], |_| ()).await;
            let is_responsive = !attempt.results.is_empty();
            columns.extend(
                attempt
                    .results
                    .into_iter()
                    .map(|result| result.and_then(as_column)),
            );
            match attempt.interruption {
                None => return Ok(columns),
                Some(_) if attempt.timed_out && is_responsive && columns.len() + 1 < ops.len() => {
                    columns.push(Err(AppError {
                        number: TIMED_OUT,
                        message: "It took too long".to_owned(),
                    }));
                }
                Some(error) => return Err(error),
            }
        }
    }

    fn assemble(&self, len: usize, names: &[&str], columns: Vec<Column>) -> Option<Table> {
        columns
            .iter()
            .flatten()
            .all(|column| column.len() == len)
            .then(|| Table {
                len,
                app: self.app.name.clone(),
                columns: names
                    .iter()
                    .map(|name| (*name).to_owned())
                    .zip(columns)
                    .collect(),
            })
    }

    pub fn kept_changing(&self) -> Error {
        Error::failed(format!(
            "The items in {} kept changing while they were read. Try again in a moment.",
            self.app.name
        ))
    }
}

fn as_column(value: Value) -> Column {
    match value {
        Value::List(cells) => Ok(cells),
        _ => Err(AppError {
            number: WRONG_TYPE,
            message: "It gave no list".to_owned(),
        }),
    }
}

impl Table {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + DoubleEndedIterator {
        (0..self.len).map(|index| Row { table: self, index })
    }

    /// The columns that could not be read.
    pub fn failures(&self) -> impl Iterator<Item = (&str, &AppError)> {
        self.columns
            .iter()
            .filter_map(|(name, column)| Some((name.as_str(), column.as_ref().err()?)))
    }

    /// Fails if any of these columns failed. Use it for the columns without which a result would be
    /// wrong, such as a filter's.
    pub fn require(&self, names: &[&str]) -> Result<()> {
        let Some((name, error)) = self.failures().find(|(name, _)| names.contains(name)) else {
            return Ok(());
        };
        let kind = match error.number {
            TIMED_OUT => ErrorKind::Unavailable,
            _ => ErrorKind::Failed,
        };
        let app = &self.app;
        let message = format!("{app} cannot give `{name}` for all of these at once: {error}.");
        Err(Error::new(kind, message))
    }
}

impl<'a> Row<'a> {
    /// The cell, which is null in a column that failed.
    pub fn get(self, column: &str) -> &'a Value {
        let found = self.table.columns.iter().find(|(name, _)| name == column);
        found
            .and_then(|(_, cells)| cells.as_ref().ok()?.get(self.index))
            .unwrap_or(&Value::Null)
    }

    /// Returns the row's keys, and then its other cells.
    pub fn cells(self) -> impl Iterator<Item = &'a Value> {
        self.table
            .columns
            .iter()
            .map(move |(name, _)| self.get(name))
    }

    /// The cell's text, which is empty for any other value.
    pub fn text(self, column: &str) -> &'a str {
        self.get(column).text().unwrap_or_default()
    }
}
