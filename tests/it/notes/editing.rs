use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use serde_json::json;

use super::{APP, id, stored, with_disk_access};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, seeded};

#[test]
fn a_note_is_created_from_markdown_with_its_title_once() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let text = "One **two**\nthree\n\n[four](https://example.com/)\n\n- a\n  - b\n\n| x | y |\n| - | - |\n| 1 | 2 |";
    for arguments in [
        json!({"title": "Plan", "text": text}),
        json!({"title": "Plan", "text": format!("# Plan\n{text}")}),
        json!({"text": format!("# Plan\n{text}")}),
    ] {
        let made = client.call("notes_create", arguments).json();
        assert_eq!(
            (&made["title"], &made["folder"]),
            (&json!("Plan"), &json!("iCloud/Notes"))
        );
        assert_eq!(
            client.call("notes_get", json!({"id": made["id"]})).json()["text"],
            format!("# Plan\n\n{text}")
        );
    }
    assert_has(
        &client
            .call("notes_create", json!({"text": " "}))
            .fails(BadInput),
        "Give a",
    );
    let boxes = client.call("notes_create", json!({"text": "- [ ] milk"}));
    assert_has(&boxes.texts().concat(), "cannot be given a checklist");
}

#[test]
fn markdown_of_any_depth_keeps_its_text() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for marks in [">".repeat(30_000), "> ".repeat(10_000), "- ".repeat(5_000)] {
        let made = client
            .call(
                "notes_create",
                json!({"title": "Deep", "text": marks + "down"}),
            )
            .json();
        let read = client.call("notes_get", json!({"id": made["id"]})).ok();
        assert_has(&read, "down");
    }
}

#[test]
fn any_title_or_text_stays_text() {
    let mac = Mac::sample();
    let client = RefCell::new(mac.connect());
    let text =
        r#"a(<script>|<img src=x>|</h1>|&amp;|!\[a\]\(https://example\.com\)|["'\\<>&é😀*])*"#;
    let mut runner = TestRunner::new(Config {
        cases: 24,
        ..seeded()
    });
    let result = runner.run(&text, |text| {
        let made = client
            .borrow_mut()
            .call(
                "notes_create",
                json!({"title": text, "text": format!("b{text}")}),
            )
            .json();
        prop_assert_eq!(&made["title"], &json!(text));
        Ok(())
    });
    assert_eq!(result, Ok(()));
    let made = json!(
        mac.content(APP)["notes"].as_array().expect("notes")[10..]
            .iter()
            .map(|note| &note["body"])
            .collect::<Vec<_>>()
    );
    for tag in ["<script", "<img"] {
        assert_lacks(&made.to_string(), tag);
    }
}

#[test]
fn a_replacement_returns_what_undoes_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client
        .action(
            "notes.append",
            json!({"id": "Ideas", "text": "Buy *paint*"}),
        )
        .ok();
    let before = client.call("notes_get", json!({"id": "Ideas"})).json()["text"].take();
    assert_eq!(
        before,
        "# Ideas\n\nA shed for the **garden**\nLearn piano\n\nR&D day\nBuy *paint*"
    );
    let mut edited = client
        .action("notes.replace", json!({"id": "Ideas", "text": "None"}))
        .json();
    assert_eq!(
        (&edited["title"], &edited["unchanged"]),
        (&json!("Ideas"), &json!(null))
    );
    assert_eq!(
        client
            .action(
                "notes.replace",
                json!({"id": "Ideas", "text": "# Later\nNone"})
            )
            .json()["title"],
        "Later"
    );
    edited["previous"]["id"] = json!(id(100));
    client
        .action("notes.replace", edited["previous"].take())
        .ok();
    assert_eq!(
        client.call("notes_get", json!({"id": "Ideas"})).json()["text"],
        before
    );
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn a_checklist_an_image_and_a_locked_note_survive() {
    for granted in [true, false] {
        let mac = with_disk_access(granted);
        let before = mac.content(APP);
        let mut client = mac.connect();
        for action in ["notes.append", "notes.replace"] {
            let mut refusal = |note, kind| {
                client
                    .action(action, json!({"id": note, "text": "x"}))
                    .fails(kind)
            };
            assert_has(&refusal("Whiteboard", Failed), "has an attachment");
            assert_has(&refusal("Passwords", Failed), "is locked");
            assert_has(&refusal("Old ideas", BadInput), "Recently Deleted");
            assert_eq!(
                refusal("Groceries", if granted { Failed } else { Refused })
                    .contains("has a checklist"),
                granted
            );
        }
        assert_eq!(mac.content(APP), before);
        assert_eq!(
            json!(mac.log("dialogs"))
                .to_string()
                .contains("loses its ticks"),
            !granted
        );
    }
}

