//! The player: `music.now_playing` and `music.control`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::session;
use super::status::{Player, Repeat, Status};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;

/// Music rounds the volume to a scale of its own.
const VOLUME_SLACK: u32 = 1;
/// It goes on playing while it is read back.
const POSITION_SLACK_SECONDS: u32 = 5;

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

pub async fn now_playing(mac: Arc<Mac>, _: Nothing, context: Context) -> Result<Planned> {
    Ok(Planned::legacy(
        Effect::Read,
        "See what Music is playing",
        async move {
            let mut session = session(&mac, &context).await?;
            let status = if session.is_running().await? {
                Status::read(&mut session).await?
            } else {
                Status::closed()
            };
            Ok(Output::of(&status).with_notes(status.note()))
        },
    ))
}

#[serde_with::skip_serializing_none]
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Control {
    /// play resumes.
    command: Option<Command>,
    /// Music's own, from 0 to 100.
    #[schemars(range(max = 100))]
    volume: Option<u32>,
    shuffle: Option<bool>,
    repeat: Option<Repeat>,
    /// Seconds into the track.
    position: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Command {
    Play,
    Pause,
    Stop,
    Next,
    Previous,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Controlled {
    #[serde(flatten)]
    status: Status,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Control>,
}

impl Command {
    fn term(self) -> &'static str {
        match self {
            Self::Play => "play",
            Self::Pause => "pause",
            Self::Stop => "stop",
            Self::Next => "next track",
            Self::Previous => "previous track",
        }
    }

    fn skips(self) -> bool {
        matches!(self, Self::Next | Self::Previous)
    }

    fn shows(self, before: &Status, now: &Status) -> bool {
        // Going back, or on under repeat, can start the same track again.
        let may_restart = self == Self::Previous || now.repeat == Some(Repeat::One);
        let has_restarted =
            now.position < before.position || (may_restart && now.position == Some(0));
        match self {
            Self::Play => now.state == Player::Playing,
            Self::Pause | Self::Stop => now.state != Player::Playing,
            Self::Next | Self::Previous => {
                now.track_id() != before.track_id() || has_restarted || before.track_id().is_none()
            }
        }
    }
}

impl Control {
    fn settings(&self) -> Vec<(&'static str, Value)> {
        let settings = [
            (
                "sound volume",
                self.volume.map(|volume| i64::from(volume).into()),
            ),
            ("shuffle enabled", self.shuffle.map(Value::from)),
            (
                "song repeat",
                self.repeat.map(|repeat| repeat.term().into()),
            ),
            (
                "player position",
                self.position.map(|seconds| f64::from(seconds).into()),
            ),
        ];
        settings
            .into_iter()
            .filter_map(|(term, value)| Some((term, value?)))
            .collect()
    }

    fn shows(&self, before: &Status, now: &Status) -> bool {
        let is_near = |wanted: Option<u32>, found: Option<u32>, slack| {
            wanted.is_none_or(|wanted| found.is_some_and(|found| found.abs_diff(wanted) <= slack))
        };
        self.command
            .is_none_or(|command| command.shows(before, now))
            && is_near(self.volume, now.volume, VOLUME_SLACK)
            && is_near(self.position, now.position, POSITION_SLACK_SECONDS)
            && self.shuffle.is_none_or(|shuffle| shuffle == now.shuffle)
            && self.repeat.is_none_or(|repeat| Some(repeat) == now.repeat)
    }

    /// The arguments that come nearest to bringing `before` back.
    fn undoing(&self, before: &Status, now: &Status) -> Self {
        // A streamed track has no id, so a skip from one is taken to have left it.
        let has_left = now.track_id() != before.track_id() || before.track_id().is_none();
        let command = self
            .command
            .and_then(|command| match (command, before.state) {
                (Command::Next, _) => has_left.then_some(Command::Previous),
                (Command::Previous, _) => has_left.then_some(Command::Next),
                (_, state) if state == now.state => None,
                (_, Player::Playing) => Some(Command::Play),
                (_, Player::Paused) => Some(Command::Pause),
                (_, Player::Stopped | Player::NotRunning) => Some(Command::Stop),
            });
        let has_restarted = self.command.is_some_and(Command::skips) && !has_left;
        Self {
            command,
            volume: before.volume.filter(|_| before.volume != now.volume),
            shuffle: (before.shuffle != now.shuffle).then_some(before.shuffle),
            repeat: before.repeat.filter(|_| before.repeat != now.repeat),
            position: before
                .position
                .filter(|_| self.position.is_some() || has_restarted),
        }
    }

    async fn perform(&self, session: &mut Session) -> Result<Controlled> {
        let needs_track = self.position.is_some() || self.command.is_some_and(Command::skips);
        let no_track = || Error::failed("Music is not playing anything, so nothing was done.");
        let is_idle = self.settings().is_empty() && self.command != Some(Command::Play);
        if (is_idle || needs_track) && !session.is_running().await? {
            let closed = Controlled {
                status: Status::closed(),
                unchanged: true,
                previous: None,
            };
            return if needs_track {
                Err(no_track())
            } else {
                Ok(closed)
            };
        }
        let before = Status::read(session).await?;
        if needs_track && before.state == Player::Stopped {
            return Err(no_track());
        }
        let length = before.track.as_ref().and_then(|track| track.seconds);
        if let Some((_, length)) = self
            .position
            .zip(length)
            .filter(|(position, length)| position >= length)
        {
            return Err(Error::bad_input(format!(
                "The track is only {length} seconds long."
            )));
        }
        // Settings first, so that it does not start loud or on the wrong track.
        let set = |(term, value)| Op::set(Path::app(), term, value);
        let mut steps: Vec<_> = self.settings().into_iter().map(set).collect();
        steps.extend(
            self.command
                .map(|command| Op::command(command.term(), None, [])),
        );
        let answers = session.each(&steps).await?;
        if let Some(Err(error)) = answers.last() {
            return Err(match answers.len() {
                1 => error.explain("Music"),
                _ => session.unconfirmed(
                    "make several changes",
                    &format!("It made some, and refused one: {error}."),
                ),
            });
        }
        let status = Status::once(session, "change its playback", &|now| {
            self.shows(&before, now)
        })
        .await?;
        let previous = Some(self.undoing(&before, &status)).filter(|undo| *undo != Self::default());
        Ok(Controlled {
            status,
            unchanged: previous.is_none(),
            previous,
        })
    }
}

pub async fn control(mac: Arc<Mac>, input: Control, context: Context) -> Result<Planned> {
    let settings = input
        .settings()
        .into_iter()
        .map(|(term, value)| format!("{term} {}", Output::text_of(value.to_json())));
    let changes: Vec<_> = settings
        .chain(input.command.map(|command| command.term().to_owned()))
        .collect();
    if changes.is_empty() {
        return Err(Error::bad_input(
            "Give a `command`, `volume`, `shuffle`, `repeat` or `position`.",
        ));
    }
    if input.position.is_some()
        && input
            .command
            .is_some_and(|command| command.skips() || command == Command::Stop)
    {
        return Err(Error::bad_input("`position` goes only with play or pause."));
    }
    Ok(Planned::legacy(
        Effect::Write,
        format!("Control Music: {}", changes.join(", ")),
        async move {
            let done = input.perform(&mut session(&mac, &context).await?).await?;
            Ok(Output::of(&done).with_notes(done.status.note()))
        },
    ))
}
