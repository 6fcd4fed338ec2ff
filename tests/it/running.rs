//! Names, inputs and failures of one run.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use serde_json::json;
use shortcuts_mcp::shortcuts::files_in_written_order;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn a_name_matches_in_any_case_form_and_spacing_and_counts_as_one_shortcut() {
    let (composed, decomposed) = ("B\u{fc}ro An", "Bu\u{308}ro An");
    for (macos, stored) in [("15.5", composed), ("15.5", decomposed), ("12.7", composed)] {
        let mac = Mac::described(
            json!({"macos": macos, "shortcuts": [{"name": stored, "does": {"returns": ["on"]}}]}),
        );
        let mut client = mac.connect();
        for spelling in [composed, decomposed, "  B\u{dc}RO AN\u{a0}"] {
            assert_eq!(client.run(spelling).ok(), "on");
        }
        let counts = &client.resource("statistics://generated")["per-shortcut"];
        assert_eq!(counts.as_object().expect("object").len(), 1);
        assert_eq!(counts[stored]["count"], 3);
    }
}

#[test]
fn a_duplicate_name_runs_nothing_and_each_id_runs_its_own() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let listed = client
        .call("list_shortcuts", json!({"query": "Untitled"}))
        .json();
    let ids: Vec<_> = listed["shortcuts"]
        .as_array()
        .expect("list")
        .iter()
        .map(|row| row["id"].as_str().expect("id"))
        .collect();
    assert_eq!(ids.len(), 2);
    let refusal = client.run("Untitled").fails(BadInput);
    ids.iter().for_each(|id| assert_has(&refusal, id));
    assert!(mac.log("runs").is_empty());

    let mut outputs = [
        client.run(ids[0]).ok(),
        client.run(&ids[1].to_lowercase()).ok(),
    ];
    outputs.sort();
    assert_eq!(outputs, ["first", "second"]);
    let available = client.resource("shortcuts://available");
    let label = format!("Untitled ({})", ids[0]);
    assert_eq!(available[&label]["id"], ids[0]);
    client.run(&label).ok();
}

#[test]
fn a_near_miss_runs_nothing_and_offers_candidates() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert_has(&client.run("Get Wether").fails(NotFound), "\"Get Weather\"");
    assert_has(&client.run("Buro An").fails(NotFound), "Büro An");
    client.run("").fails(BadInput);
    assert!(mac.log("runs").is_empty());
}

#[test]
fn awkward_names_and_inputs_arrive_unchanged_by_every_route() {
    let awkward = [
        r#"Tip "$(id)"; Bo's \"#,
        "-e return 1",
        "--help",
        "a (50%) «b»",
        "🎵 {x}, |y|",
    ];
    for (macos, runner) in [
        ("15.5", "events"),
        ("12.7", "events"),
        ("15.5", "cli"),
        ("12.7", "cli"),
    ] {
        let shortcuts: Vec<_> = awkward
            .iter()
            .map(|name| json!({"name": name, "does": "echo"}))
            .collect();
        let mac =
            Mac::described(json!({"macos": macos, "shortcuts": shortcuts})).set("RUNNER", runner);
        let mut client = mac.connect();
        for name in awkward {
            let input = format!("{name}\n\ttwo\r\n\\n \0 end\n");
            assert_eq!(
                client
                    .call("run_shortcut", json!({"name": name, "input": input}))
                    .ok(),
                input
            );
            let run = mac.log("runs").pop().expect("a run");
            assert_eq!(
                (&run["name"], &run["input"], &run["route"]),
                (&json!(name), &json!([{"text": input}]), &json!(runner))
            );
            client.call("view_shortcut", json!({"name": name})).ok();
            assert_eq!(mac.log("opened").pop().expect("opened")["shortcut"], name);
        }
    }
}

