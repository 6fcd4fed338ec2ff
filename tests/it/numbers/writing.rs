use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::{APP, edit_guests, guests, on_guests, with_faults};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, seeded};

#[test]
fn text_stays_text_and_the_old_values_undo_a_write() {
    for faults in [
        json!({}),
        json!({"$noRanges": true, "$autosaveRenames": true}),
    ] {
        let mac = with_faults(faults);
        let mut client = mac.connect();
        let texts = json!([
            ["007", "1/2", "=1+1", "12%"],
            ["TRUE", "March", "2027-01-05", "a\n\"b\""]
        ]);
        let written = on_guests(
            &mut client,
            "write",
            json!({"range": "A2", "values": [["007", {"text": "1/2"}, "=1+1", "12%"], texts[1]]}),
        );
        assert_has(&written.ok(), "kept as text");
        assert_eq!(
            written.json()["previous"]["values"],
            json!([["Ana", 2, null, null], ["Bo", 1, null, null]])
        );
        assert_eq!(
            json!(guests(&mac)["$rows"].as_array().expect("rows")[1..3]),
            texts
        );

        let typed =
            json!([[7, {"formula": "A2*2"}, true, null], [{"date": "2027-01-05"}, 1.5, 2, ""]]);
        let written = on_guests(
            &mut client,
            "write",
            json!({"range": "A2:D3", "values": typed}),
        )
        .json();
        assert_eq!(
            written["formulas"],
            json!([{"cell": "B2", "formula": "=A2×2", "value": 14}])
        );
        assert_eq!(
            guests(&mac)["$rows"][2],
            json!([{"date": "2027-01-05T00:00:00"}, 1.5, 2, null])
        );
        on_guests(&mut client, "write", written["previous"].clone()).ok();
        assert_eq!(
            on_guests(&mut client, "read", json!({"range": "2:3"})).json()["rows"],
            texts
        );
    }
}

#[test]
fn any_text_in_any_column_reads_back_as_it_was_written() {
    let mac = Mac::sample();
    let client = std::cell::RefCell::new(mac.connect());
    let cell = prop_oneof![
        "[-=+$%/.,0-9a-fé\"\\\\ ]{1,6}".prop_map(Value::from),
        (-999..999).prop_map(Value::from),
        Just(json!("false"))
    ];
    let cases = ("[A-B]?[A-Z]", 2..5, prop::collection::vec(cell, 1..4));
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 24,
        ..seeded()
    });
    let round_trip = |(column, row, cells): (String, i32, Vec<Value>)| {
        let (client, first) = (&mut client.borrow_mut(), format!("{column}{row}"));
        let tagged = |cell: &Value| cell.as_str().map_or(cell.clone(), |it| json!({"text": it}));
        let values = [Vec::from_iter(cells.iter().map(tagged))];
        let range =
            on_guests(client, "write", json!({"range": first, "values": values})).json()["range"]
                .take();
        prop_assert!(
            range
                .as_str()
                .is_some_and(|range| range.starts_with(&first))
        );
        prop_assert_eq!(
            on_guests(client, "read", json!({"range": range})).json()["rows"].take(),
            json!([cells])
        );
        Ok(())
    };
    runner.run(&cases, round_trip).expect("round trips");
}

#[test]
fn a_block_takes_an_event_a_cell_and_skips_what_it_holds() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut values: Vec<Vec<usize>> = (0..20)
        .map(|row| (row * 10..row * 10 + 10).collect())
        .collect();
    let (_, events) = mac.cost_of(|| {
        _ = on_guests(
            &mut client,
            "write",
            json!({"range": "A5", "values": values}),
        )
        .ok()
    });
    assert!((200..=220).contains(&events), "{events}");
    values[3][3] = 1;
    let (spawns, events) = mac.cost_of(|| {
        assert_eq!(
            on_guests(
                &mut client,
                "write",
                json!({"range": "A5", "values": values})
            )
            .json()["changed"],
            1
        );
    });
    assert_eq!((spawns, events), (0, 12));
}

#[test]
fn a_write_that_stops_says_which_cells_changed() {
    let write = |mac: &Mac| {
        on_guests(
            &mut mac.connect(),
            "write",
            json!({"range": "B2:B4", "values": [7, 8, 9]}),
        )
        .fails(Failed)
    };
    let mac = Mac::sample();
    edit_guests(&mac, json!({"$failsAt": "B4"}));
    let error = write(&mac);
    assert_has(&error, "stopped at B4");
    assert_has(
        &error,
        "Cells changed: B2:B3. Before, B2:B4 held [[2],[1],[4]]",
    );

    let mac = Mac::sample();
    edit_guests(&mac, json!({"locked": true}));
    assert_has(&write(&mac), "did not take the value for B2:B4");
}

