//! Makes an action of one command in a manifest: checks it, plans a call and runs its script.

use std::sync::Arc;

use serde_json::{Map, Value};
use tempfile::TempPath;

use super::compile::{Compiled, compile, file_contents};
use super::json::CommandJson;
use super::parameter::{self, Argument, Parameter};
use super::problem::LoadError;
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::system::READ_CLIPBOARD;
use crate::error::{Error, Result};
use crate::macos::{App, ProcessError, private_text_file};
use crate::policy::risk::{self, GuessedEffects};
use crate::policy::{Content, Plan};
use crate::scripts::execution::{Execution, timeout};
use crate::scripts::source::{Source, shown_value};
use crate::task::blocking;
use crate::text::{one_line, quoted};

/// These families are the server's own. A command in one would pass under rules that were meant for
/// those.
const RESERVED_FAMILIES: [&str; 4] = ["shortcuts", "script", "apps", "doctor"];

pub struct Command {
    pub id: String,
    name: String,
    description: String,
    app: App,
    parameters: Vec<Parameter>,
    compiled: Compiled,
    /// The command may have these effects whatever its arguments are.
    guess: GuessedEffects,
}

impl Command {
    pub fn new((app, written): (App, CommandJson)) -> std::result::Result<Self, LoadError> {
        let id = written.id;
        // Without a dot, an id such as `run` would read as an effect in a rule.
        let family = id.split_once('.').map(|(family, _)| family.to_lowercase());
        match family.filter(|_| parameter::is_name(&id) && !id.split('.').any(str::is_empty)) {
            None => {
                return Err(LoadError::new(
                    "the id is not like timer.start, in at most 64 letters, digits, _, - or .",
                ));
            }
            Some(family) if RESERVED_FAMILIES.contains(&&*family) => {
                return Err(LoadError::new(
                    "ids that start with shortcuts., script., apps. or doctor. are reserved",
                ));
            }
            Some(_) => {}
        }
        let mut parameters = written.parameters.unwrap_or_default();
        parameter::validate(&mut parameters)?;
        let compiled = compile(&written.script, &mut parameters)?;
        let analysis = &compiled.analysis;
        let named = analysis.apps.iter().map(|name| App::new(name, name));
        let mut guess = analysis.guess.clone();
        guess.runs_code_if(written.dangerous == Some(true));
        guess.runs_code_if(
            named
                .chain([app.clone()])
                .any(|app| analysis.runs_code_in(&app)),
        );
        let name = one_line(written.name.as_deref().unwrap_or(&id));
        let description = match written.description.as_deref().map(str::trim) {
            None | Some("") => format!("{name}, in {}.", app.name),
            Some(text) => format!("{name}, in {}: {}.", app.name, text.trim_end_matches('.')),
        };
        Ok(Self {
            id,
            name,
            description: one_line(&description),
            app,
            parameters,
            compiled,
            guess,
        })
    }

    pub fn into_action(self, mac: &Arc<Mac>) -> Action {
        let (command, mac) = (Arc::new(self), Arc::clone(mac));
        let (for_schema, for_plan) = (Arc::clone(&command), Arc::clone(&command));
        Action::with_schema(
            &command.id,
            command.guess.effect(),
            &command.description,
            move || parameter::schema(&for_schema.parameters),
            move |given: Map<String, Value>, context| {
                let (command, mac) = (Arc::clone(&for_plan), Arc::clone(&mac));
                async move { blocking(move || command.plan(mac, &given, context)).await? }
            },
        )
        .in_app(command.app.clone())
    }

