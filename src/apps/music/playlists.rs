//! Playlists: finding them by id or name, and `music.playlists`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{APP, ID, read_plan, with_id};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Resolver, Search};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Row, Session, Value};
use crate::policy::Effect;
use crate::text::given;

const DEFAULT_LIMIT: usize = 100;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List the playlists in Music.";
    Action::new("music.playlists", Effect::Read, description, mac, plan)
        .keywords("mixes smart itunes")
}

async fn plan(
    mac: Arc<Mac>,
    input: Search,
    context: Context,
) -> Result<Planned<Listing<Playlist>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let plan = read_plan("List the playlists in Music");
    Ok(plan.commit(async move {
        let mut found = all(&mut APP.session(&mac, &context).await?).await?;
        found.retain(|playlist| input.query.matches(&[&playlist.name]));
        let listing = page.list(&found, |it| &it.id, Playlist::clone)?;
        Ok(Output::new(listing))
    }))
}

impl Listed for Playlist {
    const KEY: &'static str = "playlists";
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Playlist {
    pub id: String,
    pub name: String,
    /// Only a plain one takes tracks.
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Plain,
    Smart,
    Folder,
    Subscription,
    BuiltIn,
}

impl Playlist {
    pub fn object(&self) -> Path {
        with_id(&Path::app().to("playlists"), &self.id)
    }

    pub fn tracks(&self) -> Path {
        self.object().to("tracks")
    }
}

pub async fn all(session: &mut Session) -> Result<Vec<Playlist>> {
    let [every, own] = ["playlists", "user playlists"].map(|term| Path::app().to(term));
    let every = session
        .columns(&every, &[ID], &["name", "special kind"])
        .await?;
    // Only the user's own playlists have the property `smart`.
    let own = session.columns(&own, &[ID], &["smart"]).await?;
    let playlist = |row: Row| {
        let own = own.rows().find(|own| own.get(ID) == row.get(ID));
        let is_smart = own.map(|own| own.get("smart").flag() == Some(true));
        let kind = match (row.text("special kind"), is_smart) {
            ("folder", _) => Kind::Folder,
            ("none", Some(true)) => Kind::Smart,
            ("none", Some(false)) => Kind::Plain,
            ("none", None) => Kind::Subscription,
            _ => Kind::BuiltIn,
        };
        Playlist {
            id: row.text(ID).to_owned(),
            name: row.text("name").to_owned(),
            kind,
        }
    };
    Ok(every.rows().map(playlist).collect())
}

pub async fn find(session: &mut Session, name: &str) -> Result<Playlist> {
    let playlists = all(session).await?;
    let resolver = Resolver::new("playlist", &playlists, |it| &it.name).with_ids(|it| &it.id);
    resolver.one(name).cloned()
}

/// Returns the ids of a playlist's tracks, in order.
pub async fn track_ids(session: &mut Session, playlist: &Path) -> Result<Vec<Value>> {
    let tracks = playlist.to("tracks");
    // Music fails a read of no tracks.
    Ok(match session.count(tracks.clone()).await? {
        0 => Vec::new(),
        _ => session.get(tracks.to(ID)).await?.items().to_vec(),
    })
}

/// Deletes one of the user's playlists. Its tracks stay in the library.
pub async fn delete(session: &mut Session, id: &str) -> Result<()> {
    session.one(Op::delete(own(id))).await.map(drop)
}

pub async fn exists(session: &mut Session, id: &str) -> Result<bool> {
    let ids = session.get(Path::app().to("user playlists").to(ID)).await?;
    Ok(ids.items().iter().any(|own| own.text() == Some(id)))
}

/// Names a playlist among the user's own, which have properties that the others lack.
pub fn own(id: &str) -> Path {
    with_id(&Path::app().to("user playlists"), id)
}

pub async fn find_given(session: &mut Session, name: Option<&str>) -> Result<Option<Playlist>> {
    match name.and_then(given) {
        Some(name) => find(session, name).await.map(Some),
        None => Ok(None),
    }
}
