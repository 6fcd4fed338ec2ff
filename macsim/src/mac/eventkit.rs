//! EventKit's two permissions, which are separate from Automation.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Mac;
use super::consent::{self, Consent};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EventKit {
    events: Grant,
    reminders: Grant,
}

impl EventKit {
    pub const DENIED: Self = Self {
        events: Grant::Denied,
        reminders: Grant::Denied,
    };
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Grant {
    #[default]
    Full,
    Denied,
    Restricted,
    WriteOnly,
    /// The user agrees to the first prompt.
    Undecided,
    /// Undecided for ever: asking shows nothing.
    NoPrompt,
    /// Asking shows nothing, but an Apple event to the app prompts, and the user agrees.
    ByAppleEvent,
}

const EVENTS: &str = "EventKit events";
const REMINDERS: &str = "EventKit reminders";

/// An app that checks its sender's data permission can bring up that prompt.
pub(super) fn on_apple_event(mac: &Mac, id: &str) -> Result<()> {
    let EventKit { events, reminders } = mac.config.eventkit;
    match (id, events, reminders) {
        ("com.apple.iCal", Grant::ByAppleEvent, _) => consent::decide(mac, EVENTS, true).map(drop),
        ("com.apple.reminders", _, Grant::ByAppleEvent) => {
            consent::decide(mac, REMINDERS, true).map(drop)
        }
        _ => Ok(()),
    }
}

/// The `EKAuthorizationStatus` for an `EKEntityType`, after any prompt that `asks` brings up.
pub fn status(mac: &Mac, entity: u8, asks: bool) -> Result<u8> {
    let (grant, name) = match entity {
        0 => (mac.config.eventkit.events, EVENTS),
        _ => (mac.config.eventkit.reminders, REMINDERS),
    };
    Ok(match grant {
        Grant::NoPrompt => 0,
        Grant::Restricted => 1,
        Grant::Denied => 2,
        Grant::Full => 3,
        Grant::WriteOnly => 4,
        Grant::Undecided | Grant::ByAppleEvent => {
            match consent::decide(mac, name, asks && matches!(grant, Grant::Undecided))? {
                Consent::Granted => 3,
                _ => 0,
            }
        }
    })
}
