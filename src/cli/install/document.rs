//! A configuration file's text, read and edited by paths of keys whatever its syntax.

use anyhow::{anyhow, ensure};
use serde_json::{Map, Value};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What an edit can write.
#[derive(Clone, Copy)]
pub enum Leaf<'a> {
    Text(&'a str),
    List(&'a [&'a str]),
}

/// A file format. Its edits keep the comments and the layout of everything else, and its errors
/// start with a line number.
pub trait Syntax {
    /// Parses the text. A text with no content is an empty object.
    fn read(&self, text: &str) -> anyhow::Result<Value>;

    /// Returns the line on which the value at `path` starts.
    fn line_of(&self, text: &str, path: &[&str]) -> Option<usize>;

    /// Returns the text with `key` set, creating any parents that are missing.
    fn set(&self, text: &str, parents: &[&str], key: &str, value: Leaf) -> anyhow::Result<String>;

    fn remove(&self, text: &str, parents: &[&str], key: &str) -> anyhow::Result<String>;

    /// What the syntax calls a set of keys and values, with its article.
    fn object_noun(&self) -> &'static str;
}

pub struct Document {
    syntax: &'static dyn Syntax,
    byte_order_mark: &'static str,
    text: String,
    content: Value,
}

impl Document {
    pub fn parse(text: &str, syntax: &'static dyn Syntax) -> anyhow::Result<Self> {
        let (byte_order_mark, text) = match text.strip_prefix(BYTE_ORDER_MARK) {
            Some(rest) => (BYTE_ORDER_MARK, rest),
            None => ("", text),
        };
        Ok(Self {
            syntax,
            byte_order_mark,
            text: text.to_owned(),
            content: syntax.read(text)?,
        })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.byte_order_mark, self.text)
    }

    /// Returns the value at `path`, or null if there is none.
    pub fn get(&self, path: &[&str]) -> &Value {
        path.iter().fold(&self.content, |value, key| &value[key])
    }

    /// Returns the object at `path`, which is empty if missing. Fails if it or a parent is not an
    /// object.
    pub fn object(&self, path: &[&str]) -> anyhow::Result<Map<String, Value>> {
        let found = match path.split_last() {
            Some((key, parents)) => self.object(parents)?.remove(*key),
            None => Some(self.content.clone()),
        };
        match found {
            None => Ok(Map::new()),
            Some(Value::Object(object)) => Ok(object),
            Some(_) => {
                let subject = match path {
                    [] => "the whole file".to_owned(),
                    _ => path.join("."),
                };
                let noun = self.syntax.object_noun();
                Err(self.error_at(path, &format!("{subject} should be {noun}")))
            }
        }
    }

    pub fn error_at(&self, path: &[&str], problem: &str) -> anyhow::Error {
        let line = self.syntax.line_of(&self.text, path).unwrap_or(1);
        anyhow!("line {line}: {problem}")
    }

    /// Sets `key`, and returns whether that changed the document.
    pub fn set(&mut self, parents: &[&str], key: &str, value: Leaf) -> anyhow::Result<bool> {
        let meant = match value {
            Leaf::Text(text) => Value::from(text),
            Leaf::List(items) => Value::from(items),
        };
        if self.object(parents)?.get(key) == Some(&meant) {
            return Ok(false);
        }
        let text = self.syntax.set(&self.text, parents, key, value)?;
        descend(&mut self.content, parents)[key] = meant;
        self.adopt(text, parents)?;
        Ok(true)
    }

    pub fn remove(&mut self, parents: &[&str], key: &str) -> anyhow::Result<()> {
        let mut parent = self.object(parents)?;
        if parent.shift_remove(key).is_none() {
            return Ok(());
        }
        let text = self.syntax.remove(&self.text, parents, key)?;
        *descend(&mut self.content, parents) = parent.into();
        self.adopt(text, parents)
    }

    /// Takes `text` as the document's new text. The file is not ours, so this fails unless the edit
    /// reads back as exactly what was meant.
    fn adopt(&mut self, text: String, edited: &[&str]) -> anyhow::Result<()> {
        let mut found = self.syntax.read(&text).unwrap_or_default();
        // In TOML, a table that was only implied by its last key goes with that key.
        let parent = descend(&mut found, edited);
        if parent.is_null() {
            *parent = Map::new().into();
        }
        ensure!(
            found == self.content,
            "its layout cannot be edited safely. Edit it by hand (install --print shows the entry)"
        );
        self.text = text;
        Ok(())
    }
}

pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text
        .iter()
        .take(offset)
        .filter(|&&byte| byte == b'\n')
        .count()
}

fn descend<'a>(root: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(root, |value, key| &mut value[key])
}
