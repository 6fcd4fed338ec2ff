//! `system.open_app` and `system.quit_app`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::running;
use super::running::{Found, Running};
use super::{PAUSE, desktop};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::System;
use crate::macos::apple_events::Op;
use crate::policy::Effect;
use crate::policy::risk;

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
/// How the ids start of the apps that those and Shortcuts make.
const WRAPPER_IDS: [&str; 3] = [
    "com.apple.scripteditor.id.",
    "com.apple.automator.",
    "com.apple.shortcuts.",
];

#[derive(Deserialize, JsonSchema)]
pub struct Opening {
    /// A name or a bundle id.
    app: String,
    /// Start it without bringing it to the front.
    #[serde(default)]
    background: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct Quitting {
    /// A name or a bundle id.
    app: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Quit {
    name: String,
    id: String,
    /// It was not running.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

pub async fn open(mac: Arc<Mac>, input: Opening, context: Context) -> Result<Planned> {
    let found = running::find(&mac, input.app, &context).await?;
    let effect = effect_of_opening(&found, &mac.system);
    let Found { app, bundle, .. } = found;
    let mut plan = Planned::legacy_draft(effect, format!("Open {}", app.name));
    if effect == Effect::Script {
        plan.summary += ", which runs a script";
        plan.acts_as("script.run").acts_as("shortcuts.run");
    }
    plan.targets
        .push(("App", bundle.to_string_lossy().into_owned()));
    plan.apps.push(app.clone());
    Ok(plan.committing(async move {
        let unknown = || Error::new(ErrorKind::OutcomeUnknown, format!(
            "macOS was asked to open {}, but it was not seen running. It may have ended already, or a dialog may be waiting on the Mac.",
            app.name
        ));
        // By path: given a bundle id, macOS may pick another bundle that claims it.
        let open = mac.system.program("open").args(input.background.then_some("-g")).arg("-a").arg(bundle);
        let opened = match context.cancel.run_until_cancelled(open.run_change(LAUNCH_WAIT)).await {
            Some(Ok(opened)) => opened,
            Some(Err(error)) if !error.started() => return Err(error.into()),
            _ => return Err(unknown()),
        };
        if !opened.status.success() {
            return Err(Error::failed(format!("{} could not be opened: {}", app.name, opened.complaint())));
        }
        mac.engine.leave_running(&app);
        let is_ready = |now: Option<&Running>, waited| match now {
            Some(now) => input.background || now.frontmost || waited > FRONT_WAIT,
            None => waited > LAUNCH_WAIT,
        };
        let now = watch(&mac, &app.bundle_id, &context, &is_ready).await.ok().flatten().ok_or_else(unknown)?;
        let note = (!input.background && !now.frontmost).then(|| "It is running, but has not come to the front.".to_owned());
        Ok(Output::of(&now).with_notes(note))
    }))
}

pub async fn quit(mac: Arc<Mac>, input: Quitting, context: Context) -> Result<Planned> {
    let found = running::find(&mac, input.app, &context).await?;
    let effect = if !found.is_in_dock {
        Effect::Read
    } else if risk::is_terminal(&found.app) {
        // Its commands end with it.
        Effect::Delete
    } else if found.bundle.starts_with(mac.system.path(SEALED)) {
        Effect::Write
    } else {
        // Not every app asks before it drops a half-filled form or a private window.
        Effect::Unknown
    };
    let Found {
        app, is_in_dock, ..
    } = found;
    let mut plan = Planned::legacy_draft(effect, format!("Quit {}", app.name));
    if effect == Effect::Unknown {
        plan.add_possible_effect(Effect::Delete);
    }
    plan.apps.push(app.clone());
    Ok(plan.committing(async move {
        if is_in_dock {
            desktop(&mac, &context).await?.one(Op::quit(&app).changing()).await?;
        }
        let is_over = |now: Option<&Running>, waited| now.is_none() || !is_in_dock || waited > QUIT_WAIT;
        match watch(&mac, &app.bundle_id, &context, &is_over).await {
            Ok(None) => Ok(Output::of(&Quit { name: app.name, id: app.bundle_id, unchanged: !is_in_dock })),
            Ok(Some(_)) if !is_in_dock => Err(Error::refused(format!("{} is not in the Dock, and only apps that are can be quit.", app.name))),
            Err(error) if !is_in_dock => Err(error),
            _ => Err(Error::new(ErrorKind::OutcomeUnknown, format!(
                "{} was asked to quit, and has not been seen to. It may be asking about unsaved work, which only the user can answer.",
                app.name
            ))),
        }
    }))
}

fn effect_of_opening(found: &Found, system: &System) -> Effect {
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

/// Looks at an app until `is_over`, which also hears how long that has taken.
async fn watch(
    mac: &Mac,
    bundle_id: &str,
    context: &Context,
    is_over: &(dyn Fn(Option<&Running>, Duration) -> bool + Sync),
) -> Result<Option<Running>> {
    let began = Instant::now();
    loop {
        let mut all = running::all(mac, context).await?.into_iter();
        let now = all.find(|app| app.id.eq_ignore_ascii_case(bundle_id));
        if is_over(now.as_ref(), began.elapsed()) {
            return Ok(now);
        }
        tokio::time::sleep(PAUSE).await;
    }
}
