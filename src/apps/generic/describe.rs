//! `apps.describe`: an overview of a dictionary, or one term with a call that works.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::command::HAVE_OWN_ACTIONS;
use super::description::{Description, Entry, Example};
use super::{Scriptable, unknown_term};
use crate::action::{Context, Keyed, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::Result;
use crate::macos::apple_events::dictionary::{Class, Command, Dictionary, Field, Types};
use crate::policy::Effect;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name or bundle id.
    app: String,
    /// A class or command. Leave out for an overview.
    #[serde(default)]
    term: String,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let app = Scriptable::open(mac, input.app, &context).await?;
    let described = match input.term.trim() {
        "" => app.overview(),
        term => app.describe(term)?,
    };
    let lost = app
        .dictionary
        .missing
        .iter()
        .map(|file| format!("The terms in {file} are missing."));
    let old = app.only_standard_terms.then(|| "This app describes its own terms in an older format, so only the standard ones are known.".to_owned());
    let output = Output::of(&described).with_notes(lost).with_notes(old);
    let mut plan = Planned::legacy(
        Effect::Read,
        format!("Read the dictionary of {}", app.name()),
        async { Ok(output) },
    );
    plan.apps.push(app.app);
    Ok(plan)
}

/// The shortest path to each class, for examples.
pub struct Routes(HashMap<String, String>);

impl Scriptable {
    pub(super) fn name(&self) -> &str {
        &self.app.name
    }

    fn overview(&self) -> Description<'_> {
        let dictionary = &self.dictionary;
        let application = dictionary.class("application");
        let classes = dictionary
            .classes
            .iter()
            .filter(|class| !class.term.hidden && class.term.name != "application");
        let mut commands: Vec<_> = usable_commands(dictionary)
            .map(|command| &*command.term.name)
            .collect();
        commands.sort_unstable();
        commands.dedup();
        let properties = application
            .into_iter()
            .flat_map(|class| shown(&class.properties));
        Description {
            app: &self.app.name,
            terms: None,
            elements: Some(application.map_or_else(Vec::new, |class| self.plurals(class))),
            properties: Some(properties.map(|field| &*field.term.name).collect()),
            classes: Some(classes.map(|class| &*class.term.name).collect()),
            commands: Some(commands),
            next: Some(
                "Give a class or command as `term`. Read elements and properties with apps.get.",
            ),
        }
    }

    fn describe(&self, term: &str) -> Result<Description<'_>> {
        let dictionary = &self.dictionary;
        let routes = Routes::of(dictionary);
        let class = dictionary
            .class(term)
            .map(|class| self.describe_class(class, &routes));
        let commands = dictionary
            .commands
            .iter()
            .filter(|command| command.term.is_called(term));
        let mut found: Vec<Entry> = class
            .into_iter()
            .chain(commands.map(|command| self.describe_command(command, &routes)))
            .collect();
        if found.is_empty() {
            let named =
                |name: &&String| crate::macos::apple_events::dictionary::same_term(name, term);
            found.extend(dictionary.records.iter().find(|(name, _)| named(name)).map(
                |(name, fields)| Entry {
                    record: Some(name),
                    fields: Some(self.fields(fields)),
                    ..Entry::default()
                },
            ));
            found.extend(
                dictionary
                    .enumerations
                    .keys()
                    .find(named)
                    .map(|name| Entry {
                        enumeration: Some(name),
                        values: Some(self.values_of(name)),
                        ..Entry::default()
                    }),
            );
        }
        let choices = dictionary
            .classes
            .iter()
            .map(|class| &class.term)
            .chain(dictionary.commands.iter().map(|command| &command.term));
        match found.len() {
            0 => Err(unknown_term(
                &self.app.name,
                "class or command",
                term,
                choices.filter(|term| !term.hidden).map(|term| &*term.name),
            )),
            _ => Ok(Description {
                app: &self.app.name,
                terms: Some(found),
                ..Description::default()
            }),
        }
    }

    fn describe_class<'a>(&'a self, class: &'a Class, routes: &Routes) -> Entry<'a> {
        let reading = routes.reading(self.name(), &self.dictionary, class);
        Entry {
            class: Some(&class.term.name),
            description: &class.term.description,
            inherits: class.ancestors.clone(),
            properties: self.fields(&class.properties),
            elements: self.plurals(class),
            commands: class.responds_to.clone(),
            example: reading.map(|arguments| Example {
                action: "apps.get",
                arguments: Some(arguments),
            }),
            ..Entry::default()
        }
    }

    fn describe_command<'a>(&self, command: &'a Command, routes: &Routes) -> Entry<'a> {
        let own = HAVE_OWN_ACTIONS
            .iter()
            .find(|(name, _)| *name == command.term.name);
        Entry {
            command: Some(&command.term.name),
            description: &command.term.description,
            target: command.direct.as_ref().map(|field| self.field(field)),
            parameters: self.fields(&command.parameters),
            result: command.result.as_ref().map(Types::to_string),
            example: Some(Example {
                action: own.map_or("apps.command", |(_, action)| action),
                arguments: own
                    .is_none()
                    .then(|| routes.sending(self.name(), &self.dictionary, command)),
            }),
            ..Entry::default()
        }
    }

    fn fields(&self, fields: &[Field]) -> Keyed<String> {
        let named = |field: &Field| (field.term.name.clone(), self.field(field));
        Keyed(shown(fields).map(named).collect())
    }

    /// `text, read-only: The name.`
    fn field(&self, field: &Field) -> String {
        let values: Vec<_> = field
            .types
            .0
            .iter()
            .flat_map(|kind| self.values_of(&kind.name))
            .collect();
        let kind = if values.is_empty() {
            field.types.to_string()
        } else {
            values.join(" | ")
        };
        let traits = [
            Some(&*kind),
            field.read_only.then_some("read-only"),
            field.optional.then_some("optional"),
        ];
        let traits = traits.into_iter().flatten().collect::<Vec<_>>().join(", ");
        if field.term.description.is_empty() {
            traits
        } else {
            format!("{traits}: {}", field.term.description)
        }
    }

    fn values_of(&self, enumeration: &str) -> Vec<&str> {
        self.dictionary
            .enumerations
            .get(enumeration)
            .into_iter()
            .flatten()
            .filter(|term| !term.hidden)
            .map(|term| &*term.name)
            .collect()
    }

    fn plurals(&self, class: &Class) -> Vec<&str> {
        class
            .elements
            .iter()
            .filter_map(|name| self.dictionary.class(name))
            .filter(|class| !class.term.hidden)
            .map(|class| &*class.plural)
            .collect()
    }
}

