//! Reads and edits TOML, in any of its ways to write a table: with a header, inline, or with dotted
//! keys.

use std::ops::RangeInclusive;

use anyhow::{Context, anyhow};
use serde_json::Value as Json;
use toml_edit::{Document, DocumentMut, InlineTable, Item, Table, Value};

use super::document::{Leaf, Syntax, line_at};

pub struct Toml;

impl Syntax for Toml {
    fn read(&self, text: &str) -> anyhow::Result<Json> {
        Ok(toml_edit::de::from_document(parse(text)?.into_mut())?)
    }

    fn line_of(&self, text: &str, path: &[&str]) -> Option<usize> {
        let span = item_at(&parse(text).ok()?, path)?.span()?;
        Some(line_at(text.as_bytes(), span.start))
    }

    fn set(&self, text: &str, parents: &[&str], key: &str, value: Leaf) -> anyhow::Result<String> {
        let mut document = parse(text)?.into_mut();
        for depth in 0..parents.len() {
            add_table(&mut document, &parents[..depth], parents[depth])?;
        }
        let parent = table_at_mut(&mut document, parents)?;
        let mut value = match value {
            Leaf::Text(text) => Value::from(text),
            Leaf::List(items) => items.iter().copied().collect(),
        };
        if let Some(old) = parent.get(key).and_then(Item::as_value) {
            *value.decor_mut() = old.decor().clone();
            parent[key] = value.into();
        } else {
            append(parent, key, value);
        }
        Ok(with_line_ends_of(text, &document))
    }

    fn remove(&self, text: &str, parents: &[&str], key: &str) -> anyhow::Result<String> {
        let document = parse(text)?;
        let parent = item_at(&document, parents).context("expected a table")?;
        if parent.is_inline_table() {
            let mut document = document.into_mut();
            if let Some(table) = table_at_mut(&mut document, parents)?.as_table_like_mut() {
                table.remove(key);
            }
            return Ok(with_line_ends_of(text, &document));
        }
        // The lines are cut from the text, as the library would also drop the comments above them,
        // which may be about anything.
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let removed = lines_of(&parent[key], text, &lines);
        Ok((1..)
            .zip(lines)
            .filter(|(number, _)| !removed.iter().any(|range| range.contains(number)))
            .map(|(_, line)| line)
            .collect())
    }

    fn object_noun(&self) -> &'static str {
        "a table"
    }
}

fn parse(text: &str) -> anyhow::Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        // The library's own wording quotes the line, which may hold a token.
        let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        anyhow!("line {line}: this is not valid TOML: {}", error.message())
    })
}

fn item_at<'a>(document: &'a Document<&str>, path: &[&str]) -> Option<&'a Item> {
    path.iter()
        .try_fold(document.as_item(), |item, key| item.get(key))
}

fn table_at_mut<'a>(document: &'a mut DocumentMut, path: &[&str]) -> anyhow::Result<&'a mut Item> {
    path.iter()
        .try_fold(document.as_item_mut(), |item, key| item.get_mut(key))
        // A date reads as a JSON object, so the caller may have taken it for a table.
        .filter(|item| item.is_table_like())
        .context("expected a table")
}

/// Adds an empty table under `key`, unless the key is there already.
fn add_table(document: &mut DocumentMut, parents: &[&str], key: &str) -> anyhow::Result<()> {
    let parent = table_at_mut(document, parents)?;
    if parent.get(key).is_some() {
        return Ok(());
    }
    if parent.is_inline_table() {
        append(parent, key, InlineTable::new().into());
        return Ok(());
    }
    let mut table = Table::new();
    table.set_implicit(true);
    let is_server = parents.len() == 1;
    if is_server {
        // The table goes at the very end, so that no comment is parted from the table that it
        // follows.
        let is_first = document.to_string().trim().is_empty();
        let closing_comments = document.trailing().as_str().unwrap_or_default();
        let line_end = if closing_comments.is_empty() || closing_comments.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        let gap = if is_first { "" } else { "\n" };
        table
            .decor_mut()
            .set_prefix(format!("{closing_comments}{line_end}{gap}"));
        table.set_position(Some(isize::MAX));
        document.set_trailing("");
    }
    table_at_mut(document, parents)?[key] = Item::Table(table);
    Ok(())
}

fn append(parent: &mut Item, key: &str, value: Value) {
    // The space before an inline table's closing brace would end up before a comma.
    if let Some(table) = parent.as_inline_table_mut()
        && let Some((_, last)) = table.iter_mut().last()
        && last.decor().suffix().and_then(|raw| raw.as_str()) == Some(" ")
    {
        last.decor_mut().set_suffix("");
    }
    parent[key] = value.into();
}

/// Returns the line numbers of an item's headers and values, and of the blank line above each
/// header.
fn lines_of(item: &Item, text: &str, lines: &[&str]) -> Vec<RangeInclusive<usize>> {
    let line = |offset| line_at(text.as_bytes(), offset);
    let Some(table) = item.as_table() else {
        return Vec::from_iter(item.span().map(|span| line(span.start)..=line(span.end)));
    };
    let has_header = !table.is_implicit() && !table.is_dotted();
    let header = table.span().filter(|_| has_header).map(|span| {
        let header = line(span.start);
        let follows_blank = header > 1 && lines[header - 2].trim().is_empty();
        header - usize::from(follows_blank)..=header
    });
    let children = table
        .iter()
        .flat_map(|(_, child)| lines_of(child, text, lines));
    header.into_iter().chain(children).collect()
}

/// Returns the document's text with the line endings of `original`, as the library writes only LF.
fn with_line_ends_of(original: &str, document: &DocumentMut) -> String {
    let text = document.to_string();
    let first_line = original.split_inclusive('\n').next().unwrap_or_default();
    if first_line.ends_with("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text
    }
}
