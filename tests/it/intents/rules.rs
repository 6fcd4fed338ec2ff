use serde_json::{Value, json};

use super::{allowing, declaring, diary, edit_imported, install, listed};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

fn with_extension(mac: Mac, bundle_id: &str, intent: &str) -> (Mac, String) {
    let path = "System/Library/ExtensionKit/Extensions/Extra.appex";
    install(&mac, path, bundle_id, declaring(&[(intent, json!({}))]));
    (mac, format!("intent.{bundle_id}.{intent}"))
}

#[test]
fn an_intent_asks_with_its_arguments_before_anything_is_signed_and_find_does_not() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let reply = diary(&mut client, "WaterPlantIntent", json!({"plant": "Fern"}));
    assert_has(&reply.fails(Refused), "Cancel");
    let dialog = mac.log("dialogs")[0].to_string();
    for shown in ["Water Plant", "Plant Diary", "= Fern", "= 250"] {
        assert_has(&dialog, shown);
    }
    assert_lacks(&mac.events(), "sign");
    diary(&mut client, "PlantEntity", json!({})).ok();
    assert_eq!(mac.log("dialogs").len(), 1);
}

#[test]
fn a_denied_app_is_out_of_reach_and_out_of_sight() {
    for rule in [
        "app:Plant Diary",
        "app:org.example.plantdiary",
        "app:Shortcuts",
    ] {
        let mac = allowing().set("DENY", rule);
        let mut client = mac.connect();
        assert_has(
            &diary(&mut client, "PlantEntity", json!({})).fails(Refused),
            rule,
        );
        if rule != "app:Shortcuts" {
            assert_lacks(&client.action("intents.search", json!({})).ok(), "Plant");
            let found = client.call("find_actions", json!({"query": "water plant"}));
            assert_lacks(&found.ok(), "plantdiary");
        }
    }
}

#[test]
fn the_rules_for_apples_apps_bind_their_extensions() {
    for (bundle_id, app) in [
        ("com.apple.Notes.WidgetExtension", "Notes"),
        ("com.apple.mobilenotes", "Notes"),
        ("com.apple.iCal.CalendarIntents", "Calendar"),
        ("com.apple.reminders.Intents", "Reminders"),
        ("com.apple.mail.Intents", "Mail"),
        ("com.apple.MobileSMS.Actions", "Messages"),
    ] {
        for (setting, value) in [("DENY", &*format!("app:{app}")), ("HIDE", "Private")] {
            let (mac, id) = with_extension(allowing().set(setting, value), bundle_id, "Peek");
            let error = mac.connect().action(&id, json!({})).fails(Refused);
            assert_has(&error, &format!("SHORTCUTS_MCP_{setting}"));
        }
    }
}

#[test]
fn messages_stays_closed_and_its_sending_rule_holds() {
    let (mac, id) = with_extension(allowing(), "com.apple.MobileSMS.Actions", "SendNote");
    assert_has(
        &mac.connect().action(&id, json!({})).fails(Refused),
        "`messages.*`",
    );
    let mac = mac
        .set("ALLOW", "intent.*,messages.*")
        .set("DENY", "messages.send");
    assert_has(
        &mac.connect().action(&id, json!({})).fails(Refused),
        "`messages.send`",
    );
}

#[test]
fn scripts_and_the_shortcuts_app_are_not_reached_through_an_intent() {
    let (mac, id) = with_extension(allowing(), "org.tool", "RunShellScriptIntent");
    assert_has(
        &mac.connect().action(&id, json!({})).fails(Refused),
        "`script`",
    );
    let (mac, id) = with_extension(allowing(), "com.apple.shortcuts.Actions", "Start");
    let mut client = mac.connect();
    assert_has(&client.action(&id, json!({})).fails(NotFound), "no action");
    assert_has(
        &listed(&mut client, "Shortcuts")[0].to_string(),
        "rules for shortcuts",
    );
}

#[test]
fn arguments_answer_to_the_file_rules_and_the_rules_for_urls() {
    let mac = allowing().set("DENY", "send");
    let key = mac.write(".private/key", "secret");
    let program = mac.write("Documents/go.command", "");
    let sowing = |url: &str| json!({"seed": "Pea", "supplier": url});
    let mut client = mac.connect();
    for (name, given, error) in [
        (
            "IdentifyPlantIntent",
            json!({"photo": key}),
            "SHORTCUTS_MCP_FOLDERS",
        ),
        (
            "CareTipIntent",
            json!({"species": "~/.private/key"}),
            "SHORTCUTS_MCP_FOLDERS",
        ),
        (
            "PlanSowingIntent",
            sowing(&format!("file://{}", key.display())),
            "SHORTCUTS_MCP_FOLDERS",
        ),
        ("IdentifyPlantIntent", json!({"photo": program}), "`script`"),
        (
            "PlanSowingIntent",
            sowing("shortcuts://run-shortcut?name=a"),
            "rules for shortcuts",
        ),
        ("PlanSowingIntent", sowing("https://example.org"), "`send`"),
    ] {
        assert_has(&diary(&mut client, name, given).fails(Refused), error);
    }
    assert_eq!(mac.log("intents").len(), 0);
}

#[test]
fn a_wrapper_is_unlisted_and_runs_by_no_other_route_even_when_renamed() {
    let mac = allowing();
    diary(&mut mac.connect(), "CountPlantsIntent", json!({})).ok();
    for (renamed, kind) in [(None, NotFound), (Some("Count Plants"), Refused)] {
        let mut wrapper = Value::Null;
        edit_imported(&mac, |offers| {
            if let Some(name) = renamed {
                offers[0]["shortcut"]["name"] = json!(name);
            }
            wrapper = offers[0]["shortcut"].clone();
        });
        let mut client = mac.connect();
        for name in [&wrapper["name"], &wrapper["id"]] {
            client
                .call("run_shortcut", json!({"name": name}))
                .fails(kind);
            client
                .call("chain_shortcuts", json!({"steps": [name, name]}))
                .fails(kind);
        }
        assert_lacks(
            &client.call("list_shortcuts", json!({})).ok(),
            "Count Plants",
        );
        let unused = client.action("intents.unused", json!({})).json();
        assert_eq!(unused["unused"], json!(renamed.as_slice()));
    }
    assert_eq!(mac.log("intents").len(), 1);
}
