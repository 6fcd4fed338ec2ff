//! Calendars and lists, which EventKit treats alike and we call containers: reading them by either
//! route, leaving out the hidden ones, and finding the one that a caller means.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::json;

use super::{Backend, Entity, Route};
use crate::apps::kit::Resolver;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Path, Value};
use crate::text::{choices, fold, given, quoted};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Container {
    /// The container's id. Calendar's Apple events give none, so there it is made from the name.
    pub id: String,
    pub name: String,
    /// The account's name, which Calendar's Apple events do not give.
    pub account: Option<String>,
    pub writable: bool,
    pub is_default: bool,
    /// Whether EventKit or the store says that others see it too.
    pub is_shared: bool,
    /// Whether EventKit or the store has said either way.
    pub knows_sharing: bool,
    /// Fractions of red, green and blue.
    pub color: Option<[f64; 3]>,
    /// The shortest name that tells this container from the others.
    #[serde(skip)]
    pub label: String,
    /// The path by which Apple events reach the container.
    #[serde(skip)]
    pub path: Path,
}

/// Each container's label by its id, for work on another thread.
pub type Labels = HashMap<String, String>;

impl Container {
    /// Returns every name by which a caller may mean this container, shortest first.
    fn names(&self) -> Vec<String> {
        let full_name = self.account.is_some().then(|| self.full_name());
        let names = [Some(self.name.clone()), full_name, Some(self.id.clone())];
        names.into_iter().flatten().collect()
    }

    /// Returns `Account/Name`, or just the name if the account is unknown.
    pub fn full_name(&self) -> String {
        match &self.account {
            Some(account) => format!("{account}/{}", self.name),
            None => self.name.clone(),
        }
    }
}

fn text(value: &Value) -> &str {
    value.text().unwrap_or_default()
}

/// These methods read the containers.
impl Backend {
    pub async fn read_containers(&mut self) -> Result<()> {
        let details = json!({"entity": self.entity as u8});
        let mut all: Vec<Container> = match (self.route(), self.entity) {
            (Route::EventKit, _) => self.fetch("calendars", details).await?,
            (_, Entity::Events) => self.calendars_by_apple_events().await?,
            (_, Entity::Reminders) => self.lists_by_apple_events().await?,
        };
        if all.is_empty() {
            let (app, containers) = (self.app.name, self.entity.containers());
            let kind = match self.route() {
                // EventKit answers like this when macOS has withheld the data after all.
                Route::EventKit => ErrorKind::Permission,
                Route::AppleEvents => ErrorKind::Failed,
            };
            let message = format!(
                "macOS gave no {containers} at all. Check that {app} shows some, and run the doctor."
            );
            return Err(Error::new(kind, message));
        }
        self.missing_lists = self.compare_with_store(&mut all).await;
        all.retain(|container| !self.hides(container.account.as_deref(), &container.name));
        self.containers = all;
        self.containers = self.with_labels();
        Ok(())
    }

    fn with_labels(&self) -> Vec<Container> {
        let resolver = self.resolver();
        let labelled = |own: &Container| {
            let is_enough =
                |name: &String| own.account.is_none() || resolver.matching(name).len() == 1;
            let label = own.names().into_iter().find(is_enough);
            Container {
                label: label.unwrap_or_else(|| own.id.clone()),
                ..own.clone()
            }
        };
        self.containers.iter().map(labelled).collect()
    }

    pub fn hides(&self, account: Option<&str>, name: &str) -> bool {
        match account {
            Some(account) => self.mac.hidden.covers(&[account, name]),
            None => self.mac.hidden.covers_in_any_account(name),
        }
    }

    /// Reads lists of values from the app in one request.
    pub async fn read_lists<const N: usize>(
        &mut self,
        terms: [&str; N],
    ) -> Result<[Vec<Value>; N]> {
        let lists = self
            .session()
            .await?
            .properties(&Path::app(), terms)
            .await?;
        Ok(lists.map(|list| list.items().to_vec()))
    }

    async fn calendars_by_apple_events(&mut self) -> Result<Vec<Container>> {
        if self.mac.hidden.may_name_an_account() {
            self.require_eventkit(
                "A bare name in SHORTCUTS_MCP_HIDE may be an account. Unless the user writes each \
                 entry as */Name or Account/Name, telling which calendars are hidden",
            )?;
        }
        let terms = ["calendars.name", "calendars.writable"];
        let [names, writable] = self.read_lists(terms).await?;
        let calendars = Path::app().to("calendars");
        let calendar = |(index, name): (usize, &str)| {
            // The app finds a calendar by its name in any case, so namesakes go by their positions.
            let namesakes = names.iter().filter(|other| fold(text(other)) == fold(name));
            let (id, path) = match namesakes.count() {
                1 => (name.to_owned(), calendars.named(name)),
                _ => (format!("{name}#{index}"), calendars.at(index)),
            };
            Container {
                id,
                name: name.to_owned(),
                writable: writable.get(index) == Some(&Value::Bool(true)),
                path,
                ..Container::default()
            }
        };
        Ok(names.iter().map(text).enumerate().map(calendar).collect())
    }

