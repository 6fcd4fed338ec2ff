//! Safari: its open tabs by Apple events, and its Reading List.

mod address;
mod changing;
mod page;
mod probe;
mod reading_list;
mod tabs;

use std::sync::Arc;

pub use self::address::Address;
use crate::action::{Action, Context};
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::policy::Effect;

fn app() -> App {
    App::new("Safari", "com.apple.Safari")
}

async fn session(mac: &Mac, context: &Context) -> Result<Session> {
    mac.engine.session(&app(), &context.cancel).await
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "safari.tabs",
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 100,
        title: "Safari",
        rule: "app:Safari",
        ability: "read, switch and close your tabs, and ask to open or save web pages",
    }),
    ..AppDescriptor::new("Safari", &["com.apple.Safari"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let actions = [
        Action::new(
            "safari.tabs",
            Effect::Read,
            "List or search the tabs open in Safari, by window.",
            mac,
            tabs::list,
        )
        .returns::<tabs::Listing>()
        .keywords("browser windows websites sites pages url address link title looking browsing"),
        Action::new(
            "safari.read",
            Effect::Read,
            "Read the web page open in Safari.",
            mac,
            page::read,
        )
        .tool("safari_read")
        .returns::<page::Content>()
        .keywords("browser tab website article text html source summarise summarize says"),
        Action::new(
            "safari.open",
            Effect::Send,
            "Open a web address in a new Safari tab or window.",
            mac,
            changing::open,
        )
        .returns::<changing::Opened>()
        .keywords("browser website site url link visit go navigate browse load"),
        Action::new(
            "safari.switch",
            Effect::Write,
            "Bring one of Safari's tabs to the front.",
            mac,
            changing::switch,
        )
        .returns::<changing::Switched>()
        .keywords("browser go back jump focus select show page"),
        Action::new(
            "safari.close",
            Effect::Write,
            "Close tabs in Safari. Returns their addresses.",
            mac,
            changing::close,
        )
        .returns::<Batch<tabs::Tab>>()
        .keywords("browser shut tidy clean duplicates pages websites"),
        Action::new(
            reading_list::LIST,
            Effect::Read,
            "List or search Safari's Reading List, newest first.",
            mac,
            reading_list::list,
        )
        .returns::<reading_list::Listing>()
        .keywords("saved articles later unread links"),
        Action::new(
            "safari.add_to_reading_list",
            Effect::Send,
            "Save a web address or an open tab to Safari's Reading List.",
            mac,
            reading_list::add,
        )
        .returns::<reading_list::Saved>()
        .keywords("read later keep bookmark article link page offline"),
        Action::new(
            "safari.run_javascript",
            Effect::Script,
            "Run JavaScript in a Safari tab's page.",
            mac,
            page::run_javascript,
        )
        .returns::<page::Evaluated>()
        .keywords("browser js dom evaluate click button fill form scroll element website"),
    ];
    actions.map(|action| action.in_app(app())).into()
}
