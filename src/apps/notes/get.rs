//! `notes.get` and `notes.show`: one note, as Markdown or on the screen.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::{Unscriptable, note_row};
use super::grid::Columns;
use super::library::{NoteSummary, find_note};
use super::markdown::{markdown, with_boxes};
use super::styles::{PLACEHOLDER, Styles};
use super::{APP, GET, Notes, SEARCH, note};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Dated, dated};
use crate::error::Result;
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::{dates, quoted};

/// The HTML holds each picture whole, so beyond this many files the plain text is read instead.
const MAX_FILES_IN_HTML: usize = 3;
const LACKS_TAGS: &str =
    "It has tags or mentions, which only Notes' database shows, and that needs Full Disk Access.";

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

#[derive(Serialize, JsonSchema)]
struct Note {
    #[serde(flatten)]
    note: NoteSummary,
    #[serde(flatten)]
    content: Content,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Content {
    created: Option<String>,
    modified: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shared: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<String>,
    /// With mentions and links to notes. `text` lacks them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    /// What `text` may lack.
    partial: Option<String>,
    pub text: String,
}

async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned<Dated<Note>>> {
    let plan = APP.read_plan(format!("Read the note {}", quoted(&input.id)));
    Ok(plan.commit(async move { read(&notes, &input.id, &context).await }))
}

async fn read(notes: &Notes, given: &str, context: &Context) -> Result<Output<Dated<Note>>> {
    let (mut session, library) = notes.open(Columns::Titles, context).await?;
    let entry = find_note(&library.notes(), &mut session, given).await?;
    note::refuse_locked(entry)?;
    let note = library.describe(entry);
    let content = content(notes, &mut session, &entry.id, context).await?;
    Ok(content.map(|content| dated(Note { note, content })))
}

/// Reads a note that is not locked.
pub async fn content(
    notes: &Notes,
    session: &mut Session,
    id: &str,
    context: &Context,
) -> Result<Output<Content>> {
    let terms = [
        "creation date",
        "modification date",
        "shared",
        "attachments.name",
    ];
    let [created, modified, shared, attachments] =
        session.properties(&note::object(id), terms).await?;
    let names = attachments.items().iter().map(Value::text);
    let has = notes.database.unscriptable(id, modified.date(), context);
    let has = has.await;
    let (mut tags, mut lacks_tags) = (Vec::new(), false);
    let placeholders = |text: &str| text.matches(PLACEHOLDER).count();
    let stored = has.styles.as_ref().map_or(0, |it| placeholders(&it.text));
    if stored > names.len() {
        let mut all = notes.database.attached(context).await;
        let attached = note_row(id).and_then(|row| all.remove(&row));
        let attached = attached.unwrap_or_default();
        (tags, lacks_tags) = (attached.tags, attached.count < stored);
    }
    let read = if names.clone().flatten().count() > MAX_FILES_IN_HTML {
        let text = session.get(note::object(id).to("plaintext")).await?;
        let may_have_table = names.clone().any(|name| name.is_none());
        from_plain_text(note::required_text(&text)?, may_have_table, &has)
    } else {
        let body = session.get(note::object(id).to("body")).await?;
        let html = note::html(session, id, &body).await?;
        // The HTML has only a line break where a tag is.
        if has.styles.is_none() && html.contains("<br><br></div>") {
            let text = session.get(note::object(id).to("plaintext")).await?;
            lacks_tags = placeholders(note::required_text(&text)?) > names.len();
        }
        blocking(move || from_html(&html, &has)).await?
    };
    Ok(read.map(|(text, partial)| Content {
        created: created.date().map(dates::shown),
        modified: modified.date().map(dates::shown),
        shared: shared.flag() == Some(true),
        attachments: Vec::from_iter(names.map(|it| it.unwrap_or("(unnamed)").into())),
        tags,
        partial: (partial.or(lacks_tags.then_some(LACKS_TAGS))).map(str::to_owned),
        text,
    }))
}

/// A note's text, and what it may lack.
type Text = Output<(String, Option<&'static str>)>;

fn from_plain_text(text: &str, may_have_table: bool, has: &Unscriptable) -> Text {
    let is_plain = |styles: &Styles| !styles.has_checklist() && !styles.has_marked_text();
    let partial = (may_have_table || !has.styles.as_ref().is_some_and(is_plain)).then_some(
        "It has many attachments, so this is its plain text, which does not show tables, ticks, \
         or what is struck out or raised.",
    );
    let text = text.trim_end().replace(PLACEHOLDER, "(attachment)");
    Output::new((text, partial))
}

fn from_html(html: &str, has: &Unscriptable) -> Text {
    let stored = has.styles.as_ref().filter(|styles| styles.has_checklist());
    let ticked = stored.and_then(|styles| with_boxes(html, &styles.list_items()));
    // Notes writes a checklist as it writes bullets. Dashes have a class, and numbers are `ol`.
    let lacks_ticks = ticked.is_none() && html.contains("<ul>");
    let read = ticked.unwrap_or_else(|| markdown(html));
    let partial = match has.checklist {
        _ if read.cut => Some("It is too long to read whole: this is its start."),
        Some(true) if lacks_ticks => Some("It has a checklist, whose ticks could not be read."),
        None if lacks_ticks && has.styles.is_none() => Some(
            "A list here may be a checklist. Only Notes' database tells that and shows the ticks, \
             and it needs Full Disk Access.",
        ),
        _ => None,
    };
    let remark = "Text that a reader would not see was left out.";
    Output::new((read.text, partial)).with_notes(read.dropped_hidden.then_some(remark))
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
