//! Contacts, by Apple events. Other modules turn names into handles, and back, with [`Lookup`].

mod birthdays;
mod cache;
mod card;
mod change;
mod delete;
mod directory;
mod edit;
mod fields;
mod get;
mod groups;
mod identify;
mod label;
mod lookup;
mod members;
mod probe;
mod query;
mod region;
mod relation;
mod saving;
mod search;
mod shape;
mod shortlist;
mod store;

#[cfg(fuzzing)]
pub use self::birthdays::Birthdays;

use std::sync::Arc;

pub use self::identify::Owners;
pub use self::lookup::{Lookup, Recipient};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::legacy::{Batch, Reading};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::policy::Effect;

fn app() -> App {
    App::new("Contacts", "com.apple.AddressBook")
}

async fn session(mac: &Mac, context: &Context) -> Result<Session> {
    mac.engine.session(&app(), &context.cancel).await
}

/// A plan's errors and preview show cards, so the rules for a search bind it before it reads any.
async fn admit_reading(context: &Context) -> Result<()> {
    let reading = Reading {
        action: "contacts.search",
        app: app(),
        summary: "Look someone up in Contacts",
        reads_content: false,
    };
    reading.admit(context).await
}

async fn planning_session(mac: &Mac, context: &Context) -> Result<Session> {
    admit_reading(context).await?;
    session(mac, context).await
}

/// Cards come from other people too: shared vCards, and a company's directory.
fn reading(
    summary: impl Into<String>,
    commit: impl Future<Output = Result<Output>> + Send + 'static,
) -> Planned {
    let mut plan = Planned::legacy(Effect::Read, summary, commit);
    plan.reads_content = true;
    plan
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "contacts.search",
    probes: probe::probes,
    data_permission: Some(crate::apps::kit::DataPermission::CheckedByApp("Contacts")),
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 50,
        title: "Contacts",
        rule: "app:Contacts",
        ability: "find and edit your contacts, and look up who to call or write to",
    }),
    ..AppDescriptor::new("Contacts", &["com.apple.AddressBook"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let actions = [
        Action::new("contacts.search", Effect::Read, "Find people in Contacts, with phones and emails. The rest is in contacts.get.", mac, search::plan)
            .returns::<search::Matches>()
            .tool("contacts_search")
            .keywords("look up person who whose number mobile cell telephone email address book colleague friend works at company lives birthday members of group recently changed"),
        Action::new("contacts.identify", Effect::Read, "Find whose phone numbers or email addresses these are, many at once.", mac, identify::plan)
            .returns::<identify::Results>()
            .keywords("reverse lookup unknown caller sender who called belongs"),
        Action::new("contacts.get", Effect::Read, "Read one whole contact card, the user's own card, or a vCard.", mac, get::plan)
            .returns::<get::Got>()
            .keywords("person details home postal street address where lives birthday born anniversary spouse job my own info export share vcf"),
        Action::new("contacts.create", Effect::Write, "Create a contact.", mac, edit::create)
            .returns::<shape::Contact>()
            .keywords("add new person save someone number email address book business card"),
        Action::new("contacts.update", Effect::Write, "Edit a contact: set fields, or add or relabel a phone, email or address. To replace one, put the old one in `remove`. The rest stays.", mac, edit::update)
            .returns::<edit::Updated>()
            .keywords("change fix correct rename person new number moved house birthday nickname job address book"),
        Action::new("contacts.delete", Effect::Delete, "Delete contacts for good.", mac, delete::plan)
            .returns::<Batch<delete::Deleted>>()
            .keywords("remove erase person card duplicate address book"),
        Action::new("contacts.groups", Effect::Read, "List the groups in Contacts. For a group's members, use contacts.search.", mac, groups::list)
            .returns::<groups::Groups>()
            .keywords("address book mailing distribution circles"),
        Action::new("contacts.create_group", Effect::Write, "Create a group in Contacts.", mac, groups::create)
            .returns::<groups::Created>()
            .keywords("new mailing distribution people address book"),
        Action::new("contacts.update_group", Effect::Write, "Rename a group in Contacts, or add and remove its members.", mac, groups::update)
            .returns::<groups::Updated>()
            .keywords("put person into take out join leave mailing distribution"),
        Action::new("contacts.delete_group", Effect::Delete, "Delete a group in Contacts. Its members' cards stay.", mac, groups::delete)
            .returns::<groups::Deleted>()
            .keywords("remove mailing distribution"),
        Action::new("contacts.save", Effect::Unknown, "Commit unsaved edits in Contacts that block a change. Other actions save by themselves.", mac, saving::plan)
            .returns::<saving::Committed>()
            .keywords("pending"),
    ];
    actions
        .into_iter()
        .map(|action| action.in_app(app()))
        .collect()
}
