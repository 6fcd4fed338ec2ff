use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use serde_json::json;

use super::{APP, link, meanwhile, names, select};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, seeded};

fn age(mac: &Mac, path: &str, days: u64) {
    let time = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
    File::open(mac.home(path))
        .and_then(|file| file.set_modified(time))
        .expect("date");
}

#[test]
fn a_list_is_sorted_and_paged_and_leaves_out_what_is_closed() {
    let mac = Mac::sample();
    for (name, text) in [
        ("b.txt", "123"),
        ("Á.txt", "1"),
        ("c.txt", "12"),
        (".env", ""),
        (".DS_Store", ""),
    ] {
        mac.write(&format!("Work/{name}"), text);
    }
    link(&mac, "Work/door", "Work/.env");
    age(&mac, "Work/b.txt", 2);
    age(&mac, "Work/Á.txt", 1);
    let mut client = mac.connect();
    let mut list = |arguments| client.action("finder.list", arguments).json();
    let first = list(json!({"folder": "~/Work", "limit": 2}));
    assert_eq!(
        (names(&first), &first["total"], &first["hidden"]),
        (vec!["Á.txt", "b.txt"], &json!(3), &json!(2))
    );
    assert_eq!(
        names(&list(
            json!({"folder": "~/Work", "cursor": first["next_cursor"]})
        )),
        ["c.txt"]
    );
    assert_eq!(
        names(&list(json!({"folder": "~/Work", "sort": "largest"}))),
        ["b.txt", "c.txt", "Á.txt"]
    );
    assert_eq!(
        names(&list(json!({"folder": "~/Work", "sort": "newest"}))),
        ["c.txt", "Á.txt", "b.txt"]
    );
    assert_eq!(
        names(&list(json!({"folder": "~/Work", "query": "a."}))),
        ["Á.txt"]
    );
    assert_eq!(
        names(&list(json!({}))),
        ["Desktop", "Documents", "Downloads", "Work"]
    );
    assert_has(
        &client
            .action("finder.list", json!({"folder": "~/Gone"}))
            .fails(NotFound),
        "There is no folder",
    );
    assert_eq!(mac.events(), "");
    let mac = mac.set("FOLDERS", "~/Work");
    let all = mac
        .connect()
        .action("finder.list", json!({"folder": "~/Work"}))
        .json();
    assert_eq!(all["total"], 5);
}

#[test]
fn a_name_with_invisible_characters_comes_back_in_a_form_that_finds_it() {
    let mac = Mac::sample();
    mac.write("Odd/a\u{200b}b 100%.txt", "the odd one");
    mac.write("Odd/ab 100%.txt", "the plain one");
    let mut client = mac.connect();
    let listed = client
        .action("finder.list", json!({"folder": "~/Odd"}))
        .json();
    let read = client.call("finder_read", json!({"path": listed["items"][1]["path"]}));
    assert_eq!(read.json()["text"], "the odd one");
}

#[test]
fn a_search_puts_names_first_and_tells_nothing_of_closed_files() {
    let mac = Mac::sample();
    mac.write("Documents/Plumber quote.pdf", "");
    mac.write("Library/Mobile Documents/Drive/old.txt", "the plumber came");
    mac.write("Library/Notes/private.txt", "plumber password");
    mac.write("Documents/.diary/day.txt", "plumber password");
    age(&mac, "Documents/Plumber quote.pdf", 3);
    age(&mac, "Library/Mobile Documents/Drive/old.txt", 30);
    let mut client = mac.connect();
    let mut search = |arguments| client.call("finder_search", arguments).json();
    let cost = mac.cost_of(|| {
        assert_eq!(
            names(&search(json!({"query": "PLUMB"}))),
            ["Plumber quote.pdf", "notes.txt", "old.txt"]
        );
    });
    assert_eq!(cost, (2, 0));
    for (arguments, found) in [
        (json!({"query": "\"plumber friday\""}), "notes.txt"),
        (
            json!({"name": "*.pdf", "folder": "Documents"}),
            "Plumber quote.pdf",
        ),
        (json!({"kind": "pdf", "folder": "downloads"}), "Lease.pdf"),
        (json!({"kind": "image"}), "photo.png"),
        (
            json!({"query": "plumber", "until": "10 days ago"}),
            "old.txt",
        ),
        (
            json!({"query": "plumber", "since": "yesterday"}),
            "notes.txt",
        ),
        (json!({"folder": "~/Desktop"}), "photo.png"),
    ] {
        assert_eq!(names(&search(arguments)), [found]);
    }
    let [mut closed, mut absent] =
        ["password", "xylophone"].map(|query| search(json!({"query": query})));
    closed["now"].take();
    absent["now"].take();
    assert_eq!((&closed, &closed["total"]), (&absent, &json!(0)));
}

