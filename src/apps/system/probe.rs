//! What the self-test tries of `system.*`. It changes nothing, and never reads the clipboard.

use serde_json::json;

use super::{settings, system_events};
use crate::apps::kit::probe::{Need, OnError, Probe, Step};
use crate::error::ErrorKind;

pub fn probes() -> Vec<Probe> {
    let desktop = [
        Step::new("listing the running apps", "system.running_apps", json!({})),
        Step::new("reading the volume", "system.volume", json!({})).on_error(OnError::Skip(
            &[ErrorKind::Failed],
            "the sound output must have a volume control",
        )),
    ];
    let panes = Step::get("listing the panes", "panes")
        .with("properties", ["id", "name"])
        .expect_that(|kept| kept["result"]["items"][0]["id"].is_string());
    let dark_mode = Step::new("reading the appearance", "system.dark_mode", json!({}));
    let [settings, events] = [settings::app(), system_events()].map(Need::Open);
    vec![
        Probe::new("System: apps and volume", [], desktop),
        Probe::new("System Settings: panes", [settings], [panes]),
        Probe::new("System Events: dark mode", [events], [dark_mode]),
    ]
}
