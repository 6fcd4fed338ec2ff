use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;

use super::{count, link, meanwhile};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const NOTES: &str = "~/Documents/notes.txt";

fn text(mac: &Mac, path: &str) -> String {
    fs::read_to_string(mac.home(path)).expect(path)
}

#[test]
fn files_are_filed_copied_renamed_and_put_back() {
    let mac = Mac::sample();
    mac.write("Desktop/Trip/day 1/-a.txt", "Porto");
    mac.write("Desktop/Trip/.DS_Store", "");
    let mut client = mac.connect();
    let mut call =
        |action: &str, arguments| client.action(&format!("finder.{action}"), arguments).json();
    assert_eq!(
        call("create_folder", json!({"path": "~/Archive/2026"})),
        json!({"path": mac.home("Archive/2026")})
    );
    assert_eq!(
        call("create_folder", json!({"path": "~/Archive"}))["existed"],
        true
    );
    call(
        "copy",
        json!({"paths": ["~/Desktop/Trip"], "folder": "~/Archive/2026"}),
    );
    assert_eq!(
        (
            text(&mac, "Archive/2026/Trip/day 1/-a.txt"),
            count(&mac, "Archive/2026")
        ),
        ("Porto".into(), 1)
    );
    for twin in ["notes copy.txt", "notes copy 2.txt"] {
        assert_eq!(
            call("copy", json!({"paths": NOTES}))["results"][0]["path"],
            json!(mac.home("Documents").join(twin))
        );
    }
    let moved = call(
        "move",
        json!({"paths": [NOTES, "~/gone.txt"], "folder": "~"}),
    );
    assert_eq!(
        moved["results"][0],
        json!({"path": mac.home("notes.txt"), "previous": {"folder": mac.home("Documents")}})
    );
    assert_eq!(
        (&moved["failed"], &moved["results"][1]["item"]),
        (&json!(1), &json!("~/gone.txt"))
    );
    let renamed = call(
        "rename",
        json!({"path": "~/notes.txt", "name": "To do.txt"}),
    );
    assert_eq!(renamed["previous"], json!({"name": "notes.txt"}));
    assert_eq!(
        call(
            "rename",
            json!({"path": renamed["path"], "name": "To do.txt"})
        ),
        json!({"path": renamed["path"], "unchanged": true})
    );
    let back = call(
        "move",
        json!({"paths": renamed["path"], "folder": "~/Documents", "name": "notes.txt"}),
    );
    assert_eq!(back["results"][0]["previous"]["name"], "To do.txt");
    assert_has(&text(&mac, "Documents/notes.txt"), "plumber");
    assert_eq!(mac.events().lines().count(), 3, "only ditto runs");
}

