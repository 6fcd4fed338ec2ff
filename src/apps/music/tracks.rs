//! Tracks: finding them by id or name, and `music.search`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ID, playlists, session, with_id};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::choose;
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::apps::kit::legacy::words::{Words, comparable};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Table, TableRead, Value, jxa_name};
use crate::policy::Effect;
use crate::text::given;

const TERMS: [&str; 6] = [ID, "name", "artist", "album", "genre", "duration"];
pub const SEARCHED: [&str; 4] = ["name", "artist", "album", "genre"];
/// Stands for the id of the track that is playing.
const CURRENT: &str = "current";

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Track {
    pub id: String,
    pub name: String,
    artist: Option<String>,
    album: Option<String>,
    genre: Option<String>,
    pub seconds: Option<u32>,
}

impl Track {
    fn new([id, name, artist, album, genre, duration]: [&Value; 6]) -> Self {
        let text = |value: &Value| value.text().and_then(given).map(str::to_owned);
        Self {
            id: text(id).unwrap_or_default(),
            name: text(name).unwrap_or_default(),
            artist: text(artist),
            album: text(album),
            genre: text(genre),
            seconds: duration.number().map(|seconds| seconds.round() as u32),
        }
    }

    pub fn in_row(row: Row) -> Self {
        Self::new(TERMS.map(|term| row.get(term)))
    }

    /// One Apple event, whose answer [`Self::in_record`] reads.
    pub fn read(object: Path) -> Op {
        Op::properties(object, &TERMS)
    }

    pub fn in_record(record: &Value) -> Option<Self> {
        let track = Self::new(TERMS.map(|term| record.field(&jxa_name(term))));
        (!track.id.is_empty() || !track.name.is_empty()).then_some(track)
    }

    pub fn label(&self) -> String {
        let by = self.artist.as_ref().map(|artist| format!(" by {artist}"));
        format!("{}{}", self.name, by.unwrap_or_default())
    }
}

pub fn library() -> Path {
    Path::app().to("library playlists").at(0).to("tracks")
}

pub fn current() -> Path {
    Path::app().to("current track")
}

pub async fn table(session: &mut Session, tracks: &Path) -> Result<Table> {
    table_with(session, tracks, &[]).await
}

pub async fn table_with(session: &mut Session, tracks: &Path, more: &[&str]) -> Result<Table> {
    let read = TableRead {
        collection: tracks.clone(),
        keys: &[ID],
        columns: &[&TERMS[1..], more].concat(),
    };
    let table = session.table(&read).await?;
    table.require(&[ID])?;
    table.require(&SEARCHED)?;
    table.require(more)?;
    Ok(table)
}

/// For each id, whole name or `current`, its track among `tracks`.
pub async fn find(
    session: &mut Session,
    tracks: &Path,
    names: &[String],
) -> Result<Vec<Result<Track>>> {
    let mut names: Vec<String> = names.iter().map(|name| name.trim().to_owned()).collect();
    if names.iter().any(|name| name == CURRENT) {
        let playing = session.all_or_null(&[Op::get(current().to(ID))]).await?;
        let id = playing[0].text().ok_or_else(|| {
            Error::not_found("Music names no current track. It is stopped, or playing one that is not in the library.")
        })?;
        names
            .iter_mut()
            .filter(|name| *name == CURRENT)
            .for_each(|name| id.clone_into(name));
    }
    // One id is worth a filter, which spares reading the whole library.
    if let [id] = &names[..]
        && id.len() == 16
        && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        && let Some(track) = Track::in_record(
            &session
                .all_or_null(&[Track::read(with_id(tracks, id))])
                .await?[0],
        )
    {
        return Ok(vec![Ok(track)]);
    }
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let table = table(session, tracks).await?;
    let titles: Vec<_> = table
        .rows()
        .map(|row| comparable(row.text("name")))
        .collect();
    let find = |name: &String| {
        if let Some(row) = table
            .rows()
            .find(|row| row.text(ID).eq_ignore_ascii_case(name))
        {
            return Ok(Track::in_row(row));
        }
        let wanted = comparable(name);
        let mut named: Vec<Track> = Vec::new();
        for row in table
            .rows()
            .filter(|row| !wanted.is_empty() && titles[row.index] == wanted)
        {
            // A playlist can hold one track twice.
            if named.iter().all(|track| track.id != row.text(ID)) {
                named.push(Track::in_row(row));
            }
        }
        choose("track", name, named, |track| {
            format!("{} ({})", track.id, track.label())
        })
    };
    Ok(names.iter().map(find).collect())
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words in the name, artist, album or genre.
    query: Option<String>,
    /// Only this playlist, by name or id.
    playlist: Option<String>,
    /// Default 25.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    total: usize,
    tracks: Vec<Track>,
    next_cursor: Option<String>,
}

pub async fn search(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let page = Page::new(input.cursor.as_deref(), input.limit.unwrap_or(25), &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "Search the Music library",
        async move {
            let mut session = session(&mac, &context).await?;
            let playlist = playlists::find_given(&mut session, input.playlist.as_deref()).await?;
            let tracks = playlist.map_or_else(library, |playlist| playlist.tracks());
            let table = table(&mut session, &tracks).await?;
            let query = input.query.unwrap_or_default();
            let mut words = Words::new(&query);
            let matches = |row: &Row| words.are_in(&SEARCHED.map(|term| row.text(term)).join("\n"));
            let mut found: Vec<_> = table.rows().filter(matches).collect();
            let wanted = comparable(&query);
            if !wanted.is_empty() {
                found.sort_by_cached_key(|row| comparable(row.text("name")) != wanted);
            }
            let total = found.len();
            let (tracks, next_cursor) = page.take(found.into_iter(), Track::in_row);
            Ok(Output::of(&Listing {
                total,
                tracks,
                next_cursor,
            }))
        },
    ))
}
