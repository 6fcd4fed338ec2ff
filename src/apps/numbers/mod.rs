//! The actions for Numbers, which work on its open documents by Apple events.

mod add;
mod amount;
mod append;
mod area;
mod cell;
mod close;
mod column;
mod contents;
mod currency;
mod dates;
mod delete;
mod draft;
mod format;
mod given;
mod growth;
mod guard;
mod headers;
mod import;
mod list;
mod look;
mod open;
mod patch;
mod place;
mod probe;
mod read;
mod rename;
mod restore;
mod save;
mod session;
mod sort;
mod style;
mod table;
mod totals;
mod workspace;
mod write;
mod writer;

#[cfg(fuzzing)]
pub use self::area::Area;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Error;

const ADD: &str = "numbers.add";
const CLOSE: &str = "numbers.close";
const DELETE: &str = "numbers.delete";
const FORMAT: &str = "numbers.format";
const RESTORE: &str = "numbers.restore";
const WRITE: &str = "numbers.write";

/// The 2026 release, whose bundle id comes last, installs beside the earlier release. The policy
/// treats both as one app.
pub static APP: AppDescriptor = AppDescriptor {
    aliases: &["Numbers Creator Studio"],
    lookup_action: "numbers.read",
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 120,
        title: "Numbers",
        rule: "app:Numbers",
        ability: "read, edit, save and export your spreadsheets",
    }),
    ..AppDescriptor::new(
        "Numbers",
        &["com.apple.iWork.Numbers", "com.apple.Numbers"],
        actions,
    )
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        list::action(mac),
        read::action(mac),
        append::action(mac),
        write::action(mac),
        add::action(mac),
        delete::action(mac),
        rename::action(mac),
        sort::action(mac),
        format::action(mac),
        open::action(mac),
        save::action(mac),
        restore::action(mac),
        close::action(mac),
    ]
}

/// The error for a change that Numbers accepted and did not make.
fn ignored(what: &str) -> Error {
    Error::failed(format!(
        "Numbers reported no error, but did not {what}. The table or the document may be locked."
    ))
}
