//! Listing, creating, changing and deleting groups. None of these changes a card.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::directory::{self, Directory, Named};
use super::members::{self, MemberEditor, Membership, Move};
use super::{APP, delete, groups_path, save};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{
    Batch, EarlierAttempt, Edit, Editor, Listed, Listing, Mac, ReadBack, Search, Undo, apply_one,
    check_batch_size,
};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Row, Session, Value};
use crate::policy::{Content, Effect, Plan};
use crate::text::{Name, given, quoted};

const UPDATE: &str = "contacts.update_group";
const CREATE: &str = "contacts.create_group";
const DELETE: &str = "contacts.delete_group";
const DEFAULT_LIMIT: usize = 100;

pub fn list_action(mac: &Arc<Mac>) -> Action {
    let description = "List the groups in Contacts. For a group's members, use contacts.search.";
    Action::new("contacts.groups", Effect::Read, description, mac, list)
        .keywords("address book mailing distribution circles")
}

pub fn create_action(mac: &Arc<Mac>) -> Action {
    let description = "Create a group in Contacts.";
    Action::new(CREATE, Effect::Write, description, mac, create)
        .keywords("new mailing distribution people address book")
}

pub fn update_action(mac: &Arc<Mac>) -> Action {
    let description = "Rename a group in Contacts, or add and remove its members.";
    Action::new(UPDATE, Effect::Write, description, mac, update)
        .keywords("put person into take out join leave mailing distribution")
}

pub fn delete_action(mac: &Arc<Mac>) -> Action {
    let description = "Delete a group in Contacts. Its members' cards stay.";
    Action::new(DELETE, Effect::Delete, description, mac, delete)
        .keywords("remove mailing distribution")
}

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

impl Listed for Counted {
    const KEY: &'static str = "groups";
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
    deleted: DeletedGroup,
}

#[derive(Clone, Serialize, JsonSchema)]
struct DeletedGroup {
    #[serde(flatten)]
    group: Named,
    /// Their ids.
    members: Vec<String>,
}

async fn list(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned<Listing<Counted>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    Ok(APP.read_plan("List the contact groups").commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let table = session
            .columns(&groups_path(), &["id"], &["name", "people.id"])
            .await?;
        let mut rows = Vec::from_iter(table.rows());
        rows.retain(|row| input.query.matches(&[row.text("name")]));
        rows.sort_by_cached_key(|row| (Name::order(row.text("name")), row.text("id")));
        let render = |row: &Row| Counted {
            group: Named::in_row(*row),
            members: row.get("people.id").items().len(),
        };
        Ok(Output::new(page.list(
            &rows,
            |row| row.text("id"),
            render,
        )?))
    }))
}

async fn create(mac: Arc<Mac>, input: Creation, context: Context) -> Result<Planned<Created>> {
    let name = input.name.trim().to_owned();
    if name.is_empty() {
        return Err(Error::bad_input("Give the group a `name`."));
    }
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let found = namesake(&mut session, &name, "").await?;
    // An attempt is recorded only if it found no such group.
    let attempt = EarlierAttempt::at(&context);
    let existed = found.is_some() && attempt.is_none();
    let mut plan = match existed {
        true => APP.read_plan("Find the contact group"),
        false => Plan::new(
            Effect::Write,
            format!("Create the contact group {}", quoted(&name)),
        ),
    };
    plan.returns(Content::Own);
    Ok(plan.commit(async move {
        let output = match (found, attempt) {
            (Some(group), Some(attempt)) => {
                // What the attempt left unsaved is listed too, and must not pass for done.
                save::begin(&mut APP.session(&mac, &context).await?).await?;
                let inverse = inverse_of_new(&group);
                let output = Output::new(group).with_inverse(inverse);
                output.with_notes([attempt.note()])
            }
            (Some(group), None) => Output::new(group).with_inverse(Inverse::NOTHING),
            (None, _) => give_name(&mac, &context, None, name).await?,
        };
        Ok(output.map(|group| Created { group, existed }))
    }))
}

