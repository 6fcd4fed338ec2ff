//! `doctor.check`: what is wrong on this Mac, and how to fix it. Its report holds no personal
//! data, so that it can be pasted into a bug report.

mod app_probes;
mod basics;
mod macos_probes;
mod permissions;
mod report;
mod rules;
mod shortcut_probes;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use self::report::Report;
use self::rules::Rules;
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::Result;
use crate::finding::Finding;
use crate::policy::{Content, Effect, Plan};
use crate::settings::Settings;

pub struct Doctor {
    mac: Arc<Mac>,
    rules: Arc<Rules>,
    settings: Vec<Finding>,
    wants_own_permissions: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// Apps whose permission prompts to bring up now, or "all".
    request: Vec<String>,
    /// Open the Full Disk Access settings, with the file to add shown in Finder.
    full_disk_access: bool,
    /// Also try the server's scripts and assumptions on this Mac.
    self_test: bool,
    /// A harmless shortcut for the self-test to run.
    shortcut: String,
    /// A shortcut that returns its input, to test text and files with.
    echo_shortcut: String,
    /// Build a small shortcut and run it. The user has to add it.
    create_shortcut: bool,
}

impl Doctor {
    pub fn action(mac: Arc<Mac>, settings: &Settings, from_start_up: Vec<Finding>) -> Action {
        let doctor = Arc::new(Self {
            mac,
            rules: Arc::new(Rules::of(settings)),
            settings: [vec![basics::settings(settings)], from_start_up].concat(),
            wants_own_permissions: settings.own_permissions,
        });
        Action::new(
            "doctor.check",
            Effect::Write,
            "Diagnose this server on this Mac: version, programs, store, policy and \
             permissions, with the fix for each problem. By default it changes nothing.",
            &doctor,
            plan,
        )
        .tool("doctor")
        .keywords(
            "troubleshoot broken not working wrong error denied setup health status grant \
             access automation",
        )
        .closed_world()
    }
}

async fn plan(doctor: Arc<Doctor>, input: Input, context: Context) -> Result<Planned<Report>> {
    let requested = permissions::apps_named(&doctor.mac, &input.request, &context).await?;
    let is_self_test = input.self_test
        || input.create_shortcut
        || !input.shortcut.is_empty()
        || !input.echo_shortcut.is_empty();
    let changes_nothing = requested.is_empty() && !input.full_disk_access && !is_self_test;
    let commit = async move {
        let mac = &doctor.mac;
        let mut checks = basics::findings(mac, Arc::clone(&doctor.rules)).await?;
        checks.extend(doctor.settings.iter().cloned());
        checks.push(permissions::responsible_process(
            doctor.wants_own_permissions,
        ));
        checks.extend(permissions::findings(mac, &requested, &context).await);
        checks.push(permissions::full_disk_access(mac, input.full_disk_access).await);
        if is_self_test {
            checks.extend(macos_probes::run(mac, &context).await);
            checks.extend(app_probes::run(mac, &context).await);
            // These probes are action calls of their own, so the policy judges each.
            checks.extend(
                shortcut_probes::run(mac, &input.shortcut, &input.echo_shortcut, &context).await,
            );
            checks.push(shortcut_probes::create(input.create_shortcut, &context).await);
        }
        Ok(Output::new(Report::new(checks, mac.system.home())))
    };
    let effect = if changes_nothing {
        Effect::Read
    } else {
        Effect::Write
    };
    let mut plan = Plan::new(effect, "Check the server's set-up");
    Ok(plan.returns(Content::Own).changes_items(0).commit(commit))
}
