//! Goes through the steps once, checking each and adding it to the shortcut's file. Blocks, intents,
//! arguments and guards each have a module that adds their methods to [`Compiler`].

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::addresses::{add_path_effects, add_url_effects};
use super::bindings::{Bindings, Kind, Typed, check, read_as};
use super::built_ins::{self, ArgumentSpec, BuiltIn, Fixed, Form, QUERY, ResultKind};
use super::problems::Problems;
use super::step::{Step, coerced, missing, plain};
use crate::action::Context;
use crate::apps::system::OPEN_APP;
use crate::error::{Error, Result};
use crate::policy::{Content, Effect, Plan};
use crate::shortcuts::created::step_record::StepRecord;
use crate::shortcuts::file_format::{Class, Comparison, ShortcutFile, duration, text};
use crate::shortcuts::intents::Intents;
use crate::shortcuts::intents::app_steps::find_parameters;
use crate::shortcuts::{INTENT_PREFIX, Shortcuts};
use crate::text::{quoted, rank};

const MAX_STEPS: usize = 200;

pub struct Compiler<'a> {
    pub intents: &'a Arc<Intents>,
    pub shortcuts: &'a Shortcuts,
    pub context: &'a Context,
    pub file: ShortcutFile,
    pub bindings: Bindings,
    /// The policy gets a record of each step that reaches outside the shortcut.
    pub records: Vec<StepRecord>,
    /// This describes every step in plain words.
    pub outline: Vec<String>,
    /// The user must see these lines of the outline before agreeing.
    pub notable: Vec<String>,
    pub depth: usize,
    pub count: usize,
    /// If there are any problems, the file must not be used.
    pub problems: Problems,
}

impl<'a> Compiler<'a> {
    pub fn new(intents: &'a Arc<Intents>, context: &'a Context) -> Self {
        Self {
            intents,
            shortcuts: &intents.shortcuts,
            context,
            file: ShortcutFile::default(),
            bindings: Bindings::new(),
            records: Vec::new(),
            outline: Vec::new(),
            notable: Vec::new(),
            depth: 0,
            count: 0,
            problems: Problems::default(),
        }
    }

    /// Compiles the steps, and gives the kind of the last one's result. `within` starts their
    /// numbers, as `2.` does inside the second step.
    pub fn steps<'b>(&'b mut self, steps: Vec<Value>, within: &'b str) -> BoxFuture<'b, Kind> {
        Box::pin(async move {
            let mut last = Kind::Nothing;
            for (index, given) in steps.into_iter().enumerate() {
                if self.count > MAX_STEPS || self.problems.are_fatal() {
                    return Kind::Faulty;
                }
                let step_number = format!("{within}{}", index + 1);
                let kind = self.step(&step_number, given).await;
                last = self
                    .problems
                    .record(&step_number, kind)
                    .unwrap_or(Kind::Faulty);
            }
            last
        })
    }

    async fn step(&mut self, step_number: &str, given: Value) -> Result<Kind> {
        self.count += 1;
        if self.count > MAX_STEPS {
            return Err(Error::bad_input(format!(
                "A shortcut takes at most {MAX_STEPS} steps. Make several, and join them with run_shortcut."
            )));
        }
        let mut step = Step::read(step_number, given)?;
        let result = self.by_kind(&mut step).await.and_then(|result| {
            if step.result_name.is_some() && result.kind == Kind::Nothing {
                return Err(Error::bad_input(format!(
                    "{} gives no result for `as` to name.",
                    step.kind
                )));
            }
            Ok(result)
        });
        let result = self.problems.record(step_number, result);
        let result = result.unwrap_or_else(Typed::faulty);
        let kind = result.kind.clone();
        if let Some(name) = &step.result_name {
            self.bindings.name_result(name, result)?;
        }
        Ok(kind)
    }

    async fn by_kind(&mut self, step: &mut Step) -> Result<Typed> {
        match step.kind.as_str() {
            "if" => Ok(self.branch(step).await),
            "repeat" => Ok(self.repeat(step).await),
            "menu" => self.menu(step).await,
            "set_variable" => self.assign(step, false),
            "add_to_variable" => self.assign(step, true),
            "run_shortcut" => self.run_shortcut(step).await,
            "open_app" => self.open_app(step).await,
            kind if kind.starts_with(INTENT_PREFIX) => self.intent(step).await,
            kind => match BuiltIn::named(kind) {
                Some(built_in) => self.built_in(built_in, step),
                None => Err(unknown_kind(kind, self.problems.is_empty())),
            },
        }
    }

