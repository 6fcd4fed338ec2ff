//! What a variable holds is known only in the run, so the shortcut itself checks what it hands an
//! intent. It stops at all that [`crate::shortcuts::intents::risk::check_text`] might refuse.

use serde_json::json;

use super::names::{Kind, Typed};
use super::translation::Translation;
use crate::shortcuts::file_format::{Condition, Piece, text};

const URL_STARTS: [&str; 3] = ["file:/", "shortcuts:/", "workflow:/"];
const PATH_STARTS: [&str; 2] = ["/", "~/"];
/// One line, with a name in it that starts with a dot or is Library.
const HIDDEN_PATH: &str = r"~?/([^\n]*[/:])?(\.[^\n]*|Library([/:][^\n]*)?)\s*\z";

impl Translation<'_> {
    pub fn guard_text(&mut self, name: &str, pieces: &[Piece]) {
        let mut start = match pieces {
            [] | [Piece::Text(_)] => return,
            [Piece::Text(start), ..] => start.to_ascii_lowercase(),
            _ => String::new(),
        };
        start.retain(|c| !c.is_whitespace() && !c.is_control());
        let may_become = |bad: &&str| bad.starts_with(&start) || start.starts_with(*bad);
        if !URL_STARTS.iter().chain(&PATH_STARTS).any(may_become) {
            return;
        }
        let workflow = &mut self.workflow;
        let parameters = json!({"text": text(pieces), "WFMatchTextPattern": pattern()});
        let matches = workflow.built_in("text.match", "Matches", parameters);
        let block = workflow.begin_if(&matches, &Condition::HasValue);
        let reason = workflow.get_text(&[Piece::Text(format!(
            "Stopped, because `{name}` would be a hidden path, a file: URL or a Shortcuts URL."
        ))]);
        workflow.output(&[reason.into()]);
        workflow.end(block);
    }

    /// For a value that is passed whole, and may be a list.
    pub fn guard_items(&mut self, name: &str, value: &Typed) {
        if *value.kind.member() != Kind::File {
            let each = self.workflow.begin_repeat_each(&value.reference);
            let item = self.workflow.get_text(&[each.item().into()]);
            self.guard_text(name, &[item.into()]);
            self.workflow.end(each);
        }
    }
}

/// Readers of URLs skip leading blanks, and any tab or line break.
fn pattern() -> String {
    let mut pattern = String::from(r"(?i)\A[\s\x00-\x20]*(");
    for start in URL_STARTS {
        for letter in start.chars() {
            pattern.push(letter);
            pattern.push_str(r"[\t\n\r]*");
        }
        pattern.push('|');
    }
    pattern + HIDDEN_PATH + ")"
}
