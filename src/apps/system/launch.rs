//! `system.open_app` and `system.quit_app`: starting an app, and asking it to quit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::running::{self, FoundApp, RunningApp};
use super::{OPEN_APP, desktop, system_plan};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;
use crate::macos::{App, Backoff, System};
use crate::policy::{Effect, risk};

const QUIT_APP: &str = "system.quit_app";
const LAUNCH_WAIT: Duration = Duration::from_secs(30);
const FRONT_WAIT: Duration = Duration::from_secs(3);
const QUIT_WAIT: Duration = Duration::from_secs(5);

/// macOS lets nobody put anything in these places.
const SEALED: &str = "/System/Applications";
const ALSO_SEALED: [&str; 2] = [
    "/Applications/Safari.app",
    "/System/Library/CoreServices/Finder.app",
];
/// What Script Editor, Automator and Platypus put in the apps that they make.
const WRAPPED_SCRIPTS: [&str; 3] = [
    "Contents/Resources/Scripts/main.scpt",
    "Contents/document.wflow",
    "Contents/Resources/script",
];
/// How the bundle ids start of the apps that Script Editor, Automator and Shortcuts make.
const WRAPPER_IDS: [&str; 3] = [
    "com.apple.scripteditor.id.",
    "com.apple.automator.",
    "com.apple.shortcuts.",
];

pub fn open_action(mac: &Arc<Mac>) -> Action {
    let description = "Start an installed app, or bring it to the front.";
    Action::new(OPEN_APP, Effect::Write, description, mac, open)
        .keywords("launch activate switch application program focus")
}

pub fn quit_action(mac: &Arc<Mac>) -> Action {
    let description = "Ask an app to quit. It is never forced, so it can ask about unsaved \
        work.";
    Action::new(QUIT_APP, Effect::Write, description, mac, quit)
        .keywords("close exit shut application program")
}

#[derive(Deserialize, JsonSchema)]
struct OpenInput {
    /// A name or a bundle id.
    app: String,
    /// Start it without bringing it to the front.
    #[serde(default)]
    background: bool,
}

#[derive(Deserialize, JsonSchema)]
struct QuitInput {
    /// A name or a bundle id.
    app: String,
}

