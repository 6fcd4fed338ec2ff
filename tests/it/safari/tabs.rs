use serde_json::json;

use super::{APP, browsing, edit_tabs, front, id_of};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn two_hundred_tabs_and_twenty_thousand_tracks_take_a_fixed_number_of_events() {
    let mac = Mac::large();
    mac.user("launch", APP);
    let mut client = mac.connect();
    for (action, query, total, events) in
        [("safari.tabs", "", 201, 6), ("music.search", "", 20_000, 7)]
    {
        let cost = mac.cost_of(|| {
            assert_eq!(
                client.action(action, json!({"query": query})).json()["total"],
                total
            )
        });
        assert_eq!(cost.1, events, "{action}");
    }
}

#[test]
fn an_id_follows_its_tab_and_never_passes_to_another() {
    let mac = browsing();
    let mut client = mac.connect();
    let [news, food, trains] = ["news", "creme", "trains"].map(|query| id_of(&mut client, query));
    edit_tabs(&mac, |tabs| {
        tabs.swap(0, 2);
        tabs[1] = json!({"URL": "https://other.example/", "name": food});
        tabs.insert(0, json!({"URL": "https://new.example/", "name": "New"}));
    });
    let closed = client
        .action("safari.close", json!({"ids": [trains, food, news, trains]}))
        .json();
    assert_has(
        &closed["results"][1]["error"].to_string(),
        "List the tabs again",
    );
    assert_eq!(closed["results"][0]["title"], "Timetable");
    assert_eq!(closed["results"][3]["error"], "It is given twice.");
    assert_eq!(front(&mac, "name"), json!(["New", food]));
    assert_has(
        &client
            .action("safari.switch", json!({"id": news}))
            .fails(NotFound),
        "is closed",
    );
}

#[test]
fn twins_are_told_apart_only_while_their_window_stays_as_it_was() {
    let mac = browsing();
    let mut client = mac.connect();
    let alone = id_of(&mut client, "news");
    let twin = |text| json!({"URL": "https://news.example/", "name": "Morning News", "text": text});
    edit_tabs(&mac, |tabs| {
        *tabs = vec![twin("a"), twin("b"), twin("c"), twin("d")]
    });
    let mut close = |ids| client.action("safari.close", json!({"ids": ids}));
    assert_has(
        &close(json!([alone])).fails(NotFound),
        "List the tabs again",
    );
    assert_has(
        &close(json!(["Morning News"])).fails(BadInput),
        "position 4",
    );
    assert_has(&close(json!([" "])).fails(BadInput), "empty");
    let tabs = mac.cli(&["call", "safari.tabs"]).json()["tabs"].take();
    close(json!([tabs[0]["id"]])).ok();
    close(json!([tabs[0]["id"]])).fails(NotFound);
    edit_tabs(&mac, |tabs| drop(tabs.remove(1)));
    assert_has(
        &close(json!([tabs[1]["id"]])).fails(NotFound),
        "List the tabs again",
    );
    assert_eq!(front(&mac, "text"), json!(["b", "d"]));
}

#[test]
fn tabs_that_share_an_address_can_be_closed_one_by_one() {
    for order in [[0, 1, 2, 5], [5, 3, 1, 0], [2, 4, 0, 3]] {
        let mac = browsing();
        let names = ["a", "b", "a", "a", "b"];
        let tab = |(at, name)| json!({"URL": format!("https://{name}.example/"), "text": at});
        edit_tabs(&mac, |tabs| {
            *tabs = names.iter().enumerate().map(tab).collect()
        });
        mac.edit_content(APP, |all| all["windows"][2]["tabs"][0] = tab((5, &"a")));
        let mut client = mac.connect();
        let tabs = client.action("safari.tabs", json!({})).json()["tabs"].take();
        for at in order {
            let one = json!({"ids": [tabs[at]["id"]]});
            client.action("safari.close", one.clone()).ok();
            client.action("safari.close", one).fails(NotFound);
        }
        let left = Vec::from_iter((0..5).filter(|at| !order.contains(at)));
        assert_eq!(front(&mac, "text"), json!(left));
    }
}

