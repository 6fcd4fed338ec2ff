//! The planners that list, edit and delete calendars and lists, which are the same for both apps.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::backend::Container;
use super::container_edit::{
    Change, Deleter, Saver, from_hex, made_earlier, read_colors, require_deletable, state, to_hex,
};
use super::{Entity, Service};
use crate::action::{Context, Inverse, Output, Planned};
use crate::apps::kit::{Listed, Listing, Search, Undo, apply_one};
use crate::error::{Error, Result};
use crate::policy::{Content, Effect, Plan};
use crate::text::{Name, given, quoted};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EditInput {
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
pub struct DeleteInput {
    /// Its name.
    id: String,
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[derive(Serialize, JsonSchema)]
pub struct Shown {
    /// Its name, unless another has that too.
    id: String,
    name: String,
    account: Option<String>,
    color: Option<String>,
    default: bool,
    read_only: bool,
    shared: bool,
    /// Nothing says whether it is shared.
    sharing_unknown: bool,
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

// `ENTITY` is an `Entity`'s number, which gives the listing its key.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Entry<const ENTITY: usize>(Shown);

impl<const ENTITY: usize> Listed for Entry<ENTITY> {
    const KEY: &'static str = ["calendars", "lists"][ENTITY];
    const MAY_BE_INCOMPLETE: bool = true;
}

pub async fn list<const ENTITY: usize>(
    service: Arc<Service>,
    input: Search,
    context: Context,
) -> Result<Planned<Listing<Entry<ENTITY>>>> {
    let page = input.paging.page(usize::MAX, &context)?;
    let mut plan = Plan::new(Effect::Read, format!("List the {}", Entry::<ENTITY>::KEY));
    Ok(plan.returns(Content::Own).commit(async move {
        let mut backend = service.open(&context).await?;
        backend.read_default().await?;
        read_colors(&mut backend).await?;
        let note = backend.route_note("accounts and the default calendar are unknown.");
        let note = note.filter(|_| service.entity == Entity::Events);
        // A query may be an account's name.
        let missing = backend.missing_lists();
        let missing = missing.or(note.clone().filter(|_| !input.query.is_empty()));
        let mut found = backend.containers;
        found.retain(|own| {
            let account = own.account.as_deref().unwrap_or_default();
            input.query.matches(&[&own.name, account])
        });
        let listing = page.list(&found, |own| &own.id, |own| Entry(describe(own)))?;
        Ok(Output::new(listing.partial(missing)).with_notes(note))
    }))
}

pub async fn edit(
    service: Arc<Service>,
    input: EditInput,
    context: Context,
) -> Result<Planned<Saved>> {
    let color = given(&input.color)
        .map(|text| from_hex(text).ok_or_else(|| Error::bad_input("`color` must be like #FF9500.")))
        .transpose()?;
    let mut backend = service.open(&context).await?;
    let noun = service.entity.container();
    let (before, neighbour) = match (given(&input.id), given(&input.account)) {
        (Some(_), Some(_)) => {
            let message = format!("A {noun} cannot move to another account.");
            return Err(Error::bad_input(message));
        }
        (Some(name), None) => {
            read_colors(&mut backend).await?;
            let before = backend.writable(&backend.one_named(name)?.id)?;
            context.check_untouched(&before.id, || state(before))?;
            (Some(before.clone()), None)
        }
        (None, account) => (None, backend.neighbour(account).await?),
    };
    let name = match (given(&input.name), &before) {
        (Some(name), Some(before)) if name == before.name => before.name.clone(),
        (Some(_), _) if context.is_undo() => input.name.clone(),
        (Some(name), _) => name.trim().to_owned(),
        (None, Some(before)) => before.name.clone(),
        (None, None) => {
            let message = format!("Give `name` for a new {noun}, or `id` to change one.");
            return Err(Error::bad_input(message));
        }
    };
    let account = (before.iter().chain(&neighbour)).find_map(|own| own.account.as_deref());
    if backend.hides(account, &name) {
        return Err(Error::refused(format!(
            "SHORTCUTS_MCP_HIDE would hide a {noun} called {}. Choose another name.",
            quoted(&name)
        )));
    }
    backend.note_named(account, &name);
    before.iter().for_each(|own| backend.note_place(&own.id));
    let is_retry = before.is_none() && context.doubtful_attempt().is_some();
    if is_retry {
        read_colors(&mut backend).await?;
    }
    // An undo may bring back a name that a container in another account has too.
    let is_elsewhere = |own: &Container| own.account.is_some() && own.account.as_deref() != account;
    let wanted = Name::new(&name);
    let is_namesake = |own: &&Container| {
        wanted.is_taken_by(&own.name)
            && !(context.is_undo() && is_elsewhere(own))
            && (before.as_ref()).is_none_or(|before| before.id != own.id && before.name != name)
    };
    let is_in_account =
        |own: &Container| given(&input.account).is_none() || own.account.as_deref() == account;
    match Vec::from_iter(backend.containers.iter().filter(is_namesake))[..] {
        [] => {}
        // The earlier call would not have been tried if the name had been taken.
        [own] if is_retry && own.writable && is_in_account(own) => {
            let found = made_earlier(&backend, own).map(|own| saved(&own, true, Undo::EMPTY));
            let mut plan = Plan::new(Effect::Write, format!("Create a {noun}"));
            plan.returns(Content::Own).add_target("Name", &name);
            return Ok(plan.commit(async { Ok(found) }));
        }
        [own] if before.is_none() && color.is_none() && own.writable && is_in_account(own) => {
            let found = Output::new(saved(own, true, Undo::EMPTY));
            let mut plan = Plan::new(Effect::Read, format!("Find the {noun}"));
            plan.returns(Content::Own);
            return Ok(plan.commit(async { Ok(found.with_inverse(Inverse::NOTHING)) }));
        }
        _ => {
            let message = format!("There is already a {noun} called {}.", quoted(&name));
            return Err(Error::bad_input(message));
        }
    }
    let summary = match &before {
        Some(before) => format!("Change the {noun} {}", quoted(&before.label)),
        None => format!("Create a {noun}"),
    };
    let mut plan = Plan::new(Effect::Write, summary);
    plan.returns(Content::Own);
    // A colour that is as it was shown would be rounded by writing it.
    let shown = before
        .as_ref()
        .and_then(|own| from_hex(&to_hex(own.color?)));
    let color = color.filter(|color| Some(*color) != shown);
    let is_changed = |own: &&Container| own.name != name || color.is_some();
    let changed = before.as_ref().filter(is_changed);
    plan.add_recipients(changed.and_then(|own| backend.sharers(&own.id)));
    // No call takes a colour away, or gives a container the name of another in its account.
    let is_lossy = before.as_ref().is_some_and(|before| {
        let old = Name::new(&before.name);
        let takes_name = |own: &Container| {
            own.id != before.id && old.is_taken_by(&own.name) && !is_elsewhere(own)
        };
        (before.color.is_none() && color.is_some())
            || (before.name != name && backend.containers.iter().any(takes_name))
    });
    if is_lossy {
        plan.add_effect(Effect::Delete)
            .add_warning("Its present name or colour cannot be put back.");
    } else if before.is_none() && require_deletable(&backend).is_err() {
        backend.declare_final(&mut plan);
    }
    Ok(plan.add_target("Name", &name).commit(async move {
        let change = Change {
            before,
            name,
            color,
            neighbour,
            is_lossy,
        };
        let output = apply_one(Saver(service.open(&context).await?), change).await?;
        Ok(output.map(|(own, undo)| saved(&own, false, undo)))
    }))
}

pub async fn delete(
    service: Arc<Service>,
    input: DeleteInput,
    context: Context,
) -> Result<Planned<Deleted>> {
    let mut backend = service.open(&context).await?;
    require_deletable(&backend)?;
    if context.is_undo() {
        read_colors(&mut backend).await?;
    }
    let container = backend.writable(&backend.one_named(&input.id)?.id)?.clone();
    context.check_untouched(&container.id, || state(&container))?;
    backend.note_place(&container.id);
    let (noun, label) = (service.entity.container(), quoted(&container.label));
    let summary = format!("Delete the {noun} {label} and everything in it");
    let mut plan = Plan::new(Effect::Delete, summary);
    plan.add_recipients(backend.sharers(&container.id));
    Ok(plan.returns(Content::Own).commit(async move {
        let deleter = Deleter {
            backend: service.open(&context).await?,
            must_be_empty: context.is_undo(),
        };
        let output = apply_one(deleter, container).await?;
        Ok(output.map(|own| Deleted {
            deleted: describe(&own),
        }))
    }))
}

fn saved(own: &Container, existed: bool, undo: Undo) -> Saved {
    Saved {
        saved: describe(own),
        existed,
        undo,
    }
}

fn describe(own: &Container) -> Shown {
    Shown {
        name: own.name.clone(),
        id: own.label.clone(),
        account: own.account.clone().filter(|account| !account.is_empty()),
        color: own.color.map(to_hex),
        default: own.is_default,
        read_only: !own.writable,
        shared: own.is_shared,
        sharing_unknown: !own.knows_sharing,
    }
}
