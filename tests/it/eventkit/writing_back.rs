//! Passing what was read back to an update changes nothing, for events, reminders and contacts.

use serde_json::{Map, Value, json};

use super::{CALENDAR, REMINDERS, edit_state, routes, state, without_store};
use crate::support::{Client, Mac};

const CONTACTS: &str = "com.apple.AddressBook";

/// Texts that a result shows otherwise than they are stored, or that an argument would tidy.
fn awkward_texts() -> Vec<String> {
    let texts = [
        " padded ",
        "in\u{200b}vis\u{202e}ible",
        "two\r\nlines\n",
        "e\u{301} ’*_\\",
        " ",
    ];
    Vec::from_iter(
        texts
            .map(str::to_owned)
            .into_iter()
            .chain(["long ".repeat(90)]),
    )
}

/// Each route, with and without the apps' databases, where the clocks change.
fn macs() -> impl Iterator<Item = Mac> {
    let macs = routes()
        .map(|(mac, _)| mac)
        .chain([without_store("denied")]);
    macs.map(|mac| mac.variable("TZ", "America/New_York"))
}

/// Writes items back through one action, with every field of theirs that it has an argument for.
struct Writer<'a> {
    mac: &'a Mac,
    client: Client,
    action: &'static str,
    app: &'static str,
    arguments: Map<String, Value>,
}

impl<'a> Writer<'a> {
    fn new(mac: &'a Mac, action: &'static str, app: &'static str) -> Self {
        let actions = mac.cli(&["actions", "--json"]).json();
        let mut actions = actions.as_array().expect("actions").iter();
        let schema = &actions.find(|it| it["id"] == action).expect(action)["input_schema"];
        Self {
            mac,
            client: mac.connect(),
            action,
            app,
            arguments: schema["properties"].as_object().expect("arguments").clone(),
        }
    }

    fn items(&mut self, action: &str, arguments: Value, key: &str) -> Vec<Value> {
        let result = self.client.action(action, arguments).json();
        let items = result[key].as_array().expect("items").clone();
        assert!(items.len() >= 3, "{result}");
        items
    }