#[test]
fn highlights_are_never_lost_unasked() {
    for granted in [true, false] {
        let mac = with_disk_access(granted);
        let mut client = mac.connect();
        for action in ["notes.append", "notes.replace"] {
            let error = client
                .action(action, json!({"id": id(107), "text": "x"}))
                .fails(if granted { Failed } else { Refused });
            assert_eq!(error.contains("has highlighted text"), granted);
        }
        assert_eq!(stored(&mac, 107)["$highlights"], true);
        let dialogs = mac.log("dialogs");
        assert_eq!(
            json!(dialogs).to_string().contains("If it has highlights"),
            !granted
        );

        // What was written from here has none, until someone else edits it.
        let made = client
            .call("notes_create", json!({"text": "Log\n\n- one"}))
            .json();
        let more = json!({"id": made["id"], "text": "two"});
        for _ in 0..2 {
            client.action("notes.append", more.clone()).ok();
        }
        assert_eq!(mac.log("dialogs"), dialogs);
        mac.edit_content(APP, |content| {
            content["notes"][10]["modification date"] =
                json!({"$date": "2031-01-01T00:00:00.000Z"});
        });
        client.action("notes.append", more).fails(Refused);
        assert_eq!(mac.log("dialogs").len(), dialogs.len() + 1);
    }
}

#[test]
fn an_edit_asks_only_where_something_could_be_lost_or_is_shared() {
    let effect = |mac: &Mac, note: &str| {
        let arguments = json!({"action": "notes.append", "arguments": {"id": note, "text": "x"}, "preview": true});
        mac.connect().call("run_action", arguments).json()["effect"].take()
    };
    let (mac, without) = (with_disk_access(true), with_disk_access(false));
    assert_eq!(effect(&mac, "Crème brûlée"), "write");
    assert_eq!(effect(&without, "Crème brûlée"), "delete");
    assert_eq!(effect(&without, "Ideas"), "delete");
    assert_eq!(effect(&without, "Parking"), "write");
    assert_eq!(effect(&mac, "Holiday plan"), "send");
    mac.edit_content(APP, |content| {
        // The database has not seen this edit, which may have made a checklist.
        content["notes"][2]["modification date"] = json!({"$date": "2031-01-01T00:00:00.000Z"});
        content["notes"][0]["$plaintext"] = json!("Ideas\nWhat the body leaves out");
        content["notes"][5]["body"] = json!("<div><u>Hotel</u></div>");
    });
    assert_eq!(effect(&mac, "Crème brûlée"), "delete");
    assert_eq!(effect(&mac, "Ideas"), "delete");
    assert_eq!(effect(&mac, "Holiday plan"), "send");
    // It is a loss too, which allowing the send does not allow.
    let addition = json!({"id": "Holiday plan", "text": "x"});
    let mac = mac.set("ALLOW", "send");
    mac.connect()
        .action("notes.append", addition)
        .fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "underlined");
}

#[test]
fn a_shared_folder_is_not_written_to_unasked() {
    let mac = Mac::sample();
    let before = mac.content(APP);
    let mut client = mac.connect();
    client
        .call(
            "notes_create",
            json!({"text": "secret", "folder": "Family"}),
        )
        .fails(Refused);
    client
        .action("notes.move", json!({"ids": ["Ideas"], "folder": "Family"}))
        .fails(Refused);
    client
        .action(
            "notes.create_folder",
            json!({"name": "secret", "parent": "Family"}),
        )
        .fails(Refused);
    client
        .action("notes.trash", json!({"ids": ["Holiday plan"]}))
        .fails(Refused);
    assert_eq!((mac.log("dialogs").len(), mac.content(APP)), (4, before));
}

