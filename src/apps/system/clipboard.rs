//! `system.read_clipboard` and `system.set_clipboard`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{desktop, look};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;
use crate::policy::Plan;

const PLAIN_TEXT: &str = "public.utf8-plain-text";
/// The types with which password managers mark what nobody else should read or keep.
const PRIVATE_MARKS: [&str; 5] = [
    "org.nspasteboard.ConcealedType",
    "org.nspasteboard.TransientType",
    "de.petermaurer.TransientPasteboardType",
    "com.agilebits.onepassword",
    "net.antelle.keeweb",
];

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    text: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Contents {
    text: Option<String>,
    /// The forms in which it is held, such as public.png. None if it is empty.
    types: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Copied {
    characters: usize,
}

pub async fn read(mac: Arc<Mac>, _: Nothing, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy(Effect::Read, "Read the clipboard", async move {
        let mut session = desktop(&mac, &context).await?;
        let before = session
            .all(&["clipboardChanges", "clipboardTypes"].map(look))
            .await?;
        let types: Vec<_> = before[1].items().iter().filter_map(Value::text).collect();
        if types.iter().any(|kind| PRIVATE_MARKS.contains(kind)) {
            return Err(Error::refused(
                "The app that filled the clipboard marked it as private, as password managers do. It was not read, and no setting changes that.",
            ));
        }
        let after = session
            .all(&["clipboardText", "clipboardChanges", "clipboardTypes"].map(look))
            .await?;
        // What was copied in between has not been checked for those marks.
        if after[1..] != before[..] {
            return Err(Error::failed(
                "The clipboard changed while it was read. Try again.",
            ));
        }
        let text = after[0].text().map(str::to_owned);
        if text.is_none() && types.contains(&PLAIN_TEXT) {
            return Err(Error::failed(
                "The clipboard holds text, but macOS did not give it. The user may need to allow pasting from other apps, in System Settings > Privacy & Security.",
            ));
        }
        let note = text
            .is_none()
            .then(|| "The clipboard holds no text.".to_owned());
        let types = types.into_iter().map(str::to_owned).collect();
        Ok(Output::of(&Contents { text, types })
            .with_notes(note)
            .written_by_others())
    });
    plan.caution = Some(super::CLIPBOARD_CAUTION);
    plan.reads_content = true;
    Ok(plan)
}

/// It does not return what it replaces, which would be a read that nobody was asked about.
pub async fn set(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let characters = input.text.chars().count();
    let op = Op::local("setClipboard", json!({"text": input.text})).changing();
    let mut plan = Planned::legacy(
        Effect::Write,
        "Replace what is on the clipboard",
        async move {
            match desktop(&mac, &context).await?.one(op).await? {
                Value::Bool(true) => Ok(Output::of(&Copied { characters })),
                _ => Err(Error::failed(
                    "The clipboard does not hold the text afterwards, and what it held may be gone.",
                )),
            }
        },
    );
    plan.excerpt = Some(Plan::excerpt_of("Text", &input.text));
    Ok(plan)
}
