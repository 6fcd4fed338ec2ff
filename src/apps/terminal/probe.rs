//! What the self-test tries in Terminal. It reads no tab's text.

use serde_json::json;

use super::APP;
use crate::apps::kit::probe::{Need, Probe, Step, has_text, items};

pub fn probes() -> Vec<Probe> {
    let list = Step::new("listing the tabs", "terminal.tabs", json!({})).keep("listed");
    let reach = Step::get("reaching a tab by its position", "windows[1].tabs[1].tty")
        .only_if(|kept| !items(&kept["listed"]["tabs"]).is_empty())
        .expect_that(|kept| {
            let tty = kept["result"]["value"].as_str();
            let name = tty.and_then(|tty| tty.strip_prefix("/dev/"));
            name.is_some_and(|name| has_text(&kept["listed"]["tabs"][0]["id"], name))
        });
    let open = Need::Open(APP.app());
    vec![Probe::new("Terminal: tabs", [open], [list, reach])]
}
