//! `apps.command`: one command from the dictionary, with its parameters checked.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::effects::{declare_change, show_values};
use super::examples::dedicated_action;
use super::file_objects::{FileObjects, Use};
use super::locate::{paths_in, resolve_last, resolve_last_in, resolve_names};
use super::named_files::{self, Outputs, check_texts, declare_overwrites};
use super::pin::Pinned;
use super::reference::{Reference, Shape};
use super::scriptable::{Scriptable, unknown_term};
use super::values::{Converter, NamedValues, borrow_names};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::dictionary::{Command, Field, find_field, same_term};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::files::{is_full_path, shown};
use crate::policy::risk::command_runs_code;
use crate::policy::{Effect, Plan, Repeatable};

const ID: &str = "apps.command";
const MAX_OBJECTS: usize = 100;
/// The commands that take their direct parameter from its place.
const REMOVING: [&str; 3] = ["move", "delete", "erase"];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Send any scriptable app one of the commands in its dictionary.";
    Action::new(ID, Effect::Unknown, description, mac, plan).keywords("application tell invoke")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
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
struct Answer {
    result: Json,
}

/// A command whose arguments fit the dictionary.
#[derive(Default)]
struct Call {
    name: String,
    direct: Option<Value>,
    parameters: NamedValues,
    /// For a move or copy, the collection that should grow.
    destination: Option<Path>,
    outputs: Outputs,
    /// The objects that are given, with what the command does with each.
    objects: Vec<(Reference, Use)>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Answer>> {
    let app = Scriptable::open(mac, input.app.clone(), context).await?;
    let (mut call, values) = Call::check(&app, &input)?;
    if values.references.len() > MAX_OBJECTS {
        return Err(Error::bad_input(format!(
            "A command takes at most {MAX_OBJECTS} objects."
        )));
    }
    let summary = format!("Tell {} to {}", app.name(), call.name);
    let mut plan = Plan::new(Effect::Unknown, summary);
    let mut data = Vec::from_iter(call.direct.clone().map(|it| ("target".to_owned(), it)));
    data.extend_from_slice(&call.parameters);
    // Files and objects are shown whole, on lines of their own.
    data.retain(|(_, value)| !matches!(value, Value::Null | Value::Object(_) | Value::File(_)));
    show_values(
        plan.changes_items(values.references.len().max(1)),
        "With",
        &data,
    );
    if command_runs_code(&app.app, &call.name) {
        plan.add_effect(Effect::Script);
    }
    let mut terms = vec![&*call.name];
    terms.extend(call.parameters.iter().map(|(name, _)| &**name));
    declare_change(&app, &mut plan, &terms, None, &values).await?;
    declare_overwrites(&app, &mut plan, &call.name, &values)?;
    let objects = std::mem::take(&mut call.objects);
    let file_objects = FileObjects::declare(&app, &mut plan, objects).await?;
    app.context.refuse_if_denied(ID, &plan)?;
    plan.repeats_as(Repeatable::Command(call.name.clone()));

    let mut pins = Vec::new();
    for reference in &values.references {
        let description = match reference.shape {
            Shape::Object => {
                let pinned = Pinned::new(&app, reference).await?;
                let description = pinned.description.clone();
                pins.push(pinned);
                description
            }
            Shape::Property(_) => reference.path.to_string(),
            _ => format!("all of {}", reference.path),
        };
        plan.add_items("Object", [description]);
    }
    Ok(plan.commit(async move {
        let sender = Sender {
            session: app.session().await?,
            pins,
            file_objects,
            count_before: 0,
            result: Value::Null,
        };
        apply_one(sender, call).await
    }))
}

struct Sender {
    session: Session,
    pins: Vec<Pinned>,
    file_objects: FileObjects,
    /// How many objects the call's destination held.
    count_before: usize,
    result: Value,
}

impl Editor for Sender {
    type Change = Call;
    type Done = Answer;

    async fn is_current(&mut self, call: &mut Call) -> Result<bool> {
        for pinned in &mut self.pins {
            if !pinned.is_current(&mut self.session).await? {
                return Ok(false);
            }
            call.replace_path(&pinned.reference.path, &pinned.path);
        }
        self.file_objects
            .verify(&mut self.session, &self.pins)
            .await?;
        call.outputs.require_free()?;
        Ok(true)
    }

