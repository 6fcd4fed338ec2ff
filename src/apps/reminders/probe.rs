//! The self-test's probes of Reminders, which use two scratch lists.

use serde_json::{Value, json};

use super::APP;
use crate::apps::eventkit::probe::sharing;
use crate::apps::kit::probe::{Mode, Need, Probe, Step, has_text, scratch_day};

const LISTS: [&str; 2] = ["{scratch} A", "{scratch} B"];

pub fn probes() -> Vec<Probe> {
    let (eventkit, open) = (|| Need::EventKit(APP.app()), || Need::Open(APP.app()));
    let by_apple_events = || {
        due_dates().map(|mut step| {
            let removals = step.clean_up.into_iter().map(Step::by_apple_events);
            step.clean_up = removals.collect();
            step.by_apple_events()
        })
    };
    let read_by_eventkit = Step::new(
        "reading it by EventKit",
        "reminders.get",
        json!({"ids": ["{moved/results/0/id}"]}),
    )
    .expect("/results/0/due", "{moved/results/0/due}");
    let mut probes = vec![
        Probe::new(
            "Reminders: due dates and moving, by EventKit",
            [eventkit()],
            due_dates(),
        ),
        Probe::new(
            "Reminders: due dates and moving, by Apple events",
            [open()],
            by_apple_events(),
        ),
        Probe::new(
            "Reminders: both routes agree on ids and due dates",
            [eventkit(), open()],
            by_apple_events().chain([read_by_eventkit]),
        ),
    ];
    let names = [
        "Reminders: which lists are shared, with EventKit",
        "Reminders: which lists are shared, from its database",
    ];
    probes.extend(sharing(names, &APP.app(), "reminders.lists"));
    probes
}

fn due_dates() -> impl Iterator<Item = Step> {
    let day = scratch_day();
    let changes = [
        Step::new(
            "a due date with no time",
            "reminders.create",
            json!({"title": "Self-test", "due": day.to_string(), "list": LISTS[0]}),
        )
        .keep("made")
        .expect("/results/0/due", day.to_string()),
        Step::new(
            "adding a time, and moving to another list",
            "reminders.update",
            json!({"ids": ["{made/results/0/id}"], "due": format!("{day} 9:00"), "list": LISTS[1]}),
        )
        // Apple events cannot take a time away again, so there this is a `delete`.
        .mode(Mode::RemoveScratchItem)
        .keep("moved")
        .expect("/results/0/list", LISTS[1])
        .expect_that(|kept| has_text(&kept["moved"]["results"][0]["due"], "T09:00")),
    ];
    LISTS.into_iter().map(scratch_list).chain(changes)
}

fn scratch_list(name: &str) -> Step {
    Step::new(
        "creating a list",
        "reminders.edit_list",
        json!({"name": name}),
    )
    .expect("/name", name)
    .expect("/existed", Value::Null)
    .clean_up([Step::new(
        "removing a list",
        "reminders.delete_list",
        json!({"id": name}),
    )])
}
