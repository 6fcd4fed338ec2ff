//! `calendar.show`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{scripted, target};
use crate::action::{Context, Planned};
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::Moment;
use crate::apps::eventkit::{Schedule, dated, given};
use crate::error::Result;
use crate::macos::apple_events::Op;
use crate::policy::Effect;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// The day to go to.
    date: String,
    /// An event to show.
    id: String,
    view: Option<View>,
    /// Fetch from the accounts' servers.
    reload: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum View {
    Day,
    Week,
    Month,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Showing {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shown: bool,
    weekday: Option<String>,
    date: Option<String>,
    view: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reloading: bool,
}

pub async fn plan(schedule: Arc<Schedule>, input: Input, context: Context) -> Result<Planned> {
    let mut date = given(&input.date)
        .map(|text| Moment::parse(text, moment::today()))
        .transpose()?;
    Ok(Planned::legacy(
        Effect::Read,
        "Show the Calendar app",
        async move {
            let mut store = match given(&input.id) {
                Some(_) => schedule.open_to_plan(&context).await?,
                None => schedule.open(&context).await?,
            };
            let view = input
                .view
                .map(|view| ["day view", "week view", "month view"][view as usize]);
            let mut ops = Vec::from_iter(
                input
                    .reload
                    .then(|| Op::command("reload calendars", None, [])),
            );
            ops.extend(view.map(|view| Op::command("switch view", None, [("to", view.into())])));
            if let Some(id) = given(&input.id) {
                let (event, _) = target::lookup(&mut store, id).await?;
                date = Some(event.starts());
                // For a series, Calendar would go to its first occurrence.
                if !event.repeats() {
                    ops.push(Op::command(
                        "show",
                        Some(scripted::path_of(&mut store, &event).await?.into()),
                        [],
                    ));
                }
            }
            ops.extend(
                date.map(|date| Op::command("view calendar", None, [("at", date.start().into())])),
            );
            let is_shown = ops.len() > usize::from(input.reload) || !input.reload;
            ops.extend(is_shown.then(|| Op::command("activate", None, [])));
            store.app().await?.all(&ops).await?;
            Ok(dated(Showing {
                shown: is_shown,
                weekday: date.map(Moment::weekday),
                date: date.map(|date| date.day().to_string()),
                view,
                reloading: input.reload,
            }))
        },
    ))
}