#[test]
fn input_and_output_stay_out_of_arguments_logs_and_the_store() {
    let fails = json!({"fails": {"message": "No account for swordfish"}});
    let mac = Mac::with_shortcuts(
        json!([{"name": "Echo", "does": "echo"}, {"name": "Fail", "does": fails}]),
    )
    .set("LOG", "trace");
    let ran = mac.cli_with_stdin(&["run", "Echo", "--input", "-"], "swordfish");
    assert_has(&ran.stderr, "shortcuts.run");
    assert_lacks(&ran.stderr, "swordfish");
    assert_eq!(ran.ok(), "swordfish\n");
    mac.cli(&["run", "Fail"]).failed_with(1);
    assert_lacks(&mac.events(), "swordfish");
    assert_eq!(mac.history().len(), 2);
    assert_lacks(&json!(mac.history()).to_string(), "swordfish");
    assert_eq!(mac.temporary_files(), 0);
}

#[test]
fn a_path_in_input_stays_text_and_files_are_files() {
    let mac = Mac::sample();
    let notes = mac.home("Documents/notes.txt");
    let mut client = mac.connect();
    assert_has(
        &client
            .call("run_shortcut", json!({"name": "Echo", "input": notes}))
            .ok(),
        "put it in `files`",
    );
    client
        .call(
            "run_shortcut",
            json!({"name": "Echo", "files": "~/Documents/notes.txt"}),
        )
        .ok();
    let spaced = mac.write("Documents/a b.txt", "x");
    let url = format!("file://{}", spaced.display()).replace(' ', "%20");
    client
        .call(
            "run_shortcut",
            json!({"name": "Echo", "input": "both", "files": [url]}),
        )
        .ok();
    let inputs: Vec<_> = mac
        .log("runs")
        .iter()
        .map(|run| run["input"].clone())
        .collect();
    assert_eq!(
        inputs,
        [
            json!([{"text": notes}]),
            json!([{"file": notes}]),
            json!([{"text": "both"}, {"file": spaced}])
        ]
    );

    assert_has(
        &client
            .call(
                "run_shortcut",
                json!({"name": "Echo", "files": ["~/missing.txt"]}),
            )
            .fails(NotFound),
        "missing.txt",
    );
    assert_has(
        &client
            .call(
                "run_shortcut",
                json!({"name": "Echo", "files": ["notes.txt"]}),
            )
            .fails(BadInput),
        "not a full path",
    );
    assert_eq!(mac.log("runs").len(), 3);
}

#[test]
fn input_is_taken_up_to_its_limit_and_refused_past_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let input = "word ".repeat((16 << 20) / 5);
    assert_eq!(
        client
            .call(
                "run_shortcut",
                json!({"name": "Word Count", "input": input})
            )
            .ok(),
        ((16 << 20) / 5).to_string()
    );
    assert_has(
        &client
            .call(
                "run_shortcut",
                json!({"name": "Word Count", "input": input + "more"}),
            )
            .fails(BadInput),
        "16 MB",
    );
}

#[test]
fn errors_are_told_apart_by_number_in_any_language() {
    let japanese = "操作は許可されていません (-1743)";
    let mac = Mac::described(json!({"language": "ja", "shortcuts": [
        {"name": "Fails", "does": {"fails": {"number": -1753, "message": japanese}}},
        {"name": "Asks", "does": "cancelled"},
        {"name": "Crashes", "does": "crash"},
        {"name": "Quits", "does": {"fails": {"number": -609, "message": "gone"}}},
    ]}));
    let mut client = mac.connect();
    let failed = client.run("Fails").fails(Failed);
    assert_has(&failed, japanese);
    assert_lacks(&failed, "Automation");
    assert_has(&client.run("Asks").fails(Cancelled), "The user cancelled");
    assert_has(
        &client.run("Crashes").fails(OutcomeUnknown),
        "may still be running",
    );
    assert_has(&client.run("Quits").fails(OutcomeUnknown), "is unknown");
    mac.edit(|mac| mac["automation"] = json!("denied"));
    assert_has(
        &client.run("Fails").fails(Permission),
        "System Settings > Privacy & Security > Automation",
    );
    mac.edit(|mac| mac["automation"] = json!("unanswered"));
    assert_has(
        &client.run("Fails").fails(OutcomeUnknown),
        "permission prompt",
    );

    let kinds: Vec<_> = mac
        .history()
        .iter()
        .map(|run| run["error"].clone())
        .collect();
    assert_eq!(
        kinds,
        [
            "failed",
            "cancelled",
            "outcome_unknown",
            "outcome_unknown",
            "permission",
            "outcome_unknown"
        ]
    );
    // Nothing was retried, and no run went round the refusal through `shortcuts run`.
    assert_eq!(mac.log("runs").len(), 4);
}

