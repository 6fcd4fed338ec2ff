//! Every folder and note that is not hidden, and finding one by name.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::Notes;
use super::grid::{Columns, Grid};
use crate::apps::kit::legacy::words::comparable;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Path, Session, Step, Value};
use crate::text::{fold, quoted};

const MAX_CHOICES: usize = 10;

#[derive(Clone)]
pub struct Folder {
    pub id: String,
    /// Its account, the folders above it, and its own.
    pub names: Vec<String>,
    /// Itself or through a folder above. Read for changing only.
    pub shared: bool,
    pub is_trash: bool,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub id: String,
    pub title: String,
    /// Positions in [`Library::folders`]. A Smart Folder lists notes that are kept elsewhere.
    pub folders: Vec<usize>,
    pub deleted: bool,
    pub locked: bool,
    /// Read for changing only.
    pub shared: bool,
    /// These two are read for searching only.
    pub text: String,
    pub modified: Option<Timestamp>,
}

/// A note, as each result about one begins.
#[derive(Default, Serialize, JsonSchema)]
pub struct Described {
    pub id: String,
    pub title: String,
    pub folder: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub locked: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub recently_deleted: bool,
}

/// The same for a folder.
#[derive(Serialize, JsonSchema)]
pub struct Place {
    id: String,
    path: String,
}

pub struct Library {
    pub folders: Vec<Folder>,
    pub entries: Vec<Entry>,
    /// Whether a folder that is not marked as Recently Deleted is surely not that.
    pub knows_trash: bool,
}

impl Library {
    pub async fn read(notes: &Notes, session: &mut Session, columns: Columns) -> Result<Self> {
        let grid = Grid::read(session, columns).await?;
        let trash = notes.store.trash().await;
        let (mut folders, mut entries) = (Vec::new(), Vec::<Entry>::new());
        let (mut positions, mut hidden) = (HashMap::new(), HashSet::new());
        let mut partly_hidden = HashSet::new();
        for account in 0..grid.at("name", &[]).items().len() {
            for (index, lineage) in grid.lineages(account).into_iter().enumerate() {
                let mut names = vec![grid.text("name", &[account])];
                names.extend(
                    lineage
                        .iter()
                        .map(|&at| grid.text("folders.name", &[account, at])),
                );
                let id = grid.text("folders.id", &[account, index]);
                let ids = grid.at("folders.notes.id", &[account, index]).items();
                if notes
                    .mac
                    .hidden
                    .covers(&Vec::from_iter(names.iter().map(String::as_str)))
                {
                    hidden.extend(ids.iter().filter_map(Value::text));
                    partly_hidden.insert(names.swap_remove(0));
                    continue;
                }
                let shared = lineage
                    .iter()
                    .any(|&at| grid.is("folders.shared", &[account, at]));
                let is_trash = trash.is(&id, &names);
                for (row, note_id) in ids.iter().enumerate() {
                    let position = *positions.entry(note_id.text()).or_insert_with(|| {
                        entries.push(grid.entry(&[account, index, row]));
                        entries.len() - 1
                    });
                    let entry = &mut entries[position];
                    entry.folders.push(folders.len());
                    entry.deleted |= is_trash;
                    entry.shared |= shared;
                }
                folders.push(Folder {
                    id,
                    names,
                    shared,
                    is_trash,
                });
            }
        }
        // Nothing tells which folder a deleted note came from.
        let may_be_from_hidden = |entry: &Entry| {
            entry.deleted && partly_hidden.contains(&folders[entry.folders[0]].names[0])
        };
        entries.retain(|entry| !hidden.contains(entry.id.as_str()) && !may_be_from_hidden(entry));
        Ok(Self {
            folders,
            entries,
            knows_trash: trash.is_certain(),
        })
    }

