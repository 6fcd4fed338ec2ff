//! What goes into a shortcut and comes out of it: a list of items.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::macos::source_form::{self, Value as AppleScriptValue};
use crate::macos::{System, write_new_file};
use crate::policy::FileRules;

#[derive(Debug, Clone)]
pub enum Item {
    /// Data is text, a number, a list or a dictionary. As input, it is always passed as text.
    Data(Value),
    File(PathBuf),
}

#[derive(Default)]
pub struct Returned {
    pub items: Vec<Item>,
    pub notes: Vec<String>,
}

impl Item {
    pub fn into_json(self) -> Value {
        match self {
            Self::Data(value) => value,
            Self::File(path) => json!({"file": path.to_string_lossy()}),
        }
    }
}

impl Returned {
    /// Parses what `osascript -s s` printed. Shortcuts Events wraps even one value in a list.
    pub fn from_source(printed: String, system: &System, files: &FileRules) -> Self {
        let values = match source_form::parse(&printed) {
            Ok(AppleScriptValue::List(values)) => values,
            Ok(single) => vec![single],
            Err(cause) => {
                let note = undecoded("shortcut", &cause);
                return Self {
                    items: vec![Item::Data(printed.into())],
                    notes: vec![note],
                };
            }
        };
        if values
            .iter()
            .all(|value| *value == AppleScriptValue::Missing)
        {
            return Self::default();
        }
        let mut converter = Converter::new("shortcut", system, files);
        let items = values
            .into_iter()
            .map(|value| converter.item(value))
            .collect();
        Self {
            items,
            notes: converter.notes,
        }
    }

    /// Collects the files that `shortcuts run` wrote, in the order it wrote them. Texts and
    /// dictionaries arrive as files too; those are read and deleted.
    pub fn from_folder(folder: &Path) -> io::Result<Self> {
        let paths = files_in_written_order(folder)?;
        Ok(Self {
            items: paths.into_iter().map(read_written).collect(),
            notes: Vec::new(),
        })
    }
}

/// Files that are written quickly share a time. Among those, a later file has a higher inode number,
/// unless the disk reuses numbers, so files of one name go by their own: `Text.txt`, `Text 2.txt`.
pub fn files_in_written_order(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut order, mut copies) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (metadata, path) = (entry.metadata()?, entry.path());
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let numbered = stem
            .rsplit_once(' ')
            .and_then(|(name, number)| Some((name, number.parse().ok()?)));
        let (name, number): (_, u64) = numbered.unwrap_or((&stem, 1));
        let group = (
            metadata.modified()?,
            name.to_owned(),
            path.extension().map(OsStr::to_owned),
        );
        order.push((group.0, metadata.ino(), group.clone()));
        copies
            .entry(group)
            .or_default()
            .push(Reverse((number, path)));
    }
    order.sort();
    copies.values_mut().for_each(|paths| paths.sort());
    let groups = order.into_iter().map(|(.., group)| group);
    let paths = groups.filter_map(|group| copies.get_mut(&group)?.pop());
    Ok(paths.map(|Reverse((_, path))| path).collect())
}

/// Converts what `osascript -s s` printed to a script's result, and returns our notes about it too.
pub fn json_from_source(printed: &str, system: &System, files: &FileRules) -> (Value, Vec<String>) {
    match source_form::parse(printed) {
        Ok(value) => {
            let mut converter = Converter::new("script", system, files);
            (converter.item(value).into_json(), converter.notes)
        }
        Err(cause) => (printed.trim_end().into(), vec![undecoded("script", &cause)]),
    }
}

fn undecoded(what_ran: &str, cause: &source_form::SyntaxError) -> String {
    format!(
        "The {what_ran} ran, but its result could not be decoded ({cause}), so this is as macOS printed it."
    )
}

fn read_written(path: PathBuf) -> Item {
    let text = || fs::read_to_string(&path).ok();
    let value = match path.extension().and_then(|extension| extension.to_str()) {
        Some("txt") => text().map(Value::String),
        Some("json") => text().and_then(|json| serde_json::from_str(&json).ok()),
        _ => None,
    };
    match value {
        Some(value) if fs::remove_file(&path).is_ok() => Item::Data(value),
        _ => Item::File(path),
    }
}

/// Converts AppleScript's values to items, and saves binary data as files.
struct Converter<'a> {
    what_ran: &'static str,
    system: &'a System,
    files: &'a FileRules,
    folder: Option<TempDir>,
    saved: usize,
    notes: Vec<String>,
}

impl<'a> Converter<'a> {
    fn new(what_ran: &'static str, system: &'a System, files: &'a FileRules) -> Self {
        Self {
            what_ran,
            system,
            files,
            folder: None,
            saved: 0,
            notes: Vec::new(),
        }
    }

    fn item(&mut self, value: AppleScriptValue) -> Item {
        Item::Data(match value {
            AppleScriptValue::Missing => Value::Null,
            AppleScriptValue::Bool(flag) => json!(flag),
            AppleScriptValue::Integer(number) => json!(number),
            AppleScriptValue::Real(number) => source_form::real_as_json(number),
            AppleScriptValue::Text(text)
            | AppleScriptValue::Date(text)
            | AppleScriptValue::Term(text) => Value::String(text),
            AppleScriptValue::List(values) => values
                .into_iter()
                .map(|value| self.item(value).into_json())
                .collect(),
            AppleScriptValue::Record(fields) => fields
                .into_iter()
                .map(|(key, value)| (key, self.item(value).into_json()))
                .collect(),
            AppleScriptValue::File(path) => {
                let path = if path.starts_with('/') {
                    path.into()
                } else {
                    self.system.path_from_hfs(&path)
                };
                self.files.note_returned(&path);
                return Item::File(path);
            }
            AppleScriptValue::Data { kind, bytes } => match self.save(&bytes) {
                Ok(path) => return Item::File(path),
                Err(cause) => {
                    let what_ran = self.what_ran;
                    self.notes.push(format!(
                        "The {what_ran} ran, but the data that it returned could not be \
                         saved: {cause}."
                    ));
                    json!({"data": kind, "bytes": bytes.len()})
                }
            },
        })
    }

    fn save(&mut self, bytes: &[u8]) -> io::Result<PathBuf> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => none.insert(self.files.result_folder()?),
        };
        self.saved += 1;
        let extension = infer::get(bytes).map_or("bin", |kind| kind.extension());
        let name = format!("result-{}.{extension}", self.saved);
        let path = folder.path().join(name);
        write_new_file(&path, bytes)?;
        folder.disable_cleanup(true);
        Ok(path)
    }
}
