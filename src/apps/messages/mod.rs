//! Messages. Its scripting can only send, so reading goes to `chat.db`.

mod address;
mod author;
pub mod body;
mod card;
mod chats;
mod content;
mod conversation;
mod database;
mod delivery;
mod directory;
mod edits;
mod message;
mod names;
mod probe;
mod reactions;
mod receipt;
mod scan;
mod search;
mod send;

use std::sync::Arc;

use crate::action::{Action, Context};
use crate::apps::kit::{AppDescriptor, BundleSwitch, Database, Mac, Page, Paging};
use crate::error::Result;
use crate::policy::Caution;

/// The rule that unlocks reading, by any route.
const READING_RULE: &str = "messages.*";
const SEND: &str = "messages.send";
const SEARCH: &str = "messages.search";
const CHATS: &str = "messages.chats";
const DEFAULT_LIMIT: usize = 25;
const MAX_LIMIT: usize = 500;

struct Messages {
    mac: Arc<Mac>,
    database: Database,
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: CHATS,
    send_action: Some(SEND),
    // Full Disk Access opens `chat.db` with no prompt of its own, so reading is denied by default.
    caution: Some(Caution::DenyUnless(READING_RULE)),
    can_hide: true,
    probes: probe::probes,
    bundle_switch: Some(BundleSwitch {
        position: 130,
        title: "Messages",
        rule: "app:Messages",
        ability: "ask to send texts and files in Messages",
    }),
    ..AppDescriptor::new(
        "Messages",
        &["com.apple.MobileSMS", "com.apple.iChat"],
        actions,
    )
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let messages = &Arc::new(Messages {
        mac: Arc::clone(mac),
        database: Database::new(database::SCHEMA),
    });
    vec![
        search::action(messages),
        chats::action(messages),
        send::action(messages),
    ]
}

fn page(paging: &Paging, context: &Context) -> Result<Page> {
    let page = paging.page(DEFAULT_LIMIT, context)?;
    Ok(page.at_most(context.max_items(MAX_LIMIT)))
}
