//! A string takes the type of its column.

use serde_json::{Value, json};

use super::{edit_guests, fill_guests, guests, on_guests, with_faults};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

/// Appends and writes each string in a column of `cells`. A null stands for a refusal.
#[track_caller]
fn check(mac: &Mac, cells: Value, look: Value, cases: Value) {
    let (mut client, row) = (mac.connect(), cells.as_array().expect("cells").len() + 1);
    for (text, wanted) in cases.as_object().expect("cases") {
        for (verb, arguments) in [
            ("append", json!({"records": [{"Value": text}]})),
            (
                "write",
                json!({"range": format!("B{}", row + 1), "values": [[text]]}),
            ),
        ] {
            fill_guests(mac, cells.clone(), look.clone());
            let before = guests(mac);
            let reply = on_guests(&mut client, verb, arguments);
            if wanted.is_null() {
                assert_has(&reply.fails(BadInput), text);
                assert_eq!(guests(mac), before, "{verb} {text}");
            } else {
                reply.ok();
                assert_eq!(&guests(mac)["$rows"][row][1], wanted, "{verb} {text}");
            }
        }
    }
}

#[test]
fn amounts_in_a_column_of_dollars() {
    let cases = json!({
        "12.50": 12.5, "$12.50": 12.5, "1,200": 1200, "1.200": 1.2, "USD 1,200.50": 1200.5,
        "-$5": -5, "($5.25)": -5.25, "−5": -5, "12,50": 12.5, "1 200,5": 1200.5, ".5": 0.5,
        "n/a": "n/a", "€12": null, "12 GBP": null, "15%": null, "007": null, "1,2,3": null,
        "$1.2k": null, "10-12": null, "about 12": null, "1234567890123456": null,
    });
    check(
        &Mac::sample(),
        json!([950, 62.4]),
        json!({"format": "currency"}),
        cases,
    );
}

#[test]
fn a_separator_is_read_as_the_column_shows_it_or_refused() {
    let cases =
        json!({"1,200": null, "1.200": null, "1,200,000": 1_200_000, "$3": 3, "3 kg": null});
    check(&Mac::sample(), json!([2, 4]), Value::Null, cases);
    let cases = json!({"1,200": 1.2, "1.200": 1200, "12,50": 12.5});
    check(
        &with_faults(json!({"$region": "hu"})),
        json!([2.5]),
        Value::Null,
        cases,
    );
}

#[test]
fn percentages_durations_and_checkboxes() {
    let mac = Mac::sample();
    let cases = json!({"15%": 0.15, "-2.5 %": -0.025, "15": null, "0.15": null, "$5": null});
    check(&mac, json!([0.5]), json!({"format": "percent"}), cases);
    let cases = json!({"1h 30m": 5400, "45 min": 2700, "90": null, "1:30": null});
    check(&mac, json!([3600]), json!({"format": "duration"}), cases);
    let cases = json!({"TRUE": true, "yes": true, "2": null});
    check(&mac, json!([true]), json!({"format": "checkbox"}), cases);
}

#[test]
fn dates_in_a_column_of_dates() {
    let day = json!({"date": "2027-01-15T00:00:00"});
    let cases = json!({
        "Jan 15, 2027": day, "15 January 2027": day, "1/15/2027": day, "15.01.2027": day,
        "2027-01-15T09:30:00": {"date": "2027-01-15T09:30:00"}, "pending": "pending",
        "3/4/2027": null, "Jan 15": null, "2027-02-30": null, "12": null,
    });
    check(
        &Mac::sample(),
        json!([{"date": "2026-12-01T00:00:00"}]),
        Value::Null,
        cases,
    );
}

#[test]
fn a_column_of_text_keeps_text() {
    let mac = Mac::sample();
    let cases = json!({"007": "007", "12.50": "12.50", "Jan 5, 2027": "Jan 5, 2027"});
    check(
        &mac,
        json!(["02134", "00501"]),
        json!({"format": "text"}),
        cases.clone(),
    );
    check(&mac, json!(["tea", "milk"]), Value::Null, cases);
    check(
        &mac,
        json!(["tea", "milk", 7]),
        Value::Null,
        json!({"7-Eleven": "7-Eleven"}),
    );
}

