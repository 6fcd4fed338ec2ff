//! Where files may be put, and taken from.

use std::fs;

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const NOTES: &str = "~/Documents/notes.txt";

#[test]
fn nothing_is_put_among_programs_or_taken_from_them() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for place in [
        "opt/homebrew/bin",
        "Applications",
        "Library/LaunchAgents",
        "Users/me/go/bin",
        "Users/me/Applications",
    ] {
        let folder = mac.root().join(place);
        let tool = folder.join("tool");
        fs::create_dir_all(&folder).expect("folder");
        fs::write(&tool, "program").expect("tool");
        for (action, arguments) in [
            ("finder.copy", json!({"paths": NOTES, "folder": folder})),
            ("finder.move", json!({"paths": NOTES, "folder": folder})),
            ("finder.move", json!({"paths": tool, "folder": "~"})),
            ("finder.rename", json!({"path": tool, "name": "old"})),
            ("finder.trash", json!({"paths": tool})),
            ("finder.create_folder", json!({"path": folder.join("a")})),
            (
                "contacts.get",
                json!({"id": "a", "path": folder.join("a.vcf")}),
            ),
        ] {
            assert_has(
                &client.action(action, arguments).fails(Refused),
                "SHORTCUTS_MCP_FOLDERS",
            );
        }
        client.action("finder.read", json!({"path": tool})).ok();
    }
    let (stick, apps) = (
        mac.root().join("Volumes/Stick"),
        mac.root().join("Applications"),
    );
    fs::create_dir_all(&stick).expect("folder");
    let mac = mac.set("FOLDERS", &apps.to_string_lossy());
    for folder in [stick, apps] {
        let arguments = json!({"paths": NOTES, "folder": folder});
        mac.connect().action("finder.copy", arguments).ok();
        assert!(folder.join("notes.txt").exists());
    }
}

#[test]
fn manifests_cannot_be_added_or_swapped_even_in_an_allowed_folder() {
    let mac = Mac::sample()
        .set("MANIFESTS", "~/Work/commands,~/Work/absent.json")
        .set("FOLDERS", "~/Work");
    mac.write("Work/commands/readme.txt", "");
    let mut client = mac.connect();
    for (action, arguments) in [
        (
            "finder.copy",
            json!({"paths": NOTES, "folder": "~/Work/commands", "name": "a.json"}),
        ),
        (
            "finder.move",
            json!({"paths": NOTES, "folder": "~/Work", "name": "Absent.json"}),
        ),
        ("finder.rename", json!({"path": "~/Work", "name": "Old"})),
    ] {
        assert_has(
            &client.action(action, arguments).fails(Refused),
            "program or manifests",
        );
    }
    client
        .action("finder.copy", json!({"paths": NOTES, "folder": "~/Work"}))
        .ok();
}

#[test]
fn putting_a_file_where_others_may_see_it_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for place in [
        "Public",
        "Library/CloudStorage/Box",
        "Library/Mobile Documents/Drive",
    ] {
        let (inside, folder) = (mac.write(&format!("{place}/a/b.txt"), ""), mac.home(place));
        for action in ["finder.copy", "finder.move"] {
            let arguments = json!({"paths": NOTES, "folder": folder});
            assert_has(
                &client.action(action, arguments).fails(Refused),
                "chose Cancel",
            );
        }
        assert!(!folder.join("notes.txt").exists());
        let made = client.action("finder.create_folder", json!({"path": folder.join("New")}));
        assert_has(&made.fails(Refused), "chose Cancel");
        client
            .action("finder.move", json!({"paths": inside, "folder": folder}))
            .ok();
    }
    assert_has(&mac.log("dialogs")[0].to_string(), "others may see");
}

#[test]
fn a_folder_with_hidden_files_goes_wherever_they_stay_closed() {
    let mac = Mac::sample().set("FOLDERS", "~/Open,~/Code/later/deep");
    mac.write("Code/app/deep/.env", "secret");
    mac.write("Open/a.txt", "");
    let mut client = mac.connect();
    for (action, arguments) in [
        (
            "finder.move",
            json!({"paths": "~/Code/app", "folder": "~/Open"}),
        ),
        (
            "finder.rename",
            json!({"path": "~/Code/app", "name": "later"}),
        ),
    ] {
        assert_has(
            &client.action(action, arguments).fails(Refused),
            "holds hidden files",
        );
    }
    for (action, arguments) in [
        ("finder.rename", json!({"path": "~/Code/app", "name": "b"})),
        (
            "finder.move",
            json!({"paths": "~/Code/b", "folder": "~/Desktop"}),
        ),
        ("finder.trash", json!({"paths": "~/Desktop/b"})),
    ] {
        client.action(action, arguments).ok();
    }
    assert!(mac.home(".Trash/b/deep/.env").exists());
}

