//! Creates, changes and deletes a calendar or a list by either route, and reads its colour.

use serde_json::json;

use super::backend::{Backend, Container};
use super::change::{self, ignored, not_deleted};
use super::{Entity, Route};
use crate::action::Inverse;
use crate::apps::kit::{Editor, ReadBack, Undo};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Value};
use crate::text::Name;

/// How far red, green or blue may be from what was written, as colour spaces shift them a little.
const COLOR_TOLERANCE: f64 = 0.12;

/// A container's present state, if it exists yet, and the name and colour that it should get.
pub struct Change {
    pub before: Option<Container>,
    pub name: String,
    pub color: Option<[u8; 3]>,
    /// An existing container in the account where a new one should be created.
    pub neighbour: Option<Container>,
}

pub struct Saver(pub Backend);

pub struct Deleter(pub Backend);

impl Editor for Saver {
    type Change = Change;
    /// The container as it was read back.
    type Done = (Container, Undo);

    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        (change.before.as_mut()).map_or(Ok(true), |before| refresh(&self.0, before))
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let Self(backend) = self;
        if backend.route() == Route::AppleEvents {
            // Calendar can report an error about a change that it made, so only reading back
            // decides.
            let ops = change.apple_events(backend.entity);
            return backend.session().await?.each(&ops).await.map(drop);
        }
        let [id, beside] = [&change.before, &change.neighbour].map(|own| Some(&own.as_ref()?.id));
        let color = change.color.map(as_fractions);
        let mut fields =
            change::fields(json!({"title": change.name, "color": color, "beside": beside}));
        fields.retain(|_, value| !value.is_null());
        let details = json!({"entity": backend.entity as u8, "id": id, "fields": fields});
        backend.execute("saveCalendar", details).await
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Self::Done>> {
        let Self(backend) = self;
        // A calendar's id can change with its name, so the saved one is found by its name and by
        // having none of the other containers' ids.
        let mut others = std::mem::take(&mut backend.containers);
        others.retain(|own| change.before.as_ref().is_none_or(|it| it.id != own.id));
        backend.read_containers().await?;
        read_colors(backend).await?;
        let is_it =
            |own: &&Container| own.name == change.name && others.iter().all(|it| it.id != own.id);
        let Some(saved) = backend.containers.iter().find(is_it) else {
            return Ok(ReadBack::Ignored(ignored("name")));
        };
        let is_near = |got: [f64; 3], wanted| {
            let mut parts = got.into_iter().zip(as_fractions(wanted));
            parts.all(|(got, wanted)| (got - wanted).abs() < COLOR_TOLERANCE)
        };
        if (change.color).is_some_and(|wanted| !saved.color.is_some_and(|got| is_near(got, wanted)))
        {
            return Ok(ReadBack::Ignored(ignored("color")));
        }
        let [edit, delete] = match backend.entity {
            Entity::Events => ["calendar.edit_calendar", "calendar.delete_calendar"],
            Entity::Reminders => ["reminders.edit_list", "reminders.delete_list"],
        };
        let target = json!({"id": saved.label});
        let Some(before) = &change.before else {
            let inverse = match require_deletable(backend) {
                Ok(()) => Inverse::call(delete, target),
                Err(_) => Inverse::Irreversible,
            };
            return Ok(ReadBack::Applied((saved.clone(), Undo::EMPTY), inverse));
        };
        let editable = |own: &Container| json!({"name": own.name, "color": own.color.map(to_hex)});
        let [now, was] = [saved, before].map(editable).map(change::fields);
        let undo = Undo::of_fields(change::difference(&now, &was));
        // No call takes a colour away, or gives a container the name of another.
        let old_name = Name::new(&before.name);
        let is_taken =
            before.name != saved.name && others.iter().any(|own| old_name.is_taken_by(&own.name));
        let inverse = match is_taken || (before.color.is_none() && saved.color.is_some()) {
            true => Inverse::Irreversible,
            false => undo.inverse(edit, target),
        };
        Ok(ReadBack::Applied((saved.clone(), undo), inverse))
    }
}

