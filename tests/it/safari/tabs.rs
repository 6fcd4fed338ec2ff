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
    close(json!([tabs[0]["id"], tabs[2]["id"]])).ok();
    assert_has(
        &close(json!([tabs[1]["id"]])).fails(NotFound),
        "List the tabs again",
    );
    assert_eq!(front(&mac, "text"), json!(["b", "d"]));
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