    fn plan(
        self: Arc<Self>,
        mac: Arc<Mac>,
        given: &Map<String, Value>,
        context: Context,
    ) -> Result<Planned> {
        let apps = self.apps(&mac, &context)?;
        let arguments = self.arguments(given, &mac)?;

        let analysis = &self.compiled.analysis;
        if analysis.handles_files() || apps.iter().any(risk::is_file_manager) {
            self.refuse_hidden_paths(&arguments)?;
        }
        let files = || arguments.iter().filter_map(|one| one.file.as_deref());
        let mut guess = self.guess.clone();
        guess.runs_code_if(apps.iter().any(|app| analysis.runs_code_in(app)));
        guess.runs_code_if(files().any(risk::is_executable));
        for url in analysis.urls(&arguments) {
            guess.add_url(&url, &mac.files)?;
        }

        let summary = format!(
            "Run the manifest command {} ({})",
            quoted(&self.name),
            self.id
        );
        let mut plan = Plan::new(guess.effect(), summary);
        guess.add_to(plan.returns(Content::ScriptOutput));
        if analysis.says(&["clipboard"]) {
            plan.acts_as(READ_CLIPBOARD);
        }
        mac.bind_route(&self.app, &mut plan);
        for app in apps {
            mac.bind_route(&app, &mut plan);
            plan.add_target("App", &app.name).add_app(app);
        }
        self.show_arguments(&arguments, &mut plan);
        // The format does not say what is written. A file that exists is taken to be read.
        for path in files() {
            if path.is_file() {
                mac.files.check_not_own(path, &path.to_string_lossy())?;
            } else {
                mac.files.add_output_effects(&mut plan, path)?;
            }
        }
        Ok(plan.commit(async move { self.run(&mac, &arguments, &context).await }))
    }

    pub fn arguments(&self, given: &Map<String, Value>, mac: &Mac) -> Result<Vec<Argument>> {
        self.parameters
            .iter()
            .map(|parameter| parameter.argument(given.get(&parameter.name), &mac.files))
            .collect()
    }

    /// Returns the installed apps that the script names, which may differ from the app that the
    /// manifest declares.
    fn apps(&self, mac: &Mac, context: &Context) -> Result<Vec<App>> {
        let mut apps = Vec::new();
        for name in &self.compiled.analysis.apps {
            let app = match mac.installed.find(name) {
                Ok(installed) => installed.app.clone(),
                // The rules assume that a script reaches every app, so this one need not be found.
                Err(_) if self.guess.runs_code() => App::new(name, name),
                Err(cause) => return Err(cause),
            };
            mac.refuse_closed_route(&app, context)?;
            apps.push(app);
        }
        Ok(apps)
    }

    /// Applies the file rules to texts that the script may turn into files.
    fn refuse_hidden_paths(&self, arguments: &[Argument]) -> Result<()> {
        let mut given = self.parameters.iter().zip(arguments);
        match given.find(|(parameter, argument)| {
            parameter.is_free_text() && risk::names_hidden_place(&argument.text)
        }) {
            Some((Parameter { name, .. }, _)) => Err(Error::refused(format!(
                "This command handles files, and `{name}` could lead to a hidden place. Only a filePath parameter can, under SHORTCUTS_MCP_FOLDERS."
            ))),
            None => Ok(()),
        }
    }

    fn show_arguments(&self, arguments: &[Argument], plan: &mut Plan) {
        let runs_code = self.compiled.analysis.guess.runs_code();
        if runs_code && self.parameters.iter().any(Parameter::is_free_text) {
            plan.add_target("Warning", "This command may run its arguments as code.");
        }
        for (Parameter { name, .. }, argument) in self.parameters.iter().zip(arguments) {
            match (&argument.file, &*argument.text) {
                (_, "") => continue,
                (Some(_), path) => plan.add_target("File", format!("{name} = {path}")),
                (None, text) => {
                    plan.add_target("Argument", format!("{name} = {}", shown_value(text)))
                }
            };
        }
    }

    pub async fn run(
        self: Arc<Self>,
        mac: &Mac,
        arguments: &[Argument],
        context: &Context,
    ) -> Result<Output> {
        let files: Vec<Option<TempPath>> = file_contents(&self.parameters, arguments)
            .map(|text| {
                (!text.is_empty())
                    .then(|| private_text_file(text))
                    .transpose()
            })
            .collect::<std::io::Result<_>>()
            .map_err(ProcessError::NoTemporaryFile)?;
        let path = |file: &TempPath| file.to_string_lossy().into_owned();
        let execution = Execution {
            source: Source::AppleScript(self.compiled.script.clone()),
            arguments: files
                .iter()
                .map(|file| file.as_ref().map(path).unwrap_or_default())
                .collect(),
            timeout: timeout(None),
            original_line: Box::new(move |line| *self.compiled.origins.get(line - 1)?),
        };
        execution.run(mac, context).await
    }
}
