//! A preview says whether the run that follows it will ask.

use serde_json::{Value, json};

use super::{mail_to, reminders, renaming};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, Reply, assert_has};

fn preview_workflow(client: &mut Client, code: &str) -> Reply {
    client.call("run_workflow", json!({"code": code, "preview": true}))
}

fn with_post() -> Mac {
    Mac::with_shortcuts(json!([{"name": "Post"}, {"name": "Trim"}])).answering("Allow")
}

#[test]
fn a_workflows_preview_marks_the_changes_that_its_run_asks_about() {
    let post = "await shortcuts.run({name: 'Post', input: 'x'});";
    let nested = format!("await workflows.run({{code: {}}});", json!(renaming(0, 20)));
    let send = format!("await mail.send({});", mail_to(1));
    for (code, asking) in [
        (renaming(0, 25), vec![]),
        (renaming(0, 60), vec![25]),
        (format!("{nested} {}", renaming(20, 30)), vec![25]),
        (format!("{send} {send}"), vec![0, 1]),
        (post.to_owned(), vec![]),
        (format!("await notes.search(); {post} {post}"), vec![0]),
        // The preview's own read is real, so the run that follows starts with it.
        (format!("{post} await notes.search();"), vec![0]),
    ] {
        let mac = with_post().with_files(60);
        let mut client = mac.connect();
        let only_flags = format!(
            "const {{changes, asks_user}} = await workflows.run({{code: {}, preview: true}});
            return [asks_user, changes.flatMap((it, n) => it.asks_user === false ? [] : [n])]",
            json!(code)
        );
        let foreseen = json!([!asking.is_empty(), asking]);
        assert_eq!(client.workflow(&only_flags).json(), foreseen, "{code}");
        assert_eq!((mac.dialogs(), mac.renamed()), (0, 0));
        client.workflow(&code).ok();
        assert_eq!(mac.dialogs(), asking.len(), "{code}");
    }
}

#[test]
fn a_preview_starts_from_the_count_and_adds_nothing_to_it() {
    let mac = Mac::sample().with_files(3);
    let mut client = mac.connect();
    client.action("reminders.create", reminders(23)).ok();
    for _ in 0..2 {
        for (count, asks) in [(2, false), (3, true)] {
            let single = client.preview_of("reminders.create", reminders(count));
            assert_eq!(single.json()["asks_user"], asks);
            let looping = preview_workflow(&mut client, &renaming(0, count));
            assert_eq!(looping.json()["asks_user"], asks);
        }
    }
    client.workflow(&renaming(0, 2)).ok();
}

#[test]
fn a_chains_preview_follows_what_was_read_and_answered() {
    let mac = with_post();
    let mut client = mac.connect();
    let chain = json!({"steps": ["Trim", "Post"], "input": "x"});
    let asks = |client: &mut Client| {
        client.preview_of("shortcuts.chain", chain.clone()).json()["asks_user"].take()
    };
    assert_eq!(asks(&mut client), false);
    client.action("notes.search", json!({})).ok();
    assert_eq!(asks(&mut client), true);
    client.action("shortcuts.chain", chain.clone()).ok();
    assert_eq!((asks(&mut client), mac.dialogs()), (json!(false), 1));
}

#[test]
fn a_dialog_about_a_read_or_a_look_up_counts() {
    let mac = Mac::sample().answering("Allow").set("ASK", "notes.folders");
    let mut client = mac.connect();
    let note = client.preview_of("notes.create", json!({"title": "A", "text": "b"}));
    assert_eq!(note.json()["asks_user"], true);
    let reading = preview_workflow(&mut client, "await system.read_clipboard()").json();
    assert_eq!(
        (&reading["asks_user"], &reading["changes"]),
        (&json!(true), &json!([]))
    );
    let mac = mac.set("ASK", "workflows.run");
    assert_eq!(
        preview_workflow(&mut mac.connect(), "1").json()["asks_user"],
        true
    );
}

#[test]
fn a_preview_fails_where_the_dialog_could_not_be_shown() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let refusal = client.action("mail.send", mail_to(30)).fails(Refused);
    assert_eq!(
        client.preview_of("mail.send", mail_to(30)).fails(Refused),
        refusal
    );
    let code = format!("await mail.send({})", mail_to(30));
    assert_has(
        &preview_workflow(&mut client, &code).fails(Refused),
        &refusal,
    );
    let mac = mac.set("ALLOW", "to:*@example.com");
    let allowed = mac.connect().preview_of("mail.send", mail_to(30));
    assert_eq!(allowed.json()["asks_user"], false);
}

#[test]
fn a_call_whose_arguments_are_not_known_is_not_said_to_go_unasked() {
    let code = "const note = await notes.create({title: 'A', text: 'b'});
        await mail.send({to: 'a@example.com', subject: 'Hi', text: `${note.id}`})";
    let mac = Mac::sample();
    let shown = preview_workflow(&mut mac.connect(), code).json();
    assert_eq!(shown["changes"][0]["asks_user"], false);
    assert_eq!(shown.get("asks_user"), Some(&Value::Null));
    let mac = mac.set("DENY", "mail.send");
    assert_has(
        &preview_workflow(&mut mac.connect(), code).fails(Refused),
        "SHORTCUTS_MCP_DENY",
    );
}