    fn write_back(&mut self, item: &Value, more: Value) {
        let mut arguments = item.as_object().expect("an item").clone();
        arguments.extend(more.as_object().expect("an object").clone());
        arguments.retain(|key, _| self.arguments.contains_key(key));
        let before = state(self.mac, self.app);
        let reply = self.client.action(self.action, json!(arguments)).ok();
        assert!(reply.contains(r#""unchanged":true"#), "{item}: {reply}");
        assert_eq!(state(self.mac, self.app), before, "{item}");
        assert!(self.mac.log("dialogs").is_empty(), "{item}");
    }
}

fn awkward_events() -> Vec<Value> {
    let mut events = vec![
        json!({"start": "2031-03-06T12:00:17Z", "url": "zoommtg://join?id=1"}),
        json!({"start": "2031-11-02T05:30:00Z", "end": "2031-11-02T06:30:00Z"}),
        json!({"start": "2031-03-06T13:00:00Z", "attendees": [{"email": "bo@example.org"}]}),
        json!({"start": "2031-03-08T00:00:00", "end": "2031-03-09T23:59:59", "allday event": true}),
        json!({"recurrence": "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,TH;WKST=SU;COUNT=2"}),
        json!({"recurrence": "FREQ=WEEKLY;UNTIL=20310313T120000Z", "zone": "Europe/Paris"}),
    ];
    let with_text = |text| json!({"summary": text, "location": text, "description": text});
    events.extend(awkward_texts().iter().map(with_text));
    for (number, event) in events.iter_mut().enumerate() {
        let usual = json!({"uid": format!("E{number}"), "summary": "Swim", "start": "2031-03-06T12:00:00Z", "end": "2031-03-06T13:00:00Z"});
        *event = merged(usual, event);
    }
    events
}

fn merged(mut base: Value, more: &Value) -> Value {
    for (key, value) in more.as_object().expect("an object") {
        base[key] = value.clone();
    }
    base
}

#[test]
fn an_event_stays_as_it_is() {
    for (index, mac) in macs().enumerate() {
        edit_state(&mac, CALENDAR, |all| {
            all["calendars"][0]["events"] = json!(awkward_events());
            all["calendars"][0]["shared"] = json!(true);
        });
        let mut writer = Writer::new(&mac, "calendar.update", CALENDAR);
        let year = json!({"start": "2031-01-01", "end": "2031-12-31", "calendars": "Home"});
        for listed in writer.items("calendar.search", year, "events") {
            let whole = writer
                .client
                .action("calendar.get", json!({"id": listed["id"]}))
                .json();
            writer.write_back(&listed, json!({"scope": "series"}));
            // Only EventKit, which the first Mac has, can reach a single occurrence.
            writer.write_back(
                &whole,
                json!({"scope": if index == 0 { "this" } else { "series" }}),
            );
        }
        let mut writer = Writer::new(&mac, "calendar.edit_calendar", CALENDAR);
        for calendar in &writer.items("calendar.calendars", json!({}), "calendars")[..2] {
            writer.write_back(calendar, json!({"account": ""}));
        }
    }
}

#[test]
fn a_reminder_stays_as_it_is() {
    let due = "2031-03-06T12:00:00Z";
    let mut awkward = vec![
        json!({"priority": 3}),
        json!({"due": "2031-03-06T05:00:00Z"}),
        json!({"due": "2031-03-06T12:00:17Z", "start": "2031-03-01T12:00:00Z"}),
        json!({"due": due, "alarms": [{"seconds": -90}, {"date": "2031-03-05T12:00:17Z"}]}),
        json!({"due": due, "zone": "Europe/Paris", "recurrence": "FREQ=WEEKLY;BYDAY=FR;COUNT=3"}),
    ];
    awkward.extend(
        awkward_texts()
            .iter()
            .map(|text| json!({"name": text, "body": text})),
    );
    for mac in macs() {
        edit_state(&mac, REMINDERS, |all| {
            let list = &mut all["accounts"][0]["lists"][1];
            list["shared"] = json!(true);
            let reminder = |(number, own)| {
                let id = format!("x-apple-reminder://AAAAAAAA-0000-4000-A000-{number:012}");
                merged(json!({"id": id, "name": "Swim"}), own)
            };
            list["reminders"] = awkward.iter().enumerate().map(reminder).collect();
        });
        let mut writer = Writer::new(&mac, "reminders.update", REMINDERS);
        for listed in writer.items("reminders.search", json!({"status": "all"}), "reminders") {
            let ids = json!({"ids": [listed["id"]]});
            let whole = writer.client.action("reminders.get", ids.clone()).json();
            writer.write_back(&listed, ids.clone());
            writer.write_back(&whole["results"][0], ids);
        }
        let mut writer = Writer::new(&mac, "reminders.edit_list", REMINDERS);
        for list in writer.items("reminders.lists", json!({}), "lists") {
            writer.write_back(&list, json!({"account": ""}));
        }
    }
}

#[test]
fn a_contact_stays_as_it_is() {
    let mac = Mac::sample_in_zone("America/New_York");
    edit_state(&mac, CONTACTS, |all| {
        let people = all["people"].as_array_mut().expect("people");
        for (number, text) in awkward_texts().iter().enumerate() {
            let entries = |kind: &str, values: [&str; 3]| {
                let labels = [text, "Home", "_$!<Work>!$_"]
                    .into_iter()
                    .zip(values)
                    .enumerate();
                Value::from_iter(labels.map(|(at, (label, value))| {
                    json!({"id": format!("{kind}{number}-{at}"), "label": label, "value": value})
                }))
            };
            people.push(json!({
                "id": format!("AAAAAAAA-0000-4000-A000-{number:012}:ABPerson"), "company": false,
                "first name": text, "last name": "Odd", "job title": text, "note": text,
                "birth date": {"$date": "1985-05-15T04:00:00.000Z"},
                "phones": entries("p", ["\u{202d}202\u{a0}555 0100\u{202c}", "ask Ann", "2025550100"]),
                "emails": entries("e", ["Ann <ann@example.org>", "no address", " Ann@Example.ORG"]),
                "urls": entries("u", [text, "example.org", "example.org"]),
                "addresses": [{"id": format!("a{number}"), "street": text, "city": "Oslo"}],
            }));
        }
    });
    let mut writer = Writer::new(&mac, "contacts.update", CONTACTS);
    for listed in writer.items("contacts.search", json!({"limit": 50}), "contacts") {
        let whole = writer
            .client
            .action("contacts.get", json!({"id": listed["id"]}))
            .json();
        writer.write_back(&whole, json!({}));
    }
}
