//! The Automation permission, and the prompt that settles it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::Mac;
use super::config::Automation;
use super::logs::Log;
use super::state::StateFile;

pub enum Consent {
    Granted,
    Denied,
    /// The prompt is up, and nobody answers it.
    Unanswered,
    /// It would take a prompt, and the caller wants none.
    NotAsked,
}

pub fn to_automate(mac: &Mac, id: &str, may_prompt: bool) -> Result<Consent> {
    if may_prompt {
        super::eventkit::on_apple_event(mac, id)?;
    }
    Ok(match mac.config.automation_of(id) {
        Automation::Granted => Consent::Granted,
        Automation::Denied => Consent::Denied,
        Automation::Unanswered if may_prompt => Consent::Unanswered,
        Automation::Unanswered => Consent::NotAsked,
        Automation::Undecided => decide(mac, id, may_prompt)?,
    })
}

/// The user agrees to the first prompt, and is never asked again.
pub(super) fn decide(mac: &Mac, id: &str, may_prompt: bool) -> Result<Consent> {
    let file = StateFile::named(&mac.root, "consents");
    let _lock = file.lock()?;
    let mut agreed: BTreeSet<String> = file.read()?;
    if agreed.insert(id.into()) {
        if !may_prompt {
            return Ok(Consent::NotAsked);
        }
        mac.logs().record(Log::Prompts, &json!({"app": id}))?;
        file.write(&serde_json::to_string(&agreed)?)?;
    }
    Ok(Consent::Granted)
}
