//! One call's connection to Calendar or Reminders: through EventKit where macOS allows that, and
//! otherwise by Apple events.

mod audience;
mod containers;
mod store;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

pub use self::containers::{Container, Labels};
pub use self::store::stored_time;
use super::Entity;
use super::access::{self, Access, Authorizer};
use crate::action::Context;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::replace_lone_surrogates;

/// How long an `EKEventStore` is reused, so that calls in quick succession share one.
const EVENT_STORE_LIFE: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Route {
    EventKit,
    AppleEvents,
}

/// What all the actions of one app share. It opens a [`Backend`] for each call.
pub struct Service {
    pub mac: Arc<Mac>,
    pub(super) entity: Entity,
    app: &'static AppDescriptor,
    has_asked: AtomicBool,
}

/// One call's connection to the app. It holds the app's sessions, so a planner must not keep it for
/// the commit.
pub struct Backend {
    pub(super) entity: Entity,
    /// The calendars or lists that are not hidden. Nothing outside them is ever returned or
    /// changed.
    pub(super) containers: Vec<Container>,
    /// How many lists in a group the route did not give, or `None` if that is unknown.
    missing_lists: Option<usize>,
    mac: Arc<Mac>,
    app: &'static AppDescriptor,
    context: Context,
    eventkit: Option<Session>,
    apple_events: Option<Session>,
}

impl Service {
    pub fn new(mac: &Arc<Mac>, app: &'static AppDescriptor, entity: Entity) -> Arc<Self> {
        Arc::new(Self {
            mac: Arc::clone(mac),
            entity,
            app,
            has_asked: AtomicBool::new(false),
        })
    }

    /// Opens a backend for a planner that looks an item up, once the policy has allowed the
    /// look-up.
    pub async fn open_to_plan(&self, context: &Context) -> Result<Backend> {
        self.app.authorize_lookup(context).await?;
        self.open(context).await
    }

    /// Opens a backend by the best route available. The first call asks for EventKit's permission
    /// if the user has not yet decided on it.
    pub async fn open(&self, context: &Context) -> Result<Backend> {
        let by_apple_events = || self.connect(None, context);
        if context.is_by_apple_events() {
            return by_apple_events().await;
        }
        let mut authorizer = Authorizer::open(&self.mac, self.entity, context).await?;
        let mut access = authorizer.access(0.0).await?;
        if access == Access::Undecided && !self.has_asked.swap(true, Ordering::Relaxed) {
            let asking = authorizer.ask(&self.mac, access, access::CALL_WAIT, context);
            access = asking.await?;
        }
        match access {
            Access::Full => {}
            // An Apple event can bring up the prompt that EventKit's own request did not.
            Access::Undecided => {
                let fallback = by_apple_events().await;
                if !matches!(authorizer.access_after_prompt().await, Ok(Access::Full)) {
                    return fallback;
                }
            }
            _ => {
                drop(authorizer);
                return by_apple_events().await;
            }
        }
        expire_event_store(&mut authorizer.session, EVENT_STORE_LIFE).await;
        match self.connect(Some(authorizer.session), context).await {
            // The status says full access, but macOS withholds the data.
            Err(error) if error.kind == ErrorKind::Permission => by_apple_events().await,
            opened => opened,
        }
    }

    async fn connect(&self, eventkit: Option<Session>, context: &Context) -> Result<Backend> {
        let mut backend = Backend {
            entity: self.entity,
            containers: Vec::new(),
            missing_lists: None,
            mac: Arc::clone(&self.mac),
            app: self.app,
            context: context.clone(),
            eventkit,
            apple_events: None,
        };
        match backend.read_containers().await {
            Err(mut error) if backend.eventkit.is_none() && error.kind == ErrorKind::Permission => {
                let advice = access::advice(self.entity);
                if !error.message.contains(&advice) {
                    error.message += " EventKit, which is faster and does more, would do instead. ";
                    error.message += &advice;
                }
                Err(error)
            }
            read => read.map(|()| backend),
        }
    }
}

/// Replaces the `EKEventStore` once it has reached `age`, since an old store may miss other
/// processes' changes even after `reset`. A process may open only a few stores, and after those the
/// worker is replaced too.
async fn expire_event_store(eventkit: &mut Session, age: Duration) {
    let details = json!({"milliseconds": age.as_millis() as u64});
    let expired = eventkit.one(Op::local("expireStore", details)).await;
    if !matches!(expired, Ok(Value::Bool(true))) {
        eventkit.retire_worker();
    }
}

fn parse<T: DeserializeOwned>(reply: &Value) -> Result<T> {
    let mut json = reply.text().unwrap_or_default().as_bytes().to_vec();
    replace_lone_surrogates(&mut json);
    serde_json::from_slice(&json).map_err(|_| access::unreadable())
}

impl Backend {
    pub fn route(&self) -> Route {
        match self.eventkit {
            Some(_) => Route::EventKit,
            None => Route::AppleEvents,
        }
    }

