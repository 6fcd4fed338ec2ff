//! `notes.get` and `notes.show`.

use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::Columns;
use super::library::Described;
use super::{Notes, note};
use crate::action::{Context, Output, Planned};
use crate::error::Result;
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;
use crate::text::dates;
use crate::text::quoted;

/// The HTML holds each picture whole, so beyond this many files the plain text is read instead.
const MAX_FILES_IN_HTML: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Id, title or `selected`.
    id: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Whole {
    now: String,
    #[serde(flatten)]
    note: Described,
    created: Option<String>,
    modified: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shared: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<String>,
    text: String,
}

pub async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy(
        Effect::Read,
        format!("Read the note {}", quoted(&input.id)),
        async move {
            let (mut session, library) = notes.open(Columns::Titles, &context).await?;
            let entry = library.find(&mut session, &input.id).await?;
            note::refuse_locked(entry)?;
            let terms = [
                "creation date",
                "modification date",
                "shared",
                "attachments.name",
            ];
            let [created, modified, shared, attachments] =
                note::properties(&mut session, &entry.id, terms).await?;
            let attachments = attachments.items();
            let name = |name: &Value| name.text().unwrap_or("(unnamed)").to_owned();
            let mut shown = Whole {
                now: dates::describe_now(&ZonedDateTime::now()),
                note: library.describe(entry),
                created: created.date().map(dates::shown),
                modified: modified.date().map(dates::shown),
                shared: shared.flag() == Some(true),
                attachments: attachments.iter().map(name).collect(),
                text: String::new(),
            };
            let is_heavy = attachments.iter().filter_map(Value::text).count() > MAX_FILES_IN_HTML;
            let [text] = note::properties(
                &mut session,
                &entry.id,
                [if is_heavy { "plaintext" } else { "body" }],
            )
            .await?;
            let text = if is_heavy {
                note::required_text(&text)?.to_owned()
            } else {
                note::html(&mut session, &entry.id, &text).await?
            };
            let mut remarks = Vec::new();
            if is_heavy {
                shown.text = text
                    .replace('\u{fffc}', "(attachment)")
                    .trim_end()
                    .to_owned();
                remarks.push(
                    "It has many attachments, so this is its plain text, without any tables.",
                );
            } else {
                let read = note::markdown(&text);
                shown.text = read.text;
                remarks.extend(
                    read.cut
                        .then_some("It is too long to read whole: this is its start."),
                );
                remarks.extend(
                    read.dropped_hidden
                        .then_some("Text that a reader would not see was left out."),
                );
            }
            if text.contains("<li") {
                remarks.extend(match notes.store.unscriptable(&entry.id, modified.date()).await.map(|has| has.checklist) {
                Some(true) => Some("It has a checklist, and Notes does not tell which items are ticked."),
                Some(false) => None,
                None => Some("A list here may be a checklist, and Notes does not tell which items are ticked."),
            });
            }
            Ok(Output::of(&shown)
                .with_notes(remarks.into_iter().map(str::to_owned))
                .written_by_others())
        },
    );
    plan.reads_content = true;
    Ok(plan)
}

pub async fn show(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned> {
    let (mut session, library) = notes.open_to_plan("notes.search", &context).await?;
    let entry = library.find(&mut session, &input.id).await?;
    let show = Op::command("show", Some(Value::Object(note::object(&entry.id))), []);
    let shown = library.describe(entry);
    let mut plan = Planned::legacy(
        Effect::Write,
        format!("Show the note {}", quoted(&entry.title)),
        async move {
            notes
                .session(&context)
                .await?
                .all(&[show, Op::command("activate", None, [])])
                .await?;
            Ok(Output::of(&shown).written_by_others())
        },
    );
    plan.reads_content = true;
    Ok(plan)
}
