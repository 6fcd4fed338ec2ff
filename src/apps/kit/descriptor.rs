//! What the rest of the server knows about an app, in one value that the app's module declares.

use std::sync::Arc;

use super::probe::Probe;
use crate::action::{Action, Context};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Engine, Installed, Session};
use crate::macos::{App, System};
use crate::policy::{Caution, Content, Effect, FileRules, Hidden, Plan, risk};
use crate::text::given;

/// What every app's actions share.
pub struct Mac {
    pub system: Arc<System>,
    pub files: Arc<FileRules>,
    pub engine: Arc<Engine>,
    pub installed: Arc<Installed>,
    pub hidden: Hidden,
    /// The apps that have actions of their own.
    pub apps: &'static [&'static AppDescriptor],
}

/// An app's names, permissions and actions. Declare it as
/// `AppDescriptor { what differs, ..AppDescriptor::new(name, bundle_ids, actions) }`.
pub struct AppDescriptor {
    pub name: &'static str,
    /// The app's bundle ids, the usual id first. A family of actions that is about no particular
    /// app has none.
    pub bundle_ids: &'static [&'static str],
    /// Other names by which a caller or a rule may know the app.
    pub aliases: &'static [&'static str],
    /// The action that reads the app. A planner's errors and preview show what it looked up, so the
    /// rules for this action bind those look-ups too.
    pub lookup_action: &'static str,
    /// Whether such a look-up is itself remembered as a read of others' words, whatever the call's
    /// own plan says and even if its planner then fails.
    pub lookup_content: Content,
    /// The action that sends through the app, whose rules bind a send by any other route.
    pub send_action: Option<&'static str>,
    /// A stricter default for reading the app, by any route.
    pub caution: Option<Caution>,
    /// Whether `SHORTCUTS_MCP_HIDE` can hide things in the app. Only the app's own actions know
    /// what is hidden, so the general routes into it are closed while that variable is set.
    pub can_hide: bool,
    pub lockable: Option<Lockable>,
    /// Whether changes to the app take turns, so that none is computed from what another is
    /// changing.
    pub locks_changes: bool,
    /// Whether the app is sent Apple events, for which macOS wants the Automation permission.
    pub needs_automation: bool,
    pub data_permission: Option<DataPermission>,
    pub bundle_switch: Option<BundleSwitch>,
    pub actions: fn(&Arc<Mac>) -> Vec<Action>,
    pub probes: fn() -> Vec<Probe>,
}

/// The terms for items that the user can lock with a password, whose contents no read may give.
#[derive(Clone, Copy)]
pub struct Lockable {
    pub collection: &'static str,
    pub flag: &'static str,
    /// The properties that hold the contents, the cheapest first.
    pub contents: &'static [&'static str],
}

/// The permission for an app's data, with the name of its pane in Privacy & Security.
#[derive(Clone, Copy)]
pub enum DataPermission {
    /// EventKit tells whether the permission is granted, and can ask for it.
    EventKit(&'static str),
    /// The app checks the permission when it gets an Apple event, so it cannot be queried
    /// beforehand.
    CheckedByApp(&'static str),
}

/// The switch that turns an app off in the settings of the MCP bundle.
#[derive(Clone, Copy, serde::Serialize)]
pub struct BundleSwitch {
    /// Its place among the switches, lowest first.
    pub position: u8,
    pub title: &'static str,
    /// The rule that is denied while the switch is off.
    pub rule: &'static str,
    /// The words that complete the sentence "The assistant can".
    pub ability: &'static str,
}

impl DataPermission {
    pub fn pane(self) -> &'static str {
        let (Self::EventKit(pane) | Self::CheckedByApp(pane)) = self;
        pane
    }
}

impl Mac {
    pub fn descriptor_of(&self, app: &App) -> Option<&'static AppDescriptor> {
        self.apps.iter().copied().find(|own| own.describes(app))
    }

    /// Whether a general route into this app could reach something hidden, by its id or a property.
    pub fn hides_things_in(&self, app: &App) -> bool {
        !self.hidden.is_empty() && self.descriptor_of(app).is_some_and(|own| own.can_hide)
    }

    /// Refuses a general route (`apps.*`, an intent or a manifest) into an app that the settings
    /// put out of its reach.
    pub fn refuse_closed_route(&self, app: &App, context: &Context) -> Result<()> {
        context.refuse_denied_app(app)?;
        if self.hides_things_in(app) {
            return Err(Error::refused(format!(
                "While SHORTCUTS_MCP_HIDE is set, only the actions written for {} reach it, as \
                 any other route could show what is hidden.",
                app.name
            )));
        }
        Ok(())
    }

