//! Finds the saved draft, and compares it with what was planned.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use jiff::SignedDuration;

use super::{Composer, Draft, composers, draft_ids, drafts};
use crate::apps::mail::letter::{Letter, Person};
use crate::apps::mail::outgoing::Kind;
use crate::apps::mail::safe_name;
use crate::apps::mail::wording::squeezed;
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::text::{fold, quoted};

/// A saved draft appears within 400 ms.
const PAUSES_MS: [u64; 6] = [0, 200, 300, 500, 1000, 2000];

impl Composer<'_> {
    /// Saves, and reads the draft that appears.
    pub(super) async fn save(&mut self) -> Result<Draft> {
        let before = self.session.get(composers().to("id")).await?;
        self.session
            .one(Op::command("save", Some(self.object.clone().into()), []))
            .await?;
        for pause in PAUSES_MS {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            if let Some(draft) = self.new_draft().await? {
                self.follow(before.items()).await?;
                return Ok(draft);
            }
        }
        Err(Error::failed(
            "Mail showed no saved draft, so what it holds could not be checked.",
        ))
    }

    /// Saving is reported to give the composer a new id. One that was there before is never ours.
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

    /// Other drafts get new ids too, so ours is told by its subject and date.
    pub async fn new_draft(&mut self) -> Result<Option<Draft>> {
        let ids = draft_ids(&mut self.session).await?;
        for id in ids
            .iter()
            .filter(|id| !self.known.contains(id))
            .cloned()
            .collect::<Vec<_>>()
        {
            let source = self
                .session
                .each(&[Op::get(drafts().id(id.clone()).to("source"))])
                .await?
                .pop();
            let Some(Ok(Value::Text(source))) = source else {
                continue;
            };
            let Ok(letter) = Letter::parse(source.as_bytes()) else {
                continue;
            };
            let is_new = letter
                .date
                .is_none_or(|date| date >= self.started - SignedDuration::from_secs(2));
            if squeezed(&letter.subject) == squeezed(&self.outgoing.subject)
                && (is_new || self.outgoing.kind() == Some(Kind::Redirect))
            {
                self.known = ids;
                let is_wrapped = letter.body.starts_with('>')
                    && !self.outgoing.body.text.is_empty()
                    && !self.outgoing.body.text.starts_with('>');
                return Ok(Some(Draft {
                    id,
                    letter,
                    is_html: false,
                    is_wrapped,
                }));
            }
        }
        Ok(None)
    }

    pub(super) fn holds_text(&self, letter: &Letter) -> bool {
        let forms = letter.plain_forms.each_ref().map(|form| squeezed(form));
        self.expected.is_empty()
            || self
                .expected
                .iter()
                .any(|text| forms.iter().any(|form| form.contains(text)))
    }

    pub(super) fn missing_file(&self, letter: &Letter, carried: &[PathBuf]) -> Option<String> {
        let originals = self
            .outgoing
            .passed_on()
            .into_iter()
            .flat_map(|fetched| &fetched.letter.attachments)
            .enumerate();
        let originals = originals
            .map(|(at, file)| (file.name.clone(), carried.get(at).map(|copy| name_of(copy))));
        let own = self.outgoing.files.iter().map(|file| (name_of(file), None));
        // Each is crossed off once, so that two files of one name need two parts.
        let mut present: Vec<_> = letter
            .attachments
            .iter()
            .map(|file| fold(&file.name))
            .collect();
        let mut missing = own.chain(originals).filter(|(name, copy)| {
            let found = present.iter().position(|own| {
                *own == fold(name) || copy.as_ref().is_some_and(|copy| *own == fold(copy))
            });
            found.map(|at| present.remove(at)).is_none()
        });
        missing.next().map(|(name, _)| name)
    }

    pub(super) async fn verify(&mut self, letter: &Letter, carried: &[PathBuf]) -> Result<()> {
        let outgoing = self.outgoing;
        let sorted = |lists: &[Vec<String>]| -> Vec<BTreeSet<String>> {
            lists
                .iter()
                .map(|list| list.iter().map(|address| address.to_lowercase()).collect())
                .collect()
        };
        let is_planned = |person: &Person| {
            outgoing
                .recipients
                .iter()
                .flatten()
                .any(|address| person.is(address))
        };
        // A redirect keeps the original's headers.
        let keeps_headers = outgoing.kind() == Some(Kind::Redirect);
        let sender = self.session.get(self.object.to("sender")).await?;
        let senders = if keeps_headers {
            Person::all_in(sender.text().unwrap_or_default())
        } else {
            letter.from.clone()
        };
        let parent = outgoing
            .original
            .as_ref()
            .filter(|(kind, _)| kind.is_reply())
            .and_then(|(_, fetched)| fetched.letter.message_id.as_ref());
        let problem = if !self.holds_text(letter) {
            "Mail did not take the text".to_owned()
        } else if let Some(name) = self.missing_file(letter, carried) {
            format!("Mail did not attach {}", quoted(&safe_name(&name)))
        } else if sorted(&self.recipients().await?) != sorted(&outgoing.recipients)
            || !(keeps_headers
                || [&letter.to, &letter.cc, &letter.bcc]
                    .into_iter()
                    .flatten()
                    .all(is_planned))
        {
            "Mail's recipients are not those that were asked for".to_owned()
        } else if !senders
            .iter()
            .any(|person| person.is(&outgoing.sender.address))
        {
            "Mail chose another sender".to_owned()
        } else if parent.is_some() && parent != letter.in_reply_to.as_ref() {
            "Mail did not make it a reply to that message".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::failed(format!("{problem}.")))
    }
}
