//! Fixes which object a change is for, so that the one changed is the one that the user was shown.

use super::Scriptable;
use super::reference::{Reference, Shape, settle};
use crate::action::Planned;
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Op, Path, Session, Step, Value};
use crate::policy::Effect;
use crate::text::{fold, quoted};

pub struct Pinned {
    /// For the user: `book "Dune" in shelf "Fiction" (shelves[id='S1'].books[id=3])`.
    pub description: String,
    pub reference: Reference,
    /// None until the user has agreed, where the policy would not let the object be read.
    found: Option<Located>,
}

#[derive(Default)]
struct Located {
    /// By id at every level that has ids.
    path: Path,
    names: Vec<String>,
    /// For levels without ids: the property that names the object, and what it was.
    witnesses: Vec<(Path, Value)>,
}

impl Scriptable {
    pub(super) async fn pin(&self, reference: &Reference) -> Result<Pinned> {
        if reference.is_plural() {
            return Err(Error::bad_input(format!(
                "`{}` is many objects. Name one, by a `ref` from apps.get.",
                reference.path
            )));
        }
        let mut pinned = Pinned {
            description: reference.path.to_string(),
            reference: reference.clone(),
            found: None,
        };
        // A preview shows what is found here, and asks nobody.
        let mut read = Planned::legacy_draft(Effect::Read, "");
        self.judge_read(&mut read, reference, &[]);
        if reference.path.0.is_empty() {
            pinned.description.clone_from(&self.app.name);
        } else if self.context.allows_unasked("apps.get", &read) {
            let found = self.locate(reference, &mut self.session().await?).await?;
            pinned.description = format!("{} ({})", found.names.join(" in "), found.path)
                .trim_start()
                .to_owned();
            pinned.found = Some(found);
        }
        Ok(pinned)
    }

    /// The path to change. A position can come to mean another object while the dialog is up.
    pub(super) async fn confirm(&self, pinned: &Pinned, session: &mut Session) -> Result<Path> {
        // An unsaved document must not be closed under the user.
        session.leave_app_running();
        let Some(found) = &pinned.found else {
            return Ok(self.locate(&pinned.reference, session).await?.path);
        };
        for (label, then) in &found.witnesses {
            if session.get(label.clone()).await? != *then {
                return Err(Error::failed(format!(
                    "`{}` is now another object, so nothing was changed. Look it up again.",
                    label.parent()
                )));
            }
        }
        Ok(found.path.clone())
    }

    async fn locate(&self, reference: &Reference, session: &mut Session) -> Result<Located> {
        let mut written = settle(&reference.path, session).await?;
        if let Shape::Property(field) = &reference.shape {
            match session.get(written.clone()).await? {
                Value::Object(object) => written = object,
                // Rich text reads as text, and has properties all the same.
                Value::Text(_) if reference.class.is_some() => {}
                _ => {
                    return Err(Error::bad_input(format!(
                        "`{}` holds no object. Give the path of the object that it belongs to.",
                        field.term.name
                    )));
                }
            }
        }
        let mut found = Located::default();
        for step in written.0 {
            let class = match (found.path.0.last(), &step) {
                (Some(Step::Key(plural)), Step::At(_) | Step::Name(_) | Step::Id(_)) => {
                    self.dictionary.class(plural)
                }
                _ => None,
            };
            if let Step::Name(name) = &step {
                refuse_namesakes(&found.path, name, session).await?;
            }
            found.path.0.push(step);
            if let Some(class) = class {
                found.identify_last(class, session).await?;
            }
        }
        Ok(found)
    }
}

impl Located {
    async fn identify_last(&mut self, class: &Class, session: &mut Session) -> Result<()> {
        let ops: Vec<_> = class
            .id()
            .iter()
            .chain(&class.label())
            .map(|term| Op::get(self.path.to(term)).may_fail())
            .collect();
        let mut results = session.each(&ops).await?;
        if let Some(Err(error)) = results.last().filter(|_| {
            results.iter().all(|result| {
                result
                    .as_ref()
                    .is_err_and(|error| error.is_missing_object())
            })
        }) {
            return Err(error.explain(&session.app().name));
        }
        let label = class
            .label()
            .and_then(|term| Some((self.path.to(term), results.pop()?.ok()?)));
        let name = label
            .as_ref()
            .and_then(|(_, label)| label.text())
            .map(|name| format!(" {}", quoted(name)));
        self.names.insert(
            0,
            format!("{}{}", class.term.name, name.unwrap_or_default()),
        );
        match class.id().and_then(|_| results.pop()?.ok()) {
            Some(id @ (Value::Text(_) | Value::Number(_))) => self.path = self.path.parent().id(id),
            _ => self.witnesses.extend(label),
        }
        Ok(())
    }
}

/// An app answers a repeated name with its first object, in silence.
async fn refuse_namesakes(collection: &Path, name: &str, session: &mut Session) -> Result<()> {
    let names = session
        .each(&[Op::get(collection.to("name"))])
        .await?
        .pop()
        .and_then(|names| names.ok())
        .unwrap_or_default();
    match names
        .items()
        .iter()
        .filter(|other| other.text().is_some_and(|other| fold(other) == fold(name)))
        .count()
    {
        0 | 1 => Ok(()),
        count => Err(Error::bad_input(format!(
            "{count} of `{collection}` are called {}, so nothing was changed. Use a `ref` from apps.get.",
            quoted(name)
        ))),
    }
}
