use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{DIARY, allowing, arrived, column, declaring, diary, edit_plants, id, install};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

/// How many sheets have asked the user for a click.
pub fn clicks(mac: &Mac) -> usize {
    let is_sheet = |line: &&str| line.starts_with("spawn") && line.contains(" open ");
    mac.events().lines().filter(is_sheet).count()
}

fn fault(mac: &Mac, name: &str, fault: Value) {
    mac.edit(|mac| mac["actions"][format!("{DIARY}.{name}")] = fault);
}

#[test]
fn only_the_first_call_needs_a_click_and_it_says_that_apple_is_involved() {
    let mac = allowing();
    let mut client = mac.connect();
    let first = diary(&mut client, "CareTipIntent", json!({"species": "secret"}));
    assert_has(&first.ok(), "Apple");
    let text = "\"a\" 😀\n\u{fffc} {b}";
    let cost = mac.cost_of(|| {
        let second = diary(&mut client, "CareTipIntent", json!({"species": text}));
        assert_lacks(&second.ok(), "Apple");
    });
    assert_eq!(cost, (1, 0));
    assert_eq!(arrived(&mac), json!({"species": text}));
    diary(&mut mac.connect(), "CareTipIntent", json!({"species": ""})).ok();
    assert_eq!(
        (clicks(&mac), mac.temporary_files(), mac.history().len()),
        (1, 0, 0)
    );
    let library = fs::read_to_string(mac.root().join("state/imported.json")).expect("library");
    assert_lacks(&(library + &mac.events()), "secret");
}

#[test]
fn each_kind_of_parameter_arrives_as_its_type() {
    let mac = allowing();
    let mut client = mac.connect();
    for (name, given, wanted) in [
        (
            "WaterPlantIntent",
            json!({"plant": "FERN"}),
            json!({"plant": "P1", "millilitres": 250, "fertiliser": false}),
        ),
        (
            "WaterPlantIntent",
            json!({"plant": "señor \"spike\" 🌵", "millilitres": "10", "fertiliser": true}),
            json!({"plant": "P6", "millilitres": 10, "fertiliser": true}),
        ),
        (
            "AddPlantIntent",
            json!({"name": "Ivy", "species": ""}),
            json!({"name": "Ivy", "light": "partial"}),
        ),
        (
            "LogGrowthIntent",
            json!({"height": 1.5, "flowering": false}),
            json!({"height": 1.5, "flowering": false}),
        ),
        (
            "ScheduleFeedingIntent",
            json!({"when": "2027-03-01T10:00:00+02:00"}),
            json!({"when": "2027-03-01T08:00:00+00:00", "feed": "Seaweed"}),
        ),
        (
            "WriteEntryIntent",
            json!({"text": "Hi", "tags": ["a", "b"]}),
            json!({"text": "Hi", "tags": ["a", "b"]}),
        ),
        (
            "PlanSowingIntent",
            json!({"seed": "Pea", "day": "2027-03-01", "light": "full", "supplier": "https://example.org/a"}),
            json!({"seed": "Pea", "day": "2027-03-01T00:00:00+00:00", "light": "full", "supplier": "https://example.org/a"}),
        ),
        (
            "MistIntent",
            json!({"duration": "2 min"}),
            json!({"duration": {"magnitude": 120, "unit": "sec"}}),
        ),
        (
            "ChartIntent",
            json!({"heights": [1.5, 2.5], "lights": ["shade"]}),
            json!({"heights": [1.5, 2.5], "lights": ["shade"]}),
        ),
        (
            "CompostPlantsIntent",
            json!({"entities": ["Monstera", "Fern", "fern"]}),
            json!({"entities": ["P3", "P1"]}),
        ),
        (
            "DeleteEntryIntent",
            json!({"entry": "Aphids"}),
            json!({"entry": "E2"}),
        ),
    ] {
        assert_eq!(diary(&mut client, name, given).json()["done"], true);
        assert_eq!(arrived(&mac), wanted, "{name}");
    }
}