#[test]
fn an_ignored_or_interrupted_edit_says_so() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["notes"][0]["$readOnly"] = json!(true)
    });
    let mut client = mac.connect();
    assert_has(
        &client
            .action(
                "notes.replace",
                json!({"id": "Ideas", "text": "Learn piano"}),
            )
            .fails(Failed),
        "ignored the edit",
    );
    mac.edit_app(APP, json!({"crash": "writes"}));
    let error = client
        .action("notes.append", json!({"id": id(106), "text": "once"}))
        .fails(OutcomeUnknown);
    assert_has(&error, "may or may not");
    assert_has(&error, "The budget is agreed.");
    assert_eq!(
        stored(&mac, 106)["body"]
            .to_string()
            .matches("once")
            .count(),
        1
    );
}

#[test]
fn formatting_that_an_edit_would_lose_for_good_is_asked_about() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (line, effects) in [
        ("<h2>Monday</h2>", ["delete", "delete"]),
        (r#"<a href="things:///x">Task</a>"#, ["delete", "delete"]),
        (
            r##"<font color="#FF0000">Late</font></div><div>Later"##,
            ["write", "write"],
        ),
        (
            r#"<b><span style="font-size: 18px">Ours</span></b>"#,
            ["write", "write"],
        ),
    ] {
        mac.edit_content(APP, |content| {
            content["notes"][0]["body"] =
                json!(format!("<div><h1>Ideas</h1></div>\n<div>{line}</div>"));
        });
        let found = ["notes.append", "notes.replace"].map(|action| {
            let arguments = json!({"action": action, "arguments": {"id": "Ideas", "text": "x"}, "preview": true});
            client.call("run_action", arguments).json()["effect"].take()
        });
        assert_eq!(found, effects, "{line}");
    }
    let read = client.call("notes_get", json!({"id": "Ideas"})).json();
    assert_eq!(read["text"], "# Ideas\n\n## Ours");
}

#[test]
fn a_line_that_looks_like_a_links_definition_is_not_dropped() {
    let mac = Mac::sample();
    let text = "[Ann]: hello\n[Ann]: see you\n\n- [10:30]: arrived\n\n`[a]: b` [map][1]\n\n[1]: https://example.com/\n[2]: https://example.org/";
    mac.connect()
        .action("notes.append", json!({"id": "Ideas", "text": text}))
        .ok();
    let body = stored(&mac, 100)["body"].take();
    for kept in [
        "[Ann]: hello",
        "[Ann]: see you",
        "[10:30]: arrived",
        "[a]: b",
        "[map][1]",
        "[1]: https://example.com/",
        "[2]: https://example.org/",
    ] {
        assert_has(body.as_str().expect("a body"), kept);
    }
}

#[test]
fn a_block_quote_or_a_link_that_the_html_lacks_is_never_lost_unasked() {
    for (key, value, risk) in [
        ("$quoted", json!(true), "Its block quotes"),
        ("$link", json!("https://shed.example/"), "Its links"),
    ] {
        let mac = Mac::sample();
        mac.edit_content(APP, |content| content["notes"][0][key] = value.clone());
        let mut client = mac.connect();
        // This brings the database up to date.
        client
            .action("notes.move", json!({"ids": ["Ideas"], "folder": "Recipes"}))
            .ok();
        for (turn, action) in ["notes.append", "notes.replace"].into_iter().enumerate() {
            client
                .action(action, json!({"id": "Ideas", "text": "x"}))
                .fails(Refused);
            assert_has(&mac.log("dialogs")[turn].to_string(), risk);
        }
        assert_eq!(stored(&mac, 100)[key], value);
        assert_eq!(mac.temporary_files(), 0);
    }
}

#[test]
fn a_note_whose_stored_form_cannot_be_read_is_asked_about() {
    // The last is a sound gzip of a field that claims five bytes and has none.
    let cut_short = "x'1f8b080000000000020313620500a396474902000000'";
    for data in ["NULL", "x'00'", "substr(ZDATA, 1, 30)", cut_short] {
        let mac = Mac::sample();
        let file = mac.home("Library/Group Containers/group.com.apple.notes/NoteStore.sqlite");
        rusqlite::Connection::open(file)
            .and_then(|store| {
                store.execute_batch(&format!("UPDATE ZICNOTEDATA SET ZDATA = {data}"))
            })
            .expect("store");
        mac.connect()
            .action("notes.append", json!({"id": "Ideas", "text": "x"}))
            .fails(Refused);
        assert_has(&mac.log("dialogs")[0].to_string(), "could not be read");
    }
}

