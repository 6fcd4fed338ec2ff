//! Music.

mod queue;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, PeerTable, assert_has};

const APP: &str = "com.apple.Music";

fn id(serial: u32) -> String {
    format!("A1B2C3D4{serial:08X}")
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array()
        .expect("a list")
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

#[test]
fn every_command_of_the_peer_has_its_call() {
    let mac = Mac::sample().set("ALLOW", "unknown");
    let (mut client, mut table) = (mac.connect(), PeerTable::in_doc("music.md"));
    for (command, pointer, expected) in [
        ("play", "/state", json!("playing")),
        ("next_track", "/track/name", json!("Salt Road")),
        ("previous_track", "/track/name", json!("Harbour Lights")),
        ("pause", "/state", json!("paused")),
        ("set_volume", "/previous/volume", json!(60)),
        ("toggle_shuffle", "/shuffle", json!(true)),
        ("set_repeat", "/repeat", json!("all")),
        ("list_playlists", "/total", json!(6)),
        ("play_playlist", "/playlist", json!("Dinner")),
        ("create_playlist", "/name", json!("Road Trip")),
        ("search_library", "/total", json!(2)),
    ] {
        let result = table.call(&mut client, command, &[]).json();
        assert_eq!(result.pointer(pointer), Some(&expected), "{command}");
    }
    let track = json!({"id": id(3), "name": "Café Noir", "artist": "Inés Gómez", "album": "Midnight", "genre": "Jazz", "seconds": 184});
    assert_eq!(
        table.call(&mut client, "get_current_track", &[]).json(),
        json!({"state": "playing", "track": track, "position": 0, "playlist": "Dinner", "volume": 30, "shuffle": true, "repeat": "all"})
    );
    table.call(&mut client, "rate_current_track", &[]);
    assert_eq!(mac.content(APP)["playlists"][0]["tracks"][2]["rating"], 80);
    assert_eq!(table.remaining(), [""; 0]);
}

#[test]
fn looking_pausing_and_skipping_leave_music_closed_and_playing_leaves_it_open() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert_eq!(
        client.action("music.now_playing", json!({})).json(),
        json!({"state": "not_running"})
    );
    let mut control = |command| client.action("music.control", json!({"command": command}));
    assert_eq!(control("pause").json()["state"], "not_running");
    assert_has(&control("next").fails(Failed), "not playing");
    assert_eq!(mac.user("status", APP)["running"], false);
    mac.cli(&["call", "music.play", r#"{"id":"cafe noir"}"#])
        .ok();
    assert_eq!(mac.user("status", APP)["running"], true);
}

#[test]
fn a_search_ignores_accents_and_an_empty_playlist_is_no_error() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (arguments, expected) in [
        (json!({"query": "gomez jazz"}), json!([id(3), id(4)])),
        (
            json!({"query": "home", "playlist": "dinner"}),
            json!([id(4)]),
        ),
        (json!({"playlist": "Running"}), json!([])),
    ] {
        assert_eq!(
            column(
                &client.action("music.search", arguments).json()["tracks"],
                "id"
            ),
            expected
        );
    }
    assert_eq!(
        column(
            &client.action("music.playlists", json!({})).json()["playlists"],
            "kind"
        ),
        json!([
            "built_in",
            "plain",
            "plain",
            "smart",
            "folder",
            "subscription"
        ])
    );
    mac.edit_app(APP, json!({"times_out": ["artist"]}));
    assert_has(
        &client
            .action("music.search", json!({"query": "gomez"}))
            .fails(Unavailable),
        "artist",
    );
    mac.edit_app(APP, json!({"automation": "denied"}));
    for action in ["music.search", "music.playlists", "music.now_playing"] {
        assert_has(
            &client.action(action, json!({})).fails(Permission),
            "Automation",
        );
    }
}

#[test]
fn a_track_is_played_by_its_lasting_id_or_an_unambiguous_name() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut play = |arguments| client.action("music.play", arguments);
    assert_has(
        &play(json!({"id": "Home"})).fails(BadInput),
        &format!("{}, Paper Kites Club", id(5)),
    );
    assert_has(&play(json!({"id": id(99)})).fails(NotFound), "No track");
    assert_has(
        &play(json!({"playlist": "Running"})).fails(Failed),
        "no tracks",
    );
    assert_has(&play(json!({})).fails(BadInput), "music.control");
    assert_eq!(
        play(json!({"id": "Home", "playlist": id(101)})).json()["track"]["id"],
        id(4)
    );
    mac.edit_content(APP, |content| {
        content["playlists"][0]["tracks"][1]["id"] = json!(777)
    });
    let (_, events) = mac.cost_of(|| {
        assert_eq!(
            play(json!({"id": id(2)})).json()["track"]["name"],
            "Salt Road"
        )
    });
    assert_eq!(events, 10);
}

