//! `apps.*`: any scriptable app, driven by its dictionary alone.

mod command;
mod create;
mod delete;
mod describe;
mod description;
mod filter;
mod get;
mod judge;
mod list;
mod pin;
mod plain;
mod probe;
mod query;
mod reference;
mod rows;
mod set;
mod suggestions;
mod values;

#[cfg(fuzzing)]
pub use self::reference::path_from;

use std::collections::HashSet;
use std::sync::Arc;

pub use suggestions::Suggestions;

use crate::action::{Action, Context};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::macos::apple_events::dictionary::Dictionary;
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::quoted;
use crate::text::rank;

pub static APP: AppDescriptor = AppDescriptor {
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 150,
        title: "Other apps",
        rule: "apps.*",
        ability: "read from any scriptable app, and ask to change things in it",
    }),
    ..AppDescriptor::new("Other apps", &[], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        Action::new("apps.list", Effect::Read, "List the installed apps that can be scripted.", mac, list::plan)
            .returns::<list::Apps>()
            .keywords("applications programs installed control automate"),
        Action::new(
            "apps.describe",
            Effect::Read,
            "Show what a scriptable app offers, from its dictionary: an overview, or one class or command with a call that works.",
            mac,
            describe::plan,
        )
        .returns::<description::Description>()
        .keywords("application terms vocabulary capabilities supports explain"),
        Action::new(
            "apps.get",
            Effect::Read,
            "Read objects or properties from any scriptable app. Each object comes with a `ref` that other apps.* calls take as a path.",
            mac,
            get::plan,
        )
        .returns::<get::Found>()
        .keywords("application query fetch value count windows documents"),
        Action::new("apps.set", Effect::Unknown, "Change properties of one object in any scriptable app. Returns the old and new values.", mac, set::plan)
            .returns::<set::Changed>()
            .keywords("application update edit modify rename"),
        Action::new("apps.create", Effect::Unknown, "Make a new object in any scriptable app.", mac, create::plan)
            .returns::<get::Object>()
            .keywords("application add"),
        Action::new("apps.delete", Effect::Unknown, "Delete one object in any scriptable app.", mac, delete::plan)
            .returns::<delete::Deleted>()
            .keywords("application remove"),
        Action::new("apps.command", Effect::Unknown, "Send any scriptable app one of the commands in its dictionary.", mac, command::plan)
            .returns::<command::Answer>()
            .keywords("application tell invoke"),
    ]
}

/// An installed app with its dictionary.
#[derive(Clone)]
struct Scriptable {
    mac: Arc<Mac>,
    context: Context,
    app: App,
    dictionary: Arc<Dictionary>,
    only_standard_terms: bool,
}

impl Scriptable {
    async fn open(mac: Arc<Mac>, name: String, context: &Context) -> Result<Self> {
        let apps = Arc::clone(&mac.installed);
        let installed = blocking(move || apps.find(&name)).await??;
        let app = installed.app.clone();
        if is_shortcuts(&app) {
            return Err(Error::refused(
                "Shortcuts has its own actions and rules, so apps.* does not reach it. Use shortcuts.list and shortcuts.run.",
            ));
        }
        context.refuse_denied_app(&app)?;
        if mac.hides_things_in(&app) {
            let name = &app.name;
            return Err(Error::refused(format!(
                "While SHORTCUTS_MCP_HIDE is set, apps.* does not reach {name}, as it could show what is hidden. Use the actions written for {name}."
            )));
        }
        let apps = Arc::clone(&mac.installed);
        Ok(Self {
            only_standard_terms: installed.only_standard_terms,
            dictionary: blocking(move || apps.dictionary(&installed)).await??,
            context: context.clone(),
            mac,
            app,
        })
    }

    async fn session(&self) -> Result<Session> {
        let context = &self.context;
        context.report(format!("Waiting for {}", self.app.name));
        self.mac.engine.session(&self.app, &context.cancel).await
    }
}

fn is_shortcuts(app: &App) -> bool {
    crate::shortcuts::app().is_called(&app.bundle_id)
}

/// For a term that the dictionary lacks: `place` "has no" `kind` called `wanted`.
fn unknown_term<'a>(
    place: &str,
    kind: &str,
    wanted: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Error {
    const LISTED: usize = 30;
    let mut seen = HashSet::new();
    let choices: Vec<&str> = choices.into_iter().filter(|it| seen.insert(*it)).collect();
    let nearest: Vec<_> = rank::nearest(wanted, choices.iter().copied())
        .into_iter()
        .map(|index| choices[index])
        .collect();
    let advice = match choices.len() {
        _ if !nearest.is_empty() => format!("The nearest: {}.", nearest.join(", ")),
        0 => "It has none.".to_owned(),
        1..=LISTED => format!("The choices: {}.", choices.join(", ")),
        _ => "apps.describe shows the choices.".to_owned(),
    };
    Error::bad_input(format!(
        "{place} has no {kind} {}, so nothing was sent. {advice}",
        quoted(wanted)
    ))
}
