//! `music.create_playlist` and `music.add_to_playlist`: making playlists, and adding tracks.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::playlists::{self, Kind, Playlist};
use super::tracks::{self, Track};
use super::{APP, ID, with_id, write_plan};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Batch, Edit, Editor, Mac, ReadBack, check_batch_size};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Effect, Plan};
use crate::text::{Name, counted, given, plain_name, quoted};

const ADD: &str = "music.add_to_playlist";
pub const CREATE: &str = "music.create_playlist";

pub fn create_action(mac: &Arc<Mac>) -> Action {
    let description = "Create a playlist in Music, empty or with tracks.";
    Action::new(CREATE, Effect::Write, description, mac, plan_create)
        .keywords("new make build mix mixtape songs compile")
}

pub fn add_action(mac: &Arc<Mac>) -> Action {
    let description = "Add tracks from the Music library to a playlist. apps.delete with the \
        path playlists['Name'].tracks['Title'] takes one out.";
    Action::new(ADD, Effect::Write, description, mac, plan_add)
        .keywords("put songs tunes mix fill save include")
}

#[derive(Deserialize, JsonSchema)]
struct CreateInput {
    name: String,
    /// Track ids or names, in order.
    #[serde(default)]
    ids: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct AddInput {
    /// Its name or id.
    playlist: String,
    /// Track ids or names, in order. `current` is the one playing.
    ids: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Edited {
    #[serde(flatten)]
    playlist: Playlist,
    #[serde(flatten)]
    tracks: Option<Batch<Added>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Added {
    pub id: String,
    /// Its name and artist.
    track: String,
    /// The playlist had it already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

async fn plan_create(
    mac: Arc<Mac>,
    input: CreateInput,
    context: Context,
) -> Result<Planned<Edited>> {
    let name = given(&input.name).ok_or_else(|| Error::bad_input("Give the playlist a `name`."))?;
    let name = name.trim().to_owned();
    check_batch_size(input.ids.len().max(1))?;
    let mut session = APP.session_to_plan(&mac, &context).await?;
    // A second playlist of that name would make both ambiguous, and is most often a repeated call.
    let (all, wanted) = (playlists::all(&mut session).await?, Name::new(&name));
    if let Some(taken) = all.iter().find(|it| wanted.is_taken_by(&it.name)) {
        return Err(Error::bad_input(format!(
            "There is already a playlist {} ({}). Use music.add_to_playlist, or another name.",
            quoted(&plain_name(&taken.name)),
            taken.id
        )));
    }
    let found = tracks::find(&mut session, &tracks::library(), &input.ids).await?;
    let summary = format!("Create the playlist {} in Music", quoted(&name));
    let plan = plan_for(&found, summary);
    let edit = (!found.is_empty())
        .then(|| additions(input.ids, found))
        .transpose()?;
    Ok(plan.commit(async move {
        let playlist = create(&mac, &name, None, &context).await?;
        let made = format!("The playlist was created, with the id {}.", playlist.id);
        let was_made = |error: Error| Error::new(error.kind, format!("{made} {error}"));
        let mut output = Output::new(None);
        if let Some(edit) = edit {
            let added = add(&mac, &playlist, edit, &context).await;
            output = added.map_err(was_made)?.map(Some);
        }
        // Deleting the playlist reverses the additions too. No other playlist has this name.
        let path = Path::app().to("playlists").named(&name).to_string();
        let arguments = json!({"app": APP.name, "path": path});
        output.inverses = vec![Inverse::call("apps.delete", arguments)];
        Ok(output.map(|tracks| Edited { playlist, tracks }))
    }))
}

async fn plan_add(mac: Arc<Mac>, input: AddInput, context: Context) -> Result<Planned<Edited>> {
    check_batch_size(input.ids.len())?;
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let playlist = playlists::find(&mut session, &input.playlist).await?;
    let name = quoted(&plain_name(&playlist.name));
    if playlist.kind != Kind::Plain {
        return Err(Error::bad_input(format!(
            "{name} is a folder, or Music fills it by itself. Choose a playlist whose kind \
             is plain."
        )));
    }
    let found = tracks::find(&mut session, &tracks::library(), &input.ids).await?;
    let mut plan = plan_for(&found, format!("Add to the playlist {name} in Music"));
    let own = with_id(&Path::app().to("user playlists"), &playlist.id);
    if session.get(own.to("shared")).await?.flag() == Some(true) {
        plan.add_effect(Effect::Send)
            .add_target("Shared", "Other people will see this change");
    }
    let edit = additions(input.ids, found)?;
    Ok(plan.commit(async move {
        let output = add(&mac, &playlist, edit, &context).await?.map(Some);
        Ok(output.map(|tracks| Edited { playlist, tracks }))
    }))
}

fn plan_for(found: &[Result<Track>], summary: String) -> Plan {
    let labels = Vec::from_iter(found.iter().flatten().map(Track::label));
    let mut plan = write_plan(summary);
    plan.changes_items(1)
        .add_target("Adding", counted(labels.len(), "track"));
    if !labels.is_empty() {
        plan.show_excerpt("Tracks", &labels.join("; "));
    }
    plan
}

pub async fn create(
    mac: &Mac,
    name: &str,
    description: Option<&str>,
    context: &Context,
) -> Result<Playlist> {
    let mut session = APP.session(mac, context).await?;
    let own = Path::app().to("user playlists");
    let reads = [Op::get(own.to(ID)), Op::get(own.to("name"))];
    let before = session.all_or_null(&reads[..1]).await?;
    let named = ("name", name.into());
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
            !before[0].items().contains(id) && called.text().map(Name::key) == Some(Name::key(name))
        })?;
        id.text().map(str::to_owned)
    };
    let after = session
        .read_back("create the playlist", &reads, &|now| new_id(now).is_some())
        .await?;
    Ok(Playlist {
        id: new_id(&after).unwrap_or_default(),
        name: name.to_owned(),
        kind: Kind::Plain,
    })
}

pub struct Addition {
    track: Track,
    /// Whether the track was sent to Music. A track that the playlist has already is skipped, so a
    /// call is safe to repeat.
    is_sent: bool,
}

/// Returns the edit that adds `tracks`. `names` are what the caller called them.
pub fn additions(
    names: Vec<String>,
    tracks: impl IntoIterator<Item = Result<Track>>,
) -> Result<Edit<Addition>> {
    let is_sent = false;
    let addition = |track: Result<Track>| track.map(|track| Addition { track, is_sent });
    Edit::new(names, tracks.into_iter().map(addition).collect())
}

pub async fn add(
    mac: &Mac,
    playlist: &Playlist,
    edit: Edit<Addition>,
    context: &Context,
) -> Result<Output<Batch<Added>>> {
    let open = |context| async move {
        Ok(TrackAdder {
            session: APP.session(mac, &context).await?,
            playlist,
            contents: HashSet::new(),
        })
    };
    edit.apply(context, open).await
}

struct TrackAdder<'a> {
    session: Session,
    playlist: &'a Playlist,
    /// The ids that the playlist had when it was last read, and those that were sent since.
    contents: HashSet<String>,
}