    /// Adds all that binds a general route into an app: its caution, the action that reads it and,
    /// if the plan may send, the action that sends. Call this once the effects are declared.
    pub fn bind_route(&self, app: &App, plan: &mut Plan) {
        plan.add_caution(self.route_caution(app));
        let Some(own) = self.descriptor_binding(app) else {
            return;
        };
        let send_action = own.send_action.filter(|_| plan.may_have(Effect::Send));
        for action in given(own.lookup_action).into_iter().chain(send_action) {
            plan.acts_as(action);
        }
    }

    /// Returns the stricter default for a general route into an app. A file manager's caution is
    /// not in its descriptor, because its own actions obey the file rules.
    pub fn route_caution(&self, app: &App) -> Option<Caution> {
        let own = self.descriptor_binding(app).and_then(|own| own.caution);
        own.or(risk::is_file_manager(app).then_some(risk::FILE_MANAGER_CAUTION))
    }

    /// Returns the descriptor whose rules bind `app`. Every terminal shows the same kind of text,
    /// so the rules for Apple's Terminal bind the others too.
    fn descriptor_binding(&self, app: &App) -> Option<&'static AppDescriptor> {
        if risk::is_terminal(app) {
            return (self.apps.iter().copied()).find(|own| risk::is_terminal(&own.app()));
        }
        self.descriptor_of(app)
    }
}

impl AppDescriptor {
    pub const fn new(
        name: &'static str,
        bundle_ids: &'static [&'static str],
        actions: fn(&Arc<Mac>) -> Vec<Action>,
    ) -> Self {
        Self {
            name,
            bundle_ids,
            aliases: &[],
            lookup_action: "",
            lookup_content: Content::Own,
            send_action: None,
            caution: None,
            can_hide: false,
            lockable: None,
            locks_changes: true,
            needs_automation: true,
            data_permission: None,
            bundle_switch: None,
            actions,
            probes: Vec::new,
        }
    }

    pub fn app(&self) -> App {
        let (usual, others) = self.bundle_ids.split_first().unwrap_or((&"", &[]));
        let mut app = App::new(self.name, usual);
        app.aliases = others
            .iter()
            .chain(self.aliases)
            .map(|it| (*it).to_owned())
            .collect();
        app
    }

    pub fn describes(&self, app: &App) -> bool {
        self.bundle_ids.iter().any(|id| app.is_called(id))
    }

    /// Returns the app's actions, each bound to the app.
    pub fn bound_actions(&self, mac: &Arc<Mac>) -> Vec<Action> {
        let bind = |action: Action| match self.bundle_ids {
            [] => action,
            _ if self.locks_changes && action.effect != Effect::Read => {
                action.in_app(self.app()).locking_app()
            }
            _ => action.in_app(self.app()),
        };
        (self.actions)(mac).into_iter().map(bind).collect()
    }

    /// Starts a plan that reads the app.
    pub fn read_plan(&self, summary: impl Into<String>) -> Plan {
        let mut plan = Plan::new(Effect::Read, summary);
        plan.add_app(self.app()).add_caution(self.caution);
        plan
    }

    /// Waits for the app's turn. Do not hold the session from a plan into its commit, as a dialog
    /// may come between.
    pub async fn session(&self, mac: &Mac, context: &Context) -> Result<Session> {
        mac.engine.session(&self.app(), &context.cancel).await
    }

    /// Authorizes a planner's look-up of its targets, and then opens a [`Self::session`].
    pub async fn session_to_plan(&self, mac: &Mac, context: &Context) -> Result<Session> {
        self.authorize_lookup(context).await?;
        self.session(mac, context).await
    }

    /// Has a planner's look-up judged as a call of `lookup_action`, with a dialog if the policy
    /// asks.
    pub async fn authorize_lookup(&self, context: &Context) -> Result<()> {
        self.authorize_lookup_as(self.lookup_action, context).await
    }

    /// Has a planner's look-up judged as a call of `action`, which shows the same data.
    pub async fn authorize_lookup_as(&self, action: &str, context: &Context) -> Result<()> {
        context.authorize(action, &self.lookup_plan()).await
    }

    /// Returns whether the policy allows a look-up with no dialog. Use it for optional look-ups.
    pub fn allows_lookup(&self, context: &Context) -> bool {
        context.allows_unasked(self.lookup_action, &self.lookup_plan())
    }

    fn lookup_plan(&self) -> Plan {
        let mut plan = self.read_plan(format!("Look something up in {}", self.name));
        plan.returns(self.lookup_content);
        plan
    }
}
