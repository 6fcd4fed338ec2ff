//! `system.*`: settings, sound, the clipboard and the apps that are running.

mod announce;
mod appearance;
mod clipboard;
mod launch;
mod probe;
mod running;
mod settings;
mod volume;

use std::sync::Arc;

use serde_json::json;

use crate::action::{Action, Context};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::{Op, Session};
use crate::policy::{Content, Effect, Plan};

pub const SCRIPT: &str = include_str!("desktop.js");
pub const OPEN_APP: &str = "system.open_app";
pub const READ_CLIPBOARD: &str = "system.read_clipboard";

fn system_events() -> App {
    App::new("System Events", "com.apple.systemevents")
}

pub static APP: AppDescriptor = AppDescriptor {
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 40,
        title: "System",
        rule: "system.*",
        ability: "open and quit apps, set the volume, dark mode and the clipboard, notify, \
                  speak, and ask to read the clipboard",
    }),
    ..AppDescriptor::new("System", &[], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        settings::action(mac),
        appearance::action(mac),
        volume::action(mac),
        announce::notify_action(mac),
        announce::speak_action(mac),
        clipboard::read_action(mac),
        clipboard::set_action(mac),
        clipboard::restore_action(mac),
        running::action(mac),
        launch::open_action(mac),
        launch::quit_action(mac),
    ]
}

/// Starts a plan that changes no stored item, and whose result holds nobody else's words.
fn system_plan(effect: Effect, summary: impl Into<String>) -> Plan {
    let mut plan = Plan::new(effect, summary);
    plan.returns(Content::Own).changes_items(0);
    plan
}

/// A session with the worker that has loaded `desktop.js`.
async fn desktop(mac: &Mac, context: &Context) -> Result<Session> {
    mac.engine
        .local_session("macOS", Some(SCRIPT), &context.cancel)
        .await
}

/// An operation of `desktop.js` that changes nothing.
fn read_op(name: &'static str) -> Op {
    Op::local(name, json!({}))
}