    /// Checks the names of its arguments, and adds it to the outline.
    pub fn begin(&mut self, step: &Step, title: &str, arguments: &[&str]) -> Result<()> {
        step.allow_only(arguments)?;
        self.outline
            .push(format!("{}. {}", step.number, step.in_words(title)));
        Ok(())
    }

    /// Records the plan of the step that was begun last.
    pub fn record(&mut self, plan: &Plan) {
        let record = StepRecord::of(plan);
        if record
            .to_plan(&self.shortcuts.mac)
            .is_restricted_by_default()
        {
            self.notable.extend(self.outline.last().cloned());
        }
        self.records.push(record);
    }

    async fn run_shortcut(&mut self, step: &mut Step) -> Result<Typed> {
        self.begin(step, "Run a shortcut", &["name", "input"])?;
        let (shortcut, _) = self.shortcuts.library.resolve(&step.plain("name")?).await?;
        let mut parameters = json!({
            "WFWorkflowName": shortcut.name,
            "WFWorkflow": {"workflowName": shortcut.name, "isSelf": false},
        });
        if let Some(id) = &shortcut.id {
            parameters["WFWorkflow"]["workflowIdentifier"] = json!(id);
        }
        let input = step.take("input");
        if let Some(input) = &input {
            parameters["WFInput"] = self.value("input", input)?.reference.attachment();
        }
        self.records
            .push(StepRecord::run_of(&shortcut, input.is_some()));
        self.notable.extend(self.outline.last().cloned());
        let result = self
            .file
            .built_in("runworkflow", "Shortcut Result", parameters);
        Ok(Typed::new(result, Kind::Any))
    }

    async fn open_app(&mut self, step: &mut Step) -> Result<Typed> {
        self.begin(step, "Open an app", &["app"])?;
        let arguments = json!({"app": step.plain("app")?});
        let mut plan = self.context.plan(OPEN_APP, arguments).await?;
        plan.acts_as(OPEN_APP).returns(Content::Own);
        let app = plan.apps().first();
        let id = app.map(|app| app.bundle_id.clone()).unwrap_or_default();
        self.record(&plan);
        let parameters = json!({"WFAppIdentifier": id, "WFSelectedApp": {"BundleIdentifier": id}});
        Ok(Typed::new(
            self.file.built_in("openapp", "App", parameters),
            Kind::Nothing,
        ))
    }

    fn built_in(&mut self, built_in: &BuiltIn, step: &mut Step) -> Result<Typed> {
        let names: Vec<_> = built_in.arguments.iter().map(|spec| spec.name).collect();
        self.begin(step, built_in.title, &names)?;
        let mut plan = Plan::new(Effect::Read, built_in.title);
        let (mut parameters, mut first, mut query) = (json!({}), None, None);
        for spec in built_in.arguments {
            let Some(given) = step.take(spec.name) else {
                continue;
            };
            if spec.key == QUERY {
                query = Some(self.pieces(spec.name, &given)?).filter(|pieces| !pieces.is_empty());
                continue;
            }
            let (value, kind) = self.fill(spec, given, &mut plan)?;
            first.get_or_insert(kind);
            let mode = spec.mode.map(|(key, mode)| (key, json!(mode)));
            for (key, value) in [(spec.key, value)].into_iter().chain(mode) {
                if !std::mem::replace(&mut parameters[key], value).is_null() {
                    return Err(Error::bad_input(format!(
                        "`{}` cannot be given with the other arguments. Choose one.",
                        spec.name
                    )));
                }
            }
        }
        let is_lacking =
            |spec: &&ArgumentSpec| spec.is_required && parameters.get(spec.key).is_none();
        if let Some(lacking) = built_in.arguments.iter().find(is_lacking) {
            let alike = built_in
                .arguments
                .iter()
                .filter(|spec| spec.key == lacking.key);
            return Err(missing(
                &Vec::from_iter(alike.map(|spec| spec.name)).join("` or `"),
            ));
        }
        for (key, fixed) in built_in.fixed {
            if parameters.get(key).is_none() {
                parameters[key] = match *fixed {
                    Fixed::Word(word) => json!(word),
                    Fixed::Switch(flag) => json!(flag),
                };
            }
        }
        // With GET, Shortcuts would drop the body without a word.
        if parameters.get("WFJSONValues").is_some()
            && parameters["WFHTTPMethod"]
                .as_str()
                .is_none_or(|method| method == "GET")
        {
            return Err(Error::bad_input("`json` needs a `method` such as POST."));
        }
        if let Some(query) = &query {
            parameters = find_parameters(Some(("Title", query)), None);
        }
        let mut reference = self
            .file
            .built_in(built_in.identifier, built_in.title, parameters);
        if let Some(query) = query {
            reference = self
                .file
                .keep_named(&reference, None, Comparison::Contains, &query);
        }
        if let Some(side_effect) = &built_in.side_effect {
            // If a URL or a path has given the step its effect, that replaces the usual one.
            if plan.has(Effect::Read) {
                plan.add_effect(side_effect.effect);
            }
            if let Some(app) = side_effect.app {
                plan.add_app(app.app());
            }
            plan.acts_as(side_effect.acts_as);
            // A write returns nothing that others wrote. Any other step might, so it keeps the
            // stricter default.
            if side_effect.effect == Effect::Write {
                plan.returns(Content::Own);
            }
            self.record(&plan);
        }
        let kind = match &built_in.result {
            ResultKind::One(kind) => kind.clone(),
            ResultKind::Texts => Kind::Text.list(),
            ResultKind::Member => first.map_or(Kind::Any, |kind| kind.member().clone()),
        };
        Ok(Typed::new(reference, kind))
    }

