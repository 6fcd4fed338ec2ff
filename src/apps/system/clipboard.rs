//! `system.read_clipboard` and `system.set_clipboard`: reading and replacing the clipboard's text.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{READ_CLIPBOARD, desktop, read_op, system_plan};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Mac, NoInput, changed_meanwhile};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::{Caution, Effect, Plan};

const CAUTION: Caution =
    Caution::Ask("The clipboard can hold a password, or anything else that you copied.");
const PLAIN_TEXT: &str = "public.utf8-plain-text";
/// The types with which password managers mark what nobody else should read or keep.
const PRIVATE_MARKS: [&str; 5] = [
    "org.nspasteboard.ConcealedType",
    "org.nspasteboard.TransientType",
    "de.petermaurer.TransientPasteboardType",
    "com.agilebits.onepassword",
    "net.antelle.keeweb",
];
/// The types of what text cannot stand in for, even if the clipboard has a text beside it.
const BEYOND_TEXT: [(&str, &str); 7] = [
    ("public.file-url", "files"),
    ("NSFilenamesPboardType", "files"),
    ("public.png", "a picture"),
    ("public.tiff", "a picture"),
    ("public.jpeg", "a picture"),
    ("public.heic", "a picture"),
    ("com.compuserve.gif", "a picture"),
];

pub fn read_action(mac: &Arc<Mac>) -> Action {
    let description = "Read the text on the clipboard.";
    Action::new(READ_CLIPBOARD, Effect::Read, description, mac, read)
        .keywords("pasteboard copied paste")
}

pub fn set_action(mac: &Arc<Mac>) -> Action {
    let description = "Put text on the clipboard, in place of what is there.";
    Action::new("system.set_clipboard", Effect::Write, description, mac, set)
        .keywords("pasteboard copy paste clear")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    text: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Contents {
    text: Option<String>,
    /// The forms in which it is held, such as public.png. None if it is empty.
    types: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Copied {
    characters: usize,
}

async fn read(mac: Arc<Mac>, _: NoInput, context: Context) -> Result<Planned<Contents>> {
    let mut plan = Plan::new(Effect::Read, "Read the clipboard");
    Ok(plan.add_caution(Some(CAUTION)).commit(async move {
        let mut session = desktop(&mac, &context).await?;
        let before = session
            .all(&["clipboardChanges", "clipboardTypes"].map(read_op))
            .await?;
        let types: Vec<_> = before[1].items().iter().filter_map(Value::text).collect();
        if types.iter().any(|kind| PRIVATE_MARKS.contains(kind)) {
            return Err(Error::refused(
                "The app that filled the clipboard marked it as private, as password managers \
                 do. It was not read, and no setting changes that.",
            ));
        }
        let after = session
            .all(&["clipboardText", "clipboardChanges", "clipboardTypes"].map(read_op))
            .await?;
        // Anything copied between the two reads has not been checked for the private marks.
        if after[1..] != before[..] {
            return Err(Error::failed(
                "The clipboard changed while it was read. Try again.",
            ));
        }
        let text = after[0].text().map(str::to_owned);
        if text.is_none() && types.contains(&PLAIN_TEXT) {
            return Err(Error::failed(
                "The clipboard holds text, but macOS did not give it. The user may need to allow \
                 pasting from other apps, in System Settings > Privacy & Security.",
            ));
        }
        let note = text.is_none().then_some("The clipboard holds no text.");
        let types = types.into_iter().map(str::to_owned).collect();
        Ok(Output::new(Contents { text, types }).with_notes(note))
    }))
}

/// Plans to replace the clipboard. The old contents are not returned, as that would be a read that
/// nobody was asked about.
async fn set(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Copied>> {
    let characters = input.text.chars().count();
    let op = Op::local("setClipboard", json!({"text": input.text})).changing();
    let mut plan = system_plan(Effect::Write, "Replace what is on the clipboard");
    let lost = beyond_text(&mut desktop(&mac, &context).await?).await?;
    if let Some(lost) = lost {
        plan.add_effect(Effect::Delete)
            .add_target("Lost", format!("The clipboard holds {lost}"));
    }
    Ok(plan.show_excerpt("Text", &input.text).commit(async move {
        let mut session = desktop(&mac, &context).await?;
        // The user may have copied something else while a dialog was open.
        if (beyond_text(&mut session).await?).is_some_and(|now| Some(now) != lost) {
            return Err(changed_meanwhile());
        }
        if session.one(op).await? != Value::Bool(true) {
            return Err(Error::failed(
                "The clipboard does not hold the text afterwards, and what it held may be gone.",
            ));
        }
        Ok(Output::new(Copied { characters }).with_inverse(Inverse::Irreversible))
    }))
}

/// Says what the clipboard holds, unless that is only text or nothing.
async fn beyond_text(session: &mut Session) -> Result<Option<&'static str>> {
    let types = session.one(read_op("clipboardTypes")).await?;
    let has = |wanted| types.items().iter().any(|kind| kind.text() == Some(wanted));
    let known = BEYOND_TEXT.iter().find(|(kind, _)| has(*kind));
    let has_no_text = !types.items().is_empty() && !has(PLAIN_TEXT);
    Ok((known.map(|(_, name)| *name)).or(has_no_text.then_some("something that is not text")))
}
