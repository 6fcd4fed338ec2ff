//! Shortcuts Events, the faceless app that runs shortcuts for scripts.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::value::Value;
use super::{App, CommandTerm, Event, Fault, KeyForm};
use crate::library::content::{Content, Input};
use crate::library::run::{self, Outcome};
use crate::mac::config::Doubt;
use crate::mac::messages::Message;
use crate::mac::state::StateFile;
use crate::mac::{Mac, bundles, cost};
use crate::{library, not_modelled};

pub const APP: App = App {
    id: bundles::SHORTCUTS_EVENTS,
    name: "Shortcuts Events",
    classes: &["shortcut"],
    commands: &[CommandTerm {
        name: "run",
        takes_direct_parameter: true,
        labels: &["with input"],
    }],
    handle: run_shortcut,
};

fn run_shortcut(mac: &Mac, event: &Event) -> Result<Value, Fault> {
    let asked = Instant::now();
    let in_turn = mac.config.has(Doubt::EventsRunInTurn);
    let turn = in_turn.then(|| StateFile::named(&mac.root, "shortcuts-events").lock());
    let _turn = turn.transpose()?;
    let waited = if in_turn {
        asked.elapsed()
    } else {
        Duration::ZERO
    };
    let Some(timeout) = event.timeout.checked_sub(waited) else {
        return Err(APP.timed_out(mac));
    };
    let found = match event.target.form {
        KeyForm::Name => library::by_name(mac, &event.target.key)?,
        KeyForm::Id => library::by_id(mac, &event.target.key)?,
    };
    let Some(shortcut) = found else {
        APP.log(mac, event, cost::REFUSED_EVENT)?;
        return Err(APP.cannot_get(mac, &event.target.to_string()));
    };
    if mac.config.has(Doubt::EventsAwaitConsent) {
        APP.log(mac, event, event.timeout)?;
        return Err(APP.timed_out(mac));
    }
    let is_text = matches!(
        event.parameters.get("with input"),
        None | Some(Value::Text(_))
    );
    if !is_text && mac.config.has(Doubt::EventsTakeOnlyText) {
        APP.log(mac, event, cost::REFUSED_EVENT)?;
        return Err(APP.error(mac, -1700, "Can’t make some data into the expected type."));
    }
    let is_dropped = |result: &Content| {
        mac.config.has(Doubt::EventsDropObjects)
            && matches!(result, Content::File(_) | Content::Dictionary(_))
    };
    let input = match event.parameters.get("with input") {
        None => Vec::new(),
        Some(Value::List(items)) => items.iter().map(to_input).collect::<Result<_>>()?,
        Some(item) => vec![to_input(item)?],
    };
    APP.log(mac, event, cost::of_running(shortcut).min(event.timeout))?;
    match run::through_events(mac, shortcut, input, timeout)? {
        None => Err(APP.timed_out(mac)),
        Some(Outcome::Results(results)) if results.iter().all(is_dropped) => Ok(Value::Missing),
        Some(Outcome::Results(results)) => Ok(to_list(results)?),
        Some(Outcome::Failed { number, message }) => Err(APP.error(mac, number, &message)),
        Some(Outcome::Cancelled) => Err(APP.error(mac, -128, &mac.say(Message::UserCanceled))),
        Some(Outcome::Garbage(text)) => Err(Fault::Garbage(text)),
    }
}

fn to_input(value: &Value) -> Result<Input> {
    match value {
        Value::Text(text) => Ok(Input::Text(String::from(&**text))),
        Value::File(path) | Value::Alias(path) => Ok(Input::File(path.clone())),
        _ => Err(not_modelled("a shortcut's input other than text and files")),
    }
}

fn to_list(results: Vec<Content>) -> Result<Value> {
    let values: Result<Vec<_>> = results.into_iter().map(to_value).collect();
    Ok(Value::list(values?))
}

fn to_value(content: Content) -> Result<Value> {
    Ok(match content {
        Content::Text(text) => Value::text(&text),
        Content::Number(number) => Value::from_json(number.into()),
        Content::Boolean(boolean) => Value::Boolean(boolean),
        Content::Date(text) => Value::Date(text),
        Content::List(items) => to_list(items)?,
        Content::Dictionary(fields) => Value::from_json(fields.into()),
        Content::File(path) => Value::Alias(path),
        Content::Data { type_code, file } => {
            ensure!(
                type_code.chars().count() == 4,
                "the data type {type_code:?} is not four characters long"
            );
            let bytes = std::fs::read(&file)
                .with_context(|| format!("cannot read {}", file.display()))?
                .into();
            Value::Data { type_code, bytes }
        }
    })
}