#[test]
fn files_arrive_in_order() {
    let mac = allowing();
    let photos = ["b.png", "a.json"].map(|name| mac.write(&format!("Documents/{name}"), "{}"));
    let mut client = mac.connect();
    diary(
        &mut client,
        "AddPhotosIntent",
        json!({"photos": photos, "album": "Spring"}),
    )
    .ok();
    let seen = arrived(&mac).to_string();
    assert!(seen.find("b.png").expect("first") < seen.find("a.json").expect("second"));
    diary(
        &mut client,
        "IdentifyPlantIntent",
        json!({"photo": photos[0]}),
    )
    .ok();
    assert_has(&arrived(&mac).to_string(), "b.png");
}

#[test]
fn an_enum_arrives_whichever_form_a_variable_would_need() {
    let mac = allowing();
    mac.edit(|mac| mac["enum_variables"] = json!("title"));
    diary(
        &mut mac.connect(),
        "SetLightIntent",
        json!({"level": "full"}),
    )
    .ok();
    assert_eq!(arrived(&mac), json!({"level": "full"}));
    assert_eq!(mac.log("intents").len(), 1);
}

#[test]
fn what_is_left_out_stays_out_and_five_optional_parameters_take_four_clicks() {
    let mac = allowing();
    let mut client = mac.connect();
    let all = [
        ("temperature", json!(20.5)),
        ("humidity", json!(0)),
        ("ventilated", json!(false)),
        ("remark", json!("no")),
        ("checked", json!("2027-01-05T09:00:00+00:00")),
    ];
    for set in 0..32 {
        let chosen = (0..5).filter(|bit| set >> bit & 1 == 1);
        let given: Value = chosen.map(|bit| all[bit].clone()).collect();
        diary(&mut client, "LogConditionsIntent", given.clone()).ok();
        assert_eq!(arrived(&mac), given);
    }
    assert_eq!((clicks(&mac), mac.log("intents").len()), (4, 32));
    let unused = client.action("intents.unused", json!({})).json();
    assert_eq!(unused, json!({"total": 0, "unused": [], "in_use": 4}));
}

#[test]
fn a_name_must_match_exactly_one_even_when_the_filter_is_ignored() {
    let mac = allowing();
    let mut client = mac.connect();
    for ignores_filter in [false, true] {
        fault(
            &mac,
            "PlantEntity",
            json!({"ignores_filter": ignores_filter}),
        );
        let mut water = |plant| diary(&mut client, "WaterPlantIntent", json!({"plant": plant}));
        assert_has(
            &water("Basil").fails(BadInput),
            "2 items are called \"Basil\"",
        );
        assert_has(&water("Monst").fails(NotFound), "\"Monstera\"");
        assert_has(&water("Oak").fails(NotFound), "Nothing was done");
        let some = json!({"entities": ["Fern", "Oak", "Basil"]});
        assert_has(
            &diary(&mut client, "CompostPlantsIntent", some).fails(NotFound),
            "\"Oak\"",
        );
        let found = diary(&mut client, "PlantEntity", json!({"query": "fern"})).json();
        let items = found["items"].as_array().expect("items");
        assert_eq!(column(items, "name"), ["Fern", "Fern Junior"]);
    }
    assert_eq!(mac.log("intents").len(), 0);
    diary(
        &mut client,
        "WaterPlantIntent",
        json!({"plant": "Monstera"}),
    )
    .ok();
    assert_eq!(arrived(&mac)["plant"], "P3");
}