#[test]
fn the_command_runner_needs_no_permission_and_reports_failures() {
    let mac = Mac::sample().set("RUNNER", "cli");
    mac.edit(|mac| {
        mac["automation"] = json!("denied");
        mac["shortcuts"]
            .as_array_mut()
            .expect("list")
            .push(json!({"name": "Asks", "does": "cancelled"}));
    });
    let mut client = mac.connect();
    assert_eq!(
        client
            .call("run_shortcut", json!({"name": "Uppercase", "input": "hi"}))
            .ok(),
        "HI"
    );
    assert_has(
        &client.run("Check Server").fails(Failed),
        "hostname could not be found",
    );
    assert_has(&client.run("Asks").fails(Cancelled), "The user cancelled");
}

#[test]
fn the_apple_events_limit_follows_ours() {
    let mac = Mac::with_shortcuts(
        json!([{"name": "Slow", "seconds": 150, "does": {"returns": ["done"]}}]),
    );
    let mut client = mac.connect();
    assert_eq!(
        client
            .call(
                "run_shortcut",
                json!({"name": "Slow", "timeout_seconds": 300})
            )
            .ok(),
        "done"
    );
    let timed_out = client.run("Slow").fails(OutcomeUnknown);
    assert_has(&timed_out, "120 s");
    assert_has(&timed_out, "may still be running");
    assert_has(
        &client
            .call(
                "run_shortcut",
                json!({"name": "Slow", "timeout_seconds": 3601}),
            )
            .fails(BadInput),
        "at most 3600",
    );
}

#[test]
fn a_listing_is_reused_and_refreshed_on_a_miss() {
    let mac = Mac::with_shortcuts(json!([{"name": "Old"}]));
    let mut client = mac.connect();
    let calls: Vec<_> = (0..10)
        .map(|_| client.start_call("run_shortcut", json!({"name": "Old"})))
        .collect();
    calls.into_iter().for_each(|id| _ = client.reply(id).ok());
    assert_eq!(mac.events().matches("\"list\"").count(), 1);

    mac.edit(|mac| mac["shortcuts"] = json!([{"name": "New", "does": {"returns": ["fresh"]}}]));
    assert_eq!(client.run("New").ok(), "fresh");
    mac.edit(|mac| mac["shortcuts"] = json!([]));
    client.run("New").fails(NotFound);
    assert_eq!(client.call("list_shortcuts", json!({})).json()["total"], 0);
}

#[test]
fn on_macos_12_duplicates_cannot_run_and_folders_still_show() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["macos"] = json!("12.7"));
    let mut client = mac.connect();
    assert_has(&client.run("Untitled").fails(BadInput), "rename one");
    let home = client
        .call("list_shortcuts", json!({"folder": "home"}))
        .json();
    assert_eq!(
        home["shortcuts"],
        json!([{"name": "Büro An", "folder": "Home"}, {"name": "Lights Off", "folder": "Home"}])
    );
}

#[test]
fn without_apples_programs_a_call_says_that_it_needs_macos() {
    let mac = Mac::sample();
    std::fs::remove_dir_all(mac.root().join("usr")).expect("remove");
    let mut client = mac.connect();
    assert_has(&client.run("Echo").fails(Unavailable), "needs macOS");
    assert_has(
        &client.call("list_shortcuts", json!({})).fails(Unavailable),
        "needs macOS",
    );
}

