//! Everything that decides whether a call may go ahead. A planner only declares what its call would
//! do, in a [`Plan`]. The [`Gate`] judges that by the user's rules, and asks in a dialog if they
//! say so. [`FileRules`] and [`Hidden`] limit what a call may name, and [`risk`] guesses the
//! effects of commands that we did not write.

mod bulk;
pub mod dialog;
mod dialog_text;
mod effect;
mod excerpt;
pub mod files;
mod forecast;
mod gate;
mod hidden;
mod memory;
mod plan;
pub mod risk;
mod rule;
mod rules;
mod standing;
mod tally;

pub use self::bulk::{BULK_ITEMS, Call};
pub use self::effect::{Effect, Effects};
pub use self::files::FileRules;
pub use self::forecast::Forecast;
pub use self::gate::Gate;
pub use self::hidden::Hidden;
pub use self::plan::{Caution, Content, Plan, Repeatable, ShortcutUse};
pub use self::rule::{Callee, Subject, action_glob};
pub use self::rules::{Decision, Policy};
pub use self::standing::StandingAnswer;