#[test]
#[cfg_attr(not(target_os = "macos"), ignore = "only macOS has this attribute")]
fn an_alias_is_known_by_its_flag() {
    let mac = Mac::sample();
    let alias = mac.write("Desktop/old.pdf", "");
    let mut info = [0; 32];
    info[8] = 0x80;
    let flags = rustix::fs::XattrFlags::empty();
    rustix::fs::setxattr(&alias, "com.apple.FinderInfo", &info, flags).expect("flag");
    let trashed = mac
        .connect()
        .action("finder.trash", json!({"paths": alias}));
    assert_has(&trashed.fails(Refused), "an alias");
}

#[test]
fn a_standard_folder_stays_in_place_however_it_is_named() {
    let mac = Mac::sample()
        .set("FOLDERS", "~/Documents")
        .set("ALLOW", "unknown,delete,send");
    mac.write("Storage/Films/a.mov", "");
    super::link(&mac, "Movies", "Storage/Films");
    super::link(&mac, "Downloads/home", "");
    let url = format!("file://{}/", mac.home("Desktop").display());
    let mut client = mac.connect();
    for path in [
        "~/Documents",
        "documents/",
        "~/DOCUMENTS/.",
        "'~/Desktop' ",
        "~/Downloads/../Desktop",
        "~/Downloads/home/Desktop",
        &url,
        "~/Movies",
        "~/Storage/Films",
        "~/Storage",
    ] {
        let mut calls = vec![
            ("finder.trash", json!({"paths": [path]})),
            ("finder.rename", json!({"path": path, "name": "Old"})),
            (
                "finder.move",
                json!({"paths": [path], "folder": "~/Downloads"}),
            ),
        ];
        // The app takes only a full path, which the disk must have as it is spelt.
        if path.contains("~/") && !path.contains("DOCUMENTS") {
            calls.push((
                "apps.command",
                json!({"app": "Finder", "command": "delete", "target": path}),
            ));
        }
        for (action, arguments) in calls {
            assert_has(
                &client.action(action, arguments).fails(Refused),
                "standard folders",
            );
        }
    }
    assert_eq!(mac.events(), "");
    mac.write("Downloads/Documents/a.txt", "");
    client
        .action("finder.trash", json!({"paths": ["~/Downloads/Documents"]}))
        .ok();
}

#[test]
fn any_change_on_a_server_or_in_a_shared_folder_of_a_cloud_asks() {
    let mac = Mac::sample();
    let drive = "Library/Mobile Documents/com~apple~CloudDocs";
    let private = mac.write(&format!("{drive}/Private/plan.txt"), "");
    let (team, server) = (
        mac.home(drive).join("Team"),
        mac.root().join("Volumes/Office"),
    );
    let synced = mac.home("Documents/Family");
    super::link(&mac, &format!("{drive}/Documents"), "Documents");
    mac.edit(|mac| {
        (mac["shared_items"], mac["servers"]) = (json!([team, synced]), json!([server]))
    });
    let mut client = mac.connect();
    for shared in [team, server, synced] {
        let folder = shared.join("Sub");
        fs::create_dir_all(&folder).expect("folder");
        let own = shared.join("own.txt");
        fs::write(&own, "").expect("file");
        for (action, arguments) in [
            ("finder.move", json!({"paths": own, "folder": folder})),
            (
                "finder.move",
                json!({"paths": own, "folder": "~/Downloads"}),
            ),
            ("finder.copy", json!({"paths": own})),
            ("finder.rename", json!({"path": own, "name": "secret.txt"})),
            ("finder.trash", json!({"paths": own})),
            ("finder.copy", json!({"paths": private, "folder": folder})),
            ("finder.move", json!({"paths": private, "folder": folder})),
            (
                "finder.create_folder",
                json!({"path": folder.join("New/Deep")}),
            ),
            ("numbers.save", json!({"path": folder.join("a.pdf")})),
        ] {
            assert_has(
                &client.action(action, arguments).fails(Refused),
                "chose Cancel",
            );
        }
        let taking = json!({"paths": own, "folder": "~/Downloads"});
        client.action("finder.copy", taking).ok();
        fs::remove_file(mac.home("Downloads/own.txt")).expect("the copy");
    }
    client
        .action(
            "finder.copy",
            json!({"paths": private, "folder": mac.home(drive)}),
        )
        .ok();
    client
        .action(
            "finder.copy",
            json!({"paths": private, "folder": "~/Documents"}),
        )
        .ok();
}

#[test]
fn a_new_name_asks_wherever_others_may_read_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (place, asks) in [
        ("Public", true),
        ("Library/CloudStorage/Box", true),
        ("Library/Mobile Documents/com~apple~CloudDocs", false),
    ] {
        let file = mac.write(&format!("{place}/a.txt"), "");
        for (action, arguments) in [
            ("finder.copy", json!({"paths": file, "name": "b.txt"})),
            ("finder.rename", json!({"path": file, "name": "c.txt"})),
        ] {
            let reply = client.action(action, arguments);
            if asks {
                assert_has(&reply.fails(Refused), "chose Cancel");
            } else {
                reply.ok();
            }
        }
        assert_eq!(file.exists(), asks);
    }
}
