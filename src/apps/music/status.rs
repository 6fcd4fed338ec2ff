//! Reads what the player is doing, and waits for that to show a change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tracks::{self, Track};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::given;

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Status {
    pub state: PlayerState,
    pub track: Option<Track>,
    /// Seconds into the track.
    pub position: Option<u32>,
    pub playlist: Option<String>,
    /// What a radio station says that it is playing.
    stream_title: Option<String>,
    pub volume: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shuffle: bool,
    pub repeat: Option<Repeat>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlayerState {
    #[default]
    NotRunning,
    Stopped,
    Paused,
    Playing,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Repeat {
    Off,
    One,
    All,
}

impl Repeat {
    pub fn term(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::One => "one",
            Self::All => "all",
        }
    }
}

impl Status {
    pub async fn read(session: &mut Session) -> Result<Self> {
        let answers = session.all_or_null(&Self::reads()).await?;
        Ok(Self::from_answers(&answers))
    }

    /// Reads the status until it shows a change. `change` completes "Music was asked to …".
    pub async fn wait_for(
        session: &mut Session,
        change: &str,
        shows: &(dyn Fn(&Self) -> bool + Sync),
    ) -> Result<Self> {
        let holds = |answers: &[Value]| shows(&Self::from_answers(answers));
        let answers = session.read_back(change, &Self::reads(), &holds).await?;
        Ok(Self::from_answers(&answers))
    }

    /// Plays a track or a playlist, and returns the status once Music is playing and `is_it` holds.
    pub async fn start(
        session: &mut Session,
        object: Path,
        is_it: &(dyn Fn(&Self) -> bool + Sync),
    ) -> Result<Self> {
        let play = Op::command("play", Some(object.into()), []);
        session.one(play).await?;
        let shows = |now: &Self| now.state == PlayerState::Playing && is_it(now);
        Self::wait_for(session, "play it", &shows).await
    }

    fn reads() -> Vec<Op> {
        let get = |term| Op::get(Path::app().to(term));
        vec![
            get("player state"),
            get("player position"),
            // These two reads, and that of the track, fail in several ways for streamed music.
            get("current playlist.name").may_fail(),
            get("current stream title").may_fail(),
            get("sound volume"),
            get("shuffle enabled"),
            get("song repeat"),
            Track::read(tracks::current()).may_fail(),
        ]
    }

    fn from_answers(answers: &[Value]) -> Self {
        let [
            state,
            position,
            playlist,
            stream,
            volume,
            shuffle,
            repeat,
            track,
        ] = std::array::from_fn(|at| answers.get(at).unwrap_or(&Value::Null));
        let text = |value: &Value| value.text().and_then(given).map(str::to_owned);
        let whole = |value: &Value| value.number().map(|number| number as u32);
        Self {
            state: match state.text() {
                Some("stopped") | None => PlayerState::Stopped,
                Some("paused") => PlayerState::Paused,
                // Fast-forwarding and rewinding count as playing.
                Some(_) => PlayerState::Playing,
            },
            track: Track::in_record(track),
            position: whole(position),
            playlist: text(playlist),
            stream_title: text(stream),
            volume: whole(volume),
            shuffle: shuffle.flag() == Some(true),
            repeat: [Repeat::Off, Repeat::One, Repeat::All]
                .into_iter()
                .find(|mode| repeat.text() == Some(mode.term())),
        }
    }

    pub fn track_id(&self) -> Option<&str> {
        self.track.as_ref().map(|track| track.id.as_str())
    }

    pub fn note(&self) -> Option<String> {
        let note = "Music does not name this track, as with one streamed from outside the \
                    library, so a skip cannot be confirmed either.";
        let has_track = matches!(self.state, PlayerState::Playing | PlayerState::Paused);
        (has_track && self.track.is_none()).then(|| note.to_owned())
    }
}
