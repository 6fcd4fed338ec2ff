//! `numbers.rename`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::place::Place;
use super::{draft, ignored, look_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::Effect;
use crate::text::{fold, given, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    what: What,
    #[serde(flatten)]
    place: Place,
    /// The new name.
    name: String,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum What {
    Sheet,
    Table,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Renamed {
    name: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Named>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    name: String,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let name = given(&input.name)
        .ok_or_else(|| Error::bad_input("`name` is empty."))?
        .to_owned();
    let (mut session, workspace) = look_to_plan(&mac, &context).await?;
    let (object, previous, label, siblings): (_, _, _, Vec<_>) = if input.what == What::Sheet {
        let (document, sheet) = workspace.sheet(&mut session, &input.place).await?;
        let siblings = document.sheets.iter().map(|sheet| &sheet.name).collect();
        (
            document.sheet_path(&sheet.name),
            sheet.name.clone(),
            document.name.clone(),
            siblings,
        )
    } else {
        let table = workspace.table(&mut session, &input.place).await?;
        let tables = &workspace.same_sheet(&table.document, &table.sheet)?.tables;
        (
            table.path(),
            table.shape.name.clone(),
            table.label(),
            tables.iter().map(|table| &table.name).collect(),
        )
    };
    check_free(
        &name,
        &mut siblings.into_iter().filter(|sibling| **sibling != previous),
    )?;
    let mut plan = draft(
        Effect::Write,
        format!(
            "Rename {} to {} in Numbers",
            quoted(&previous),
            quoted(&name)
        ),
        label,
    );
    plan.items_changed = 1;
    Ok(plan.committing(async move {
        let unchanged = name == previous;
        if !unchanged {
            set_name(&mut super::session(&mac, &context).await?, object, &name).await?;
        }
        let previous = (!unchanged).then_some(Named { name: previous });
        Ok(Output::of(&Renamed {
            name,
            unchanged,
            previous,
        }))
    }))
}

/// Sheets and tables have no ids, so two of one name could not be told apart.
pub fn check_free(name: &str, siblings: &mut dyn Iterator<Item = &String>) -> Result<()> {
    for sibling in siblings {
        if given(name).is_some() && fold(sibling) == fold(name) {
            return Err(Error::bad_input(format!(
                "The name {} is taken. Choose another.",
                quoted(sibling)
            )));
        }
    }
    Ok(())
}

pub async fn set_name(session: &mut Session, object: Path, name: &str) -> Result<()> {
    session.one(Op::set(object.clone(), "name", name)).await?;
    let names = session
        .get(object.parent().to("name"))
        .await
        .map_err(Error::unconfirmed)?;
    let is_renamed = names.items().iter().any(|own| own.text() == Some(name));
    is_renamed
        .then_some(())
        .ok_or_else(|| ignored("change the name"))
}
