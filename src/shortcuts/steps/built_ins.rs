//! Shortcuts' own actions as kinds of step, and `shortcuts.steps`, which lists them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::Form::*;
use super::bindings::Kind;
use crate::action::{Action, Output, same_name};
use crate::apps::kit::AppDescriptor;
use crate::apps::system::READ_CLIPBOARD;
use crate::apps::{calendar, finder, reminders, safari};
use crate::policy::{Content, Effect, Plan};

pub struct BuiltIn {
    pub name: &'static str,
    pub identifier: &'static str,
    pub title: &'static str,
    pub arguments: &'static [ArgumentSpec],
    pub result: ResultKind,
    /// These parameters are always set, unless an argument with the same key replaces one.
    pub fixed: &'static [(&'static str, Fixed)],
    /// This is None for a step that only works on values.
    pub side_effect: Option<SideEffect>,
}

/// Describes one argument of a step, and the parameter that it fills. Arguments that share a key
/// are alternatives.
pub struct ArgumentSpec {
    pub name: &'static str,
    pub key: &'static str,
    pub form: Form,
    pub is_required: bool,
    /// Shortcuts looks at this parameter only if the other one that is named here has this value.
    pub mode: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy)]
pub enum Form {
    Text,
    /// This is text with no variable in it.
    Plain,
    Date,
    Url,
    /// This is a URL for a parameter that takes only a variable.
    UrlValue,
    Path,
    NewPath,
    Value,
    NumberValue,
    DictionaryValue,
    Number,
    /// This is a number from 0 to 1.
    Fraction,
    Flag,
    /// Each pair has our word for a choice, and then Shortcuts' word.
    Choice(&'static [(&'static str, &'static str)]),
    Items,
    Fields,
    Length(&'static str),
}

#[derive(Clone, Copy)]
pub enum Fixed {
    Word(&'static str),
    Switch(bool),
}

pub enum ResultKind {
    One(Kind),
    Texts,
    /// The result is an item of the step's first argument.
    Member,
}

/// Describes what a step does outside the shortcut.
pub struct SideEffect {
    pub effect: Effect,
    /// This action of ours does the same, so its rules bind the step too.
    pub acts_as: &'static str,
    pub app: Option<&'static AppDescriptor>,
}

const fn required(name: &'static str, key: &'static str, form: Form) -> ArgumentSpec {
    ArgumentSpec {
        name,
        key,
        form,
        is_required: true,
        mode: None,
    }
}

const fn optional(name: &'static str, key: &'static str, form: Form) -> ArgumentSpec {
    ArgumentSpec {
        is_required: false,
        ..required(name, key, form)
    }
}

impl ArgumentSpec {
    const fn with(self, key: &'static str, mode: &'static str) -> Self {
        Self {
            mode: Some((key, mode)),
            ..self
        }
    }
}

const fn step(
    name: &'static str,
    identifier: &'static str,
    title: &'static str,
    result: ResultKind,
    arguments: &'static [ArgumentSpec],
) -> BuiltIn {
    BuiltIn {
        name,
        identifier,
        title,
        arguments,
        result,
        fixed: &[],
        side_effect: None,
    }
}

impl BuiltIn {
    const fn with_fixed(mut self, fixed: &'static [(&'static str, Fixed)]) -> Self {
        self.fixed = fixed;
        self
    }

    const fn acts_as(mut self, acts_as: &'static str, effect: Effect) -> Self {
        self.side_effect = Some(SideEffect {
            effect,
            acts_as,
            app: None,
        });
        self
    }

    const fn in_app(mut self, app: &'static AppDescriptor) -> Self {
        if let Some(side_effect) = &mut self.side_effect {
            side_effect.app = Some(app);
        }
        self
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|own| same_name(own.name, name))
    }

    fn signature(&self) -> String {
        let spec = |spec: &ArgumentSpec| {
            let is_alternative = self
                .arguments
                .iter()
                .filter(|own| own.key == spec.key)
                .count()
                > 1;
            let suffix = if spec.is_required && !is_alternative {
                ""
            } else {
                "?"
            };
            let form = match spec.form {
                Choice(choices) => {
                    let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
                    format!(":{}", words.join("|"))
                }
                Items => ":[]".to_owned(),
                Fields => ":{}".to_owned(),
                _ => String::new(),
            };
            format!("{}{suffix}{form}", spec.name)
        };
        let arguments: Vec<_> = self.arguments.iter().map(spec).collect();
        format!("{}({})", self.name, arguments.join(", "))
    }
}

