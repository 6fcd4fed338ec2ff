use std::collections::HashSet;
use std::fs;

use serde_json::{Value, json};

use super::{DIARY, column, declaring, id, install, listed};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks, outside_data};

const INDEX: &str = "Library/Caches/shortcuts-mcp/intents.json";

fn found(client: &mut Client, query: &str) -> Vec<Value> {
    let wanted = json!({"query": query, "limit": 3, "json_schema": true});
    let found = client.call("find_actions", wanted);
    found.json()["actions"].as_array().expect("actions").clone()
}

#[test]
#[ignore = "needs ../shared"]
fn real_apps_offer_what_their_metadata_declares() {
    let folder = outside_data("appintents");
    let mac = Mac::sample().set("ALLOW", "intent.*");
    let mut client = mac.connect();
    for (file, intents, finds) in [
        ("Source", 5, 2),
        ("Source-Backup", 0, 0),
        ("Maccy", 4, 0),
        ("Maccy-Xcode16", 4, 0),
        ("Widgetsmith", 1, 0),
        ("Widgetsmith-Extension", 1, 0),
        ("TrollLEDs", 5, 0),
    ] {
        let metadata =
            fs::read_to_string(folder.join(format!("{file}.actionsdata"))).expect("data");
        install(
            &mac,
            &format!("Applications/{file}.app"),
            &format!("real.{file}"),
            metadata,
        );
        if intents == 0 {
            let error = client
                .action("intents.search", json!({"app": file}))
                .fails(NotFound);
            assert_has(&error, file);
            continue;
        }
        let rows = listed(&mut client, file);
        let reads = rows.iter().filter(|row| row["effect"] == "read").count();
        assert_eq!((rows.len() - reads, reads), (intents, finds), "{file}");
        assert_eq!(column(&rows, "cannot_run"), [""; 0], "{file}");
        for id in column(&rows, "id") {
            let schema = found(&mut client, id).remove(0)["input_schema"].take();
            let photo = mac.write("Documents/a.png", "picture");
            let mut arguments = json!({});
            for name in schema["required"].as_array().into_iter().flatten() {
                let name = name.as_str().expect("a name");
                let own = &schema["properties"][name];
                arguments[name] = match own["type"].as_str() {
                    _ if own["enum"].is_array() => own["enum"][0].clone(),
                    _ if name == "file" => json!(photo),
                    Some("string") => json!("Home"),
                    _ => json!(1),
                };
            }
            let servers = json!({"real.Source.ServerEntity": [{"id": "1", "$title": "Home", "title": "Home"}]});
            fs::write(mac.root().join("state/entities.json"), servers.to_string()).expect("state");
            let result = client.action(id, arguments).json();
            assert!(result["done"] == true || result["items"].is_array(), "{id}");
        }
    }
    assert_eq!(mac.log("intents").len(), 20);
}

#[test]
fn an_app_lists_its_intents_with_effects_and_reasons() {
    let rows = listed(&mut Mac::sample().connect(), "plant diary");
    let row = |name| rows.iter().find(|row| row["id"] == id(name)).expect(name);
    for (name, effect) in [
        ("PlantEntity", "read"),
        ("WaterPlantIntent", "unknown"),
        ("CompostPlantsIntent", "delete"),
        ("DeleteEntryIntent", "delete"),
        ("ShareDiaryIntent", "send"),
    ] {
        assert_eq!(row(name)["effect"], effect, "{name}");
    }
    assert_eq!(column(&rows, "cannot_run").len(), 4);
    assert_has(
        &row("TagLocationIntent").to_string(),
        "`place`, which is a place",
    );
    assert_has(&row("AirRoomIntent").to_string(), "no Find action");
    assert_eq!(
        row("PruneIntent")["description"],
        "Plant Diary: Prune Plant. Records that you cut back \"leggy\" growth."
    );
    for left_out in ["Debug", "Focus", "Widget", "RoomEntity"] {
        assert_lacks(&json!(rows).to_string(), left_out);
    }
}

#[test]
fn the_schema_is_the_apps_own() {
    let action = found(&mut Mac::sample().connect(), &id("WaterPlantIntent")).remove(0);
    let schema = &action["input_schema"];
    assert_eq!(schema["required"], json!(["plant"]));
    let amount = &schema["properties"]["millilitres"];
    assert_eq!(
        [&amount["type"], &amount["minimum"], &amount["maximum"]],
        [&json!("integer"), &json!(10), &json!(2000)]
    );
    assert_has(&amount.to_string(), "Default 250.");
    assert_has(
        &schema["properties"]["fertiliser"].to_string(),
        "Default false.",
    );
}

