//! Creates, changes and deletes a calendar or a list by either route, and reads its colour.

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde_json::json;

use super::attempt::MADE_EARLIER;
use super::backend::{Backend, Container};
use super::change::{self, ignored, not_deleted};
use super::moment::years_after;
use super::{Entity, Route};
use crate::action::{Inverse, Output, State};
use crate::apps::kit::{Editor, ReadBack, Undo};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};

/// How far red, green or blue may be from what was written, as colour spaces shift them a little.
const COLOR_TOLERANCE: f64 = 0.12;

/// EventKit searches at most four years at a time, and this many such spans on each side of today.
const SPANS_SEARCHED: i16 = 25;

/// A container's present state, if it exists yet, and the name and colour that it should get.
pub struct Change {
    pub before: Option<Container>,
    pub name: String,
    pub color: Option<[u8; 3]>,
    /// An existing container in the account where a new one should be created.
    pub neighbour: Option<Container>,
    /// Whether no call could put it back.
    pub is_lossy: bool,
}

pub struct Saver(pub Backend);

pub struct Deleter {
    pub backend: Backend,
    /// An undo removes a container that we made only while nothing is in it.
    pub must_be_empty: bool,
}

/// Returns all that a later change can alter about a container, apart from its items.
pub fn state(own: &Container) -> change::Fields {
    let color = own.color.map(to_hex);
    change::fields(json!({"name": own.name, "color": color, "shared": own.is_shared}))
}

/// Returns the ids of the actions that edit and delete a container.
fn actions(entity: Entity) -> [&'static str; 2] {
    match entity {
        Entity::Events => ["calendar.edit_calendar", "calendar.delete_calendar"],
        Entity::Reminders => ["reminders.edit_list", "reminders.delete_list"],
    }
}

fn inverse_of_new(backend: &Backend, own: &Container) -> Inverse {
    if require_deletable(backend).is_err() {
        return Inverse::Irreversible;
    }
    let [edit, delete] = actions(backend.entity);
    let again = json!({"name": own.name, "color": own.color.map(to_hex), "account": own.account});
    Inverse::call(delete, json!({"id": own.id}))
        .of(&own.id, &own.name, State::of(&state(own)))
        .made_by(edit, again)
}

/// Returns the result for a container that an earlier, unconfirmed call made.
pub fn made_earlier(backend: &Backend, own: &Container) -> Output<Container> {
    let output = Output::new(own.clone()).with_inverse(inverse_of_new(backend, own));
    output.with_notes([MADE_EARLIER])
}

async fn is_empty(backend: &mut Backend, own: &Container) -> Result<bool> {
    if backend.route() == Route::AppleEvents {
        let ids = own.path.to(backend.entity.items()).to("id");
        let ids = backend.session().await?.get(ids).await?;
        return Ok(matches!(ids, Value::List(ids) if ids.is_empty()));
    }
    let mut details = json!({"calendars": [own.id]});
    if backend.entity == Entity::Reminders {
        let found: Vec<IgnoredAny> = backend.fetch("reminders", details).await?;
        return Ok(found.is_empty());
    }
    let now = Timestamp::now();
    for span in -SPANS_SEARCHED..SPANS_SEARCHED {
        details["start"] = json!(years_after(now, 4 * span).as_second());
        details["end"] = json!(years_after(now, 4 * span + 4).as_second());
        let found: Vec<IgnoredAny> = backend.fetch("events", details.clone()).await?;
        if !found.is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}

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
        let Some(before) = &change.before else {
            let inverse = inverse_of_new(backend, saved);
            return Ok(ReadBack::Applied((saved.clone(), Undo::EMPTY), inverse));
        };
        let mut old = change::difference(&state(saved), &state(before));
        old.shift_remove("shared");
        let left = State::of_fields(&state(saved), old.keys());
        let undo = Undo::of_fields(old);
        let inverse = match change.is_lossy {
            true => Inverse::Irreversible,
            false => undo.inverse(actions(backend.entity)[0], json!({"id": saved.id})),
        };
        let inverse = inverse
            .of(&saved.id, &saved.name, left)
            .formerly(&before.id);
        Ok(ReadBack::Applied((saved.clone(), undo), inverse))
    }
}

impl Editor for Deleter {
    type Change = Container;
    type Done = Container;

    async fn is_current(&mut self, container: &mut Container) -> Result<bool> {
        let is_same = refresh(&self.backend, container)?;
        if self.must_be_empty && !is_empty(&mut self.backend, container).await? {
            return Err(Error::failed(
                "It has been changed since, and is not empty, so it was left as it is.",
            ));
        }
        Ok(is_same)
    }

    async fn write(&mut self, container: &mut Container) -> Result<()> {
        let backend = &mut self.backend;
        if backend.route() == Route::EventKit {
            let details = json!({"id": container.id});
            return backend.execute("removeCalendar", details).await;
        }
        let delete = Op::delete(container.path.clone());
        backend.session().await?.one(delete).await.map(drop)
    }

    async fn read_back(&mut self, container: &Container) -> Result<ReadBack<Container>> {
        self.backend.read_containers().await?;
        Ok(match self.backend.container(&container.id) {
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
