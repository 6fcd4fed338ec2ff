//! The player: `music.now_playing` and `music.control`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::status::{PlayerState, Repeat, Status};
use super::{APP, read_plan, write_plan};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{Mac, NoInput, Undo};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::text::json_text;

const NOW_PLAYING: &str = "music.now_playing";
const CONTROL: &str = "music.control";
/// The id under which the journal knows the player.
const PLAYER: &str = "player";
/// How far the volume may read back from what was set, as Music rounds it to a scale of its own.
const VOLUME_SLACK: u32 = 1;
/// How far the position may read back from what was set, as the track goes on playing meanwhile.
const POSITION_SLACK_SECONDS: u32 = 5;

pub fn now_playing_action(mac: &Arc<Mac>) -> Action {
    let description = "What Music is playing, with its volume, shuffle and repeat.";
    Action::new(NOW_PLAYING, Effect::Read, description, mac, now_playing)
        .keywords("current song track tune listening who sings artist album status")
}

async fn now_playing(mac: Arc<Mac>, _: NoInput, context: Context) -> Result<Planned<Status>> {
    let plan = read_plan("See what Music is playing");
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let status = if session.is_running().await? {
            Status::read(&mut session).await?
        } else {
            Status::default()
        };
        let note = status.note();
        Ok(Output::new(status).with_notes(note))
    }))
}

pub fn control_action(mac: &Arc<Mac>) -> Action {
    let description = "Pause, resume or skip in Music, or set its volume, shuffle, repeat or \
        position.";
    Action::new(CONTROL, Effect::Write, description, mac, control).keywords(
        "stop next previous back song track louder quieter turn down up loop seek \
        restart playback",
    )
}

#[serde_with::skip_serializing_none]
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Control {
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

#[derive(Serialize, JsonSchema)]
struct Controlled {
    #[serde(flatten)]
    status: Status,
    #[serde(flatten)]
    undo: Undo<Control>,
}

/// The settings that an undo puts back. What is playing, and where, passes by itself.
fn lasting(status: &Status) -> Control {
    Control {
        volume: status.volume,
        shuffle: Some(status.shuffle),
        repeat: status.repeat,
        ..Control::default()
    }
}

/// An undo of a later change may have left the volume a step from where it was.
fn check_untouched(status: &Status, context: &Context) -> Result<()> {
    let check = |volume| {
        context.check_untouched(PLAYER, || Control {
            volume,
            ..lasting(status)
        })
    };
    check(status.volume)
        .or_else(|_| check(status.volume.map(|it| it.saturating_sub(VOLUME_SLACK))))
        .or_else(|_| check(status.volume.map(|it| it + VOLUME_SLACK)))
}

impl Controlled {
    fn inverse(&self) -> Inverse {
        let previous = self.undo.previous.as_ref().map(|previous| Control {
            command: None,
            position: None,
            ..*previous
        });
        let Some(previous) = previous.filter(|it| *it != Control::default()) else {
            return Inverse::NOTHING;
        };
        let arguments = json!(previous);
        let changed = arguments.as_object().into_iter().flat_map(|all| all.keys());
        let left = State::of_fields(&lasting(&self.status), changed);
        Inverse::call(CONTROL, arguments).of(PLAYER, "Music's settings", left)
    }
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
        // Previous can restart the same track, and so can Next while that track repeats.
        let may_restart = self == Self::Previous || now.repeat == Some(Repeat::One);
        let has_restarted =
            now.position < before.position || (may_restart && now.position == Some(0));
        match self {
            Self::Play => now.state == PlayerState::Playing,
            Self::Pause | Self::Stop => now.state != PlayerState::Playing,
            Self::Next | Self::Previous => {
                now.track_id() != before.track_id() || has_restarted || before.track_id().is_none()
            }
        }
    }
}

impl Control {
    fn settings(&self) -> Vec<(&'static str, Value)> {
        let volume = self.volume.map(|volume| i64::from(volume).into());
        let position = self.position.map(|seconds| f64::from(seconds).into());
        let settings = [
            ("sound volume", volume),
            ("shuffle enabled", self.shuffle.map(Value::from)),
            ("song repeat", self.repeat.map(|it| it.term().into())),
            ("player position", position),
        ];
        settings
            .into_iter()
            .filter_map(|(term, value)| Some((term, value?)))
            .collect()
    }

