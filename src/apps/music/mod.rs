//! Music: the player, the library and playlists. Our ids are Music's persistent ones, since its
//! `id` changes between launches.

mod filling;
mod matching;
mod player;
mod playing;
mod playlists;
mod probe;
mod queue;
mod status;
mod tracks;

use std::sync::Arc;

use crate::action::{Action, Context};
use crate::apps::kit::legacy::Reading;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::{Path, Session};
use crate::policy::Effect;

const ID: &str = "persistent ID";

fn app() -> App {
    App::new("Music", "com.apple.Music")
}

fn with_id(collection: &Path, id: &str) -> Path {
    collection.whose_equals(ID, id).at(0)
}

async fn session(mac: &Mac, context: &Context) -> Result<Session> {
    mac.engine.session(&app(), &context.cancel).await
}

/// A plan's errors and preview name what is in the library, so the rules for searching it bind it.
async fn session_to_plan(mac: &Mac, context: &Context) -> Result<Session> {
    let reading = Reading {
        action: "music.search",
        app: app(),
        summary: "Look something up in Music",
        reads_content: false,
    };
    reading.admit(context).await?;
    session(mac, context).await
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "music.search",
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 110,
        title: "Music",
        rule: "app:Music",
        ability: "play and search your music, and make playlists",
    }),
    ..AppDescriptor::new("Music", &["com.apple.Music"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let actions = [
        Action::new("music.now_playing", Effect::Read, "What Music is playing, with its volume, shuffle and repeat.", mac, player::now_playing)
            .returns::<status::Status>()
            .keywords("current song track tune listening who sings artist album status"),
        Action::new("music.control", Effect::Write, "Pause, resume or skip in Music, or set its volume, shuffle, repeat or position.", mac, player::control)
            .returns::<player::Controlled>()
            .keywords("stop next previous back song track louder quieter turn down up loop seek restart playback"),
        Action::new("music.play", Effect::Write, "Play a track, playlist, album, artist or genre from the Music library. Several tracks play from a temporary playlist. music.control shuffles and sets the volume.", mac, playing::play)
            .returns::<status::Status>()
            .keywords("song tune listen hear put on start mix"),
        Action::new("music.search", Effect::Read, "Find tracks in the Music library, or list a playlist's.", mac, tracks::search)
            .returns::<tracks::Listing>()
            .keywords("songs tunes artist band singer album genre collection own itunes"),
        playlists::action(mac),
        Action::new("music.create_playlist", Effect::Write, "Create a playlist in Music, empty or with tracks.", mac, filling::create)
            .returns::<filling::Filled>()
            .keywords("new make build mix mixtape songs compile"),
        Action::new("music.add_to_playlist", Effect::Write, "Add tracks from the Music library to a playlist. apps.delete with the path playlists['Name'].tracks['Title'] takes one out.", mac, filling::add)
            .returns::<filling::Filled>()
            .keywords("put songs tunes mix fill save include"),
    ];
    actions.map(|action| action.in_app(app())).into()
}
