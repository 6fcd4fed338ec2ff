//! Many changes take one dialog, and Cancel stops them all.

use serde_json::{Value, json};

use super::{mail_to, reminders, renaming};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn archiving_many_mails_and_renaming_80_files_takes_two_dialogs() {
    let mails = 30;
    let mac = Mac::sample().with_files(80).answering("Allow");
    mac.edit_content("com.apple.mail", |content| {
        let messages = content["$messages"].as_array_mut().expect("messages");
        let first = messages[0].clone();
        messages.extend((1..=mails).map(|number| {
            let mut copy = first.clone();
            copy["id"] = json!(number);
            copy["message id"] = json!(format!("copy-{number}@example.com"));
            copy["subject"] = json!("Old bulletin");
            copy
        }));
    });
    let mut client = mac.connect();
    let archiving = "const found = await mail.search({subject: 'Old bulletin'});
        const {results} = await mail.move({ids: found.map(it => it.id), mailbox: 'archive'});
        results.filter(it => !it.error).length";
    let mut reply = client.workflow(archiving);
    while reply.texts()[0].starts_with("Not finished") {
        reply = client.call("get_job", json!({"job": reply.job()}));
    }
    assert_eq!(reply.json(), mails);
    assert_has(&mac.last_text(), &format!("Move {mails} messages in Mail?"));
    client.workflow(&renaming(0, 80)).ok();
    assert_eq!((mac.dialogs(), mac.renamed()), (2, 80));
}

#[test]
fn a_workflow_asks_once_with_its_nested_and_concurrent_calls() {
    let nested = |first, end| format!("workflows.run({{code: {}}})", json!(renaming(first, end)));
    let at_once = "await Promise.all([...Array(90).keys()].map(n => \
        finder.rename({path: `~/Work/${n}.txt`, name: `new${n}.txt`})))";
    for code in [
        renaming(0, 90),
        at_once.to_owned(),
        format!("await {}; {}", nested(0, 40), renaming(40, 90)),
        format!("await Promise.all([{}, {}])", nested(0, 45), nested(45, 90)),
    ] {
        let mac = Mac::sample().with_files(90).answering("Allow");
        mac.connect().workflow(&code).ok();
        assert_eq!((mac.dialogs(), mac.renamed()), (1, 90), "{code}");
        // Calls that are still under way are not yet listed as done.
        let done = if code.contains("Promise.all") {
            ""
        } else {
            "25 items (rename)"
        };
        assert_has(
            &mac.last_text(),
            &format!("This workflow has changed so far:\nFinder: {done}"),
        );
        assert_has(&mac.last_text(), "Allow covers the rest of this workflow");
    }
}

#[test]
fn allow_covers_neither_a_send_nor_the_next_workflow() {
    let mac = Mac::sample().with_files(60).answering("Allow");
    let mut client = mac.connect();
    let code = format!("{} await mail.send({})", renaming(0, 30), mail_to(1));
    client.workflow(&code).ok();
    assert_eq!(mac.dialogs(), 2);
    assert_has(&mac.last_text(), "To: p0@example.com");
    mac.answer("Cancel");
    let error = client.workflow(&renaming(30, 60)).fails(Refused);
    assert_has(&error, "finder.rename ×25");
    assert_eq!((mac.dialogs(), mac.renamed()), (3, 55));
}

#[test]
fn approval_starts_the_count_afresh() {
    let mac = Mac::sample().with_files(52).answering("Allow");
    let mut client = mac.connect();
    for number in 0..52 {
        client.rename_file(number).ok();
        assert_eq!(mac.dialogs(), (number + 1) / 26, "file {number}");
    }
    assert_lacks(&mac.last_text(), "workflow");
}

#[test]
fn calls_that_waited_for_an_approval_are_counted_after_it() {
    let mac = Mac::sample().answering("wait");
    let mut client = mac.connect();
    client.action("reminders.create", reminders(25)).ok();
    let first = client.start_action("reminders.create", reminders(1));
    mac.await_dialogs(1);
    let others = [20, 20].map(|count| client.start_action("reminders.create", reminders(count)));
    mac.answer("Allow");
    for call in others.into_iter().chain([first]) {
        client.reply(call).ok();
    }
    assert_eq!(mac.dialogs(), 2);
}

#[test]
fn a_large_batch_is_shown_as_counts_and_what_was_approved_does_not_count() {
    let mac = Mac::sample().with_files(25).answering("Allow");
    let mut client = mac.connect();
    client.action("reminders.create", reminders(40)).ok();
    let text = mac.last_text();
    assert_has(
        &text,
        "Add 40 reminders?\nReminders: 40 items (create)\nReminder: ",
    );
    assert_has(&text, "Task 4");
    assert_has(&text, "\n…and 35 more\n");
    assert_lacks(&text, "Task 5");

    let found = client.workflow("(await reminders.search({query: 'Task'})).map(it => it.id)");
    client
        .action("reminders.delete", json!({"ids": found.json()}))
        .ok();
    assert_has(&mac.last_text(), "Reminders: 40 items (delete)");
    assert_has(&mac.last_text(), "cannot be undone");
    client.workflow(&renaming(0, 25)).ok();
    assert_eq!(mac.dialogs(), 2);
}

