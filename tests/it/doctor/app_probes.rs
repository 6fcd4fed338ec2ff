//! The apps' part of the self-test.

use serde_json::{Value, json};

use crate::support::{Mac, assert_has, assert_lacks};

const CALENDAR: &str = "com.apple.iCal";
const CONTACTS: &str = "com.apple.AddressBook";
const FINDER: &str = "com.apple.finder";
const MAIL: &str = "com.apple.mail";
const MESSAGES: &str = "com.apple.MobileSMS";
const NOTES: &str = "com.apple.Notes";
const NUMBERS: &str = "com.apple.iWork.Numbers";
const REMINDERS: &str = "com.apple.reminders";
const OTHERS: [&str; 5] = [
    "com.apple.Music",
    "com.apple.Safari",
    "com.apple.Terminal",
    "com.apple.systemevents",
    "com.apple.systempreferences",
];
/// The apps in which the self-test makes scratch items, with where the simulator keeps those.
const CHANGED: [(&str, &str); 6] = [
    (CALENDAR, "calendars"),
    (CONTACTS, "people"),
    (CONTACTS, "groups"),
    (NOTES, "notes"),
    (NUMBERS, "documents"),
    (REMINDERS, "accounts"),
];

fn all_apps() -> impl Iterator<Item = &'static str> {
    let own = [
        CALENDAR, CONTACTS, FINDER, MAIL, MESSAGES, NOTES, NUMBERS, REMINDERS,
    ];
    own.into_iter().chain(OTHERS)
}

fn open(mac: Mac, apps: impl IntoIterator<Item = &'static str>) -> Mac {
    apps.into_iter().for_each(|app| _ = mac.user("launch", app));
    mac
}

fn report(mac: &Mac) -> String {
    let report = mac.cli(&["doctor", "--self-test"]).stdout;
    // The only dialog is the one with which the self-test tries dialogs.
    assert_eq!(mac.log("dialogs").len(), 1);
    report
}

#[track_caller]
fn assert_line(report: &str, status: &str, start: &str) {
    assert_has(report, &format!("{status:9}{start}"));
}

fn items(mac: &Mac) -> Vec<Value> {
    let of = |(app, key): (&str, &str)| mac.content(app)[key].take();
    let items = CHANGED.map(of).to_vec();
    assert!(items.iter().all(Value::is_array));
    items
}

#[test]
fn every_probe_holds_leaves_nothing_behind_and_names_nothing() {
    let mac = Mac::sample_in_zone("Europe/Budapest");
    let mac = open(mac, all_apps()).set("ALLOW", "messages.*,terminal.tabs,apps.get,apps.create");
    let selected = json!([mac.home("Documents/notes.txt")]);
    mac.edit_content(FINDER, |finder| finder["$selection"] = selected);
    let (before, mut mail) = (items(&mac), mac.content(MAIL));
    let report = report(&mac);
    assert_has(&report, "\n0 problems");
    assert_eq!(report.matches(": it works").count(), 35, "{report}");
    assert_lacks(&report, "not tried: ");
    for private in ["example", "555", "notes.txt", "ttys", "Ideas", "Gómez"] {
        assert_lacks(&report, private);
    }
    assert_eq!(items(&mac), before);
    assert_eq!(mac.content(CONTACTS)["unsaved"], false);
    assert_eq!(mac.content(MESSAGES)["$sent"], json!([]));
    mail["outgoing messages"] = json!([]);
    mail["$serial"] = mac.content(MAIL)["$serial"].take();
    assert_eq!(mac.content(MAIL), mail);
    assert_eq!(mac.temporary_files(), 0);
}

#[test]
fn no_app_is_started_or_sent_an_event() {
    let mac = Mac::sample().set("ALLOW", "messages.*");
    let report = report(&mac);
    for app in ["Contacts", "Mail", "Messages", "Notes", "Numbers", "Safari"] {
        assert_has(&report, &format!("{app} must be open"));
    }
    assert_has(&report, "\n0 problems");
    let events = mac.events();
    let starts_an_app = |line: &str| line.contains("ms open [") && !line.contains("shortcuts");
    let reaches_an_app = |line: &&str| line.starts_with("event ") || starts_an_app(line);
    assert_eq!(events.lines().find(reaches_an_app), None);
}

#[test]
fn what_the_defaults_would_ask_about_is_left_out() {
    let mac = open(Mac::sample(), all_apps());
    let report = report(&mac);
    assert_has(&report, "\n0 problems");
    for probe in ["Mail: composing", "Messages: database"] {
        assert_line(&report, "note", probe);
    }
    for probe in ["Notes: reading", "Numbers: cells", "Contacts: cards"] {
        assert_line(&report, "ok", probe);
    }
}

#[test]
fn nothing_is_made_that_the_rules_forbid_or_would_keep_from_being_removed() {
    let removals = "calendar.delete_calendar,reminders.delete_list,contacts.delete,apps.delete,\
        apps.command";
    for (setting, rules) in [
        ("ASK", "delete"),
        ("DENY", removals),
        (
            "ASK",
            "calendar.*,reminders.*,contacts.create,notes.create,numbers.add",
        ),
        (
            "DENY",
            "app:Calendar,reminders.*,contacts.*,notes.*,numbers.*",
        ),
    ] {
        let apps = CHANGED.map(|(app, _)| app);
        let mac = open(Mac::sample(), apps).set(setting, rules);
        // The whole content has the counter from which a new item would have taken its id.
        let before = apps.map(|app| mac.content(app));
        let report = report(&mac);
        for probe in [
            "Notes: reading",
            "Numbers",
            "Contacts: cards",
            "Calendar: moving",
        ] {
            assert_line(&report, "note", probe);
        }
        assert_eq!(apps.map(|app| mac.content(app)), before, "{rules}");
    }
}

#[test]
fn no_note_is_made_while_hiding_closes_the_way_to_remove_it() {
    let mac = open(Mac::sample(), [NOTES]).set("HIDE", "*/Recipes");
    let before = mac.content(NOTES);
    assert_line(&report(&mac), "note", "Notes: reading and editing");
    assert_eq!(mac.content(NOTES), before);
}

#[test]
fn a_probe_that_ends_early_still_removes_its_items() {
    let mac = open(Mac::sample(), CHANGED.map(|(app, _)| app));
    let mac = mac.set("DENY", "calendar.update,reminders.update,contacts.update");
    let before = items(&mac);
    let report = report(&mac);
    for action in ["calendar", "reminders", "contacts"] {
        assert_has(&report, &format!("({action}.update) is refused"));
    }
    assert_eq!(items(&mac), before);
}

#[test]
fn notes_are_tried_without_full_disk_access() {
    let mac = open(Mac::described(json!({"full_disk_access": false})), [NOTES]);
    let before = mac.content(NOTES)["notes"].take();
    let report = report(&mac);
    assert_line(&report, "ok", "Notes: reading and editing");
    assert_line(&report, "ok", "Notes: Recently Deleted");
    assert_eq!(mac.content(NOTES)["notes"], before);
}

#[test]
fn a_wrong_assumption_is_a_problem_that_names_its_step() {
    let mac = open(Mac::sample(), [CONTACTS, MESSAGES]).set("ALLOW", "messages.*");
    let database = rusqlite::Connection::open(mac.home("Library/Messages/chat.db"));
    let garble = "UPDATE message SET text = NULL, attributedBody = 'bplist00'";
    let database = database.expect("chat.db");
    database.execute(garble, []).expect("update");
    let problem = "Messages: database: decoding the newest texts: the result is not as assumed";
    assert_line(&report(&mac), "problem", problem);
}
