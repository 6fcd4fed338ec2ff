//! Puts tracks into a playlist, or takes them out again, with one read for all of them.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::playlists::Playlist;
use super::tracks::{self, Track};
use super::{APP, ID, with_id};
use crate::action::{Context, Inverse, Output, State};
use crate::apps::kit::{Batch, EarlierAttempt, Edit, Editor, Mac, ReadBack};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};

pub const ADD: &str = "music.add_to_playlist";
pub const TAKE_OUT: &str = "music.take_out_of_playlist";

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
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

pub struct Move {
    track: Track,
    /// Whether the track was sent to Music. A track that the playlist has already is skipped, so a
    /// call is safe to repeat.
    is_sent: bool,
}

/// Returns the edit that moves `tracks`. `names` are what the caller called them.
pub fn edit(
    names: Vec<String>,
    tracks: impl IntoIterator<Item = Result<Track>>,
) -> Result<Edit<Move>> {
    let is_sent = false;
    let planned = |track: Result<Track>| track.map(|track| Move { track, is_sent });
    Edit::new(names, tracks.into_iter().map(planned).collect())
}

pub async fn apply(
    mac: &Mac,
    playlist: &Playlist,
    direction: Direction,
    edit: Edit<Move>,
    context: &Context,
) -> Result<Output<Batch<Added>>> {
    let attempt = EarlierAttempt::at(context).filter(|_| direction == Direction::In);
    let open = |context: Context| async move {
        Ok(TrackMover {
            session: APP.session(mac, &context).await?,
            context,
            playlist,
            direction,
            contents: Vec::new(),
            attempt,
            attempted: None,
        })
    };
    let mut output = edit.apply(context, open).await?;
    output.notes.dedup();
    Ok(output)
}

struct TrackMover<'a> {
    session: Session,
    context: Context,
    playlist: &'a Playlist,
    direction: Direction,
    /// The ids that the playlist had when it was last read, with the changes that were sent since.
    contents: Vec<String>,
    attempt: Option<EarlierAttempt>,
    /// The ids that the earlier attempt has added, once the playlist has been read.
    attempted: Option<Vec<String>>,
}

impl TrackMover<'_> {
    fn is_done(&self, id: &String) -> bool {
        self.contents.contains(id) == (self.direction == Direction::In)
    }

    /// Returns the tracks that end the playlist in the order of the call. Music does not say when a
    /// track joined a playlist, so only that place marks one as an earlier attempt's.
    fn at_the_end(&self, moves: &[&Move]) -> Vec<String> {
        let mut tail = self.contents.iter().rev().peekable();
        let wanted = moves.iter().rev().map(|it| &it.track.id);
        Vec::from_iter(wanted.filter_map(|id| tail.next_if_eq(&id).cloned()))
    }

    /// The item's id is the playlist's, so that an undo follows a playlist that has been made again.
    /// Its state is how often the playlist has the track.
    fn inverse(&self, track: &Track) -> Inverse {
        let (action, copies) = match self.direction {
            Direction::In => (TAKE_OUT, 1),
            Direction::Out => (ADD, 0),
        };
        let playlist = &self.playlist.id;
        Inverse::call(action, json!({"playlist": playlist, "ids": [track.id]}))
            .of(playlist, track.label(), State::of(&copies))
            .batched("ids")
    }
}

impl Editor for TrackMover<'_> {
    type Change = Move;
    type Done = Added;

    const READS_IN_BULK: bool = true;

    /// Reads the playlist's ids. It waits for all the sent tracks at once, so that many missing
    /// tracks cost no more time than one.
    async fn read_all(&mut self, moves: &[&Move]) -> Result<()> {
        let ids = |read: &[Value]| -> Vec<String> {
            let ids = read[0].items().iter().filter_map(Value::text);
            ids.map(str::to_owned).collect()
        };
        let (sent, adds) = (
            || moves.iter().filter(|it| it.is_sent),
            self.direction == Direction::In,
        );
        let shows_all = |read: &[Value]| {
            let ids = ids(read);
            sent().all(|it| ids.contains(&it.track.id) == adds)
        };
        // Music fails a read of no tracks, which then gives null.
        let read = [Op::get(self.playlist.tracks().to(ID))];
        self.contents = if sent().count() > 0
            && let Ok(complete) = self
                .session
                .read_back("change the playlist", &read, &shows_all)
                .await
        {
            ids(&complete)
        } else {
            ids(&self.session.all_or_null(&read).await?)
        };
        if self.attempted.is_none() {
            self.attempted = Some(self.at_the_end(moves));
        }
        Ok(())
    }

    async fn is_current(&mut self, change: &mut Move) -> Result<bool> {
        let copies = || {
            self.contents
                .iter()
                .filter(|id| **id == change.track.id)
                .count()
        };
        self.context.check_untouched(&self.playlist.id, copies)?;
        Ok(true)
    }

    async fn write(&mut self, change: &mut Move) -> Result<()> {
        let id = &change.track.id;
        if self.is_done(id) {
            return Ok(());
        }
        if self.direction == Direction::In {
            let track = Some(with_id(&tracks::library(), id).into());
            let copy = Op::command("duplicate", track, [("to", self.playlist.object().into())]);
            self.session.one(copy).await?;
            self.contents.push(id.clone());
        } else {
            // A track that is deleted from a plain playlist stays in the library.
            let deletion = Op::delete(with_id(&self.playlist.tracks(), id));
            self.session.one(deletion).await?;
            self.contents.retain(|own| own != id);
        }
        change.is_sent = true;
        Ok(())
    }

    async fn read_back(&mut self, change: &Move) -> Result<ReadBack<Added>> {
        let Move { track, is_sent } = change;
        if !self.is_done(&track.id) {
            return Ok(ReadBack::Ignored(Error::outcome_unknown(
                match self.direction {
                    Direction::In => {
                        "Music took the request, but the track is not in the playlist yet."
                    }
                    Direction::Out => {
                        "Music took the request, but the track is still in the playlist."
                    }
                },
            )));
        }
        let was_attempted = self.attempted.iter().flatten().any(|id| *id == track.id);
        let attempt = self.attempt.filter(|_| was_attempted && !is_sent);
        let unchanged = !is_sent && attempt.is_none();
        let inverse = match unchanged {
            true => Inverse::NOTHING,
            false => self.inverse(track),
        };
        let added = Added {
            id: track.id.clone(),
            track: track.label(),
            unchanged,
        };
        let notes = Vec::from_iter(attempt.map(EarlierAttempt::note));
        Ok(ReadBack::Noted(added, inverse, notes))
    }
}