async fn update(mac: Arc<Mac>, input: Update, context: Context) -> Result<Planned<Updated>> {
    let name = given(input.name.trim()).map(str::to_owned);
    let people = [&input.add[..], &input.remove].concat();
    if !people.is_empty() {
        check_batch_size(people.len())?;
    } else if name.is_none() {
        return Err(Error::bad_input("Give `name`, `add` or `remove`."));
    }
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let group = directory::group(&mut session, &input.id).await?;
    // A group that has been given its old name already is not renamed, and so not checked then.
    if name.is_some() {
        context.check_untouched(&group.id, || &group.name)?;
    }
    let summary = format!("Change the contact group {}", quoted(&group.name));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.changes_items(1.max(people.len()))
        .add_targets("New name", &name);
    if let Some(name) = &name
        && let Some(other) = namesake(&mut session, name, &group.id).await?
    {
        let message = format!("There is already a group {}.", other.described());
        return Err(Error::bad_input(message));
    }
    let mut directory = Directory::new(&mac, &context);
    let found = directory.each(&mut session, &people).await?;
    let moves = plan_moves(people, found, input.add.len())?;
    for Move { person, joins, .. } in moves.iter().flat_map(Edit::changes) {
        plan.add_items(if *joins { "Add" } else { "Remove" }, [&person.name]);
    }
    Ok(plan.commit(async move {
        let (mac, id) = (&*mac, &*group.id);
        let (mut renamed, mut previous) = (Output::new(group.clone()), Map::new());
        if let Some(new) = name.filter(|name| *name != group.name) {
            renamed = give_name(mac, &context, Some(&group), new).await?;
            previous.insert("name".to_owned(), json!(group.name));
        }
        let mut output = Output::new(None);
        if let Some(moves) = moves {
            let open = |context| async move {
                let session = APP.session(mac, &context).await?;
                Ok(MemberEditor::new(session, context, id))
            };
            let moved = moves.apply(&context, open).await.map_err(|mut error| {
                if !previous.is_empty() {
                    error.message += " The group was renamed.";
                }
                error
            })?;
            previous.extend(members::previous(&moved.value));
            output = moved.map(Some);
        }
        output.inverses = [renamed.inverses, output.inverses].concat();
        if output.inverses.is_empty() {
            output.inverses.push(Inverse::NOTHING);
        }
        let (group, undo) = (renamed.value, Undo::of_fields(previous));
        Ok(output.map(|members| Updated {
            group,
            undo,
            members,
        }))
    }))
}

/// The first `joining` of the people are to be added, and the rest removed.
fn plan_moves(
    names: Vec<String>,
    found: Vec<Result<Named>>,
    joining: usize,
) -> Result<Option<Edit<Move>>> {
    if names.is_empty() {
        return Ok(None);
    }
    let (added, removed) = found.split_at(joining);
    let is_removed = |person: &&Named| removed.iter().flatten().any(|other| other == *person);
    if let Some(person) = added.iter().flatten().find(is_removed) {
        let message = format!("{} is in both `add` and `remove`.", person.described());
        return Err(Error::bad_input(message));
    }
    let moves = found.into_iter().enumerate();
    let moves = moves.map(|(position, person)| Ok(Move::new(person?, position < joining)));
    let edit = Edit::new(names, moves.collect())?;
    Ok(Some(edit.without_repeats(|it| it.person.id.clone())))
}

async fn delete(mac: Arc<Mac>, input: Deletion, context: Context) -> Result<Planned<Deleted>> {
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let group = directory::group(&mut session, &input.id).await?;
    let summary = "Delete a contact group for good. Its members' cards stay";
    let mut plan = Plan::new(Effect::Delete, summary);
    Ok(plan.add_target("Group", &group.name).commit(async move {
        let session = APP.session(&mac, &context).await?;
        let editor = GroupDeleter { session, context };
        let members = Vec::new();
        apply_one(editor, DeletedGroup { group, members }).await
    }))
}

