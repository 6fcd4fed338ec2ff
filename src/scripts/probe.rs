//! The self-test of how Apple's programs report a script's mistakes, and take its arguments.

use serde_json::{Value, json};

use super::execution::{Execution, syntax_error};
use super::source::Source;
use crate::action::{Context, Output};
use crate::apps::kit::Mac;

pub async fn probe(mac: &Mac, context: &Context) -> Result<String, String> {
    for source in [
        Source::AppleScript("1\nretrun x".to_owned()),
        Source::JavaScript("1\nlet = = 3".to_owned()),
    ] {
        let mistake = syntax_error(&mac.system, &source).await;
        let line = mistake
            .map_err(|error| error.message)?
            .and_then(|found| found.line);
        if line != Some(2) {
            return Err(format!(
                "osacompile put {}'s mistake on line {line:?}, not 2",
                source.language()
            ));
        }
    }
    let text = "-e \"é\"\r\n\\ 🎵";
    let echo = Source::AppleScript("on run argv\nreturn argv\nend run".to_owned());
    let execution = Execution::with_arguments(echo, vec![text.to_owned()], None);
    expect_result(execution.run(mac, context).await, &json!([text]))?;
    Ok("mistakes have their lines, and arguments are intact".to_owned())
}

/// Checks that a script gave the expected result. The error says what it gave instead.
pub(super) fn expect_result(
    output: crate::error::Result<Output>,
    expected: &Value,
) -> Result<(), String> {
    let found = &output.map_err(|error| error.message)?.value["result"];
    if found == expected {
        Ok(())
    } else {
        Err(format!("{expected} came back as {found}"))
    }
}
