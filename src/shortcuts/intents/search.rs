//! `intents.search`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Intents, Offer};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Effect;
use crate::text::rank::Ranker;
use crate::text::{given, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// What to do, in a few words.
    #[serde(default)]
    query: String,
    /// Only this app, by name or bundle id.
    #[serde(default)]
    app: String,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Found {
    total: usize,
    /// Filled with neither `query` nor `app`.
    apps: Vec<AppRow>,
    /// Filled with either.
    intents: Vec<IntentRow>,
    next_cursor: Option<String>,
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

pub async fn plan(intents: Arc<Intents>, input: Input, context: Context) -> Result<Planned> {
    let limit = input.limit.unwrap_or(50);
    let page = Page::new(input.cursor.as_deref(), limit, &context)?;
    let commit = async move {
        let known = intents.known().await?;
        if known.offers.is_empty() && intents.mac.system.macos_version().is_none() {
            return Err(Error::new(
                ErrorKind::Unavailable,
                "This needs macOS: there are no Mac apps on this computer.",
            ));
        }
        let app = given(&input.app);
        let offers: Vec<&Offer> = known
            .offers
            .iter()
            .filter(|offer| context.refuse_denied_app(&offer.app).is_ok())
            .filter(|offer| app.is_none_or(|name| offer.app.is_called(name)))
            .collect();
        let mut notes = Vec::new();
        for (broken, cause) in &known.unreadable {
            if context.refuse_denied_app(broken).is_ok()
                && app.is_none_or(|name| broken.is_called(name))
            {
                let name = &broken.name;
                notes.push(format!(
                    "A list of {name}'s intents cannot be read: {cause}."
                ));
            }
        }
        if let Some(name) = app.filter(|_| offers.is_empty()) {
            return Err(Error::not_found(notes.pop().unwrap_or_else(|| {
                format!(
                    "No app called {} has App Intents. Leave out `app` and `query` to list those that do.",
                    quoted(name)
                )
            })));
        }
        let found = match (given(&input.query), app) {
            (None, None) => apps(&offers, &page),
            (None, Some(_)) => rows(&offers, &page),
            (Some(query), _) => rows(&ranked(&offers, query), &page),
        };
        Ok(Output::of(&found).with_notes(notes))
    };
    Ok(Planned::legacy(Effect::Read, "List App Intents", commit))
}

fn ranked<'a>(offers: &[&'a Offer], query: &str) -> Vec<&'a Offer> {
    let texts: Vec<_> = offers
        .iter()
        .map(|offer| (offer.keywords(), offer.description()))
        .collect();
    let mut ranker = Ranker::new(query);
    for (keywords, description) in &texts {
        ranker.add([(2.5, &**keywords), (1.5, &**description)], 1.0);
    }
    ranker.finish().into_iter().map(|at| offers[at]).collect()
}

fn apps(offers: &[&Offer], page: &Page) -> Found {
    let by_app: Vec<_> = offers
        .chunk_by(|a, b| Arc::ptr_eq(&a.provider, &b.provider))
        .collect();
    let (apps, next_cursor) = page.take(by_app.iter(), |own| AppRow {
        name: own[0].provider.app.name.clone(),
        id: own[0].provider.app.bundle_id.clone(),
        intents: own.len(),
        runnable: own.iter().filter(|one| one.obstacle().is_none()).count(),
    });
    Found {
        total: by_app.len(),
        apps,
        next_cursor,
        ..Found::default()
    }
}

fn rows(offers: &[&Offer], page: &Page) -> Found {
    let (intents, next_cursor) = page.take(offers.iter(), |offer| IntentRow {
        id: offer.id(),
        description: offer.description(),
        effect: offer.effect().to_string(),
        cannot_run: offer.obstacle(),
    });
    Found {
        total: offers.len(),
        intents,
        next_cursor,
        ..Found::default()
    }
}
