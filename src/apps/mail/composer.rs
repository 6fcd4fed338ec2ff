//! Fills one of Mail's outgoing messages. Mail accepts writes that it then drops, and a reply's
//! text cannot be read back, so the only proof is the source of a saved draft.

mod saved_draft;

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::body::{quotation, squeezed};
use super::email::{Email, bare_text};
use super::outgoing::{Kind, Outgoing};
use super::{APP, Mail};
use crate::action::Context;
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::{fold, quoted, split_chars};

/// Mail loads attachments in the background, so a draft that lacks one is saved again after this
/// wait.
const SETTLE: Duration = Duration::from_millis(600);
/// How much of a quotation the saved draft is checked for.
const QUOTED_CHARS: usize = 60;
const LISTS: [&str; 3] = ["to", "cc", "bcc"];

pub struct Composer<'a> {
    session: Session,
    object: Path,
    id: Value,
    outgoing: &'a Outgoing,
    /// The drafts that were there at the last look.
    known: Vec<Value>,
    started: Timestamp,
    /// The saved draft must hold one of these texts, as [`squeezed`] gives them.
    expected: Vec<String>,
}

/// What the saved draft was found to hold.
pub struct Draft {
    pub id: Value,
    pub email: Email,
    pub is_html: bool,
    /// Whether Mail has wrapped the text as a quotation.
    pub is_wrapped: bool,
}

fn composers() -> Path {
    Path::app().to("outgoing messages")
}

fn drafts() -> Path {
    Path::app().to("drafts mailbox.messages")
}

/// Reads one property of every item in a collection.
async fn column(session: &mut Session, collection: Path, key: &str) -> Result<Vec<Value>> {
    let table = session.columns(&collection, &[key], &[]).await?;
    Ok(table.rows().map(|row| row.get(key).clone()).collect())
}

fn start_of(text: &str) -> String {
    split_chars(&squeezed(text), QUOTED_CHARS).0.to_owned()
}

impl<'a> Composer<'a> {
    /// Creates the outgoing message. `has_window` is only for pasting, as Mail drops the text that
    /// a script writes in a reply that has a window.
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
        let mut session = APP.session(&mail.mac, context).await?;
        let creation = match &outgoing.original {
            None => {
                let properties = Value::record([("visible", false.into())]);
                Op::create(composers(), "outgoing message", properties)
            }
            Some((kind, fetched)) => {
                let message = mail.reach(&mut session, &directory, fetched.locator);
                let window = [("opening window", has_window.into())];
                Op::command(kind.command(), Some(message.await?.into()), window)
            }
        };
        let known = column(&mut session, drafts(), "id").await?;
        let started = Timestamp::now();
        let ops = [creation, Op::get(Path::result_of(0).to("id"))];
        let mut made = session.attempt(&ops, |_| ()).await;
        let id = match (made.interruption, made.results.pop()) {
            (Some(error), None) => return Err(error),
            // The message exists by now, with no id by which to close it.
            (Some(error), _) => return Err(Error::outcome_unknown(error.message)),
            (None, last) => last.transpose().map_err(|error| error.explain("Mail"))?,
        };
        let id = id.unwrap_or_default();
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

    /// Fills in the message, saves it and checks the draft. `carried` holds copies of a forward's
    /// attachments, in their order.
    pub async fn fill(&mut self, carried: &[PathBuf], is_to_be_sent: bool) -> Result<Draft> {
        let outgoing = self.outgoing;
        self.address().await?;
        // Mail's own copy of an original is not touched without need.
        if outgoing.original.is_none() || !outgoing.adds_nothing() {
            self.remove_signature().await?;
        }
        let mut is_html = self.write().await?;
        self.attach(&outgoing.files).await?;
        let mut draft = self.save().await?;
        // Mail's dictionary says that `html content` does nothing, though some find that it works.
        if is_html && !self.holds_text(&draft.email) {
            (is_html, self.expected) = (false, vec![squeezed(&outgoing.body.text)]);
            let plain = self.set("content", &outgoing.body.text);
            self.session.one(plain).await?;
            draft = self.save().await?;
            draft = self.settled(draft, carried).await?;
            let mut lost = outgoing.files.clone();
            lost.retain(|file| !has_file(&draft.email, &name_of(file)));
            self.attach(&lost).await?;
        }
        if let Some(fetched) = outgoing.passed_on() {
            draft = self.settled(draft, carried).await?;
            let originals = fetched.email.attachments.iter().zip(carried);
            let lost = originals.filter(|(file, _)| !has_file(&draft.email, &file.name));
            let lost = Vec::from_iter(lost.map(|(_, copy)| copy.clone()));
            self.attach(&lost).await?;
        }
        draft = self.settled(draft, carried).await?;
        if is_to_be_sent && self.added_signature(&draft.email).await?.is_some() {
            self.remove_signature().await?;
            draft = self.save().await?;
            if let Some(name) = self.added_signature(&draft.email).await? {
                return Err(Error::failed(format!(
                    "Mail added the signature {}, which the user was not shown. To send it too, \
                     give it as `signature`.",
                    quoted(&name)
                )));
            }
        }
        self.verify(&draft.email, carried).await?;
        Ok(Draft { is_html, ..draft })
    }

    /// Waits and saves again if the draft lacks a file. A late file that was taken for lost would
    /// be attached twice.
    async fn settled(&mut self, draft: Draft, carried: &[PathBuf]) -> Result<Draft> {
        if self.missing_file(&draft.email, carried).is_none() {
            return Ok(draft);
        }
        tokio::time::sleep(SETTLE).await;
        self.save().await
    }

