//! Compiles a step that is an app's intent or Find action.

use jiff::ZonedDateTime;
use serde_json::{Value, json};

use super::addresses::add_url_effects;
use super::bindings::{Kind, Typed, check, mismatch, read_as};
use super::compiler::Compiler;
use super::step::{Step, coerced, missing};
use crate::action::ToolProfile;
use crate::error::{Error, Result};
use crate::policy::{Effect, Plan};
use crate::shortcuts::file_format::{Class, Comparison, Condition, Piece, Reference};
use crate::shortcuts::intents::app_steps::{Argument, Signer};
use crate::shortcuts::intents::model::{Entity, Parameter, ValueType};
use crate::shortcuts::intents::{AppAction, Task, risk};
use crate::text::{dates, fold, json_text};

impl Compiler<'_> {
    pub async fn intent(&mut self, step: &mut Step) -> Result<Typed> {
        // This profile has no intents, so resolving one fails with the catalog's usual refusal.
        if self.context.catalog().profile() == ToolProfile::Shortcuts {
            self.context.catalog().resolve(&step.kind).await?;
        }
        let action = self.intents.app_action(&step.kind).await?;
        action.refuse_if_barred(&self.shortcuts.mac, self.context)?;
        if let Some(why) = action.why_unusable() {
            return Err(Error::refused(format!(
                "No shortcut of ours can hold {}: {why}.",
                action.id()
            )));
        }
        let signer = self.intents.signer(&action).await?;
        let title = format!("{} in {}", action.title(), action.provider.app.name);
        let mut plan = Plan::new(Effect::Read, &title);
        let result = match action.task() {
            Task::Find(entity) => {
                self.begin(step, &title, &["query"])?;
                let query = step.take("query").map(|query| self.pieces("query", &query));
                let found = match query.transpose()?.filter(|query| !query.is_empty()) {
                    Some(query) => self.find_named(&signer, entity, Comparison::Contains, query),
                    None => self.file.find(&signer, entity, None, None),
                };
                let kind = Kind::Entity(action.provider.clone(), entity.type_name.clone());
                Typed::new(found, kind.list())
            }
            Task::Run(intent) => {
                let names: Vec<_> = intent.parameters.iter().map(|own| &*own.name).collect();
                self.begin(step, &title, &names)?;
                let mut arguments = Vec::new();
                for parameter in &intent.parameters {
                    match step.take(&parameter.name) {
                        Some(given) => {
                            let mut target = ArgumentTarget {
                                action: &action,
                                signer: &signer,
                                parameter,
                                plan: &mut plan,
                            };
                            let argument = self.argument(&mut target, &parameter.kind, given)?;
                            arguments.push((parameter, argument));
                        }
                        // The run would wait on a question that nobody sees.
                        None if parameter.is_required() => return Err(missing(&parameter.name)),
                        None => {}
                    }
                }
                let kind = intent
                    .output
                    .as_ref()
                    .map_or(Kind::Nothing, |kind| Kind::of(kind, &action.provider));
                Typed::new(self.file.intent(&signer, intent, &arguments)?, kind)
            }
        };
        action.judge(&self.shortcuts.mac, &mut plan);

        plan.add_app(action.app.clone()).same_as(action.id());
        self.record(&plan);
        Ok(result)
    }

    fn argument(
        &mut self,
        target: &mut ArgumentTarget,
        kind: &ValueType,
        given: Value,
    ) -> Result<Argument> {
        let ArgumentTarget {
            action, parameter, ..
        } = *target;
        let (name, files) = (&*parameter.name, &self.shortcuts.mac.files);
        let wanted = Kind::of(kind, &action.provider);
        let variable = self.variable(&given)?;
        let pieces = match (kind, variable) {
            (ValueType::Unsupported(what), _) => {
                return Err(Error::bad_input(format!(
                    "`{name}` is {what}, a type that is not supported."
                )));
            }
            (ValueType::Text, _) => self.pieces(name, &given)?,
            (ValueType::Date | ValueType::DateComponents, _) => self.date(name, &given)?,
            (ValueType::Url, _) => {
                let mut url = self.pieces(name, &given)?;
                add_url_effects(&mut url, files, target.plan)?;
                url
            }
            (ValueType::Array(member), variable) => {
                return self.array(target, member, variable, given);
            }
            (ValueType::Entity(_), Some(found)) if found.kind.fits(&wanted) => {
                return Ok(Argument::Variable(found.reference));
            }
            (ValueType::Entity(_), Some(found)) if !found.kind.may_be(&Kind::Text) => {
                return Err(mismatch(name, &wanted, &found.kind));
            }
            (ValueType::Entity(type_name), _) => {
                return self
                    .only_named(target, type_name, &given)
                    .map(Argument::Variable);
            }
            (ValueType::File, None) => {
                return Err(Error::bad_input(format!(
                    "`{name}` takes a file: {{{{input}}}}, or the result of get_file or another step. A shortcut cannot hold a path."
                )));
            }
            (_, Some(found)) => {
                return Ok(Argument::Variable(match kind {
                    ValueType::Bool => read_as(name, found, &wanted, Class::Bool)?,
                    ValueType::Integer | ValueType::Number | ValueType::Duration => {
                        read_as(name, found, &Kind::Number, Class::Number)?
                    }
                    _ => {
                        check(name, &found, &wanted)?;
                        if wanted == Kind::File {
                            self.guard_items(name, &found);
                        }
                        if wanted == Kind::Text {
                            self.as_text(found)
                        } else {
                            found.reference
                        }
                    }
                }));
            }
            (_, None) => return literal(parameter, kind, given).map(Argument::Literal),
        };
        if let Some(Piece::Text(start)) = pieces.first() {
            risk::check_text(start, files)?;
        }
        if matches!(kind, ValueType::Text | ValueType::Url) {
            self.guard_text(name, &pieces);
        }
        Ok(match &pieces[..] {
            [] => Argument::Literal(json!("")),
            [Piece::Text(whole)] => Argument::Literal(json!(whole)),
            _ => Argument::Text(pieces),
        })
    }

    fn array(
        &mut self,
        target: &mut ArgumentTarget,
        member: &ValueType,
        variable: Option<Typed>,
        given: Value,
    ) -> Result<Argument> {
        let wanted = Kind::of(member, &target.action.provider);
        if let Some(found) = variable {
            let has = found.kind.member();
            let fits = has.fits(&wanted)
                || (!wanted.is_entity() && (wanted == Kind::Text || has.may_be(&wanted)));
            if fits {
                if *member == ValueType::Url {
                    add_url_effects(
                        &mut [found.reference.clone().into()],
                        &self.shortcuts.mac.files,
                        target.plan,
                    )?;
                }
                if matches!(member, ValueType::Text | ValueType::Url | ValueType::File) {
                    self.guard_items(&target.parameter.name, &found);
                }
                return Ok(Argument::Variable(found.reference));
            }
        }
        let items = match given {
            Value::Array(items) => items,
            single => vec![single],
        };
        let arguments = items
            .into_iter()
            .map(|item| self.argument(target, member, item));
        let arguments: Vec<_> = arguments.collect::<Result<_>>()?;
        let literal = |argument: &Argument| match argument {
            Argument::Literal(value) => Some(value.clone()),
            _ => None,
        };
        if let Some(literals) = arguments.iter().map(literal).collect() {
            return Ok(Argument::Literal(literals));
        }
        let mut items = Vec::new();
        for argument in arguments {
            items.push(match argument {
                Argument::Variable(reference) => reference,
                Argument::Text(pieces) => self.file.get_text(&pieces),
                Argument::Literal(value) => self.file.get_text(&[Piece::Text(json_text(value))]),
            });
        }
        Ok(Argument::Variable(self.file.gather(&items)))
    }

    /// Adds steps that find the one entity with this name. With none or several, the shortcut stops
    /// and says so.
    fn only_named(
        &mut self,
        target: &ArgumentTarget,
        type_name: &str,
        given: &Value,
    ) -> Result<Reference> {
        let name = &target.parameter.name;
        let entity = target.action.provider.entity(type_name);
        let Some(entity) = entity.filter(|entity| entity.has_find_action) else {
            return Err(Error::bad_input(format!(
                "`{name}` must be the result of an earlier step, as the app has no Find action to check a name with."
            )));
        };
        let wanted = self.pieces(name, given)?;
        let found = self.find_named(target.signer, entity, Comparison::Is, wanted.clone());
        let count = self.file.count(&found);
        let block = self
            .file
            .begin_if(&count, &Condition::Number(Comparison::IsNot, "1".into()));
        let start = [
            "Stopped, because ".into(),
            count.into(),
            Piece::Text(format!(
                " items of the kind {} have the name ",
                entity.title
            )),
        ];
        self.file.output(&[&start[..], &wanted].concat());
        self.file.end(block);
        Ok(found)
    }

    fn find_named(
        &mut self,
        signer: &Signer,
        entity: &Entity,
        comparison: Comparison,
        name: Vec<Piece>,
    ) -> Reference {
        let found = self.file.find_by_name(signer, entity, &name);
        self.file
            .keep_named(&found, Some(entity), comparison, &name)
    }
}

