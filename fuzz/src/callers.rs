//! What a model or a user writes in an argument or a setting.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde_json::{Value, json};
use shortcuts_mcp::action::read_arguments;
use shortcuts_mcp::apps::eventkit::Rule;
use shortcuts_mcp::apps::eventkit::alarm;
use shortcuts_mcp::apps::eventkit::alarm::Alarm;
use shortcuts_mcp::fuzzing::{Area, Birthdays, RequestScanner, path_from};
use shortcuts_mcp::macos::apple_events::Path;
use shortcuts_mcp::policy::Policy;
use shortcuts_mcp::settings::List;
use shortcuts_mcp::text::dates;
use shortcuts_mcp::text::dates::Direction;
use shortcuts_mcp::text::handle::{e164, same as same_handle};
use shortcuts_mcp::text::url::WebAddress;

use crate::{assert_brief, on_text};

/// Just before the clocks go forward.
static NOW: LazyLock<ZonedDateTime> = LazyLock::new(|| {
    let zone = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").expect("a zone");
    let now: Timestamp = "2027-03-13T07:30:00Z".parse().expect("a time");
    now.to_zoned_datetime(zone)
});

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let row =
        json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
    json!({"type": "object", "properties": {
        "text": {"type": "string"},
        "mode": {"type": "string", "enum": ["on", "off"]},
        "limit": {"type": "integer", "minimum": 1, "maximum": 100},
        "size": {"type": "number"},
        "dry_run": {"type": "boolean"},
        "ids": {"type": "array", "items": {"type": "string"}},
        "rows": {"type": "array", "items": row},
    }})
});

pub fn address(bytes: &[u8]) {
    on_text(bytes, &[web_address, phone_number]);
}

pub fn dates(bytes: &[u8]) {
    on_text(bytes, &[period, repeat, alarm, birthdays]);
}

pub fn arguments(bytes: &[u8]) {
    on_text(bytes, &[request, coercion, rules, range, object_path]);
}

/// A browser goes to the host that the user was shown.
fn web_address(text: &str) {
    let address = match WebAddress::parse(text) {
        Ok(address) => address,
        Err(error) => return assert_brief(&error),
    };
    assert!(address.url.bytes().all(|byte| byte.is_ascii_graphic()));
    if let Ok(url) = url::Url::parse(&address.url) {
        assert!(["http", "https"].contains(&url.scheme()) && url.username().is_empty());
        let host = url.host_str().map(|host| host.trim_end_matches('.'));
        assert_eq!(host, Some(&*address.host));
    }
    // Punycode can make a host too long to be read again.
    if let Ok(again) = WebAddress::parse(&address.url) {
        assert_eq!((again.url, again.host), (address.url, address.host));
    }
}

fn phone_number(text: &str) {
    let (one, other) = text.split_once('|').unwrap_or((text, ""));
    assert_eq!(same_handle(one, other), same_handle(other, one));
    match e164(one, other.parse().ok()) {
        Ok(number) => {
            let digits = number.strip_prefix('+').expect("a plus");
            assert!(digits.bytes().all(|byte| byte.is_ascii_digit()));
        }
        Err(error) => assert_brief(&error),
    }
}

fn period(text: &str) {
    let facing = [Direction::Past, Direction::Future][text.len() % 2];
    let period = match dates::parse(text, &NOW, facing) {
        Ok(period) => period,
        Err(error) => return assert_brief(&error),
    };
    assert!(period.start <= period.end);
    if (1000..9999).contains(&period.start.year()) {
        let shown = dates::local_iso(&period.start);
        let again = dates::parse(&shown, &NOW, facing).expect("our own form");
        assert_eq!(dates::local_iso(&again.start), shown);
    }
}

