//! Other words for an argument, which models guess and other servers use.

use serde_json::{Map, Value};

use super::same_name;
use super::schema::is_required;

const ALIKE: [&[&str]; 8] = [
    &["text", "body", "content"],
    &["notes", "note"],
    &["attachments", "files", "file"],
    &["path", "paths", "file"],
    &["id", "ids"],
    &["query", "search"],
    &["alarms", "alert", "alerts"],
    &["arguments", "args", "params"],
];

pub fn are_alike(name: &str, given: &str) -> bool {
    let has_both = |words: &&[&str]| words.contains(&name) && words.contains(&given);
    ALIKE.iter().any(has_both)
}

/// The argument that `given` names, or else the only one that it can be another word for.
pub fn argument<'a>(
    schema: &Value,
    known: &'a Map<String, Value>,
    given: &str,
    has_end: bool,
) -> Option<(&'a String, &'a Value)> {
    let is_synonym = |(name, field): &(&String, &Value)| match (given, name.as_str()) {
        // Where a move is to. In an optional filter, `to` could as well be a date or a person.
        ("to", "mailbox" | "folder") => is_required(schema, name),

        ("ref", "path") => true,
        ("path", "folder") => known.contains_key("cursor"),
        // The range of a search. For an event, `until` could be when it stops repeating.
        ("start", "since") | ("until", "end") | ("end", "until") => known.contains_key("cursor"),
        // Alone, `start` is that one day, and `since` is every day from it.
        ("since", "start") => has_end && known.contains_key("cursor"),
        // Only of a list: `row: 3` is not `rows: 3`.
        _ if name.strip_suffix('s') == Some(given) && field["type"] == "array" => true,
        _ => are_alike(name, given),
    };
    let same = known.iter().find(|(name, _)| same_name(name, given));
    same.or_else(|| {
        let mut synonyms = known.iter().filter(is_synonym);
        synonyms.next().filter(|_| synonyms.next().is_none())
    })
}
