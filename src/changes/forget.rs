//! `changes.forget`: erases the journal, or its older part.

use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Changes;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::{Dated, dated};
use crate::error::Result;
use crate::policy::{Content, Effect, Plan};
use crate::task::blocking;
use crate::text::dates::{self, PastRange};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Keep the changes after this time.
    #[serde(default)]
    until: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgotten {
    /// No change from before this time is kept.
    until: String,
}

pub async fn plan(
    changes: Arc<Changes>,
    input: Input,
    _: Context,
) -> Result<Planned<Dated<Forgotten>>> {
    let now = ZonedDateTime::now();
    let (_, given) = PastRange::parse("", &input.until, &now)?.bounds();
    // Changes made while the dialog is up are not among those that the user agreed to erase.
    let until = given.map_or(now.timestamp(), |given| given.min(now.timestamp()));
    let mut plan = Plan::new(
        Effect::Delete,
        "Erase the journal of changes, so that they can no longer be listed or undone",
    );
    plan.add_targets("Until", given.map(dates::shown))
        .returns(Content::Own);
    Ok(plan.commit(async move {
        blocking(move || changes.journal.erase(&|entry| entry.time < until)).await??;
        let until = dates::shown(until);
        Ok(Output::new(dated(Forgotten { until })))
    }))
}
