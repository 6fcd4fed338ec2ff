//! Finds the action for a request in a user's own words: the `find_actions` tool and its ranking.

mod classifier;
mod search;
pub mod tool;

pub use self::search::{Discovery, Found, Suggestion};
