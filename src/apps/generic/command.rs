//! `apps.command`: one command from the dictionary, with its parameters checked.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::reference::{Reference, Shape};
use super::values::{Converter, settle_value, summarise};
use super::{Scriptable, unknown_term};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::dictionary::{Command, Field, find_field, same_term};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::policy::risk::command_runs_code;

/// These have actions that check more, and read back.
pub const HAVE_OWN_ACTIONS: [(&str, &str); 6] = [
    ("make", "apps.create"),
    ("delete", "apps.delete"),
    ("set", "apps.set"),
    ("get", "apps.get"),
    ("count", "apps.get"),
    ("exists", "apps.get"),
];
const MAX_OBJECTS: usize = 100;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name or bundle id.
    app: String,
    command: String,
    /// The direct parameter: a path as for apps.get, a file's full path, text, or a JSON list. Where text would fit too, write {"ref":…} or {"file":…}.
    target: Option<String>,
    /// By name, as apps.describe shows them.
    #[serde(default)]
    parameters: Map<String, Json>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    result: Json,
}

struct Call<'a> {
    name: String,
    direct: Option<Value>,
    parameters: Vec<(String, Value)>,
    values: Converter<'a>,
    /// For a move or copy, the collection that should grow.
    destination: Option<Path>,
    /// Files that the app is to write.
    outputs: Vec<String>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let app = Scriptable::open(mac, input.app.clone(), &context).await?;
    let Call {
        name,
        mut direct,
        mut parameters,
        values,
        destination,
        outputs,
    } = app.checked_call(&input)?;
    if values.references.len() > MAX_OBJECTS {
        return Err(Error::bad_input(format!(
            "A command takes at most {MAX_OBJECTS} objects."
        )));
    }
    let mut plan = Planned::legacy_draft(Effect::Unknown, format!("Tell {} to {name}", app.name()));
    let labelled = direct
        .iter()
        .map(|value| ("target".to_owned(), value.clone()))
        .chain(parameters.clone());
    let data: Vec<_> = labelled
        .filter(|(_, value)| !matches!(value, Value::Null | Value::Object(_) | Value::File(_)))
        .collect();
    plan.excerpt = (!data.is_empty()).then(|| Plan::excerpt_of("With", &summarise(&data)));
    plan.items_changed = values.references.len();
    if command_runs_code(&app.app, &name) {
        plan.add_effect(Effect::Script);
    }
    let terms: Vec<&str> = [&name]
        .into_iter()
        .chain(parameters.iter().map(|(name, _)| name))
        .map(String::as_str)
        .collect();
    app.judge_change(&mut plan, &terms, None, &values)?;
    context.refuse_if_denied("apps.command", &plan)?;

    let mut pins = Vec::new();
    for reference in &values.references {
        let description = match reference.shape {
            Shape::Object => {
                let pinned = app.pin(reference).await?;
                let description = pinned.description.clone();
                pins.push(pinned);
                description
            }
            Shape::Property(_) => reference.path.to_string(),
            _ => format!("all of {}", reference.path),
        };
        plan.targets.push(("Object", description));
    }
    Ok(plan.committing(async move {
        let mut session = app.session().await?;
        for pinned in &pins {
            let path = app.confirm(pinned, &mut session).await?;
            direct.iter_mut().chain(parameters.iter_mut().map(|(_, value)| value)).for_each(|value| repoint(value, &pinned.reference.path, &path));
        }
        let result = send(&mut session, &name, direct, parameters, destination).await?;
        let missing = outputs.iter().filter(|file| !std::path::Path::new(file).exists());
        let notes = missing.map(|file| format!("{file} does not exist yet. The app may still be writing it, or may have added an extension."));
        let silent = (result == Value::Null).then(|| "The app raised no error and returned nothing. Read its state to confirm the effect.".to_owned());
        Ok(Output::of(&Answer { result: result.to_json() }).with_notes(notes).with_notes(silent.filter(|_| outputs.is_empty())))
    }))
}

async fn send(
    session: &mut Session,
    name: &str,
    mut direct: Option<Value>,
    mut parameters: Vec<(String, Value)>,
    destination: Option<Path>,
) -> Result<Value> {
    for value in direct
        .iter_mut()
        .chain(parameters.iter_mut().map(|(_, value)| value))
    {
        settle_value(value, session).await?;
    }
    let op = Op::command(
        name,
        direct,
        parameters
            .iter()
            .map(|(name, value)| (&**name, value.clone())),
    );
    let Some(destination) = destination else {
        return session.one(op).await;
    };
    let destination = super::reference::settle(&destination, session).await?;
    let before = session.count(destination.clone()).await?;
    let result = session.one(op).await?;
    match session.count(destination.clone()).await {
        Ok(after) if after > before => Ok(result),
        _ => Err(Error::new(
            ErrorKind::OutcomeUnknown,
            format!(
                "{} raised no error, but `{destination}` has not grown. It may have ignored the {name}, not have finished, or had the object there already. Look before trying again.",
                session.app().name
            ),
        )),
    }
}

