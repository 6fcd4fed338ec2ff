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
use std::time::Duration;

use serde_json::json;

use crate::action::{Action, Context};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::{Op, Session};
use crate::policy::{Caution, Effect};

pub const SCRIPT: &str = include_str!("desktop.js");
pub const OPEN_APP: &str = "system.open_app";
pub const READ_CLIPBOARD: &str = "system.read_clipboard";
const CLIPBOARD_CAUTION: Caution =
    Caution::Ask("The clipboard can hold a password, or anything else that you copied.");

/// Between two looks at a change that takes a moment to show.
const PAUSE: Duration = Duration::from_millis(100);

pub fn system_events() -> App {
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
        Action::new("system.open_settings", Effect::Write, "Show a pane of System Settings, for the user to change something there.", mac, settings::plan)
            .returns::<settings::Shown>()
            .in_app(settings::app())
            .keywords("preferences panel wifi bluetooth network display privacy keyboard trackpad battery printer wallpaper accessibility"),
        Action::new("system.dark_mode", Effect::Write, "Turn dark mode on or off, or say whether it is on.", mac, appearance::plan)
            .returns::<appearance::Appearance>()
                .keywords("light theme appearance night bright toggle"),
        Action::new("system.volume", Effect::Write, "Set or mute the Mac's sound volume, or say what it is.", mac, volume::plan)
            .returns::<volume::Volume>()
            .keywords("louder quieter unmute silence speakers audio computer"),
        Action::new("system.notify", Effect::Write, "Show a notification on the Mac now.", mac, announce::notify)
            .returns::<announce::Announced>()
            .keywords("banner popup toast screen"),
        Action::new("system.speak", Effect::Write, "Say some text aloud.", mac, announce::speak)
            .returns::<announce::Announced>()
            .keywords("speech voice loud pronounce announce narrate tts"),
        Action::new(READ_CLIPBOARD, Effect::Read, "Read the text on the clipboard.", mac, clipboard::read)
            .returns::<clipboard::Contents>()
            .keywords("pasteboard copied paste"),
        Action::new("system.set_clipboard", Effect::Write, "Put text on the clipboard, in place of what is there.", mac, clipboard::set)
            .returns::<clipboard::Copied>()
            .keywords("pasteboard copy paste clear"),
        Action::new("system.running_apps", Effect::Read, "List the apps that are running, the frontmost first.", mac, running::plan)
            .returns::<running::Listing>()
            .keywords("applications programs active front foreground focus using"),
        Action::new(OPEN_APP, Effect::Write, "Start an installed app, or bring it to the front.", mac, launch::open)
            .returns::<running::Running>()
            .keywords("launch activate switch application program focus"),
        Action::new("system.quit_app", Effect::Write, "Ask an app to quit. It is never forced, so it can ask about unsaved work.", mac, launch::quit)
            .returns::<launch::Quit>()
            .keywords("close exit shut application program"),
    ]
}

/// The worker that has `desktop.js`.
async fn desktop(mac: &Mac, context: &Context) -> Result<Session> {
    mac.engine
        .local_session("macOS", Some(SCRIPT), &context.cancel)
        .await
}

/// An operation of `desktop.js` that only looks.
fn look(name: &'static str) -> Op {
    Op::local(name, json!({}))
}
