//! Where a workflow could do less, or more, than it says.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::titles;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn a_loop_that_is_read_in_pages_skips_nothing_that_it_changes() {
    let mac = Mac::sample();
    fs::create_dir(mac.home("Many")).expect("folder");
    for number in 0..20_010 {
        fs::File::create(mac.home(&format!("Many/{number:05}"))).expect("file");
    }
    let code = "const seen = new Set();
        for await (const { path } of finder.list({folder: '~/Many'}))
            if (seen.add(path).size % 5000 === 1) await finder.move({paths: [path], folder: '~/Desktop'});
        seen.size";
    let file = mac.write("loop.js", code);
    let seen = mac.cli(&["workflow", file.to_str().expect("path")]).json();
    assert_eq!(seen, 20_010);
    assert!(mac.home("Desktop/20000").exists());
}

#[test]
fn a_loop_over_objects_without_ids_skips_nothing_that_it_deletes() {
    let mac = Mac::sample().set("ALLOW", "apps.delete");
    mac.edit_content("org.example.librarycard", |content| {
        let note = |number| json!({"name": format!("Slip {number}"), "text": ""});
        content["notes"] = (0..20_010).map(note).collect();
    });
    let code = "const app = 'Library Card', seen = new Set();
        for await (const { name, ref } of apps.get({app, path: 'notes', properties: ['name']}))
            if (seen.add(name).size === 1) await apps.delete({app, path: ref});
        seen.size";
    let file = mac.write("loop.js", code);
    let seen = mac.cli(&["workflow", file.to_str().expect("path")]).json();
    assert_eq!(seen, 20_010);
}

#[test]
fn an_input_that_was_not_given_never_widens_a_call() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for code in [
        "await notes.search({query: input.word})",
        "const {word} = input; await shortcuts.list(); await notes.search({query: word})",
        "await notes.search({query: input.word?.trim()})",
        "await notes.search(input.word)",
        "await notes.create({title: `About ${input.word}`})",
    ] {
        assert_has(
            &client.workflow(code).fails(Failed),
            "input.word was not given",
        );
    }
    assert!(titles(&mut client, "undefined").is_empty());
    let all = client.workflow("(await notes.search()).total").json();
    for code in [
        "(await notes.search({query: input.word ?? null})).total",
        "(await notes.search({limit: input.most || 5, cursor: undefined})).total",
        "const {most = 5} = input; (await notes.search({limit: most, cursor: undefined})).total",
    ] {
        assert_eq!(client.workflow(code).json(), all, "{code}");
    }
    let saved = json!({"name": "count", "description": "Counts.", "code": "(await notes.search({query: input.word ?? null})).total",
        "parameters": [{"name": "word", "optional": true}]});
    client.action("workflows.save", saved).ok();
    assert_eq!(client.action("workflow.count", json!({})).json(), all);
}

#[test]
fn a_thrown_null_is_called_that() {
    let mac = Mac::sample();
    assert_has(
        &mac.connect().workflow("throw null").fails(Failed),
        "It threw null",
    );
}

#[test]
fn a_nested_preview_lists_its_own_changes() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let inner =
        "await workflows.run({code: 'await notes.create({title: `Tried`}); 1', preview: true})";
    let preview = client.workflow(inner).json();
    assert_eq!(
        (&preview["changes"][0]["action"], &preview["result"]),
        (&json!("notes.create"), &json!(1))
    );
    assert_lacks(
        &client.workflow(&format!("{inner}; throw 1")).fails(Failed),
        "Until then",
    );
    assert!(titles(&mut client, "Tried").is_empty());
}

#[test]
fn calling_a_saved_workflow_reads_no_other() {
    let mac = Mac::sample();
    mac.write(
        ".shortcuts-mcp/workflows/one.json",
        r#"{"description": "One.", "code": "1"}"#,
    );
    // Whatever read this would wait for ever.
    let pipe = Command::new("mkfifo")
        .arg(mac.store("workflows/other.json"))
        .status();
    assert!(pipe.expect("mkfifo").success());
    assert_eq!(mac.connect().workflow("await workflow.one()").json(), 1);
}

#[test]
fn a_missing_input_is_not_blamed_for_a_word_in_later_text() {
    let code = "const loud = input.verbose; await shortcuts.list();
        (await notes.create({title: 'C', text: 'It is undefined'})).title + (loud ? '!' : '')";
    assert_has(&Mac::sample().connect().workflow(code).ok(), "C");
}

#[test]
fn a_few_changes_are_listed_and_many_only_counted() {
    let mac = Mac::sample().set("ALLOW", "reminders.create");
    let mut client = mac.connect();
    let mut make = |count| {
        let code = format!(
            "for (let n = 0; n < {count}; n++) await reminders.create({{title: 'Task ' + n}})"
        );
        client.workflow(&code).ok()
    };
    assert_has(&make(2), "Task 1");
    let many = make(24);
    assert!(
        many.contains("reminders.create ×24") && !many.contains("Task"),
        "{many}"
    );
}

#[test]
fn a_sandbox_that_is_killed_as_it_is_reused_costs_no_call() {
    use rustix::process::{Signal, kill_process};
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.workflow("1").ok();
    let [sandbox] = client.children()[..] else {
        panic!("not one child")
    };
    kill_process(sandbox, Signal::STOP).expect("stop");
    let call = client.start_call("run_workflow", json!({"code": "2"}));
    client.action("workflows.search", json!({})).ok();
    kill_process(sandbox, Signal::KILL).expect("kill");
    assert_eq!(client.reply(call).ok(), "2");
}
