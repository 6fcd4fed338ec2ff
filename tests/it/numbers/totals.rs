//! New rows and the formulas that should take them in, and how far a table grows.

use serde_json::{Value, json};

use super::{APP, edit_guests, guests, on_guests};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, eventually};

#[test]
fn a_total_that_leaves_new_rows_out_is_said_and_not_reported() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut append = |count| {
        let records = vec![json!({"Item": "Tea", "Amount": 3}); count];
        client.action(
            "numbers.append",
            json!({"table": "Expenses", "records": records}),
        )
    };
    assert_eq!(append(1).json().get("short_ranges"), None);
    for (cell, left_out) in [("D8", "D6:D7"), ("D10", "D6:D9")] {
        let appended = append(2);
        assert_has(&appended.ok(), "stale");
        let short = json!([{"cell": cell, "formula": "=SUM(D2:D5)", "leaves_out": left_out}]);
        assert_eq!(appended.json()["short_ranges"], short);
        assert_eq!(
            appended.json()["footer"],
            json!([["Total", null, null, null, null]])
        );
    }
}

#[test]
fn any_total_of_the_column_is_checked_but_not_a_subtotal_or_a_running_one() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (row, formula, is_short) in [
        (1, "=AVERAGE(B2:B5)", true),
        (1, "=B2+B3+B4+B5", true),
        (1, "=ROUND(SUM(B1:B4)/2,1)", true),
        (1, "=SUM(B3:B4)", false),
        (1, "=B2*2", false),
        (4, "=SUM(B2:B5)", false),
        (4, "=SUM(A5:B5)", false),
    ] {
        for (verb, arguments) in [
            ("append", json!({"records": [{"Seats": 1}]})),
            ("write", json!({"range": "B6", "values": [[1]]})),
        ] {
            let mut rows = vec![json!(["Guest", 2, null]); 5];
            rows[0] = json!(["Name", "Seats", "Total"]);
            rows[row][2] = json!({"formula": formula});
            edit_guests(&mac, json!({"$rows": rows, "$looks": null}));
            let result = on_guests(&mut client, verb, arguments).json();
            assert_eq!(
                result.get("short_ranges").is_some(),
                is_short,
                "{verb} {formula}"
            );
        }
    }
}

#[test]
fn a_total_in_another_table_is_checked() {
    let mac = Mac::sample();
    let formulas = [
        "=SUM(Expenses::$D$2:$D$4)",
        "=SUM(D2:D4)",
        "=SUM(Old Expenses::D2:D4)",
    ];
    let row = formulas.map(|formula| json!({"formula": formula}));
    edit_guests(&mac, json!({"$rows": [["A", "B", "C"], row]}));
    let arguments = json!({"table": "Expenses", "records": [{"Amount": 3}]});
    let appended = mac.connect().action("numbers.append", arguments).json();
    let short = json!({"sheet": "Party", "table": "Guests", "cell": "A2", "formula": formulas[0], "leaves_out": "D5"});
    assert_eq!(appended["short_ranges"], json!([short]));
}

#[test]
fn a_table_grows_only_so_far() {
    let mac = Mac::sample();
    let (before, mut client) = (mac.content(APP), mac.connect());
    for range in ["ALL5000", "ALL2", "A5000"] {
        let written = on_guests(
            &mut client,
            "write",
            json!({"range": range, "values": [[1]]}),
        );
        assert_has(
            &written.fails(BadInput),
            "at most 1000 rows and 100 columns",
        );
    }
    let far = json!({"range": "CX1000", "values": [[1]]});
    assert_has(
        &on_guests(&mut client, "write", far).fails(BadInput),
        "at most 100000",
    );
    let table = json!({"what": "table", "sheet": "Party", "rows": 5000, "columns": 1000});
    assert_has(
        &client.action("numbers.add", table).fails(BadInput),
        "at most 100000",
    );
    assert_eq!(mac.content(APP), before);
}

#[test]
fn a_call_that_fails_leaves_no_empty_rows() {
    for (verb, arguments, footer_rows) in [
        (
            "append",
            json!({"records": vec![json!({"Seats": 1}); 4]}),
            0,
        ),
        (
            "append",
            json!({"records": vec![json!({"Seats": 1}); 4]}),
            1,
        ),
        (
            "write",
            json!({"range": "B5", "values": [[1], [1], [1]]}),
            0,
        ),
    ] {
        let mac = Mac::sample();
        let cell = format!("B{}", 6 - footer_rows);
        edit_guests(
            &mac,
            json!({"$failsAt": cell, "footer row count": footer_rows}),
        );
        assert_has(
            &on_guests(&mut mac.connect(), verb, arguments).fails(Failed),
            "removed",
        );
        let rows = guests(&mac)["$rows"].take();
        assert_eq!(rows.as_array().map(Vec::len), Some(5), "{rows}");
        assert_eq!(rows[4 - footer_rows], json!([null, 1]));
    }
}

#[test]
fn a_cancelled_append_leaves_no_empty_rows() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let records = vec![json!({"Name": "Guest", "Seats": 1}); 300];
    let id = client.start_call(
        "numbers_append",
        json!({"table": "Guests", "records": records}),
    );
    eventually("a row is added", || {
        mac.events().matches("add row below").count() > 2
    });
    client.notify("notifications/cancelled", json!({"requestId": id}));
    // A change waits for the lock that the cancelled call holds until it has tidied up.
    on_guests(
        &mut client,
        "write",
        json!({"range": "B2", "values": [[9]]}),
    )
    .ok();
    let rows = guests(&mac)["$rows"].take();
    let is_empty = |row: &Value| *row == json!([null, null]);
    assert!(
        !rows.as_array().expect("rows").iter().any(is_empty),
        "{rows}"
    );
}
