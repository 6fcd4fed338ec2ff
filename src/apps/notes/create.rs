//! `notes.create`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::library::{Described, Folder, id_of};
use super::{Notes, Stakes, compose, note};
use crate::action::{Context, Output, Planned};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Plan;
use crate::text::html::text_of;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(default)]
    title: String,
    /// Markdown.
    #[serde(default)]
    text: String,
    #[serde(default)]
    folder: String,
}

pub async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned> {
    let html = compose::titled_html(&input.title, &input.text)?;
    if compose::is_blank(&html) {
        return Err(Error::bad_input("Give a `title`, a `text` or both."));
    }
    let (mut session, library) = notes.open_to_plan("notes.folders", &context).await?;
    let folder = match input.folder.trim() {
        "" => library
            .folder_by_id(&default_folder(&mut session, Path::app().to("default account")).await?)
            .ok_or_else(|| {
                Error::bad_input(
                    "The default folder is not available. Give a `folder` from notes.folders.",
                )
            })?,
        given => library.destination(given)?,
    }
    .clone();
    let stakes = Stakes {
        shared: folder.shared,
        may_lose: false,
    };
    let mut plan = stakes.draft("notes.create", "Create a note".to_owned(), &context)?;
    plan.reads_content = false;
    plan.targets.push(("Folder", folder.path()));
    plan.excerpt = Some(Plan::excerpt_of(
        "Text",
        format!("{}\n{}", input.title, input.text).trim(),
    ));
    Ok(plan.committing(async move {
        let mut session = notes.session(&context).await?;
        let id = make(&mut session, &folder, &html).await?;
        let title = confirm(&notes, &mut session, &id, &html)
            .await
            .map_err(|error| {
                Error::unconfirmed(Error::failed(format!("Its id is {id}. {error}")))
            })?;
        let made = Described {
            id,
            title,
            folder: folder.path(),
            ..Described::default()
        };
        Ok(Output::of(&made).with_notes(compose::checkbox_remark(&input.text)))
    }))
}

pub async fn default_folder(session: &mut Session, account: Path) -> Result<String> {
    id_of(&session.get(account.to("default folder")).await?)
}

/// Only the body is given: a name would appear as a second title.
pub async fn make(session: &mut Session, folder: &Folder, html: &str) -> Result<String> {
    let creation = Op::create(
        folder.object().to("notes"),
        "note",
        Value::record([("body", html.into())]),
    );
    push(session, creation).await
}

/// Creates a note or a folder, and gives its id.
pub async fn push(session: &mut Session, creation: Op) -> Result<String> {
    let Value::Object(made) = session.one(creation).await? else {
        return Err(Error::unconfirmed(Error::failed(
            "Notes did not return the new item.",
        )));
    };
    let id = session
        .get(made.to("id"))
        .await
        .map_err(Error::unconfirmed)?;
    note::required_text(&id)
        .map(str::to_owned)
        .map_err(Error::unconfirmed)
}

/// Gives its title.
async fn confirm(notes: &Notes, session: &mut Session, id: &str, html: &str) -> Result<String> {
    let [title, body, modified] =
        note::properties(session, id, ["name", "body", "modification date"]).await?;
    if !compose::holds(
        &text_of(&note::html(session, id, &body).await?),
        compose::marks(&text_of(html)),
    ) {
        return Err(Error::failed("The note lacks some of the text."));
    }
    notes.store.learn_written(id, modified.date());
    Ok(title.text().unwrap_or_default().to_owned())
}
