//! The look-up that calls, mail and messages share: from a name to one handle, and back.

use std::collections::HashMap;
use std::sync::Arc;

use super::card;
use super::card::{EMAILS, PHONES};
use super::directory;
use super::directory::{Directory, MAX_CHOICES, Named};
use super::{admit_reading, app, identify, label, session};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::task::blocking;
use crate::text::handle;
use crate::text::handle::Kind;
use crate::text::quoted;

/// One call's look-ups. Afterwards, add [`Lookup::app_read`] to the plan's apps.
pub struct Lookup {
    mac: Arc<Mac>,
    context: Context,
    directory: Directory,
    has_read: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Recipient {
    /// A number in E.164, or a bare address.
    pub handle: String,
    pub kind: Kind,
    /// Set when it came from a card, as `label` is if the card has one.
    pub name: Option<String>,
    pub label: Option<String>,
}

impl Lookup {
    pub fn new(mac: &Arc<Mac>, context: &Context) -> Self {
        Self {
            mac: Arc::clone(mac),
            context: context.clone(),
            directory: Directory::new(mac),
            has_read: false,
        }
    }

    /// Contacts, if any look-up has read it.
    pub fn app_read(&self) -> Option<App> {
        self.has_read.then(app)
    }

    /// Exactly one handle of the wanted kinds, or an error that lists the candidates. `given` is a
    /// number or an address, for which Contacts is not read, or a name, an id or `me`. `label`
    /// chooses among one card's handles.
    pub async fn recipient(
        &mut self,
        given: &str,
        kinds: &[Kind],
        label: Option<&str>,
    ) -> Result<Recipient> {
        let nouns = kinds
            .iter()
            .map(|kind| kind.noun())
            .collect::<Vec<_>>()
            .join(" or ");
        match Kind::of(given) {
            Some(kind) if kinds.contains(&kind) => {
                let handle = self.tidied(given, kind).await?;
                return Ok(Recipient {
                    handle,
                    kind,
                    name: None,
                    label: None,
                });
            }
            Some(_) => {
                return Err(Error::bad_input(format!(
                    "{} is no {nouns}, and one is needed here.",
                    quoted(given)
                )));
            }
            None => (),
        }
        self.admit().await.map_err(|refusal| {
            Error::new(
                refusal.kind,
                format!("{refusal} Or give the {nouns} itself."),
            )
        })?;
        let mut session = session(&self.mac, &self.context).await?;
        let people = self.directory.all(&mut session, given).await?;
        let mut cards = Vec::new();
        for person in people.iter().take(MAX_CHOICES) {
            cards.push(self.handles_of(&mut session, person, kinds).await?);
        }
        let label = label.filter(|label| !label.trim().is_empty());
        let fitting = |handles: &[Recipient]| -> Vec<Recipient> {
            let fits = |own: &&Recipient| match (label, &own.label) {
                (Some(wanted), own) => own.as_ref().is_some_and(|own| label::fits(own, wanted)),
                (None, own) => !own
                    .as_ref()
                    .is_some_and(|own| own.to_lowercase().contains("fax")),
            };
            let mut distinct: Vec<Recipient> = Vec::new();
            for own in handles.iter().filter(fits) {
                if !distinct
                    .iter()
                    .any(|other| other.handle.eq_ignore_ascii_case(&own.handle))
                {
                    distinct.push(own.clone());
                }
            }
            distinct
        };
        // One person often has a card in each account. Those count as one only if they agree.
        if let [chosen] = &fitting(&cards[0])[..]
            && people.len() == cards.len()
            && cards.iter().all(|card| matches!(&fitting(card)[..], [own] if own.handle == chosen.handle && own.name == chosen.name))
        {
            let handle = self.tidied(&chosen.handle, chosen.kind).await.map_err(|error| {
                Error::bad_input(format!("On the card of {}: {error}", people[0].described()))
            })?;
            return Ok(Recipient { handle, ..chosen.clone() });
        }
        let candidates = people.iter().zip(&cards).map(|(person, handles)| {
            let each: Vec<_> = handles.iter().map(Recipient::labelled).collect();
            let each = if each.is_empty() {
                format!("no {nouns}")
            } else {
                each.join(", ")
            };
            format!("{} has {each}", person.described())
        });
        Err(Error::bad_input(format!(
            "{} does not lead to exactly one {nouns}: {}. Ask the user which is meant, and pass that itself.",
            quoted(given),
            directory::choices(people.len(), candidates)
        )))
    }

    /// The name for each of `handles` that has one, keyed as given.
    /// A handle on several cards gets all their names. Empty if the policy keeps Contacts closed.
    pub async fn names<'a>(
        &mut self,
        handles: impl IntoIterator<Item = &'a str>,
    ) -> Result<HashMap<String, String>> {
        let handles: Vec<_> = handles
            .into_iter()
            .filter(|given| Kind::of(given).is_some())
            .collect();
        if handles.is_empty() || self.admit().await.is_err() {
            return Ok(HashMap::new());
        }
        identify::names(&self.mac, &self.context, &handles).await
    }

    async fn admit(&mut self) -> Result<()> {
        if !self.has_read {
            admit_reading(&self.context).await?;
            self.has_read = true;
        }
        Ok(())
    }

    /// A handle that cannot be tidied stays as it is stored, so that it is still a candidate.
    async fn handles_of(
        &self,
        session: &mut Session,
        person: &Named,
        kinds: &[Kind],
    ) -> Result<Vec<Recipient>> {
        let mut handles = Vec::new();
        for &kind in kinds {
            let list = if kind == Kind::Phone {
                &PHONES
            } else {
                &EMAILS
            };
            for entry in card::entries(session, &person.id, list).await? {
                let stored = entry.text("value");
                handles.push(Recipient {
                    handle: self
                        .tidied(stored, kind)
                        .await
                        .unwrap_or_else(|_| stored.to_owned()),
                    kind,
                    name: Some(person.name.clone()),
                    label: Some(entry.text("label").to_owned()).filter(|label| !label.is_empty()),
                });
            }
        }
        Ok(handles)
    }

    async fn tidied(&self, text: &str, kind: Kind) -> Result<String> {
        if kind == Kind::Email {
            return handle::address(text);
        }
        let (text, system) = (text.to_owned(), Arc::clone(&self.mac.system));
        blocking(move || handle::e164(&text, super::region::region(system.home()))).await?
    }
}

impl Recipient {
    fn labelled(&self) -> String {
        match &self.label {
            Some(label) => format!("{} ({label})", self.handle),
            None => self.handle.clone(),
        }
    }
}
