//! `music.play`: choosing what to play, from one track to all those of an album, artist or genre.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::playlists::{self, Playlist};
use super::status::Status;
use super::tracks::{self, SEARCHED, Track};
use super::{APP, queue, with_id, write_plan};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{MAX_BATCH, Mac, Query, Resolver};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Row, Table};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::{Name, given, plain_name, quoted};

/// This is about three hours of music. Each track costs Music a search of the library before
/// anything plays.
const MAX_IN_A_MIX: usize = 50;
const ALBUM_TERMS: [&str; 4] = ["album artist", "compilation", "disc number", "track number"];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Play a track, playlist, album, artist or genre from the Music library. \
        Several tracks play from a temporary playlist. music.control shuffles and sets the \
        volume.";
    Action::new("music.play", Effect::Write, description, mac, plan)
        .keywords("song tune listen hear put on start mix")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// A track's id or whole name.
    id: String,
    /// A playlist's name or id. With `id`, it starts at that track.
    playlist: Option<String>,
    album: Query,
    artist: Query,
    genre: Query,
    /// Words in the name, artist, album or genre.
    query: Query,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Status>> {
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let playlist = playlists::find_given(&mut session, input.playlist.as_deref()).await?;
    let among = playlist
        .as_ref()
        .map_or_else(tracks::library, Playlist::tracks);
    let track = if input.filters().next().is_some() {
        let table = tracks::table(&mut session, &among, &ALBUM_TERMS).await?;
        let (mut found, total) = blocking(move || input.choose(&table)).await??;
        if total > 1 {
            return Ok(queue::plan(mac, found, total, context));
        }
        found.pop()
    } else {
        let name = given(&input.id).map(str::to_owned);
        let mut found = tracks::find(&mut session, &among, name.as_slice()).await?;
        found.pop().transpose()?
    };
    let (object, label) = match (&track, &playlist) {
        (Some(track), _) => (with_id(&among, &track.id), quoted(&track.label())),
        (None, Some(playlist)) => {
            let name = quoted(&plain_name(&playlist.name));
            if session.count(among).await? == 0 {
                return Err(Error::failed(format!("The playlist {name} has no tracks.")));
            }
            (playlist.object(), format!("the playlist {name}"))
        }
        (None, None) => {
            return Err(Error::bad_input(
                "Give an `id`, `playlist`, `album`, `artist`, `genre` or `query`. To resume, use \
                 music.control.",
            ));
        }
    };
    let plan = write_plan(format!("Play {label} in Music"));
    Ok(plan.commit(async move {
        let is_it = |now: &Status| match &track {
            Some(track) => now.track_id() == Some(&track.id),
            None => now.playlist.as_ref() == playlist.as_ref().map(|playlist| &playlist.name),
        };
        let status = Status::start(&mut APP.session(&mac, &context).await?, object, &is_it).await?;
        let note = status.note();
        Ok(Output::new(status)
            .with_notes(note)
            .with_inverse(Inverse::NOTHING))
    }))
}

impl Input {
    /// Each filter that was given, with the columns that it searches.
    fn filters(&self) -> impl Iterator<Item = (&Query, &'static [&'static str])> {
        let filters: [(_, &[_]); 4] = [
            (&self.artist, &["artist", "album artist"]),
            (&self.genre, &["genre"]),
            (&self.album, &["album"]),
            (&self.query, &SEARCHED),
        ];
        filters
            .into_iter()
            .filter(|(query, _)| !query.as_str().is_empty())
    }

    /// Returns at least one track, in playing order, and the number of tracks that matched.
    fn choose(&self, table: &Table) -> Result<(Vec<Track>, usize)> {
        let mut rows = tracks::distinct_rows(table);
        for (query, terms) in self.filters() {
            rows.retain(|row| query.matches(&Vec::from_iter(terms.iter().map(|it| row.text(it)))));
        }
        if let Some(id) = given(&self.id) {
            rows = tracks::resolver(rows).matching(id);
        }
        for (query, terms) in self.filters() {
            // A whole name beats a partial match, so that asking for Queen leaves out Queen
            // Latifah.
            let whole = Name::key(query.as_str());
            let is_exact = |row: &Row| terms.iter().any(|term| Name::key(row.text(term)) == whole);
            if rows.iter().any(is_exact) {
                rows.retain(is_exact);
            }
        }
        let total = rows.len();
        if total == 0 {
            return Err(Error::not_found(
                "No track matches all of that. Only the library can be played, not the Apple \
                 Music catalogue. music.search shows what it has.",
            ));
        }
        let is_album = !self.album.is_empty();
        if is_album {
            require_one_album(self.album.as_str(), &rows)?;
        }
        if !is_album && total > MAX_IN_A_MIX {
            let dice = RandomState::new();
            rows.sort_by_cached_key(|row| dice.hash_one(row.index));
            rows.truncate(MAX_IN_A_MIX);
        } else {
            rows.sort_by_cached_key(|row| {
                let number = |term| row.get(term).number().unwrap_or_default() as u32;
                let disc = number("disc number").max(1);
                (album_of(row), disc, number("track number"))
            });
            rows.truncate(MAX_BATCH);
        }
        Ok((rows.into_iter().map(Track::in_row).collect(), total))
    }
}

/// The name of a track's album, and whose album that is.
fn album_of<'a>(row: &Row<'a>) -> (&'a str, &'a str) {
    let artist = match given(row.text("album artist")) {
        Some(artist) => artist,
        None if row.get("compilation").flag() == Some(true) => "various artists",
        None => row.text("artist"),
    };
    (row.text("album"), artist)
}

fn require_one_album(given: &str, rows: &[Row]) -> Result<()> {
    let albums = Vec::from_iter(BTreeSet::from_iter(rows.iter().map(album_of)));
    let resolver = Resolver::new("album", albums.clone(), |(name, _)| name)
        .with_detail(|(_, artist)| format!("by {artist}"));
    let advice = "Add its `artist`, or use `query` to play them all.";
    let advise = |error| Error::bad_input(format!("{error} {advice}"));
    resolver.only(given, albums).map(drop).map_err(advise)
}
