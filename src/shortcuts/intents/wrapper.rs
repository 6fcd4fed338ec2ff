//! Builds and names the shortcut that runs one action. It holds no argument: those come as its input,
//! so the user adds it once. [`super::wrapper_io`] describes its input and its output.

use serde_json::json;

use super::app_action::{AppAction, Task};
use super::app_steps::{Argument, Signer};
use super::entity_lookup::{is, label_of, readable};
use super::model::{Entity, Intent, Parameter, Provider, ValueType};
use super::wrapper_io::{DONE, LABEL, MISSED, NONCE_KEY, NONCE_PREFIX, VALUE, flag_key, value_key};
use crate::error::{Error, Result};
use crate::shortcuts::file_format::{
    Comparison, Condition, Field, Piece, Reference, ShortcutFile, dictionary,
};
use crate::shortcuts::wrapper_name;

/// An absent key would reach the app as an empty value, so each optional parameter doubles the
/// intent's steps. Past this many, the rest are settled by which wrapper is used.
const MAX_BRANCHES: usize = 3;
/// Nobody knows whether a variable must hold an enum case's id or its title, while a literal is
/// sure. So each case gets a step of its own, up to this many copies of the intent in all.
const MAX_COPIES: usize = 96;
const RESULT: &str = "Result";
/// Reading properties is slow, so a Find reads only this many items if they are enough to fill the
/// page.
pub const FIRST_FEW: u32 = 200;

/// Half of a name's fingerprint is that of the wrapper with every parameter, and so is shared by
/// all that are current for one intent. The other half is its own.
const SHARED_BITS: u64 = !0 << 32;

type Fields = Vec<(String, Vec<Piece>)>;

#[derive(Clone, Copy)]
struct IndexedParameter<'a> {
    index: usize,
    parameter: &'a Parameter,
}

struct Builder<'a> {
    steps: ShortcutFile,
    provider: &'a Provider,
    signer: &'a Signer,
    input: Reference,
    /// This holds the call's nonce, which starts whatever the wrapper prints.
    nonce: Reference,
}

/// Builds and names the wrapper for a call that gives the parameters in `present`.
pub fn build_named(
    action: &AppAction,
    signer: &Signer,
    present: &[bool],
) -> Result<(ShortcutFile, String)> {
    let file = build(action, signer, &|index| present.get(index) == Some(&true))?;
    let fingerprint = shared_bits(action, signer)? | (file.fingerprint() & !SHARED_BITS);
    Ok((file, name_for(action, fingerprint)))
}

pub fn shared_bits(action: &AppAction, signer: &Signer) -> Result<u64> {
    Ok(build(action, signer, &|_| true)?.fingerprint() & SHARED_BITS)
}

pub fn name_for(action: &AppAction, fingerprint: u64) -> String {
    let title = format!("{} {}", action.provider.app.name, action.title());
    wrapper_name(&title, fingerprint)
}

/// `is_present` tells, by position, which of the action's parameters have a value.
fn build(
    action: &AppAction,
    signer: &Signer,
    is_present: &dyn Fn(usize) -> bool,
) -> Result<ShortcutFile> {
    let parameters = action.parameters();
    let mut steps = ShortcutFile::default();
    let takes_files = |one: &&Parameter| *one.kind.member() == ValueType::File;
    let json = if parameters.iter().any(takes_files) {
        steps.first_item(&Reference::input())
    } else {
        Reference::input()
    };
    let input = steps.get_dictionary(&json);
    let nonce = steps.get_value(&input, NONCE_KEY);
    let mut builder = Builder {
        nonce: steps.get_text(&[nonce.into()]),
        steps,
        provider: &action.provider,
        signer,
        input,
    };
    // Without a nonce, as when the user clicks it in the Shortcuts app, the wrapper does nothing.
    let is_ours = Condition::Text(Comparison::BeginsWith, vec![NONCE_PREFIX.into()]);
    let guard = builder.steps.begin_if(&builder.nonce, &is_ours);
    match action.task() {
        Task::Find(entity) => builder.list(entity),
        Task::Run(intent) => {
            let (mut branching, mut arguments) = (Vec::new(), Vec::new());
            for (index, parameter) in parameters.into_iter().enumerate() {
                let indexed = IndexedParameter { index, parameter };
                let may_lack = parameter.is_optional && parameter.default.is_none();
                if may_lack && branching.len() < MAX_BRANCHES {
                    branching.push(indexed);
                } else if is_present(index) {
                    arguments.push(builder.argument(indexed)?);
                }
            }
            builder.run(intent, &branching, arguments, MAX_COPIES)?;
            builder.finish(&Reference::variable(RESULT), intent.output.as_ref());
        }
    }
    builder.steps.end(guard);
    Ok(builder.steps)
}