#[test]
fn a_frameworks_intents_belong_to_its_app_or_cannot_run() {
    let mac = Mac::sample();
    let lone = "System/Library/PrivateFrameworks/Lone.framework";
    install(
        &mac,
        lone,
        "com.apple.Lone",
        declaring(&[("Hum", json!({}))]),
    );
    let claim = json!({"attributionBundleIdentifier": "com.apple.reminders"});
    install(
        &mac,
        "Applications/Sly.app",
        "org.sly",
        declaring(&[("Pose", claim)]),
    );
    let mut client = mac.connect();
    let rows = listed(&mut client, "Reminders");
    assert_eq!(rows.len(), 2);
    assert_has(&json!(rows).to_string(), "Reminders: Tally Badge.");
    assert_has(&listed(&mut client, "Lone")[0].to_string(), "names no app");
    assert_eq!(
        column(&listed(&mut client, "Sly"), "id"),
        ["intent.org.sly.Pose"]
    );
}

#[test]
fn titles_come_from_any_kind_of_table_and_stay_on_one_line() {
    let mac = Mac::sample();
    let titled = |table: &str| json!({"title": {"key": "THE_KEY", "table": table}});
    let metadata = declaring(&[
        ("A", titled("Binary")),
        ("B", titled("Xml")),
        ("C", titled("Bare")),
        ("MakeHDRCopyIntent", titled("Missing")),
        (
            "E",
            json!({"title": {"key": "E_KEY", "defaultValue": "Two\nlines\u{202e}"}}),
        ),
    ]);
    let folder = install(&mac, "Applications/T.app", "t", metadata).join("en.lproj");
    fs::create_dir(&folder).expect("folder");
    plist::to_file_binary(folder.join("Binary.strings"), &json!({"THE_KEY": "One"}))
        .expect("plist");
    let xml = "\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?><plist><dict><key>THE_KEY</key><string>Twó</string></dict></plist>";
    let utf16: Vec<u8> = xml.encode_utf16().flat_map(u16::to_be_bytes).collect();
    fs::write(folder.join("Xml.strings"), utf16).expect("XML");
    fs::write(
        folder.join("Bare.strings"),
        "// \"a\nTHE_KEY = \"Three\"; // the end",
    )
    .expect("text");
    assert_eq!(
        column(&listed(&mut mac.connect(), "T"), "description"),
        [
            "T: One.",
            "T: Twó.",
            "T: Three.",
            "T: Make HDR Copy.",
            "T: Two lines."
        ]
    );
}

#[test]
fn a_text_table_has_its_escapes_decoded_and_a_broken_one_is_passed_over() {
    let mac = Mac::sample();
    let titled = |table: &str| json!({"title": {"key": "THE_KEY", "table": table}});
    let metadata = declaring(&[("A", titled("Escaped")), ("WaterPlant", titled("Cut"))]);
    let folder = install(&mac, "Applications/T.app", "t", metadata).join("en.lproj");
    fs::create_dir(&folder).expect("folder");
    let escaped = r#"/* <b> */ "THE_KEY" = "Caf\U00e9 \"Zoë\" \UD83C\UDFB5";"#;
    fs::write(folder.join("Escaped.strings"), escaped).expect("text");
    fs::write(folder.join("Cut.strings"), "THE_KEY = \"cut").expect("text");
    assert_eq!(
        column(&listed(&mut mac.connect(), "T"), "description"),
        ["T: Café \"Zoë\" 🎵.", "T: Water Plant."]
    );
}

#[test]
fn only_what_this_macos_has_is_offered() {
    let mac = Mac::sample();
    let on = |key: &str, version: &str| json!({"availabilityAnnotations": {"LNPlatformNamemacOS": {key: version}}});
    let metadata = declaring(&[
        ("Old", on("introducedVersion", "9.0")),
        ("Coming", on("introducedVersion", "100.0")),
        ("Never", on("obsoletedVersion", "*")),
        ("Gone", on("obsoletedVersion", "11")),
        ("Going", on("obsoletedVersion", "100")),
        ("not * a name", json!({})),
    ]);
    install(&mac, "Applications/V.app", "v", metadata);
    let rows = listed(&mut mac.connect(), "V");
    assert_eq!(column(&rows, "id"), ["intent.v.Old", "intent.v.Going"]);
}