#[test]
fn namesakes_are_told_apart_by_their_properties_or_not_at_all() {
    let mac = allowing();
    let mut client = mac.connect();
    let mut water = |plant: &str| diary(&mut client, "WaterPlantIntent", json!({"plant": plant}));
    let label = "Basil [height: 9, thirsty: Yes, lastWatered: , light: Full Sun, room: Guest Room]";
    for ignores_filter in [false, true] {
        fault(
            &mac,
            "PlantEntity",
            json!({"ignores_filter": ignores_filter}),
        );
        assert_has(&water("basil").fails(BadInput), label);
        water(label).ok();
        assert_eq!(arrived(&mac)["plant"], "P5");
    }
    assert_has(
        &water("Basil [height: 9]").fails(NotFound),
        "Nothing was done",
    );
    edit_plants(&mac, |plants| {
        plants[3] = plants[4].clone();
        plants[3]["id"] = json!("P4");
        plants[0]["name"] = json!("Fern [old]");
    });
    for name in ["Basil", label] {
        assert_has(&water(name).fails(BadInput), "Nothing tells them apart");
    }
    assert_eq!(mac.log("intents").len(), 2);
    water("Fern [old]").ok();
    assert_eq!((&arrived(&mac)["plant"], clicks(&mac)), (&json!("P1"), 1));
}

#[test]
fn names_that_cannot_be_read_do_not_make_an_empty_search() {
    let mac = allowing();
    edit_plants(&mac, |plants| *plants = json!([{"id": "P1"}]));
    fault(&mac, "PlantEntity", json!({"ignores_filter": true}));
    let reply = diary(&mut mac.connect(), "PlantEntity", json!({"query": "fern"}));
    assert_has(&reply.fails(Failed), "without their names");
}

#[test]
fn a_call_notices_that_its_app_was_updated_or_removed() {
    let mac = allowing();
    let mut client = mac.connect();
    let path = "Applications/N.app";
    install(&mac, path, "n", declaring(&[("Old", json!({}))]));
    client.action("intent.n.Old", json!({})).ok();
    install(&mac, path, "n", declaring(&[("Newer", json!({}))]));
    assert_has(
        &client.action("intent.n.Old", json!({})).fails(NotFound),
        "no action",
    );
    client.action("intent.n.Newer", json!({})).ok();
    fs::remove_dir_all(mac.root().join(path)).expect("removed");
    assert_has(
        &client.action("intent.n.Newer", json!({})).fails(NotFound),
        "no action",
    );
}

#[test]
fn results_keep_their_types_and_entities_their_properties() {
    let mac = allowing();
    let mut client = mac.connect();
    let reply = diary(&mut client, "PlantEntity", json!({"limit": 1}));
    assert_has(&reply.ok(), "Others may have written this");
    let fern = json!({
        "name": "Fern", "species": "Nephrolepis exaltata", "height": 42.5, "thirsty": true,
        "lastWatered": "2026-12-28T08:00:00+00:00", "light": "Shade", "room": "Kitchen",
    });
    let found = reply.json();
    assert_eq!(
        found,
        json!({"total": 6, "items": [fern], "next_cursor": "1", "now": found["now"]})
    );
    let none = diary(&mut client, "PlantEntity", json!({"query": "oak"})).json();
    assert_eq!(none, json!({"total": 0, "items": [], "now": none["now"]}));
    for (name, given, returns, wanted) in [
        ("CountPlantsIntent", json!({}), json!(1234), json!(1234)),
        (
            "MistIntent",
            json!({"duration": "1 min"}),
            json!(false),
            json!(false),
        ),
        (
            "CareTipIntent",
            json!({"species": "a"}),
            json!("{\"a\":1}\nb"),
            json!("{\"a\":1}\nb"),
        ),
        (
            "ThirstyPlantsIntent",
            json!({}),
            json!(["P1"]),
            json!([fern]),
        ),
        ("ThirstyPlantsIntent", json!({}), json!([]), json!([])),
    ] {
        fault(&mac, name, json!({"returns": returns}));
        assert_eq!(
            diary(&mut client, name, given).json()["result"],
            wanted,
            "{name}"
        );
    }
    let notes = diary(&mut client, "ChartIntent", json!({"heights": [1]})).json();
    assert_has(notes["result"]["text"].as_str().expect("text"), "plumber");
    mac.write("Documents/chart.bin", [0, 255]);
    fault(
        &mac,
        "ChartIntent",
        json!({"returns": "Documents/chart.bin"}),
    );
    let chart = diary(&mut client, "ChartIntent", json!({"heights": [1]})).json();
    assert!(fs::exists(chart["result"]["path"].as_str().expect("a path")).expect("a file"));
}

