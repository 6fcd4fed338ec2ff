//! The shortcuts that this server makes: getting one signed and added, recording what its steps
//! do, and holding it to the rules for those steps whenever it runs.

mod copies;
pub mod import;
pub mod record;
mod renames;
pub mod rules;
pub mod sign;
pub mod step_record;