impl Routes {
    pub fn of(dictionary: &Dictionary) -> Self {
        let mut routes = HashMap::new();
        let mut pending = VecDeque::from_iter(
            dictionary
                .class("application")
                .map(|class| (class, String::new())),
        );
        while let Some((holder, prefix)) = pending.pop_front() {
            for class in dictionary
                .classes
                .iter()
                .filter(|class| holder.can_hold(class))
            {
                if !routes.contains_key(&class.term.name) {
                    let collection = format!("{prefix}{}", class.plural);
                    pending.push_back((class, format!("{collection}[1].")));
                    routes.insert(class.term.name.clone(), collection);
                }
            }
        }
        Self(routes)
    }

    pub fn to(&self, class: &Class) -> Option<&str> {
        self.0.get(&class.term.name).map(String::as_str)
    }

    /// Arguments for `apps.get`.
    pub fn reading(&self, app: &str, dictionary: &Dictionary, class: &Class) -> Option<Json> {
        let is_its_own = |field: &&Field| field.types.to_string() == class.term.name;
        let path = match self.to(class) {
            Some(collection) => collection,
            None if class.term.name == "application" => "",
            None => {
                &dictionary
                    .class("application")?
                    .properties
                    .iter()
                    .find(is_its_own)?
                    .term
                    .name
            }
        };
        Some(json!({"app": app, "path": path}))
    }

    /// Arguments for `apps.command`, with a sample for each that is required.
    pub fn sending(&self, app: &str, dictionary: &Dictionary, command: &Command) -> Json {
        let responder = dictionary.classes.iter().find(|class| {
            class.responds_to.contains(&command.term.name) && self.0.contains_key(&class.term.name)
        });
        // An app's own classes are likelier to have objects than the standard ones.
        let routed = || {
            dictionary
                .classes
                .iter()
                .filter(|class| self.0.contains_key(&class.term.name))
        };
        let own = || routed().find(|class| !["document", "window"].contains(&&*class.term.name));
        let responder = responder.or_else(own).or_else(|| routed().next());
        let sample = |field: &Field| {
            let Some(kind) = field.types.0.first() else {
                return Json::Null;
            };
            let route = |class: &str| {
                self.0
                    .get(class)
                    .map(|collection| json!(format!("{collection}[1]")))
            };
            let enumerator = dictionary
                .enumerations
                .get(&kind.name)
                .and_then(|terms| terms.first())
                .map(|term| json!(term.name));
            let any_route = || responder.and_then(|class| route(&class.term.name));
            match &*kind.name {
                "boolean" => json!(true),
                "integer" | "real" | "number" => json!(1),
                "date" => json!("tomorrow 9:00"),
                "file" | "alias" => json!("~/Desktop/FILE"),
                "text" | "rich text" | "any" => json!("TEXT"),
                "location specifier" => {
                    json!(responder.and_then(|class| self.0.get(&class.term.name)))
                }
                name if name == "record" || dictionary.records.contains_key(name) => json!({}),
                name => enumerator
                    .or_else(|| route(name))
                    .or_else(any_route)
                    .unwrap_or(json!("PATH")),
            }
        };
        let parameters: Map<_, _> = command
            .parameters
            .iter()
            .filter(|field| !field.optional)
            .map(|field| (field.term.name.clone(), sample(field)))
            .collect();
        let target = command
            .direct
            .as_ref()
            .filter(|field| !field.optional)
            .map(sample);
        let mut arguments = json!({"app": app, "command": command.term.name});
        if let Some(target) = target.filter(|target| !target.is_null() && *target != json!({})) {
            arguments["target"] = target;
        }
        if !parameters.is_empty() {
            arguments["parameters"] = parameters.into();
        }
        arguments
    }
}

pub fn usable_commands(dictionary: &Dictionary) -> impl Iterator<Item = &Command> {
    dictionary.commands.iter().filter(|command| {
        !command.term.hidden
            && !HAVE_OWN_ACTIONS
                .iter()
                .any(|(name, _)| *name == command.term.name)
    })
}

fn shown(fields: &[Field]) -> impl Iterator<Item = &Field> {
    fields.iter().filter(|field| !field.term.hidden)
}
