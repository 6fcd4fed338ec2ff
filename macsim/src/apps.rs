//! Scriptable apps and the Apple events that reach them. Nothing here knows a script language.

mod library_card;
mod shortcuts_events;
pub mod value;

use std::fmt;
use std::time::Duration;

use crate::mac::config::Doubt;
use crate::mac::consent::{self, Consent};
use crate::mac::messages::Message;
use crate::mac::processes::{self, Change};
use crate::mac::terms::{Kind, Term};
use crate::mac::{Mac, cost, strike};
use value::Value;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

const APPS: [&App; 2] = [&shortcuts_events::APP, &library_card::APP];

pub struct App {
    id: &'static str,
    pub name: &'static str,
    /// The modelled part of the app's dictionary.
    pub classes: &'static [&'static str],
    pub commands: &'static [CommandTerm],
    /// Answers an event that macOS let through, and logs it with its cost.
    handle: fn(&Mac, &Event) -> Result<Value, Fault>,
}

pub struct CommandTerm {
    pub name: &'static str,
    pub takes_direct_parameter: bool,
    pub labels: &'static [&'static str],
}

pub struct Event {
    pub command: &'static str,
    pub target: Specifier,
    pub parameters: Parameters,
    pub timeout: Duration,
}

pub struct Parameters(pub Vec<(&'static str, Value)>);

impl Parameters {
    pub fn get(&self, label: &str) -> Option<&Value> {
        let found = self.0.iter().find(|(each, _)| *each == label);
        found.map(|(_, value)| value)
    }
}

/// A description of one of an app's objects, which only the app can resolve.
pub struct Specifier {
    pub class: &'static str,
    pub form: KeyForm,
    pub key: String,
}

#[derive(Clone, Copy)]
pub enum KeyForm {
    Name,
    Id,
}

/// Why a script stops early.
pub enum Fault {
    /// An error that a Mac would raise, with its localised text.
    Apple { number: i32, message: String },
    /// `mac.json` asks for this on stdout in place of the result.
    Garbage(String),
    /// The simulator's own failure.
    Simulator(anyhow::Error),
}

pub fn named(name: &str) -> Option<&'static App> {
    APPS.into_iter().find(|app| app.name == name)
}

pub fn with_id(id: &str) -> Option<&'static App> {
    APPS.into_iter().find(|app| app.id.eq_ignore_ascii_case(id))
}

/// Delivers an event, if the Automation permission allows it.
pub fn send(mac: &Mac, app: &App, event: &Event) -> Result<Value, Fault> {
    app.log_terms(mac, event)?;
    if app.id == shortcuts_events::APP.id && mac.config.has(Doubt::EventsUnreachable) {
        app.log(mac, event, cost::REFUSED_EVENT)?;
        return Err(app.error(mac, -600, "Application isn’t running."));
    }
    // AppleScript starts the app that it talks to.
    processes::change(&mac.root, app.id, Change::LaunchHidden)?;
    match consent::to_automate(mac, app.id, true)? {
        Consent::Granted => {
            let answer = (app.handle)(mac, event);
            match strike::event(mac, app.id)? {
                None => answer,
                Some(-1712) => Err(app.timed_out(mac)),
                Some(number) => Err(app.error(mac, number, &mac.say(Message::ConnectionInvalid))),
            }
        }
        Consent::Denied | Consent::NotAsked => {
            app.log(mac, event, cost::REFUSED_EVENT)?;
            let message = Message::NotAuthorized { app: app.name };
            Err(Fault::new(mac, -1743, message))
        }
        Consent::Unanswered => {
            app.log(mac, event, event.timeout)?;
            Err(app.timed_out(mac))
        }
    }
}

impl App {
    pub fn cannot_get(&self, mac: &Mac, what: &str) -> Fault {
        self.error(mac, -1728, &mac.say(Message::CannotGet(what)))
    }

    fn timed_out(&self, mac: &Mac) -> Fault {
        self.error(mac, -1712, &mac.say(Message::EventTimedOut))
    }

    fn error(&self, mac: &Mac, number: i32, error: &str) -> Fault {
        let app = self.name;
        Fault::new(mac, number, Message::AppGotError { app, error })
    }

    fn log_terms(&self, mac: &Mac, event: &Event) -> anyhow::Result<()> {
        let labels = event.parameters.0.iter().map(|(label, _)| *label);
        let parameters = labels.map(|label| (Some(event.command), Kind::Parameter, label));
        let terms = [
            (None, Kind::Command, event.command),
            (None, Kind::Class, event.target.class),
        ];
        for (class, kind, term) in terms.into_iter().chain(parameters) {
            let term = Term {
                app: self.id.into(),
                class: class.map(String::from),
                kind,
                term: term.into(),
            };
            term.log(&mac.root)?;
        }
        Ok(())
    }

    fn log(&self, mac: &Mac, event: &Event, cost: Duration) -> anyhow::Result<()> {
        let what = format!("{} {}", event.command, event.target);
        mac.logs().event(cost, self.name, &what)
    }
}

impl Fault {
    pub fn new(mac: &Mac, number: i32, message: Message) -> Self {
        let message = mac.say(message);
        Self::Apple { number, message }
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        Self::Simulator(error)
    }
}

impl fmt::Display for Specifier {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // JSON's quoting is AppleScript's for ordinary names, and keeps a log entry on one line.
        let key = serde_json::Value::from(self.key.as_str());
        match self.form {
            KeyForm::Name => write!(out, "{} {key}", self.class),
            KeyForm::Id => write!(out, "{} id {key}", self.class),
        }
    }
}
