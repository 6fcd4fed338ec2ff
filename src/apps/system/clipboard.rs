//! `system.read_clipboard` and `system.set_clipboard`: reading and replacing the clipboard's text.
//! `system.restore_clipboard`, which only an undo calls, puts back what was replaced.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{READ_CLIPBOARD, desktop, read_op, system_plan};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{Mac, NoInput, changed_meanwhile};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::{Caution, Effect, Plan};

const CAUTION: Caution =
    Caution::Ask("The clipboard can hold a password, or anything else that you copied.");
const SET: &str = "system.set_clipboard";
const RESTORE: &str = "system.restore_clipboard";
/// The most that the journal keeps of an old clipboard, in all its forms together.
const MAX_KEPT_BYTES: usize = 1_000_000;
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
    Action::new(SET, Effect::Write, description, mac, set).keywords("pasteboard copy paste clear")
}

pub fn restore_action(mac: &Arc<Mac>) -> Action {
    let description = "Put back what was on the clipboard.";
    Action::new(RESTORE, Effect::Write, description, mac, restore).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    text: String,
}

/// What the clipboard held. The journal stores it, and no result shows it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Kept {
    /// Each item's forms.
    items: Vec<Vec<Form>>,
    /// It was marked as private, so it was not read and has no `items`.
    was_private: bool,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Form {
    kind: String,
    base64: String,
}

/// The clipboard as it is now.
struct Held {
    text: Option<String>,
    /// The error names what cannot be kept.
    kept: std::result::Result<Kept, &'static str>,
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
    let lost = held(&mut desktop(&mac, &context).await?).await?.kept.err();
    if let Some(lost) = lost {
        plan.add_effect(Effect::Delete)
            .add_target("Lost", format!("The clipboard holds {lost}"));
    }
    Ok(plan.show_excerpt("Text", &input.text).commit(async move {
        let mut session = desktop(&mac, &context).await?;
        let before = held(&mut session).await?;
        // The user may have copied something else while a dialog was open.
        if (before.kept.as_ref()).is_err_and(|now| Some(*now) != lost) {
            return Err(changed_meanwhile());
        }
        if session.one(op).await? != Value::Bool(true) {
            return Err(Error::failed(
                "The clipboard does not hold the text afterwards, and what it held may be gone.",
            ));
        }
        let inverse = match before.text.as_ref() == Some(&input.text) {
            true => Inverse::NOTHING,
            false => before.inverse(State::of(&state(Some(&input.text), true))),
        };
        Ok(Output::new(Copied { characters }).with_inverse(inverse))
    }))
}

async fn restore(mac: Arc<Mac>, kept: Kept, context: Context) -> Result<Planned<Copied>> {
    let mut plan = system_plan(Effect::Write, "Put back what was on the clipboard");
    Ok(plan.acts_as(SET).commit(async move {
        let mut session = desktop(&mac, &context).await?;
        let before = held(&mut session).await?;
        context.check_untouched(RESTORE, || before.state())?;
        let op = Op::local("restoreClipboard", json!({"items": kept.items}));
        session.one(op.changing()).await?;
        let after = held(&mut session).await.map_err(Error::unconfirmed)?;
        let has_items = |now: &Kept| now.items.len() == kept.items.len();
        if !after.kept.as_ref().is_ok_and(has_items) {
            return Err(Error::failed(
                "The clipboard did not take what it had held.",
            ));
        }
        let note = "The clipboard had held something private, which was not kept. It is now empty.";
        let characters = after.text.as_ref().map_or(0, |text| text.chars().count());
        Ok(Output::new(Copied { characters })
            .with_notes(kept.was_private.then_some(note))
            .with_inverse(before.inverse(State::of(&after.state()))))
    }))
}

/// Returns what an undo compares. The journal has only its digest.
fn state(text: Option<&str>, is_readable: bool) -> serde_json::Value {
    json!([text, is_readable])
}

impl Held {
    fn state(&self) -> serde_json::Value {
        let is_readable = self.kept.as_ref().is_ok_and(|kept| !kept.was_private);
        state(self.text.as_deref(), is_readable)
    }

    /// Returns the call that puts this back, as long as the clipboard is as it was `left`.
    fn inverse(&self, left: State) -> Inverse {
        match &self.kept {
            Ok(kept) => Inverse::call(RESTORE, json!(kept)).of("clipboard", "The clipboard", left),
            Err(_) => Inverse::Irreversible,
        }
    }
}

async fn held(session: &mut Session) -> Result<Held> {
    let unread = [&PRIVATE_MARKS[..], &BEYOND_TEXT.map(|(kind, _)| kind)[..]].concat();
    let details = json!({"unread": unread, "limit": MAX_KEPT_BYTES});
    let board @ Value::Record(_) = session.one(Op::local("clipboardItems", details)).await? else {
        return Err(Error::failed(
            "The clipboard could not be read, or changed meanwhile. Try again.",
        ));
    };
    let types = Vec::from_iter(board.field("types").items().iter().filter_map(Value::text));
    let text = board.field("text").text().map(str::to_owned);
    let kept = if let Some((_, name)) = BEYOND_TEXT.iter().find(|(it, _)| types.contains(it)) {
        Err(*name)
    } else if types.iter().any(|kind| PRIVATE_MARKS.contains(kind)) {
        // A password is meant to leave the clipboard soon, so replacing it needs no dialog.
        Ok(Kept {
            items: Vec::new(),
            was_private: true,
        })
    } else if !types.is_empty() && !types.contains(&PLAIN_TEXT) {
        Err("something that is not text")
    } else if !types.is_empty() && text.is_none() {
        Err("text that macOS does not let this server read")
    } else {
        let items = serde_json::from_value(board.field("items").to_json());
        let kept = items.map(|items| Kept {
            items,
            was_private: false,
        });
        kept.map_err(|_| "more than can be kept for an undo")
    };
    Ok(Held { text, kept })
}
