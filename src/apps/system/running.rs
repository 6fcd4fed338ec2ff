//! `system.running_apps`, and finding one app by name.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{desktop, read_op, system_plan};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Resolver, Search};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::Value;
use crate::policy::Effect;
use crate::task::blocking;

const DEFAULT_LIMIT: usize = 100;
/// The activation policy of an app that shows in the Dock.
const IN_THE_DOCK: f64 = 0.0;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List the apps that are running, the frontmost first.";
    Action::new("system.running_apps", Effect::Read, description, mac, plan)
        .keywords("applications programs active front foreground focus using")
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct RunningApp {
    name: String,
    pub id: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub frontmost: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    /// Background agents and parts of the system are not in the Dock.
    #[serde(skip)]
    in_dock: bool,
    #[serde(skip)]
    bundle: PathBuf,
}

impl Listed for RunningApp {
    const KEY: &'static str = "apps";
}

pub struct FoundApp {
    pub app: App,
    pub bundle: PathBuf,
    pub is_in_dock: bool,
}

async fn plan(
    mac: Arc<Mac>,
    input: Search,
    context: Context,
) -> Result<Planned<Listing<RunningApp>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let plan = system_plan(Effect::Read, "List the running apps");
    Ok(plan.commit(async move {
        let mut apps = in_dock(&mac, &context).await?;
        apps.retain(|(own, app)| {
            context.refuse_denied_app(app).is_ok() && input.query.matches(&[&own.name, &own.id])
        });
        apps.sort_by_key(|(own, _)| !own.frontmost);
        let listing = page.list(&apps, |(own, _)| &own.id, |(own, _)| own.clone());
        listing.map(Output::new)
    }))
}

pub async fn all(mac: &Mac, context: &Context) -> Result<Vec<RunningApp>> {
    let Value::List(apps) = desktop(mac, context)
        .await?
        .one(read_op("runningApps"))
        .await?
    else {
        return Err(Error::failed("macOS did not say which apps are running."));
    };
    let read = |app: &Value| {
        let id = app.field("id").text()?;
        Some(RunningApp {
            name: app.field("name").text().unwrap_or(id).to_owned(),
            id: id.to_owned(),
            frontmost: app.field("active").flag() == Some(true),
            hidden: app.field("hidden").flag() == Some(true),
            in_dock: app.field("policy").number() == Some(IN_THE_DOCK),
            bundle: app.field("path").text()?.into(),
        })
    };
    Ok(apps.iter().filter_map(read).collect())
}

/// Finds an app by its name or bundle id, never by a path. An app that is running in the Dock wins
/// over an app that is only installed.
pub async fn find(mac: &Mac, wanted: String, context: &Context) -> Result<FoundApp> {
    let name = wanted.trim().trim_end_matches(".app");
    let running = in_dock(mac, context).await?;
    let resolver = Resolver::new("running app", &running, |(own, _)| &own.name)
        .with_ids(|(own, _)| &own.id)
        .with_aliases(|(_, app)| app.aliases.clone());
    let mut found = resolver.matching(name);
    for (_, app) in &found {
        context.refuse_denied_app(app)?;
    }
    // One app may be running twice.
    found.dedup_by(|(one, _), (other, _)| one.id == other.id);
    if !found.is_empty() {
        let (own, app) = resolver.only(name, found)?.clone();
        return Ok(FoundApp {
            app,
            bundle: own.bundle,
            is_in_dock: true,
        });
    }
    let installed = Arc::clone(&mac.installed);
    let installed = blocking(move || installed.find(&wanted)).await??;
    let app = with_all_names(installed.app.clone(), [], context);
    context.refuse_denied_app(&app)?;
    Ok(FoundApp {
        app,
        bundle: installed.bundle.clone(),
        is_in_dock: false,
    })
}

async fn in_dock(mac: &Mac, context: &Context) -> Result<Vec<(RunningApp, App)>> {
    let running = all(mac, context).await?;
    let installed = Arc::clone(&mac.installed);
    let installed = blocking(move || installed.all()).await?;
    let named = |own: RunningApp| {
        let mut app = App::new(&own.name, &own.id);
        let file_name = own.bundle.file_stem().map(|it| it.to_string_lossy().into());
        app.aliases.extend(file_name);
        let known = installed.iter().map(|found| &found.app);
        (own, with_all_names(app, known, context))
    };
    let in_dock = running.into_iter().filter(|own| own.in_dock);
    Ok(in_dock.map(named).collect())
}

/// Adds the app's other known names as aliases. A rule may use any of them, and a running app gives
/// only its translated name.
fn with_all_names<'a>(
    mut app: App,
    installed: impl IntoIterator<Item = &'a App>,
    context: &'a Context,
) -> App {
    let ours = context
        .catalog()
        .actions()
        .iter()
        .filter_map(|action| action.app.as_ref());
    for known in installed.into_iter().chain(ours) {
        if known.is_called(&app.bundle_id) {
            let names = known.aliases.iter().chain([&known.name, &known.bundle_id]);
            app.aliases.extend(names.cloned());
        }
    }
    app
}