    /// Fails unless the route is EventKit. `what` names the operation, and starts the error's
    /// sentence.
    pub fn require_eventkit(&self, what: &str) -> Result<()> {
        match self.eventkit {
            Some(_) => Ok(()),
            None => Err(self.lacks_eventkit(what)),
        }
    }

    /// Makes a plan a `delete` because only EventKit could undo it.
    pub fn declare_final(&self, plan: &mut Plan) {
        let permission = self.entity.permission();
        plan.add_effect(Effect::Delete).add_warning(format!(
            "Without the {permission} permission (EventKit), this cannot be undone."
        ));
    }

    fn lacks_eventkit(&self, what: &str) -> Error {
        let (permission, advice) = (self.entity.permission(), access::advice(self.entity));
        let message = format!(
            "{what} needs the {permission} permission (EventKit), so nothing was done. {advice}"
        );
        Error::permission(message)
    }

    /// Returns a note that states the `limits` of Apple events, if they are the route.
    pub fn route_note(&self, limits: &str) -> Option<String> {
        let permission = self.entity.permission();
        (self.route() == Route::AppleEvents)
            .then(|| format!("Read without the {permission} permission (EventKit): {limits}"))
    }

    /// Says why an answer about all lists may be incomplete, unless it is known to have them all.
    pub fn missing_lists(&self) -> Option<String> {
        match (self.entity, self.missing_lists) {
            (Entity::Events, _) | (_, Some(0)) => None,
            (_, Some(_)) => self.route_note("lists inside a group are missing."),
            (_, None) => self.route_note("lists inside a group may be missing."),
        }
    }

    /// Adds a note to a not-found error from Reminders that Apple events may miss lists in a group.
    pub fn with_group_note(&self, mut error: Error) -> Error {
        if error.kind == ErrorKind::NotFound
            && let Some(note) = self.missing_lists()
        {
            error.message = format!("{error} {note}");
        }
        error
    }

    /// Returns whether the policy lets the app's items be searched without asking.
    pub fn allows_lookup(&self) -> bool {
        self.app.allows_lookup(&self.context)
    }

    pub fn hides_any(&self) -> bool {
        !self.mac.hidden.is_empty()
    }

    /// Runs an operation of `eventkit.js` that only reads.
    pub async fn fetch<T: DeserializeOwned>(
        &mut self,
        name: &'static str,
        details: Json,
    ) -> Result<T> {
        parse(&self.run(Op::local(name, details)).await?)
    }

    /// Fetches a list that may hold thousands of items, and parses and filters it on another
    /// thread.
    pub async fn fetch_many<T: DeserializeOwned + Send + 'static>(
        &mut self,
        name: &'static str,
        details: Json,
        filter_map: impl FnMut(T) -> Option<T> + Send + 'static,
    ) -> Result<Vec<T>> {
        let reply = self.run(Op::local(name, details)).await?;
        let filter = |all: Vec<T>| all.into_iter().filter_map(filter_map).collect();
        blocking(move || parse(&reply).map(filter)).await?
    }

    /// Runs an operation of `eventkit.js` that changes something.
    pub async fn execute<T: DeserializeOwned>(
        &mut self,
        name: &'static str,
        details: Json,
    ) -> Result<T> {
        parse(&self.run(Op::local(name, details).changing()).await?).map_err(Error::unconfirmed)
    }

    async fn run(&mut self, op: Op) -> Result<Value> {
        match &mut self.eventkit {
            Some(eventkit) => eventkit.one(op).await,
            None => Err(self.lacks_eventkit("This")),
        }
    }

    /// Returns the session for Apple events, which the EventKit route needs for some things too.
    pub async fn session(&mut self) -> Result<&mut Session> {
        let session = match self.apple_events.take() {
            Some(session) => session,
            None => self.app.session(&self.mac, &self.context).await?,
        };
        Ok(self.apple_events.insert(session))
    }

    /// Sends changes by Apple events. Those before a failure are not undone.
    pub async fn send_changes(&mut self, changes: &[Op]) -> Result<()> {
        let sent = self.session().await?.all(changes).await;
        if let Some(eventkit) = &mut self.eventkit {
            expire_event_store(eventkit, Duration::ZERO).await;
        }
        match sent {
            // A cancelled batch was never sent.
            Err(error) if error.kind != ErrorKind::Cancelled => Err(error.unconfirmed()),
            sent => sent.map(drop),
        }
    }

    /// Sends an [`Op::create`], and takes the id from its answer, as reading a new item can block.
    pub async fn create(&mut self, create: Op) -> Result<String> {
        let made = self.session().await?.one(create).await?;
        if let Some(Value::Text(id)) = made.id() {
            return Ok(id.clone());
        }
        Err(Error::outcome_unknown(
            "It was probably created, but the app gave no id. Search for it before trying again.",
        ))
    }
}
