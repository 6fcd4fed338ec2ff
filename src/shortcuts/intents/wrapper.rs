//! Builds the shortcut that runs one offer. It holds no argument: those come as its input, so the
//! user adds it once. What it prints is read by [`super::answer`].

mod look_up;

use serde_json::json;

use super::answer::{CALL, DONE, MARK_START, VALUE};
use super::offer::{Offer, Task};
use crate::error::{Error, Result};
use crate::shortcuts::file_format::model::{Entity, Intent, Parameter, Provider, ValueType};
use crate::shortcuts::file_format::{
    Argument, Comparison, Condition, Field, Piece, Reference, Signer, Workflow, dictionary,
};

/// An absent key would reach the app as an empty value, so each optional parameter doubles the
/// intent's steps. Past this many, the rest are settled by which wrapper is used.
const BRANCHES: usize = 3;
/// Nobody knows whether a variable must hold an enum case's id or its title, while a literal is
/// sure. So each case gets a step of its own, up to this many copies of the intent in all.
const COPIES: usize = 96;
const RESULT: &str = "Result";
/// Reading properties is slow, so a Find reads only this many where they fill the page.
pub const FIRST_FEW: u32 = 200;

/// By position, since a dot in a key would make a path.
pub fn value_key(place: usize) -> String {
    format!("value{place}")
}

/// Holds `yes` or `no`: whether that parameter has a value.
pub fn flag_key(place: usize) -> String {
    format!("has{place}")
}

type Fields = Vec<(String, Vec<Piece>)>;

#[derive(Clone, Copy)]
struct Slot<'a> {
    place: usize,
    parameter: &'a Parameter,
}

struct Builder<'a> {
    steps: Workflow,
    provider: &'a Provider,
    signer: &'a Signer,
    input: Reference,
    /// Starts whatever it prints.
    call: Reference,
}

/// `is_present` tells, by position, which of the offer's parameters have a value.
pub fn build(
    offer: &Offer,
    signer: &Signer,
    is_present: &dyn Fn(usize) -> bool,
) -> Result<Workflow> {
    let parameters = offer.parameters();
    let mut steps = Workflow::default();
    let takes_files = |one: &&Parameter| *one.kind.member() == ValueType::File;
    let json = if parameters.iter().any(takes_files) {
        steps.first_item(&Reference::input())
    } else {
        Reference::input()
    };
    let input = steps.get_dictionary(&json);
    let call = steps.get_value(&input, CALL);
    let mut builder = Builder {
        call: steps.get_text(&[call.into()]),
        steps,
        provider: &offer.provider,
        signer,
        input,
    };
    // Started any other way, such as by a click in the Shortcuts app, it does nothing.
    let is_ours = Condition::Text(Comparison::BeginsWith, vec![MARK_START.into()]);
    let guard = builder.steps.begin_if(&builder.call, &is_ours);
    match offer.task() {
        Task::Find(entity) => builder.list(entity),
        Task::Run(intent) => {
            let (mut branching, mut arguments) = (Vec::new(), Vec::new());
            for (place, parameter) in parameters.into_iter().enumerate() {
                let slot = Slot { place, parameter };
                let may_lack = parameter.is_optional && parameter.default.is_none();
                if may_lack && branching.len() < BRANCHES {
                    branching.push(slot);
                } else if is_present(place) {
                    arguments.push(builder.argument(slot)?);
                }
            }
            builder.run(intent, &branching, arguments, COPIES)?;
            builder.finish(&Reference::variable(RESULT), intent.output.as_ref());
        }
    }
    builder.steps.end(guard);
    Ok(builder.steps)
}

