//! The commands that `osascript` carries out itself, without another app.

use std::io::ErrorKind;

use serde_json::json;

use super::{dates, operators, print, vocabulary};
use crate::apps::value::{Key, Value};
use crate::apps::{CommandTerm, Fault, Parameters};
use crate::mac::config::DialogAnswer;
use crate::mac::logs::Log;
use crate::mac::messages::Message;
use crate::mac::{Mac, strike};
use crate::not_modelled;

pub const COMMANDS: &[CommandTerm] = &[
    CommandTerm {
        name: "activate",
        takes_direct_parameter: false,
        labels: &[],
    },
    CommandTerm {
        name: "current date",
        takes_direct_parameter: false,
        labels: &[],
    },
    CommandTerm {
        name: "read",
        takes_direct_parameter: true,
        labels: &["as"],
    },
    CommandTerm {
        name: "display dialog",
        takes_direct_parameter: true,
        labels: &[
            "buttons",
            "cancel button",
            "default button",
            "giving up after",
            "with icon",
            "with title",
        ],
    },
];

const MOST_BUTTONS: usize = 3;

pub fn perform(
    mac: &Mac,
    command: &str,
    direct: Option<Value>,
    parameters: &Parameters,
) -> Result<Option<Value>, Fault> {
    match (command, direct) {
        ("activate", None) => Ok(None),
        ("current date", None) => Ok(Some(dates::now())),
        ("read", Some(file)) => read(mac, &file, parameters).map(Some),
        ("display dialog", Some(text)) => display_dialog(mac, &text, parameters).map(Some),
        _ => Err(not_modelled(format!("the command “{command}”")).into()),
    }
}

fn read(mac: &Mac, file: &Value, parameters: &Parameters) -> Result<Value, Fault> {
    let (Value::File(path) | Value::Alias(path)) = file else {
        return Err(not_modelled("reading anything but a file or an alias").into());
    };
    if !matches!(
        parameters.get("as"),
        Some(Value::Constant(vocabulary::UTF8))
    ) {
        return Err(not_modelled("reading a file in a legacy encoding").into());
    }
    match std::fs::read_to_string(path) {
        Ok(text) if text.is_empty() => Err(Fault::new(mac, -39, Message::EndOfFile)),
        Ok(text) => Ok(Value::text(&text)),
        Err(error) => Err(match error.kind() {
            ErrorKind::NotFound => {
                Fault::new(mac, -43, Message::FileNotFound(&print::hfs_path(path)))
            }
            ErrorKind::InvalidData => Fault::new(mac, -1700, Message::UnreadableData),
            _ => not_modelled(format!("reading {}: {error}", path.display())).into(),
        }),
    }
}

fn display_dialog(mac: &Mac, text: &Value, parameters: &Parameters) -> Result<Value, Fault> {
    let optional_text = |label| parameters.get(label).map(text_of).transpose();
    let buttons = match parameters.get("buttons") {
        None => vec!["Cancel", "OK"],
        Some(Value::List(titles)) => titles.iter().map(text_of).collect::<Result<_, _>>()?,
        Some(title) => vec![text_of(title)?],
    };
    let default = optional_text("default button")?;
    let cancel = optional_text("cancel button")?;
    let all_exist = default
        .iter()
        .chain(&cancel)
        .all(|title| buttons.contains(title));
    if !all_exist || !(1..=MOST_BUTTONS).contains(&buttons.len()) {
        return Err(Fault::new(mac, -50, Message::ParameterError));
    }
    match parameters.get("with icon") {
        None => {}
        Some(Value::Constant(icon)) if vocabulary::ICONS.contains(icon) => {}
        Some(_) => return Err(not_modelled("this icon for a dialog").into()),
    }
    let patience = parameters.get("giving up after");
    let patience = patience
        .map(|seconds| operators::to_integer(mac, seconds))
        .transpose()?;
    let entry = json!({
        "text": text_of(text)?,
        "buttons": buttons,
        "default": default,
        "title": optional_text("with title")?,
    });
    mac.logs().record(Log::Dialogs, &entry)?;

    let pressed = await_answer(mac, &buttons, patience)?;
    if pressed == Some(cancel.unwrap_or("Cancel")) {
        return Err(Fault::new(mac, -128, Message::UserCanceled));
    }
    let button = (
        Key::Term("button returned"),
        Value::text(pressed.unwrap_or("")),
    );
    let gave_up = patience.map(|_| (Key::Term("gave up"), Value::Boolean(pressed.is_none())));
    Ok(Value::record([button].into_iter().chain(gave_up)))
}

/// The button that the user presses, or `None` when the dialog gives up.
fn await_answer<'a>(
    mac: &Mac,
    buttons: &[&'a str],
    patience: Option<i64>,
) -> anyhow::Result<Option<&'a str>> {
    let mut reread = None;
    loop {
        match &reread.as_ref().unwrap_or(mac).config.dialog {
            DialogAnswer::Button(title) => match buttons.iter().find(|it| *it == title) {
                Some(button) => return Ok(Some(button)),
                None => anyhow::bail!(
                    "mac.json presses {title:?}, but the dialog's buttons are {buttons:?}"
                ),
            },
            DialogAnswer::NoAnswer if patience > Some(0) => return Ok(None),
            DialogAnswer::NoAnswer | DialogAnswer::Hang => strike::hang(),
            DialogAnswer::Wait => std::thread::sleep(std::time::Duration::from_millis(20)),
        }
        reread = Some(Mac::open(&mac.root)?);
    }
}

fn text_of(value: &Value) -> Result<&str, Fault> {
    match value {
        Value::Text(text) => Ok(text),
        _ => Err(not_modelled("a dialog's text, title or button that is not text").into()),
    }
}
