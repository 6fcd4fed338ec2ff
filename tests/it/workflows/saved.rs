//! Saved workflows.

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

fn greeting() -> Value {
    json!({
        "name": "Greet-guests",
        "description": "Welcome visitors by name.",
        "code": "`${input.word}, ${who}`.repeat(input.times)",
        "parameters": [
            {"name": "who", "description": "A name."},
            {"name": "times", "type": "integer", "default": 1},
            {"name": "word", "choices": ["Hi", "Hello"], "default": "Hi"},
        ],
    })
}

#[test]
fn it_can_be_found_run_pinned_read_and_removed() {
    let mac = Mac::sample();
    let (mut client, mut other) = (mac.connect(), mac.connect());
    let id = "workflow.greet_guests";
    assert_eq!(
        client.action("workflows.save", greeting()).json(),
        json!({"id": id})
    );

    let found = other
        .call("find_actions", json!({"query": "welcome our visitors"}))
        .json();
    assert_eq!(found["actions"][0]["id"], id);
    assert_has(&found["actions"][0].to_string(), "who: string");
    assert_eq!(
        other.action(id, json!({"who": "Bo", "times": "2"})).ok(),
        "Hi, BoHi, Bo"
    );
    assert_has(
        &other
            .action(id, json!({"who": "Bo", "word": "Yo"}))
            .fails(BadInput),
        "one of Hi, Hello",
    );
    assert_has(
        &other.action(id, json!({})).fails(BadInput),
        "`who` is missing",
    );
    assert_eq!(
        other.workflow("workflow.greetGuests({who: 'Al'})").ok(),
        "Hi, Al"
    );
    let history = client
        .usage(json!({"resources": ["history"], "shortcut": id}))
        .json();
    assert_eq!(history["history"]["total"], 2);

    let mac = mac.set("TOOLS", "compact, workflow.greet_*");
    assert_eq!(
        mac.connect()
            .call("workflow_greet_guests", json!({"who": "Cy"}))
            .ok(),
        "Hi, Cy"
    );

    let listed = client
        .action("workflows.search", json!({"query": "visitor"}))
        .json();
    assert_eq!(listed["workflows"][0]["id"], id);
    let whole = client.action("workflows.get", json!({"id": id})).json();
    let removed = client
        .action("workflows.delete", json!({"id": "greet guests"}))
        .json();
    assert_eq!(removed["deleted"], whole);
    assert_has(
        &other.action(id, json!({"who": "Bo"})).fails(NotFound),
        "no action",
    );
    client.action("workflows.save", whole).ok();
    assert_eq!(other.action(id, json!({"who": "Di"})).ok(), "Hi, Di");
}

#[test]
fn nothing_is_replaced_unasked_and_nothing_unusable_is_saved() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut save = |key: &str, value: Value| {
        let mut changed = greeting();
        changed[key] = value;
        client.action("workflows.save", changed)
    };
    for (key, value, wanted) in [
        ("name", json!("../profile"), "cannot name a workflow"),
        ("code", json!("1\nlet let"), "mistake on line 2"),
        ("description", json!(" "), "description must"),
        (
            "parameters",
            json!([{"name": "a b"}]),
            "cannot name a parameter",
        ),
        (
            "parameters",
            json!([{"name": "a_b"}, {"name": "aB"}]),
            "Two parameters",
        ),
        (
            "parameters",
            json!([{"name": "n", "type": "number", "default": "x"}]),
            "does not fit",
        ),
    ] {
        assert_has(&save(key, value).fails(BadInput), wanted);
    }
    assert!(!mac.store("workflows").exists());
    save("code", json!("await notes.create({title: 'Not yet'})")).ok();
    assert_has(
        &save("code", json!("2")).fails(BadInput),
        "already a workflow",
    );
    assert_has(
        &save("replace", json!(true)).json()["previous"]["code"].to_string(),
        "Not yet",
    );
    assert!(
        !mac.events().contains("com.apple.Notes"),
        "saving runs nothing"
    );
}

#[test]
fn saving_gives_no_rights() {
    let mac = Mac::sample().set("ALLOW", "workflow.*");
    let mut client = mac.connect();
    let code = "await mail.send({to: 'a@example.com', subject: 'Hi', text: 'There'})";
    client
        .action(
            "workflows.save",
            json!({"name": "tell", "description": "Tell them.", "code": code}),
        )
        .ok();
    let preview = client
        .call(
            "run_action",
            json!({"action": "workflow.tell", "preview": true}),
        )
        .json();
    assert_eq!(preview["changes"][0]["effect"], "send");
    assert!(mac.history().is_empty());
    assert_has(
        &client.action("workflow.tell", json!({})).fails(Refused),
        "chose Cancel",
    );
    assert_eq!(mac.history()[0]["error"], "refused");

    let mac = mac.set("DENY", "workflows.run");
    assert_has(
        &mac.cli(&["call", "workflow.tell"]).failed_with(1),
        "Refused by the policy",
    );
}

#[test]
fn the_first_format_opens_and_a_bad_file_costs_only_itself() {
    let mac = Mac::sample();
    let first = r#"{"version": 1, "description": "Doubles.", "parameters": [{"name": "n", "type": "number", "default": "2"}], "code": "n * 2"}"#;
    mac.write(
        ".shortcuts-mcp/workflows/double.json",
        format!("\u{feff}{first}\r\n"),
    );
    mac.write(".shortcuts-mcp/workflows/cut.json", &first[..30]);
    mac.write(
        ".shortcuts-mcp/workflows/later.json",
        first.replace(": 1,", ": 2,"),
    );
    let mut client = mac.connect();
    assert_eq!(client.action("workflow.double", json!({})).json(), 4);
    assert_has(
        &client.action("workflow.cut", json!({})).fails(Failed),
        "cannot be used",
    );
    assert_has(
        &client.action("workflow.later", json!({})).fails(Failed),
        "a later release",
    );
    assert_has(
        &client
            .action("workflows.delete", json!({"id": "cut"}))
            .fails(Refused),
        "chose Cancel",
    );
    assert!(mac.store("workflows/cut.json").exists());
}
