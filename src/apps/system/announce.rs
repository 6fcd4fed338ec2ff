//! `system.notify` and `system.speak`. Their text goes through a pipe, where `ps` cannot show it.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{desktop, system_plan};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;
use crate::policy::Effect;
use crate::text::given;

const MAX_NOTIFICATION_CHARS: usize = 1000;
/// This is about a quarter of an hour of speech.
const MAX_SPEECH_CHARS: usize = 15_000;
const SPEECH_DEADLINE: Duration = Duration::from_secs(60 * 60);

pub fn notify_action(mac: &Arc<Mac>) -> Action {
    let description = "Show a notification on the Mac now.";
    Action::new("system.notify", Effect::Write, description, mac, notify)
        .keywords("banner popup toast screen")
}

pub fn speak_action(mac: &Arc<Mac>) -> Action {
    let description = "Say some text aloud.";
    Action::new("system.speak", Effect::Write, description, mac, speak)
        .keywords("speech voice loud pronounce announce narrate tts")
}

#[derive(Deserialize, JsonSchema)]
struct Notification {
    text: String,
    #[serde(default)]
    title: String,
}

#[derive(Deserialize, JsonSchema)]
struct Speech {
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct Announced {
    characters: usize,
}

async fn notify(
    mac: Arc<Mac>,
    input: Notification,
    context: Context,
) -> Result<Planned<Announced>> {
    let title = given(&input.title).unwrap_or("Assistant");
    checked_length("title", title, MAX_NOTIFICATION_CHARS)?;
    let characters = checked_length("text", &input.text, MAX_NOTIFICATION_CHARS)?;
    let op = Op::local("notify", json!({"text": input.text, "title": title})).changing();
    let mut plan = system_plan(Effect::Write, "Show a notification");
    plan.add_target("Title", title)
        .show_excerpt("Text", &input.text);
    Ok(plan.commit(async move {
        desktop(&mac, &context).await?.one(op).await?;
        let note = "macOS took the notification, and does not tell whether it showed. A Focus \
                    can hide it, and Script Editor must be allowed to notify.";
        let output = Output::new(Announced { characters }).with_notes([note]);
        Ok(output.with_inverse(Inverse::NOTHING))
    }))
}

async fn speak(mac: Arc<Mac>, input: Speech, context: Context) -> Result<Planned<Announced>> {
    let characters = checked_length("text", &input.text, MAX_SPEECH_CHARS)?;
    // The synthesiser takes what is between `[[` and `]]` for a command.
    let text = input.text.replace('[', "[ ");
    let mut plan = system_plan(Effect::Write, "Say this aloud");
    Ok(plan.show_excerpt("Text", &input.text).commit(async move {
        context.set_status("Speaking");
        let speaking = mac
            .system
            .program("say")
            .args(["-f", "-"])
            .stdin(text)
            .run_change(SPEECH_DEADLINE);
        let stopped = || Error::cancelled("The speech was stopped, as asked.");
        let said = context
            .cancel
            .run_until_cancelled(speaking)
            .await
            .ok_or_else(stopped)??;
        said.require_success("macOS could not say it")?;
        Ok(Output::new(Announced { characters }).with_inverse(Inverse::NOTHING))
    }))
}

fn checked_length(argument: &str, text: &str, max: usize) -> Result<usize> {
    given(text)
        .map(|text| text.chars().count())
        .filter(|count| *count <= max)
        .ok_or_else(|| Error::bad_input(format!("`{argument}` must hold 1 to {max} characters.")))
}
