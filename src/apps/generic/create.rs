//! `apps.create`: appends a new object to a container.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::delete;
use super::effects::{declare_change, show_values};
use super::file_objects::{FileObjects, Use};
use super::get::Object;
use super::locate::resolve_last_in;
use super::made::Traits;
use super::pin::Pinned;
use super::reference::{Reference, Shape};
use super::scriptable::Scriptable;
use super::set::{is_same, read};
use super::values::{Converter, NamedValues, borrow_names};
use crate::action::{Action, Context, Inverse, Planned, State};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::risk::{command_runs_code, is_file_manager};
use crate::policy::{Effect, Plan, Repeatable};

const ID: &str = "apps.create";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Make a new object in any scriptable app.";
    Action::new(ID, Effect::Unknown, description, mac, plan).keywords("application add")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A name or bundle id.
    app: String,
    /// What to make, e.g. document.
    class: String,
    /// The object to put it in: a `ref`, or a path as for apps.get. Empty for the app itself.
    #[serde(default)]
    path: String,
    #[serde(default)]
    properties: Map<String, Json>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Object>> {
    let app = Scriptable::open(mac, input.app, context).await?;
    let class = app.class(&input.class)?.clone();
    let name = &class.term.name;
    let mut container = Reference::parse(&app, &input.path)?;
    if matches!(container.shape, Shape::Collection) && class.is_a(container.class_name()) {
        container = Reference::parse(&app, &container.path.parent().to_string())?;
    }
    if (container.class.as_ref()).is_some_and(|holder| !holder.can_hold(&class)) {
        let holders = (app.dictionary.classes.iter()).filter(|holder| holder.can_hold(&class));
        return Err(Error::bad_input(format!(
            "`{}` cannot hold `{name}`, so nothing was sent. `path` must lead to one of: {}.",
            container.class_name(),
            Vec::from_iter(holders.map(|holder| &*holder.term.name)).join(", ")
        )));
    }
    let mut converter = Converter::new(&app);
    let properties = converter.properties(Some(&class), &input.properties, true)?;
    let summary = format!("Make a new {name} in {}", app.name());
    let mut plan = Plan::new(Effect::Unknown, summary);
    show_values(plan.changes_items(1), "With", &properties);
    // In a terminal, a new tab or window starts a shell.
    if command_runs_code(&app.app, "make") {
        plan.add_effect(Effect::Script);
    }
    declare_change(&app, &mut plan, &[name], Some(&container), &converter).await?;
    let mut objects = Vec::from_iter(
        converter
            .references
            .iter()
            .map(|it| (it.clone(), Use::Read)),
    );
    objects.push((container.clone(), Use::Fill));
    let file_objects = FileObjects::declare(&app, &mut plan, objects).await?;
    app.context.refuse_if_denied(ID, &plan)?;
    plan.repeats_as(Repeatable::Create(name.clone()));
    let pinned = Pinned::new(&app, &container).await?;
    plan.add_target("In", &pinned.description);
    // Deleting the object does not take back what making it has sent or run.
    let is_undoable = !plan.may_have(Effect::Send)
        && !plan.may_have(Effect::Script)
        && !is_file_manager(&app.app);
    let traits = is_undoable.then(|| Traits::of(&class, &app.dictionary));
    let is_repeat = app.context.doubtful_attempt().is_some();
    Ok(plan.commit(async move {
        let creator = Creator {
            session: app.session().await?,
            file_objects,
            class,
            properties,
            created: Path::app(),
            given: input.properties,
            traits,
            is_repeat,
            is_found: false,
        };
        apply_one(creator, pinned).await
    }))
}

struct Creator {
    session: Session,
    file_objects: FileObjects,
    class: Class,
    properties: NamedValues,
    created: Path,
    /// The properties as the caller wrote them.
    given: Map<String, Json>,
    /// What an undo compares, if the call can be undone.
    traits: Option<Traits>,
    /// Whether the same call has ended with an unknown outcome before.
    is_repeat: bool,
    /// Whether that call is taken to have made the object.
    is_found: bool,
}

impl Creator {
    /// Returns the last of the collection's objects, if it has all the given properties. With none
    /// given, any object would pass for the one that the earlier attempt made.
    async fn made_earlier(&mut self, collection: &Path) -> Result<Option<Path>> {
        let count = self.session.count(collection.clone()).await?;
        if count == 0 || self.properties.is_empty() {
            return Ok(None);
        }
        let last = collection.at(count - 1);
        let stored = read(&mut self.session, &last, &self.properties).await?;
        let mut pairs = self.properties.iter().zip(&stored);
        if !pairs.all(|((_, wanted), own)| own.as_ref().is_some_and(|it| is_same(wanted, it))) {
            return Ok(None);
        }
        let Some(id) = self.class.id() else {
            return Ok(Some(last));
        };
        Ok(Some(collection.id(self.session.get(last.to(id)).await?)))
    }

