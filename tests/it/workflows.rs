//! Workflows: JavaScript that calls actions.

mod examples;
mod filters;
mod gaps;
mod habits;
mod limits;
mod locale;
mod marking;
mod rules;
mod saved;
mod signatures;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, Reply, assert_has, assert_lacks, eventually};

impl Client {
    pub fn workflow(&mut self, code: &str) -> Reply {
        self.call("run_workflow", json!({"code": code}))
    }
}

fn titles(client: &mut Client, query: &str) -> Vec<Value> {
    let mut found = client
        .action("notes.search", json!({"query": query}))
        .json();
    let notes = found["notes"].as_array_mut().expect("notes");
    notes.iter_mut().map(|note| note["title"].take()).collect()
}

#[test]
fn code_calls_actions_and_only_what_it_returns_or_logs_comes_back() {
    let mac = Mac::with_shortcuts(json!([{"name": "Echo", "does": "echo"}]));
    let mut client = mac.connect();
    let code = "const said = await shortcuts.run({name: 'Echo', input: input.word + ' 😀'});\n\
                const shelves = await apps.get({app: 'Library Card', path: 'shelves'});\n\
                console.log('seen', {n: 1}, new Set([2]));\n\
                return {said, shelves: shelves.total > 0};";
    let reply = client.call(
        "run_workflow",
        json!({"code": code, "input": {"word": "\"hi\""}}),
    );
    assert_eq!(reply.json(), json!({"said": "\"hi\" 😀", "shelves": true}));
    assert_has(&reply.ok(), "Logged:\nseen {\"n\":1} [2]");
    assert_has(&reply.ok(), "Changes made: shortcuts.run.");
    assert_eq!(
        client.workflow("console.log('only this')").ok(),
        "only this"
    );
}

#[test]
fn a_search_gives_every_match_and_a_limit_gives_a_page() {
    let mac = Mac::large().set("TOOLS", "compact");
    let mut client = mac.connect();
    let code = "const all = await shortcuts.list();\n\
                let looped = 0;\n\
                for await (const one of shortcuts.list()) looped += one.name ? 1 : 0;\n\
                const page = await shortcuts.list({limit: 3});\n\
                [all.total, all.shortcuts.length, all.length, looped, [...page].length, typeof page.next_cursor]";
    let counts = client.workflow(code).json();
    let total = &counts[0];
    assert!(total.as_u64() >= Some(2000));
    assert_eq!(counts, json!([total, total, total, total, 3, "string"]));
}

#[test]
fn too_many_matches_are_an_error_unless_they_are_looped_over() {
    let mac = Mac::large();
    let mut client = mac.connect();
    assert_has(
        &client
            .workflow("(await mail.search()).length")
            .fails(Failed),
        "over 20000 results",
    );
    let code = "const seen = new Set();\n\
                for await (const m of mail.search()) if (seen.add(m.id).size === 2500) break;\n\
                seen.size";
    assert_eq!(client.workflow(code).json(), 2500);
}

#[test]
fn changing_items_while_looping_over_them_skips_none() {
    let mac = Mac::sample().set("ALLOW", "mail.update");
    let code = "const before = (await mail.search({unread: true})).total;\n\
                for await (const m of mail.search({unread: true})) await mail.update({ids: [m.id], read: true});\n\
                [before > 1, (await mail.search({unread: true})).total]";
    assert_eq!(mac.connect().workflow(code).json(), json!([true, 0]));
}

#[test]
fn calls_to_different_apps_overlap() {
    let mac = Mac::with_shortcuts(json!([{"name": "Stuck", "wait_ms": 50_000}]));
    mac.edit_app("com.apple.AddressBook", json!({"hang": "all"}));
    let mut client = mac.connect();
    let code = "await Promise.all([shortcuts.run({name: 'Stuck'}), contacts.groups(), notes.create({title: 'Overlapped'})])";
    client.start_call("run_workflow", json!({"code": code}));
    eventually("the last call ends while the first two wait", || {
        !titles(&mut client, "Overlapped").is_empty()
    });
    assert!(mac.log("finished").is_empty());
}

