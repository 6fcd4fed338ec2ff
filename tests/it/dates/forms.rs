//! Every way to write a date has one meaning, or is refused.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use proptest::prelude::*;
use proptest::sample::select;
use shortcuts_mcp::text::dates::{
    Direction, Outlook, PastRange, instant, local_iso, parse_everyday, range,
};

use super::now;
use crate::support::assert_has;

fn to_minute(time: Timestamp) -> String {
    local_iso(&time.to_zoned_datetime(now().time_zone().clone()))[..16].to_owned()
}

#[test]
fn a_form_with_one_meaning_is_read() {
    for (wanted, texts) in [
        (
            "2027-01-15T09:00",
            &[
                "2027-01-15T15:00:00[Europe/Paris]",
                "2027-01-15T15:00:00+01:00[Europe/Paris]",
                "2027-01-15T14:00:00Z[Europe/Paris]",
                "2027-01-15 15:00 +01:00",
                "2027-01-15 15:00 UTC+1",
                "2027-01-15 15:00 GMT +1",
                "2027-01-15 09:00-05:00",
                "20270115T140000Z",
                "Fri, 15 Jan 2027 15:00:00 +0100",
                "Fri, 15 Jan 2027 15:00:00 +0100 (CET)",
                "Fri, 15 Jan 2027 08:00:00 -0600 (CST)",
                "Fri Jan 15 2027 15:00:00 GMT+0100 (Central European Standard Time)",
                "Fri Jan 15 14:00:00 UTC 2027",
                "Friday, January 15, 2027 at 9:00:00\u{202f}AM",
                "1/15/2027 6am PST",
                "15.01.2027 3pm Paris time",
                "15-Jan-2027 9 a.m. Eastern Standard Time",
                "3pm europe/paris on 15/1/2027",
            ][..],
        ),
        ("2027-01-15T00:00", &["1/15/2027", "15.01.2027", "1/15/27"]),
        ("2027-05-05T00:00", &["5/5/2027", "5th of May"]),
        (
            "2027-03-26T15:00",
            &[
                "friday next week 3pm",
                "next week on friday at 3 in the afternoon",
                "a week from friday 15:00",
                "in 9 days at 3pm",
                "Fri the 26th 3pm",
                "26 march 19:00 UTC",
            ],
        ),
        (
            "2027-03-31T10:30",
            &["two weeks from now", "in a fortnight"],
        ),
        ("2027-03-31T00:00", &["end of the month", "the 31st"]),
        ("2027-04-02T00:00", &["the 2nd", "the 2nd of next month"]),
        ("2027-03-17T11:00", &["15:00 UTC", "4pm CET", "8am PT"]),
        ("2027-03-17T20:00", &["9am Asia/Tokyo"]),
        ("2027-03-20T10:30", &["3 days", "+3d"]),
        ("2027-03-19T00:00", &["tomorrow 24:00"]),
        ("2027-11-07T01:30", &["2027-11-07 1:30 EST"]),
    ] {
        for text in texts {
            let read = instant(text, &now()).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(to_minute(read.timestamp()), wanted, "{text}");
        }
    }
}

#[test]
fn a_form_with_two_meanings_or_none_is_refused() {
    for (text, why) in [
        ("3/4/2027", "two ways"),
        ("03.04.2027", "two ways"),
        ("15/1/27", "two ways"),
        ("3/4", "two ways"),
        ("13/13/2027", "does not exist"),
        ("Thu, 15 Jan 2027", "is a Friday"),
        ("monday the 27th", "is a Saturday"),
        ("tomorrow, friday", "is a Thursday"),
        ("2027-01-15T15:00+02:00[Europe/Paris]", "does not have"),
        ("2027-01-15 15:00 +0200 (CET)", "does not have"),
        ("2027-07-15 3pm EST", "does not have"),
        ("2027-01-15 3pm CST", "several time zones"),
        ("2027-01-15 3pm IST", "several time zones"),
        ("2027-01-15T15:00[Europe/Atlantis]", "no time zone"),
        ("3pm Europe/Paris Asia/Tokyo", "two time zones"),
        ("3pm XYZ", "not a date"),
        ("2027-01-15[Europe/Paris]", "no time"),
        ("friday 9:00-10:00", "a start and an end"),
        ("2027-03-14 2:30", "does not exist"),
        ("2027-11-07 1:30", "comes twice"),
        ("friday 4:30", "4:30pm"),
        ("next week", "several days"),
        ("next week 3pm", "several days"),
        ("last 7 days", "a period"),
        ("2nd friday", "not a date"),
        ("3pm 4pm", "not a date"),
    ] {
        assert_has(&instant(text, &now()).expect_err(text).message, why);
    }
}

