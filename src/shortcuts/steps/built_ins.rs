//! Shortcuts' own actions as kinds of step, and `shortcuts.steps`, which lists them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::Form::*;
use super::names::Kind;
use crate::action::{Action, Output, same_name};
use crate::apps::kit::AppDescriptor;
use crate::apps::system::READ_CLIPBOARD;
use crate::apps::{calendar, finder, reminders, safari};
use crate::policy::{Content, Effect, Plan};

pub struct BuiltIn {
    pub name: &'static str,
    pub identifier: &'static str,
    pub title: &'static str,
    pub slots: &'static [Slot],
    pub gives: Gives,
    /// Parameters that no argument gives. A slot with the same key replaces one.
    pub fixed: &'static [(&'static str, Fixed)],
    /// None for a step that only works on values.
    pub reach: Option<Reach>,
}

/// One argument of a step, and the parameter that it fills. Slots that share a key are alternatives.
pub struct Slot {
    pub name: &'static str,
    pub key: &'static str,
    pub form: Form,
    pub is_needed: bool,
    /// Another parameter, and the value that it must have for Shortcuts to look at this one.
    pub mode: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy)]
pub enum Form {
    Text,
    /// Text with no variable in it.
    Plain,
    Date,
    Url,
    /// A URL for a parameter that takes only a variable.
    UrlValue,
    Path,
    NewPath,
    Value,
    NumberValue,
    DictionaryValue,
    Number,
    /// From 0 to 1.
    Fraction,
    Flag,
    /// Our word for each, and Shortcuts'.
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

pub enum Gives {
    One(Kind),
    Texts,
    /// An item of its first argument.
    Member,
}

/// What a step does outside the shortcut.
pub struct Reach {
    pub effect: Effect,
    /// The action of ours that does the same, whose rules bind this too.
    pub acts_as: &'static str,
    pub app: Option<&'static AppDescriptor>,
}

const fn needs(name: &'static str, key: &'static str, form: Form) -> Slot {
    Slot {
        name,
        key,
        form,
        is_needed: true,
        mode: None,
    }
}

const fn may(name: &'static str, key: &'static str, form: Form) -> Slot {
    Slot {
        is_needed: false,
        ..needs(name, key, form)
    }
}

impl Slot {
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
    gives: Gives,
    slots: &'static [Slot],
) -> BuiltIn {
    BuiltIn {
        name,
        identifier,
        title,
        slots,
        gives,
        fixed: &[],
        reach: None,
    }
}

impl BuiltIn {
    const fn fixing(mut self, fixed: &'static [(&'static str, Fixed)]) -> Self {
        self.fixed = fixed;
        self
    }

    const fn like(mut self, acts_as: &'static str, effect: Effect) -> Self {
        self.reach = Some(Reach {
            effect,
            acts_as,
            app: None,
        });
        self
    }

    const fn in_app(mut self, app: &'static AppDescriptor) -> Self {
        if let Some(reach) = &mut self.reach {
            reach.app = Some(app);
        }
        self
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|own| same_name(own.name, name))
    }

    fn signature(&self) -> String {
        let slot = |slot: &Slot| {
            let is_alternative = self.slots.iter().filter(|own| own.key == slot.key).count() > 1;
            let mark = if slot.is_needed && !is_alternative {
                ""
            } else {
                "?"
            };
            let form = match slot.form {
                Choice(choices) => {
                    let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
                    format!(":{}", words.join("|"))
                }
                Items => ":[]".to_owned(),
                Fields => ":{}".to_owned(),
                _ => String::new(),
            };
            format!("{}{mark}{form}", slot.name)
        };
        let slots: Vec<_> = self.slots.iter().map(slot).collect();
        format!("{}({})", self.name, slots.join(", "))
    }
}

