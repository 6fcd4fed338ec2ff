//! `numbers.save`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::open::{Wait, extension};
use super::workspace::Document;
use super::{draft, look_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::{given, quoted};

const EXPORTS: [(&str, &str); 3] = [("pdf", "PDF"), ("xlsx", "Microsoft Excel"), ("csv", "CSV")];
/// Marks the file to which a document that was never saved is autosaved.
const DRAFT_ATTRIBUTE: &str = "com.apple.document.draft";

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

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let new = match given(&input.path) {
        Some(path) => Some(new_file(&mac, path).await?),
        None => None,
    };
    let (mut session, workspace) = look_to_plan(&mac, &context).await?;
    let document = workspace.document(&input.document)?.clone();
    let file = match &new {
        Some(file) => file.clone(),
        None => own_file(&mut session, &document).await?,
    };
    let mut plan = draft(
        Effect::Write,
        "Save a document in Numbers".to_owned(),
        document.name.clone(),
    );
    plan.targets.push(("File", file.display().to_string()));
    if new.is_some() {
        mac.files.judge_write(&mut plan, &file, None);
    }
    Ok(plan.committing(async move {
        let mut session = super::session(&mac, &context).await?;
        let mut saved = Saved {
            path: file.display().to_string(),
            r#type: "file",
        };
        if new.is_some() {
            // Numbers would overwrite a file that has appeared since the plan.
            new_file(&mac, &saved.path).await?;
            if save_as(&mac, &mut session, &document, &file).await? {
                saved.r#type = "folder";
            }
        } else {
            let wait = Wait::after(
                &mut session,
                Op::command("save", Some(document.path().into()), []),
                mac.engine.patience(),
            )
            .await?;
            while session
                .get(document.path().to("modified"))
                .await
                .map_err(Error::unconfirmed)?
                != Value::Bool(false)
            {
                wait.pause("save the document").await?;
            }
        }
        Ok(Output::of(&saved))
    }))
}

fn export_format(file: &Path) -> Option<&'static str> {
    EXPORTS
        .iter()
        .find(|(ending, _)| *ending == extension(file))
        .map(|(_, format)| *format)
}

async fn new_file(mac: &Mac, path: &str) -> Result<PathBuf> {
    if extension(Path::new(path)) != "numbers" && export_format(Path::new(path)).is_none() {
        return Err(Error::bad_input(
            "`path` must end in .numbers, .pdf, .xlsx or .csv.",
        ));
    }
    let (rules, path) = (Arc::clone(&mac.files), path.to_owned());
    blocking(move || rules.new_file(&path)).await?
}

/// Saving a document that has none would bring up a panel, which blocks Numbers.
async fn own_file(session: &mut Session, document: &Document) -> Result<PathBuf> {
    if let Some(Ok(Value::File(path))) = session
        .each(&[Op::get(document.path().to("file"))])
        .await?
        .pop()
    {
        let file = PathBuf::from(&path);
        if blocking(move || rustix::fs::getxattr(path, DRAFT_ATTRIBUTE, &mut [0_u8; 0]).is_err())
            .await?
        {
            return Ok(file);
        }
    }
    Err(Error::bad_input(format!(
        "{} has never been saved. Give a `path`.",
        quoted(&document.name)
    )))
}

/// Gives whether it wrote a folder of CSV files.
async fn save_as(
    mac: &Mac,
    session: &mut Session,
    document: &Document,
    file: &Path,
) -> Result<bool> {
    let (direct, target) = (
        Some(document.path().into()),
        Value::File(file.display().to_string()),
    );
    let format = export_format(file);
    let command = match format {
        Some(format) => Op::command("export", direct, [("to", target), ("as", format.into())]),
        None => Op::command("save", direct, [("in", target)]),
    };
    let wait = Wait::after(session, command, mac.engine.patience())
        .await
        .map_err(|error| match format {
            Some(_) => Error::new(
                error.kind,
                format!("{error} Some releases of Numbers export only from their File menu."),
            ),
            None => error,
        })?;
    loop {
        let path = file.to_owned();
        if let Ok(written) = blocking(move || fs::metadata(path)).await? {
            // Numbers answers this only once it has finished writing.
            session
                .count(super::workspace::documents())
                .await
                .map_err(Error::unconfirmed)?;
            return Ok(written.is_dir() && format.is_some());
        }
        wait.pause("write the file").await?;
    }
}
