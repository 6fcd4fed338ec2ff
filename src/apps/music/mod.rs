//! Music: the player, the library and playlists. Our ids are Music's persistent ones, since its
//! `id` changes between launches. Results hold little but names from the library, which others
//! wrote, so they are marked as that but do not count as a read of private content.

mod play;
mod player;
mod playlist_edit;
mod playlist_tracks;
mod playlists;
mod probe;
mod queue;
mod status;
mod tracks;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::kit::{AppDescriptor, BundleSwitch, Mac};
use crate::macos::apple_events::Path;
use crate::policy::{Content, Effect, Plan};

const ID: &str = "persistent ID";

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "music.search",
    probes: probe::probes,
    bundle_switch: Some(BundleSwitch {
        position: 110,
        title: "Music",
        rule: "app:Music",
        ability: "play and search your music, and make playlists",
    }),
    ..AppDescriptor::new("Music", &["com.apple.Music"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        player::now_playing_action(mac),
        player::control_action(mac),
        play::action(mac),
        tracks::action(mac),
        playlists::action(mac),
        playlist_edit::create_action(mac),
        playlist_edit::add_action(mac),
        playlist_edit::remove_action(mac),
        playlist_edit::take_out_action(mac),
    ]
}

fn with_id(collection: &Path, id: &str) -> Path {
    collection.whose_equals(ID, id).at(0)
}

fn read_plan(summary: &str) -> Plan {
    let mut plan = APP.read_plan(summary);
    plan.returns(Content::Names);
    plan
}

/// Starts a plan for a passing change, such as what is playing.
fn write_plan(summary: String) -> Plan {
    let mut plan = Plan::new(Effect::Write, summary);
    plan.changes_items(0).returns(Content::Names);
    plan
}
