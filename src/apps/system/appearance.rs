//! `system.dark_mode`: reads and sets the appearance, through System Events.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{desktop, read_op, system_events, system_plan};
use crate::action::{Action, Context, Output, Planned, State};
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
    /// Leave both out to change nothing.
    mode: Option<Mode>,
    /// Whether macOS switches by the time of day.
    auto: Option<bool>,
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    auto: bool,
    #[serde(flatten)]
    undo: Undo<Setting>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Setting {
    mode: Mode,
    auto: Option<bool>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Appearance>> {
    let state = |is_on| if is_on { "on" } else { "off" };
    let mode = input
        .mode
        .map(|it| format!("dark mode {}", state(it == Mode::Dark)));
    let auto = input
        .auto
        .map(|it| format!("the automatic appearance {}", state(it)));
    let (effect, summary) = match Vec::from_iter(mode.into_iter().chain(auto)).join(" and ") {
        changes if changes.is_empty() => (Effect::Read, "See whether dark mode is on".to_owned()),
        changes => (Effect::Write, format!("Turn {changes}")),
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
        let mut desktop = desktop(&mac, &context).await?;
        let before = (current(&mut session).await?, is_auto(&mut desktop).await?);
        let (mut mode, mut auto) = before;
        context.check_untouched(ID, || json!({"mode": mode, "auto": auto}))?;
        if let Some(wanted) = input.mode.filter(|wanted| *wanted != mode) {
            switch(&mut session, wanted).await?;
            (mode, auto) = (
                wanted,
                is_auto(&mut desktop).await.map_err(Error::unconfirmed)?,
            );
        }
        if let Some(wanted) = input.auto.filter(|wanted| *wanted != auto) {
            set_auto(&mut desktop, wanted).await?;
            (mode, auto) = (
                current(&mut session).await.map_err(Error::unconfirmed)?,
                wanted,
            );
        }
        let previous = Setting {
            mode: before.0,
            auto: (before.1 || auto).then_some(before.1),
        };
        let undo = Undo::of(((mode, auto) != before).then_some(previous));
        if effect == Effect::Read {
            let undo = Undo::EMPTY;
            return Ok(Output::new(Appearance { mode, auto, undo }));
        }
        // Once Auto has been turned on, the mode changes by itself.
        let fields = ["auto", "mode"]
            .into_iter()
            .take(if auto && !before.1 { 1 } else { 2 });
        let left = State::of_fields(&json!({"mode": mode, "auto": auto}), fields);
        let inverse = undo.inverse(ID, json!({})).of(ID, "The appearance", left);
        Ok(Output::new(Appearance { mode, auto, undo }).with_inverse(inverse))
    }))
}

async fn is_auto(desktop: &mut Session) -> Result<bool> {
    Ok(desktop.one(read_op("autoAppearance")).await?.flag() == Some(true))
}

async fn set_auto(desktop: &mut Session, is_on: bool) -> Result<()> {
    let set = Op::local("setAutoAppearance", json!({"on": is_on}));
    desktop.one(set.changing()).await?;
    let holds = |now: &[Value]| now[0].flag() == Some(is_on);
    let reads = [read_op("autoAppearance")];
    let change = "change the automatic appearance";
    desktop.read_back(change, &reads, &holds).await.map(drop)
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