#[test]
fn bad_blocks_change_nothing() {
    let mac = Mac::sample();
    let (before, mut client) = (mac.content(APP), mac.connect());
    for (table, range, values, complaint) in [
        ("Guests", "A1:B2", json!([[1, 2, 3]]), "fill A1:C1"),
        ("Guests", "A1", json!([[]]), "no cell"),
        ("Guests", "A1", json!([[{"sum": 1}]]), "cannot go in a cell"),
        ("Guests", "A1", json!([[{"date": "soonish"}]]), "soonish"),
        (
            "Guests",
            "A1",
            json!([[12_345_678_901_234_567_u64]]),
            "as text",
        ),
        ("Guests", "A1", json!(vec![[0; 10]; 501]), "at most 5000"),
        ("Guests", "A900000", json!([[1]]), "far below"),
        ("Expenses", "A7", json!([[1]]), "footer"),
    ] {
        assert_has(
            &client
                .action(
                    "numbers.write",
                    json!({"table": table, "range": range, "values": values}),
                )
                .fails(BadInput),
            complaint,
        );
    }
    assert_eq!(mac.content(APP), before);
}

#[test]
fn a_formula_follows_the_region_and_one_that_fails_says_so() {
    let mac = with_faults(json!({"$region": "hu"}));
    let formulas = ["=SUM(B2:B4)", "=ROUND(B2/3;2)", "=ROUND(B2,2)"]
        .map(|formula| json!({"formula": formula}));
    let written = on_guests(
        &mut mac.connect(),
        "write",
        json!({"range": "A5", "values": formulas}),
    );
    assert_has(&written.ok(), "C5: the formula fails");
    let formulas = written.json()["formulas"].take();
    assert_eq!(
        formulas[0],
        json!({"cell": "A5", "formula": "=SZUM(B2:B4)", "value": 7})
    );
    assert_eq!(formulas[1]["value"], 0.67);
}

#[test]
fn a_write_that_hangs_reports_progress_and_is_not_repeated() {
    let mac = Mac::sample().set("APP_TIMEOUT", "3");
    mac.edit_app(APP, json!({"hang": "writes"}));
    let mut client = mac.connect();
    let write = json!({"action": "numbers.write", "arguments": {"table": "Guests", "range": "B2", "values": [[7], [8]]}});
    let call = client.send(
        "tools/call",
        json!({"name": "run_action", "arguments": write, "_meta": {"progressToken": "t"}}),
    );
    assert_has(
        &client.reply(call).fails(OutcomeUnknown),
        "No cell is known to have changed",
    );
    assert_has(&json!(client.unread).to_string(), "Written 0 of 2 cells");
    assert_eq!(mac.events().matches(" set ").count(), 1);
}

#[test]
fn a_formula_is_written_back_as_read_and_one_that_is_ignored_is_an_error() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut write = |values| {
        on_guests(
            &mut client,
            "write",
            json!({"range": "B4", "values": values}),
        )
    };
    let double = json!([[{"formula": "=B2*2"}]]);
    write(double.clone()).ok();
    assert_eq!(write(double).json()["unchanged"], true);
    let previous = write(json!([[1]])).json()["previous"]["values"].take();
    assert_eq!(write(previous).json()["formulas"][0]["value"], 4);
    edit_guests(&mac, json!({"locked": true}));
    assert_has(
        &write(json!([[{"formula": "=B2*3"}]])).fails(Failed),
        "locked",
    );
}

#[test]
fn text_among_amounts_or_dates_is_pointed_out() {
    let records = json!([{"Date": "soon", "Item": "Tea", "Amount": "free"}]);
    let arguments = json!({"table": "Expenses", "records": records});
    let appended = Mac::sample().connect().call("numbers_append", arguments);
    assert_has(&appended.ok(), "A5, D5: kept as text");
}

#[test]
fn a_flag_becomes_a_checkbox_and_a_failure_gives_what_that_replaced() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut write = |range| {
        on_guests(
            &mut client,
            "write",
            json!({"range": range, "values": [true]}),
        )
    };
    write("B3").ok();
    assert_eq!(guests(&mac)["$rows"][2], json!(["Bo", true]));
    edit_guests(&mac, json!({"$failsAt": "A4"}));
    assert_has(&write("A4").fails(Failed), r#"A4 held [["Cy"]]"#);
}

#[test]
fn a_flag_does_not_replace_a_pop_up_menu_or_a_currency() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let read = json!({"table": "Expenses"});
    let before = client.action("numbers.read", read.clone()).json();
    let write = json!({"table": "Expenses", "range": "B2", "values": [["Tea", true, false]]});
    assert_has(
        &client.action("numbers.write", write).fails(BadInput),
        "another format in C2",
    );
    let after = client.action("numbers.read", read).json();
    assert_eq!(after["rows"], before["rows"]);
}

#[test]
fn text_in_place_of_a_checkbox_is_remarked_on() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    on_guests(
        &mut client,
        "write",
        json!({"range": "C2", "values": [[true]]}),
    )
    .ok();
    let written = on_guests(
        &mut client,
        "write",
        json!({"range": "C2", "values": [["maybe"]]}),
    );
    assert_has(&written.ok(), "true or false");
}

#[test]
fn previous_puts_back_invisible_characters() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut write = |arguments| on_guests(&mut client, "write", arguments).json();
    let original = json!({"range": "A2", "values": [["Zo\u{ad}e %41"]]});
    write(original.clone());
    let previous = write(json!({"range": "A2", "values": [["Al"]]}))["previous"].take();
    assert_eq!(write(previous)["changed"], 1);
    assert_eq!(write(original)["unchanged"], true);
}
