//! The actions on calendars and lists themselves, which are the same for both apps.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::change;
use super::change::Undo;
use super::container_changes::{Wanted, from_hex, to_hex};
use super::store::GROUPED_LISTS;
use super::{Container, Entity, Schedule, Words, given};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::words::Search;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::{fold, quoted};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Edit {
    /// The name of the one to change. Leave out to create one.
    id: String,
    /// Its new name.
    name: String,
    /// Like #FF9500.
    color: String,
    /// The account for a new one.
    account: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Removal {
    /// Its name.
    id: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Shown {
    /// Its name, unless another has that too.
    id: String,
    name: String,
    account: Option<String>,
    color: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    default: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    read_only: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Calendars {
    total: usize,
    calendars: Vec<Shown>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Lists {
    total: usize,
    lists: Vec<Shown>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    saved: Shown,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    existed: bool,
    #[serde(flatten)]
    undo: Undo,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: Shown,
}

pub async fn list(schedule: Arc<Schedule>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(usize::MAX, &context)?;
    let key = schedule.entity.containers();
    Ok(Planned::legacy(
        Effect::Read,
        format!("List the {key}"),
        async move {
            let mut store = schedule.open(&context).await?;
            store.mark_default().await?;
            store.read_colors().await?;
            let words = Words::new(&input.query);
            let matches = |own: &&Container| {
                words.are_in(&[&own.name, own.account.as_deref().unwrap_or_default()])
            };
            let found: Vec<_> = store.containers.iter().filter(matches).collect();
            let total = found.len();
            let (shown, next_cursor) = page.take(found.into_iter(), describe);
            Ok(match schedule.entity {
                Entity::Events => Output::of(&Calendars {
                    total,
                    calendars: shown,
                    next_cursor,
                })
                .with_notes(store.limits("accounts and the default calendar are unknown.")),
                Entity::Reminders => Output::of(&Lists {
                    total,
                    lists: shown,
                    next_cursor,
                })
                .with_notes(store.limits(GROUPED_LISTS)),
            })
        },
    ))
}

pub async fn edit(schedule: Arc<Schedule>, input: Edit, context: Context) -> Result<Planned> {
    let color = given(&input.color)
        .map(|text| from_hex(text).ok_or_else(|| Error::bad_input("`color` must be like #FF9500.")))
        .transpose()?;
    let mut store = schedule.open(&context).await?;
    let noun = schedule.entity.container();
    let (before, beside) = match (given(&input.id), given(&input.account)) {
        (Some(_), Some(_)) => {
            return Err(Error::bad_input(format!(
                "A {noun} cannot move to another account."
            )));
        }
        (Some(name), None) => {
            store.read_colors().await?;
            (Some(store.writable(&store.only(name)?.id)?.clone()), None)
        }
        (None, account) => (None, store.neighbour(account).await?),
    };
    let name = given(&input.name)
        .map(str::trim)
        .or(before.as_ref().map(|own| &*own.name));
    let name = name
        .ok_or_else(|| {
            Error::bad_input(format!(
                "Give `name` for a new {noun}, or `id` to change one."
            ))
        })?
        .to_owned();
    let account = before
        .iter()
        .chain(&beside)
        .find_map(|own| own.account.as_deref());
    if store.hides(account, &name) {
        return Err(Error::refused(format!(
            "SHORTCUTS_MCP_HIDE would hide a {noun} called {}. Choose another name.",
            quoted(&name)
        )));
    }
    let is_other = |own: &&Container| {
        before
            .as_ref()
            .is_none_or(|before| before.id != own.id && before.name != name)
    };
    let namesakes = store.containers.iter().filter(is_other);
    match namesakes
        .filter(|own| fold(&own.name) == fold(&name))
        .collect::<Vec<_>>()[..]
    {
        [] => {}
        [own]
            if before.is_none()
                && color.is_none()
                && own.writable
                && given(&input.account).is_none_or(|_| own.account.as_deref() == account) =>
        {
            let found = saved(own, true, Undo::default());
            return Ok(Planned::legacy(
                Effect::Read,
                format!("Find the {noun}"),
                async { Ok(found) },
            ));
        }
        _ => {
            return Err(Error::bad_input(format!(
                "There is already a {noun} called {}.",
                quoted(&name)
            )));
        }
    }
    let summary = match &before {
        Some(before) => format!("Change the {noun} {}", quoted(&before.label)),
        None => format!("Create a {noun}"),
    };
    let (targets, items_changed) = (vec![("Name", name.clone())], usize::from(before.is_some()));
    let mut plan = Planned::legacy(Effect::Write, summary, async move {
        let mut store = schedule.open(&context).await?;
        let after = store
            .save_container(
                before.as_ref(),
                &Wanted {
                    name,
                    color,
                    beside,
                },
            )
            .await?;
        let editable = |own: &Container| {
            change::fields(json!({"name": own.name, "color": own.color.map(to_hex)}))
        };
        let undo = |before| Undo::of(change::difference(&editable(&after), &editable(&before)));
        Ok(saved(&after, false, before.map(undo).unwrap_or_default()))
    });
    (plan.targets, plan.items_changed) = (targets, items_changed);
    Ok(plan)
}

pub async fn delete(schedule: Arc<Schedule>, input: Removal, context: Context) -> Result<Planned> {
    let store = schedule.open(&context).await?;
    if schedule.entity == Entity::Events {
        store.require_eventkit("Deleting a calendar")?;
    }
    let doomed = store.writable(&store.only(&input.id)?.id)?.clone();
    let summary = format!(
        "Delete the {} {} and everything in it",
        schedule.entity.container(),
        quoted(&doomed.label)
    );
    let mut plan = Planned::legacy(Effect::Delete, summary, async move {
        schedule
            .open(&context)
            .await?
            .remove_container(&doomed.id)
            .await?;
        Ok(Output::of(&Deleted {
            deleted: describe(&doomed),
        }))
    });
    plan.items_changed = 1;
    Ok(plan)
}

fn saved(own: &Container, existed: bool, undo: Undo) -> Output {
    Output::of(&Saved {
        saved: describe(own),
        existed,
        undo,
    })
}

fn describe(own: &Container) -> Shown {
    Shown {
        name: own.name.clone(),
        id: own.label.clone(),
        account: own.account.clone().filter(|account| !account.is_empty()),
        color: own.color.map(to_hex),
        default: own.is_default,
        read_only: !own.writable,
    }
}
