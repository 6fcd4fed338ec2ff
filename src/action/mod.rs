//! The one path that every call takes: coerce the arguments, plan, pass the gate and commit.
//! Features declare [`Action`]s, and nothing here names any of them.

mod arguments;
mod budget;
mod catalog;
mod context;
mod definition;
mod dispatcher;
mod family;
mod inverse;
mod locks;
mod output;
mod planned;
mod recording;
pub mod schema;
mod trail;
mod typescript;
mod undoing;
mod workflow_state;

pub use self::arguments::{read as read_arguments, same_name};
pub use self::budget::ByteBudget;
pub use self::catalog::{Catalog, ToolProfile, ToolSelection};
pub use self::context::{Context, SelfTest};
pub use self::definition::Action;
pub use self::dispatcher::Dispatcher;
pub use self::family::{Family, GENERAL_TOOLS, Members};
pub use self::inverse::Inverse;
pub use self::locks::AppLocks;
pub use self::output::{Failures, Image, OTHERS_WORDS, Output, Resource};
pub use self::planned::{BoxFuture, Planned};
pub use self::schema::{LISTING_KEYWORD, READ_WHOLE_KEYWORD};
pub use self::typescript::declarations;
pub use self::undoing::Undoing;
pub use self::workflow_state::{Change, Outcome, WorkflowState};
pub use crate::journal::State;
