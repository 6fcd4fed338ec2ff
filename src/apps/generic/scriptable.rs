//! An installed app that `apps.*` may reach, and the look-up of terms in its dictionary.

use std::collections::HashSet;
use std::sync::Arc;

use crate::action::Context;
use crate::apps::kit::{Mac, Resolver};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::macos::apple_events::dictionary::{Class, Dictionary, Field, find_field, same_term};
use crate::task::blocking;

pub struct Scriptable {
    pub mac: Arc<Mac>,
    pub context: Context,
    pub app: App,
    pub dictionary: Arc<Dictionary>,
    pub only_standard_terms: bool,
}

impl Scriptable {
    pub async fn open(mac: Arc<Mac>, name: String, context: Context) -> Result<Self> {
        let apps = Arc::clone(&mac.installed);
        let installed = blocking(move || apps.find(&name)).await??;
        let app = installed.app.clone();
        if is_shortcuts(&app) {
            return Err(Error::refused(
                "Shortcuts has its own actions and rules, so apps.* does not reach it. Use \
                 shortcuts.list and shortcuts.run.",
            ));
        }
        mac.refuse_closed_route(&app, &context)?;
        let apps = Arc::clone(&mac.installed);
        Ok(Self {
            only_standard_terms: installed.only_standard_terms,
            dictionary: blocking(move || apps.dictionary(&installed)).await??,
            context,
            mac,
            app,
        })
    }

    pub fn name(&self) -> &str {
        &self.app.name
    }

    pub async fn session(&self) -> Result<Session> {
        let context = &self.context;
        context.set_status(format!("Waiting for {}", self.name()));
        self.mac.engine.session(&self.app, &context.cancel).await
    }

    pub fn class(&self, name: &str) -> Result<&Class> {
        let choices = self.dictionary.classes.iter().map(|it| &*it.term.name);
        let unknown = || unknown_term(&self.noun("class", None), name, choices);
        self.dictionary.class(name).ok_or_else(unknown)
    }

    pub fn property<'a>(&'a self, class: Option<&'a Class>, term: &str) -> Result<&'a Field> {
        let mut classes = self.with_subclasses(class);
        let Some(field) = classes.find_map(|class| find_field(&class.properties, term)) else {
            let own = self.with_subclasses(class).take(1);
            let choices = own.flat_map(|class| visible_names(&class.properties));
            return Err(unknown_term(&self.noun("property", class), term, choices));
        };
        // JXA reads a property by calling it, which for a command's namesake could send the
        // command.
        let (name, commands) = (&*field.term.name, &self.dictionary.commands);
        if ["quit", "activate", "launch"].contains(&name)
            || commands.iter().any(|it| same_term(&it.term.name, name))
        {
            return Err(Error::bad_input(format!(
                "`{name}` is a command too, so it cannot safely be used as a property."
            )));
        }
        Ok(field)
    }

    /// A class and then its subclasses, since an object may turn out to be of any of them. An
    /// object of no known class may be of any class at all.
    pub fn with_subclasses<'a>(
        &'a self,
        class: Option<&'a Class>,
    ) -> impl Iterator<Item = &'a Class> {
        let is_subclass = move |other: &&Class| class.is_none_or(|it| other.is_a(&it.term.name));
        let subclasses = self.dictionary.classes.iter().filter(is_subclass);
        class.into_iter().chain(subclasses)
    }

    /// Returns what an error calls a kind of term, such as "property of `book` in Library Card".
    pub fn noun(&self, kind: &str, class: Option<&Class>) -> String {
        let owner = class.map(|class| format!(" of `{}`", class.term.name));
        format!("{kind}{} in {}", owner.unwrap_or_default(), self.name())
    }
}

pub fn is_shortcuts(app: &App) -> bool {
    App::shortcuts().is_called(&app.bundle_id)
}

pub fn visible(fields: &[Field]) -> impl Iterator<Item = &Field> {
    fields.iter().filter(|field| !field.term.hidden)
}

pub fn visible_names(fields: &[Field]) -> impl Iterator<Item = &str> {
    visible(fields).map(|field| &*field.term.name)
}

/// The error for a term that the dictionary lacks. That is bad input, as no object was looked for.
pub fn unknown_term<'a>(noun: &str, wanted: &str, choices: impl Iterator<Item = &'a str>) -> Error {
    let mut seen = HashSet::new();
    let choices = Vec::from_iter(choices.filter(|it| seen.insert(*it)));
    // The resolver lists up to ten choices. Terms are short and cannot be searched for, so up to 30
    // are listed here.
    let advice = match choices.len() {
        0..=10 => "Nothing was sent.".to_owned(),
        11..=30 => format!("Nothing was sent. There are: {}.", choices.join(", ")),
        _ => "Nothing was sent. apps.describe shows the choices.".to_owned(),
    };
    let resolver = Resolver::new(noun, choices, |it| it).with_advice(&advice);
    Error::bad_input(resolver.none(wanted).message)
}
