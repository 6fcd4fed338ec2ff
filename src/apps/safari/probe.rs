//! What the self-test tries in Safari. It only reads.

use serde_json::json;

use super::APP;
use crate::apps::kit::probe::{Need, OnError, Probe, Step};
use crate::error::ErrorKind;

pub fn probes() -> Vec<Probe> {
    let tabs = [
        Step::new("listing the tabs", "safari.tabs", json!({"limit": 3})).keep("listed"),
        Step::get(
            "reaching a tab by its window and position",
            "windows[id={item/window}].tabs[{item/position}].URL",
        )
        .for_each("listed/tabs")
        .only_if(|kept| kept["item"]["url"].is_string())
        .expect_that(|kept| {
            // A listing cuts a long address short.
            let listed = kept["item"]["url"].as_str().unwrap_or_default();
            let whole = kept["result"]["value"].as_str();
            whole.is_some_and(|whole| whole.starts_with(listed.trim_end_matches('…')))
        }),
    ];
    let reading_list =
        Step::new("reading its file", "safari.reading_list", json!({})).on_error(OnError::Skip(
            &[ErrorKind::NotFound, ErrorKind::Unavailable],
            "Safari must have a Reading List",
        ));
    vec![
        Probe::new("Safari: tabs", [Need::Open(APP.app())], tabs),
        Probe::new(
            "Safari: Reading List",
            [Need::FullDiskAccess],
            [reading_list],
        ),
    ]
}
