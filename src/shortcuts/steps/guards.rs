//! Steps that check a variable before an intent gets it. What a variable holds is known only in the
//! run, so the shortcut itself stops at all that `intents::risk::check_text` might refuse.

use serde_json::json;

use super::bindings::{Kind, Typed};
use super::compiler::Compiler;
use crate::shortcuts::file_format::{Condition, Piece, text};

const URL_STARTS: [&str; 3] = ["file:/", "shortcuts:/", "workflow:/"];
const PATH_STARTS: [&str; 2] = ["/", "~/"];
/// Matches a path on one line, with a name in it that starts with a dot or is Library.
const HIDDEN_PATH: &str = r"~?/([^\n]*[/:])?(\.[^\n]*|Library([/:][^\n]*)?)\s*\z";

impl Compiler<'_> {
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
        let file = &mut self.file;
        let parameters = json!({"text": text(pieces), "WFMatchTextPattern": pattern()});
        let matches = file.built_in("text.match", "Matches", parameters);
        let block = file.begin_if(&matches, &Condition::HasValue);
        let reason = file.get_text(&[Piece::Text(format!(
            "Stopped, because `{name}` would be a hidden path, a file: URL or a Shortcuts URL."
        ))]);
        file.output(&[reason.into()]);
        file.end(block);
    }

    /// Guards each item of a value that is passed whole, and so may be a list.
    pub fn guard_items(&mut self, name: &str, value: &Typed) {
        if *value.kind.member() != Kind::File {
            let each = self.file.begin_repeat_each(&value.reference);
            let item = self.file.get_text(&[each.item().into()]);
            self.guard_text(name, &[item.into()]);
            self.file.end(each);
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
