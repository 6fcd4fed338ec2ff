//! An app's part of the doctor's self-test, as data: calls of actions, what their results must
//! hold, and the calls that remove what they made. The doctor runs them.
//!
//! A string in a call's arguments or in an expected value may hold `{name/key/0}`, which stands
//! for that part of a kept value. A string that is nothing else takes the value's own type. Besides
//! what a step [keeps](Step::keep), these are known:
//!
//! | Name | Value |
//! |---|---|
//! | `result` | The result of the latest call |
//! | `item` | The current item of [`Step::for_each`] |
//! | `scratch` | A name for scratch items, which nothing of the user's has |
//! | `app` | The bundle id of the probe's first open app |
//! | `folder` | A temporary folder that holds the probe's [files](Probe::with_file) |
//! | `root` | What goes before the path of one of macOS's own folders |

use serde_json::Value;

use crate::error::ErrorKind;
use crate::macos::App;

/// A list of steps that makes one line of the report. It ends at the first step that fails or is
/// skipped.
#[derive(Default)]
pub struct Probe {
    pub name: &'static str,
    pub needs: Vec<Need>,
    pub files: Vec<(&'static str, &'static [u8])>,
    pub steps: Vec<Step>,
}

/// A condition that must already hold, or a call would start an app or raise a prompt.
pub enum Need {
    /// The app is running, and macOS lets this server send it Apple events.
    Open(App),
    /// EventKit has full access to the app's data.
    EventKit(App),
    FullDiskAccess,
}

/// A test of the kept values, which are the fields of one JSON object.
pub type Predicate = fn(&Value) -> bool;

#[derive(Default)]
pub struct Step {
    /// What the report says if the step fails, so it must hold nothing of the user's.
    pub name: &'static str,
    pub action: &'static str,
    /// Forms of the arguments, which are tried in order until a call succeeds.
    pub arguments: Vec<Value>,
    pub mode: Mode,
    pub by_apple_events: bool,
    pub for_each: Option<&'static str>,
    pub condition: Option<Predicate>,
    pub on_error: OnError,
    pub keep: Option<&'static str>,
    pub expectations: Vec<Expectation>,
    pub clean_up: Vec<Step>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Call,
    /// Only the action's planner runs, which changes nothing.
    PlanOnly,
    /// The call removes an item that this probe made, so only the user's own rules can stop it.
    RemoveScratchItem,
}

#[derive(Default)]
pub enum OnError {
    #[default]
    Fail,
    Ignore,
    /// The call must fail, and in this way.
    Expect(ErrorKind),
    /// These kinds of error mean that this Mac cannot try the probe, for the given reason.
    Skip(&'static [ErrorKind], &'static str),
}

pub enum Expectation {
    /// The part of the result at this JSON pointer has this value. A missing part is null.
    Equals(&'static str, Value),
    Holds(Predicate),
    /// If the predicate is false, the rest of the probe is skipped, for the given reason.
    SkipUnless(Predicate, &'static str),
}

impl Probe {
    pub fn new(
        name: &'static str,
        needs: impl IntoIterator<Item = Need>,
        steps: impl IntoIterator<Item = Step>,
    ) -> Self {
        Self {
            name,
            needs: Vec::from_iter(needs),
            files: Vec::new(),
            steps: Vec::from_iter(steps),
        }
    }

    /// Puts a file at this path in `{folder}`.
    pub fn with_file(mut self, path: &'static str, bytes: &'static [u8]) -> Self {
        self.files.push((path, bytes));
        self
    }
}

impl Step {
    pub fn new(name: &'static str, action: &'static str, arguments: Value) -> Self {
        Self {
            name,
            action,
            arguments: vec![arguments],
            ..Self::default()
        }
    }

    /// Reads a path in `{app}`, for an assumption that is below the app's own actions.
    pub fn get(name: &'static str, path: &str) -> Self {
        let arguments = serde_json::json!({"app": "{app}", "path": path});
        Self::new(name, "apps.get", arguments)
    }

    /// Adds an argument to the call.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.arguments[0][name] = value.into();
        self
    }

    /// Adds other arguments to try if the call fails.
    pub fn or(mut self, arguments: Value) -> Self {
        self.arguments.push(arguments);
        self
    }

    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Makes the action use Apple events, and not EventKit or the app's database.
    pub fn by_apple_events(mut self) -> Self {
        self.by_apple_events = true;
        self
    }

    /// Makes the call once for each item of a kept list, such as `found/messages`.
    pub fn for_each(mut self, list: &'static str) -> Self {
        self.for_each = Some(list);
        self
    }

    /// Leaves the call out unless `condition` holds.
    pub fn only_if(mut self, condition: Predicate) -> Self {
        self.condition = Some(condition);
        self
    }

    pub fn on_error(self, on_error: OnError) -> Self {
        Self { on_error, ..self }
    }

    /// Keeps the result under this name, for later steps.
    pub fn keep(mut self, name: &'static str) -> Self {
        self.keep = Some(name);
        self
    }

    pub fn expect(mut self, pointer: &'static str, value: impl Into<Value>) -> Self {
        let equals = Expectation::Equals(pointer, value.into());
        self.expectations.push(equals);
        self
    }

    pub fn expect_that(mut self, holds: Predicate) -> Self {
        self.expectations.push(Expectation::Holds(holds));
        self
    }

    pub fn skip_unless(mut self, holds: Predicate, reason: &'static str) -> Self {
        let skip = Expectation::SkipUnless(holds, reason);
        self.expectations.push(skip);
        self
    }

    /// Adds the calls that remove this step's scratch item once the probe has ended, however it
    /// ended. They are made only if this step's expectations held, so those must show that the item
    /// is the probe's own, and nothing more.
    pub fn clean_up(mut self, steps: impl IntoIterator<Item = Self>) -> Self {
        let removal = |step: Self| step.mode(Mode::RemoveScratchItem);
        self.clean_up.extend(steps.into_iter().map(removal));
        self
    }
}

/// Returns the items of a JSON list. Any other value has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a JSON value is text that holds `part`.
pub fn has_text(value: &Value, part: &str) -> bool {
    value.as_str().is_some_and(|text| text.contains(part))
}

/// A day for scratch events and reminders. It is a month ahead, so that no alarm rings.
pub fn scratch_day() -> jiff::civil::Date {
    let today = jiff::ZonedDateTime::now().date();
    today.saturating_add(jiff::ToSpan::month(1))
}
