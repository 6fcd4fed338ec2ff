//! `apps.list`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_shortcuts;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::fold_accents;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Part of a name or bundle id.
    #[serde(default)]
    query: String,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Apps {
    total: usize,
    apps: Vec<Named>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    name: String,
    id: String,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(200),
        &context,
    )?;
    Ok(Planned::legacy(
        Effect::Read,
        "List the scriptable apps",
        async move {
            let all = blocking(move || mac.installed.all()).await?;
            if all.is_empty() {
                return Err(Error::new(
                    ErrorKind::Unavailable,
                    "This needs macOS: there are no Mac apps on this computer.",
                ));
            }
            let wanted = fold_accents(&input.query);
            let scriptable = all
                .iter()
                .filter(|found| found.dictionary.is_some())
                .map(|found| &found.app);
            let apps: Vec<_> = scriptable
                .filter(|app| !is_shortcuts(app) && context.refuse_denied_app(app).is_ok())
                .filter(|app| {
                    [&app.name, &app.bundle_id]
                        .iter()
                        .any(|name| fold_accents(name).contains(&wanted))
                })
                .collect();
            let total = apps.len();
            let (apps, next_cursor) = page.take(apps.into_iter(), |app| Named {
                name: app.name.clone(),
                id: app.bundle_id.clone(),
            });
            Ok(Output::of(&Apps {
                total,
                apps,
                next_cursor,
            }))
        },
    ))
}
