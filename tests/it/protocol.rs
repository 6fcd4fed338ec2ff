//! The MCP surface: lifecycles, tool lists, schemas, arguments and resources.

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, outside_data};

fn tool_names(mac: &Mac) -> Vec<String> {
    mac.connect()
        .tools()
        .iter()
        .map(|tool| tool["name"].as_str().expect("name").to_owned())
        .collect()
}

/// Whether `ours` accepts and says all that `theirs` does. We may require less.
fn covers(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            theirs
                .iter()
                .all(|(key, theirs)| match (key.as_str(), ours.get(key)) {
                    ("propertyNames", _) | ("required", None) => true,
                    ("required", Some(ours)) => covers(theirs, ours),
                    (_, ours) => ours.is_some_and(|ours| covers(ours, theirs)),
                })
        }
        (Value::Array(ours), Value::Array(theirs)) => theirs
            .iter()
            .all(|theirs| ours.iter().any(|ours| covers(ours, theirs))),
        _ => ours == theirs,
    }
}

#[test]
#[ignore = "needs ../shared"]
fn everything_in_the_typescript_servers_surface_is_here() {
    let file = outside_data("original-surface.json");
    let original: Value =
        serde_json::from_slice(&std::fs::read(file).expect("read")).expect("JSON");
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (method, key) in [
        ("tools/list", "tools"),
        ("resources/list", "resources"),
        ("resources/templates/list", "resourceTemplates"),
        ("prompts/list", "prompts"),
    ] {
        let ours = client.result(method, json!({}));
        assert!(covers(&ours[key], &original[key]), "{key}: {ours}");
    }
}

#[test]
fn both_lifecycles_serve_tools_resources_and_completion() {
    let mac = Mac::sample();
    let mut stateless = Client::stateless(mac.command());
    assert_has(
        &stateless.result("server/discover", json!({})).to_string(),
        "2026-07-28",
    );
    for mut client in [mac.connect(), stateless, Client::stateless(mac.command())] {
        assert_eq!(
            client
                .call("run_shortcut", json!({"name": "Echo", "input": "hi"}))
                .ok(),
            "hi"
        );
        client.run("Start Focus (25 min)").ok();
        let runs = client.resource("shortcuts://runs/Start%20Focus%20(25%20min)");
        assert_eq!(
            runs["history"]["runs"][0]["shortcut"],
            "Start Focus (25 min)"
        );
        assert_eq!(runs["statistics"]["shortcuts-used"], 1);
        let state = client.resource("context://system/current");
        assert_eq!(
            state
                .as_object()
                .expect("object")
                .keys()
                .collect::<Vec<_>>(),
            ["dayOfWeek", "hour", "localTime", "timestamp", "timezone"]
        );
        let typed = json!({"ref": {"type": "ref/resource", "uri": "shortcuts://runs/{name}"}, "argument": {"name": "name", "value": "wea"}});
        assert_eq!(
            client.result("completion/complete", typed)["completion"]["values"],
            json!(["Get Weather"])
        );
        let named = client.usage(json!({"action": "read", "resources": ["shortcuts", "profile"]}));
        assert_eq!(
            named.embedded("shortcuts://available"),
            client.resource("shortcuts://available")
        );
        assert_has(
            &client.protocol_error("resources/read", json!({"uri": "shortcuts://nothing"})),
            "no resource",
        );
        assert_has(
            &client.protocol_error("tools/call", json!({"name": "run"})),
            "run_shortcut",
        );
    }
}

#[test]
fn start_up_touches_nothing_and_a_lone_probe_exits_cleanly() {
    let mac = Mac::sample();
    mac.connect().tools();
    let mut probe = Client::stateless(mac.command());
    probe.result("server/discover", json!({}));
    probe.close_stdin();
    assert!(probe.exit_status().success());
    assert_eq!(mac.events(), "");
    assert!(!mac.store("").exists());
}

