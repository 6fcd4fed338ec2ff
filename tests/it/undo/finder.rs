//! Undoing changes to files, which are compared as they are on the disk.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use crate::finder::meanwhile;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const NOTES: &str = "~/Documents/notes.txt";
const PHOTO: &str = "~/Desktop/photo.png";

/// Each item's name, with a file's bytes or a folder's items.
fn tree(path: &Path) -> Value {
    let Ok(entries) = fs::read_dir(path) else {
        return json!(String::from_utf8_lossy(&fs::read(path).expect("a file")));
    };
    let item = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().expect("a name");
        (name, tree(&entry.path()))
    };
    Value::Object(entries.flatten().map(item).collect())
}

fn files(mac: &Mac) -> Value {
    json!(["Desktop", "Documents"].map(|folder| tree(&mac.home(folder))))
}

fn text(mac: &Mac, path: &str) -> String {
    fs::read_to_string(mac.home(path)).expect("a file")
}

fn backdate(path: &Path) {
    let earlier = SystemTime::now() - Duration::from_secs(3600);
    let file = File::open(path).expect("a file");
    file.set_modified(earlier).expect("a date");
}

#[test]
fn each_change_is_undone_and_redone_with_no_dialog() {
    let mac = Mac::sample();
    let odd = " pl\u{200b}an: 1.txt ";
    let odd = mac.write(&format!("Documents/{odd}"), "odd");
    mac.write("Desktop/Job/deep/a.txt", "a");
    mac.write("Desktop/notes.txt", "another of that name");
    mac.write(
        "Desktop/notes.txt 2",
        "a file with the name that the Trash gives",
    );
    let trip = RoundTrip::new(&mac, || files(&mac));
    for (verb, arguments) in [
        ("rename", json!({"path": odd, "name": "plan.txt"})),
        (
            "move",
            json!({"paths": [odd], "folder": "~/Desktop", "name": "b"}),
        ),
        (
            "move",
            json!({"paths": ["~/Desktop/Job/deep", "~/Desktop/Job"], "folder": "~/Documents"}),
        ),
        ("copy", json!({"paths": ["~/Desktop/Job", PHOTO]})),
        ("create_folder", json!({"path": "~/Documents/Taxes/2026"})),
        (
            "trash",
            json!({"paths": [NOTES, "~/Desktop/notes.txt", "~/Desktop/Job", odd]}),
        ),
    ] {
        trip.check(&format!("finder.{verb}"), &arguments);
    }
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn a_move_to_another_disk_comes_back() {
    let mac = Mac::sample();
    let disk = |path: &Path| path.metadata().expect("folder").dev();
    // Only some systems have a second disk that anyone may write to.
    let other = tempfile::TempDir::with_prefix_in("disk-", "/dev/shm").ok();
    let Some(other) = other.filter(|other| disk(other.path()) != disk(mac.root())) else {
        return;
    };
    let (before, mut client) = (files(&mac), mac.connect());
    let rename = json!({"path": NOTES, "name": "a.txt"});
    client.action("finder.rename", rename).ok();
    let away = json!({"paths": "~/Documents/a.txt", "folder": other.path()});
    client.action("finder.move", away).ok();
    client.call("undo", json!({"since": "1 hour ago"})).ok();
    assert_eq!((files(&mac), tree(other.path())), (before, json!({})));
}

#[test]
fn changes_that_pass_one_path_around_are_undone_together() {
    let mac = Mac::sample();
    let (before, mut client) = (files(&mac), mac.connect());
    for (verb, arguments) in [
        ("create_folder", json!({"path": "~/Desktop/Job"})),
        ("copy", json!({"paths": NOTES, "folder": "~/Desktop/Job"})),
        ("trash", json!({"paths": NOTES})),
        (
            "move",
            json!({"paths": PHOTO, "folder": "~/Documents", "name": "notes.txt"}),
        ),
        ("trash", json!({"paths": NOTES})),
        ("rename", json!({"path": "~/Desktop/Job", "name": "Work"})),
        (
            "move",
            json!({"paths": "~/Desktop/Work/notes.txt", "folder": "~/Documents"}),
        ),
    ] {
        client.action(&format!("finder.{verb}"), arguments).ok();
    }
    let after = files(&mac);
    let undone = mac.connect().call("undo", json!({"since": "1 hour ago"}));
    assert_eq!(files(&mac), before, "{}", undone.0);
    let redone = client.call("undo", json!({"id": undone.change()}));
    assert_eq!(files(&mac), after, "{}", redone.0);
}

#[test]
fn what_was_edited_or_added_to_is_not_removed_and_the_rest_go() {
    let mac = Mac::sample();
    for name in ["Job/a.txt", "Old/a.txt"] {
        mac.write(&format!("Downloads/{name}"), "a");
    }
    let paths = [NOTES, "~/Downloads/Job", "~/Downloads/Old"];
    let mut client = mac.connect();
    let copy = json!({"paths": paths, "folder": "~/Desktop"});
    client.action("finder.copy", copy).ok();
    mac.write("Desktop/notes.txt", "edited");
    mac.write("Desktop/Job/b.txt", "added");
    mac.write("Desktop/Old/.DS_Store", "only looked at");
    let (_, events) = mac.cost_of(|| {
        let undone = client.call("undo", json!({}));
        assert_eq!(undone.json()["failed"], 2);
        assert_has(&undone.ok(), "changed since");
    });
    assert_eq!(events, 0);
    assert_eq!(text(&mac, "Desktop/notes.txt"), "edited");
    assert!(mac.home("Desktop/Job/a.txt").exists() && !mac.home("Desktop/Old").exists());

    let made = client.action("finder.create_folder", json!({"path": "~/Desktop/New"}));
    let fill = json!({"paths": PHOTO, "folder": "~/Desktop/New"});
    client.action("finder.move", fill).ok();
    let undone = client.call("undo", json!({"id": made.change()}));
    assert_has(&undone.fails(Failed), "changed since");
}

#[test]
fn a_moved_file_goes_back_with_its_edits_and_its_later_name() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let moved = client.action(
        "finder.move",
        json!({"paths": NOTES, "folder": "~/Desktop"}),
    );
    let rename = |from: &str, to| json!({"path": format!("~/Desktop/{from}"), "name": to});
    let first = client.action("finder.rename", rename("notes.txt", "a.txt"));
    client
        .action("finder.rename", rename("a.txt", "b.txt"))
        .ok();
    mac.write("Desktop/b.txt", "edited");
    let undone = client.call("undo", json!({"id": first.change()}));
    assert_has(&undone.fails(Failed), "changed since");
    client.call("undo", json!({"id": moved.change()})).ok();
    assert_eq!(text(&mac, "Documents/b.txt"), "edited");

    let rename = json!({"path": PHOTO, "name": "sea.png"});
    client.action("finder.rename", rename).ok();
    let other = mac.write("Desktop/other.png", "another picture");
    fs::rename(other, mac.home("Desktop/sea.png")).expect("replace");
    let undone = client.call("undo", json!({}));
    assert_has(&undone.fails(Failed), "changed since");
}

