//! `shortcuts-mcp allowed`. It is no action, so that an assistant can neither see nor change the
//! answers that the user gave for good.

use serde_json::{Value, json};

use super::arguments::AllowedArgs;
use super::terminal::{self, is_interactive, table};
use crate::policy::StandingAnswer;
use crate::store::Store;
use crate::text::dates;

pub fn run(arguments: &AllowedArgs, store: &Store) -> anyhow::Result<()> {
    let is_revoking = arguments.revoke_all || !arguments.revoke.is_empty();
    let answers = if arguments.revoke_all {
        // This also works on a damaged file, which has no answers to show.
        let answers = StandingAnswer::all(store).unwrap_or_default();
        store.forget_allowed()?;
        answers
    } else if is_revoking {
        StandingAnswer::revoke(store, &arguments.revoke)?
    } else {
        StandingAnswer::all(store)?
    };
    let row = |it: &StandingAnswer| [it.id(), dates::shown(it.time), it.allows.clone()];
    let rows = answers.iter().map(row);
    let text = if arguments.format.json {
        let object =
            |[id, time, allows]: [String; 3]| json!({"id": id, "time": time, "allows": allows});
        rows.map(object).collect::<Value>().to_string()
    } else if answers.is_empty() && is_interactive() {
        "Nothing is always allowed.".to_owned()
    } else {
        let what = if is_revoking {
            "Revoked"
        } else {
            "Always allowed"
        };
        table(["Id", "Since", what], rows)
    };
    Ok(terminal::print(&text)?)
}
