//! Plays several tracks. Scripting has no queue, so a playlist stands in for one.

use std::sync::Arc;

use super::playlist_tracks::Direction;
use super::status::Status;
use super::tracks::Track;
use super::{APP, ID, playlist_edit, playlist_tracks, playlists, write_plan};
use crate::action::{Context, Inverse, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::{counted, fingerprint, quoted};

const NAME: &str = "Assistant Queue";
const MARK: &str = "Replaced when your assistant next plays several songs, unless you change it.";

/// Plans to play `tracks`. `total` is how many tracks matched, of which these may be only some.
pub fn plan(mac: Arc<Mac>, tracks: Vec<Track>, total: usize, context: Context) -> Planned<Status> {
    let (count, name) = (counted(tracks.len(), "track"), quoted(NAME));
    let labels = Vec::from_iter(tracks.iter().map(Track::label));
    write_plan(format!("Play {count} in Music, from a new playlist {name}"))
        .show_excerpt("Tracks", &labels.join("; "))
        .acts_as(playlist_edit::CREATE)
        .commit(async move { play(&mac, tracks, total, &context).await })
}

/// Makes a new queue and plays it. The old queue is removed last, so that a failure leaves what was
/// playing alone.
async fn play(
    mac: &Mac,
    tracks: Vec<Track>,
    total: usize,
    context: &Context,
) -> Result<Output<Status>> {
    let ids = Vec::from_iter(tracks.iter().map(|track| Value::from(&*track.id)));
    let labels = tracks.iter().map(Track::label).collect();
    let edit = playlist_tracks::edit(labels, tracks.into_iter().map(Ok))?;
    let playlist = playlist_edit::create(mac, NAME, Some(&description(&[])), context).await?;
    let is_it = |now: &Status| {
        now.playlist.as_deref() == Some(NAME) && ids.iter().any(|id| id.text() == now.track_id())
    };
    let started = async {
        let added = playlist_tracks::apply(mac, &playlist, Direction::In, edit, context).await?;
        let mut session = APP.session(mac, context).await?;
        // Music may not have taken every track, and the digest must be of those that it took.
        let taken = Vec::from_iter(added.value.done().map(|track| Value::from(&*track.id)));
        let set = Op::set(playlist.object(), "description", description(&taken));
        session.one(set).await?;
        let status = Status::start(&mut session, playlist.object(), &is_it).await?;
        Result::Ok((session, status, taken.len()))
    };
    let name = quoted(NAME);
    let was_made =
        |error: Error| Error::new(error.kind, format!("The playlist {name} was made. {error}"));
    let (mut session, status, count) = started.await.map_err(was_made)?;
    let mut notes = vec![format!(
        "It plays {} from the playlist {name}.",
        counted(count, "track")
    )];
    notes.extend((count < total).then(|| format!("{total} match.")));
    if !matches!(remove_earlier(&mut session, &playlist.id).await, Ok(true)) {
        notes.push("An earlier playlist of that name may still be there.".to_owned());
    }
    // The queue is temporary and the next such call replaces it, so there is nothing to undo.
    Ok(Output::new(status)
        .with_notes(notes)
        .with_inverse(Inverse::NOTHING))
}

/// Returns a queue's description, which ends with a digest of its tracks in their order. A playlist
/// that no longer fits its digest has been changed by the user, and is kept.
fn description(ids: &[Value]) -> String {
    let ids = Vec::from_iter(ids.iter().filter_map(Value::text));
    let digest = fingerprint(ids.join(" ").as_bytes());
    format!("{MARK} ({digest:016x})")
}

/// Deletes the earlier queues that the user has not changed, and returns whether they have all
/// gone. Their tracks stay in the library.
async fn remove_earlier(session: &mut Session, new_id: &str) -> Result<bool> {
    let own = Path::app().to("user playlists");
    let table = session
        .columns(&own, &[ID], &["name", "description"])
        .await?;
    let mut are_gone = true;
    for row in table.rows() {
        let (id, described) = (row.text(ID), row.text("description"));
        if id == new_id || row.text("name") != NAME || !described.starts_with(MARK) {
            continue;
        }
        let held = playlists::track_ids(session, &playlists::own(id)).await?;
        if description(&held) == described {
            playlists::delete(session, id).await?;
            are_gone &= !playlists::exists(session, id).await?;
        }
    }
    Ok(are_gone)
}
