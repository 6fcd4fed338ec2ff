//! Compiles If, Repeat, menus and variables. A block with a mistake still has its steps checked.

use serde_json::{Value, json};

use super::bindings::{Kind, Typed, read_as};
use super::compiler::Compiler;
use super::step::{Step, coerced, plain};
use crate::error::{Error, Result};
use crate::shortcuts::file_format::{
    Block, Class, Comparison, Condition, Piece, Reference, ShortcutFile,
};
use crate::text::{one_line, quoted};

/// Compiling is recursive, so this keeps deep nesting from overflowing the stack.
const MAX_DEPTH: usize = 8;
const HAS_VALUE: &str = "has_value";
const TESTS: [(&str, Comparison); 10] = [
    ("is", Comparison::Is),
    ("is_not", Comparison::IsNot),
    ("contains", Comparison::Contains),
    ("does_not_contain", Comparison::DoesNotContain),
    ("begins_with", Comparison::BeginsWith),
    ("ends_with", Comparison::EndsWith),
    ("less_than", Comparison::Less),
    ("at_most", Comparison::AtMost),
    ("greater_than", Comparison::Greater),
    ("at_least", Comparison::AtLeast),
];

impl Compiler<'_> {
    pub async fn branch(&mut self, step: &mut Step) -> Typed {
        let tests: Vec<_> = TESTS
            .iter()
            .map(|(name, _)| *name)
            .chain([HAS_VALUE])
            .collect();
        let known = step.allow_only(&[&["value", "then", "else"], &tests[..]].concat());
        let (then, otherwise) = (step.need("then"), step.take("else"));
        let opened = known.and_then(|()| self.open_if(step, &tests));
        let block = self.or_dummy(step, opened);
        let mut kind = self.inner(step, "then", then, "").await;
        if let Some(otherwise) = otherwise {
            self.file.otherwise(&block);
            self.outline.push("Otherwise:".to_owned());
            kind = kind.or(self.inner(step, "else", Ok(otherwise), "else.").await);
        }
        Typed::new(self.file.end(block), kind)
    }

    fn open_if(&mut self, step: &mut Step, tests: &[&str]) -> Result<Block> {
        self.begin(step, "If", &[&["value"], tests].concat())?;
        let subject = self.value("value", &step.need("value")?)?;
        let mut given = tests
            .iter()
            .filter_map(|name| Some((*name, step.take(name)?)));
        let (Some((test, operand)), None) = (given.next(), given.next()) else {
            return Err(Error::bad_input(format!(
                "if takes exactly one of: {}.",
                tests.join(", ")
            )));
        };
        let (subject, condition) = self.condition(subject, test, operand)?;
        Ok(self.file.begin_if(&subject, &condition))
    }

    fn condition(
        &mut self,
        subject: Typed,
        test: &str,
        operand: Value,
    ) -> Result<(Reference, Condition)> {
        use Comparison::*;
        let flag =
            |operand| Ok::<_, Error>(coerced(test, json!({"type": "boolean"}), operand)? == true);
        let Some(&(_, comparison)) = TESTS.iter().find(|(name, _)| *name == test) else {
            let subject = match subject.kind {
                Kind::Untyped => self.as_text(subject),
                _ => subject.reference,
            };
            let condition = if flag(operand)? {
                Condition::HasValue
            } else {
                Condition::HasNoValue
            };
            return Ok((subject, condition));
        };
        let is_equality = matches!(comparison, Is | IsNot);
        // As text, a boolean is Yes or No in the user's language.
        if is_equality && (operand.is_boolean() || subject.kind == Kind::Bool) {
            let subject = read_as("value", subject, &Kind::Bool, Class::Bool)?;
            let wants_true = flag(operand)? == (comparison == Is);
            return Ok((subject, Condition::Bool(wants_true)));
        }
        let is_about_numbers = operand.is_number() || subject.kind == Kind::Number;
        if matches!(comparison, Less | AtMost | Greater | AtLeast)
            || (is_equality && is_about_numbers)
        {
            let number = self.number(test, &operand)?;
            let subject = match subject.kind {
                Kind::Untyped => Typed::new(self.as_text(subject), Kind::Text),
                _ => subject,
            };
            let subject = read_as("value", subject, &Kind::Number, Class::Number)?;
            return Ok((subject, Condition::Number(comparison, number)));
        }
        let pieces = self.pieces(test, &operand)?;
        Ok((self.as_text(subject), Condition::Text(comparison, pieces)))
    }

    pub async fn repeat(&mut self, step: &mut Step) -> Typed {
        let known = step.allow_only(&["each", "times", "steps", "item"]);
        let steps = step.need("steps");
        let begun = known.and_then(|()| self.begin(step, "Repeat", &["each", "times", "item"]));
        let entered = self.bindings.enter_block();
        let item_name = step.take("item");
        let opened = begun.and_then(|()| self.open_repeat(step, item_name.clone()));
        if opened.is_err() {
            let name = item_name.as_ref().and_then(Value::as_str);
            self.bindings
                .shadow(name.unwrap_or("item"), Typed::faulty());
        }
        let block = self.or_dummy(step, opened);
        self.bindings
            .shadow("index", Typed::new(block.index(), Kind::Number));
        let kind = self.inner(step, "steps", steps, "").await;
        self.bindings.leave_block(entered);
        Typed::new(self.file.end(block), kind.list())
    }

    fn open_repeat(&mut self, step: &mut Step, item_name: Option<Value>) -> Result<Block> {
        match (step.take("each"), step.take("times"), item_name) {
            (Some(each), None, name) => {
                let items = self.value("each", &each)?;
                let block = self.file.begin_repeat_each(&items.reference);
                let item = Typed::new(block.item(), items.kind.member().clone());
                match name.map(|name| plain("item", name)).transpose()? {
                    Some(name) if name != "item" => self.bindings.name_result(&name, item)?,
                    _ => self.bindings.shadow("item", item),
                }
                Ok(block)
            }
            (None, Some(times), None) => {
                let times = self.number("times", &times)?;
                if matches!(&times, Piece::Text(digits) if digits.parse::<u32>().is_err()) {
                    return Err(Error::bad_input("`times` must be a whole number."));
                }
                Ok(self.file.begin_repeat(times.as_number()))
            }
            _ => Err(Error::bad_input(
                "repeat takes either `each`, perhaps with `item`, or `times`.",
            )),
        }
    }

    pub async fn menu(&mut self, step: &mut Step) -> Result<Typed> {
        let known = step.allow_only(&["prompt", "choices"]);
        self.problems.record(&step.number, known);
        let choices = match step.need("choices")? {
            Value::Object(choices) if !choices.is_empty() => choices,
            _ => {
                return Err(Error::bad_input(
                    "`choices` is an object with a list of steps under each title.",
                ));
            }
        };
        let begun = self.begin(step, "Let the user choose from a menu", &["prompt"]);
        let prompt = begun.and_then(|()| self.pieces("prompt", &step.need("prompt")?));
        let prompt = self
            .problems
            .record(&step.number, prompt)
            .unwrap_or_default();
        let titles: Vec<_> = choices.keys().map(String::as_str).collect();
        let block = self.file.begin_menu(&prompt, &titles);
        let mut kind = Kind::Nothing;
        for (index, (title, steps)) in choices.into_iter().enumerate() {
            self.file.menu_item(&block, &title);
            self.outline
                .push(one_line(&format!("For {}:", quoted(&title))));
            let part = format!("{}.", index + 1);
            kind = kind.or(self.inner(step, &title, Ok(steps), &part).await);
        }
        Ok(Typed::new(self.file.end(block), kind))
    }

    pub fn assign(&mut self, step: &mut Step, appends: bool) -> Result<Typed> {
        let (title, assign): (_, fn(&mut ShortcutFile, &str, &Reference) -> Reference) = if appends
        {
            ("Add to a variable", ShortcutFile::append)
        } else {
            ("Set a variable", ShortcutFile::set_variable)
        };
        let begun = self.begin(step, title, &["name", "value"]);
        let value = begun.and_then(|()| self.value("value", &step.need("value")?));
        let value = self.problems.record(&step.number, value);
        let value = value.unwrap_or_else(Typed::faulty);
        let name = step.plain("name")?;
        let kind = if appends {
            value.kind.list()
        } else {
            value.kind
        };
        self.bindings.assign(&name, kind.clone())?;
        let result = assign(&mut self.file, &name, &value.reference);
        Ok(Typed::new(result, kind))
    }

    /// Opens a dummy block in place of a faulty one, so that the steps inside can still be checked.
    fn or_dummy(&mut self, step: &Step, opened: Result<Block>) -> Block {
        let block = self.problems.record(&step.number, opened);
        block.unwrap_or_else(|| {
            self.file
                .begin_if(&Reference::input(), &Condition::HasValue)
        })
    }

    /// Compiles the steps in the argument `name`. `part` goes between the block's number and
    /// theirs, as `else.` does in `2.else.1`.
    async fn inner(&mut self, step: &Step, name: &str, steps: Result<Value>, part: &str) -> Kind {
        let steps = steps.and_then(|steps| {
            if self.depth >= MAX_DEPTH {
                return Err(Error::bad_input(format!(
                    "Blocks go at most {MAX_DEPTH} deep."
                )));
            }
            let schema = json!({"type": "array", "items": {"type": "object"}});
            coerced(name, schema, steps)
        });
        let Some(steps) = self.problems.record(&step.number, steps) else {
            return Kind::Faulty;
        };
        let steps = steps.as_array().cloned().unwrap_or_default();
        let entered = self.bindings.enter_block();
        self.depth += 1;
        let kind = self.steps(steps, &format!("{}.{part}", step.number)).await;
        self.depth -= 1;
        self.bindings.leave_block(entered);
        kind
    }
}
