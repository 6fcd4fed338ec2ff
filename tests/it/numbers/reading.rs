use serde_json::{Value, json};

use super::{APP, edit_guests, on_guests, with_faults};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn values_text_and_formulas_come_by_either_route() {
    for faults in [json!({}), json!({"$noRanges": true, "$noProperties": true})] {
        let mac = with_faults(faults);
        let mut client = mac.connect();
        let mut read = |show| {
            client
                .action(
                    "numbers.read",
                    json!({"sheet": "spending", "range": "D4:E", "show": show}),
                )
                .json()["rows"]
                .take()
        };
        assert_eq!(
            read("values"),
            json!([[18, false], [null, false], [1030.4, null]])
        );
        assert_eq!(
            read("text"),
            json!([["$18.00", "FALSE"], [null, "FALSE"], ["$1030.40", null]])
        );
        assert_eq!(
            read("formulas")[2],
            json!([{"formula": "=SUM(D2:D5)"}, null])
        );
    }
}

#[test]
fn records_have_distinct_keys_and_errors_are_named() {
    let mac = Mac::sample();
    let rows = json!([["Name", "name", null, 2027], ["Ana", "A", 1, {"formula": "=1/0"}], [null, null, null, null], ["Bo", null, null, 2], ["Sum", null, null, 2]]);
    edit_guests(&mac, json!({"$rows": rows, "footer row count": 1}));
    let mut client = mac.connect();
    let read = on_guests(&mut client, "read", json!({"records": true})).json();
    assert_eq!(
        read["records"],
        json!([{"_row": 2, "Name": "Ana", "name (B)": "A", "C": 1}, {"_row": 4, "Name": "Bo", "2027": 2}])
    );
    assert_eq!(
        (&read["errors"], &read["range"]),
        (&json!("D2"), &json!("A2:D4"))
    );
    assert_eq!(
        on_guests(&mut client, "read", json!({"show": "text"})).json()["errors"],
        "D2"
    );
    let part = on_guests(
        &mut client,
        "read",
        json!({"records": true, "range": "D3:D9"}),
    )
    .json();
    assert_eq!(part["records"], json!([{"_row": 4, "2027": 2}]));
}

#[test]
fn dates_do_not_shift_whether_or_not_numbers_shifts_them() {
    let dates = [
        "2027-01-05",
        "2027-07-01",
        "2027-01-31T23:00:00",
        "2027-07-05T01:00:00",
        "2027-07-05T23:00:00",
        "2016-03-25T12:30:00",
    ];
    for (zone, faults) in [
        ("Europe/Budapest", json!({"$region": "hu"})),
        ("America/New_York", json!({})),
        ("Australia/Sydney", json!({})),
        ("America/New_York", json!({"$trueDates": true})),
    ] {
        let mac = with_faults(faults).variable("TZ", zone);
        let mut client = mac.connect();
        on_guests(
            &mut client,
            "write",
            json!({"range": "A2", "values": [dates.map(|date| json!({"date": date}))]}),
        )
        .ok();
        assert_eq!(
            super::guests(&mac)["$rows"][1][0],
            json!({"date": "2027-01-05T00:00:00"})
        );
        assert_eq!(
            on_guests(&mut client, "read", json!({"range": "2"})).json()["rows"],
            json!([dates]),
            "{zone}"
        );
    }
}

