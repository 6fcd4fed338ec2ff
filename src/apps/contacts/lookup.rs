//! The look-up that calls, mail and messages share: from a name to one handle, and back.

use std::sync::Arc;
use std::time::Duration;

use super::cache::{Cards, Expiring, KEPT_FOR};
use super::card;
use super::card::{EMAILS, PHONES};
use super::directory;
use super::directory::{Directory, MAX_CHOICES, Named};
use super::identify::Owners;
use super::relation::Relation;
use super::{APP, admit_reading, app, label, session};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::App;
use crate::macos::apple_events::{Permission, Session};
use crate::task::blocking;
use crate::text::handle;
use crate::text::handle::Kind;
use crate::text::quoted;

/// Set when macOS has not granted the permission, as asking it again can take seconds.
static NOT_GRANTED: Expiring<()> = Expiring::new(Duration::from_secs(30));
/// Set when the policy or the user has refused [`Lookup::names`], so that not every search asks.
static NAMES_REFUSED: Expiring<()> = Expiring::new(KEPT_FOR);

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
        let nouns = nouns(kinds);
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
            cards.push(self.recipients_on_card(&mut session, person, kinds).await?);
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

    /// For a search by person: every handle of the wanted kinds, as it is written there, on the
    /// cards that have this whole name or nickname, or that a relation such as "my wife" stands for.
    ///
    /// It raises no dialog and no prompt, so it is empty if Contacts cannot be read without one. A
    /// relation that leads to no handle is an error, since its words would match nothing else.
    pub async fn handles_of(&mut self, name: &str, kinds: &[Kind]) -> Result<Vec<String>> {
        if name.trim().is_empty() || Kind::of(name).is_some() {
            return Ok(Vec::new());
        }
        let relation = Relation::parse(name);
        let Some(cards) = self.cards_unasked().await? else {
            let cause = "Contacts cannot be read until the user allows it.";
            return relation.map_or(Ok(Vec::new()), |it| Err(it.unknown(cause)));
        };
        self.has_read = true;
        let mut handles = match (cards.handles_of(name), &relation) {
            (None, Some(relation)) => {
                let mut session = APP.session(&self.mac, &self.context).await?;
                let names = relation.names(&mut session).await?;
                let handles = names.iter().filter_map(|name| cards.handles_of(name));
                let handles = Vec::from_iter(handles.flatten());
                cards.add_relation(name, handles.clone());
                handles
            }
            (handles, _) => handles.unwrap_or_default(),
        };
        handles.retain(|own| Kind::of(own).is_some_and(|kind| kinds.contains(&kind)));
        handles.sort_unstable();
        handles.dedup();
        match relation {
            Some(relation) if handles.is_empty() => Err(relation.unknown(&format!(
                "No card with the name that the user's own card gives has any {}.",
                nouns(kinds)
            ))),
            _ => Ok(handles),
        }
    }

    /// The names on the cards of `handles`. It is empty if the policy keeps Contacts closed.
    pub async fn names(&mut self, handles: &[&str]) -> Result<Arc<Owners>> {
        if let Some(cards) = Cards::cached(false) {
            return cards.owners(handles).await;
        }
        if NAMES_REFUSED.get().is_some() || handles.iter().all(|it| Kind::of(it).is_none()) {
            return Ok(Arc::default());
        }
        if self.admit().await.is_err() {
            NAMES_REFUSED.set(());
            return Ok(Arc::default());
        }
        let mut session = APP.session(&self.mac, &self.context).await?;
        let cards = Cards::read(&mut session, false).await?;
        cards.owners(handles).await
    }

    /// None if reading Contacts is refused, or would need a dialog or a prompt.
    async fn cards_unasked(&self) -> Result<Option<Arc<Cards>>> {
        if !APP.allows_lookup(&self.context) {
            return Ok(None);
        }
        let cached = Cards::cached(true);
        if cached.is_some() || (NOT_GRANTED.get().is_some() && Cards::cached(false).is_none()) {
            return Ok(cached);
        }
        let mut session = APP.session(&self.mac, &self.context).await?;
        // macOS answers only about an app that is running, and starting one raises no prompt.
        session.launch().await?;
        if session.permission(&APP.app(), false).await? == Permission::Granted {
            match Cards::read(&mut session, true).await {
                Err(error) if error.kind == ErrorKind::Permission => (),
                cards => return cards.map(Some),
            }
        }
        NOT_GRANTED.set(());
        Ok(None)
    }

    async fn admit(&mut self) -> Result<()> {
        if !self.has_read {
            admit_reading(&self.context).await?;
            self.has_read = true;
        }
        Ok(())
    }

    /// A handle that cannot be tidied stays as it is stored, so that it is still a candidate.
    async fn recipients_on_card(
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

fn nouns(kinds: &[Kind]) -> String {
    Vec::from_iter(kinds.iter().map(|kind| kind.noun())).join(" or ")
}

impl Recipient {
    fn labelled(&self) -> String {
        match &self.label {
            Some(label) => format!("{} ({label})", self.handle),
            None => self.handle.clone(),
        }
    }
}
