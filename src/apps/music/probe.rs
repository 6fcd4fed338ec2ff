//! What the self-test tries in Music. It only reads, because a scratch playlist would sync to the
//! user's other devices.

use serde_json::json;

use super::APP;
use crate::apps::kit::probe::{Need, Probe, Step};

pub fn probes() -> Vec<Probe> {
    let steps = [
        Step::new("reading the player", "music.now_playing", json!({}))
            .expect_that(|kept| kept["result"]["repeat"].is_string()),
        Step::new("listing playlists", "music.playlists", json!({"limit": 10})).keep("listed"),
        Step::new(
            "reaching a playlist by its id",
            "music.search",
            json!({"playlist": "{item/id}", "limit": 1}),
        )
        .for_each("listed/playlists")
        .only_if(|kept| kept["item"]["kind"] == "plain"),
        Step::new("reading the library", "music.search", json!({"limit": 1})).keep("library"),
        Step::get("finding a track by its id", "library playlists[1].tracks")
            .with("filter", json!({"persistent ID": "{item/id}"}))
            .for_each("library/tracks")
            .expect("/items/0/persistent ID", "{item/id}"),
    ];
    let open = Need::Open(APP.app());
    vec![Probe::new("Music: player and library", [open], steps)]
}