impl Editor for TrackAdder<'_> {
    type Change = Addition;
    type Done = Added;

    const READS_IN_BULK: bool = true;

    /// Reads the playlist's ids. It waits for all the sent tracks at once, so that many missing
    /// tracks cost no more time than one.
    async fn read_all(&mut self, additions: &[&Addition]) -> Result<()> {
        let ids = |read: &[Value]| -> HashSet<String> {
            let ids = read[0].items().iter().filter_map(Value::text);
            ids.map(str::to_owned).collect()
        };
        let sent = || additions.iter().filter(|it| it.is_sent);
        let has_all = |read: &[Value]| {
            let ids = ids(read);
            sent().all(|it| ids.contains(&it.track.id))
        };
        // Music fails a read of no tracks, which then gives null.
        let read = [Op::get(self.playlist.tracks().to(ID))];
        self.contents = if sent().count() > 0
            && let Ok(complete) = self.session.read_back("add tracks", &read, &has_all).await
        {
            ids(&complete)
        } else {
            ids(&self.session.all_or_null(&read).await?)
        };
        Ok(())
    }

    async fn is_current(&mut self, _: &mut Addition) -> Result<bool> {
        Ok(true)
    }

    async fn write(&mut self, addition: &mut Addition) -> Result<()> {
        let id = &addition.track.id;
        if !self.contents.contains(id) {
            let track = Some(with_id(&tracks::library(), id).into());
            let copy = Op::command("duplicate", track, [("to", self.playlist.object().into())]);
            self.session.one(copy).await?;
            addition.is_sent = self.contents.insert(id.clone());
        }
        Ok(())
    }

    async fn read_back(&mut self, addition: &Addition) -> Result<ReadBack<Added>> {
        let Addition { track, is_sent } = addition;
        if !self.contents.contains(&track.id) {
            let message = "Music took the request, but the track is not in the playlist yet.";
            let error = Error::outcome_unknown(message);
            return Ok(ReadBack::Ignored(error));
        }
        let added = Added {
            id: track.id.clone(),
            track: track.label(),
            unchanged: !is_sent,
        };
        // `apps.delete` knows a track only by its name, and could take out another of that name.
        let inverse = if *is_sent {
            Inverse::Irreversible
        } else {
            Inverse::NOTHING
        };
        Ok(ReadBack::Applied(added, inverse))
    }
}