#[test]
fn nothing_goes_back_over_another_file_or_in_place_of_the_right_one() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let mut client = mac.connect();
    let moved = client.action(
        "finder.move",
        json!({"paths": NOTES, "folder": "~/Desktop"}),
    );
    mac.write("Documents/notes.txt", "new");
    let undone = client.call("undo", json!({"id": moved.change()}));
    assert_has(&undone.fails(Refused), "Another item");

    backdate(&mac.home("Documents/notes.txt"));
    let mut id = String::new();
    let (_, making) = mac.cost_of(|| {
        let trash = json!({"paths": [NOTES, PHOTO]});
        id = client.action("finder.trash", trash).change();
    });
    mac.write("Documents/notes.txt", "newer");
    let (_, undoing) = mac.cost_of(|| {
        assert_eq!(client.call("undo", json!({"id": id})).json()["failed"], 1);
    });
    assert!(undoing <= 2 * making, "{undoing} for {making}");
    assert_eq!(text(&mac, "Documents/notes.txt"), "newer");
    assert!(mac.home("Desktop/photo.png").exists());

    client.action("finder.empty_trash", json!({})).ok();
    let undone = client.call("undo", json!({"id": id}));
    assert_has(&undone.fails(NotFound), "no longer in the Trash");
    client.action("finder.trash", json!({"paths": NOTES})).ok();
    let undone = client.call("undo", json!({"id": id}));
    assert_has(&undone.fails(Failed), "changed since");
    assert_eq!(text(&mac, ".Trash/notes.txt"), "newer");
}

#[test]
fn the_rules_for_trashing_bind_the_undo_of_a_copy() {
    let mac = Mac::sample().set("DENY", "finder.trash");
    let mut client = mac.connect();
    client.action("finder.copy", json!({"paths": NOTES})).ok();
    client.call("undo", json!({})).fails(Refused);
    assert!(mac.home("Documents/notes copy.txt").exists());
}

#[test]
fn a_duplicate_that_a_killed_server_made_is_not_made_again() {
    let mac = Mac::sample();
    let before = files(&mac);
    let halt = "case $1 in *photo.png) rm \"$HOME/halt\" && kill -9 $PPID && exit;; esac";
    meanwhile(&mac, "ditto", halt);
    mac.write("halt", "");
    let copy = json!({"paths": [NOTES, PHOTO]});
    let mut killed = mac.connect();
    let call = json!({"action": "finder.copy", "arguments": copy});
    killed.start_call("run_action", call);
    assert!(!killed.exit_status().success());

    let again = mac.connect().action("finder.copy", copy);
    assert_has(&again.ok(), "not copied again");
    assert!(!mac.home("Documents/notes copy 2.txt").exists());
    assert!(mac.home("Desktop/photo copy.png").exists());
    mac.connect()
        .call("undo", json!({"id": again.change()}))
        .ok();
    assert_eq!(files(&mac)[1], before[1]);
}
