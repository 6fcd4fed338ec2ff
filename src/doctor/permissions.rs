//! The doctor's findings about permissions. macOS answers for the responsible process, so they are
//! true of a server only when that server's own doctor makes them.

use std::sync::Arc;
use std::time::Duration;

use crate::action::Context;
use crate::apps::eventkit;
use crate::apps::kit::{DataPermission, Mac, database};
use crate::error::Result;
use crate::finding::Finding;
use crate::macos::App;
use crate::macos::apple_events::Permission;
use crate::macos::error_number::{automation_advice, data_advice};
use crate::macos::responsible::Responsible;
use crate::task::blocking;

const FULL_DISK_ACCESS_PANE: &str =
    "x-apple.systempreferences:com.apple.preference.security?Privacy_AllFiles";
const OPEN_DEADLINE: Duration = Duration::from_secs(20);

/// The apps that have actions of their own, need Automation, and are not denied.
fn own_apps(mac: &Mac, context: &Context) -> Vec<App> {
    let mut apps: Vec<App> = Vec::new();
    for app in context
        .catalog()
        .actions()
        .iter()
        .filter_map(|action| action.app.as_ref())
    {
        if !apps.contains(app)
            && mac
                .descriptor_of(app)
                .is_none_or(|own| own.needs_automation)
            && context.refuse_denied_app(app).is_ok()
        {
            apps.push(app.clone());
        }
    }
    apps
}

pub async fn apps_named(mac: &Mac, names: &[String], context: &Context) -> Result<Vec<App>> {
    let own = own_apps(mac, context);
    let mut apps = Vec::new();
    for name in names {
        if name.eq_ignore_ascii_case("all") {
            apps.extend(own.iter().cloned());
        } else if let Some(app) = own.iter().find(|app| app.is_called(name)) {
            apps.push(app.clone());
        } else {
            let (installed, name) = (Arc::clone(&mac.installed), name.clone());
            apps.push(blocking(move || installed.find(&name)).await??.app.clone());
        }
    }
    apps.iter()
        .try_for_each(|app| context.refuse_denied_app(app))?;
    Ok(apps)
}

pub async fn findings(mac: &Mac, requested: &[App], context: &Context) -> Vec<Finding> {
    let mut apps = own_apps(mac, context);
    for app in requested {
        if !apps.contains(app) {
            apps.push(app.clone());
        }
    }
    let (mut checks, mut closed) = (Vec::new(), Vec::new());
    let mut is_stuck = false;
    for app in &apps {
        let is_shortcuts = *app == App::shortcuts();
        let listed_as = if is_shortcuts {
            "Shortcuts Events"
        } else {
            &app.name
        };
        let check = format!("permission: {listed_as}");
        let ask = requested.contains(app);
        // Once macOS has failed to answer, waiting for each further app would take minutes.
        let permission = if is_stuck && !ask {
            Ok(Permission::Unknown)
        } else {
            automation(mac, app, ask, is_shortcuts, context).await
        };
        let data = mac.descriptor_of(app).and_then(|own| own.data_permission);
        match permission {
            // The data permission cannot be queried, so all that the report can do is mention it.
            Ok(Permission::Granted) if matches!(data, Some(DataPermission::CheckedByApp(_))) => {
                let mut granted = Finding::ok(&check, "granted");
                granted.fix = data_advice(listed_as);
                checks.push(granted);
            }
            Ok(Permission::Unknown) => {
                is_stuck = true;
                checks.push(Finding::note(&check, "unknown; macOS did not answer"));
            }
            Ok(Permission::Granted) => checks.push(Finding::ok(&check, "granted")),
            Ok(Permission::Denied) => {
                checks.push(Finding::problem(
                    &check,
                    "denied",
                    automation_advice(listed_as),
                ));
            }
            Ok(Permission::NotAsked) => {
                checks.push(
                    Finding::note(&check, "not asked yet").with_fix(request_advice(&app.name)),
                );
            }
            Ok(Permission::AppClosed) => closed.push(listed_as),
            Err(error) => checks.push(Finding::problem(
                &check,
                error,
                "If a prompt is showing, answer it and run the doctor again.",
            )),
        }
        if let Some(DataPermission::EventKit(_)) = data {
            checks.extend(eventkit::permission_check(mac, app, ask, context).await);
        }
    }
    if !closed.is_empty() {
        closed.sort_unstable();
        let detail = format!("unknown until they open: {}", closed.join(", "));
        checks
            .push(Finding::note("permission: closed apps", detail).with_fix(request_advice("all")));
    }
    checks
}