#[test]
fn bad_arguments_cost_no_click() {
    let mac = allowing();
    let mut client = mac.connect();
    for (name, given, error) in [
        (
            "WaterPlantIntent",
            json!({"plant": "Fern", "millilitres": 5}),
            "at least 10",
        ),
        ("WaterPlantIntent", json!({"plant": " "}), "must be a name"),
        ("CompostPlantsIntent", json!({"entities": []}), "is empty"),
        (
            "SetLightIntent",
            json!({"level": "dark"}),
            "one of shade, partial, full",
        ),
        (
            "MistIntent",
            json!({"duration": "ages"}),
            "a length of time",
        ),
        (
            "ScheduleFeedingIntent",
            json!({"when": "whenever"}),
            "whenever",
        ),
    ] {
        assert_has(&diary(&mut client, name, given).fails(BadInput), error);
    }
    assert_eq!(clicks(&mac), 0);
}

#[test]
fn each_failure_says_what_happened() {
    let action = format!("{DIARY}.CountPlantsIntent");
    for (key, value, message, kind) in [
        (
            "signing",
            json!({"no_icloud": true}),
            "signed in to iCloud",
            Permission,
        ),
        (
            "import",
            json!({"ignored": true}),
            "click Add Shortcut",
            Refused,
        ),
        (
            "actions",
            json!({&action: {"unsupported": true}}),
            "not supported on this device",
            Refused,
        ),
        (
            "actions",
            json!({&action: {"fails": "The diary is locked."}}),
            "The diary is locked.",
            Failed,
        ),
        (
            "first_run",
            json!("unanswered"),
            "permission prompt",
            OutcomeUnknown,
        ),
        ("first_run", json!("denied"), "allow", Failed),
        (
            "first_run",
            json!("exits_early"),
            "outcome is unknown",
            OutcomeUnknown,
        ),
    ] {
        let mac = allowing();
        mac.edit(|mac| mac[key] = value);
        let reply = diary(
            &mut mac.connect(),
            "CountPlantsIntent",
            json!({"timeout_seconds": 2}),
        );
        assert_has(&reply.fails(kind), message);
        assert_eq!(mac.temporary_files(), 0, "{message}");
    }
}

#[test]
fn a_removed_wrapper_is_offered_again_and_the_intent_runs_once() {
    let mac = allowing();
    let mut client = mac.connect();
    diary(&mut client, "CountPlantsIntent", json!({})).ok();
    super::edit_imported(&mac, |offers| *offers = json!([]));
    assert_has(
        &diary(&mut client, "CountPlantsIntent", json!({})).ok(),
        "removed",
    );
    assert_eq!((clicks(&mac), mac.log("intents").len()), (2, 2));
}

#[test]
fn a_changed_or_removed_intent_leaves_its_wrapper_unused() {
    let mac = allowing();
    let mut client = mac.connect();
    let all = ["Keep", "Change", "Drop"].map(|name| (name, json!({})));
    install(&mac, "Applications/Né.app", "n", declaring(&all));
    mac.edit(|mac| mac["import"]["decomposes"] = json!(true));
    for (name, _) in &all {
        client.action(&format!("intent.n.{name}"), json!({})).ok();
    }
    let counts = json!({"outputType": {"primitive": {"wrapper": {"typeIdentifier": 2}}}});
    install(
        &mac,
        "Applications/Né.app",
        "n",
        declaring(&[all[0].clone(), ("Change", counts)]),
    );
    let found = client.action("intents.unused", json!({})).json();
    assert_eq!((&found["total"], &found["in_use"]), (&json!(2), &json!(1)));
    assert_lacks(&found.to_string(), "Keep");
    let some = client
        .action("intents.unused", json!({"query": "drop"}))
        .json();
    assert_eq!((&some["total"], &some["in_use"]), (&json!(1), &json!(1)));
}

