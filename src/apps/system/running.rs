//! `system.running_apps`, and finding one app by name.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{desktop, look};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::words::{Search, Words};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::Value;
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::quoted;

/// The activation policy of an app that shows in the Dock.
const IN_THE_DOCK: f64 = 0.0;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    total: usize,
    apps: Vec<Running>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Running {
    name: String,
    pub id: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub frontmost: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    /// Agents and parts of the system are not.
    #[serde(skip)]
    pub in_dock: bool,
    #[serde(skip)]
    bundle: PathBuf,
}

pub struct Found {
    pub app: App,
    pub bundle: PathBuf,
    pub is_in_dock: bool,
}

pub async fn plan(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(100, &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "List the running apps",
        async move {
            let mut words = Words::new(&input.query);
            let mut apps = in_dock(&mac, &context).await?;
            apps.retain(|(own, app)| {
                context.refuse_denied_app(app).is_ok()
                    && words.are_in(&format!("{} {}", own.name, own.id))
            });
            if let Some(front) = apps.iter().position(|(own, _)| own.frontmost) {
                apps[..=front].rotate_right(1);
            }
            let total = apps.len();
            let (apps, next_cursor) = page.take(apps.into_iter(), |(own, _)| own);
            Ok(Output::of(&Listing {
                total,
                apps,
                next_cursor,
            }))
        },
    ))
}

pub async fn all(mac: &Mac, context: &Context) -> Result<Vec<Running>> {
    let Value::List(apps) = desktop(mac, context)
        .await?
        .one(look("runningApps"))
        .await?
    else {
        return Err(Error::failed("macOS did not say which apps are running."));
    };
    let read = |app: &Value| {
        let id = app.field("id").text()?;
        Some(Running {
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

/// By name or bundle id, never by path: one that is in the Dock, or else one that is installed.
pub async fn find(mac: &Mac, wanted: String, context: &Context) -> Result<Found> {
    let name = wanted.trim().trim_end_matches(".app");
    let mut running = in_dock(mac, context).await?;
    running.retain(|(_, app)| app.is_called(name));
    running
        .iter()
        .try_for_each(|(_, app)| context.refuse_denied_app(app))?;
    if running.iter().any(|(own, _)| own.id != running[0].0.id) {
        let ids: Vec<_> = running.iter().map(|(own, _)| &*own.id).collect();
        return Err(Error::bad_input(format!(
            "Several running apps are called {}. Give a bundle id: {}.",
            quoted(name),
            ids.join(", ")
        )));
    }
    if let Some((own, app)) = running.pop() {
        return Ok(Found {
            app,
            bundle: own.bundle,
            is_in_dock: true,
        });
    }
    let installed = Arc::clone(&mac.installed);
    let installed = blocking(move || installed.find(&wanted)).await??;
    let app = with_all_names(installed.app.clone(), [], context);
    context.refuse_denied_app(&app)?;
    Ok(Found {
        app,
        bundle: installed.bundle.clone(),
        is_in_dock: false,
    })
}

async fn in_dock(mac: &Mac, context: &Context) -> Result<Vec<(Running, App)>> {
    let running = all(mac, context).await?;
    let installed = Arc::clone(&mac.installed);
    let installed = blocking(move || installed.all()).await?;
    let named = |own: Running| {
        let mut app = App::new(&own.name, &own.id);
        app.aliases.extend(
            own.bundle
                .file_stem()
                .map(|stem| stem.to_string_lossy().into_owned()),
        );
        (
            own,
            with_all_names(app, installed.iter().map(|found| &found.app), context),
        )
    };
    Ok(running
        .into_iter()
        .filter(|own| own.in_dock)
        .map(named)
        .collect())
}

/// A rule may use any of an app's names, and a running one gives only its translated name.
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
