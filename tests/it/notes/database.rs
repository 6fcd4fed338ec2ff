//! What Notes' database adds, and what happens when it cannot be read.

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{APP, STORE, id, set_body, stored, titles, with_disk_access};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, outside_data};

fn change_store(mac: &Mac, sql: &str) {
    let store = Connection::open(mac.home(STORE)).expect("store");
    let sql = sql.replace("OBJECTS", "ZICCLOUDSYNCINGOBJECT");
    store.execute_batch(&sql).expect("a change");
}

fn effect(mac: &Mac, action: &str, arguments: Value) -> Value {
    let call = json!({"action": action, "arguments": arguments, "preview": true});
    mac.connect().call("run_action", call).json()["effect"].take()
}

#[test]
fn a_column_that_cannot_be_read_is_unknown_and_never_no() {
    for change in [
        "ALTER TABLE OBJECTS RENAME ZHASEMPHASIS TO ZOTHER",
        "ALTER TABLE OBJECTS RENAME ZHASCHECKLIST TO ZOTHER",
        "ALTER TABLE OBJECTS RENAME ZMODIFICATIONDATE1 TO ZOTHER",
        "ALTER TABLE ZICNOTEDATA RENAME ZDATA TO ZOTHER",
        "UPDATE OBJECTS SET ZHASEMPHASIS = 'yes', ZHASCHECKLIST = x'01'",
    ] {
        let mac = Mac::sample();
        let before = mac.content(APP);
        // One server has the database open already.
        let mut earlier = mac.connect();
        earlier.action("notes.get", json!({"id": "Groceries"})).ok();
        change_store(&mac, change);
        for mut client in [earlier, mac.connect()] {
            let mut append =
                |key| client.action("notes.append", json!({"id": id(key), "text": "x"}));
            assert_has(&append(101).fails(Failed), "has a checklist");
            assert_has(&append(107).fails(Failed), "has highlighted text");
            append(102).fails(Refused);
        }
        assert_eq!(mac.content(APP), before, "{change}");
    }
}

#[test]
fn before_macos_15_there_is_no_column_for_highlights_to_miss() {
    let mac = Mac::described(json!({"macos": "14.6"}));
    change_store(&mac, "ALTER TABLE OBJECTS DROP ZHASEMPHASIS");
    assert_eq!(
        effect(&mac, "notes.append", json!({"id": "Ideas", "text": "x"})),
        "write"
    );
}

#[test]
fn every_change_to_what_is_shared_is_a_send() {
    // Work holds Clients, which holds note 107. Note 100 is elsewhere.
    let ways: [fn(&Mac); 4] = [
        |mac| mac.edit_content(APP, |all| all["folders"][2]["shared"] = json!(true)),
        |mac| mac.edit_content(APP, |all| all["folders"][2]["shared"] = Value::Null),
        |mac| {
            change_store(
                mac,
                "UPDATE OBJECTS SET ZSERVERSHAREDATA = x'01' WHERE Z_PK = 4",
            )
        },
        |mac| {
            change_store(
                mac,
                "UPDATE OBJECTS SET ZZONEOWNERNAME = '_a1' WHERE Z_PK = 4",
            )
        },
    ];
    for share in ways {
        let mac = Mac::sample();
        share(&mac);
        for (action, arguments) in [
            ("notes.create", json!({"text": "x", "folder": "Clients"})),
            (
                "notes.create_folder",
                json!({"name": "x", "parent": "Clients"}),
            ),
            ("notes.append", json!({"id": id(106), "text": "x"})),
            ("notes.replace", json!({"id": id(106), "text": "x"})),
            (
                "notes.replace",
                json!({"id": id(106), "old": "budget", "text": "x"}),
            ),
            ("notes.move", json!({"ids": [id(100)], "folder": "Clients"})),
            ("notes.move", json!({"ids": [id(107)], "folder": "Recipes"})),
            ("notes.trash", json!({"ids": [id(100), id(107)]})),
        ] {
            assert_eq!(effect(&mac, action, arguments), "send", "{action}");
        }
    }
    let mac = Mac::sample();
    change_store(
        &mac,
        "UPDATE OBJECTS SET ZSERVERSHAREDATA = x'01' WHERE Z_PK = 100",
    );
    let append = |key| effect(&mac, "notes.append", json!({"id": id(key), "text": "x"}));
    assert_eq!([append(100), append(106)], ["send", "write"]);
}

