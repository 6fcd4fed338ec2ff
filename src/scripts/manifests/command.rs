//! One command as an action: its plan, and its run.

use std::sync::Arc;

use serde_json::{Map, Value};
use tempfile::TempPath;

use super::compile::{Compiled, compile, file_contents};
use super::format::Written;
use super::parameter;
use super::parameter::{Argument, Parameter};
use super::problem::Flaw;
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::system::READ_CLIPBOARD;
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::private_text_file;
use crate::policy::risk;
use crate::policy::risk::UrlRisk;
use crate::policy::{Caution, Effect};
use crate::scripts::{Execution, Source, cannot_hand_over, shown_value, timeout};
use crate::task::blocking;
use crate::text::{one_line, quoted};

/// The server's own families. A command in one would pass under rules that were meant for those.
const RESERVED_FAMILIES: [&str; 4] = ["shortcuts", "script", "apps", "doctor"];

pub struct Command {
    pub id: String,
    name: String,
    description: String,
    app: App,
    parameters: Vec<Parameter>,
    compiled: Compiled,
    /// Whatever the arguments.
    is_script: bool,
}

impl Command {
    pub fn new((app, written): (App, Written)) -> std::result::Result<Self, Flaw> {
        let id = written.id;
        // Without a dot, an id such as `run` would read as an effect in a rule.
        let family = id.split_once('.').map(|(family, _)| family.to_lowercase());
        match family.filter(|_| parameter::is_name(&id) && !id.split('.').any(str::is_empty)) {
            None => {
                return Err(Flaw::new(
                    "the id is not like timer.start, in at most 64 letters, digits, _, - or .",
                ));
            }
            Some(family) if RESERVED_FAMILIES.contains(&&*family) => {
                return Err(Flaw::new(
                    "ids that start with shortcuts., script., apps. or doctor. are reserved",
                ));
            }
            Some(_) => {}
        }
        let mut parameters = written.parameters.unwrap_or_default();
        parameter::settle(&mut parameters)?;
        let compiled = compile(&written.script, &mut parameters)?;
        let reach = &compiled.reach;
        let named = reach.apps.iter().map(|name| App::new(name, name));
        let is_script = written.dangerous == Some(true)
            || reach.runs_code
            || named
                .chain([app.clone()])
                .any(|app| reach.runs_code_in(&app));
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
            is_script,
        })
    }

    pub fn into_action(self, mac: &Arc<Mac>) -> Action {
        let (command, mac) = (Arc::new(self), Arc::clone(mac));
        let (for_schema, for_plan) = (Arc::clone(&command), Arc::clone(&command));
        Action::with_schema(
            &command.id,
            effect(command.is_script),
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

        let reach = &self.compiled.reach;
        if reach.handles_files() || apps.iter().any(risk::is_file_manager) {
            self.refuse_hidden_places(&arguments)?;
        }
        let words = reach.words();
        let files = || arguments.iter().filter_map(|one| one.file.as_deref());
        let mut is_script = self.is_script
            || apps.iter().any(|app| reach.runs_code_in(app))
            || files().any(risk::is_executable);
        let mut may_send = risk::may_send(&words);
        for url in reach.urls(&arguments) {
            match risk::of_url(&url, &mac.files)? {
                Some(UrlRisk::Shortcuts | UrlRisk::Code) => is_script = true,
                Some(UrlRisk::Sends) => may_send = true,
                None => {}
            }
        }
        let may_also = [
            (may_send, Effect::Send),
            (risk::may_delete(&words), Effect::Delete),
        ];
        let uses_clipboard = words
            .iter()
            .any(|words| risk::mentions(words, &["clipboard"]));
        let cautions = apps.iter().chain([&self.app]).filter_map(risk::caution);
        let caution = cautions.max_by_key(|caution| matches!(caution, Caution::DenyUnless(_)));
        let targets = self.targets(&apps, &arguments);
        let summary = format!(
            "Run the manifest command {} ({})",
            quoted(&self.name),
            self.id
        );

        let mut plan = Planned::legacy_draft(effect(is_script), summary);
        for (_, effect) in may_also.into_iter().filter(|(may, _)| *may) {
            plan.add_possible_effect(effect);
        }
        if uses_clipboard {
            plan.acts_as(READ_CLIPBOARD);
        }
        plan.caution = caution;
        plan.apps = apps;
        plan.targets = targets;
        plan.reads_content = true;
        // The format does not say what is written. A file that exists is taken to be read.
        for place in files() {
            if place.is_file() {
                mac.files.check_not_own(place, &place.to_string_lossy())?;
            } else {
                mac.files.judge_output(&mut plan, place)?;
            }
        }
        Ok(plan.committing(async move { self.run(&mac, &arguments, &context).await }))
    }

    pub fn arguments(&self, given: &Map<String, Value>, mac: &Mac) -> Result<Vec<Argument>> {
        self.parameters
            .iter()
            .map(|parameter| parameter.argument(given.get(&parameter.name), &mac.files))
            .collect()
    }

    /// The installed apps that the script names, whatever the manifest says that it is for.
    fn apps(&self, mac: &Mac, context: &Context) -> Result<Vec<App>> {
        let mut apps = Vec::new();
        for name in &self.compiled.reach.apps {
            let app = match mac.installed.find(name) {
                Ok(installed) => installed.app.clone(),
                // The rules take a script to reach every app, so its own need not be found.
                Err(_) if self.is_script => App::new(name, name),
                Err(cause) => return Err(cause),
            };
            context.refuse_denied_app(&app)?;
            if mac.hides_things_in(&app) {
                return Err(Error::refused(format!(
                    "While SHORTCUTS_MCP_HIDE is set, no manifest reaches {}, as it could show what is hidden.",
                    app.name
                )));
            }
            apps.push(app);
        }
        Ok(apps)
    }

    /// The file rules, for texts that the script may turn into files.
    fn refuse_hidden_places(&self, arguments: &[Argument]) -> Result<()> {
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

    fn targets(&self, apps: &[App], arguments: &[Argument]) -> Vec<(&'static str, String)> {
        let mut targets: Vec<_> = apps.iter().map(|app| ("App", app.name.clone())).collect();
        if self.compiled.reach.runs_code && self.parameters.iter().any(Parameter::is_free_text) {
            targets.push((
                "Warning",
                "This command may run its arguments as code.".to_owned(),
            ));
        }
        let given = self.parameters.iter().zip(arguments);
        targets.extend(given.filter(|(_, argument)| !argument.text.is_empty()).map(
            |(Parameter { name, .. }, argument)| match argument.file {
                Some(_) => ("File", format!("{name} = {}", argument.text)),
                None => (
                    "Argument",
                    format!("{name} = {}", shown_value(&argument.text)),
                ),
            },
        ));
        targets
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
            .map_err(cannot_hand_over)?;
        let path = |file: &TempPath| file.to_string_lossy().into_owned();
        let execution = Execution {
            source: Source::AppleScript(self.compiled.script.clone()),
            arguments: files
                .iter()
                .map(|file| file.as_ref().map(path).unwrap_or_default())
                .collect(),
            timeout: timeout(None),
            authors_line: Box::new(move |line| *self.compiled.origins.get(line - 1)?),
        };
        execution.run(mac, context).await
    }
}

fn effect(is_script: bool) -> Effect {
    if is_script {
        Effect::Script
    } else {
        Effect::Unknown
    }
}