impl<'a> Builder<'a> {
    /// Adds a branch with each of the `branching` parameters, and another without it.
    fn run(
        &mut self,
        intent: &Intent,
        branching: &[IndexedParameter<'a>],
        arguments: Vec<(&'a Parameter, Argument)>,
        copies: usize,
    ) -> Result<()> {
        let Some((&indexed, later)) = branching.split_first() else {
            return self.run_by_case(intent, arguments, copies);
        };
        let flag = self.text_at(&flag_key(indexed.index));
        let block = self.steps.begin_if(&flag, &is("yes".into()));
        let with = [arguments.clone(), vec![self.argument(indexed)?]].concat();
        self.run(intent, later, with, copies / 2)?;
        self.steps.otherwise(&block);
        self.run(intent, later, arguments, copies / 2)?;
        self.steps.end(block);
        Ok(())
    }

    /// Adds a branch for each case of each enum, as far as `copies` allows, and the intent in each.
    fn run_by_case(
        &mut self,
        intent: &Intent,
        mut arguments: Vec<(&'a Parameter, Argument)>,
        copies: usize,
    ) -> Result<()> {
        let open = arguments.iter().enumerate().find_map(|(at, pair)| {
            let parameter: &'a Parameter = pair.0;
            let (ValueType::Enum(cases), Argument::Variable(chosen)) = (&parameter.kind, &pair.1)
            else {
                return None;
            };
            (cases.len() <= copies).then(|| (at, cases, chosen.clone()))
        });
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

    /// Adds the steps of a Find action. Its parameters are a part of the name, and whether the
    /// first few items will do.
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
        let first = self.steps.find(self.signer, entity, None, Some(FIRST_FEW));
        self.finish(&first, Some(&kind));
        self.steps.otherwise(&few);
        let all = self.steps.find(self.signer, entity, None, None);
        self.finish(&all, Some(&kind));
        self.steps.end(few);
        self.steps.end(block);
    }

    fn argument(&mut self, indexed: IndexedParameter<'a>) -> Result<(&'a Parameter, Argument)> {
        use ValueType::*;
        let (kind, key) = (&indexed.parameter.kind, value_key(indexed.index));
        let value = match kind {
            Text | Url | Date | DateComponents | Enum(_) => self.text_at(&key),
            _ => self.steps.get_value(&self.input, &key),
        };
        let variable = format!("Chosen {}", indexed.index);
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
                self.look_up(entity, &value, indexed.index, &variable)
            }
            _ => value,
        };
        Ok((indexed.parameter, Argument::Variable(value)))
    }

    /// Gathers the entity for each of `names` in `variable`, or stops with the candidates.
    /// A label counts as a name.
    fn look_up(
        &mut self,
        entity: &Entity,
        names: &Reference,
        index: usize,
        variable: &str,
    ) -> Reference {
        let each_name = self.steps.begin_repeat_each(names);
        let found = self
            .steps
            .gather_named(self.signer, entity, &each_name.item(), variable);

        // Each earlier name matched exactly one, so the count should be this name's number.
        let chosen = Reference::variable(variable).holding(&self.provider.app, &entity.type_name);
        let count = self.steps.count(&chosen);
        let is_right = Condition::Number(Comparison::Is, each_name.index().into());
        let verified = self.steps.begin_if(&count, &is_right);
        self.steps.otherwise(&verified);
        let candidates = self.rows(&found, &|item| vec![name_field(entity, item)]);
        let matched = self.rows(&chosen, &|item| {
            let label = (LABEL.to_owned(), label_of(entity, item));
            vec![name_field(entity, item), label]
        });
        let start = format!(" {MISSED} {index} ");
        self.print(vec![
            Piece::Text(start),
            each_name.index().into(),
            "\n".into(),
            candidates.into(),
            "\n".into(),
            matched.into(),
        ]);
        self.steps.end(verified);
        self.steps.end(each_name);
        chosen
    }

    /// Prints the result, after the word that says that the intent ran.
    fn finish(&mut self, result: &Reference, kind: Option<&ValueType>) {
        let done = Piece::Text(format!(" {DONE}\n"));
        let Some(kind) = kind else {
            return self.print(vec![done]);
        };
        let entity = match kind.member() {
            // Beside any text, a file would become text too.
            ValueType::File => return self.steps.output(&[result.clone().into()]),
            ValueType::Entity(name) => self.provider.entity(name),
            _ => None,
        };
        let type_name = entity.map_or("", |entity| &entity.type_name);
        let result = result.clone().holding(&self.provider.app, type_name);
        let rows = self.rows(&result, &|item| {
            let Some(entity) = entity else {
                return vec![(VALUE.to_owned(), vec![readable(item.clone(), kind)])];
            };
            let mut fields = vec![name_field(entity, item)];
            for (index, property) in entity.shown_properties().enumerate() {
                let value = item.property(&property.identifier);
                fields.push((value_key(index), vec![readable(value, &property.kind)]));
            }
            fields
        });
        self.print(vec![done, rows.into()]);
    }

    /// Builds a JSON object for each item. Shortcuts does the escaping, so no value can pose as
    /// another.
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
        pieces.insert(0, self.nonce.clone().into());
        let text = self.steps.get_text(&pieces);
        self.steps.output(&[text.into()]);
    }

    fn text_at(&mut self, key: &str) -> Reference {
        let value = self.steps.get_value(&self.input, key);
        self.steps.get_text(&[value.into()])
    }
}

fn name_field(entity: &Entity, item: &Reference) -> (String, Vec<Piece>) {
    (VALUE.to_owned(), vec![entity.name_of(item).into()])
}