    /// Only an id is sure to lead to the same object later.
    async fn inverse(&mut self, container: &Pinned, name: String) -> Result<Inverse> {
        let (Some(traits), Some(Step::Id(_))) = (&self.traits, self.created.0.last()) else {
            return Ok(Inverse::Irreversible);
        };
        let state = State::of(&traits.read(&mut self.session, &self.created).await?);
        let (app, path) = (&self.session.app().bundle_id, self.created.to_string());
        let removal = Inverse::call(delete::ID, json!({"app": app, "path": path}));
        let removal = removal.of(path, name, state);
        // An object that only looks like ours may be the user's, so removing it must ask.
        if self.is_found {
            return Ok(removal);
        }
        let again = json!({
            "app": app, "class": self.class.term.name, "path": container.path.to_string(),
            "properties": self.given,
        });
        Ok(removal.made_by(ID, again))
    }
}

impl Editor for Creator {
    type Change = Pinned;
    type Done = Object;

    async fn is_current(&mut self, pinned: &mut Pinned) -> Result<bool> {
        self.file_objects
            .is_current(&mut self.session, pinned)
            .await
    }

    async fn write(&mut self, container: &mut Pinned) -> Result<()> {
        let values = Vec::from_iter(self.properties.iter_mut().map(|it| &mut it.1));
        resolve_last_in(values, &mut self.session).await?;
        let collection = container.path.to(&self.class.plural);
        if self.is_repeat
            && let Some(found) = self.made_earlier(&collection).await?
        {
            (self.created, self.is_found) = (found, true);
            return Ok(());
        }
        let (session, class) = (&mut self.session, &self.class);
        let name = &class.term.name;
        let before = session.count(collection.clone()).await?;
        let record = Value::record(borrow_names(&self.properties));
        let mut ops = vec![
            Op::create(collection.clone(), name, record).may_fail(),
            Op::count(collection.clone()).may_fail(),
        ];
        // The new reference may be by position, so the id is read at once.
        ops.extend((class.id()).map(|id| Op::get(Path::result_of(0).to(id)).may_fail()));
        let attempt = session.attempt(&ops, |_| ()).await;
        let app = &session.app().name;
        let unconfirmed = |cause: &str| {
            let advice = format!("so look in `{collection}` before trying again");
            let message = format!("{cause} The {name} may have been made, {advice}.");
            Error::outcome_unknown(message)
        };
        let result = |index: usize| attempt.results.get(index)?.as_ref().ok();
        let grew = (result(1).and_then(Value::number)).map(|after| after as usize > before);
        self.created = match (attempt.results.first(), result(2)) {
            (None, _) => {
                let silence = || unconfirmed("There was no answer.");
                return Err(attempt.interruption.unwrap_or_else(silence));
            }
            (Some(Err(error)), _) if grew == Some(false) => return Err(error.explain(app)),
            // Apps can report an error and still make the object.
            (Some(Err(error)), _) => return Err(unconfirmed(&error.explain(app).message)),
            (_, Some(id @ (Value::Text(_) | Value::Number(_)))) => collection.id(id.clone()),
            (Some(Ok(Value::Object(path))), _) if grew == Some(true) => path.clone(),
            _ if grew == Some(true) => collection.at(before),
            _ => {
                let lost = format!("{app} accepted the request, but the new {name} was not found.");
                let cause = attempt.interruption.as_ref().map(|error| &error.message);
                return Err(unconfirmed(cause.unwrap_or(&lost)));
            }
        };
        Ok(())
    }

    /// The object is known to exist by now, so whatever goes wrong here is only a note.
    async fn read_back(&mut self, container: &Pinned) -> Result<ReadBack<Self::Done>> {
        let (mut properties, mut notes) = (Map::new(), Vec::new());
        let stored = read(&mut self.session, &self.created, &self.properties).await;
        if let Err(error) = &stored {
            notes.push(format!("It was made, but could not be read back. {error}"));
        }
        for ((name, wanted), stored) in self.properties.iter().zip(stored.unwrap_or_default()) {
            if !stored.as_ref().is_some_and(|it| is_same(wanted, it)) {
                notes.push(format!("`{name}` did not read back as it was given."));
            }
            properties.extend(stored.map(|it| (name.clone(), it.to_json())));
        }
        let r#ref = self.created.to_string();
        if self.is_found {
            notes.push("The earlier attempt had made it, so no other was made.".to_owned());
        }
        let name = format!("{} ({})", self.class.term.name, self.created);
        let inverse = self.inverse(container, name).await.unwrap_or_else(|error| {
            notes.push(format!(
                "It was made, but could not be read back for an undo. {error}"
            ));
            Inverse::Irreversible
        });
        let object = Object { r#ref, properties };
        Ok(ReadBack::Noted(object, inverse, notes))
    }
}
