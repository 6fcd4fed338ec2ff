//! The self-test's probes of what Calendar and Reminders share.

use serde_json::{Value, json};

use crate::apps::kit::probe::{Need, Probe, Step};
use crate::macos::App;

/// Returns a probe for each route. Whether a container is shared decides whether a change asks, and
/// it is read from a private property of EventKit and from columns that Apple may rename.
pub fn sharing(names: [&'static str; 2], app: &App, list: &'static str) -> [Probe; 2] {
    let step = || {
        let is_known = |kept: &Value| !kept["result"].to_string().contains("\"sharing_unknown\"");
        Step::new("reading whether each is shared", list, json!({})).expect_that(is_known)
    };
    let with_store = [Need::Open(app.clone()), Need::FullDiskAccess];
    [
        Probe::new(names[0], [Need::EventKit(app.clone())], [step()]),
        Probe::new(names[1], with_store, [step().by_apple_events()]),
    ]
}
