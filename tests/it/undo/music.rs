//! Undoing changes to Music.

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use super::steps::*;
use crate::support::Mac;

const APP: &str = "com.apple.Music";

fn view(mac: &Mac) -> Value {
    let content = mac.content(APP);
    let playlists = content["playlists"].as_array().expect("playlists").iter();
    let playlists = playlists.map(|it| json!([it["name"], it["$tracks"], it["tracks"]]));
    let settings = ["sound volume", "shuffle enabled", "song repeat"];
    playlists
        .chain(settings.map(|term| content[term].clone()))
        .collect()
}

fn for_dinner() -> Value {
    json!({"playlist": "Dinner", "ids": ["Salt Road", "Café Noir", "Harbour Lights"]})
}

#[test]
fn each_kind_of_change_is_undone_unasked() {
    let mac = Mac::sample();
    let trip = RoundTrip::new(&mac, || view(&mac));
    for (action, arguments) in [
        ("music.create_playlist", json!({"name": "Empty"})),
        (
            "music.create_playlist",
            json!({"name": "Sea", "ids": ["Salt Road", "Café Noir", "Salt Road"]}),
        ),
        ("music.add_to_playlist", for_dinner()),
        (
            "music.control",
            json!({"command": "play", "volume": 5, "shuffle": true, "repeat": "all"}),
        ),
    ] {
        trip.check(action, &arguments);
    }
    assert_cheap_to_undo(&mac, "music.add_to_playlist", for_dinner());
    assert!(mac.log("dialogs").is_empty());
    let paused = mac
        .connect()
        .action("music.control", json!({"command": "pause"}));
    assert_eq!(paused.json().get("change"), None);
}

#[test]
fn a_later_change_is_reported_and_the_rest_go_ahead() {
    let mac = Mac::sample();
    let made = change(&mac, "music.create_playlist", json!({"name": "Sea"}));
    let added = json!({"playlist": "Sea", "ids": ["Salt Road"]});
    let added = change(&mac, "music.add_to_playlist", added);
    assert_stopped(&mac, APP, &made);
    undo_whole(&mac, &added);
    mac.edit_content(APP, |it| it["playlists"][6]["description"] = json!("Mine"));
    assert_stopped(&mac, APP, &made);

    let added = change(&mac, "music.add_to_playlist", for_dinner());
    mac.edit_content(APP, |it| {
        it["playlists"][1]["$tracks"] = json!([3, 4, 2, 1, 5, 2])
    });
    assert_eq!(undo(&mac, &added).json()["failed"], 1);
    assert_eq!(
        mac.content(APP)["playlists"][1]["$tracks"],
        json!([3, 4, 2, 5, 2])
    );

    let quieter = change(&mac, "music.control", json!({"volume": 30}));
    mac.edit_content(APP, |content| content["sound volume"] = json!(35));
    assert_stopped(&mac, APP, &quieter);
    // Music rounds the volume, and another setting is no obstacle.
    mac.edit_content(APP, |content| {
        content["sound volume"] = json!(29);
        content["shuffle enabled"] = json!(true);
    });
    undo_whole(&mac, &quieter);
    let content = mac.content(APP);
    assert!(content["sound volume"] == 60 && content["shuffle enabled"] == true);
}

#[test]
fn several_changes_to_one_playlist_are_undone_in_turn_and_redone() {
    let mac = Mac::sample();
    let before = view(&mac);
    for (action, arguments) in [
        (
            "music.create_playlist",
            json!({"name": "Sea", "ids": ["Salt Road"]}),
        ),
        (
            "music.add_to_playlist",
            json!({"playlist": "Sea", "ids": ["Café Noir", "Harbour Lights"]}),
        ),
        ("music.control", json!({"volume": 30})),
        ("music.control", json!({"volume": 10})),
    ] {
        change(&mac, action, arguments);
    }
    let after = view(&mac);
    let undone = undo_everything(&mac);
    assert_eq!(view(&mac), before);
    undo_whole(&mac, &undone);
    assert_eq!(view(&mac), after);
}

#[test]
fn a_call_that_was_cut_off_is_completed_and_undone_whole() {
    let mac = Mac::sample();
    let before = view(&mac);
    let sea = json!({"name": "Sea", "ids": ["Salt Road"]});
    for (action, arguments, position, tracks) in [
        ("music.create_playlist", sea, 6, json!([2])),
        (
            "music.add_to_playlist",
            for_dinner(),
            1,
            json!([3, 4, 2, 1]),
        ),
    ] {
        cut_off(&mac, APP, action, &arguments);
        let id = repeat(&mac, action, &arguments);
        assert_eq!(mac.content(APP)["playlists"][position]["$tracks"], tracks);
        undo_whole(&mac, &id);
        assert_eq!(view(&mac), before, "{action}");
    }
}
