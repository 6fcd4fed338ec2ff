//! `mail.update`: marks messages as read or junk, and sets their flags and colours.
//! `mail.restore_marks`, which only an undo calls, puts those back wherever the messages are by then.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::edit::{self, Access, Change};
use super::identity::{Identity, Trace};
use super::retrace::Sought;
use super::{APP, Mail};
use crate::action::{Action, Context, Inverse, Planned, State};
use crate::apps::kit::{Batch, Edit, Editor, ReadBack, Undo, per_item};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::{Effect, Plan};
use crate::text::counted;

const ID: &str = "mail.update";
const RESTORE: &str = "mail.restore_marks";
const FLAGGED: &str = "flagged status";
const FLAG_INDEX: &str = "flag index";
const BACKGROUND: &str = "background color";

pub fn action(mail: &Arc<Mail>) -> Action {
    let description = "Mark emails as read, unread or junk, or flag or colour them.";
    Action::new(ID, Effect::Write, description, mail, plan)
        .keywords("e-mail seen spam star important unflag color highlight")
}

pub fn restore_action(mail: &Arc<Mail>) -> Action {
    let description = "Give emails the marks that they had.";
    Action::new(RESTORE, Effect::Write, description, mail, plan_restore).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Ids from a search, or `selected`.
    ids: Vec<String>,
    #[serde(flatten)]
    marks: Marks,
}

#[derive(Deserialize, JsonSchema)]
struct RestoreInput {
    messages: Vec<Restored>,
}

#[derive(Deserialize, JsonSchema)]
struct Restored {
    trace: Trace,
    marks: Marks,
}

#[derive(Deserialize, JsonSchema)]
struct Marks {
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

impl Marks {
    fn to_set(&self) -> Result<Arc<[Mark]>> {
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
            mark("flagged", FLAGGED, self.flagged.map(Value::from)),
            mark("flag_color", FLAG_INDEX, flag_index),
            mark("junk", "junk mail status", self.junk.map(Value::from)),
            mark("color", BACKGROUND, color),
        ];
        let marks = Vec::from_iter(given.into_iter().flatten());
        if marks.is_empty() {
            return Err(Error::bad_input(
                "Give at least one of `read`, `flagged`, `flag_color`, `junk` and `color`.",
            ));
        }
        Ok(marks.into())
    }
}

/// The change to one message's marks.
#[derive(Clone)]
struct Marking {
    marks: Arc<[Mark]>,
    /// What the message had, by Mail's terms: for each mark, and the colour of a flag that is taken
    /// off, as `flagged` alone would put back a red one.
    before: BTreeMap<&'static str, Value>,
    /// It is read before the change, unless the planner has it.
    identity: Option<Identity>,
    /// In an undo, the id that the journal has for the message.
    known_as: Option<String>,
}

impl Marking {
    fn new(marks: Arc<[Mark]>) -> Self {
        Self {
            marks,
            before: BTreeMap::new(),
            identity: None,
            known_as: None,
        }
    }

    /// The marks that the message does not have yet.
    fn needed(&self) -> Vec<&Mark> {
        let is_needed = |mark: &&Mark| self.before.get(mark.term) != Some(&mark.value);
        self.marks.iter().filter(is_needed).collect()
    }

    fn changes_flag_to(&self, is_flagged: bool) -> bool {
        let does = |mark: &&Mark| mark.term == FLAGGED && mark.value == Value::Bool(is_flagged);
        self.needed().iter().any(does)
    }

    /// Returns the old values of these properties, as arguments.
    fn previous(&self, terms: &[&str]) -> Previous {
        let old = |term: &str| self.before.get(term).filter(|_| terms.contains(&term));
        Previous {
            read: old("read status").and_then(Value::flag),
            flagged: old(FLAGGED).and_then(Value::flag),
            flag_color: old(FLAG_INDEX).and_then(Color::of_flag),
            junk: old("junk mail status").and_then(Value::flag),
            color: old(BACKGROUND).and_then(Value::text).map(str::to_owned),
        }
    }
}

