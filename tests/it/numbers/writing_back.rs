//! Writing back what was read changes nothing.

use serde_json::{Value, json};

use super::{APP, edit_guests, fill_guests, guests, on_guests, with_faults};
use crate::support::{Mac, assert_has};

fn cells_of_every_shape() -> Vec<(Value, Value)> {
    let date = |time: &str| json!({"date": time});
    let formula = |text: &str| json!({"formula": text});
    let plain = [
        json!("007"),
        json!("=1+1"),
        json!("TRUE"),
        json!("12.50"),
        json!("2027-01-05"),
        json!("so\u{ad}ft"),
        json!("\u{200b}"),
        json!(" padded "),
        json!("two\nlines"),
        json!(0.1),
        json!(10_u64.pow(18)),
        json!(null),
        date("2027-07-05T00:00:00"),
        date("2027-01-05T14:30:15"),
        date("2027-03-14T02:30:00"),
        formula("=2/3"),
        formula("=1/0"),
        formula("=B11+B11+B11"),
    ];
    let formatted = [
        (json!(62.456), "currency"),
        (formula("=2/3"), "currency"),
        (json!(0.25), "percent"),
        (json!(5430), "duration"),
        (json!(true), "checkbox"),
        (json!(false), "checkbox"),
        (json!("Q1"), "pop up menu"),
        (json!(3), "rating"),
        (json!("12"), "text"),
    ];
    let formatted = formatted.map(|(cell, format)| (cell, json!({"format": format})));
    plain
        .map(|cell| (cell, Value::Null))
        .into_iter()
        .chain(formatted)
        .collect()
}

#[test]
fn only_the_cell_that_was_changed_changes_however_the_table_was_read() {
    for faults in [
        json!({}),
        json!({"$region": "hu"}),
        json!({"$noRanges": true}),
    ] {
        let mac = with_faults(faults).variable("TZ", "America/New_York");
        let (mut rows, mut looks) = (vec![json!(["Name", "Value"])], vec![json!([null, null])]);
        for (cell, look) in cells_of_every_shape() {
            rows.push(json!(["Guest", cell]));
            looks.push(json!([null, look]));
        }
        edit_guests(&mac, json!({"$rows": rows, "$looks": looks}));
        let mut client = mac.connect();
        for show in ["values", "text", "formulas"] {
            let mut wanted = guests(&mac);
            let mut values =
                on_guests(&mut client, "read", json!({"show": show})).json()["rows"].take();
            let written = on_guests(
                &mut client,
                "write",
                json!({"range": "A1", "values": values}),
            );
            assert_eq!(written.json()["unchanged"], true, "{show}");
            assert_eq!(guests(&mac), wanted, "{show}");
            (values[1][0], wanted["$rows"][1][0]) = (json!(show), json!(show));
            let written = on_guests(
                &mut client,
                "write",
                json!({"range": "A1", "values": values}),
            );
            assert_eq!(written.json()["changed"], 1, "{show}");
            assert_eq!(guests(&mac)["$rows"], wanted["$rows"], "{show}");
        }
    }
}

#[test]
fn a_total_follows_the_amount_that_was_changed_and_replacing_it_is_said() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let total = || mac.content(APP)["documents"][0]["sheets"][0]["tables"][0]["$rows"][5][3].take();
    let mut values = client
        .action("numbers.read", json!({"table": "Expenses"}))
        .json()["rows"]
        .take();
    values[1][3] = json!(1000);
    let arguments = json!({"table": "Expenses", "range": "A1", "values": values});
    let written = client.action("numbers.write", arguments);
    assert_has(&written.ok(), "D6: the formula stays");
    assert_eq!(
        (written.json()["changed"].take(), total()),
        (json!(1), json!({"formula": "=SUM(D2:D5)"}))
    );

    let arguments = json!({"table": "Expenses", "range": "D6", "values": [[5]]});
    let preview = json!({"action": "numbers.write", "arguments": arguments, "preview": true});
    assert_has(
        &client.call("run_action", preview).ok(),
        "Replaces formulas in: D6",
    );
    let replaced = client.action("numbers.write", arguments).json()["replaced_formulas"].take();
    assert_eq!(
        replaced,
        json!([{"cell": "D6", "formula": "=SUM(D2:D5)", "value": 1080.4}])
    );
    assert_eq!(total(), 5);
}

#[test]
fn previous_takes_away_a_formula_that_gives_the_old_value() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (old, formula) in [(json!(2), "=1+1"), (Value::Null, "=1/0")] {
        fill_guests(&mac, json!([old]), Value::Null);
        let values = json!({"range": "A2", "values": [["Al", {"formula": formula}]]});
        let previous = on_guests(&mut client, "write", values).json()["previous"].take();
        on_guests(&mut client, "write", previous).ok();
        assert_eq!(guests(&mac)["$rows"][1], json!(["Guest", old]));
    }
}

#[test]
fn a_format_or_a_name_that_is_set_again_changes_nothing() {
    let mac = Mac::sample();
    fill_guests(
        &mac,
        json!([1]),
        json!({"format": "currency", "currency": "€"}),
    );
    edit_guests(&mac, json!({"name": "Gue\u{ad}sts"}));
    let (before, mut client) = (mac.content(APP), mac.connect());
    on_guests(
        &mut client,
        "format",
        json!({"range": "B2", "format": "currency"}),
    )
    .ok();
    on_guests(
        &mut client,
        "rename",
        json!({"what": "table", "name": "Guests"}),
    )
    .ok();
    assert_eq!(mac.content(APP), before);
}
