//! Long runs of changes across apps, undone in turn or all at once.

use fastrand::Rng;
use serde_json::{Value, json};

use super::round_trip::{RoundTrip, without_volatile};
use crate::support::{Client, Mac};

fn pick(
    client: &mut Client,
    rng: &mut Rng,
    action: &str,
    arguments: Value,
    at: [&str; 2],
) -> Value {
    let found = client.action(action, arguments).json()[at[0]].take();
    let items = found.as_array().expect("a list");
    // Few items are used, so that changes pile up on the same ones.
    let item = rng.choice(&items[..items.len().min(2)]);
    item.map_or(Value::Null, |item| item[at[1]].clone())
}

/// Makes a random call, which may fail or change nothing. Returns its id in the journal.
fn change(client: &mut Client, rng: &mut Rng) -> Option<String> {
    let word = format!("a{}", rng.u32(..1000));
    let (kind, flag) = (rng.u8(..3), rng.bool());
    let (action, arguments) = match rng.u8(..5) {
        0 => {
            let id = pick(
                client,
                rng,
                "reminders.search",
                json!({"list": "Groceries"}),
                ["reminders", "id"],
            );
            match kind {
                0 => (
                    "reminders.create",
                    json!({"title": word, "list": "Groceries"}),
                ),
                1 => ("reminders.update", json!({"ids": [id], "title": word})),
                _ => ("reminders.update", json!({"ids": [id], "completed": true})),
            }
        }
        1 => {
            let id = pick(
                client,
                rng,
                "mail.search",
                json!({"subject": "Lunch"}),
                ["messages", "id"],
            );
            match kind {
                0 => ("mail.update", json!({"ids": [id], "flagged": flag})),
                1 => ("mail.move", json!({"ids": [id], "mailbox": "Archive"})),
                _ => ("mail.move", json!({"ids": [id], "mailbox": "INBOX"})),
            }
        }
        2 => {
            let id = pick(client, rng, "notes.search", json!({}), ["notes", "id"]);
            match kind {
                0 => ("notes.create", json!({"title": word, "text": "**Bold**"})),
                1 => ("notes.append", json!({"id": id, "text": word})),
                _ => ("notes.trash", json!({"ids": [id]})),
            }
        }
        3 => {
            let path = pick(
                client,
                rng,
                "finder.list",
                json!({"folder": "~/Desktop"}),
                ["items", "path"],
            );
            match kind {
                0 => (
                    "finder.copy",
                    json!({"paths": [path], "name": format!("{word}.png")}),
                ),
                1 => (
                    "finder.rename",
                    json!({"path": path, "name": format!("{word}.png")}),
                ),
                _ => ("finder.trash", json!({"paths": [path]})),
            }
        }
        _ => {
            let id = pick(
                client,
                rng,
                "calendar.search",
                json!({"start": "2031-03-03"}),
                ["events", "id"],
            );
            match kind {
                0 => ("calendar.update", json!({"id": id, "location": word})),
                1 => (
                    "calendar.update",
                    json!({"id": id, "start": "2031-03-03 15:00"}),
                ),
                _ => (
                    "calendar.create",
                    json!({"title": word, "start": "2031-03-03 9:00"}),
                ),
            }
        }
    };
    let reply = client.action(action, arguments);
    let is_change = reply.0["isError"] == false && reply.whole_json()["change"].is_string();
    is_change.then(|| reply.change())
}

fn view(mac: &Mac) -> Value {
    let mut client = mac.connect();
    let mut read = |action: &str, arguments: Value| client.action(action, arguments).json();
    // Notes are listed by their last edit, which an undo changes.
    let found = read("notes.search", json!({}))["notes"].take();
    let notes = found
        .as_array()
        .into_iter()
        .flatten()
        .filter(|it| it["locked"] != true);
    let notes = notes.map(|it| without_volatile(read("notes.get", json!({"id": it["id"]}))));
    let mut notes = Vec::from_iter(notes);
    notes.sort_by_key(Value::to_string);
    // EventKit cannot join an edited occurrence to its series again, so that one shows no rule.
    let mut events = read("calendar.search", json!({"start": "2031-03-03"}))["events"].take();
    for event in events.as_array_mut().into_iter().flatten() {
        event["repeat"] = Value::Null;
    }
    without_volatile(json!([
        read(
            "reminders.search",
            json!({"list": "Groceries", "status": "all"})
        ),
        read("mail.search", json!({"subject": "Lunch"})),
        read("finder.list", json!({"folder": "~/Desktop"})),
        notes,
        events,
    ]))
}

#[test]
fn any_sequence_of_changes_and_undos_is_undone_to_its_start() {
    for seed in 0..3 {
        let mac = Mac::sample().set("ALLOW", "write");
        let (before, mut client, mut rng) = (view(&mac), mac.connect(), Rng::with_seed(seed));
        let undo = |client: &mut Client, arguments: Value| {
            let reply = client.call("undo", arguments);
            assert!(reply.json()["failed"].is_null(), "seed {seed}: {}", reply.0);
            reply.change()
        };
        let mut made = 0;
        while made < 25 {
            let Some(id) = change(&mut client, &mut rng) else {
                continue;
            };
            made += 1;
            if rng.u8(..4) == 0 {
                let undone = undo(&mut client, json!({"id": id}));
                if rng.bool() {
                    undo(&mut client, json!({"id": undone}));
                }
            }
        }
        let after = view(&mac);
        let all = undo(&mut mac.connect(), json!({"since": "1 hour ago"}));
        assert_eq!(view(&mac), before, "seed {seed}");
        undo(&mut client, json!({"id": all}));
        assert_eq!(view(&mac), after, "seed {seed}");
    }
}

#[test]
fn archiving_200_mails_and_renaming_80_files_takes_two_dialogs_and_two_undos() {
    let mac = Mac::sample();
    super::mail::crowd(&mac, &[("Projects", 200)]);
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    for number in 0..80 {
        mac.write(&format!("Documents/Scans/{number}.txt"), "A scan.");
    }
    let inbox = json!({"mailbox": "iCloud/Projects", "limit": 200});
    let folder = json!({"folder": "~/Documents/Scans", "limit": 80});
    let trip = RoundTrip::reading(
        &mac,
        json!([["mail.search", {"mailbox": "iCloud/Projects"}], ["finder.list", folder]]),
    );
    let (before, mut client) = (trip.view(), mac.connect());
    let archive =
        "await mail.move({ids: (await mail.search(input)).map(m => m.id), mailbox: 'Archive'})";
    let rename = "for (const f of await finder.list(input)) await finder.rename({path: f.path, name: `Scan ${f.path.split('/').pop()}`})";
    for (code, input) in [(archive, inbox), (rename, folder)] {
        mac.cli(&[
            "call",
            "workflows.run",
            &json!({"code": code, "input": input}).to_string(),
        ])
        .ok();
    }
    for count in [80, 200] {
        let undone = mac.cli(&["undo", "--json"]).json();
        assert_eq!(
            (
                &undone["failed"],
                undone["results"].as_array().map(Vec::len)
            ),
            (&Value::Null, Some(count))
        );
    }
    assert_eq!((mac.log("dialogs").len(), trip.view()), (2, before));
    client
        .call("undo", json!({}))
        .fails(crate::support::ErrorKind::NotFound);
}
