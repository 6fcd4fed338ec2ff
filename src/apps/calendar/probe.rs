//! The self-test's probes of Calendar. They use a scratch calendar, which only EventKit can remove.

use jiff::ToSpan;
use serde_json::{Value, json};

use super::APP;
use crate::apps::eventkit::probe::sharing;
use crate::apps::kit::probe::{Mode, Need, Probe, Step, has_text, scratch_day};

pub fn probes() -> Vec<Probe> {
    let day = scratch_day();
    let search = |name| {
        let end = day.saturating_add(1.week());
        let week = json!({"start": day.to_string(), "end": end.to_string()});
        Step::new(name, "calendar.search", week).with("calendars", ["{scratch}"])
    };
    let create = |name, start: String| {
        let event = json!({"title": "Self-test", "start": start, "calendar": "{scratch}"});
        Step::new(name, "calendar.create", event)
    };
    let occurrences = [
        scratch_calendar(),
        create("creating a series", format!("{day} 9:00")).with("repeat", "FREQ=DAILY;COUNT=4"),
        search("listing its occurrences")
            .keep("series")
            .expect("/total", 4),
        Step::new(
            "moving one occurrence",
            "calendar.update",
            json!({"id": "{series/events/1/id}", "start": "11:00"}),
        )
        .keep("moved")
        .expect_that(|kept| has_text(&kept["moved"]["start"], "T11:00")),
        Step::new(
            "deleting the following occurrences",
            "calendar.delete",
            json!({"ids": ["{series/events/2/id}"], "scope": "following"}),
        )
        .mode(Mode::RemoveScratchItem),
        search("listing what is left")
            .expect("/total", 2)
            .expect("/events/0/start", "{series/events/0/start}")
            .expect("/events/1/start", "{moved/start}"),
    ];
    let both_routes = [
        scratch_calendar(),
        create("creating an all-day event", day.to_string())
            .with("alarms", ["10m"])
            .by_apple_events()
            .keep("event"),
        Step::new(
            "removing an alarm",
            "calendar.alarms",
            json!({"id": "{event/id}", "remove": ["all"]}),
        )
        .by_apple_events(),
        search("listing it by Apple events")
            .by_apple_events()
            .expect("/events/0/id", "{event/id}"),
        Step::new(
            "reading it by EventKit",
            "calendar.get",
            json!({"id": "{event/id}"}),
        )
        .expect("/all_day", true)
        .expect("/start", "{event/start}")
        .expect("/end", "{event/end}"),
    ];
    let mut probes = vec![
        Probe::new(
            "Calendar: moving one occurrence, and deleting the following",
            [Need::EventKit(APP.app())],
            occurrences,
        ),
        Probe::new(
            "Calendar: both routes agree on ids, days and alarms",
            [Need::EventKit(APP.app()), Need::Open(APP.app())],
            both_routes,
        ),
    ];
    let names = [
        "Calendar: which calendars are shared, with EventKit",
        "Calendar: which calendars are shared, from its database",
    ];
    probes.extend(sharing(names, &APP.app(), "calendar.calendars"));
    probes
}

fn scratch_calendar() -> Step {
    Step::new(
        "creating a calendar",
        "calendar.edit_calendar",
        json!({"name": "{scratch}"}),
    )
    .expect("/name", "{scratch}")
    .expect("/existed", Value::Null)
    .clean_up([Step::new(
        "removing the calendar",
        "calendar.delete_calendar",
        json!({"id": "{scratch}"}),
    )])
}