#[test]
fn a_change_that_would_overwrite_hide_or_expose_something_is_refused() {
    let mac = Mac::sample();
    mac.write("Desktop/notes.txt", "mine");
    mac.write("Documents/taken.txt", "another");
    mac.write("Code/app/deep/.env", "secret");
    mac.write("Library/Mobile Documents/Drive/a.txt", "");
    mac.write("Library/Caches/shortcuts-mcp/result-1/a.txt", "");
    link(&mac, "Documents/dangling", "nowhere");
    let mut client = mac.connect();
    for (action, arguments, error, kind) in [
        (
            "copy",
            json!({"paths": NOTES, "folder": "~/Desktop"}),
            "already exists",
            Refused,
        ),
        (
            "move",
            json!({"paths": NOTES, "folder": "~/Desktop"}),
            "already exists",
            Refused,
        ),
        (
            "copy",
            json!({"paths": NOTES, "name": "dangling"}),
            "already exists",
            Refused,
        ),
        (
            "rename",
            json!({"path": NOTES, "name": "taken.txt"}),
            "already exists",
            Refused,
        ),
        (
            "create_folder",
            json!({"path": NOTES}),
            "already exists",
            Refused,
        ),
        (
            "rename",
            json!({"path": NOTES, "name": ".zshrc"}),
            "hidden path",
            Refused,
        ),
        (
            "rename",
            json!({"path": NOTES, "name": "../a"}),
            "not a name",
            BadInput,
        ),
        (
            "move",
            json!({"paths": NOTES, "folder": "~", "name": ".zshrc"}),
            "hidden path",
            Refused,
        ),
        (
            "move",
            json!({"paths": NOTES, "folder": " "}),
            "`folder`",
            BadInput,
        ),
        (
            "move",
            json!({"paths": NOTES, "folder": "~/Library/Caches/shortcuts-mcp"}),
            "cleared after a week",
            Refused,
        ),
        (
            "create_folder",
            json!({"path": "~/new/../.ssh"}),
            "does not end in a name",
            BadInput,
        ),
        (
            "copy",
            json!({"paths": "~/Code/app", "folder": "~/Desktop"}),
            "holds hidden files",
            Refused,
        ),
        (
            "move",
            json!({"paths": "~/Code/app", "folder": "~/Library/Mobile Documents/Drive"}),
            "holds hidden files",
            Refused,
        ),
        (
            "trash",
            json!({"paths": "~/Library/Mobile Documents/Drive"}),
            "whole disk or cloud drive",
            Refused,
        ),
        ("trash", json!({"paths": "~"}), "whole home folder", Refused),
        (
            "trash",
            json!({"paths": "~/Library/Mobile Documents"}),
            "~/Library",
            Refused,
        ),
        (
            "copy",
            json!({"paths": "~/Documents", "folder": "~/Documents"}),
            "inside itself",
            BadInput,
        ),
        ("trash", json!({"paths": []}), "at least one", BadInput),
    ] {
        assert_has(
            &client
                .action(&format!("finder.{action}"), arguments)
                .fails(kind),
            error,
        );
    }
    assert_eq!(
        [
            text(&mac, "Desktop/notes.txt"),
            text(&mac, "Documents/taken.txt")
        ],
        ["mine", "another"]
    );
    let mac = mac.set("FOLDERS", "~/Code");
    mac.connect()
        .action("finder.copy", json!({"paths": "~/Code/app"}))
        .ok();
    assert_eq!(text(&mac, "Code/app copy/deep/.env"), "secret");
}

#[test]
fn a_change_of_case_is_refused_only_where_that_names_another_file() {
    let mac = Mac::sample();
    let ignores_case = mac.home("Documents/Notes.txt").exists();
    mac.write("Documents/Notes.txt", "another");
    let rename = json!({"path": NOTES, "name": "Notes.txt"});
    let renamed = mac.connect().action("finder.rename", rename);
    if ignores_case {
        assert_has(&renamed.json()["path"].to_string(), "/Notes.txt");
    } else {
        assert_has(&renamed.fails(Refused), "already exists");
    }
    assert_eq!(text(&mac, "Documents/Notes.txt"), "another");
}

#[test]
fn a_name_that_is_taken_at_the_last_moment_is_not_overwritten() {
    let mac = Mac::sample();
    mac.write("Other/notes.txt", "second");
    let mut client = mac.connect();
    let both = json!({"paths": ["~/Other/notes.txt", NOTES], "folder": "~/Desktop"});
    assert_has(
        &client.action("finder.move", both).json()["results"][1].to_string(),
        "already exists",
    );
    assert_eq!(text(&mac, "Desktop/notes.txt"), "second");
    meanwhile(&mac, "ditto", "printf theirs > Other/notes.txt");
    assert_has(
        &client
            .action("finder.copy", json!({"paths": NOTES, "folder": "~/Other"}))
            .fails(Refused),
        "already exists",
    );
    assert_eq!(
        (text(&mac, "Other/notes.txt"), count(&mac, "Other")),
        ("theirs".into(), 1)
    );
}

