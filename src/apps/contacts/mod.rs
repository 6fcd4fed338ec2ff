//! Contacts, by Apple events. Other modules turn names into handles, and back, with [`Lookup`].

mod birthdays;
mod cache;
mod card;
mod change;
mod database;
mod delete;
mod directory;
mod edit;
mod fields;
mod filter;
mod get;
mod groups;
mod identify;
mod label;
mod lookup;
mod members;
mod owners;
mod probe;
mod relation;
mod restore;
mod save;
mod search;
mod shortlist;

use std::sync::Arc;

#[cfg(fuzzing)]
pub use self::birthdays::Birthdays;
pub use self::lookup::{Lookup, Recipient};
pub use self::owners::Owners;
use crate::action::Action;
use crate::apps::kit::{AppDescriptor, BundleSwitch, DataPermission, Mac};
use crate::macos::apple_events::Path;

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "contacts.search",
    probes: probe::probes,
    data_permission: Some(DataPermission::CheckedByApp("Contacts")),
    bundle_switch: Some(BundleSwitch {
        position: 50,
        title: "Contacts",
        rule: "app:Contacts",
        ability: "find and edit your contacts, and look up who to call or write to",
    }),
    ..AppDescriptor::new("Contacts", &["com.apple.AddressBook"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        search::action(mac),
        identify::action(mac),
        get::action(mac),
        edit::create_action(mac),
        edit::update_action(mac),
        restore::action(mac),
        delete::action(mac),
        groups::list_action(mac),
        groups::create_action(mac),
        groups::update_action(mac),
        groups::delete_action(mac),
        save::action(mac),
    ]
}

fn people() -> Path {
    Path::app().to("people")
}

fn groups_path() -> Path {
    Path::app().to("groups")
}