#[test]
fn a_folder_without_an_index_is_an_error_and_not_an_empty_result() {
    let mac = Mac::sample();
    mac.write("Old.noindex/plan.txt", "");
    let reply = mac.connect().call(
        "finder_search",
        json!({"query": "plan", "folder": "~/Old.noindex"}),
    );
    assert_has(&reply.fails(Failed), "has not indexed");
}

#[test]
fn a_query_stays_text() {
    let mac = Mac::sample();
    mac.write("Odd/xdecoyx", "");
    let client = std::cell::RefCell::new(mac.connect());
    let words = r#"(["'\\*?()|&=$a-]|\|\||kMDItemFSName){1,8}"#;
    let tried = TestRunner::new(Config {
        cases: 40,
        ..seeded()
    })
    .run(&words, |word| {
        let name = format!("x{word}x");
        let file = mac.write(&format!("Odd/{name}"), "");
        let found = client
            .borrow_mut()
            .call("finder_search", json!({"query": name, "folder": "~/Odd"}))
            .json();
        fs::remove_file(file)?;
        // These two have a meaning in any search, so they may find more.
        if word.contains(['*', '"']) {
            prop_assert!(names(&found).contains(&&*name));
        } else {
            prop_assert_eq!(names(&found), [&name]);
        }
        Ok(())
    });
    tried.expect("each name is found alone");
}

#[test]
fn details_come_from_the_disk_and_from_spotlight_if_it_has_any() {
    let mac = Mac::sample();
    mac.write("Old.noindex/a/b.txt", "12345");
    mac.write("Old.noindex/a/c/d.txt", "123");
    mac.write("Old.noindex/a/.git/config", "secret");
    let mut client = mac.connect();
    let photo = client
        .action("finder.details", json!({"path": "~/Desktop/photo.png"}))
        .json();
    assert_eq!(
        json!([
            photo["type"],
            photo["kind"],
            photo["width"],
            photo["height"]
        ]),
        json!(["file", "Image", 64, 48])
    );
    let reply = client.action("finder.details", json!({"path": "~/Old.noindex/a"}));
    let folder = reply.json();
    assert_eq!(
        json!([folder["files"], folder["bytes"], folder["hidden"]]),
        json!([2, 8, 1])
    );
    assert_has(&reply.ok(), "tags are not known");
}

#[test]
fn the_selection_takes_one_event_and_stands_for_a_path() {
    let mac = Mac::sample();
    mac.user("launch", APP);
    let mut client = mac.connect();
    assert_eq!(
        client.action("finder.selection", json!({})).json()["total"],
        0
    );
    assert_has(
        &client
            .call("finder_read", json!({"path": "selected"}))
            .fails(NotFound),
        "is selected",
    );
    let odd = mac.write("Desktop/1:2 \"é\\\".txt", "half");
    select(
        &mac,
        &[
            odd.clone(),
            mac.home("Documents"),
            mac.write("Library/key", ""),
        ],
    );
    let cost = mac.cost_of(|| {
        let found = client.action("finder.selection", json!({})).json();
        assert_eq!(
            (names(&found), &found["hidden"]),
            (vec!["1:2 \"é\\\".txt", "Documents"], &json!(1))
        );
    });
    assert_eq!(cost, (0, 1));
    assert_has(
        &client
            .action("finder.trash", json!({"paths": "selected"}))
            .fails(Refused),
        "Refused",
    );
    select(&mac, &[odd.clone(), mac.home("Documents")]);
    assert_has(
        &client
            .call("finder_read", json!({"path": "selected"}))
            .fails(BadInput),
        "2 are selected",
    );
    select(&mac, &[odd]);
    mac.edit_content(APP, |finder| {
        finder["$otherDisks"] = json!([{"name": "USB", "path": mac.home("Desktop")}])
    });
    assert_eq!(
        client
            .call("finder_read", json!({"path": "selected"}))
            .json()["text"],
        "half"
    );
    mac.edit_app(APP, json!({"automation": "denied"}));
    assert_has(
        &client
            .action("finder.selection", json!({}))
            .fails(Permission),
        "-1743",
    );
    let mac = mac.set("DENY", "finder.selection");
    assert_has(
        &mac.connect()
            .call("finder_read", json!({"path": "selected"}))
            .fails(Refused),
        "Refused",
    );
}

