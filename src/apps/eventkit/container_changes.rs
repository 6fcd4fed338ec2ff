//! Creating, changing and deleting a calendar or list by either route, and its colour.

use serde_json::json;

use super::change;
use super::change::ignored;
use super::{Container, Entity, Route, Store};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::text::fold;

/// What a calendar or list should become.
pub(super) struct Wanted {
    pub name: String,
    pub color: Option<[u8; 3]>,
    /// For a new one: another in its account.
    pub beside: Option<Container>,
}

impl Store {
    pub(super) async fn read_colors(&mut self) -> Result<()> {
        if self.route() == Route::EventKit {
            return Ok(());
        }
        let all = Path::app().to(self.entity.containers());
        let key = if self.entity == Entity::Events {
            "name"
        } else {
            "id"
        };
        let ops = [key, "color"].map(|term| Op::get(all.to(term)));
        let columns = self.app().await?.all(&ops).await?;
        for (key, color) in columns[0].items().iter().zip(columns[1].items()) {
            let fractions = match color.items() {
                [
                    Value::Number(red),
                    Value::Number(green),
                    Value::Number(blue),
                ] => Some([*red, *green, *blue]),
                _ => color.text().and_then(from_hex).map(as_fractions),
            };
            if let Some(own) = self
                .containers
                .iter_mut()
                .find(|own| key.text() == Some(&own.id))
            {
                own.color = fractions;
            }
        }
        Ok(())
    }

    /// One that is in the named account, or else in the default's. Calendar's Apple events choose for themselves.
    pub(super) async fn neighbour(&mut self, account: Option<&str>) -> Result<Option<Container>> {
        if (self.route(), self.entity) == (Route::AppleEvents, Entity::Events) {
            return account.map_or(Ok(None), |_| {
                self.require_eventkit("Choosing a calendar's account")
                    .map(|()| None)
            });
        }
        self.mark_default().await?;
        let writable = self.containers.iter().filter(|own| own.writable);
        let is_wanted = |own: &&Container| {
            account.map_or(own.is_default, |account| {
                own.account.as_deref().map(fold) == Some(fold(account))
            })
        };
        writable
            .clone()
            .find(is_wanted)
            .cloned()
            .map(Some)
            .ok_or_else(|| {
                let accounts: std::collections::BTreeSet<_> =
                    writable.filter_map(|own| own.account.as_deref()).collect();
                Error::bad_input(format!(
                    "`account` must be one of: {}.",
                    Vec::from_iter(accounts).join(", ")
                ))
            })
    }

    pub(super) async fn save_container(
        &mut self,
        before: Option<&Container>,
        wanted: &Wanted,
    ) -> Result<Container> {
        let before = before
            .map(|own| self.writable(&own.id).cloned())
            .transpose()?;
        let mut others = self.ids();
        others.retain(|id| before.as_ref().is_none_or(|own| own.id != *id));
        if self.route() == Route::EventKit {
            let mut fields = change::fields(
                json!({"title": wanted.name, "color": wanted.color.map(as_fractions), "beside": wanted.beside.as_ref().map(|own| &own.id)}),
            );
            fields.retain(|_, value| !value.is_null());
            let details = json!({"entity": self.entity as u8, "id": before.map(|own| own.id), "fields": fields});
            self.commit::<()>("saveCalendar", details).await?;
        } else {
            let ops = self.scripted_save(before.as_ref(), wanted);
            self.app().await?.each(&ops).await?;
        }
        self.read_containers().await.map_err(Error::unconfirmed)?;
        self.read_colors().await.map_err(Error::unconfirmed)?;
        let saved = self
            .containers
            .iter()
            .find(|own| own.name == wanted.name && !others.contains(&own.id));
        let saved = saved.ok_or_else(|| ignored("name"))?;
        // Colour spaces shift a colour a little.
        let is_near = |got: [f64; 3], color| {
            got.iter()
                .zip(as_fractions(color))
                .all(|(got, part)| (got - part).abs() < 0.12)
        };
        match wanted.color {
            Some(color) if !saved.color.is_some_and(|got| is_near(got, color)) => {
                Err(ignored("color"))
            }
            _ => Ok(saved.clone()),
        }
    }

    /// Calendar can report an error about a change that it has made, so only reading back decides.
    fn scripted_save(&self, before: Option<&Container>, wanted: &Wanted) -> Vec<Op> {
        let color = wanted.color.map(|rgb| match self.entity {
            Entity::Events => {
                Value::List(rgb.map(|part| Value::from(i64::from(part) * 257)).into())
            }
            Entity::Reminders => to_hex(as_fractions(rgb)).into(),
        });
        // The name comes last, as a calendar's path depends on it.
        let fields = color
            .map(|color| ("color", color))
            .into_iter()
            .chain([("name", wanted.name.as_str().into())]);
        if let Some(before) = before {
            return fields
                .map(|(term, value)| Op::set(before.path.clone(), term, value))
                .collect();
        }
        let account = wanted
            .beside
            .as_ref()
            .and_then(|own| own.account.as_deref());
        let parent = account.map_or_else(Path::app, |account| {
            Path::app().to("accounts").named(account)
        });
        vec![Op::create(
            parent.to(self.entity.containers()),
            self.entity.container(),
            Value::record(fields),
        )]
    }

    pub(super) async fn remove_container(&mut self, id: &str) -> Result<()> {
        let path = self.writable(id)?.path.clone();
        match self.route() {
            Route::EventKit => {
                self.commit::<()>("removeCalendar", json!({"id": id}))
                    .await?
            }
            Route::AppleEvents => drop(self.app().await?.one(Op::delete(path)).await?),
        }
        self.read_containers().await.map_err(Error::unconfirmed)?;
        self.container(id)
            .map_or(Ok(()), |_| Err(ignored("deletion")))
    }
}

pub(super) fn from_hex(text: &str) -> Option<[u8; 3]> {
    hex::decode(text.trim().trim_start_matches('#'))
        .ok()?
        .try_into()
        .ok()
}

pub(super) fn to_hex(fractions: [f64; 3]) -> String {
    format!(
        "#{}",
        hex::encode_upper(fractions.map(|part| (part * 255.0).round() as u8))
    )
}

fn as_fractions(rgb: [u8; 3]) -> [f64; 3] {
    rgb.map(|part| f64::from(part) / 255.0)
}