#[test]
fn each_profile_keeps_its_budget_and_its_schemas_are_plain() {
    fn check(schema: &Value) {
        assert!(schema["type"].is_string(), "no single type: {schema}");
        for keyword in [
            "$ref",
            "$defs",
            "$schema",
            "anyOf",
            "oneOf",
            "allOf",
            "format",
            "pattern",
            "maxLength",
            "maxItems",
        ] {
            assert!(schema.get(keyword).is_none(), "{keyword} in {schema}");
        }
        assert_ne!(schema["properties"], json!({}));
        schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.values())
            .for_each(check);
        let typed_items = schema.get("items").filter(|items| **items != json!({}));
        let others = schema
            .get("additionalProperties")
            .filter(|all| all.is_object());
        typed_items.into_iter().chain(others).for_each(check);
    }
    for (profile, count, bytes) in [
        ("default", 32, 24_000),
        ("compact", 8, 6_000),
        ("shortcuts", 6, 5_000),
    ] {
        let tools = Mac::sample().set("TOOLS", profile).connect().tools();
        assert!(
            tools.len() <= count && json!(tools).to_string().len() <= bytes,
            "{profile}"
        );
        tools.iter().for_each(|tool| check(&tool["inputSchema"]));
    }
    Mac::sample()
        .cli(&["actions", "--json"])
        .json()
        .as_array()
        .expect("actions")
        .iter()
        .for_each(|action| check(&action["input_schema"]));
    let mac = Mac::sample().set("TOOLS", "*");
    let mut client = mac.connect();
    for tool in client.tools() {
        check(&tool["inputSchema"]);
        assert!(tool["inputSchema"]["properties"].is_object(), "{tool}");
    }
    client.call("shortcuts_steps", json!({"unused": ""})).ok();
}

#[test]
fn profiles_choose_the_tools_and_compact_still_reaches_every_action() {
    let mut six = tool_names(&Mac::sample().set("TOOLS", "shortcuts"));
    six.sort();
    assert_eq!(
        six,
        [
            "chain_shortcuts",
            "get_job",
            "list_shortcuts",
            "run_shortcut",
            "shortcuts_usage",
            "view_shortcut"
        ]
    );
    let view = "view_shortcut".to_owned();
    assert!(tool_names(&Mac::sample().set("TOOLS", "compact,shortcuts.v*")).contains(&view));

    let mac = Mac::sample().set("TOOLS", "compact");
    assert!(!tool_names(&mac).contains(&view));
    let mut client = mac.connect();
    let overview = client.call("find_actions", json!({})).json();
    assert!(overview["shortcuts.*"].to_string().contains("view"));
    let found = client.call("find_actions", json!({"query": "my usage history"}));
    assert!(found.ok().chars().count() <= 3000);
    assert_eq!(found.json()["actions"][0]["id"], "shortcuts.usage");
    client
        .call(
            "run_action",
            json!({"action": "shortcuts.view", "arguments": "{\"name\": \"Echo\"}"}),
        )
        .ok();
    assert_eq!(
        client
            .action("shortcuts.usage", json!({"resources": ["profile"]}))
            .json(),
        json!({"profile": {}})
    );
    assert_has(
        &client.action("shortcuts.veiw", json!({})).fails(NotFound),
        "shortcuts.view",
    );
}

#[test]
fn arguments_are_lenient_in_form_and_strict_in_meaning() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut run = |arguments| client.call("run_shortcut", arguments);
    assert_eq!(run(json!({"name": "Echo", "input": 42, "purpose": null, "files": "", "timeoutSeconds": "30.0"})).ok(), "42");
    assert_eq!(
        run(json!({"name": "Echo", "input": {"a": [1]}, "files": "[]"})).ok(),
        "{\"a\":[1]}"
    );
    assert_eq!(run(json!({"name": "Echo", "input": "null"})).ok(), "null");
    assert_has(
        &run(json!({"name": "Echo", "text": "x"})).fails(BadInput),
        "name, input, purpose, files, timeout_seconds",
    );
    assert_has(
        &run(json!({"input": "x"})).fails(BadInput),
        "`name` is missing",
    );
    assert_has(
        &run(json!({"name": "Echo", "timeout_seconds": "soon"})).fails(BadInput),
        "`timeout_seconds` must be a whole number",
    );
    assert_has(
        &client.usage(json!({"action": "delete"})).fails(BadInput),
        "read, update, remove, forget",
    );
    assert_has(
        &client
            .usage(json!({"action": "update", "data": {"favorites": []}}))
            .fails(BadInput),
        "annotations, context, preferences",
    );
    assert_has(
        &client.usage(json!({"since": "01/02/2026"})).fails(BadInput),
        "two ways",
    );
    assert_eq!(mac.log("runs").len(), 3);
}