#[derive(Serialize, JsonSchema)]
struct Quit {
    name: String,
    id: String,
    /// It was not running.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

async fn open(mac: Arc<Mac>, input: OpenInput, context: Context) -> Result<Planned<RunningApp>> {
    let found = running::find(&mac, input.app, &context).await?;
    context.check_untouched(&found.app.bundle_id, || found.is_in_dock)?;
    let effect = effect_of_opening(&found, &mac.system);
    let FoundApp { app, bundle, .. } = found;
    let mut plan = system_plan(effect, format!("Open {}", app.name));
    if effect == Effect::Script {
        plan.extend_summary(", which runs a script")
            .acts_as("script.run")
            .acts_as("shortcuts.run");
    }
    plan.add_target("App", bundle.to_string_lossy())
        .add_app(app.clone());
    Ok(plan.commit(async move {
        let unknown = || {
            Error::outcome_unknown(format!(
                "macOS was asked to open {}, but it was not seen running. It may have \
                 ended already, or a dialog may be waiting on the Mac.",
                app.name
            ))
        };
        // The app is opened by path, since for a bundle id macOS may pick another bundle with that
        // id.
        let open = mac
            .system
            .program("open")
            .args(input.background.then_some("-g"))
            .arg("-a")
            .arg(bundle);
        let opened = match context
            .cancel
            .run_until_cancelled(open.run_change(LAUNCH_WAIT))
            .await
        {
            Some(Ok(opened)) => opened,
            Some(Err(error)) if !error.started() => return Err(error.into()),
            _ => return Err(unknown()),
        };
        opened.require_success(&format!("{} could not be opened", app.name))?;
        mac.engine.leave_running(&app);
        let is_ready = |now: Option<&RunningApp>, waited| {
            now.is_some_and(|now| input.background || now.frontmost || waited > FRONT_WAIT)
        };
        let now = watch(&mac, &app.bundle_id, LAUNCH_WAIT, &context, &is_ready).await;
        let now = now.ok().flatten().ok_or_else(unknown)?;
        let note = (!input.background && !now.frontmost)
            .then_some("It is running, but has not come to the front.");
        // Opening an app is a passing thing, but undoing an undo must quit it again.
        let inverse = match context.is_undo() {
            true => inverse(&app, true),
            false => Inverse::NOTHING,
        };
        Ok(Output::new(now).with_notes(note).with_inverse(inverse))
    }))
}

async fn quit(mac: Arc<Mac>, input: QuitInput, context: Context) -> Result<Planned<Quit>> {
    let found = running::find(&mac, input.app, &context).await?;
    context.check_untouched(&found.app.bundle_id, || found.is_in_dock)?;
    let effect = if !found.is_in_dock {
        Effect::Read
    } else if risk::is_terminal(&found.app) {
        // Quitting a terminal ends the commands that are running in it.
        Effect::Delete
    } else if found.bundle.starts_with(mac.system.path(SEALED)) {
        Effect::Write
    } else {
        // Not every app asks before it drops a half-filled form or a private window.
        Effect::Unknown
    };
    let FoundApp {
        app, is_in_dock, ..
    } = found;
    let mut plan = system_plan(effect, format!("Quit {}", app.name));
    if effect == Effect::Unknown {
        plan.add_possible_effect(Effect::Delete);
    }
    plan.add_app(app.clone());
    Ok(plan.commit(async move {
        let inverse = if is_in_dock {
            let quit = Op::quit(&app).changing();
            desktop(&mac, &context).await?.one(quit).await?;
            match effect {
                // macOS's own apps ask about unsaved work, so opening one again loses nothing.
                Effect::Write => inverse(&app, false),
                _ => Inverse::Irreversible,
            }
        } else {
            Inverse::NOTHING
        };
        let is_over = |now: Option<&RunningApp>, _| now.is_none() || !is_in_dock;
        match watch(&mac, &app.bundle_id, QUIT_WAIT, &context, &is_over).await {
            Ok(None) => Ok(Output::new(Quit {
                name: app.name,
                id: app.bundle_id,
                unchanged: !is_in_dock,
            })
            .with_inverse(inverse)),
            Ok(Some(_)) if !is_in_dock => Err(Error::bad_input(format!(
                "{} is not in the Dock, and only apps that are can be quit.",
                app.name
            ))),
            Err(error) if !is_in_dock => Err(error),
            _ => Err(Error::outcome_unknown(format!(
                "{} was asked to quit, and has not been seen to. It may be asking about \
                 unsaved work, which only the user can answer.",
                app.name
            ))),
        }
    }))
}

/// Returns the call that quits an app that a change has left running, or else opens it.
fn inverse(app: &App, is_running: bool) -> Inverse {
    let id = &app.bundle_id;
    let call = match is_running {
        true => Inverse::call(QUIT_APP, json!({"app": id})),
        false => Inverse::call(OPEN_APP, json!({"app": id, "background": true})),
    };
    call.of(id, &app.name, State::of(&is_running))
}

fn effect_of_opening(found: &FoundApp, system: &System) -> Effect {
    let (bundle, id) = (&found.bundle, found.app.bundle_id.to_lowercase());
    if bundle.starts_with(system.path(SEALED))
        || ALSO_SEALED.iter().any(|path| *bundle == system.path(path))
    {
        Effect::Write
    } else if WRAPPER_IDS.iter().any(|start| id.starts_with(start))
        || WRAPPED_SCRIPTS
            .iter()
            .any(|file| bundle.join(file).exists())
    {
        Effect::Script
    } else if found.is_in_dock {
        Effect::Write
    } else {
        // Any program can be moved into an Applications folder, so being there proves nothing.
        Effect::Unknown
    }
}

/// Gives an app's state once `is_over` accepts it, or `limit` has passed. `is_over` is also told
/// how long the wait has been.
async fn watch(
    mac: &Mac,
    bundle_id: &str,
    limit: Duration,
    context: &Context,
    is_over: &(dyn Fn(Option<&RunningApp>, Duration) -> bool + Sync),
) -> Result<Option<RunningApp>> {
    let (began, mut backoff, mut now) = (Instant::now(), Backoff::steady(limit), None);
    while backoff.wait().await {
        let mut all = running::all(mac, context).await?.into_iter();
        now = all.find(|app| app.id.eq_ignore_ascii_case(bundle_id));
        if is_over(now.as_ref(), began.elapsed()) {
            break;
        }
    }
    Ok(now)
}