    /// Leaves out a volume or a position that is the present one. Both are read rounded, so setting
    /// them again would move them.
    fn beyond(&self, present: &Status) -> Self {
        Self {
            volume: self.volume.filter(|_| self.volume != present.volume),
            position: self.position.filter(|_| self.position != present.position),
            ..*self
        }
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
    fn inverse(&self, before: &Status, now: &Status) -> Self {
        // A streamed track has no id, so a skip from such a track is assumed to have left it.
        let has_left = now.track_id() != before.track_id() || before.track_id().is_none();
        let command = self
            .command
            .and_then(|command| match (command, before.state) {
                (Command::Next, _) => has_left.then_some(Command::Previous),
                (Command::Previous, _) => has_left.then_some(Command::Next),
                (_, state) if state == now.state => None,
                (_, PlayerState::Playing) => Some(Command::Play),
                (_, PlayerState::Paused) => Some(Command::Pause),
                (_, PlayerState::Stopped | PlayerState::NotRunning) => Some(Command::Stop),
            });
        let has_restarted = self.command.is_some_and(Command::skips) && !has_left;
        Self {
            command,
            volume: before.volume.filter(|_| before.volume != now.volume),
            shuffle: (before.shuffle != now.shuffle).then_some(before.shuffle),
            repeat: before.repeat.filter(|_| before.repeat != now.repeat),
            position: before
                .position
                .filter(|_| self.beyond(before).position.is_some() || has_restarted),
        }
    }

    async fn perform(&self, session: &mut Session, context: &Context) -> Result<Controlled> {
        let needs_track = self.position.is_some() || self.command.is_some_and(Command::skips);
        let no_track = || Error::failed("Music is not playing anything, so nothing was done.");
        let is_idle = self.settings().is_empty() && self.command != Some(Command::Play);
        if (is_idle || needs_track) && !session.is_running().await? {
            if needs_track {
                return Err(no_track());
            }
            return Ok(Controlled {
                status: Status::default(),
                undo: Undo::of(None),
            });
        }
        let before = Status::read(session).await?;
        check_untouched(&before, context)?;
        if needs_track && before.state == PlayerState::Stopped {
            return Err(no_track());
        }
        let length = before.track.as_ref().and_then(|track| track.seconds);
        if let Some(length) = length.filter(|length| self.position >= Some(*length)) {
            let message = format!("The track is only {length} seconds long.");
            return Err(Error::bad_input(message));
        }
        // The settings go first, so that playback does not start loud or on the wrong track.
        let set = |(term, value)| Op::set(Path::app(), term, value);
        let mut steps = Vec::from_iter(self.beyond(&before).settings().into_iter().map(set));
        steps.extend(self.command.map(|it| Op::command(it.term(), None, [])));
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
        let shows = |now: &Status| self.shows(&before, now);
        let status = Status::wait_for(session, "change its playback", &shows).await?;
        let previous = Some(self.inverse(&before, &status)).filter(|undo| *undo != Self::default());
        let undo = Undo::of(previous);
        Ok(Controlled { status, undo })
    }
}

async fn control(mac: Arc<Mac>, input: Control, context: Context) -> Result<Planned<Controlled>> {
    let setting = |(term, value): (_, Value)| format!("{term} {}", json_text(value.to_json()));
    let mut changes = Vec::from_iter(input.settings().into_iter().map(setting));
    changes.extend(input.command.map(|command| command.term().to_owned()));
    if changes.is_empty() {
        return Err(Error::bad_input(
            "Give a `command`, `volume`, `shuffle`, `repeat` or `position`.",
        ));
    }
    let leaves_track = |command: Command| command.skips() || command == Command::Stop;
    if input.position.is_some() && input.command.is_some_and(leaves_track) {
        return Err(Error::bad_input("`position` goes only with play or pause."));
    }
    let plan = write_plan(format!("Control Music: {}", changes.join(", ")));
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let done = input.perform(&mut session, &context).await?;
        let inverse = done.inverse();
        let note = done.status.note();
        Ok(Output::new(done).with_notes(note).with_inverse(inverse))
    }))
}
