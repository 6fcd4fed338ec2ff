//! `terminal.*`: Terminal's tabs and their text, and a command in a new window.

mod probe;
mod read;
mod run;
mod tabs;

use std::sync::Arc;

use crate::action::{Action, Output, Planned};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::App;
use crate::policy::Caution;
use crate::policy::Effect;
use crate::policy::risk;

pub const READ: &str = "terminal.read";
const TABS: &str = "terminal.tabs";

fn app() -> App {
    App::new("Terminal", "com.apple.Terminal")
}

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
    let actions = [
        Action::new(TABS, Effect::Read, "List Terminal's tabs, front window first, with what each is running.", mac, tabs::plan)
            .returns::<tabs::Listing>()
            .keywords("shell console sessions windows open busy tty ssh processes"),
        Action::new(READ, Effect::Read, "Read the last lines of a Terminal tab.", mac, read::plan)
            .returns::<read::Text>()
            .keywords("shell console output printed error build scrollback screen prompt finished"),
        Action::new("terminal.run", Effect::Script, "Run a shell command in a new Terminal window. Returns the tab's id, for terminal.read.", mac, run::plan)
            .returns::<run::Started>()
            .keywords("bash zsh console cli execute git brew npm ping ssh unix"),
    ];
    actions.map(|action| action.in_app(app())).into()
}

/// Even a title can hold a command line, so nothing is looked up until the user has agreed.
fn reading(
    summary: String,
    commit: impl Future<Output = Result<Output>> + Send + 'static,
) -> Planned {
    let mut plan = Planned::legacy(Effect::Read, summary, commit);
    plan.caution = risk::caution(&app());
    plan.reads_content = true;
    plan
}
