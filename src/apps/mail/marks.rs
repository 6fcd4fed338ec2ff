//! `mail.update`: read, flag, junk and colour, with the old values for undoing it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::directory::Directory;
use super::locator::Locator;
use super::{APP, Mail, or_gone};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Batch, Edit, Editor, ReadBack};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;

const ID: &str = "mail.update";

pub fn action(mail: &Arc<Mail>) -> Action {
    let description = "Mark emails as read, unread or junk, or flag or colour them.";
    Action::new(ID, Effect::Write, description, mail, plan)
        .keywords("e-mail seen spam star important unflag color highlight")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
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

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Marked {
    id: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Previous>,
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

/// In the order of Mail's flag indexes.
const FLAGS: [Color; 7] = [
    Color::Red,
    Color::Orange,
    Color::Yellow,
    Color::Green,
    Color::Blue,
    Color::Purple,
    Color::Gray,
];

struct Mark {
    argument: &'static str,
    term: &'static str,
    value: Value,
}

fn flag_color(index: f64) -> Color {
    let color = FLAGS.get(index as usize).filter(|_| index >= 0.0);
    *color.unwrap_or(&Color::None)
}

impl Mark {
    /// Its value, as the argument gave it.
    fn shown(&self) -> Json {
        match self.value.number() {
            Some(index) => json!(flag_color(index)),
            None => self.value.to_json(),
        }
    }
}

impl Input {
    fn marks(&self) -> Result<Vec<Mark>> {
        if self
            .flagged
            .zip(self.flag_color)
            .is_some_and(|(flagged, color)| flagged == (color == Color::None))
        {
            return Err(Error::bad_input(
                "`flagged` and `flag_color` disagree. Give one of them.",
            ));
        }
        let index = |color| {
            FLAGS
                .iter()
                .position(|own| *own == color)
                .map_or(-1, |index| index as i64)
        };
        let given = [
            ("read", "read status", self.read.map(Value::from)),
            ("flagged", "flagged status", self.flagged.map(Value::from)),
            (
                "flag_color",
                "flag index",
                self.flag_color.map(|color| index(color).into()),
            ),
            ("junk", "junk mail status", self.junk.map(Value::from)),
            (
                "color",
                "background color",
                self.color
                    .and_then(|color| json!(color).as_str().map(Value::from)),
            ),
        ];
        let marks: Vec<_> = given
            .into_iter()
            .filter_map(|(argument, term, value)| {
                Some(Mark {
                    argument,
                    term,
                    value: value?,
                })
            })
            .collect();
        if marks.is_empty() {
            return Err(Error::bad_input(
                "Give at least one of `read`, `flagged`, `flag_color`, `junk` and `color`.",
            ));
        }
        Ok(marks)
    }
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Batch<Marked>>> {
    let marks = input.marks()?;
    let (locators, mut plan) = mail.plan_change("Mark", &input.ids, &context).await?;
    let describe = |mark: &Mark| format!("{} to {}", mark.argument, mark.shown());
    plan.add_targets("Set", marks.iter().map(describe));
    let change = |&locator| {
        Ok(Change {
            locator,
            message: Path::app(),
            before: Vec::new(),
        })
    };
    let edit = Edit::new(
        Locator::ids(&locators),
        locators.iter().map(change).collect(),
    )?;
    Ok(plan.commit(async move {
        let (mail, marks) = (&*mail, &*marks);
        let open = |context| async move {
            let directory = mail.fresh_directory(&context).await?;
            let session = APP.session(&mail.mac, &context).await?;
            Ok(Marker {
                mail,
                directory,
                session,
                marks,
            })
        };
        edit.apply(&context, open).await
    }))
}

struct Change {
    locator: Locator,
    message: Path,
    /// The value that each mark had.
    before: Vec<Value>,
}

struct Marker<'a> {
    mail: &'a Mail,
    directory: Arc<Directory>,
    session: Session,
    marks: &'a [Mark],
}

impl<'a> Marker<'a> {
    /// The marks that the message does not have yet.
    fn needed(&self, change: &Change) -> Vec<&'a Mark> {
        let marks = self.marks.iter().zip(&change.before);
        marks
            .filter(|(mark, old)| mark.value != **old)
            .map(|(mark, _)| mark)
            .collect()
    }

    async fn read(&mut self, change: &Change, marks: &[&Mark]) -> Result<Vec<Value>> {
        let reads = marks
            .iter()
            .map(|mark| Op::get(change.message.to(mark.term)));
        let read = self.session.all(&Vec::from_iter(reads)).await;
        read.map_err(|error| or_gone(error, change.locator))
    }

    fn previous(&self, change: &Change) -> Previous {
        let old = |argument| {
            change
                .before
                .get(self.marks.iter().position(|it| it.argument == argument)?)
        };
        Previous {
            read: old("read").and_then(Value::flag),
            flagged: old("flagged").and_then(Value::flag),
            flag_color: old("flag_color").and_then(Value::number).map(flag_color),
            junk: old("junk").and_then(Value::flag),
            color: old("color").and_then(Value::text).map(str::to_owned),
        }
    }
}

impl Editor for Marker<'_> {
    type Change = Change;
    type Done = Marked;

    /// A mark replaces whatever was there, so it is enough that the message is still in its mailbox.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        change.message = self
            .mail
            .reach(&mut self.session, &self.directory, change.locator)
            .await?;
        change.before = self.read(change, &Vec::from_iter(self.marks)).await?;
        Ok(true)
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let set =
            |mark: &Mark| Op::set(change.message.clone(), mark.term, mark.value.clone()).may_fail();
        let sets = Vec::from_iter(self.needed(change).into_iter().map(set));
        if !sets.is_empty() {
            self.session.each(&sets).await?;
        }
        Ok(())
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Marked>> {
        let (id, needed) = (change.locator.to_string(), self.needed(change));
        if needed.is_empty() {
            let marked = Marked {
                id,
                unchanged: true,
                previous: None,
            };
            return Ok(ReadBack::Applied(marked, Inverse::NOTHING));
        }
        let (after, previous) = (self.read(change, &needed).await?, self.previous(change));
        let ignored = needed
            .iter()
            .zip(&after)
            .filter(|(mark, new)| mark.value != **new);
        let ignored = Vec::from_iter(ignored.map(|(mark, _)| mark.argument));
        let mut arguments = json!(previous);
        if !ignored.is_empty() {
            return Ok(ReadBack::Ignored(Error::failed(format!(
                "Mail did not change {}. Before this call, the message had {arguments}.",
                ignored.join(" or "),
            ))));
        }
        arguments["ids"] = json!([id]);
        let marked = Marked {
            id,
            unchanged: false,
            previous: Some(previous),
        };
        Ok(ReadBack::Applied(marked, Inverse::call(ID, arguments)))
    }
}