    /// Pastes the text above Mail's own quotation, then saves the draft and checks it.
    pub async fn fill_by_pasting(&mut self, mail: &Mail) -> Result<Draft> {
        let Outgoing { body, subject, .. } = self.outgoing;
        self.address().await?;
        self.session.one(Op::command("activate", None, [])).await?;
        super::paste::paste(&mail.mac, subject, body).await?;
        let draft = self.save().await?;
        let pasted = squeezed(&bare_text(&body.html));
        let forms = &draft.email.plain_forms;
        if !forms.iter().any(|form| squeezed(form).starts_with(&pasted)) {
            return Err(Error::failed("Mail did not take the pasted text."));
        }
        self.verify(&draft.email, &[]).await?;
        Ok(Draft {
            is_html: true,
            ..draft
        })
    }

    /// Makes the sender, subject and recipients exactly those that were planned.
    async fn address(&mut self) -> Result<()> {
        let outgoing = self.outgoing;
        let mut ops = vec![self.set("sender", &outgoing.sender.to_string())];
        if outgoing.kind() != Some(Kind::Redirect) {
            ops.push(self.set("subject", &outgoing.subject));
        }
        // A new sender can bring its own Cc or Bcc, so the lists are read after it is set.
        self.session.all(&std::mem::take(&mut ops)).await?;
        let lists = LISTS.iter().zip(self.recipients().await?);
        let has = |list: &[String], it: &str| list.iter().any(|own| own.eq_ignore_ascii_case(it));
        for ((list, present), planned) in lists.zip(&outgoing.recipients) {
            let collection = self.object.to(&format!("{list} recipients"));
            let unwanted = (0..present.len()).filter(|at| !has(planned, &present[*at]));
            ops.extend(unwanted.rev().map(|at| Op::delete(collection.at(at))));
            for address in planned.iter().filter(|address| !has(&present, address)) {
                let class = format!("{list} recipient");
                let properties = Value::record([("address", address.as_str().into())]);
                ops.push(Op::create(collection.clone(), &class, properties));
            }
        }
        self.session.all(&ops).await.map(drop)
    }

    /// Removes the signature that Mail adds for the sender, which the user was not shown. A refusal
    /// is no error, as the message may have none. The saved draft tells.
    async fn remove_signature(&mut self) -> Result<()> {
        let remove = Op::set(self.object.clone(), "message signature", Value::Null);
        self.session.each(&[remove]).await.map(drop)
    }

    /// The addresses that the composer has now, for each of [`LISTS`].
    async fn recipients(&mut self) -> Result<Vec<Vec<String>>> {
        let mut lists = Vec::new();
        for list in LISTS {
            let collection = self.object.to(&format!("{list} recipients"));
            let addresses = column(&mut self.session, collection, "address").await?;
            let text = |address: &Value| address.text().unwrap_or_default().to_owned();
            lists.push(addresses.iter().map(text).collect());
        }
        Ok(lists)
    }

    /// Writes the text, and returns whether it did so as HTML.
    async fn write(&mut self) -> Result<bool> {
        let body = &self.outgoing.body;
        match &self.outgoing.original {
            None if body.text.is_empty() => (),
            None => {
                self.expected = vec![squeezed(&bare_text(&body.html))];
                let html = self.set("html content", &body.html);
                return self.session.each(&[html]).await.map(|_| true);
            }
            Some((_, fetched)) if self.outgoing.adds_nothing() => {
                let forms = fetched.email.plain_forms.iter();
                self.expected = forms.map(|form| start_of(form)).collect();
            }
            Some((kind, fetched)) => {
                let quotation = quotation(&fetched.email, kind.is_reply());
                // A short reply alone could also be found in Mail's own quotation, so what follows
                // it is checked too.
                self.expected = vec![squeezed(&body.text) + &start_of(&quotation)];
                let text = format!("{}\n\n{quotation}\n", body.text);
                let parameters = [
                    ("new", "paragraph".into()),
                    ("with data", text.into()),
                    ("at", self.object.to("content").into()),
                ];
                let make = Op::command("make", None, parameters);
                self.session.one(make).await?;
            }
        }
        Ok(false)
    }

    async fn attach(&mut self, files: &[PathBuf]) -> Result<()> {
        for file in files {
            let file = Value::record([("file name", Value::File(file.display().to_string()))]);
            let create = Op::create(self.object.to("content.attachments"), "attachment", file);
            self.session.one(create).await?;
        }
        Ok(())
    }

    fn set(&self, term: &str, text: &str) -> Op {
        Op::set(self.object.clone(), term, text)
    }

    /// Sends the message and returns Mail's answer, which should say whether it was sent.
    pub async fn send(&mut self) -> Result<Value> {
        let send = Op::command("send", Some(self.object.clone().into()), []);
        self.session.one(send).await
    }

    /// Closes the composer, so that it is not left hidden, and keeps its draft.
    pub async fn close(&mut self) -> Result<()> {
        let saving = [("saving", "yes".into())];
        let close = Op::command("close", Some(self.object.clone().into()), saving);
        self.session.each(&[close]).await.map(drop)
    }

    /// Shows or closes the composer. Returns the draft's latest id, and its mailbox if Mail says.
    pub async fn leave(&mut self, mut id: Value, show: bool) -> Result<(Value, Value)> {
        if show {
            let reveal = Op::set(self.object.clone(), "visible", true);
            let activate = Op::command("activate", None, []);
            self.session.all(&[reveal, activate]).await?;
        } else {
            self.close().await?;
            id = self.new_draft().await?.map_or(id, |saved| saved.id);
        }
        let read = Op::get(drafts().id(id.clone()).to("mailbox")).may_fail();
        let home = self.session.all_or_null(&[read]).await?.pop();
        Ok((id, home.unwrap_or_default()))
    }
}

fn has_file(email: &Email, name: &str) -> bool {
    (email.attachments.iter()).any(|file| fold(&file.name) == fold(name))
}
