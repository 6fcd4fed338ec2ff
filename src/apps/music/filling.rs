//! `music.create_playlist` and `music.add_to_playlist`.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::playlists;
use super::playlists::{Kind, Playlist};
use super::tracks;
use super::tracks::Track;
use super::{ID, session, session_to_plan, with_id};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::legacy::batch::require_any;
use crate::apps::kit::legacy::words::comparable;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::{counted, given, quoted};

/// Music takes them one at a time.
pub const MAX_TRACKS: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct Create {
    name: String,
    /// Track ids or names, in order.
    ids: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Add {
    /// Its name or id.
    playlist: String,
    /// Track ids or names, in order. `current` is the one playing.
    ids: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Filled {
    #[serde(flatten)]
    playlist: Playlist,
    #[serde(flatten)]
    tracks: Option<Batch<Added>>,
    /// The ids of all that the playlist has now.
    #[serde(skip)]
    pub contents: Vec<Value>,
}

#[derive(Serialize, JsonSchema)]
struct Added {
    id: String,
    /// Its name and artist.
    track: String,
    /// The playlist had it already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

/// The tracks that a call names, each as it was found.
pub struct Wanted {
    names: Vec<String>,
    found: Vec<Result<Track>>,
}

pub async fn create(mac: Arc<Mac>, input: Create, context: Context) -> Result<Planned> {
    let name = given(&input.name).ok_or_else(|| Error::bad_input("Give the playlist a `name`."))?;
    let name = name.trim().to_owned();
    let mut planning = session_to_plan(&mac, &context).await?;
    refuse_taken(&mut planning, &name).await?;
    let wanted = Wanted::find(&mut planning, input.ids.unwrap_or_default()).await?;
    let plan = wanted.draft(format!("Create the playlist {} in Music", quoted(&name)));
    Ok(plan.committing(async move {
        let mut session = session(&mac, &context).await?;
        let playlist = make(&mut session, name, None).await?;
        let made = format!("The playlist was created, with the id {}.", playlist.id);
        let filled = wanted.fill(&mut session, playlist, &context).await;
        filled
            .map(|filled| Output::of(&filled))
            .map_err(|error| Error::new(error.kind, format!("{made} {error}")))
    }))
}

pub async fn add(mac: Arc<Mac>, input: Add, context: Context) -> Result<Planned> {
    if input.ids.is_empty() {
        return Err(Error::bad_input("Give at least one track in `ids`."));
    }
    let mut planning = session_to_plan(&mac, &context).await?;
    let playlist = playlists::find(&mut planning, &input.playlist).await?;
    let name = quoted(&playlist.name);
    if playlist.kind != Kind::Plain {
        return Err(Error::bad_input(format!(
            "{name} is a folder, or Music fills it by itself. Choose a playlist whose kind is plain."
        )));
    }
    let wanted = Wanted::find(&mut planning, input.ids).await?;
    let plan = wanted.draft(format!("Add to the playlist {name} in Music"));
    Ok(plan.committing(async move {
        wanted
            .fill(&mut session(&mac, &context).await?, playlist, &context)
            .await
            .map(|filled| Output::of(&filled))
    }))
}

/// A second playlist of that name would make both ambiguous, and is most often a repeated call.
async fn refuse_taken(session: &mut Session, name: &str) -> Result<()> {
    let (all, wanted) = (playlists::all(session).await?, comparable(name));
    match all
        .iter()
        .find(|playlist| comparable(&playlist.name) == wanted)
    {
        Some(taken) => Err(Error::bad_input(format!(
            "There is already a playlist {} ({}). Use music.add_to_playlist, or another name.",
            quoted(&taken.name),
            taken.id
        ))),
        None => Ok(()),
    }
}

pub async fn make(
    session: &mut Session,
    name: String,
    description: Option<&str>,
) -> Result<Playlist> {
    let own = Path::app().to("user playlists");
    let reads = [Op::get(own.to(ID)), Op::get(own.to("name"))];
    let before = session.all_or_null(&reads[..1]).await?;
    let named = ("name", name.as_str().into());
    let properties = match description {
        Some(description) => Value::record([named, ("description", description.into())]),
        None => Value::record([named]),
    };
    session
        .one(Op::create(own, "user playlist", properties))
        .await?;
    let new_id = |now: &[Value]| {
        let mut playlists = now[0].items().iter().zip(now[1].items());
        let (id, _) = playlists.find(|(id, called)| {
            !before[0].items().contains(id)
                && called.text().map(comparable) == Some(comparable(&name))
        })?;
        id.text().map(str::to_owned)
    };
    let after = session
        .read_back("create the playlist", &reads, &|now| new_id(now).is_some())
        .await?;
    Ok(Playlist {
        id: new_id(&after).unwrap_or_default(),
        name,
        kind: Kind::Plain,
    })
}

impl Wanted {
    pub fn of(tracks: Vec<Track>) -> Self {
        Self {
            names: tracks.iter().map(Track::label).collect(),
            found: tracks.into_iter().map(Ok).collect(),
        }
    }

    async fn find(session: &mut Session, names: Vec<String>) -> Result<Self> {
        if names.len() > MAX_TRACKS {
            return Err(Error::bad_input(format!(
                "Give at most {MAX_TRACKS} tracks in one call."
            )));
        }
        let found = tracks::find(session, &tracks::library(), &names).await?;
        if !names.is_empty() {
            require_any(&names, &found)?;
        }
        Ok(Self { names, found })
    }

    fn draft(&self, summary: String) -> Planned {
        let labels: Vec<_> = self.found.iter().flatten().map(Track::label).collect();
        let mut plan = Planned::legacy_draft(Effect::Write, summary);
        plan.targets
            .push(("Adding", counted(labels.len(), "track")));
        plan.excerpt = given(&labels.join("; ")).map(|labels| Plan::excerpt_of("Tracks", labels));
        plan
    }

    /// Skips what the playlist has, so that a call can safely be repeated.
    pub async fn fill(
        self,
        session: &mut Session,
        playlist: Playlist,
        context: &Context,
    ) -> Result<Filled> {
        if self.names.is_empty() {
            return Ok(Filled {
                playlist,
                tracks: None,
                contents: Vec::new(),
            });
        }
        // Music fails a read of no tracks.
        let contents = [Op::get(playlist.tracks().to(ID))];
        let has = |contents: &[Value], id: &str| {
            contents[0].items().iter().any(|own| own.text() == Some(id))
        };
        let before = session.all_or_null(&contents).await?;
        let mut seen = HashSet::new();
        let mut new: Vec<&str> = self
            .found
            .iter()
            .flatten()
            .map(|track| track.id.as_str())
            .collect();
        new.retain(|id| !has(&before, id) && seen.insert(*id));
        let copy = |id: &&str| {
            let track = with_id(&tracks::library(), id);
            Op::command(
                "duplicate",
                Some(track.into()),
                [("to", playlist.object().into())],
            )
            .may_fail()
        };
        let copies: Vec<_> = new.iter().map(copy).collect();
        let progress = |done| context.report(format!("Added {done} of {} tracks", copies.len()));
        let attempt = session.attempt(&copies, progress).await;
        if let Some(error) = attempt.interruption {
            let progress = format!(
                "Music had answered for {} of {} tracks.",
                attempt.results.len(),
                copies.len()
            );
            return Err(Error::new(error.kind, format!("{progress} {error}")));
        }
        let answers: Vec<_> = new.iter().zip(&attempt.results).collect();
        let has_all = |now: &[Value]| {
            answers
                .iter()
                .all(|(id, answer)| answer.is_err() || has(now, id))
        };
        let after = match session.read_back("add tracks", &contents, &has_all).await {
            Ok(after) => after,
            // One more look tells which are missing.
            Err(error) => session.all_or_null(&contents).await.map_err(|_| error)?,
        };
        let confirm = |track: &Result<Track>| {
            let track = track.clone()?;
            match answers.iter().find(|(id, _)| **id == track.id) {
                _ if has(&after, &track.id) => Ok(Added {
                    unchanged: has(&before, &track.id),
                    track: track.label(),
                    id: track.id,
                }),
                Some((_, Err(error))) => Err(error.explain("Music")),
                _ => Err(Error::new(
                    ErrorKind::OutcomeUnknown,
                    "Music took the request, but the track is not in the playlist yet.",
                )),
            }
        };
        let outcomes = self.found.iter().map(confirm).collect();
        Ok(Filled {
            playlist,
            tracks: Some(Batch::of(&self.names, outcomes)?),
            contents: after[0].items().to_vec(),
        })
    }
}
