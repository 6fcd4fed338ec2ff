//! `apps.describe`: an overview of a dictionary, or one term with a call that works.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::examples::{Examples, dedicated_action, usable_commands};
use super::scriptable::{Scriptable, unknown_term, visible, visible_names};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::Result;
use crate::macos::apple_events::dictionary::{Class, Command, Dictionary, Field, Types, same_term};
use crate::policy::{Content, Effect, Plan};

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Show what a scriptable app offers, from its dictionary: an overview, or one \
        class or command with a call that works.";
    Action::new("apps.describe", Effect::Read, description, mac, plan)
        .keywords("application terms vocabulary capabilities supports explain")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A name or bundle id.
    app: String,
    /// A class or command. Leave out for an overview.
    #[serde(default)]
    term: String,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
struct Description {
    app: String,
    /// With a `term`. A word can be a class and a command, or several forms of one command.
    terms: Option<Vec<Entry>>,
    /// These and the rest are the overview.
    elements: Option<Vec<String>>,
    properties: Option<Vec<String>>,
    classes: Option<Vec<String>>,
    commands: Option<Vec<String>>,
    next: Option<String>,
}

/// It has one of the first four.
#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
    IndexMap => #[serde(skip_serializing_if = "IndexMap::is_empty")],
)]
#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
struct Entry {
    class: Option<String>,
    command: Option<String>,
    record: Option<String>,
    enumeration: Option<String>,
    description: String,
    inherits: Vec<String>,
    properties: IndexMap<String, String>,
    elements: Vec<String>,
    commands: Vec<String>,
    target: Option<String>,
    parameters: IndexMap<String, String>,
    result: Option<String>,
    fields: Option<IndexMap<String, String>>,
    values: Option<Vec<String>>,
    example: Option<Example>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Example {
    action: &'static str,
    arguments: Option<Json>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Description>> {
    let app = Scriptable::open(mac, input.app, context).await?;
    let mut description = match input.term.trim() {
        "" | "*" => overview(&app.dictionary),
        term => Description {
            terms: Some(entries(&app, term)?),
            ..Description::default()
        },
    };
    app.name().clone_into(&mut description.app);
    let missing = app.dictionary.missing.iter();
    let old_format = "This app describes its own terms in an older format, so only the standard \
        ones are known.";
    let output = Output::new(description)
        .with_notes(missing.map(|file| format!("The terms in {file} are missing.")))
        .with_notes(app.only_standard_terms.then_some(old_format));
    let summary = format!("Read the dictionary of {}", app.name());
    let mut plan = Plan::new(Effect::Read, summary);
    // A dictionary is part of the installed program, and holds none of the user's data.
    plan.returns(Content::Own).add_app(app.app);
    Ok(plan.commit(async { Ok(output) }))
}

fn overview(dictionary: &Dictionary) -> Description {
    let application = dictionary.class("application");
    let properties = (application.iter()).flat_map(|class| visible_names(&class.properties));
    let classes = dictionary.classes.iter().map(|class| &class.term);
    let classes = classes.filter(|term| !term.hidden && term.name != "application");
    let mut commands = Vec::from_iter(usable_commands(dictionary).map(|it| it.term.name.clone()));
    commands.sort_unstable();
    commands.dedup();
    let next = "Give a class or command as `term`. Read elements and properties with apps.get.";
    Description {
        elements: Some(application.map_or_else(Vec::new, |class| plurals(dictionary, class))),
        properties: Some(properties.map(str::to_owned).collect()),
        classes: Some(classes.map(|term| term.name.clone()).collect()),
        commands: Some(commands),
        next: Some(next.to_owned()),
        ..Description::default()
    }
}

/// Describes the classes and commands called `term`, or failing those the records and enumerations.
fn entries(app: &Scriptable, term: &str) -> Result<Vec<Entry>> {
    let dictionary = &*app.dictionary;
    let examples = Examples::of(app.name(), dictionary);
    let class = dictionary.class(term);
    let mut found = Vec::from_iter(class.map(|it| class_entry(dictionary, it, &examples)));
    let commands = (dictionary.commands.iter()).filter(|command| command.term.is_called(term));
    found.extend(commands.map(|it| command_entry(dictionary, it, &examples)));
    if found.is_empty() {
        let record = dictionary.records.iter().find(|it| same_term(it.0, term));
        found.extend(record.map(|(name, own)| Entry {
            record: Some(name.clone()),
            fields: Some(fields(dictionary, own)),
            ..Entry::default()
        }));
        let enumeration = (dictionary.enumerations.keys()).find(|name| same_term(name, term));
        found.extend(enumeration.map(|name| Entry {
            enumeration: Some(name.clone()),
            values: Some(enumerators(dictionary, name)),
            ..Entry::default()
        }));
    }
    if found.is_empty() {
        let classes = dictionary.classes.iter().map(|class| &class.term);
        let terms = classes.chain(dictionary.commands.iter().map(|command| &command.term));
        let choices = terms.filter(|term| !term.hidden).map(|term| &*term.name);
        let noun = app.noun("class or command", None);
        return Err(unknown_term(&noun, term, choices));
    }
    Ok(found)
}

fn class_entry(dictionary: &Dictionary, class: &Class, examples: &Examples) -> Entry {
    Entry {
        class: Some(class.term.name.clone()),
        description: class.term.description.clone(),
        inherits: class.ancestors.clone(),
        properties: fields(dictionary, &class.properties),
        elements: plurals(dictionary, class),
        commands: class.responds_to.clone(),
        example: examples.get_arguments(class).map(|arguments| Example {
            action: "apps.get",
            arguments: Some(arguments),
        }),
        ..Entry::default()
    }
}

fn command_entry(dictionary: &Dictionary, command: &Command, examples: &Examples) -> Entry {
    let (action, arguments) = match dedicated_action(&command.term.name) {
        Some((_, action)) => (action, None),
        None => ("apps.command", Some(examples.command_arguments(command))),
    };
    Entry {
        command: Some(command.term.name.clone()),
        description: command.term.description.clone(),
        target: command.direct.as_ref().map(|it| field(dictionary, it)),
        parameters: fields(dictionary, &command.parameters),
        result: command.result.as_ref().map(Types::to_string),
        example: Some(Example { action, arguments }),
        ..Entry::default()
    }
}

fn fields(dictionary: &Dictionary, fields: &[Field]) -> IndexMap<String, String> {
    let named = |own: &Field| (own.term.name.clone(), field(dictionary, own));
    visible(fields).map(named).collect()
}

/// Describes a property or parameter, as in `text, read-only: The name.`
fn field(dictionary: &Dictionary, field: &Field) -> String {
    let values = (field.types.0.iter()).flat_map(|kind| enumerators(dictionary, &kind.name));
    let mut text = match &Vec::from_iter(values)[..] {
        [] => field.types.to_string(),
        values => values.join(" | "),
    };
    text.extend(field.read_only.then_some(", read-only"));
    text.extend(field.optional.then_some(", optional"));
    match &*field.term.description {
        "" => text,
        description => format!("{text}: {description}"),
    }
}

fn enumerators(dictionary: &Dictionary, enumeration: &str) -> Vec<String> {
    let terms = (dictionary.enumerations.get(enumeration).into_iter()).flatten();
    Vec::from_iter(terms.filter(|it| !it.hidden).map(|it| it.name.clone()))
}

fn plurals(dictionary: &Dictionary, class: &Class) -> Vec<String> {
    let elements = class.elements.iter().filter_map(|it| dictionary.class(it));
    let visible = elements.filter(|class| !class.term.hidden);
    visible.map(|class| class.plural.clone()).collect()
}