#[test]
fn each_page_of_a_large_table_takes_at_most_six_events() {
    let mac = Mac::large().variable("TZ", "Europe/Budapest");
    let mut client = mac.connect();
    let (mut rows, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = Value::Null;
        let (_, events) = mac.cost_of(|| {
            page = client
                .call(
                    "numbers_read",
                    json!({"document": "Weather", "cursor": cursor}),
                )
                .json()
        });
        assert!(events <= 6, "{events}");
        rows.extend(page["rows"].as_array().expect("rows").iter().cloned());
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(rows.len(), 1000);
    assert_eq!(
        (&rows[1][0], &rows[200][0], &rows[999][1]),
        (
            &json!("2024-01-01"),
            &json!("2024-07-18"),
            &json!("Station 13")
        )
    );
    let id = mac.content(APP)["documents"][1]["id"].take();
    let (_, events) = mac.cost_of(|| {
        let page = client
            .call("numbers_read", json!({"document": id, "records": true}))
            .json();
        assert_eq!(
            (&page["total"], &page["records"][0]["Day"]),
            (&json!(999), &json!("2024-01-01"))
        );
    });
    assert!(events <= 6, "{events}");
}

#[test]
fn a_place_that_is_ambiguous_or_missing_lists_the_choices() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut read = |arguments| client.action("numbers.read", arguments);
    assert_has(
        &read(json!({})).fails(BadInput),
        r#""Guests" (document "Budget.numbers", sheet "Party""#,
    );
    assert_has(&read(json!({"table": "Gusts"})).fails(NotFound), "Guests");
    for document in ["Taxes", "7A3C0000-0000-4000-A000-000000000009"] {
        assert_has(
            &read(json!({"document": document})).fails(NotFound),
            "Budget.numbers",
        );
    }
    assert_has(
        &read(json!({"table": "Guests", "range": "C9"})).fails(BadInput),
        "A1:B4",
    );
    for range in [
        "A0",
        "1A",
        ":",
        "A1:B2:C3",
        "ZZZZZZZZZZZZZZZZ1",
        "A99999999999999999999",
        "é1",
    ] {
        assert_has(
            &read(json!({"table": "Guests", "range": range})).fails(BadInput),
            "not a range",
        );
    }
    assert_eq!(
        read(json!({"table": "Guests", "cursor": "99"})).json()["rows"],
        json!([])
    );
    assert_eq!(
        read(json!({"document": "selected", "sheet": "selected"})).json()["table"],
        "Expenses"
    );

    mac.edit_content(APP, |content| {
        let mut twin = content["documents"][0].clone();
        twin["id"] = json!("TWIN");
        twin["sheets"][1]["tables"][0]["$rows"][1][0] = json!("Zed");
        content["documents"]
            .as_array_mut()
            .expect("documents")
            .push(twin);
    });
    assert_has(
        &read(json!({"document": "budget", "table": "Guests"})).fails(BadInput),
        "id TWIN",
    );
    assert_eq!(
        read(json!({"document": "TWIN", "table": "Guests", "range": "$a$2"})).json()["rows"],
        json!([["Zed"]])
    );
}

#[test]
fn a_failure_is_not_an_empty_list() {
    let list = |mac: &Mac| mac.connect().action("numbers.list", json!({}));
    assert_has(
        &list(&with_faults(json!({"$alert": true}))).fails(Unavailable),
        "dialog",
    );
    let mac = with_faults(json!({"documents": []}));
    assert_eq!(list(&mac).json(), json!({"documents": [], "total": 0}));
    assert_has(
        &mac.connect()
            .action("numbers.read", json!({}))
            .fails(NotFound),
        "numbers.open",
    );
    mac.edit_app(APP, json!({"automation": "denied"}));
    assert_has(&list(&mac).fails(Permission), "-1743");
}

#[test]
fn a_choice_of_tables_shows_their_columns_and_dates_come_with_today() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut read = |arguments| client.action("numbers.read", arguments);
    assert_has(
        &read(json!({})).fails(BadInput),
        r#"sheet "Party", columns Name, Seats"#,
    );
    assert!(read(json!({"table": "Expenses"})).json()["now"].is_string());
    assert!(read(json!({"table": "Guests"})).json()["now"].is_null());
}

#[test]
fn a_table_taken_for_a_document_is_pointed_out() {
    let mac = Mac::sample();
    let reply = mac
        .connect()
        .action("numbers.read", json!({"document": "party guest list"}));
    assert_has(&reply.fails(NotFound), "\"Guests\"");
}

#[test]
fn headers_and_footers_are_not_counted_as_records() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (range, wanted) in [("", json!([6, 1, 1])), ("2:3", json!([2, null, null]))] {
        let arguments = json!({"table": "Expenses", "range": range});
        let read = client.action("numbers.read", arguments).json();
        let counts = ["total", "header_rows", "footer_rows"].map(|key| &read[key]);
        assert_eq!(json!(counts), wanted);
    }
    let guest = json!({"records": [{"Name": "Sam"}]});
    assert_eq!(
        on_guests(&mut client, "append", guest).json()["record_rows"],
        4
    );
}
