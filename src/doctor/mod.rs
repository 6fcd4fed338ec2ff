//! `doctor.check`: what is wrong on this Mac, and how to fix it. Its report holds no personal
//! data, so that it can be pasted into a bug report.

mod basics;
mod permissions;
mod probes;
mod report;
mod responsible;
mod shortcut_probes;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::check::Check;
use crate::error::Result;
use crate::policy::Effect;
use crate::settings::Settings;

pub struct Doctor {
    mac: Arc<Mac>,
    settings: Vec<Check>,
    wants_own_permissions: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Apps whose permission prompts to bring up now, or "all".
    #[serde(default)]
    request: Vec<String>,
    /// Open the Full Disk Access settings, with the file to add shown in Finder.
    #[serde(default)]
    full_disk_access: bool,
    /// Also try the server's scripts and assumptions on this Mac.
    #[serde(default)]
    self_test: bool,
    /// A harmless shortcut for the self-test to run.
    #[serde(default)]
    shortcut: String,
    /// A shortcut that returns its input, to test text and files with.
    #[serde(default)]
    echo_shortcut: String,
    /// Build a small shortcut and run it. The user has to add it.
    #[serde(default)]
    create_shortcut: bool,
}

impl Doctor {
    pub fn action(mac: Arc<Mac>, settings: &Settings, from_start_up: Vec<Check>) -> Action {
        let doctor = Arc::new(Self {
            mac,
            settings: [basics::settings(settings), from_start_up].concat(),
            wants_own_permissions: settings.own_permissions,
        });
        Action::new(
            "doctor.check",
            Effect::Write,
            "Diagnose this server on this Mac: version, programs, store, policy and permissions, with the fix for each problem. By default it changes nothing.",
            &doctor,
            plan,
        )
        .returns::<report::Report>()
        .tool("doctor")
        .keywords("troubleshoot broken not working wrong error denied setup health status grant access automation")
        .closed_world()
    }
}

async fn plan(doctor: Arc<Doctor>, input: Input, context: Context) -> Result<Planned> {
    let requested = doctor.apps_named(&input.request, &context).await?;
    let is_self_test = input.self_test
        || input.create_shortcut
        || !input.shortcut.is_empty()
        || !input.echo_shortcut.is_empty();
    let changes_nothing = requested.is_empty() && !input.full_disk_access && !is_self_test;
    let commit = async move {
        let mut checks = doctor.basics().await?;
        checks.push(responsible::check(doctor.wants_own_permissions));
        checks.extend(doctor.permissions(&requested, &context).await);
        checks.push(doctor.full_disk_access(input.full_disk_access).await);
        if is_self_test {
            checks.extend(probes::run(&doctor.mac, &context).await);
            // These are calls of their own, so the policy judges each.
            checks.extend(
                shortcut_probes::run(&doctor.mac, &input.shortcut, &input.echo_shortcut, &context)
                    .await,
            );
            checks.push(shortcut_probes::create(input.create_shortcut, &context).await);
        }
        Ok(Output::of(&report::write(checks, doctor.mac.system.home())))
    };
    Ok(Planned::legacy(
        if changes_nothing {
            Effect::Read
        } else {
            Effect::Write
        },
        "Check the server's set-up",
        commit,
    ))
}