const NOTHING: ResultKind = ResultKind::One(Kind::Nothing);
const ANY: ResultKind = ResultKind::One(Kind::Any);
const TEXT: ResultKind = ResultKind::One(Kind::Text);
const NUMBER: ResultKind = ResultKind::One(Kind::Number);
const DATE: ResultKind = ResultKind::One(Kind::Date);
const DICTIONARY: ResultKind = ResultKind::One(Kind::Dictionary);
const FROM: ArgumentSpec = required("from", "WFInput", Value);
const SEPARATOR: ArgumentSpec =
    optional("separator", "WFTextCustomSeparator", Text).with("WFTextSeparator", "Custom");
const BY_LINES: &[(&str, Fixed)] = &[("WFTextSeparator", Fixed::Word("New Lines"))];
const ENCODING: ArgumentSpec = optional(
    "mode",
    "WFEncodeMode",
    Choice(&[("encode", "Encode"), ("decode", "Decode")]),
);
const ENCODE: &[(&str, Fixed)] = &[("WFEncodeMode", Fixed::Word("Encode"))];
const TITLE: ArgumentSpec = required("title", "WFCalendarItemTitle", Text);
const NOTES: ArgumentSpec = optional("notes", "WFCalendarItemNotes", Text);
/// This key is our own. It marks the argument that becomes a Find step's filter.
pub const QUERY: &str = "query";

