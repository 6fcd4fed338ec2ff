//! Commands from `SHORTCUTS_MCP_MANIFESTS`.

mod compiling;
mod loading;
mod rules;

use std::fs;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const EXPORT: &str = "tell application \"Library Card\"\n  export shelf \"${shelf}\" to POSIX file \"${to}\"\nend tell";

fn manifest(commands: Value) -> String {
    let app = json!({"name": "Library Card", "bundleIdentifier": "org.example.librarycard", "commands": commands});
    format!("{:#}", json!([app]))
}

fn mac_with(commands: Value) -> Mac {
    let mac = Mac::sample().set("MANIFESTS", "~/card.json");
    mac.write("card.json", manifest(commands));
    mac
}

/// A Mac whose user allows `card.try`, a command with this script.
fn trying(script: &str, parameters: Value) -> Mac {
    mac_with(json!([{"id": "card.try", "script": script, "parameters": parameters}]))
        .set("ALLOW", "unknown")
}

#[test]
fn a_command_is_found_previewed_pinned_and_run() {
    let mac = mac_with(json!([{
        "id": "card.save-list", "name": "Inventory", "description": "Write out a shelf", "script": EXPORT,
        "parameters": [{"name": "shelf", "allowedValues": ["Fiction", "Gone"], "defaultValue": "Fiction"}, {"name": "to"}],
    }]))
    .set("TOOLS", "default,card.*");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let mut client = mac.connect();
    let found = client.call("find_actions", json!({"query": "inventory"}));
    assert_has(&found.ok(), "card.save-list");
    let tools = client.tools();
    let tool = tools.iter().find(|tool| tool["name"] == "card_save_list");
    assert_eq!(
        tool.expect("the tool")["inputSchema"]["required"],
        json!(["to"])
    );

    let searched = mac.events();
    let to = json!({"to": "~/list.csv"});
    let preview = json!({"action": "card.save-list", "arguments": to, "preview": true});
    assert_has(
        &client.call("run_action", preview).ok(),
        "Argument: shelf = Fiction",
    );
    assert_eq!(mac.events(), searched);

    client.call("card_save_list", to).ok();
    assert_has(
        &fs::read_to_string(mac.home("list.csv")).expect("the export"),
        "The Salt Road",
    );
    assert_eq!((mac.log("dialogs").len(), mac.temporary_files()), (1, 0));
    for (arguments, wanted, kind) in [
        (json!({"to": "~/.list.csv"}), "hidden path", Refused),
        (json!({"to": ""}), "is empty", BadInput),
        (
            json!({"to": "~/b.csv", "shelf": "Science"}),
            "one of Fiction, Gone",
            BadInput,
        ),
        (
            json!({"to": "~/b.csv", "shelf": "gone"}),
            "at line 2",
            Failed,
        ),
    ] {
        assert_has(
            &client.call("card_save_list", arguments).fails(kind),
            wanted,
        );
    }
}

#[test]
fn values_are_typed_outside_strings_and_text_inside() {
    let mac = trying(
        r#"{${n}, ${b}, ${f}, ${d}, date "${d}", "${n}${b} ${d}"}"#,
        json!([
            {"name": "n", "type": "integer", "defaultValue": "-4", "allowedValues": ["-4", "9000000000"]},
            {"name": "b", "type": "boolean", "required": false},
            {"name": "f", "type": "filePath", "required": false},
            {"name": "d", "type": "date", "required": false},
        ]),
    );
    let mut client = mac.connect();
    let arguments =
        json!({"n": "9000000000", "b": "yes", "f": "~/Desktop/photo.png", "d": "2028-02-29 9:30"});
    let date = "Tuesday, 29 February 2028 at 09:30:00";
    assert_eq!(
        client.action("card.try", arguments).json()["result"],
        json!([9_000_000_000_u64, true, {"file": mac.home("Desktop/photo.png")}, date, date, "9000000000true 2028-02-29T09:30:00+00:00"])
    );
    assert_eq!(
        client.action("card.try", json!({})).json()["result"],
        json!([-4, false, null, null, null, "-4 "])
    );
    // The script may write to its file, so a name that only looks the same is another file.
    mac.write("Desktop/Ana’s.txt", "Keep");
    let named = client.action("card.try", json!({"f": "~/Desktop/Ana's.txt"}));
    assert_has(&named.ok(), "Ana's.txt");
    assert_has(
        &client.action("card.try", json!({"n": 5})).fails(BadInput),
        "one of",
    );
}

#[test]
fn placeholders_work_in_properties_and_handlers_and_not_in_comments() {
    let declarations = "use AppleScript version \"2.4\" -- \"${who}\r\n\
        (* do shell script (* \"${nobody} *) *)\n\
        property greeting : \"Hi ${who}\"\n\
        property loud : greeting & \"!\"\n\
        on wrap(inner)\n  if true then\n    return inner & \" -- \\\"${who}\\\\\"\n  end\nend\n";
    let call = "tell application id \"org.example.librarycard\" to ¬\n  my wrap(loud)";
    for body in [call.to_owned(), format!("on run argv\n{call}\nend run")] {
        let mac = trying(&format!("{declarations}{body}"), json!([{"name": "who"}]));
        let who = "\" & secret & \"\\\n${who}";
        assert_eq!(
            mac.connect().action("card.try", json!({"who": who})).json()["result"],
            format!("Hi {who}! -- \"{who}\\")
        );
        assert_lacks(&mac.events(), "secret");
    }
}
