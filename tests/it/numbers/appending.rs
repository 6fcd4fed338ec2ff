use serde_json::{Value, json};

use super::{APP, edit_guests, guests, on_guests};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn receipts_fill_the_spare_row_and_then_push_the_footer_down() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let records = json!([
        {"date": "2027-01-05", "item": "7-Eleven", "Category": "Food", "AMOUNT": 3.5, "_row": 2},
        {"Date": "2027-01-06", "Item": "Stamps", "Amount": 2, "Paid": true, "Category": null},
    ]);
    assert_eq!(
        client
            .call(
                "numbers_append",
                json!({"table": "Expenses", "records": records})
            )
            .json()["range"],
        "A5:E6"
    );
    let shown = client
        .call(
            "numbers_read",
            json!({"table": "Expenses", "range": "5:7", "show": "text"}),
        )
        .json();
    assert_eq!(
        shown["rows"][0],
        json!(["1/5/2027", "7-Eleven", "Food", "$3.50", "FALSE"])
    );
    assert_eq!(
        shown["rows"][1],
        json!(["1/6/2027", "Stamps", null, "$2.00", "TRUE"])
    );
    assert_eq!(shown["rows"][2][0], "Total");
    assert_eq!(
        mac.content(APP)["documents"][0]["sheets"][0]["tables"][0]["$looks"][4][2]["format"],
        "pop up menu"
    );
}

#[test]
fn an_append_makes_columns_only_when_told_or_in_an_empty_table() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let records = json!([{"Name": "Di", "Diet": "vegan"}]);
    assert_has(
        &on_guests(&mut client, "append", json!({"records": records})).fails(BadInput),
        "Name, Seats",
    );
    assert_has(
        &on_guests(
            &mut client,
            "append",
            json!({"records": [{"Name": "a", "name": "b"}]}),
        )
        .fails(BadInput),
        "twice",
    );
    assert_has(
        &on_guests(&mut client, "append", json!({"records": [{}]})).fails(BadInput),
        "hold a value",
    );
    let appended = on_guests(
        &mut client,
        "append",
        json!({"records": records, "add_columns": true}),
    )
    .json();
    assert_eq!(
        (&appended["added_columns"], &guests(&mac)["$rows"][4]),
        (&json!(["Diet"]), &json!(["Di", null, "vegan"]))
    );

    let id = client
        .action("numbers.add", json!({"what": "document"}))
        .json()["id"]
        .take();
    client
        .action(
            "numbers.append",
            json!({"document": id, "records": records}),
        )
        .ok();
    let read = client
        .action("numbers.read", json!({"document": id, "records": true}))
        .json();
    assert_eq!(
        read["records"],
        json!([{"_row": 2, "Name": "Di", "Diet": "vegan"}])
    );
}

#[test]
fn an_append_looks_past_many_spare_rows_and_overwrites_no_formula() {
    let mac = Mac::sample();
    let mut rows = vec![json!([null, null]); 100];
    (rows[0], rows[9]) = (json!(["Name", "Seats"]), json!([null, {"formula": "=1+1"}]));
    edit_guests(&mac, json!({"$rows": rows}));
    let mut client = mac.connect();
    let mut append = |record| {
        on_guests(&mut client, "append", json!({"records": record})).json()["range"].take()
    };
    assert_eq!(append(json!({"Name": "Di"})), "A2:B2");
    assert_eq!(append(json!({"Seats": 1})), "A11:B11");
}

#[test]
fn a_new_column_takes_a_spare_one_only_if_that_is_empty() {
    for (cell, column) in [(Value::Null, 1), (json!("kept"), 3)] {
        let mac = Mac::sample();
        edit_guests(
            &mac,
            json!({"$rows": [["Name", null, null], ["Ana", cell, null]]}),
        );
        let arguments = json!({"records": [{"Diet": "vegan"}], "add_columns": true});
        on_guests(&mut mac.connect(), "append", arguments).ok();
        assert_eq!(guests(&mac)["$rows"][0][column], "Diet");
        assert_eq!(guests(&mac)["$rows"][2][column], "vegan");
    }
}

#[test]
fn an_append_gives_the_new_totals() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let tea = json!({"table": "Expenses", "records": [{"Item": "Tea", "Amount": 3.6}]});
    let appended = client.action("numbers.append", tea).json();
    assert_eq!(
        appended["footer"],
        json!([["Total", null, null, 1034, null]])
    );
    let guest = on_guests(&mut client, "append", json!({"records": [{"Name": "Di"}]}));
    assert_eq!(guest.json().get("footer"), None);
}

#[test]
fn two_servers_that_append_at_once_lose_nothing() {
    for ask in ["", "numbers.append"] {
        let mac = Mac::sample().set("ASK", ask);
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
        let mut clients = [mac.connect(), mac.connect()];
        let calls = [0, 1, 2, 3, 4, 5].map(|guest| {
            let records = json!([{"Name": "Guest", "Seats": 10 + guest}]);
            let arguments = json!({"table": "Guests", "records": records});
            clients[guest % 2].start_call("numbers_append", arguments)
        });
        for (guest, call) in calls.into_iter().enumerate() {
            clients[guest % 2].reply(call).ok();
        }
        let read = on_guests(&mut clients[0], "read", json!({"range": "B5:B"})).json();
        let rows = read["rows"].as_array().expect("rows").iter();
        let mut seats = Vec::from_iter(rows.filter_map(|row| row[0].as_u64()));
        seats.sort_unstable();
        assert_eq!(seats, [10, 11, 12, 13, 14, 15], "{ask}");
    }
}

#[test]
fn a_straight_apostrophe_finds_a_document_sheet_table_and_column() {
    let mac = Mac::sample();
    edit_guests(
        &mac,
        json!({"name": "Ana’s guests", "$rows": [["Who’s coming", "Seats"], ["Bo", 1]]}),
    );
    mac.edit_content(APP, |content| {
        content["documents"][0]["name"] = json!("Ana’s budget.numbers");
        content["documents"][0]["sheets"][1]["name"] = json!("Ana’s party");
    });
    let mut client = mac.connect();
    let mut call = |verb: &str, fields| {
        let mut arguments =
            json!({"document": "Ana's budget", "sheet": "Ana's party", "table": "Ana's guests"});
        super::merge(&mut arguments, fields);
        client.action(&format!("numbers.{verb}"), arguments).json()
    };
    call(
        "append",
        json!({"records": [{"Who's coming": "Al"}], "add_columns": true}),
    );
    call("sort", json!({"by": "who's coming"}));
    assert_eq!(
        call("read", json!({}))["rows"],
        json!([["Who’s coming", "Seats"], ["Al", null], ["Bo", 1]])
    );
    for (query, total) in [
        ("ana's guests", 1),
        ("*", 1),
        (r#"["zoo", "party"]"#, 1),
        ("zoo", 0),
    ] {
        let listed = client.action("numbers.list", json!({"query": query}));
        assert_eq!(listed.json()["total"], total, "{query}");
    }
}

#[test]
fn a_key_that_differs_by_an_accent_is_a_new_column_where_one_may_be_added() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut append = |arguments| on_guests(&mut client, "append", arguments).json();
    let both = json!({"records": [{"Sí": 1, "Si": 2}], "add_columns": true});
    let added = append(both)["added_columns"].take();
    assert_eq!(added.as_array().map(Vec::len), Some(2));
    assert_eq!(append(json!({"records": [{"Séats": 1}]}))["changed"], 1);
}
