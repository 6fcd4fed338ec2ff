//! `music.create_playlist` and `music.add_to_playlist`: making playlists, adding tracks, and
//! undoing both.

use std::sync::Arc;

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::playlist_tracks::{self, ADD, Added, Direction, TAKE_OUT};
use super::playlists::{self, Kind, Playlist};
use super::tracks::{self, Track};
use super::{APP, ID, write_plan};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{Batch, EarlierAttempt, Editor, Mac, ReadBack, apply_one, check_batch_size};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Effect, Plan};
use crate::text::{Name, counted, given, plain_name, quoted};

const REMOVE: &str = "music.remove_playlist";
pub const CREATE: &str = "music.create_playlist";

pub fn create_action(mac: &Arc<Mac>) -> Action {
    let description = "Create a playlist in Music, empty or with tracks.";
    Action::new(CREATE, Effect::Write, description, mac, plan_create)
        .keywords("new make build mix mixtape songs compile")
}

pub fn add_action(mac: &Arc<Mac>) -> Action {
    let description = "Add tracks from the Music library to a playlist. apps.delete with the \
        path playlists['Name'].tracks['Title'] takes one out.";
    let plan = |mac, input: AddInput, context| plan_tracks(mac, input, Direction::In, context);
    Action::new(ADD, Effect::Write, description, mac, plan)
        .keywords("put songs tunes mix fill save include")
}

pub fn take_out_action(mac: &Arc<Mac>) -> Action {
    let description = "Take tracks that were added to a playlist out of it.";
    let plan = |mac, input: AddInput, context| plan_tracks(mac, input, Direction::Out, context);
    Action::new(TAKE_OUT, Effect::Write, description, mac, plan).undo_only()
}

