//! Code as small models write it.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, seeded};

#[test]
fn each_habit_gives_the_result_that_was_meant() {
    let mac = Mac::with_shortcuts(json!([{"name": "Echo", "does": "echo"}]));
    let mut client = mac.connect();
    let echo = "shortcuts.run({name: 'Echo', input: 'ok'})";
    for code in [
        format!("return await {echo}"),
        format!("return {echo}"),
        format!("{echo};"),
        format!("const said = await {echo}\nsaid; // the answer\n"),
        format!("const said = await {echo}; if (!said) return 'none'\nsaid"),
        format!("```javascript\n{echo}\n```"),
        format!("Here is the code:\n```js\nawait {echo}\n```\nIt runs the shortcut."),
        format!("```{echo}```"),
        format!("async function main() {{\n  return {echo};\n}}"),
        format!("async function main() {{ return {echo} }}\nmain();"),
        format!("export default async function () {{ return {echo} }}"),
        format!("async () => {{ return {echo} }}"),
        format!("(async () => {{ return {echo} }})()"),
        format!("await new Promise((done) => setTimeout(done, 1));\n{echo}"),
        format!("return helper();\nfunction helper() {{ return {echo} }}"),
        format!("if (true) {{}}\n[await {echo}][0]"),
        "const shortcuts = await shortcuts.list();\nshortcuts.length === 1 && 'ok'".to_owned(),
        "const {shortcuts} = await shortcuts.list();\nshortcuts.length === 1 && 'ok'".to_owned(),
        format!("const shortcuts = await shortcuts.list();\nfor (const one of shortcuts) return {echo}"),
        "const [shortcuts] = await Promise.all([shortcuts.list()]);\nshortcuts.length === 1 && 'ok'".to_owned(),
        "const all = await shortcuts.list();\n\
         Array.isArray(all) && [[all].flat(), [].concat(all), [1].flatMap(() => all)].every(([one]) => one.name) && 'ok'".to_owned(),
        "(await shortcuts.list()).map((one) => one.name === 'Echo' && 'ok')[0]".to_owned(),
        "call('run_shortcut', {name: 'Echo', input: 'ok', timeoutSeconds: '5'})".to_owned(),
        "(await mail.parseAddresses({text: 'a@example.com'})) && 'ok'".to_owned(),
        "const word = 'OK'\n  .toLowerCase()\nword".to_owned(),
    ] {
        assert_eq!(client.workflow(&code).texts()[0], "ok", "{code}");
    }
    let unawaited = format!("return {{all: [1, 2].map(() => {echo})}}");
    assert_eq!(
        client.workflow(&unawaited).json(),
        json!({"all": ["ok", "ok"]})
    );
}

#[test]
fn only_an_expression_that_ends_the_code_is_its_result() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for code in [
        "const all = []\nfor (const n of [1]) all.push(n)",
        "let n = 1; n++; if (n) { n }",
        "const n = 1\n+2",
    ] {
        assert_has(&client.workflow(code).ok(), "returned nothing");
    }
}

#[test]
fn calls_that_nobody_waits_for_are_finished_and_their_errors_count() {
    let mac = Mac::with_shortcuts(json!([{"name": "Echo", "does": "echo"}]));
    let mut client = mac.connect();
    let code = "[1, 2].forEach(async () => { await shortcuts.list(); await shortcuts.run({name: 'Echo'}) }); return 1";
    assert_has(&client.workflow(code).ok(), "shortcuts.run ×2");
    assert_has(
        &client
            .workflow("shortcuts.run({name: 'Gone'});\nreturn 1")
            .fails(NotFound),
        "line 1. shortcuts.run:",
    );
}

#[test]
fn a_mistake_says_what_to_write_instead() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (code, wanted, kind) in [
        ("mail.serch({})", "The nearest: mail.search", NotFound),
        ("searchMail({})", "The nearest actions: mail.search", Failed),
        ("mail_trash({})", "The nearest actions: mail.trash.", Failed),
        (
            "mail.search({}).messages",
            "Put await before the call",
            Failed,
        ),
        (
            "for (const m of mail.search({})) {}",
            "Put await before the call",
            Failed,
        ),
        (
            "notes.create({title: mail.accounts()})",
            "title is still a promise",
            Failed,
        ),
        (
            "notes.create({title: 'a' + mail.accounts()})",
            "Put await before the call",
            Failed,
        ),
        ("mail.search({limit: 0 / 0})", "limit is NaN", Failed),
        (
            "mail.search({since: new Date('never')})",
            "since is Invalid Date",
            Failed,
        ),
        ("shortcuts.run('A', 'b')", "takes one object", Failed),
        (
            "mail.search({unred: true})",
            "There is no argument \"unred\"",
            BadInput,
        ),
        ("let a\nlet n: number = 1", "line 2. SyntaxError", Failed),
        ("import fs from 'fs'", "without types or imports", Failed),
        ("if (1) {\nlet a\n", "Is a bracket left open?", Failed),
        (
            "actions.mail.search({})",
            "Call an action by its id",
            Failed,
        ),
        ("[1].filter(async () => false)", "Use a for loop", Failed),
        (
            "new Date().toLocaleDateString('en', {weekday: 'long'})",
            "no weekday option",
            Failed,
        ),
        (
            "const [m] = await mail.search(); mail.search({from: m.sender})",
            "from is undefined. The code read .sender",
            Failed,
        ),
        (
            "const [m] = await mail.search(); notes.create({title: 'Re ' + m.title})",
            "It gives: id, date, from",
            Failed,
        ),
        ("await new Promise(() => {})", "nothing will settle", Failed),
    ] {
        assert_has(&client.workflow(code).fails(kind), wanted);
    }
}

#[test]
fn a_guessed_field_gets_a_note_and_an_absent_one_does_not() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let guessed = client
        .workflow("(await mail.search()).items?.length ?? 0")
        .ok();
    assert_has(&guessed, "read .items, which mail.search does not give");
    let absent = "const all = await mail.search(); [all.next_cursor, all[99], all.map((m) => m.flagged), all]";
    assert_lacks(&client.workflow(absent).ok(), "The code read");
}

#[test]
fn mending_never_alters_text() {
    let mac = Mac::sample();
    let client = RefCell::new(mac.connect());
    let piece = prop::sample::select(vec![
        "\n",
        ";",
        "}",
        "```",
        "\n```js\n",
        "\nexport default ",
        "const notes = await notes.search()",
        "// ",
        "/*",
        "*/",
        "a",
        "😀",
        "'",
        "\nfunction main() {}",
        "return 1",
        ")",
    ]);
    let texts = prop::collection::vec(piece, 1..8).prop_map(|pieces| pieces.concat());
    let check = |text: String| {
        let template = format!("`{}`", text.replace('`', "\\`"));
        for literal in [json!(text).to_string(), template] {
            let code = format!("const text = {literal};\n[text, {literal}];");
            prop_assert_eq!(
                client.borrow_mut().workflow(&code).json(),
                json!([text, text])
            );
        }
        Ok(())
    };
    TestRunner::new(seeded())
        .run(&texts, check)
        .expect("the same text");
}

#[test]
fn a_result_without_a_list_is_never_an_empty_one() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for call in [
        "apps.get({app: 'Library Card', path: 'name'})",
        "notes.get({id: 'Groceries'})",
    ] {
        assert_has(
            &client.workflow(&format!("[...await {call}]")).fails(Failed),
            "not iterable",
        );
        assert_has(
            &client
                .workflow(&format!("for await (const one of {call});"))
                .fails(Failed),
            "gives no list",
        );
    }
}
