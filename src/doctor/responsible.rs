//! Whose permissions the report is about.

use super::Check;
use crate::macos::responsible::{Responsible, has_restarted};

const CHECK: &str = "responsible process";
const TO_CHECK_THE_SERVER: &str = "A server that a client starts may have other permissions. To check those, ask the assistant to use its doctor tool, or run the same binary as: shortcuts-mcp doctor --own-permissions";

pub fn check(wants_own_permissions: bool) -> Check {
    let responsible = Responsible::find();
    let detail = responsible.as_ref().map_or_else(
        || "unknown".to_owned(),
        |found| format!("{}, whose permissions follow", found.name()),
    );
    let is_this_process = responsible.is_some_and(|found| found.is_this_process);
    // A process that a shell became has the shell's id, and macOS may still hold the shell
    // responsible. So the id alone does not show that the restart worked.
    if wants_own_permissions && !(has_restarted() && is_this_process) {
        Check::note(
            CHECK,
            format!("{detail}; the server could not take its own"),
        )
        .with_fix(
            "In System Settings, look for the app that started it, or for sh under the bundle.",
        )
    } else if is_this_process {
        Check::ok(CHECK, detail)
    } else {
        Check::note(CHECK, detail).with_fix(TO_CHECK_THE_SERVER)
    }
}
