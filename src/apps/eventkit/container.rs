//! A calendar or a list: reading them by either route, and finding the one that a caller means.

use serde::Deserialize;
use serde_json::json;

use super::{Entity, Route, Store, given};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::text::{fold, quoted};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Container {
    /// Calendar's Apple events give none, so there it is made from the name.
    pub id: String,
    pub name: String,
    /// Unknown to Calendar's Apple events.
    pub account: Option<String>,
    pub writable: bool,
    pub is_default: bool,
    /// Fractions of red, green and blue.
    pub color: Option<[f64; 3]>,
    /// The shortest name that tells it from the others.
    #[serde(skip)]
    pub label: String,
    /// Where Apple events find it.
    #[serde(skip)]
    pub path: Path,
}

impl Container {
    fn full_name(&self) -> String {
        self.account.as_ref().map_or_else(
            || self.name.clone(),
            |account| format!("{account}/{}", self.name),
        )
    }

    fn is_called(&self, wanted: &str) -> bool {
        let (wanted, name) = (fold(wanted), fold(&self.name));
        // So that a label from EventKit still works without it.
        let in_unknown_account =
            self.account.is_none() && wanted.split_once('/').is_some_and(|(_, last)| last == name);
        in_unknown_account || [name, fold(&self.full_name()), fold(&self.id)].contains(&wanted)
    }
}

impl Store {
    pub(super) async fn read_containers(&mut self) -> Result<()> {
        let mut all: Vec<Container> = match (self.route(), self.entity) {
            (Route::EventKit, entity) => {
                self.fetch("calendars", json!({"entity": entity as u8}))
                    .await?
            }
            (_, Entity::Events) => self.scripted_calendars().await?,
            (_, Entity::Reminders) => self.scripted_lists().await?,
        };
        if all.is_empty() {
            // EventKit answers like this when macOS has withheld the data after all.
            let (app, containers) = (self.entity.app().name, self.entity.containers());
            let kind = match self.route() {
                Route::EventKit => ErrorKind::Permission,
                Route::AppleEvents => ErrorKind::Failed,
            };
            return Err(Error::new(
                kind,
                format!(
                    "macOS gave no {containers} at all. Check that {app} shows some, and run the doctor."
                ),
            ));
        }
        all.retain(|container| !self.hides(container.account.as_deref(), &container.name));
        let count = |name: &str| all.iter().filter(|other| other.is_called(name)).count();
        let label = |own: &Container| match own.account {
            None => own.name.clone(),
            Some(_) => [own.name.clone(), own.full_name()]
                .into_iter()
                .find(|name| count(name) == 1)
                .unwrap_or_else(|| own.id.clone()),
        };
        self.containers = all
            .iter()
            .map(|own| Container {
                label: label(own),
                ..own.clone()
            })
            .collect();
        Ok(())
    }

    pub(super) fn hides(&self, account: Option<&str>, name: &str) -> bool {
        match account {
            Some(account) => self.mac.hidden.covers(&[account, name]),
            None => self.mac.hidden.covers_in_any_account(name),
        }
    }

    async fn columns<const N: usize>(&mut self, terms: [&str; N]) -> Result<[Vec<Value>; N]> {
        let ops = terms.map(|terms| Op::get(Path::app().to(terms)));
        let mut columns = self.app().await?.all(&ops).await?.into_iter();
        Ok(terms.map(|_| columns.next().unwrap_or_default().items().to_vec()))
    }

    async fn scripted_calendars(&mut self) -> Result<Vec<Container>> {
        if self.mac.hidden.may_name_an_account() {
            self.require_eventkit(
                "A bare name in SHORTCUTS_MCP_HIDE may be an account. Unless the user writes each entry as */Name or Account/Name, telling which calendars are hidden",
            )?;
        }
        let [names, writable] = self
            .columns(["calendars.name", "calendars.writable"])
            .await?;
        let names: Vec<&str> = names
            .iter()
            .map(|name| name.text().unwrap_or_default())
            .collect();
        let calendars = Path::app().to("calendars");
        let calendar = |(index, name): (usize, &&str)| {
            let is_unique = names
                .iter()
                .filter(|other| fold(other) == fold(name))
                .count()
                == 1;
            Container {
                id: if is_unique {
                    (*name).to_owned()
                } else {
                    format!("{name}#{index}")
                },
                name: (*name).to_owned(),
                writable: writable.get(index) == Some(&Value::Bool(true)),
                path: if is_unique {
                    calendars.named(name)
                } else {
                    calendars.at(index)
                },
                ..Container::default()
            }
        };
        Ok(names.iter().enumerate().map(calendar).collect())
    }

