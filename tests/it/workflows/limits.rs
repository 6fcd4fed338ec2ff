//! What the sandbox withholds, and its limits.

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn the_code_has_no_way_out_and_nothing_lasts_between_workflows() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let names =
        "['require', 'process', 'fetch', 'std', 'os', 'Application', 'ObjC', 'Worker', 'print']";
    let code = format!(
        "Array.prototype.left = globalThis.left = 1; {names}.filter((name) => name in globalThis)"
    );
    assert_eq!(client.workflow(&code).json(), json!([]));
    assert_eq!(
        client.workflow("[typeof left, typeof [].left]").json(),
        json!(["undefined", "undefined"])
    );
    for code in [
        "await import('os')",
        "await import('/etc/passwd')",
        "require('fs')",
        "fetch('x')",
    ] {
        assert_has(
            &client.workflow(code).fails(Failed),
            "no modules, files, network",
        );
    }
}

#[test]
fn endless_work_fails_while_the_server_answers() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let endless = [
        "while (true) try { for (;;) {} } catch {}",
        "for (;;) await 0",
        "/(a+)+b/.test('a'.repeat(99))",
        "Array.prototype.copyWithin.call({length: 2 ** 53 - 1}, 0, 1)",
    ];
    let calls = endless.map(|code| client.start_call("run_workflow", json!({"code": code})));
    assert_eq!(client.workflow("1 + 1").json(), 2);
    assert!(client.unread.is_empty(), "those are still running");
    for id in calls {
        assert_has(&client.reply(id).fails(Failed), "computed for over 3 s");
    }
}

#[test]
fn each_limit_is_named_and_the_next_workflow_works() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let nested = "await workflows.run({code: input.code, input})";
    for (arguments, wanted, kind) in [
        (
            json!({"code": "const all = []; for (;;) all.push(new Array(1e6).fill(1))"}),
            "128 MB",
            Failed,
        ),
        (json!({"code": "new ArrayBuffer(1e9)"}), "128 MB", Failed),
        (
            json!({"code": "const f = () => f() + 1; f()"}),
            "of stack",
            Failed,
        ),
        (
            json!({"code": "for (;;) await sleep(0)"}),
            "more than 5000 calls",
            Failed,
        ),
        (
            json!({"code": "for (let n = 0; n < 6000; n++) notes.create({title: 'x'})"}),
            "Nothing was changed",
            Failed,
        ),
        (
            json!({"code": "await sleep(1e99)", "timeout_seconds": 1}),
            "not finished after 1 s",
            Failed,
        ),
        (
            json!({"code": nested, "input": {"code": nested}}),
            "nested 4 deep",
            Failed,
        ),
        (
            json!({"code": " ".repeat(103_000)}),
            "limit of 100 KB",
            BadInput,
        ),
        (
            json!({"code": "const a = {}; a.a = a; a"}),
            "circular",
            Failed,
        ),
        (
            json!({"code": "let a = []; for (let n = 0; n < 200; n++) a = [a]; a"}),
            "recursion limit",
            BadInput,
        ),
    ] {
        assert_has(&client.call("run_workflow", arguments).fails(kind), wanted);
        assert_eq!(
            client.workflow("'half of an emoji: ' + '😀'[0]").ok(),
            "half of an emoji: \u{fffd}"
        );
    }
    let flood = client.workflow("for (let n = 0; n < 1e5; n++) console.log('x'.repeat(99)); 1");
    assert!(flood.ok().len() < 40_000);
}