#[test]
fn a_choice_that_the_app_supplies_arrives_from_a_created_shortcut_too() {
    let mac = allowing();
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let mut client = mac.connect();
    let feeding =
        |feed| json!({"do": id("ScheduleFeedingIntent"), "when": "{{now}}", "feed": feed});
    for (feed, wanted) in [("{{input}}", "Bone"), ("{{input}} meal", "Bone meal")] {
        let shortcut = json!({"name": wanted, "steps": [feeding(feed)]});
        client.action("shortcuts.create", shortcut).ok();
        let run = json!({"name": wanted, "input": "Bone"});
        client.call("run_shortcut", run).ok();
        assert_eq!(arrived(&mac)["feed"], wanted);
    }
}

/// With one intent that takes an entity, whose query can list all of them and filter by nothing.
fn enumerating(intent: &str, entity: &str) -> Value {
    let parameter =
        json!({"name": "target", "valueType": {"entity": {"wrapper": {"typeName": entity}}}});
    let mut metadata = declaring(&[(intent, json!({"parameters": [parameter]}))]);
    metadata["entities"][entity] = json!({"typeName": entity, "defaultQueryIdentifier": "App.All"});
    metadata["queries"]["All"] = json!({"fullyQualifiedIdentifier": "App.All", "capabilities": 67});
    metadata
}

#[test]
fn an_item_that_the_app_can_list_in_full_is_found_by_name() {
    let mac = allowing();
    let metadata = enumerating("Light", "Lamp");
    install(&mac, "Applications/Lamps.app", "lamps", metadata);
    let lamps =
        json!({"lamps.Lamp": [{"id": "1", "$title": "Desk Top"}, {"id": "2", "$title": "Desk"}]});
    fs::write(mac.root().join("state/entities.json"), lamps.to_string()).expect("state");
    let mut client = mac.connect();
    let found = client.action("intent.lamps.Lamp", json!({"query": "top"}));
    assert_eq!(found.json()["items"], json!([{"name": "Desk Top"}]));
    client
        .action("intent.lamps.Light", json!({"target": "desk"}))
        .ok();
    assert_eq!(arrived(&mac), json!({"target": "2"}));
}

#[test]
fn alarms_are_found_and_toggled_under_their_older_identifiers() {
    let mac = allowing();
    let metadata = enumerating("ToggleAlarmIntent", "AlarmEntity");
    install(
        &mac,
        "System/Applications/Clock.app",
        "com.apple.clock",
        metadata,
    );
    let steps = json!([{"do": "intent.com.apple.clock.ToggleAlarmIntent", "target": "Work"}]);
    let shortcut = json!({"name": "Lie in", "steps": steps});
    mac.connect().action("shortcuts.create", shortcut).ok();
    let written = mac.log("imports")[0]["workflow"].to_string();
    assert_has(&written, "MobileTimerIntents.MTGetAlarmsIntent");
    assert_has(&written, "MobileTimerIntents.MTToggleAlarmIntent");
    assert_lacks(&written, "com.apple.clock.");
}

#[test]
fn no_wrapper_is_offered_when_codesign_is_killed() {
    let mac = allowing();
    let codesign = mac.root().join("usr/bin/codesign");
    fs::remove_file(&codesign).expect("the link");
    fs::write(&codesign, "#!/bin/sh\nkill -9 $$\n").expect("a script");
    fs::set_permissions(&codesign, fs::Permissions::from_mode(0o755)).expect("a mode");
    let error = diary(&mut mac.connect(), "CountPlantsIntent", json!({})).fails(Failed);
    assert_has(&error, "could not tell who signed Plant Diary");
    assert_eq!(clicks(&mac), 0);
}

