//! What tells an undo that an object which `apps.create` made is still untouched.

use serde_json::{Value as Json, json};

use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::{Class, Dictionary, Field};
use crate::macos::apple_events::{Op, Path, Session};

/// What can be changed of an object: its properties, and the collections that it holds.
#[derive(Default)]
pub struct Traits {
    properties: Vec<String>,
    collections: Vec<String>,
}

impl Traits {
    pub fn of(class: &Class, dictionary: &Dictionary) -> Self {
        let is_edited = |field: &&Field| {
            let name = &*field.term.name;
            // JXA reads a property by calling it, which for a command's namesake could send it.
            let is_command = ["quit", "activate", "launch"].contains(&name)
                || dictionary.commands.iter().any(|it| it.term.is_called(name));
            // These change with other objects, or with an edit that has been undone since.
            let is_derived = ["index", "properties"].contains(&name) || name.starts_with("modifi");
            !(field.read_only || field.term.hidden || is_command || is_derived)
        };
        let properties = class.properties.iter().filter(is_edited);
        let held = class.elements.iter().filter_map(|it| dictionary.class(it));
        Self {
            properties: properties.map(|it| it.term.name.clone()).collect(),
            collections: held.map(|it| it.plural.clone()).collect(),
        }
    }

    /// Reads each property apart, since one that the app cannot give would fail them all.
    pub async fn read(&self, session: &mut Session, object: &Path) -> Result<Json> {
        let gets = self.properties.iter().map(|it| Op::get(object.to(it)));
        let counts = self.collections.iter().map(|it| Op::count(object.to(it)));
        let ops = Vec::from_iter(gets.chain(counts).map(Op::may_fail));
        let results = session.each(&ops).await?;
        if results.iter().all(|result| result.is_err()) {
            return Err(Error::not_found(format!("`{object}` cannot be read.")));
        }
        let values = results.into_iter().map(|it| it.ok().map(|it| it.to_json()));
        Ok(json!(Vec::from_iter(values)))
    }
}
