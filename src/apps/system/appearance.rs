//! `system.dark_mode`: reads and sets the appearance, through System Events.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{system_events, system_plan};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Mac, Undo};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;

const ID: &str = "system.dark_mode";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Turn dark mode on or off, or say whether it is on.";
    Action::new(ID, Effect::Write, description, mac, plan)
        .keywords("light theme appearance night bright toggle")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Leave it out to change nothing.
    mode: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Dark,
    Light,
}

#[derive(Serialize, JsonSchema)]
struct Appearance {
    mode: Mode,
    #[serde(flatten)]
    undo: Undo<Setting>,
}

#[derive(Serialize, JsonSchema)]
struct Setting {
    mode: Mode,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Appearance>> {
    let (effect, summary) = match input.mode {
        None => (Effect::Read, "See whether dark mode is on"),
        Some(Mode::Dark) => (Effect::Write, "Turn dark mode on"),
        Some(Mode::Light) => (Effect::Write, "Turn dark mode off"),
    };
    let mut plan = system_plan(effect, summary);
    // The app is named here and not on the action, or `find_actions` would take this action to
    // cover all of System Events' dictionary.
    plan.add_app(system_events());
    Ok(plan.commit(async move {
        let mut session = mac
            .engine
            .session(&system_events(), &context.cancel)
            .await?;
        // Other programs share System Events, which quits by itself.
        session.leave_app_running();
        let before = current(&mut session).await?;
        let Some(mode) = input.mode else {
            let (mode, undo) = (before, Undo::EMPTY);
            return Ok(Output::new(Appearance { mode, undo }));
        };
        if mode != before {
            switch(&mut session, mode).await?;
        }
        let undo = Undo::of((mode != before).then_some(Setting { mode: before }));
        let inverse = undo.inverse(ID, json!({}));
        Ok(Output::new(Appearance { mode, undo }).with_inverse(inverse))
    }))
}

fn preferences() -> Path {
    Path::app().to("appearance preferences")
}

async fn current(session: &mut Session) -> Result<Mode> {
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
