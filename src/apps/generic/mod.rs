//! `apps.*`: any scriptable app, driven by its dictionary alone.

mod command;
mod create;
mod delete;
mod describe;
mod effects;
mod examples;
mod file_objects;
mod filter;
mod get;
mod list;
mod locate;
mod locks;
mod made;
mod named_files;
mod paging;
mod pin;
mod probe;
mod reference;
mod rows;
mod scriptable;
mod set;
mod suggestions;
mod values;

use std::sync::Arc;

#[cfg(fuzzing)]
pub use self::reference::path_from;
pub use self::suggestions::Suggestions;
use crate::action::Action;
use crate::apps::kit::{AppDescriptor, Mac};

pub static APP: AppDescriptor = AppDescriptor {
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 150,
        title: "Other apps",
        rule: "apps.*",
        ability: "read from any scriptable app, and ask to change things in it",
    }),
    ..AppDescriptor::new("Other apps", &[], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        list::action(mac),
        describe::action(mac),
        get::action(mac),
        set::action(mac),
        create::action(mac),
        delete::action(mac),
        command::action(mac),
    ]
}
