//! How often the user is asked, what the dialog says, and how far an answer reaches.

mod bulk;
mod needless;
mod previews;
mod standing;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Mac, Reply, eventually};

impl Mac {
    fn answering(self, answer: &str) -> Self {
        self.answer(answer);
        self
    }

    fn answer(&self, answer: &str) {
        self.edit(|mac| mac["dialog"] = json!(answer));
    }

    fn dialogs(&self) -> usize {
        self.log("dialogs").len()
    }

    fn await_dialogs(&self, count: usize) {
        eventually("the dialog shows", || self.dialogs() == count);
    }

    fn last_text(&self) -> String {
        let last = self.log("dialogs").pop().expect("a dialog");
        last["text"].as_str().expect("text").to_owned()
    }

    fn last_buttons(&self) -> Value {
        self.log("dialogs").pop().expect("a dialog")["buttons"].take()
    }

    /// Makes `~/Work/0.txt` and so on.
    fn with_files(self, count: usize) -> Self {
        (0..count).for_each(|number| _ = self.write(&format!("Work/{number}.txt"), ""));
        self
    }

    fn renamed(&self) -> usize {
        let entries = fs::read_dir(self.home("Work"))
            .expect("the folder")
            .flatten();
        let names = entries.map(|entry| entry.file_name());
        names
            .filter(|name| name.to_string_lossy().starts_with("new"))
            .count()
    }
}

impl Client {
    fn rename_file(&mut self, number: usize) -> Reply {
        let path = format!("~/Work/{number}.txt");
        self.action(
            "finder.rename",
            json!({"path": path, "name": format!("new{number}.txt")}),
        )
    }

    fn start_action(&mut self, action: &str, arguments: Value) -> u64 {
        self.start_call(
            "run_action",
            json!({"action": action, "arguments": arguments}),
        )
    }

    fn preview_of(&mut self, action: &str, arguments: Value) -> Reply {
        let call = json!({"action": action, "arguments": arguments, "preview": true});
        self.call("run_action", call)
    }
}

/// The code of a loop that renames the files from `first` up to `end`.
fn renaming(first: usize, end: usize) -> String {
    format!(
        "for (let n = {first}; n < {end}; n++) \
         await finder.rename({{path: `~/Work/${{n}}.txt`, name: `new${{n}}.txt`}});"
    )
}

fn reminders(count: usize) -> Value {
    let titled = |number| json!({"title": format!("Task {number}")});
    json!({"reminders": (0..count).map(titled).collect::<Value>()})
}

fn mail_to(count: usize) -> Value {
    let to = Vec::from_iter((0..count).map(|number| format!("p{number}@example.com")));
    json!({"to": to, "subject": "Hi", "text": "There"})
}
