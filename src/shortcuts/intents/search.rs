//! `intents.search`: the apps that have App Intents, or the intents that match.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AppAction, Intents, Inventory};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Page, Paging, Query, Resolver};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::policy::{Content, Effect, Plan};
use crate::task::blocking;
use crate::text::given;
use crate::text::rank::{self, Ranker};

const DEFAULT_LIMIT: usize = 50;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// What to do, in a few words.
    query: Query,
    /// Only this app, by name or bundle id.
    app: String,
    #[serde(flatten)]
    paging: Paging,
}

// Either listing has the other's list too, empty, so that one schema fits both.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(with = "FoundIntents")]
enum Found {
    Intents(FoundIntents),
    Apps {
        #[serde(flatten)]
        apps: Listing<AppRow>,
        intents: [IntentRow; 0],
    },
}

#[derive(Serialize, JsonSchema)]
struct FoundIntents {
    #[serde(flatten)]
    intents: Listing<IntentRow>,
    /// Filled, instead of `intents`, with neither `query` nor `app`.
    apps: Vec<AppRow>,
}

#[derive(Serialize, JsonSchema)]
struct AppRow {
    name: String,
    id: String,
    intents: usize,
    runnable: usize,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct IntentRow {
    id: String,
    description: String,
    effect: String,
    /// The reason, if it is not an action.
    cannot_run: Option<String>,
}

impl Listed for AppRow {
    const KEY: &'static str = "apps";
}

impl Listed for IntentRow {
    const KEY: &'static str = "intents";
}

pub fn action(intents: &Arc<Intents>) -> Action {
    let description = "List the apps that have App Intents, or search their intents. Each is an \
        action, or says why it cannot run.";
    Action::new("intents.search", Effect::Read, description, intents, plan)
        .keywords("siri third-party offers supports")
}

async fn plan(intents: Arc<Intents>, input: Input, context: Context) -> Result<Planned<Found>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let mut plan = Plan::new(Effect::Read, "List App Intents");
    Ok(plan.returns(Content::Own).commit(async move {
        let inventory = intents.inventory(None).await?;
        if inventory.app_actions.is_empty()
            && intents.shortcuts.mac.system.macos_version().is_none()
        {
            let message = "This needs macOS: there are no Mac apps on this computer.";
            return Err(Error::unavailable(message));
        }
        blocking(move || search(&inventory, &input, &page, &context)).await?
    }))
}

fn search(
    inventory: &Inventory,
    input: &Input,
    page: &Page,
    context: &Context,
) -> Result<Output<Found>> {
    let wanted = given(&input.app);
    let is_allowed = |app: &App| context.refuse_denied_app(app).is_ok();
    let is_wanted = |app: &App| wanted.is_none_or(|name| app.is_called(name));
    let allowed = Vec::from_iter(
        inventory
            .app_actions
            .iter()
            .filter(|action| is_allowed(&action.app)),
    );
    let mut actions = allowed.clone();
    actions.retain(|action| is_wanted(&action.app));
    let mut notes = Vec::new();
    for (app, cause) in &inventory.unreadable {
        if is_allowed(app) && is_wanted(app) {
            let name = &app.name;
            notes.push(format!(
                "A list of {name}'s intents cannot be read: {cause}."
            ));
        }
    }
    if let Some(name) = wanted.filter(|_| actions.is_empty()) {
        let resolver = Resolver::new("app with App Intents", by_app(&allowed), |own| {
            &own[0].provider.app.name
        })
        .with_advice("Leave out `app` and `query` to list them all.");
        return Err(notes
            .pop()
            .map_or_else(|| resolver.none(name), Error::not_found));
    }
    // A query of `*` matches every intent, whereas no query at all asks for the apps.
    let found = match (given(input.query.as_str()), wanted) {
        (None, None) => list_apps(&actions, page),
        _ if input.query.is_empty() => list_intents(&actions, page),
        _ => list_intents(&ranked(&actions, &input.query), page),
    };
    Ok(Output::new(found?).with_notes(notes))
}

fn by_app<'a>(actions: &'a [&'a AppAction]) -> Vec<&'a [&'a AppAction]> {
    actions
        .chunk_by(|a, b| Arc::ptr_eq(&a.provider, &b.provider))
        .collect()
}

fn ranked<'a>(actions: &[&'a AppAction], query: &Query) -> Vec<&'a AppAction> {
    let texts = Vec::from_iter(
        actions
            .iter()
            .map(|one| (one.keywords(), one.description())),
    );
    let positions = rank::any_of(query, |text| {
        let mut ranker = Ranker::new(text);
        for (keywords, description) in &texts {
            ranker.add([(2.5, &**keywords), (1.5, &**description)], 1.0);
        }
        ranker.finish()
    });
    positions.into_iter().map(|at| actions[at]).collect()
}

fn list_apps(actions: &[&AppAction], page: &Page) -> Result<Found> {
    let row = |own: &&[&AppAction]| AppRow {
        name: own[0].provider.app.name.clone(),
        id: own[0].provider.app.bundle_id.clone(),
        intents: own.len(),
        runnable: own
            .iter()
            .filter(|one| one.why_not_an_action().is_none())
            .count(),
    };
    let apps = page.list(
        &by_app(actions),
        |own| own[0].provider.app.bundle_id.clone(),
        row,
    )?;
    Ok(Found::Apps { apps, intents: [] })
}

fn list_intents(actions: &[&AppAction], page: &Page) -> Result<Found> {
    let row = |action: &&AppAction| IntentRow {
        id: action.id(),
        description: action.description(),
        effect: action.effect().to_string(),
        cannot_run: action.why_not_an_action(),
    };
    Ok(Found::Intents(FoundIntents {
        intents: page.list(actions, |action| action.id(), row)?,
        apps: Vec::new(),
    }))
}
