//! Parses a manifest's JSON. Each app and command is read on its own, so that a bad one does
//! not stop the others from loading.

use std::cell::Cell;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::parameter::Parameter;
use super::problem::LoadError;
use crate::macos::App;

/// An entry is one command, or the error that kept a command, an app or the whole file from being
/// read.
pub struct Entry {
    pub line: usize,
    pub id: Option<String>,
    pub command: Result<(App, CommandJson), LoadError>,
}

#[derive(Deserialize)]
#[serde(expecting = "a command")]
pub struct CommandJson {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub script: String,
    pub dangerous: Option<bool>,
    pub parameters: Option<Vec<Parameter>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an app")]
struct AppJson<'a> {
    name: String,
    bundle_identifier: String,
    #[serde(borrow)]
    commands: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Wrapped<'a> {
    #[serde(borrow)]
    apps: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Identified {
    id: String,
}

impl Entry {
    pub fn bad(line: usize, error: LoadError) -> Self {
        Self {
            line,
            id: None,
            command: Err(error),
        }
    }
}

/// The text is a list of apps, an object with that list in `apps`, or one app.
pub fn read(text: &str) -> Vec<Entry> {
    let file = File {
        text,
        counted: Cell::new((0, 1)),
    };
    let apps = if text.trim_start().starts_with('{') {
        file.parse::<Wrapped>(text)
            .and_then(|wrapped| match wrapped.apps {
                Some(apps) => Ok(apps),
                None => file.parse(text).map(|app| vec![app]),
            })
    } else {
        file.parse(text)
    };
    match apps {
        Ok(apps) => apps
            .into_iter()
            .flat_map(|app| file.app(app.get()))
            .collect(),
        Err((line, error)) => vec![Entry::bad(line, error)],
    }
}

/// Each `part` is a slice of this text, which is how its line is known.
struct File<'a> {
    text: &'a str,
    /// This remembers the last offset and its line. Parts come in order, so counting resumes from
    /// there.
    counted: Cell<(usize, usize)>,
}

impl<'a> File<'a> {
    fn app(&self, part: &'a str) -> Vec<Entry> {
        let written: AppJson = match self.parse(part) {
            Ok(written) => written,
            Err((line, error)) => return vec![Entry::bad(line, error)],
        };
        let app = App::new(written.name.trim(), written.bundle_identifier.trim());
        let commands = written.commands.into_iter();
        commands
            .map(|part| self.command(&app, part.get()))
            .collect()
    }

    fn command(&self, app: &App, part: &'a str) -> Entry {
        let id = serde_json::from_str(part).ok().map(|Identified { id }| id);
        let (line, command) = match self.parse(part) {
            Ok(written) => (self.line_of(part), Ok((app.clone(), written))),
            Err((line, error)) => (line, Err(error)),
        };
        Entry { line, id, command }
    }

    fn parse<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, (usize, LoadError)> {
        serde_json::from_str(part).map_err(|cause| {
            let reason = if cause.is_data() {
                "a field is missing or has the wrong type"
            } else {
                "it is not valid JSON"
            };
            // The message ends with a position within the part, not the file.
            let said = cause.to_string();
            let said = said
                .rsplit_once(" at line ")
                .map_or(&*said, |(said, _)| said);
            let line = self.line_of(part) + cause.line().saturating_sub(1);
            (line, LoadError::about(reason, said))
        })
    }

    fn line_of(&self, part: &str) -> usize {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let (from, line) = self.counted.get();
        let line = line + self.text[from..offset].matches('\n').count();
        self.counted.set((offset, line));
        line
    }
}