    pub fn folder_by_id(&self, id: &str) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.id == id)
    }

    /// By id, whole path, or the end of a path.
    pub fn folder(&self, given: &str) -> Result<&Folder> {
        let wanted = fold(given);
        let named = |from: fn(&Folder) -> usize| -> Vec<&Folder> {
            let fits = |folder: &&Folder| {
                folder.id == given.trim()
                    || (0..from(folder)).any(|skip| fold(&folder.names[skip..].join("/")) == wanted)
            };
            self.folders.iter().filter(fits).collect()
        };
        let mut found = named(|_| 1);
        if found.is_empty() {
            found = named(|folder| folder.names.len());
        }
        match found[..] {
            [folder] => Ok(folder),
            [] => Err(Error::not_found(format!(
                "Notes has no folder {}. See notes.folders, or use notes.create_folder.",
                quoted(given)
            ))),
            _ => Err(ambiguous(given, found.iter().map(|folder| folder.place()))),
        }
    }

    /// A folder that notes can be put in.
    pub fn destination(&self, given: &str) -> Result<&Folder> {
        Some(self.folder(given)?)
            .filter(|folder| !folder.is_trash)
            .ok_or_else(|| {
                Error::bad_input(
                    "Nothing can be put in Recently Deleted. To delete a note, use notes.trash.",
                )
            })
    }

    /// By id, whole title, or `selected`. A title means a deleted note only if no other has it.
    pub async fn find(&self, session: &mut Session, given: &str) -> Result<&Entry> {
        let given = match given.trim() {
            "" => return Err(Error::bad_input("Give a note's id or title.")),
            "selected" => &match session.get(Path::app().to("selection")).await?.items() {
                [note] => id_of(note)?,
                _ => {
                    return Err(Error::not_found(
                        "Exactly one note must be selected in Notes.",
                    ));
                }
            },
            given => given,
        };
        let wanted = comparable(given);
        let mut found: Vec<_> = match self.entries.iter().find(|entry| entry.id == given) {
            Some(entry) => vec![entry],
            None => self
                .entries
                .iter()
                .filter(|entry| comparable(&entry.title) == wanted)
                .collect(),
        };
        if found.iter().any(|entry| !entry.deleted) {
            found.retain(|entry| !entry.deleted);
        }
        match found[..] {
            [entry] => Ok(entry),
            [] => {
                let is_near =
                    |entry: &&Entry| !entry.deleted && comparable(&entry.title).contains(&wanted);
                let near = self.entries.iter().filter(is_near).take(5);
                let near: Vec<_> = near.map(|entry| quoted(&entry.title)).collect();
                let advice = match near.is_empty() {
                    true => "Find it with notes.search".to_owned(),
                    false => format!("Use notes.search, or one of these: {}", near.join(", ")),
                };
                Err(Error::not_found(format!(
                    "No note has that id or whole title. {advice}."
                )))
            }
            _ => Err(ambiguous(
                given,
                found.iter().map(|entry| self.describe(entry)),
            )),
        }
    }

    pub fn describe(&self, entry: &Entry) -> Described {
        Described {
            id: entry.id.clone(),
            title: entry.title.clone(),
            folder: self.folders[entry.folders[0]].path(),
            locked: entry.locked,
            recently_deleted: entry.deleted,
        }
    }
}

impl Folder {
    pub fn path(&self) -> String {
        self.names.join("/")
    }

    pub fn place(&self) -> Place {
        Place {
            id: self.id.clone(),
            path: self.path(),
        }
    }

    pub fn object(&self) -> Path {
        Path::app().to("folders").id(self.id.as_str())
    }
}

/// The id in a reference that Notes returned.
pub fn id_of(reference: &Value) -> Result<String> {
    if let Value::Object(Path(steps)) = reference
        && let Some(Step::Id(Value::Text(id))) = steps.last()
    {
        return Ok(id.clone());
    }
    Err(Error::failed("Notes answered without an id."))
}

fn ambiguous(given: &str, choices: impl ExactSizeIterator<Item = impl Serialize>) -> Error {
    Error::bad_input(format!(
        "{} are called {}. Give the id of one: {}",
        choices.len(),
        quoted(given),
        json!(Vec::from_iter(choices.take(MAX_CHOICES)))
    ))
}
