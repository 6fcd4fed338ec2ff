//! `apps.*` on Library Card, an app for which the server has no code.

mod changing;
mod dictionaries;
mod files;
mod names;
mod paging;
mod paths;
mod reading;
mod rules;
mod workers;
mod writing_back;

use serde_json::{Value, json};

use crate::support::{Client, Mac, Reply};

const CARD: &str = "org.example.librarycard";
const FICTION: &str = "shelves[id='S1'].books";

/// A Mac whose user has allowed generic changes.
fn trusting() -> Mac {
    Mac::sample().set("ALLOW", "unknown")
}

impl Client {
    /// Calls `apps.<verb>` on Library Card.
    fn card(&mut self, verb: &str, mut arguments: Value) -> Reply {
        arguments["app"] = json!("library card");
        self.action(&format!("apps.{verb}"), arguments)
    }

    #[track_caller]
    fn names(&mut self, arguments: Value) -> Vec<String> {
        let found = self.card("get", arguments).json();
        found["items"]
            .as_array()
            .expect("items")
            .iter()
            .map(|item| item["name"].as_str().expect("name").to_owned())
            .collect()
    }
}