    async fn scripted_lists(&mut self) -> Result<Vec<Container>> {
        let [ids, names, accounts, members] = self
            .columns([
                "lists.id",
                "lists.name",
                "accounts.name",
                "accounts.lists.id",
            ])
            .await?;
        let text = |value: &Value| value.text().unwrap_or_default().to_owned();
        let list = |(id, name): (&Value, &Value)| Container {
            id: text(id),
            name: text(name),
            account: accounts
                .iter()
                .zip(&members)
                .find(|(_, lists)| lists.items().contains(id))
                .map(|(account, _)| text(account)),
            writable: true,
            path: Path::app().to("lists").id(id.clone()),
            ..Container::default()
        };
        let lists = ids.iter().zip(&names).map(list);
        // A list in no known account might be in a hidden one.
        Ok(lists
            .filter(|list| list.account.is_some() || !self.hides_any())
            .collect())
    }

    pub fn container(&self, id: &str) -> Result<&Container> {
        let gone = || {
            Error::not_found(format!(
                "Its {} is no longer there. Look it up again.",
                self.entity.container()
            ))
        };
        self.containers
            .iter()
            .find(|container| container.id == id)
            .ok_or_else(gone)
    }

    pub fn label(&self, id: &str) -> &str {
        self.container(id).map_or("", |container| &container.label)
    }

    pub fn ids(&self) -> Vec<String> {
        self.containers
            .iter()
            .map(|container| container.id.clone())
            .collect()
    }

    fn called(&self, name: &str) -> Result<Vec<&Container>> {
        let found: Vec<_> = self
            .containers
            .iter()
            .filter(|container| container.is_called(name))
            .collect();
        if found.is_empty() {
            let (noun, choices) = (self.entity.container(), labels(&self.containers));
            return Err(self.unless_grouped(Error::not_found(format!(
                "No {noun} is called {}. The choices are: {choices}.",
                quoted(name)
            ))));
        }
        Ok(found)
    }

    /// For a read: the ids of every one that has any of these names, or of all if there are none.
    pub fn select(&self, names: &[String]) -> Result<Vec<String>> {
        names
            .iter()
            .try_for_each(|name| self.called(name).map(drop))?;
        let is_wanted =
            |own: &&Container| names.is_empty() || names.iter().any(|name| own.is_called(name));
        Ok(self
            .containers
            .iter()
            .filter(is_wanted)
            .map(|own| own.id.clone())
            .collect())
    }

    pub fn only(&self, name: &str) -> Result<&Container> {
        match self.called(name)?[..] {
            [only] => Ok(only),
            ref several => {
                if several.iter().any(|own| own.account.is_none()) {
                    self.require_eventkit(&format!(
                        "Telling apart the calendars called {}",
                        quoted(name)
                    ))?;
                }
                let choices = labels(several.iter().copied());
                Err(Error::bad_input(format!(
                    "Several are called {}. Choose one of: {choices}.",
                    quoted(name)
                )))
            }
        }
    }

    pub fn writable(&self, id: &str) -> Result<&Container> {
        let container = self.container(id)?;
        let read_only = || {
            Error::bad_input(format!(
                "The {} {} is read-only.",
                self.entity.container(),
                quoted(&container.label)
            ))
        };
        container
            .writable
            .then_some(container)
            .ok_or_else(read_only)
    }

    /// The id of where an item should go: the one named, or else the user's default.
    pub async fn destination(&mut self, name: &str) -> Result<String> {
        if let Some(name) = given(name) {
            return Ok(self.writable(&self.only(name)?.id)?.id.clone());
        }
        self.mark_default().await?;
        let writable: Vec<_> = self.containers.iter().filter(|own| own.writable).collect();
        match (writable.iter().find(|own| own.is_default), &writable[..]) {
            (Some(chosen), _) | (None, [chosen]) => Ok(chosen.id.clone()),
            _ => Err(Error::bad_input(format!(
                "Give `{}`, as no default is known. The choices are: {}.",
                self.entity.container(),
                labels(writable)
            ))),
        }
    }

    /// By Apple events it costs one more, and Calendar does not say.
    pub(super) async fn mark_default(&mut self) -> Result<()> {
        if (self.route(), self.entity) == (Route::AppleEvents, Entity::Reminders) {
            let id = self
                .app()
                .await?
                .get(Path::app().to("default list.id"))
                .await?;
            for list in &mut self.containers {
                list.is_default = id.text() == Some(&list.id);
            }
        }
        Ok(())
    }
}

fn labels<'a>(containers: impl IntoIterator<Item = &'a Container>) -> String {
    containers
        .into_iter()
        .map(|container| quoted(&container.label))
        .collect::<Vec<_>>()
        .join(", ")
}
