//! The self-test of the AppleScript that the compiler writes, on a template that reaches no app.

use serde_json::json;

use super::command::Command;
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::macos::App;
use crate::scripts::probe::expect_result;

const TEMPLATE: &str = "on greeting()\nreturn \"<${said}>\"\nend greeting\n\
    return {greeting(), quoted form of ${said}, ${size} + 1, ${flag}, ${absent}, \
    year of ${due}, (month of ${due}) as integer, day of ${due}, time of ${due}}";

pub async fn probe(mac: &Mac, context: &Context) -> Result<String, String> {
    let written = json!({"id": "self.test", "script": TEMPLATE, "parameters": [
        {"name": "said", "default": "it's \"é\" 🎵"},
        {"name": "size", "type": "integer", "default": 41},
        {"name": "flag", "type": "boolean", "default": true},
        {"name": "absent", "type": "integer", "required": false},
        {"name": "due", "type": "date", "default": "2028-02-29 13:05"},
    ]});
    let expected = json!([
        "<it's \"é\" 🎵>",
        "'it'\\''s \"é\" 🎵'",
        42,
        true,
        null,
        2028,
        2,
        29,
        47_100
    ]);
    let written = serde_json::from_value(written).map_err(|cause| cause.to_string())?;
    let command =
        Command::new((App::new("", ""), written)).map_err(|error| format!("{error:?}"))?;
    let arguments = command
        .arguments(&serde_json::Map::new(), mac)
        .map_err(|error| error.message)?;
    let output = std::sync::Arc::new(command)
        .run(mac, &arguments, context)
        .await;
    expect_result(output, &expected)?;
    Ok("properties, numbers, dates and `quoted form of` are intact".to_owned())
}
