//! Fills one of Mail's outgoing messages. Mail accepts writes that it then drops, and a reply's
//! text cannot be read back, so the only proof is the source of a saved draft.

mod addressing;
mod checking;

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

pub use self::addressing::LISTS;
use super::Mail;
use super::letter::{Letter, bare_text};
use super::outgoing::Outgoing;
use super::wording::{quotation, squeezed};
use crate::action::Context;
use crate::documents::reader::name_of;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, TableRead, Value};
use crate::text::{fold, split_chars};

/// Mail loads attachments in the background, so a draft that lacks one is saved again after this.
const SETTLE: Duration = Duration::from_millis(600);
/// How much of a quotation has to be found.
const QUOTED_CHARS: usize = 60;

pub struct Composer<'a> {
    pub session: Session,
    pub object: Path,
    id: Value,
    outgoing: &'a Outgoing,
    /// The drafts that were there at the last look.
    known: Vec<Value>,
    started: Timestamp,
    /// The draft must hold one of these.
    expected: Vec<String>,
}

/// What the saved draft was found to hold.
pub struct Draft {
    pub id: Value,
    pub letter: Letter,
    pub is_html: bool,
    /// Whether Mail has wrapped the text as a quotation.
    pub is_wrapped: bool,
}

fn composers() -> Path {
    Path::app().to("outgoing messages")
}

pub fn drafts() -> Path {
    Path::app().to("drafts mailbox.messages")
}

pub async fn draft_ids(session: &mut Session) -> Result<Vec<Value>> {
    let table = session
        .table(&TableRead {
            collection: drafts(),
            keys: &["id"],
            columns: &[],
        })
        .await?;
    table.require(&["id"])?;
    Ok(table.rows().map(|row| row.get("id").clone()).collect())
}

fn start_of(text: &str) -> String {
    split_chars(&squeezed(text), QUOTED_CHARS).0.to_owned()
}

impl<'a> Composer<'a> {
    /// In a window, Mail drops the text that a script writes in a reply, so only pasting has one.
    pub async fn open(
        mail: &Mail,
        outgoing: &'a Outgoing,
        has_window: bool,
        context: &Context,
    ) -> Result<Self> {
        let directory = match outgoing.original {
            Some(_) => mail.fresh_directory(context).await?,
            None => mail.directory(context).await?,
        };
        let mut session = mail.session(context).await?;
        let creation = match &outgoing.original {
            None => Op::create(
                composers(),
                "outgoing message",
                Value::record([("visible", false.into())]),
            ),
            Some((kind, fetched)) => {
                let message = mail
                    .reach(&mut session, &directory, fetched.locator)
                    .await?;
                Op::command(
                    kind.command(),
                    Some(message.into()),
                    [("opening window", has_window.into())],
                )
            }
        };
        let (known, started) = (draft_ids(&mut session).await?, Timestamp::now());
        let made = session
            .all(&[creation, Op::get(Path::result_of(0).to("id"))])
            .await;
        // The message may exist by now, with no id by which to close it.
        let id = made
            .map_err(|error| match error.kind {
                ErrorKind::Unavailable => Error::new(ErrorKind::OutcomeUnknown, error.message),
                _ => error,
            })?
            .pop()
            .unwrap_or_default();
        Ok(Self {
            session,
            object: composers().id(id.clone()),
            id,
            outgoing,
            known,
            started,
            expected: Vec::new(),
        })
    }

    /// `carried` are copies of a forward's attachments, in their order.
    pub async fn fill(&mut self, carried: &[PathBuf]) -> Result<Draft> {
        let outgoing = self.outgoing;
        self.address().await?;
        let mut is_html = self.write().await?;
        self.attach(&outgoing.files).await?;
        let mut draft = self.save().await?;
        // The dictionary says that `html content` does nothing, and reports differ.
        if is_html && !self.holds_text(&draft.letter) {
            (is_html, self.expected) = (false, vec![squeezed(&outgoing.body.text)]);
            self.session
                .one(Op::set(
                    self.object.clone(),
                    "content",
                    outgoing.body.text.as_str(),
                ))
                .await?;
            draft = self.save().await?;
            draft = self.settled(draft, carried).await?;
            let lost: Vec<_> = outgoing
                .files
                .iter()
                .filter(|file| !has_file(&draft.letter, &name_of(file)))
                .cloned()
                .collect();
            self.attach(&lost).await?;
        }
        if let Some(fetched) = outgoing.passed_on() {
            draft = self.settled(draft, carried).await?;
            let originals = fetched.letter.attachments.iter().zip(carried);
            let lost: Vec<_> = originals
                .filter(|(file, _)| !has_file(&draft.letter, &file.name))
                .map(|(_, copy)| copy.clone())
                .collect();
            self.attach(&lost).await?;
        }
        draft = self.settled(draft, carried).await?;
        self.verify(&draft.letter, carried).await?;
        Ok(Draft { is_html, ..draft })
    }

