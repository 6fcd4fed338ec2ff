//! `notes.create`: a new note from Markdown.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::library::{Folder, NoteSummary};
use super::note::{self, Written};
use super::{APP, FOLDERS, Notes, compose, creation_plan, put_back};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::EarlierAttempt;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::text::html::text_of;

const ID: &str = "notes.create";

pub fn action(notes: &Arc<Notes>) -> Action {
    let description = "Create a note from Markdown. To add to one, use the action \
        notes.append.";
    Action::new(ID, Effect::Write, description, notes, plan)
        .tool("notes_create")
        .keywords("new jot write down take make save keep memo idea thought recipe journal minutes")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    title: String,
    /// Markdown.
    text: String,
    folder: String,
}

async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned<NoteSummary>> {
    let html = compose::titled_html(&input.title, &input.text)?;
    if compose::is_blank(&html) {
        return Err(Error::bad_input("Give a `title`, a `text` or both."));
    }
    let (mut session, library) = notes.open_to_plan(FOLDERS, &context).await?;
    let folder = match input.folder.trim() {
        "" => {
            let id = note::default_folder(&mut session, Path::app().to("default account")).await?;
            let problem =
                "The default folder is not available. Give a `folder` from notes.folders.";
            library.folder_by_id(&id).ok_or(Error::bad_input(problem))?
        }
        given => library.destination(given)?,
    };
    let mut plan = creation_plan("Create a note", folder.shared);
    plan.add_target("Folder", folder.path())
        .show_excerpt("Text", &compose::titled_text(&input.title, &input.text));
    folder.note_place(&context);
    let folder = folder.clone();
    Ok(plan.commit(async move {
        let mut session = APP.session(&notes.mac, &context).await?;
        let mut remarks = Vec::from_iter(compose::checkbox_remark(&input.text));
        let (id, now) = if let Some(attempt) = EarlierAttempt::at(&context)
            && let Some(made) = made_by(attempt, &mut session, &folder, &html).await?
        {
            remarks.push(attempt.note());
            made
        } else {
            let (id, now) = make(&mut session, &folder, &html).await?;
            notes.database.learn_written(&id, now.modified);
            (id, now)
        };
        let again = json!({"title": input.title, "text": input.text, "folder": folder.path()});
        let inverse = put_back::after_creation(&id, &now.title, &folder, &now.body);
        let output = Output::new(NoteSummary {
            id,
            title: now.title,
            folder: folder.path(),
            ..NoteSummary::default()
        });
        Ok((output.with_inverse(inverse.made_by(ID, again))).with_notes(remarks))
    }))
}

async fn make(session: &mut Session, folder: &Folder, html: &str) -> Result<(String, Written)> {
    // Only the body is given, as a name would appear as a second title.
    let body = Value::record([("body", html.into())]);
    let creation = Op::create(folder.object().to("notes"), "note", body);
    let id = note::create(session, creation).await?;
    let with_id = |error| Error::failed(format!("Its id is {id}. {error}")).unconfirmed();
    let now = Written::read(session, &id).await.map_err(with_id)?;
    now.require_text_of(html).map_err(with_id)?;
    Ok((id, now))
}

/// Finds the newest note in the folder that was made since the attempt and says what `html` does.
async fn made_by(
    attempt: EarlierAttempt,
    session: &mut Session,
    folder: &Folder,
    html: &str,
) -> Result<Option<(String, Written)>> {
    const MADE: &str = "creation date";
    const LOCKED: &str = "password protected";
    let notes = folder.object().to("notes");
    let table = session.columns(&notes, &["id"], &[MADE, LOCKED]).await?;
    let mut recent = Vec::from_iter(table.rows());
    recent
        .retain(|it| attempt.precedes(it.get(MADE).date()) && it.get(LOCKED).flag() == Some(false));
    recent.sort_by_key(|it| it.get(MADE).date());
    let letters = |html: &str| text_of(html).replace(|c: char| !c.is_alphanumeric(), "");
    for row in recent.into_iter().rev() {
        let now = Written::read(session, row.text("id")).await?;
        if now.require_text_of(html).is_ok() && letters(&now.body) == letters(html) {
            return Ok(Some((row.text("id").to_owned(), now)));
        }
    }
    Ok(None)
}
