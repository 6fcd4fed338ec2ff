//! Safari: its open tabs by Apple events, and its Reading List.

mod ids;
mod page;
mod private;
mod probe;
mod reading_list;
mod reopen;
mod tab_edit;
mod tabs;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::policy::{Content, Effect, Plan, Repeatable};
use crate::text::url::WebAddress;

const TABS: &str = "safari.tabs";
const OPEN: &str = "safari.open";
const CLOSE: &str = "safari.close";

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: TABS,
    // A planner's errors show pages' titles, even if the call goes no further.
    lookup_content: Content::Others,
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
    vec![
        tabs::action(mac),
        page::read_action(mac),
        tab_edit::open_action(mac),
        tab_edit::switch_action(mac),
        tab_edit::close_action(mac),
        reopen::action(mac),
        reading_list::list_action(mac),
        reading_list::add_action(mac),
        page::run_javascript_action(mac),
    ]
}

/// Starts a plan that has Safari fetch a page. The whole address is shown, since any part of it can
/// carry data away.
fn fetch_plan(summary: &str, address: &WebAddress) -> Plan {
    let mut plan = Plan::new(Effect::Send, summary);
    plan.add_recipients([address.host.clone()])
        .add_target("Address", &address.url)
        .changes_items(1)
        .repeats_as(Repeatable::Host(address.host.clone()))
        .returns(Content::Own);
    plan
}
