//! Keeps a command from overwriting, unasked, a file that it is given. A dictionary does not say
//! what a command does with a file, and may even declare its path as plain text.

use std::fs;
use std::path::{Path, PathBuf};

use super::scriptable::Scriptable;
use super::values::Converter;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::Value;
use crate::macos::discard;
use crate::policy::files::{is_full_path, shown};
use crate::policy::risk::{is_file_manager, mentions, names_hidden_place};
use crate::policy::{Effect, FileRules, Plan};

/// The first words of commands that leave the content of their files alone.
const READING_VERBS: [&str; 16] = [
    "add", "attach", "exists", "find", "get", "import", "insert", "load", "make", "open", "play",
    "print", "read", "reveal", "search", "send",
];
const OUTPUT_NAMES: [&str; 4] = ["to", "in", "saving in", "into"];
const OUTPUT_WORDS: [&str; 4] = ["output", "destination", "save", "export"];

/// Whether a file that is given for this parameter is one to write.
pub fn is_output(parameter: &str) -> bool {
    OUTPUT_NAMES.contains(&parameter) || mentions(parameter, &OUTPUT_WORDS)
}

/// Applies the file rules to each text in `value` that is a file's path. A place to write is
/// replaced by the real path that the rules have judged.
pub fn check_texts(app: &Scriptable, value: &mut Value, values: &mut Converter) -> Result<()> {
    let text = match value {
        Value::List(items) => {
            return items
                .iter_mut()
                .try_for_each(|it| check_texts(app, it, values));
        }
        Value::Text(text) if is_full_path(text) && !text.trim().contains('\n') => text,
        _ => return Ok(()),
    };
    let is_refusal = |error: &Error| error.kind == ErrorKind::Refused;
    if values.writes_files {
        match values.file(text) {
            Ok(Value::File(path)) => *text = path,
            Err(error) if is_refusal(&error) => return Err(error),
            _ => {}
        }
        return Ok(());
    }
    match app.mac.files.existing(text) {
        Ok(file) if file.is_file() => values.files_in_texts.push(file),
        Err(error) if is_refusal(&error) && names_hidden_place(text) => return Err(error),
        _ => {}
    }
    Ok(())
}

/// Makes the plan a `delete` that names each file that the command may replace. A file manager
/// replaces nothing unless it is told to, which is refused.
pub fn declare_overwrites(
    app: &Scriptable,
    plan: &mut Plan,
    command: &str,
    values: &Converter,
) -> Result<()> {
    if is_file_manager(&app.app) {
        return Ok(());
    }
    let verb = command.split(' ').next().unwrap_or_default();
    let only_reads = READING_VERBS.contains(&verb);
    let given = (values.files.iter()).filter(|it| !only_reads || values.destinations.contains(it));
    let in_texts = values.files_in_texts.iter().filter(|_| !only_reads);
    for path in given.map(PathBuf::from).chain(in_texts.cloned()) {
        let label = match fs::read_dir(&path).map(|mut items| items.next()) {
            Ok(Some(_)) => "May replace files in",
            Err(_) if path.is_file() => {
                app.mac.files.check_change(&path, &shown(&path))?;
                "May replace"
            }
            _ => continue,
        };
        plan.add_effect(Effect::Delete)
            .add_target(label, shown(&path));
    }
    Ok(())
}

/// The files that a command is to make.
#[derive(Default)]
pub struct Outputs(Vec<PathBuf>);

impl Outputs {
    /// Notes the places to write that are not folders already.
    pub fn extend(&mut self, places: &[String]) {
        let places = places.iter().map(PathBuf::from);
        self.0.extend(places.filter(|place| !place.is_dir()));
    }

    /// Refuses a file that has appeared since the plan, which the app would overwrite.
    pub fn require_free(&self) -> Result<()> {
        let taken = self.0.iter().find(|it| it.symlink_metadata().is_ok());
        taken.map_or(Ok(()), |path| Err(FileRules::taken(&shown(path))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn missing(&self) -> impl Iterator<Item = &Path> {
        self.0
            .iter()
            .map(PathBuf::as_path)
            .filter(|it| !it.exists())
    }

    /// Removes what a failed command has left, as on a full disk. After `close`, a file with
    /// anything in it stays, since it may be all that is left of the document.
    pub fn discard_after(&self, command: &str) {
        let is_empty = |path: &Path| path.metadata().is_ok_and(|meta| meta.len() == 0);
        let unfinished = self
            .0
            .iter()
            .filter(|it| command != "close" || is_empty(it));
        unfinished.for_each(|path| discard(path));
    }
}
