//! What each kind of step does when the shortcut runs.

use serde_json::{Value, json};

use super::{create, outcome, plants, shortcuts_folder, willing};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn steps_that_work_on_values() {
    let mac = willing();
    let mut client = mac.connect();
    let day = "2027-03-04 05:06";
    #[rustfmt::skip]
    let cases = [
        (json!({"do": "text", "text": "😀 {{input.a.b}} {{{{x}} {{\"y\"}} {{{input.n}}}"}), "😀 deep {{x}} {{\"y\"}} {7}"),
        (json!({"do": "number", "number": "{{input.n}}"}), "7"),
        (json!({"do": "url", "url": "https://example.com/{{input.n}}"}), "https://example.com/7"),
        (json!({"do": "list", "items": ["a", "{{input.n}}", 3]}), "a\n7\n3"),
        (json!({"do": "dictionary", "items": {"a": [1, true, "{{input.n}}"], "b": {"c": "d"}}}), r#"{"a":[1,true,"7"],"b":{"c":"d"}}"#),
        (json!({"do": "get_dictionary", "from": "{\"k\": 1}"}), r#"{"k":1}"#),
        (json!({"do": "get_text", "from": 5}), "5"),
        (json!({"do": "get_value", "from": {"k": "v"}, "key": "k"}), "v"),
        (json!({"do": "get_keys", "from": {"k": "v"}}), "k"),
        (json!({"do": "get_values", "from": {"k": "v"}}), "v"),
        (json!({"do": "set_value", "in": {"k": "v"}, "key": "k", "value": "w"}), r#"{"k":"w"}"#),
        (json!({"do": "get_item", "from": ["a", "b", "c"]}), "a"),
        (json!({"do": "get_item", "from": ["a", "b", "c"], "which": "last"}), "c"),
        (json!({"do": "get_item", "from": ["a", "b", "c"], "index": 2}), "b"),
        (json!({"do": "count", "from": "one two", "what": "words"}), "2"),
        (json!({"do": "split", "text": "a,b", "separator": ","}), "a\nb"),
        (json!({"do": "combine", "items": ["a", "b"], "separator": "+"}), "a+b"),
        (json!({"do": "replace", "text": "a12", "find": "\\d", "with": "", "regex": true}), "a"),
        (json!({"do": "match", "text": "a1b2", "pattern": "\\d"}), "1\n2"),
        (json!({"do": "change_case", "text": "é", "to": "upper"}), "É"),
        (json!({"do": "math", "number": "{{input.n}}", "operation": "*", "operand": 1.5}), "10.5"),
        (json!({"do": "calculate", "expression": "({{input.n}} + 1) * 2"}), "16"),
        (json!({"do": "format_date", "date": "2027-03-04T06:06:00+01:00", "format": "HH:mm"}), "05:06"),
        (json!({"do": "url_encode", "text": "a b"}), "a%20b"),
        (json!({"do": "base64", "from": "aGk=", "mode": "decode"}), "hi"),
        (json!({"do": "run_shortcut", "name": "uppercase", "input": "hi"}), "HI"),
    ];
    let (mut steps, mut names) = (Vec::new(), Vec::new());
    for (at, (step, _)) in cases.iter().enumerate() {
        let mut step = step.clone();
        step["as"] = json!(format!("r{at}"));
        steps.push(step);
        names.push(format!("{{{{r{at}}}}}"));
    }
    steps.push(json!({"do": "output", "text": names.join("|")}));
    let printed = outcome(
        &mut client,
        "Values",
        steps.into(),
        r#"{"a": {"b": "deep"}, "n": 7}"#,
    );
    let wanted: Vec<_> = cases.iter().map(|(_, wanted)| *wanted).collect();
    assert_eq!(printed.split('|').collect::<Vec<_>>(), wanted);

    let dates = json!([
        {"do": "get_dates", "from": day, "as": "read"},
        {"do": "date", "date": "{{read}}", "as": "day"},
        {"do": "adjust_date", "date": "{{day}}", "days": 2, "operation": "subtract", "as": "earlier"},
        {"do": "format_date", "date": "{{earlier}}", "as": "written"},
        {"do": "output", "text": "{{written}}"},
    ]);
    assert_has(
        &outcome(&mut client, "Dates", dates, ""),
        "2027-03-02T05:06",
    );
}

#[test]
fn blocks_nest_and_variables_last() {
    let mac = willing();
    let mut client = mac.connect();
    let nested = json!([
        {"do": "set_variable", "name": "total", "value": 0},
        {"do": "repeat", "each": ["a", "b"], "item": "letter", "steps": [
            {"do": "repeat", "times": 2, "steps": [
                {"do": "repeat", "each": ["x"], "steps": [{"do": "add_to_variable", "name": "all", "value": "{{letter}}{{item}}"}]},
                {"do": "math", "number": "{{total}}", "operation": "+", "operand": "{{index}}", "as": "sum"},
                {"do": "set_variable", "name": "total", "value": "{{sum}}"},
            ]},
        ]},
        {"do": "output", "text": "{{all}}={{total}}"},
    ]);
    assert_eq!(
        outcome(&mut client, "Nested", nested, ""),
        "ax\nax\nbx\nbx=6"
    );

    #[rustfmt::skip]
    let tests = [
        ("word", "is", json!("fern"), true), ("word", "is_not", json!("fern"), false),
        ("word", "contains", json!("er"), true), ("word", "does_not_contain", json!("er"), false),
        ("word", "begins_with", json!("er"), false), ("word", "ends_with", json!("rn"), true),
        ("n", "is", json!(10.0), true), ("n", "less_than", json!(9), false), ("n", "at_most", json!(10), true),
        ("n", "greater_than", json!("9"), true), ("n", "at_least", json!("{{input.n}}"), true),
        ("flag", "is", json!(true), true), ("flag", "is", json!(false), false),
        ("word", "has_value", json!(true), true), ("absent", "has_value", json!(true), false),
    ];
    let mut steps: Vec<Value> = tests.iter().map(|(key, test, operand, _)| {
        let note = |answer| json!([{"do": "add_to_variable", "name": "all", "value": answer}]);
        json!({"do": "if", "value": format!("{{{{input.{key}}}}}"), *test: operand, "then": note("true"), "else": note("false")})
    }).collect();
    steps.push(json!({"do": "output", "text": "={{all}}"}));
    let printed = outcome(
        &mut client,
        "Tests",
        steps.into(),
        r#"{"word": "fern", "n": 10, "flag": true}"#,
    );
    let wanted: Vec<_> = tests.iter().map(|test| test.3.to_string()).collect();
    assert_eq!(printed, format!("={}", wanted.join("\n")));
}

#[test]
fn steps_with_outside_effects_get_their_arguments() {
    let mac = willing().set("ALLOW", "script");
    let steps = json!([
        {"do": "comment", "text": "All of them"},
        {"do": "fetch", "url": "https://Example.com/a?q={{input}}", "method": "post", "headers": {"A": "b"}, "json": {"n": 1}},
        {"do": "open_url", "url": "mailto:a@example.com"},
        {"do": "open_app", "app": "calculator"},
        {"do": "set_clipboard", "value": "copied"},
        {"do": "get_clipboard"},
        {"do": "notify", "text": "told", "title": "heading"},
        {"do": "speak", "text": "spoken"},
        {"do": "set_volume", "fraction": 0.25},
        {"do": "wait", "seconds": 0},
        {"do": "save_file", "value": "saved", "path": "a.txt"},
        {"do": "new_reminder", "title": "reminded", "due": "2027-03-04 05:06"},
        {"do": "new_event", "title": "met", "start": "2027-03-04 05:00", "end": "2027-03-04 06:00"},
        {"do": "find_reminders", "query": "milk"},
        {"do": "find_events"},
        {"do": "shell", "script": "true", "input": "fed"},
        {"do": "applescript", "script": "return 1"},
        {"do": "output", "text": "done"},
    ]);
    assert_eq!(outcome(&mut mac.connect(), "Outside", steps, "z"), "done");
    let effects = json!(mac.log("effects")).to_string();
    #[rustfmt::skip]
    let wanted = [
        "https://example.com/a?q=z", "POST", "mailto:a@example.com", "com.apple.calculator", "copied", "told",
        "heading", "spoken", "0.25", "a.txt", "reminded", "met", "fed", "return 1",
    ];
    for wanted in wanted {
        assert_has(&effects, wanted);
    }
}

#[test]
fn steps_that_wait_for_a_person_do_so() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let steps = [
        json!({"do": "menu", "prompt": "Which?", "choices": {"A": [{"do": "stop"}], "B": []}}),
        json!({"do": "ask", "prompt": "How many?", "type": "number"}),
        json!({"do": "choose", "from": ["a", "b"]}),
        json!({"do": "alert", "text": "Look"}),
        json!({"do": "show", "text": "Look"}),
    ];
    for (at, step) in steps.iter().enumerate() {
        let created = create(&mut client, &format!("Waits {at}"), json!([step])).json();
        let reply = client.call("run_shortcut", json!({"name": created["name"]}));
        // The simulated user dismisses each.
        assert_has(&reply.fails(Cancelled), "The user cancelled");
    }
}

#[test]
fn a_person_s_answers_reach_the_later_steps() {
    // The simulated user gives every question the same answer, "Allow".
    let steps = json!([
        {"do": "menu", "prompt": "Which?", "as": "picked", "choices": {
            "Other": [{"do": "text", "text": "wrong"}],
            "Allow": [{"do": "run_shortcut", "name": "uppercase", "input": "{{input}}"}],
        }},
        {"do": "ask", "prompt": "What?", "type": "text", "as": "typed"},
        {"do": "choose", "from": ["Other", "Allow"], "as": "chosen"},
        {"do": "alert", "text": "alerted", "title": "heading"},
        {"do": "show", "text": "shown {{typed}}"},
        {"do": "output", "text": "{{picked}} {{typed}} {{chosen}}"},
    ]);
    let mac = willing();
    assert_eq!(
        outcome(&mut mac.connect(), "Asks", steps, "hi"),
        "HI Allow Allow"
    );
    for wanted in ["What?", "alerted", "heading", "shown Allow"] {
        assert_has(&json!(mac.log("effects")).to_string(), wanted);
    }
}

#[test]
fn steps_that_read_give_what_they_read() {
    let mac = willing();
    mac.edit(|mac| mac["actions"] = json!({"*": {"ignores_filter": true}}));
    std::fs::write(shortcuts_folder(&mac).join("a.txt"), "filed").expect("a file");
    let titled = |title| json!({"id": title, "$title": title, "Title": title});
    let entities = json!({
        "is.workflow.actions.filter.reminders": [titled("Buy Milk"), titled("Post")],
        "is.workflow.actions.filter.calendarevents": [titled("Dentist"), titled("Lunch")],
    });
    std::fs::write(mac.root().join("state/entities.json"), entities.to_string()).expect("a file");
    let steps = json!([
        {"do": "get_file", "path": "a.txt", "as": "file"},
        {"do": "set_clipboard", "value": "copied"},
        {"do": "get_clipboard", "as": "pasted"},
        {"do": "find_reminders", "query": "milk", "as": "reminders"},
        {"do": "find_events", "as": "events"},
        {"do": "fetch", "url": "https://example.com/a", "as": "page"},
        {"do": "output", "text": "{{file}}|{{pasted}}|{{reminders}}|{{events}}|{{page}}"},
    ]);
    assert_eq!(
        outcome(&mut mac.connect(), "Reads", steps, ""),
        "filed|copied|Buy Milk|Dentist\nLunch|Contents of https://example.com/a"
    );
}

#[test]
fn nothing_empties_a_result_and_stop_ends_the_run() {
    let mac = willing();
    let steps = json!([
        {"do": "repeat", "each": ["a", "b"], "as": "kept", "steps": [
            {"do": "if", "value": "{{item}}", "is": "b",
                "then": [{"do": "text", "text": "kept {{item}}"}],
                "else": [{"do": "text", "text": "dropped"}, {"do": "nothing"}]},
        ]},
        {"do": "speak", "text": "{{kept}}"},
        {"do": "stop"},
        {"do": "speak", "text": "too late"},
    ]);
    let mut client = mac.connect();
    outcome(&mut client, "Stops", steps, "");
    let effects = mac.log("effects");
    assert_eq!(effects.len(), 1);
    assert_eq!(effects[0]["parameters"]["WFText"], "kept b");

    let percent = json!([{"do": "set_volume", "fraction": 30}]);
    assert_has(
        &create(&mut client, "Loud", percent).fails(BadInput),
        "`fraction`",
    );
}

#[test]
fn intents_get_typed_arguments_and_pass_entities_on() {
    let mac = willing();
    let steps = json!([
        {"do": plants("AddPlantIntent"), "name": "🌱 {{input.name}}", "light": "Full Sun", "as": "new"},
        {"do": plants("WaterPlantIntent"), "plant": "fern", "millilitres": "{{input.n}}", "fertiliser": "yes"},
        {"do": plants("LogGrowthIntent"), "height": 1.5, "measured": "2027-03-04T06:00:00+01:00", "flowering": "{{input.flag}}"},
        {"do": plants("MistIntent"), "duration": "2 min"},
        {"do": plants("WriteEntryIntent"), "text": "t", "tags": ["a", "{{input.name}}"]},
        {"do": plants("ChartIntent"), "heights": [1, 2.5], "lights": ["shade"], "as": "chart"},
        {"do": plants("IdentifyPlantIntent"), "photo": "{{chart}}"},
        {"do": plants("PlantEntity"), "query": "monst", "as": "found"},
        {"do": "get_item", "from": "{{found}}", "as": "one"},
        {"do": plants("AirRoomIntent"), "room": "{{one.room}}"},
        {"do": plants("CompostPlantsIntent"), "entities": ["{{one}}", "Fern Junior"]},
        {"do": "output", "text": "{{one}} is {{one.height}}"},
    ]);
    let input = r#"{"name": "Ivy", "n": 30, "flag": true}"#;
    assert_eq!(
        outcome(&mut mac.connect(), "Garden", steps, input),
        "Monstera is 130"
    );
    let log = mac.log("intents");
    assert!(
        log.iter().all(|entry| entry["dropped"] == json!([])),
        "{log:?}"
    );
    let arrived: Vec<_> = log.iter().map(|entry| &entry["parameters"]).collect();
    let item = |id, title| json!({"id": id, "title": title});
    assert!(arrived[6]["photo"]["file"].is_string());
    assert_eq!(
        json!([&arrived[..6], &arrived[7..]].concat()),
        json!([
            {"name": "🌱 Ivy", "light": "full"},
            {"plant": item("P1", "Fern"), "millilitres": 30, "fertiliser": true},
            {"height": 1.5, "measured": "2027-03-04T05:00:00+00:00", "flowering": true},
            {"duration": {"magnitude": 120, "unit": "sec"}},
            {"text": "t", "tags": ["a", "Ivy"]},
            {"heights": [1, 2.5], "lights": ["shade"]},
            {"room": item("R2", "Living Room")},
            {"entities": [item("P3", "Monstera"), item("P2", "Fern Junior")]},
        ])
    );
}

#[test]
fn a_name_acts_on_exactly_one_item_even_if_the_filter_is_ignored() {
    let mac = willing();
    mac.edit(|mac| mac["actions"] = json!({"*": {"ignores_filter": true}}));
    let mut client = mac.connect();
    let steps = json!([
        {"do": plants("WaterPlantIntent"), "plant": "{{input}}"},
        {"do": "output", "text": "watered"},
    ]);
    assert_has(
        &outcome(&mut client, "Water", steps.clone(), "Basil"),
        "Stopped, because 2 items",
    );
    assert_has(
        &outcome(&mut client, "Water", steps.clone(), "Fer"),
        "Stopped, because 0 items",
    );
    assert_eq!(mac.log("intents").len(), 0);
    assert_eq!(outcome(&mut client, "Water", steps, "Monstera"), "watered");
    assert_has(&mac.log("intents")[0]["parameters"].to_string(), "P3");

    let steps = json!([
        {"do": plants("PlantEntity"), "query": "fern", "as": "found"},
        {"do": "output", "text": "{{found}}"},
    ]);
    assert_eq!(
        outcome(&mut client, "Ferns", steps, ""),
        "Fern\nFern Junior"
    );
}