#[test]
fn what_a_rule_allows_does_not_count() {
    let mac = Mac::sample()
        .with_files(25)
        .set("ALLOW", "reminders.create");
    let mut client = mac.connect();
    client.action("reminders.create", reminders(40)).ok();
    client.workflow(&renaming(0, 25)).ok();
    assert_eq!(mac.dialogs(), 0);
}

#[test]
fn creations_count_and_passing_changes_do_not() {
    for (call, asks) in [
        ("notes.create({title: `Note ${n}`, text: 'x'})", true),
        ("finder.create_folder({path: `~/Work/${n}`})", true),
        (
            "finder.copy({paths: [`~/Work/${n}.txt`], folder: '~/Desktop'})",
            true,
        ),
        (
            "calendar.create({title: `E${n}`, start: 'tomorrow 9:00'})",
            true,
        ),
        ("contacts.create({first_name: `P${n}`})", true),
        (
            "mail.draft({to: 'a@example.com', subject: `S${n}`, text: 'x'})",
            true,
        ),
        ("music.create_playlist({name: `List ${n}`})", true),
        ("finder.create_folder({path: '~/Work'})", false),
        ("finder.reveal({path: '~/Work/0.txt'})", false),
    ] {
        let mac = Mac::sample().with_files(2);
        let mut client = mac.connect();
        client.action("reminders.create", reminders(24)).ok();
        client.workflow(&format!("const n = 0; await {call}")).ok();
        let second = client.workflow(&format!("const n = 1; await {call}"));
        _ = if asks {
            second.fails(Refused)
        } else {
            second.ok()
        };
        assert_eq!(mac.dialogs(), usize::from(asks), "{call}");
    }
}

#[test]
fn recipients_and_attachments_are_never_cut() {
    let mac = Mac::sample().with_files(30).answering("Allow");
    let mut client = mac.connect();
    let mut attaching = mail_to(1);
    attaching["files"] = (0..30).map(|n| format!("~/Work/{n}.txt")).collect();
    for mail in [mail_to(30), attaching] {
        assert_has(
            &client.action("mail.send", mail).fails(Refused),
            "too big to show",
        );
    }
    client.action("mail.send", mail_to(20)).ok();
    assert_eq!(mac.last_text().matches("To: p").count(), 20);
    assert_eq!(mac.dialogs(), 1);
}

#[test]
fn cancel_says_what_separate_calls_did_and_how_to_undo_it() {
    let mac = Mac::sample().with_files(30);
    let mut client = mac.connect();
    let before = jiff::Timestamp::now().as_millisecond();
    client.action("reminders.create", reminders(20)).ok();
    let after = jiff::Timestamp::now().as_millisecond();
    let paths = ["~/Work/29.txt", "~/Work/missing.txt"];
    client
        .action(
            "finder.move",
            json!({"paths": paths, "folder": "~/Desktop"}),
        )
        .ok();
    (0..4).for_each(|number| _ = client.rename_file(number).ok());

    let error = client.rename_file(4).fails(Refused);
    let finder = "Finder: 1 item (move), 4 items (rename)\n";
    assert_has(
        &mac.last_text(),
        &format!("{finder}Reminders: 20 items (create)"),
    );
    assert_has(&error, &format!("- {finder}- Reminders: 20 items (create)"));
    let (_, call) = error
        .split_once("call undo ")
        .expect("the call that undoes");
    let call: Value = serde_json::from_str(call.trim_end_matches('.')).expect("JSON");
    let since: jiff::Timestamp = call["since"]
        .as_str()
        .expect("since")
        .parse()
        .expect("a time");
    assert!(
        (before..=after).contains(&since.as_millisecond()),
        "{since}"
    );
    // Cancel makes no room.
    client.rename_file(4).fails(Refused);
    assert_eq!((mac.dialogs(), mac.renamed()), (2, 4));
    let undoing = client.action("changes.search", call).json();
    assert_eq!(undoing["changes"].as_array().map(Vec::len), Some(6));
}

#[test]
fn cancel_dismisses_the_dialogs_behind_it_but_not_later_ones() {
    let mac = Mac::sample().answering("wait");
    let mut client = mac.connect();
    let first = client.start_action("mail.send", mail_to(1));
    mac.await_dialogs(1);
    let waiting = [
        client.start_action("mail.send", mail_to(2)),
        client.start_action("reminders.create", reminders(30)),
        client.start_action("safari.open", json!({"url": "example.com"})),
    ];
    // Once a later call has been answered, those have begun.
    client
        .action("finder.list", json!({"path": "~/Documents"}))
        .ok();
    mac.answer("Cancel");
    assert_has(&client.reply(first).fails(Refused), "chose Cancel");
    for call in waiting {
        assert_has(&client.reply(call).fails(Refused), "was waiting behind");
    }
    assert_eq!(mac.dialogs(), 1);
    mac.answer("Allow");
    client.action("mail.send", mail_to(1)).ok();
    assert_eq!(mac.dialogs(), 2);
}
