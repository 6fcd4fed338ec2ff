//! `script.*`: the caller's own AppleScript and JXA, denied until the user allows it.

mod argv;
mod check;
mod execute;
mod failure;
pub mod manifests;
mod probe;
mod run;
mod source;
mod tell;

#[cfg(fuzzing)]
pub use self::argv::written_in;
pub use self::failure::Failure;

use std::sync::Arc;

pub use self::execute::{Execution, JAVASCRIPT_RUNNER, timeout};
pub use self::failure::cannot_hand_over;
pub use self::probe::{probe, returned};
pub use self::source::{Source, shown_value, string_literal};
use crate::action::Action;
use crate::apps::kit::Mac;
use crate::policy::Effect;

pub fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        Action::new(
            "script.run",
            Effect::Script,
            "Run AppleScript or JavaScript for Automation, from text or a file. Returns its result as JSON.",
            mac,
            run::plan,
        )
        .keywords("osascript jxa scpt execute code snippet raw custom saved"),
        Action::new(
            "script.tell",
            Effect::Script,
            "Tell one app a line of AppleScript. Returns its result as JSON.",
            mac,
            tell::plan,
        )
        .keywords("osascript application block raw statement one-liner"),
        Action::new(
            "script.check",
            Effect::Script,
            "Check the syntax of AppleScript or JavaScript for Automation without running it.",
            mac,
            check::plan,
        )
        .returns::<check::Checked>()
        .keywords("osacompile jxa compile validate lint verify valid mistake typo code"),
    ]
}
