//! `notes.create`: a new note from Markdown.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::library::NoteSummary;
use super::note::{self, Written};
use super::{APP, FOLDERS, Notes, TRASH, compose, creation_plan};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::policy::Effect;

pub fn action(notes: &Arc<Notes>) -> Action {
    let description = "Create a note from Markdown. To add to one, use the action \
        notes.append.";
    Action::new("notes.create", Effect::Write, description, notes, plan)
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
    // Only the body is given, as a name would appear as a second title.
    let body = Value::record([("body", html.as_str().into())]);
    let creation = Op::create(folder.object().to("notes"), "note", body);
    let folder = folder.path();
    Ok(plan.commit(async move {
        let mut session = APP.session(&notes.mac, &context).await?;
        let id = note::create(&mut session, creation).await?;
        let with_id = |error| Error::failed(format!("Its id is {id}. {error}")).unconfirmed();
        let now = Written::read(&mut session, &id).await.map_err(with_id)?;
        now.require_text_of(&html).map_err(with_id)?;
        notes.database.learn_written(&id, now.modified);
        let inverse = Inverse::call(TRASH, json!({"ids": [id]}));
        let note = NoteSummary {
            id,
            title: now.title,
            folder,
            ..NoteSummary::default()
        };
        let output = Output::new(note).with_inverse(inverse);
        Ok(output.with_notes(compose::checkbox_remark(&input.text)))
    }))
}
