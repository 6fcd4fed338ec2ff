//! The way to macOS: the only code that starts processes or sends Apple events, and the readers of
//! what comes back. It knows no app in particular.

mod app;
pub mod apple_events;
mod applescript;
mod backoff;
mod piped_child;
mod process;
pub mod property_list;
pub mod responsible;
mod scratch;
pub mod source_form;
mod system;

pub use app::App;
pub use applescript::{ScriptError, ScriptFailure, error_number};
pub use backoff::Backoff;
pub use piped_child::PipedChild;
pub use process::{Finished, Process, ProcessError};
pub use scratch::{discard, private_file, private_folder, private_text_file, write_new_file};
pub use system::{System, own_program};