#[test]
fn only_plain_documents_and_folders_open_unasked() {
    let mac = Mac::sample();
    let programs = [
        "a.command",
        "a.WEBLOC",
        "a.shortcut",
        "a.url",
        "A.app/Contents/Info.plist",
        "B/Contents/MacOS/b",
    ];
    for name in programs.iter().chain(&["a.html", "a.dmg"]) {
        mac.write(&format!("Desktop/{name}"), "");
    }
    for name in ["tool", "tool.v2", "stick.pdf"] {
        let file = mac.write(&format!("Desktop/{name}"), "");
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).expect("mode");
    }
    mac.write("Desktop/alias.pdf", b"book\0\0\0\0mark\0\0\0\0");
    link(&mac, "Desktop/link.txt", "Desktop/a.command");
    let mut client = mac.connect();
    let mut open =
        |name: &str| client.action("finder.open", json!({"path": format!("~/Desktop/{name}")}));
    for name in
        programs[..4]
            .iter()
            .chain(&["A.app", "B", "tool", "tool.v2", "alias.pdf", "link.txt"])
    {
        assert_has(&open(name).fails(Refused), "add `script`");
    }
    for name in ["a.html", "a.dmg"] {
        assert_has(&open(name).fails(Refused), "chose Cancel");
    }
    assert_lacks(&mac.events(), " open ");
    open("stick.pdf").ok();
    open("").ok();
    client
        .action("finder.reveal", json!({"path": "~/Desktop/a.command"}))
        .ok();
    let mac = mac.set("ALLOW", "script");
    mac.connect()
        .action("finder.open", json!({"path": "~/Desktop/link.txt"}))
        .ok();
    let program = mac.home("Desktop/a.command");
    assert_eq!(
        json!(mac.log("opened")),
        json!([{"file": mac.home("Desktop/stick.pdf")}, {"file": mac.home("Desktop")}, {"revealed": program}, {"file": program}])
    );
}

#[test]
fn icloud_drive_goes_by_its_name_and_no_name_leads_past_the_file_rules() {
    let mac = Mac::sample();
    mac.write("Library/Mobile Documents/com~apple~CloudDocs/Tax/a.txt", "");
    let mut client = mac.connect();
    let mut list = |folder| client.action("finder.list", json!({"folder": folder}));
    assert_eq!(names(&list("iCloud Drive/Tax").json()), ["a.txt"]);
    assert_has(&list("Documents/../Library").fails(Refused), "Refused");
    assert_has(&list("Tax").fails(BadInput), "not a full path");
}

#[test]
fn garbage_from_spotlight_is_neither_no_match_nor_no_details() {
    let mac = Mac::sample();
    for program in ["mdfind", "mdls"] {
        meanwhile(&mac, program, "printf /cut/sho; exit");
    }
    let mut client = mac.connect();
    let search = client.call("finder_search", json!({"query": "plumber"}));
    assert_has(&search.fails(Failed), "not a list of paths");
    let details = client.action("finder.details", json!({"path": "~/Desktop/photo.png"}));
    assert_has(&details.ok(), "could not be asked");
}

#[test]
fn a_query_that_spotlight_turns_down_is_explained() {
    let mac = Mac::sample();
    meanwhile(&mac, "mdfind", r#"set -- "$1" "$2" "$3" '(('"#);
    let search = mac
        .connect()
        .call("finder_search", json!({"query": "plumber"}));
    assert_has(&search.fails(Failed), "did not understand");
}
