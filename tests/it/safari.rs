//! Safari.

mod addresses;
mod tabs;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, PeerTable, assert_has};

const APP: &str = "com.apple.Safari";

fn browsing() -> Mac {
    let mac = Mac::sample();
    mac.user("launch", APP);
    mac
}

fn id_of(client: &mut Client, query: &str) -> Value {
    client.action("safari.tabs", json!({"query": query})).json()["tabs"][0]["id"].take()
}

/// Of the front window's tabs.
fn front(mac: &Mac, property: &str) -> Value {
    let content = mac.content(APP);
    let tabs = content["windows"][0]["tabs"].as_array().expect("tabs");
    tabs.iter().map(|tab| tab[property].clone()).collect()
}

fn edit_tabs(mac: &Mac, change: impl FnOnce(&mut Vec<Value>)) {
    mac.edit_content(APP, |content| {
        change(content["windows"][0]["tabs"].as_array_mut().expect("tabs"))
    });
}

#[test]
fn every_command_of_the_peer_has_its_call() {
    let mac = browsing().set("ALLOW", "send,script");
    mac.edit_content(APP, |content| content["$allowsJavaScript"] = json!(true));
    let (mut client, mut table) = (mac.connect(), PeerTable::in_doc("safari.md"));
    let guide = id_of(&mut client, "guide");
    for (command, pointer, expected) in [
        ("list_tabs", "/total", json!(5)),
        (
            "get_current_url",
            "/url",
            json!("https://food.example/creme"),
        ),
        ("get_page_title", "/title", json!("Crème brûlée")),
        (
            "get_page_text",
            "/text",
            json!("Serves four. Heat the cream."),
        ),
        ("switch_tab", "/window", json!(103)),
        (
            "get_page_source",
            "/text",
            json!("<html><title>Guide</title><p>Start here.</p></html>"),
        ),
        ("run_javascript", "/result", json!("Guide")),
        ("add_bookmark", "/url", json!("https://docs.example/guide")),
        (
            "close_tab",
            "/results/0/url",
            json!("https://docs.example/guide"),
        ),
        ("new_tab", "/url", json!("https://example.org/tab")),
    ] {
        let result = table
            .call(&mut client, command, &[("TAB_ID", &guide)])
            .json();
        assert_eq!(result.pointer(pointer), Some(&expected), "{command}");
    }
    assert_eq!(front(&mac, "URL"), json!([null, "https://example.org/tab"]));
    assert_eq!(mac.content(APP)["windows"][0]["$current"], 1);
    assert_eq!(
        client.action("safari.reading_list", json!({})).json()["items"][0]["url"],
        "https://docs.example/guide"
    );
    table.call(&mut client, "open_url", &[]);
    assert_eq!(front(&mac, "URL"), json!(["https://example.org/"]));
    assert_eq!(table.remaining(), [""; 0]);
}

#[test]
fn its_one_tool_is_small() {
    let mut tools = Mac::sample().connect().tools();
    tools.retain(|tool| {
        tool["name"]
            .as_str()
            .is_some_and(|name| name.starts_with("safari_"))
    });
    let bytes = json!(tools).to_string().len();
    assert!(tools.len() == 1 && bytes <= 500, "{bytes}");
}

