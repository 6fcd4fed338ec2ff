//! Fixes which object a change is for, so that the object changed is the one the user was shown.

use std::sync::Arc;

use super::effects::read_plan;
use super::locate::{exact_name, resolve_last, resolve_names};
use super::reference::{Reference, Shape};
use super::scriptable::Scriptable;
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::{Class, Dictionary};
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::text::quoted;

pub struct Pinned {
    /// What the user is shown: `book "Dune" in shelf "Fiction" (shelves[id='S1'].books[id=3])`.
    pub description: String,
    pub reference: Reference,
    /// The path to change, by id at every level that has ids.
    pub path: Path,
    /// Whether `path` has been filled in. If the policy would not let the object be read, that
    /// happens only once the user agrees.
    is_located: bool,
    /// For each level without ids, the property that names the object, and the value that it had.
    labels: Vec<(Path, Value)>,
    dictionary: Arc<Dictionary>,
}

impl Pinned {
    pub async fn new(app: &Scriptable, reference: &Reference) -> Result<Self> {
        if reference.is_plural() {
            return Err(Error::bad_input(format!(
                "`{}` is many objects. Name one, by a `ref` from apps.get.",
                reference.path
            )));
        }
        let mut pinned = Self {
            description: reference.path.to_string(),
            reference: reference.clone(),
            path: Path::app(),
            is_located: false,
            labels: Vec::new(),
            dictionary: Arc::clone(&app.dictionary),
        };
        // A preview shows what is found here with no dialog, so the policy must allow the read.
        let lookup = read_plan(app, "", reference, &[]);
        if reference.path.0.is_empty() {
            app.name().clone_into(&mut pinned.description);
        } else if app.context.allows_unasked("apps.get", &lookup) {
            let names = pinned.locate(&mut app.session().await?).await?;
            let description = format!("{} ({})", names.join(" in "), pinned.path);
            description.trim_start().clone_into(&mut pinned.description);
        }
        Ok(pinned)
    }

    /// Whether [`Self::path`] still leads to the object. A position can come to mean another object
    /// while the dialog is up.
    pub async fn is_current(&mut self, session: &mut Session) -> Result<bool> {
        // The change may leave a document unsaved, so the app must not be quit at shutdown.
        session.leave_app_running();
        if !self.is_located {
            return self.locate(session).await.map(|_| true);
        }
        for (label, then) in &self.labels {
            if session.get(label.clone()).await? != *then {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns what the levels without ids were called, but for these properties of the object.
    pub fn labels_but(&self, properties: &[&str]) -> Vec<serde_json::Value> {
        let is_set = |label: &Path| {
            let own = |name: &&str| Path::app().to(name).0.last() == label.0.last();
            label.0.len() == self.path.0.len() + 1 && properties.iter().any(own)
        };
        let kept = self.labels.iter().filter(|(label, _)| !is_set(label));
        kept.map(|(_, value)| value.to_json()).collect()
    }

    /// Fills in the path, and returns what the object and its parents are called, innermost first.
    async fn locate(&mut self, session: &mut Session) -> Result<Vec<String>> {
        let (mut names, dictionary) = (Vec::new(), Arc::clone(&self.dictionary));
        for mut step in self.object_path(session).await?.0 {
            let class = match (self.path.0.last(), &step) {
                (Some(Step::Key(plural)), Step::At(_) | Step::Name(_) | Step::Id(_)) => {
                    dictionary.class(plural)
                }
                _ => None,
            };
            if let Step::Name(name) = &mut step {
                *name = exact_name(&self.path, name, session).await?;
            }
            self.path.0.push(step);
            self.path = resolve_last(&self.path, session).await?;
            if let Some(class) = class {
                names.insert(0, self.identify_last(class, session).await?);
            }
        }
        self.is_located = true;
        Ok(names)
    }

    /// Returns the path of the object itself. A property such as `current shelf` can come to hold
    /// another object, so it is followed now.
    async fn object_path(&self, session: &mut Session) -> Result<Path> {
        let Shape::Property(field) = &self.reference.shape else {
            return Ok(self.reference.path.clone());
        };
        let property = resolve_names(&self.reference.path, session).await?;
        match session.get(property.clone()).await? {
            Value::Object(object) => Ok(object),
            // Rich text reads as text, and has properties all the same.
            Value::Text(_) if self.reference.class.is_some() => Ok(property),
            _ => Err(Error::bad_input(format!(
                "`{}` holds no object. Give the path of the object that it belongs to.",
                field.term.name
            ))),
        }
    }

    /// Pins the path's last step by id, or else by its label. Returns words such as `book "Dune"`.
    async fn identify_last(&mut self, class: &Class, session: &mut Session) -> Result<String> {
        let terms = class.id().into_iter().chain(class.label());
        let ops = Vec::from_iter(terms.map(|term| Op::get(self.path.to(term)).may_fail()));
        let mut results = session.each(&ops).await?;
        let mut errors = results.iter().map(|result| result.as_ref().err());
        if errors.all(|error| error.is_some_and(|error| error.is_missing_object()))
            && let Some(Err(error)) = results.last()
        {
            return Err(error.explain(&session.app().name));
        }
        let label = class.label();
        let label = label.and_then(|term| Some((self.path.to(term), results.pop()?.ok()?)));
        let description = match label.as_ref().and_then(|(_, label)| label.text()) {
            Some(name) => format!("{} {}", class.term.name, quoted(name)),
            None => class.term.name.clone(),
        };
        match class.id().and_then(|_| results.pop()?.ok()) {
            Some(id @ (Value::Text(_) | Value::Number(_))) => self.path = self.path.parent().id(id),
            _ => self.labels.extend(label),
        }
        Ok(description)
    }
}
