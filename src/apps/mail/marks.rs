//! `mail.update`: marks messages as read or junk, and sets their flags and colours.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Mail;
use super::edit::{self, Access, Change};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Batch, Editor, ReadBack, Undo};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;

const ID: &str = "mail.update";
const FLAG_INDEX: &str = "flag index";

pub fn action(mail: &Arc<Mail>) -> Action {
    let description = "Mark emails as read, unread or junk, or flag or colour them.";
    Action::new(ID, Effect::Write, description, mail, plan)
        .keywords("e-mail seen spam star important unflag color highlight")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Ids from a search, or `selected`.
    ids: Vec<String>,
    read: Option<bool>,
    flagged: Option<bool>,
    /// Flags it in this colour, or with none takes the flag off.
    flag_color: Option<Color>,
    /// Marks it as junk or not. To file it too, use mail.move.
    junk: Option<bool>,
    /// Its background in the list of messages.
    color: Option<Color>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Color {
    Red,
    Orange,
    Yellow,
    Green,
    Blue,
    Purple,
    Gray,
    None,
}

#[derive(Serialize, JsonSchema)]
struct Marked {
    id: String,
    #[serde(flatten)]
    undo: Undo<Previous>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Previous {
    read: Option<bool>,
    flagged: Option<bool>,
    flag_color: Option<Color>,
    junk: Option<bool>,
    color: Option<String>,
}

impl Color {
    /// In the order of Mail's flag indexes.
    const FLAGS: [Self; 7] = {
        use Color::{Blue, Gray, Green, Orange, Purple, Red, Yellow};
        [Red, Orange, Yellow, Green, Blue, Purple, Gray]
    };

    fn of_flag(index: &Value) -> Option<Self> {
        let index = index.number()?;
        let color = Self::FLAGS.get(index as usize).filter(|_| index >= 0.0);
        Some(*color.unwrap_or(&Self::None))
    }

    fn flag_index(self) -> Value {
        let index = Self::FLAGS.iter().position(|own| *own == self);
        index.map_or(-1, |index| index as i64).into()
    }
}

/// One property to set. `term` is Mail's name for it.
struct Mark {
    argument: &'static str,
    term: &'static str,
    value: Value,
}

impl Input {
    fn marks(&self) -> Result<Vec<Mark>> {
        let is_colored = self.flag_color.map(|color| color != Color::None);
        if self.flagged.zip(is_colored).is_some_and(|(a, b)| a != b) {
            return Err(Error::bad_input(
                "`flagged` and `flag_color` disagree. Give one of them.",
            ));
        }
        let mark = |argument, term, value: Option<Value>| {
            value.map(|value| Mark {
                argument,
                term,
                value,
            })
        };
        let flag_index = self.flag_color.map(Color::flag_index);
        let color = json!(self.color).as_str().map(Value::from);
        let given = [
            mark("read", "read status", self.read.map(Value::from)),
            mark("flagged", "flagged status", self.flagged.map(Value::from)),
            mark("flag_color", FLAG_INDEX, flag_index),
            mark("junk", "junk mail status", self.junk.map(Value::from)),
            mark("color", "background color", color),
        ];
        let marks = Vec::from_iter(given.into_iter().flatten());
        if marks.is_empty() {
            return Err(Error::bad_input(
                "Give at least one of `read`, `flagged`, `flag_color`, `junk` and `color`.",
            ));
        }
        Ok(marks)
    }
}

/// What a message had before the change.
#[derive(Clone, Default)]
struct Before {
    /// The value for each [`Mark`].
    values: Vec<Value>,
    /// The colour of a flag that is taken off, as `flagged` alone would put back a red one.
    flag_color: Option<Color>,
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Batch<Marked>>> {
    let marks = input.marks()?;
    let planning = edit::plan(&mail, "Mark", &input.ids, &context, |_, _| {
        Ok(Before::default())
    });
    let (edit, mut plan) = planning.await?;
    for mark in &marks {
        let value = Color::of_flag(&mark.value).map_or(mark.value.to_json(), |color| json!(color));
        plan.add_target("Set", format!("{} to {value}", mark.argument));
    }
    Ok(plan.commit(async move {
        let (mail, marks) = (&*mail, &*marks);
        let open = |context| async move {
            let access = Access::open(mail, context).await?;
            Ok(Marker { access, marks })
        };
        edit.apply(&context, open).await
    }))
}

struct Marker<'a> {
    access: Access<'a>,
    marks: &'a [Mark],
}

impl<'a> Marker<'a> {
    /// The marks that the message does not have yet.
    fn needed(&self, before: &Before) -> Vec<&'a Mark> {
        let marks = self.marks.iter().zip(&before.values);
        let needed = marks.filter(|(mark, old)| mark.value != **old);
        needed.map(|(mark, _)| mark).collect()
    }

    fn previous(&self, before: &Before) -> Previous {
        let position = |argument| self.marks.iter().position(|it| it.argument == argument);
        let old = |argument| before.values.get(position(argument)?);
        Previous {
            read: old("read").and_then(Value::flag),
            flagged: old("flagged").and_then(Value::flag),
            flag_color: old("flag_color").and_then(Color::of_flag),
            junk: old("junk").and_then(Value::flag),
            color: old("color").and_then(Value::text).map(str::to_owned),
        }
    }
}

impl Editor for Marker<'_> {
    type Change = Change<Before>;
    type Done = Marked;

    /// A mark replaces whatever was there, so it is enough that the message is still in its
    /// mailbox.
    async fn is_current(&mut self, change: &mut Change<Before>) -> Result<bool> {
        change.message = self.access.reach(change.locator).await?;
        let terms = Vec::from_iter(self.marks.iter().map(|mark| mark.term));
        change.details.values = self.access.read(change, &terms).await?;
        let takes_flag_off =
            |mark: &&Mark| mark.argument == "flagged" && mark.value == false.into();
        if !terms.contains(&FLAG_INDEX) && self.needed(&change.details).iter().any(takes_flag_off) {
            let index = self.access.read(change, &[FLAG_INDEX]).await?;
            change.details.flag_color = Color::of_flag(&index[0]).filter(|it| *it != Color::None);
        }
        Ok(true)
    }

    async fn write(&mut self, change: &mut Change<Before>) -> Result<()> {
        let set =
            |mark: &Mark| Op::set(change.message.clone(), mark.term, mark.value.clone()).may_fail();
        let sets = Vec::from_iter(self.needed(&change.details).into_iter().map(set));
        if !sets.is_empty() {
            self.access.session.each(&sets).await?;
        }
        Ok(())
    }

    async fn read_back(&mut self, change: &Change<Before>) -> Result<ReadBack<Marked>> {
        let needed = self.needed(&change.details);
        let marked = Marked {
            id: change.locator.to_string(),
            undo: Undo::of((!needed.is_empty()).then(|| self.previous(&change.details))),
        };
        if marked.undo.unchanged {
            return Ok(ReadBack::Applied(marked, Inverse::NOTHING));
        }
        let terms = Vec::from_iter(needed.iter().map(|mark| mark.term));
        let after = self.access.read(change, &terms).await?;
        let ignored = (needed.iter().zip(&after)).filter(|(mark, new)| mark.value != **new);
        let ignored = Vec::from_iter(ignored.map(|(mark, _)| mark.argument));
        let mut arguments = json!(marked.undo.previous);
        if !ignored.is_empty() {
            return Ok(ReadBack::Ignored(Error::failed(format!(
                "Mail did not change {}. Before this call, the message had {arguments}.",
                ignored.join(" or "),
            ))));
        }
        arguments["ids"] = json!([marked.id]);
        if let Some(color) = change.details.flag_color {
            arguments["flag_color"] = json!(color);
        }
        // A rule can give a message a background that Mail calls `other`, which cannot be set.
        let inverse = match Input::deserialize(&arguments) {
            Ok(_) => Inverse::call(ID, arguments),
            Err(_) => Inverse::Irreversible,
        };
        Ok(ReadBack::Applied(marked, inverse))
    }
}
