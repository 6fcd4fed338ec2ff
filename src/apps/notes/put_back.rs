//! The inverse of making, moving or trashing a note, which says where the note goes back to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::library::{Entry, Folder, Library};
use crate::action::{Inverse, State};
use crate::error::{Error, Result};

pub const ID: &str = "notes.put_back";

/// Each note has its own folder, so that one call undoes a batch that came from many. The journal
/// stores these arguments.
#[derive(Deserialize, JsonSchema)]
pub struct Input {
    pub notes: Vec<Return>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Return {
    pub id: String,
    /// Without this, the note goes to Recently Deleted.
    to: Option<Place>,
    /// Where the change left the note, unless that is Recently Deleted.
    from: Option<Place>,
    /// Whether the change made the note, so that its body must be untouched too.
    pub is_new: bool,
}

/// A folder. Its path finds it if an undo has removed it and a redo has made it again.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Place {
    id: String,
    path: String,
}

impl Place {
    fn of(folder: &Folder) -> Self {
        Self {
            id: folder.id.clone(),
            path: folder.path(),
        }
    }

    fn find<'a>(&self, library: &'a Library) -> Option<&'a Folder> {
        let has_path = |it: &&Folder| !it.is_trash && it.path() == self.path;
        (library.folder_by_id(&self.id)).or_else(|| library.folders.iter().find(has_path))
    }
}

impl Return {
    /// Returns the folder that the note goes to, or `None` for Recently Deleted.
    pub fn destination<'a>(&self, library: &'a Library) -> Result<Option<&'a Folder>> {
        let gone = || Error::not_found("The folder that it was in is no longer there.");
        let to = self.to.as_ref();
        to.map(|to| to.find(library).ok_or_else(gone)).transpose()
    }

    /// Returns the id that `folder` had when the change was made.
    pub fn former_id(&self, folder: &Folder, library: &Library) -> String {
        let is_it = |from: &&Place| from.find(library).is_some_and(|it| it.id == folder.id);
        let from = self.from.as_ref().filter(is_it);
        from.map_or(&folder.id, |from| &from.id).clone()
    }

    fn inverse(&self, title: &str, left: &Value) -> Inverse {
        let call = Inverse::call(ID, json!({"notes": [self]}));
        call.of(&self.id, title, State::of(left)).batched("notes")
    }
}

/// What must be as a change left it: the id of the note's folder, and for a new note its body.
pub fn state(folder: &str, body: Option<&str>) -> Value {
    json!({"folder": folder, "body": body})
}

/// The inverse for a note that has gone from `from` to `to`, or without that to Recently Deleted.
/// `now` is the id of the folder in which it has turned up.
pub fn after_move(entry: &Entry, from: &Folder, to: Option<&Folder>, now: &str) -> Inverse {
    let way_back = Return {
        id: entry.id.clone(),
        to: (!from.is_trash).then(|| Place::of(from)),
        from: to.map(Place::of),
        is_new: false,
    };
    way_back.inverse(&entry.title, &state(now, None))
}

pub fn after_creation(id: &str, title: &str, folder: &Folder, body: &str) -> Inverse {
    let way_back = Return {
        id: id.to_owned(),
        to: None,
        from: Some(Place::of(folder)),
        is_new: true,
    };
    way_back.inverse(title, &state(&folder.id, Some(body)))
}
