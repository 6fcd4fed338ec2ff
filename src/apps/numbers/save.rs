//! `numbers.save`, which saves a document in place or to a new file, or exports it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::place;
use super::session::{self, Wait};
use super::workspace::{Document, Workspace, documents};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Mac, has_appeared_since, made_file};
use crate::documents::reader::extension_of;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::macos::discard;
use crate::policy::files::shown;
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::{given, quoted};

const EXPORTS: [(&str, &str); 3] = [("pdf", "PDF"), ("xlsx", "Microsoft Excel"), ("csv", "CSV")];
/// Marks the file to which a document that was never saved is autosaved.
const DRAFT_ATTRIBUTE: &str = "com.apple.document.draft";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Save a Numbers spreadsheet, or export it as PDF, Excel or CSV.";
    Action::new("numbers.save", Effect::Write, description, mac, plan)
        .keywords("workbook convert xlsx copy file keep changes")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Its name or id, if several are open.
    #[serde(default)]
    document: String,
    /// A new file ending in .numbers, .pdf, .xlsx or .csv. Default: the document's own.
    #[serde(default)]
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    path: String,
    /// `file`, or `folder` for several tables as CSV, with a file for each.
    r#type: &'static str,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Saved>> {
    if let Some(saved) = saved_earlier(&mac, &input.path, &context).await? {
        return Ok(saved);
    }
    let new = match given(&input.path) {
        Some(path) => Some(new_file(&mac, path).await?),
        None => None,
    };
    let (_, workspace) = Workspace::to_plan(&mac, &context).await?;
    let document = place::document(&workspace, &input.document)?.clone();
    let file = match &new {
        Some(file) => file.clone(),
        None => own_file(&document).await?,
    };
    let mut plan = Plan::new(Effect::Write, "Save a document in Numbers");
    plan.add_target("In", &document.name)
        .add_target("File", shown(&file));
    if new.is_some() {
        mac.files.add_write_effects(&mut plan, &file, None);
        mac.add_sharing_effects(&mut plan, &file, &context).await?;
    } else {
        document.declare_sharing(&mut plan, &mac, &context).await?;
    }
    Ok(plan.commit(async move {
        let mut session = session::to_read(&mac, &context).await?;
        // Numbers saves a document in place by itself too, so that is no change to undo.
        let (path, mut is_folder, mut inverse) = (shown(&file), false, Inverse::NOTHING);
        if new.is_none() {
            save_in_place(&mac, &mut session, &document).await?;
        } else {
            // Numbers would overwrite a file that has appeared since the plan.
            new_file(&mac, &path).await?;
            let saved = save_as(&mac, &mut session, &document, &file).await;
            // An error that Numbers has reported, as for a full disk, can leave part of a file.
            if saved.as_ref().is_err_and(|error| !error.concerns_app()) {
                let file = file.clone();
                blocking(move || discard(&file)).await?;
            }
            is_folder = saved?;
            inverse = blocking(move || made_file(&file)).await?;
        }
        let r#type = if is_folder { "folder" } else { "file" };
        Ok(Output::new(Saved { path, r#type }).with_inverse(inverse))
    }))
}

/// Returns the plan that only reports the file, if the same call has written it before and was not
/// confirmed.
async fn saved_earlier(mac: &Mac, path: &str, context: &Context) -> Result<Option<Planned<Saved>>> {
    let Some(time) = context.doubtful_attempt() else {
        return Ok(None);
    };
    let (rules, path) = (Arc::clone(&mac.files), path.to_owned());
    let look = move || {
        let file = rules.existing(&path).ok()?;
        let meta = file.metadata().ok().filter(|it| it.len() > 0)?;
        let is_folder = meta.is_dir() && export_format(&file).is_some();
        has_appeared_since(&file, time).then(|| (shown(&file), is_folder, made_file(&file)))
    };
    Ok(blocking(look).await?.map(|(path, is_folder, inverse)| {
        let mut plan = Plan::new(Effect::Write, "Save a document in Numbers");
        plan.add_target("File", &path);
        let r#type = if is_folder { "folder" } else { "file" };
        let output = Output::new(Saved { path, r#type }).with_inverse(inverse);
        let note = "The earlier attempt had written this file. Check that it is whole.";
        plan.commit(async move { Ok(output.with_notes([note])) })
    }))
}

fn export_format(file: &Path) -> Option<&'static str> {
    let found = EXPORTS.iter().find(|it| it.0 == extension_of(file));
    found.map(|(_, format)| *format)
}

async fn new_file(mac: &Mac, path: &str) -> Result<PathBuf> {
    let (rules, path) = (Arc::clone(&mac.files), path.to_owned());
    blocking(move || rules.new_file_ending_in(&path, &["numbers", "pdf", "xlsx", "csv"])).await?
}

/// Returns the document's own file, or an error if it has none. Saving a document with no file
/// would bring up a panel, which blocks Numbers.
async fn own_file(document: &Document) -> Result<PathBuf> {
    if let Some(file) = document.file.clone() {
        let path = file.clone();
        let is_draft = move || rustix::fs::getxattr(path, DRAFT_ATTRIBUTE, &mut [0_u8; 0]).is_ok();
        if !blocking(is_draft).await? {
            return Ok(file);
        }
    }
    Err(Error::bad_input(format!(
        "{} has never been saved. Give a `path`.",
        quoted(&document.name)
    )))
}

async fn save_in_place(mac: &Mac, session: &mut Session, document: &Document) -> Result<()> {
    let command = Op::command("save", Some(document.path().into()), []);
    let mut wait = Wait::after(mac, session, command).await?;
    loop {
        wait.next_look("save the document").await?;
        let modified = session.get(document.path().to("modified")).await;
        if modified.map_err(Error::unconfirmed)? == Value::Bool(false) {
            return Ok(());
        }
    }
}

/// Saves or exports the document to `file`, and returns whether that made a folder of CSV files.
async fn save_as(
    mac: &Mac,
    session: &mut Session,
    document: &Document,
    file: &Path,
) -> Result<bool> {
    let direct = Some(document.path().into());
    let target = Value::File(file.display().to_string());
    let format = export_format(file);
    let command = match format {
        Some(format) => Op::command("export", direct, [("to", target), ("as", format.into())]),
        None => Op::command("save", direct, [("in", target)]),
    };
    let sent = Wait::after(mac, session, command).await;
    let mut wait = sent.map_err(|mut error| {
        let advice = " Some releases of Numbers export only from their File menu.";
        error.message.extend(format.and(Some(advice)));
        error
    })?;
    loop {
        wait.next_look("write the file").await?;
        let path = file.to_owned();
        if blocking(move || path.exists()).await? {
            // Numbers answers this only once it has finished writing.
            let answered = session.count(documents()).await;
            answered.map_err(Error::unconfirmed)?;
            let path = file.to_owned();
            return match blocking(move || fs::metadata(path)).await? {
                Ok(written) if written.is_dir() => Ok(format.is_some()),
                Ok(written) if written.len() > 0 => Ok(false),
                _ => Err(Error::failed(
                    "Numbers wrote nothing in the file. The disk may be full.",
                )),
            };
        }
    }
}