    /// A file that is only late must not be taken for lost, or it would be attached twice.
    async fn settled(&mut self, draft: Draft, carried: &[PathBuf]) -> Result<Draft> {
        if self.missing_file(&draft.letter, carried).is_none() {
            return Ok(draft);
        }
        tokio::time::sleep(SETTLE).await;
        self.save().await
    }

    /// Mail keeps its own quotation below what is pasted.
    pub async fn fill_by_pasting(&mut self, mail: &Mail) -> Result<Draft> {
        let Outgoing { body, subject, .. } = self.outgoing;
        self.address().await?;
        self.session.one(Op::command("activate", None, [])).await?;
        super::paste::paste(&mail.mac, subject, body).await?;
        let draft = self.save().await?;
        let pasted = squeezed(&bare_text(&body.html));
        if !draft
            .letter
            .plain_forms
            .iter()
            .any(|form| squeezed(form).starts_with(&pasted))
        {
            return Err(Error::failed("Mail did not take the pasted text."));
        }
        self.verify(&draft.letter, &[]).await?;
        Ok(Draft {
            is_html: true,
            ..draft
        })
    }

    /// Gives whether it wrote HTML.
    async fn write(&mut self) -> Result<bool> {
        let Outgoing {
            body,
            files,
            original,
            ..
        } = self.outgoing;
        match original {
            None if body.text.is_empty() => Ok(false),
            None => {
                self.expected = vec![squeezed(&bare_text(&body.html))];
                self.session
                    .each(&[Op::set(
                        self.object.clone(),
                        "html content",
                        body.html.as_str(),
                    )])
                    .await?;
                Ok(true)
            }
            Some((_, fetched)) if body.text.is_empty() && files.is_empty() => {
                self.expected = fetched
                    .letter
                    .plain_forms
                    .iter()
                    .map(|form| start_of(form))
                    .collect();
                Ok(false)
            }
            Some((kind, fetched)) => {
                let quotation = quotation(&fetched.letter, kind.is_reply());
                // With what follows it, as a short reply could also be found in Mail's own quotation.
                self.expected = vec![squeezed(&body.text) + &start_of(&quotation)];
                let text = format!("{}\n\n{quotation}\n", body.text);
                let parameters = [
                    ("new", "paragraph".into()),
                    ("with data", text.into()),
                    ("at", self.object.to("content").into()),
                ];
                self.session
                    .one(Op::command("make", None, parameters))
                    .await
                    .map(|_| false)
            }
        }
    }

    async fn attach(&mut self, files: &[PathBuf]) -> Result<()> {
        for file in files {
            let properties =
                Value::record([("file name", Value::File(file.display().to_string()))]);
            self.session
                .one(Op::create(
                    self.object.to("content.attachments"),
                    "attachment",
                    properties,
                ))
                .await?;
        }
        Ok(())
    }

    /// Keeps the draft, and leaves no hidden composer behind.
    pub async fn close(&mut self) -> Result<()> {
        self.close_saving("yes").await
    }

    pub async fn discard(&mut self) -> Result<()> {
        self.close_saving("no").await
    }

    async fn close_saving(&mut self, saving: &str) -> Result<()> {
        let close = Op::command(
            "close",
            Some(self.object.clone().into()),
            [("saving", saving.into())],
        );
        self.session.each(&[close]).await.map(drop)
    }
}

fn has_file(letter: &Letter, name: &str) -> bool {
    letter
        .attachments
        .iter()
        .any(|file| fold(&file.name) == fold(name))
}
