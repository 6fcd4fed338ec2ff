//! `apps.set`. Apps ignore writes in silence, so each is read back.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::Scriptable;
use super::values::{Converter, settle_value, summarise};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::Effect;
use crate::policy::Plan;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name or bundle id.
    app: String,
    /// One object: a `ref`, or a path as for apps.get. Empty for the app itself.
    #[serde(default)]
    path: String,
    /// The new values, by property.
    properties: Map<String, Json>,
}

#[derive(Serialize, JsonSchema)]
pub struct Changed {
    r#ref: String,
    /// As they were read back.
    properties: Map<String, Json>,
    /// As `properties`, these undo the change.
    previous: Map<String, Json>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let app = Scriptable::open(mac, input.app, &context).await?;
    let reference = app.reference(&input.path)?;
    let mut converter = Converter::new(&app);
    let mut changes = converter.properties(reference.class.as_ref(), &input.properties, false)?;
    if changes.is_empty() {
        return Err(Error::bad_input(
            "`properties` is empty, so there is nothing to set.",
        ));
    }
    // A path by name or position stops leading to the object once these change.
    changes.sort_by_key(|(name, _)| ["name", "index"].contains(&&**name));
    let mut plan = Planned::legacy_draft(
        Effect::Unknown,
        format!("Change an object in {}", app.name()),
    );
    (plan.excerpt, plan.items_changed) = (Some(Plan::excerpt_of("Set", &summarise(&changes))), 1);
    app.judge_change(&mut plan, &[], Some(&reference), &converter)?;
    context.refuse_if_denied("apps.set", &plan)?;
    let pinned = app.pin(&reference).await?;
    plan.targets
        .insert(0, ("Object", pinned.description.clone()));
    Ok(plan.committing(async move {
        let mut session = app.session().await?;
        let path = app.confirm(&pinned, &mut session).await?;
        set(&mut session, path, changes).await
    }))
}

async fn set(
    session: &mut Session,
    mut path: Path,
    mut changes: Vec<(String, Value)>,
) -> Result<Output> {
    for (_, value) in &mut changes {
        settle_value(value, session).await?;
    }
    let before = read(session, &path, &changes).await?;
    let writes: Vec<_> = changes
        .iter()
        .map(|(name, value)| Op::set(path.clone(), name, value.clone()))
        .collect();
    let attempt = session.attempt(&writes, |_| ()).await;
    let done = attempt
        .results
        .iter()
        .take_while(|result| result.is_ok())
        .count();
    let named = |values: &[Option<Value>]| -> Map<String, Json> {
        let pairs = changes.iter().zip(values).take(done);
        pairs
            .map(|((name, _), value)| (name.clone(), shown(value)))
            .collect()
    };
    let old_values = json!(named(&before));
    let failure = attempt
        .results
        .into_iter()
        .find_map(|result| result.err())
        .map(|error| error.explain(&session.app().name));
    if let Some(error) = attempt.interruption.or(failure) {
        let stopped_at = changes.get(done).map_or("", |(name, _)| name);
        let earlier = match done {
            0 => String::new(),
            _ => format!(" Already set, with their old values: {old_values}."),
        };
        return Err(Error::new(
            error.kind,
            format!("Setting `{stopped_at}` failed. {error}{earlier}"),
        ));
    }
    if let (Some(Step::Name(_)), Some((_, Value::Text(name)))) = (
        path.0.last(),
        changes.iter().find(|(name, _)| name == "name"),
    ) {
        path = path.parent().named(name);
    }
    let unverified = |cause: &str| {
        Error::new(
            ErrorKind::OutcomeUnknown,
            format!(
                "The change was sent but could not be read back. {cause} The old values: {old_values}."
            ),
        )
    };
    let after = read(session, &path, &changes)
        .await
        .map_err(|error| unverified(&error.message))?;
    if after.iter().all(Option::is_none) {
        return Err(unverified("Look the object up again."));
    }
    let mut notes = Vec::new();
    for (((name, wanted), old), new) in changes.iter().zip(&before).zip(&after) {
        match new {
            Some(new) if is_same(wanted, new) => {}
            // One object has many paths, so an unchanged one proves nothing.
            Some(_) if new == old && !matches!(wanted, Value::Object(_)) => {
                let app = &session.app().name;
                return Err(Error::failed(format!(
                    "{app} ignored the change to `{name}`, which is still {}. The old values: {old_values}.",
                    shown(new)
                )));
            }
            Some(_) => notes.push(format!(
                "The app stored `{name}` in another form than was given."
            )),
            None => notes.push(format!(
                "`{name}` could not be read back, so its change is not confirmed."
            )),
        }
    }
    let changed = Changed {
        r#ref: path.to_string(),
        previous: named(&before),
        properties: named(&after),
    };
    Ok(Output::of(&changed).with_notes(notes))
}

/// None for a property that cannot be read.
pub async fn read(
    session: &mut Session,
    object: &Path,
    properties: &[(String, Value)],
) -> Result<Vec<Option<Value>>> {
    let ops: Vec<_> = properties
        .iter()
        .map(|(name, _)| Op::get(object.to(name)).may_fail())
        .collect();
    Ok(session
        .each(&ops)
        .await?
        .into_iter()
        .map(|result| result.ok())
        .collect())
}

/// Allows for what an Apple event rounds, and for a cleared text.
pub fn is_same(wanted: &Value, stored: &Value) -> bool {
    match (wanted, stored) {
        (Value::Date(wanted), Value::Date(stored)) => {
            wanted.duration_since(*stored).abs().as_secs() == 0
        }
        (Value::Number(wanted), Value::Number(stored)) => {
            (wanted - stored).abs() <= wanted.abs() * 1e-6
        }
        (Value::Null, Value::Text(text)) | (Value::Text(text), Value::Null) => text.is_empty(),
        _ => wanted == stored,
    }
}

fn shown(value: &Option<Value>) -> Json {
    value
        .as_ref()
        .map_or(json!({"unreadable": true}), Value::to_json)
}
