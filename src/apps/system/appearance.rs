//! `system.dark_mode`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::system_events;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Leave it out to change nothing.
    mode: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Dark,
    Light,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Appearance {
    mode: Mode,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Setting>,
}

#[derive(Serialize, JsonSchema)]
struct Setting {
    mode: Mode,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let (effect, summary) = match input.mode {
        None => (Effect::Read, "See whether dark mode is on"),
        Some(Mode::Dark) => (Effect::Write, "Turn dark mode on"),
        Some(Mode::Light) => (Effect::Write, "Turn dark mode off"),
    };
    let mut plan = Planned::legacy_draft(effect, summary);
    // Not on the action, where search would take it to cover all of System Events' dictionary.
    plan.apps.push(system_events());
    Ok(plan.committing(async move {
        let mut session = mac
            .engine
            .session(&system_events(), &context.cancel)
            .await?;
        // Other programs share System Events, which quits by itself.
        session.leave_app_running();
        let before = current(&mut session).await?;
        let mode = input.mode.unwrap_or(before);
        if mode != before {
            switch(&mut session, mode).await?;
        }
        Ok(Output::of(&Appearance {
            mode,
            unchanged: input.mode == Some(before),
            previous: (mode != before).then_some(Setting { mode: before }),
        }))
    }))
}

fn preferences() -> Path {
    Path::app().to("appearance preferences")
}

pub async fn current(session: &mut Session) -> Result<Mode> {
    match session.get(preferences().to("dark mode")).await?.flag() {
        Some(true) => Ok(Mode::Dark),
        Some(false) => Ok(Mode::Light),
        None => Err(Error::failed("macOS did not say whether dark mode is on.")),
    }
}

async fn switch(session: &mut Session, mode: Mode) -> Result<()> {
    session
        .one(Op::set(preferences(), "dark mode", mode == Mode::Dark))
        .await?;
    let reads = [Op::get(preferences().to("dark mode"))];
    let holds = |now: &[Value]| now[0].flag() == Some(mode == Mode::Dark);
    session
        .read_back("change the appearance", &reads, &holds)
        .await
        .map(drop)
}
