//! The look-ups that other apps share: from a person's name to their numbers and addresses, and
//! back.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rlibphonenumber::Region;

use super::cache::{Cards, Expiring, KEPT_FOR};
use super::card::{self, EMAILS, PHONES};
use super::directory::{Directory, Named};
use super::owners::Owners;
use super::relation::Relation;
use super::{APP, label};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Permission, Session};
use crate::macos::{App, property_list};
use crate::task::blocking;
use crate::text::handle::{self, Kind};
use crate::text::{MAX_CHOICES, choices, given, quoted};

const PREFERENCES: &str = "Library/Preferences/.GlobalPreferences.plist";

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
    /// The name on the card, if the handle came from a card. `label` is then its label, if any.
    pub name: Option<String>,
    pub label: Option<String>,
}

impl Lookup {
    pub fn new(mac: &Arc<Mac>, context: &Context) -> Self {
        Self {
            mac: Arc::clone(mac),
            context: context.clone(),
            directory: Directory::new(mac, context),
            has_read: false,
        }
    }

    /// Returns the Contacts app, if any look-up has read it.
    pub fn app_read(&self) -> Option<App> {
        self.has_read.then(|| APP.app())
    }

    /// Returns exactly one handle of the wanted kinds, or an error that lists the candidates.
    /// `given` is a number or an address, for which Contacts is not read, or a name, a relation, an
    /// id or `me`. `label` chooses among one card's handles.
    pub async fn recipient(
        &mut self,
        given: &str,
        kinds: &[Kind],
        label: Option<&str>,
    ) -> Result<Recipient> {
        let nouns = nouns(kinds);
        if let Some(kind) = Kind::of(given) {
            if !kinds.contains(&kind) {
                let message = format!("{} is no {nouns}, and one is needed here.", quoted(given));
                return Err(Error::bad_input(message));
            }
            return Ok(Recipient {
                handle: self.tidied(given, kind).await?,
                kind,
                name: None,
                label: None,
            });
        }
        let advise = |it: Error| Error::new(it.kind, format!("{it} Or give the {nouns} itself."));
        self.authorize().await.map_err(advise)?;
        let mut session = APP.session(&self.mac, &self.context).await?;
        let people = self.directory.all(&mut session, given).await?;
        let mut cards = Vec::new();
        // An error lists the handles of only so many cards, so no more are read.
        for person in people.iter().take(MAX_CHOICES) {
            cards.push(self.recipients_on_card(&mut session, person, kinds).await?);
        }
        // One person often has a card in each account. Such cards count as one person only if they
        // agree.
        if let Some(chosen) = only_fitting(&cards[0], label)
            && people.len() == cards.len()
            && cards.iter().all(|card| {
                only_fitting(card, label)
                    .is_some_and(|own| own.handle == chosen.handle && own.name == chosen.name)
            })
        {
            let (mut chosen, card) = (chosen.clone(), people[0].described());
            let tidied = self.tidied(&chosen.handle, chosen.kind).await;
            let on_card = |error| Error::bad_input(format!("On the card of {card}: {error}"));
            chosen.handle = tidied.map_err(on_card)?;
            return Ok(chosen);
        }
        let candidate = |(at, person): (usize, &Named)| {
            let handles = Vec::from_iter(cards[at].iter().map(Recipient::labelled));
            match &*handles.join(", ") {
                "" => format!("{} has no {nouns}", person.described()),
                each => format!("{} has {each}", person.described()),
            }
        };
        Err(Error::bad_input(format!(
            "{} does not lead to exactly one {nouns}: {}. Ask the user which is meant, and pass \
             that itself.",
            quoted(given),
            choices(people.iter().enumerate().map(candidate))
        )))
    }

    /// Returns the handles of the wanted kinds on the cards that have this whole name or nickname,
    /// or that a relation such as "my wife" stands for. It is for searching by person.
    ///
    /// It raises no dialog and no prompt, and returns nothing if reading Contacts would need
    /// either. A relation that leads to no handle is an error, since its words would match nothing
    /// else.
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

    /// Returns the names on the cards of `handles`, or none if the policy keeps Contacts closed.
    /// `by_name` says that [`Self::handles_of`] will follow, so that one read serves both.
    pub async fn names(&mut self, handles: &[&str], by_name: bool) -> Result<Arc<Owners>> {
        if let Some(cards) = Cards::cached(false) {
            return cards.owners(handles).await;
        }
        if NAMES_REFUSED.get().is_some() || handles.iter().all(|it| Kind::of(it).is_none()) {
            return Ok(Arc::default());
        }
        if self.authorize().await.is_err() {
            // A cancelled call says nothing about what the user would answer.
            if !self.context.cancel.is_cancelled() {
                NAMES_REFUSED.set(());
            }
            return Ok(Arc::default());
        }
        let mut session = APP.session(&self.mac, &self.context).await?;
        let cards = Cards::read(&mut session, by_name).await?;
        cards.owners(handles).await
    }

    /// Returns everyone's cards, or None if reading them is refused or needs a dialog or a prompt.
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

    async fn authorize(&mut self) -> Result<()> {
        if !self.has_read {
            APP.authorize_lookup(&self.context).await?;
            self.has_read = true;
        }
        Ok(())
    }

    /// Returns a card's handles. A handle that cannot be tidied stays as it is stored, so that it
    /// is still a candidate.
    async fn recipients_on_card(
        &self,
        session: &mut Session,
        person: &Named,
        kinds: &[Kind],
    ) -> Result<Vec<Recipient>> {
        let mut handles = Vec::new();
        for &kind in kinds {
            let list = match kind {
                Kind::Phone => &PHONES,
                Kind::Email => &EMAILS,
            };
            for entry in card::entries(session, &person.id, list).await? {
                let stored = entry.text("value");
                let tidied = self.tidied(stored, kind).await;
                handles.push(Recipient {
                    handle: tidied.unwrap_or_else(|_| stored.to_owned()),
                    kind,
                    name: Some(person.name.clone()),
                    label: given(entry.text("label")).map(str::to_owned),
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
        blocking(move || handle::e164(&text, region(system.home()))).await?
    }
}

/// Returns the card's only handle with this label, or without a `label` its only handle that is not
/// a fax.
fn only_fitting<'a>(card: &'a [Recipient], label: Option<&str>) -> Option<&'a Recipient> {
    let mut fitting = card.iter().filter(|it| {
        let own = it.label.as_deref().unwrap_or_default();
        match label.and_then(given) {
            Some(wanted) => label::fits(own, wanted),
            None => !own.to_lowercase().contains("fax"),
        }
    });
    let first = fitting.next()?;
    let is_same = |other: &Recipient| other.handle.eq_ignore_ascii_case(&first.handle);
    fitting.all(is_same).then_some(first)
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

/// The Mac's region, which decides what a number with no country code means. It comes from a locale
/// such as `en_GB` or `zh-Hans_CN`. In `en_US@rg=dezzzz` the user has chosen Germany.
fn region(home: &Path) -> Option<Region> {
    let preferences = property_list::from_file(&home.join(PREFERENCES))?;
    let locale = preferences.as_dictionary()?.get("AppleLocale")?;
    let locale = locale.as_string()?;
    let code = match locale.split_once("rg=") {
        Some((_, chosen)) => chosen.get(..2)?,
        None => locale.split('@').next()?.rsplit_once('_')?.1,
    };
    // In `en_001`, the region is the world.
    let is_country = code.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_country.then(|| code.to_ascii_uppercase().parse().ok())?
}
