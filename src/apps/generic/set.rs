//! `apps.set`: changes an object's properties. Apps ignore writes in silence, so each is read back.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::effects::{declare_change, show_values};
use super::file_objects::{FileObjects, Use};
use super::get::PREVIEW_CHARS;
use super::locate::resolve_last_in;
use super::pin::Pinned;
use super::reference::Reference;
use super::scriptable::Scriptable;
use super::values::{Converter, NamedValues};
use crate::action::{Action, Context, Inverse, Planned, State};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::{Effect, Plan, Repeatable};
use crate::text::{is_invisible, shorten};

const ID: &str = "apps.set";
/// The properties of a file manager's item that can give it another name.
const RENAMING: [&str; 3] = ["name", "name extension", "properties"];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Change properties of one object in any scriptable app. Returns the old and \
        new values.";
    Action::new(ID, Effect::Unknown, description, mac, plan)
        .keywords("application update edit modify rename")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A name or bundle id.
    app: String,
    /// One object: a `ref`, or a path as for apps.get. Empty for the app itself.
    #[serde(default)]
    path: String,
    /// The new values, by property.
    properties: Map<String, Json>,
}

#[derive(Serialize, JsonSchema)]
struct Changed {
    r#ref: String,
    /// As they were read back.
    properties: Map<String, Json>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    /// As `properties`, these undo the change.
    previous: Map<String, Json>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Changed>> {
    let app = Scriptable::open(mac, input.app, context).await?;
    let object = Reference::parse(&app, &input.path)?;
    let (class, mut converter) = (object.class.as_ref(), Converter::new(&app));
    let mut values = converter.properties(class, &input.properties, false)?;
    if values.is_empty() {
        return Err(Error::bad_input(
            "`properties` is empty, so there is nothing to set.",
        ));
    }
    // `name` and `index` go last, as a path by name or position stops leading to the object once
    // they change.
    values.sort_by_key(|(name, _)| ["name", "index"].contains(&&**name));
    let has_formula = app.property(class, "formula").is_ok();
    let is_read_in_part = |name: &&String| {
        let field = app.property(class, name);
        field.is_ok_and(|it| it.types.has("rich text"))
            || *name == "body"
            || (has_formula && ["value", "format"].contains(&name.as_str()))
    };
    let names = values.iter().map(|(name, _)| name);
    let read_in_part = Vec::from_iter(names.filter(is_read_in_part).cloned());
    let named = |(name, json): (&String, &Json)| {
        Some((
            app.property(class, name).ok()?.term.name.clone(),
            json.clone(),
        ))
    };
    let given = Map::from_iter(input.properties.iter().filter_map(named));
    let summary = format!("Change an object in {}", app.name());
    let mut plan = Plan::new(Effect::Unknown, summary);
    show_values(plan.changes_items(1), "Set", &values);
    declare_change(&app, &mut plan, &[], Some(&object), &converter).await?;
    let renames = values.iter().any(|(name, _)| RENAMING.contains(&&**name));
    let mut objects = Vec::from_iter(
        converter
            .references
            .iter()
            .map(|it| (it.clone(), Use::Read)),
    );
    objects.push((
        object.clone(),
        if renames { Use::Remove } else { Use::Change },
    ));
    let file_objects = FileObjects::declare(&app, &mut plan, objects).await?;
    app.context.refuse_if_denied(ID, &plan)?;
    for (property, _) in &values {
        plan.repeats_as(Repeatable::Set {
            class: object.class_name().to_owned(),
            property: property.clone(),
        });
    }
    let pinned = Pinned::new(&app, &object).await?;
    plan.add_target("Object", &pinned.description);
    Ok(plan.commit(async move {
        let setter = Setter {
            session: app.session().await?,
            file_objects,
            values,
            given,
            before: Vec::new(),
            changing: Vec::new(),
            read_in_part,
            context: app.context.clone(),
        };
        apply_one(setter, pinned).await
    }))
}

struct Setter {
    session: Session,
    file_objects: FileObjects,
    values: NamedValues,
    /// The same values as the caller wrote them.
    given: Map<String, Json>,
    /// The value that each property had, if it could be read.
    before: Vec<Option<Value>>,
    /// The positions in `values` of those that the object did not have already.
    changing: Vec<usize>,
    /// The properties whose old values cannot restore them. Rich text is read without its
    /// formatting, a body without its attachments, and a cell without its formula or format's details.
    read_in_part: Vec<String>,
    context: Context,
}

impl Setter {
    fn named(&self, values: &[Option<Value>]) -> Map<String, Json> {
        let pairs = self.values.iter().zip(values);
        Map::from_iter(pairs.map(|((name, _), value)| (name.clone(), shown(value))))
    }

