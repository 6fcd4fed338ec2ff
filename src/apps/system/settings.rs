//! `system.open_settings`: shows a pane of System Settings. The panes differ with each version of
//! macOS, so the app is asked for them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::system_plan;
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Mac, Query, Resolver};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Value};
use crate::macos::{App, Backoff};
use crate::policy::Effect;
use crate::text::{given, quoted};

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Show a pane of System Settings, for the user to change something there.";
    Action::new(
        "system.open_settings",
        Effect::Write,
        description,
        mac,
        plan,
    )
    .in_app(app())
    .keywords(
        "preferences panel wifi bluetooth network display privacy keyboard trackpad \
        battery printer wallpaper accessibility",
    )
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Such as Wi-Fi, Displays or Privacy. A wrong name lists the choices.
    pane: String,
    /// A part of the pane, such as Camera in Privacy.
    #[serde(default)]
    section: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Shown {
    pane: String,
    id: String,
    section: Option<String>,
}

/// A pane or a section.
#[derive(Clone)]
struct Place {
    name: String,
    id: String,
}

pub fn app() -> App {
    let mut app = App::new("System Settings", "com.apple.systempreferences");
    // This is its name on macOS 12.
    app.aliases.push("System Preferences".to_owned());
    app
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Shown>> {
    let summary = format!("Show {} in System Settings", quoted(&input.pane));
    let mut plan = system_plan(Effect::Write, summary);
    plan.add_targets("Section", given(&input.section));
    Ok(plan.commit(async move {
        let mut session = mac.engine.session(&app(), &context.cancel).await?;
        let pane = choose("pane", &input.pane, &panes(&mut session).await?)?;
        let mut target = Path::app().to("panes").id(&*pane.id);
        let mut section = None;
        if let Some(wanted) = given(&input.section) {
            let anchors = places(&mut session, target.to("anchors"), "name").await?;
            let anchor = choose("section", wanted, &anchors)?;
            target = target.to("anchors").named(&anchor.id);
            section = Some(anchor.name);
        }
        let reveal = Op::command("reveal", Some(Value::Object(target)), []);
        let activate = Op::command("activate", None, []);
        session.all(&[activate, reveal]).await?;
        // There is no current pane while one loads.
        let current = [Op::get(Path::app().to("current pane.id")).may_fail()];
        let change = format!("show {}", quoted(&pane.name));
        let is_shown = |now: &[Value]| now[0].text() == Some(&pane.id);
        session.read_back(&change, &current, &is_shown).await?;
        let shown = Shown {
            pane: pane.name,
            id: pane.id,
            section,
        };
        Ok(Output::new(shown).with_inverse(Inverse::NOTHING))
    }))
}

/// Lists the panes, waiting for them if need be, as the app loads them some time after it starts.
async fn panes(session: &mut Session) -> Result<Vec<Place>> {
    let mut backoff = Backoff::default();
    while backoff.wait().await {
        let panes = places(session, Path::app().to("panes"), "id").await?;
        if !panes.is_empty() {
            return Ok(panes);
        }
    }
    Err(Error::failed(
        "System Settings lists no panes. It may still be starting, so try again.",
    ))
}

async fn places(session: &mut Session, collection: Path, key: &str) -> Result<Vec<Place>> {
    let table = session.table(&collection, &[key], &["name"]).await?;
    table.require(&[key])?;
    let place = |row: Row| Place {
        name: given(row.text("name")).unwrap_or(row.text(key)).to_owned(),
        id: row.text(key).to_owned(),
    };
    Ok(table.rows().map(place).collect())
}

/// Finds the place that `wanted` means. It tries a whole name or id, then words in a name, then
/// words in an id, which is English whatever the Mac's language.
fn choose(noun: &str, wanted: &str, places: &[Place]) -> Result<Place> {
    // No action lists the panes or sections, so the error names them all.
    let advice = match Vec::from_iter(places.iter().map(|it| &*it.name)).join(", ") {
        names if names.is_empty() => "There is none to choose here, so leave it out.".to_owned(),
        names => format!("All of them: {names}."),
    };
    let spelled_out = |it: &Place| it.name.replace('&', "and");
    let resolver = Resolver::new(noun, places, |it| &it.name)
        .with_ids(|it| &it.id)
        .with_aliases(|it| vec![spelled_out(it)])
        .with_advice(&advice);
    let query = Query::parse(wanted)?;
    let in_name = |it: &&Place| query.matches(&[&it.name, &spelled_out(it)]);
    let tries = [
        resolver.matching(wanted),
        places.iter().filter(in_name).collect(),
        places
            .iter()
            .filter(|it| query.matches(&[&it.id]))
            .collect(),
    ];
    let found = tries.into_iter().find(|found| !found.is_empty());
    resolver.only(wanted, found.unwrap_or_default()).cloned()
}
