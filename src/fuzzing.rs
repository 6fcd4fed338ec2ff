//! The parsers that are private in an ordinary build, for the targets in `fuzz/`.

pub use crate::apps::contacts::Birthdays;
pub use crate::apps::generic::path_from;
pub use crate::apps::mail::{Email, split_history};
pub use crate::apps::{Area, note_html, note_markdown};
pub use crate::mcp::RequestScanner;
pub use crate::scripts::manifests::{ManifestCommand, read_manifest};
pub use crate::scripts::{Failure, written_in};
pub use crate::shortcuts::intents::{Strings, read_metadata};
pub use crate::shortcuts::steps::{Token, tokens};
pub use crate::shortcuts::{ListedShortcut, effect_in, is_wrapper};