    /// Whether a property was given something else than a read shows of it. To set the same again
    /// would drop what a read leaves out: formatting, a formula, or the end of a long text.
    fn is_changing(&self, at: usize) -> Result<bool> {
        let ((name, wanted), Some(old)) = (&self.values[at], &self.before[at]) else {
            return Ok(true);
        };
        if self.context.is_undo() {
            return Ok(old != wanted);
        }
        let given = &self.given[name];
        if let (Value::Text(old), Some(given)) = (old, given.as_str()) {
            let visible = |text: &str| text.replace(is_invisible, "");
            let (whole, start) = (visible(old), visible(&shorten(old, PREVIEW_CHARS)));
            if start != whole && given != start && given.contains(&start) {
                return Err(Error::bad_input(format!(
                    "`{name}` was cut short when it was read, and its end would be lost, so \
                     nothing was set. Read it whole by naming it in `properties` of apps.get."
                )));
            }
            if given == start {
                return Ok(false);
            }
        }
        Ok(old != wanted && as_read(old.to_json()) != *given)
    }

    /// Returns what an undo compares: the `values` at these positions, and for an object without an
    /// id its name, since its position may have passed to another.
    fn state(&self, pinned: &Pinned, values: &[Option<Value>], positions: &[usize]) -> Json {
        let names = Vec::from_iter(positions.iter().map(|at| self.values[*at].0.as_str()));
        let mut properties = self.named(values);
        properties.retain(|name, _| names.contains(&name.as_str()));
        json!({"properties": properties, "labels": pinned.labels_but(&names)})
    }

    fn inverse(&self, pinned: &Pinned, after: &[Option<Value>]) -> Inverse {
        let mut changed = self.changing.clone();
        changed.retain(|at| self.before[*at] != after[*at] || after[*at].is_none());
        if changed.is_empty() {
            return Inverse::NOTHING;
        }
        let is_lost = |at: &usize| {
            let name = &self.values[*at].0;
            matches!(self.before[*at], None | Some(Value::Opaque(_)))
                || self.read_in_part.contains(name)
                || (name == "index" && matches!(pinned.path.0.last(), Some(Step::At(_))))
        };
        if changed.iter().any(is_lost) {
            return Inverse::Irreversible;
        }
        let old = |at: &usize| (self.values[*at].0.clone(), shown(&self.before[*at]));
        let previous = Map::from_iter(changed.iter().map(old));
        let (app, path) = (&self.session.app().bundle_id, pinned.path.to_string());
        let state = State::of(&self.state(pinned, after, &changed));
        let arguments = json!({"app": app, "path": path, "properties": previous});
        Inverse::call(ID, arguments).of(path, &pinned.description, state)
    }
}

impl Editor for Setter {
    type Change = Pinned;
    type Done = Changed;

    async fn is_current(&mut self, pinned: &mut Pinned) -> Result<bool> {
        self.file_objects
            .is_current(&mut self.session, pinned)
            .await
    }