#[rustfmt::skip]
static ALL: [BuiltIn; 50] = {
    use Fixed::{Switch, Word};
    [
    step("text", "gettext", "Make text", TEXT, const { &[required("text", "WFTextActionText", Text)] }),
    step("comment", "comment", "Comment", NOTHING, const { &[required("text", "WFCommentActionText", Plain)] }),
    step("number", "number", "Make a number", NUMBER, const { &[required("number", "WFNumberActionNumber", Number)] }),
    // This gives plain text, because Shortcuts may fetch a real URL for any step that wants a file or a dictionary.
    step("url", "gettext", "Make a URL", TEXT, const { &[required("url", "WFTextActionText", Text)] }),
    step("list", "list", "Make a list", ResultKind::Texts, const { &[required("items", "WFItems", Items)] }),
    step("dictionary", "dictionary", "Make a dictionary", DICTIONARY, const { &[required("items", "WFItems", Fields)] }),
    step("get_dictionary", "detect.dictionary", "Read a dictionary", DICTIONARY, &[FROM]),
    step("get_text", "detect.text", "Read text", TEXT, &[FROM]),
    step("get_dates", "detect.date", "Read dates", DATE, &[FROM]),
    step("get_value", "getvalueforkey", "Get a dictionary's value", ResultKind::One(Kind::Untyped), const { &[
        required("from", "WFInput", DictionaryValue), required("key", "WFDictionaryKey", Text)] }),
    step("get_keys", "getvalueforkey", "Get a dictionary's keys", ResultKind::Texts, const { &[required("from", "WFInput", DictionaryValue)] })
        .with_fixed(&[("WFGetDictionaryValueType", Word("All Keys"))]),
    step("get_values", "getvalueforkey", "Get a dictionary's values", ResultKind::One(Kind::Untyped), const { &[required("from", "WFInput", DictionaryValue)] })
        .with_fixed(&[("WFGetDictionaryValueType", Word("All Values"))]),
    step("set_value", "setvalueforkey", "Copy a dictionary with a new value", DICTIONARY, const { &[
        required("in", "WFDictionary", DictionaryValue), required("key", "WFDictionaryKey", Text), required("value", "WFDictionaryValue", Text)] }),
    step("get_item", "getitemfromlist", "Get an item of a list", ResultKind::Member, const { &[
        FROM, optional("which", "WFItemSpecifier", Choice(&[("first", "First Item"), ("last", "Last Item")])),
        optional("index", "WFItemIndex", Number).with("WFItemSpecifier", "Item At Index")] })
        .with_fixed(&[("WFItemSpecifier", Word("First Item"))]),
    step("count", "count", "Count", NUMBER, const { &[required("from", "Input", Value), optional("what", "WFCountType",
        Choice(&[("items", "Items"), ("characters", "Characters"), ("words", "Words"), ("lines", "Lines")]))] })
        .with_fixed(&[("WFCountType", Word("Items"))]),
    step("split", "text.split", "Split text", ResultKind::Texts, const { &[required("text", "text", Value), SEPARATOR] }).with_fixed(BY_LINES),
    step("combine", "text.combine", "Join a list into text", TEXT, const { &[required("items", "text", Value), SEPARATOR] }).with_fixed(BY_LINES),
    step("replace", "text.replace", "Replace in text", TEXT, const { &[required("text", "WFInput", Text), required("find", "WFReplaceTextFind", Text),
        required("with", "WFReplaceTextReplace", Text), optional("regex", "WFReplaceTextRegularExpression", Flag)] }),
    step("match", "text.match", "Find a pattern in text", ResultKind::Texts, const { &[required("text", "text", Text), required("pattern", "WFMatchTextPattern", Text)] }),
    step("change_case", "text.changecase", "Change the case of text", TEXT, const { &[
        required("text", "text", Value), required("to", "WFCaseType", Choice(&[("upper", "UPPERCASE"), ("lower", "lowercase")]))] }),
    step("math", "math", "Calculate", NUMBER, const { &[required("number", "WFInput", NumberValue),
        required("operation", "WFMathOperation", Choice(&[("+", "+"), ("-", "-"), ("*", "×"), ("/", "÷")])), required("operand", "WFMathOperand", Number)] }),
    step("calculate", "calculateexpression", "Work out an expression", NUMBER, const { &[required("expression", "Input", Text)] }),
    step("date", "date", "Make a date", DATE, const { &[optional("date", "WFDateActionDate", Date).with("WFDateActionMode", "Specified Date")] })
        .with_fixed(&[("WFDateActionMode", Word("Current Date"))]),
    step("format_date", "format.date", "Write a date as text", TEXT, const { &[
        required("date", "WFDate", Date), optional("format", "WFDateFormat", Plain).with("WFDateFormatStyle", "Custom")] })
        .with_fixed(&[("WFDateFormatStyle", Word("ISO 8601")), ("WFISO8601IncludeTime", Switch(true))]),
    step("adjust_date", "adjustdate", "Move a date", DATE, const { &[required("date", "WFDate", Date),
        optional("operation", "WFAdjustOperation", Choice(&[("add", "Add"), ("subtract", "Subtract")])),
        required("minutes", "WFDuration", Length("min")), required("hours", "WFDuration", Length("hr")), required("days", "WFDuration", Length("days"))] })
        .with_fixed(&[("WFAdjustOperation", Word("Add"))]),
    step("url_encode", "urlencode", "Encode or decode text for a URL", TEXT, const { &[required("text", "WFInput", Text), ENCODING] }).with_fixed(ENCODE),
    step("base64", "base64encode", "Encode or decode Base64", ANY, &[FROM, ENCODING]).with_fixed(ENCODE),
    step("fetch", "downloadurl", "Get the contents of a URL", ANY, const { &[required("url", "WFURL", Url), optional("method", "WFHTTPMethod",
        Choice(&[("GET", "GET"), ("POST", "POST"), ("PUT", "PUT"), ("PATCH", "PATCH"), ("DELETE", "DELETE")])),
        optional("headers", "WFHTTPHeaders", Fields), optional("json", "WFJSONValues", Fields).with("WFHTTPBodyType", "JSON")] })
        .acts_as("safari.read", Effect::Send),
    step("open_url", "openurl", "Open a URL", NOTHING, const { &[required("url", "WFInput", UrlValue)] }).acts_as("safari.open", Effect::Write).in_app(&safari::APP),
    step("get_clipboard", "getclipboard", "Read the clipboard", ANY, &[]).acts_as(READ_CLIPBOARD, Effect::Read),
    step("set_clipboard", "setclipboard", "Copy to the clipboard", NOTHING, const { &[required("value", "WFInput", Value)] })
        .acts_as("system.set_clipboard", Effect::Write),
    step("notify", "notification", "Show a notification", NOTHING, const { &[
        required("text", "WFNotificationActionBody", Text), optional("title", "WFNotificationActionTitle", Text)] }).acts_as("system.notify", Effect::Write),
    step("speak", "speaktext", "Speak", NOTHING, const { &[required("text", "WFText", Text)] }).acts_as("system.speak", Effect::Write),
    step("set_volume", "setvolume", "Set the volume, from 0 to 1", NOTHING, const { &[required("fraction", "WFVolume", Fraction)] })
        .acts_as("system.volume", Effect::Write),
    step("wait", "delay", "Wait", NOTHING, const { &[required("seconds", "WFDelayTime", Number)] }),
    step("show", "showresult", "Show text and wait for the user", NOTHING, const { &[required("text", "Text", Text)] }),
    step("alert", "alert", "Show an alert and wait for the user", NOTHING, const { &[
        required("text", "WFAlertActionMessage", Text), optional("title", "WFAlertActionTitle", Text)] }),
    step("ask", "ask", "Ask the user", ANY, const { &[required("prompt", "WFAskActionPrompt", Text),
        optional("type", "WFInputType", Choice(&[("text", "Text"), ("number", "Number"), ("date", "Date")]))] }),
    step("choose", "choosefromlist", "Let the user choose from a list", ResultKind::Member, &[FROM]),
    step("get_file", "documentpicker.open", "Read a file in iCloud Drive's Shortcuts folder", ResultKind::One(Kind::File), const { &[required("path", "WFGetFilePath", Path)] })
        .with_fixed(&[("WFShowFilePicker", Switch(false)), ("WFFileErrorIfNotFound", Switch(true))]).acts_as("finder.read", Effect::Read).in_app(&finder::APP),
    step("save_file", "documentpicker.save", "Save a new file in iCloud Drive's Shortcuts folder", ResultKind::One(Kind::File), const { &[
        required("value", "WFInput", Value), required("path", "WFFileDestinationPath", NewPath)] })
        .with_fixed(&[("WFAskWhereToSave", Switch(false)), ("WFSaveFileOverwrite", Switch(false))]).acts_as("finder.copy", Effect::Write).in_app(&finder::APP),
    step("new_reminder", "addnewreminder", "Add a reminder", ANY, const { &[
        TITLE, NOTES, optional("due", "WFAlertCustomTime", Date).with("WFAlertEnabled", "Alert")] }).acts_as("reminders.create", Effect::Write).in_app(&reminders::APP),
    step("new_event", "addnewevent", "Add a calendar event", ANY, const { &[
        TITLE, required("start", "WFCalendarItemStartDate", Date), required("end", "WFCalendarItemEndDate", Date), NOTES] })
        .with_fixed(&[("ShowWhenRun", Switch(false))]).acts_as("calendar.create", Effect::Write).in_app(&calendar::APP),
    step("find_reminders", "filter.reminders", "Find reminders by title", ResultKind::Texts, const { &[optional("query", QUERY, Text)] })
        .acts_as("reminders.search", Effect::Read).in_app(&reminders::APP),
    step("find_events", "filter.calendarevents", "Find calendar events by title", ResultKind::Texts, const { &[optional("query", QUERY, Text)] })
        .acts_as("calendar.search", Effect::Read).in_app(&calendar::APP),
    step("shell", "runshellscript", "Run a shell script", TEXT, const { &[required("script", "Script", Plain), optional("input", "Input", Value)] })
        .with_fixed(&[("Shell", Word("/bin/zsh")), ("InputMode", Word("to stdin"))]).acts_as("script.run", Effect::Script),
    step("applescript", "runapplescript", "Run AppleScript", ANY, const { &[required("script", "Script", Plain), optional("input", "Input", Value)] })
        .acts_as("script.run", Effect::Script),
    step("output", "output", "Stop and give a result", NOTHING, const { &[required("text", "WFOutput", Text)] }),
    step("stop", "exit", "Stop", NOTHING, &[]),
    step("nothing", "nothing", "Give nothing", NOTHING, &[]),
]};

