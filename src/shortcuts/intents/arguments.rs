//! Turns a call's arguments into a wrapper's input, and into what the user and the policy see.

use std::path::PathBuf;

use jiff::ZonedDateTime;
use serde_json::{Map, Value, json};

use super::app_action::AppAction;
use super::model::{Parameter, ValueType};
use super::risk;
use super::wrapper_io::{flag_key, value_key};
use crate::error::{Error, Result};
use crate::policy::{Effect, FileRules, Plan};
use crate::text::dates::{self, Direction, Frame, Gap, Point, When};
use crate::text::{fold, given, json_text, quoted};

const WHOLE_CHARS: usize = 300;
const MAX_FILES: usize = 100;

#[derive(Clone, Default)]
pub struct Arguments {
    pub input: Map<String, Value>,
    pub files: Vec<PathBuf>,
    /// This says, for each of the action's parameters, whether it has a value.
    pub present: Vec<bool>,
    /// The values may give the call these further effects.
    effects: Vec<Effect>,
    /// The user is shown these lines whole, as any of them may name a target.
    shown: Vec<String>,
    /// The user is shown only the start of the first long text.
    long_text: Option<String>,
}

impl Arguments {
    /// `given` has been coerced by the action's schema. This looks at files, so it blocks.
    pub fn read(action: &AppAction, given: &Map<String, Value>, files: &FileRules) -> Result<Self> {
        let mut arguments = Self::default();
        let now = ZonedDateTime::now();
        for (index, parameter) in action.parameters().into_iter().enumerate() {
            let value = value_of(parameter, given)?;
            arguments.present.push(value.is_some());
            let flag = if value.is_some() { "yes" } else { "no" };
            arguments.input.insert(flag_key(index), flag.into());
            let Some(value) = value else { continue };
            let mut items = value.as_array().cloned().unwrap_or(vec![value.clone()]);
            if matches!(parameter.kind.member(), ValueType::Entity(_)) {
                // The wrapper expects one match for each name, so repeated names are dropped.
                let mut seen = std::collections::HashSet::new();
                items.retain(|name| seen.insert(name.as_str().map(fold)));
            }
            let (mut passed, mut shown) = (Vec::new(), Vec::new());
            for item in items {
                let converted = arguments.convert(parameter, item, files, &now)?;
                shown.push(match (parameter.kind.member(), arguments.files.last()) {
                    (ValueType::File, Some(path)) => path.display().to_string(),
                    (ValueType::Duration, _) => format!("{converted} s"),
                    _ => json_text(converted.clone()),
                });
                passed.push(converted);
            }
            let passed = match parameter.kind {
                ValueType::Array(_) => passed.into(),
                _ => passed.pop().unwrap_or_default(),
            };
            arguments.input.insert(value_key(index), passed);
            let line = format!("{} = {}", parameter.title, shown.join(", "));
            let is_long = parameter.kind == ValueType::Text && line.len() > WHOLE_CHARS;
            if is_long && arguments.long_text.is_none() {
                arguments.long_text = Some(line);
            } else if shown != [""] {
                arguments.shown.push(line);
            }
        }
        Ok(arguments)
    }

    fn convert(
        &mut self,
        parameter: &Parameter,
        item: Value,
        files: &FileRules,
        now: &ZonedDateTime,
    ) -> Result<Value> {
        let Some(text) = item.as_str() else {
            return Ok(item);
        };
        let expected = |what: &str| {
            let name = &parameter.name;
            Error::bad_input(format!("`{name}` must be {what}, not {}.", quoted(text)))
        };
        // Shortcuts reads a date as local time, and its offsets are not dependable.
        const MOMENT: &str = "%Y-%m-%d %H:%M:%S";
        Ok(match parameter.kind.member() {
            ValueType::Date => dates::instant(text, now)?
                .strftime(MOMENT)
                .to_string()
                .into(),
            ValueType::DateComponents => {
                let (when, frame) = (When::parse(text)?, Frame::new(now, Direction::Future));
                match when.point(&frame)? {
                    Point::Day(day) => day.to_string().into(),
                    Point::At(time) => {
                        let is_time_alone = when.gap() == Some(Gap::Day);
                        let time = time.with_time_zone(now.time_zone().clone());
                        let form = if is_time_alone { "%H:%M:%S" } else { MOMENT };
                        time.strftime(form).to_string().into()
                    }
                }
            }
            ValueType::Duration => {
                let end = dates::length(text).and_then(|span| now.checked_add(span).ok());
                let end = end.ok_or_else(|| expected("a length of time, such as 45 min"))?;
                json!(end.timestamp().as_second() - now.timestamp().as_second())
            }
            ValueType::File => {
                let path = files.existing(text)?;
                if self.files.len() == MAX_FILES {
                    return Err(Error::bad_input(format!(
                        "One call takes at most {MAX_FILES} files."
                    )));
                }
                self.effects.extend(risk::of_file(&path));
                self.files.push(path);
                // The wrapper is given the file's position among its inputs, of which the JSON is the first.
                json!(self.files.len() + 1)
            }
            ValueType::Url => {
                self.effects.extend(risk::of_url(text, files)?);
                text.trim().into()
            }
            ValueType::Entity(_) => given(text).ok_or_else(|| expected("a name"))?.trim().into(),
            _ => {
                risk::check_text(text, files)?;
                self.effects.extend(risk::of_text(text));
                item
            }
        })
    }

    pub fn add_to(&self, plan: &mut Plan) {
        for effect in &self.effects {
            plan.add_possible_effect(*effect);
        }
        if self.effects.contains(&Effect::Script) {
            plan.add_effect(Effect::Script);
            plan.extend_summary(", which could run code or start a program");
        }
        plan.add_targets("With", &self.shown);
        if let Some(line) = &self.long_text {
            plan.show_excerpt("With", line);
        }
    }

    /// Returns the names that were given for the entity parameter at `index`.
    pub fn names(&mut self, index: usize) -> &mut [Value] {
        match self.input.get_mut(&value_key(index)) {
            Some(Value::Array(names)) => names,
            name => name.map_or(&mut [], std::slice::from_mut),
        }
    }
}

/// Returns what the caller gave, or else the default. An empty value counts as left out, since
/// models fill the arguments that they do not need.
fn value_of<'a>(
    parameter: &'a Parameter,
    all: &'a Map<String, Value>,
) -> Result<Option<&'a Value>> {
    let is_empty = |value: &Value| *value == "" || value.as_array().is_some_and(Vec::is_empty);
    match all.get(&parameter.name) {
        Some(value) if !is_empty(value) => Ok(Some(value)),
        _ if !parameter.is_required() => Ok(parameter.default.as_ref()),
        Some(text) if parameter.kind == ValueType::Text => Ok(Some(text)),
        _ => Err(Error::bad_input(format!(
            "The argument `{}` is empty.",
            parameter.name
        ))),
    }
}
