//! `numbers.open`, and the wait for a command that may never be answered.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;

use super::activate;
use super::list::{Described, describe_all};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::{fold, quoted};

const REPLY_WAIT: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    path: String,
    /// Leave Numbers behind the other apps.
    #[serde(default)]
    background: bool,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let rules = Arc::clone(&mac.files);
    let file = blocking(move || spreadsheet(rules.existing(&input.path)?)).await??;
    let mut plan = Planned::legacy_draft(Effect::Write, "Open a file in Numbers");
    plan.targets.push(("File", file.display().to_string()));
    Ok(plan.committing(async move {
        let mut session = super::session_to_change(&mac, &context).await?;
        let document = open(&mut session, &file, mac.engine.patience()).await?;
        if !input.background {
            activate(&mut session).await?;
        }
        let note = document
            .path
            .is_none()
            .then(|| "This is an imported copy, which numbers.save with a `path` keeps. Numbers reads CSV as if typed, by the Mac's region, so 007 becomes 7.".to_owned());
        Ok(Output::of(&document).with_notes(note))
    }))
}

pub fn extension(file: &Path) -> String {
    fold(&file.extension().unwrap_or_default().to_string_lossy())
}

/// Any other file brings up an alert, which blocks Numbers until the user dismisses it.
fn spreadsheet(file: PathBuf) -> Result<PathBuf> {
    let starts_with = |magic: [u8; 2]| {
        let mut start = [0; 2];
        File::open(&file)
            .and_then(|mut file| file.read_exact(&mut start))
            .map(|()| start == magic)
    };
    let fits = match &*extension(&file) {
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

async fn open(session: &mut Session, file: &Path, patience: Duration) -> Result<Described> {
    let path = file.to_string_lossy();
    let is_file = |document: &Described| {
        document
            .path
            .as_deref()
            .is_some_and(|own| fold(own.trim_end_matches('/')) == fold(&path))
    };
    let mut before = describe_all(session).await?;
    if let Some(position) = before.iter().position(is_file) {
        return Ok(before.swap_remove(position));
    }
    // An import becomes a new document, named after the file.
    let stem = fold(&file.file_stem().unwrap_or_default().to_string_lossy());
    let is_import = |document: &Described| {
        extension(file) != "numbers"
            && fold(&document.name).starts_with(&stem)
            && before.iter().all(|old| old.id != document.id)
    };
    let wait = Wait::after(
        session,
        Op::command("open", Some(Value::File(path.to_string())), []),
        patience,
    )
    .await?;
    loop {
        let mut open = describe_all(session)
            .await
            .map_err(Error::unconfirmed)?
            .into_iter();
        if let Some(document) = open.find(|document| is_file(document) || is_import(document)) {
            return Ok(document);
        }
        wait.pause("open the file").await?;
    }
}

/// The 2026 release may open or save a file and never reply, so the outcome is watched for instead.
pub struct Wait {
    deadline: Instant,
}

impl Wait {
    pub async fn after(session: &mut Session, command: Op, patience: Duration) -> Result<Self> {
        let attempt = session
            .attempt_within(&[command], REPLY_WAIT.min(patience))
            .await;
        match (attempt.interruption, attempt.results.first()) {
            (Some(error), _) if !attempt.timed_out => Err(error),
            (_, Some(Err(error))) => Err(error.explain("Numbers")),
            _ => Ok(Self {
                deadline: Instant::now() + patience,
            }),
        }
    }

    pub async fn pause(&self, what: &str) -> Result<()> {
        if Instant::now() > self.deadline {
            return Err(Error::new(
                ErrorKind::OutcomeUnknown,
                format!(
                    "Numbers has not been seen to {what}. It may still be at work, or an alert may be waiting on the Mac."
                ),
            ));
        }
        tokio::time::sleep(LOOK_EVERY).await;
        Ok(())
    }
}