#[test]
fn a_range_is_the_nearest_one_and_ends_after_it_starts() {
    for (start, end, from, to) in [
        ("march 15", "", "2027-03-15T00:00", "2027-03-16T00:00"),
        ("december 24", "", "2026-12-24T00:00", "2026-12-25T00:00"),
        ("august 1", "", "2027-08-01T00:00", "2027-08-02T00:00"),
        ("the 15th", "", "2027-03-15T00:00", "2027-03-16T00:00"),
        ("february", "", "2027-02-01T00:00", "2027-03-01T00:00"),
        ("march 1", "march 5", "2027-03-01T00:00", "2027-03-06T00:00"),
        ("dec 28", "jan 3", "2026-12-28T00:00", "2027-01-04T00:00"),
        ("june 1", "may 31", "2026-06-01T00:00", "2027-06-01T00:00"),
        ("june 1", "today", "2026-06-01T00:00", "2027-03-18T00:00"),
        ("monday", "today", "2027-03-15T00:00", "2027-03-18T00:00"),
        ("monday", "sunday", "2027-03-22T00:00", "2027-03-29T00:00"),
        (
            "may 1",
            "2031-05-03",
            "2031-05-01T00:00",
            "2031-05-04T00:00",
        ),
        (
            "friday 9:00",
            "17:00",
            "2027-03-19T09:00",
            "2027-03-19T17:00",
        ),
        (
            "friday 22:00",
            "2am",
            "2027-03-19T22:00",
            "2027-03-20T02:00",
        ),
        ("friday", "3 days", "2027-03-19T00:00", "2027-03-22T00:00"),
        (
            "friday 15:00 UTC",
            "16:00",
            "2027-03-19T11:00",
            "2027-03-19T12:00",
        ),
        ("2027-01-15 UTC", "", "2027-01-14T19:00", "2027-01-15T19:00"),
    ] {
        let [first, last] = range(start, end, &now(), Outlook::Nearest).expect(start);
        let first = first.expect("a start");
        let ends = [
            first.start.timestamp(),
            last.unwrap_or(first).end.timestamp(),
        ];
        assert_eq!(ends.map(to_minute), [from, to], "{start}, {end}");
    }
    for (since, until, to) in [
        ("", "30 days", "2027-02-15T10:30"),
        ("", "-2d", "2027-03-15T10:30"),
        ("monday", "friday", "2027-03-20T00:00"),
        ("last month", "friday", "2027-03-13T00:00"),
        ("yesterday 9:00", "17:00", "2027-03-16T17:00"),
        ("dec 28", "jan 3", "2027-01-04T00:00"),
    ] {
        let bounds = PastRange::parse(since, until, &now())
            .expect(until)
            .bounds();
        assert_eq!(to_minute(bounds.1.expect("an end")), to, "{since}, {until}");
    }
}

#[test]
fn every_minute_of_a_day_is_read_in_the_form_of_an_rrule() {
    let midnight: Timestamp = "2031-03-27T00:00:00Z".parse().expect("a time");
    for time in midnight
        .series(61.seconds())
        .take(1440)
        .chain(midnight.series(1.minute()).take(1440))
    {
        let text = time.strftime("%Y%m%dT%H%M%SZ").to_string();
        assert_eq!(instant(&text, &now()).expect(&text).timestamp(), time);
    }
}

const DAYS: [&str; 9] = [
    "%F",
    "%Y/%m/%d",
    "%-m/%-d/%Y",
    "%d.%m.%Y",
    "%-d/%-m/%Y",
    "%a, %d %b %Y",
    "%A, %B %-d, %Y",
    "%d-%b-%Y",
    "%Y%m%d",
];
const TIMES: [&str; 4] = ["%H:%M", "at %H:%M:%S", "%-I:%M %p", "%-I.%M%P"];
const ZONES: [&str; 5] = [" %Q", "[%Q]", " %:z (%Q)", " UTC%:z", " %z"];
const PLACES: [&str; 6] = [
    "Europe/Paris",
    "Asia/Kolkata",
    "America/St_Johns",
    "America/Los_Angeles",
    "Australia/Lord_Howe",
    "Pacific/Kiritimati",
];
const WORDS: &str = "((last|next|this|in|ago|from|before|end|week|month|days|friday|today|may|9:00|\
                     3pm|night|27th|1/15|UTC|EST|z|t9|[+-]?[0-9]{1,8}|2027-03-14|9999-12-31|é)[ -]?){1,5}";

proptest! {
    #![proptest_config(crate::support::seeded())]

    #[test]
    fn any_spelling_of_an_instant_means_that_instant_or_is_truly_unclear(
        minutes in 25_000_000..35_000_000_i64,
        (day, time, zone) in (select(&DAYS[..]), select(&TIMES[..]), select(&ZONES[..])),
        place in select(&PLACES[..]),
    ) {
        let place = TimeZone::get(place).expect("a zone");
        let there = Timestamp::from_second(minutes * 60).expect("a time").to_zoned_datetime(place.clone());
        let text = there.strftime(&format!("{day} {time}{zone}")).to_string();
        let can_swap = ["%-m/%-d/%Y", "%d.%m.%Y", "%-d/%-m/%Y"].contains(&day)
            && there.day() <= 12
            && there.day() != there.month();
        let comes_twice = place.to_ambiguous_timestamp(there.datetime()).is_ambiguous() && !zone.contains('z');
        let could_be_hours = zone.starts_with(" %:z") && there.offset().is_negative();
        match instant(&text, &now()) {
            Ok(read) => prop_assert!(read.timestamp() == there.timestamp() && !can_swap, "{text}"),
            Err(error) => prop_assert!(can_swap || comes_twice || could_be_hours, "{error}"),
        }
    }

    #[test]
    fn a_wrong_weekday_is_never_accepted(days in 0..9000_i32, wrong_by in 1..7_i32) {
        let day = Date::constant(2020, 1, 1) + days.days();
        let text = format!("{} {}", (day + wrong_by.days()).strftime("%A"), day.strftime("%-d %B %Y"));
        prop_assert!(instant(&text, &now()).is_err());
    }

    #[test]
    fn no_words_panic_and_what_is_shown_is_read_again(text in WORDS, other in WORDS) {
        let _ = (range(&text, &other, &now(), Outlook::Nearest), PastRange::parse(&text, &other, &now()));
        if let Ok(time) = instant(&text, &now()) && (1900..9999).contains(&time.year()) {
            let again = parse_everyday(&local_iso(&time), &now(), Direction::Past).expect("our form");
            prop_assert_eq!(local_iso(&again.start), local_iso(&time));
        }
    }
}
