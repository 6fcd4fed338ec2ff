//! Reads and edits JSON, with the comments and trailing commas that editors allow.

use anyhow::{Context, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::document::{Leaf, Syntax};
use crate::text::lone_surrogates;

/// JavaScript writes half an emoji as an escape that the parser rejects. This character, which
/// Unicode keeps for a program's own use, stands for that escape's backslash while the text is
/// parsed.
const MASK: &str = "\u{fdd0}";

/// The library's defaults would pass mistakes that no client reads, such as a missing comma.
const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Json;

impl Syntax for Json {
    fn read(&self, text: &str) -> anyhow::Result<Value> {
        Ok(parse(text)?.to_serde_value().unwrap_or_else(|| json!({})))
    }

    fn line_of(&self, text: &str, path: &[&str]) -> Option<usize> {
        let root = parse(text).ok()?;
        let node = path.iter().try_fold(root.value()?, |node, key| {
            properties(&node.as_object()?, key).pop()?.value()
        })?;
        let before = std::iter::once(node.clone())
            .chain(node.ancestors().map(CstNode::from))
            .flat_map(|node| node.previous_siblings().collect::<Vec<_>>());
        let line_breaks = before.map(|node| node.to_string().matches('\n').count());
        Some(1 + line_breaks.sum::<usize>())
    }

    fn set(&self, text: &str, parents: &[&str], key: &str, value: Leaf) -> anyhow::Result<String> {
        let root = parse(text)?;
        let object = object_at(&root, parents)?;
        let value = match value {
            Leaf::Text(text) => text.into(),
            Leaf::List(items) => {
                CstInputValue::Array(items.iter().map(|&item| item.into()).collect())
            }
        };
        match properties(&object, key).pop() {
            Some(property) => property.set_value(value),
            None => _ = object.append(key, value),
        }
        Ok(text_of(&root, text))
    }

    fn remove(&self, text: &str, parents: &[&str], key: &str) -> anyhow::Result<String> {
        let root = parse(text)?;
        properties(&object_at(&root, parents)?, key)
            .into_iter()
            .for_each(CstObjectProp::remove);
        Ok(text_of(&root, text))
    }

    fn object_noun(&self) -> &'static str {
        "an object, in { }"
    }
}

/// The first line that a parser of plain JSON would reject, if there is one.
pub fn first_lenient_line(text: &str) -> Option<usize> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    (!error.is_eof()).then(|| error.line())
}

fn parse(text: &str) -> anyhow::Result<CstRootNode> {
    let (mut masked, mut copied) = (String::new(), 0);
    // A text that holds the mask itself could not be put back as it was.
    if !text.contains(MASK) {
        for at in lone_surrogates(text.as_bytes()) {
            masked.extend([&text[copied..at], MASK]);
            copied = at + 1;
        }
    }
    masked += &text[copied..];
    CstRootNode::parse(&masked, &JSON_WITH_COMMENTS).map_err(|error| {
        anyhow!(
            "line {}, column {}: this is not valid JSON: {}",
            error.line_display(),
            error.column_display(),
            error.kind()
        )
    })
}

/// Returns the edited tree's text. `original` is the text that it was parsed from.
fn text_of(root: &CstRootNode, original: &str) -> String {
    match original.contains(MASK) {
        true => root.to_string(),
        false => root.to_string().replace(MASK, "\\"),
    }
}

fn object_at(root: &CstRootNode, path: &[&str]) -> anyhow::Result<CstObject> {
    let descend = |object: CstObject, key: &&str| {
        properties(&object, key)
            .pop()
            .unwrap_or_else(|| object.append(key, CstInputValue::Object(Vec::new())))
            .object_value()
    };
    root.object_value_or_create()
        .and_then(|top| path.iter().try_fold(top, descend))
        .context("expected an object")
}

/// Returns every property called `key`. A pasted snippet can repeat a key, and clients read the
/// last.
fn properties(object: &CstObject, key: &str) -> Vec<CstObjectProp> {
    let mut found = object.properties();
    found.retain(|property| property.decoded_name().as_deref() == Some(key));
    found
}
