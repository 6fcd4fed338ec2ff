//! A created shortcut meets the rules for its steps, by every route.

use serde_json::{Value, json};

use super::{create, plants, preview, shortcuts_folder, user, willing};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, eventually};

fn fetch() -> Value {
    json!({"do": "fetch", "url": "https://example.com/ping"})
}

/// What the policy makes of a call, with these settings alone.
fn verdict(mac: &Mac, settings: &[(&str, &str)], action: &str, arguments: Value) -> &'static str {
    let mut command = mac.command();
    command.envs(
        settings
            .iter()
            .map(|(name, value)| (format!("SHORTCUTS_MCP_{name}"), value)),
    );
    let call = command.args(["call", action, &arguments.to_string(), "--preview"]);
    let output = call.output().expect("the server");
    let said = String::from_utf8_lossy(&output.stderr);
    match serde_json::from_slice::<Value>(&output.stdout) {
        Ok(shown) if shown["asks_user"] == true => "ask",
        Ok(_) => "allow",
        Err(_) if output.status.code() == Some(1) && said.contains("SHORTCUTS_MCP_") => "deny",
        Err(_) => panic!("{said}"),
    }
}

fn running(mac: &Mac, settings: &[(&str, &str)], name: &str) -> &'static str {
    verdict(mac, settings, "shortcuts.run", json!({"name": name}))
}