/// Holds the parameter that is being compiled, and the plan that its argument may add to.
struct ArgumentTarget<'a> {
    action: &'a AppAction,
    signer: &'a Signer,
    parameter: &'a Parameter,
    plan: &'a mut Plan,
}

fn literal(parameter: &Parameter, kind: &ValueType, mut given: Value) -> Result<Value> {
    let bounded =
        |kind| json!({"type": kind, "minimum": parameter.minimum, "maximum": parameter.maximum});
    let schema = match kind {
        ValueType::Bool => json!({"type": "boolean"}),
        ValueType::Integer => bounded("integer"),
        ValueType::Enum(cases) => {
            let is = |text: &str| {
                given
                    .as_str()
                    .is_some_and(|given| fold(given) == fold(text))
            };
            let by_id = cases.iter().find(|case| is(&case.id));
            if let Some(case) = by_id.or_else(|| cases.iter().find(|case| is(&case.title))) {
                given = json!(case.id);
            }
            json!({"type": "string", "enum": Vec::from_iter(cases.iter().map(|case| &case.id))})
        }
        ValueType::Duration => {
            let length = given.as_str().and_then(dates::length);
            let length = length.and_then(|span| span.to_duration(&ZonedDateTime::now()).ok());
            given = length.map_or(given, |length| json!(length.as_secs()));
            json!({"type": "number"})
        }
        _ => bounded("number"),
    };
    coerced(&parameter.name, schema, given)
}