#[test]
fn two_currencies_do_not_meet_in_a_column_of_plain_numbers() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let records = json!({"records": [{"Seats": "$1"}, {"Seats": "€2"}]});
    assert_has(
        &on_guests(&mut client, "append", records).fails(BadInput),
        "B6",
    );
    edit_guests(&mac, json!({"$rows": [["Name", "Fee (EUR)"], ["Ana", 2]]}));
    let mut write = |text| {
        on_guests(
            &mut client,
            "write",
            json!({"range": "B2", "values": [[text]]}),
        )
    };
    write("$3").fails(BadInput);
    write("€3").ok();
}

#[test]
fn a_header_and_text_that_is_asked_for_stay_text() {
    let mac = Mac::sample();
    let values = json!({"range": "B1", "values": [["2027"], [{"text": "007"}]]});
    let mut client = mac.connect();
    on_guests(&mut client, "write", values).ok();
    let rows = guests(&mac)["$rows"].take();
    assert_eq!(json!([rows[0][1], rows[1][1]]), json!(["2027", "007"]));
    let mut write = |arguments| on_guests(&mut client, "write", arguments).json();
    let previous = write(json!({"range": "B2", "values": [[5]]}))["previous"].take();
    write(previous);
    assert_eq!(guests(&mac)["$rows"], rows);
}

#[test]
fn an_empty_column_takes_the_type_of_the_other_values_but_for_a_heading() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut write = |values| {
        on_guests(
            &mut client,
            "write",
            json!({"range": "C2", "values": values}),
        )
    };
    write(json!([[5], ["1,200"]])).fails(BadInput);
    write(json!([["Q1 2027"], [5], ["12.50"]])).ok();
    let rows = guests(&mac)["$rows"].take();
    assert_eq!(json!([rows[1][2], rows[3][2]]), json!(["Q1 2027", 12.5]));
}

#[test]
fn a_number_keeps_the_cells_currency_or_duration() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (look, shown) in [
        (json!({"format": "currency", "currency": "€"}), "€5400.00"),
        (json!({"format": "duration"}), "1h 30m"),
    ] {
        fill_guests(&mac, json!([1]), look);
        on_guests(&mut client, "append", json!({"records": [{"Value": 5400}]})).ok();
        on_guests(
            &mut client,
            "write",
            json!({"range": "B2", "values": [[5400]]}),
        )
        .ok();
        let read = on_guests(
            &mut client,
            "read",
            json!({"range": "B2:B3", "show": "text"}),
        );
        assert_eq!(read.json()["rows"], json!([[shown], [shown]]));
    }
}

#[test]
fn text_does_not_replace_a_pop_up_menu() {
    let mac = Mac::sample();
    fill_guests(&mac, json!(["Q1"]), json!({"format": "pop up menu"}));
    let mut client = mac.connect();
    let mut write = |text| {
        on_guests(
            &mut client,
            "write",
            json!({"range": "B2", "values": [[text]]}),
        )
    };
    write("Q2").ok();
    write("007").fails(BadInput);
    let table = guests(&mac);
    assert_eq!(table["$rows"][1][1], "Q2");
    assert_eq!(table["$looks"][1][1]["format"], "pop up menu");
}

#[test]
fn codes_in_a_csv_file_keep_their_digits() {
    let mac = Mac::sample();
    let text = "Zip,Account,Count\n02134,12345678901234567890,7\n10001,+14155550123,0\n";
    let file = mac.write("Documents/Codes.csv", text);
    let mut client = mac.connect();
    client.action("numbers.open", json!({"path": file})).ok();
    let read = client.action("numbers.read", json!({"document": "Codes", "range": "2:3"}));
    let rows = json!([
        ["02134", "12345678901234567890", 7],
        [10001, "+14155550123", 0]
    ]);
    assert_eq!(read.json()["rows"], rows);
}

#[test]
fn codes_are_found_past_quotes_titles_and_any_line_break() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (at, end) in ["\n", "\r\n", "\r"].into_iter().enumerate() {
        let lines = [
            "Title",
            "",
            "Name,Zip",
            "\"Ana,\nand Bo\",\"02134\"",
            "",
            "Cy,007",
        ];
        let file = mac.write(&format!("Documents/Codes{at}.csv"), lines.join(end));
        client.action("numbers.open", json!({"path": file})).ok();
        let zips = json!({"document": format!("Codes{at}"), "range": "B4:B6"});
        let read = client.action("numbers.read", zips).json();
        assert_eq!(read["rows"], json!([["02134"], [null], ["007"]]), "{end:?}");
    }
}
