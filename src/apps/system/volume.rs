//! `system.volume`: reads and sets the level and muting of the Mac's sound output.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{desktop, read_op, system_plan};
use crate::action::{Action, Context, Output, Planned, State};
use crate::apps::kit::{Mac, Undo};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::Effect;

const ID: &str = "system.volume";
/// A level that reads back less than this far off counts as set, as some devices have only 16
/// levels and take the nearest.
const DEVICE_STEP: u64 = 7;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Set or mute the Mac's sound volume, or say what it is.";
    Action::new(ID, Effect::Write, description, mac, plan)
        .keywords("louder quieter unmute silence speakers audio computer")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[schemars(range(min = 0, max = 100))]
    level: Option<i64>,
    /// Instead of `level`: 10 is louder, -10 quieter.
    #[schemars(range(min = -100, max = 100))]
    by: Option<i64>,
    muted: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
struct Sound {
    level: i64,
    muted: bool,
}

#[derive(Serialize, JsonSchema)]
struct Volume {
    #[serde(flatten)]
    sound: Sound,
    #[serde(flatten)]
    undo: Undo<Sound>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Volume>> {
    let Input { level, by, muted } = input;
    let by = by.filter(|by| *by != 0);
    if level.is_some() && by.is_some() {
        return Err(Error::bad_input("Give `level` or `by`, not both."));
    }
    let changes = [
        level.map(|level| format!("to {level}")),
        by.map(|by| format!("by {by:+}")),
        muted.map(|muted| if muted { "to muted" } else { "to unmuted" }.to_owned()),
    ];
    let changes: Vec<_> = changes.into_iter().flatten().collect();
    let (effect, summary) = match changes.join(" and ") {
        changes if changes.is_empty() => (Effect::Read, "Read the volume".to_owned()),
        changes => (Effect::Write, format!("Change the volume {changes}")),
    };
    Ok(system_plan(effect, summary).commit(async move {
        let mut session = desktop(&mac, &context).await?;
        let before = current(&mut session).await?;
        if effect == Effect::Read {
            return Ok(Output::new(Volume {
                sound: before,
                undo: Undo::EMPTY,
            }));
        }
        context.check_untouched(ID, || before)?;
        let level = level.or(by.map(|by| before.level.saturating_add(by).clamp(0, 100)));
        // Setting a level can unmute, so the muting goes last. Lowering the volume must not bring
        // the sound back.
        let is_lowered = level.is_some_and(|level| level < before.level);
        let muted = muted.or((before.muted && is_lowered).then_some(true));
        // Asking a muted Mac for the level that it has is asking for the sound back.
        let muted = muted.or((level == Some(before.level) && before.level > 0).then_some(false));
        let settings = [
            // The level is read rounded, so setting the present one again could move it.
            (level.filter(|level| *level != before.level)).map(|it| json!({"outputVolume": it})),
            muted.map(|muted| json!({"outputMuted": muted})),
        ];
        let set = |settings| Op::local("setVolume", json!({"settings": settings})).changing();
        let ops: Vec<_> = settings.into_iter().flatten().map(set).collect();
        session.all(&ops).await?;
        let now = current(&mut session).await;
        let now = now.map_err(|error| session.unconfirmed("change the volume", &error.message))?;
        if level.is_some_and(|level| level.abs_diff(now.level) >= DEVICE_STEP)
            || muted.is_some_and(|muted| muted != now.muted)
        {
            return Err(Error::failed(format!(
                "The sound output did not take the change. It was {}, and is now {}.",
                json!(before),
                json!(now)
            )));
        }
        let note = level
            .filter(|level| *level != now.level)
            .map(|_| "That is the nearest level that the sound output has.".to_owned());
        let undo = Undo::of((now != before).then_some(before));
        let inverse = (undo.inverse(ID, json!({}))).of(ID, "The volume", State::of(&now));
        let volume = Volume { sound: now, undo };
        Ok(Output::new(volume).with_notes(note).with_inverse(inverse))
    }))
}

async fn current(session: &mut Session) -> Result<Sound> {
    let settings @ Value::Record(_) = session.one(read_op("volume")).await? else {
        return Err(Error::failed("macOS did not say what the volume is."));
    };
    let Some(level) = settings.field("outputVolume").number() else {
        return Err(Error::failed(
            "macOS has no volume control for the current sound output, such as a display over \
             HDMI. The user must set it on that device.",
        ));
    };
    Ok(Sound {
        level: level as i64,
        muted: settings.field("outputMuted").flag() == Some(true),
    })
}