#[test]
fn what_changes_during_a_copy_or_a_dialog_is_left_alone() {
    let mac = Mac::sample().set("ASK", "finder.move");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let mut client = mac.connect();
    meanwhile(&mac, "ditto", "echo secret > Documents/.env");
    assert_has(
        &client
            .action(
                "finder.copy",
                json!({"paths": "~/Documents", "folder": "~/Desktop"}),
            )
            .fails(Failed),
        "differed",
    );
    meanwhile(
        &mac,
        "osascript",
        "echo new > swap; mv swap Documents/notes.txt",
    );
    assert_has(
        &client
            .action(
                "finder.move",
                json!({"paths": NOTES, "folder": "~/Desktop"}),
            )
            .fails(Failed),
        "in the meantime",
    );
    assert_eq!(count(&mac, "Desktop"), 1);
}

#[test]
fn a_name_can_change_in_case_alone() {
    let mac = Mac::sample();
    let arguments = json!({"path": NOTES, "name": "NOTES.txt"});
    mac.connect().action("finder.rename", arguments).ok();
    let mut names = fs::read_dir(mac.home("Documents"))
        .expect("folder")
        .flatten();
    assert!(names.any(|entry| entry.file_name() == "NOTES.txt"));
}

#[test]
fn a_link_is_moved_itself_and_never_trashed() {
    let mac = Mac::sample();
    link(&mac, "Desktop/papers", "Documents");
    let mut client = mac.connect();
    assert_has(
        &client
            .action("finder.trash", json!({"paths": "~/Desktop/papers/"}))
            .fails(Refused),
        "is a link",
    );
    client
        .action(
            "finder.rename",
            json!({"path": "~/Desktop/papers", "name": "door"}),
        )
        .ok();
    client
        .action(
            "finder.move",
            json!({"paths": "~/Desktop/door", "folder": "~"}),
        )
        .ok();
    assert!(mac.home("door").is_symlink() && mac.home("Documents/notes.txt").exists());
}

#[test]
fn a_move_to_another_disk_leaves_the_original_in_the_trash() {
    let mac = Mac::sample();
    let disk = |path: &std::path::Path| path.metadata().expect("folder").dev();
    // Only some systems have a second disk that anyone may write to.
    let other = tempfile::TempDir::with_prefix_in("disk-", "/dev/shm").ok();
    let Some(other) = other.filter(|other| disk(other.path()) != disk(mac.root())) else {
        return;
    };
    let moved = mac
        .connect()
        .action(
            "finder.move",
            json!({"paths": NOTES, "folder": other.path()}),
        )
        .json();
    assert_eq!(moved["results"][0]["trashed"], true);
    assert_eq!(
        fs::read_to_string(other.path().join("notes.txt")).expect("copy"),
        text(&mac, ".Trash/notes.txt")
    );
    let mac = mac.set("DENY", "finder.trash");
    let arguments = json!({"paths": "~/Desktop/photo.png", "folder": other.path()});
    assert_has(
        &mac.connect()
            .action("finder.move", arguments)
            .fails(Refused),
        "Refused",
    );
}

#[test]
fn a_pipe_that_ditto_leaves_out_does_not_spoil_a_copy() {
    let mac = Mac::sample();
    mac.write("Desktop/Job/a.txt", "kept");
    let mut mkfifo = std::process::Command::new("mkfifo");
    let made = mkfifo.arg(mac.home("Desktop/Job/pipe")).status();
    assert!(made.expect("mkfifo").success());
    let copy = json!({"paths": "~/Desktop/Job", "folder": "~/Documents"});
    mac.connect().action("finder.copy", copy).ok();
    assert_eq!(text(&mac, "Documents/Job/a.txt"), "kept");
    assert_eq!(count(&mac, "Documents/Job"), 1);
}

#[test]
fn a_lost_extension_and_a_path_in_the_trash_are_explained() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (action, name) in [("finder.copy", "sea"), ("finder.move", "beach")] {
        let arguments =
            json!({"paths": "~/Desktop/photo.png", "folder": "~/Documents", "name": name});
        assert_has(
            &client.action(action, arguments).ok(),
            &format!("{name}.png"),
        );
    }
    let back = json!({"paths": "~/.Trash/notes.txt", "folder": "~/Desktop"});
    assert_has(
        &client.action("finder.move", back).fails(Refused),
        "Put Back",
    );
}