/// Returns another group with this name, if any. Two such groups could not be told apart by name.
async fn namesake(session: &mut Session, name: &str, own_id: &str) -> Result<Option<Named>> {
    let (all, name) = (directory::all_groups(session).await?, Name::new(name));
    let is_it = |it: &Named| it.id != own_id && name.is_taken_by(&it.name);
    Ok(all.into_iter().find(is_it))
}

/// Renames the `old` group, or creates a group if `old` is None.
async fn give_name(
    mac: &Mac,
    context: &Context,
    old: Option<&Named>,
    name: String,
) -> Result<Output<Named>> {
    let id = old.map(|group| group.id.clone()).unwrap_or_default();
    let session = APP.session(mac, context).await?;
    apply_one(
        NameEditor {
            session,
            context,
            old,
        },
        Named { id, name },
    )
    .await
}

struct NameEditor<'a> {
    session: Session,
    context: &'a Context,
    old: Option<&'a Named>,
}

impl Editor for NameEditor<'_> {
    /// The group as it should be. A new one has no id until it is written.
    type Change = Named;
    type Done = Named;

    /// A name replaces whatever was there, and the write fails if the group has gone.
    async fn is_current(&mut self, _: &mut Named) -> Result<bool> {
        if let Some(old) = self.old.filter(|_| self.context.is_undo()) {
            let name = name_of(&mut self.session, &old.id).await?;
            self.context.check_untouched(&old.id, || name.text())?;
        }
        Ok(true)
    }

    async fn write(&mut self, group: &mut Named) -> Result<()> {
        let name = Value::from(group.name.as_str());
        let op = match self.old {
            Some(_) => Op::set(groups_path().id(group.id.as_str()), "name", name),
            None => Op::create(groups_path(), "group", Value::record([("name", name)])),
        };
        let made = save::apply_whole(&mut self.session, op).await?;
        if self.old.is_none() {
            group.id = self.session.id_of_new(made.as_ref()).await?;
        }
        Ok(())
    }

    async fn read_back(&mut self, group: &Named) -> Result<ReadBack<Named>> {
        let id = group.id.as_str();
        let kept = name_of(&mut self.session, id).await?;
        if kept.text() != Some(&group.name) {
            return Ok(ReadBack::Ignored(Error::failed(format!(
                "Contacts did not keep the name: the group {id} is called {}.",
                kept.to_json()
            ))));
        }
        let inverse = match self.old {
            Some(old) => {
                Inverse::call(UPDATE, json!(old)).of(id, &group.name, State::of(&group.name))
            }
            None => inverse_of_new(group),
        };
        Ok(ReadBack::Applied(group.clone(), inverse))
    }
}

async fn name_of(session: &mut Session, id: &str) -> Result<Value> {
    session.get(groups_path().id(id).to("name")).await
}

/// An undo deletes a new group only while it has its name and no members.
fn inverse_of_new(group: &Named) -> Inverse {
    Inverse::call(DELETE, json!({"id": group.id}))
        .of(&group.id, &group.name, State::of(&(&group.name, 0)))
        .made_by(CREATE, json!({"name": group.name}))
}

struct GroupDeleter {
    session: Session,
    context: Context,
}

impl Editor for GroupDeleter {
    type Change = DeletedGroup;
    type Done = Deleted;

    /// The result must list the members that the group has now, after any dialog.
    async fn is_current(&mut self, gone: &mut DeletedGroup) -> Result<bool> {
        gone.members = members::ids(&mut self.session, &gone.group.id).await?;
        let now = || (&gone.group.name, gone.members.len());
        self.context.check_untouched(&gone.group.id, now)?;
        Ok(true)
    }

    async fn write(&mut self, gone: &mut DeletedGroup) -> Result<()> {
        let deletion = Op::delete(groups_path().id(gone.group.id.as_str()));
        save::apply_whole(&mut self.session, deletion)
            .await
            .map(drop)
    }

    async fn read_back(&mut self, gone: &DeletedGroup) -> Result<ReadBack<Deleted>> {
        let (object, deleted) = (groups_path().id(gone.group.id.as_str()), gone.clone());
        delete::confirm_gone(&mut self.session, object, Deleted { deleted }).await
    }
}