/// Returns the Automation permission for `app`, starting the app first if `ask` or `is_faceless`. A
/// faceless app such as Shortcuts Events has no window and quits by itself, so starting it changes
/// nothing.
async fn automation(
    mac: &Mac,
    app: &App,
    ask: bool,
    is_faceless: bool,
    context: &Context,
) -> Result<Permission> {
    let engine = &mac.engine;
    if ask || is_faceless {
        context.set_status(format!(
            "Checking the permission for {}; answer any prompt on the Mac",
            app.name
        ));
        engine.session(app, &context.cancel).await?.launch().await?;
    }
    engine
        .local_session("permissions", None, &context.cancel)
        .await?
        .permission(app, ask)
        .await
}

pub async fn full_disk_access(mac: &Mac, open_settings: bool) -> Finding {
    const CHECK: &str = "permission: Full Disk Access";
    let system = &mac.system;
    let is_granted = has_full_disk_access(mac).await;
    let detail = match is_granted {
        Some(true) => "granted",
        Some(false) => "not granted; it is optional",
        None => "unknown",
    };
    if !open_settings {
        return if is_granted == Some(true) {
            Finding::ok(CHECK, detail)
        } else {
            Finding::note(CHECK, detail)
        };
    }
    let responsible = Responsible::find();
    let (binary, doubt) = match &responsible {
        Some(responsible) => (responsible.path().to_owned(), ""),
        None => (
            std::env::current_exe()
                .and_then(|path| path.canonicalize())
                .unwrap_or_default(),
            ", or the app that started it",
        ),
    };
    let mut how = format!(
        "In System Settings > Privacy & Security > Full Disk Access, add {}{doubt}. \
         If it is listed from before an update, remove it first. Then restart the client.",
        binary.display()
    );
    // From a terminal, the user would otherwise give the terminal Full Disk Access and gain
    // nothing.
    if let Some(other) = responsible.filter(|found| !found.is_this_process) {
        how = format!(
            "This is for {}. For a server that holds its own permissions, use its doctor tool \
             instead, or add --own-permissions. Otherwise: {how}",
            other.name()
        );
    }
    for open in [
        system.program("open").arg(FULL_DISK_ACCESS_PANE),
        system.program("open").arg("-R").arg(&binary),
    ] {
        if !open
            .run(OPEN_DEADLINE)
            .await
            .is_ok_and(|finished| finished.status.success())
        {
            return Finding::problem(
                CHECK,
                format!("{detail}; the settings could not be opened"),
                how,
            );
        }
    }
    Finding::note(
        CHECK,
        format!("{detail}; the settings are open, and Finder shows the file"),
    )
    .with_fix(how)
}

/// Says whose permissions the report is about.
pub fn responsible_process(wants_own_permissions: bool) -> Finding {
    const CHECK: &str = "responsible process";
    const TO_CHECK_THE_SERVER: &str = "A server that a client starts may have other permissions. \
        To check those, ask the assistant to use its doctor tool, or run the same binary as: \
        shortcuts-mcp doctor --own-permissions";
    let responsible = Responsible::find();
    let detail = responsible.as_ref().map_or_else(
        || "unknown".to_owned(),
        |found| format!("{}, whose permissions follow", found.name()),
    );
    if responsible
        .as_ref()
        .is_some_and(|found| found.is_this_process)
    {
        Finding::ok(CHECK, detail)
    } else if wants_own_permissions {
        let row = responsible.map_or_else(
            || "the app that started it, or for sh under the bundle".to_owned(),
            |found| found.name(),
        );
        Finding::note(
            CHECK,
            format!("{detail}; the server could not take its own"),
        )
        .with_fix(format!("In System Settings, look for {row}."))
    } else {
        Finding::note(CHECK, detail).with_fix(TO_CHECK_THE_SERVER)
    }
}

/// Returns whether this process has Full Disk Access, or `None` if that cannot be told.
pub async fn has_full_disk_access(mac: &Mac) -> Option<bool> {
    let home = mac.system.home().to_owned();
    let is_granted = blocking(move || database::has_full_disk_access(&home));
    is_granted.await.ok().flatten()
}

/// Says how to bring up the prompt for `app`. The advice has no command to paste, since a terminal
/// would get the permission in the server's place.
pub fn request_advice(app: &str) -> String {
    format!(
        "To be asked now, run the doctor again in the same way, with `request` set to \"{app}\" (as a flag, --request \"{app}\")."
    )
}
