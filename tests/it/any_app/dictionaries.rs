use std::fs;

use serde_json::{Value, json};

use super::trusting;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

fn install(mac: &Mac, name: &str, dictionary: &[u8]) {
    let contents = mac
        .root()
        .join(format!("Applications/Tools/{name}.app/Contents"));
    let keys = format!(
        "<key>CFBundleIdentifier</key><string>org.example.{name}</string><key>OSAScriptingDefinition</key><string>Terms</string>"
    );
    fs::create_dir_all(contents.join("Resources")).expect("bundle");
    fs::write(
        contents.join("Info.plist"),
        format!("<?xml version=\"1.0\"?><plist version=\"1.0\"><dict>{keys}</dict></plist>"),
    )
    .expect("plist");
    fs::write(contents.join("Resources/Terms.sdef"), dictionary).expect("dictionary");
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array()
        .expect("a list")
        .iter()
        .map(|item| item.as_str().expect("text").to_owned())
        .collect()
}

#[test]
fn a_description_leads_to_calls_that_work() {
    let mac = trusting();
    let mut client = mac.connect();
    assert_has(
        &client.action("apps.list", json!({"query": "card"})).ok(),
        "org.example.librarycard",
    );
    let overview = client.card("describe", json!({})).json();
    assert!(
        strings(&overview["elements"]).contains(&"shelves".to_owned())
            && strings(&overview["commands"]).contains(&"lend".to_owned())
    );
    assert_has(
        client.card("describe", json!({"term": "books"})).json()["terms"][0]["properties"]["format"]
            .as_str()
            .expect("format"),
        "paperback | hardcover",
    );
    assert_eq!(mac.events(), "");
    for term in ["book", "shelf", "lend", "search", "export", "move"] {
        let example = &client.card("describe", json!({"term": term})).json()["terms"][0]["example"];
        let reply = client.call("run_action", json!({"action": example["action"], "arguments": example["arguments"], "preview": term == "move"}));
        assert_eq!(reply.0["isError"], false, "{example}: {}", reply.0);
    }
    let found = client.call("find_actions", json!({"query": "lend"})).json();
    assert_eq!(
        (
            &found["actions"][0]["id"],
            &found["actions"][0]["example"]["command"]
        ),
        (&json!("apps.command"), &json!("lend"))
    );
}

#[test]
fn an_odd_or_broken_dictionary_costs_only_itself_and_an_update_is_noticed() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.card("describe", json!({})).ok();
    let odd = |command: &str| {
        format!(
            r#"<dictionary xmlns:xi="http://www.w3.org/2003/XInclude"><xi:include href="Terms.sdef"/><xi:include href="file:///gone.sdef"/>
            <suite name="s"><class-extension extends="egg"><property name="größe" type="real"/></class-extension>
            <class name="hen" inherits="egg"/><class name="egg" inherits="hen"/><command name="{command}"/></suite></dictionary>"#
        )
    };
    install(
        &mac,
        "Odd",
        &[0xfeff]
            .into_iter()
            .chain(odd("hatch").encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    install(&mac, "Broken", b"<dictionary><suite");
    let mut describe =
        |app, term| client.action("apps.describe", json!({"app": app, "term": term}));
    let hen = describe("Odd", "hen").ok();
    assert_has(&hen, "größe");
    assert_has(&hen, "gone.sdef");
    assert_has(&describe("Broken", "").fails(Failed), "cannot be read");
    install(&mac, "Odd", odd("cluck").as_bytes());
    assert_has(&describe("Odd", "").ok(), "cluck");
    assert_has(
        &client.call("find_actions", json!({"query": "cluck"})).ok(),
        "Odd",
    );
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_dictionary_loads_and_describes_each_of_its_terms() {
    let mac = Mac::with_real_dictionaries();
    let mut client = mac.connect();
    let apps = client.action("apps.list", json!({})).json();
    assert!(apps["total"].as_u64() >= Some(18));
    for app in apps["apps"].as_array().expect("apps") {
        let overview = client.action("apps.describe", json!({"app": app["id"]}));
        assert_eq!(
            overview.ok().contains("are missing"),
            app["name"] == "System Events",
            "{app}"
        );
        for term in [
            strings(&overview.json()["classes"]),
            strings(&overview.json()["commands"]),
        ]
        .concat()
        {
            client
                .action("apps.describe", json!({"app": app["id"], "term": term}))
                .ok();
        }
    }
    let mut describe = |app, term| {
        client
            .action("apps.describe", json!({"app": app, "term": term}))
            .json()
    };
    // Inherited, added by an extension, included, and left out of an include.
    assert!(describe("Mail", "to recipient")["terms"][0]["properties"]["address"].is_string());
    assert_has(
        &describe("Mail", "application")["terms"][0]["elements"].to_string(),
        "outgoing messages",
    );
    assert_has(
        &describe("Reminders", "")["commands"].to_string(),
        "\"save\"",
    );
    assert_lacks(
        &describe("System Settings", "")["commands"].to_string(),
        "\"save\"",
    );

    assert_eq!(
        client
            .call("find_actions", json!({"query": "system events dark mode"}))
            .json()["actions"][0]["example"]["path"],
        "appearance preferences"
    );
    let best = &client
        .call("find_actions", json!({"query": "keynote export"}))
        .json()["actions"][0]["example"];
    assert_eq!(
        (&best["app"], &best["command"]),
        (&json!("Keynote"), &json!("export"))
    );
}

#[test]
fn a_dictionary_that_multiplies_is_refused() {
    let many = |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
    let suite = |terms: String| format!("<dictionary><suite>{terms}</suite></dictionary>");
    let properties = many(50_000, &|n| format!(r#"<property name="p{n}"/>"#));
    let entity = format!(r#"<!DOCTYPE d [<!ENTITY a "{}">]>"#, "a".repeat(1 << 20));
    let dictionaries = [
        suite(many(50_000, &|n| format!(r#"<class name="c{n}"/>"#))),
        suite(format!(r#"<class name="c">{properties}</class>"#)),
        suite(many(3000, &|n| {
            format!(
                r#"<class name="c{n}" inherits="c{}"><property name="p{n}"/></class>"#,
                n + 1
            )
        })),
        entity + &suite(format!(r#"<class name="{}"/>"#, "&a;".repeat(5000))),
    ];
    for dictionary in dictionaries {
        let mac = Mac::sample();
        install(&mac, "Vast", dictionary.as_bytes());
        let described = mac.cli(&["call", "apps.describe", r#"{"app":"Vast"}"#]);
        assert_has(&described.failed_with(1), "defines or inherits too much");
    }
}