fn repeat(text: &str) {
    let Some(rule) = Rule::parse(text).ok().or_else(|| Rule::from_text(text)) else {
        return;
    };
    let shown = rule.to_string();
    let again = Rule::from_text(&shown).map(|rule| rule.to_string());
    assert_eq!(again, Some(shown));
    let (from, to) = (NOW.timestamp(), NOW.timestamp() + (400 * 24).hours());
    let starts = rule.starts(&NOW, from, to);
    assert_eq!(starts.first(), Some(&from));
    assert!(starts.is_sorted_by(|one, next| one < next) && starts.last() <= Some(&to));
}

/// An alarm is removed by the words that it is shown in.
fn alarm(text: &str) {
    if let Ok(read) = Alarm::parse(text, NOW.date())
        && read.at.is_none()
    {
        let shown = alarm::describe(std::slice::from_ref(&read)).concat();
        let again = Alarm::parse(&shown, NOW.date()).ok();
        assert!(read.offset == 0 || again == Some(read), "{shown}");
    }
}

fn birthdays(text: &str) {
    // It tries every day of a year, so it gets only a share of the inputs.
    if text.len() % 16 == 5
        && let Err(error) = Birthdays::parse(text, &NOW)
    {
        assert_brief(&error);
    }
}

/// Whatever the parameters hold, and wherever the line is cut, the id and the depth are found.
fn request(text: &str) {
    let params = serde_json::from_str(text).unwrap_or_else(|_| json!([text]));
    let request = json!({"params": {"input": params}, "id": 7});
    let line = request.to_string();
    let mut outline = RequestScanner::default();
    for piece in line.as_bytes().chunks(1 + text.len() % 9) {
        outline.add(piece);
    }
    assert_eq!(json!(outline.id()), 7);
    assert_eq!(outline.excess().is_some(), depth(&request) > 100);
    outline.add(text.as_bytes());
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// What comes out fits the schema, and text is left as it is.
fn coercion(text: &str) {
    let read = |given| read_arguments::<Value>(&SCHEMA, given);
    assert_eq!(read(json!({"text": text})).expect("text")["text"], text);
    let fields = match read(json!(text)) {
        Ok(Value::Object(fields)) => fields,
        Ok(other) => panic!("{other}"),
        Err(error) => return assert_brief(&error),
    };
    for (name, value) in &fields {
        let all =
            |fits: fn(&Value) -> bool| value.as_array().is_some_and(|all| all.iter().all(fits));
        let fits = match name.as_str() {
            "text" => value.is_string(),
            "mode" => value == "on" || value == "off",
            "limit" => matches!(value.as_u64(), Some(1..=100)),
            "size" => value.is_number(),
            "dry_run" => value.is_boolean(),
            "ids" => all(Value::is_string),
            "rows" => all(|row| row["name"].is_string()),
            _ => false,
        };
        assert!(fits, "{name}: {value}");
    }
}

/// A rule that can allow can deny.
fn rules(text: &str) {
    let Ok(list) = text.parse::<List>() else {
        return;
    };
    assert!(list.iter().all(|entry| !entry.is_empty()));
    let ids = ["mail.send", "mail.search", "script.run", "intent.*"];
    let allows = Policy::new(&list, &[], &[], &ids).is_ok();
    assert!(!allows || Policy::new(&[], &[], &list, &ids).is_ok());
}

fn range(text: &str) {
    let whole = Area {
        rows: 0..20,
        columns: 0..30,
    };
    match Area::parse(text, &whole) {
        Ok(area) => {
            assert!(area.size() > 0);
            assert_eq!(Area::parse(&area.to_string(), &whole).ok(), Some(area));
        }
        Err(error) => assert_brief(&error),
    }
}

/// A `ref` in a result leads back to its object, whatever that is called.
fn object_path(text: &str) {
    if let Err(error) = path_from(text) {
        assert_brief(&error);
    }
    let shown = Path::app().to("a").named(text).to("b").id(text).to_string();
    let steps = ["a", "b"].map(|term| (term, Some(text.to_owned())));
    assert_eq!(path_from(&shown).expect("our own form"), steps);
}