/// A rule can give a message a background that Mail calls `other`, which cannot be set.
fn is_custom(background: &Value) -> bool {
    (background.text()).is_some_and(|name| Color::deserialize(json!(name)).is_err())
}

fn as_json(values: &BTreeMap<&str, Value>) -> serde_json::Value {
    let pairs = values.iter().map(|(term, value)| (*term, value.to_json()));
    pairs.collect()
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Batch<Marked>>> {
    let marks = input.marks.to_set()?;
    let planning = edit::plan(&mail, "Mark", &input.ids, &context, |_, _| {
        Ok(Marking::new(Arc::clone(&marks)))
    });
    let (edit, mut plan) = planning.await?;
    for mark in marks.iter() {
        let value = Color::of_flag(&mark.value).map_or(mark.value.to_json(), |color| json!(color));
        plan.add_target("Set", format!("{} to {value}", mark.argument));
    }
    let may_lose_color =
        input.marks.color.is_some() && has_custom_color(&mail, &edit, &context).await?;
    if may_lose_color {
        plan.add_effect(Effect::Delete).add_target(
            "Lost",
            "A custom background colour, which Mail cannot set again",
        );
    }
    Ok(plan.commit(async move {
        let mail = &*mail;
        let open = |context| async move {
            let access = Access::open(mail, context).await?;
            Ok(Marker {
                access,
                may_lose_color,
            })
        };
        edit.apply(&context, open).await
    }))
}

async fn has_custom_color(
    mail: &Mail,
    edit: &Edit<Change<Marking>>,
    context: &Context,
) -> Result<bool> {
    let directory = mail.directory(context).await?;
    let mut session = APP.session(&mail.mac, context).await?;
    let (locators, mut reads) = (
        Vec::from_iter(edit.changes().map(|it| it.locator)),
        Vec::new(),
    );
    for locator in locators {
        if let Ok(message) = per_item(mail.reach(&mut session, &directory, locator).await)? {
            reads.push(Op::get(message.to(BACKGROUND)));
        }
    }
    Ok(session.all_or_null(&reads).await?.iter().any(is_custom))
}

async fn plan_restore(
    mail: Arc<Mail>,
    RestoreInput { messages }: RestoreInput,
    context: Context,
) -> Result<Planned<Batch<Marked>>> {
    let summary = format!("Mark {} in Mail", counted(messages.len(), "message"));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.acts_as(ID).changes_items(messages.len());
    Ok(plan.commit(async move {
        let sought = messages.iter().map(|it| Sought::new(&it.trace));
        let mut sought = sought.collect::<Result<Vec<_>>>()?;
        let mut access = Access::open(&mail, context.clone()).await?;
        access.find_anywhere(&mut sought).await?;
        let (mail, directory) = (&*mail, &Arc::clone(&access.directory));
        drop(access);
        let names = Vec::from_iter(messages.iter().map(|it| it.trace.identity.name().into()));
        let change = |(Restored { trace, marks }, sought): (Restored, Sought)| {
            let gone = || Error::not_found("It has been deleted since, or is hidden.");
            let marking = Marking {
                identity: Some(trace.identity),
                known_as: Some(trace.id),
                ..Marking::new(marks.to_set()?)
            };
            Ok(Change::new(sought.found.ok_or_else(gone)?, marking))
        };
        let changes = Vec::from_iter(messages.into_iter().zip(sought).map(change));
        let open = |context| async move {
            Ok(Marker {
                access: Access::with(mail, Arc::clone(directory), context).await?,
                may_lose_color: false,
            })
        };
        let edit = Edit::new(names, changes)?;
        edit.apply(&context, open).await
    }))
}

struct Marker<'a> {
    access: Access<'a>,
    /// Whether the plan said that a custom background would be lost.
    may_lose_color: bool,
}

