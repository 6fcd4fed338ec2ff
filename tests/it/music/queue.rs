use serde_json::{Value, json};

use super::{APP, column, id};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn an_album_or_a_genre_is_one_call_and_only_our_own_queue_is_replaced() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["playlists"][1]["name"] = json!("Assistant Queue");
        let tracks = &mut content["playlists"][0]["tracks"];
        tracks[0]["track number"] = json!(2);
        tracks[1]["track number"] = json!(1);
        tracks[4]["album"] = json!("Midnight");
    });
    let mut client = mac.connect();
    let mut play = |arguments| client.action("music.play", arguments);
    assert_has(
        &play(json!({"album": "midnight"})).fails(BadInput),
        "by Paper Kites Club",
    );
    assert_has(
        &play(json!({"genre": "polka"})).fails(NotFound),
        "No track matches",
    );
    let one = play(json!({"id": "Home", "artist": "gomez"})).json();
    assert_eq!(one["track"]["id"], id(4));
    assert_eq!(mac.content(APP)["playlists"][6], Value::Null);
    for (arguments, queued) in [
        (json!({"album": "low water"}), [2, 1]),
        (json!({"genre": "jazz"}), [3, 4]),
        (json!({"query": "tides"}), [2, 1]),
    ] {
        let reply = play(arguments);
        assert_has(&reply.ok(), "plays 2 tracks from");
        assert_eq!(reply.json()["track"]["id"], id(queued[0]));
        let playlists = mac.content(APP)["playlists"].take();
        assert_eq!(playlists[1]["$tracks"], json!([3, 4]));
        assert_eq!(
            (&playlists[6]["$tracks"], &playlists[7]),
            (&json!(queued), &Value::Null)
        );
    }
    mac.edit_content(APP, |content| {
        content["playlists"][6]["name"] = json!("Kept");
        content["$filler"] = json!(300);
    });
    assert_has(&play(json!({"genre": "soul"})).ok(), "60 match");
    assert_eq!(mac.content(APP)["playlists"][6]["name"], "Kept");
}

#[test]
fn no_queue_is_made_where_making_playlists_is_denied() {
    let mac = Mac::sample().set("DENY", "music.create_playlist");
    let reply = mac.connect().action("music.play", json!({"genre": "jazz"}));
    assert_has(&reply.fails(Refused), "music.create_playlist");
    assert_eq!(mac.content(APP)["playlists"][6], Value::Null);
}

#[test]
fn a_queue_that_the_user_has_changed_is_kept() {
    for (tracks, is_kept) in [
        (json!([3, 4, 5]), true),
        (json!([3, 4, 4]), true),
        (json!([3]), true),
        (json!([4, 3]), true),
        (json!([]), true),
        (json!([3, 4]), false),
    ] {
        let mac = Mac::sample();
        let mut client = mac.connect();
        client.action("music.play", json!({"genre": "jazz"})).ok();
        mac.edit_content(APP, |content| {
            content["playlists"][6]["$tracks"] = tracks.clone()
        });
        client.action("music.play", json!({"genre": "folk"})).ok();
        let held = column(&mac.content(APP)["playlists"], "$tracks");
        let expected = if is_kept {
            json!([tracks, [1, 2]])
        } else {
            json!([[1, 2]])
        };
        assert_eq!(json!(held.as_array().expect("playlists")[6..]), expected);
    }
}

#[test]
fn a_queue_that_music_filled_only_in_part_is_still_replaced() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["playlists"][0]["tracks"][3]["$unavailable"] = json!(true)
    });
    let mut client = mac.connect();
    let jazz = client.action("music.play", json!({"genre": "jazz"}));
    assert_has(&jazz.ok(), "plays 1 track from");
    client.action("music.play", json!({"genre": "folk"})).ok();
    let playlists = mac.content(APP)["playlists"].take();
    assert_eq!(
        (&playlists[6]["$tracks"], &playlists[7]),
        (&json!([1, 2]), &Value::Null)
    );
}

#[test]
fn adding_to_a_shared_playlist_asks() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["playlists"][1]["shared"] = json!(true)
    });
    let mut client = mac.connect();
    let mut add = |playlist| {
        client.action(
            "music.add_to_playlist",
            json!({"playlist": playlist, "ids": [id(1)]}),
        )
    };
    add("Running").ok();
    add("Dinner").fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "Other people will see");
    assert_eq!(mac.content(APP)["playlists"][1]["$tracks"], json!([3, 4]));
}