impl Scriptable {
    /// The first of the command's forms that the arguments fit.
    fn checked_call(&self, input: &Input) -> Result<Call<'_>> {
        // apps.delete takes objects, and Finder deletes files too.
        let deletes_a_file = same_term("delete", &input.command)
            && input
                .target
                .as_ref()
                .is_some_and(|target| target.starts_with(['/', '~']));
        if let Some((name, action)) = HAVE_OWN_ACTIONS
            .iter()
            .find(|(name, _)| same_term(name, &input.command) && !deletes_a_file)
        {
            return Err(Error::bad_input(format!("For `{name}`, use {action}.")));
        }
        // Every app takes these two, and most dictionaries leave them out.
        let universal = ["activate", "quit"].map(|name| {
            let mut command = Command::default();
            command.term.name = name.to_owned();
            command
        });
        let commands = || self.dictionary.commands.iter().chain(&universal);
        let mut first_error = None;
        for command in commands().filter(|command| command.term.is_called(&input.command)) {
            match self.fit(command, input) {
                Ok(call) => return Ok(call),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        let choices = commands()
            .filter(|command| !command.term.hidden)
            .map(|command| &*command.term.name);
        Err(first_error
            .unwrap_or_else(|| unknown_term(&self.app.name, "command", &input.command, choices)))
    }

    fn fit(&self, command: &Command, input: &Input) -> Result<Call<'_>> {
        let name = command.term.name.clone();
        let missing = |what: &str, field: &Field| {
            Error::bad_input(format!(
                "`{name}` needs {what} ({}), so nothing was sent. {}",
                field.types, field.term.description
            ))
        };
        let mut values = Converter::new(self);
        values.command.clone_from(&name);
        let direct = match (&command.direct, &input.target) {
            (Some(field), Some(text)) => Some(values.field(field, &target_json(field, text))?),
            (Some(field), None) if !field.optional => return Err(missing("`target`", field)),
            (None, Some(text)) if !text.is_empty() => {
                return Err(Error::bad_input(format!(
                    "`{name}` takes no `target`, so nothing was sent."
                )));
            }
            (declared, _) => declared.as_ref().map(|_| Value::Null),
        };
        if self.manages_files() && ["move", "delete"].contains(&&*name) {
            for file in &values.files {
                self.mac.files.entry(file)?;
            }
        }
        let subjects = values.references.clone();
        values.subject = subjects.first().and_then(|subject| subject.class.clone());
        let (mut parameters, mut destination, mut outputs) = (Vec::new(), None, Vec::new());
        for (given, json) in input.parameters.iter().filter(|(_, json)| !json.is_null()) {
            let choices = command.parameters.iter().map(|field| &*field.term.name);
            let field = find_field(&command.parameters, given)
                .ok_or_else(|| unknown_term(&format!("`{name}`"), "parameter", given, choices))?;
            let is_output = ["to", "in", "saving in", "into"].contains(&&*field.term.name);
            let (files_before, references_before) = (values.files.len(), values.references.len());
            let is_location = field
                .types
                .0
                .iter()
                .any(|kind| kind.name == "location specifier")
                || (field.term.name == "to" && ["move", "duplicate"].contains(&&*name));
            values.writes_files = is_output && !is_location;
            let value = values.field(field, json)?;
            if is_output || is_location {
                let given = &values.files[files_before..];
                values.destinations.extend_from_slice(given);
                outputs.extend(given.iter().filter(|_| !is_location).cloned());
            }
            values.writes_files = false;
            if let Some(place) = values
                .references
                .get(references_before)
                .filter(|_| is_location)
            {
                destination = container_for(&subjects, place)?;
            }
            if field.term.name == "replacing" && value == Value::Bool(true) {
                return Err(Error::refused(
                    "No file is ever overwritten, so `replacing` cannot be used. Move or rename the old one first.",
                ));
            }
            parameters.push((field.term.name.clone(), value));
        }
        match command.parameters.iter().find(|field| {
            !field.optional && !parameters.iter().any(|(name, _)| *name == field.term.name)
        }) {
            Some(field) => Err(missing(
                &format!("the parameter `{}`", field.term.name),
                field,
            )),
            None => Ok(Call {
                name,
                direct,
                parameters,
                values,
                destination,
                outputs,
            }),
        }
    }
}

/// Given a sibling as its destination, an app replaces that sibling.
fn container_for(subjects: &[Reference], place: &Reference) -> Result<Option<Path>> {
    let mut destination = None;
    let classes: Vec<_> = subjects
        .iter()
        .map(|subject| subject.class.as_ref())
        .collect();
    for class in if classes.is_empty() {
        vec![None]
    } else {
        classes
    } {
        destination = match (&place.shape, &place.class, class) {
            (Shape::Collection, _, class)
                if class.is_none_or(|class| class.is_a(place.class_name())) =>
            {
                Some(place.path.clone())
            }
            (Shape::Object | Shape::Property(_), Some(holder), Some(class))
                if holder.can_hold(class) =>
            {
                Some(place.path.to(&class.plural))
            }
            (Shape::Object | Shape::Property(_), Some(holder), None)
                if subjects.is_empty() && !holder.elements.is_empty() =>
            {
                None
            }
            _ => {
                return Err(Error::bad_input(format!(
                    "`{}` is not a container for that, and the app would replace it, so nothing was sent. Give the object or collection that should hold it.",
                    place.path
                )));
            }
        };
    }
    Ok(destination)
}

/// `target` is declared as text, so a list or a tagged value arrives as JSON in it.
fn target_json(field: &Field, text: &str) -> Json {
    let takes_text = field
        .types
        .0
        .iter()
        .any(|kind| !kind.is_list && ["text", "any"].contains(&&*kind.name));
    match serde_json::from_str::<Json>(text) {
        Ok(tagged @ Json::Object(_))
            if field.types.to_string() != "text"
                && (!takes_text || tagged.get("ref").or(tagged.get("file")).is_some()) =>
        {
            tagged
        }
        Ok(list @ Json::Array(_)) if !takes_text => list,
        _ => json!(text),
    }
}

fn repoint(value: &mut Value, from: &Path, to: &Path) {
    match value {
        Value::Object(path) if path == from => path.clone_from(to),
        Value::List(items) => items.iter_mut().for_each(|item| repoint(item, from, to)),
        Value::Record(fields) => fields
            .iter_mut()
            .for_each(|(_, item)| repoint(item, from, to)),
        _ => {}
    }
}
