//! Messages. Its scripting can only send, so reading goes to `chat.db`.

mod address;
pub mod body;
mod chats;
mod delivery;
mod directory;
mod message;
mod names;
mod probe;
mod receipt;
mod scan;
mod search;
mod send;
mod store;

use std::sync::Arc;

use self::store::Store;
use crate::action::{Action, Planned};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::macos::App;
use crate::policy::{Caution, Effect};

/// The rule that unlocks reading, by any route.
pub const READING_RULE: &str = "messages.*";
pub const SEND: &str = "messages.send";
const SEARCH: &str = "messages.search";
const CHATS: &str = "messages.chats";

struct Messages {
    mac: Arc<Mac>,
    store: Store,
}

fn app() -> App {
    App::new("Messages", "com.apple.MobileSMS")
}

/// Full Disk Access opens `chat.db` with no prompt of its own, so reading is denied by default.
fn reading(summary: &str) -> Planned {
    let mut plan = Planned::legacy_draft(Effect::Read, summary);
    plan.apps.push(app());
    plan.caution = Some(Caution::DenyUnless(READING_RULE));
    plan.reads_content = true;
    plan
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: CHATS,
    send_action: Some(SEND),
    // Full Disk Access opens `chat.db` with no prompt of its own, so reading is denied by default.
    caution: Some(Caution::DenyUnless(READING_RULE)),
    can_hide: true,
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 130,
        title: "Messages",
        rule: "app:Messages",
        ability: "ask to send texts and files in Messages",
    }),
    ..AppDescriptor::new("Messages", &["com.apple.MobileSMS"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let messages = &Arc::new(Messages {
        mac: Arc::clone(mac),
        store: Store::new(mac.system.home()),
    });
    let actions = [
        Action::new(SEARCH, Effect::Read, "Search or read texts in Messages, newest first. Off until the user allows it.", messages, search::plan)
            .returns::<search::Matches>()
            .tool("messages_search")
            .keywords("imessage sms texted said wrote told unread new latest recent missed history conversation thread transcript catch up verification code photo link received"),
        Action::new(CHATS, Effect::Read, "List conversations in Messages, latest first, with their members and unread counts.", messages, chats::plan)
            .returns::<chats::Chats>()
            .keywords("imessage sms texts texting threads group chat who recent participants waiting reply"),
        Action::new(SEND, Effect::Send, "Send a text or files by iMessage or SMS.", messages, send::plan)
            .returns::<delivery::Delivery>()
            .tool("messages_send")
            .keywords("tell let know write reply answer respond ping someone person friend mom mum dad wife husband group chat running late share photo picture"),
    ];
    actions.map(|action| action.in_app(app())).into()
}
