//! Parses what `shortcuts list` prints.

use crate::text::is_uuid;

const ID_BYTES: usize = 36;

/// An entry is a shortcut or a folder.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub id: Option<String>,
}

impl Entry {
    /// Reads lines of `Name (UUID)`. A name may hold parentheses, or a line break.
    pub fn all_with_ids(printed: &str) -> Vec<Self> {
        let mut entries = Vec::with_capacity(printed.len() / ID_BYTES);
        let mut earlier_lines = String::new();
        for line in printed.lines() {
            match split_id(line) {
                Some((name, id)) => entries.push(Self {
                    name: if earlier_lines.is_empty() {
                        name.to_owned()
                    } else {
                        std::mem::take(&mut earlier_lines) + name
                    },
                    id: Some(id.to_owned()),
                }),
                None => earlier_lines.extend([line, "\n"]),
            }
        }
        entries.extend(Self::all_without_ids(&earlier_lines));
        entries
    }

    pub fn all_without_ids(printed: &str) -> Vec<Self> {
        let entry = |line: &str| Self {
            name: line.to_owned(),
            id: None,
        };
        let lines = printed.lines().filter(|line| !line.is_empty());
        lines.map(entry).collect()
    }

    pub fn key(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.name)
    }
}

/// Finds the id by its position, since searching each line of a large library is several times slower.
fn split_id(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.split_at_checked(line.len().checked_sub(ID_BYTES + 3)?)?;
    let id = rest.strip_prefix(" (")?.strip_suffix(")")?;
    is_uuid(id).then_some((name, id))
}
