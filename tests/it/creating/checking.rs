//! Mistakes are found before anything is signed, and a preview says what would be built.

use serde_json::json;

use super::{create, plants, preview};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn a_mistake_names_its_step_and_the_way_out() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let list = json!({"do": "list", "items": ["a"], "as": "all"});
    let found = json!({"do": plants("PlantEntity"), "as": "found"});
    let inner =
        json!({"do": "repeat", "times": 2, "steps": [{"do": "text", "text": "a", "as": "inner"}]});
    let deep = (0..9).fold(
        json!({"do": "stop"}),
        |step, _| json!({"do": "repeat", "times": 1, "steps": [step]}),
    );
    #[rustfmt::skip]
    let cases = [
        (json!([]), "shortcuts.steps", BadInput),
        (json!([{"text": "a"}]), "Step 1: `do` is missing", BadInput),
        (json!([{"do": "notfy"}]), "Did you mean notify?", BadInput),
        (json!([{"do": "notify", "body": "a"}]), "The choices are: text, title", BadInput),
        (json!([{"do": "notify"}]), "`text` is missing", BadInput),
        (json!([{"do": "stop", "as": "end"}]), "gives no result", BadInput),
        (json!([inner, {"do": "output", "text": "{{inner}}"}]), "Step 2: Nothing here is called {{inner}}", BadInput),
        (json!([list, list]), "The name all is taken", BadInput),
        (json!([list, {"do": "wait", "seconds": "{{all}}"}]), "takes a number, not a list", BadInput),
        (json!([{"do": "wait", "seconds": "soon"}]), "must be a number", BadInput),
        (json!([{"do": "if", "value": "a", "is": "a", "then": [{"do": "stop"}, {"do": "wait"}]}]), "Step 1.2: `seconds`", BadInput),
        (json!([{"do": "if", "value": "a", "then": []}]), "exactly one of", BadInput),
        (json!([{"do": "repeat", "times": 1.5, "steps": []}]), "whole number", BadInput),
        (json!([deep]), "at most 8 deep", BadInput),
        (json!(vec![json!({"do": "stop"}); 201]), "at most 200 steps", BadInput),
        (json!([{"do": "adjust_date", "date": "{{now}}"}]), "`minutes` or `hours` or `days`", BadInput),
        (json!([{"do": "adjust_date", "date": "{{now}}", "hours": 1, "days": 1}]), "Choose one", BadInput),
        (json!([{"do": "fetch", "url": "https://example.com", "json": {"a": 1}}]), "needs a `method`", BadInput),
        (json!([{"do": "fetch", "url": "file:///etc/hosts"}]), "cannot name a file", BadInput),
        (json!([{"do": "open_url", "url": "shortcuts://run-shortcut?name=Echo"}]), "get around the rules", Refused),
        (json!([{"do": "get_file", "path": "../secret"}]), "inside the Shortcuts folder", Refused),
        (json!([{"do": "save_file", "value": "a", "path": "{{input}}"}]), "plain text", BadInput),
        (json!([{"do": "run_shortcut", "name": "Ecko"}]), "\"Echo\"", NotFound),
        (json!([{"do": plants("NoSuchIntent")}]), "No installed app has", NotFound),
        (json!([{"do": plants("CareTipIntent")}]), "`species` is missing", BadInput),
        (json!([{"do": plants("SetLightIntent"), "level": "dim"}]), "one of shade, partial, full", BadInput),
        (json!([{"do": plants("WaterPlantIntent"), "plant": "Fern", "millilitres": 5}]), "at least 10", BadInput),
        (json!([found, {"do": plants("WaterPlantIntent"), "plant": "{{found}}"}]), "Use repeat or get_item", BadInput),
        (json!([found, {"do": "repeat", "each": "{{found}}", "steps": [{"do": "text", "text": "{{item.age}}"}]}]), "It has: name, species", BadInput),
        (json!([found, {"do": "repeat", "each": "{{found}}", "steps": [{"do": plants("DeleteEntryIntent"), "entry": "{{item}}"}]}]), "not a PlantEntity", BadInput),
        (json!([{"do": plants("AirRoomIntent"), "room": "Kitchen"}]), "result of an earlier step", BadInput),
        (json!([{"do": plants("IdentifyPlantIntent"), "photo": "~/a.png"}]), "cannot hold a path", BadInput),
    ];
    for (steps, wanted, kind) in cases {
        assert_has(&create(&mut client, "Wrong", steps).fails(kind), wanted);
    }
    for name in [
        "",
        "a/b",
        ".a",
        "A [mcp 0123456789abcdef]",
        "a\nb",
        &"a".repeat(51),
    ] {
        assert_has(
            &create(&mut client, name, json!([{"do": "stop"}])).fails(BadInput),
            "`name` takes",
        );
    }
    assert_eq!((mac.log("signed").len(), mac.log("dialogs").len()), (0, 0));
}