#[test]
fn a_failure_gives_the_line_the_error_and_the_changes_made() {
    let mac = Mac::sample();
    let code = "await notes.create({title: 'First'});\nconsole.log('so far');\nawait notes.get({id: 'none such'});\nawait notes.create({title: 'Second'});";
    let mut client = mac.connect();
    let error = client.workflow(code).fails(NotFound);
    for wanted in [
        "on line 3. notes.get: No note",
        "3: await notes.get",
        "Already done",
        "First",
        "so far",
    ] {
        assert_has(&error, wanted);
    }
    assert_eq!(titles(&mut client, "Second"), [] as [Value; 0]);

    let caught = "try { await notes.get({id: 'none such'}) } catch (error) { return [error.kind, error.action] }";
    assert_eq!(
        client.workflow(caught).json(),
        json!(["not_found", "notes.get"])
    );
    assert_has(
        &client.workflow("const a = {}\n\na.b.c").fails(Failed),
        "on line 3. TypeError",
    );
}

#[test]
fn a_change_under_way_when_another_call_fails_is_finished_and_reported() {
    let mac = Mac::with_shortcuts(json!([{"name": "Slow", "wait_ms": 1500}]));
    let code = "shortcuts.run({name: 'Slow'});\n\
                await shortcuts.list();\nawait sleep(500);\nthrow new Error('enough')";
    let error = mac.connect().workflow(code).fails(Failed);
    assert_has(&error, "on line 4. enough");
    assert_has(&error, "- Run the shortcut \"Slow\"");
    assert_eq!(mac.log("finished").len(), 1);
}

#[test]
fn a_failed_change_is_reported_even_if_the_code_hides_it() {
    let mac = Mac::sample();
    mac.edit_app("com.apple.Notes", json!({"crash": "writes"}));
    let said = mac
        .connect()
        .workflow("await notes.create({title: 'Lost'}).catch(() => {});\n'fine'")
        .ok();
    assert_has(&said, "Changes that failed:\n- Create a note");
    assert_lacks(&said, "Changes made");
}

#[test]
fn a_batch_that_partly_failed_is_not_reported_as_made() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let code = "await reminders.create({title: 'Real'});\n\
                await reminders.update({ids: ['Real', 'None such'], priority: 'high'});";
    let said = client.workflow(&format!("{code} 1")).ok();
    assert_has(&said, "reminders.update but for 1 of its items.");
    assert_has(
        &said,
        "Changes that failed:\n- reminders.update: {\"item\":\"None such\"",
    );
    let error = client
        .workflow(&format!("{} throw 1", code.replace("Real", "Other")))
        .fails(Failed);
    assert_has(&error, "- Only 1 of 2 items: ");
    assert_has(&error, "Changes that also failed:\n- reminders.update");
}

#[test]
fn a_compact_report_has_the_last_change_and_says_when_the_log_is_cut() {
    let mac = Mac::sample().set("TOOLS", "compact");
    let mut client = mac.connect();
    let code = "for (let n = 1; n <= 24; n++) await reminders.create({title: `Number ${n} ${'x'.repeat(99)}`});\n\
                throw new Error('z'.repeat(5000))";
    let error = client.workflow(code).fails(Failed);
    assert_has(&error, "reminders.create ×24");
    assert_has(&error, "Number 24 ");
    assert_lacks(&error, "[Cut");
    let said = client.workflow("console.log('y'.repeat(3000)); 1").ok();
    assert_has(&said, "Logged, cut short");
}

