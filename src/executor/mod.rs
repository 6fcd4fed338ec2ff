//! The only code that starts processes, and the readers of what they print.

mod applescript;
mod conversation;
mod process;
pub mod property_list;
pub mod responsible;
mod scratch;
pub mod source_form;
mod system;

pub use applescript::{ScriptError, ScriptFailure, error_number};
pub use conversation::Conversation;
pub use process::{Finished, Process, ProcessError};
pub use scratch::{private_file, private_folder, private_text_file};
pub use system::{System, own_program};