    /// Encodes one argument as its parameter. It also returns the kind of a value that was passed
    /// whole, or else `Any`.
    fn fill(
        &mut self,
        spec: &ArgumentSpec,
        given: Value,
        plan: &mut Plan,
    ) -> Result<(Value, Kind)> {
        let name = spec.name;
        let parameter = match spec.form {
            Form::Value | Form::DictionaryValue => {
                let value = self.value(name, &given)?;
                if matches!(spec.form, Form::DictionaryValue) {
                    check(name, &value, &Kind::Dictionary)?;
                }
                return Ok((value.reference.attachment(), value.kind));
            }
            Form::NumberValue => {
                self.number(name, &given)?;
                let value = self.value(name, &given)?;
                read_as(name, value, &Kind::Number, Class::Number)?.attachment()
            }
            Form::Text => text(&self.pieces(name, &given)?),
            Form::Date => text(&self.date(name, &given)?),
            Form::Plain => json!(plain(name, given)?),
            Form::Path | Form::NewPath => {
                let path = plain(name, given)?;
                let is_new = matches!(spec.form, Form::NewPath);
                add_path_effects(&path, is_new, &self.shortcuts.mac, plan)?;
                json!(path)
            }
            Form::Url | Form::UrlValue => {
                let mut url = self.pieces(name, &given)?;
                add_url_effects(&mut url, &self.shortcuts.mac.files, plan)?;
                if matches!(spec.form, Form::Url) {
                    text(&url)
                } else {
                    let parameters = json!({"WFURLActionURL": text(&url)});
                    self.file.built_in("url", "URL", parameters).attachment()
                }
            }
            Form::Number => self.number(name, &given)?.as_number(),
            Form::Fraction => {
                if self.variable(&given)?.is_none() {
                    let bounds = json!({"type": "number", "minimum": 0, "maximum": 1});
                    coerced(name, bounds, given.clone())?;
                }
                self.number(name, &given)?.as_number()
            }
            Form::Length(unit) => duration(&self.number(name, &given)?, unit),
            Form::Flag => coerced(name, json!({"type": "boolean"}), given)?,
            Form::Choice(choices) => {
                let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
                let word = coerced(name, json!({"type": "string", "enum": words}), given)?;
                let chosen = choices.iter().find(|(own, _)| word == *own);
                json!(chosen.map(|(_, theirs)| theirs))
            }
            Form::Items => self.items(name, &given)?,
            Form::Fields => self.dictionary(name, &given)?,
        };
        Ok((parameter, Kind::Any))
    }
}

/// Only the first problem lists the kinds, since the list is too long to repeat.
fn unknown_kind(kind: &str, is_first_problem: bool) -> Error {
    let all = built_ins::kinds();
    let guess = rank::nearest(kind, all.iter().copied())
        .first()
        .map(|&at| format!(" Did you mean {}?", all[at]));
    let advice = if is_first_problem {
        format!(
            "There are: {}. shortcuts.steps gives their arguments.",
            all.join(", ")
        )
    } else {
        "shortcuts.steps lists them.".to_owned()
    };
    Error::bad_input(format!(
        "There is no kind of step {}.{} {advice}",
        quoted(kind),
        guess.unwrap_or_default()
    ))
}
