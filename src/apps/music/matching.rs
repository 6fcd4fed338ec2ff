//! The tracks of an album, an artist or a genre, in the order to play them.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::ID;
use super::filling::MAX_TRACKS;
use super::playing::Play;
use super::tracks;
use super::tracks::{SEARCHED, Track};
use crate::apps::kit::legacy::words::{Words, comparable};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Path, Row, Session};
use crate::text::{given, quoted};

/// About three hours. Each track costs Music a search of the library before anything plays.
const MAX_IN_A_MIX: usize = 50;
const ALBUM_TERMS: [&str; 4] = ["album artist", "compilation", "disc number", "track number"];

impl Play {
    /// Each with the terms in which it is looked for.
    fn filters(&self) -> Vec<(&str, &'static [&'static str])> {
        let filters: [(_, &[_]); 4] = [
            (&self.artist, &["artist", "album artist"]),
            (&self.genre, &["genre"]),
            (&self.album, &["album"]),
            (&self.query, &SEARCHED),
        ];
        filters
            .into_iter()
            .filter_map(|(text, terms)| Some((given(text.as_deref()?)?, terms)))
            .collect()
    }

    pub fn has_filters(&self) -> bool {
        !self.filters().is_empty()
    }

    /// At least one track, in the order to play them, and how many matched.
    pub async fn tracks(&self, session: &mut Session, among: &Path) -> Result<(Vec<Track>, usize)> {
        let table = tracks::table_with(session, among, &ALBUM_TERMS).await?;
        let mut seen = HashSet::new();
        let mut rows: Vec<_> = table
            .rows()
            .filter(|row| seen.insert(row.text(ID)))
            .collect();
        if let Some(id) = self.id.as_deref().and_then(given).map(comparable) {
            rows.retain(|row| {
                [ID, "name"]
                    .iter()
                    .any(|term| comparable(row.text(term)) == id)
            });
        }
        for (text, terms) in self.filters() {
            let mut words = Words::new(text);
            rows.retain(|row| {
                let texts: Vec<_> = terms.iter().map(|term| row.text(term)).collect();
                words.are_in(&texts.join("\n"))
            });
        }
        for (text, terms) in self.filters() {
            // Asked for Queen, it leaves out Queen Latifah.
            let whole = comparable(text);
            let is_exact = |row: &Row| terms.iter().any(|term| comparable(row.text(term)) == whole);
            if rows.iter().any(is_exact) {
                rows.retain(is_exact);
            }
        }
        let total = rows.len();
        if total == 0 {
            return Err(Error::not_found(
                "No track matches all of that. Only the library can be played, not the Apple Music catalogue. music.search shows what it has.",
            ));
        }
        let is_album = self.album.as_deref().and_then(given).is_some();
        if is_album {
            require_one_album(&rows)?;
        }
        if !is_album && total > MAX_IN_A_MIX {
            let dice = RandomState::new();
            rows.sort_by_cached_key(|row| dice.hash_one(row.index));
            rows.truncate(MAX_IN_A_MIX);
        } else {
            let number = |row: &Row, term| row.get(term).number().unwrap_or_default() as u32;
            rows.sort_by_cached_key(|row| {
                (
                    album_of(row),
                    number(row, "disc number").max(1),
                    number(row, "track number"),
                )
            });
            rows.truncate(MAX_TRACKS);
        }
        Ok((rows.into_iter().map(Track::in_row).collect(), total))
    }
}

fn album_of(row: &Row) -> String {
    let artist = match given(row.text("album artist")) {
        Some(artist) => artist,
        None if row.get("compilation").flag() == Some(true) => "various artists",
        None => row.text("artist"),
    };
    format!("{} by {artist}", quoted(row.text("album")))
}

fn require_one_album(rows: &[Row]) -> Result<()> {
    let albums: BTreeSet<_> = rows.iter().map(album_of).collect();
    if albums.len() == 1 {
        return Ok(());
    }
    let choices: Vec<_> = albums.iter().take(10).map(String::as_str).collect();
    Err(Error::bad_input(format!(
        "{} albums match. Give the whole `album` and its `artist`, or use `query` to play them all: {}.",
        albums.len(),
        choices.join("; ")
    )))
}