const ID: &str = "shortcuts.steps";
const GUIDE: &str = "A step is {do: KIND, ARGUMENT: VALUE, …}, and as: NAME keeps its result. In any text, {{NAME}} is that result, {{NAME.key}} a dictionary's value or an item's property, {{input}} the shortcut's input and {{now}} the date. ? marks an optional argument. Lists count from 1.";
const SPECIAL: [&str; 8] = [
    "if(value, one of is|is_not|contains|does_not_contain|begins_with|ends_with|less_than|at_most|greater_than|at_least|has_value, then:[steps], else?:[steps])",
    "repeat(each or times, steps:[steps], item?) has {{item}} and {{index}}, and gives each round's last result",
    "menu(prompt, choices:{title:[steps]})",
    "set_variable(name, value)",
    "add_to_variable(name, value)",
    "run_shortcut(name, input?)",
    "open_app(app)",
    "intent.…(that action's arguments), where an item is a name or an earlier result. A Find intent takes query?",
];

#[derive(Deserialize, JsonSchema)]
struct NoInput {}

#[derive(Serialize, JsonSchema)]
struct Manual {
    guide: &'static str,
    /// Each kind, with its arguments.
    steps: Vec<String>,
}

pub fn action() -> Action {
    let description = "List the kinds of step that shortcuts.create takes, with their arguments.";
    let plan = |_, _: NoInput, _| async {
        let mut plan = Plan::new(Effect::Read, "List the kinds of step");
        Ok(plan
            .returns(Content::Own)
            .commit(async { Ok(Output::new(manual())) }))
    };
    Action::new(ID, Effect::Read, description, &Arc::new(()), plan)
        .keywords("syntax format blocks built-in")
        .closed_world()
}

/// It is kept short enough for the compact profile to show whole.
fn manual() -> Manual {
    let special = SPECIAL.into_iter().map(str::to_owned);
    Manual {
        guide: GUIDE,
        steps: special.chain(ALL.iter().map(BuiltIn::signature)).collect(),
    }
}

pub fn kinds() -> Vec<&'static str> {
    let special = SPECIAL.iter().filter_map(|line| line.split('(').next());
    special.chain(ALL.iter().map(|own| own.name)).collect()
}
