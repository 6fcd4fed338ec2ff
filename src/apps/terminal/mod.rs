//! `terminal.*`: Terminal's tabs and their text, and a command in a new window.

mod probe;
mod read;
mod run;
mod tabs;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::policy::Caution;

pub const READ: &str = "terminal.read";

/// Even a title can hold a command line, so no planner here looks anything up: only the commits
/// do, once the user has agreed.
pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: READ,
    caution: Some(Caution::Ask(
        "A terminal can show passwords and private output.",
    )),
    locks_changes: false,
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 30,
        title: "Terminal",
        rule: "app:Terminal",
        ability: "ask to read your Terminal tabs",
    }),
    ..AppDescriptor::new("Terminal", &["com.apple.Terminal"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![tabs::action(mac), read::action(mac), run::action(mac)]
}
