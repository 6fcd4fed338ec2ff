//! `apps.create`: appends a new object to a container.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::get::Object;
use super::reference::Shape;
use super::set::{is_same, read};
use super::values::{Converter, settle_value, summarise};
use super::{Scriptable, unknown_term};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::policy::risk::command_runs_code;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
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

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let app = Scriptable::open(mac, input.app, &context).await?;
    let classes = &app.dictionary.classes;
    let class = app.dictionary.class(&input.class).cloned();
    let class = class.ok_or_else(|| {
        unknown_term(
            &app.app.name,
            "class",
            &input.class,
            classes.iter().map(|class| &*class.term.name),
        )
    })?;
    let mut container = app.reference(&input.path)?;
    if matches!(container.shape, Shape::Collection) && class.is_a(container.class_name()) {
        container = app.reference(&container.path.parent().to_string())?;
    }
    if container
        .class
        .as_ref()
        .is_some_and(|holder| !holder.can_hold(&class))
    {
        let holders: Vec<_> = classes
            .iter()
            .filter(|holder| holder.can_hold(&class))
            .map(|holder| &*holder.term.name)
            .collect();
        let (made, given) = (&class.term.name, container.class_name());
        return Err(Error::bad_input(format!(
            "`{given}` cannot hold `{made}`, so nothing was sent. `path` must lead to one of: {}.",
            holders.join(", ")
        )));
    }
    let mut converter = Converter::new(&app);
    let properties = converter.properties(Some(&class), &input.properties, true)?;
    let mut plan = Planned::legacy_draft(
        Effect::Unknown,
        format!("Make a new {} in {}", class.term.name, app.name()),
    );
    plan.excerpt =
        (!properties.is_empty()).then(|| Plan::excerpt_of("With", &summarise(&properties)));
    // In a terminal, a new tab or window starts a shell.
    if command_runs_code(&app.app, "make") {
        plan.add_effect(Effect::Script);
    }
    app.judge_change(&mut plan, &[&class.term.name], Some(&container), &converter)?;
    context.refuse_if_denied("apps.create", &plan)?;
    let pinned = app.pin(&container).await?;
    plan.targets.insert(0, ("In", pinned.description.clone()));
    Ok(plan.committing(async move {
        let mut session = app.session().await?;
        let collection = app.confirm(&pinned, &mut session).await?.to(&class.plural);
        create(&mut session, collection, &class, properties).await
    }))
}

async fn create(
    session: &mut Session,
    collection: Path,
    class: &Class,
    mut properties: Vec<(String, Value)>,
) -> Result<Output> {
    for (_, value) in &mut properties {
        settle_value(value, session).await?;
    }
    let before = session.count(collection.clone()).await?;
    let record = Value::record(
        properties
            .iter()
            .map(|(name, value)| (&**name, value.clone())),
    );
    // The new reference may be by position, so the id is read at once.
    let mut ops = vec![
        Op::create(collection.clone(), &class.term.name, record).may_fail(),
        Op::count(collection.clone()).may_fail(),
    ];
    ops.extend(
        class
            .id()
            .map(|id| Op::get(Path::result_of(0).to(id)).may_fail()),
    );
    let attempt = session.attempt(&ops, |_| ()).await;
    let (app, name) = (session.app().name.clone(), &class.term.name);
    let unconfirmed = |cause: &str| {
        Error::new(
            ErrorKind::OutcomeUnknown,
            format!(
                "{cause} The {name} may have been made, so look in `{collection}` before trying again."
            ),
        )
    };
    let result = |index: usize| {
        attempt
            .results
            .get(index)
            .and_then(|result| result.as_ref().ok())
    };
    let grew = result(1)
        .and_then(Value::number)
        .map(|after| after as usize > before);
    let path = match (attempt.results.first(), result(2)) {
        (None, _) => {
            return Err(attempt
                .interruption
                .unwrap_or_else(|| unconfirmed("There was no answer.")));
        }
        (Some(Err(error)), _) if grew == Some(false) => return Err(error.explain(&app)),
        // Apps can report an error and still make the object.
        (Some(Err(error)), _) => return Err(unconfirmed(&error.explain(&app).message)),
        (_, Some(id @ (Value::Text(_) | Value::Number(_)))) => collection.id(id.clone()),
        (Some(Ok(Value::Object(path))), _) if grew == Some(true) => path.clone(),
        _ if grew == Some(true) => collection.at(before),
        _ => {
            let lost = format!("{app} accepted the request, but the new {name} was not found.");
            let cause = attempt.interruption.as_ref().map(|error| &error.message);
            return Err(unconfirmed(cause.unwrap_or(&lost)));
        }
    };
    let mut object = Object::at(&path);
    let stored = match read(session, &path, &properties).await {
        Ok(stored) => stored,
        Err(error) => {
            let note = format!("It was made, but could not be read back. {error}");
            return Ok(Output::of(&object).with_notes([note]));
        }
    };
    let mut notes = Vec::new();
    for ((name, wanted), stored) in properties.iter().zip(stored) {
        if !stored
            .as_ref()
            .is_some_and(|stored| is_same(wanted, stored))
        {
            notes.push(format!("`{name}` did not read back as it was given."));
        }
        object
            .properties
            .extend(stored.map(|stored| (name.clone(), stored.to_json())));
    }
    Ok(Output::of(&object).with_notes(notes))
}
