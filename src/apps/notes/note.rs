//! Reads and writes one note by its id, and turns its body into HTML and Markdown.

use jiff::Timestamp;

use super::compose::{holds, visible_chars};
use super::library::{Entry, id_of};
use super::markup::ENTITIES;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::html::text_of;
use crate::text::quoted;

pub fn object(id: &str) -> Path {
    Path::app().to("notes").id(id)
}

/// Returns the id of the note's folder. Asking for a property of `container` in one step fails.
pub async fn container(session: &mut Session, id: &str) -> Result<String> {
    id_of(&session.get(object(id).to("container")).await?)
}

/// Returns the text, or an error if it is missing, as an edit would overwrite a note that passed
/// for empty.
pub fn required_text(value: &Value) -> Result<&str> {
    value
        .text()
        .ok_or_else(|| Error::failed("Notes did not give the note's text."))
}

/// Returns the `body` that Notes gave as HTML, with its entities repaired if they need it.
pub async fn html(session: &mut Session, id: &str, body: &Value) -> Result<String> {
    let body = required_text(body)?;
    if !ENTITIES
        .iter()
        .any(|(name, _)| body.contains(&format!("{name};")))
    {
        return Ok(body.to_owned());
    }
    let plaintext = session.get(object(id).to("plaintext")).await?;
    Ok(with_semicolons(body, required_text(&plaintext)?))
}

/// Ends each entity, if the plain text shows that `body` would otherwise lose semicolons. Notes
/// leaves an entity open, so a semicolon that follows in the text is mistaken for its end.
pub fn with_semicolons(body: &str, plaintext: &str) -> String {
    let count = |text: &str| text.matches(';').count();
    if !plaintext.contains(';') || count(&text_of(body)) >= count(plaintext) {
        return body.to_owned();
    }
    let ended = |piece: &str| {
        let (text, tag) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
        let end = |text: String, (name, _): &(&str, _)| text.replace(name, &format!("{name};"));
        ENTITIES.iter().fold(text.to_owned(), end) + tag
    };
    body.split_inclusive('>').map(ended).collect()
}

/// A note as it is read back after its body was written.
pub struct Written {
    pub title: String,
    pub body: String,
    pub modified: Option<Timestamp>,
}

impl Written {
    pub async fn read(session: &mut Session, id: &str) -> Result<Self> {
        let terms = ["name", "body", "modification date"];
        let [title, body, modified] = session.properties(&object(id), terms).await?;
        Ok(Self {
            title: title.text().unwrap_or_default().to_owned(),
            body: html(session, id, &body).await?,
            modified: modified.date(),
        })
    }

    pub fn require_text_of(&self, html: &str) -> Result<()> {
        if holds(&text_of(&self.body), visible_chars(&text_of(html))) {
            return Ok(());
        }
        Err(Error::failed("The note lacks some of the text."))
    }
}

/// Creates a note or a folder, and gives its id.
pub async fn create(session: &mut Session, creation: Op) -> Result<String> {
    let made = session.one(creation).await?;
    session.id_of_new(Some(&made)).await
}

pub async fn default_folder(session: &mut Session, account: Path) -> Result<String> {
    id_of(&session.get(account.to("default folder")).await?)
}

/// Notes gives scripts the text of a locked note while the user has it open, so this check is all
/// that protects it.
pub fn refuse_locked(entry: &Entry) -> Result<()> {
    if entry.locked {
        return Err(locked(&quoted(&entry.title)));
    }
    Ok(())
}

pub fn locked(note: &str) -> Error {
    Error::failed(format!(
        "{note} is locked. Only the user can read or change it, in Notes: notes.show opens it."
    ))
}
