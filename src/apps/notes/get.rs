//! `notes.get` and `notes.show`: one note, as Markdown or on the screen.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::Columns;
use super::library::{NoteSummary, find_note};
use super::{APP, GET, Notes, SEARCH, note};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Dated, dated};
use crate::error::Result;
use crate::macos::apple_events::{Op, Value};
use crate::policy::{Effect, Plan};
use crate::text::{dates, quoted};

/// The HTML holds each picture whole, so beyond this many files the plain text is read instead.
const MAX_FILES_IN_HTML: usize = 3;

pub fn action(notes: &Arc<Notes>) -> Action {
    let description = "Read a note as Markdown.";
    Action::new(GET, Effect::Read, description, notes, plan)
        .tool("notes_get")
        .keywords("whole text contents says memo recipe summarise selected current export")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Id, title or `selected`.
    id: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Note {
    #[serde(flatten)]
    note: NoteSummary,
    created: Option<String>,
    modified: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shared: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<String>,
    text: String,
}

async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned<Dated<Note>>> {
    let plan = APP.read_plan(format!("Read the note {}", quoted(&input.id)));
    Ok(plan.commit(async move { read(&notes, &input.id, &context).await }))
}

async fn read(notes: &Notes, given: &str, context: &Context) -> Result<Output<Dated<Note>>> {
    let (mut session, library) = notes.open(Columns::Titles, context).await?;
    let entry = find_note(&library.notes(), &mut session, given).await?;
    note::refuse_locked(entry)?;
    let id = &entry.id;
    let terms = [
        "creation date",
        "modification date",
        "shared",
        "attachments.name",
    ];
    let [created, modified, shared, attachments] =
        session.properties(&note::object(id), terms).await?;
    let attachments = attachments.items().iter().map(Value::text);
    let mut remarks = Vec::new();
    let text = if attachments.clone().flatten().count() > MAX_FILES_IN_HTML {
        let text = session.get(note::object(id).to("plaintext")).await?;
        remarks.push("It has many attachments, so this is its plain text, without any tables.");
        let text = note::required_text(&text)?.replace('\u{fffc}', "(attachment)");
        text.trim_end().to_owned()
    } else {
        let body = session.get(note::object(id).to("body")).await?;
        let html = note::html(&mut session, id, &body).await?;
        let markdown = note::markdown(&html);
        if markdown.cut {
            remarks.push("It is too long to read whole: this is its start.");
        }
        if markdown.dropped_hidden {
            remarks.push("Text that a reader would not see was left out.");
        }
        if html.contains("<li") {
            let unscriptable = notes.database.unscriptable(id, modified.date(), context);
            match unscriptable.await {
                Some(has) if !has.checklist => {}
                Some(_) => remarks
                    .push("It has a checklist, and Notes does not tell which items are ticked."),
                None => remarks.push(
                    "A list here may be a checklist, and Notes does not tell which items \
                    are ticked.",
                ),
            }
        }
        markdown.text
    };
    let note = Note {
        note: library.describe(entry),
        created: created.date().map(dates::shown),
        modified: modified.date().map(dates::shown),
        shared: shared.flag() == Some(true),
        attachments: Vec::from_iter(attachments.map(|it| it.unwrap_or("(unnamed)").into())),
        text,
    };
    Ok(Output::new(dated(note)).with_notes(remarks))
}

pub fn show_action(notes: &Arc<Notes>) -> Action {
    let description = "Open a note on the screen.";
    Action::new("notes.show", Effect::Write, description, notes, show)
        .keywords("display reveal bring up window memo")
}

async fn show(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned<NoteSummary>> {
    let (mut session, library) = notes.open_to_plan(SEARCH, &context).await?;
    let note = library.describe(find_note(&library.notes(), &mut session, &input.id).await?);
    let steps = [
        Op::command("show", Some(note::object(&note.id).into()), []),
        Op::command("activate", None, []),
    ];
    let summary = format!("Show the note {}", quoted(&note.title));
    let mut plan = Plan::new(Effect::Write, summary);
    Ok(plan.changes_items(0).commit(async move {
        APP.session(&notes.mac, &context).await?.all(&steps).await?;
        Ok(Output::new(note).with_inverse(Inverse::NOTHING))
    }))
}
