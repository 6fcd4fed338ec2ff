//! Undoing changes in Numbers, whose documents are compared as the simulator keeps them.

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use crate::numbers::{APP, edit_guests, guests, on_guests};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

/// The open documents, with each cell's look reduced to how it differs from the usual one.
fn documents(mac: &Mac) -> Value {
    let usual = json!({
        "format": "automatic", "font name": "HelveticaNeue", "font size": 10, "text wrap": true,
        "text color": [0, 0, 0], "alignment": "auto align", "vertical alignment": "top",
        "height": 20, "width": 98,
    });
    let tables = |sheet: &Value| {
        let tables = sheet["tables"].as_array().into_iter().flatten();
        Value::from_iter(tables.map(|table| {
            let mut looks = Vec::new();
            for (row, cells) in table["$looks"].as_array().into_iter().flatten().enumerate() {
                for (column, look) in cells.as_array().into_iter().flatten().enumerate() {
                    let mut own = look.as_object().cloned().unwrap_or_default();
                    own.retain(|name, value| !value.is_null() && usual[name] != *value);
                    looks.extend((!own.is_empty()).then(|| json!([row, column, own])));
                }
            }
            let merged = table["$merged"].as_array().cloned().unwrap_or_default();
            let kept = ["name", "$rows", "header row count", "footer row count"];
            json!([kept.map(|key| &table[key]), looks, merged])
        }))
    };
    let sheets = |document: &Value| {
        let sheets = document["sheets"].as_array().into_iter().flatten();
        Value::from_iter(sheets.map(|sheet| json!([sheet["name"], tables(sheet)])))
    };
    let all = mac.content(APP)["documents"].take();
    all.as_array().into_iter().flatten().map(sheets).collect()
}

fn check_all(mac: &Mac, calls: Value) {
    let trip = RoundTrip::new(mac, || documents(mac));
    for call in calls.as_array().expect("calls") {
        let verb = call[0].as_str().expect("a verb");
        trip.check(&format!("numbers.{verb}"), &call[1]);
    }
}

/// A Mac whose table Guests has a cell of each type.
fn with_types() -> Mac {
    let mac = Mac::sample();
    let format = |name| json!({"format": name});
    let euros = json!({"format": "currency", "currency": "€"});
    edit_guests(
        &mac,
        json!({
            "$rows": [
                ["Name", "Value", "Other"],
                ["Ana", {"formula": "=C2*2"}, 4],
                ["Bo", "007", {"date": "2027-07-05T14:30:00"}],
                ["Cy", 5.5, true],
                ["Di", 5400, "a\u{ad}b"],
            ],
            "$looks": [
                [null, null, null],
                [null, null, format("number")],
                [null, format("text"), null],
                [null, euros, format("checkbox")],
                [null, format("duration"), null],
            ],
        }),
    );
    mac
}

