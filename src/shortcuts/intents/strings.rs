//! Turns the metadata's text objects into English, from the bundle's string tables.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::macos::property_list;
use crate::text::{is_invisible, one_line, shorten};

const LOCALES: [&str; 5] = ["en", "en_US", "en_GB", "Base", "English"];
const MAX_CHARS: usize = 400;

type Table = HashMap<String, String>;

pub struct Strings<'a> {
    resources: &'a Path,
    tables: HashMap<String, Table>,
}

impl<'a> Strings<'a> {
    pub fn new(resources: &'a Path) -> Self {
        Self {
            resources,
            tables: HashMap::new(),
        }
    }

    /// Returns the English text, or an empty string if there is nothing to show but a lookup key.
    pub fn text(&mut self, object: &Value) -> String {
        let Some(key) = object["key"].as_str() else {
            return String::new();
        };
        let name = object["table"].as_str().filter(|name| !name.contains('/'));
        let table = self
            .tables
            .entry(name.unwrap_or("Localizable").to_owned())
            .or_insert_with_key(|name| read_table(self.resources, name));
        let text = table
            .get(key)
            .map(String::as_str)
            .or(object["defaultValue"].as_str())
            .or(Some(key).filter(|key| !is_lookup_key(key)));
        tidy(text.unwrap_or_default())
    }

    /// Returns [`Self::text`], or `identifier` in words if that is empty.
    pub fn title(&mut self, object: &Value, identifier: &str) -> String {
        match self.text(object) {
            text if text.is_empty() => tidy(&in_words(identifier)),
            text => text,
        }
    }
}

/// Makes an app's text safe to show to a model or in the dialog: visible, short and on one line.
pub fn tidy(text: &str) -> String {
    let visible = one_line(&text.replace(is_invisible, ""));
    shorten(
        &visible.split_whitespace().collect::<Vec<_>>().join(" "),
        MAX_CHARS,
    )
}

/// Splits an identifier into words, so that `TTRCreateListAppIntent` becomes `TTR Create List`.
pub fn in_words(identifier: &str) -> String {
    let stem = ["AppIntent", "Intent", "LinkAction", "AppEntity", "Entity"]
        .iter()
        .find_map(|ending| identifier.strip_suffix(ending))
        .filter(|stem| !stem.is_empty());
    let letters: Vec<char> = stem.unwrap_or(identifier).chars().collect();
    let mut words = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let starts_word = at > 0
            && letter.is_uppercase()
            && (letters[at - 1].is_lowercase()
                || letters.get(at + 1).is_some_and(|next| next.is_lowercase()));
        words.extend(starts_word.then_some(' '));
        words.push(if "_.".contains(letter) { ' ' } else { letter });
    }
    words
}

fn is_lookup_key(key: &str) -> bool {
    !key.contains(' ') && (key.contains('_') || key.matches('.').count() > 1)
}

/// Merges the English tables of this name. Where two have a key, the earlier wins.
fn read_table(resources: &Path, name: &str) -> Table {
    let mut table = Table::new();
    let by_locale = property_list::from_file(&resources.join(format!("{name}.loctable")));
    let in_loctable = LOCALES
        .iter()
        .filter_map(|locale| Some(entries(by_locale.as_ref()?.as_dictionary()?.get(locale)?)));
    let in_folders = LOCALES.iter().filter_map(|locale| {
        let file = resources.join(format!("{locale}.lproj/{name}.strings"));
        Some(read_strings(&fs::read(file).ok()?))
    });
    for (key, text) in in_loctable.chain(in_folders).flatten() {
        table.entry(key).or_insert(text);
    }
    table
}

fn entries(dictionary: &plist::Value) -> Table {
    let entry = |(key, value): (&String, &plist::Value)| {
        let text = match value.as_dictionary() {
            Some(plural) => plural.get("NSStringLocalizedFormatKey")?,
            None => value,
        };
        // A plural's format may only point at its forms, which need a count.
        let text = text.as_string().filter(|text| !text.contains("%#@"))?;
        Some((key.clone(), text.to_owned()))
    };
    let all = dictionary.as_dictionary().into_iter().flatten();
    all.filter_map(entry).collect()
}

/// Parses a `.strings` file, which is a binary plist, or else XML or `"key" = "text";` lines in
/// UTF-8 or UTF-16. A file that cannot be parsed gives an empty table.
fn read_strings(bytes: &[u8]) -> Table {
    let from_plist = |bytes: &[u8]| {
        property_list::from_bytes(bytes)
            .map(|all| entries(&all))
            .unwrap_or_default()
    };
    if bytes.starts_with(b"bplist") {
        return from_plist(bytes);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    match text.find("<plist") {
        // The declaration before it still names the old encoding.
        Some(start) => from_plist(text[start..].as_bytes()),
        // The lines are the inside of a dictionary in the old ASCII format.
        None => from_plist(format!("{{\n{text}\n}}").as_bytes()),
    }
}
