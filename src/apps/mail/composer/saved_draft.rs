//! Finds the saved draft, and compares it with what was planned.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::SignedDuration;

use super::{Composer, Draft, column, composers, drafts};
use crate::apps::mail::body::{quotation, squeezed};
use crate::apps::mail::email::{Email, Person, bare_text};
use crate::apps::mail::outgoing::{Kind, Outgoing};
use crate::apps::mail::overview::read_signatures;
use crate::apps::mail::safe_name;
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::macos::Backoff;
use crate::macos::apple_events::{Op, Value};
use crate::text::{fold, quoted};

impl Composer<'_> {
    /// Saves, and reads the draft that appears.
    pub(super) async fn save(&mut self) -> Result<Draft> {
        let before = self.session.get(composers().to("id")).await?;
        let save = Op::command("save", Some(self.object.clone().into()), []);
        self.session.one(save).await?;
        let mut backoff = Backoff::default();
        while backoff.wait().await {
            if let Some(draft) = self.new_draft().await? {
                self.follow(before.items()).await?;
                return Ok(draft);
            }
        }
        Err(Error::failed(
            "Mail showed no saved draft, so what it holds could not be checked.",
        ))
    }

    /// Finds the composer again, as saving is reported to give it a new id. An id that was there
    /// `before` belongs to another composer.
    async fn follow(&mut self, before: &[Value]) -> Result<()> {
        let after = self.session.get(composers().to("id")).await?;
        if after.items().contains(&self.id) {
            return Ok(());
        }
        let mut new = after.items().iter().filter(|id| !before.contains(id));
        let (Some(id), None) = (new.next(), new.next()) else {
            return Err(Error::failed(
                "Mail lost track of the message as it saved it.",
            ));
        };
        (self.id, self.object) = (id.clone(), composers().id(id.clone()));
        Ok(())
    }

    /// Returns our draft, if it has been saved since the last look. Other drafts get new ids too,
    /// so ours is recognised by its subject and date.
    pub(super) async fn new_draft(&mut self) -> Result<Option<Draft>> {
        let ids = column(&mut self.session, drafts(), "id").await?;
        let mut new = ids.clone();
        new.retain(|id| !self.known.contains(id));
        for id in new {
            let read = Op::get(drafts().id(id.clone()).to("source"));
            let Ok(Value::Text(source)) = self.session.try_one(read).await? else {
                continue;
            };
            let Ok(email) = Email::parse(source.as_bytes()) else {
                continue;
            };
            let is_new = email
                .date
                .is_none_or(|date| date >= self.started - SignedDuration::from_secs(2));
            if squeezed(&email.subject) == squeezed(&self.outgoing.subject)
                && (is_new || self.outgoing.kind() == Some(Kind::Redirect))
            {
                self.known = ids;
                let is_wrapped = email.body.starts_with('>')
                    && !self.outgoing.body.text.is_empty()
                    && !self.outgoing.body.text.starts_with('>');
                return Ok(Some(Draft {
                    id,
                    email,
                    is_html: false,
                    is_wrapped,
                }));
            }
        }
        Ok(None)
    }

    pub(super) fn holds_text(&self, email: &Email) -> bool {
        let forms = email.plain_forms.each_ref().map(|form| squeezed(form));
        let is_held = |text: &String| forms.iter().any(|form| form.contains(text));
        self.expected.is_empty() || self.expected.iter().any(is_held)
    }

    /// The name of a signature that is in the draft, and in nothing that was planned for it.
    pub(super) async fn added_signature(&mut self, email: &Email) -> Result<Option<String>> {
        let Outgoing { body, original, .. } = self.outgoing;
        let mut planned = vec![body.text.clone(), bare_text(&body.html)];
        if let Some((kind, fetched)) = original {
            planned[0] += &quotation(&fetched.email, kind.is_reply());
            planned.extend(fetched.email.plain_forms.clone());
            planned.push(Person::joined(&fetched.email.cc));
        }
        planned.extend(email.attachments.iter().map(|file| file.name.clone()));
        let planned = squeezed(&planned.concat());
        let forms = email.plain_forms.each_ref().map(|form| squeezed(form));
        if forms.iter().all(|form| planned.contains(form)) {
            return Ok(None);
        }
        let signatures = read_signatures(&mut self.session).await?;
        let added = signatures.into_iter().find(|signature| {
            let text = squeezed(&signature.text);
            !planned.contains(&text) && forms.iter().any(|form| form.contains(&text))
        });
        Ok(added.map(|signature| signature.name))
    }

    /// The name of a file that the draft should have and does not. An original attachment may be
    /// there under the name of its copy in `carried`.
    pub(super) fn missing_file(&self, email: &Email, carried: &[PathBuf]) -> Option<String> {
        let originals =
            (self.outgoing.passed_on().into_iter()).flat_map(|it| &it.email.attachments);
        let originals = (originals.enumerate())
            .map(|(at, file)| (file.name.clone(), carried.get(at).map(|copy| name_of(copy))));
        let own = self.outgoing.files.iter().map(|file| (name_of(file), None));
        // Each is crossed off once, so that two files of one name need two parts.
        let mut present = Vec::from_iter(email.attachments.iter().map(|file| fold(&file.name)));
        let mut missing = own.chain(originals).filter(|(name, copy)| {
            let found = present.iter().position(|own| {
                *own == fold(name) || copy.as_ref().is_some_and(|copy| *own == fold(copy))
            });
            found.map(|at| present.remove(at)).is_none()
        });
        missing.next().map(|(name, _)| name)
    }

    pub(super) async fn verify(&mut self, email: &Email, carried: &[PathBuf]) -> Result<()> {
        let outgoing = self.outgoing;
        let sorted = |lists: &[Vec<String>]| -> Vec<BTreeSet<String>> {
            let lowercase = |list: &Vec<String>| list.iter().map(|it| it.to_lowercase()).collect();
            lists.iter().map(lowercase).collect()
        };
        let planned = outgoing.recipients.concat();
        let is_planned = |person: &Person| planned.iter().any(|address| person.is(address));
        let headers = [&email.to, &email.cc, &email.bcc];
        // A redirect keeps the original's headers.
        let keeps_headers = outgoing.kind() == Some(Kind::Redirect);
        let sender = self.session.get(self.object.to("sender")).await?;
        let senders = if keeps_headers {
            Person::all_in(sender.text().unwrap_or_default())
        } else {
            email.from.clone()
        };
        let parent = (outgoing.original.as_ref()).filter(|(kind, _)| kind.is_reply());
        let parent = parent.and_then(|(_, fetched)| fetched.email.message_id.as_ref());
        let problem = if !self.holds_text(email) {
            "Mail did not take the text".to_owned()
        } else if let Some(name) = self.missing_file(email, carried) {
            format!("Mail did not attach {}", quoted(&safe_name(&name)))
        } else if sorted(&self.recipients().await?) != sorted(&outgoing.recipients)
            || !(keeps_headers || headers.into_iter().flatten().all(is_planned))
        {
            "Mail's recipients are not those that were asked for".to_owned()
        } else if !senders.iter().any(|it| it.is(&outgoing.sender.address)) {
            "Mail chose another sender".to_owned()
        } else if parent.is_some() && parent != email.in_reply_to.as_ref() {
            "Mail did not make it a reply to that message".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::failed(format!("{problem}.")))
    }
}
