//! The readers of `osascript`'s results and errors.

use proptest::prelude::*;
use shortcuts_mcp::macos::ScriptFailure;
use shortcuts_mcp::macos::source_form::{Value, parse};

const TRICKY: &str = "[a-z \"\\\\|{},:«»é🎵\n\r\tnrt]{0,12}";

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Missing),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Integer),
        prop::num::f64::NORMAL.prop_map(Value::Real),
        TRICKY.prop_map(Value::Text),
        any::<String>().prop_map(Value::Text),
        TRICKY.prop_map(Value::File),
        TRICKY.prop_map(Value::Date),
        ("[A-Za-z ]{4}", any::<Vec<u8>>()).prop_map(|(kind, bytes)| Value::Data { kind, bytes }),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::List),
            prop::collection::vec(
                (prop_oneof![TRICKY, "[a-z]{1,5}( [a-z]{1,5})?"], inner),
                1..5
            )
            .prop_map(Value::Record),
        ]
    })
}

fn print(value: &Value, escape_breaks: bool) -> String {
    let quote = |text: &str, mark: char| {
        let text = text
            .replace('\\', "\\\\")
            .replace(mark, &format!("\\{mark}"));
        let text = if escape_breaks {
            text.replace('\n', "\\n")
                .replace('\r', "\\r")
                .replace('\t', "\\t")
        } else {
            text
        };
        format!("{mark}{text}{mark}")
    };
    let braces = |items: Vec<String>| format!("{{{}}}", items.join(", "));
    let key = |key: &str| {
        let is_bare = !key.is_empty()
            && key.trim() == key
            && key.chars().all(|c| c.is_ascii_lowercase() || c == ' ');
        if is_bare {
            key.to_owned()
        } else {
            quote(key, '|')
        }
    };
    match value {
        Value::Missing => "missing value".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => format!("{number:E}"),
        Value::Text(text) => quote(text, '"'),
        Value::File(path) => format!("alias {}", quote(path, '"')),
        Value::Date(text) => format!("date {}", quote(text, '"')),
        Value::Data { kind, bytes } => format!("«data {kind}{}»", hex::encode_upper(bytes)),
        Value::Term(term) => term.clone(),
        Value::List(items) => braces(
            items
                .iter()
                .map(|item| print(item, escape_breaks))
                .collect(),
        ),
        Value::Record(fields) => braces(
            fields
                .iter()
                .map(|(name, item)| format!("{}:{}", key(name), print(item, escape_breaks)))
                .collect(),
        ),
    }
}

proptest! {
    #![proptest_config(crate::support::seeded())]

    #[test]
    fn any_value_survives_printing_and_parsing(value in values(), escape_breaks: bool) {
        prop_assert_eq!(parse(&print(&value, escape_breaks)), Ok(value));
    }

    #[test]
    fn a_list_cut_short_is_an_error(value in values(), cut: prop::sample::Index) {
        let source: Vec<char> = print(&Value::List(vec![value]), false).chars().collect();
        let start: String = source[..1 + cut.index(source.len() - 1)].iter().collect();
        prop_assert!(parse(&start).is_err(), "{start}");
    }

    #[test]
    fn whatever_parses_means_the_same_when_printed_again(source in "[a1 \"\\\\|{},:«»é]{0,24}") {
        if let Ok(value) = parse(&source) {
            prop_assert_eq!(parse(&print(&value, false)), Ok(value));
        }
    }

    #[test]
    fn only_the_last_number_classifies_an_error(message in "x[a-z()0-9\n -]{0,30}x", number: i32) {
        let failure = ScriptFailure::parse(&format!("a warning (7)\n4:9: execution error: {message} ({number})\n"));
        prop_assert_eq!(failure, Some(ScriptFailure { number, message }));
    }
}

#[test]
fn references_and_constants_are_kept_as_printed() {
    let reference = "shortcut \"a, b}\" of application \"Shortcuts Events\"";
    let items = vec![
        Value::Term(reference.into()),
        Value::Term("«class a,b»".into()),
        Value::Real(1.0e10),
        Value::File("HD:a".into()),
    ];
    assert_eq!(
        parse(&format!(
            "{{{reference}, «class a,b», 1.0E+10, file \"HD:a\"}}"
        )),
        Ok(Value::List(items))
    );
}

#[test]
fn deep_nesting_is_refused_without_exhausting_the_stack() {
    assert!(parse(&"{".repeat(1_000_000)).is_err());
}