#[test]
fn controls_are_checked_and_a_streamed_track_is_still_playing() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut control = |arguments| client.action("music.control", arguments);
    control(json!({"command": "play"})).ok();
    for (arguments, expected) in [
        (json!({}), "Give a `command`"),
        (json!({"volume": 101}), "100"),
        (json!({"position": 900}), "only 182 seconds"),
        (
            json!({"position": 9, "command": "next"}),
            "only with play or pause",
        ),
    ] {
        assert_has(&control(arguments).fails(BadInput), expected);
    }
    assert_eq!(control(json!({"position": 90})).json()["position"], 90);
    assert_eq!(
        control(json!({"command": "previous"})).json()["position"],
        0
    );
    mac.edit_content(APP, |content| content["$streaming"] = json!(true));
    let reply = client.action("music.now_playing", json!({}));
    assert_has(&reply.ok(), "does not name this track");
    assert_eq!(reply.json()["state"], "playing");
}

#[test]
fn filling_gives_a_result_for_each_track_and_can_be_repeated() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["playlists"][0]["tracks"][4]["$unavailable"] = json!(true)
    });
    let mut client = mac.connect();
    let name = "Bo's \"mix\" \\";
    let call = json!({"name": name, "ids": ["Salt Road", "Home", id(1), id(5), id(2)]});
    let results = client.action("music.create_playlist", call.clone()).json()["results"].take();
    for (at, expected) in [
        "The Tides",
        &id(5),
        "Harbour",
        "not in the playlist",
        "Salt",
    ]
    .into_iter()
    .enumerate()
    {
        assert_has(&results[at].to_string(), expected);
    }
    // One track was never confirmed, so the same call goes on with the same playlist.
    assert_has(
        &client.action("music.create_playlist", call).ok(),
        "had worked",
    );
    let namesake = client.action("music.create_playlist", json!({"name": name}));
    assert_has(&namesake.fails(BadInput), "already a playlist");
    client.action("music.play", json!({"id": id(3)})).ok();
    let mut add = |playlist| {
        client.action(
            "music.add_to_playlist",
            json!({"playlist": playlist, "ids": [id(1), "current"]}),
        )
    };
    assert_eq!(
        column(&add(name).json()["results"], "unchanged"),
        json!([true, null])
    );
    for playlist in ["Top Rated", "Moods", "Library", "New This Week"] {
        assert_has(&add(playlist).fails(BadInput), "plain");
    }
    let nothing = client.action(
        "music.create_playlist",
        json!({"name": "None", "ids": ["?"]}),
    );
    assert_has(&nothing.fails(NotFound), "No track");
    let playlists = mac.content(APP)["playlists"].take();
    assert_eq!(
        (&playlists[6]["$tracks"], &playlists[7]),
        (&json!([2, 1, 3]), &Value::Null)
    );
}

#[test]
fn an_ignored_or_cut_off_change_is_never_called_done() {
    let add = json!({"playlist": "Running", "ids": [id(1), id(2)]});
    std::thread::scope(|scope| {
        for (action, arguments, expected) in [
            (
                "music.control",
                json!({"volume": 5}),
                "could not be confirmed",
            ),
            (
                "music.control",
                json!({"command": "next"}),
                "could not be confirmed",
            ),
            ("music.play", json!({"id": id(1)}), "could not be confirmed"),
            ("music.add_to_playlist", add.clone(), "not in the playlist"),
        ] {
            scope.spawn(move || {
                let mac = Mac::sample();
                let mut client = mac.connect();
                client
                    .action("music.play", json!({"playlist": "Dinner"}))
                    .ok();
                mac.edit_content(APP, |content| content["$ignores"] = json!(true));
                assert_has(
                    &client.action(action, arguments).fails(OutcomeUnknown),
                    expected,
                );
            });
        }
    });
    let mac = Mac::sample();
    mac.edit_app(APP, json!({"crash": "writes"}));
    assert_has(
        &mac.connect()
            .action("music.add_to_playlist", add)
            .fails(OutcomeUnknown),
        "may or may not",
    );
    assert_eq!(mac.content(APP)["playlists"][2]["$tracks"], json!([1]));
}

#[test]
fn a_control_is_undone_by_its_previous() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut control = |arguments| client.action("music.control", arguments).json();
    control(json!({"command": "play"}));
    let mut before = control(json!({"volume": 60}));
    let unchanged = before
        .as_object_mut()
        .and_then(|all| all.remove("unchanged"));
    assert_eq!(unchanged, Some(json!(true)));
    for change in [
        json!({"command": "next"}),
        json!({"command": "pause", "volume": 5, "shuffle": true, "repeat": "one", "position": 9}),
    ] {
        let previous = control(change)["previous"].take();
        let mut after = control(previous);
        after.as_object_mut().and_then(|all| all.remove("previous"));
        assert_eq!(after, before);
    }
}

#[test]
fn a_track_that_was_added_can_be_taken_out_again() {
    let mac = Mac::sample().set("ALLOW", "apps.delete");
    let mut client = mac.connect();
    let added = json!({"playlist": "Running", "ids": [id(3), id(4)]});
    client.action("music.add_to_playlist", added).ok();
    let track = json!({"app": "Music", "path": "playlists['Running'].tracks['Home']"});
    client.action("apps.delete", track).ok();
    let mut total = |search| client.action("music.search", search).json()["total"].take();
    assert_eq!(total(json!({"playlist": "Running"})), 1);
    assert_eq!(total(json!({"query": "Home Midnight"})), 1);
    let playlist = json!({"app": "Music", "path": "playlists['Running']"});
    client.action("apps.delete", playlist).ok();
    assert_eq!(
        client.action("music.playlists", json!({})).json()["total"],
        5
    );
}
