//! The docs' tables of another server's tools, row by row.

use serde_json::{Value, json};

use super::{CALENDAR, REMINDERS, each, routes, state};
use crate::support::{PeerTable, assert_has, assert_lacks};

#[test]
fn each_calendar_tool_has_a_call_that_does_its_job() {
    for (mac, has_eventkit) in routes() {
        let mac = mac.set("ALLOW", "delete,send");
        let (mut client, mut table) = (mac.connect(), PeerTable::in_doc("calendar.md"));
        let mut call =
            |tool: &str, id: &Value| table.call(&mut client, tool, &[("EVENT_ID", id)]).json();
        let none = &Value::Null;
        assert_eq!(
            each(&call("list-calendars", none)["calendars"], "name"),
            json!(["Home", "Work", "Holidays", "Birthdays"])
        );
        assert_eq!(
            each(&call("get-calendar", none)["calendars"], "color"),
            json!(["#FF9900"])
        );
        assert_eq!(call("create-calendar", none)["name"], "Club");
        assert_eq!(call("update-calendar", none)["color"], "#FF9500");
        assert_eq!(
            each(&call("search-events", none)["events"], "title"),
            json!(["Dentist"])
        );
        assert_eq!(
            each(&call("today-events", none)["events"], "title"),
            json!(["Stand-up"])
        );
        assert_eq!(call("upcoming-events", none)["total"], 13);
        let id = &call("create-event", none)["id"].take();
        assert_eq!(each(&call("list-events", id)["events"], "id"), json!([id]));
        assert_eq!(call("update-event", id)["end"], "2031-03-06T21:00:00+00:00");
        assert_eq!(call("get-event", id)["location"], "Hall");
        assert_eq!(
            call("add-display-alarm", id)["alarms"],
            json!(["15m before"])
        );
        assert_eq!(
            call("add-sound-alarm", id)["alarms"][1],
            "5m before (sound Glass)"
        );
        assert_eq!(
            call("add-mail-alarm", id)["alarms"][0],
            "24h before (email)"
        );
        assert_eq!(
            call("remove-alarm", id)["previous"],
            json!({"add": ["15m before"]})
        );
        assert_eq!(
            call("list-alarms", id)["alarms"],
            json!(["24h before (email)", "5m before (sound Glass)"])
        );
        assert_eq!(
            call("add-attendee", id)["attendees"][0]["email"],
            "bo@example.org"
        );
        assert_eq!(
            call("list-attendees", id)["attendees"][0]["email"],
            "bo@example.org"
        );
        assert_lacks(&call("remove-attendee", id)["attendees"].to_string(), "bo@");
        assert_eq!(
            call("duplicate-event", id)["start"],
            "2031-03-13T19:00:00+00:00"
        );
        if has_eventkit {
            assert_eq!(call("move-event", id)["calendar"], "Home");
            assert_eq!(call("delete-calendar", id)["deleted"]["name"], "Choir");
        }
        assert_eq!(
            call("delete-event", id)["results"][0]["deleted"]["title"],
            "Rehearsal"
        );
        call("switch-view", id);
        call("reload-calendars", id);
        let content = state(&mac, CALENDAR);
        assert_eq!(
            content["screen"],
            json!({"view": "month view", "date": "2031-03-05T00:00:00.000Z", "reloaded": true})
        );
        assert_lacks(&content.to_string(), id.as_str().expect("id"));
        assert_eq!(
            table.remaining(),
            if has_eventkit {
                vec![]
            } else {
                vec!["delete-calendar", "move-event"]
            }
        );
    }
}

#[test]
fn each_reminders_tool_has_a_call_that_does_its_job() {
    for (mac, _) in routes() {
        let mac = mac.set("ALLOW", "delete,send");
        let (mut client, mut table) = (mac.connect(), PeerTable::in_doc("reminders.md"));
        let mut call =
            |tool: &str, id: &Value| table.call(&mut client, tool, &[("REMINDER_ID", id)]).json();
        let none = &Value::Null;
        for (tool, list, key, wanted) in [
            (
                "list-accounts",
                "lists",
                "account",
                json!(["iCloud", "iCloud", "Exchange"]),
            ),
            ("list-lists", "lists", "default", json!([true, null])),
            ("get-list", "lists", "color", json!(["#34C759"])),
            (
                "list-reminders",
                "reminders",
                "title",
                json!(["Crème fraîche", "Milk"]),
            ),
            (
                "search-reminders",
                "reminders",
                "title",
                json!(["Crème fraîche"]),
            ),
            (
                "today-reminders",
                "reminders",
                "title",
                json!(["Water the plants"]),
            ),
            (
                "upcoming-reminders",
                "reminders",
                "title",
                json!(["Call the plumber", "Send the invoice"]),
            ),
            (
                "overdue-reminders",
                "reminders",
                "title",
                json!(["Renew passport"]),
            ),
        ] {
            assert_eq!(each(&call(tool, none)[list], key), wanted, "{tool}");
        }
        assert_eq!(call("create-list", none)["account"], "Exchange");
        assert_eq!(call("update-list", none)["color"], "#FF2D55");
        let id = &call("create-reminder", none)["results"][0]["id"].take();
        for (tool, key, wanted) in [
            (
                "update-reminder",
                "alarms",
                json!(["2031-03-06T08:00:00+00:00"]),
            ),
            ("complete-reminder", "completed", json!(true)),
            (
                "uncomplete-reminder",
                "previous",
                json!({"completed": true}),
            ),
            ("move-reminder", "list", json!("Porto")),
            ("flag-reminder", "flagged", json!(true)),
            ("set-priority", "priority", json!("high")),
            ("get-reminder", "notes", json!("Boots")),
        ] {
            assert_eq!(call(tool, id)["results"][0][key], wanted, "{tool}");
        }
        call("show-reminder", id);
        assert_has(
            &state(&mac, REMINDERS)["screen"].to_string(),
            id.as_str().expect("id"),
        );
        call("show-list", id);
        assert_eq!(
            state(&mac, REMINDERS)["screen"],
            state(&mac, REMINDERS)["accounts"][0]["lists"][1]["id"]
        );
        assert_eq!(
            call("delete-reminder", id)["results"][0]["deleted"]["title"],
            "Pack"
        );
        assert_eq!(call("delete-list", id)["deleted"]["name"], "Porto");
        assert_lacks(&state(&mac, REMINDERS).to_string(), "Porto");
        assert_eq!(table.remaining(), Vec::<&str>::new());
    }
}