    async fn write(&mut self, call: &mut Call) -> Result<()> {
        let session = &mut self.session;
        if let Some(written) = call.destination.take() {
            let mut destination = resolve_last(&written, session).await?;
            self.count_before = match session.count(destination.clone()).await {
                Err(error) if error.kind == ErrorKind::NotFound => {
                    destination = resolve_names(&written, session).await?;
                    session.count(destination.clone()).await?
                }
                count => count?,
            };
            call.replace_path(&written, &destination);
            call.destination = Some(destination);
        }
        resolve_last_in(call.values(), session).await?;
        let op = Op::command(
            &call.name,
            call.direct.take(),
            borrow_names(&call.parameters),
        );
        self.result = session.one(op).await.inspect_err(|error| {
            // An app that has not answered may still be writing.
            if !error.concerns_app() {
                call.outputs.discard_after(&call.name);
            }
        })?;
        Ok(())
    }

    async fn read_back(&mut self, call: &Call) -> Result<ReadBack<Self::Done>> {
        if let Some(destination) = &call.destination {
            let after = self.session.count(destination.clone()).await;
            if !after.is_ok_and(|after| after > self.count_before) {
                let (app, name) = (&self.session.app().name, &call.name);
                let message = format!(
                    "{app} raised no error, but `{destination}` has not grown. It may have ignored \
                     the {name}, not have finished, or had the object there already. Look before \
                     trying again."
                );
                return Err(Error::outcome_unknown(message));
            }
        }
        let missing = call.outputs.missing().map(shown);
        let why = "The app may still be writing it, or may have added an extension.";
        let mut notes = Vec::from_iter(missing.map(|it| format!("{it} does not exist yet. {why}")));
        if self.result == Value::Null && call.outputs.is_empty() {
            let note = "The app raised no error and returned nothing. Read its state to confirm \
                the effect.";
            notes.push(note.to_owned());
        }
        let result = self.result.to_json();
        Ok(ReadBack::Noted(
            Answer { result },
            Inverse::Irreversible,
            notes,
        ))
    }
}

impl Call {
    /// Takes the first of the command's forms that the arguments fit.
    fn check<'a>(app: &'a Scriptable, input: &Input) -> Result<(Self, Converter<'a>)> {
        // `apps.delete` takes only objects, so Finder's `delete` of a file is sent from here.
        let deletes_a_file = same_term("delete", &input.command)
            && (input.target.as_ref()).is_some_and(|target| is_full_path(target));
        if let Some((name, action)) = dedicated_action(&input.command).filter(|_| !deletes_a_file) {
            return Err(Error::bad_input(format!("For `{name}`, use {action}.")));
        }
        // Every app takes these two commands, and most dictionaries leave them out.
        let universal = ["activate", "quit"].map(|name| {
            let mut command = Command::default();
            command.term.name = name.to_owned();
            command
        });
        let commands = || app.dictionary.commands.iter().chain(&universal);
        let mut first_error = None;
        for command in commands().filter(|command| command.term.is_called(&input.command)) {
            let mut values = Converter::new(app);
            match Self::fit(app, command, input, &mut values) {
                Ok(call) => return Ok((call, values)),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        let choices = commands()
            .filter(|it| !it.term.hidden)
            .map(|it| &*it.term.name);
        let unknown = || unknown_term(&app.noun("command", None), &input.command, choices);
        Err(first_error.unwrap_or_else(unknown))
    }

    fn fit(
        app: &Scriptable,
        command: &Command,
        input: &Input,
        values: &mut Converter,
    ) -> Result<Self> {
        let (name, mut call) = (&*command.term.name, Self::default());
        let missing = |what: &str, field: &Field| {
            Error::bad_input(format!(
                "`{name}` needs {what} ({}), so nothing was sent. {}",
                field.types, field.term.description
            ))
        };
        (call.name, values.command) = (name.to_owned(), name.to_owned());
        call.direct = match (&command.direct, &input.target) {
            (Some(field), Some(text)) => Some(values.field(field, &target_json(field, text))?),
            (Some(field), None) if !field.optional => return Err(missing("`target`", field)),
            (None, Some(text)) if !text.is_empty() => {
                return Err(Error::bad_input(format!(
                    "`{name}` takes no `target`, so nothing was sent."
                )));
            }
            (declared, _) => declared.as_ref().map(|_| Value::Null),
        };
        let removes = REMOVING.contains(&name);
        for file in values.files.iter().filter(|_| removes) {
            app.mac.files.entry(file)?;
        }
        let is_code = command_runs_code(&app.app, name);
        if let Some(direct) = call.direct.as_mut().filter(|_| !is_code) {
            check_texts(app, direct, values)?;
        }
        let subjects = values.references.clone();
        let usage = if removes { Use::Remove } else { Use::Read };
        call.objects
            .extend(subjects.iter().map(|it| (it.clone(), usage)));
        values.subject = subjects.first().and_then(|subject| subject.class.clone());
        for (given, json) in input.parameters.iter().filter(|(_, json)| !json.is_null()) {
            let choices = command.parameters.iter().map(|field| &*field.term.name);
            let field = find_field(&command.parameters, given)
                .ok_or_else(|| unknown_term(&format!("parameter of `{name}`"), given, choices))?;
            call.add_parameter(app, field, json, &subjects, values)?;
        }
        let is_given = |it: &Field| call.parameters.iter().any(|(own, _)| *own == it.term.name);
        match (command.parameters.iter()).find(|field| !field.optional && !is_given(field)) {
            Some(field) => Err(missing(
                &format!("the parameter `{}`", field.term.name),
                field,
            )),
            None => Ok(call),
        }
    }

    /// Converts and adds one parameter. `subjects` are the objects in the direct parameter.
    fn add_parameter(
        &mut self,
        app: &Scriptable,
        field: &Field,
        json: &Json,
        subjects: &[Reference],
        values: &mut Converter,
    ) -> Result<()> {
        let name = &*field.term.name;
        let is_location = field.types.has("location specifier")
            || (name == "to" && ["move", "duplicate"].contains(&&*self.name));
        let is_output = !is_location && named_files::is_output(name);
        let (files_before, references_before) = (values.files.len(), values.references.len());
        values.writes_files = is_output;
        let mut value = values.field(field, json)?;
        check_texts(app, &mut value, values)?;
        let usage = if is_location { Use::Fill } else { Use::Read };
        let objects = values.references[references_before..].iter();
        self.objects.extend(objects.map(|it| (it.clone(), usage)));
        let files = &values.files[files_before..];
        if is_output || is_location {
            values.destinations.extend_from_slice(files);
        }
        if is_output {
            self.outputs.extend(files);
        }
        if is_location && let Some(place) = values.references.get(references_before) {
            self.destination = container_for(subjects, place)?;
        }
        if name == "replacing" && value == Value::Bool(true) {
            return Err(Error::refused(
                "No file is ever overwritten, so `replacing` cannot be used. Move or rename the \
                 old one first.",
            ));
        }
        self.parameters.push((name.to_owned(), value));
        Ok(())
    }

    fn values(&mut self) -> Vec<&mut Value> {
        let parameters = self.parameters.iter_mut().map(|(_, value)| value);
        self.direct.iter_mut().chain(parameters).collect()
    }

    fn replace_path(&mut self, from: &Path, to: &Path) {
        for path in paths_in(self.values()).into_iter().filter(|it| *it == from) {
            path.clone_from(to);
        }
    }
}

/// The collection that `subjects` would go into. `place` must be a container, because an app that
/// is given a sibling as the destination replaces that sibling.
fn container_for(subjects: &[Reference], place: &Reference) -> Result<Option<Path>> {
    let mut destination = None;
    let classes = subjects.iter().map(|subject| subject.class.as_ref());
    // With no objects, as for a file, the place is checked once for a thing of no known class.
    for class in classes.chain(subjects.is_empty().then_some(None)) {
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

/// Parses `target`, which is declared as text, so a list or a tagged value arrives as JSON in it.
fn target_json(field: &Field, text: &str) -> Json {
    let mut single_types = field.types.0.iter().filter(|kind| !kind.is_list);
    let takes_text = single_types.any(|kind| ["text", "any"].contains(&&*kind.name));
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
