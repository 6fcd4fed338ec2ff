//! Tracks: finding them by id or name, and `music.search`.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{APP, ID, playlists, read_plan, with_id};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Paging, Query, Resolver};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Table, Value, jxa_name};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::{Name, given};

const DEFAULT_LIMIT: usize = 25;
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

impl Listed for Track {
    const KEY: &'static str = "tracks";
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

    /// Returns the operation that reads a track in one Apple event, for [`Self::in_record`].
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

/// Reads what a [`Track`] holds, and `more` columns, for all of `tracks`.
pub async fn table(session: &mut Session, tracks: &Path, more: &[&str]) -> Result<Table> {
    let columns = [&TERMS[1..], more].concat();
    let table = session.table(tracks, &[ID], &columns).await?;
    table.require(&[ID])?;
    table.require(&SEARCHED)?;
    table.require(more)?;
    Ok(table)
}

/// Returns one row for each track, as a playlist can hold a track twice.
pub fn distinct_rows(table: &Table) -> Vec<Row<'_>> {
    let mut seen = HashSet::new();
    Vec::from_iter(table.rows().filter(|row| seen.insert(row.text(ID))))
}

pub fn resolver<'a>(rows: Vec<Row<'a>>) -> Resolver<'a, Row<'a>> {
    Resolver::new("track", rows, |row| row.text("name"))
        .with_ids(|row| row.text(ID))
        .with_detail(|row| row.text("artist").to_owned())
}

/// Finds the track among `tracks` that each id, whole name or `current` means.
pub async fn find(
    session: &mut Session,
    tracks: &Path,
    names: &[String],
) -> Result<Vec<Result<Track>>> {
    let is_current = |name: &str| name.trim().eq_ignore_ascii_case(CURRENT);
    let mut playing = Value::Null;
    if names.iter().any(|name| is_current(name)) {
        playing = session
            .all_or_null(&[Op::get(current().to(ID))])
            .await?
            .remove(0);
    }
    let name_or_id = |name: &String| match playing.text() {
        _ if !is_current(name) => Ok(name.trim().to_owned()),
        Some(id) => Ok(id.to_owned()),
        None => Err(Error::not_found(
            "Music names no current track. It is stopped, or playing one that is not in the \
             library.",
        )),
    };
    let names = Vec::from_iter(names.iter().map(name_or_id));
    match &names[..] {
        [] => return Ok(Vec::new()),
        [Err(error)] => return Err(error.clone()),
        // A single id is looked up with a filter, which spares reading the whole library.
        [Ok(id)] if id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            let read = [Track::read(with_id(tracks, id))];
            if let Some(track) = Track::in_record(&session.all_or_null(&read).await?[0]) {
                return Ok(vec![Ok(track)]);
            }
        }
        _ => {}
    }
    let table = table(session, tracks, &[]).await?;
    blocking(move || {
        let resolver = resolver(distinct_rows(&table));
        let find = |name: Result<String>| resolver.one(&name?).map(Track::in_row);
        names.into_iter().map(find).collect()
    })
    .await
}

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Find tracks in the Music library, or list a playlist's.";
    Action::new("music.search", Effect::Read, description, mac, plan)
        .keywords("songs tunes artist band singer album genre collection own itunes")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Words in the name, artist, album or genre.
    #[serde(default)]
    query: Query,
    /// Only this playlist, by name or id.
    playlist: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Listing<Track>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let plan = read_plan("Search the Music library");
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let playlist = playlists::find_given(&mut session, input.playlist.as_deref()).await?;
        let tracks = playlist.map_or_else(library, |playlist| playlist.tracks());
        let (table, query) = (table(&mut session, &tracks, &[]).await?, input.query);
        let scan = move || {
            let matches = |row: &Row| query.matches(&SEARCHED.map(|term| row.text(term)));
            let mut found = Vec::from_iter(table.rows().filter(matches));
            if !query.is_empty() {
                let whole_name = Name::key(query.as_str());
                found.sort_by_cached_key(|row| Name::key(row.text("name")) != whole_name);
            }
            page.list(&found, |row| row.text(ID), |row| Track::in_row(*row))
        };
        blocking(scan).await?.map(Output::new)
    }))
}