#[test]
fn text_comes_before_files_by_either_runner() {
    for runner in ["events", "cli"] {
        let mac = Mac::sample().set("RUNNER", runner);
        let file = mac.write("Desktop/a.dat", "a");
        let run = json!({"name": "Echo", "input": "first", "files": [file]});
        mac.connect().call("run_shortcut", run).ok();
        assert_has(&mac.log("runs")[0]["input"][0].to_string(), "first");
    }
}

#[test]
fn input_that_the_cli_cannot_take_is_not_blamed_on_an_action() {
    let mac = Mac::sample().set("RUNNER", "cli");
    let folder = json!({"name": "Echo", "files": [mac.home("Documents")]});
    let error = mac.connect().call("run_shortcut", folder).fails(Failed);
    assert_has(&error, "cannot take a folder");

    let said = "The input of the shortcut could not be processed.";
    mac.edit(|mac| {
        mac["shortcuts"] = json!([{"name": "Picky", "does": {"fails": {"message": said}}}])
    });
    assert_has(&mac.connect().run("Picky").fails(Failed), "is sandboxed");
}

#[test]
fn a_look_alike_name_runs_a_shortcut_only_if_no_other_fits_as_well() {
    let names = ["Ana’s plan", "Bo’s", "Bo's", "Al’s", "Al‘s", "Zoë’s"];
    let shortcuts = names.map(|name| json!({"name": name, "does": "echo"}));
    let mac = Mac::with_shortcuts(json!(shortcuts));
    let mut client = mac.connect();
    client.run("Al's").fails(BadInput);
    client.run("Zoe's").fails(NotFound);
    assert!(mac.log("runs").is_empty());
    let last_run = || mac.log("runs").pop().expect("a run")["name"].take();
    for (given, meant) in [
        ("ana's plan", "Ana’s plan"),
        ("Bo's", "Bo's"),
        ("Bo’s", "Bo’s"),
    ] {
        client.run(given).ok();
        assert_eq!(last_run(), meant);
    }
    client
        .call("chain_shortcuts", json!({"steps": ["Bo's", "Ana's plan"]}))
        .ok();
    assert_eq!(last_run(), "Ana’s plan");

    // The library is kept for a few seconds, and must not hide a new shortcut with the exact name.
    mac.edit(|mac| mac["shortcuts"][1]["name"] = json!("Ana's plan"));
    client.run("Ana's plan").ok();
    assert_eq!(last_run(), "Ana's plan");
}

#[test]
fn settings_take_look_alike_names_too() {
    let library = json!([{"name": "Ana’s", "folder": "Bo’s"}, {"name": "Other"}]);
    for only in ["Ana's", "Ana’s", "Bo's/*"] {
        let mac = Mac::with_shortcuts(library.clone()).set("SHORTCUTS", only);
        let mut client = mac.connect();
        client.run("Ana's").ok();
        client.run("Other").fails(NotFound);
    }
    let mac = Mac::with_shortcuts(library).set("DENY", "shortcut:Ana's");
    mac.connect().run("Ana’s").fails(Refused);
}

#[test]
fn results_that_share_a_file_time_keep_their_order() {
    let written = [
        "Dictionary.json",
        "Text.txt",
        "A long name.png",
        "Text 2.txt",
        "Text 10.txt",
    ];
    // A disk that reuses inode numbers can give a later copy a lower one.
    let reused = [
        "Dictionary.json",
        "Text 10.txt",
        "A long name.png",
        "Text.txt",
        "Text 2.txt",
    ];
    for by_inode in [written, reused] {
        let (folder, time) = (tempfile::tempdir().expect("a folder"), SystemTime::now());
        let create = |name| {
            let path = folder.path().join(format!("{name}.new"));
            let file = File::create(&path).expect("a file");
            file.set_modified(time).expect("a time");
            (file.metadata().expect("metadata").ino(), path)
        };
        let mut files = written.map(create);
        files.sort();
        for ((_, path), name) in files.iter().zip(by_inode) {
            fs::rename(path, folder.path().join(name)).expect("a rename");
        }
        let expected = written.map(|name| folder.path().join(name));
        assert_eq!(
            files_in_written_order(folder.path()).expect("files"),
            expected
        );
    }
}