#[test]
fn a_created_shortcut_answers_to_what_its_intent_is_known_to_do_now() {
    let mac = allowing().set("ALLOW", "script,unknown,shortcuts.create");
    let metadata = declaring(&[("RunOmniJS", json!({}))]);
    install(&mac, "Applications/Omni.app", "omni", metadata);
    let shortcut = json!({"name": "Tidy", "steps": [{"do": "intent.omni.RunOmniJS"}]});
    mac.connect().action("shortcuts.create", shortcut).ok();
    let records = fs::read_to_string(mac.store("created.jsonl")).expect("the records");
    assert_has(&records, r#""script""#);
    let earlier = records.replace(r#""script""#, r#""unknown""#);
    fs::write(mac.store("created.jsonl"), earlier).expect("the records");
    let mac = mac.set("ALLOW", "unknown");
    assert_has(&mac.connect().run("Tidy").fails(Refused), "`script`");
}

#[test]
fn an_item_is_found_by_a_look_alike_name_unless_one_has_the_exact_name() {
    let mac = allowing();
    let names = ["Ana’s fern", "Bo’s", "Bo's", "Café - left", "Al’s", "Al‘s"];
    let plant = |name| json!({"id": name, "name": name});
    edit_plants(&mac, |plants| {
        *plants = names.map(plant).into_iter().collect()
    });
    let mut client = mac.connect();
    for ignores_filter in [false, true] {
        fault(
            &mac,
            "PlantEntity",
            json!({"ignores_filter": ignores_filter}),
        );
        let mut water = |plant| diary(&mut client, "WaterPlantIntent", json!({"plant": plant}));
        for (given, meant) in [
            ("ana's fern", "Ana’s fern"),
            ("Bo's", "Bo's"),
            ("Bo’s", "Bo’s"),
        ] {
            water(given).ok();
            assert_eq!(arrived(&mac)["plant"], meant);
        }
        water("Cafe - left").fails(NotFound);
        water("Al's").fails(NotFound);
        for (query, total) in [
            (json!("fern Ana's"), 1),
            (json!("*"), 6),
            (json!(["ana", "bo"]), 3),
        ] {
            let found = diary(&mut client, "PlantEntity", json!({"query": query})).json();
            assert_eq!(found["total"], total, "{query}");
        }
    }
    assert_eq!(mac.log("intents").len(), 6);
    let several = json!({"entities": ["Bo's", "Ana's fern", "Café – left"]});
    diary(&mut client, "CompostPlantsIntent", several).ok();
    assert_eq!(
        arrived(&mac)["entities"],
        json!(["Bo's", "Ana’s fern", "Café - left"])
    );
}

#[test]
fn a_search_for_intents_takes_a_star_or_a_list_but_not_any_number_of_words() {
    let mac = allowing();
    let mut client = mac.connect();
    let mut search = |query: Value| client.action("intents.search", json!({"query": query}));
    let apps = search(json!("")).json()["apps"].take();
    let counts = apps
        .as_array()
        .expect("apps")
        .iter()
        .filter_map(|app| app["intents"].as_u64());
    assert_eq!(search(json!("*")).json()["total"], counts.sum::<u64>());
    let both = search(json!(["compost", "care tip"])).json();
    let ids = column(both["intents"].as_array().expect("intents"), "id");
    assert_eq!(ids[..2], [id("CompostPlantsIntent"), id("CareTipIntent")]);
    search(json!("word ".repeat(5000))).fails(BadInput);
}

#[test]
fn a_find_that_the_apps_filter_misses_is_checked_without_it() {
    let mac = allowing();
    let name = |name: &str| json!({"id": name, "name": name});
    edit_plants(&mac, |plants| *plants = json!([name("Café plant")]));
    let mut client = mac.connect();
    let found = diary(&mut client, "PlantEntity", json!({"query": "cafe"})).json();
    assert_eq!(found["total"], 1);
    let many = Vec::from_iter((0..201).map(|number| name(&format!("Plant {number}"))));
    edit_plants(&mac, |plants| *plants = json!(many));
    let found = diary(&mut client, "PlantEntity", json!({"query": "cafe"})).json();
    assert!(
        found["partial"].is_string() && found["total"].is_null(),
        "{found}"
    );
}