#[test]
fn closing_a_page_that_could_hold_typed_text_asks() {
    let mac = browsing();
    let mut client = mac.connect();
    let mut close = || client.action("safari.close", json!({"ids": ["Timetable", "selected"]}));
    let sources = [
        "<TEXTAREA>",
        "<input>",
        "<p contenteditable>",
        "<script src=a.js>",
    ];
    for (turn, source) in sources.into_iter().enumerate() {
        edit_tabs(&mac, |tabs| tabs[1]["source"] = json!(source));
        close().fails(Refused);
        assert_has(&mac.log("dialogs")[turn].to_string(), "Anything typed");
    }
    edit_tabs(&mac, |tabs| tabs[1]["source"] = json!("<p>Only words</p>"));
    close().ok();
    assert_eq!(front(&mac, "name"), json!(["Morning News"]));
}

#[test]
fn a_private_window_is_not_listed_read_or_named() {
    let mac = browsing();
    let file = "Library/Containers/com.apple.Safari/Data/Library/Safari/SafariTabs.db";
    let store = rusqlite::Connection::open(mac.write(file, "")).expect("store");
    let run = |sql| store.execute_batch(sql).expect("a change");
    run("CREATE TABLE windows (active_tab_group_id, private_tab_group_id, date_closed);
        CREATE TABLE bookmarks (parent, url);
        INSERT INTO windows VALUES (1, 1, NULL), (2, 3, NULL);
        INSERT INTO bookmarks VALUES (1, 'https://news.example/'), (2, 'https://docs.example/guide')");
    let mut client = mac.connect();
    // The second time, Safari has not stored the private window's addresses.
    for change in ["", "DELETE FROM bookmarks WHERE parent = 1"] {
        run(change);
        let listed = client.action("safari.tabs", json!({}));
        assert_eq!(listed.json()["total"], 2);
        assert_has(&listed.ok(), "Private windows are left out");
        let mut read = |id| client.action("safari.read", json!({"id": id}));
        assert_has(&read("selected").fails(Refused), "private");
        assert_lacks(&read("Timetable").fails(NotFound), "Morning");
        read("Guide").ok();
    }
    run("UPDATE windows SET date_closed = 1 WHERE active_tab_group_id = 1");
    assert_eq!(client.action("safari.tabs", json!({})).json()["total"], 5);
}

#[test]
fn a_page_that_changes_between_cursors_neither_repeats_nor_skips() {
    let mac = browsing();
    let text: String = (0..20_000).map(|line| format!("{line}\n")).collect();
    let show = |text: &str| edit_tabs(&mac, |tabs| tabs[1]["text"] = json!(text));
    show(&text);
    let mut client = mac.connect();
    let mut page = client.action("safari.read", json!({})).json();
    let second = json!({"cursor": page["next_cursor"]}).to_string();
    // Another process has not kept the text, so it goes on only if the rest is still the same.
    show(&format!("Breaking news\n{text}"));
    mac.cli(&["call", "safari.read", &second]).ok();
    show(&format!("Breaking news\n{text}Comments"));
    let error = mac.cli(&["call", "safari.read", &second]).failed_with(1);
    assert_has(&error, "has changed");
    let mut read = String::new();
    loop {
        read += page["text"].as_str().expect("text");
        let Some(cursor) = page.get("next_cursor") else {
            break;
        };
        page = client
            .action("safari.read", json!({"cursor": cursor}))
            .json();
    }
    assert!(read == text);
}

#[test]
fn a_window_goes_with_its_last_tab_and_settings_is_never_in_front() {
    let mac = browsing();
    let mut client = mac.connect();
    client
        .action(
            "safari.close",
            json!({"ids": ["Morning News", "selected", "Timetable"]}),
        )
        .ok();
    assert_eq!(mac.content(APP)["windows"][0], json!({"id": 102}));
    assert_eq!(
        client.call("safari_read", json!({})).json()["text"],
        "Start here."
    );
}

#[test]
fn an_ignored_change_is_never_called_done() {
    std::thread::scope(|scope| {
        for (action, arguments) in [
            ("safari.close", json!({"ids": ["Timetable", "Guide"]})),
            ("safari.switch", json!({"id": "Timetable"})),
            ("safari.open", json!({"url": "example.org"})),
        ] {
            scope.spawn(move || {
                let mac = browsing().set("ALLOW", "send");
                mac.edit_content(APP, |content| content["$ignores"] = json!(true));
                assert_has(
                    &mac.connect()
                        .action(action, arguments)
                        .fails(OutcomeUnknown),
                    "could not be confirmed",
                );
            });
        }
    });
}

#[test]
fn a_refusal_or_a_lost_answer_is_an_error_and_nothing_is_repeated() {
    let mac = browsing();
    let mut client = mac.connect();
    mac.edit_app(APP, json!({"automation": "denied"}));
    assert_has(
        &client.action("safari.tabs", json!({})).fails(Permission),
        "Automation",
    );
    mac.edit_app(APP, json!({"times_out": ["name"]}));
    assert_has(
        &client.action("safari.tabs", json!({})).fails(Unavailable),
        "Safari",
    );
    mac.edit_app(APP, json!({"crash": "writes"}));
    let error = client
        .action(
            "safari.close",
            json!({"ids": ["Timetable", "Morning News"]}),
        )
        .fails(OutcomeUnknown);
    assert_has(&error, "may or may not");
    assert_eq!(front(&mac, "name"), json!(["Morning News", "Crème brûlée"]));
}

#[test]
fn closing_many_asks_and_denying_the_list_hides_titles() {
    let mac = browsing();
    edit_tabs(&mac, |tabs| {
        *tabs = (0..26)
            .map(|n| json!({"URL": format!("https://a.example/{n}"), "name": format!("t{n}")}))
            .collect();
    });
    let ids: Vec<_> = (0..26).map(|n| format!("t{n}")).collect();
    assert_has(
        &mac.connect()
            .action("safari.close", json!({"ids": ids}))
            .fails(Refused),
        "othing was done",
    );
    assert_eq!(front(&mac, "name"), json!(ids));
    let mac = mac.set("DENY", "safari.tabs");
    let error = mac
        .connect()
        .action("safari.switch", json!({"id": "t1"}))
        .fails(Refused);
    assert_has(&error, "remove `safari.tabs`");
    assert_lacks(&error, "a.example");
}

#[test]
fn a_switch_is_undone_by_its_previous() {
    let mac = browsing();
    let mut client = mac.connect();
    let mut switch = |arguments| client.action("safari.switch", arguments).json();
    let previous = switch(json!({"id": "Guide"}))["previous"].take();
    assert_eq!(switch(previous.clone())["title"], "Crème brûlée");
    assert_eq!(switch(previous)["unchanged"], true);
}

#[test]
fn a_failed_read_names_other_tabs_only_if_they_may_be_listed() {
    let read = |mac: &Mac| {
        let reply = mac.connect().action("safari.read", json!({"id": "qqqq"}));
        reply.fails(NotFound)
    };
    let mac = browsing();
    assert_has(&read(&mac), "Morning News");
    assert_lacks(&read(&mac.set("DENY", "safari.tabs")), "Morning News");
}

#[test]
fn an_address_names_a_tab_only_in_its_own_case() {
    let mac = browsing();
    let tab = |name| json!({"URL": format!("https://a.example/{name}"), "name": name});
    edit_tabs(&mac, |tabs| *tabs = vec![tab("Ab"), tab("aB")]);
    let mut client = mac.connect();
    let mut close = |url| client.action("safari.close", json!({"ids": [url]}));
    close("https://a.example/Ab").ok();
    close("https://a.example/Ab").fails(NotFound);
    assert_eq!(front(&mac, "name"), json!(["aB"]));
}