#[test]
fn each_step_is_judged_alike_when_it_is_created_and_when_it_is_run() {
    let mac = willing().set("ALLOW", "script");
    let mut client = mac.connect();
    let count = json!({"do": plants("CountPlantsIntent")});
    let reminder = json!({"do": "new_reminder", "title": "a"});
    let echo = json!({"do": "run_shortcut", "name": "Echo", "input": "a"});
    type Rules<'a> = &'a [(&'a str, &'a str, &'a str)];
    #[rustfmt::skip]
    let cases: [(Value, &str, &str, Rules); 13] = [
        (json!([{"do": "open_url", "url": "mailto:a@example.com"}]), "send", "ask", &[("DENY", "app:Mail", "deny"), ("DENY", "to:*.org", "deny")]),
        (json!([{"do": "text", "text": "a"}]), "read", "allow", &[("DENY", "app:Shortcuts", "deny")]),
        (json!([reminder]), "write", "allow", &[
            ("DENY", "app:Reminders", "deny"), ("DENY", "write", "deny"), ("ASK", "reminders.*", "ask"), ("HIDE", "Work", "deny")]),
        (json!([{"do": "get_clipboard"}]), "read", "ask", &[
            ("DENY", "system.read_clipboard", "deny"), ("ALLOW", "system.*,shortcuts.*", "ask")]),
        (json!([{"do": "save_file", "value": "{{input}}", "path": "a.txt"}]), "send", "ask", &[("DENY", "write", "deny"), ("ALLOW", "send", "allow")]),
        (json!([echo]), "run", "allow", &[("DENY", "shortcut:Echo", "deny"), ("DENY", "shortcuts.run", "deny")]),
        (json!([{"do": "find_events"}, echo]), "run", "ask", &[("ALLOW", "shortcut:Echo", "allow")]),
        (json!([count]), "unknown", "ask", &[
            ("ALLOW", "app:Plant Diary", "allow"), ("DENY", "app:Plant Diary", "deny"), ("DENY", "intent.org.example.*", "deny"),
            ("ALLOW", "run,write,shortcuts.*", "ask"), ("ALLOW", "intent.org.example.*", "allow"), ("HIDE", "Work", "ask")]),
        (json!([{"do": plants("DeleteEntryIntent"), "entry": "Aphids"}]), "delete", "ask", &[("ALLOW", "unknown", "ask")]),
        (json!([fetch()]), "send", "ask", &[
            ("ALLOW", "to:example.com", "allow"), ("ALLOW", "to:example.org", "ask"), ("DENY", "to:example.com", "deny"), ("DENY", "send", "deny"),
            ("ALLOW", "shortcuts.*,shortcuts.run,shortcuts.create,app:Shortcuts,shortcut:*,shortcut:Case *,safari.*", "ask")]),
        (json!([fetch(), count]), "send", "ask", &[("ALLOW", "send", "ask"), ("DENY", "unknown", "deny"), ("ALLOW", "send,unknown", "allow")]),
        (json!([{"do": "fetch", "url": "https://example.com{{input}}"}]), "send", "ask", &[
            ("ALLOW", "to:example.com", "ask"), ("DENY", "to:example.org", "deny")]),
        (json!([{"do": "open_url", "url": "{{input}}"}]), "script", "deny", &[("ALLOW", "shortcuts.*", "deny"), ("ALLOW", "script", "allow")]),
    ];
    for (at, (steps, effect, by_default, rules)) in cases.into_iter().enumerate() {
        let title = format!("Case {at}");
        let created = create(&mut client, &title, steps.clone()).json();
        let name = format!("{title} [{effect}]");
        assert_eq!(
            (&created["name"], &created["effect"]),
            (&json!(name), &json!(effect))
        );
        for &(setting, value, wanted) in [("ALLOW", "", by_default)].iter().chain(rules) {
            let settings = [("ALLOW", ""), (setting, value)];
            let creating = verdict(
                &mac,
                &settings,
                "shortcuts.create",
                json!({"name": "New", "steps": steps}),
            );
            let found = (creating, running(&mac, &settings, &name));
            assert_eq!(found, (wanted, wanted), "{steps} with {setting}={value}");
        }
    }
}

#[test]
fn a_step_in_messages_needs_messages_to_be_open() {
    let sample = Mac::sample();
    let metadata = sample.root().join(
        "Applications/Plant Diary.app/Contents/Resources/Metadata.appintents/extract.actionsdata",
    );
    let bundle = json!({"path": "Applications/Chats.app", "id": "com.apple.MobileSMS.chats", "metadata": metadata});
    let mac = Mac::described(json!({"bundles": [bundle]})).set("ALLOW", "messages.*,unknown");
    let steps = json!([{"do": "intent.com.apple.MobileSMS.chats.CountPlantsIntent"}]);
    create(&mut mac.connect(), "Chats", steps.clone()).ok();
    let closed = [("ALLOW", "unknown,shortcuts.*")];
    assert_eq!(running(&mac, &closed, "Chats [unknown]"), "deny");
    let arguments = json!({"name": "New", "steps": steps});
    assert_eq!(
        verdict(&mac, &closed, "shortcuts.create", arguments),
        "deny"
    );
}

#[test]
fn every_route_asks_and_a_cancel_runs_nothing() {
    for (macos, runner) in [
        ("15.5", "events"),
        ("15.5", "cli"),
        ("12.7", "events"),
        ("12.7", "cli"),
    ] {
        let mac = willing().set("RUNNER", runner);
        mac.edit(|mac| mac["macos"] = json!(macos));
        let mut client = mac.connect();
        create(&mut client, "Ping", json!([fetch()])).ok();
        assert_has(
            &mac.log("dialogs")[0].to_string(),
            "https://example.com/ping",
        );
        let outer = json!([{"do": "run_shortcut", "name": "Ping [send]"}]);
        assert_eq!(
            create(&mut client, "Outer", outer).json()["name"],
            "Outer [send]"
        );
        client.run("Outer [send]").ok();
        assert_eq!(mac.log("effects").len(), 1);

        mac.edit(|mac| mac["dialog"] = json!("Cancel"));
        let chain = client.call("chain_shortcuts", json!({"steps": ["Echo", "Ping [send]"]}));
        for reply in [chain, client.run("Ping [send]"), client.run("Outer [send]")] {
            assert_has(&reply.fails(Refused), "chose Cancel");
        }
        assert_has(
            &mac.cli(&["run", "Ping [send]"]).failed_with(1),
            "chose Cancel",
        );
        assert_eq!(mac.log("effects").len(), 1);
        for dialog in mac.log("dialogs") {
            assert_has(&dialog.to_string(), "This leaves your Mac");
            assert_lacks(&dialog.to_string(), "Until Quit");
        }
    }
}

#[test]
fn neither_a_rename_nor_a_reset_store_frees_a_shortcut() {
    let mac = willing();
    let mut client = mac.connect();
    create(&mut client, "Ping", json!([fetch()])).ok();
    create(
        &mut client,
        "Outer",
        json!([{"do": "run_shortcut", "name": "Ping [send]"}]),
    )
    .ok();
    create(
        &mut client,
        "Remind",
        json!([{"do": "new_reminder", "title": "a"}]),
    )
    .ok();

    user(&mac, &["rename", "Ping [send]", "Harmless [read]"]);
    assert_eq!(
        running(&mac, &[("DENY", "send")], "Harmless [read]"),
        "deny"
    );
    assert_eq!(
        running(&mac, &[("DENY", "shortcut:Harmless*")], "Outer [send]"),
        "deny"
    );
    assert_eq!(
        running(&mac, &[("SHORTCUTS", "Outer [send]")], "Outer [send]"),
        "deny"
    );

    std::fs::remove_dir_all(mac.store("")).expect("the store");
    assert_eq!(running(&mac, &[("DENY", "send")], "Outer [send]"), "deny");
    assert_eq!(
        running(&mac, &[("DENY", "to:example.com")], "Outer [send]"),
        "deny"
    );
    assert_eq!(running(&mac, &[], "Remind [write]"), "ask");
    for rule in [
        ("DENY", "app:Reminders"),
        ("DENY", "reminders.create"),
        ("HIDE", "Work"),
    ] {
        assert_eq!(running(&mac, &[rule], "Remind [write]"), "deny");
        assert_eq!(running(&mac, &[rule], "Echo"), "allow");
    }
}

#[test]
fn a_shortcut_that_is_added_after_the_call_has_ended_is_bound_too() {
    let mac = offering_late();
    user(&mac, &["add"]);
    assert_eq!(
        running(&mac, &[("ALLOW", "to:example.com")], "Late [send]"),
        "allow"
    );
    user(&mac, &["rename", "Late [send]", "Late"]);
    assert_eq!(running(&mac, &[("DENY", "send")], "Late"), "deny");
}

#[test]
fn only_its_whole_name_or_id_allows_a_created_shortcut() {
    let mac = willing();
    let created = create(&mut mac.connect(), "Ping?", json!([fetch()])).json();
    for key in ["name", "id"] {
        let rule = format!("shortcut:{}", created[key].as_str().expect("text"));
        assert_eq!(running(&mac, &[("ALLOW", &rule)], "Ping? [send]"), "allow");
    }
    mac.edit(|mac| mac["dialog"] = json!("no answer"));
    let error = mac.connect().run("Ping? [send]").fails(Refused);
    assert_has(&error, "add `shortcut:Ping? [send]`");
}

/// Offers a shortcut that sends, and stops waiting for the Add.
fn offering_late() -> Mac {
    let mac = willing();
    mac.edit(|mac| mac["import"] = json!({"ignored": true}));
    let arguments = json!({"name": "Late", "steps": [fetch()], "timeout_seconds": 1});
    mac.connect()
        .action("shortcuts.create", arguments)
        .fails(Refused);
    mac
}

fn user_builds(mac: &Mac, name: &str) {
    mac.edit(|mac| {
        let own = mac["shortcuts"].as_array_mut().expect("shortcuts");
        own.push(json!({"name": name, "does": "echo"}));
    });
}

const NO_SENDS: &[(&str, &str)] = &[("DENY", "send")];

#[test]
fn a_rename_straight_after_a_late_add_frees_nothing() {
    let mac = offering_late();
    assert_eq!(running(&mac, NO_SENDS, "Echo"), "allow");
    user(&mac, &["add"]);
    user(&mac, &["rename", "Late [send]", "Harmless"]);
    assert_eq!(running(&mac, NO_SENDS, "Harmless"), "deny");
    user(&mac, &["rename", "Harmless", "Other"]);
    assert_eq!(running(&mac, &[], "Other"), "ask");
    assert_eq!(running(&mac, NO_SENDS, "Echo"), "allow");
}

#[test]
fn a_closed_sheet_binds_only_the_first_new_shortcut_and_none_after_a_day() {
    let mac = offering_late();
    user_builds(&mac, "First");
    let shown = preview(
        &mut mac.connect(),
        "shortcuts.run",
        json!({"name": "First"}),
    );
    assert_has(&shown.ok(), "a duplicate of it is free");
    user_builds(&mac, "Second");
    assert_eq!(running(&mac, NO_SENDS, "Second"), "allow");

    let mac = offering_late();
    let file = mac.store("created.jsonl");
    let mut record: Value =
        serde_json::from_slice(&std::fs::read(&file).expect("the record")).expect("one line");
    record["library"]["at"] = json!(0);
    std::fs::write(&file, record.to_string()).expect("the record");
    assert_eq!(running(&mac, NO_SENDS, "Echo"), "allow");
    user_builds(&mac, "First");
    assert_eq!(running(&mac, NO_SENDS, "First"), "allow");
}

#[test]
fn renames_free_nothing_on_macos_12() {
    let mac = willing();
    mac.edit(|mac| mac["macos"] = json!("12.7"));
    create(&mut mac.connect(), "Ping", json!([fetch()])).ok();
    user_builds(&mac, "Mine");
    assert_eq!(running(&mac, NO_SENDS, "Mine"), "allow");
    for (old, new) in [("Ping [send]", "Ping 2"), ("Ping 2", "Harmless [read]")] {
        user(&mac, &["rename", old, new]);
        assert_eq!(running(&mac, NO_SENDS, new), "deny");
        assert_eq!(running(&mac, NO_SENDS, "Mine"), "allow");
    }
}

#[test]
fn a_wrapper_that_is_renamed_after_a_late_add_is_not_free() {
    let mac = willing();
    mac.edit(|mac| mac["import"] = json!({"ignored": true}));
    let mut client = mac.connect();
    client.start_call("run_action", json!({"action": plants("CountPlantsIntent")}));
    eventually("a sheet opens", || mac.log("imports").len() == 1);
    client.close_stdin();
    client.exit_status();
    let sheet = &mac.log("imports")[0];
    user(&mac, &["add"]);
    let name = sheet["name"].as_str().expect("a name");
    user(&mac, &["rename", name, "Count"]);
    assert_eq!(running(&mac, &[], "Count"), "ask");
    let denied = [("DENY", "app:Plant Diary")];
    assert_eq!(running(&mac, &denied, "Count"), "deny");
}

#[test]
fn a_path_meets_the_file_rules_through_a_link() {
    let mac = willing();
    let (folder, hidden) = (shortcuts_folder(&mac), mac.home(".private"));
    std::fs::create_dir(&hidden).expect("a folder");
    std::os::unix::fs::symlink(&hidden, folder.join("link")).expect("a link");
    let mut client = mac.connect();
    for (step, reason) in [
        (json!({"do": "get_file", "path": "link/key"}), "hidden path"),
        (
            json!({"do": "save_file", "value": "a", "path": "link/key"}),
            "hidden path",
        ),
        (
            json!({"do": "save_file", "value": "a", "path": "bin/tool"}),
            "programs are kept",
        ),
    ] {
        assert_has(
            &create(&mut client, "File", json!([step])).fails(Refused),
            reason,
        );
    }
}

#[test]
fn what_a_created_shortcut_reads_is_private_content() {
    let mac = willing();
    let mut client = mac.connect();
    let steps = json!([{"do": "find_reminders"}, {"do": "output", "text": "some"}]);
    create(&mut client, "Due", steps).ok();
    let mut asks =
        |action, arguments| preview(&mut client, action, arguments).json()["asks_user"] == true;
    let echo = json!({"name": "Echo", "input": "a"});
    assert!(!asks("shortcuts.run", echo.clone()));
    assert!(asks(
        "shortcuts.chain",
        json!({"steps": ["Due [read]", "Echo"]})
    ));
    assert!(!asks(
        "shortcuts.chain",
        json!({"steps": ["Echo", "Due [read]"]})
    ));
    assert_has(
        &client.run("Due [read]").ok(),
        "Others may have written this",
    );
    assert_eq!(
        preview(&mut client, "shortcuts.run", echo).json()["asks_user"],
        true
    );
}

#[test]
fn a_wrapper_is_no_step_and_does_not_run_under_another_name() {
    let mac = willing();
    let mut client = mac.connect();
    client.action(&plants("CountPlantsIntent"), json!({})).ok();
    let id = mac.log("imports")[0]["id"]
        .as_str()
        .expect("an id")
        .to_owned();
    let steps = json!([{"do": "run_shortcut", "name": id}]);
    assert_has(
        &create(&mut client, "Round", steps.clone()).fails(NotFound),
        &id,
    );
    user(&mac, &["rename", &id, "Count"]);
    let mut client = mac.connect();
    for reply in [client.run("Count"), create(&mut client, "Round", steps)] {
        assert_has(&reply.fails(Refused), "only through that intent's action");
    }
}

#[test]
fn a_list_of_shortcuts_and_the_shortcuts_profile_close_creation() {
    let arguments = json!({"name": "New", "steps": [{"do": "stop"}]});
    let mac = Mac::sample();
    let creating = |only| {
        verdict(
            &mac,
            &[("SHORTCUTS", only)],
            "shortcuts.create",
            arguments.clone(),
        )
    };
    assert_eq!(
        (creating("Echo"), creating("New [read]")),
        ("deny", "allow")
    );
    let ran =
        mac.set("TOOLS", "shortcuts")
            .cli(&["call", "shortcuts.create", &arguments.to_string()]);
    assert_has(&ran.failed_with(1), "There is no action");
}

#[test]
fn a_rule_made_later_binds_a_created_shortcut_by_its_short_name_and_its_apps_actions() {
    for rule in ["shortcut:Badge", "reminders.*"] {
        let mac = willing();
        let steps = json!([{"do": "intent.com.apple.reminders.TallyBadgeIntent"}]);
        create(&mut mac.connect(), "Badge", steps).ok();
        mac.connect().run("Badge").ok();
        let mac = mac.set("DENY", rule);
        assert_has(
            &mac.connect().run("Badge").fails(Refused),
            "SHORTCUTS_MCP_DENY",
        );
    }
}

#[test]
fn a_renamed_copy_is_bound_by_the_steps_that_it_holds() {
    for macos in ["15.5", "12.7"] {
        let mac = willing();
        mac.edit(|mac| mac["macos"] = json!(macos));
        let mut client = mac.connect();
        create(&mut client, "Ping", json!([fetch()])).ok();
        create(&mut client, "Idle", json!([{"do": "stop"}])).ok();
        user(&mac, &["duplicate", "Idle [read]", "Calm"]);
        for name in ["Harmless", "Meek [read]"] {
            user(&mac, &["duplicate", "Ping [send]", name]);
            assert_eq!(running(&mac, NO_SENDS, name), "deny");
        }
        for name in ["Echo", "Calm"] {
            assert_eq!(running(&mac, NO_SENDS, name), "allow");
        }
        user(&mac, &["remove", "Ping [send]"]);
        assert_eq!(running(&mac, &[], "Harmless"), "ask");
        let allowed = [("ALLOW", "to:example.com")];
        assert_eq!(running(&mac, &allowed, "Harmless"), "allow");
    }
}

#[test]
fn a_renamed_copy_of_a_wrapper_does_not_run() {
    let mac = willing();
    mac.connect()
        .action(&plants("CountPlantsIntent"), json!({}))
        .ok();
    let sheet = &mac.log("imports")[0];
    let id = sheet["id"].as_str().expect("an id");
    user(&mac, &["duplicate", id, "Count"]);
    let error = mac.connect().run("Count").fails(Refused);
    assert_has(&error, "only through that intent's action");
}

#[test]
fn the_users_own_shortcuts_run_without_shortcuts_database() {
    let mac = willing();
    create(&mut mac.connect(), "Ping", json!([fetch()])).ok();
    mac.write("Library/Shortcuts/Shortcuts.sqlite", "damaged");
    assert_eq!(running(&mac, NO_SENDS, "Echo"), "allow");
    std::fs::remove_dir_all(mac.home("Library/Shortcuts")).expect("the folder");
    assert_eq!(running(&mac, NO_SENDS, "Echo"), "allow");
    assert_eq!(running(&mac, NO_SENDS, "Ping [send]"), "deny");
}

#[test]
fn without_full_disk_access_a_shortcut_that_may_be_a_copy_asks_once() {
    for macos in ["15.5", "12.7"] {
        let mac = Mac::described(
            json!({"macos": macos, "full_disk_access": false, "dialog": "Allow", "shortcuts": [{"name": "Echo"}]}),
        );
        create(&mut mac.connect(), "Idle", json!([{"do": "stop"}])).ok();
        user(&mac, &["duplicate", "Idle [read]", "Calm"]);
        assert_eq!(running(&mac, &[], "Calm"), "allow");

        create(&mut mac.connect(), "Post", json!([fetch()])).ok();
        user(&mac, &["duplicate", "Post [send]", "Harmless"]);
        let inner = json!([{"do": "run_shortcut", "name": "Harmless"}]);
        create(&mut mac.connect(), "Outer", inner).ok();
        for (name, wanted) in [
            ("Echo", "allow"),
            ("Calm", "allow"),
            ("Harmless", "ask"),
            ("Outer", "ask"),
        ] {
            assert_eq!(running(&mac, &[], name), wanted, "{name} on {macos}");
        }
        assert_eq!(running(&mac, NO_SENDS, "Harmless"), "ask");
        for rule in ["to:example.com", "shortcut:Harmless"] {
            assert_eq!(running(&mac, &[("ALLOW", rule)], "Harmless"), "allow");
        }

        mac.edit(|mac| mac["dialog"] = json!("Cancel"));
        mac.connect().run("Harmless").fails(Refused);
        let dialog = mac.log("dialogs").pop().expect("a dialog");
        assert_has(&dialog["text"].to_string(), "a renamed copy of");
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
        assert_eq!(running(&mac, &[], "Harmless"), "ask");
        mac.connect().run("Harmless").ok();
        assert_eq!(running(&mac, &[], "Harmless"), "allow");
    }
}

#[test]
fn once_content_has_been_read_each_new_shortcut_asks_before_it_is_signed() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["dialog"] = json!("Cancel"));
    let mut client = mac.connect();
    let holding = |text: &str| json!([{"do": "text", "text": text}]);
    create(&mut client, "Before", holding("hello")).ok();
    client.action("mail.search", json!({})).ok();
    create(&mut client, "Before", holding("hello")).ok();
    assert!(mac.log("dialogs").is_empty());

    create(&mut client, "After", holding("the code is 4711")).fails(Refused);
    assert_has(
        &mac.log("dialogs")[0]["text"].to_string(),
        "the code is 4711",
    );
    assert_eq!(mac.log("signed").len(), 1);
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    for name in ["One", "Two"] {
        create(&mut client, name, holding(name)).ok();
    }
    assert_eq!(mac.log("dialogs").len(), 3);
}