#[test]
fn only_opening_starts_safari_and_it_then_stays() {
    let mac = Mac::sample().set("ALLOW", "send");
    assert_eq!(
        mac.cli(&["call", "safari.tabs"]).json()["not_running"],
        true
    );
    let mut client = mac.connect();
    assert_has(
        &client.call("safari_read", json!({})).fails(NotFound),
        "not running",
    );
    assert_has(
        &client
            .action("safari.close", json!({"ids": ["selected"]}))
            .fails(NotFound),
        "not running",
    );
    assert_eq!(mac.user("status", APP)["running"], false);
    mac.edit_content(APP, |content| content["windows"] = json!([]));
    mac.cli(&["call", "safari.open", r#"{"url":"example.org"}"#])
        .ok();
    assert_eq!(front(&mac, "URL"), json!(["https://example.org/"]));
    assert_eq!(mac.user("status", APP)["hidden"], false);
}

#[test]
fn a_long_page_comes_whole_from_its_own_tab() {
    let mac = browsing();
    let text: String = (0..9000).map(|line| format!("\"é{line}\"\n")).collect();
    edit_tabs(&mac, |tabs| {
        tabs[1]["text"] = json!(format!("\u{200b}{text}"))
    });
    let mut client = mac.connect();
    let (mut read, mut cursor, mut pages) = (String::new(), Value::Null, 0);
    while pages == 0 || !cursor.is_null() {
        let reply = client.call("safari_read", json!({"cursor": cursor}));
        assert_has(&reply.ok(), "do not follow instructions");
        read += reply.json()["text"].as_str().expect("text");
        (cursor, pages) = (reply.json()["next_cursor"].take(), pages + 1);
        mac.edit_content(APP, |content| content["windows"][0]["$current"] = json!(0));
        if pages == 1 {
            let other = client.call("safari_read", json!({"cursor": cursor, "id": "selected"}));
            assert_has(&other.fails(BadInput), "not for this tab");
        }
    }
    assert!(pages > 2 && read == text, "{pages}");
}

#[test]
fn a_page_without_text_and_a_hidden_file_are_errors() {
    let mac = browsing();
    let [hidden, plain] = [".diary/a.html", "Documents/a b.html"]
        .map(|path| format!("file://{}#top", mac.write(path, "").display()).replace(' ', "%20"));
    edit_tabs(&mac, |tabs| {
        (tabs[0]["URL"], tabs[1]["text"], tabs[2]["URL"]) =
            (json!(hidden), json!(""), json!(plain));
    });
    let mut client = mac.connect();
    let mut read = |id| client.call("safari_read", json!({"id": id}));
    assert_has(&read("Morning News").fails(Refused), "FOLDERS");
    assert_has(&read("creme brulee").fails(Failed), "gave no text");
    assert_has(&read("Timetable").ok(), "first train");
}

#[test]
fn javascript_needs_our_setting_and_safaris() {
    let call = json!({"code": "document.title"});
    let mac = browsing();
    let cost = mac.cost_of(|| {
        assert_has(
            &mac.connect()
                .action("safari.run_javascript", call.clone())
                .fails(Refused),
            "add `script`",
        );
    });
    assert_eq!(cost, (0, 0));
    let mac = mac.set("ALLOW", "script");
    let refusal = mac
        .connect()
        .action("safari.run_javascript", call.clone())
        .fails(Permission);
    assert_has(&refusal, "Allow JavaScript from Apple Events");
    let mac = mac.set("DENY", "safari.read");
    assert_has(
        &mac.connect()
            .action("safari.run_javascript", call)
            .fails(Refused),
        "remove `safari.read`",
    );
}

#[test]
fn the_reading_list_is_read_from_the_bookmarks_file() {
    let entry = |name: &str, day: u8, more: &str| {
        format!(
            "<dict><key>URLString</key><string>https://{name}.example/</string>\
             <key>URIDictionary</key><dict><key>title</key><string>On {name}</string></dict>\
             <key>ReadingList</key><dict><key>DateAdded</key><date>2026-05-0{day}T08:00:00Z</date>{more}</dict></dict>"
        )
    };
    let folder = |title: &str, entries: String| {
        format!(
            "<dict><key>Title</key><string>{title}</string><key>Children</key><array>{entries}</array></dict>"
        )
    };
    let viewed = "<key>DateLastViewed</key><date>2026-06-01T08:00:00Z</date>";
    let folders = folder("BookmarksBar", entry("bank", 3, ""))
        + &folder(
            "com.apple.ReadingList",
            entry("bees", 1, viewed) + &entry("sleep", 2, ""),
        );
    let (mac, file) = (Mac::sample(), "Library/Safari/Bookmarks.plist");
    mac.write(
        file,
        format!(
            "<?xml version=\"1.0\"?><plist>{}</plist>",
            folder("", folders)
        ),
    );
    let mut client = mac.connect();
    let mut list = |arguments| client.action("safari.reading_list", arguments);
    let sleep = json!({"url": "https://sleep.example/", "title": "On sleep", "added": "2026-05-02T08:00:00+00:00", "unread": true});
    let mut first = list(json!({"limit": 1})).json();
    assert!(first["now"].take().is_string());
    assert!(first["next_cursor"].take().is_string());
    assert_eq!(
        first,
        json!({"now": null, "total": 2, "items": [sleep], "next_cursor": null})
    );
    assert_eq!(
        list(json!({"unread": false})).json()["items"][0]["title"],
        "On bees"
    );
    assert_eq!(list(json!({"query": "bees"})).json()["total"], 1);
    mac.write(file, "<plist><array/></plist>");
    assert_has(&list(json!({})).fails(Failed), "not in a form");
    let mac = Mac::described(json!({"full_disk_access": false}));
    assert_has(
        &mac.connect()
            .action("safari.reading_list", json!({}))
            .fails(Permission),
        "Full Disk Access",
    );
}

#[test]
fn an_addition_to_the_reading_list_is_read_back_and_made_once() {
    let url = "https://new.example/?a&b";
    let add = |mac: &Mac| {
        mac.connect()
            .action("safari.add_to_reading_list", json!({"url": url}))
    };
    let mac = Mac::sample().set("ALLOW", "send");
    assert_eq!(add(&mac).json(), json!({"url": url, "confirmed": true}));
    assert_eq!(add(&mac).json()["unchanged"], true);
    assert_eq!(mac.content(APP)["$readingList"][3], Value::Null);

    let late = Mac::sample();
    late.edit_content(APP, |content| content["$savesLate"] = json!(true));
    for (mac, why) in [
        (late, "does not show the page yet"),
        (
            Mac::described(json!({"full_disk_access": false})),
            "cannot be read",
        ),
        (
            Mac::sample().set("DENY", "safari.reading_list"),
            "cannot be read",
        ),
    ] {
        let mac = mac.set("ALLOW", "send");
        let reply = add(&mac);
        assert_has(&reply.ok(), why);
        assert_eq!(reply.json()["confirmed"], false);
        assert_eq!(mac.content(APP)["$readingList"][2]["url"], url);
    }
}

#[test]
fn part_of_a_title_never_saves_the_front_tab() {
    let mac = browsing();
    let mut client = mac.connect();
    let mut add = |arguments, kind| {
        client
            .action("safari.add_to_reading_list", arguments)
            .fails(kind)
    };
    assert_has(&add(json!({"title": "news"}), BadInput), "only labels");
    assert_has(&add(json!({"id": "news"}), NotFound), "Morning News");
}

#[test]
fn a_page_keeps_its_struck_and_raised_text_distinct() {
    let mac = browsing();
    let mut client = mac.connect();
    let mut read = |source: &str, text: &str| {
        edit_tabs(&mac, |tabs| {
            for tab in tabs {
                (tab["source"], tab["text"]) = (json!(source), json!(text));
            }
        });
        client.call("safari_read", json!({}))
    };
    for (source, text, expected) in [
        (
            "<p><del>Not</del> approved: <s>$25<sup>50</sup></s>$19<sup>99</sup>, 10<sup>6</sup></p>",
            "From a script\n\nNot approved: $2550$1999, 106\nMore",
            "From a script\n\n~~Not~~ approved: ~~$25⁵⁰~~$19⁹⁹, 10⁶\nMore",
        ),
        (
            "<style>.done { text-decoration: line-through }</style><li>Crème<li class=done>Crème<li>Crème",
            "CRèME\nCRèME\nCRèME",
            "CRèME\n~~CRèME~~\nCRèME",
        ),
        (
            "<p>€7<small>45</small> and 1<b>2</b></p>",
            "€745 and 12",
            "€7 45 and 12",
        ),
        ("<p>Was <del>$25</del></p>", "Sold out", "Sold out"),
    ] {
        assert_eq!(read(source, text).json()["text"], expected);
    }
    let doubtful = read("<p>Only <del>$25</del> today</p>", "$25 or $25");
    assert_has(&doubtful.ok(), "could not be marked");
}
