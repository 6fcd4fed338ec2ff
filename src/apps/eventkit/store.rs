//! One call's way in to Calendar or Reminders, by the best route that macOS allows.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::access;
use super::access::{Access, Kit};
use super::{Container, Entity, Schedule};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Session, Step, Value};
use crate::text::replace_lone_surrogates;

pub(super) const GROUPED_LISTS: &str = "lists inside a group may be missing.";
/// Calls in quick succession, as in a workflow, share an `EKEventStore`.
const EVENT_STORE_LIFE: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    EventKit,
    AppleEvents,
}

/// It holds sessions, so drop it before a plan returns.
pub struct Store {
    pub(super) mac: Arc<Mac>,
    pub(super) entity: Entity,
    /// Those that are not hidden. Nothing outside them is ever returned or changed.
    pub containers: Vec<Container>,
    context: Context,
    kit: Option<Session>,
    app: Option<Session>,
}

impl Schedule {
    /// For a planner that looks an item up.
    pub async fn open_to_plan(&self, context: &Context) -> Result<Store> {
        self.entity.reading().admit(context).await?;
        self.open(context).await
    }

    /// The first call asks for EventKit if nobody has yet.
    pub async fn open(&self, context: &Context) -> Result<Store> {
        let mut kit = Kit::open(&self.mac, self.entity, context).await?;
        let mut access = kit.access(0.0).await?;
        if access == Access::Undecided && !self.has_asked.swap(true, Ordering::Relaxed) {
            access = kit
                .ask(&self.mac, access, access::CALL_WAIT, context)
                .await?;
        }
        let by_apple_events = || Store::open(&self.mac, self.entity, None, context);
        match access {
            Access::Full => {}
            // An Apple event can bring up the prompt that EventKit's own request did not.
            Access::Undecided => {
                let scripted = by_apple_events().await;
                if !matches!(kit.access_after_prompt().await, Ok(Access::Full)) {
                    return scripted;
                }
            }
            _ => {
                drop(kit);
                return by_apple_events().await;
            }
        }
        expire_event_store(&mut kit.session, EVENT_STORE_LIFE).await;
        match Store::open(&self.mac, self.entity, Some(kit.session), context).await {
            // The status says full access, but macOS withholds the data.
            Err(error) if error.kind == ErrorKind::Permission => by_apple_events().await,
            opened => opened,
        }
    }
}

/// A kept `EKEventStore` may miss other processes' changes even after `reset`, and nothing shows
/// when it has. So one of this age is replaced, in a new process once the old has had its share.
async fn expire_event_store(kit: &mut Session, age: Duration) {
    let op = Op::local(
        "expireStore",
        json!({"milliseconds": age.as_millis() as u64}),
    );
    if !matches!(kit.one(op).await, Ok(Value::Bool(true))) {
        kit.retire_worker();
    }
}

impl Store {
    pub(super) async fn open(
        mac: &Arc<Mac>,
        entity: Entity,
        kit: Option<Session>,
        context: &Context,
    ) -> Result<Self> {
        let mut store = Self {
            mac: Arc::clone(mac),
            entity,
            containers: Vec::new(),
            context: context.clone(),
            kit,
            app: None,
        };
        match store.read_containers().await {
            Err(mut error) if store.kit.is_none() && error.kind == ErrorKind::Permission => {
                let advice = access::advice(entity);
                if !error.message.contains(&advice) {
                    error.message += &format!(
                        " EventKit, which is faster and does more, would do instead. {advice}"
                    );
                }
                Err(error)
            }
            read => read.map(|()| store),
        }
    }

    pub fn route(&self) -> Route {
        if self.kit.is_some() {
            Route::EventKit
        } else {
            Route::AppleEvents
        }
    }

    /// Refuses what Apple events cannot do safely. `what` starts the sentence.
    pub fn require_eventkit(&self, what: &str) -> Result<()> {
        self.kit
            .as_ref()
            .map(drop)
            .ok_or_else(|| self.lacks_eventkit(what))
    }

    fn lacks_eventkit(&self, what: &str) -> Error {
        let (permission, advice) = (self.entity.permission(), access::advice(self.entity));
        Error::new(
            ErrorKind::Permission,
            format!(
                "{what} needs the {permission} permission (EventKit), so nothing was done. {advice}"
            ),
        )
    }

    /// What a result read by Apple events must admit.
    pub fn limits(&self, limits: &str) -> Option<String> {
        let permission = self.entity.permission();
        self.kit
            .is_none()
            .then(|| format!("Read without the {permission} permission (EventKit): {limits}"))
    }

    /// For a list or reminder that was not found, which may only be out of this route's sight.
    pub fn unless_grouped(&self, mut missing: Error) -> Error {
        if self.entity == Entity::Reminders
            && let Some(limits) = self.limits(GROUPED_LISTS)
        {
            missing.message = format!("{missing} {limits}");
        }
        missing
    }

    /// Whether the policy lets its items be searched without asking.
    pub fn may_search(&self) -> bool {
        self.entity.reading().is_free(&self.context)
    }

    pub fn hides_any(&self) -> bool {
        !self.mac.hidden.is_empty()
    }

    /// An operation of `eventkit.js` that only reads.
    pub async fn fetch<Reply: DeserializeOwned>(
        &mut self,
        name: &'static str,
        details: Json,
    ) -> Result<Reply> {
        self.eventkit(Op::local(name, details))
            .await?
            .ok_or_else(access::unreadable)
    }

    /// An operation of `eventkit.js` that changes something.
    pub async fn commit<Reply: DeserializeOwned>(
        &mut self,
        name: &'static str,
        details: Json,
    ) -> Result<Reply> {
        let reply = self.eventkit(Op::local(name, details).changing()).await?;
        reply.ok_or_else(|| Error::unconfirmed(access::unreadable()))
    }

    /// None if the answer cannot be read.
    async fn eventkit<Reply: DeserializeOwned>(&mut self, op: Op) -> Result<Option<Reply>> {
        let Some(kit) = &mut self.kit else {
            return Err(self.lacks_eventkit("This"));
        };
        let mut json = kit
            .one(op)
            .await?
            .text()
            .unwrap_or_default()
            .as_bytes()
            .to_vec();
        replace_lone_surrogates(&mut json);
        Ok(serde_json::from_slice(&json).ok())
    }

    /// Apple events, which either route may need.
    pub async fn app(&mut self) -> Result<&mut Session> {
        let session = match self.app.take() {
            Some(session) => session,
            None => {
                self.mac
                    .engine
                    .session(&self.entity.app(), &self.context.cancel)
                    .await?
            }
        };
        Ok(self.app.insert(session))
    }

    /// Sends changes by Apple events. Those before a failure are not undone.
    pub async fn apply(&mut self, changes: &[Op]) -> Result<()> {
        let sent = self.app().await?.all(changes).await;
        if let Some(kit) = &mut self.kit {
            expire_event_store(kit, Duration::ZERO).await;
        }
        match sent {
            // A cancelled batch was never sent.
            Err(error) if error.kind != ErrorKind::Cancelled => Err(error.unconfirmed()),
            sent => sent.map(drop),
        }
    }

    /// Sends an [`Op::create`], and takes the id from its result: reading a new item can block.
    pub async fn make(&mut self, create: Op) -> Result<String> {
        if let Value::Object(mut path) = self.app().await?.one(create).await?
            && let Some(Step::Id(Value::Text(id))) = path.0.pop()
        {
            return Ok(id);
        }
        Err(Error::new(
            ErrorKind::OutcomeUnknown,
            "It was probably created, but the app gave no id. Search for it before trying again.",
        ))
    }
}