const NOTHING: Gives = Gives::One(Kind::Nothing);
const ANY: Gives = Gives::One(Kind::Any);
const TEXT: Gives = Gives::One(Kind::Text);
const NUMBER: Gives = Gives::One(Kind::Number);
const DATE: Gives = Gives::One(Kind::Date);
const DICTIONARY: Gives = Gives::One(Kind::Dictionary);
const FROM: Slot = needs("from", "WFInput", Value);
const SEPARATOR: Slot =
    may("separator", "WFTextCustomSeparator", Text).with("WFTextSeparator", "Custom");
const BY_LINES: &[(&str, Fixed)] = &[("WFTextSeparator", Fixed::Word("New Lines"))];
const ENCODING: Slot = may(
    "mode",
    "WFEncodeMode",
    Choice(&[("encode", "Encode"), ("decode", "Decode")]),
);
const ENCODE: &[(&str, Fixed)] = &[("WFEncodeMode", Fixed::Word("Encode"))];
const TITLE: Slot = needs("title", "WFCalendarItemTitle", Text);
const NOTES: Slot = may("notes", "WFCalendarItemNotes", Text);
/// The key under which a Find step's text waits to become its filter.
pub const QUERY: &str = "query";

#[rustfmt::skip]
static ALL: [BuiltIn; 50] = {
    use Fixed::{Switch, Word};
    [
    step("text", "gettext", "Make text", TEXT, const { &[needs("text", "WFTextActionText", Text)] }),
    step("comment", "comment", "Comment", NOTHING, const { &[needs("text", "WFCommentActionText", Plain)] }),
    step("number", "number", "Make a number", NUMBER, const { &[needs("number", "WFNumberActionNumber", Number)] }),
    // This gives plain text, because Shortcuts may fetch a real URL for any step that wants a file or a dictionary.
    step("url", "gettext", "Make a URL", TEXT, const { &[needs("url", "WFTextActionText", Text)] }),
    step("list", "list", "Make a list", Gives::Texts, const { &[needs("items", "WFItems", Items)] }),
    step("dictionary", "dictionary", "Make a dictionary", DICTIONARY, const { &[needs("items", "WFItems", Fields)] }),
    step("get_dictionary", "detect.dictionary", "Read a dictionary", DICTIONARY, &[FROM]),
    step("get_text", "detect.text", "Read text", TEXT, &[FROM]),
    step("get_dates", "detect.date", "Read dates", DATE, &[FROM]),
    step("get_value", "getvalueforkey", "Get a dictionary's value", Gives::One(Kind::Untyped), const { &[
        needs("from", "WFInput", DictionaryValue), needs("key", "WFDictionaryKey", Text)] }),
    step("get_keys", "getvalueforkey", "Get a dictionary's keys", Gives::Texts, const { &[needs("from", "WFInput", DictionaryValue)] })
        .fixing(&[("WFGetDictionaryValueType", Word("All Keys"))]),
    step("get_values", "getvalueforkey", "Get a dictionary's values", Gives::One(Kind::Untyped), const { &[needs("from", "WFInput", DictionaryValue)] })
        .fixing(&[("WFGetDictionaryValueType", Word("All Values"))]),
    step("set_value", "setvalueforkey", "Copy a dictionary with a new value", DICTIONARY, const { &[
        needs("in", "WFDictionary", DictionaryValue), needs("key", "WFDictionaryKey", Text), needs("value", "WFDictionaryValue", Text)] }),
    step("get_item", "getitemfromlist", "Get an item of a list", Gives::Member, const { &[
        FROM, may("which", "WFItemSpecifier", Choice(&[("first", "First Item"), ("last", "Last Item")])),
        may("index", "WFItemIndex", Number).with("WFItemSpecifier", "Item At Index")] })
        .fixing(&[("WFItemSpecifier", Word("First Item"))]),
    step("count", "count", "Count", NUMBER, const { &[needs("from", "Input", Value), may("what", "WFCountType",
        Choice(&[("items", "Items"), ("characters", "Characters"), ("words", "Words"), ("lines", "Lines")]))] })
        .fixing(&[("WFCountType", Word("Items"))]),
    step("split", "text.split", "Split text", Gives::Texts, const { &[needs("text", "text", Value), SEPARATOR] }).fixing(BY_LINES),
    step("combine", "text.combine", "Join a list into text", TEXT, const { &[needs("items", "text", Value), SEPARATOR] }).fixing(BY_LINES),
    step("replace", "text.replace", "Replace in text", TEXT, const { &[needs("text", "WFInput", Text), needs("find", "WFReplaceTextFind", Text),
        needs("with", "WFReplaceTextReplace", Text), may("regex", "WFReplaceTextRegularExpression", Flag)] }),
    step("match", "text.match", "Find a pattern in text", Gives::Texts, const { &[needs("text", "text", Text), needs("pattern", "WFMatchTextPattern", Text)] }),
    step("change_case", "text.changecase", "Change the case of text", TEXT, const { &[
        needs("text", "text", Value), needs("to", "WFCaseType", Choice(&[("upper", "UPPERCASE"), ("lower", "lowercase")]))] }),
    step("math", "math", "Calculate", NUMBER, const { &[needs("number", "WFInput", NumberValue),
        needs("operation", "WFMathOperation", Choice(&[("+", "+"), ("-", "-"), ("*", "×"), ("/", "÷")])), needs("operand", "WFMathOperand", Number)] }),
    step("calculate", "calculateexpression", "Work out an expression", NUMBER, const { &[needs("expression", "Input", Text)] }),
    step("date", "date", "Make a date", DATE, const { &[may("date", "WFDateActionDate", Date).with("WFDateActionMode", "Specified Date")] })
        .fixing(&[("WFDateActionMode", Word("Current Date"))]),
    step("format_date", "format.date", "Write a date as text", TEXT, const { &[
        needs("date", "WFDate", Date), may("format", "WFDateFormat", Plain).with("WFDateFormatStyle", "Custom")] })
        .fixing(&[("WFDateFormatStyle", Word("ISO 8601")), ("WFISO8601IncludeTime", Switch(true))]),
    step("adjust_date", "adjustdate", "Move a date", DATE, const { &[needs("date", "WFDate", Date),
        may("operation", "WFAdjustOperation", Choice(&[("add", "Add"), ("subtract", "Subtract")])),
        needs("minutes", "WFDuration", Length("min")), needs("hours", "WFDuration", Length("hr")), needs("days", "WFDuration", Length("days"))] })
        .fixing(&[("WFAdjustOperation", Word("Add"))]),
    step("url_encode", "urlencode", "Encode or decode text for a URL", TEXT, const { &[needs("text", "WFInput", Text), ENCODING] }).fixing(ENCODE),
    step("base64", "base64encode", "Encode or decode Base64", ANY, &[FROM, ENCODING]).fixing(ENCODE),
    step("fetch", "downloadurl", "Get the contents of a URL", ANY, const { &[needs("url", "WFURL", Url), may("method", "WFHTTPMethod",
        Choice(&[("GET", "GET"), ("POST", "POST"), ("PUT", "PUT"), ("PATCH", "PATCH"), ("DELETE", "DELETE")])),
        may("headers", "WFHTTPHeaders", Fields), may("json", "WFJSONValues", Fields).with("WFHTTPBodyType", "JSON")] })
        .like("safari.read", Effect::Send),
    step("open_url", "openurl", "Open a URL", NOTHING, const { &[needs("url", "WFInput", UrlValue)] }).like("safari.open", Effect::Write).in_app(&safari::APP),
    step("get_clipboard", "getclipboard", "Read the clipboard", ANY, &[]).like(READ_CLIPBOARD, Effect::Read),
    step("set_clipboard", "setclipboard", "Copy to the clipboard", NOTHING, const { &[needs("value", "WFInput", Value)] })
        .like("system.set_clipboard", Effect::Write),
    step("notify", "notification", "Show a notification", NOTHING, const { &[
        needs("text", "WFNotificationActionBody", Text), may("title", "WFNotificationActionTitle", Text)] }).like("system.notify", Effect::Write),
    step("speak", "speaktext", "Speak", NOTHING, const { &[needs("text", "WFText", Text)] }).like("system.speak", Effect::Write),
    step("set_volume", "setvolume", "Set the volume, from 0 to 1", NOTHING, const { &[needs("fraction", "WFVolume", Fraction)] })
        .like("system.volume", Effect::Write),
    step("wait", "delay", "Wait", NOTHING, const { &[needs("seconds", "WFDelayTime", Number)] }),
    step("show", "showresult", "Show text and wait for the user", NOTHING, const { &[needs("text", "Text", Text)] }),
    step("alert", "alert", "Show an alert and wait for the user", NOTHING, const { &[
        needs("text", "WFAlertActionMessage", Text), may("title", "WFAlertActionTitle", Text)] }),
    step("ask", "ask", "Ask the user", ANY, const { &[needs("prompt", "WFAskActionPrompt", Text),
        may("type", "WFInputType", Choice(&[("text", "Text"), ("number", "Number"), ("date", "Date")]))] }),
    step("choose", "choosefromlist", "Let the user choose from a list", Gives::Member, &[FROM]),
    step("get_file", "documentpicker.open", "Read a file in iCloud Drive's Shortcuts folder", Gives::One(Kind::File), const { &[needs("path", "WFGetFilePath", Path)] })
        .fixing(&[("WFShowFilePicker", Switch(false)), ("WFFileErrorIfNotFound", Switch(true))]).like("finder.read", Effect::Read).in_app(&finder::APP),
    step("save_file", "documentpicker.save", "Save a new file in iCloud Drive's Shortcuts folder", Gives::One(Kind::File), const { &[
        needs("value", "WFInput", Value), needs("path", "WFFileDestinationPath", NewPath)] })
        .fixing(&[("WFAskWhereToSave", Switch(false)), ("WFSaveFileOverwrite", Switch(false))]).like("finder.copy", Effect::Write).in_app(&finder::APP),
    step("new_reminder", "addnewreminder", "Add a reminder", ANY, const { &[
        TITLE, NOTES, may("due", "WFAlertCustomTime", Date).with("WFAlertEnabled", "Alert")] }).like("reminders.create", Effect::Write).in_app(&reminders::APP),
    step("new_event", "addnewevent", "Add a calendar event", ANY, const { &[
        TITLE, needs("start", "WFCalendarItemStartDate", Date), needs("end", "WFCalendarItemEndDate", Date), NOTES] })
        .fixing(&[("ShowWhenRun", Switch(false))]).like("calendar.create", Effect::Write).in_app(&calendar::APP),
    step("find_reminders", "filter.reminders", "Find reminders by title", Gives::Texts, const { &[may("query", QUERY, Text)] })
        .like("reminders.search", Effect::Read).in_app(&reminders::APP),
    step("find_events", "filter.calendarevents", "Find calendar events by title", Gives::Texts, const { &[may("query", QUERY, Text)] })
        .like("calendar.search", Effect::Read).in_app(&calendar::APP),
    step("shell", "runshellscript", "Run a shell script", TEXT, const { &[needs("script", "Script", Plain), may("input", "Input", Value)] })
        .fixing(&[("Shell", Word("/bin/zsh")), ("InputMode", Word("to stdin"))]).like("script.run", Effect::Script),
    step("applescript", "runapplescript", "Run AppleScript", ANY, const { &[needs("script", "Script", Plain), may("input", "Input", Value)] })
        .like("script.run", Effect::Script),
    step("output", "output", "Stop and give a result", NOTHING, const { &[needs("text", "WFOutput", Text)] }),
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
