//! `music.play`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::status::{Player, Status};
use super::tracks;
use super::tracks::Track;
use super::{playlists, queue, session, session_to_plan, with_id};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::{counted, given, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Play {
    /// A track's id or whole name.
    pub id: Option<String>,
    /// A playlist's name or id. With `id`, it starts at that track.
    playlist: Option<String>,
    pub album: Option<String>,
    pub artist: Option<String>,
    pub genre: Option<String>,
    /// Words in the name, artist, album or genre.
    pub query: Option<String>,
}

pub async fn play(mac: Arc<Mac>, input: Play, context: Context) -> Result<Planned> {
    let name = input.id.clone().filter(|name| given(name).is_some());
    let mut planning = session_to_plan(&mac, &context).await?;
    let playlist = playlists::find_given(&mut planning, input.playlist.as_deref()).await?;
    let among = playlist
        .as_ref()
        .map_or_else(tracks::library, |playlist| playlist.tracks());
    let track = if input.has_filters() {
        let (mut found, total) = input.tracks(&mut planning, &among).await?;
        if total > 1 {
            return Ok(several(mac, found, total, context));
        }
        found.pop()
    } else {
        let mut found = tracks::find(&mut planning, &among, name.as_slice()).await?;
        found.pop().transpose()?
    };
    let (object, label) = match (&track, &playlist) {
        (Some(track), _) => (with_id(&among, &track.id), quoted(&track.label())),
        (None, Some(playlist)) if planning.count(among).await? == 0 => {
            return Err(Error::failed(format!(
                "The playlist {} has no tracks.",
                quoted(&playlist.name)
            )));
        }
        (None, Some(playlist)) => (
            playlist.object(),
            format!("the playlist {}", quoted(&playlist.name)),
        ),
        (None, None) => {
            return Err(Error::bad_input(
                "Give an `id`, `playlist`, `album`, `artist`, `genre` or `query`. To resume, use music.control.",
            ));
        }
    };
    let plan = Planned::legacy_draft(Effect::Write, format!("Play {label} in Music"));
    Ok(plan.committing(async move {
        let is_it = |now: &Status| match &track {
            Some(track) => now.track_id() == Some(&track.id),
            None => now.playlist.as_ref() == playlist.as_ref().map(|playlist| &playlist.name),
        };
        let status = start(&mut session(&mac, &context).await?, object, &is_it).await?;
        Ok(Output::of(&status).with_notes(status.note()))
    }))
}

fn several(mac: Arc<Mac>, tracks: Vec<Track>, total: usize, context: Context) -> Planned {
    let summary = format!(
        "Play {} in Music, from a new playlist {}",
        counted(tracks.len(), "track"),
        quoted(queue::NAME)
    );
    let labels: Vec<_> = tracks.iter().map(Track::label).collect();
    let mut plan = Planned::legacy_draft(Effect::Write, summary);
    plan.excerpt = Some(Plan::excerpt_of("Tracks", &labels.join("; ")));
    plan.acts_as("music.create_playlist");
    plan.committing(async move {
        queue::play(&mut session(&mac, &context).await?, tracks, total, &context).await
    })
}

pub async fn start(
    session: &mut Session,
    object: Path,
    is_it: &(dyn Fn(&Status) -> bool + Sync),
) -> Result<Status> {
    session
        .one(Op::command("play", Some(object.into()), []))
        .await?;
    Status::once(session, "play it", &|now| {
        now.state == Player::Playing && is_it(now)
    })
    .await
}
