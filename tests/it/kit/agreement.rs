//! Cases that every app must treat alike, tried through the binary.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::ErrorKind::{BadInput, Cancelled, Failed, NotFound, Permission, Unavailable};
use crate::support::{Client, Mac, assert_has, assert_lacks, eventually};

fn trusting() -> Mac {
    Mac::sample().set("ALLOW", "delete,send")
}

fn first_id(client: &mut Client, listing: &str, key: &str) -> Value {
    client.action(listing, json!({})).json()[key][0]["id"].take()
}

/// Damages the first step from `at` on that the fault fits, and starts a new log of steps.
fn strike(mac: &Mac, at: usize, with: &str) {
    fs::write(mac.root().join("steps.jsonl"), "").expect("steps");
    mac.edit(|mac| mac["strike"] = json!({"at": at, "with": with}));
}

#[test]
fn a_batch_stops_at_the_first_look_up_that_times_out() {
    for (action, given) in [
        ("calendar.delete", "Nothing"),
        ("notes.trash", "selected"),
        ("contacts.delete", "selected"),
        ("mail.trash", "selected"),
    ] {
        let mac = trusting();
        mac.edit(|mac| mac["eventkit"] = json!({"events": "denied"}));
        let mut client = mac.connect();
        let mut call = |count| {
            let arguments = json!({"ids": vec![given; count]});
            client.call(
                "run_action",
                json!({"action": action, "arguments": arguments, "preview": true}),
            )
        };
        call(1);
        strike(&mac, usize::from(u16::MAX), "times_out");
        call(1);
        let steps = mac.log("steps");
        let last_event = steps.iter().rposition(|step| step["app"].is_string());
        strike(&mac, last_event.expect("an event"), "times_out");
        let error = call(3).fails(Unavailable);
        assert_lacks(&error, "Every item");
        assert!(mac.log("steps").len() <= steps.len(), "{action}");
    }
}

#[test]
fn an_item_that_is_given_twice_is_changed_once_and_has_two_results() {
    let mac = trusting();
    mac.user("launch", "com.apple.Safari");
    let mut client = mac.connect();
    for (action, listing, key) in [
        ("calendar.delete", "calendar.search", "events"),
        ("reminders.delete", "reminders.search", "reminders"),
        ("contacts.delete", "contacts.search", "contacts"),
        ("mail.trash", "mail.search", "messages"),
        ("notes.trash", "notes.search", "notes"),
        ("safari.close", "safari.tabs", "tabs"),
    ] {
        let id = first_id(&mut client, listing, key);
        let result = client.action(action, json!({"ids": [id, id]})).json();
        assert_eq!(result["failed"], 1, "{action}: {result}");
        let repeat = json!({"item": id, "error": "It is given twice."});
        assert_eq!(result["results"][1], repeat, "{action}");
    }
}

#[test]
fn a_name_is_taken_by_its_look_alike_but_not_by_one_with_an_accent() {
    let mac = trusting();
    mac.user("launch", "com.apple.iWork.Numbers");
    let mut client = mac.connect();
    for (action, mut arguments, is_found) in [
        ("contacts.create_group", json!({}), true),
        ("calendar.edit_calendar", json!({}), true),
        ("reminders.edit_list", json!({}), true),
        ("notes.create_folder", json!({}), true),
        ("music.create_playlist", json!({}), false),
        ("numbers.add", json!({"what": "sheet"}), false),
    ] {
        let mut create = |name: &str| {
            arguments["name"] = json!(name);
            client.action(action, arguments.clone())
        };
        for name in ["Ana's Cafe", "Ana's Café"] {
            assert_lacks(&create(name).ok(), "existed");
        }
        let clash = create("ana’s cafe");
        if is_found {
            assert_eq!(clash.json()["existed"], true, "{action}");
        } else {
            clash.fails(BadInput);
        }
    }
}

#[test]
fn the_names_in_an_error_are_few_and_have_no_invisible_characters() {
    let mac = trusting();
    let mut client = mac.connect();
    let title = "Planted\u{200b}\u{e0041} words";
    client
        .action("reminders.create", json!({"title": title}))
        .ok();
    let missing = client.action("reminders.get", json!({"ids": "Planted"}));
    assert_has(&missing.fails(NotFound), "\"Planted words\"");

    let event = json!({"title": "Crowd", "start": "tomorrow 9:00"});
    client.action("calendar.create", event).ok();
    let guests = Vec::from_iter((0..12).map(|at| format!("guest{at}@example.com")));
    client
        .action("calendar.attendees", json!({"id": "Crowd", "add": guests}))
        .ok();
    let stranger = json!({"id": "Crowd", "remove": "stranger@example.com"});
    let error = client
        .action("calendar.attendees", stranger)
        .fails(NotFound);
    assert_has(&error, "and 2 more");
}