#[test]
fn a_preview_gives_the_steps_in_plain_words() {
    let mac = Mac::sample();
    let steps = json!([
        {"do": plants("CountPlantsIntent"), "as": "plants"},
        {"do": "if", "value": "{{plants}}", "greater_than": 3,
            "then": [{"do": "open_url", "url": "https://example.com/{{plants}}"}],
            "else": [{"do": "stop"}]},
    ]);
    let arguments = json!({"name": "Plants", "steps": steps});
    let shown = preview(&mut mac.connect(), "shortcuts.create", arguments).json();
    assert_eq!(
        shown["would"],
        "Create the shortcut \"Plants [send]\", with 4 steps"
    );
    assert_eq!(
        (&shown["effect"], &shown["asks_user"]),
        (&json!("send"), &json!(true))
    );
    assert_eq!(
        shown["steps"],
        json!([
            "1. Count Plants in Plant Diary, and call the result plants",
            "2. If: value \"{{plants}}\", greater_than 3",
            "2.1. Open a URL: url \"https://example.com/{{plants}}\"",
            "Otherwise:",
            "2.else.1. Stop",
        ])
    );
    assert_eq!(mac.log("signed").len(), 0);
}

#[test]
fn the_manual_fits_a_small_model_and_the_docs_name_every_step() {
    let mac = Mac::sample().set("TOOLS", "compact");
    let manual = mac.connect().action("shortcuts.steps", json!({})).json();
    let steps = manual["steps"].as_array().expect("steps");
    assert_eq!(steps.last(), Some(&json!("nothing()")));
    let docs = include_str!("../../../docs/creating-shortcuts.md");
    for (kind, _) in steps
        .iter()
        .filter_map(|line| line.as_str()?.split_once('('))
    {
        assert_has(docs, &format!("`{kind}`"));
    }
}

#[test]
fn many_braces_that_nothing_closes_take_no_time() {
    let text = "{{a".repeat(200_000);
    let arguments = json!({"name": "Braces", "steps": [{"do": "text", "text": text}]});
    let mac = Mac::sample();
    let started = std::time::Instant::now();
    preview(&mut mac.connect(), "shortcuts.create", arguments).ok();
    assert!(started.elapsed().as_secs() < 20);
}

#[test]
fn every_bad_step_is_reported_at_once_and_no_good_one() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let steps = json!([
        {"do": "notfy"},
        {"do": plants("ThirstyPlantsIntnt"), "as": "plants"},
        {"do": "repeat", "each": "{{plants}}", "steps": [
            {"do": plants("AirRoomIntent"), "room": "{{item.room}}"},
            {"do": "wait"},
        ]},
        {"do": "set_variable", "name": "sum", "value": "{{nobody}}"},
        {"do": "if", "value": "{{sum}}", "equals": 1, "as": "chosen",
            "then": [{"do": "txt"}], "else": [{"do": "speak"}]},
        {"do": "repeat", "over": "{{chosen}}", "item": "row", "steps": [
            {"do": "wait", "seconds": "{{row}}"},
            {"do": "notify"},
        ]},
        {"do": "menu", "choices": {"One": [{"do": "stop", "now": true}]}},
        {"do": plants("CompostPlantsIntent"), "entities": "{{plants}}"},
    ]);
    let error = create(&mut client, "Wrong", steps).fails(BadInput);
    let places: Vec<_> = error
        .lines()
        .filter_map(|line| Some(line.strip_prefix("Step ")?.split_once(':')?.0))
        .collect();
    let wanted = "1 2 3.2 4 5 5.1 5.else.1 6 6.2 7 7.1.1";
    assert_eq!(places.join(" "), wanted, "{error}");
    assert_eq!(error.matches("get_clipboard").count(), 1);

    let error =
        create(&mut client, "Wrong", json!(vec![json!({"do": "wait"}); 25])).fails(BadInput);
    assert_has(
        &error,
        "Step 20: `seconds` is missing.\nMistakes in later steps: 5.",
    );
    assert_eq!(mac.log("signed").len(), 0);
}
