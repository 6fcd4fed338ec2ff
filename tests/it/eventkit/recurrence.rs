//! Our expansion of rules, against the crate rrule.

use jiff::{Timestamp, ToSpan};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use shortcuts_mcp::apps::eventkit::Rule;

use crate::support::seeded;

const ZONES: [&str; 4] = [
    "UTC",
    "America/Los_Angeles",
    "Europe/Lisbon",
    "Australia/Sydney",
];
const DAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

fn part(name: &'static str, values: &[&'static str]) -> BoxedStrategy<String> {
    subsequence(values.to_vec(), 1..=3)
        .prop_map(move |values| format!(";{name}={}", values.join(",")))
        .boxed()
}

fn rules() -> impl Strategy<Value = String> {
    let none = || Just(String::new()).boxed();
    let days = || part("BYDAY", &DAYS);
    let months = || part("BYMONTH", &["1", "2", "3", "6", "11", "12"]);
    let nth = || part("BYDAY", &["1MO", "2TU", "-1FR", "-2SU", "5WE"]);
    let dates = || part("BYMONTHDAY", &["1", "13", "29", "31", "-1", "-3"]);
    let positions = || part("BYSETPOS", &["1", "2", "-1"]);
    let both = |one: BoxedStrategy<String>, other: BoxedStrategy<String>| {
        (one, other).prop_map(|(one, other)| one + &other).boxed()
    };
    let weeks = part("BYWEEKNO", &["2", "20", "51", "-3"]);
    let shapes = prop_oneof![
        (Just("DAILY"), prop_oneof![none(), days(), months()]),
        (
            Just("WEEKLY"),
            prop_oneof![none(), days(), both(days(), months())]
        ),
        (
            Just("MONTHLY"),
            prop_oneof![
                none(),
                nth(),
                dates(),
                both(days(), positions()),
                both(days(), dates())
            ]
        ),
        (
            Just("YEARLY"),
            prop_oneof![
                none(),
                months(),
                nth(),
                both(months(), nth()),
                both(months(), dates()),
                part("BYYEARDAY", &["1", "60", "366", "-1"]),
                both(weeks, days())
            ]
        ),
    ];
    let ends = select(&["", "", ";COUNT=1", ";COUNT=17", ";UNTIL=20290615T120000Z"][..]);
    (shapes, 1..4, select(&DAYS[..]), ends).prop_map(
        |((frequency, parts), interval, start, end)| {
            format!("FREQ={frequency};INTERVAL={interval};WKST={start}{parts}{end}")
        },
    )
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn expansion_agrees_with_rrule(text in rules(), zone in select(&ZONES[..]), day in 0..700i32, hour in 4..24i8, skipped in 0..900i32) {
        let seed = (jiff::civil::date(2026, 1, 1) + day.days()).at(hour, 30, 0, 0);
        let oracle = format!("DTSTART;TZID={zone}:{}\nRRULE:{text}", seed.strftime("%Y%m%dT%H%M%S"));
        let dates = oracle.parse::<rrule::RRuleSet>().expect("a valid rule").all(60).dates;
        let all: Vec<_> = dates.iter().map(|date| Timestamp::from_second(date.timestamp()).expect("time")).take_while(|time| time.as_second() < 2_400_000_000).collect();
        // A series begins on its rule, where the seed need not be.
        prop_assume!(!all.is_empty());
        let (first, last) = (all[0].in_tz(zone).expect("zone"), all[all.len() - 1]);
        let rule = Rule::from_text(&text).expect("a rule");
        prop_assert_eq!(&rule.starts(&first, all[0], last), &all);
        let from = all[0] + (skipped * 24).hours();
        let later: Vec<_> = all.iter().copied().filter(|time| *time >= from).collect();
        let printed = Rule::from_text(&rule.to_string()).expect("its own text");
        let to = if all.len() < 17 && text.contains("UNTIL") || text.contains("COUNT") && all.len() == dates.len() { last + 20_000.hours() } else { last };
        prop_assert_eq!(printed.starts(&first, from, to), later);
    }

    #[test]
    fn whatever_is_accepted_survives_being_printed(text in "(FREQ=(DAILY|MONTHLY|é);)?((BYDAY|BYMONTHDAY|INTERVAL|COUNT|UNTIL)=(-?[0-9]{0,8}(MO|é)?,?){1,2};){0,2}") {
        if let Ok(rule) = Rule::parse(&text) {
            prop_assert_eq!(Rule::parse(&rule.to_string()).ok(), Some(rule));
        }
    }
}
