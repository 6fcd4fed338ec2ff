//! `system.notify` and `system.speak`. Their text goes through a pipe, where `ps` cannot show it.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::desktop;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::Op;
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::given;

const MAX_NOTIFICATION_CHARS: usize = 1000;
/// About a quarter of an hour of speech.
const MAX_SPEECH_CHARS: usize = 15_000;
const SPEECH_DEADLINE: Duration = Duration::from_secs(60 * 60);

#[derive(Deserialize, JsonSchema)]
pub struct Notification {
    text: String,
    #[serde(default)]
    title: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Speech {
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Announced {
    characters: usize,
}

pub async fn notify(mac: Arc<Mac>, input: Notification, context: Context) -> Result<Planned> {
    let title = given(&input.title).unwrap_or("Assistant");
    measure("title", title, MAX_NOTIFICATION_CHARS)?;
    let characters = measure("text", &input.text, MAX_NOTIFICATION_CHARS)?;
    let op = Op::local("notify", json!({"text": input.text, "title": title})).changing();
    let mut plan = Planned::legacy(Effect::Write, "Show a notification", async move {
        desktop(&mac, &context).await?.one(op).await?;
        let note = "macOS took the notification, and does not tell whether it showed. A Focus can hide it, and Script Editor must be allowed to notify.";
        Ok(Output::of(&Announced { characters }).with_notes([note.to_owned()]))
    });
    plan.targets.push(("Title", title.to_owned()));
    plan.excerpt = Some(Plan::excerpt_of("Text", &input.text));
    Ok(plan)
}

pub async fn speak(mac: Arc<Mac>, input: Speech, context: Context) -> Result<Planned> {
    let characters = measure("text", &input.text, MAX_SPEECH_CHARS)?;
    // The synthesiser takes what is between `[[` and `]]` for a command.
    let text = input.text.replace('[', "[ ");
    let mut plan = Planned::legacy(Effect::Write, "Say this aloud", async move {
        context.report("Speaking");
        let speaking = mac
            .system
            .program("say")
            .args(["-f", "-"])
            .stdin(text)
            .run_change(SPEECH_DEADLINE);
        let stopped = || Error::new(ErrorKind::Cancelled, "The speech was stopped, as asked.");
        let said = context
            .cancel
            .run_until_cancelled(speaking)
            .await
            .ok_or_else(stopped)??;
        if !said.status.success() {
            return Err(Error::failed(format!(
                "macOS could not say it: {}",
                said.complaint()
            )));
        }
        Ok(Output::of(&Announced { characters }))
    });
    plan.excerpt = Some(Plan::excerpt_of("Text", &input.text));
    Ok(plan)
}

fn measure(argument: &str, text: &str, most: usize) -> Result<usize> {
    given(text)
        .map(|text| text.chars().count())
        .filter(|count| *count <= most)
        .ok_or_else(|| Error::bad_input(format!("`{argument}` must hold 1 to {most} characters.")))
}
