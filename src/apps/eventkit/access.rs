//! EventKit's permission, which is separate from Automation and often withheld without a prompt.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{Entity, SCRIPT};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::check::Check;
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::{Op, Session};
use crate::macos::responsible;
use crate::macos::responsible::Responsible;

/// Nothing tells whether a prompt is showing. A call must still have time for the other route.
pub(super) const CALL_WAIT: Duration = Duration::from_secs(15);
const DOCTOR_WAIT: Duration = Duration::from_secs(40);
const POLL_SECONDS: f64 = 0.2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Access {
    Undecided,
    Restricted,
    Denied,
    Full,
    WriteOnly,
}

pub(super) struct Kit {
    pub session: Session,
    entity: Entity,
}

impl Kit {
    pub async fn open(mac: &Mac, entity: Entity, context: &Context) -> Result<Self> {
        Self::in_worker("EventKit", mac, entity, context).await
    }

    async fn in_worker(name: &str, mac: &Mac, entity: Entity, context: &Context) -> Result<Self> {
        let session = mac
            .engine
            .local_session(name, Some(SCRIPT), &context.cancel)
            .await?;
        Ok(Self { session, entity })
    }

    /// After `wait` seconds. It never prompts.
    pub async fn access(&mut self, wait: f64) -> Result<Access> {
        let op = Op::local(
            "accessStatus",
            json!({"entity": self.entity as u8, "wait": wait}),
        );
        match self.session.one(op).await?.number() {
            Some(0.0) => Ok(Access::Undecided),
            Some(1.0) => Ok(Access::Restricted),
            Some(2.0) => Ok(Access::Denied),
            Some(3.0) => Ok(Access::Full),
            Some(4.0) => Ok(Access::WriteOnly),
            _ => Err(unreadable()),
        }
    }

    /// Asks macOS to prompt, and waits a while for the status to change from `was`.
    pub async fn ask(
        &mut self,
        mac: &Mac,
        was: Access,
        wait: Duration,
        context: &Context,
    ) -> Result<Access> {
        context.report(format!(
            "Asking for access to {}; answer any prompt on the Mac",
            self.entity.permission()
        ));
        // A worker of its own, which stays while the prompt may be showing.
        let mut asker = Self::in_worker("EventKit's prompt", mac, self.entity, context).await?;
        asker
            .session
            .one(Op::local(
                "requestAccess",
                json!({"entity": self.entity as u8}),
            ))
            .await?;
        let deadline = Instant::now() + wait.min(mac.engine.patience());
        while asker.access(POLL_SECONDS).await? == was && Instant::now() < deadline {}
        self.access_after_prompt().await
    }

    /// On macOS 26, a process can go on reading the status that it had before the grant.
    pub async fn access_after_prompt(&mut self) -> Result<Access> {
        self.session.retire_worker();
        self.access(0.0).await
    }
}

pub(super) fn unreadable() -> Error {
    Error::failed("EventKit gave an unreadable answer.")
}

pub(super) fn advice(entity: Entity) -> String {
    format!(
        "The user can give {} full access in System Settings > Privacy & Security > {}, where it is listed once macOS has asked. To be asked, use the doctor with `request` set to {}.{}",
        responsible::row(),
        entity.permission(),
        entity.app().name,
        if Responsible::find().is_some_and(|found| found.is_this_process) {
            ""
        } else {
            " Some clients never show that prompt: then set SHORTCUTS_MCP_OWN_PERMISSIONS=true."
        }
    )
}

/// The doctor's line for an app that EventKit serves. It prompts only with `ask`.
pub async fn permission_check(mac: &Mac, app: &App, ask: bool, context: &Context) -> Option<Check> {
    let entity = [Entity::Events, Entity::Reminders]
        .into_iter()
        .find(|entity| entity.app() == *app)?;
    let check = format!("permission: {} (EventKit)", entity.permission());
    let access = async {
        let mut kit = Kit::open(mac, entity, context).await?;
        match kit.access(0.0).await? {
            was @ (Access::Undecided | Access::WriteOnly) if ask => {
                kit.ask(mac, was, DOCTOR_WAIT, context).await
            }
            access => Ok(access),
        }
    };
    let state = match access.await {
        Ok(Access::Full) => return Some(Check::ok(&check, "granted")),
        Err(error) => return Some(Check::probe(&check, Err(error.message))),
        Ok(Access::Undecided) if ask => "asked, with no prompt or no answer",
        Ok(Access::Undecided) => "not asked yet",
        Ok(Access::Restricted) => "restricted on this Mac",
        Ok(Access::Denied) => "denied",
        Ok(Access::WriteOnly) => "for adding only",
    };
    Some(
        Check::note(
            &check,
            format!("{state}; Apple events stand in, but are slower and do less"),
        )
        .with_fix(advice(entity)),
    )
}
