//! `reminders.create`, for one reminder or many.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::details::Details;
use super::edit::{self, Change, Saved, Saver, Via};
use super::reminder::Reminder;
use super::twin;
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::attempt::Attempt;
use crate::apps::kit::{Batch, Dated, Edit, check_batch_size, dated};
use crate::error::{Error, Result};
use crate::policy::{Content, Effect::Write};
use crate::text::given;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Add a reminder, or several. Tags and subtasks are not possible.";
    Action::new("reminders.create", Write, description, service, plan)
        .tool("reminders_create")
        .keywords(
            "remind me remember don't forget new to-do todo task put buy shopping grocery list",
        )
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    one: Details,
    #[serde(default)]
    list: String,
    /// To add several instead.
    reminders: Option<Vec<Details>>,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Batch<Saved>>>> {
    let all = match input.reminders {
        Some(several) if input.one.is_blank() => several,
        Some(several) if !several.is_empty() => {
            return Err(Error::bad_input(
                "Give one reminder's fields or `reminders`, not both. Only `list` is shared, so put \
                 the other fields in each reminder.",
            ));
        }
        _ => vec![input.one],
    };
    check_batch_size(all.len())?;
    let mut backend = service.open(&context).await?;
    let blank = Reminder {
        list: backend.destination(&input.list).await?,
        ..Reminder::default()
    };
    let change = |details: &Details| {
        given(&details.title).ok_or_else(|| Error::bad_input("Give each reminder a `title`."))?;
        let mut after = details.applied(&blank, &[])?;
        // Only a flag that is set is worth an Apple event.
        after.flagged.take_if(|flagged| !*flagged);
        Change::new(&backend, None, after)
    };
    let mut changes = Vec::from_iter(all.iter().map(change));
    if let Some(attempt) = Attempt::before(&context) {
        twin::find_all(&mut backend, attempt, blank.list, &mut changes).await?;
    }
    let edit = Edit::new(all.into_iter().map(|it| it.title).collect(), changes)?;
    let mut plan = edit::plan(&backend, "Add", edit.changes(), Via::Update);
    Ok(plan.returns(Content::Own).commit(async move {
        let open = |context| Saver::open(&service, context, Via::Update);
        Ok(edit.apply(&context, open).await?.map(dated))
    }))
}