impl Editor for Deleter {
    type Change = Container;
    type Done = Container;

    async fn is_current(&mut self, container: &mut Container) -> Result<bool> {
        refresh(&self.0, container)
    }

    async fn write(&mut self, container: &mut Container) -> Result<()> {
        let Self(backend) = self;
        if backend.route() == Route::EventKit {
            let details = json!({"id": container.id});
            return backend.execute("removeCalendar", details).await;
        }
        let delete = Op::delete(container.path.clone());
        backend.session().await?.one(delete).await.map(drop)
    }

    async fn read_back(&mut self, container: &Container) -> Result<ReadBack<Container>> {
        self.0.read_containers().await?;
        Ok(match self.0.container(&container.id) {
            Ok(_) => ReadBack::Ignored(not_deleted()),
            Err(_) => ReadBack::Applied(container.clone(), Inverse::Irreversible),
        })
    }
}

/// Updates the planned container's path, and returns whether the container still has its name.
fn refresh(backend: &Backend, planned: &mut Container) -> Result<bool> {
    let now = backend.writable(&planned.id)?;
    planned.path = now.path.clone();
    Ok(now.name == planned.name)
}

pub fn require_deletable(backend: &Backend) -> Result<()> {
    match backend.entity {
        Entity::Events => backend.require_eventkit("Deleting a calendar"),
        Entity::Reminders => Ok(()),
    }
}

impl Change {
    fn apple_events(&self, entity: Entity) -> Vec<Op> {
        let color = self.color.map(|rgb| match entity {
            Entity::Events => Value::List(rgb.map(|part| (i64::from(part) * 257).into()).into()),
            Entity::Reminders => to_hex(as_fractions(rgb)).into(),
        });
        let mut fields = Vec::from_iter(color.map(|color| ("color", color)));
        // The name comes last, as a calendar's path depends on it.
        fields.push(("name", self.name.as_str().into()));
        if let Some(before) = &self.before {
            let set = |(term, value): (&str, Value)| Op::set(before.path.clone(), term, value);
            return fields.into_iter().map(set).collect();
        }
        let parent = match self.neighbour.as_ref().and_then(|own| own.account.as_ref()) {
            Some(account) => Path::app().to("accounts").named(account),
            None => Path::app(),
        };
        let all = parent.to(entity.containers());
        vec![Op::create(all, entity.container(), Value::record(fields))]
    }
}

/// Fills in the containers' colours on the Apple events route. EventKit has already given them.
pub async fn read_colors(backend: &mut Backend) -> Result<()> {
    let terms = match (backend.route(), backend.entity) {
        (Route::EventKit, _) => return Ok(()),
        (_, Entity::Events) => ["calendars.name", "calendars.color"],
        (_, Entity::Reminders) => ["lists.id", "lists.color"],
    };
    let [ids, colors] = backend.read_lists(terms).await?;
    for (id, color) in ids.iter().zip(colors) {
        let mut containers = backend.containers.iter_mut();
        if let Some(own) = containers.find(|own| id.text() == Some(&own.id)) {
            let parts = Vec::from_iter(color.items().iter().filter_map(Value::number));
            let from_text = || color.text().and_then(from_hex).map(as_fractions);
            own.color = parts.try_into().ok().or_else(from_text);
        }
    }
    Ok(())
}

pub fn from_hex(text: &str) -> Option<[u8; 3]> {
    let bytes = hex::decode(text.trim().trim_start_matches('#')).ok()?;
    bytes.try_into().ok()
}

pub fn to_hex(fractions: [f64; 3]) -> String {
    let bytes = fractions.map(|part| (part * 255.0).round() as u8);
    format!("#{}", hex::encode_upper(bytes))
}

fn as_fractions(rgb: [u8; 3]) -> [f64; 3] {
    rgb.map(|part| f64::from(part) / 255.0)
}