#[test]
fn each_cell_gets_its_formula_its_type_and_its_format_back() {
    let mac = with_types();
    let others = json!([[8, {"text": "01"}], [7, true], [null, 3], [{"text": "soon"}, 1]]);
    check_all(
        &mac,
        json!([
            ["write", {"table": "Guests", "range": "B2", "values": others}],
            ["write", {"table": "Guests", "range": "C5", "values": [[{"text": "1/2"}, 1], [true, 2]]}],
            ["delete", {"table": "Guests", "what": "contents", "range": "2:5"}],
            ["append", {"table": "Guests", "records": [{"Name": "Ed", "Diet": "vegan"}], "add_columns": true}],
            ["append", {"table": "Expenses", "records": [{"Amount": 1, "Paid": true}, {"Amount": 2}]}],
        ]),
    );
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn looks_and_order_come_back() {
    let mac = Mac::sample();
    check_all(
        &mac,
        json!([
            ["format", {"table": "Guests", "range": "A2:B3", "format": "checkbox", "column_width": 50}],
            ["format", {"table": "Guests", "range": "1", "bold": true, "background_color": "#FFCC00"}],
            ["format", {"table": "Guests", "range": "B2:B4", "format": "text"}],
            ["format", {"table": "Expenses", "range": "A6:B6", "merge": true}],
            ["sort", {"table": "Expenses", "by": "Amount"}],
            ["sort", {"table": "Expenses", "transpose": true}],
        ]),
    );
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn what_was_added_goes_with_no_dialog() {
    let mac = Mac::sample();
    edit_guests(
        &mac,
        json!({
            "$rows": [["Name", "Seats"], [null, null], ["Bo", 1]],
            "$looks": [[null, null], [{"font size": 14}, null], [null, null]],
        }),
    );
    check_all(
        &mac,
        json!([
            ["add", {"what": "columns", "table": "Guests", "before": "B", "columns": 2}],
            ["add", {"what": "rows", "table": "Expenses", "before": "3"}],
            ["add", {"what": "sheet", "name": "Trip"}],
            ["add", {"what": "table", "sheet": "Party", "name": "Food"}],
            ["add", {"what": "document"}],
            ["rename", {"what": "sheet", "sheet": "Party", "name": "Feast"}],
            ["delete", {"what": "rows", "table": "Guests", "range": "2"}],
        ]),
    );
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn what_cannot_come_back_whole_asks() {
    let mac = with_types();
    let mut client = mac.connect();
    let empty = json!({"what": "table", "sheet": "Party", "name": "Food"});
    client.action("numbers.add", empty).ok();
    let before = documents(&mac);
    for (verb, arguments) in [
        // The total's range ends in this empty row.
        (
            "delete",
            json!({"table": "Expenses", "what": "rows", "range": "5"}),
        ),
        (
            "delete",
            json!({"table": "Food", "what": "rows", "range": "1"}),
        ),
        ("delete", json!({"table": "Food", "what": "table"})),
        (
            "format",
            json!({"table": "Expenses", "range": "C2", "format": "text"}),
        ),
        (
            "format",
            json!({"table": "Guests", "range": "A2:B2", "merge": false}),
        ),
        (
            "write",
            json!({"table": "Guests", "range": "B4", "values": [{"text": "007"}]}),
        ),
    ] {
        let reply = client.action(&format!("numbers.{verb}"), arguments);
        assert_has(&reply.fails(Refused), "Cancel");
    }
    assert_eq!(documents(&mac), before);
}

#[test]
fn filled_lines_come_back_unless_a_formula_has_lost_them() {
    let mac = Mac::sample().set("ALLOW", "delete");
    check_all(
        &mac,
        json!([
            ["delete", {"table": "Guests", "what": "rows", "range": "3:4"}],
            ["delete", {"table": "Expenses", "what": "rows", "range": "3"}],
        ]),
    );
    let mut client = mac.connect();
    let first = json!({"table": "Expenses", "what": "rows", "range": "2"});
    client.action("numbers.delete", first).ok();
    assert_has(
        &client.call("undo", json!({})).fails(Failed),
        "cannot be undone",
    );
}

#[test]
fn a_later_change_stays_and_the_others_are_undone() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (range, value) in [("B2", 7), ("B3", 8)] {
        on_guests(
            &mut client,
            "write",
            json!({"range": range, "values": [value]}),
        )
        .ok();
    }
    on_guests(&mut client, "append", json!({"records": {"Name": "Di"}})).ok();
    let sheet = json!({"what": "sheet", "name": "Trip"});
    client.action("numbers.add", sheet).ok();
    let rows = |second, last| {
        json!([
            ["Name", "Seats"],
            ["Ana", second],
            ["Bo", last],
            ["Cy", 5],
            ["Di", 1]
        ])
    };
    edit_guests(&mac, json!({"$rows": rows(9, 8)}));
    mac.edit_content(APP, |content| {
        content["documents"][0]["sheets"][2]["charts"] = json!([{}]);
    });
    let undone = client.call("undo", json!({"since": "1 hour ago"}));
    assert_eq!(undone.json()["failed"], 3, "{}", undone.0);
    assert_eq!(guests(&mac)["$rows"], rows(9, 1));
    assert_eq!(documents(&mac)[0][2][0], "Trip");
}

#[test]
fn an_equal_value_in_another_row_or_a_new_formula_stops_an_undo() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let written = on_guests(&mut client, "write", json!({"range": "B2", "values": [4]}));
    on_guests(
        &mut client,
        "sort",
        json!({"by": "Name", "descending": true}),
    )
    .ok();
    let undone = client.call("undo", json!({"id": written.change()}));
    assert_has(&undone.fails(Failed), "changed since");

    let added = on_guests(&mut client, "append", json!({"records": {"Seats": 3}}));
    let double = json!({"range": "B3", "values": [{"formula": "=B5*2"}]});
    on_guests(&mut client, "write", double).ok();
    let undone = client.call("undo", json!({"id": added.change()}));
    assert_has(&undone.fails(Failed), "=B5×2");
}

#[test]
fn many_changes_are_undone_and_redone_together() {
    let mac = Mac::sample();
    let (before, mut client) = (documents(&mac), mac.connect());
    for (verb, arguments) in [
        (
            "write",
            json!({"table": "Guests", "range": "B2", "values": [7]}),
        ),
        (
            "append",
            json!({"table": "Guests", "records": {"Name": "Di", "Seats": 3}}),
        ),
        ("sort", json!({"table": "Guests", "by": "Seats"})),
        (
            "rename",
            json!({"what": "table", "table": "Guests", "name": "Invited"}),
        ),
        (
            "format",
            json!({"table": "Invited", "range": "B2:B5", "bold": true}),
        ),
        ("add", json!({"what": "document"})),
        (
            "write",
            json!({"table": "Table 1", "range": "B2", "values": ["new"]}),
        ),
    ] {
        client.action(&format!("numbers.{verb}"), arguments).ok();
    }
    let after = documents(&mac);
    let undone = client.call("undo", json!({"since": "1 hour ago"}));
    assert_eq!(documents(&mac), before, "{}", undone.0);
    let redone = client.call("undo", json!({"id": undone.change()}));
    assert_eq!(documents(&mac), after, "{}", redone.0);
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn a_block_is_undone_in_a_reopened_document_at_no_more_than_twice_its_cost() {
    let mac = Mac::sample();
    let (before, mut client) = (documents(&mac), mac.connect());
    let records = Vec::from_iter((0..20).map(|seats| json!({"Name": "Di", "Seats": seats})));
    let append = json!({"records": records});
    let (_, making) = mac.cost_of(|| _ = on_guests(&mut client, "append", append).ok());
    mac.edit_content(APP, |content| {
        content["documents"][0]["id"] = json!("reopened")
    });
    let (_, undoing) = mac.cost_of(|| _ = client.call("undo", json!({})).ok());
    assert!(undoing <= 2 * making, "{undoing} for {making}");
    assert_eq!(documents(&mac), before);
}

#[test]
fn an_append_that_was_cut_off_is_finished_and_not_repeated() {
    for cell in ["A5", "B5", "B6"] {
        let mac = Mac::sample();
        let records = json!({"records": [{"Name": "Di", "Seats": 3}, {"Name": "Ed", "Seats": 6}]});
        edit_guests(&mac, json!({"$failsAt": cell, "$failsWith": -1712}));
        on_guests(&mut mac.connect(), "append", records.clone()).fails(OutcomeUnknown);
        edit_guests(&mac, json!({"$failsAt": null}));
        let mut client = mac.connect();
        let again = on_guests(&mut client, "append", records.clone());
        assert_eq!(again.json()["range"], "A5:B6", "{cell}");
        assert_eq!(again.ok().contains("earlier attempt"), cell != "A5");
        assert_eq!(guests(&mac)["$rows"][4], json!(["Di", 3]));
        client.call("undo", json!({"id": again.change()})).ok();
        assert_eq!(guests(&mac)["$rows"][4], json!([null, null]));
        // Once it has worked, the same call is meant as another.
        on_guests(&mut client, "append", records.clone()).ok();
        assert_eq!(
            on_guests(&mut client, "append", records).json()["range"],
            "A7:B8"
        );
    }
}

#[test]
fn what_an_unconfirmed_call_added_is_not_added_again() {
    for (action, arguments) in [
        ("numbers.add", json!({"what": "sheet", "name": "Trip"})),
        ("numbers.add", json!({"what": "table", "sheet": "Party"})),
        ("numbers.add", json!({"what": "document"})),
        ("numbers.add", json!({"what": "rows", "table": "Guests"})),
        ("numbers.save", json!({"path": "~/Desktop/Budget.pdf"})),
    ] {
        let mac = Mac::sample();
        let before = documents(&mac);
        mac.edit_app(APP, json!({"crash": "writes"}));
        let mut client = mac.connect();
        client
            .action(action, arguments.clone())
            .fails(OutcomeUnknown);
        mac.edit_app(APP, json!({}));
        let again = client.action(action, arguments);
        assert_has(&again.ok(), "earlier attempt");
        client.call("undo", json!({"id": again.change()})).ok();
        assert_eq!(documents(&mac), before);
        assert!(!mac.home("Desktop/Budget.pdf").exists());
    }
}
