//! The self-test's calls to Shortcuts. Names, results and messages are the user's, so only their
//! kinds are reported.

use serde_json::{Value, json};

use super::macos_probes::AWKWARD_TEXT;
use super::report::kind_in_words;
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind};
use crate::finding::Finding;

pub async fn run(mac: &Mac, shortcut: &str, echo: &str, context: &Context) -> Vec<Finding> {
    let mut checks = vec![match context
        .call("shortcuts.list", json!({"limit": u32::MAX}))
        .await
    {
        Ok(listed) => {
            let having = |key: &str| {
                listed.value["shortcuts"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|row| row[key].is_string())
                    .count()
            };
            Finding::ok(
                "shortcuts: list",
                format!(
                    "{} listed, {} with ids, {} in folders",
                    listed.value["total"],
                    having("id"),
                    having("folder")
                ),
            )
        }
        Err(error) => failure("shortcuts: list", &error),
    }];
    checks.push(match shortcut {
        "" => Finding::note("shortcuts: run", "not tried")
            .with_fix("Name a harmless one with `shortcut` (--shortcut)."),
        name => match context.call("shortcuts.run", json!({"name": name})).await {
            Ok(output)
                if output
                    .notes
                    .iter()
                    .any(|note| note.contains("could not be decoded")) =>
            {
                Finding::probe(
                    "shortcuts: run",
                    Err("it ran, but its result could not be decoded".to_owned()),
                )
            }
            Ok(output) => Finding::ok(
                "shortcuts: run",
                format!(
                    "it returned {}, with {} shown as images",
                    kind(&output.value),
                    output.images.len()
                ),
            ),
            Err(error) => failure("shortcuts: run", &error),
        },
    });
    if echo.is_empty() {
        let fix = "Make a shortcut whose one action is Stop and Output with Shortcut Input, \
                   and name it with `echo_shortcut` (--echo-shortcut).";
        checks.push(Finding::note("shortcuts: inputs", "not tried").with_fix(fix));
    } else {
        checks.extend(inputs(mac, echo, context).await);
    }
    checks
}

async fn inputs(mac: &Mac, echo: &str, context: &Context) -> Vec<Finding> {
    let scratch = mac.files.result_folder().and_then(|folder| {
        std::fs::write(folder.path().join("probe.dat"), [0, 1, 2]).map(|()| folder)
    });
    let Ok(folder) = scratch else {
        return vec![Finding::problem(
            "shortcuts: inputs",
            "no scratch file could be written",
            "Free some disk space.",
        )];
    };
    let file = folder.path().join("probe.dat");
    let cases = [
        ("text", json!({"name": echo, "input": AWKWARD_TEXT}), "text"),
        ("a file", json!({"name": echo, "files": [file]}), "a file"),
        (
            "two files",
            json!({"name": echo, "files": [file, file]}),
            "a list of a file, a file",
        ),
    ];
    let mut checks = Vec::new();
    for (given, arguments, expected) in cases {
        let check = format!("shortcuts: {given} as input");
        checks.push(match context.call("shortcuts.run", arguments).await {
            Ok(output)
                if output
                    .value
                    .as_str()
                    .is_some_and(|text| text != AWKWARD_TEXT) =>
            {
                Finding::probe(&check, Err("other text came back".to_owned()))
            }
            Ok(output) if kind(&output.value) == expected => Finding::ok(&check, "it came back"),
            Ok(output) => Finding::probe(
                &check,
                Err(format!("it came back as {}", kind(&output.value))),
            ),
            Err(error) => failure(&check, &error),
        });
    }
    checks
}

/// Creates a small shortcut and runs it. Signing sends the shortcut to Apple and adding it raises a
/// sheet, so this happens only on request.
pub async fn create(is_wanted: bool, context: &Context) -> Finding {
    const CHECK: &str = "shortcuts: create";
    if !is_wanted {
        return Finding::note(CHECK, "not tried").with_fix(
            "Ask for it with `create_shortcut` (--create-shortcut), and click Add Shortcut.",
        );
    }
    let steps = json!([
        {"do": "get_dictionary", "from": "{{input}}", "as": "given"},
        {"do": "repeat", "each": ["a", "b"], "as": "rounds", "steps": [
            {"do": "if", "value": "{{index}}", "greater_than": 1,
                "then": [{"do": "text", "text": "🎵 {{item}} {{given.text}}"}],
                "else": [{"do": "nothing"}]},
        ]},
        {"do": "combine", "items": "{{rounds}}", "as": "all"},
        {"do": "output", "text": "{{all}}"},
    ]);
    let attempt = async {
        let arguments = json!({"name": "shortcuts-mcp self-test", "steps": steps});
        let created = context.call("shortcuts.create", arguments).await?.value;
        let input = json!({"text": AWKWARD_TEXT}).to_string();
        let arguments = json!({"name": created["name"], "input": input});
        context.call("shortcuts.run", arguments).await
    };
    match attempt.await {
        Ok(output) if output.value == format!("🎵 b {AWKWARD_TEXT}") => Finding::ok(
            CHECK,
            "it was signed, added and run, and can be deleted now",
        ),
        Ok(output) => Finding::probe(CHECK, Err(format!("it returned {}", output.value))),
        Err(error) => failure(CHECK, &error),
    }
}

fn kind(value: &Value) -> String {
    match value {
        Value::Null => "nothing".to_owned(),
        Value::String(_) => "text".to_owned(),
        Value::Bool(_) | Value::Number(_) => "a number or boolean".to_owned(),
        Value::Array(items) => format!(
            "a list of {}",
            items
                .iter()
                .take(3)
                .map(kind)
                .collect::<Vec<_>>()
                .join(", ")
        ),
        Value::Object(_) if value["file"].is_string() => "a file".to_owned(),
        Value::Object(_) => "a dictionary".to_owned(),
    }
}

fn failure(check: &str, error: &Error) -> Finding {
    match error.kind {
        ErrorKind::Refused => Finding::note(check, "not tried: the policy or the user refused it"),
        kind => Finding::problem(
            check,
            kind_in_words(kind),
            "Make the same call by itself to see the whole message.",
        ),
    }
}
