//! `calendar.show`, which shows a date or an event in the app, switches its view or reloads it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{APP, apple_events, target};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::kit::{Dated, dated};
use crate::error::Result;
use crate::macos::apple_events::Op;
use crate::policy::{Content, Effect::Read};
use crate::text::dates::Outlook;
use crate::text::given;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Show a date or an event in the Calendar app, switch its view, or reload it.";
    Action::new("calendar.show", Read, description, service, plan)
        .keywords("open go to day week month refresh sync")
}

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
#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[derive(Serialize, JsonSchema)]
pub struct Showing {
    shown: bool,
    weekday: Option<String>,
    date: Option<String>,
    view: Option<&'static str>,
    reloading: bool,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Showing>>> {
    let [named, _] = moment::periods(&input.date, "", Outlook::Nearest)?;
    let mut date = named.map(|period| Moment::At(period.start));
    let mut plan = APP.read_plan("Show the Calendar app");
    Ok(plan.returns(Content::Own).commit(async move {
        if given(&input.id).is_some() {
            APP.authorize_lookup(&context).await?;
        }
        let mut backend = service.open(&context).await?;
        let view = (input.view).map(|view| ["day view", "week view", "month view"][view as usize]);
        let reload = Op::command("reload calendars", None, []);
        let mut ops = Vec::from_iter(input.reload.then_some(reload));
        ops.extend(view.map(|view| Op::command("switch view", None, [("to", view.into())])));
        if let Some(id) = given(&input.id) {
            let event = target::find(&mut backend, id).await?;
            date = Some(event.starts());
            // `show` would go to a series' first occurrence, so a repeating event is shown by date.
            if !event.repeats() {
                let path = apple_events::path_of(&mut backend, &event).await?;
                ops.push(Op::command("show", Some(path.into()), []));
            }
        }
        ops.extend(date.map(|it| Op::command("view calendar", None, [("at", it.start().into())])));
        // A reload alone leaves the app in the background.
        let is_shown = !input.reload || ops.len() > 1;
        ops.extend(is_shown.then(|| Op::command("activate", None, [])));
        backend.session().await?.all(&ops).await?;
        Ok(Output::new(dated(Showing {
            shown: is_shown,
            weekday: date.map(Moment::weekday),
            date: date.map(|date| date.day().to_string()),
            view,
            reloading: input.reload,
        })))
    }))
}
