//! What macOS has granted. It answers for the responsible process, so ask from the one that serves.

use std::sync::Arc;
use std::time::Duration;

use super::{Check, Doctor};
use crate::action::Context;
use crate::apps::eventkit as schedule;
use crate::apps::kit::database;
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::Permission;
use crate::macos::error_number::{automation_advice, data_advice};
use crate::macos::responsible::Responsible;
use crate::task::blocking;

const FULL_DISK_ACCESS_PANE: &str =
    "x-apple.systempreferences:com.apple.preference.security?Privacy_AllFiles";
/// FaceTime gets no Apple event, so it needs no permission.
const OPENED_BY_LINKS: &str = "com.apple.FaceTime";
const OPEN_DEADLINE: Duration = Duration::from_secs(20);

impl Doctor {
    /// The apps that have actions of their own and are not denied.
    fn own_apps(context: &Context) -> Vec<App> {
        let mut apps: Vec<App> = Vec::new();
        for app in context
            .catalog()
            .actions()
            .iter()
            .filter_map(|action| action.app.as_ref())
        {
            if !apps.contains(app)
                && app.bundle_id != OPENED_BY_LINKS
                && context.refuse_denied_app(app).is_ok()
            {
                apps.push(app.clone());
            }
        }
        apps
    }

    pub(super) async fn apps_named(&self, names: &[String], context: &Context) -> Result<Vec<App>> {
        let own = Self::own_apps(context);
        let mut apps = Vec::new();
        for name in names {
            if name.eq_ignore_ascii_case("all") {
                apps.extend(own.iter().cloned());
            } else if let Some(app) = own.iter().find(|app| app.is_called(name)) {
                apps.push(app.clone());
            } else {
                let (installed, name) = (Arc::clone(&self.mac.installed), name.clone());
                apps.push(blocking(move || installed.find(&name)).await??.app.clone());
            }
        }
        apps.iter()
            .try_for_each(|app| context.refuse_denied_app(app))?;
        Ok(apps)
    }

    pub(super) async fn permissions(&self, requested: &[App], context: &Context) -> Vec<Check> {
        let mut apps = Self::own_apps(context);
        apps.extend(
            requested
                .iter()
                .filter(|app| !Self::own_apps(context).contains(app))
                .cloned(),
        );
        let (mut checks, mut closed) = (Vec::new(), Vec::new());
        let mut is_stuck = false;
        for app in &apps {
            let is_shortcuts = *app == crate::shortcuts::app();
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
                self.permission(app, ask, is_shortcuts, context).await
            };
            match permission {
                // Calendar and Reminders have a line of their own for their data.
                Ok(Permission::Granted) if app.name == "Contacts" => {
                    let mut granted = Check::ok(&check, "granted");
                    granted.fix = data_advice(listed_as);
                    checks.push(granted);
                }
                Ok(Permission::Unknown) => {
                    is_stuck = true;
                    checks.push(Check::note(&check, "unknown; macOS did not answer"));
                }
                Ok(Permission::Granted) => checks.push(Check::ok(&check, "granted")),
                Ok(Permission::Denied) => {
                    checks.push(Check::problem(
                        &check,
                        "denied",
                        automation_advice(listed_as),
                    ));
                }
                Ok(Permission::NotAsked) => {
                    checks.push(Check::note(&check, "not asked yet").with_fix(request(&app.name)));
                }
                Ok(Permission::AppClosed) => closed.push(listed_as),
                Err(error) => checks.push(Check::problem(
                    &check,
                    error,
                    "If a prompt is showing, answer it and run the doctor again.",
                )),
            }
            checks.extend(schedule::permission_check(&self.mac, app, ask, context).await);
        }
        if !closed.is_empty() {
            closed.sort_unstable();
            let detail = format!("unknown until they open: {}", closed.join(", "));
            checks.push(Check::note("permission: closed apps", detail).with_fix(request("all")));
        }
        checks
    }

    /// Shortcuts Events has no window and quits by itself, so starting it to ask changes nothing.
    async fn permission(
        &self,
        app: &App,
        ask: bool,
        is_faceless: bool,
        context: &Context,
    ) -> Result<Permission> {
        let engine = &self.mac.engine;
        if ask || is_faceless {
            context.report(format!(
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

    pub(super) async fn full_disk_access(&self, open_settings: bool) -> Check {
        const CHECK: &str = "permission: Full Disk Access";
        let system = &self.mac.system;
        let home = system.home().to_owned();
        let is_granted = blocking(move || database::has_full_disk_access(&home));
        let is_granted = is_granted.await.ok().flatten();
        let detail = is_granted.map_or("unknown", |granted| {
            if granted {
                "granted"
            } else {
                "not granted; it is optional"
            }
        });
        if !open_settings {
            return if is_granted == Some(true) {
                Check::ok(CHECK, detail)
            } else {
                Check::note(CHECK, detail)
            };
        }
        let (binary, doubt) = match Responsible::find() {
            Some(responsible) => (responsible.path().to_owned(), ""),
            None => (
                std::env::current_exe()
                    .and_then(|path| path.canonicalize())
                    .unwrap_or_default(),
                ", or the app that started it",
            ),
        };
        let how = format!(
            "In System Settings > Privacy & Security > Full Disk Access, add {}{doubt}. If it is listed from before an update, remove it first. Then restart the client.",
            binary.display()
        );
        for open in [
            system.program("open").arg(FULL_DISK_ACCESS_PANE),
            system.program("open").arg("-R").arg(&binary),
        ] {
            if !open
                .run(OPEN_DEADLINE)
                .await
                .is_ok_and(|finished| finished.status.success())
            {
                return Check::problem(
                    CHECK,
                    format!("{detail}; the settings could not be opened"),
                    how,
                );
            }
        }
        Check::note(
            CHECK,
            format!("{detail}; the settings are open, and Finder shows the file"),
        )
        .with_fix(how)
    }
}

fn request(app: &str) -> String {
    format!("To be asked now, set `request`: shortcuts-mcp doctor --request \"{app}\"")
}