#[test]
fn text_cut_inside_an_emoji_gets_an_answer() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.write_line("not JSON");
    client.write_line(r#"{"jsonrpc":"2.0","id":900,"method":"tools/call","params":{"name":"run_shortcut","arguments":{"name":"Echo","input":"a \\ud83d \ud83d\ude00 \ud83d"}}}"#);
    assert_eq!(client.reply(900).ok(), "a \\ud83d 😀 \u{fffd}");
}

#[test]
fn a_request_past_a_limit_gets_an_answer_that_names_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (id, input, limit) in [
        (901, "[".repeat(200) + &"]".repeat(200), "100 levels"),
        (902, format!("[{}0]", "0,".repeat(250_000)), "250000 values"),
        (903, format!(r#""\"{}""#, "a".repeat(40 << 20)), "40 MB"),
    ] {
        // The id comes last, as the TypeScript SDK writes it.
        client.write_line(&format!(
            r#"{{"method":"tools/call","params":{{"name":"run_shortcut","arguments":{{"name":"Echo","input":{input}}}}},"jsonrpc":"2.0","id":{id}}}"#
        ));
        assert_has(&client.response(id)["error"]["message"].to_string(), limit);
    }
    let brackets = "[,".repeat(300_000);
    let counted = client.call(
        "run_shortcut",
        json!({"name": "Word Count", "input": brackets}),
    );
    assert_eq!(counted.ok(), "1");
    client.write_line(&format!(
        r#"{{"id":904,"params":{}}}"#,
        "[".repeat(200) + &"]".repeat(200)
    ));
    client.close_stdin();
    client.exit_status();
    assert!(client.unread.iter().any(|message| message["id"] == 904));
}

#[test]
fn long_and_short_calls_sent_together_keep_their_own_arguments() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let call = |id: usize| {
        let input = "word\n".repeat([20_000, 1, 30_000, 40_000][id]);
        let params =
            json!({"name": "run_shortcut", "arguments": {"name": "Word Count", "input": input}});
        json!({"jsonrpc": "2.0", "id": 900 + id, "method": "tools/call", "params": params})
            .to_string()
    };
    client.write_line(&[0, 1, 2, 3].map(call).join("\n"));
    let counts = [900, 901, 902, 903].map(|id| client.reply(id).ok());
    assert_eq!(counts, ["20000", "1", "30000", "40000"]);
}

#[test]
fn null_arguments_are_the_same_as_none() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let without = client.result("tools/call", json!({"name": "list_shortcuts"}));
    let with_null = json!({"name": "list_shortcuts", "arguments": null});
    assert_eq!(client.result("tools/call", with_null), without);
    let inner = json!({"action": "shortcuts.list", "arguments": null});
    assert_has(&client.call("run_action", inner).ok(), "Echo");
    let [prompt] = &client.result("prompts/list", json!({}))["prompts"]
        .as_array()
        .expect("prompts")
        .clone()[..]
    else {
        panic!("not one prompt")
    };
    let error =
        |client: &mut crate::support::Client, params| client.protocol_error("prompts/get", params);
    let name = &prompt["name"];
    assert_eq!(
        error(&mut client, json!({"name": name, "arguments": null})),
        error(&mut client, json!({"name": name}))
    );
}
