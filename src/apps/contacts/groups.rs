//! Listing, creating, changing and deleting groups. None of these changes a card.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::delete::delete_object;
use super::directory;
use super::directory::{Directory, Named, groups};
use super::members;
use super::members::Membership;
use super::{planning_session, reading, saving, session};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::change::{Fields, Undo};
use crate::apps::eventkit::require_few;
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::legacy::words::{Search, Words};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::Effect;
use crate::text::{fold_accents, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Creation {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Update {
    /// The group's id or name.
    id: String,
    /// Its new name.
    #[serde(default)]
    name: String,
    /// Ids or names of contacts to put in it.
    #[serde(default)]
    add: Vec<String>,
    /// Ids or names of contacts to take out of it. Their cards stay.
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Deletion {
    /// The group's id or name.
    id: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Groups {
    total: usize,
    groups: Vec<Counted>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Counted {
    #[serde(flatten)]
    group: Named,
    members: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Created {
    #[serde(flatten)]
    group: Named,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    existed: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Updated {
    #[serde(flatten)]
    group: Named,
    #[serde(flatten)]
    undo: Undo,
    #[serde(flatten)]
    members: Option<Batch<Membership>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: Gone,
}

#[derive(Serialize, JsonSchema)]
struct Gone {
    #[serde(flatten)]
    group: Named,
    /// Their ids.
    members: Vec<String>,
}

pub async fn list(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(100, &context)?;
    Ok(reading("List the contact groups", async move {
        let table = directory::columns(
            &mut session(&mac, &context).await?,
            groups(),
            &["name", "people.id"],
        )
        .await?;
        let mut wanted = Words::new(&input.query);
        let mut rows: Vec<_> = table
            .rows()
            .filter(|row| wanted.are_in(row.text("name")))
            .collect();
        rows.sort_by_cached_key(|row| (fold_accents(row.text("name")), row.text("id")));
        let total = rows.len();
        let (groups, next_cursor) = page.take(rows.into_iter(), |row| Counted {
            group: Named::in_row(row),
            members: row.get("people.id").items().len(),
        });
        Ok(Output::of(&Groups {
            total,
            groups,
            next_cursor,
        }))
    }))
}

pub async fn create(mac: Arc<Mac>, input: Creation, context: Context) -> Result<Planned> {
    let name = input.name.trim().to_owned();
    if name.is_empty() {
        return Err(Error::bad_input("Give the group a `name`."));
    }
    if let Some(group) = namesake(&mut planning_session(&mac, &context).await?, &name, "").await? {
        let found = Output::of(&Created {
            group,
            existed: true,
        });
        return Ok(Planned::legacy(
            Effect::Read,
            "Find the contact group",
            async { Ok(found) },
        ));
    }
    Ok(Planned::legacy(
        Effect::Write,
        format!("Create the contact group {}", quoted(&name)),
        async move {
            let id = make(&mut session(&mac, &context).await?, &name).await?;
            Ok(Output::of(&Created {
                group: Named { id, name },
                existed: false,
            }))
        },
    ))
}

pub async fn make(session: &mut Session, name: &str) -> Result<String> {
    let creation = Op::create(groups(), "group", Value::record([("name", name.into())]));
    let made = saving::apply(session, &[creation]).await?.whole()?;
    let id = saving::new_id(session, made.first())
        .await
        .map_err(Error::unconfirmed)?;
    require_name(session, &id, name).await?;
    Ok(id)
}

pub async fn update(mac: Arc<Mac>, input: Update, context: Context) -> Result<Planned> {
    let name = input.name.trim().to_owned();
    if name.is_empty() && input.add.is_empty() && input.remove.is_empty() {
        return Err(Error::bad_input("Give `name`, `add` or `remove`."));
    }
    require_few(input.add.len() + input.remove.len())?;
    let mut planning = planning_session(&mac, &context).await?;
    let mut group = directory::group(&mut planning, &input.id).await?;
    let mut targets = Vec::new();
    if !name.is_empty() {
        if let Some(other) = namesake(&mut planning, &name, &group.id).await? {
            return Err(Error::bad_input(format!(
                "There is already a group {}.",
                other.described()
            )));
        }
        targets.push(("New name", name.clone()));
    }
    let mut names = Vec::new();
    let (mut directory, mut moves) = (Directory::new(&mac), Vec::<(Named, bool)>::new());
    for (list, joins) in [(&input.add, true), (&input.remove, false)] {
        for given in list {
            let person = directory.one(&mut planning, given).await?;
            match moves.iter().find(|(own, _)| *own == person) {
                Some((_, other)) if *other != joins => {
                    return Err(Error::bad_input(format!(
                        "{} is in both `add` and `remove`.",
                        person.described()
                    )));
                }
                Some(_) => (),
                None => {
                    targets.push((if joins { "Add" } else { "Remove" }, person.name.clone()));
                    moves.push((person, joins));
                    names.push(given.clone());
                }
            }
        }
    }
    let items_changed = 1.max(input.remove.len());
    let summary = format!("Change the contact group {}", quoted(&group.name));
    let commit = async move {
        let mut session = session(&mac, &context).await?;
        let mut previous = Fields::new();
        let is_renamed = !name.is_empty() && name != group.name;
        if is_renamed {
            let renaming = Op::set(groups().id(group.id.as_str()), "name", name.as_str());
            saving::apply(&mut session, &[renaming]).await?.whole()?;
            require_name(&mut session, &group.id, &name).await?;
            previous.insert("name".to_owned(), json!(group.name));
            group.name = name;
        }
        let mut members = None;
        if !moves.is_empty() {
            let outcomes = members::change(&mut session, &group.id, &moves).await;
            let batch = outcomes.and_then(|outcomes| {
                previous.extend(members::undoing(&outcomes));
                Batch::of(&names, outcomes)
            });
            let done = if is_renamed {
                " The group was renamed."
            } else {
                ""
            };
            members =
                Some(batch.map_err(|error| Error::new(error.kind, format!("{error}{done}")))?);
        }
        let undo = Undo::of(previous);
        Ok(Output::of(&Updated {
            group,
            undo,
            members,
        }))
    };
    let mut plan = Planned::legacy(Effect::Write, summary, commit);
    (plan.targets, plan.items_changed) = (targets, items_changed);
    Ok(plan)
}

pub async fn delete(mac: Arc<Mac>, input: Deletion, context: Context) -> Result<Planned> {
    let group = directory::group(&mut planning_session(&mac, &context).await?, &input.id).await?;
    let targets = vec![("Group", group.name.clone())];
    let commit = async move {
        let mut session = session(&mac, &context).await?;
        let path = groups().id(group.id.as_str());
        let members = members::ids(&mut session, &path).await?;
        delete_object(&mut session, path).await?;
        let deleted = Gone { group, members };
        Ok(Output::of(&Deleted { deleted }))
    };
    let mut plan = Planned::legacy(
        Effect::Delete,
        "Delete a contact group for good. Its members' cards stay",
        commit,
    );
    (plan.targets, plan.items_changed) = (targets, 1);
    Ok(plan)
}

/// Two groups of one name could no longer be told apart by it.
async fn namesake(session: &mut Session, name: &str, own_id: &str) -> Result<Option<Named>> {
    let table = directory::columns(session, groups(), &["name"]).await?;
    let mut others = table.rows().filter(|row| row.text("id") != own_id);
    Ok(others
        .find(|row| fold_accents(row.text("name")) == fold_accents(name))
        .map(Named::in_row))
}

async fn require_name(session: &mut Session, id: &str, name: &str) -> Result<()> {
    let kept = session
        .get(groups().id(id).to("name"))
        .await
        .map_err(Error::unconfirmed)?;
    if kept.text() == Some(name) {
        return Ok(());
    }
    Err(Error::failed(format!(
        "Contacts did not keep the name: the group {id} is called {}.",
        kept.to_json()
    )))
}
