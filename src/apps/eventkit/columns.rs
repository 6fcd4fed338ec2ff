//! Searches events or reminders by Apple events, where each column of a container costs seconds.
//!
//! [`Session::table`](crate::macos::apple_events::Session::table) reads all its columns at once.
//! This reads them in stages and drops items in between, so that a later column may not be needed.

use std::sync::Arc;

use super::Backend;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, TRIES_WHILE_CHANGING, Value};
use crate::task::blocking;

/// Columns to read, and then the test that an item must pass to be read further.
#[derive(Clone)]
pub struct Stage<T> {
    terms: Vec<&'static str>,
    pub keeps: Arc<dyn Fn(&T) -> bool + Send + Sync>,
}

impl<T> Stage<T> {
    pub fn new(terms: &[&'static str], keeps: impl Fn(&T) -> bool + Send + Sync + 'static) -> Self {
        let (terms, keeps) = (terms.to_vec(), Arc::new(keeps));
        Self { terms, keeps }
    }

    pub fn reads(&self, term: &str) -> bool {
        self.terms.contains(&term)
    }

    pub fn without(mut self, terms: &[&str]) -> Self {
        self.terms.retain(|term| !terms.contains(term));
        self
    }
}

/// An item that is put together from columns.
pub trait FromColumns: Sized + Send + 'static {
    /// Returns an item in this container with none of its fields read yet.
    fn blank(container: &str) -> Self;

    fn fill(&mut self, term: &str, cell: &Value);

    /// Makes one try at a [`scan`], in the way that costs this app least.
    fn read_columns(
        backend: &mut Backend,
        containers: &[String],
        stages: &[Stage<Self>],
    ) -> impl Future<Output = Result<Vec<Columns<Self>>>> + Send;
}

/// Returns the items in `containers` that no stage has dropped. The scan starts again if the
/// columns do not line up, which happens when items come or go meanwhile.
pub async fn scan<T: FromColumns>(
    backend: &mut Backend,
    containers: &[String],
    stages: &[Stage<T>],
) -> Result<Vec<T>> {
    for _ in 0..TRIES_WHILE_CHANGING {
        let read = T::read_columns(backend, containers, stages).await?;
        if read.iter().all(|columns| columns.is_aligned) {
            let rows = read.into_iter().flat_map(|columns| columns.rows);
            return Ok(rows.map(|(_, item)| item).collect());
        }
    }
    Err(backend.session().await?.kept_changing())
}

/// What has been read of the items in one container, or in all of them at once.
pub struct Columns<T> {
    pub collection: Path,
    /// The containers' ids, in the app's order.
    containers: Vec<String>,
    /// How many items each container had in the first column.
    sizes: Vec<usize>,
    /// Whether the app gives each column as a list for each container.
    is_nested: bool,
    /// Each column that has been read so far, with its term.
    pub cells: Vec<(&'static str, Vec<Value>)>,
    /// The items that may still match, each with its position in the columns.
    pub rows: Vec<(usize, T)>,
    /// Whether the columns line up, which is false once two reads have disagreed.
    pub is_aligned: bool,
}

impl<T: FromColumns> Columns<T> {
    pub fn of_one(backend: &Backend, container: &str) -> Result<Self> {
        let path = &backend.container(container)?.path;
        Ok(Self {
            collection: path.to(backend.entity.items()),
            is_nested: false,
            ..Self::of_all(backend, vec![container.to_owned()])
        })
    }

    /// Prepares to read every container at once. `containers` must list all that the app has,
    /// including the hidden ones.
    pub fn of_all(backend: &Backend, containers: Vec<String>) -> Self {
        let entity = backend.entity;
        Self {
            collection: Path::app().to(entity.containers()).to(entity.items()),
            containers,
            sizes: Vec::new(),
            is_nested: true,
            cells: Vec::new(),
            rows: Vec::new(),
            is_aligned: true,
        }
    }

    /// How many cells a column has, including those of the items that were dropped.
    pub fn height(&self) -> usize {
        self.sizes.iter().sum()
    }

    pub async fn run(&mut self, backend: &mut Backend, stage: &Stage<T>) -> Result<()> {
        self.read(backend, &stage.terms).await?;
        let (mut rows, keeps) = (std::mem::take(&mut self.rows), Arc::clone(&stage.keeps));
        let filter = move || {
            rows.retain(|(_, item)| keeps(item));
            rows
        };
        self.rows = blocking(filter).await?;
        Ok(())
    }

    /// Reads columns into the rows. Reading a column again proves that the rows still line up.
    pub async fn read(&mut self, backend: &mut Backend, terms: &[&'static str]) -> Result<()> {
        let has_no_match = self.rows.is_empty() && !self.cells.is_empty();
        if terms.is_empty() || has_no_match || !self.is_aligned {
            return Ok(());
        }
        self.narrow_to_one_container(backend)?;
        let ops = Vec::from_iter(terms.iter().map(|term| Op::get(self.collection.to(term))));
        for (term, column) in terms.iter().zip(backend.session().await?.all(&ops).await?) {
            let Value::List(cells) = column else {
                let app = backend.entity.app_name();
                return Err(Error::failed(format!("{app} gave no list for `{term}`.")));
            };
            self.add(term, cells);
        }
        Ok(())
    }

    fn add(&mut self, term: &'static str, mut cells: Vec<Value>) {
        let mut sizes = vec![cells.len()];
        if self.is_nested {
            sizes = cells.iter().map(|list| list.items().len()).collect();
            cells = cells.iter().flat_map(Value::items).cloned().collect();
        }
        if self.cells.is_empty() {
            let containers = self.containers.iter().zip(&sizes);
            let homes = containers.flat_map(|(id, size)| std::iter::repeat_n(id, *size));
            self.rows = homes.map(|id| T::blank(id)).enumerate().collect();
            self.sizes.clone_from(&sizes);
        }
        self.is_aligned &= sizes == self.sizes
            && sizes.len() == self.containers.len()
            && (self.cells.iter()).all(|(read, earlier)| *read != term || *earlier == cells);
        for (position, item) in &mut self.rows {
            item.fill(term, cells.get(*position).unwrap_or(&Value::Null));
        }
        self.cells.push((term, cells));
    }

    /// Narrows later reads to a single container, once all the remaining matches are in it.
    fn narrow_to_one_container(&mut self, backend: &Backend) -> Result<()> {
        let mut start = 0;
        for (id, &size) in (self.containers.iter().zip(&self.sizes)).filter(|_| self.is_nested) {
            let span = start..start + size;
            if self.rows.iter().all(|(at, _)| span.contains(at)) {
                let mut one = Self::of_one(backend, id)?;
                let cut = |(term, cells): &(_, Vec<Value>)| (*term, cells[span.clone()].to_vec());
                (one.sizes, one.cells) = (vec![size], self.cells.iter().map(cut).collect());
                (one.rows).extend(self.rows.drain(..).map(|(at, item)| (at - start, item)));
                *self = one;
                break;
            }
            start = span.end;
        }
        Ok(())
    }
}
