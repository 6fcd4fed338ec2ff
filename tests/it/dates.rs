mod forms;
mod zones;

use jiff::ZonedDateTime;
use proptest::prelude::*;
use serde_json::json;
use shortcuts_mcp::text::dates::{Direction, local_iso, parse, parse_everyday};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

/// A Wednesday, three days after the clocks went forward.
fn now() -> ZonedDateTime {
    "2027-03-17T10:30:00[America/New_York]"
        .parse()
        .expect("time")
}

#[test]
fn dates_are_read_as_people_write_them() {
    let cases = [
        ("2027-01-05 9:00", "2027-01-05T09:00:00-05:00", None),
        ("2027-01-05T09:00:00Z", "2027-01-05T04:00:00-05:00", None),
        ("2027-01-05T09:00", "2027-01-05T09:00:00-05:00", None),
        (
            "2027-03-14",
            "2027-03-14T00:00:00-05:00",
            Some("2027-03-15T00:00:00-04:00"),
        ),
        (
            "March 5, 2027",
            "2027-03-05T00:00:00-05:00",
            Some("2027-03-06T00:00:00-05:00"),
        ),
        ("Yesterday at 3 pm", "2027-03-16T15:00:00-04:00", None),
        ("friday 15:00", "2027-03-12T15:00:00-05:00", None),
        (
            "wed",
            "2027-03-17T00:00:00-04:00",
            Some("2027-03-18T00:00:00-04:00"),
        ),
        (
            "this week",
            "2027-03-15T00:00:00-04:00",
            Some("2027-03-22T00:00:00-04:00"),
        ),
        (
            "last month",
            "2027-02-01T00:00:00-05:00",
            Some("2027-03-01T00:00:00-05:00"),
        ),
        (
            "the past 7 days",
            "2027-03-10T10:30:00-05:00",
            Some("2027-03-17T10:30:00-04:00"),
        ),
        (
            "24h",
            "2027-03-16T10:30:00-04:00",
            Some("2027-03-17T10:30:00-04:00"),
        ),
        ("an hour ago", "2027-03-17T09:30:00-04:00", None),
        ("in 2 hours", "2027-03-17T12:30:00-04:00", None),
        ("in two hours", "2027-03-17T12:30:00-04:00", None),
        ("half an hour ago", "2027-03-17T10:00:00-04:00", None),
        ("3pm tomorrow", "2027-03-18T15:00:00-04:00", None),
        ("at 5 p.m. on Friday", "2027-03-12T17:00:00-05:00", None),
        ("3:00 pm", "2027-03-17T15:00:00-04:00", None),
        (
            "the day after tomorrow, 9.30am",
            "2027-03-19T09:30:00-04:00",
            None,
        ),
        ("noon, Sept. 5 2027", "2027-09-05T12:00:00-04:00", None),
        ("midnight", "2027-03-17T00:00:00-04:00", None),
        ("midnight tonight", "2027-03-18T00:00:00-04:00", None),
    ];
    for (text, start, end) in cases {
        let period = parse(text, &now(), Direction::Past).expect(text);
        assert_eq!(
            (&*local_iso(&period.start), &*local_iso(&period.end)),
            (start, end.unwrap_or(start)),
            "{text}"
        );
    }
    assert_eq!(
        local_iso(
            &parse("friday 15:00", &now(), Direction::Future)
                .expect("friday")
                .start
        ),
        "2027-03-19T15:00:00-04:00"
    );
}

#[test]
fn everyday_forms_are_read_only_where_a_guess_is_safe() {
    use Direction::{Future, Past};
    for text in ["january 15", "the 27th", "tonight", "1/15/27", "2027"] {
        assert!(parse(text, &now(), Past).is_err(), "{text}");
    }
    for (text, facing, start, end) in [
        (
            "January 15 at 3pm",
            Future,
            "2028-01-15T15",
            "2028-01-15T15",
        ),
        ("15th of August", Past, "2026-08-15T00", "2026-08-16T00"),
        ("mar 17", Future, "2027-03-17T00", "2027-03-18T00"),
        ("feb 29", Past, "2024-02-29T00", "2024-03-01T00"),
        (
            "Friday, March 19th, 2027 9:00",
            Past,
            "2027-03-19T09",
            "2027-03-19T09",
        ),
        ("this friday", Future, "2027-03-19T00", "2027-03-20T00"),
        (
            "thursday afternoon",
            Future,
            "2027-03-18T12",
            "2027-03-18T18",
        ),
        ("this morning", Past, "2027-03-17T00", "2027-03-17T12"),
        ("tonight", Future, "2027-03-17T18", "2027-03-18T00"),
        ("tonight at 8", Future, "2027-03-17T20", "2027-03-17T20"),
        ("8pm tonight", Future, "2027-03-17T20", "2027-03-17T20"),
        ("3pm on Apr. 2nd", Future, "2027-04-02T15", "2027-04-02T15"),
        ("this weekend", Future, "2027-03-20T00", "2027-03-22T00"),
        ("the weekend", Past, "2027-03-13T00", "2027-03-15T00"),
    ] {
        let period = parse_everyday(text, &now(), facing).expect(text);
        let [from, to] = [period.start, period.end].map(|time| local_iso(&time));
        assert_eq!((&from[..13], &to[..13]), (start, end), "{text}");
    }
    for text in [
        "",
        "this",
        "monday march 19",
        "tonight at 8am",
        "3 4",
        "feb 30",
        "9.30",
        "friday midnight",
        "midnight on april 2",
    ] {
        assert!(parse_everyday(text, &now(), Future).is_err(), "{text}");
    }
}

#[test]
fn an_unclear_date_is_an_error() {
    for text in [
        "01/02/2027",
        "1/2/27",
        "05-01-27",
        "2027-02-30",
        "25:00:00",
        "9",
        "soon",
        "",
        "99999 years ago",
    ] {
        assert!(parse(text, &now(), Direction::Past).is_err(), "{text}");
    }
}

#[test]
fn midnight_ends_the_day_and_a_time_may_come_before_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut create = |start, end| {
        let event = json!({"title": "Party", "start": start, "end": end});
        client.action("calendar.create", event)
    };
    assert_has(
        &create("2031-03-07 20:00", "midnight").ok(),
        "2031-03-08T00:00",
    );
    assert_has(
        &create("8pm 2031-03-14", "2am on Sunday").ok(),
        "2031-03-16T02:00",
    );
    assert_has(
        &create("2031-03-21 20:00", "friday midnight").fails(BadInput),
        "or its end",
    );
}

proptest! {
    #![proptest_config(crate::support::seeded())]

    #[test]
    fn a_period_never_ends_before_it_starts(text in "((last|next|this|in|ago|past|week|days|friday|today|9:00|3pm|-?[0-9]{1,6}|2027-03-14) ){1,4}") {
        if let Ok(period) = parse(&text, &now(), Direction::Future) {
            prop_assert!(period.start <= period.end);
        }
    }
}
