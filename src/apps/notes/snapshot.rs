//! A note as it was at one moment, and what a new body would cost it. Notes can only be given a
//! whole body, which drops attachments, highlights and block quotes and turns checklists into
//! bullets.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::compose::holds;
use super::markdown::markdown;
use super::styles::{PLACEHOLDER, Styles};
use super::{Notes, note};
use crate::action::Context;
use crate::error::{Error, Result};
use crate::macos::apple_events::Session;
use crate::text::html::text_of;

/// The arguments of `notes.replace` that bring a text back.
#[derive(Serialize, JsonSchema)]
pub struct Previous {
    pub title: String,
    pub text: String,
}

fn would_destroy(what: &str) -> Error {
    Error::failed(format!(
        "This note has {what}, which Notes destroys on any scripted edit, so nothing was changed. \
         Put the text in a new note with notes.create, or open this one for the user with \
         notes.show."
    ))
}

/// A note as it was at one moment.
#[derive(Clone, PartialEq)]
pub struct Snapshot {
    pub modified: Option<Timestamp>,
    pub shared: bool,
    plaintext: String,
    pub body: String,
}

impl Snapshot {
    /// Reads a note that is to be rewritten. It is an error if the note has an attachment.
    pub async fn take(session: &mut Session, id: &str) -> Result<Self> {
        const ATTACHMENT: &str = "an attachment, such as a picture, table, drawing or tag";
        // Attachments are counted before the body is read, as the body would hold every picture.
        if session.count(note::object(id).to("attachments")).await? > 0 {
            return Err(would_destroy(ATTACHMENT));
        }
        match Self::read(session, id).await? {
            note if note.shows_attachment() => Err(would_destroy(ATTACHMENT)),
            note => Ok(note),
        }
    }

    pub async fn read(session: &mut Session, id: &str) -> Result<Self> {
        let terms = [
            "modification date",
            "shared",
            "plaintext",
            "body",
            "password protected",
        ];
        let [modified, shared, plaintext, body, locked] =
            session.properties(&note::object(id), terms).await?;
        if locked.flag() != Some(false) {
            return Err(note::locked("The note"));
        }
        let plaintext = note::required_text(&plaintext)?;
        let body = note::required_text(&body)?;
        Ok(Self {
            modified: modified.date(),
            shared: shared.flag() != Some(false),
            plaintext: plaintext.to_owned(),
            body: note::with_semicolons(body, plaintext),
        })
    }

    pub fn shows_attachment(&self) -> bool {
        let has = |tag: &&str| self.body.contains(tag);
        self.plaintext.contains(PLACEHOLDER) || ["<img", "<object"].iter().any(has)
    }

    fn styles_at_risk(&self, styles: &Styles) -> Vec<&'static str> {
        // An address that is written out in the text stays there.
        let has_links = styles.links().any(|to| !self.plaintext.contains(to));
        let mut risks = Vec::new();
        if styles.has_block_quote() {
            risks.push("Its block quotes would become plain text");
        }
        if has_links {
            risks.push("Its links could be lost, as Notes may not give their addresses to scripts");
        }
        risks
    }

    /// What a new body might lose. It is an error if something would surely be destroyed.
    pub async fn risks(
        &self,
        notes: &Notes,
        id: &str,
        context: &Context,
    ) -> Result<Vec<&'static str>> {
        let has = notes
            .database
            .unscriptable(id, self.modified, context)
            .await;
        let mut risks = Vec::new();
        match has.checklist {
            Some(true) => return Err(would_destroy("a checklist")),
            // In the HTML, a checklist is a list like any other.
            None if self.body.contains("<li") => {
                risks.push("If its list is a checklist, that becomes bullets and loses its ticks");
            }
            _ => {}
        }
        match (has.highlights, &has.styles) {
            (Some(true), _) => return Err(would_destroy("highlighted text")),
            (None, None) => risks.push(
                "If it has highlights or block quotes, they would be lost. Seeing them needs Full \
                 Disk Access",
            ),
            (None, Some(_)) => risks.push("If it has highlights, they would be lost"),
            (Some(false), None) => risks.push(
                "Its formatting could not be read. If it has block quotes or links, they would \
                 be lost",
            ),
            (Some(false), Some(_)) => {}
        }
        risks.extend(has.styles.iter().flat_map(|it| self.styles_at_risk(it)));
        let letters = self.plaintext.chars().filter(|c| c.is_alphabetic());
        if !holds(&text_of(&self.body), letters) {
            risks.push(
                "Notes does not give all of its content to scripts, and the rest would be lost",
            );
        }
        // Notes gives its own headings as these tags, but takes the tags as bold text.
        let (_title, rest) = self.body.split_once("</div>").unwrap_or_default();
        if ["<h1", "<h2", "<h3"].iter().any(|tag| rest.contains(tag)) {
            risks.push("Its headings would become bold text, which cannot be collapsed");
        }
        if ["<u>", "<a "].iter().any(|tag| self.body.contains(tag)) {
            risks.push("If its underlined text is a link, the link would be lost");
        }
        Ok(risks)
    }

    pub fn previous(&self) -> Previous {
        let title = self.plaintext.trim_start().lines().next();
        Previous {
            title: title.unwrap_or_default().to_owned(),
            text: markdown(&self.body).text,
        }
    }
}
