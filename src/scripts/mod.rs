//! Runs AppleScript and JXA that we did not write. The `script.*` actions run the caller's own code,
//! and are denied until the user allows them. [`manifests`] makes actions of the user's templates.

mod argv;
mod check;
mod execution;
mod failure;
pub mod manifests;
mod probe;
mod run;
mod source;
mod tell;

#[cfg(fuzzing)]
pub use self::argv::written_in;

use std::sync::Arc;

pub use self::execution::{Execution, JAVASCRIPT_RUNNER};
pub use self::failure::Failure;
pub use self::probe::probe;
pub use self::source::{Source, string_literal};
use crate::action::Action;
use crate::apps::kit::Mac;

pub fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![run::action(mac), tell::action(mac), check::action(mac)]
}