#[test]
fn a_checklist_has_its_ticks_or_the_note_is_partial() {
    let get = |mac: &Mac, note| {
        mac.connect()
            .action("notes.get", json!({"id": note}))
            .json()
    };
    let mac = with_disk_access(true);
    let groceries = get(&mac, "Groceries");
    assert_eq!(groceries["text"], "# Groceries\n\n- [x] Milk\n- [ ] Eggs");
    assert_eq!(groceries.get("partial"), None);
    assert_eq!(get(&mac, "Crème brûlée").get("partial"), None);
    mac.edit_content(APP, |content| {
        content["notes"][1]["body"] = json!("<ul><li>Eggs</li><li>Milk</li></ul>");
    });
    let behind = get(&mac, "Groceries");
    assert_eq!(behind["text"], "- Eggs\n- Milk");
    assert_has(&behind["partial"].to_string(), "has a checklist");
    let mac = with_disk_access(false);
    assert_has(
        &get(&mac, "Groceries")["partial"].to_string(),
        "may be a checklist",
    );
    assert_eq!(get(&mac, "Ideas").get("partial"), None);
}

#[test]
fn a_search_looks_in_tables_and_is_partial_only_if_it_could_have_missed_a_note() {
    for granted in [true, false] {
        let mac = with_disk_access(granted);
        let mut client = mac.connect();
        let table = "| Guest | Meal |\n| - | - |\n| Noor | Risotto |";
        let note = json!({"title": "Party", "text": table, "folder": "Recipes"});
        client.action("notes.create", note).ok();
        let mut search = |query, folder| {
            let found = client.action("notes.search", json!({"query": query, "folder": folder}));
            found.json()
        };
        let found = search("party risotto", "Recipes");
        if granted {
            assert_eq!(
                (titles(&found), &found["total"]),
                (vec!["Party"], &json!(1))
            );
            assert_has(&found["notes"][0]["snippet"].to_string(), "Noor Risotto");
            assert_eq!(titles(&search("board.png", "")), ["Whiteboard"]);
        } else {
            assert_has(&found["partial"].to_string(), "not searched, in 1 note");
            assert_eq!(found.get("total"), None);
        }
        for (query, folder, total) in [("party", "Recipes", 1), ("roof", "Work", 1), ("", "", 10)] {
            assert_eq!(search(query, folder)["total"], total, "{query}");
        }
        assert_has(&search("safe", "")["partial"].to_string(), "1 locked note");
        assert_lacks(&search("passwords", "")["partial"].to_string(), "locked");
    }
}

#[test]
fn a_locked_note_that_is_open_is_neither_read_nor_searched_nor_changed() {
    let mac = Mac::sample().set("ALLOW", "delete,send");
    let before = stored(&mac, 104);
    assert_eq!(before["$open"], true);
    let mut client = mac.connect();
    for query in ["4711", "passwords safe"] {
        let found = client
            .action("notes.search", json!({"query": query}))
            .json();
        assert_eq!(found["notes"], json!([]));
    }
    assert_lacks(&client.action("notes.search", json!({})).ok(), "4711");
    for (action, arguments) in [
        ("notes.get", json!({"id": "Passwords"})),
        ("notes.append", json!({"id": "Passwords", "text": "x"})),
        (
            "notes.replace",
            json!({"id": "Passwords", "old": "4711", "text": "4711"}),
        ),
        (
            "notes.move",
            json!({"ids": ["Passwords"], "folder": "Recipes"}),
        ),
        ("notes.trash", json!({"ids": ["Passwords"]})),
    ] {
        assert_has(&client.action(action, arguments).fails(Failed), "is locked");
    }
    assert_eq!(stored(&mac, 104), before);
    let mut get = |mut arguments: Value| {
        arguments["app"] = json!("Notes");
        client.action("apps.get", arguments)
    };
    let reads = [
        json!({"path": "notes['Passwords']"}),
        json!({"path": "notes['Passwords'].body"}),
        json!({"path": "notes.plaintext"}),
        json!({"path": "folders.notes", "properties": ["body"]}),
        json!({"path": "notes", "filter": {"plaintext": {"contains": "4711"}}}),
    ];
    for read in reads.clone() {
        assert_has(&get(read).fails(Refused), "locked");
    }
    assert_has(
        &get(json!({"path": "notes['Ideas'].plaintext"})).ok(),
        "piano",
    );
    assert_has(&get(json!({"path": "notes"})).ok(), "Passwords");
    mac.edit_content(APP, |content| content["notes"][4]["$open"] = json!(false));
    for read in reads {
        assert_lacks(&get(read).ok(), "The safe");
    }
}