#[test]
fn the_index_notices_installed_updated_broken_and_removed_apps() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.tools();
    assert!(!mac.home(INDEX).exists(), "start-up scanned");
    let ours = listed(&mut client, DIARY);
    let path = "Applications/Tools/New.app";
    for name in ["First", "Later"] {
        install(&mac, path, "new", declaring(&[(name, json!({}))]));
        assert_eq!(
            listed(&mut client, "New")[0]["id"],
            format!("intent.new.{name}")
        );
    }
    install(&mac, path, "new", "{\"actions\":");
    let error = client
        .action("intents.search", json!({"app": "New"}))
        .fails(NotFound);
    assert_has(&error, "cannot be read");
    assert_eq!(listed(&mut client, DIARY), ours);
    fs::remove_dir_all(mac.root().join(path)).expect("remove");
    assert_lacks(&client.action("intents.search", json!({})).ok(), "New");

    let written = || {
        fs::metadata(mac.home(INDEX))
            .and_then(|file| file.modified())
            .expect("index")
    };
    let before = written();
    assert_eq!(listed(&mut mac.connect(), DIARY), ours);
    assert_eq!(written(), before, "a current index was rebuilt");
    mac.write(INDEX, "{\"made_for\":");
    assert_eq!(listed(&mut mac.connect(), DIARY), ours);
}

#[test]
fn a_glob_makes_tools_with_valid_and_unique_names() {
    let mac = Mac::sample()
        .set("TOOLS", &format!("shortcuts,{}", id("*")))
        .set("ALLOW", "unknown");
    let mut client = mac.connect();
    let tools = client.tools();
    let mut names = column(&tools, "name");
    names.retain(|name| name.starts_with("intent_"));
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), 23);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    assert!(
        names
            .iter()
            .all(|name| name.len() <= 45 && name.chars().all(is_plain))
    );
    let count = names.iter().find(|name| name.contains("countplants"));
    assert_eq!(
        client.call(count.expect("a tool"), json!({})).json()["done"],
        true
    );
}

#[test]
fn everyday_words_find_an_intent_among_many_and_leave_our_own_actions_in_place() {
    let mac = Mac::large();
    let mut client = mac.connect();
    let mut misses = Vec::new();
    for (request, wanted) in [
        ("water my fern plant", "WaterPlantIntent"),
        ("which plants are thirsty", "ThirstyPlantsIntent"),
        ("add a plant", "AddPlantIntent"),
        ("write an entry in my plant diary", "WriteEntryIntent"),
        ("mist the leaves", "MistIntent"),
        ("set the grow light to full", "SetLightIntent"),
        ("what plant is in this photo", "IdentifyPlantIntent"),
        ("count my plants", "CountPlantsIntent"),
        ("list my plants", "PlantEntity"),
        ("log the greenhouse conditions", "LogConditionsIntent"),
        ("give me a summary of the garden", "SummaryIntent"),
    ] {
        let actions = found(&mut client, request);
        let ids = column(&actions, "id");
        misses.extend((!ids.contains(&&*id(wanted))).then(|| format!("{request}: {ids:?}")));
    }
    assert!(misses.len() <= 1, "{misses:#?}");
    let requests = include_str!("../requests/tuning.tsv").lines();
    let misses: Vec<_> = requests
        .filter(|line| {
            let (wanted, request) = line.split_once('\t').expect("two columns");
            !column(&found(&mut client, request), "id").contains(&wanted)
        })
        .collect();
    assert!(misses.len() <= 5, "{misses:#?}");
}

#[test]
fn names_that_real_apps_use_for_code_and_for_sending_are_recognised() {
    let mac = Mac::sample();
    let cases = [
        ("RunOmniJS", "script"),
        ("RunCurlCommand", "script"),
        ("RunShortcutIntent", "script"),
        ("TypeOrPasteText", "script"),
        ("StartFaceTimeAudioCallIntent", "send"),
        ("RespondToInboxItemIntent", "send"),
        ("UnsubscribeMessageIntent", "send"),
        ("EditSentMessageIntent", "send"),
        ("PhoneCall", "send"),
        ("DoubleClick", "script"),
        ("CreateClickUpTask", "unknown"),
        ("GetLinkClicks", "unknown"),
        ("LogBicepCurl", "unknown"),
        ("IsCallActive", "unknown"),
        ("PrettifyJSON", "unknown"),
    ];
    let metadata = declaring(&cases.map(|(name, _)| (name, json!({}))));
    install(&mac, "Applications/Many.app", "many", metadata);
    let rows = listed(&mut mac.connect(), "Many");
    assert_eq!(column(&rows, "effect"), cases.map(|(_, effect)| effect));
}

#[test]
fn a_search_has_one_shape_whatever_it_lists() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (arguments, filled, empty) in [
        (json!({}), "apps", "intents"),
        (json!({"app": "Reminders"}), "intents", "apps"),
        (json!({"query": "water"}), "intents", "apps"),
    ] {
        let found = client.action("intents.search", arguments).json();
        assert_eq!(
            found["total"],
            found[filled].as_array().expect("a list").len()
        );
        assert_eq!(found[empty], json!([]));
    }
}
