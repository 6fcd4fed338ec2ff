//! Reads and requests EventKit's permission, which is separate from Automation and often withheld
//! without a prompt.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{Entity, SCRIPT};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::macos::App;
use crate::macos::apple_events::{Op, Session};
use crate::macos::responsible::{self, Responsible};

/// How long a call waits for the user to answer. macOS does not say whether a prompt is showing at
/// all, so this leaves time to fall back on Apple events.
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

/// Reads and requests the permission. Its session goes on to serve the call if access is full.
pub(super) struct Authorizer {
    pub session: Session,
    entity: Entity,
}

impl Authorizer {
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

    /// Reads the status after waiting `wait` seconds. It never prompts.
    pub async fn access(&mut self, wait: f64) -> Result<Access> {
        let details = json!({"entity": self.entity as u8, "wait": wait});
        let op = Op::local("accessStatus", details);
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
        context.set_status(format!(
            "Asking for access to {}; answer any prompt on the Mac",
            self.entity.permission()
        ));
        // The request gets a worker of its own, which has to stay alive while the prompt shows.
        let mut asker = Self::in_worker("EventKit's prompt", mac, self.entity, context).await?;
        let request = Op::local("requestAccess", json!({"entity": self.entity as u8}));
        asker.session.one(request).await?;
        let deadline = Instant::now() + wait.min(mac.engine.timeout());
        while asker.access(POLL_SECONDS).await? == was && Instant::now() < deadline {}
        self.access_after_prompt().await
    }

    /// Reads the status in a new process, since on macOS 26 a process can go on seeing the old
    /// status.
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
        "The user can give {} full access in System Settings > Privacy & Security > {}, where \
         it is listed once macOS has asked. To be asked, use the doctor with `request` set to {}.{}",
        responsible::row(),
        entity.permission(),
        entity.app_name(),
        if Responsible::find().is_some_and(|found| found.is_this_process) {
            ""
        } else {
            " Some clients never show that prompt: then set SHORTCUTS_MCP_OWN_PERMISSIONS=true."
        }
    )
}

/// Returns the doctor's line for an app that EventKit serves. It prompts only if `ask` is set.
pub async fn permission_check(
    mac: &Mac,
    app: &App,
    ask: bool,
    context: &Context,
) -> Option<Finding> {
    let name = mac.descriptor_of(app)?.name;
    let entity = [Entity::Events, Entity::Reminders]
        .into_iter()
        .find(|entity| entity.app_name() == name)?;
    let check = format!("permission: {} (EventKit)", entity.permission());
    let access = async {
        let mut authorizer = Authorizer::open(mac, entity, context).await?;
        match authorizer.access(0.0).await? {
            was @ (Access::Undecided | Access::WriteOnly) if ask => {
                authorizer.ask(mac, was, DOCTOR_WAIT, context).await
            }
            access => Ok(access),
        }
    };
    let state = match access.await {
        Ok(Access::Full) => return Some(Finding::ok(&check, "granted")),
        Err(error) => return Some(Finding::probe(&check, Err(error.message))),
        Ok(Access::Undecided) if ask => "asked, with no prompt or no answer",
        Ok(Access::Undecided) => "not asked yet",
        Ok(Access::Restricted) => "restricted on this Mac",
        Ok(Access::Denied) => "denied",
        Ok(Access::WriteOnly) => "for adding only",
    };
    let finding = format!("{state}; Apple events stand in, but are slower and do less");
    Some(Finding::note(&check, finding).with_fix(advice(entity)))
}