impl Editor for Marker<'_> {
    type Change = Change<Marking>;
    type Done = Marked;

    /// A mark replaces whatever was there, so it is enough that the message is still in its
    /// mailbox, and that what it replaces can be put back.
    async fn is_current(&mut self, change: &mut Change<Marking>) -> Result<bool> {
        change.message = self.access.reach(change.locator).await?;
        let terms = Vec::from_iter(change.details.marks.iter().map(|mark| mark.term));
        let values = self.access.read(change, &terms).await?;
        change.details.before = terms.iter().copied().zip(values).collect();
        if !terms.contains(&FLAG_INDEX) && change.details.changes_flag_to(false) {
            let index = self.access.read(change, &[FLAG_INDEX]).await?.remove(0);
            change.details.before.insert(FLAG_INDEX, index);
        }
        let Marking {
            before, known_as, ..
        } = &change.details;
        if let Some(id) = known_as {
            self.access
                .context
                .check_untouched(id, || as_json(before))?;
        }
        if !self.may_lose_color && before.get(BACKGROUND).is_some_and(is_custom) {
            return Ok(false);
        }
        if change.details.identity.is_none() && !change.details.needed().is_empty() {
            change.details.identity = Some(self.access.identify(change).await?);
        }
        self.access.note_places(change.locator).await?;
        Ok(true)
    }

    async fn write(&mut self, change: &mut Change<Marking>) -> Result<()> {
        let set =
            |mark: &Mark| Op::set(change.message.clone(), mark.term, mark.value.clone()).may_fail();
        let sets = Vec::from_iter(change.details.needed().into_iter().map(set));
        if !sets.is_empty() {
            self.access.session.each(&sets).await?;
        }
        Ok(())
    }

    async fn read_back(&mut self, change: &Change<Marking>) -> Result<ReadBack<Marked>> {
        let (details, needed) = (&change.details, change.details.needed());
        let given = Vec::from_iter(details.marks.iter().map(|mark| mark.term));
        let marked = Marked {
            id: change.locator.to_string(),
            undo: Undo::of((!needed.is_empty()).then(|| details.previous(&given))),
        };
        if marked.undo.unchanged {
            return Ok(ReadBack::Applied(marked, Inverse::NOTHING));
        }
        let mut terms = Vec::from_iter(needed.iter().map(|mark| mark.term));
        // Taking this flag off again must not take one that the user has given another colour.
        if details.changes_flag_to(true) && !terms.contains(&FLAG_INDEX) {
            terms.push(FLAG_INDEX);
        }
        let after = self.access.read(change, &terms).await?;
        let ignored = (needed.iter().zip(&after)).filter(|(mark, new)| mark.value != **new);
        let ignored = Vec::from_iter(ignored.map(|(mark, _)| mark.argument));
        if !ignored.is_empty() {
            return Ok(ReadBack::Ignored(Error::failed(format!(
                "Mail did not change {}. Before this call, the message had {}.",
                ignored.join(" or "),
                json!(marked.undo.previous),
            ))));
        }
        let after = BTreeMap::from_iter(terms.into_iter().zip(after));
        Ok(ReadBack::Applied(marked, inverse(change, &after)))
    }
}

/// Returns what undoes a marking, given the new values of the properties that it changed.
fn inverse(change: &Change<Marking>, after: &BTreeMap<&str, Value>) -> Inverse {
    let details = &change.details;
    let mut terms = Vec::from_iter(details.needed().iter().map(|mark| mark.term));
    let old_color = details.before.get(FLAG_INDEX).and_then(Color::of_flag);
    if details.changes_flag_to(false) && old_color != Some(Color::None) {
        terms.push(FLAG_INDEX);
    }
    let marks = json!(details.previous(&terms));
    let can_be_set = Marks::deserialize(&marks).is_ok_and(|marks| marks.to_set().is_ok());
    let Some(identity) = details.identity.as_ref().filter(|_| can_be_set) else {
        return Inverse::Irreversible;
    };
    let id = change.locator.to_string();
    let trace = Trace {
        id: id.clone(),
        mailbox: change.locator.mailbox,
        identity: identity.clone(),
    };
    let left = State::of_fields(&as_json(after), after.keys());
    Inverse::call(
        RESTORE,
        json!({"messages": [{"trace": trace, "marks": marks}]}),
    )
    .of(&id, identity.name(), left)
    .formerly(details.known_as.as_ref().unwrap_or(&id))
    .batched("messages")
}
