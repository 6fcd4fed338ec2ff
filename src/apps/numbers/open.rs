//! `numbers.open`: opens or imports a file, unless it is open already.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::import::keep_codes;
use super::list::{Described, describe_all};
use super::session::{self, Wait};
use super::table::PlannedTable;
use super::workspace::Document;
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::Mac;
use crate::documents::reader::extension_of;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::files::shown;
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::{fold, quoted};

const IMPORTED: &str = "This is an imported copy, which numbers.save with a `path` keeps.";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Open a Numbers, Excel or CSV file in Numbers.";
    Action::new("numbers.open", Effect::Write, description, mac, plan)
        .keywords("spreadsheet workbook load import xlsx")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
    /// Leave Numbers behind the other apps.
    #[serde(default)]
    background: bool,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Described>> {
    let rules = Arc::clone(&mac.files);
    let file = blocking(move || spreadsheet(rules.existing(&input.path)?)).await??;
    let mut plan = Plan::new(Effect::Write, "Open a file in Numbers");
    plan.add_target("File", shown(&file));
    Ok(plan.changes_items(0).commit(async move {
        let mut session = session::to_change(&mac, &context).await?;
        let document = open(&mac, &mut session, &file).await?;
        if !input.background {
            session::activate(&mut session).await?;
        }
        let mut notes = Vec::from_iter(document.path.is_none().then(|| IMPORTED.to_owned()));
        if ["csv", "tsv"].contains(&&*extension_of(&file)) {
            let repaired = repair(session, &document.id, &file, &context).await;
            notes.extend(repaired.map_err(|error| {
                let opened = "The file was opened, but codes such as 007 may have become numbers.";
                Error::outcome_unknown(format!("{opened} {error}"))
            })?);
        }
        let output = Output::new(document).with_notes(notes);
        Ok(output.with_inverse(Inverse::NOTHING))
    }))
}

async fn repair(
    mut session: Session,
    id: &str,
    file: &Path,
    context: &Context,
) -> Result<Option<String>> {
    let document = Document::read(&mut session, id).await?;
    let first = document
        .sheets
        .first()
        .and_then(|sheet| Some((sheet, sheet.tables.first()?)));
    let Some((sheet, shape)) = first else {
        return Ok(None);
    };
    let mut table = PlannedTable::new(&document, sheet, shape).with(session);
    keep_codes(&mut table, file, context).await
}

/// Refuses a file that is not a spreadsheet. Opening such a file brings up an alert, which blocks
/// Numbers until the user dismisses it.
fn spreadsheet(file: PathBuf) -> Result<PathBuf> {
    let starts_with = |magic: [u8; 2]| {
        let mut start = [0; 2];
        File::open(&file)
            .and_then(|mut file| file.read_exact(&mut start))
            .map(|()| start == magic)
    };
    let fits = match &*extension_of(&file) {
        "numbers" if file.is_dir() => Ok(true),
        "numbers" | "xlsx" => starts_with(*b"PK"),
        "xls" => starts_with([0xd0, 0xcf]),
        "csv" | "tsv" => Ok(file.is_file()),
        _ => Ok(false),
    };
    let name = quoted(&file.to_string_lossy());
    match fits {
        Ok(true) => Ok(file),
        Ok(false) => Err(Error::bad_input(format!(
            "{name} is not a Numbers, Excel or CSV file."
        ))),
        Err(cause) => Err(Error::failed(format!("{name} cannot be read: {cause}."))),
    }
}

async fn open(mac: &Mac, session: &mut Session, file: &Path) -> Result<Described> {
    let path = shown(file);
    let is_file = |document: &Described| {
        let own = document.path.as_deref();
        own.is_some_and(|own| fold(own.trim_end_matches('/')) == fold(&path))
    };
    let mut before = describe_all(session).await?;
    if let Some(position) = before.iter().position(is_file) {
        return Ok(before.swap_remove(position));
    }
    // An import becomes a new document, named after the file.
    let stem = fold(&file.file_stem().unwrap_or_default().to_string_lossy());
    let is_import = |document: &Described| {
        extension_of(file) != "numbers"
            && fold(&document.name).starts_with(&stem)
            && before.iter().all(|old| old.id != document.id)
    };
    let command = Op::command("open", Some(Value::File(file.display().to_string())), []);
    let mut wait = Wait::after(mac, session, command).await?;
    loop {
        wait.next_look("open the file").await?;
        let open = describe_all(session).await.map_err(Error::unconfirmed)?;
        if let Some(document) = open.into_iter().find(|it| is_file(it) || is_import(it)) {
            return Ok(document);
        }
    }
}