#[test]
fn an_invitation_takes_the_addresses_that_a_mail_does() {
    let mac = trusting();
    let mut client = mac.connect();
    let event = json!({"title": "Lunch for two", "start": "tomorrow 9:00"});
    client.action("calendar.create", event).ok();
    let mut invite = |address| {
        client.action(
            "calendar.attendees",
            json!({"id": "Lunch for two", "add": address}),
        )
    };
    for odd in ["ann@example..com", "ann@.com", "ann@a+b.com"] {
        invite(odd).fails(BadInput);
    }
    assert_has(&invite("mailto:r&d@example.com").ok(), "r&d@example.com");
}

#[test]
fn names_from_the_users_own_library_raise_no_later_dialog() {
    let mac = Mac::sample();
    mac.user("launch", "com.apple.iWork.Numbers");
    mac.write("Desktop/own.txt", "");
    let mut client = mac.connect();
    for (action, arguments) in [
        ("finder.open", json!({"path": "~/Desktop/own.txt"})),
        ("finder.reveal", json!({"path": "~/Desktop/own.txt"})),
        ("finder.copy", json!({"paths": "~/Desktop/own.txt"})),
        (
            "finder.rename",
            json!({"path": "~/Desktop/own.txt", "name": "mine.txt"}),
        ),
        ("finder.trash", json!({"paths": "~/Desktop/mine.txt"})),
        ("music.play", json!({"playlist": "Dinner"})),
        ("music.control", json!({"command": "pause"})),
        ("music.now_playing", json!({})),
        ("music.search", json!({})),
        ("music.playlists", json!({})),
        ("music.create_playlist", json!({"name": "Sunday"})),
        ("calendar.calendars", json!({})),
        ("reminders.lists", json!({})),
        ("notes.folders", json!({})),
        ("numbers.list", json!({})),
    ] {
        client.action(action, arguments).ok();
        client
            .call("run_shortcut", json!({"name": "Echo", "input": "Hi"}))
            .ok();
        assert!(mac.log("dialogs").is_empty(), "{action}");
    }
    client.action("notes.search", json!({})).ok();
    client.call("run_shortcut", json!({"name": "Echo", "input": "Hi"}));
    assert_eq!(mac.log("dialogs").len(), 1);
}

#[test]
fn a_read_that_is_cut_off_has_the_kind_of_its_cause() {
    let mac = Mac::sample().set("JOB_AFTER", "1");
    let mut client = mac.connect();
    mac.edit_app("com.apple.Music", json!({"hang": "all"}));
    let job = client.action("music.playlists", json!({})).job();
    eventually("Music is asked", || mac.events().contains("event"));
    client
        .call("get_job", json!({"job": job, "cancel": true}))
        .fails(Cancelled);

    let mac = Mac::sample();
    let mut client = mac.connect();
    strike(&mac, 0, "truncated");
    client.action("music.playlists", json!({})).fails(Failed);
    mac.edit_app("com.apple.Music", json!({"times_out": ["name"]}));
    client
        .action("music.playlists", json!({}))
        .fails(Unavailable);
}

/// No file is closed to root, so root runs a copy of the server as nobody.
fn connect_unprivileged(mac: &Mac) -> Client {
    const NOBODY: u32 = 65534;
    let usual = mac.command();
    if !rustix::process::geteuid().is_root() {
        return Client::with_handshake(usual);
    }
    let copy = mac.root().join("server");
    fs::copy(usual.get_program(), &copy).expect("copy");
    let folder = mac.root().parent().expect("its folder");
    let mut chown = Command::new("chown");
    let owned = chown
        .args(["-hR", &NOBODY.to_string()])
        .arg(folder)
        .status();
    assert!(owned.expect("chown").success());
    let mut command = Command::new(copy);
    let variables = usual
        .get_envs()
        .filter_map(|(name, value)| Some((name, value?)));
    command.env_clear().envs(variables).uid(NOBODY);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    Client::with_handshake(command)
}

#[test]
fn a_file_that_is_withheld_is_a_permission_error_and_halts_no_batch() {
    let mac = Mac::sample();
    let (closed, open) = (
        mac.write("Desktop/Closed/a.txt", ""),
        mac.write("Desktop/b.txt", ""),
    );
    let folder = closed.parent().expect("its folder");
    let set_mode = |mode| fs::set_permissions(folder, fs::Permissions::from_mode(mode));
    set_mode(0o555).expect("mode");
    let mut client = connect_unprivileged(&mac);
    let mut file = |paths| {
        client.action(
            "finder.move",
            json!({"paths": paths, "folder": "~/Documents"}),
        )
    };
    file(json!([closed])).fails(Permission);
    assert_eq!(file(json!([closed, open])).json()["failed"], 1);
    assert!(!open.exists());
    set_mode(0o755).expect("mode");
}
