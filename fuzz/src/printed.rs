//! What `osascript`, the JXA worker and `shortcuts list` print.

use shortcuts_mcp::fuzzing::{Failure, ListedShortcut, effect_in, is_wrapper};
use shortcuts_mcp::macos::ScriptFailure;
use shortcuts_mcp::macos::apple_events::Path;
use shortcuts_mcp::macos::source_form::{Value, parse};
use shortcuts_mcp::policy::Effect;
use shortcuts_mcp::scripts::{Source, string_literal};
use shortcuts_mcp::shortcuts::{checked_title, created_name, wrapper_name};
use shortcuts_mcp::text::replace_lone_surrogates;

use crate::on_text;

const ID: &str = "01234567-89AB-CDEF-0123-456789ABCDEF";

pub fn printed(bytes: &[u8]) {
    surrogates(bytes);
    on_text(bytes, &[source_form, error_line, specifier, listing, marks]);
}

fn source_form(text: &str) {
    if let Ok(value) = parse(text)
        && let Some(again) = written(&value)
    {
        assert_eq!(parse(&again), Ok(value));
    }
    let texts = Value::List(vec![Value::Text(text.to_owned()); 2]);
    assert_eq!(parse(&written(&texts).expect("no term")), Ok(texts));
}

/// None if it holds a term, which has no form but the one that it came in.
fn written(value: &Value) -> Option<String> {
    let braced = |parts: Option<Vec<String>>| Some(format!("{{{}}}", parts?.join(", ")));
    let field = |(key, value): &(String, Value)| {
        let key = key.replace('\\', "\\\\").replace('|', "\\|");
        Some(format!("|{key}|:{}", written(value)?))
    };
    match value {
        Value::Missing => Some("missing value".to_owned()),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Real(number) => Some(format!("{number:?}")),
        Value::Text(text) => Some(string_literal(text)),
        Value::File(path) => Some(format!("alias {}", string_literal(path))),
        Value::Date(date) => Some(format!("date {}", string_literal(date))),
        Value::List(items) => braced(items.iter().map(written).collect()),
        Value::Record(fields) => braced(fields.iter().map(field).collect()),
        Value::Data { .. } | Value::Term(_) => None,
    }
}

/// No message can pass for another error number.
fn error_line(text: &str) {
    let code = Source::AppleScript(text.to_owned());
    if let Some(failure) = Failure::read(text, "/a".as_ref(), &code) {
        assert!(failure.explain().message.chars().count() < 3_000);
    }
    let failure = ScriptFailure::parse(&format!("1:2: execution error: {text} (-1753)\n"));
    assert_eq!(failure.map(|failure| failure.number), Some(-1753));
}

fn specifier(text: &str) {
    if let Some(path) = Path::from_display(text) {
        assert!(path.to_string().len() <= 100 * text.len());
    }
    let shown = format!("Application(\"A\").b.byName({})", string_literal(text));
    let path = Path::app().to("b").named(text);
    assert_eq!(Path::from_display(&shown), Some(path));
}

fn listing(text: &str) {
    let entries = ListedShortcut::all_with_ids(text);
    assert!(entries.len() <= text.lines().count());
    if !text.contains('\n') {
        let entries = ListedShortcut::all_with_ids(&format!("{text} ({ID})\n").repeat(2));
        let read = Vec::from_iter(entries.iter().map(|entry| (&*entry.name, entry.key())));
        assert_eq!(read, [(text, ID); 2]);
    }
}

/// No title can change what its mark says.
fn marks(text: &str) {
    let wrapper = wrapper_name(text, 1);
    assert!(is_wrapper(&wrapper) && effect_in(&wrapper).is_none());
    assert!(wrapper.len() < 245 && !wrapper.contains('/'));
    if let Ok(title) = checked_title(text) {
        let name = created_name(title, Effect::Read);
        assert!(effect_in(&name) == Some(Effect::Read) && !is_wrapper(&name));
    }
}

fn surrogates(bytes: &[u8]) {
    let mut mended = bytes.to_vec();
    replace_lone_surrogates(&mut mended);
    if serde_json::from_slice::<serde_json::Value>(bytes).is_ok() {
        assert_eq!(mended, bytes);
    }
    if str::from_utf8(bytes).is_ok()
        && bytes.starts_with(b"\"")
        && serde_json::from_slice::<&serde_json::value::RawValue>(bytes).is_ok()
    {
        assert!(serde_json::from_slice::<String>(&mended).is_ok());
    }
}
