//! An MCP server that lets an AI assistant use a Mac: its Shortcuts and its apps.
//!
//! Imports run one way, in the order that `docs/architecture.md` gives. [`assemble`] is the one
//! place that knows every feature.

pub mod action;
pub mod apps;
pub mod changes;
pub mod cli;
pub mod discovery;
pub mod doctor;
pub mod documents;
pub mod error;
pub mod finding;
#[cfg(fuzzing)]
pub mod fuzzing;
pub mod journal;
pub mod macos;
pub mod mcp;
pub mod policy;
pub mod scripts;
pub mod settings;
pub mod shortcuts;
pub mod store;
pub mod task;
pub mod text;
pub mod workflows;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;

use crate::action::AppLocks;
use crate::action::{Action, Catalog, Dispatcher, Family, ToolSelection};
use crate::apps::kit::Mac;
use crate::changes::Changes;
use crate::discovery::Discovery;
use crate::doctor::Doctor;
use crate::journal::Journal;
use crate::macos::System;
use crate::macos::apple_events::{Engine, Installed};
use crate::policy::Caution;
use crate::policy::Hidden;
use crate::policy::Policy;
use crate::policy::{FileRules, Gate};
use crate::scripts::manifests::Manifests;
use crate::settings::Settings;
use crate::shortcuts::Shortcuts;
use crate::shortcuts::intents::Intents;
use crate::store::Store;
use crate::task::blocking;
use crate::text::rank;
use crate::workflows::Workflows;

/// The whole product, ready to serve or to run a command.
pub struct Assembly {
    pub dispatcher: Arc<Dispatcher>,
    pub discovery: Arc<Discovery>,
}

/// Checks the settings and joins the features to the dispatcher. With the default settings it
/// reads no file and starts no process, so start-up costs the same on any Mac.
pub fn assemble(settings: &Settings, home: PathBuf) -> anyhow::Result<Assembly> {
    macos::error_number::set_data_panes(
        (apps::ALL.iter()).filter_map(|app| Some((app.name, app.data_permission?.pane()))),
    );
    let system = Arc::new(System::new(settings.sysroot.clone(), home));
    let files = FileRules::new(Arc::clone(&system), &settings.folders)?;
    let files = Arc::new(files.with_protected_paths(&settings.manifests, |home| {
        let store = Store::new(home).folder().to_owned();
        cli::install::Client::config_paths(home)
            .chain([store])
            .collect()
    }));
    let mac = Arc::new(Mac {
        system: Arc::clone(&system),
        files: Arc::clone(&files),
        engine: Engine::new(
            Arc::clone(&system),
            Duration::from_secs(settings.app_timeout),
        ),
        installed: Installed::new(Arc::clone(&system)),
        hidden: Hidden::new(&settings.hide),
        apps: apps::ALL,
    });
    let store = Arc::new(Store::new(system.home()));
    let hiding = [&settings.hide[..], &settings.shortcuts[..]];
    let hiding = (!hiding.concat().is_empty()).then(|| journal::digest(&serde_json::json!(hiding)));
    let journal = Journal::new(Arc::clone(&store), settings.journal_days, hiding);
    let changes = Changes::new(
        Arc::clone(&journal),
        Arc::clone(&mac),
        !settings.shortcuts.is_empty(),
    );
    let workflows = Workflows::new(Arc::clone(&store));
    let shortcuts = Shortcuts::new(&mac, &store, settings.runner, &settings.shortcuts);
    let mut actions = shortcuts.actions();
    actions.extend(apps::ALL.iter().flat_map(|app| app.bound_actions(&mac)));
    actions.extend(scripts::actions(&mac));
    let intents = Intents::new(&shortcuts);
    actions.extend(intents.actions());
    actions.extend(shortcuts::steps::actions(&intents));
    actions.extend(workflows.actions());
    actions.extend(changes.actions());
    // Manifests are loaded after the features' actions, so that no command can take one of their
    // ids.
    let manifests = Manifests::load(&settings.manifests, &mac, &mut actions);
    actions.push(Doctor::action(
        Arc::clone(&mac),
        settings,
        manifests.checks(),
    ));

    let families = vec![intents.family(), workflows.family()];

    let family_globs: Vec<_> = families.iter().map(Family::glob).collect();
    let ids = actions
        .iter()
        .map(|action| &action.id)
        .chain(&manifests.left_out)
        .chain(&family_globs);
    let ids: Vec<&str> = ids.map(String::as_str).collect();
    let selection =
        ToolSelection::parse(&settings.tools, &ids).map_err(|error| manifests.explain(error))?;
    let policy = Policy::new(&settings.allow, &settings.ask, &settings.deny, &ids)
        .map_err(|error| manifests.explain(error))?
        .with_hiding_setting("SHORTCUTS_MCP_SHORTCUTS", !settings.shortcuts.is_empty())
        .with_hiding_setting("SHORTCUTS_MCP_HIDE", !settings.hide.is_empty())
        .with_reading_globs(apps::ALL.iter().filter_map(|app| match app.caution? {
            Caution::DenyUnless(glob) => Some(glob),
            Caution::Ask(_) => None,
        }));
    check_app_rules(&policy, &actions, &mac.installed)?;

    let engine = Arc::clone(&mac.engine);
    let suggestions = Arc::new(apps::generic::Suggestions::default());
    let discovery = Arc::new(Discovery::new(
        include_str!("../data/phrases.tsv"),
        move || {
            let (mac, suggestions) = (Arc::clone(&mac), Arc::clone(&suggestions));
            Box::pin(async {
                blocking(move || suggestions.all(&mac))
                    .await
                    .unwrap_or_default()
            })
        },
    ));
    let guesser = Arc::clone(&discovery);
    actions.retain(|action| {
        let is_basic = action.id.starts_with("shortcuts.") && action.tool_name.is_some();
        selection.includes(action, is_basic)
    });
    let catalog = Catalog::new(actions, selection)
        .with_families(families)
        .with_guess(move |actions, name| guesser.guess(actions, name))
        .on_shutdown(move || Box::pin(Arc::clone(&engine).shut_down()))
        .on_shutdown(move || shortcuts.shut_down());
    let dispatcher = Dispatcher::new(
        catalog,
        Gate::new(policy, system),
        AppLocks::new(store),
        journal,
    );
    Ok(Assembly {
        dispatcher,
        discovery,
    })
}

/// Fails if an `app:` rule seems to misspell an app's name, since that rule would protect nothing.
/// An app that is merely not installed gets a warning.
fn check_app_rules(
    policy: &Policy,
    actions: &[Action],
    installed: &Installed,
) -> anyhow::Result<()> {
    let own: Vec<_> = actions
        .iter()
        .filter_map(|action| action.app.as_ref())
        .collect();
    for (setting, name) in policy
        .apps_named()
        .filter(|(_, name)| !own.iter().any(|app| app.is_called(name)))
    {
        let all = installed.all();
        let apps: Vec<_> = all
            .iter()
            .map(|found| &found.app)
            .chain(own.iter().copied())
            .collect();
        if apps.iter().any(|app| app.is_called(name)) {
            continue;
        }
        match apps
            .iter()
            .flat_map(|app| [&app.name, &app.bundle_id])
            .find(|known| rank::is_typo(name, &text::fold(known)))
        {
            Some(meant) => bail!(
                "{setting}: no app is called \"{name}\". Did you mean {meant}? If not, give its bundle id."
            ),
            None => tracing::warn!("{setting} names the app \"{name}\", which is not installed."),
        }
    }
    Ok(())
}
