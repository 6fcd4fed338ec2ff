//! `numbers.rename`, which renames a sheet or a table.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::place::Place;
use super::workspace::Workspace;
use super::{ignored, session};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{Editor, Mac, ReadBack, Undo, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::{Effect, Plan};
use crate::text::{Name, given, is_invisible, quoted};

const ID: &str = "numbers.rename";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Rename a sheet or a table in Numbers.";
    Action::new(ID, Effect::Write, description, mac, plan)
        .keywords("spreadsheet tab worksheet title call name")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    what: ElementKind,
    #[serde(flatten)]
    place: Place,
    /// The new name.
    name: String,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ElementKind {
    Sheet,
    Table,
}

#[derive(Serialize, JsonSchema)]
pub struct Renamed {
    name: String,
    #[serde(flatten)]
    undo: Undo<Named>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    name: String,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Renamed>> {
    let name = given(&input.name).ok_or_else(|| Error::bad_input("`name` is empty."))?;
    let (mut session, open) = Workspace::to_plan(&mac, &context).await?;
    let (object, old, label, mut siblings, target, holder): (_, _, _, Vec<_>, _, _);
    if input.what == ElementKind::Sheet {
        let (document, sheet) = input.place.sheet(&mut session, &open).await?;
        (old, label) = (sheet.name.clone(), document.name.clone());
        (object, holder) = (document.sheet_path(&old), document.clone());
        siblings = document.sheets.iter().map(|it| &it.name).collect();
        target = json!({"what": "sheet", "document": document.id, "sheet": name});
    } else {
        let table = input.place.table(session, &open).await?;
        let (document, sheet) = (&table.document, &table.sheet);
        (object, old, label) = (table.path(), table.shape.name.clone(), table.label());
        holder = document.clone();
        let tables = &open.same_sheet(document, sheet)?.tables;
        siblings = tables.iter().map(|it| &it.name).collect();
        target = json!({"what": "table", "document": document.id, "sheet": sheet, "table": name});
    }
    let id = holder.id.clone().unwrap_or_default();
    context.check_untouched(&id, || &old)?;
    siblings.retain(|sibling| **sibling != old);
    check_free(name, siblings)?;
    let summary = format!("Rename {} to {} in Numbers", quoted(&old), quoted(name));
    let mut plan = Plan::new(Effect::Write, summary);
    holder.declare_sharing(&mut plan, &mac, &context).await?;
    Ok(plan.add_target("In", label).commit(async move {
        // A read gives the name without its invisible characters.
        let is_as_read = input.name == old.replace(is_invisible, "") && !context.is_undo();
        let name = if is_as_read { old.clone() } else { input.name };
        if name != old {
            let mut session = session::to_read(&mac, &context).await?;
            apply_one(Renamer(&mut session, object), name.clone()).await?;
        }
        let (item, state) = (format!("{} › {old}", holder.name), State::of(&name));
        let undo = Undo::of((name != old).then_some(Named { name: old }));
        let inverse = undo.inverse(ID, target).of(id, item, state);
        Ok(Output::new(Renamed { name, undo }).with_inverse(inverse))
    }))
}

/// Refuses a name that a sibling has. Sheets and tables have no ids, so two with the same name
/// could not be told apart.
pub fn check_free<'a>(name: &str, siblings: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let wanted = Name::new(name);
    match siblings.into_iter().find(|it| wanted.is_taken_by(it)) {
        Some(taken) if given(name).is_some() => Err(Error::bad_input(format!(
            "The name {} is taken. Choose another.",
            quoted(taken)
        ))),
        _ => Ok(()),
    }
}

/// Renames the sheet or table at this path. Its caller gives the result and the inverse.
pub struct Renamer<'a>(pub &'a mut Session, pub Path);

impl Editor for Renamer<'_> {
    /// The new name.
    type Change = String;
    type Done = ();

    /// The object is reached by its old name, so the write itself fails if that has changed.
    async fn is_current(&mut self, _: &mut String) -> Result<bool> {
        Ok(true)
    }

    async fn write(&mut self, name: &mut String) -> Result<()> {
        let set = Op::set(self.1.clone(), "name", name.as_str());
        self.0.one(set).await.map(drop)
    }

    async fn read_back(&mut self, name: &String) -> Result<ReadBack<()>> {
        let names = self.0.get(self.1.parent().to("name")).await?;
        if !names.items().iter().any(|own| own.text() == Some(name)) {
            return Ok(ReadBack::Ignored(ignored("change the name")));
        }
        Ok(ReadBack::Applied((), Inverse::NOTHING))
    }
}
