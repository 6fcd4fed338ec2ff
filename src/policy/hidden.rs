//! `SHORTCUTS_MCP_HIDE`: calendars, lists, accounts, note folders and chats that no route shows or
//! touches.

use std::collections::HashSet;

use crate::text::fold_look_alikes;
use crate::text::handle::{Kind, same as same_handle};

const ANY_ACCOUNT: &str = "*";

pub struct Hidden(HashSet<String>);

impl Hidden {
    pub fn new(entries: &[String]) -> Self {
        Self(
            entries
                .iter()
                .map(|entry| fold_look_alikes(entry))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a container is hidden. `names` lead to it from the outside in, such as its account
    /// and then its own name. An entry matches any one name, or several in a row joined by slashes,
    /// and `*` stands for any account.
    pub fn covers(&self, names: &[&str]) -> bool {
        let has_run = |names: &[&str]| {
            let mut runs = (1..=names.len()).flat_map(|length| names.windows(length));
            runs.any(|run| self.0.contains(&fold_look_alikes(&run.join("/"))))
        };
        // Something that has no account, such as a chat, counts as being in any account.
        let mut depths = usize::from(names.len() > 1)..names.len();
        let inner = |depth: usize| [&[ANY_ACCOUNT], &names[depth..]].concat();
        !self.is_empty() && (has_run(names) || depths.any(|depth| has_run(&inner(depth))))
    }

    /// Whether a person's number or address is hidden, however the entry spells it.
    pub fn covers_handle(&self, handle: &str) -> bool {
        let is_it = |entry: &String| Kind::of(entry).is_some() && same_handle(entry, handle);
        self.covers(&[handle]) || self.0.iter().any(is_it)
    }

    /// Whether a container of this name is hidden in any account, for a route that cannot tell the
    /// account.
    pub fn covers_in_any_account(&self, name: &str) -> bool {
        let ending = format!("/{}", fold_look_alikes(name));
        self.covers(&[name]) || self.0.iter().any(|entry| entry.ends_with(&ending))
    }

    /// Whether an entry has no slash. Such a name may be an account even if a container has it too,
    /// as both are often called Work.
    pub fn may_name_an_account(&self) -> bool {
        self.0.iter().any(|entry| !entry.contains('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::Hidden;

    #[test]
    fn a_star_stands_for_any_account_and_hides_none() {
        let hidden = Hidden::new(&["*/Work".to_owned()]);
        for names in [
            &["iCloud", "work"][..],
            &["iCloud", "Old", "Work", "2020"],
            &["Work"],
        ] {
            assert!(hidden.covers(names), "{names:?}");
        }
        assert!(!hidden.covers(&["Work", "Calendar"]));
        assert!(!hidden.may_name_an_account());
    }
}
