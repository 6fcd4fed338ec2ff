//! What the player is doing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tracks;
use super::tracks::Track;
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::given;

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Status {
    pub state: Player,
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
pub enum Player {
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
    pub fn closed() -> Self {
        Self::default()
    }

    pub async fn read(session: &mut Session) -> Result<Self> {
        Ok(Self::from_answers(
            &session.all_or_null(&Self::reads()).await?,
        ))
    }

    /// The status once it shows a change.
    pub async fn once(
        session: &mut Session,
        change: &str,
        shows: &(dyn Fn(&Self) -> bool + Sync),
    ) -> Result<Self> {
        let holds = |answers: &[Value]| shows(&Self::from_answers(answers));
        Ok(Self::from_answers(
            &session.read_back(change, &Self::reads(), &holds).await?,
        ))
    }

    fn reads() -> Vec<Op> {
        let get = |term| Op::get(Path::app().to(term));
        vec![
            get("player state"),
            get("player position"),
            // These two and the track fail in several ways for what is streamed.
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
                Some("stopped") | None => Player::Stopped,
                Some("paused") => Player::Paused,
                // Winding either way too.
                Some(_) => Player::Playing,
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
        (matches!(self.state, Player::Playing | Player::Paused) && self.track.is_none()).then(|| {
            "Music does not name this track, as with one streamed from outside the library, so a skip cannot be confirmed either.".to_owned()
        })
    }
}