pub fn remove_action(mac: &Arc<Mac>) -> Action {
    let description = "Remove a new playlist from Music, if it has not been changed.";
    Action::new(REMOVE, Effect::Delete, description, mac, plan_remove).undo_only()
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

#[derive(Deserialize, JsonSchema)]
struct RemoveInput {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Edited {
    #[serde(flatten)]
    playlist: Playlist,
    #[serde(flatten)]
    tracks: Option<Batch<Added>>,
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
    let taken = all.iter().find(|it| wanted.is_taken_by(&it.name));
    // An attempt is recorded only if it found the name free.
    let begun = taken.filter(|it| it.kind == Kind::Plain).cloned();
    let begun = begun.zip(EarlierAttempt::at(&context));
    if let Some(taken) = taken.filter(|_| begun.is_none()) {
        return Err(Error::bad_input(format!(
            "There is already a playlist {} ({}). Use music.add_to_playlist, or another name.",
            quoted(&plain_name(&taken.name)),
            taken.id
        )));
    }
    let found = tracks::find(&mut session, &tracks::library(), &input.ids).await?;
    let summary = format!("Create the playlist {} in Music", quoted(&name));
    let plan = plan_for(&found, summary, "Adding");
    let edit = (!found.is_empty())
        .then(|| playlist_tracks::edit(input.ids, found))
        .transpose()?;
    Ok(plan.commit(async move {
        let (playlist, note) = match begun {
            Some((playlist, attempt)) => (playlist, Some(attempt.note())),
            None => (create(&mac, &name, None, &context).await?, None),
        };
        let made = format!("The playlist was created, with the id {}.", playlist.id);
        let was_made = |error: Error| Error::new(error.kind, format!("{made} {error}"));
        let mut output = Output::new(None);
        if let Some(edit) = edit {
            let added =
                playlist_tracks::apply(&mac, &playlist, Direction::In, edit, &context).await;
            output = added.map_err(was_made)?.map(Some);
        }
        output.inverses = vec![removal(&playlist, output.value.as_ref())];
        output.notes = Vec::from_iter(note);
        Ok(output.map(|tracks| Edited { playlist, tracks }))
    }))
}

async fn plan_tracks(
    mac: Arc<Mac>,
    input: AddInput,
    direction: Direction,
    context: Context,
) -> Result<Planned<Edited>> {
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
    let (verb, label) = match direction {
        Direction::In => ("Add to", "Adding"),
        Direction::Out => ("Take out of", "Taking out"),
    };
    let mut plan = plan_for(
        &found,
        format!("{verb} the playlist {name} in Music"),
        label,
    );
    add_sharing(&mut plan, &mut session, &playlist).await?;
    let edit = playlist_tracks::edit(input.ids, found)?;
    Ok(plan.commit(async move {
        let output = playlist_tracks::apply(&mac, &playlist, direction, edit, &context).await?;
        Ok(output.map(Some).map(|tracks| Edited { playlist, tracks }))
    }))
}

async fn add_sharing(plan: &mut Plan, session: &mut Session, playlist: &Playlist) -> Result<()> {
    let shared = session
        .get(playlists::own(&playlist.id).to("shared"))
        .await?;
    if shared.flag() == Some(true) {
        plan.add_effect(Effect::Send)
            .add_target("Shared", "Other people will see this change");
    }
    Ok(())
}

fn plan_for(found: &[Result<Track>], summary: String, label: &'static str) -> Plan {
    let labels = Vec::from_iter(found.iter().flatten().map(Track::label));
    let mut plan = write_plan(summary);
    plan.changes_items(1)
        .add_target(label, counted(labels.len(), "track"));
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

/// What must be as it was for a new playlist to be removed.
fn state(name: &str, description: Option<&str>, ids: Vec<&str>) -> serde_json::Value {
    json!({"name": Name::key(name), "description": description, "tracks": ids})
}

/// The inverse of making a playlist, which reverses the additions too.
fn removal(playlist: &Playlist, tracks: Option<&Batch<Added>>) -> Inverse {
    let ids = tracks
        .into_iter()
        .flat_map(Batch::done)
        .map(|it| it.id.as_str());
    let ids = Vec::from_iter(IndexSet::<&str>::from_iter(ids));
    let again = json!({"name": playlist.name, "ids": ids});
    let left = State::of(&state(&playlist.name, None, ids));
    Inverse::call(REMOVE, json!({"id": playlist.id}))
        .of(&playlist.id, plain_name(&playlist.name), left)
        .made_by(CREATE, again)
}

async fn plan_remove(
    mac: Arc<Mac>,
    input: RemoveInput,
    context: Context,
) -> Result<Planned<Playlist>> {
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let playlist = playlists::find(&mut session, &input.id).await?;
    let name = quoted(&plain_name(&playlist.name));
    let mut plan = write_plan(format!("Remove the playlist {name} from Music"));
    add_sharing(&mut plan, &mut session, &playlist).await?;
    Ok(plan.add_effect(Effect::Delete).commit(async move {
        let session = APP.session(&mac, &context).await?;
        apply_one(PlaylistRemover { session, context }, playlist).await
    }))
}

struct PlaylistRemover {
    session: Session,
    context: Context,
}

impl Editor for PlaylistRemover {
    type Change = Playlist;
    type Done = Playlist;

    async fn is_current(&mut self, playlist: &mut Playlist) -> Result<bool> {
        let object = playlists::own(&playlist.id);
        let [name, description] = self
            .session
            .properties(&object, ["name", "description"])
            .await?;
        let ids = playlists::track_ids(&mut self.session, &object).await?;
        let now = state(
            name.text().unwrap_or_default(),
            description.text().and_then(given),
            ids.iter().filter_map(Value::text).collect(),
        );
        self.context.check_untouched(&playlist.id, || now)?;
        Ok(true)
    }

    async fn write(&mut self, playlist: &mut Playlist) -> Result<()> {
        playlists::delete(&mut self.session, &playlist.id).await
    }

    async fn read_back(&mut self, playlist: &Playlist) -> Result<ReadBack<Playlist>> {
        Ok(
            match playlists::exists(&mut self.session, &playlist.id).await? {
                true => ReadBack::Pending(Error::outcome_unknown(
                    "Music took the request, but the playlist is still there.",
                )),
                false => ReadBack::Applied(playlist.clone(), Inverse::Irreversible),
            },
        )
    }
}
