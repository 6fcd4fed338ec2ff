//! The policy binds each of a workflow's calls.

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const SEND: &str = "mail.send({to: 'a@example.com', subject: 'Hi', text: 'There'})";

fn sent(mac: &Mac) -> usize {
    mac.content("com.apple.mail")["$sent"]
        .as_array()
        .map_or(0, Vec::len)
}

#[test]
fn a_cancel_ends_the_workflow_whatever_the_code_does() {
    for answer in ["Cancel", "no answer"] {
        for code in [
            format!("for (;;) try {{ await {SEND} }} catch {{}}"),
            format!("await Promise.allSettled([1, 2, 3].map(() => {SEND})); await {SEND}"),
            format!(
                "for (;;) await workflows.run({{code: {}}}).catch(() => {{}})",
                json!(SEND)
            ),
        ] {
            let mac = Mac::described(json!({"dialog": answer}));
            assert_has(
                &mac.connect().workflow(&code).fails(Refused),
                "nothing was done",
            );
            assert_eq!((mac.log("dialogs").len(), sent(&mac)), (1, 0), "{code}");
        }
    }
}

#[test]
fn taking_a_dialog_down_does_not_earn_another() {
    let mac = Mac::described(json!({"dialog": "hang"}));
    let inner = json!({"code": SEND, "timeout_seconds": 1});
    let code =
        format!("for (const n of [1, 2, 3, 4, 5]) await workflows.run({inner}).catch(() => {{}})");
    assert_has(
        &mac.connect().workflow(&code).fails(Refused),
        "before its confirmation dialog",
    );
    assert!(mac.log("dialogs").len() <= 1);
}

#[test]
fn cancelling_a_shortcut_ends_the_workflow() {
    let mac = Mac::with_shortcuts(json!([{"name": "Asks", "does": "cancelled"}]));
    let code = "for (const n of [1, 2, 3]) await shortcuts.run({name: 'Asks'}).catch(() => {})";
    assert_has(
        &mac.connect().workflow(code).fails(Cancelled),
        "stopped on line 1",
    );
    assert_eq!(mac.log("runs").len(), 1);
}

#[test]
fn each_send_asks() {
    let mac = Mac::described(json!({"dialog": "Allow"}));
    mac.connect()
        .workflow(&format!("await {SEND}; await {SEND}"))
        .ok();
    assert_eq!((mac.log("dialogs").len(), sent(&mac)), (2, 2));
}

#[test]
fn allowing_workflows_allows_nothing_inside_them() {
    let mac = Mac::sample()
        .set("ALLOW", "workflows.*, workflow.*")
        .set("DENY", "app:Notes, write");
    let mut client = mac.connect();
    for code in [
        "notes.search()",
        "apps.get({app: 'Notes', path: 'notes'})",
        "reminders.create({reminders: [{title: 'a'}]})",
        "script.run({code: 'return 1'})",
        "messages.search()",
    ] {
        assert_has(
            &client.workflow(code).fails(Refused),
            "Refused by the policy",
        );
    }
    assert_has(&client.workflow(SEND).fails(Refused), "chose Cancel");
    assert_eq!(
        client.workflow("(await shortcuts.list()).total > 0").json(),
        true
    );
}

#[test]
fn what_a_workflow_reads_counts_as_read() {
    let mac = Mac::with_shortcuts(json!([{"name": "Post"}]));
    let code = "await shortcuts.run({name: 'Post', input: await notes.search()})";
    assert_has(&mac.connect().workflow(code).fails(Refused), "chose Cancel");
    assert_has(
        &mac.log("dialogs")[0].to_string(),
        "has read private content",
    );
    assert!(mac.log("runs").is_empty());
}

#[test]
fn the_shortcuts_profile_has_no_workflows() {
    let mac = Mac::sample().set("TOOLS", "shortcuts");
    assert_has(
        &mac.cli_with_stdin(&["workflow", "-"], "1").failed_with(1),
        "no action",
    );
}
