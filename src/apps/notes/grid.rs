//! Reads all of Notes' accounts, folders and notes, in a fixed number of Apple events.

use std::collections::HashMap;

use crate::error::Result;
use crate::macos::apple_events::{Path, Session, Value};

/// Which columns to read beside the ids and names.
#[derive(Clone, Copy, PartialEq)]
pub enum Columns {
    Titles,
    ForSearching,
    ForChanging,
}

/// Values by account, then by folder, and for some columns then by note.
pub struct Grid(HashMap<&'static str, Value>);

impl Grid {
    pub async fn read(session: &mut Session, columns: Columns) -> Result<Self> {
        let (keys, details): (&[&str], &[&str]) = match columns {
            Columns::Titles => (&["folders.id", "folders.notes.id"], &[]),
            Columns::ForChanging => (
                &["folders.id", "folders.notes.id"],
                &["folders.shared", "folders.notes.shared"],
            ),
            // The notes' ids alone prove the order of every folder that holds any.
            Columns::ForSearching => (
                &["folders.notes.id"],
                &[
                    "folders.id",
                    "folders.notes.plaintext",
                    "folders.notes.modification date",
                ],
            ),
        };
        let usual = [
            "name",
            "folders.name",
            "folders.folders.id",
            "folders.notes.name",
            "folders.notes.password protected",
        ];
        let (accounts, columns) = (Path::app().to("accounts"), [&usual, details].concat());
        let assemble = |values: Vec<Value>| {
            let names = keys.iter().chain(&usual).chain(details).copied();
            Some(Self(names.zip(values).collect())).filter(Self::lines_up)
        };
        session
            .nested_columns(&accounts, keys, &columns, assemble)
            .await
    }

    /// Whether every column has as many accounts, folders and notes as the notes' ids have.
    fn lines_up(&self) -> bool {
        let shape = |column: &str| {
            let depth = column
                .matches('.')
                .count()
                .min(if column.contains(".notes.") { 2 } else { 1 });
            let mut level = vec![self.at(column, &[])];
            let mut lengths = Vec::new();
            for _ in 0..=depth {
                lengths.extend(level.iter().map(|list| list.items().len()));
                level = level.into_iter().flat_map(Value::items).collect();
            }
            lengths
        };
        let whole = shape("folders.notes.id");
        let is_list = |column: &&str| matches!(self.at(column, &[]), Value::List(_));
        self.0
            .keys()
            .all(|column| is_list(column) && whole.starts_with(&shape(column)))
    }

    pub fn at(&self, column: &str, place: &[usize]) -> &Value {
        let cell = place
            .iter()
            .fold(self.0.get(column), |list, &index| list?.items().get(index));
        cell.unwrap_or(&Value::Null)
    }

    pub fn text(&self, column: &str, place: &[usize]) -> String {
        self.at(column, place).text().unwrap_or_default().to_owned()
    }

    /// Whether a flag that was asked for is anything but false. One that Notes does not give could
    /// be set.
    pub fn may_be(&self, column: &str, place: &[usize]) -> bool {
        self.0.contains_key(column) && self.at(column, place).flag() != Some(false)
    }

    /// Returns, for each of an account's folders, nested or not, the positions of the folders that
    /// lead to it, from the outermost to itself.
    pub fn lineages(&self, account: usize) -> Vec<Vec<usize>> {
        let children = self
            .at("folders.folders.id", &[account])
            .items()
            .iter()
            .enumerate();
        let parents: HashMap<_, _> = children
            .flat_map(|(parent, ids)| ids.items().iter().map(move |id| (id.text(), parent)))
            .collect();
        let ids = self.at("folders.id", &[account]).items();
        let lineage = |folder| {
            let upwards = std::iter::successors(Some(folder), |&at: &usize| {
                parents.get(&ids[at].text()).copied()
            });
            let mut line: Vec<_> = upwards.take(ids.len()).collect();
            line.reverse();
            line
        };
        (0..ids.len()).map(lineage).collect()
    }
}
