//! A search in a workflow cannot widen by accident, and a part of an answer cannot pass for all.

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn a_missing_filter_trashes_nothing() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let before = mac.content("com.apple.mail");
    for from in [
        "({}).emails?.[0]?.value",
        "input.from",
        "''",
        "' '",
        "[]",
        "['']",
        "[undefined]",
        "[{}].map((it) => it.value ?? null)",
        "[].join(',')",
    ] {
        let code = format!(
            "const found = await mail.search({{from: {from}}});
             console.log(found.map((m) => m.from || '?'));
             await mail.trash({{ids: found.map((m) => m.id)}})"
        );
        assert_has(
            &client.workflow(&code).fails(BadInput),
            "would drop that filter",
        );
    }
    assert_eq!(mac.content("com.apple.mail"), before);
}

/// Every argument of every listing either shapes the result, or is refused when it is blank.
#[test]
fn every_filter_of_every_listing_is_judged_by_its_value() {
    let mac = Mac::sample().set("ALLOW", "messages.*");
    let mut client = mac.connect();
    let shaping = "limit cursor scan sort properties show records source thread quoted encoding \
        scrollback action resources data";
    let reference = include_str!("../../../docs/actions.md");
    let mut filters = Vec::new();
    for section in reference
        .split("\n### ")
        .filter(|it| it.contains("| `cursor` |"))
    {
        let action = section.lines().next().expect("an id");
        let optional = section
            .lines()
            .filter_map(|row| row.strip_prefix("| `")?.split_once('`'));
        let names = optional.map(|(name, _)| name);
        let names = names.filter(|name| !shaping.split(' ').any(|it| it == *name));
        filters.extend(names.map(|name| (action, name)));
    }
    assert!(filters.len() > 80, "{}", filters.len());
    let code = "const passed = [];
        for (const [action, name] of input.filters) for (const blank of [undefined, '', []]) {
            const error = await call(action, {[name]: blank}).then(() => null, (error) => error);
            if (!error?.message.includes('would drop that filter')) passed.push([action, name]);
        }
        passed";
    let run = json!({"code": code, "input": {"filters": filters}});
    assert_eq!(client.call("run_workflow", run).json(), json!([]));
}

#[test]
fn null_means_no_filter_and_other_arguments_may_be_undefined() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let all = client.workflow("(await mail.search()).total").json();
    for call in ["{from: null}", "null", "{}", "{limit: undefined}"] {
        let code = format!("(await mail.search({call})).total");
        assert_eq!(client.workflow(&code).json(), all, "{call}");
    }
    let made = "(await notes.create({title: 'Plain', text: undefined, folder: undefined})).title";
    assert_eq!(client.workflow(made).texts()[0], "Plain");
}

#[test]
fn a_missing_target_or_part_of_a_filter_is_refused_too() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let before = mac.content("com.apple.Notes");
    for (call, said) in [
        (
            "notes.replace({id, old: undefined, text: 'x'})",
            "`old` is undefined",
        ),
        ("notes.replace({id, old: '', text: 'x'})", "`old` is empty"),
        (
            "numbers.delete({what: 'table', table: undefined})",
            "`table` is undefined",
        ),
        ("mail.search(({}).filters)", "would match everything"),
        ("mail.search({from: () => 'a'})", "is a function"),
        ("mail.search({from: /ann/})", "is a RegExp"),
        (
            "apps.get({app: 'Library Card', path: 'notes', filter: {name: undefined}})",
            "holds undefined",
        ),
    ] {
        let code = format!("const [{{id}}] = await notes.search(); await {call}");
        assert_has(
            &client
                .workflow(&code)
                .fails_with_one_of(&[BadInput, Failed]),
            said,
        );
    }
    assert_eq!(mac.content("com.apple.Notes"), before);
}

#[test]
fn only_a_single_star_matches_everything() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut total = |subject: &str| -> Value {
        let found = client.action("mail.search", json!({"subject": subject}));
        found.json()["total"].take()
    };
    assert_eq!(total("*"), total(""));
    assert_eq!([total("***"), total("* * *")], [0, 0]);
}

#[test]
fn a_partial_answer_throws_unless_the_call_accepts_one() {
    let mac = Mac::large_without_full_disk_access();
    let mut client = mac.connect();
    for code in [
        "(await mail.search({unread: true})).length",
        "(await mail.search({unread: true, limit: 5, partial: false})).length",
        "for await (const m of mail.search({unread: true})) await mail.trash({ids: [m.id]})",
    ] {
        let error = client.workflow(code).fails(Failed);
        assert_has(&error, "`partial: true`");
        assert!(!error.contains("mail.trash ×"), "{error}");
    }
    let caught = "await mail.search({unread: true}).catch((error) => error.kind)";
    assert_eq!(client.workflow(caught).texts()[0], "partial");
    let accepted = "const found = await mail.search({unread: true, partial: true});
        const whole = await shortcuts.list({partial: true});
        [found.length > 0, 'total' in found, typeof found.partial, whole.total > 0]";
    assert_eq!(
        client.workflow(accepted).json(),
        json!([true, false, "string", true])
    );
    let by_tool = client
        .action("mail.search", json!({"partial": true}))
        .json();
    assert!(by_tool["partial"].is_string());
}

#[test]
fn undefined_in_a_list_clears_no_cell() {
    let mac = Mac::sample();
    let code = "await numbers.write({table: 'Guests', range: 'B2', values: [[({}).seats]]})";
    let reply = mac.connect().call("run_workflow", json!({"code": code}));
    assert_has(&reply.fails(BadInput), "A list in `values` holds undefined");
}

#[test]
fn a_date_with_no_year_or_two_orders_is_refused() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut run = |code: &str| client.call("run_workflow", json!({"code": code}));
    for code in [
        "new Date('january 15')",
        "new Date('3/4/2027')",
        "Date.parse('3/4/27')",
    ] {
        assert_has(&run(code).fails(Failed), "could be several dates");
    }
    let clear =
        "['1/15/2027', 'Jan 15, 2027', '2027-01-15T09:00'].map(it => new Date(it).getDate())";
    assert_eq!(run(clear).json(), json!([15, 15, 15]));
}
