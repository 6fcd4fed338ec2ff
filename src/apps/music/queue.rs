//! Playing several tracks. Scripting has no queue, so a playlist stands in for one.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::filling;
use super::filling::Wanted;
use super::status::Status;
use super::tracks::Track;
use super::{ID, playing, with_id};
use crate::action::{Context, Output};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, TableRead, Value};
use crate::text::{counted, quoted};

pub const NAME: &str = "Assistant Queue";
const MARK: &str = "Replaced when your assistant next plays several songs, unless you change it.";

/// The old queue goes last, so that a failure leaves what was playing alone.
pub async fn play(
    session: &mut Session,
    tracks: Vec<Track>,
    total: usize,
    context: &Context,
) -> Result<Output> {
    let ids: Vec<Value> = tracks
        .iter()
        .map(|track| track.id.as_str().into())
        .collect();
    let intended = description(&ids);
    let playlist = filling::make(session, NAME.to_owned(), Some(&intended)).await?;
    let (id, queue) = (playlist.id.clone(), playlist.object());
    let is_it = |now: &Status| {
        now.playlist.as_deref() == Some(NAME) && ids.iter().any(|id| id.text() == now.track_id())
    };
    let started = async {
        let held = Wanted::of(tracks)
            .fill(session, playlist, context)
            .await?
            .contents;
        // Music may not have taken them all. What else is there by now, the user added.
        let taken: Vec<_> = held.into_iter().filter(|id| ids.contains(id)).collect();
        if taken.len() != ids.len() {
            session
                .one(Op::set(queue.clone(), "description", description(&taken)))
                .await?;
        }
        Result::Ok((playing::start(session, queue, &is_it).await?, taken.len()))
    };
    let name = quoted(NAME);
    let (status, count) = started.await.map_err(|error| {
        Error::new(error.kind, format!("The playlist {name} was made. {error}"))
    })?;
    let mut notes = vec![format!(
        "It plays {} from the playlist {name}.",
        counted(count, "track")
    )];
    notes.extend((count < total).then(|| format!("{total} match.")));
    if !remove_earlier(session, &id).await.unwrap_or(false) {
        notes.push("An earlier playlist of that name may still be there.".to_owned());
    }
    Ok(Output::of(&status).with_notes(notes))
}

/// It ends with a digest of the tracks that we put there, in no order, since Music lists them as
/// its window sorts them. A playlist that no longer fits its digest is the user's.
fn description(ids: &[Value]) -> String {
    let digest = ids.iter().fold(0_u64, |sum, id| {
        let mut hasher = DefaultHasher::new();
        id.text().hash(&mut hasher);
        sum.wrapping_add(hasher.finish())
    });
    format!("{MARK} ({digest:016x})")
}

/// Deleting a playlist leaves its tracks in the library. Says whether all of ours have gone.
async fn remove_earlier(session: &mut Session, new_id: &str) -> Result<bool> {
    let own = Path::app().to("user playlists");
    let read = TableRead {
        collection: own.clone(),
        keys: &[ID],
        columns: &["name", "description"],
    };
    let table = session.table(&read).await?;
    table.require(&[ID, "name", "description"])?;
    let mut are_gone = true;
    for row in table.rows() {
        let (id, described) = (row.text(ID), row.text("description"));
        if id == new_id || row.text("name") != NAME || !described.starts_with(MARK) {
            continue;
        }
        let playlist = with_id(&own, id);
        let tracks = playlist.to("tracks");
        // One that could not be filled is empty, and Music fails a read of no tracks.
        if session.count(tracks.clone()).await? == 0
            || description(session.get(tracks.to(ID)).await?.items()) == described
        {
            session.one(Op::delete(playlist)).await?;
            let left = session.get(own.to(ID)).await?;
            are_gone &= !left.items().contains(row.get(ID));
        }
    }
    Ok(are_gone)
}
