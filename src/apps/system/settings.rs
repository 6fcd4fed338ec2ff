//! `system.open_settings`. The panes differ with each macOS, so the app is asked for them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PAUSE;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::App;
use crate::macos::apple_events::{Op, Path, Session, TableRead, Value};
use crate::policy::Effect;
use crate::text::{fold_accents, given, quoted};

/// It loads its panes after it has started, and shows one after it has answered.
const LOOKS: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Such as Wi-Fi, Displays or Privacy. A wrong name lists the choices.
    pane: String,
    /// A part of the pane, such as Camera in Privacy.
    #[serde(default)]
    section: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Shown {
    pane: String,
    id: String,
    section: Option<String>,
}

/// A pane or a section.
#[derive(Clone)]
pub struct Place {
    name: String,
    id: String,
}

pub fn app() -> App {
    let mut app = App::new("System Settings", "com.apple.systempreferences");
    // Its name on macOS 12.
    app.aliases.push("System Preferences".to_owned());
    app
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy_draft(
        Effect::Write,
        format!("Show {} in System Settings", quoted(&input.pane)),
    );
    plan.targets
        .extend(given(&input.section).map(|section| ("Section", section.to_owned())));
    Ok(plan.committing(async move {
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
        session.all(&[Op::command("activate", None, []), reveal]).await?;
        for _ in 0..LOOKS {
            // There is no current pane while one loads.
            let current = session.each(&[Op::get(Path::app().to("current pane.id"))]).await;
            let current = current.map_err(|error| session.unconfirmed("show a pane", &error.message))?;
            if matches!(&current[..], [Ok(Value::Text(id))] if *id == pane.id) {
                return Ok(Output::of(&Shown { pane: pane.name, id: pane.id, section }));
            }
            tokio::time::sleep(PAUSE).await;
        }
        Err(Error::new(ErrorKind::OutcomeUnknown, format!(
            "System Settings is open, but does not say that it shows {}. The user can choose it there.",
            quoted(&pane.name)
        )))
    }))
}

pub async fn panes(session: &mut Session) -> Result<Vec<Place>> {
    for _ in 0..LOOKS {
        let panes = places(session, Path::app().to("panes"), "id").await?;
        if !panes.is_empty() {
            return Ok(panes);
        }
        tokio::time::sleep(PAUSE).await;
    }
    Err(Error::failed(
        "System Settings lists no panes. It may still be starting, so try again.",
    ))
}

async fn places(session: &mut Session, collection: Path, key: &str) -> Result<Vec<Place>> {
    let table = session
        .table(&TableRead {
            collection,
            keys: &[key],
            columns: &["name"],
        })
        .await?;
    table.require(&[key])?;
    let place = |row: crate::macos::apple_events::Row| Place {
        name: given(row.text("name")).unwrap_or(row.text(key)).to_owned(),
        id: row.text(key).to_owned(),
    };
    Ok(table.rows().map(place).collect())
}

/// A whole name or id, then part of a name, then part of an id, which is English in any language.
fn choose(kind: &str, wanted: &str, places: &[Place]) -> Result<Place> {
    let letters = |text: &str| {
        fold_accents(text)
            .replace(" and ", "")
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let key = letters(wanted);
    let closeness = |place: &Place| {
        let (name, id) = (letters(&place.name), letters(&place.id));
        let tests = [
            name == key || id == key,
            name.contains(&key),
            id.contains(&key),
        ];
        tests.iter().position(|holds| *holds && !key.is_empty())
    };
    let best = places.iter().filter_map(closeness).min();
    let nearest: Vec<_> = places
        .iter()
        .filter(|place| closeness(place) == best)
        .collect();
    let wanted = quoted(wanted);
    match (best, &nearest[..]) {
        (Some(_), [only]) => Ok((*only).clone()),
        (Some(_), several) => {
            let ids: Vec<_> = several.iter().map(|place| &*place.id).collect();
            Err(Error::bad_input(format!(
                "Several {kind}s match {wanted}. Give one of: {}.",
                ids.join(", ")
            )))
        }
        (None, []) => Err(Error::not_found(format!(
            "There is no {kind} to choose here. Leave it out."
        ))),
        (None, all) => {
            let names: Vec<_> = all.iter().map(|place| &*place.name).collect();
            Err(Error::not_found(format!(
                "No {kind} is called {wanted}. The choices: {}.",
                names.join(", ")
            )))
        }
    }
}