impl<'a> Builder<'a> {
    fn run(
        &mut self,
        intent: &Intent,
        branching: &[Slot<'a>],
        arguments: Vec<(&'a Parameter, Argument)>,
        copies: usize,
    ) -> Result<()> {
        let Some((&slot, later)) = branching.split_first() else {
            return self.run_by_case(intent, arguments, copies);
        };
        let flag = self.text_at(&flag_key(slot.place));
        let block = self.steps.begin_if(&flag, &is("yes".into()));
        let with = [arguments.clone(), vec![self.argument(slot)?]].concat();
        self.run(intent, later, with, copies / 2)?;
        self.steps.otherwise(&block);
        self.run(intent, later, arguments, copies / 2)?;
        self.steps.end(block);
        Ok(())
    }

    fn run_by_case(
        &mut self,
        intent: &Intent,
        mut arguments: Vec<(&'a Parameter, Argument)>,
        copies: usize,
    ) -> Result<()> {
        let mut all = arguments.iter().enumerate();
        let open =
            all.find_map(
                |(at, &(parameter, ref argument))| match (&parameter.kind, argument) {
                    (ValueType::Enum(cases), Argument::Variable(chosen))
                        if cases.len() <= copies =>
                    {
                        Some((at, cases, chosen.clone()))
                    }
                    _ => None,
                },
            );
        let Some((at, cases, chosen)) = open else {
            let result = self.steps.intent(self.signer, intent, &arguments)?;
            if intent.output.is_some() {
                self.steps.set_variable(RESULT, &result);
            }
            return Ok(());
        };
        for case in cases {
            let block = self.steps.begin_if(&chosen, &is(case.id.as_str().into()));
            arguments[at].1 = Argument::Literal(json!(case.id));
            self.run_by_case(intent, arguments.clone(), copies / cases.len())?;
            self.steps.end(block);
        }
        Ok(())
    }

    /// A Find action. Its parameters are a part of the name, and whether the first few will do.
    fn list(&mut self, entity: &Entity) {
        let kind = ValueType::Entity(entity.type_name.clone());
        let flag = self.text_at(&flag_key(0));
        let block = self.steps.begin_if(&flag, &is("yes".into()));
        let query = self.text_at(&value_key(0));
        let found = self
            .steps
            .find_by_name(self.signer, entity, &[query.into()]);
        self.finish(&found, Some(&kind));
        self.steps.otherwise(&block);
        let flag = self.text_at(&flag_key(1));
        let few = self.steps.begin_if(&flag, &is("yes".into()));
        let first = self.steps.find(self.signer, entity, &[], Some(FIRST_FEW));
        self.finish(&first, Some(&kind));
        self.steps.otherwise(&few);
        let all = self.steps.find(self.signer, entity, &[], None);
        self.finish(&all, Some(&kind));
        self.steps.end(few);
        self.steps.end(block);
    }

    fn argument(&mut self, slot: Slot<'a>) -> Result<(&'a Parameter, Argument)> {
        use ValueType::*;
        let (kind, key) = (&slot.parameter.kind, value_key(slot.place));
        let value = match kind {
            Text | Url | Date | DateComponents | Enum(_) => self.text_at(&key),
            _ => self.steps.get_value(&self.input, &key),
        };
        let variable = format!("Chosen {}", slot.place);
        let value = match kind.member() {
            File => {
                let each = self.steps.begin_repeat_each(&value);
                let at = json!({
                    "WFInput": Reference::input().attachment(),
                    "WFItemSpecifier": "Item At Index",
                    "WFItemIndex": each.item().attachment(),
                });
                let file = self.steps.built_in("getitemfromlist", "Item from List", at);
                self.steps.append(&variable, &file);
                self.steps.end(each);
                Reference::variable(&variable)
            }
            Entity(name) => {
                let entity = self.provider.entity(name);
                let entity =
                    entity.ok_or_else(|| Error::failed(format!("{name} is not declared.")))?;
                self.look_up(entity, &value, slot.place, &variable)
            }
            _ => value,
        };
        Ok((slot.parameter, Argument::Variable(value)))
    }

    fn finish(&mut self, result: &Reference, kind: Option<&ValueType>) {
        let done = Piece::Text(format!(" {DONE}\n"));
        let entity = match kind.map(ValueType::member) {
            None => return self.print(vec![done]),
            // Beside any text, a file would become text too.
            Some(ValueType::File) => return self.steps.output(&[result.clone().into()]),
            Some(ValueType::Entity(name)) => self.provider.entity(name),
            Some(_) => None,
        };
        let type_name = entity.map_or("", |entity| &entity.type_name);
        let result = result.clone().holding(&self.provider.app, type_name);
        let rows = self.rows(&result, &|item| match (entity, kind) {
            (Some(entity), _) => {
                let properties = entity
                    .shown_properties()
                    .enumerate()
                    .map(|(place, property)| {
                        let value = item.property(&property.identifier);
                        (value_key(place), vec![readable(value, &property.kind)])
                    });
                let name = (VALUE.to_owned(), vec![entity.name_of(item).into()]);
                [name].into_iter().chain(properties).collect()
            }
            (None, kind) => kind
                .map(|kind| (VALUE.to_owned(), vec![readable(item.clone(), kind)]))
                .into_iter()
                .collect(),
        });
        self.print(vec![done, rows.into()]);
    }

    /// A JSON object for each item. Shortcuts does the escaping, so no value can pose as another.
    fn rows(&mut self, items: &Reference, fields: &dyn Fn(&Reference) -> Fields) -> Reference {
        let each = self.steps.begin_repeat_each(items);
        let fields: Vec<_> = fields(&each.item())
            .into_iter()
            .map(|(key, value)| (key, Field::Text(value)))
            .collect();
        let parameters = json!({"WFItems": dictionary(&fields)});
        let row = self.steps.built_in("dictionary", "Dictionary", parameters);
        self.steps.get_text(&[row.into()]);
        let rows = self.steps.end(each);
        let joining = json!({"text": rows.attachment(), "WFTextSeparator": "New Lines"});
        self.steps
            .built_in("text.combine", "Combined Text", joining)
    }

    fn print(&mut self, mut pieces: Vec<Piece>) {
        pieces.insert(0, self.call.clone().into());
        let text = self.steps.get_text(&pieces);
        self.steps.output(&[text.into()]);
    }

    fn text_at(&mut self, key: &str) -> Reference {
        let value = self.steps.get_value(&self.input, key);
        self.steps.get_text(&[value.into()])
    }
}

fn is(text: Piece) -> Condition {
    Condition::Text(Comparison::Is, vec![text])
}

fn readable(value: Reference, kind: &ValueType) -> Piece {
    Piece::Variable(match kind.member() {
        ValueType::Date => value.iso_date(),
        _ => value,
    })
}