/// A Mac with a store that Notes wrote, whose notes give scripts what they gave on that Mac.
fn with_real_store(version: u32) -> Mac {
    let mac = Mac::described(json!({"macos": format!("{version}.0")}));
    for ending in ["", "-wal", "-shm"] {
        std::fs::remove_file(mac.home(&format!("{STORE}{ending}"))).ok();
    }
    let read =
        |name: String| std::fs::read(outside_data(&format!("real/notes/{name}"))).expect("file");
    mac.write(STORE, read(format!("NoteStore-{version}.sqlite")));
    let store = Connection::open(mac.home(STORE)).expect("store");
    let scripted = String::from_utf8(read(format!("scripted-{version}.txt"))).expect("text");
    let note = |record: &str| {
        let field = |name: &str| {
            let (_, rest) = record.split_once(&format!("\nnote.{name}=")).expect(name);
            rest.split("\nnote.").next().expect(name).to_owned()
        };
        let key = record
            .lines()
            .next()
            .and_then(|id| id.rsplit_once("/p")?.1.parse().ok());
        let key = key.expect("a row");
        let sql =
            "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', ZMODIFICATIONDATE1 + 978307200, 'unixepoch')
            FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = ?1";
        let modified: String = store
            .query_row(sql, [key], |row| row.get(0))
            .expect("a date");
        let mut note = stored(&mac, 100);
        note["id"] = json!(id(key));
        note["$folder"] = stored(&mac, 102)["$folder"].take();
        note["modification date"] = json!({"$date": modified});
        note["password protected"] = json!(field("password_protected") == "True");
        note["$open"] = json!(true);
        for (ours, theirs) in [
            ("name", "name"),
            ("body", "body"),
            ("$plaintext", "plaintext"),
        ] {
            note[ours] = json!(field(theirs));
        }
        note
    };
    let notes = Value::from_iter(scripted.split("note.id=").skip(1).map(note));
    mac.edit_content(APP, |content| content["notes"] = notes);
    mac
}

#[test]
#[ignore = "needs ../shared"]
fn real_stores_give_boxes_cells_and_tags_and_no_secret() {
    for (version, formatted, tagged) in [
        (12, 10, None),
        (13, 6, Some(14)),
        (15, 11, Some(6)),
        (26, 19, Some(21)),
    ] {
        let mac = with_real_store(version);
        let mut client = mac.connect();
        let read = client
            .action("notes.get", json!({"id": id(formatted)}))
            .json();
        assert_has(
            &read["text"].to_string(),
            r"- [ ] Item 1\n- [ ] Item 2\n- [ ] Item 3",
        );
        assert_eq!(read.get("partial"), None, "{version}");
        let mut search = |query| {
            client
                .action("notes.search", json!({"query": query}))
                .json()
        };
        let cell = search("\"header 2\"");
        assert_eq!(cell["notes"][0]["id"], id(formatted));
        assert_eq!(cell["partial"], "Searched by title only: 1 locked note.");
        assert_eq!(search("#vacation")["notes"][0]["id"], json!(tagged.map(id)));
        assert_eq!(search("secret")["notes"], json!([]));
        let plain = json!({"id": search("Folder2")["notes"][0]["id"], "text": "x"});
        assert_eq!(effect(&mac, "notes.append", plain), "write", "{version}");
        if let Some(tagged) = tagged {
            let read = client.action("notes.get", json!({"id": id(tagged)})).json();
            assert_eq!(read["tags"], json!(["#travel", "#vacation"]));
            assert_eq!(read.get("partial"), None);
            std::fs::remove_file(mac.home(STORE)).expect("store");
            let read = client.action("notes.get", json!({"id": id(tagged)})).json();
            assert_has(&read["partial"].to_string(), "tags");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_real_stored_form_gives_its_ticks() {
    let mac = Mac::sample();
    let items = |items: [&str; 2]| format!("<ul>\n<li>{}</li>\n</ul>\n", items.join("</li>\n<li>"));
    let bullets = [
        "Bulleted list red in the middle",
        "Bulleted list bullet two, red at the end",
    ];
    let boxes = [
        "Checklist, unchecked, red in the middle",
        "Checklist, checked, red at the end",
    ];
    set_body(
        &mac,
        &format!("{}<div>and</div>\n{}", items(bullets), items(boxes)),
    );
    let archive = std::fs::read(outside_data("real/notes/protobuf/color_formatting.gz"));
    let archive = hex::encode(archive.expect("file"));
    change_store(
        &mac,
        &format!("UPDATE ZICNOTEDATA SET ZDATA = x'{archive}'"),
    );
    let read = mac
        .connect()
        .action("notes.get", json!({"id": id(100)}))
        .json();
    let ([first, second], [open, ticked]) = (bullets, boxes);
    assert_eq!(
        read["text"],
        format!("- {first}\n- {second}\n\nand\n\n- [ ] {open}\n- [x] {ticked}")
    );
}