    async fn lists_by_apple_events(&mut self) -> Result<Vec<Container>> {
        let terms = [
            "lists.id",
            "lists.name",
            "accounts.name",
            "accounts.lists.id",
        ];
        let [ids, names, accounts, members] = self.read_lists(terms).await?;
        let list = |(id, name): (&Value, &Value)| Container {
            id: text(id).to_owned(),
            name: text(name).to_owned(),
            account: (accounts.iter().zip(&members))
                .find(|(_, lists)| lists.items().contains(id))
                .map(|(account, _)| text(account).to_owned()),
            writable: true,
            path: Path::app().to("lists").id(id.clone()),
            ..Container::default()
        };
        let mut lists = Vec::from_iter(ids.iter().zip(&names).map(list));
        // A list in no known account might be in a hidden one.
        lists.retain(|list| list.account.is_some() || !self.hides_any());
        Ok(lists)
    }

    /// Fills in `is_default` for lists that were read by Apple events. EventKit has already given
    /// it, and Calendar's Apple events cannot.
    pub async fn read_default(&mut self) -> Result<()> {
        if (self.route(), self.entity) == (Route::AppleEvents, Entity::Reminders) {
            let default = Path::app().to("default list.id");
            let id = self.session().await?.get(default).await?;
            for list in &mut self.containers {
                list.is_default = id.text() == Some(&list.id);
            }
        }
        Ok(())
    }
}

/// These methods find a container by the id that an item holds, or by a caller's name for it.
impl Backend {
    pub fn container(&self, id: &str) -> Result<&Container> {
        let noun = self.entity.container();
        let gone = || Error::not_found(format!("Its {noun} is no longer there. Look it up again."));
        let found = self.containers.iter().find(|own| own.id == id);
        found.ok_or_else(gone)
    }

    pub fn writable(&self, id: &str) -> Result<&Container> {
        let container = self.container(id)?;
        if container.writable {
            return Ok(container);
        }
        let (noun, label) = (self.entity.container(), quoted(&container.label));
        let message = format!("The {noun} {label} is read-only.");
        Err(Error::bad_input(message))
    }

    pub fn label(&self, id: &str) -> &str {
        self.container(id).map_or("", |container| &container.label)
    }

    pub fn labels(&self) -> Labels {
        let entry = |own: &Container| (own.id.clone(), own.label.clone());
        self.containers.iter().map(entry).collect()
    }

    pub fn container_ids(&self) -> Vec<String> {
        self.containers.iter().map(|own| own.id.clone()).collect()
    }

    fn resolver(&self) -> Resolver<'_, &Container> {
        Resolver::new(self.entity.container(), &self.containers, |own| &own.label)
            .with_aliases(Container::names)
    }

    fn all_named(&self, name: &str) -> Result<Vec<&Container>> {
        let resolver = self.resolver();
        resolver.some(name).or_else(|error| {
            // An `Account/Name` that EventKit gave still works where accounts are unknown.
            let mut found = resolver.matching(name.split_once('/').map_or("", |(_, last)| last));
            found.retain(|own| own.account.is_none());
            let found = Some(found).filter(|found| !found.is_empty());
            found.ok_or_else(|| self.with_group_note(error))
        })
    }

    pub fn one_named(&self, name: &str) -> Result<&Container> {
        let found = self.all_named(name)?;
        if found.len() > 1 && found.iter().any(|own| own.account.is_none()) {
            let what = format!("Telling apart the calendars called {}", quoted(name));
            self.require_eventkit(&what)?;
        }
        self.resolver().only(name, found)
    }

    /// Returns the ids of the containers with any of these names, or of all if no name is given.
    pub fn select(&self, names: &[String]) -> Result<Vec<String>> {
        let mut named = Vec::new();
        for name in names {
            named.extend(self.all_named(name)?);
        }
        let mut ids = self.container_ids();
        ids.retain(|id| names.is_empty() || named.iter().any(|own| own.id == *id));
        Ok(ids)
    }

    /// Returns the id of the container that an item should go into: the named one, or else the
    /// default.
    pub async fn destination(&mut self, name: &str) -> Result<String> {
        if let Some(name) = given(name) {
            return Ok(self.writable(&self.one_named(name)?.id)?.id.clone());
        }
        self.read_default().await?;
        let writable = Vec::from_iter(self.containers.iter().filter(|own| own.writable));
        match (writable.iter().find(|own| own.is_default), &writable[..]) {
            (Some(chosen), _) | (None, [chosen]) => Ok(chosen.id.clone()),
            _ => Err(Error::bad_input(format!(
                "Give `{}`, as no default is known. The choices are: {}.",
                self.entity.container(),
                choices(writable.iter().map(|own| quoted(&own.label)))
            ))),
        }
    }

    /// Returns a container whose account a new container can share: one in the named account, or
    /// else the default container. Returns `None` on Calendar's Apple events route, where the app
    /// chooses the account itself.
    pub async fn neighbour(&mut self, account: Option<&str>) -> Result<Option<Container>> {
        if (self.route(), self.entity) == (Route::AppleEvents, Entity::Events) {
            return match account {
                Some(_) => Err(self.lacks_eventkit("Choosing a calendar's account")),
                None => Ok(None),
            };
        }
        self.read_default().await?;
        let mut writable = self.containers.iter().filter(|own| own.writable);
        let accounts = BTreeSet::from_iter(writable.clone().flat_map(|own| own.account.as_deref()));
        let found = match account {
            Some(name) => {
                let account = Resolver::new("account", accounts.clone(), |own| own).one(name)?;
                writable.find(|own| own.account.as_deref() == Some(account))
            }
            None => writable.find(|own| own.is_default),
        };
        found.cloned().map(Some).ok_or_else(|| {
            let accounts = choices(accounts.iter());
            Error::bad_input(format!("`account` must be one of: {accounts}."))
        })
    }
}