#[test]
fn a_semicolon_after_a_quotation_mark_or_a_bracket_is_kept() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let made = client
        .call(
            "notes_create",
            json!({"text": "Code\n\n`a = \"b\"; List<c>; d &;`"}),
        )
        .json();
    let more = json!({"id": made["id"], "text": "`say \"hello\";`"});
    client.action("notes.append", more).ok();
    let read = client.call("notes_get", json!({"id": made["id"]})).json();
    for kept in [r#"a = "b"; List<c>; d &;"#, r#"say "hello";"#] {
        assert_has(read["text"].as_str().expect("text"), kept);
    }
}

#[test]
fn an_addition_replaces_nothing_and_is_undone_by_a_replacement() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let ideas = json!({"id": "Ideas"});
    let before = client.call("notes_get", ideas.clone()).json()["text"].take();
    let added = client.action("notes.append", json!({"id": "Ideas", "text": "Paint"}));
    assert_eq!(added.json().get("previous"), None);
    let now = client.call("notes_get", ideas.clone()).json()["text"].take();
    let without = now.as_str().and_then(|text| text.strip_suffix("Paint"));
    client
        .action("notes.replace", json!({"id": "Ideas", "text": without}))
        .ok();
    assert_eq!(client.call("notes_get", ideas).json()["text"], before);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn words_that_occur_once_are_replaced_and_the_rest_is_left_alone() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut replace = |old: &str, text: &str| {
        client.action(
            "notes.replace",
            json!({"id": "Ideas", "old": old, "text": text}),
        )
    };
    for (old, problem, kind) in [
        ("ar", "not in", NotFound),
        ("amp", "not in", NotFound),
        ("div", "not in", NotFound),
        ("the garden", "one style", NotFound),
    ] {
        assert_has(&replace(old, "x").fails(kind), problem);
    }
    replace("garden", "yard").ok();
    replace("R&D", "<i>").ok();
    let body = stored(&mac, 100)["body"].to_string();
    for kept in ["A shed for the <b>yard</b>", "Learn piano", "&lti&gt day"] {
        assert_has(&body, kept);
    }
}

#[test]
fn old_is_never_a_part_of_a_number_or_one_of_two_that_overlap() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let note = json!({"title": "Sums", "text": "pay 1000 or 1.50, code x x x"});
    let id = client.action("notes.create", note).json()["id"].clone();
    let mut replace =
        |old| client.action("notes.replace", json!({"id": id, "old": old, "text": "7"}));
    assert_has(&replace("00").fails(NotFound), "not in the note");
    assert_has(&replace("1.5").fails(NotFound), "not in the note");
    assert_has(&replace("x x").fails(BadInput), "2 times");
    replace("1000").ok();
    assert_has(
        &client.action("notes.get", json!({"id": id})).ok(),
        "pay 7 or 1.50",
    );
}

#[test]
fn additions_to_one_note_from_two_servers_at_once_all_land() {
    let code = "await Promise.all(['a', '- b', 'c'].map(line => \
                notes.append({id: 'Ideas', text: `${line}-SERVER`})))";
    for granted in [true, false] {
        let mac = with_disk_access(granted);
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
        let mut clients = [mac.connect(), mac.connect()];
        let calls = [0, 1].map(|server| {
            let code = code.replace("SERVER", &server.to_string());
            clients[server].start_call("run_workflow", json!({"code": code}))
        });
        for (client, call) in clients.iter_mut().zip(calls) {
            client.reply(call).ok();
        }
        let body = stored(&mac, 100)["body"].to_string();
        for line in ["a-0", "b-0", "c-0", "a-1", "b-1", "c-1", "Learn piano"] {
            assert_eq!(body.matches(line).count(), 1, "{line} in {body}");
        }
        assert!(granted || !mac.log("dialogs").is_empty());
    }
}
