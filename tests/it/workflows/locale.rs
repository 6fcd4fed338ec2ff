//! The locale methods of a workflow's engine, which has no Intl: each is right or an error.

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const DATE: &str = "const date = new Date(2027, 0, 5, 15, 4, 9);";

#[test]
fn what_can_be_formatted_is_right() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    #[rustfmt::skip]
    let cases = [
        ("date.toLocaleDateString()", json!("2027-01-05")),
        ("date.toLocaleString()", json!("2027-01-05, 15:04:09")),
        ("date.toLocaleString('en-US')", json!("1/5/2027, 3:04:09 PM")),
        ("date.toLocaleTimeString([], {hour: '2-digit', minute: '2-digit'})", json!("15:04")),
        ("date.toLocaleTimeString('en-US', {hour: '2-digit', minute: '2-digit'})", json!("03:04 PM")),
        ("(1234.5).toLocaleString()", json!("1234.5")),
        ("['Zebra', 'émile', 'apple', 'Apple', 'Emma'].sort((a, b) => a.localeCompare(b))", json!(["apple", "Apple", "émile", "Emma", "Zebra"])),
        ("['a10', 'a2'].sort((a, b) => a.localeCompare(b, undefined, {numeric: true}))", json!(["a2", "a10"])),
        ("['base', 'accent'].map((sensitivity) => 'É'.localeCompare('e', 'en', {sensitivity}))", json!([0, 1])),
    ];
    for (code, wanted) in cases {
        let found = client.workflow(&format!("{DATE} return [{code}]")).json();
        assert_eq!(found[0], wanted, "{code}");
    }
}

#[test]
fn a_date_made_from_a_plain_day_stays_that_day_in_every_zone() {
    for zone in ["America/New_York", "Asia/Tokyo"] {
        let mac = Mac::sample_in_zone(zone);
        let code = r#"
            const day = new Date("2037-01-15");
            const [later, timed] = [new Date(day), new Date(day)];
            later.setDate(later.getDate() + 180);
            timed.setHours(9, 30);
            const event = await calendar.create({title: "x", start: day});
            return [
                event.start, day.getDay(), day.toLocaleDateString(), day.toISOString(), day instanceof Date,
                later, timed.toLocaleString(), String(new Date("2037-02-30")),
            ];"#;
        assert_eq!(
            mac.connect().workflow(code).json(),
            json!([
                "2037-01-15",
                4,
                "2037-01-15",
                "2037-01-15T00:00:00.000Z",
                true,
                "2037-07-14",
                "2037-01-15, 09:30:00",
                "Invalid Date"
            ]),
            "{zone}"
        );
    }
}

#[test]
fn the_rest_is_an_error() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for code in [
        "date.toLocaleDateString('en-GB')",
        "date.toLocaleString(['de'])",
        "date.toLocaleDateString('en-US', {dateStyle: 'long'})",
        "date.toLocaleTimeString('en-US', {timeZone: 'Asia/Tokyo'})",
        "[date].toLocaleString('fr')",
        "(1234.5).toLocaleString('en-US', {style: 'currency', currency: 'USD'})",
        "(1234.5).toLocaleString(undefined, {minimumFractionDigits: 2})",
        "(1234n).toLocaleString('de')",
        "'å'.localeCompare('z', 'sv')",
        "'i'.toLocaleUpperCase('tr')",
    ] {
        let error = client.workflow(&format!("{DATE} {code}")).fails(Failed);
        assert_has(&error, "there is no Intl");
    }
}