    async fn write(&mut self, pinned: &mut Pinned) -> Result<()> {
        let (session, values) = (&mut self.session, &mut self.values);
        let given = Vec::from_iter(values.iter_mut().map(|it| &mut it.1));
        resolve_last_in(given, session).await?;
        self.before = read(session, &pinned.path, values).await?;
        let all = Vec::from_iter(0..self.values.len());
        let state = || self.state(pinned, &self.before, &all);
        (self.context).check_untouched(&pinned.path.to_string(), state)?;
        let path = &mut pinned.path;
        for at in 0..self.values.len() {
            self.changing.extend(self.is_changing(at)?.then_some(at));
        }
        if self.changing.is_empty() {
            return Ok(());
        }
        let session = &mut self.session;
        let values = Vec::from_iter(self.changing.iter().map(|at| &self.values[*at]));
        let set = |(name, value): &&(String, Value)| Op::set(path.clone(), name, value.clone());
        let writes = Vec::from_iter(values.iter().map(set));
        let attempt = session.attempt(&writes, |_| ()).await;
        let done = attempt.results.iter().take_while(|it| it.is_ok()).count();
        let failure = attempt.results.into_iter().find_map(|it| it.err());
        let failure = failure.map(|error| error.explain(&session.app().name));
        if let Some(mut error) = attempt.interruption.or(failure) {
            let stopped_at = values.get(done).map_or("", |(name, _)| name);
            error.message = format!("Setting `{stopped_at}` failed. {error}");
            if done > 0 {
                let old_values = json!(self.named(&self.before[..=self.changing[done - 1]]));
                error.message += &format!(" Already set, with their old values: {old_values}.");
            }
            return Err(error);
        }
        let new_name = values.iter().find(|(name, _)| name == "name");
        if let (Some(Step::Name(old)), Some((_, Value::Text(new)))) = (path.0.last_mut(), new_name)
        {
            old.clone_from(new);
        }
        Ok(())
    }

    async fn read_back(&mut self, pinned: &Pinned) -> Result<ReadBack<Self::Done>> {
        let (path, previous) = (&pinned.path, self.named(&self.before));
        let old_values = format!("The old values: {}.", json!(previous));
        let unconfirmed = |cause: &str| {
            let message =
                format!("The change was sent but could not be read back. {cause} {old_values}");
            Error::outcome_unknown(message)
        };
        let after = read(&mut self.session, path, &self.values).await;
        let after = after.map_err(|error| unconfirmed(&error.message))?;
        if after.iter().all(Option::is_none) {
            return Err(unconfirmed("Look the object up again."));
        }
        let mut notes = Vec::new();
        for &at in &self.changing {
            let ((name, wanted), old, new) = (&self.values[at], &self.before[at], &after[at]);
            notes.push(match new {
                Some(new) if is_same(wanted, new) => continue,
                // One object has many paths, so a property that holds the same path proves nothing.
                Some(_) if new == old && !matches!(wanted, Value::Object(_)) => {
                    let (app, kept) = (&self.session.app().name, shown(new));
                    return Ok(ReadBack::Ignored(Error::failed(format!(
                        "{app} ignored the change to `{name}`, which is still {kept}. {old_values}"
                    ))));
                }
                Some(_) => format!("The app stored `{name}` in another form than was given."),
                None => format!("`{name}` could not be read back, so its change is not confirmed."),
            });
        }
        let changed = Changed {
            r#ref: path.to_string(),
            properties: self.named(&after),
            unchanged: self.changing.is_empty(),
            previous,
        };
        Ok(ReadBack::Noted(
            changed,
            self.inverse(pinned, &after),
            notes,
        ))
    }
}

/// Reads what these properties hold now, giving `None` for a property that cannot be read.
pub async fn read(
    session: &mut Session,
    object: &Path,
    properties: &[(String, Value)],
) -> Result<Vec<Option<Value>>> {
    let get = |(name, _): &(String, Value)| Op::get(object.to(name)).may_fail();
    let ops = Vec::from_iter(properties.iter().map(get));
    let results = session.each(&ops).await?;
    Ok(results.into_iter().map(|result| result.ok()).collect())
}

/// Whether the app kept a value, allowing for what an Apple event rounds and for a cleared text.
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

/// Returns a value as the caller gets it, which is without invisible characters.
fn as_read(value: Json) -> Json {
    match value {
        Json::String(text) => json!(text.replace(is_invisible, "")),
        Json::Array(items) => items.into_iter().map(as_read).collect(),
        Json::Object(fields) => fields
            .into_iter()
            .map(|(key, it)| (key, as_read(it)))
            .collect(),
        other => other,
    }
}

fn shown(value: &Option<Value>) -> Json {
    value
        .as_ref()
        .map_or(json!({"unreadable": true}), Value::to_json)
}
