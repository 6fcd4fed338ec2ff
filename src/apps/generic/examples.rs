//! Calls that work on an app, made from its dictionary, for `apps.describe` and for searches.

use std::collections::{HashMap, VecDeque};

use serde_json::{Map, Value as Json, json};

use crate::macos::apple_events::dictionary::{Class, Command, Dictionary, Field, same_term};

/// These commands have actions of their own, which check more and read back.
const DEDICATED_ACTIONS: [(&str, &str); 6] = [
    ("make", "apps.create"),
    ("delete", "apps.delete"),
    ("set", "apps.set"),
    ("get", "apps.get"),
    ("count", "apps.get"),
    ("exists", "apps.get"),
];

pub struct Examples<'a> {
    app: &'a str,
    dictionary: &'a Dictionary,
    /// The shortest path to a collection of each class, by the class's name.
    paths: HashMap<&'a str, String>,
}

impl<'a> Examples<'a> {
    pub fn of(app: &'a str, dictionary: &'a Dictionary) -> Self {
        let mut paths = HashMap::new();
        let application = dictionary.class("application");
        let mut pending = VecDeque::from_iter(application.map(|class| (class, String::new())));
        while let Some((holder, prefix)) = pending.pop_front() {
            for class in dictionary.classes.iter().filter(|it| holder.can_hold(it)) {
                paths.entry(&*class.term.name).or_insert_with(|| {
                    pending.push_back((class, format!("{prefix}{}[1].", class.plural)));
                    format!("{prefix}{}", class.plural)
                });
            }
        }
        Self {
            app,
            dictionary,
            paths,
        }
    }

    pub fn path_to(&self, class: &Class) -> Option<&str> {
        self.paths.get(&*class.term.name).map(String::as_str)
    }

    /// Returns `apps.get` arguments that reach `class`. A class that is in no collection may be a
    /// property of the app.
    pub fn get_arguments(&self, class: &Class) -> Option<Json> {
        let path = match self.path_to(class) {
            Some(collection) => collection,
            None if class.term.name == "application" => "",
            None => {
                let mut properties = self.dictionary.class("application")?.properties.iter();
                let holder = properties.find(|it| it.types.to_string() == class.term.name)?;
                &holder.term.name
            }
        };
        Some(json!({"app": self.app, "path": path}))
    }

    /// Returns `apps.command` arguments, with a sample value for each required parameter.
    pub fn command_arguments(&self, command: &Command) -> Json {
        let reachable = || (self.dictionary.classes.iter()).filter(|it| self.path_to(it).is_some());
        let responder = reachable().find(|class| class.responds_to.contains(&command.term.name));
        // An app's own classes are likelier to have objects than the standard ones.
        let own = || reachable().find(|class| !["document", "window"].contains(&&*class.term.name));
        let responder = responder.or_else(own).or_else(|| reachable().next());
        let collection = responder.and_then(|class| self.path_to(class));
        let sample = |field: &Field| self.sample(field, collection);
        let required = command.parameters.iter().filter(|field| !field.optional);
        let parameters = Map::from_iter(required.map(|it| (it.term.name.clone(), sample(it))));
        let target = command
            .direct
            .as_ref()
            .filter(|it| !it.optional)
            .map(sample);
        let mut arguments = json!({"app": self.app, "command": command.term.name});
        if let Some(target) = target.filter(|target| !target.is_null() && *target != json!({})) {
            arguments["target"] = target;
        }
        if !parameters.is_empty() {
            arguments["parameters"] = parameters.into();
        }
        arguments
    }

    /// Returns a sample value for `field`. `collection` supplies an object where the field's type
    /// names no class that can be reached.
    fn sample(&self, field: &Field, collection: Option<&str>) -> Json {
        let Some(kind) = field.types.0.first() else {
            return Json::Null;
        };
        match &*kind.name {
            "boolean" => json!(true),
            "integer" | "real" | "number" => json!(1),
            "date" => json!("tomorrow 9:00"),
            "file" | "alias" => json!("~/Desktop/FILE"),
            "text" | "rich text" | "any" => json!("TEXT"),
            "location specifier" => json!(collection),
            name if name == "record" || self.dictionary.records.contains_key(name) => json!({}),
            name => {
                let enumerator = (self.dictionary.enumerations.get(name)).and_then(|it| it.first());
                match (
                    enumerator,
                    self.paths.get(name).map(String::as_str).or(collection),
                ) {
                    (Some(term), _) => json!(term.name),
                    (_, Some(collection)) => json!(format!("{collection}[1]")),
                    _ => json!("PATH"),
                }
            }
        }
    }
}

/// For a command that `apps.command` does not send, returns its name and the action to use.
pub fn dedicated_action(command: &str) -> Option<(&'static str, &'static str)> {
    (DEDICATED_ACTIONS.into_iter()).find(|(name, _)| same_term(name, command))
}

/// The commands to offer for `apps.command`.
pub fn usable_commands(dictionary: &Dictionary) -> impl Iterator<Item = &Command> {
    let is_usable = |it: &&Command| !it.term.hidden && dedicated_action(&it.term.name).is_none();
    dictionary.commands.iter().filter(is_usable)
}