#[test]
fn a_preview_makes_the_reads_and_lists_the_changes() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let code = "const found = await notes.search({query: 'Groceries', since: '2 days ago'});\n\
                const made = await notes.create({title: 'Copy of ' + found.notes[0].title});\n\
                await notes.append({id: made.id, text: 'more'});\n\
                await mail.send({to: 'a@example.com', subject: 'Hi', text: 'There'});\n\
                await workflows.run({code: 'await shortcuts.run({name: \"Battery Status\"})'});\n\
                found.total";
    let direct = client
        .call("run_workflow", json!({"code": code, "preview": true}))
        .json();
    let changes = direct["changes"].as_array().expect("changes");
    let actions: Vec<_> = changes.iter().map(|change| &change["action"]).collect();
    assert_eq!(
        actions,
        ["notes.create", "notes.append", "mail.send", "shortcuts.run"]
    );
    assert_has(&changes[0].to_string(), "Copy of Groceries");
    assert_eq!(
        (&changes[2]["asks_user"], &direct["result"]),
        (&json!(true), &json!(1))
    );

    let general = json!({"action": "workflows.run", "arguments": {"code": code}, "preview": true});
    assert_eq!(client.call("run_action", general).json(), direct);
    let tested = "if ((await reminders.create({title: 'a'})).failed) throw 1";
    let stopped = client.call("run_workflow", json!({"code": tested, "preview": true}));
    assert_has(&stopped.fails(Failed), "may still work in a real run");
    assert_eq!(titles(&mut client, "Copy of"), [] as [Value; 0]);
    assert!(mac.log("dialogs").is_empty() && mac.log("runs").is_empty());
}

#[test]
fn a_long_workflow_is_a_job_that_can_be_cancelled() {
    let mac = Mac::with_shortcuts(json!([{"name": "Slow", "wait_ms": 50_000}, {"name": "Next"}]))
        .set("JOB_AFTER", "1");
    let mut client = mac.connect();
    let code = "await notes.create({title: 'Kept'});\n\
                await shortcuts.run({name: 'Slow'}).catch(() => {});\n\
                await shortcuts.run({name: 'Next'})";
    let job = client.workflow(code).job();
    eventually("the shortcut starts", || !mac.log("runs").is_empty());
    assert_has(
        &client.call("get_job", json!({"job": job})).ok(),
        "Running \"Slow\"",
    );
    let error = client
        .call("get_job", json!({"job": job, "cancel": true}))
        .fails(Cancelled);
    for wanted in [
        "It was cancelled",
        "Kept",
        "Changes that also failed:\n- Run the shortcut \"Slow\"",
    ] {
        assert_has(&error, wanted);
    }
    assert_eq!(mac.log("runs").len(), 1);
}

#[test]
fn the_command_line_runs_a_file_as_editors_save_it() {
    let mac = Mac::sample();
    let code = "// Crème\r\nconsole.log('aside')\r\n'é' + input.n\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{code}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms = [
        code.into(),
        format!("\u{feff}{code}").into_bytes(),
        format!("#!/usr/bin/env x\n{code}").into_bytes(),
        utf16,
    ];
    for form in forms {
        mac.write("a.js", form);
        let ran = mac.cli(&["workflow", "a.js", "--input", "{\"n\": 2}"]);
        assert_has(&ran.stderr, "aside");
        assert_eq!(ran.ok(), "é2\n");
    }
    mac.write("latin.js", b"'\xe9'");
    assert_has(
        &mac.cli(&["workflow", "latin.js"]).failed_with(1),
        "not UTF-8",
    );
    assert_has(&mac.cli(&["workflow", "none.js"]).failed_with(1), "none.js");
    assert_has(
        &mac.cli_with_stdin(&["workflow", "-"], "throw 'no'")
            .failed_with(1),
        "stopped. no",
    );
}

#[test]
fn a_tool_is_a_function_too_and_a_log_in_any_script_says_when_it_is_cut() {
    let mac = Mac::sample().set("TOOLS", "compact");
    let code = "for (let i = 0; i < 12; i++) console.log('отчёт '.repeat(9)); return run_shortcut({name: 'Echo', input: 'hello'})";
    let reply = mac
        .connect()
        .call("run_workflow", json!({"code": code}))
        .ok();
    assert_has(&reply, "hello");
    assert_has(&reply, "cut short");
}
