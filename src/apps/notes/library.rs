//! Every folder and note that is not hidden, and how a caller names one.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Notes;
use super::database::Sharing;
use super::grid::{Columns, Grid};
use crate::action::Context;
use crate::apps::kit::{Resolver, is_selected, one_selected};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Path, Session, Value};

#[derive(Clone)]
pub struct Folder {
    pub id: String,
    /// The names of the folder's account, the folders above it, and itself.
    pub names: Vec<String>,
    /// Whether it or a folder above it is shared. Only [`Columns::ForChanging`] reads this.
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
    /// Whether the note or its folder is shared. Only [`Columns::ForChanging`] reads this.
    pub shared: bool,
    /// The plain text, which is empty for a locked note even while the user has it open. Only
    /// [`Columns::ForSearching`] reads this and `modified`.
    pub text: String,
    pub modified: Option<Timestamp>,
}

/// A note, as each result about one begins.
#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct NoteSummary {
    pub id: String,
    pub title: String,
    pub folder: String,
    pub locked: bool,
    pub recently_deleted: bool,
}

/// A folder, as each result about one begins.
#[derive(Serialize, JsonSchema)]
pub struct FolderSummary {
    id: String,
    path: String,
}

pub struct Library {
    pub folders: Vec<Folder>,
    pub entries: Vec<Entry>,
    /// Whether `is_trash` comes from the database, and so is certain even where it is false.
    pub knows_trash: bool,
}

impl Library {
    pub async fn read(
        notes: &Notes,
        session: &mut Session,
        columns: Columns,
        context: &Context,
    ) -> Result<Self> {
        let grid = Grid::read(session, columns).await?;
        let trash = notes.database.trash(context).await;
        let sharing = match columns {
            Columns::ForChanging => notes.database.sharing(context).await,
            _ => Sharing::default(),
        };
        let (mut folders, mut entries) = (Vec::new(), Vec::<Entry>::new());
        let (mut positions, mut hidden) = (HashMap::new(), HashSet::new());
        let mut partly_hidden = HashSet::new();
        for account in 0..grid.at("name", &[]).items().len() {
            for (index, lineage) in grid.lineages(account).into_iter().enumerate() {
                let mut names = vec![grid.text("name", &[account])];
                let name = |&at: &usize| grid.text("folders.name", &[account, at]);
                names.extend(lineage.iter().map(name));
                let id = grid.text("folders.id", &[account, index]);
                let ids = grid.at("folders.notes.id", &[account, index]).items();
                let path = Vec::from_iter(names.iter().map(String::as_str));
                if notes.mac.hidden.covers(&path) {
                    hidden.extend(ids.iter().filter_map(Value::text));
                    partly_hidden.insert(names.swap_remove(0));
                    continue;
                }
                let is_shared = |&at: &usize| {
                    grid.may_be("folders.shared", &[account, at])
                        || sharing.has(&grid.text("folders.id", &[account, at]))
                };
                let shared = lineage.iter().any(is_shared);
                let is_trash = trash.is(&id, &names);
                for (row, note_id) in ids.iter().enumerate() {
                    let position = *positions.entry(note_id.text()).or_insert_with(|| {
                        entries.push(Entry::in_grid(&grid, &[account, index, row]));
                        entries.len() - 1
                    });
                    let entry = &mut entries[position];
                    entry.folders.push(folders.len());
                    entry.deleted |= is_trash;
                    entry.shared |= shared || sharing.has(&entry.id);
                }
                folders.push(Folder {
                    id,
                    names,
                    shared,
                    is_trash,
                });
            }
        }
        // Only the journal tells which folder a deleted note came from.
        let may_be_from_hidden = |entry: &Entry| {
            entry.deleted
                && partly_hidden.contains(&folders[entry.folders[0]].names[0])
                && !context.puts_back(&entry.id)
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

    /// Finds a folder by its id or whole path, or failing that by the end of its path.
    pub fn folder(&self, given: &str) -> Result<&Folder> {
        let by_path = Resolver::new("folder", &self.folders, Folder::path)
            .with_ids(|it| &it.id)
            .with_advice("See notes.folders, or use notes.create_folder.");
        let endings = |it: &Folder| {
            (1..it.names.len())
                .map(|skip| it.names[skip..].join("/"))
                .collect()
        };
        match by_path.matching(given)[..] {
            [only] => Ok(only),
            _ => by_path.with_aliases(endings).one(given),
        }
    }

    /// Finds a folder that notes can be put in, which rules out Recently Deleted.
    pub fn destination(&self, given: &str) -> Result<&Folder> {
        match self.folder(given)? {
            folder if folder.is_trash => Err(Error::bad_input(
                "Nothing can be put in Recently Deleted. To delete a note, use notes.trash.",
            )),
            folder => Ok(folder),
        }
    }

    /// Returns a resolver of notes. A title means a deleted note only if no other note has it.
    pub fn notes(&self) -> Resolver<'_, &Entry> {
        Resolver::new("note", &self.entries, |it| &it.title)
            .with_ids(|it| &it.id)
            .with_detail(|it| format!("in {}", self.folders[it.folders[0]].path()))
            .preferring(|it| !it.deleted)
            .with_advice("Find it with notes.search.")
    }

    /// Tells the journal each folder that lists a note which is about to change.
    pub fn note_places_of(&self, entry: &Entry, context: &Context) {
        for folder in &entry.folders {
            self.folders[*folder].note_place(context);
        }
    }

    pub fn describe(&self, entry: &Entry) -> NoteSummary {
        NoteSummary {
            id: entry.id.clone(),
            title: entry.title.clone(),
            folder: self.folders[entry.folders[0]].path(),
            locked: entry.locked,
            recently_deleted: entry.deleted,
        }
    }
}

impl Entry {
    fn in_grid(grid: &Grid, place: &[usize]) -> Self {
        let locked = grid.may_be("folders.notes.password protected", place);
        let text = (!locked).then(|| grid.text("folders.notes.plaintext", place));
        Self {
            id: grid.text("folders.notes.id", place),
            title: grid.text("folders.notes.name", place),
            locked,
            shared: grid.may_be("folders.notes.shared", place),
            text: text.unwrap_or_default(),
            modified: grid.at("folders.notes.modification date", place).date(),
            ..Self::default()
        }
    }
}

impl Folder {
    pub fn path(&self) -> String {
        self.names.join("/")
    }

    pub fn note_place(&self, context: &Context) {
        context.note_place(&Vec::from_iter(self.names.iter().map(String::as_str)));
    }

    pub fn summary(&self) -> FolderSummary {
        FolderSummary {
            id: self.id.clone(),
            path: self.path(),
        }
    }

    pub fn object(&self) -> Path {
        Path::app().to("folders").id(self.id.as_str())
    }
}

/// Finds a note among [`Library::notes`] by its id, its whole title or `selected`.
pub async fn find_note<'a>(
    notes: &Resolver<'a, &'a Entry>,
    session: &mut Session,
    given: &str,
) -> Result<&'a Entry> {
    if !is_selected(given) {
        return notes.one(given);
    }
    let selection = session.get(Path::app().to("selection")).await?;
    let id = id_of(&one_selected("note", "Notes", selection.items().to_vec())?)?;
    // The error must not give the id, as the selected note may be a hidden one.
    notes.only(given, notes.matching(&id))
}

/// The id in a reference that Notes returned.
pub fn id_of(reference: &Value) -> Result<String> {
    let id = reference.id().and_then(Value::text).map(str::to_owned);
    id.ok_or_else(|| Error::failed("Notes answered without an id."))
}
